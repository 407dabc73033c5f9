//! Analysing code: what only several files together show.

pub(crate) mod flow;
pub(crate) mod metrics;
pub(crate) mod project;
pub(crate) mod settle;
