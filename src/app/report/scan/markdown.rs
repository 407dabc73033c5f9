//! A ranking as a Markdown table.

use super::{Report, tally};
use crate::app::report::table::Column::{Figures, Words};
use crate::app::report::{phrases, table};
use crate::scoring::rank::Ranked;
use crate::support::escape::markdown;

pub(super) fn render(report: &Report) -> String {
    let subject = format!("The {}", report.level.noun());
    let columns = [
        Figures("Rank"),
        Figures("Score"),
        Figures("vs average"),
        Words("Tier"),
        Figures("Lines"),
        Words(&subject),
        Words("Why"),
        Words("Look for"),
    ];
    let rows: Vec<_> = report.results.iter().map(row).collect();
    page("What to read first", &table::markdown(&columns, &rows), report)
}

/// A table under its title, with the tally below.
pub(super) fn page(title: &str, table: &str, report: &Report) -> String {
    let mut text = format!("## {title}\n\n{table}\n");
    text.extend(tally::lines(report).iter().map(|line| format!("- {}\n", markdown(line))));
    text
}

fn row(result: &Ranked) -> Vec<String> {
    let start =
        (!result.hotspots.is_empty()).then(|| format!("Start at {}", super::hotspots(result)));
    let why = [Some(super::reasons(result)), start, super::syntax_note(result)];
    let why: Vec<_> = why.iter().flatten().map(|part| markdown(part)).collect();
    vec![
        result.rank.to_string(),
        format!("{:.1}", result.candidate.score),
        markdown(&phrases::times(result.candidate.times_average)),
        result.tier().name().into(),
        result.candidate.lines.to_string(),
        markdown(&super::label(result)),
        why.join("<br>"),
        markdown(&phrases::weaknesses(&result.weaknesses)),
    ]
}
