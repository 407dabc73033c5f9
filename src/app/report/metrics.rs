//! The table of `metrics`, as CSV or JSON.

use std::io;

use serde::Serialize;

use super::csv::{csv_text, write_csv};
use super::wire::{Cells, SCHEMA, WireSkipped};
use crate::analysis::metrics::{Column, Level, Row};
use crate::code::source::Skipped;
use crate::support::output::Sink;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Csv,
    Json,
}

impl Format {
    pub(crate) fn write(
        self,
        level: Level,
        rows: &[Row],
        skipped: &[Skipped],
        sink: &mut Sink,
    ) -> io::Result<()> {
        let columns = &Column::all(level);
        match self {
            Format::Csv => {
                write_csv(sink, columns.iter().map(|it| it.name), rows, |table, row, cell| {
                    columns
                        .iter()
                        .try_for_each(|it| table.write_field(csv_text(it.value(row), cell)))
                })
            }
            Format::Json => {
                let results = rows.iter().map(|row| Cells { columns, row }).collect();
                let skipped = skipped.iter().map(WireSkipped::from).collect();
                super::write_json(sink, &Document { schema: SCHEMA, level, results, skipped })
            }
        }
    }
}

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    level: Level,
    results: Vec<Cells<'a>>,
    skipped: Vec<WireSkipped<'a>>,
}
