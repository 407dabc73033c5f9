//! Finds and parses the source files that differ between two trees.
//!
//! Git is not asked for a diff: comparing the work tree would run the repository's filters.

use anyhow::Result;
use rayon::prelude::*;

use super::ChangeLoader;
use crate::analysis::project::load::{Wanted, load};
use crate::code::lang::{
    Count, FileFacts, {self},
};
use crate::code::source::{
    Entry, Role, Skip, Skipped, Tree, TreeScope, decode, {self},
};
use crate::gate::verdict::{
    Change, ChangedFile, Version, {self},
};
use crate::support::error::hinted;

/// A file that is too large to parse is still compared, so that it is named only if it changes.
const MAX_COMPARED_BYTES: u64 = 64 << 20;

/// One side of a file.
struct Side<'t> {
    entry: &'t Entry,
    facts: Result<FileFacts, Skip>,
    /// Why its path, its content or its library puts it out of scope.
    out_of_scope: Option<Skip>,
}

impl ChangeLoader<'_> {
    /// `libraries` gives the base's. It is called only if there may be something to judge.
    pub(super) fn change<'t>(
        &self,
        base: &'t Tree,
        head: &'t Tree,
        libraries: impl FnOnce() -> Result<Vec<String>>,
    ) -> Result<Change> {
        let scope = &self.scope.within(&[base, head]);
        let in_scope =
            |tree, entry| wanted(tree, entry).filter(|_| self.skip_by_path(scope, entry).is_none());
        let (gone, kept, added) = side_by_side(base, head);
        let deleted = gone.clone();
        let gone: Vec<_> = gone.into_iter().filter_map(|entry| in_scope(base, entry)).collect();
        let edit = |(old, new): (&'t Entry, &'t Entry)| {
            let is_listed = self.selection.includes_unchanged && self.is_asked(&new.path);
            // Ids settle most files, and cost less than roles, which cost less than reading.
            let may_differ = is_listed || old.blob().is_none() || old.blob() != new.blob();
            let (_, language) = may_differ.then(|| in_scope(head, new))??;
            (is_listed || !is_same(old, new, head)).then_some(((old, language), (new, language)))
        };
        let (originals, edited): (Vec<_>, Vec<_>) =
            kept.par_iter().copied().filter_map(edit).unzip();

        let unjudged = |&pair: &_| self.edited_out_of_scope(scope, [base, head], pair);
        let skipped = kept.par_iter().filter_map(unjudged).collect();
        let mut change = Change { skipped, ..Change::default() };
        let is_edited = |(old, new): &&(&Entry, &Entry)| {
            old != new && (old.blob().is_none() || old.blob() != new.blob())
        };
        let others = kept
            .iter()
            .filter(is_edited)
            .map(|it| it.1)
            .chain(added.iter().chain(&deleted).copied());
        let is_settings = |it: &&Entry| {
            source::settings_format(&it.path).is_some() && self.skip_by_path(scope, it).is_none()
        };
        let settings: Vec<_> = others.clone().filter(is_settings).collect();
        change.skipped.extend(others.filter_map(|it| self.changed_setup(scope, [base, head], it)));
        let added = self.added(scope, head, added, &gone, &mut change);
        self.read_templates(scope, &deleted, &settings, [base, head], &mut change);
        let has_asked =
            edited.iter().chain(&added).chain(&gone).any(|(entry, _)| self.is_asked(&entry.path))
                || change.templates.iter().any(|it| {
                    it.is_asked
                        && it
                            .before
                            .iter()
                            .map(|it| &it.facts)
                            .chain([&it.facts])
                            .any(|it| it.language().is_some())
                });
        let old_libraries = if has_asked { libraries()? } else { Vec::new() };
        let new_libraries = source::carried_over(&old_libraries, base, head);
        let old = |files| self.sides(scope, base, files, &old_libraries);
        let new = |files| self.sides(scope, head, files, &new_libraries);
        let mut pairs: Vec<_> = old(&originals).into_iter().map(Some).zip(new(&edited)).collect();
        pairs.extend(pair_renames(old(&gone), new(&added), head, &mut change));

        let sorted = pairs.into_par_iter().map(|(old, new)| self.sort_out(base, head, old, new));
        for outcome in sorted.collect::<Vec<_>>().into_iter().flatten() {
            match outcome {
                Sorted::Changed(file) => change.files.push(*file),
                Sorted::Skipped(skipped) => change.skipped.push(skipped),
                Sorted::Unreadable(skipped) => change.unreadable.push(skipped),
            }
        }
        change.files.sort_by(|a, b| a.path.cmp(&b.path));
        for list in [&mut change.skipped, &mut change.unreadable] {
            list.retain(|skipped| self.is_asked(&skipped.path));
            list.sort_by(|a, b| a.path.cmp(&b.path));
        }
        change.deleted.iter_mut().for_each(|it| it.text = base.text(&it.path).unwrap_or_default());

        Ok(change)
    }

    fn changed_setup(
        &self,
        scope: &TreeScope,
        trees: [&Tree; 2],
        entry: &Entry,
    ) -> Option<Skipped> {
        let path = &entry.path;
        let reason = source::setup_kind(path).filter(|_| source::by_name(path).is_none())?;
        let is_changed = || trees[0].text(path) != trees[1].text(path);
        (self.skip_by_path(scope, entry).is_none() && is_changed())
            .then(|| Skipped { path: path.clone(), reason })
    }

    /// A file of code that has changed, and that its path or its language keeps from being parsed.
    fn edited_out_of_scope(
        &self,
        scope: &TreeScope,
        [base, head]: [&Tree; 2],
        (old, new): (&Entry, &Entry),
    ) -> Option<Skipped> {
        if old == new || !self.is_asked(&new.path) {
            return None;
        }
        let named = |reason| Skipped { path: new.path.clone(), reason };
        if new.obstacle() == Some(&Skip::Submodule) {
            // The work tree does not say at which commit a submodule is.
            return new.submodule_commit.is_some().then(|| named(Skip::Submodule));
        }
        if old.blob().is_some() && old.blob() == new.blob() {
            return None;
        }
        let reason = match head.language_of(new) {
            Some(found) => self.skip_by_path(scope, new).or(found.err())?,
            // A script that has lost its first line.
            None if source::may_be_script(&new.path) && !is_same(old, new, head) => {
                base.language_of(old).map(|_| Skip::Language("unknown".into()))?
            }
            None => return None,
        };
        // A checkout may have other line ends than its commit.
        let has_same_text =
            || head.text(&new.path).is_some_and(|it| base.text(&old.path) == Some(it));
        (!is_same(old, new, head) && !has_same_text()).then(|| named(reason))
    }

    /// The new files to parse. Those that need no parsing to be left out are listed.
    fn added<'t>(
        &self,
        scope: &TreeScope,
        head: &Tree,
        entries: Vec<&'t Entry>,
        gone: &[Wanted],
        change: &mut Change,
    ) -> Vec<Wanted<'t>> {
        let by_stem: foldhash::HashMap<_, _> =
            gone.iter().map(|(entry, language)| (stem(&entry.path), *language)).collect();
        let mut added = Vec::new();
        for entry in entries {
            let found = head.language_of(entry);
            // Any of them may be a deleted file under a name that is out of scope.
            let language = match found {
                Some(Ok(_)) if gone.is_empty() && self.skip_by_path(scope, entry).is_some() => None,
                Some(Ok(language)) => Some(language),
                Some(Err(Skip::Language(_))) => None,
                _ => by_stem.get(stem(&entry.path)).copied(),
            };
            let is_code = found.is_some() || entry.obstacle() == Some(&Skip::Submodule);
            if let Some(language) = language {
                added.push((entry, language));
            } else if is_code {
                let reason = (self.skip_by_path(scope, entry))
                    .or(found.and_then(Result::err))
                    .unwrap_or(Skip::Submodule);
                change.skipped.push(Skipped { path: entry.path.clone(), reason });
            }
        }
        added
    }

    pub(super) fn is_asked(&self, path: &str) -> bool {
        self.selection.paths.holder(path).is_some()
    }

    pub(super) fn skip_by_path(&self, scope: &TreeScope, entry: &Entry) -> Option<Skip> {
        scope.skip_by_path(&entry.path, self.role_root(&entry.path))
    }

    fn sides<'t>(
        &self,
        scope: &TreeScope,
        tree: &Tree,
        files: &[Wanted<'t>],
        libraries: &[String],
    ) -> Vec<Side<'t>> {
        let side = |(&(entry, _), facts): (&Wanted<'t>, Result<FileFacts, Skip>)| {
            let by_content =
                || scope.skip_for(&entry.path, Role::of_content(&entry.path, facts.as_ref().ok()?));
            let by_name = wanted(tree, entry).is_none().then(|| Skip::Language("unknown".into()));
            let in_library = scope.skip_in(libraries, &entry.path, self.role_root(&entry.path));
            let out_of_scope =
                self.skip_by_path(scope, entry).or(by_name).or_else(by_content).or(in_library);
            Side { entry, facts, out_of_scope }
        };
        files.iter().zip(load(tree, files, self.cache)).map(side).collect()
    }

    /// Nothing for a file that needs no mention.
    fn sort_out(&self, base: &Tree, head: &Tree, old: Option<Side>, new: Side) -> Option<Sorted> {
        let entry = new.entry;
        let named = |reason| Skipped { path: entry.path.clone(), reason };
        let (old_bytes, bytes) = (old.as_ref().map(|old| base.read(old.entry)), head.read(entry));
        let old_text = old_bytes.iter().flatten().map(|bytes| decode(bytes)).next();
        let text = bytes.iter().map(|bytes| decode(bytes)).next();
        let old_obstacle = old.as_ref().and_then(|old| old.facts.as_ref().err());
        if let Some(reason @ (Skip::Unreadable(_) | Skip::NotInClone)) =
            old_obstacle.or(old_bytes.iter().find_map(|it| it.as_ref().err()))
        {
            return Some(Sorted::Unreadable(named(reason.clone())));
        }
        // A checkout may have other line ends than its commit.
        let stays = old.as_ref().is_some_and(|old| old.entry.path == entry.path);
        let is_unchanged = stays && text.is_some() && old_text == text;
        if is_unchanged && !self.selection.includes_unchanged {
            return None;
        }

        let was_in_gate = old.as_ref().is_some_and(Side::is_in_gate);
        if let Some(reason) = new.out_of_scope.as_ref().filter(|_| !was_in_gate) {
            let is_changed_code = !is_unchanged && head.language_of(entry).is_some();
            return is_changed_code.then(|| Sorted::Skipped(named(reason.clone())));
        }
        let facts = match new.facts {
            Ok(facts) => facts,
            Err(reason) => {
                let was_so = old_obstacle == Some(&reason) || !reason.is_failure();
                return Some(if was_so { Sorted::Skipped } else { Sorted::Unreadable }(named(
                    reason,
                )));
            }
        };
        // Code that comes into scope is new to the gate.
        let before = old.filter(Side::is_in_gate).and_then(Side::version);
        if is_mostly_unparsed(&facts)
            && !before.as_ref().is_some_and(|before| is_mostly_unparsed(&before.facts))
        {
            let line = facts.errors.map_or(1, |errors| errors.first_line);
            let cause = format!("most of it does not parse, from line {line}");
            return Some(Sorted::Unreadable(named(Skip::Unreadable(cause))));
        }
        let old_text = old_text.filter(|_| before.is_some()).unwrap_or_default();
        let text = text.unwrap_or_default();
        Some(Sorted::Changed(Box::new(ChangedFile {
            path: entry.path.clone(),
            facts,
            hunks: lang::hunks(&old_text, &text),
            before: before.map(|before| Version { text: old_text.into(), ..before }),
            text: text.into(),
            leaves_scope: new.out_of_scope,
            is_asked: self.is_asked(&entry.path),
        })))
    }
}

fn wanted<'t>(tree: &Tree, entry: &'t Entry) -> Option<Wanted<'t>> {
    Some((entry, tree.language_of(entry)?.ok()?))
}

enum Sorted {
    Changed(Box<ChangedFile>),
    Skipped(Skipped),
    Unreadable(Skipped),
}

impl Side<'_> {
    fn is_in_gate(&self) -> bool {
        self.facts.is_ok() && self.out_of_scope.is_none()
    }

    fn version(self) -> Option<Version> {
        Some(Version {
            path: self.entry.path.clone(),
            facts: self.facts.ok()?,
            text: String::new(),
        })
    }
}

/// The entries that only the base has, the pairs of one path, and those that only the head has.
/// A file that has become a symlink is gone, perhaps to where the link points.
fn side_by_side<'t>(
    base: &'t Tree,
    head: &'t Tree,
) -> (Vec<&'t Entry>, Vec<(&'t Entry, &'t Entry)>, Vec<&'t Entry>) {
    let (mut gone, mut kept, mut added) = (Vec::new(), Vec::new(), Vec::new());
    let mut olds = base.entries.iter().peekable();
    for new in &head.entries {
        gone.extend(std::iter::from_fn(|| olds.next_if(|old| old.path < new.path)));
        match olds.next_if(|old| old.path == new.path) {
            Some(old) if old.obstacle().is_none() && new.obstacle() == Some(&Skip::Symlink) => {
                gone.push(old);
                added.push(new);
            }
            Some(old) => kept.push((old, new)),
            None => added.push(new),
        }
    }
    gone.extend(olds);
    (gone, kept, added)
}

/// Each added file, with the deleted one that it continues. The other deleted ones go to `change`.
fn pair_renames<'t>(
    mut gone: Vec<Side<'t>>,
    added: Vec<Side<'t>>,
    head: &Tree,
    change: &mut Change,
) -> Vec<(Option<Side<'t>>, Side<'t>)> {
    fn parsed<'s>(sides: &'s [Side]) -> Vec<(&'s str, &'s FileFacts)> {
        sides.iter().filter_map(|it| Some((&*it.entry.path, it.facts.as_ref().ok()?))).collect()
    }
    // Code that comes from out of scope is new to the gate.
    gone.retain(|old| old.out_of_scope.is_none());
    let mut sources = verdict::renames(&parsed(&gone), &parsed(&added)).into_iter();
    let mut gone: Vec<_> = gone.into_iter().map(Some).collect();
    let pair = |new: Side<'t>| {
        let is_namesake = |old: &Side| {
            old.facts == new.facts
                && (crate::support::path::name_of(&old.entry.path)
                    == crate::support::path::name_of(&new.entry.path)
                    || is_same(old.entry, new.entry, head))
        };
        let source = match new.facts {
            Ok(_) => sources.next().flatten(),
            // It has no words to compare.
            Err(_) => gone.iter().position(|old| old.as_ref().is_some_and(is_namesake)),
        };
        (source.and_then(|place| gone[place].take()), new)
    };
    let pairs = added.into_iter().map(pair).collect();
    change.deleted = gone.into_iter().flatten().filter_map(Side::version).collect();
    pairs
}

/// Whether the content is known to be the same.
pub(super) fn is_same(old: &Entry, new: &Entry, head: &Tree) -> bool {
    match (old.blob(), new.blob()) {
        (Some(id), None) => head
            .read_up_to(new, MAX_COMPARED_BYTES)
            .is_ok_and(|content| new.identify(&content) == id),
        (old_id, new_id) => old_id == new_id && old.obstacle() == new.obstacle(),
    }
}

fn stem(path: &str) -> &str {
    let name = crate::support::path::name_of(path);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// Even in prose the parser finds a place for many tokens, so a third astray is most of a file.
fn is_mostly_unparsed(facts: &FileFacts) -> bool {
    facts.errors.is_some_and(|errors| errors.stray_tokens * 3 > facts.counts[Count::Tokens].max(24))
}

/// A gate that could not check must not pass.
pub(crate) fn require_readable(unreadable: &[Skipped]) -> Result<()> {
    const SHOWN: usize = 10;
    if unreadable.is_empty() {
        return Ok(());
    }
    let named = unreadable.iter().take(SHOWN).map(|it| format!("{} ({})", it.path, it.reason));
    let mut list: Vec<_> = named.collect();
    list.extend((unreadable.len() > SHOWN).then(|| format!("{} more", unreadable.len() - SHOWN)));
    let hint = match unreadable[0].reason == Skip::NotInClone {
        true => "git fetch --refetch --no-filter origin",
        false => "mend the file, or name it under `exclude` in riskrank.toml in an earlier change",
    };
    Err(hinted(format!("cannot judge this change: {}", list.join(", ")), hint))
}
