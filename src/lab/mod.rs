//! The laboratory: data sets, learners and measures. A scan never calls it.

pub(crate) mod advisories;
pub(crate) mod backtest;
mod boosting;
pub(crate) mod change;
mod csv_file;
pub(crate) mod dataset;
mod folds;
pub(crate) mod measures;
mod minimise;
pub(crate) mod ranker;
mod sheet;
pub(crate) mod table;
pub(crate) mod truth;
