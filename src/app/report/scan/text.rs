//! A ranking for a terminal.

use std::fmt::{Error, Write};

use super::{Report, tally};
use crate::app::report::phrases;
use crate::app::report::style::{BOLD, FAINT, tier_style};
use crate::scoring::rank::Ranked;
use crate::support::escape::terminal;

pub(super) fn render(report: &Report) -> Result<String, Error> {
    let mut text = String::new();
    writeln!(text, "{FAINT}rank  score  vs avg  tier    lines  {}{FAINT:#}", report.level.noun())?;
    for result in report.results {
        entry(&mut text, result, report.metrics.summary(result))?;
    }
    for line in tally::lines(report) {
        writeln!(text, "{}", terminal(&line))?;
    }
    Ok(text)
}

fn entry(text: &mut String, result: &Ranked, metrics: String) -> Result<(), Error> {
    let (score, lines, style) =
        (result.candidate.score, result.candidate.lines, tier_style(result.tier()));
    let (tier, label) = (result.tier().name(), terminal(&super::label(result)));
    let times = phrases::times(result.candidate.times_average);
    writeln!(
        text,
        "{:>4}  {score:>5.1} {times:>7}  {style}{tier:<6}{style:#} {lines:>6}  {BOLD}{label}{BOLD:#}",
        result.rank
    )?;
    let reasons = result
        .reasons
        .iter()
        .enumerate()
        .map(|(place, it)| (if place == 0 { "why" } else { "" }, phrases::reason(it)));
    let rest = [
        ("start at", super::hotspots(result)),
        ("look for", phrases::weaknesses(&result.weaknesses)),
        ("metrics", metrics),
        ("note", super::syntax_note(result).unwrap_or_default()),
    ];
    for (lead, detail) in reasons.chain(rest).filter(|(_, detail)| !detail.is_empty()) {
        writeln!(text, "      {FAINT}{lead:<8}{FAINT:#}  {}", terminal(&detail))?;
    }
    writeln!(text)
}
