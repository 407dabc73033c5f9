//! Data sets, learners and measures. A scan never calls this module.

pub(crate) mod advisories;
pub(crate) mod backtest;
mod csv_file;
pub(crate) mod dataset;
pub(crate) mod measures;
pub(crate) mod ranker;
pub(crate) mod table;
pub(crate) mod truth;
