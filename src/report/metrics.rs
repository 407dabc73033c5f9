//! The table of `metrics`, as CSV or JSON.

use std::fmt::Write;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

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
                cell.clear();
                match column.value(row) {
                    Some(Value::Text(text)) => cell = escape::csv_cell(text),
                    Some(value) => write!(cell, "{value}")?,
                    None => {}
                }
                writer.write_field(&cell)?;
            }
            writer.write_record(None::<&str>)?;
        }
        Ok(writer.into_inner()?)
    };
    let mut parts = rows.par_chunks(1024).map(records).collect::<Result<Vec<_>>>()?;
    parts.insert(0, header.into_inner()?);
    Ok(parts.concat())
}

/// A row as an object, with its keys in the order of the columns.
pub(crate) struct Cells<'a> {
    pub(crate) columns: &'a [&'static Column],
    pub(crate) row: &'a Row<'a>,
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
    skipped: Vec<SkippedFile<'a>>,
}

#[derive(Serialize)]
struct SkippedFile<'a> {
    path: &'a str,
    reason: String,
}

fn json(
    level: Level,
    columns: &[&'static Column],
    rows: &[Row],
    skipped: &[Skipped],
) -> Result<Vec<u8>> {
    let skipped =
        skipped.iter().map(|it| SkippedFile { path: &it.path, reason: it.reason.to_string() });
    let results = rows.iter().map(|row| Cells { columns, row }).collect();
    let mut bytes =
        serde_json::to_vec(&Document { schema: 1, level, results, skipped: skipped.collect() })?;
    bytes.push(b'\n');
    Ok(bytes)
}
