//! Reads a change for the gate: which two trees to compare, the files that differ, and what is
//! usual in the base.

mod base;
mod baseline;
mod files;
mod platform;
mod range;
mod reviews;
mod templates;

use std::sync::Arc;

use anyhow::Result;
pub(crate) use base::default_branch_name;
pub(crate) use baseline::Baseline;
pub(crate) use files::require_readable;
pub(crate) use platform::Environment;
pub(crate) use range::{Head, Hook, Range, Request, base_tree};

use crate::analysis::flow::catalogue::Catalogue;
use crate::code::source::{Asked, Scope};
use crate::config::Config;
use crate::support::cache::Cache;

/// The paths that get a verdict.
pub(crate) struct Selection {
    pub(crate) paths: Asked,
    /// A path that a person names is product code. One that pre-commit lists keeps its role.
    pub(crate) overrides_roles: bool,
    /// Whether they are read even if they have not changed.
    pub(crate) includes_unchanged: bool,
}

pub(crate) struct ChangeLoader<'r> {
    scope: Scope,
    catalogue: Arc<Catalogue>,
    cache: &'r Cache,
    selection: Selection,
}

impl<'r> ChangeLoader<'r> {
    pub(crate) fn new(config: &Config, cache: &'r Cache, selection: Selection) -> Result<Self> {
        Ok(ChangeLoader {
            scope: config.scope()?,
            catalogue: Catalogue::with(&config.framework),
            cache,
            selection,
        })
    }

    /// The folder below which a file's path can give it a role.
    fn role_root<'p>(&self, path: &'p str) -> &'p str {
        self.selection.paths.holder(path).filter(|_| self.selection.overrides_roles).unwrap_or("")
    }
}
