//! Builds a data set from clones and their advisories.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::changes::{
    Changes, {self},
};
use super::clones::{Clones, no_clone};
use super::fixes::{FixCommit, advisory_fixes, is_product, logged_fixes};
use super::given::{
    Given, {self},
};
use super::labels::Locator;
use super::{Record, Snapshot, Stored, dates, inputs_of};
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{
    Memo, {self},
};
use crate::analysis::project::history::{History, Log};
use crate::analysis::project::{File, Project, linker};
use crate::code::git::Repo;
use crate::code::source::{Asked, Scope, Tree};
use crate::lab::advisories::{Advisories, Advisory};
use crate::support::cache::Cache;
use crate::support::calendar::{
    DAY, {self},
};
use crate::support::error::hinted;
use crate::support::output;

/// Fixes further from a snapshot than this are about other code.
const REACH: i64 = 5 * 365 * DAY;
/// A chosen snapshot with more source files costs more time than its few labels repay.
const MAX_SOURCE_FILES: usize = 9000;

pub(crate) struct Sources<'s> {
    /// The folder of clones.
    pub(crate) repos: &'s Path,
    pub(crate) advisories: &'s [PathBuf],
    /// The folder of given snapshots and labels.
    pub(crate) snapshots: Option<&'s Path>,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) built: usize,
    /// Done by an earlier run.
    pub(crate) kept: usize,
    pub(crate) without_clone: usize,
}

struct Job<'j> {
    name: String,
    repo: Repo,
    advisories: &'j [Advisory],
    given: Vec<&'j Given>,
}

pub(crate) fn build(sources: &Sources, folder: &Path) -> Result<Tally> {
    let clones = Clones::list(sources.repos)?;
    let advisories = Advisories::read(sources.advisories)?.by_repo;
    let given = sources.snapshots.map(given::read).transpose()?.unwrap_or_default();
    // Given snapshots come first: a run that is cut short can then already be evaluated.
    let given_names: BTreeSet<_> = given.iter().map(|given| given.repo.to_lowercase()).collect();
    let other_names = advisories.keys().filter(|name| !given_names.contains(*name));
    let (mut tally, mut jobs) = (Tally::default(), Vec::new());
    for key in given_names.iter().chain(other_names) {
        let Some((name, repo)) = clones.find(key) else {
            ensure!(!given_names.contains(key), no_clone(sources.repos, key));
            tally.without_clone += 1;
            continue;
        };
        let given = given.iter().filter(|given| given.repo.to_lowercase() == *key).collect();
        jobs.push(Job {
            name,
            repo,
            advisories: advisories.get(key).map_or(&[], Vec::as_slice),
            given,
        });
    }
    ensure!(!jobs.is_empty(), no_clone(sources.repos, "any repository that the advisories name"));
    fs::create_dir_all(folder).with_context(|| format!("cannot create '{}'", folder.display()))?;

    let progress = output::progress("repositories", jobs.len());
    let run = |job: Job| {
        let built = job.build(folder).with_context(|| format!("in {}", job.name));
        progress.inc(1);
        built
    };
    // Reading a log uses one core, so repositories overlap. The bridge starts them in order.
    let built: Vec<bool> = jobs.into_iter().par_bridge().map(run).collect::<Result<_>>()?;
    tally.built = built.iter().filter(|&&built| built).count();
    tally.kept = built.len() - tally.built;
    Ok(tally)
}

impl Job<'_> {
    /// Returns whether there was anything to build.
    fn build(&self, folder: &Path) -> Result<bool> {
        let head = self.repo.require_commit("HEAD")?;
        let sampled = self.store(folder, (&head, self.advisories), || {
            let examples = changes::sample(&self.repo, &head, self.advisories)?;
            Ok(Changes { repo: self.name.clone(), examples })
        })?;
        let inputs = (&head, self.advisories, &self.given);
        Ok(self.store(folder, inputs, || self.record(&head))? || sampled)
    }

    /// Returns whether it had to: a file that was made from the same inputs is kept.
    fn store<T: Stored>(
        &self,
        folder: &Path,
        inputs: impl Serialize,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<bool> {
        let file = T::file(folder, &self.name);
        let inputs = xxhash_rust::xxh3::xxh3_64(&postcard::to_stdvec(&(T::REVISION, inputs))?);
        if inputs_of(&file).is_ok_and(|known| known == inputs) {
            return Ok(false);
        }
        ensure!(!self.repo.is_shallow()?, hinted("the clone is shallow", "git fetch --unshallow"));
        make()?.write(&file, inputs)?;
        Ok(true)
    }

    fn record(&self, head: &str) -> Result<Record> {
        let given: Vec<_> = self
            .given
            .iter()
            .map(|it| self.repo.require_commit(&it.commit))
            .collect::<Result<_>>()?;
        let tips: Vec<_> = given.iter().map(String::as_str).chain([head]).collect();
        let log = Log::read(&self.repo, &tips)?;
        let mut fixes = advisory_fixes(&self.repo, self.advisories)?;
        let mut wanted: Vec<_> =
            given.into_iter().zip(&self.given).map(|(id, &it)| (id, Some(it))).collect();
        if wanted.is_empty() {
            wanted
                .extend(self.choose_commits(head, &log, &fixes)?.into_iter().map(|id| (id, None)));
        }
        let cited: BTreeSet<_> = fixes.iter().map(|fix| fix.commit.id.clone()).collect();
        let logged = logged_fixes(&self.repo, &log)?;
        fixes.extend(logged.into_iter().filter(|fix| !cited.contains(&fix.commit.id)));

        let snapshots =
            wanted.into_iter().map(|(commit, given)| self.snapshot(commit, given, &log, &fixes));
        // Roots, and one commit in 256, which are the same ones in a fork.
        let sampled = log
            .entries
            .iter()
            .filter(|entry| entry.parents.is_empty() || entry.id.starts_with("00"));
        Ok(Record {
            repo: self.name.clone(),
            fold: self.given.iter().find_map(|given| given.fold),
            lineage: sampled.map(|entry| entry.id.clone()).collect(),
            advisories: self.advisories.to_vec(),
            snapshots: snapshots.filter_map(Result::transpose).collect::<Result<_>>()?,
        })
    }

    fn choose_commits(&self, head: &str, log: &Log, fixes: &[FixCommit]) -> Result<Vec<String>> {
        let mut first_fixed = BTreeMap::new();
        for fix in fixes {
            let time = first_fixed.entry(fix.advisory).or_insert(fix.commit.time);
            *time = fix.commit.time.min(*time);
        }

        let days =
            dates::choose(&first_fixed.into_values().collect::<Vec<_>>(), dates::first_commit(log));
        let mut commits: Vec<_> = days
            .into_iter()
            .filter_map(|day| self.repo.commit_at(head, day).transpose())
            .collect::<Result<_>>()?;
        commits.dedup();
        Ok(commits)
    }

    fn snapshot(
        &self,
        commit: String,
        given: Option<&Given>,
        log: &Log,
        fixes: &[FixCommit],
    ) -> Result<Option<Snapshot>> {
        let tree = Tree::of_commit(&self.repo, &commit)?;
        let sources = tree.entries.iter().filter(|entry| is_product(&entry.path));
        if given.is_none() && sources.count() > MAX_SOURCE_FILES {
            return Ok(None);
        }
        let project: Project =
            Project::load(&tree, &Scope::default(), &Asked::all(), &Cache::default());
        let (flows, routes) = {
            let (linker, memo) =
                (&mut linker(project.linked(), Catalogue::bundled()), &mut Memo::default());
            (flow::flows(linker, memo).all, flow::routes(linker, memo))
        };
        let mut files: Vec<File> = project.files;
        // Training reads only what the programs gave.
        files.iter_mut().for_each(|file| file.facts.program = Default::default());
        let time =
            log.entries.iter().find(|entry| entry.id == commit).map_or(0, |entry| entry.time);
        let history = History::at(&self.repo, log, &commit)?;
        let locator = Locator::new(&self.repo, &tree, &files);
        let near = fixes.iter().filter(|fix| fix.commit.time.abs_diff(time) <= REACH as u64);
        Ok(Some(Snapshot {
            name: given.map_or_else(
                || format!("{}@{}", self.name.replace('/', "+"), calendar::date_of(time)),
                |given| given.name.clone(),
            ),
            fixes: near.filter_map(|fix| locator.locate(fix)).collect(),
            histories: files.iter().map(|file| history.of(&file.path).clone()).collect(),
            given: given.map(|given| given.truth.clone()),
            commit,
            time,
            files,
            flows,
            routes,
        }))
    }
}
