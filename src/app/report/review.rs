//! How far an audit has come: its findings, the share of risk that reviews cover, and the lapses.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::coverage;
use super::dismissals::WireDismissed;
use super::findings::{
    WireFinding, wire_findings, {self},
};
use super::style::{BOLD, FAINT};
use super::table::{
    Column, {self},
};
use super::wire::WireSkipped;
use super::wire::{SCHEMA, WireSum};
use crate::analysis::metrics::Level;
use crate::audit::plan::Total;
use crate::audit::review::Dismissed;
use crate::audit::review::{Code, Record, Reviews, State};
use crate::code::source::Skipped;
use crate::support::escape::{markdown, terminal};
use crate::support::output;
use crate::support::wording::{counted, grouped, percent};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    /// With every finding and record, as the start of an audit's report
    Markdown,
}

pub(crate) struct Progress<'p> {
    pub(crate) project: &'p str,
    pub(crate) commit: Option<String>,
    pub(crate) coverage: Vec<(Level, Total)>,
    /// The code that was never in scope.
    pub(crate) skipped: &'p [Skipped],
    pub(crate) reviews: &'p Reviews,
    /// Each with whether it holds, if the project shows that.
    pub(crate) dismissals: Vec<(&'p Dismissed, Option<bool>)>,
    pub(crate) files: &'p [Code<'p>],
}

#[derive(Serialize)]
struct Document<'d> {
    schema: u32,
    coverage: Vec<WireCoverage>,
    findings: Vec<WireFinding<'d>>,
    records: Vec<WireRecord<'d>>,
    dismissals: Vec<WireDismissed<'d>>,
    skipped: Vec<WireSkipped<'d>>,
}

#[derive(Serialize)]
struct WireCoverage {
    level: Level,
    ranked: WireSum,
    reviewed: WireSum,
}

/// A record as it was written.
#[derive(Serialize)]
pub(super) struct WireSigned<'r> {
    id: &'r str,
    path: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<&'r str>,
    by: &'r str,
    date: &'r str,
    note: &'r str,
}

impl<'r> From<&'r Record> for WireSigned<'r> {
    fn from(Record { id, path, function, by, date, note, .. }: &'r Record) -> Self {
        WireSigned { id, path, function: function.as_deref(), by, date, note }
    }
}

impl WireSigned<'_> {
    fn label(&self) -> String {
        self.function.map_or(self.path.into(), |name| format!("{} {name}", self.path))
    }
}

#[derive(Serialize)]
pub(super) struct WireRecord<'r> {
    /// With the path at which the code is now.
    #[serde(flatten)]
    signed: WireSigned<'r>,
    state: &'static str,
    lapsed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_from: Option<&'r str>,
    /// It is in force, and no share of the risk shows it.
    #[serde(skip)]
    is_unranked: bool,
}

pub(super) fn wire_records<'r>(reviews: &'r Reviews, files: &[Code<'r>]) -> Vec<WireRecord<'r>> {
    let wire = |(record, state): &'r (Record, State)| {
        let path = state.path(record, files);
        WireRecord {
            signed: WireSigned { path, ..record.into() },
            state: state.name(),
            lapsed: state.has_lapsed(),
            moved_from: (path != record.path).then_some(&record.path),
            is_unranked: matches!(state, State::HoldsUnranked | State::Unranked),
        }
    };
    reviews.records.iter().map(wire).collect()
}

impl Progress<'_> {
    /// To the file, or else to stdout.
    pub(crate) fn emit(&self, format: Format, file: Option<&Path>) -> Result<()> {
        output::emit(file, &self.render(format)?)?;
        if file.is_some() || matches!(format, Format::Markdown) {
            let warning = "the report holds open findings, so do not commit it";
            findings::warn_if_open(self.reviews, warning);
        }
        Ok(())
    }

    fn render(&self, format: Format) -> Result<Vec<u8>> {
        let records = wire_records(self.reviews, self.files);
        match format {
            Format::Text => Ok(self.text(&records)?.into_bytes()),
            Format::Json => self.json(records),
            Format::Markdown => Ok(self.markdown(&records).into_bytes()),
        }
    }

    fn text(&self, records: &[WireRecord]) -> Result<String> {
        let mut text: String = self.sentences().map(|line| terminal(&line) + "\n").collect();
        text += &findings::text(&wire_findings(self.reviews, self.files))?;
        let mut listed = records.iter().filter(|it| it.lapsed || it.is_unranked).peekable();
        if listed.peek().is_some() {
            writeln!(text, "\nReviews that have lapsed, or are of files that are not ranked:")?;
        }
        for WireRecord { signed, state, .. } in listed {
            writeln!(text, "\n{state:<8} {BOLD}{}{BOLD:#}", terminal(&signed.label()))?;
            let signature = terminal(&format!("{}, {}: {}", signed.by, signed.date, signed.note));
            writeln!(text, "         {FAINT}{signature}{FAINT:#}")?;
        }
        if !self.dismissals.is_empty() {
            writeln!(text, "\nDismissals:")?;
        }
        for it in self.dismissals() {
            writeln!(text, "\n{:<8} {BOLD}{}{BOLD:#}", it.state, terminal(&it.label()))?;
            let signature = terminal(&format!("{}, {}: {}", it.by, it.date, it.note));
            writeln!(text, "         {FAINT}{signature}{FAINT:#}")?;
        }
        Ok(text)
    }

    fn dismissals(&self) -> impl Iterator<Item = WireDismissed<'_>> {
        self.dismissals.iter().map(|&(record, holds)| WireDismissed::new(record, holds))
    }

    fn json(&self, records: Vec<WireRecord>) -> Result<Vec<u8>> {
        let wire = |&(level, total): &(Level, Total)| WireCoverage {
            level,
            ranked: total.all.into(),
            reviewed: total.reviewed.into(),
        };
        let coverage = self.coverage.iter().map(wire).collect();
        let findings = wire_findings(self.reviews, self.files);
        let (dismissals, skipped) =
            (self.dismissals().collect(), self.skipped.iter().map(Into::into).collect());
        super::json(&Document { schema: SCHEMA, coverage, findings, records, dismissals, skipped })
    }

    fn markdown(&self, records: &[WireRecord]) -> String {
        let row = |WireRecord { signed, state, .. }: &WireRecord| {
            [&signed.label(), *state, signed.by, signed.date, signed.note].map(markdown).to_vec()
        };
        let columns = ["Code", "State", "By", "Date", "Note"].map(Column::Words);
        let mut table = table::markdown(&columns, &records.iter().map(row).collect::<Vec<_>>());
        if !self.dismissals.is_empty() {
            let row = |it: WireDismissed| {
                [&it.label(), it.state, it.by, it.date, it.note].map(markdown).to_vec()
            };
            table += "\n## What was dismissed\n\n";
            table += &table::markdown(&columns, &Vec::from_iter(self.dismissals().map(row)));
        }
        let list: String =
            self.sentences().map(|line| format!("- {}\n", markdown(&line))).collect();
        let commit = self.commit.as_ref().map(|it| format!(", on commit {it}")).unwrap_or_default();
        format!(
            "# Security audit of {}\n\nAs of {}{commit}.\n\n{}## What was reviewed\n\n{list}\n{table}",
            markdown(self.project),
            crate::support::calendar::today(),
            findings::markdown(&wire_findings(self.reviews, self.files)),
        )
    }

    /// Not yet escaped.
    fn sentences(&self) -> impl Iterator<Item = String> {
        let covered = |&(level, Total { all, reviewed, .. }): &(Level, Total)| {
            format!(
                "By {}, reviews cover {} of the estimated risk: {} of {}, {} of {} in the high tier, {} of the ranked lines.",
                level.noun(),
                percent(reviewed.risk),
                grouped(reviewed.count),
                counted(all.count, level.noun()),
                grouped(reviewed.high),
                grouped(all.high),
                percent(reviewed.lines as f64 / all.lines.max(1) as f64),
            )
        };
        let count = |is: fn(State) -> bool| {
            self.reviews.records.iter().filter(|(_, state)| is(*state)).count()
        };
        let (holding, lapsed) = (count(State::holds), count(State::has_lapsed));
        let mut records =
            format!("Records: {} in force, {} lapsed", grouped(holding), grouped(lapsed));
        let unranked = count(|state| state == State::Unranked);
        if unranked > 0 {
            records += &format!(", {} for files that are not ranked", grouped(unranked));
        }
        let left_out = (!self.skipped.is_empty()).then(|| {
            let files = counted(self.skipped.len(), "file");
            format!("Never in scope, and in none of these shares: {files} of code.")
        });
        let left_out = left_out.into_iter().chain(coverage::left_out(self.skipped, "ranked"));
        self.coverage.iter().map(covered).chain(left_out).chain([records + "."])
    }
}
