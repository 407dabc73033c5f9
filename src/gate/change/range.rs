//! Which two trees to compare, from the flags, the platform or the branches.

use anyhow::Result;

use super::base::{Base, Finder};
use super::files::is_same;
use super::platform::Environment;
use crate::code::git::Repo;
use crate::code::lang;
use crate::code::source::{Asked, Entry, Tree};
use crate::gate::verdict::Change;
use crate::support::cache::Cache;
use crate::support::error::hinted;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Head {
    Commit(String),
    Index,
    WorkTree,
}

pub(crate) struct Range {
    /// A commit; none for a first commit.
    pub(crate) base: Option<String>,
    /// The other side of a merge, whose files are not this change's doing.
    other_side: Option<String>,
    pub(crate) head: Head,
    pub(crate) pre_commit: Option<Hook>,
}

/// What pre-commit ran the hook for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hook {
    /// Staged changes or a range.
    Change,
    /// `--all-files` or `--files`.
    Files,
}

/// What the user said.
pub(crate) struct Request<'r> {
    pub(crate) base: Option<&'r str>,
    pub(crate) head: Option<&'r str>,
    pub(crate) staged: bool,
    pub(crate) paths: &'r [String],
}

impl Range {
    pub(crate) fn find(repo: &Repo, request: &Request, environment: &Environment) -> Result<Range> {
        let (finder, is_hook) = (Finder { repo }, environment.is_pre_commit());
        let range = |base: Base, head, hook| Range {
            base: base.commit,
            other_side: base.other_side,
            head,
            pre_commit: is_hook.then_some(hook),
        };
        if let (None, None, Some(pushed)) = (request.base, request.head, environment.hook_range()) {
            let tip = repo.require_commit(pushed.to)?;
            return Ok(range(finder.of_hook(&pushed, &tip)?, Head::Commit(tip), Hook::Change));
        }
        let named = request.head.map(|head| repo.require_commit(head)).transpose()?;
        let tip = if named.is_some() { named.clone() } else { repo.commit_id("HEAD")? };
        let head = match (named, &tip) {
            (Some(commit), _) => Head::Commit(commit),
            (None, _) if repo.is_bare() => Head::Commit(repo.require_commit("HEAD")?),
            (None, _) if request.staged => Head::Index,
            (None, _) => Head::WorkTree,
        };
        if let Some(base) = request.base {
            let other_side = if head == Head::Index { repo.commit_id("MERGE_HEAD")? } else { None };
            let base = Base { commit: Some(finder.named_base(base, tip.as_deref())?), other_side };
            return Ok(range(base, head, Hook::Change));
        }
        let is_staged_hook = || anyhow::Ok(is_hook && is_about_staged(repo, &tip, request.paths)?);
        if head == Head::Index || head == Head::WorkTree && is_staged_hook()? {
            return Ok(range(finder.of_index(tip)?, Head::Index, Hook::Change));
        }
        let Some(tip) = tip else { return Ok(range(Base::default(), head, Hook::Files)) };
        let event = if request.head.is_none() { environment.event()? } else { None };
        let (base, head) = match event {
            Some(event) => {
                let (base, commit) = finder.of_event(event, tip)?;
                (base, Head::Commit(commit))
            }
            None if head == Head::WorkTree => (finder.of_work_tree(&tip)?, head),
            None => (finder.of_commit(&tip)?, head),
        };
        Ok(range(base, head, Hook::Files))
    }

    /// The paths that get a verdict. pre-commit's list, which its `exclude` narrows, can hold only
    /// plain files that are on disk, so the other changed files are added to it.
    pub(crate) fn asked(&self, repo: &Repo, paths: &[String], [base, head]: [&Tree; 2]) -> Asked {
        if self.pre_commit != Some(Hook::Change) {
            return Asked::new(paths);
        }
        let cannot_be_listed = |entry: &&Entry| {
            base.entry(&entry.path) != head.entry(&entry.path)
                && !repo.root.join(&entry.path).symlink_metadata().is_ok_and(|it| it.is_file())
        };
        let unlisted = base.entries.iter().chain(&head.entries).filter(cannot_be_listed);
        Asked::new(paths.iter().chain(unlisted.map(|entry| &entry.path)))
    }

    /// What the other side of a merge has is not this change's doing.
    pub(crate) fn leave_out_merged(
        &self,
        repo: &Repo,
        head: &Tree,
        change: &mut Change,
    ) -> Result<()> {
        let Some(other) = &self.other_side else { return Ok(()) };
        let other = Tree::of_commit(repo, other)?;
        let is_own = |path: &str| other.entry(path) != head.entry(path);
        change
            .files
            .iter_mut()
            .chain(&mut change.templates)
            .for_each(|file| file.is_asked &= is_own(&file.path));
        change.skipped.retain(|skipped| is_own(&skipped.path));

        change.unreadable.retain(|skipped| is_own(&skipped.path));
        Ok(())
    }

    /// The base, then the head.
    pub(crate) fn trees<'r>(&self, repo: &'r Repo, cache: &Cache) -> Result<(Tree<'r>, Tree<'r>)> {
        let head = || match &self.head {
            Head::Commit(commit) => Tree::of_commit(repo, commit),
            Head::Index => staged_tree(repo),
            Head::WorkTree => Tree::of_work_tree(repo, &[], cache),
        };
        let (base, head) = rayon::join(|| base_tree(repo, self.base.as_deref()), head);
        Ok((base?, head?))
    }
}

pub(crate) fn base_tree<'r>(repo: &'r Repo, commit: Option<&str>) -> Result<Tree<'r>> {
    commit.map_or_else(|| Ok(Tree::empty(repo)), |commit| Tree::of_commit(repo, commit))
}

fn staged_tree(repo: &Repo) -> Result<Tree<'_>> {
    let tree = Tree::of_index(repo)?;
    match tree.entries.windows(2).find(|pair| pair[0].path == pair[1].path) {
        Some(pair) => Err(hinted(
            format!("cannot check what is staged: {} has a merge conflict", pair[0].path),
            "resolve it, then `git add` the file",
        )),
        None => Ok(tree),
    }
}

/// Pre-commit does not tell a hook of `--all-files`. It shows in source files that are listed
/// and not staged, outside a commit, during which git names the index.
fn is_about_staged(repo: &Repo, tip: &Option<String>, paths: &[String]) -> Result<bool> {
    if repo.has_named_index() {
        return Ok(true);
    }
    let (base, index) = (base_tree(repo, tip.as_deref())?, staged_tree(repo)?);
    let is_staged = |path: &str| {
        let sides = (base.entry(path), index.entry(path));
        !matches!(sides, (Some(old), Some(new)) if is_same(old, new, &index))
            && sides != (None, None)
    };
    let mut sources = paths.iter().filter(|path| lang::language_of(path).is_some());
    let mut all = base.entries.iter().chain(&index.entries);
    Ok(sources.all(|path| is_staged(path)) && all.any(|entry| is_staged(&entry.path)))
}
