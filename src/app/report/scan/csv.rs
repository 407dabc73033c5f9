//! A ranking as CSV.

use std::io;

use super::Report;
use crate::app::report::csv::{csv_text, write_csv};
use crate::app::report::phrases;
use crate::scoring::rank::Ranked;
use crate::support::escape::csv_cell;
use crate::support::output::Sink;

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

pub(super) fn write(report: &Report, sink: &mut Sink) -> io::Result<()> {
    let metrics = &report.metrics.columns;
    let header = HEADER.into_iter().chain(metrics.iter().map(|column| column.name));
    let header = header.chain(["times_average"]);
    write_csv(sink, header, report.results, |table, result: &Ranked, cell| {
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
            result.syntax_error.map_or(String::new(), |it| it.first_line.to_string()),
        ];
        fields.iter().try_for_each(|field| table.write_field(field))?;
        let row = report.metrics.cells(result).map(|cells| cells.row);
        let mut values = metrics.iter().map(|column| column.value(row?));
        values.try_for_each(|value| table.write_field(csv_text(value, cell)))?;
        table.write_field(format!("{:.3}", candidate.times_average))
    })
}
