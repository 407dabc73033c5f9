//! Says which place of the head a place of the base has become.

use foldhash::HashMap;

use super::{Change, ChangedFile, Version};
use crate::analysis::flow::Place;
use crate::code::lang::Hunk;

/// A place, in terms that are the same on both sides of a change.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) enum Spot<'c> {
    /// An unchanged line, by its path and number in the head.
    Kept(&'c str, u32),
    /// The lines of one hunk, by its file's path in the head and its place among the hunks.
    Edited(&'c str, usize),
    /// A file that only the base has.
    Deleted,
}

pub(super) struct Spots<'c> {
    /// Each changed file, by its path in the base and by its path in the head.
    files: [HashMap<&'c str, &'c ChangedFile>; 2],
    deleted: HashMap<&'c str, &'c Version>,
}

impl<'c> Spots<'c> {
    pub(super) fn of(change: &'c Change) -> Self {
        let all = || change.files.iter().chain(&change.templates);
        let old = all().filter_map(|it| Some((&*it.before.as_ref()?.path, it)));
        Spots {
            files: [old.collect(), all().map(|it| (&*it.path, it)).collect()],
            deleted: change.deleted.iter().map(|it| (&*it.path, it)).collect(),
        }
    }

    /// The head's path for a path of the base.
    pub(super) fn path(&self, old: &'c str) -> &'c str {
        self.files[0].get(old).map_or(old, |file| &file.path)
    }

    pub(super) fn in_base(&self, Place { path, line }: &'c Place) -> Spot<'c> {
        match self.files[0].get(path.as_str()) {
            Some(file) => in_base(&file.path, &file.hunks, *line),
            None if self.deleted.contains_key(path.as_str()) => Spot::Deleted,
            None => Spot::Kept(path, *line),
        }
    }

    pub(super) fn in_head(&self, Place { path, line }: &'c Place) -> Spot<'c> {
        in_head(path, self.files[1].get(path.as_str()).map_or(&[], |it| &it.hunks), *line)
    }

    /// The head's line for a line of the base: the one as far into its hunk, or the next.
    pub(super) fn place(&self, old: &'c Place) -> Option<Place> {
        let (path, line) = match self.in_base(old) {
            Spot::Kept(path, line) => (path, line),
            Spot::Edited(path, hunk) => {
                let file = self.files[1][path];
                let Hunk { before, after } = &file.hunks[hunk];
                let offset = (old.line - before.start).min((after.len() as u32).saturating_sub(1));
                (path, file.facts.lines.min(after.start + offset))
            }
            Spot::Deleted => return None,
        };
        Some(Place { path: path.into(), line })
    }

    /// Whether one line of the base has become one other line.
    pub(super) fn is_rewritten(&self, old: &'c Place) -> bool {
        let Spot::Edited(path, hunk) = self.in_base(old) else { return false };
        let Hunk { before, after } = &self.files[1][path].hunks[hunk];
        before.len() == 1 && after.len() == 1
    }

    /// The text of a changed file of the base.
    pub(super) fn old_text(&self, path: &str) -> Option<&'c str> {
        let kept = self.files[0].get(path).and_then(|file| file.before.as_ref());
        Some(&kept.or(self.deleted.get(path).copied())?.text)
    }

    /// How often a name is written at a spot in the base, and in the head.
    pub(super) fn mentions(&self, spot: Spot, name: &str) -> [usize; 2] {
        match spot {
            Spot::Kept(..) => [1, 1],
            Spot::Deleted => [1, 0],
            Spot::Edited(path, hunk) => {
                let file = self.files[1][path];
                let Hunk { before, after } = &file.hunks[hunk];
                let old_text = file.before.as_ref().map_or("", |it| &it.text);
                [(old_text, before), (&file.text, after)].map(|(text, lines)| {
                    let lines = text.lines().skip(lines.start as usize - 1).take(lines.len());
                    lines.map(|line| line.matches(name).count()).sum()
                })
            }
        }
    }
}

/// `path` is the file's in the head.
pub(super) fn in_base<'c>(path: &'c str, hunks: &[Hunk], line: u32) -> Spot<'c> {
    let next = hunks.partition_point(|hunk| hunk.before.end <= line);
    match (hunks.get(next), hunks[..next].last()) {
        (Some(hunk), _) if hunk.before.start <= line => Spot::Edited(path, next),
        (_, Some(last)) => Spot::Kept(path, line - last.before.end + last.after.end),
        _ => Spot::Kept(path, line),
    }
}

pub(super) fn in_head<'c>(path: &'c str, hunks: &[Hunk], line: u32) -> Spot<'c> {
    let next = hunks.partition_point(|hunk| hunk.after.end <= line);
    match hunks.get(next) {
        Some(hunk) if hunk.after.start <= line => Spot::Edited(path, next),
        _ => Spot::Kept(path, line),
    }
}
