//! `riskrank dataset`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use crate::lab::dataset::{
    Sources, {self},
};
use crate::support::output;

#[derive(Args)]
pub(super) struct Flags {
    /// The folder of full clones, each named OWNER+NAME, OWNER/NAME or NAME
    #[arg(long, value_name = "DIR")]
    repos: PathBuf,
    /// A table of fixes, an OSV file, or a folder of OSV files; may be repeated
    #[arg(long, value_name = "PATH", required_unless_present = "snapshots")]
    advisories: Vec<PathBuf>,
    /// A folder with fixed snapshots and labels: snapshots.csv, files.csv, functions.csv
    #[arg(long, value_name = "DIR")]
    snapshots: Option<PathBuf>,
    /// The data set's folder; what an earlier run finished there is kept
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
}

pub(super) fn run(flags: Flags) -> Result<Outcome> {
    let sources = Sources {
        repos: &flags.repos,
        advisories: &flags.advisories,
        snapshots: flags.snapshots.as_deref(),
    };
    let tally = dataset::build(&sources, &flags.output)?;
    let summary = format!(
        "repositories: {} built, {} kept from an earlier run, {} without a clone\n",
        tally.built, tally.kept, tally.without_clone
    );
    output::emit(None, summary.as_bytes())?;
    Ok(Outcome::Passed)
}
