//! Output: one file for each format, with wire types of its own.

pub(crate) mod backtest;
pub(crate) mod check;
pub(crate) mod evaluation;
pub(crate) mod explanation;
pub(crate) mod finding;
pub(crate) mod gitlab;
pub(crate) mod metrics;
pub(crate) mod review;
pub(crate) mod sarif;
pub(crate) mod scan;
pub(crate) mod validation;

/// Indented, with a line end.
pub(crate) fn json(value: &impl serde::Serialize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}
