//! Finds what a name refers to, in its own file and in others. A file's program is loaded when a
//! name first leads to it.

mod callers;
mod givers;
mod imports;
mod interface;
mod meaning;
mod members;
mod module;
mod names;

use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Place;
use super::catalogue::Catalogue;
use super::key::Key;
use crate::lang::ir::{Program, Term};
use crate::lang::{Interface, KeyList, Language};
pub(super) use callers::Callees;
pub(super) use givers::note_givers;
use imports::module_stem;
pub(super) use interface::interface_of;
pub(super) use meaning::{At, Meaning, Type};
pub(super) use module::Module;

/// A search among namesakes gives up past this many, which keeps it linear.
const MAX_CANDIDATES: usize = 64;

/// A pass over a project takes this many files at a time.
const BATCH_FILES: usize = 500;
/// Between batches, the loaded programs are dropped if they have more terms than this.
const MAX_LOADED_TERMS: u32 = 800_000;

/// One side of a change. A project that is not compared with another is the head.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Base,
    Head,
}

#[derive(Clone, Copy)]
pub(crate) struct Source<'p> {
    pub(crate) path: &'p str,
    pub(crate) language: &'static Language,
    pub(crate) interface: &'p Interface,
    /// None if both sides have this version of the file.
    pub(crate) only_in: Option<Side>,
}

/// Each key with a file that has it, sorted.
type Postings = OnceLock<Vec<(Key, u32)>>;

type Load<'p> = Box<dyn Fn(usize) -> Option<Program> + Send + Sync + 'p>;

pub(crate) struct Linker<'p> {
    /// Sorted by path.
    pub(crate) sources: Vec<Source<'p>>,
    pub(super) catalogue: &'p Catalogue,
    load: Load<'p>,
    modules: Vec<OnceLock<Option<Box<Module>>>>,
    definers: Postings,
    implementers: Postings,
    heirs: Postings,
    givers: OnceLock<HashSet<(u32, Key)>>,
}

impl<'p> Linker<'p> {
    /// `load` gives the program of the source at a place in the list, which is sorted by path.
    pub(crate) fn new(
        sources: Vec<Source<'p>>,
        catalogue: &'p Catalogue,
        load: impl Fn(usize) -> Option<Program> + Send + Sync + 'p,
    ) -> Self {
        Linker {
            modules: sources.iter().map(|_| OnceLock::new()).collect(),
            sources,
            catalogue,
            load: Box::new(load),
            definers: Postings::new(),
            implementers: Postings::new(),
            heirs: Postings::new(),
            givers: OnceLock::new(),
        }
    }

    /// A project of one file.
    pub(super) fn alone(
        module: Module,
        interface: &'p Interface,
        catalogue: &'p Catalogue,
    ) -> Self {
        let source = Source { path: "", language: module.language, interface, only_in: None };
        let linker = Linker::new(vec![source], catalogue, |_| None);
        Linker { modules: vec![Some(Box::new(module)).into()], ..linker }
    }

    pub(crate) fn view(&'p self, side: Side) -> View<'p> {
        View { linker: self, side }
    }

    /// Visits these files of the head a few at a time, so that memory does not grow with their number.
    pub(super) fn in_batches(&mut self, files: &[u32], mut visit: impl FnMut(View, &[u32])) {
        for batch in files.chunks(BATCH_FILES) {
            let loaded = self.modules.iter().filter_map(|it| it.get()?.as_ref());
            if loaded.map(|it| it.program.root().after()).sum::<u32>() > MAX_LOADED_TERMS {
                self.modules.par_iter_mut().for_each(|module| drop(module.take()));
            }
            visit(self.view(Side::Head), batch);
        }
    }
}

/// The files of one side.
#[derive(Clone, Copy)]
pub(crate) struct View<'p> {
    linker: &'p Linker<'p>,
    side: Side,
}

impl<'p> View<'p> {
    pub(crate) fn source(self, file: u32) -> &'p Source<'p> {
        &self.linker.sources[file as usize]
    }

    pub(crate) fn has(self, file: u32) -> bool {
        self.source(file).only_in.is_none_or(|side| side == self.side)
    }

    pub(crate) fn files(self) -> impl Iterator<Item = u32> {
        (0..self.linker.sources.len() as u32).filter(move |&file| self.has(file))
    }

    /// The functions of these files that read input, or may.
    pub(super) fn readers_in(self, files: &[u32]) -> Vec<At> {
        if self.linker.catalogue.has_own_input() {
            return self.functions_in(files, |_, _| true);
        }
        let of_file =
            |&file| self.source(file).interface.readers.iter().map(move |index| At { file, index });
        files.iter().flat_map(of_file).collect()
    }

    pub(super) fn may_have_routes(self, file: u32) -> bool {
        self.source(file).interface.has_routes || self.linker.catalogue.has_own_input()
    }

    /// None if the file cannot be read any more.
    pub(super) fn scope(self, file: u32) -> Option<Scope<'p>> {
        let linker = self.linker;
        let module = linker.modules[file as usize].get_or_init(|| {
            let program = (linker.load)(file as usize)?;
            Some(Box::new(Module::new(program, self.source(file).language, linker.catalogue)))
        });
        Some(Scope {
            view: self,
            file,
            module: module.as_deref()?,
            class: 0,
            depth: 0,
            is_remembering: false,
        })
    }

    /// The term at a place that an analysis has given.
    pub(super) fn term(self, at: At) -> Option<Term<'p>> {
        Some(self.scope(at.file)?.module.program.at(at.index))
    }

    /// Whether a function is a method, or a script that another may include.
    pub(super) fn has_object(self, function: At) -> bool {
        self.scope(function.file).is_some_and(|scope| match function.index {
            0 => scope.module.language.name_scope == crate::lang::NameScope::Project,
            index => scope.module.class_at(index) != 0,
        })
    }

    pub(super) fn place(self, at: At) -> Place {
        Place { path: self.source(at.file).path.into(), line: self.term(at).map_or(1, Term::line) }
    }

    /// The place in the list of this side's file at a path.
    pub(crate) fn file(self, path: &str) -> Option<u32> {
        let first = self.linker.sources.partition_point(|source| source.path < path) as u32;
        (first..self.linker.sources.len() as u32)
            .take(2)
            .find(|&file| self.has(file) && self.source(file).path == path)
    }

    fn functions_in(
        self,
        files: &[u32],
        is_wanted: impl Fn(&Module, Term) -> bool + Sync,
    ) -> Vec<At> {
        let of_file = |&file: &u32| {
            let module = self.scope(file).map(|scope| scope.module);
            let functions = module
                .into_iter()
                .flat_map(|module| module.functions.iter().map(move |it| (module, it.index)));
            let wanted =
                functions.filter(|&(module, index)| is_wanted(module, module.program.at(index)));
            wanted.map(move |(_, index)| At { file, index }).collect::<Vec<_>>()
        };
        files.par_iter().flat_map_iter(of_file).collect()
    }

    fn implementers(self, name: Key) -> &'p [(Key, u32)] {
        self.postings(&self.linker.implementers, |it| &it.implements, name)
    }

    fn postings(
        self,
        postings: &'p Postings,
        list: fn(&Interface) -> &KeyList,
        name: Key,
    ) -> &'p [(Key, u32)] {
        let postings = postings.get_or_init(|| {
            let sources = self.linker.sources.iter().zip(0..);
            let pairs = sources
                .flat_map(|(it, file)| list(it.interface).iter().map(move |key| (key, file)));
            let mut pairs: Vec<_> = pairs.collect();
            pairs.sort_unstable_by_key(|&(key, file)| u64::from(key) << 32 | u64::from(file));
            pairs
        });
        let start = postings.partition_point(|it| it.0 < name);
        &postings[start..][..postings[start..].partition_point(|it| it.0 == name)]
    }
}

/// A place from which names are looked up: a file, and perhaps a class in it.
#[derive(Clone, Copy)]
pub(super) struct Scope<'p> {
    pub(super) view: View<'p>,
    pub(super) file: u32,
    pub(super) module: &'p Module,
    pub(super) class: Key,
    /// How many declarations the look-up has followed.
    depth: u8,
    /// Whether it is part of a look-up whose result will be kept.
    is_remembering: bool,
}

impl<'p> Scope<'p> {
    /// Declarations can refer to each other in a circle.
    const MAX_DEPTH: u8 = 7;

    pub(super) fn at(self, term: Term) -> At {
        At { file: self.file, index: term.index }
    }

    pub(super) fn in_class(self, class: Key) -> Self {
        Scope { class, ..self }
    }

    pub(super) fn path(self) -> &'p str {
        self.view.source(self.file).path
    }

    /// The scope of a file, one declaration further.
    fn enter(self, file: u32) -> Option<Scope<'p>> {
        let scope = (self.depth < Self::MAX_DEPTH).then(|| self.view.scope(file))??;
        Some(Scope { depth: self.depth + 1, is_remembering: self.is_remembering, ..scope })
    }

    /// Those of the files that this one can refer to. There are none if there are too many.
    fn among(self, postings: &'p [(Key, u32)]) -> impl Iterator<Item = u32> + Clone {
        let few = if postings.len() <= MAX_CANDIDATES { postings } else { &[] };
        few.iter().map(|it| it.1).filter(move |&file| {
            self.view.has(file)
                && self.view.source(file).language.family == self.module.language.family
        })
    }

    /// The same, of the files that lie directly in a folder.
    fn in_folder(self, postings: &'p [(Key, u32)], folder: &str) -> impl Iterator<Item = u32> {
        let path = move |it: &(Key, u32)| self.view.source(it.1).path;
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below = &postings[postings.partition_point(|it| path(it) < prefix.as_str())..];
        let below = &below[..below.partition_point(|it| path(it).starts_with(&prefix))];
        self.among(below)
            .filter(move |&file| !self.view.source(file).path[prefix.len()..].contains('/'))
    }

    fn definers(self, name: Key) -> &'p [(Key, u32)] {
        self.view.postings(&self.view.linker.definers, |it| &it.defines, name)
    }

    fn implementers(self, name: Key) -> &'p [(Key, u32)] {
        self.view.implementers(name)
    }

    fn heirs(self, name: Key) -> &'p [(Key, u32)] {
        self.view.postings(&self.view.linker.heirs, |it| &it.extends, name)
    }
}
