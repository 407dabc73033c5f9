//! Finds a repository's clone in a folder of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::code::git::Repo;
use crate::support::error::hinted;
use crate::support::path::name_of;

/// Folders that may be clones, by their name in lower case: `owner/name`, or `name` alone.
pub(super) struct Clones(BTreeMap<String, (String, PathBuf)>);

impl Clones {
    pub(super) fn list(repos: &Path) -> Result<Clones> {
        let repos = dunce::canonicalize(repos)
            .with_context(|| format!("cannot read '{}'", repos.display()))?;
        let found = walkdir::WalkDir::new(&repos)
            .min_depth(1)
            .max_depth(2)
            .follow_links(true)
            .into_iter()
            .flatten();
        let named = found.filter_map(|entry| {
            let name = entry.path().strip_prefix(&repos).ok()?.to_str()?.replace(['+', '\\'], "/");
            Some((name.to_lowercase(), (name, entry.into_path())))
        });
        Ok(Clones(named.collect()))
    }

    /// The repository's name as its folder spells it, and the clone.
    pub(super) fn find(&self, key: &str) -> Option<(String, Repo)> {
        let open = |folder: &Path| Repo::at(folder).or_else(|| Repo::at(&folder.join("repo")));
        let whole = self.0.get(key).and_then(|(name, folder)| Some((name.clone(), open(folder)?)));
        whole.or_else(|| Some((key.into(), open(&self.0.get(name_of(key))?.1)?)))
    }
}

pub(super) fn no_clone(repos: &Path, name: &str) -> anyhow::Error {
    let message = format!("'{}' has no clone of {name}", repos.display());
    hinted(message, "clone OWNER/NAME to a folder named OWNER+NAME in it")
}
