//! The real program, run in scratch folders.

mod evaluate;
mod history;
mod metrics;
mod scan;
mod scope;
mod support;
