//! Finds the files and units of a snapshot that a fix changed, though the fix was made on an
//! earlier or later version of them.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::fixes::FixCommit;
use crate::analysis::project::File;
use crate::code::git::{Blob, Change, Repo};
use crate::code::lang::{
    Hunk, Unit, UnitKind, {self},
};
use crate::code::source::{MAX_FILE_BYTES, Tree, decode};
use crate::lab::truth::{CountedFile, FixedFunction, Truth};
use crate::support::path::name_of;

/// Where more lines than this were rewritten in between, a fix cannot be placed.
const MAX_REWRITTEN_LINES: usize = 40;

/// A [`FixCommit`], placed in a snapshot.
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

    /// A file that has moved is the namesake whose path ends most alike, if it has half the lines.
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

/// What these fixes, each with its advisory's name, changed in the files that were asked for.
pub(crate) fn truth<'f>(files: &[File], fixes: impl Iterator<Item = (&'f str, &'f Fix)>) -> Truth {
    let unfixed = |file: &File| {
        let lines = file.facts.counts[lang::Count::CodeLines];
        (file.path.clone(), CountedFile { lines, advisories: Vec::new() })
    };
    let counted = files.iter().filter(|file| file.is_asked).map(unfixed).collect();
    let mut truth = Truth { files: counted, fixed_functions: Vec::new() };
    for (advisory, fix) in fixes {
        for fixed in &fix.files {
            let file = &files[fixed.file as usize];
            let Some(counted) = truth.files.get_mut(&file.path) else { continue };
            if !counted.advisories.iter().any(|known| known == advisory) {
                counted.advisories.push(advisory.into());
            }
            truth.fixed_functions.extend(fixed.units.iter().map(|&unit| FixedFunction {
                path: file.path.clone(),
                span: file.facts.units[unit as usize].span,
                advisories: vec![advisory.into()],
            }));
        }
    }
    truth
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
    let facts: lang::FileFacts = crate::analysis::project::load::parse(
        lang::language_of("a.php").unwrap(),
        snapshot.as_bytes(),
    )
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
