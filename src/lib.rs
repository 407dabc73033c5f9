//! riskrank ranks code by security risk. The command line is the interface; ARCHITECTURE.md maps
//! the modules.

mod cli;
mod error;
mod escape;
mod lang;
mod learn;
mod model;
mod output;
mod report;

pub use cli::run;
