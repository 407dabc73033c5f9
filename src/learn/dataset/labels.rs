//! Finds the files and units of a snapshot that a fix changed, though the fix was made on an
//! earlier or later version of them.

use std::ops::Range;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::git::{Blob, Change, Commit, Repo};
use crate::lang::{self, Hunk, Unit, UnitKind};
use crate::learn::advisories::Advisory;
use crate::learn::truth::{CountedFile, FixedFunction, Truth};
use crate::project::File;
use crate::project::history::{Log, LogEntry, Purpose};
use crate::source::{MAX_FILE_BYTES, Scope, Tree, decode, name_of};

/// Larger commits are releases or refactorings, and would label mostly innocent code.
const MAX_FILES: usize = 60;
const MAX_PRODUCT_FILES: usize = 10;
const MAX_PRODUCT_FILES_PER_ADVISORY: usize = 15;
/// A message is weaker evidence than an advisory, so its commit must be smaller.
const MAX_PRODUCT_FILES_BY_MESSAGE: usize = 5;
/// Where more lines than this were rewritten in between, a fix cannot be placed.
const MAX_REWRITTEN_LINES: usize = 40;

/// A security fix, with only its changes to product files that were there before it.
pub(crate) struct FixCommit {
    /// An index into the repository's advisories. Without one, only its message calls it a fix.
    pub(crate) advisory: Option<u32>,
    pub(crate) commit: Commit,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Fix {
    pub(crate) advisory: Option<u32>,
    pub(crate) time: i64,
    pub(crate) files: Vec<FixedFile>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct FixedFile {
    /// An index into the snapshot's files.
    pub(crate) file: u32,
    /// Indexes into that file's units.
    pub(crate) units: Vec<u32>,
}

/// The advisories' fixes that the clone has, and that are small enough to say where a flaw was.
pub(crate) fn advisory_fixes(repo: &Repo, advisories: &[Advisory]) -> Result<Vec<FixCommit>> {
    let ids: Vec<_> =
        advisories.iter().flat_map(|advisory| &advisory.commits).map(String::as_str).collect();
    let mut commits = repo.commits(&ids)?;
    commits.retain_mut(|commit| keep_product_changes(commit, MAX_PRODUCT_FILES));
    let mut fixes = Vec::new();
    for (place, advisory) in (0..).zip(advisories) {
        let is_cited =
            |commit: &&Commit| advisory.commits.iter().any(|id| commit.id.starts_with(id));
        let cited = commits.iter().filter(is_cited);
        let paths: foldhash::HashSet<_> =
            cited.clone().flat_map(|it| &it.changes).map(|it| &it.path).collect();
        if paths.len() <= MAX_PRODUCT_FILES_PER_ADVISORY {
            fixes.extend(
                cited.map(|commit| FixCommit { advisory: Some(place), commit: commit.clone() }),
            );
        }
    }
    Ok(fixes)
}

/// Weak labels: the commits whose message says that they fix a vulnerability.
pub(crate) fn logged_fixes(repo: &Repo, log: &Log) -> Result<Vec<FixCommit>> {
    let says_so =
        |entry: &&LogEntry| entry.purpose == Purpose::Security && entry.size as usize <= MAX_FILES;
    let ids: Vec<_> = log.entries.iter().filter(says_so).map(|entry| entry.id.as_str()).collect();
    let mut commits = repo.commits(&ids)?;
    commits.retain_mut(|commit| keep_product_changes(commit, MAX_PRODUCT_FILES_BY_MESSAGE));
    Ok(commits.into_iter().map(|commit| FixCommit { advisory: None, commit }).collect())
}

/// Whether the commit is then still a usable fix.
fn keep_product_changes(commit: &mut Commit, limit: usize) -> bool {
    let (all, scope) = (commit.changes.len(), Scope::default());
    let is_product =
        |path: &str| lang::language_of(path).is_some() && scope.skip_by_path(path, "").is_none();
    commit.changes.retain(|change| is_product(&change.path));
    let is_small = all <= MAX_FILES && commit.changes.len() <= limit;
    commit.changes.retain(|change| change.old.is_some());
    is_small && !commit.changes.is_empty()
}

/// Places fixes in one snapshot.
pub(crate) struct Locator<'s> {
    repo: &'s Repo,
    tree: &'s Tree<'s>,
    files: &'s [File],
    by_name: HashMap<&'s str, Vec<u32>>,
}

impl<'s> Locator<'s> {
    pub(crate) fn new(repo: &'s Repo, tree: &'s Tree<'s>, files: &'s [File]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (place, file) in (0..).zip(files) {
            by_name.entry(name_of(&file.path)).or_default().push(place);
        }
        Locator { repo, tree, files, by_name }
    }

    /// Nothing if the snapshot has none of the fix's files.
    pub(crate) fn locate(&self, fix: &FixCommit) -> Option<Fix> {
        let files: Vec<_> =
            fix.commit.changes.iter().filter_map(|change| self.fixed_file(change)).collect();
        (!files.is_empty()).then_some(Fix { advisory: fix.advisory, time: fix.commit.time, files })
    }

    fn text(&self, blob: &str) -> Option<String> {
        let Ok(Blob::Found(bytes)) = self.repo.blob(blob, MAX_FILE_BYTES) else { return None };
        Some(decode(&bytes).into_owned())
    }

    fn fixed_file(&self, change: &Change) -> Option<FixedFile> {
        let namesakes = self.by_name.get(name_of(&change.path))?;
        let shared_end = |&place: &u32| {
            let path = self.files[place as usize].path.bytes().rev();
            path.zip(change.path.bytes().rev()).take_while(|(a, b)| a == b).count()
        };
        let exact = self.files.binary_search_by(|file| file.path.cmp(&change.path)).ok();
        let place = exact
            .map(|place| place as u32)
            .or_else(|| namesakes.iter().copied().max_by_key(shared_end))?;
        let file = &self.files[place as usize];

        let snapshot = self.text(self.tree.entry(&file.path)?.blob()?)?;
        let before = self.text(change.old.as_ref()?)?;
        let drift = lang::hunks(&before, &snapshot);
        let changed_since: usize = drift.iter().map(|hunk| hunk.before.len()).sum();
        if exact.is_none() && changed_since * 2 > before.lines().count() {
            return None;
        }
        let after = change.new.as_ref().and_then(|blob| self.text(blob));
        let edits = after.map_or(Vec::new(), |after| lang::hunks(&before, &after));
        let placed: Vec<_> =
            edits.iter().filter_map(|edit| carry_over(&edit.before, &drift)).collect();
        Some(FixedFile { file: place, units: units_at(&file.facts.units, &placed) })
    }
}

/// What these fixes, each with its advisory's name, changed in a snapshot.
pub(crate) fn truth<'f>(files: &[File], fixes: impl Iterator<Item = (&'f str, &'f Fix)>) -> Truth {
    let lines = |file: &File| file.facts.counts[lang::Count::CodeLines];
    let mut counted: Vec<_> = files
        .iter()
        .map(|file| CountedFile { lines: lines(file), advisories: Vec::new() })
        .collect();
    let mut fixed_functions = Vec::new();
    for (advisory, fixed) in
        fixes.flat_map(|(advisory, fix)| fix.files.iter().map(move |it| (advisory, it)))
    {
        let file = &files[fixed.file as usize];
        counted[fixed.file as usize].advisories.push(advisory.into());
        fixed_functions.extend(fixed.units.iter().map(|&unit| FixedFunction {
            path: file.path.clone(),
            span: file.facts.units[unit as usize].span,
            advisories: vec![advisory.into()],
        }));
    }
    Truth {
        files: files.iter().map(|file| file.path.clone()).zip(counted).collect(),
        fixed_functions,
    }
}

/// Where lines lie after the hunks were applied. An empty range is the gap before its start.
fn carry_over(lines: &Range<u32>, hunks: &[Hunk]) -> Option<Range<u32>> {
    let carry = |line: u32| match hunks.iter().rfind(|hunk| hunk.before.start <= line) {
        None => Some(line..line + 1),
        Some(hunk) if line < hunk.before.end => {
            (hunk.after.len() <= MAX_REWRITTEN_LINES).then(|| hunk.after.clone())
        }
        Some(hunk) => {
            let moved = line - hunk.before.end + hunk.after.end;
            Some(moved..moved + 1)
        }
    };
    let first = carry(lines.start)?;
    Some(if lines.is_empty() {
        first.start..first.start
    } else {
        first.start..carry(lines.end - 1)?.end
    })
}

/// The innermost units that hold changed lines, or a gap where lines were inserted.
fn units_at(units: &[Unit], changes: &[Range<u32>]) -> Vec<u32> {
    let innermost = |first: u32, last: u32| {
        let holds = |unit: &Unit| {
            unit.kind != UnitKind::Frame && unit.span.start <= first && last <= unit.span.end
        };
        units.iter().rposition(holds).map(|place| place as u32)
    };
    let gaps = changes
        .iter()
        .filter(|lines| lines.is_empty())
        .filter_map(|gap| innermost(gap.start - 1, gap.start));
    let lines = changes.iter().cloned().flatten().filter_map(|line| innermost(line, line));
    let mut found: Vec<_> = gaps.chain(lines).collect();
    found.sort_unstable();
    found.dedup();
    found
}

#[test]
fn a_fix_is_carried_back_to_the_snapshot() {
    let snapshot = "<?php\nfunction a() {\n one();\n}\nfunction b() {\n two();\n}\n";
    let before = snapshot.replace("<?php\n", "<?php\nfunction added() {\n}\n");
    let facts: lang::FileFacts =
        crate::project::load::parse(lang::language_of("a.php").unwrap(), snapshot.as_bytes())
            .unwrap();
    let fixed = |after: String| {
        let drift = lang::hunks(&before, snapshot);
        let edits = lang::hunks(&before, &after);
        let placed: Vec<_> =
            edits.iter().filter_map(|edit| carry_over(&edit.before, &drift)).collect();
        units_at(&facts.units, &placed)
            .iter()
            .map(|&unit| facts.units[unit as usize].name.as_str())
            .collect::<String>()
    };
    assert_eq!(fixed(before.replace("two()", "safe()")), "b");
    assert_eq!(fixed(before.replace(" one", " check();\n one")), "a");
    assert_eq!(fixed(before.replace("function b", "function c() {}\nfunction b")), "");
}
