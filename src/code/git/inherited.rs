//! Git gives its hooks variables that name parts of one repository. They must not reach another.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;

use super::Repo;

/// The root of the repository that the program was started in.
static CURRENT: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| Some(Repo::around(&dunce::canonicalize(".").ok()?)?.root));

const ALWAYS_DROPPED: [&str; 3] = ["GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];
/// A server's hook finds what is being pushed only through these.
const OBJECT_STORES: [&str; 3] =
    ["GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE"];

impl Repo {
    fn is_current(&self) -> bool {
        CURRENT.as_ref() == Some(&self.root)
    }

    /// Leaves git only the variables that are about this repository.
    pub(super) fn confine(&self, git: &mut Command) {
        let foreign = OBJECT_STORES.into_iter().filter(|_| !self.is_current());
        for name in ALWAYS_DROPPED.into_iter().chain(foreign) {
            git.env_remove(name);
        }
        git.envs(self.index_file.iter().map(|file| ("GIT_INDEX_FILE", file)));
    }

    /// An index in a git directory belongs to that repository, and any other to the current one.
    pub(crate) fn use_index_if_own(&mut self, file: &Path) -> Result<()> {
        // Git reads a relative name from the top of the work tree.
        let file = std::path::absolute(CURRENT.clone().unwrap_or_default().join(file))?;
        let is_own = match file.parent().filter(|folder| folder.join("HEAD").is_file()) {
            Some(folder) => {
                let own = self.ask(&["rev-parse", "--absolute-git-dir"])?.unwrap_or_default();
                dunce::canonicalize(own).ok() == Some(dunce::canonicalize(folder)?)
            }
            None => CURRENT.is_none() || self.is_current(),
        };
        self.index_file = is_own.then_some(file);
        Ok(())
    }

    /// Git names the index while it makes a commit.
    pub(crate) fn has_named_index(&self) -> bool {
        self.index_file.is_some()
    }
}
