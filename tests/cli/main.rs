//! The real program, run in scratch folders.

mod backtest;
mod check;
mod check_base;
mod evaluate;
mod history;
mod metrics;
mod scan;
mod scope;
mod support;
mod table_models;
