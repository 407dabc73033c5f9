//! Ranks a past commit, and measures the ranking against the fixes that followed.

use std::path::PathBuf;

use anyhow::Result;

use super::Settings;
use super::memory::Held;
use super::scoring::{Needs, Scored, Setup};
use crate::code::git::Repo;
use crate::code::source::Target;
use crate::lab::backtest::{Backtest, Evidence, Question, was_trained_on};
use crate::support::error::hinted;

/// `emit` is also told whether the model was trained on this project.
pub(crate) fn backtest(
    path: PathBuf,
    rev: Option<String>,
    settings: &Settings,
    evidence: impl FnOnce(&Repo) -> Result<Evidence>,
    days: u32,
    emit: impl FnOnce(&Question, &Backtest, bool) -> Result<()>,
) -> Result<()> {
    let mut target = Target::find(std::slice::from_ref(&path), rev.as_deref())?;
    let Some(repo) = &target.repo else {
        let message = format!("'{}' is not in a git repository", path.display());
        return Err(hinted(message, "a backtest ranks a past commit, so it needs a clone"));
    };
    let commit = rev.and(target.revision.clone());
    let question = Question { repo, evidence: evidence(repo)?, commit, days };
    let test_set = question.test_set()?;
    target.revision = Some(test_set.commit.clone());

    let setup = Setup::new(&target, settings)?;
    let Scored { project, scorer, .. } =
        setup.score(Needs { held: Held::Units, ..Needs::LEAST })?;
    let project = project.map(|measured| *measured.facts);
    let outcome = test_set.measure(repo, &setup.tree, &project.files, &*scorer)?;
    emit(&question, &outcome, was_trained_on(&setup.model, repo, &project.files)?)
}
