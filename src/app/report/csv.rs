//! Long tables as CSV.

use std::fmt::Write as _;
use std::io::{
    Write, {self},
};

use csv::Writer;
use rayon::prelude::*;

use crate::analysis::metrics::Value;
use crate::support::escape;
use crate::support::output::Sink;

const ROWS_PER_TASK: usize = 512;
const ROWS_IN_MEMORY: usize = 64 * ROWS_PER_TASK;

/// `fields` writes one row's fields, on any core. It is lent a string for [`csv_text`].
pub(super) fn write_csv<'h, R: Sync>(
    sink: &mut Sink,
    header: impl Iterator<Item = &'h str>,
    rows: &[R],
    fields: impl Fn(&mut Writer<Vec<u8>>, &R, &mut String) -> csv::Result<()> + Sync,
) -> io::Result<()> {
    let bytes = |table: Writer<Vec<u8>>| table.into_inner().map_err(|error| error.into_error());
    let records = |rows: &[R]| {
        let (mut table, mut cell) = (Writer::from_writer(Vec::new()), String::new());
        for row in rows {
            fields(&mut table, row, &mut cell)?;
            table.write_record(None::<&str>)?;
        }
        bytes(table)
    };
    let mut top = Writer::from_writer(Vec::new());
    top.write_record(header)?;
    sink.write_all(&bytes(top)?)?;
    for batch in rows.chunks(ROWS_IN_MEMORY) {
        let parts = batch.par_chunks(ROWS_PER_TASK).map(records).collect::<io::Result<Vec<_>>>()?;
        parts.iter().try_for_each(|part| sink.write_all(part))?;
    }
    Ok(())
}

/// Puts a metric's value in `cell` as CSV shows it.
pub(super) fn csv_text<'c>(value: Option<Value>, cell: &'c mut String) -> &'c str {
    cell.clear();
    match value {
        Some(Value::Text(text)) => *cell = escape::csv_cell(text),
        Some(value) => _ = write!(cell, "{value}"),
        None => {}
    }
    cell
}
