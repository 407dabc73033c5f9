//! A ranking, in each format.

mod alerts;
mod audit;
mod classes;
mod csv;
mod html;
mod imported;
mod json;
mod markdown;
mod tally;
mod text;
mod totals;

use std::path::Path;

use anyhow::Result;
pub(crate) use audit::{Audience, Audited};
pub(crate) use classes::ClassMetrics;

use super::{findings, flow, phrases};
use crate::analysis::flow::{Flow, Route, Unfollowed};
use crate::analysis::metrics::Level;
use crate::audit::imported::Imported;
use crate::code::lang::SyntaxErrors;
use crate::code::source::{Skipped, Tree};
use crate::scoring::model::Tier;
use crate::scoring::rank::{Candidate, Order, Ranked};
use crate::support::output;

const SCREENFUL: usize = 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Sarif,
    Gitlab,
    Html,
}

pub(crate) struct Report<'r> {
    pub(crate) model: &'r str,
    pub(crate) used_history: bool,
    pub(crate) level: Level,
    pub(crate) order: Order,
    /// Everything that was ranked, in order.
    pub(crate) candidates: &'r [Candidate],
    /// Those that are listed, described.
    pub(crate) results: &'r [Ranked<'r>],
    pub(crate) top: Option<usize>,
    /// The revision whose code is left out of the ranking.
    pub(crate) since: Option<&'r str>,
    /// Only a page lists these two apart from its results. A route has its handler's score.
    pub(crate) flows: Vec<&'r Flow>,
    pub(crate) routes: Vec<(Route, Option<f64>)>,
    pub(crate) imported: Option<&'r Imported>,
    /// The places from which their flows may be missing.
    pub(crate) unfollowed: &'r [Unfollowed],
    pub(crate) dismissed_flows: usize,
    pub(crate) metrics: &'r ClassMetrics<'r>,
    pub(crate) audited: Option<&'r Audited<'r>>,
    pub(crate) files: usize,
    /// Each file that has a syntax error.
    pub(crate) broken: Vec<(&'r str, SyntaxErrors)>,
    pub(crate) skipped: &'r [Skipped],
    pub(crate) tree: &'r Tree<'r>,
}

impl Format {
    /// How many results it shows when the user does not say.
    fn default_top(self, candidates: &[Candidate]) -> usize {
        let high = candidates.iter().filter(|candidate| Tier::of(candidate.score) == Tier::High);
        match self {
            Format::Text | Format::Markdown => SCREENFUL,
            // Each result becomes an alert that somebody must close.
            Format::Sarif | Format::Gitlab => high.count().max(SCREENFUL),
            Format::Json | Format::Csv => candidates.len(),
            Format::Html => html::MAX_ROWS,
        }
    }

    fn warn_of_findings(self, audited: &Audited, file: Option<&Path>) {
        let warning = match self {
            Format::Html => {
                "the page holds open findings, so do not commit it; --no-source leaves them out"
            }
            _ if file.is_some() && audited.tells_of_findings() => {
                "the plan can point to open findings, so do not commit it"
            }
            _ => return,
        };
        findings::warn_if_open(&audited.audit.reviews, warning);
    }

    /// To the file, or else to stdout.
    pub(crate) fn emit(self, report: &Report, file: Option<&Path>) -> Result<()> {
        report.audited.iter().for_each(|audited| self.warn_of_findings(audited, file));
        self.write(report, file)?;
        self.remarks(report).into_iter().for_each(output::notice);
        Ok(())
    }

    /// What the format has no place for.
    fn remarks(self, report: &Report) -> Vec<String> {
        let unread = report.skipped.iter().filter(|skipped| skipped.reason.is_failure());
        let unread =
            unread.map(|Skipped { path, reason }| format!("not ranked: {path} ({reason})"));
        let unfollowed = || flow::unfollowed_count(report.unfollowed).into_iter();
        let alerts = report.imported.into_iter().flat_map(tally::of_alerts);
        match self {
            Format::Csv | Format::Gitlab => unread.chain(unfollowed()).chain(alerts).collect(),
            Format::Sarif => unfollowed().chain(alerts).collect(),
            Format::Html => unfollowed().collect(),
            Format::Text | Format::Json | Format::Markdown => Vec::new(),
        }
    }

    fn write(self, report: &Report, file: Option<&Path>) -> Result<()> {
        if let Some(audited @ Audited { by: Some(grouping), .. }) = report.audited
            && self.lists_totals()
        {
            return output::emit(file, &totals::render(self, report, audited, *grouping)?);
        }
        let lists_audit = report.audited.is_some();
        if let Some(imported) = report.imported.filter(|_| self.lists_totals() && !lists_audit) {
            return output::emit(file, &imported::render(self, report, imported)?);
        }
        let rendered = match self {
            Format::Text => text::render(report)?.into_bytes(),
            Format::Json => return output::stream(file, |sink| json::write(report, sink)),
            Format::Csv => return output::stream(file, |sink| csv::write(report, sink)),
            Format::Markdown => markdown::render(report).into_bytes(),
            Format::Sarif => super::sarif::render(
                &[alerts::rule(report.level)],
                &alerts::of(report),
                report.skipped,
                &|path| report.tree.text(path),
            )?,
            Format::Gitlab => super::gitlab::render(&alerts::of(report))?,
            Format::Html => html::render(report)?,
        };
        output::emit(file, &rendered)
    }
}

/// `path`, or `path:12-40 Name`.
fn label(result: &Ranked) -> String {
    let span = result.candidate.span;
    result.name.as_ref().map_or(result.path.into(), |name| {
        format!("{}:{}-{} {name}", result.path, span.start, span.end)
    })
}

fn reasons(result: &Ranked) -> String {
    phrases::reasons(&result.reasons).join("; ")
}

fn hotspots(result: &Ranked) -> String {
    result.hotspots.iter().map(phrases::hotspot).collect::<Vec<_>>().join(", ")
}

fn syntax_note(result: &Ranked) -> Option<String> {
    result.syntax_error.map(|place| format!("syntax error at {place}: ranked from what parsed"))
}
