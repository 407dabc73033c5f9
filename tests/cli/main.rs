//! The real program, run in scratch folders.

mod backtest;
mod evaluate;
mod history;
mod metrics;
mod scan;
mod scope;
mod support;
mod table_models;
