//! Chooses a past commit, and finds where the security fixes after it fell.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use foldhash::HashSet;
use serde::Serialize;

use crate::calendar::{self, DAY};
use crate::error::hinted;
use crate::git::Repo;
use crate::lang::{Count, UnitKind};
use crate::learn::advisories::{Advisories, Advisory};
use crate::learn::dataset::labels::{self, FixCommit, Locator};
use crate::learn::dataset::{dates, given};
use crate::learn::truth::{CountedFile, FixedFunction, Truth};
use crate::project::File;
use crate::project::history::{History, Log};

/// What says which commits were security fixes.
pub(crate) enum Evidence {
    Advisories(Vec<Advisory>),
    /// The messages in the log.
    Weak,
    /// A folder of snapshots that are labelled already, as `dataset --snapshots` reads it.
    Given(PathBuf),
}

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
pub(crate) struct Hindsight {
    pub(crate) commit: String,
    pub(super) time: i64,
    pub(super) history: History,
    /// Under the name of their advisory, or of their commit.
    fixes: BTreeMap<String, Vec<FixCommit>>,
    given: Option<Truth>,
    left_out: LeftOut,
}

impl Question<'_> {
    pub(crate) fn look_back(&self) -> Result<Hindsight> {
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
        let (mut fixes, unusable) = self.fixes(&log)?;
        let commit = commit.map_or_else(|| self.choose(&head, &log, &fixes), Ok)?;

        let ancestry = log.ancestry(&commit);
        let time = ancestry.first().map_or(0, |entry| entry.time);
        let known: HashSet<_> = ancestry.iter().map(|entry| &entry.id).collect();
        let is_past = |fix: &FixCommit| fix.commit.time < time || known.contains(&fix.commit.id);
        let is_near = |fix: &FixCommit| fix.commit.time - time <= i64::from(self.days) * DAY;
        let usable = fixes.len();
        // A flaw with one fix already made was known, and its backports are no prediction.
        fixes.retain(|_, commits| !commits.iter().any(is_past) && commits.iter().any(is_near));
        let left_out = LeftOut { unusable, other_time: usable - fixes.len(), other_code: 0 };
        Ok(Hindsight { history: History::at(&log, &commit), commit, time, fixes, given, left_out })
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

    /// The usable fixes under the name of their advisory or commit, and how many advisories have none.
    fn fixes(&self, log: &Log) -> Result<(BTreeMap<String, Vec<FixCommit>>, usize)> {
        let (found, advisories) = match &self.evidence {
            Evidence::Advisories(all) => (labels::advisory_fixes(self.repo, all)?, all.as_slice()),
            Evidence::Weak => (labels::logged_fixes(self.repo, log)?, &[][..]),
            Evidence::Given(_) => Default::default(),
        };
        let mut fixes = BTreeMap::<_, Vec<_>>::new();
        for fix in found {
            let name = fix.advisory.map_or(&fix.commit.id[..12], |at| &advisories[at as usize].id);
            fixes.entry(name.to_owned()).or_default().push(fix);
        }
        let unusable = advisories.len().saturating_sub(fixes.len());
        Ok((fixes, unusable))
    }

    /// By the number of fixes that follow alone, never by how well they are ranked.
    fn choose(
        &self,
        head: &str,
        log: &Log,
        fixes: &BTreeMap<String, Vec<FixCommit>>,
    ) -> Result<String> {
        let first_fix = |commits: &Vec<FixCommit>| commits.iter().map(|fix| fix.commit.time).min();
        let times: Vec<_> = fixes.values().filter_map(first_fix).collect();
        let Some(&earliest) = times.iter().min() else {
            return Err(hinted(
                "found no usable security fix, so there is nothing to test against",
                "name fixes with --advisories or --fix; one counts if the clone has it and it changes at most 10 product files",
            ));
        };
        let born = log.entries.iter().map(|entry| entry.time).min().unwrap_or(0);
        let day = dates::choose(&times, born).pop().unwrap_or(earliest - 1);
        self.repo.commit_at(head, day)?.ok_or_else(|| {
            hinted(
                format!("there is no commit before {}", calendar::date_of(day)),
                "name the commit to rank with --rev",
            )
        })
    }
}

impl Hindsight {
    /// Where the fixes fell among the commit's files.
    pub(super) fn truth(&self, locator: &Locator, files: &[File]) -> (Truth, LeftOut) {
        let truth = self.given.clone().unwrap_or_else(|| locate(locator, files, &self.fixes));
        let other_code = self.fixes.len().saturating_sub(advisories(&truth).len());
        (truth, LeftOut { other_code, ..self.left_out })
    }
}

fn locate(locator: &Locator, files: &[File], fixes: &BTreeMap<String, Vec<FixCommit>>) -> Truth {
    let (mut by_file, mut by_unit) =
        (vec![BTreeSet::new(); files.len()], BTreeMap::<_, BTreeSet<_>>::new());
    for (name, commits) in fixes {
        for fixed in commits.iter().filter_map(|fix| locator.locate(fix)).flat_map(|fix| fix.files)
        {
            by_file[fixed.file as usize].insert(name.clone());
            for unit in fixed.units {
                by_unit
                    .entry((fixed.file as usize, unit as usize))
                    .or_default()
                    .insert(name.clone());
            }
        }
    }
    let counted =
        files.iter().zip(by_file).filter(|(file, _)| file.is_asked).map(|(file, names)| {
            let lines = file.facts.counts[Count::CodeLines];
            (file.path.clone(), CountedFile { lines, advisories: Vec::from_iter(names) })
        });
    let functions = by_unit.into_iter().filter_map(|((file, unit), names)| {
        let (file, unit) = (&files[file], &files[file].facts.units[unit]);
        (file.is_asked && unit.kind == UnitKind::Function).then(|| FixedFunction {
            path: file.path.clone(),
            span: unit.span,
            advisories: Vec::from_iter(names),
        })
    });
    Truth { files: counted.collect(), fixed_functions: functions.collect() }
}

/// Those that changed a file which counts.
pub(super) fn advisories(truth: &Truth) -> BTreeSet<&String> {
    truth.files.values().flat_map(|file| &file.advisories).collect()
}

/// The advisories of each repository name that has a commit in this clone: a project can have several.
pub(crate) fn advisories_of(repo: &Repo, all: Advisories) -> Result<Vec<Advisory>> {
    fn cited(advisories: &[Advisory]) -> impl Iterator<Item = &str> {
        advisories.iter().flat_map(|advisory| &advisory.commits).map(String::as_str)
    }
    let present = repo.commits(&all.0.values().flat_map(|own| cited(own)).collect::<Vec<_>>())?;
    // Among thousands of other projects' short ids, one may match a commit here by chance.
    let is_alone = all.0.len() == 1;
    let is_present =
        |id: &str| (is_alone || id.len() >= 12) && present.iter().any(|it| it.id.starts_with(id));
    let mut merged = BTreeMap::<_, Advisory>::new();
    for advisory in all.0.values().filter(|own| cited(own).any(is_present)).flatten() {
        let known = merged
            .entry(&advisory.id)
            .and_modify(|known| known.commits.extend_from_slice(&advisory.commits));
        known.or_insert_with(|| advisory.clone());
    }
    Ok(merged.into_values().collect())
}
