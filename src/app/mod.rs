//! The program: flags, the pipeline of each command, and reports.

pub(crate) mod cli;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod starter;
