//! The functions that are most like one.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;

use super::style::{BOLD, FAINT};
use super::table::{
    Column, {self},
};
use super::wire::SCHEMA;
use crate::analysis::flow::Kind;
use crate::audit::likeness::Match;
use crate::audit::review::{Code, Place};
use crate::support::escape::{markdown, terminal};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Markdown,
}

pub(crate) struct Similar<'s> {
    pub(crate) files: &'s [Code<'s>],
    /// At least one.
    pub(crate) given: &'s [Place],
    pub(crate) matches: Vec<Match>,
}

#[derive(Serialize)]
struct Document<'d> {
    schema: u32,
    results: &'d [WireMatch<'d>],
}

#[derive(Serialize)]
struct WireFunction<'f> {
    path: &'f str,
    name: String,
    start_line: u32,
    end_line: u32,
}

#[derive(Serialize)]
struct WireMatch<'m> {
    rank: usize,
    #[serde(flatten)]
    function: WireFunction<'m>,
    likeness: f64,
    like: WireFunction<'m>,
    reasons: Vec<String>,
    shared: WireShared<'m>,
}

#[derive(Serialize)]
struct WireShared<'s> {
    calls: &'s [String],
    names: &'s [String],
    sinks: &'s BTreeSet<Kind>,
    missing_guards: &'s BTreeSet<String>,
    unguarded: bool,
}

impl WireFunction<'_> {
    fn label(&self) -> String {
        format!("{}:{}-{} {}", self.path, self.start_line, self.end_line, self.name)
    }
}

fn reasons(Match { calls, names, shared, .. }: &Match) -> Vec<String> {
    let sinks =
        shared.sinks.iter().map(|it| format!("both have a flow of request input to {}", it.sink()));
    let guards = (shared.missing_guards.iter())
        .map(|guard| format!("both lack the guard {guard}, which the routes beside them have"));
    let mut reasons: Vec<_> = sinks.chain(guards).collect();
    if shared.is_unguarded && shared.missing_guards.is_empty() {
        reasons.push("both handle a route without a guard".into());
    }
    for (lead, list) in [("both call", calls), ("both use", names)] {
        reasons.extend((!list.is_empty()).then(|| format!("{lead} {}", list.join(", "))));
    }
    reasons
        .extend(reasons.is_empty().then(|| "both have the same words in names or strings".into()));
    reasons
}

impl Similar<'_> {
    fn function(&self, place: Place) -> WireFunction<'_> {
        let Code { path, facts, .. } = self.files[place.file];
        let unit = &facts.units[place.unit.unwrap_or_default()];
        let (start_line, end_line) = (unit.span.start, unit.span.end);
        WireFunction { path, name: facts.unit_name(unit), start_line, end_line }
    }

    pub(crate) fn render(&self, format: Format) -> Result<Vec<u8>> {
        let results = (1..).zip(&self.matches).map(|(rank, it)| WireMatch {
            rank,
            function: self.function(it.place),
            likeness: (f64::from(it.likeness) * 1000.0).round() / 1000.0,
            like: self.function(it.like),
            reasons: reasons(it),
            shared: WireShared {
                calls: &it.calls,
                names: &it.names,
                sinks: &it.shared.sinks,
                missing_guards: &it.shared.missing_guards,
                unguarded: it.shared.is_unguarded,
            },
        });
        let results: Vec<_> = results.collect();
        match format {
            Format::Text => Ok(self.text(&results)?.into_bytes()),
            Format::Json => super::json(&Document { schema: SCHEMA, results: &results }),
            Format::Markdown => Ok(self.markdown(&results).into_bytes()),
        }
    }

    fn title(&self) -> String {
        let mut all: Vec<_> = self.given.iter().map(|&place| self.function(place)).collect();
        all.sort_by_key(|it| (it.start_line, Reverse(it.end_line)));
        match &all[..] {
            [only] => format!("Most like {}", only.label()),
            [outer, rest @ ..] if rest.iter().all(|it| it.end_line <= outer.end_line) => {
                format!("Most like {}, with the functions within it", outer.label())
            }
            _ => format!("Most like {} functions of {}", all.len(), all[0].path),
        }
    }

    fn text(&self, results: &[WireMatch]) -> Result<String> {
        let mut text = format!("{}\n\n", terminal(&self.title()));
        if results.is_empty() {
            return Ok(text + "No other function has anything in common with it.\n");
        }
        writeln!(text, "{FAINT}rank  likeness  function{FAINT:#}")?;
        for WireMatch { rank, function, likeness, like, reasons, .. } in results {
            let label = terminal(&function.label());
            writeln!(text, "{rank:>4}  {likeness:>8.2}  {BOLD}{label}{BOLD:#}")?;
            let like = (self.given.len() > 1).then(|| format!("like {}", like.label()));
            for line in like.iter().chain(reasons) {
                writeln!(text, "{:16}{}", "", terminal(line))?;
            }
        }
        Ok(text)
    }

    fn markdown(&self, results: &[WireMatch]) -> String {
        let row = |it: &WireMatch| {
            let words = [it.function.label(), it.like.name.clone(), it.reasons.join("; ")];
            [format!("{:.2}", it.likeness)]
                .into_iter()
                .chain(words.map(|it| markdown(&it)))
                .collect()
        };
        let [function, like, shared] = ["Function", "Like", "What they share"].map(Column::Words);
        let columns = [Column::Figures("Likeness"), function, like, shared];
        let table = table::markdown(&columns, &results.iter().map(row).collect::<Vec<_>>());
        format!("## {}\n\n{table}", markdown(&self.title()))
    }
}
