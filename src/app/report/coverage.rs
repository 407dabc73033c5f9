//! What a command read of a project, and what it left out.

use std::collections::BTreeMap;

use serde::Serialize;

use super::wire::{SCHEMA, WireModel, WireSkipped};
use crate::code::source::{Skip, Skipped, template_engine};
use crate::support::wording::grouped;

/// Past this many, files that could not be read are only counted; JSON names them all.
const MAX_NAMED: usize = 20;

pub(crate) struct Coverage<'r> {
    pub(crate) model: &'r str,
    pub(crate) used_history: bool,
    /// How many were read under the asked paths.
    pub(crate) files: usize,
    pub(crate) skipped: &'r [Skipped],
}

#[derive(Serialize)]
pub(super) struct WireCoverage<'r> {
    schema: u32,
    model: WireModel<'r>,
    skipped: Vec<WireSkipped<'r>>,
}

impl Coverage<'_> {
    pub(super) fn wire(&self) -> WireCoverage<'_> {
        WireCoverage {
            schema: SCHEMA,
            model: WireModel { id: self.model, history: self.used_history },
            skipped: self.skipped.iter().map(Into::into).collect(),
        }
    }

    pub(super) fn left_out(&self) -> Vec<String> {
        let is_followed = |it: &Skipped| {
            matches!(it.reason, Skip::Template(_))
                && template_engine(&it.path).is_some_and(|it| it.host().is_some())
        };
        left_out(
            &Vec::from_iter(self.skipped.iter().filter(|it| !is_followed(it)).cloned()),
            "read",
        )
    }

    pub(super) fn unread(&self) -> impl Iterator<Item = String> {
        failures(self.skipped, "read")
    }
}

fn failures(skipped: &[Skipped], verb: &str) -> impl Iterator<Item = String> {
    let failures = skipped.iter().filter(|skipped| skipped.reason.is_failure());
    failures.map(move |it| format!("Not {verb}: {} ({}).", it.path, it.reason))
}

/// Sentences, not yet escaped. `verb` says what was not done to these files.
pub(super) fn left_out(all: &[Skipped], verb: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let [mut reasons, mut languages, mut templates]: [BTreeMap<_, usize>; 3] = Default::default();
    for skipped in all {
        match &skipped.reason {
            Skip::Language(name) => *languages.entry(name.clone()).or_default() += 1,
            Skip::Template(engine) => *templates.entry(engine.clone()).or_default() += 1,
            reason if reason.is_failure() => {
                *reasons.entry("unreadable".to_owned()).or_default() += 1
            }
            reason => *reasons.entry(reason.to_string()).or_default() += 1,
        }
    }
    for (lead, counts) in [
        ("Skipped", reasons),
        ("In languages that riskrank does not read", languages),
        (&format!("Templates, which are not {verb}"), templates),
    ] {
        let parts: Vec<_> =
            counts.iter().map(|(what, &count)| format!("{} {what}", grouped(count))).collect();
        lines.extend((!parts.is_empty()).then(|| format!("{lead}: {}.", parts.join(", "))));
    }
    lines.extend(failures(all, verb).take(MAX_NAMED));
    lines
}
