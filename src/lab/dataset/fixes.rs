//! Chooses the commits that count as security fixes.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::analysis::project::history::{Log, LogEntry, Purpose};
use crate::code::git::{Commit, CommitIndex, Repo};
use crate::code::lang;
use crate::code::source::Scope;
use crate::lab::advisories::Advisory;

/// Larger commits are releases or refactorings, and would label mostly innocent code.
const MAX_FILES: usize = 60;
const MAX_PRODUCT_FILES: usize = 10;
const MAX_PRODUCT_FILES_PER_ADVISORY: usize = 15;
/// A message is weaker evidence than an advisory, so its commit must be smaller.
const MAX_PRODUCT_FILES_BY_MESSAGE: usize = 5;

/// A security fix, with only its changes to product files that were there before it.
pub(crate) struct FixCommit {
    /// An index into the repository's advisories. Without one, only its message calls it a fix.
    pub(crate) advisory: Option<u32>,
    pub(crate) commit: Commit,
}

/// The advisories' fixes that the clone has, and that are small enough to say where a flaw was.
pub(crate) fn advisory_fixes(repo: &Repo, advisories: &[Advisory]) -> Result<Vec<FixCommit>> {
    let ids: Vec<_> =
        advisories.iter().flat_map(|advisory| &advisory.commits).map(String::as_str).collect();
    let mut commits = repo.commits(&ids)?;
    commits.retain_mut(|commit| keep_product_changes(commit, MAX_PRODUCT_FILES));
    let index = CommitIndex::new(&commits);
    let mut fixes = Vec::new();
    for (place, advisory) in (0..).zip(advisories) {
        let places: BTreeSet<_> = advisory.commits.iter().flat_map(|id| index.named(id)).collect();
        let cited = places.iter().map(|&place| &commits[place]);
        let paths: foldhash::HashSet<_> =
            cited.clone().flat_map(|it| &it.changes).map(|it| &it.path).collect();
        if paths.len() <= MAX_PRODUCT_FILES_PER_ADVISORY {
            fixes.extend(
                cited.map(|commit| FixCommit { advisory: Some(place), commit: commit.clone() }),
            );
        }
    }
    Ok(fixes)
}

/// Weak labels: the commits whose message says that they fix a vulnerability.
pub(crate) fn logged_fixes(repo: &Repo, log: &Log) -> Result<Vec<FixCommit>> {
    let says_so =
        |entry: &&LogEntry| entry.purpose == Purpose::Security && entry.size as usize <= MAX_FILES;
    let ids: Vec<_> = log.entries.iter().filter(says_so).map(|entry| entry.id.as_str()).collect();
    let mut commits = repo.commits(&ids)?;
    commits.retain_mut(|commit| keep_product_changes(commit, MAX_PRODUCT_FILES_BY_MESSAGE));
    Ok(commits.into_iter().map(|commit| FixCommit { advisory: None, commit }).collect())
}

/// Drops the other changes, and says whether what is left is a usable fix.
fn keep_product_changes(commit: &mut Commit, limit: usize) -> bool {
    let all = commit.changes.len();
    commit.changes.retain(|change| is_product(&change.path));
    let is_small = all <= MAX_FILES && commit.changes.len() <= limit;
    commit.changes.retain(|change| change.old.is_some());
    is_small && !commit.changes.is_empty()
}

/// Going by the path alone, and whatever a project's settings say.
pub(super) fn is_product(path: &str) -> bool {
    lang::language_of(path).is_some()
        && Scope::default().within(&[]).skip_by_path(path, "").is_none()
}
