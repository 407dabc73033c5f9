//! How commits and branches are related.

use anyhow::Result;

use super::Repo;

impl Repo {
    /// The parents that a commit names, even those that a shallow clone lacks.
    pub(crate) fn parents(&self, commit: &str) -> Result<Vec<String>> {
        let object = self.run(&["cat-file", "commit", commit])?;
        let object = String::from_utf8_lossy(&object);
        let header = object.lines().take_while(|line| !line.is_empty());
        Ok(header.filter_map(|line| line.strip_prefix("parent ")).map(str::to_owned).collect())
    }

    pub(crate) fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.ask(&["merge-base", one, other])
    }

    /// Whether `ancestor` is `commit` or lies in its history.
    pub(crate) fn has_ancestor(&self, commit: &str, ancestor: &str) -> Result<bool> {
        Ok(self.ask(&["merge-base", "--is-ancestor", ancestor, commit])?.is_some())
    }

    /// The full names of the local and the remote branches.
    pub(crate) fn branches(&self) -> Result<Vec<String>> {
        let names =
            self.ask(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]);
        Ok(names?.unwrap_or_default().lines().map(str::to_owned).collect())
    }

    /// The full name of the branch that a name such as `HEAD` stands for, if it stands for one.
    pub(crate) fn branch_behind(&self, name: &str) -> Result<Option<String>> {
        self.ask(&["symbolic-ref", "--quiet", name])
    }

    /// Up to `count` commits of the first-parent line of `tip`, newest first.
    pub(crate) fn first_parents(&self, tip: &str, count: u32) -> Result<Vec<String>> {
        self.list(tip, count as usize, &["--first-parent"])
    }

    /// Those that [`Repo::recent_log`] gives.
    pub(crate) fn recent_commits(&self, tip: &str, count: usize) -> Result<Vec<String>> {
        self.list(tip, count, &[])
    }

    fn list(&self, tip: &str, count: usize, options: &[&str]) -> Result<Vec<String>> {
        let limit = format!("--max-count={}", count.min(i32::MAX as usize));
        let ids = self.ask(&[&["rev-list"], options, &[&limit, tip, "--"]].concat())?;
        Ok(ids.unwrap_or_default().lines().map(str::to_owned).collect())
    }
}
