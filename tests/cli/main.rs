//! The real program, run in scratch folders.
#![allow(clippy::unwrap_used, reason = "a helper that fails is a test that fails")]

mod backtest;
mod check;
mod check_base;
mod evaluate;
mod history;
mod hostile;
mod init;
mod metrics;
mod output;
mod plain_text;
mod plan;
mod review;
mod scan;
mod scope;
mod support;
mod table_models;
mod train;
