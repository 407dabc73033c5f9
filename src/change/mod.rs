//! Reads a change for the gate: which two trees to compare, the files that differ, and what is
//! usual in the base.

mod baseline;
mod files;
mod platform;
mod range;
mod replay;
mod reviews;

use anyhow::Result;

use crate::cache::Cache;
use crate::config::Config;
use crate::git::Repo;
use crate::source::{self, Scope};
pub(crate) use files::require_readable;
pub(crate) use platform::variable;
pub(crate) use range::{Head, Hook, Range, Request};
pub(crate) use replay::Replayed;

/// The paths that get a verdict.
pub(crate) struct Selection {
    /// From the root; "" is all of it.
    pub(crate) paths: Vec<String>,
    /// A path that a person names is product code. One that pre-commit lists keeps its role.
    pub(crate) overrides_roles: bool,
    /// Whether they are read even if they have not changed.
    pub(crate) includes_unchanged: bool,
}

pub(crate) struct Reader<'r> {
    repo: &'r Repo,
    config: &'r Config,
    scope: Scope,
    cache: &'r Cache,
    selection: Selection,
}

impl<'r> Reader<'r> {
    pub(crate) fn new(
        repo: &'r Repo,
        config: &'r Config,
        cache: &'r Cache,
        mut selection: Selection,
    ) -> Result<Self> {
        selection.paths.sort_unstable();
        Ok(Reader { repo, config, scope: Scope::new(config)?, cache, selection })
    }
}

impl Selection {
    /// The nearest of the paths that holds this one.
    fn holder<'p>(&self, path: &'p str) -> Option<&'p str> {
        let up = |path: &&'p str| (!path.is_empty()).then(|| source::folder_of(path));
        std::iter::successors(Some(path), up)
            .find(|part| self.paths.binary_search_by(|known| known.as_str().cmp(part)).is_ok())
    }
}
