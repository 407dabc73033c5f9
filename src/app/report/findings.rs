//! An audit's findings, in each format that may show them.

use std::fmt::{Error, Write};

use serde::Serialize;

use super::style::{BOLD, FAINT};
use super::table::{
    Column, {self},
};
use crate::audit::review::{Code, Record, Reviews, Severity, Shelf, Signature, State};
use crate::support::escape::{
    terminal, {self},
};
use crate::support::wording::{grouped, value_name};

/// One place of a finding. The places of one finding follow each other, and share its id.
#[derive(Serialize)]
pub(super) struct WireFinding<'r> {
    id: &'r str,
    cwe: &'r str,
    severity: Option<Severity>,
    status: &'static str,
    shared: bool,
    /// Where the code is now.
    pub(super) path: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    /// Of the code, as for a review.
    state: &'static str,
    changed: bool,
    by: &'r str,
    date: &'r str,
    note: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    closed: Option<&'r Signature>,
}

pub(super) fn wire_findings<'r>(reviews: &'r Reviews, files: &[Code<'r>]) -> Vec<WireFinding<'r>> {
    let wire = |(record, state): &'r (Record, State)| {
        let finding = record.finding.as_ref()?;
        Some(WireFinding {
            id: &finding.id,
            cwe: &finding.cwe.0,
            severity: finding.severity,
            status: if record.is_open_finding() { "open" } else { "closed" },
            shared: record.shelf == Shelf::SharedFindings,
            path: state.path(record, files),
            function: record.function.as_deref(),
            line: state.line(record, files),
            state: state.name(),
            changed: state.has_lapsed(),
            by: &record.by,
            date: &record.date,
            note: &record.note,
            closed: finding.closed.as_ref(),
        })
    };
    // A function within the named one is worth a line only once it has changed.
    let is_shown =
        |(record, state): &&(Record, State)| !record.is_nested_place() || state.has_lapsed();
    reviews.findings.iter().filter(is_shown).filter_map(wire).collect()
}

/// To be said of any report that is kept, and that tells of these findings.
pub(super) fn warn_if_open(reviews: &Reviews, warning: &str) {
    if reviews.findings.iter().any(|(record, _)| record.is_open_finding()) {
        crate::support::output::notice(warning);
    }
}

impl WireFinding<'_> {
    fn severity(&self) -> String {
        self.severity.as_ref().map_or("unrated".into(), value_name)
    }

    fn standing(&self) -> String {
        format!("{}, {}", self.status, if self.shared { "shared" } else { "private" })
    }

    fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let function = self.function.map(|name| format!(" {name}")).unwrap_or_default();
        let state = if self.changed { self.state } else { "unchanged" };
        format!("{}{line}{function} ({state} since)", self.path)
    }

    fn closing(&self) -> Option<String> {
        self.closed.map(|it| format!("Closed by {}, {}: {}", it.by, it.date, it.note))
    }
}

fn each<'f, 'r>(places: &'f [WireFinding<'r>]) -> impl Iterator<Item = &'f [WireFinding<'r>]> {
    places.chunk_by(|a, b| a.id == b.id)
}

fn tally(places: &[WireFinding]) -> String {
    let count = |status| grouped(each(places).filter(|it| it[0].status == status).count());
    format!("Findings: {} open, {} closed.", count("open"), count("closed"))
}

pub(super) fn text(places: &[WireFinding]) -> Result<String, Error> {
    let mut text = if places.is_empty() { String::new() } else { tally(places) + "\n" };
    for places in each(places) {
        let it = &places[0];
        let title = terminal(&format!("{}  {}  {}", it.id, it.cwe, it.severity()));
        writeln!(text, "\n{BOLD}{title}{BOLD:#}  {}", it.standing())?;
        for place in places {
            writeln!(text, "         {}", terminal(&place.place()))?;
        }
        let found = format!("{}, {}: {}", it.by, it.date, it.note);
        for line in [found].into_iter().chain(it.closing()) {
            writeln!(text, "         {FAINT}{}{FAINT:#}", terminal(&line))?;
        }
    }
    Ok(text)
}

/// A summary, and then a section for each finding that its author can fill in.
pub(super) fn markdown(places: &[WireFinding]) -> String {
    use escape::markdown;
    if places.is_empty() {
        return "## Findings\n\nNone are recorded.\n\n".into();
    }
    let mut text = format!("## Findings\n\n{}", tally(places));
    if places.iter().any(|it| it.closed.is_none()) {
        text +=
            " **Open findings are undisclosed vulnerabilities. Take care who gets this report.**";
    }
    let row = |places: &[WireFinding]| {
        let it = &places[0];
        let code: Vec<_> = places.iter().map(|it| markdown(&it.place())).collect();
        vec![markdown(it.id), it.severity(), markdown(it.cwe), code.join("<br>"), it.standing()]
    };
    let columns = ["Finding", "Severity", "Weakness", "Code", "Status"].map(Column::Words);
    text +=
        &format!("\n\n{}\n", table::markdown(&columns, &each(places).map(row).collect::<Vec<_>>()));
    for places in each(places) {
        let it = &places[0];
        let mut facts = vec![format!("Severity: {}", it.severity())];
        facts.extend(places.iter().map(|it| format!("Code: {}", it.place())));
        facts.push(format!("Found by {}, {}", it.by, it.date));
        facts.extend(it.closing());
        let facts: String = facts.iter().map(|fact| format!("- {}\n", markdown(fact))).collect();
        text += &format!(
            "### {}\n\n{facts}\n**Description:** {}\n\n**Impact:**\n\n**Recommendation:**\n\n",
            markdown(&format!("{}: {} in {}", it.id, it.cwe, it.path)),
            Vec::from_iter(it.note.lines().map(markdown)).join("<br>"),
        );
    }
    text
}
