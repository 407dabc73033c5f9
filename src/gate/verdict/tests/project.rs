//! Changes to a whole project, judged with the bundled change model and without the rule `risk`.

use std::sync::LazyLock;

use super::super::*;
use crate::analysis::flow::Source;
use crate::analysis::project::load::parse;
use crate::code::lang::{FileFacts, hunks, language_of};
use crate::scoring::model::Model;

/// Paths with their texts, sorted by path. An empty text stands for no file.
pub(super) type Files = Vec<(String, String)>;

pub(super) fn facts(path: &str, text: &str) -> FileFacts {
    parse(language_of(path).unwrap(), text.as_bytes()).unwrap()
}

/// Both sides have the same paths.
pub(super) fn findings([base, head]: [&Files; 2], memo: &mut Memo) -> Vec<Finding> {
    static MODEL: LazyLock<ChangeModel> =
        LazyLock::new(|| Model::bundled().unwrap().change_model().unwrap().into_owned());
    let (mut change, mut unchanged) = (Change::default(), Vec::new());
    for ((path, old), (_, new)) in base.iter().zip(head) {
        let version = |text: &String| {
            let facts = (!text.is_empty()).then(|| facts(path, text))?;
            Some(Version { path: path.clone(), facts, text: text.clone() })
        };
        match version(new) {
            _ if old == new => unchanged.extend(version(old)),
            None => change.deleted.extend(version(old)),
            Some(Version { path, facts, text }) => change.files.push(ChangedFile {
                path,
                facts,
                text,
                before: version(old),
                hunks: hunks(old, new),
                leaves_scope: None,
                is_asked: true,
            }),
        }
    }
    let sources = unchanged.iter().map(|Version { path, facts, .. }| Source {
        path,
        language: facts.language().unwrap(),
        interface: &facts.interface,
    });
    let load = Box::new(|place: usize| unchanged[place].facts.program.unpack());
    let around = Surroundings { files: sources.collect(), load };
    let policy = Policy::of(&Config::default());
    check(
        change,
        None,
        (&around, memo),
        (Catalogue::bundled(), &MODEL),
        &super::unsettled(),
        policy,
    )
    .findings
}

/// In each text, a line that starts with `-` is only in the base, and one with `+` only in the head.
pub(super) fn sides(marked: &[(&str, &str)]) -> [Files; 2] {
    [('-', '+'), ('+', '-')].map(|(own, other)| {
        let side = |&(path, text): &(&str, &str)| {
            let lines = text.lines().filter(|line| !line.starts_with(other));
            let lines = lines.flat_map(|line| [line.strip_prefix(own).unwrap_or(line), "\n"]);
            (path.to_owned(), lines.collect())
        };
        let mut files: Files = marked.iter().map(side).collect();
        files.sort();
        files
    })
}

/// Each finding is `rule path:line blocks|notes`.
#[track_caller]
pub(super) fn check_all(marked: &[(&str, &str)], expected: &[&str]) {
    let found = findings(sides(marked).each_ref(), &mut Memo::default());
    let line = |it: &Finding| {
        format!(
            "{} {}:{} {}",
            it.rule,
            it.path,
            it.line,
            if it.blocks { "blocks" } else { "notes" }
        )
    };
    let messages: Vec<_> = found.iter().map(|it| &it.message).collect();
    assert_eq!(found.iter().map(line).collect::<Vec<_>>(), expected, "{messages:?}");
}
