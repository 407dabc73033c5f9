//! The table of `metrics`, as CSV or JSON.

use std::io;

use serde::{Serialize, Serializer};

use super::csv::{csv_text, write_csv};
use super::wire::{SCHEMA, WireSkipped};
use crate::metrics::{Column, Level, Row};
use crate::output::Sink;
use crate::source::Skipped;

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

/// A row as an object, with its keys in the order of the columns.
pub(super) struct Cells<'a> {
    pub(super) columns: &'a [&'static Column],
    pub(super) row: &'a Row<'a>,
}

impl Serialize for Cells<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.columns.iter().map(|it| (it.name, it.value(self.row))))
    }
}

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    level: Level,
    results: Vec<Cells<'a>>,
    skipped: Vec<WireSkipped<'a>>,
}
