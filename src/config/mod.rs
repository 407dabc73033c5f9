//! `riskrank.toml`, and the organisation's settings that it refines.

mod locks;
mod relaxations;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use locks::Lock;
pub(crate) use relaxations::{Relaxation, relaxations};
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

use crate::analysis::flow::catalogue::{
    Framework, {self},
};
use crate::code::source::{CONFIG_FILE, Role, Scope, Tree, decode};
use crate::scoring::model::Tier;
use crate::support::error::hinted;
use crate::support::path::stays_inside;

pub(crate) const MAX_MODEL_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    /// Paths that are ranked whatever their role.
    pub(crate) include: Vec<String>,
    /// Paths that are never ranked. It wins over `include`.
    pub(crate) exclude: Vec<String>,
    pub(crate) include_roles: Vec<Role>,
    /// The score from which the gate calls code high-risk.
    pub(crate) threshold: Option<Threshold>,
    pub(crate) factor: Option<Factor>,
    pub(crate) fail_on: Option<FailOn>,
    /// What each rule of the gate does with its findings.
    pub(crate) rules: BTreeMap<RuleName, Action>,
    /// The score over which `scan` fails.
    pub(crate) fail_above: Option<Threshold>,
    pub(crate) model: Option<ModelPath>,
    /// The reading speed that turns a budget in hours into lines.
    pub(crate) lines_per_hour: Option<std::num::NonZeroU32>,
    /// The project's own entries for the catalogue.
    pub(crate) framework: Vec<Framework>,
    /// What a project's own file may not change. Only an organisation's has it.
    pub(crate) locked: Vec<Lock>,
    /// Those of them that the project's file tried to change.
    #[serde(skip)]
    pub(crate) overruled: Vec<Lock>,
}

/// A score that a user gave.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "f64")]
pub(crate) struct Threshold(pub(crate) f64);

impl TryFrom<f64> for Threshold {
    type Error = anyhow::Error;
    fn try_from(score: f64) -> Result<Threshold> {
        ensure!((0.0..=100.0).contains(&score), "a score lies between 0 and 100");
        Ok(Threshold(score))
    }
}

impl std::str::FromStr for Threshold {
    type Err = anyhow::Error;
    fn from_str(text: &str) -> Result<Threshold> {
        text.parse::<f64>().context("a score is a number between 0 and 100")?.try_into()
    }
}

/// How many times its earlier risk a file must have for the rule `risk` to fail an edit of it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "f64")]
pub(crate) struct Factor(pub(crate) f64);

impl TryFrom<f64> for Factor {
    type Error = anyhow::Error;
    fn try_from(factor: f64) -> Result<Factor> {
        ensure!(factor > 1.0 && factor.is_finite(), "a factor is a number over 1");
        Ok(Factor(factor))
    }
}

impl std::str::FromStr for Factor {
    type Err = anyhow::Error;
    fn from_str(text: &str) -> Result<Factor> {
        text.parse::<f64>().context("a factor is a number over 1")?.try_into()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FailOn {
    /// A new flow, a lost defence, a protection switched off, an unguarded route, new high-risk code,
    /// relaxed settings
    Added,
    /// Also all that is otherwise only listed, and any change to high-risk code
    Touched,
    /// Only report
    Never,
}

#[derive(
    Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RuleName {
    Flow,
    #[serde(alias = "defense")]
    Defence,
    Setting,
    Unguarded,
    Risk,
    Config,
}

impl RuleName {
    pub(crate) fn named(word: &str) -> Option<RuleName> {
        RuleName::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(
            word,
        ))
        .ok()
    }
}

impl std::fmt::Display for RuleName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// The strictest comes first.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    #[default]
    Fail,
    List,
    Off,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(from = "String")]
pub(crate) enum ModelPath {
    /// A path from the root of the scanned tree, read from the same revision as the config.
    InTree(String),
    OnDisk(PathBuf),
}

impl From<String> for ModelPath {
    fn from(path: String) -> ModelPath {
        ModelPath::InTree(path.trim_start_matches("./").to_owned())
    }
}

impl Config {
    /// The organisation's file, if there is one, refined by the tree's own.
    pub(crate) fn load(organisation: Option<&Path>, tree: &Tree) -> Result<Config> {
        let config = Config::merged(organisation, tree)?;
        // One file's entries may use the other's types.
        catalogue::validate(&config.framework)?;
        Ok(config)
    }

    fn merged(organisation: Option<&Path>, tree: &Tree) -> Result<Config> {
        let outer = organisation.map(Config::from_disk).transpose()?.unwrap_or_default();
        let Some(entry) = tree.entry(CONFIG_FILE) else { return Ok(outer) };
        let bytes =
            tree.read(entry).map_err(|skip| anyhow!("cannot read {CONFIG_FILE}: {skip}"))?;
        let mut own = Config::parse(&bytes).with_context(|| format!("in {CONFIG_FILE}"))?;
        // The organisation's file may be this very one.
        let may_lock = own.locked.is_empty() || own.locked == outer.locked;
        ensure!(may_lock, "in {CONFIG_FILE}: only the file that --config names can have `locked`");
        own.overruled =
            outer.locked.iter().copied().filter(|it| it.overrule(&mut own, &outer)).collect();
        if let Some(ModelPath::InTree(path)) = &own.model {
            ensure!(
                stays_inside(path),
                "in {CONFIG_FILE}: `model` must be a path inside the project, not '{path}'"
            );
        }
        Ok(outer.refined_by(own))
    }

    /// Sentences on the settings in a tree that have no effect.
    pub(crate) fn remarks(&self, tree: &Tree) -> Result<Vec<String>> {
        const NAMED: usize = 5;
        let overruled = |it| {
            format!(
                "`{it}` in {CONFIG_FILE} is not used, since the organisation's settings lock it."
            )
        };
        let mut remarks: Vec<_> = self.overruled.iter().map(overruled).collect();
        let is_nested =
            |path: &&String| path.strip_suffix(CONFIG_FILE).is_some_and(|it| it.ends_with('/'));
        let mut nested = tree.entries.iter().map(|it| &it.path).filter(is_nested).peekable();
        if nested.peek().is_some() {
            let scope = self.scope()?;
            let scope = scope.within(&[tree]);
            let unused = nested.filter(|path| scope.skip_by_path(path, "").is_none()).take(NAMED);
            remarks.extend(unused.map(|path| {
                format!("{path} is not used: only the {CONFIG_FILE} at the project's root counts.")
            }));
        }
        Ok(remarks)
    }

    pub(crate) fn threshold(&self) -> f64 {
        self.threshold.map_or(Tier::HIGH_FROM, |it| it.0)
    }

    pub(crate) fn factor(&self) -> f64 {
        self.factor.map_or(1.0, |it| it.0)
    }

    pub(crate) fn fail_on(&self) -> FailOn {
        self.fail_on.unwrap_or(FailOn::Added)
    }

    pub(crate) fn action(&self, rule: RuleName) -> Action {
        self.rules.get(&rule).copied().unwrap_or_default()
    }

    pub(crate) fn scope(&self) -> Result<Scope> {
        Scope::new(&self.include, &self.exclude, &self.include_roles)
    }

    fn from_disk(path: &Path) -> Result<Config> {
        let bytes = fs::read(path).with_context(|| format!("cannot read '{}'", path.display()))?;
        let mut config =
            Config::parse(&bytes).with_context(|| format!("in '{}'", path.display()))?;
        if let Some(ModelPath::InTree(model)) = &config.model {
            config.model = Some(ModelPath::OnDisk(path.with_file_name(model)));
        }
        Ok(config)
    }

    fn parse(bytes: &[u8]) -> Result<Config> {
        let text = decode(bytes);
        let mut table = DeTable::parse(&text)?;
        lower_words(table.get_mut(), false);
        Config::deserialize(toml::Deserializer::from(table)).map_err(|mut error| {
            error.set_input(Some(&text));
            match hint_for(&text) {
                Some(hint) => hinted(error.to_string(), hint),
                None => error.into(),
            }
        })
    }

    /// Lists add up; a single value replaces the outer one.
    pub(crate) fn refined_by(self, inner: Config) -> Config {
        Config {
            include: [self.include, inner.include].concat(),
            exclude: [self.exclude, inner.exclude].concat(),
            framework: [self.framework, inner.framework].concat(),
            rules: self.rules.into_iter().chain(inner.rules).collect(),
            include_roles: [self.include_roles, inner.include_roles].concat(),
            threshold: inner.threshold.or(self.threshold),
            factor: inner.factor.or(self.factor),
            fail_on: inner.fail_on.or(self.fail_on),
            fail_above: inner.fail_above.or(self.fail_above),
            model: inner.model.or(self.model),
            lines_per_hour: inner.lines_per_hour.or(self.lines_per_hour),
            locked: self.locked,
            overruled: [self.overruled, inner.overruled].concat(),
        }
    }
}

/// The values of some keys are our own words, and not the user's names, so their case is free.
fn lower_words(table: &mut DeTable, holds_words: bool) {
    const KEYS: [&str; 9] = [
        "locked",
        "fail_on",
        "include_roles",
        "rules",
        "kind",
        "kinds",
        "within",
        "input",
        "argument",
    ];
    fn lower(value: &mut DeValue, is_word: bool) {
        match value {
            DeValue::String(word) if is_word => word.to_mut().make_ascii_lowercase(),
            DeValue::Array(all) => all.iter_mut().for_each(|it| lower(it.get_mut(), is_word)),
            DeValue::Table(table) => lower_words(table, is_word),
            _ => {}
        }
    }
    for (key, value) in table.iter_mut() {
        lower(value.get_mut(), holds_words || KEYS.contains(&key.get_ref().as_ref()));
    }
}

/// For the slips whose own errors speak of types, not of what to write.
fn hint_for(text: &str) -> Option<String> {
    let table: toml::Table = text.parse().ok()?;
    let rules = table.get("rules").and_then(toml::Value::as_table);
    if let Some((rule, value)) = rules.into_iter().flatten().find(|(_, value)| !value.is_str()) {
        let meant = if value.as_bool() == Some(true) { "fail" } else { "off" };
        return Some(format!(r#"a rule is "fail", "list" or "off", as in `{rule} = "{meant}"`"#));
    }
    let frameworks = table.get("framework")?;
    let mut fields =
        frameworks.as_array().into_iter().flatten().filter_map(toml::Value::as_table).flatten();
    let single = match frameworks.is_table() {
        true => "framework".into(),
        false => format!("framework.{}", fields.find(|(_, value)| value.is_table())?.0),
    };
    Some(format!("there may be several, so write `[[{single}]]`, with two brackets"))
}

#[test]
fn our_words_are_read_in_any_case_and_names_keep_theirs() {
    let text = r#"
        exclude = ["Docs/"]
        include_roles = ["Test"]
        fail_on = "TOUCHED"
        rules = { flow = "List" }
        [[framework]]
        sinks = [{ kind = "SQL", calls = ["*.runRaw"], argument = "All", within = "Text" }]
        sanitisers = [{ kinds = ["Html"], calls = ["Tidy"] }]
    "#;
    let config = Config::parse(text.as_bytes()).unwrap();
    assert_eq!(
        (config.fail_on, config.rules[&RuleName::Flow]),
        (Some(FailOn::Touched), Action::List)
    );
    assert_eq!(config.exclude, ["Docs/"]);
    assert!(format!("{:?}", config.framework).contains("runRaw"));
    let error = Config::parse(b"\nfail_on = 'Often'").unwrap_err().to_string();
    assert!(error.contains("line 2") && error.contains("`touched`"), "{error}");
}
