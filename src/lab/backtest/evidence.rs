//! What says which of a clone's commits were security fixes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::code::git::{CommitIndex, Repo};
use crate::lab::advisories::{Advisories, Advisory, repo_name};
use crate::support::error::hinted;

/// How many digits of a commit's id name it beyond doubt.
pub(super) const ID_DIGITS: usize = 12;

pub(crate) enum Evidence {
    Advisories(Vec<Advisory>),
    /// The messages in the log.
    Weak,
    /// A folder of snapshots that are labelled already, as `dataset --snapshots` reads it.
    Given(PathBuf),
}

impl Evidence {
    /// The advisories in `sources` that are about this clone, or only those of `only_repo`; and
    /// one for each of `fixes` that none of them cites.
    pub(crate) fn of_advisories(
        repo: &Repo,
        sources: &[PathBuf],
        only_repo: Option<&str>,
        fixes: &[String],
    ) -> Result<Evidence> {
        let mut all = Advisories::read(sources)?;
        if let Some(name) = only_repo.map(repo_name) {
            all.by_repo.retain(|other, _| other.eq_ignore_ascii_case(&name));
        }
        let mut advisories = advisories_of(repo, &all)?;
        let hint = "check --repo, and fetch all branches";
        ensure!(
            sources.is_empty() || !advisories.is_empty(),
            hinted("no advisory names a commit that this clone has", hint)
        );
        for revision in fixes {
            let commit = repo.require_commit(revision)?;
            if !cited(&advisories).any(|id| commit.starts_with(id)) {
                let id = commit[..ID_DIGITS].into();
                advisories.push(Advisory { id, commits: vec![commit], ..Advisory::default() });
            }
        }
        Ok(Evidence::Advisories(advisories))
    }

    pub(super) fn advisories(&self) -> &[Advisory] {
        if let Evidence::Advisories(advisories) = self { advisories } else { &[] }
    }
}

fn cited(advisories: &[Advisory]) -> impl Iterator<Item = &str> {
    advisories.iter().flat_map(|advisory| &advisory.commits).map(String::as_str)
}

/// The advisories of each repository name that has a commit in this clone: a project can have several.
fn advisories_of(repo: &Repo, Advisories { by_repo, .. }: &Advisories) -> Result<Vec<Advisory>> {
    let present = repo.commits(&by_repo.values().flat_map(|own| cited(own)).collect::<Vec<_>>())?;
    let present = CommitIndex::new(&present);
    // Among thousands of other projects' short ids, one may match a commit here by chance.
    let is_alone = by_repo.len() == 1;
    let is_present =
        |id: &str| (is_alone || id.len() >= ID_DIGITS) && present.named(id).next().is_some();
    let mut merged = BTreeMap::<_, Advisory>::new();
    for advisory in by_repo.values().filter(|own| cited(own).any(is_present)).flatten() {
        let known = merged
            .entry(&advisory.id)
            .and_modify(|known| known.commits.extend_from_slice(&advisory.commits));
        known.or_insert_with(|| advisory.clone());
    }
    Ok(merged.into_values().collect())
}
