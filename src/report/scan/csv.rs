//! A ranking as CSV.

use anyhow::Result;

use super::Report;
use crate::escape::csv_cell;

const HEADER: [&str; 13] = [
    "rank",
    "path",
    "name",
    "start_line",
    "end_line",
    "language",
    "score",
    "tier",
    "lines",
    "reasons",
    "functions",
    "weaknesses",
    "syntax_error",
];

pub(super) fn render(report: &Report) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(HEADER)?;
    for result in report.results {
        let candidate = &result.candidate;
        table.write_record([
            result.rank.to_string(),
            csv_cell(result.path),
            csv_cell(result.name.as_deref().unwrap_or_default()),
            candidate.span.start.to_string(),
            candidate.span.end.to_string(),
            result.language.into(),
            format!("{:.1}", candidate.score),
            result.tier().name().into(),
            candidate.lines.to_string(),
            csv_cell(&super::reasons(result)),
            csv_cell(&super::hotspots(result)),
            csv_cell(&super::weaknesses(&result.weaknesses)),
            result.syntax_error.map_or(String::new(), |line| line.to_string()),
        ])?;
    }
    Ok(table.into_inner()?)
}
