//! `riskrank backtest`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output_flags::OutputFlags;
use super::scoring_flags::ScoringFlags;
use crate::app::report::backtest::{Format, render};
use crate::app::run::Settings;
use crate::app::run::backtest::backtest;
use crate::code::git::Repo;
use crate::lab::backtest::Evidence;

#[derive(Args)]
#[command(mut_arg("rev", |rev| rev.help("The past commit to rank [default: one that many fixes followed]")))]
pub(super) struct Flags {
    /// A git repository with its whole log, or a folder in one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// A table of fixes, an OSV file, or a folder of OSV files; may be repeated
    #[arg(long, value_name = "PATH")]
    advisories: Vec<PathBuf>,
    /// Whose advisories count [default: those of the names whose commits the clone has]
    #[arg(long, value_name = "OWNER/NAME", requires = "advisories")]
    repo: Option<String>,
    /// A commit that fixed a vulnerability; may be repeated
    #[arg(long, value_name = "COMMIT", value_delimiter = ',')]
    fix: Vec<String>,
    /// A folder with fixed snapshots and labels, as for `dataset`
    #[arg(long, value_name = "DIR", conflicts_with_all = ["advisories", "fix", "days"])]
    snapshots: Option<PathBuf>,
    /// Count the fixes of this many days after the ranked commit
    #[arg(long, value_name = "N", default_value_t = 730)]
    days: u32,
    #[command(flatten)]
    output: OutputFlags<Format>,
    #[command(flatten)]
    scoring: ScoringFlags,
}

pub(super) fn run(flags: Flags, mut settings: Settings) -> Result<Outcome> {
    let (format, rev) = (flags.output.format()?, flags.scoring.resolve(&mut settings));
    let evidence = |repo: &Repo| match flags.snapshots {
        Some(folder) => Ok(Evidence::Given(folder)),
        None if flags.advisories.is_empty() && flags.fix.is_empty() => Ok(Evidence::Weak),
        None => Evidence::of_advisories(repo, &flags.advisories, flags.repo.as_deref(), &flags.fix),
    };
    backtest(flags.path, rev, &settings, evidence, flags.days, |question, outcome, was_seen| {
        flags.output.emit(&render(format, question, outcome, was_seen)?)
    })?;
    Ok(Outcome::Passed)
}
