//! A result as code-scanning platforms take it.

use serde_json::{Map, Value};

use crate::analysis::flow::Place;
use crate::analysis::settle::Dismissal;
use crate::code::lang::Span;
use crate::gate::verdict::RuleInfo;

/// There is no "error": GitHub's own check fails on that level, whatever our verdict.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Severity {
    Warning,
    Note,
}

pub(crate) struct Alert {
    pub(crate) rule: &'static RuleInfo,
    pub(crate) severity: Severity,
    pub(crate) path: String,
    pub(crate) span: Span,
    /// Narrow views show only its first sentence.
    pub(crate) message: String,
    /// What tells it from other alerts of its rule and path. It holds no line number, which
    /// would make an old alert look new.
    pub(crate) identity: String,
    pub(crate) properties: Map<String, Value>,
    /// The way that input takes, with a sentence for each step. Most alerts have none.
    pub(crate) trail: Vec<(Place, String)>,
    pub(crate) dismissal: Option<Dismissal>,
}

/// One for each alert. Alerts that are alike in all else, such as overloads, are numbered in
/// the order of their lines.
pub(crate) fn fingerprints(alerts: &[Alert]) -> Vec<String> {
    let key = |place: &usize| {
        let alert = &alerts[*place];
        (alert.rule.id, &alert.path, &alert.identity)
    };
    let mut places: Vec<_> = (0..alerts.len()).collect();
    places.sort_by_key(|place| (key(place), alerts[*place].span));
    let mut fingerprints = vec![String::new(); alerts.len()];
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
