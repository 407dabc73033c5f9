//! riskrank ranks code by security risk. The command line is the interface; ARCHITECTURE.md maps
//! the modules.

mod cache;
mod calendar;
mod change;
mod cli;
mod config;
mod draft;
mod error;
mod escape;
mod features;
mod flow;
mod gate;
mod git;
mod imported;
mod lang;
mod learn;
mod likeness;
mod metrics;
mod model;
mod output;
mod plan;
mod project;
mod rank;
mod report;
mod review;
mod run;
mod source;
mod starter;
mod wording;

pub use cli::run;
