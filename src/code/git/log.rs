//! Reads commits, each with the files that it changed.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use anyhow::{Context, Result};

use super::Repo;

/// Every option that a repository's or a user's config could otherwise change.
const LOG: &[&str] = &[
    "log",
    "-z",
    "--format=%H %P%x00%ct%x00%at%x00%an%x00%ae%x00%B",
    "--encoding=UTF-8",
    "--raw",
    "--root",
    "--no-abbrev",
    "--no-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-notes",
    "--no-relative",
    "--no-use-mailmap",
    "--no-show-signature",
    "--ignore-submodules=all",
    "-O/dev/null",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Commit {
    pub(crate) id: String,
    pub(crate) parents: Vec<String>,
    /// The committer's time, in seconds since 1970.
    pub(crate) time: i64,
    /// The author's time, which a copy on another branch keeps.
    pub(crate) written: i64,
    pub(crate) author: String,
    pub(crate) email: String,
    pub(crate) message: String,
    pub(crate) changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub(crate) path: String,
    /// The blob before, unless the file is new.
    pub(crate) old: Option<String>,
    /// The blob after, unless the file is deleted.
    pub(crate) new: Option<String>,
}

/// Finds commits by their full or abbreviated ids.
pub(crate) struct CommitIndex<'c>(Vec<(&'c str, usize)>);

impl<'c> CommitIndex<'c> {
    pub(crate) fn new(commits: &'c [Commit]) -> Self {
        let mut ids: Vec<_> = commits.iter().map(|commit| commit.id.as_str()).zip(0..).collect();
        ids.sort_unstable();
        CommitIndex(ids)
    }

    /// The places of the commits whose ids start so.
    pub(crate) fn named(&self, start: &str) -> impl Iterator<Item = usize> {
        let from_first = &self.0[self.0.partition_point(|&(id, _)| id < start)..];
        from_first.iter().take_while(move |(id, _)| id.starts_with(start)).map(|&(_, place)| place)
    }
}

impl Repo {
    /// Each ancestor of the tips, newest first, as git finds it. A merge lists no changes.
    pub(crate) fn log(&self, tips: &[&str], each: impl FnMut(Commit)) -> Result<()> {
        self.read_log(&[], tips, each)
    }

    /// The same for the newest ones alone.
    pub(crate) fn recent_log(
        &self,
        tip: &str,
        count: usize,
        each: impl FnMut(Commit),
    ) -> Result<()> {
        self.read_log(&[&format!("--max-count={count}")], &[tip], each)
    }

    /// The same for these commits alone, of which there is at least one.
    pub(crate) fn log_of(&self, ids: &[&str], each: impl FnMut(Commit)) -> Result<()> {
        self.read_log(&["--no-walk=unsorted"], ids, each)
    }

    /// A whole log without the changes, which is far quicker. No commit comes before its children.
    pub(crate) fn messages(&self, tip: &str, each: impl FnMut(Commit)) -> Result<()> {
        self.read_log(&["--no-patch", "--date-order"], &[tip], each)
    }

    /// Those of these commits that the clone has, each compared with its first parent.
    pub(crate) fn commits(&self, ids: &[&str]) -> Result<Vec<Commit>> {
        let mut commits = Vec::new();
        if !ids.is_empty() {
            let options = ["--no-walk=unsorted", "--ignore-missing", "--diff-merges=first-parent"];
            self.read_log(&options, ids, |commit| commits.push(commit))?;
        }
        // Given no commit that it has, git falls back on HEAD.
        let asked: foldhash::HashSet<_> = ids.iter().copied().collect();
        commits.retain(|commit| (1..=commit.id.len()).any(|end| asked.contains(&commit.id[..end])));
        Ok(commits)
    }

    fn read_log(&self, options: &[&str], ids: &[&str], each: impl FnMut(Commit)) -> Result<()> {
        // `--ignore-missing` must come before `--stdin` to apply to it.
        let args = [LOG, options, &["--stdin"]].concat();
        let mut git = self.start(&args, Stdio::piped())?;
        super::feed(&mut git, (ids.join("\n") + "\n").as_bytes())?;
        let stdout = git.stdout.take().context("git has no output")?;
        // Git's messages are drained meanwhile: a full pipe would stop it for good.
        std::thread::scope(|scope| {
            let ended = scope.spawn(|| super::finish(&args, git));
            let parsed = parse(stdout, each);
            ended.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            parsed
        })
    }
}

pub(super) fn parse(log: impl Read, mut each: impl FnMut(Commit)) -> Result<()> {
    let mut fields = BufReader::with_capacity(1 << 16, log).split(0).map(|field| {
        let bytes = field?;
        anyhow::Ok(
            String::from_utf8(bytes)
                .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into()),
        )
    });
    let mut current: Option<Commit> = None;
    while let Some(field) = fields.next().transpose()? {
        let mut next = || fields.next().context("git's log ends early")?;
        let mut words = field.split_ascii_whitespace();
        let Some(first) = words.next() else { continue };
        if first.starts_with(':') {
            let mut blobs =
                words.skip(1).map(|id| id.contains(|c| c != '0').then(|| id.to_owned()));
            let (old, new) = (blobs.next().flatten(), blobs.next().flatten());
            let commit = current.as_mut().context("git's log starts with a change")?;
            commit.changes.push(Change { path: next()?, old, new });
        } else {
            let commit = Commit {
                id: first.to_owned(),
                parents: words.map(str::to_owned).collect(),
                time: next()?.parse().unwrap_or(0),
                written: next()?.parse().unwrap_or(0),
                author: next()?,
                email: next()?,
                message: next()?,
                changes: Vec::new(),
            };
            current.replace(commit).into_iter().for_each(&mut each);
        }
    }
    current.into_iter().for_each(each);
    Ok(())
}

#[test]
fn a_message_cannot_pass_for_a_change() {
    let log =
        b"c2 c1\x009\x007\0Ann\0a@x\0:100644 100644 a b M\0\n:000000 100644 00 ab A\0:x\0c1 \x008\x008\0Bo\0\0\0";
    let mut commits = Vec::new();
    parse(&log[..], |commit| commits.push(commit)).unwrap();
    assert_eq!(
        commits[0].changes,
        [Change { path: ":x".into(), old: None, new: Some("ab".into()) }]
    );
    assert_eq!((commits.len(), commits[1].time, commits[1].parents.len()), (2, 8, 0));
}
