//! Keeps in memory only as much of each file as a command needs, and the rest in the cache.

use crate::analysis::metrics::Measured;
use crate::analysis::project::load::{load_anchors, load_one, load_program};
use crate::analysis::project::{File, Project};
use crate::analysis::settle::Anchors;
use crate::code::lang::ir::Program;
use crate::code::lang::{FileFacts, Language};
use crate::code::source::{Asked, Entry, Scope, Tree};
use crate::support::cache::Cache;

/// How much of each file's facts stays in memory.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Held {
    Totals,
    /// Each unit too, without its words.
    Units,
    /// For a run without a cache.
    Everything,
}

#[derive(Clone, Copy)]
pub(super) struct Memory<'s> {
    tree: &'s Tree<'s>,
    cache: &'s Cache,
    held: Held,
    /// Whether files are loaded with what CK's metrics need.
    has_members: bool,
}

impl<'s> Memory<'s> {
    pub(super) fn new(tree: &'s Tree, cache: &'s Cache, wanted: Held, has_members: bool) -> Self {
        Memory {
            tree,
            cache,
            held: if cache.is_on() { wanted } else { Held::Everything },
            has_members,
        }
    }

    /// Also gives what `read` makes of each file's whole facts.
    pub(super) fn load<R: Send>(
        self,
        scope: &Scope,
        asked: &Asked,
        read: impl Fn(&str, &FileFacts) -> Option<R> + Sync,
    ) -> (Project<Measured>, Vec<R>) {
        let keep = |path: &str, mut measured: Measured| {
            let (reading, facts) = (read(path, &measured.facts), &mut measured.facts);
            if self.held == Held::Totals {
                facts.units = Vec::new();
            }
            if self.held != Held::Everything {
                facts.forget_code();
            }
            (measured, reading)
        };
        let plain = |path: &str, facts| keep(path, Measured::without_members(facts));
        let project = match self.has_members {
            true => Project::load_as(self.tree, scope, asked, self.cache, keep),
            false => Project::load_as(self.tree, scope, asked, self.cache, plain),
        };
        let (count, mut readings) = (project.files.len(), Vec::with_capacity(project.files.len()));
        let project = project.map(|(measured, reading)| {
            readings.extend(reading);
            measured
        });
        readings.truncate(count);
        (project, readings)
    }

    /// None if the file holds all its facts.
    fn place_of(self, path: &str) -> Option<(&'s Entry, &'static Language)> {
        let entry = self.tree.entry(path).filter(|_| self.held != Held::Everything)?;
        Some((entry, self.tree.linked_language(entry)?))
    }

    /// A file's whole facts. None if it holds them itself, or has changed since.
    pub(super) fn facts(self, file: &File<Measured>) -> Option<FileFacts> {
        let (entry, language) = self.place_of(&file.path)?;
        let again: FileFacts = match self.has_members {
            true => load_one::<Measured>(self.tree, entry, language, self.cache)
                .map(|it| *it.facts)
                .ok()?,
            false => load_one(self.tree, entry, language, self.cache).ok()?,
        };
        (again.interface == file.facts.facts.interface).then_some(again)
    }

    /// The same, by path.
    pub(super) fn facts_at(self, files: &[File<Measured>], path: &str) -> Option<FileFacts> {
        self.facts(file_at(files, path)?)
    }

    /// `files` are sorted by path, and need not have this one.
    pub(super) fn anchors(self, files: &[File<Measured>], path: &str) -> Option<Anchors> {
        let Some(file) = file_at(files, path) else {
            return load_anchors(self.tree, path, self.cache);
        };
        Some(Anchors::of_code(self.facts(file).as_ref().unwrap_or(&file.facts.facts)))
    }

    pub(super) fn program(self, file: &File<Measured>) -> Option<Program> {
        let Some((entry, language)) = self.place_of(&file.path) else {
            return file.facts.facts.program.unpack();
        };
        let load =
            if self.has_members { load_program::<Measured> } else { load_program::<FileFacts> };
        let packed = load(self.tree, entry, language, self.cache).ok()?;
        let own = &file.facts.facts;
        (packed.digest(&own.extension) == own.interface.code).then(|| packed.unpack())?
    }
}

fn file_at<'f>(files: &'f [File<Measured>], path: &str) -> Option<&'f File<Measured>> {
    files.binary_search_by(|it| it.path.as_str().cmp(path)).ok().map(|it| &files[it])
}
