//! The only place that starts git.
//!
//! A scanned repository's config is not trusted. Only commands that read objects and the index
//! are used, never one that compares the work tree, since that runs the config's filters.

mod ancestry;
mod blobs;
mod inherited;
mod listing;
mod log;
mod submodule;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Result, anyhow, bail};
pub(crate) use blobs::{Blob, blob_id};
pub(crate) use listing::{Listed, Mode};
pub(crate) use log::{Change, Commit, CommitIndex};
pub(crate) use submodule::outermost;

use crate::support::error::hinted;

/// Switches off each setting that names a program, or that changes what git prints.
const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.untrackedCache=false",
    "protocol.allow=never",
    "submodule.recurse=false",
];

pub(crate) struct Repo {
    git_dir: PathBuf,
    /// The work tree, or the repository itself if it is bare.
    pub(crate) root: PathBuf,
    /// An index to read instead of the usual one.
    index_file: Option<PathBuf>,
    blob_readers: blobs::Readers,
}

impl Repo {
    /// The repository that holds an absolute path. Git's own search is not used, since it would
    /// believe a `core.worktree` that points anywhere.
    pub(crate) fn around(path: &Path) -> Option<Repo> {
        let mut repos = path.ancestors().filter_map(Repo::at);
        let nearest = repos.next()?;
        // What a bare repository holds is not on disk. A file in its folder is one that the work
        // tree around it holds, as a test's fixture is.
        let is_fixture = nearest.is_bare() && path.is_file();
        is_fixture.then(|| repos.find(|repo| !repo.is_bare())).flatten().or(Some(nearest))
    }

    /// The repository whose work tree, or whose bare self, is this folder.
    pub(crate) fn at(root: &Path) -> Option<Repo> {
        let dot_git = root.join(".git");
        let git_dir = match dot_git.is_file() || is_git_dir(&dot_git) {
            true => dot_git,
            false => is_git_dir(root).then(|| root.to_owned())?,
        };
        Some(Repo {
            git_dir,
            root: root.to_owned(),
            index_file: None,
            blob_readers: blobs::Readers::default(),
        })
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.git_dir == self.root
    }

    fn start(&self, args: &[&str], stderr: Stdio) -> Result<Child> {
        let mut git = Command::new("git");
        git.current_dir(&self.root).arg("--no-pager").arg("--git-dir").arg(&self.git_dir);
        if !self.is_bare() {
            git.arg("--work-tree").arg(&self.root);
        }
        if args[0] == "log" {
            // A log needs only the latest trees, and a cache that small stays in the processor's.
            git.args(["-c", "core.deltaBaseCacheLimit=8m"]);
        }
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(args);
        self.confine(&mut git);
        git.envs([
            ("GIT_ALLOW_PROTOCOL", "none"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("GIT_FLUSH", "0"),
            ("LC_ALL", "C"),
        ]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        git.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => hinted(
                format!("'{}' is a git repository, but git is not installed", self.root.display()),
                "install git, or scan a copy of the files without the .git folder",
            ),
            _ => anyhow!(error).context("cannot start git"),
        })
    }

    /// Runs git to its end and returns what it printed.
    fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        finish(args, self.start(args, Stdio::piped())?)
    }

    /// Like `run`, for a question whose exit status 1 means "there is none".
    fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.start(args, Stdio::piped())?.wait_with_output()?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(args, &output.stderr)),
        }
    }

    /// The id of the commit that a revision names, if this clone has it.
    pub(crate) fn commit_id(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
    }

    /// Like `commit_id`, for a revision that the user named.
    pub(crate) fn require_commit(&self, revision: &str) -> Result<String> {
        self.commit_id(revision)?.ok_or_else(|| {
            hinted(
                format!("unknown revision '{revision}': this clone does not have that commit"),
                "check the name with `git log`, or bring the commit with `git fetch`",
            )
        })
    }

    /// The last commit up to a time on the first-parent line of `tip`.
    pub(crate) fn commit_at(&self, tip: &str, time: i64) -> Result<Option<String>> {
        let before = format!("--min-age={time}");
        let found = self.ask(&["rev-list", "-1", "--first-parent", &before, tip, "--"])?;
        Ok(found.filter(|id| !id.is_empty()))
    }

    pub(crate) fn user_name(&self) -> Result<Option<String>> {
        Ok(self.ask(&["config", "--get", "user.name"])?.filter(|name| !name.is_empty()))
    }

    /// Git's own folder, which all of the repository's work trees share.
    pub(crate) fn common_folder(&self) -> Result<PathBuf> {
        if self.git_dir.is_dir() {
            return Ok(self.git_dir.clone());
        }
        let folder = self.run(&["rev-parse", "--git-common-dir"])?;
        Ok(self.root.join(String::from_utf8(folder)?.trim_end_matches('\n')))
    }

    pub(crate) fn is_shallow(&self) -> Result<bool> {
        Ok(self.ask(&["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true"))
    }
}

fn is_git_dir(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

fn feed(child: &mut Child, input: &[u8]) -> Result<()> {
    let Some(mut stdin) = child.stdin.take() else { bail!("git has no input") };
    // If git stopped early, its own message says more than a broken pipe does.
    let _ = stdin.write_all(input);
    Ok(())
}

fn finish(args: &[&str], child: Child) -> Result<Vec<u8>> {
    let output = child.wait_with_output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(args, &output.stderr)) }
}

fn failure(args: &[&str], stderr: &[u8]) -> anyhow::Error {
    anyhow!("git {} failed: {}", args[0], String::from_utf8_lossy(stderr).trim())
}
