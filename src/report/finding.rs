//! A result as code-scanning platforms take it.

use serde_json::{Map, Value};

use crate::lang::Span;

pub(crate) struct Rule {
    pub(crate) id: &'static str,
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) description: &'static str,
    pub(crate) help: &'static str,
}

/// There is no "error": GitHub's own check fails on that level, whatever our verdict.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Severity {
    Warning,
    Note,
}

pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    pub(crate) path: String,
    pub(crate) span: Span,
    /// Narrow views show only its first sentence.
    pub(crate) message: String,
    /// What tells it from other findings of its rule and path. It holds no line number, which
    /// would make an old finding look new.
    pub(crate) identity: String,
    pub(crate) properties: Map<String, Value>,
}

/// One for each finding. Findings that are alike in all else, such as overloads, are numbered in
/// the order of their lines.
pub(crate) fn fingerprints(findings: &[Finding]) -> Vec<String> {
    let key = |place: &usize| {
        let finding = &findings[*place];
        (finding.rule.id, &finding.path, &finding.identity)
    };
    let mut places: Vec<_> = (0..findings.len()).collect();
    places.sort_by_key(|place| (key(place), findings[*place].span));
    let mut fingerprints = vec![String::new(); findings.len()];
    for (number, place) in
        places.chunk_by(|a, b| key(a) == key(b)).flat_map(|alike| alike.iter().enumerate())
    {
        let (rule, path, identity) = key(place);
        let hash =
            xxhash_rust::xxh3::xxh3_128(format!("{rule}\0{path}\0{identity}\0{number}").as_bytes());
        fingerprints[*place] = format!("{hash:032x}");
    }
    fingerprints
}
