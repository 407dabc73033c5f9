//! Which code has changed since a commit.

use std::rc::Rc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::analysis::project::load::load;
use crate::audit::review::fingerprint::Print;
use crate::audit::review::{Code, units_within};
use crate::code::lang::{FileFacts, Span};
use crate::code::source::{Entry, Target, Tree, by_name};
use crate::support::cache::Cache;
use crate::support::error::hinted;

/// The commit's files. It is looked up before the work of a scan.
pub(super) fn earlier_tree<'t>(target: &'t Target, revision: &str) -> Result<Tree<'t>> {
    let repo = target.repo.as_ref().ok_or_else(|| {
        let cause = format!("cannot compare with '{revision}': the project is not in git");
        hinted(cause, "leave out --since to rank all of it")
    })?;
    Tree::of_commit(repo, &repo.require_commit(revision)?)
}

/// As for a review, layout, comments and a new path are no change.
pub(super) struct Changes<'c> {
    files: &'c [Code<'c>],
    trees: [&'c Tree<'c>; 2],
    /// For each file that has changed, the fingerprints that it had.
    changed: HashMap<usize, Rc<HashSet<Print>>>,
}

impl<'c> Changes<'c> {
    /// `files` are sorted by path.
    pub(super) fn of(files: &'c [Code<'c>], trees: [&'c Tree<'c>; 2], cache: &Cache) -> Self {
        let [then, now] = trees;
        let is_touched = |file: &&Code| {
            let [old, new] = trees.map(|tree| tree.entry(file.path).and_then(Entry::blob));
            old.is_none() || old != new
        };
        let touched = files.iter().filter(is_touched);
        let edited = touched.filter_map(|it| Some((then.entry(it.path)?, it.facts.language()?)));
        let deleted = then.entries.iter().filter(|entry| now.entry(&entry.path).is_none());
        let deleted = deleted.filter_map(|entry| Some((entry, by_name(&entry.path)?.ok()?)));
        let wanted: Vec<_> = edited.chain(deleted).collect();

        // A new file may be a deleted one under another name, so those all go under no path.
        // What cannot be read is unknown, and its code counts as changed.
        let mut known = HashMap::<Option<&str>, Rc<HashSet<Print>>>::default();
        for ((entry, _), facts) in wanted.iter().zip(load::<FileFacts>(then, &wanted, cache)) {
            let key = now.entry(&entry.path).map(|_| &*entry.path);
            let hashes = Rc::make_mut(known.entry(key).or_default());
            hashes.extend(facts.iter().flat_map(Print::all).map(|(_, print)| print));
        }
        let change = |(place, file): (usize, &Code)| {
            let old =
                known.get(&then.entry(file.path).map(|_| file.path)).cloned().unwrap_or_default();
            (is_touched(&file) && !old.contains(&Print::of(file.facts, None)))
                .then_some((place, old))
        };
        Changes { files, trees, changed: files.iter().enumerate().filter_map(change).collect() }
    }

    /// Whether they touch a file, or the functions within some of its lines.
    pub(super) fn touch(&self, file: usize, span: Option<Span>) -> bool {
        let (Some(old), facts) = (self.changed.get(&file), self.files[file].facts) else {
            return false;
        };
        let is_new = |unit: usize| !old.contains(&Print::of(facts, Some(unit)));
        span.is_none_or(|span| units_within(facts, span).any(is_new))
    }

    /// The same for the function at a line, of any file.
    pub(super) fn touch_line(&self, path: &str, line: Option<u32>) -> bool {
        let Ok(file) = self.files.binary_search_by_key(&path, |file| file.path) else {
            return self.trees[0].text(path) != self.trees[1].text(path);
        };
        let facts = self.files[file].facts;
        self.touch(file, line.and_then(|line| facts.unit_at(line)).map(|it| facts.units[it].span))
    }
}
