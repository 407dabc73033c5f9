//! The files that set a project up for riskrank. One that exists is never touched.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::code::source::{CONFIG_FILE, decode};
use crate::support::output;

pub(crate) struct Starter {
    path: &'static str,
    content: Cow<'static, str>,
    /// What the user does once it is written.
    next: &'static str,
}

pub(crate) const CONFIG: Starter = Starter {
    path: CONFIG_FILE,
    content: Cow::Borrowed(include_str!("settings.toml")),
    next: "run `riskrank scan`, and see that it ranks the right files",
};

pub(crate) fn workflow(default_branch: Option<&str>) -> Starter {
    let example = include_str!("../../../examples/ci/github.yml");
    // GitHub reads the name as a pattern. git forbids the other special characters.
    let pattern = default_branch.unwrap_or("main").replace('+', r"\+").replace('!', r"\!");
    let branches = format!("branches: [{}]", serde_json::Value::from(pattern));
    Starter {
        path: ".github/workflows/riskrank.yml",
        content: example.replace(r#"branches: ["main"]"#, &branches).into(),
        next: match default_branch {
            Some(_) => "see that `uses` names riskrank's repository",
            None => {
                "see that `branches` names your default branch, and `uses` riskrank's repository"
            }
        },
    }
}

pub(crate) const HOOK: Starter = Starter {
    path: ".pre-commit-config.yaml",
    content: Cow::Borrowed(include_str!("../../../examples/ci/pre-commit.yaml")),
    next: "see that `repo` names riskrank's repository, and run `pre-commit install`",
};

impl Starter {
    /// Returns what it did, for the user.
    pub(crate) fn write(&self, root: &Path) -> Result<String> {
        let Starter { path, next, .. } = *self;
        let file = root.join(path);
        if file.symlink_metadata().is_ok() {
            return Ok(format!("kept {path}, which exists\n{}", self.missing_from(&file)));
        }
        let mut folders = file.ancestors().take_while(|folder| *folder != root);
        ensure!(!folders.any(Path::is_symlink), "cannot write {path} through a symlink");
        fs::create_dir_all(file.parent().unwrap_or(root))
            .with_context(|| format!("cannot make the folder for {path}"))?;
        output::replace_file(&file, self.text().as_bytes())?;
        Ok(format!("wrote {path}: {next}\n"))
    }

    /// An example's first line says where to put it.
    fn text(&self) -> &str {
        let (first, rest) = self.content.split_once('\n').unwrap_or_default();
        if first.trim_end().ends_with(self.path) { rest } else { &self.content }
    }

    /// Other tools' hooks share pre-commit's file, so the user is given the lines to add.
    fn missing_from(&self, file: &Path) -> String {
        let has_hook = || {
            file.is_file() && fs::read(file).is_ok_and(|it| decode(&it).contains("id: riskrank"))
        };
        match self.text().strip_prefix("repos:") {
            Some(entry) if !has_hook() => {
                format!("The hook is not set up yet. Add this under `repos`:{entry}")
            }
            _ => String::new(),
        }
    }
}

#[test]
fn each_setting_in_the_config_can_be_switched_on_and_shows_its_default() {
    let usual = crate::gate::verdict::Policy::of(&Default::default());
    let content = CONFIG.content;
    let settings = content.lines().filter_map(|line| line.strip_prefix("# "));
    let settings: Vec<_> = settings.filter(|line| line.contains(" = ")).collect();
    let config: crate::config::Config = toml::from_str(&settings.join("\n")).unwrap();
    assert_eq!(
        (config.framework.len(), config.rules.len()),
        (1, crate::gate::verdict::rules().count())
    );
    let shown = format!("{config:?}");
    let shown = shown.split("framework:").next().unwrap();
    assert!(!shown.contains("None") && !shown.contains("[]"), "a setting is missing: {shown}");
    assert_eq!(
        (config.threshold.unwrap().0, config.lines_per_hour.unwrap()),
        (usual.threshold, crate::audit::plan::LINES_PER_HOUR)
    );
}
