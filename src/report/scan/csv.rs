//! A ranking as CSV.

use anyhow::Result;

use super::Report;
use crate::escape::csv_cell;
use crate::report::metrics::csv_text;
use crate::report::phrases;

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
    let metrics = &report.metrics.columns;
    table.write_record(HEADER.into_iter().chain(metrics.iter().map(|column| column.name)))?;
    let mut cell = String::new();
    for result in report.results {
        let candidate = &result.candidate;
        let fields = [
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
            csv_cell(&phrases::weaknesses(&result.weaknesses)),
            result.syntax_error.map_or(String::new(), |line| line.to_string()),
        ];
        fields.iter().try_for_each(|field| table.write_field(field))?;
        let row = report.metrics.cells(result).map(|cells| cells.row);
        for column in metrics {
            table.write_field(csv_text(row.and_then(|row| column.value(row)), &mut cell)?)?;
        }
        table.write_record(None::<&str>)?;
    }
    Ok(table.into_inner()?)
}
