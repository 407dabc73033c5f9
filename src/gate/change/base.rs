//! Finds the commit that a change is compared with.

use anyhow::Result;

use super::platform::{Event, HookRange};
use crate::code::git::Repo;
use crate::support::error::hinted;
use crate::support::output;

const USUAL_DEFAULT_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];

#[derive(Default)]
pub(super) struct Base {
    /// None for a first commit.
    pub(super) commit: Option<String>,
    /// The other side of a merge. A file that is as this commit has it is not the change's doing.
    pub(super) other_side: Option<String>,
}

impl From<Option<String>> for Base {
    fn from(commit: Option<String>) -> Base {
        Base { commit, other_side: None }
    }
}

pub(super) struct Finder<'r> {
    pub(super) repo: &'r Repo,
}

/// The default branch's name, as its server has it, if this clone can tell.
pub(crate) fn default_branch_name(repo: &Repo) -> Option<String> {
    // Before the first commit there is only the branch that is to come.
    let is_new = repo.branches().ok()?.is_empty();
    let found = if is_new { "HEAD".into() } else { Finder { repo }.default_branch().ok()? };
    let full = repo.branch_behind(&found).ok()?.unwrap_or(found);
    let name = full.strip_prefix("refs/heads/").or(full.strip_prefix("refs/remotes/origin/"))?;
    (name != "HEAD").then(|| name.to_owned())
}

impl Finder<'_> {
    fn require(&self, revision: &str) -> Result<String> {
        if let Some(commit) = self.repo.commit_id(revision)? {
            return Ok(commit);
        }
        if let Some((from, to)) = revision.split_once("..") {
            let to = Some(to.trim_start_matches('.')).filter(|to| !to.is_empty()).unwrap_or("HEAD");
            let hint = format!("name its ends: --base {from} --head {to}");
            return Err(hinted(format!("cannot compare with '{revision}': it is a range"), hint));
        }
        let is_shallow = self.repo.is_shallow()?;
        let depth = if is_shallow { " --depth=1" } else { "" };
        let is_relative = revision.contains(['~', '^']);
        let is_id = revision.len() >= 40 && revision.bytes().all(|it| it.is_ascii_hexdigit());
        let hint = match revision.strip_prefix("origin/") {
            _ if is_relative && is_shallow => "git fetch --unshallow origin".into(),
            _ if is_relative => "see which commits there are with `git log`".into(),
            _ if is_id => format!("git fetch{depth} origin {revision}"),
            Some(branch) => format!("git fetch{depth} origin {branch}:refs/remotes/{revision}"),
            None => format!("git fetch{depth} origin {revision}:{revision}"),
        };
        let message =
            format!("cannot compare with '{revision}': this clone does not have that commit");
        Err(hinted(message, hint))
    }

    /// Where `tip` left the base. Where the clone cannot tell, it is the base itself.
    pub(super) fn named_base(&self, revision: &str, tip: Option<&str>) -> Result<String> {
        let base = self.require(revision)?;
        let Some(tip) = tip.filter(|tip| *tip != base) else { return Ok(base) };
        if let Some(fork) = self.repo.merge_base(&base, tip)? {
            return Ok(fork);
        }
        if !self.repo.parents(tip)?.contains(&base) {
            output::notice(format!(
                "this clone shows no history shared with '{revision}', so the two are compared as they are"
            ));
        }
        Ok(base)
    }

    /// Like `named_base`, for a base that we chose: a guess would be silently wrong.
    fn fork_point(&self, revision: &str, tip: &str) -> Result<Option<String>> {
        let fork = self.repo.merge_base(&self.require(revision)?, tip)?;
        if fork.is_none() && self.repo.is_shallow()? {
            return Err(hinted(
                format!(
                    "cannot find where this change left '{revision}': the clone is too shallow"
                ),
                "git fetch --unshallow origin",
            ));
        }
        Ok(fork)
    }

    fn first_parent(&self, commit: &str) -> Result<Option<String>> {
        self.repo.parents(commit)?.first().map(|parent| self.require(parent)).transpose()
    }

    /// The full name of this clone's copy of a remote's default branch.
    fn remote_default_branch(&self, remote: &str) -> Result<Option<String>> {
        let branches = self.repo.branches()?;
        let names = ["HEAD"].into_iter().chain(USUAL_DEFAULT_BRANCHES);
        Ok(names
            .map(|name| format!("refs/remotes/{remote}/{name}"))
            .find(|it| branches.contains(it)))
    }

    fn default_branch(&self) -> Result<String> {
        if let Some(branch) = self.remote_default_branch("origin")? {
            return Ok(branch);
        }
        let branches = self.repo.branches()?;
        let mut names = USUAL_DEFAULT_BRANCHES.iter().map(|name| format!("refs/heads/{name}"));
        let only = branches.first().filter(|_| branches.len() == 1).cloned();
        let only = only.filter(|name| name.starts_with("refs/heads/"));
        names.find(|name| branches.contains(name)).or(only).ok_or_else(|| {
            hinted(
                "cannot find the base: this clone has no default branch",
                "git fetch origin HEAD:refs/remotes/origin/HEAD, or name the base with --base",
            )
        })
    }

    /// The `origin` branch of the name that a platform gives, or else the default branch.
    fn branch_or_default(&self, name: Option<&str>) -> Result<String> {
        name.map_or_else(|| self.default_branch(), |name| Ok(format!("origin/{name}")))
    }

    /// The same, as a commit, if this clone has it. A local branch does not count: it may hold the
    /// very commits that are to be judged.
    fn remote_tip(&self, name: Option<&str>) -> Result<Option<String>> {
        let branch = match name {
            Some(name) => Some(format!("refs/remotes/origin/{name}")),
            None => self.remote_default_branch("origin")?,
        };
        branch.map_or(Ok(None), |branch| self.repo.commit_id(&branch))
    }

    /// For the work tree on top of `tip`.
    pub(super) fn of_work_tree(&self, tip: &str) -> Result<Base> {
        Ok(self.fork_point(&self.default_branch()?, tip)?.into())
    }

    /// A commit that the default branch already has is compared with its parent.
    pub(super) fn of_commit(&self, tip: &str) -> Result<Base> {
        if self.repo.parents(tip)?.is_empty() {
            return Ok(Base::default());
        }
        let fork = self.fork_point(&self.default_branch()?, tip)?;
        Ok(if fork.as_deref() == Some(tip) { self.first_parent(tip)? } else { fork }.into())
    }

    /// For the index on top of `tip`. While the default branch is being merged in, that is the
    /// base, so that its code is not held against a file that both sides changed.
    pub(super) fn of_index(&self, tip: Option<String>) -> Result<Base> {
        let Some(merged) = self.repo.commit_id("MERGE_HEAD")? else { return Ok(tip.into()) };
        Ok(match self.remote_tip(None)? {
            Some(default) if self.repo.has_ancestor(&default, &merged)? => {
                Base { commit: Some(merged), other_side: tip }
            }
            _ => Base { commit: tip, other_side: Some(merged) },
        })
    }

    /// For a branch that moves from `before` to `tip`. If it takes in more of the default branch
    /// on the way, by a merge or a rebase, the base is the newest commit that it took.
    fn of_push(&self, before: &str, tip: &str, default: Option<String>) -> Result<Base> {
        let shared = self.repo.merge_base(before, tip)?.unwrap_or_else(|| before.to_owned());
        let taken = default.map_or(Ok(None), |default| self.repo.merge_base(&default, tip))?;
        Ok(match taken {
            Some(taken) if !self.repo.has_ancestor(&shared, &taken)? => {
                Base { commit: Some(taken), other_side: Some(before.to_owned()) }
            }
            _ => Some(shared).into(),
        })
    }

    pub(super) fn of_hook(&self, range: &HookRange, tip: &str) -> Result<Base> {
        let Some(from) = range.from else { return Ok(Base::default()) };
        let before = self.require(from)?;
        let default = self.remote_default_branch(range.remote)?;
        let takes_default = match (&default, range.remote_branch) {
            (None, _) => false,
            (Some(_), Some(_)) => true,
            // Named by hand, a range that starts on the default branch is meant as it stands.
            (Some(default), None) => !self.repo.has_ancestor(default, &before)?,
        };
        match takes_default {
            true => self.of_push(&before, tip, default),
            false => Ok(Some(self.named_base(from, Some(tip))?).into()),
        }
    }

    /// The base, and the commit to judge: what earlier steps of the job wrote plays no part.
    pub(super) fn of_event(&self, event: Event, tip: String) -> Result<(Base, String)> {
        let base = match event {
            Event::OnTopOf(base) => Some(self.require(&base)?).into(),
            Event::PushToDefaultBranch { before: None } => Base::default(),
            Event::PushToDefaultBranch { before: Some(before) } => {
                self.of_push(&self.require(&before)?, &tip, None)?
            }
            Event::Push { before, may_be_forced, default_branch } => {
                let default_branch = default_branch.as_deref();
                let before = match before {
                    Some(before) if may_be_forced => self.repo.commit_id(&before)?,
                    before => before.map(|before| self.require(&before)).transpose()?,
                };
                match before {
                    Some(before) => {
                        self.of_push(&before, &tip, self.remote_tip(default_branch)?)?
                    }
                    None if self.repo.parents(&tip)?.is_empty() => Base::default(),
                    None => self.fork_point(&self.branch_or_default(default_branch)?, &tip)?.into(),
                }
            }
            Event::PullRequest { base, target_branch, head } => {
                match &self.repo.parents(&tip)?[..] {
                    [target, merged] if head.as_ref().is_none_or(|head| head == merged) => {
                        Some(self.require(target)?).into()
                    }
                    // The checkout is not GitHub's merge, and may not even hold the change.
                    _ => {
                        let head = self.require(head.as_ref().unwrap_or(&tip))?;
                        let fork = self.left_target(base, target_branch.as_deref(), &head)?;
                        return Ok((fork.into(), head));
                    }
                }
            }
        };
        Ok((base, tip))
    }

    /// Where a pull request's head left its target branch. The event's `base` is older than what
    /// the head has merged since; the branch itself holds the head once the request is merged.
    fn left_target(
        &self,
        base: Option<String>,
        branch: Option<&str>,
        head: &str,
    ) -> Result<Option<String>> {
        let base = base.map_or_else(|| self.branch_or_default(branch), Ok)?;
        let fork = self.fork_point(&base, head)?;
        let today =
            self.remote_tip(branch)?.map_or(Ok(None), |it| self.repo.merge_base(&it, head))?;
        Ok(match (today, fork) {
            (Some(today), Some(fork))
                if today != head && self.repo.has_ancestor(&today, &fork)? =>
            {
                Some(today)
            }
            (_, fork) => fork,
        })
    }
}
