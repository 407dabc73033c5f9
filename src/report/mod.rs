//! Output: one file for each format, with wire types of its own.

pub(crate) mod backtest;
pub(crate) mod check;
pub(crate) mod evaluation;
pub(crate) mod explanation;
mod finding;
mod gitlab;
pub(crate) mod metrics;
mod phrases;
pub(crate) mod review;
mod sarif;
pub(crate) mod scan;
mod style;
mod table;
pub(crate) mod validation;
mod wire;

/// Indented, with a line end.
fn json(value: &impl serde::Serialize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}
