//! Both sides of a change, as facts.

use rayon::prelude::*;

use crate::code::lang::{FileFacts, Hunk, Span};
use crate::code::source::{Skip, Skipped};
use crate::config::Relaxation;
use crate::scoring::features::change::Edit;
use crate::scoring::model::FileRef;

/// A file as the base has it.
pub(crate) struct Version {
    pub(crate) path: String,
    pub(crate) facts: FileFacts,
    pub(crate) text: String,
}

pub(crate) struct ChangedFile {
    pub(crate) path: String,
    pub(crate) facts: FileFacts,
    pub(crate) text: String,
    pub(crate) before: Option<Version>,
    pub(crate) hunks: Vec<Hunk>,
    /// Why it would be left out, if the change had not made it so.
    pub(crate) leaves_scope: Option<Skip>,
    /// The others get no verdict, and only show where code came from.
    pub(crate) is_asked: bool,
}

impl ChangedFile {
    /// Both sides are scored at the old path, so that a rename alters nothing.
    pub(crate) fn scored_path(&self) -> &str {
        self.before.as_ref().map_or(&self.path, |before| &before.path)
    }

    pub(super) fn after(&self) -> FileRef<'_> {
        FileRef { path: &self.path, scored_as: self.scored_path(), facts: &self.facts }
    }

    pub(super) fn edit(&self) -> Edit {
        let before = self.before.as_ref().and_then(|before| before.facts.program.unpack());
        Edit::new(self.facts.language(), [before, self.facts.program.unpack()])
    }

    pub(crate) fn previous_path(&self) -> Option<&str> {
        Some(self.scored_path()).filter(|path| *path != self.path)
    }

    /// The lines that the change wrote.
    pub(crate) fn changed_lines(&self) -> Vec<Span> {
        let written = self.hunks.iter().map(|hunk| &hunk.after).filter(|lines| !lines.is_empty());
        written.map(|lines| Span { start: lines.start, end: lines.end - 1 }).collect()
    }

    pub(crate) fn lines_added(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.after.len()).sum()
    }

    pub(crate) fn lines_removed(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.before.len()).sum()
    }
}

#[derive(Default)]
pub(crate) struct Change {
    /// Sorted by path.
    pub(crate) files: Vec<ChangedFile>,
    pub(crate) deleted: Vec<Version>,
    /// Sorted by path. A deleted one has no text, and one of an engine that is not read has no facts.
    pub(crate) templates: Vec<ChangedFile>,
    /// Each other file of code that is new or has changed, with the reason why it is not judged.
    pub(crate) skipped: Vec<Skipped>,
    /// Files that the gate must judge and cannot.
    pub(crate) unreadable: Vec<Skipped>,
    /// How many source files of the base a partial clone lacks. Scores are worked out without them.
    pub(crate) lacking_in_base: usize,
    /// The head's config as text, and how it is laxer than the base's.
    pub(crate) relaxed_config: (String, Vec<Relaxation>),
}

impl Change {
    pub(super) fn place_of(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub(super) fn file(&self, path: &str) -> Option<&ChangedFile> {
        Some(&self.files[self.place_of(path)?])
    }

    pub(super) fn template(&self, path: &str) -> Option<&ChangedFile> {
        let place = self.templates.binary_search_by(|file| file.path.as_str().cmp(path));
        Some(&self.templates[place.ok()?])
    }

    pub(super) fn old_versions(&self) -> impl Iterator<Item = &Version> {
        self.files.iter().filter_map(|file| file.before.as_ref()).chain(&self.deleted)
    }

    /// One for each changed file, and then for each deleted one.
    pub(super) fn edits(&self) -> Vec<Edit> {
        let deletion = |Version { facts, .. }: &Version| {
            Edit::new(facts.language(), [facts.program.unpack(), None])
        };
        self.files
            .par_iter()
            .map(ChangedFile::edit)
            .chain(self.deleted.par_iter().map(deletion))
            .collect()
    }

    /// The base's side of the edit at a place among those.
    pub(super) fn old_version(&self, edit: usize) -> Option<&Version> {
        match edit.checked_sub(self.files.len()) {
            Some(deleted) => self.deleted.get(deleted),
            None => self.files[edit].before.as_ref(),
        }
    }
}
