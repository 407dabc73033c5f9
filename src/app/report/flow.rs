//! One flow's steps, as each format shows them, for every command that shows flows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use rayon::prelude::*;
use serde::Serialize;

use super::quote::{Quoting, Source};
use super::style::{BOLD, FAINT};
use crate::analysis::flow::{Action, Flow, Kind, Place, Step, Unfollowed};
use crate::analysis::settle::{Dismissal, Id};
use crate::support::escape;
use crate::support::wording::counted;

const MAX_LINE_CHARS: usize = 110;

/// Files by their paths, for the lines that the steps of flows show.
#[derive(Clone, Default)]
pub(crate) struct SourceLines {
    sources: BTreeMap<String, Source>,
    quoting: Quoting,
}

impl SourceLines {
    /// `text_of` gives a file's text by its path, and is asked once for each file.
    pub(crate) fn of<'f>(
        flows: impl IntoIterator<Item = &'f Flow>,
        text_of: impl Fn(&str) -> Option<String> + Sync,
    ) -> SourceLines {
        let steps = flows.into_iter().flat_map(|flow| &flow.steps);
        let paths: BTreeSet<_> = steps.map(|step| &*step.place.path).collect();
        let read = |path: &str| Some((path.to_owned(), Source::new(path, text_of(path)?)));
        let sources = paths.into_par_iter().filter_map(read).collect();
        SourceLines { sources, ..SourceLines::default() }
    }

    pub(super) fn quoting(self, quoting: Quoting) -> SourceLines {
        SourceLines { quoting, ..self }
    }

    pub(super) fn add(&mut self, path: &str, text: String) {
        self.sources.insert(path.into(), Source::new(path, text));
    }

    pub(super) fn text(&self, path: &str) -> Option<String> {
        self.sources.get(path).map(|source| source.text().into())
    }

    /// The file at this path, and then all of them.
    pub(super) fn starting_with(&self, path: &str) -> impl Iterator<Item = &Source> {
        self.sources.get(path).into_iter().chain(self.sources.values())
    }

    /// Cut to a length that can be shown, and not yet escaped.
    fn at(&self, Step { place, name, .. }: &Step) -> String {
        let source = self.sources.get(&*place.path);
        let line = source.and_then(|source| source.line(place.line, self.quoting));
        excerpt(&line.unwrap_or_default(), name)
    }
}

/// A line without its indent. Of a long one, the part that shows `name`.
pub(super) fn excerpt(line: &str, name: &str) -> String {
    let line = line.trim();
    let before = line[..line.find(name).unwrap_or(0)].chars().count();
    let is_in_sight = before + name.chars().count() <= MAX_LINE_CHARS;
    let skipped = if is_in_sight { 0 } else { before.saturating_sub(MAX_LINE_CHARS / 3) };
    let mut rest = line.chars().skip(skipped);
    let shown: String = rest.by_ref().take(MAX_LINE_CHARS).collect();
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    [dots(skipped > 0), &shown.replace('\t', " "), dots(rest.next().is_some())].concat()
}

pub(super) fn sureness(flow: &Flow) -> &'static str {
    if flow.is_sure { "sure" } else { "possible" }
}

/// `request input reaches a command (command injection, CWE-78)`
pub(crate) fn headline(flow @ Flow { kind, .. }: &Flow) -> String {
    format!(
        "{} ({}, {})",
        super::phrases::reach(*kind, flow.certainty()),
        kind.weakness(),
        kind.cwe()
    )
}

fn action(step: &Step) -> &'static str {
    match step.action {
        Action::Read => "read",
        Action::Assigned => "assigned",
        Action::Passed => "passed",
        Action::Returned => "returned",
        Action::Stored => "stored",
        Action::Used => "used",
    }
}

/// The last step on each line that the flow goes through, with what happens there, such as `read, used`.
fn stops(flow: &Flow) -> impl Iterator<Item = (&Step, String)> {
    flow.steps.chunk_by(|a, b| a.place == b.place).map(|steps| {
        let mut actions: Vec<_> = steps.iter().map(action).collect();
        actions.dedup();
        (&steps[steps.len() - 1], actions.join(", "))
    })
}

/// The steps for a terminal, with their source lines. Every line starts with `indent`.
pub(super) fn text(flow: &Flow, lines: &SourceLines, indent: &str) -> String {
    let width = stops(flow).map(|(_, actions)| actions.len()).fold("assigned".len(), usize::max);
    let (mut text, mut file) = (String::new(), None);
    for (step @ Step { place: Place { path, line }, .. }, actions) in stops(flow) {
        if file.replace(path) != Some(path) {
            let path = escape::terminal(path);
            let _ = writeln!(text, "{indent}{FAINT}-->{FAINT:#} {BOLD}{path}:{line}{BOLD:#}");
        }
        let code = escape::terminal(&lines.at(step));
        let _ = writeln!(text, "{indent}{FAINT}{actions:<width$} {line:>5} |{FAINT:#} {code}");
    }
    text
}

/// The steps as a numbered list, with their source lines. Every line starts with `indent`.
pub(super) fn markdown(flow: &Flow, lines: &SourceLines, indent: &str) -> String {
    let item = |(number, (step, actions)): (usize, (&Step, String))| {
        let [at, code] = [step.place.to_string(), lines.at(step)].map(|it| escape::markdown(&it));
        format!("{indent}{number}. {at}, {actions}: <code>{code}</code>\n")
    };
    (1..).zip(stops(flow)).map(item).collect()
}

/// The steps for an alert, of which SARIF makes a code flow.
pub(super) fn trail(flow: &Flow) -> Vec<(Place, String)> {
    let described = |step: &Step| {
        let link = match step.action {
            _ if step.name.is_empty() => "here",
            Action::Read | Action::Returned => "from ",
            Action::Assigned | Action::Passed => "to ",
            Action::Used | Action::Stored => "by ",
        };
        (step.place.clone(), format!("The input is {} {link}{}.", action(step), step.name))
    };
    flow.steps.iter().map(described).collect()
}

/// A sentence, not yet escaped.
pub(super) fn unfollowed(Unfollowed { place, bound, .. }: &Unfollowed) -> String {
    format!("Flows may be missing at {place}: {bound}.")
}

/// One sentence for all of them, if there is any.
pub(crate) fn unfollowed_count(all: &[Unfollowed]) -> Option<String> {
    let (places, first) = (counted(all.len(), "place"), &all.first()?.place);
    Some(format!("Flows may be missing at {places}, such as {first}; `riskrank flows` says why."))
}

#[derive(Serialize)]
pub(super) struct WireFlow<'f> {
    id: Id,
    kind: Kind,
    cwe: String,
    sure: bool,
    stored: bool,
    source: &'f Place,
    sink: &'f Place,
    via: &'f Place,
    steps: Vec<WireStep<'f>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dismissal: Option<&'f Dismissal>,
}

#[derive(Serialize)]
struct WireStep<'f> {
    #[serde(flatten)]
    place: &'f Place,
    action: &'static str,
    name: &'f str,
}

impl<'f> From<&'f Flow> for WireFlow<'f> {
    fn from(flow: &'f Flow) -> Self {
        let step = |it: &'f Step| WireStep { place: &it.place, action: action(it), name: &it.name };
        WireFlow {
            id: flow.id,
            dismissal: flow.dismissed.as_ref(),
            kind: flow.kind,
            cwe: flow.kind.cwe(),
            sure: flow.is_sure,
            stored: flow.is_stored,
            source: &flow.source().place,
            sink: &flow.sink().place,
            via: &flow.via,
            steps: flow.steps.iter().map(step).collect(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct WireUnfollowed<'f> {
    #[serde(flatten)]
    place: &'f Place,
    reason: String,
}

impl<'f> From<&'f Unfollowed> for WireUnfollowed<'f> {
    fn from(it: &'f Unfollowed) -> Self {
        WireUnfollowed { place: &it.place, reason: it.bound.to_string() }
    }
}

#[test]
fn a_long_line_is_cut_around_the_name() {
    assert_eq!(excerpt("\t run(a,\tb) ", "run"), "run(a, b)");
    let long = format!("{}run(x){}", "é".repeat(500), ";".repeat(500));
    assert_eq!(excerpt(&long, "run"), format!("...{}run(x){}...", "é".repeat(36), ";".repeat(68)));
    assert_eq!(excerpt(&long, "absent"), "é".repeat(110) + "...");
}
