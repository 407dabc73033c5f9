//! The table of `metrics`, as CSV or JSON.

use std::fmt::Write;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::wire::{SCHEMA, WireSkipped};
use crate::escape;
use crate::metrics::{Column, Level, Row, Value};
use crate::source::Skipped;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Csv,
    Json,
}

pub(crate) fn render(
    format: Format,
    level: Level,
    rows: &[Row],
    skipped: &[Skipped],
) -> Result<Vec<u8>> {
    let columns = Column::all(level);
    match format {
        Format::Csv => csv(&columns, rows),
        Format::Json => json(level, &columns, rows, skipped),
    }
}

fn csv(columns: &[&Column], rows: &[Row]) -> Result<Vec<u8>> {
    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(columns.iter().map(|column| column.name))?;
    let records = |rows: &[Row]| {
        let (mut writer, mut cell) = (csv::Writer::from_writer(Vec::new()), String::new());
        for row in rows {
            for column in columns {
                writer.write_field(csv_text(column.value(row), &mut cell)?)?;
            }
            writer.write_record(None::<&str>)?;
        }
        Ok(writer.into_inner()?)
    };
    let mut parts = rows.par_chunks(1024).map(records).collect::<Result<Vec<_>>>()?;
    parts.insert(0, header.into_inner()?);
    Ok(parts.concat())
}

/// Puts a value in `cell` as CSV shows it.
pub(super) fn csv_text<'c>(value: Option<Value>, cell: &'c mut String) -> Result<&'c str> {
    cell.clear();
    match value {
        Some(Value::Text(text)) => *cell = escape::csv_cell(text),
        Some(value) => write!(cell, "{value}")?,
        None => {}
    }
    Ok(cell)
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

fn json(
    level: Level,
    columns: &[&'static Column],
    rows: &[Row],
    skipped: &[Skipped],
) -> Result<Vec<u8>> {
    let results = rows.iter().map(|row| Cells { columns, row }).collect();
    let skipped = skipped.iter().map(WireSkipped::from).collect();
    super::json(&Document { schema: SCHEMA, level, results, skipped })
}
