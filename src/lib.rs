//! riskrank ranks code by security risk. The command line is the interface; ARCHITECTURE.md maps
//! the modules.

mod analysis;
mod app;
mod audit;
mod code;
mod config;
mod gate;
mod lab;
mod scoring;
mod support;

pub use app::cli::run;
