//! Chooses a past commit, and finds where the security fixes after it fell.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use foldhash::HashSet;
use serde::Serialize;

use super::evidence::{Evidence, ID_DIGITS};
use crate::analysis::project::File;
use crate::analysis::project::history::{History, Log};
use crate::code::git::Repo;
use crate::code::lang::UnitKind;
use crate::lab::dataset::fixes::{FixCommit, advisory_fixes, logged_fixes};
use crate::lab::dataset::labels::{
    Locator, {self},
};
use crate::lab::dataset::{dates, given};
use crate::lab::truth::Truth;
use crate::support::calendar::{
    DAY, {self},
};
use crate::support::error::hinted;

/// Commits under the name of their advisory, or else of the commit itself.
type Fixes = BTreeMap<String, Vec<FixCommit>>;

pub(crate) struct Question<'q> {
    pub(crate) repo: &'q Repo,
    pub(crate) evidence: Evidence,
    /// The commit to rank; one is chosen if there is none.
    pub(crate) commit: Option<String>,
    /// How far after it a fix counts.
    pub(crate) days: u32,
}

/// Why advisories did not count.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct LeftOut {
    /// The clone lacks their commits, or those are too large or change no product file.
    pub(crate) unusable: usize,
    /// First fixed before the commit, or too long after it.
    pub(crate) other_time: usize,
    /// Their files are younger than the commit, or out of scope.
    pub(crate) other_code: usize,
}

/// A commit, and the fixes that followed it.
pub(crate) struct TestSet {
    pub(crate) commit: String,
    pub(super) time: i64,
    pub(super) history: History,
    fixes: Fixes,
    given: Option<Truth>,
    left_out: LeftOut,
}

impl Question<'_> {
    pub(crate) fn test_set(&self) -> Result<TestSet> {
        let repo = self.repo;
        ensure!(
            !repo.is_shallow()?,
            hinted(
                "a backtest needs the whole log, and the clone is shallow",
                "git fetch --unshallow"
            )
        );
        let head = repo.require_commit("HEAD")?;
        let (commit, given) = match &self.evidence {
            Evidence::Given(folder) => {
                self.given(given::read(folder)?).map(|(id, truth)| (Some(id), Some(truth)))?
            }
            _ => (self.commit.clone(), None),
        };
        let tips: Vec<_> = commit.iter().chain([&head]).map(String::as_str).collect();
        let log = Log::read(repo, &tips)?;
        let mut fixes = self.usable_fixes(&log)?;
        let commit = commit.map_or_else(|| self.choose(&head, &log, &fixes), Ok)?;

        let ancestry = log.ancestry(&commit);
        let time = ancestry.first().map_or(0, |entry| entry.time);
        let known: HashSet<_> = ancestry.iter().map(|entry| &entry.id).collect();
        let is_past = |fix: &FixCommit| fix.commit.time < time || known.contains(&fix.commit.id);
        let is_near = |fix: &FixCommit| fix.commit.time - time <= i64::from(self.days) * DAY;
        let usable = fixes.len();
        let unusable = self.evidence.advisories().len().saturating_sub(usable);
        // A flaw with one fix already made was known, and its backports are no prediction.
        fixes.retain(|_, commits| !commits.iter().any(is_past) && commits.iter().any(is_near));
        let left_out = LeftOut { unusable, other_time: usable - fixes.len(), other_code: 0 };
        let history = History::at(repo, &log, &commit)?;
        Ok(TestSet { history, commit, time, fixes, given, left_out })
    }

    /// The asked snapshot, or else the latest that the clone has.
    fn given(&self, mut snapshots: Vec<given::Given>) -> Result<(String, Truth)> {
        let ids: Vec<_> = snapshots.iter().map(|snapshot| snapshot.commit.as_str()).collect();
        let mut present = self.repo.commits(&ids)?;
        present.retain(|commit| self.commit.as_ref().is_none_or(|asked| *asked == commit.id));
        let latest = present.into_iter().max_by_key(|commit| commit.time);
        let found = latest.and_then(|commit| {
            let at = snapshots.iter().position(|it| commit.id.starts_with(&it.commit))?;
            Some((commit.id, snapshots.swap_remove(at).truth))
        });
        found.ok_or_else(|| {
            hinted(
                "no labelled snapshot is of this commit or repository",
                "see snapshots.csv for the commits",
            )
        })
    }

    fn usable_fixes(&self, log: &Log) -> Result<Fixes> {
        let found = match &self.evidence {
            Evidence::Advisories(advisories) => advisory_fixes(self.repo, advisories)?,
            Evidence::Weak => logged_fixes(self.repo, log)?,
            Evidence::Given(_) => Vec::new(),
        };
        let (advisories, mut fixes) = (self.evidence.advisories(), Fixes::new());
        for fix in found {
            let name =
                fix.advisory.map_or(&fix.commit.id[..ID_DIGITS], |at| &advisories[at as usize].id);
            fixes.entry(name.to_owned()).or_default().push(fix);
        }
        Ok(fixes)
    }

    /// The commit to rank. Only the number of fixes that follow counts, never how well they rank.
    fn choose(&self, head: &str, log: &Log, fixes: &Fixes) -> Result<String> {
        let first_fix = |commits: &Vec<FixCommit>| commits.iter().map(|fix| fix.commit.time).min();
        let times: Vec<_> = fixes.values().filter_map(first_fix).collect();
        let Some(&earliest) = times.iter().min() else {
            return Err(hinted(
                "found no usable security fix, so there is nothing to test against",
                "name fixes with --advisories or --fix; one counts if the clone has it and it changes at most 10 product files",
            ));
        };

        let day = dates::choose(&times, dates::first_commit(log)).pop().unwrap_or(earliest - 1);
        self.repo.commit_at(head, day)?.ok_or_else(|| {
            hinted(
                format!("there is no commit before {}", calendar::date_of(day)),
                "name the commit to rank with --rev",
            )
        })
    }
}

impl TestSet {
    /// Where the fixes fell among the commit's files. As in the benchmark, code outside functions
    /// has no label of its own.
    pub(super) fn truth(&self, locator: &Locator, files: &[File]) -> Truth {
        if let Some(given) = &self.given {
            return given.clone();
        }
        let mut located = Vec::new();
        for (name, commits) in &self.fixes {
            located.extend(commits.iter().filter_map(|fix| Some((name, locator.locate(fix)?))));
        }
        for fixed in located.iter_mut().flat_map(|(_, fix)| &mut fix.files) {
            let units = &files[fixed.file as usize].facts.units;
            fixed.units.retain(|&unit| units[unit as usize].kind == UnitKind::Function);
        }
        labels::truth(files, located.iter().map(|(name, fix)| (name.as_str(), fix)))
    }

    pub(super) fn left_out(&self, truth: &Truth) -> LeftOut {
        let other_code = self.fixes.len().saturating_sub(truth.advisories().len());
        LeftOut { other_code, ..self.left_out }
    }

    /// Advisories that share a commit are one piece of evidence, since they rise and fall together.
    /// Given labels name no commits, so each of their advisories is one.
    pub(super) fn distinct_fixes(&self, truth: &Truth) -> usize {
        let mut distinct: Vec<HashSet<&str>> = Vec::new();
        for name in truth.advisories() {
            let commits = self.fixes.get(name).into_iter().flatten();
            let mut own: HashSet<_> = commits.map(|fix| fix.commit.id.as_str()).collect();
            let joined: Vec<_> =
                distinct.extract_if(.., |other| !other.is_disjoint(&own)).collect();
            own.extend(joined.into_iter().flatten());
            distinct.push(own);
        }
        distinct.len()
    }
}
