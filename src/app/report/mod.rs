//! Output: one file for each format, with wire types of its own.

mod alert;
pub(crate) mod backtest;
pub(crate) mod check;
pub(crate) mod coverage;
mod csv;
pub(crate) mod dismissals;
pub(crate) mod evaluation;
pub(crate) mod explanation;
mod findings;
pub(crate) mod flow;
pub(crate) mod flows;
mod gitlab;
pub(crate) mod metrics;
mod phrases;
pub(crate) mod quote;
pub(crate) mod review;
pub(crate) mod routes;
mod sarif;
pub(crate) mod scan;
pub(crate) mod similar;
mod style;
mod table;
pub(crate) mod validation;
mod wire;

use std::io::{
    Write, {self},
};

use serde::Serialize;

/// Indented, with a line end.
fn write_json(mut sink: impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut sink, value)?;
    sink.write_all(b"\n")
}

fn json(value: &impl Serialize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_json(&mut bytes, value)?;
    Ok(bytes)
}
