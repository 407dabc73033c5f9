//! `riskrank backtest`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::output_flags::OutputFlags;
use super::scanning::{ScoringFlags, Setup};
use super::{Global, Outcome};
use crate::error::hinted;
use crate::git::Repo;

use crate::learn::backtest::{self, Evidence, Question};

use crate::report::backtest::{Format, render};
use crate::source::Target;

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

pub(super) fn run(flags: Flags, global: &Global) -> Result<Outcome> {
    let format = flags.output.format()?;
    let mut target = Target::find(std::slice::from_ref(&flags.path), flags.scoring.rev.as_deref())?;
    let Some(repo) = &target.repo else {
        let message = format!("'{}' is not in a git repository", flags.path.display());
        return Err(hinted(message, "a backtest ranks a past commit, so it needs a clone"));
    };
    let commit = flags.scoring.rev.as_ref().and(target.revision.clone());
    let question = Question { repo, evidence: evidence(&flags, repo)?, commit, days: flags.days };
    let hindsight = question.look_back()?;
    target.revision = Some(hindsight.commit.clone());

    let setup = Setup::new(&target, &flags.scoring, global)?;
    let scored = setup.score()?;
    let files = &scored.project.files;
    let outcome = hindsight.judge(repo, &setup.tree, files, &scored.scorer)?;
    let trained_on_it = backtest::was_trained_on(&setup.model, repo, files)?;
    flags.output.emit(&render(format, &question, &outcome, trained_on_it)?)?;
    Ok(Outcome::Passed)
}

fn evidence(flags: &Flags, repo: &Repo) -> Result<Evidence> {
    if let Some(folder) = &flags.snapshots {
        return Ok(Evidence::Given(folder.clone()));
    }
    if flags.advisories.is_empty() && flags.fix.is_empty() {
        return Ok(Evidence::Weak);
    }
    Evidence::of_advisories(repo, &flags.advisories, flags.repo.as_deref(), &flags.fix)
}
