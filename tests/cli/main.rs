//! The real program, run in scratch folders.

mod backtest;
mod check;
mod check_base;
mod evaluate;
mod history;
mod init;
mod metrics;
mod plain_text;
mod plan;
mod review;
mod scan;
mod scope;
mod support;
mod table_models;
