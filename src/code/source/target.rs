//! From the paths on a command line to a project and the parts of it that were asked for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{CONFIG_FILE, Tree};
use crate::code::git::Repo;
use crate::support::cache::Cache;
use crate::support::error::hinted;
use crate::support::path::slashed;

/// It holds the records of reviews.
pub(crate) const RECORDS_FOLDER: &str = ".riskrank";

pub(crate) struct Target {
    pub(crate) root: PathBuf,
    pub(crate) repo: Option<Repo>,
    /// The commit to read, instead of the files on disk.
    pub(crate) revision: Option<String>,
    /// Paths from the root; "" is all of it.
    pub(crate) asked: Vec<String>,
}

impl Target {
    /// The project is the git repository that holds the paths. Outside git it is the nearest
    /// folder with a config file, or else the folder that holds them all. Files that are named from
    /// the current folder belong to that, so that they score as they do in a scan of it.
    pub(crate) fn find(paths: &[PathBuf], revision: Option<&str>) -> Result<Target> {
        Target::of_paths(paths, revision, revision.is_none())
    }

    /// The same, for paths that may have been deleted from the disk.
    pub(crate) fn find_even_if_deleted(paths: &[PathBuf]) -> Result<Target> {
        Target::of_paths(paths, None, false)
    }

    fn of_paths(paths: &[PathBuf], revision: Option<&str>, must_exist: bool) -> Result<Target> {
        let here = [PathBuf::from(".")];
        let paths = if paths.is_empty() { &here } else { paths };
        let is_local_file =
            |path: &PathBuf| !path.is_dir() && path.is_relative() && !path.starts_with("..");
        let current =
            paths.iter().any(is_local_file).then(|| resolve(&here[0], true)).transpose()?;
        let absolute = |path: &PathBuf| resolve(path, must_exist);
        let paths = paths.iter().map(absolute).collect::<Result<Vec<_>>>()?;

        let repo = Repo::around(&paths[0]);
        let repo_root = repo.as_ref().map(|repo| repo.root.clone());
        if let Some(other) =
            paths.iter().find(|path| Repo::around(path).map(|repo| repo.root) != repo_root)
        {
            return Err(hinted(
                format!(
                    "'{}' and '{}' are not in one repository",
                    paths[0].display(),
                    other.display()
                ),
                "run riskrank once for each",
            ));
        }
        let root =
            repo_root.map_or_else(|| plain_root(&[&paths, current.as_slice()].concat()), Ok)?;
        let revision = match (&repo, revision) {
            (Some(repo), Some(revision)) => Some(repo.require_commit(revision)?),
            (Some(repo), None) if repo.is_bare() => Some(repo.require_commit("HEAD")?),
            (None, Some(revision)) => {
                return Err(hinted(
                    format!(
                        "cannot read '{revision}': '{}' is not in a git repository",
                        paths[0].display()
                    ),
                    "leave out --rev to read the files as they are",
                ));
            }
            (_, None) => None,
        };
        let asked = paths.iter().map(|path| from_root(&root, path)).collect();
        Ok(Target { root, repo, revision, asked })
    }

    /// All of the files on disk.
    pub(crate) fn whole(root: PathBuf, repo: Option<Repo>) -> Target {
        Target { root, repo, revision: None, asked: vec![String::new()] }
    }

    /// For a command that uses records. Where neither git nor a config file marks the root, the
    /// nearest folder that has records does.
    pub(crate) fn with_records(self) -> Target {
        let is_marked = self.repo.is_some() || self.root.join(CONFIG_FILE).is_file();
        // Anyone can make a folder in a place such as /tmp, and would then get the findings.
        let has_records = |folder: &&Path| {
            let records = folder.join(RECORDS_FOLDER);
            records.is_dir() && (*folder == self.root || owner(&records) == owner(&self.root))
        };
        let Some(root) = self.root.ancestors().filter(|_| !is_marked).find(has_records) else {
            return self;
        };
        let asked = self.asked.iter().map(|path| from_root(root, &self.root.join(path))).collect();
        Target { root: root.into(), asked, ..self }
    }

    /// The name of the project's folder.
    pub(crate) fn name(&self) -> std::borrow::Cow<'_, str> {
        self.root.file_name().unwrap_or_default().to_string_lossy()
    }

    /// The commit that is read, or the one that the work tree is on.
    pub(crate) fn commit(&self) -> Result<Option<String>> {
        match (&self.revision, &self.repo) {
            (None, Some(repo)) => repo.commit_id("HEAD"),
            _ => Ok(self.revision.clone()),
        }
    }

    pub(crate) fn tree(&self, cache: &Cache) -> Result<Tree<'_>> {
        let Some(repo) = &self.repo else { return Ok(Tree::of_folder(&self.root, cache)) };
        let Some(commit) = &self.revision else {
            return Tree::of_work_tree(repo, &self.asked, cache);
        };
        let tree = Tree::of_commit(repo, commit)?;
        match self.asked.iter().find(|asked| !tree.holds(asked)) {
            Some(missing) => Err(hinted(
                format!("commit {commit} has no '{missing}'"),
                "list what it has with `git ls-tree -r --name-only`",
            )),
            None => Ok(tree),
        }
    }
}

fn from_root(root: &Path, path: &Path) -> String {
    slashed(path.strip_prefix(root).unwrap_or(path))
}

#[cfg(unix)]
fn owner(path: &Path) -> Option<u32> {
    path.symlink_metadata().ok().map(|it| std::os::unix::fs::MetadataExt::uid(&it))
}

#[cfg(not(unix))]
fn owner(_: &Path) -> Option<u32> {
    None
}

/// An absolute path without links. Unless it must exist, its last parts need not.
fn resolve(path: &Path, must_exist: bool) -> Result<PathBuf> {
    let missing = |error: std::io::Error| {
        hinted(
            format!("cannot read '{}': {}", path.display(), error.kind()),
            "name a repository, a folder or a source file",
        )
    };
    let absolute = std::path::absolute(path).map_err(missing)?;
    let existing =
        absolute.ancestors().find(|part| must_exist || part.exists()).unwrap_or(&absolute);
    let mut resolved = dunce::canonicalize(existing).map_err(missing)?;
    resolved.extend(absolute.strip_prefix(existing)?);
    Ok(resolved)
}

fn plain_root(paths: &[PathBuf]) -> Result<PathBuf> {
    let holds_all =
        |folder: &&Path| folder.is_dir() && paths.iter().all(|path| path.starts_with(folder));
    let common = paths[0].ancestors().find(holds_all).context("the paths share no folder")?;
    let configured = common.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file());
    Ok(configured.unwrap_or(common).to_owned())
}
