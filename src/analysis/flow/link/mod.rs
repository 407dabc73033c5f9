//! Finds what a name refers to, in its own file and in others. A file's program is loaded when a
//! name first leads to it.

mod callers;
mod givers;
mod implementations;
mod imports;
mod interface;
mod meaning;
mod members;
mod module;
mod names;
mod reads;
mod templates;
mod values;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) use callers::{Callee, Callees};
use foldhash::HashSet;
pub(super) use givers::note_givers;
use imports::module_stem;
pub(super) use interface::interface_of;
pub(super) use meaning::{At, Meaning, Type};
pub(super) use module::Module;
use rayon::prelude::*;
pub(super) use reads::Reads;
use reads::{Answers, Question};
use strum::VariantArray;
use templates::{helpers_in, template_keys};
pub(super) use values::Placed;

use super::Place;
use super::catalogue::Catalogue;
use super::key::Key;
use crate::code::lang::ir::{Program, Term};
use crate::code::lang::{Interface, Language, Semantics};

/// A search among namesakes gives up past this many, which keeps it linear.
const MAX_CANDIDATES: usize = 64;

/// A pass over a project takes this many files at a time.
const BATCH_FILES: usize = 500;
/// Between batches, the loaded programs are dropped if they have more terms than this.
const MAX_LOADED_TERMS: u32 = 800_000;

#[derive(Clone, Copy)]
pub(crate) struct Source<'p> {
    pub(crate) path: &'p str,
    pub(crate) language: &'static Language,
    pub(crate) interface: &'p Interface,
}

/// The lists of names by which files are found.
#[derive(Clone, Copy, VariantArray)]
enum List {
    Defines,
    Implements,
    Extends,
}

impl List {
    fn of(self, Source { path, interface, .. }: Source<'_>) -> impl Iterator<Item = Key> {
        let is_found_by_path = interface.is_template && matches!(self, List::Defines);
        let own = match self {
            List::Defines => &interface.defines,
            List::Implements => &interface.implements,
            List::Extends => &interface.extends,
        };
        own.iter().chain(if is_found_by_path { template_keys(path) } else { Vec::new() })
    }
}

/// Each key with a file that has it, sorted.
type Postings = OnceLock<Vec<(Key, u32)>>;

type Load<'p> = Box<dyn Fn(usize) -> Option<Program> + Send + Sync + 'p>;

pub(crate) struct Linker<'p> {
    /// Sorted by path.
    sources: Vec<Source<'p>>,
    pub(super) catalogue: &'p Catalogue,
    load: Load<'p>,
    modules: Vec<OnceLock<Option<Box<Module>>>>,
    postings: [Postings; List::VARIANTS.len()],
    givers: OnceLock<HashSet<(u32, Key)>>,
    /// None unless analyses record what they read.
    answers: Option<Answers>,
    has_lost_a_file: AtomicBool,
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
            postings: Default::default(),
            givers: OnceLock::new(),
            answers: None,
            has_lost_a_file: AtomicBool::new(false),
        }
    }

    /// Makes analyses record what they read, so that a memo can keep their results.
    pub(crate) fn recording(self) -> Self {
        Linker { answers: Some(Answers::of(self.view())), ..self }
    }

    /// A project of one file.
    pub(super) fn alone(
        module: Module,
        interface: &'p Interface,
        catalogue: &'p Catalogue,
    ) -> Self {
        let source = Source { path: "", language: module.language, interface };
        let linker = Linker::new(vec![source], catalogue, |_| None);
        Linker { modules: vec![Some(Box::new(module)).into()], ..linker }
    }

    pub(crate) fn view(&'p self) -> View<'p> {
        View { linker: self, reads: None }
    }

    /// Visits these files a few at a time, so that memory does not grow with their number.
    pub(super) fn in_batches(&mut self, files: &[u32], mut visit: impl FnMut(View, &[u32])) {
        for batch in files.chunks(BATCH_FILES) {
            let loaded = self.modules.iter().filter_map(|it| it.get()?.as_ref());
            if loaded.map(|it| it.program.root().after()).sum::<u32>() > MAX_LOADED_TERMS {
                self.modules.par_iter_mut().for_each(|module| drop(module.take()));
            }
            visit(self.view(), batch);
        }
    }
}

/// The way to a project's files. Each look-up here is noted as a [`Question`].
#[derive(Clone, Copy)]
pub(crate) struct View<'p> {
    linker: &'p Linker<'p>,
    reads: Option<&'p Reads>,
}

impl<'p> View<'p> {
    /// The same, but it notes its look-ups in `reads` if the linker records.
    pub(super) fn noting(self, reads: &'p Reads) -> View<'p> {
        View { reads: self.linker.answers.is_some().then_some(reads), ..self }
    }

    fn ask(self, question: Question) {
        self.reads.into_iter().for_each(|reads| reads.add(&[question.id()]));
    }

    pub(super) fn answers(self) -> Option<&'p Answers> {
        self.linker.answers.as_ref()
    }

    /// Whether each program that was wanted could be loaded.
    pub(super) fn is_whole(self) -> bool {
        !self.linker.has_lost_a_file.load(Ordering::Relaxed)
    }

    /// This and the family are part of whichever answer led to the file.
    pub(super) fn path(self, file: u32) -> &'p str {
        self.linker.sources[file as usize].path
    }

    fn family(self, file: u32) -> &'static str {
        self.linker.sources[file as usize].language.family
    }

    fn interface(self, file: u32) -> &'p Interface {
        self.ask(Question::File(self.path(file)));
        self.linker.sources[file as usize].interface
    }

    pub(super) fn files(self) -> impl Iterator<Item = u32> {
        0..self.linker.sources.len() as u32
    }

    pub(super) fn files_with_readers(self) -> Vec<u32> {
        let any_may = self.linker.catalogue.has_own_input();
        self.files()
            .filter(|&it| any_may || self.interface(it).readers.iter().next().is_some())
            .collect()
    }

    /// The functions of a file that read input, or may.
    pub(super) fn readers_in(self, file: u32) -> Vec<At> {
        match self.linker.catalogue.has_own_input() {
            true => self.functions_in(file, |_, _| true),
            false => self.interface(file).readers.iter().map(|index| At { file, index }).collect(),
        }
    }

    /// The files with a function that may show a page, or text that is not escaped.
    pub(super) fn files_with_views(self) -> Vec<u32> {
        self.files().filter(|&it| self.interface(it).views.iter().next().is_some()).collect()
    }

    pub(super) fn views_in(self, file: u32) -> Vec<At> {
        self.interface(file).views.iter().map(|index| At { file, index }).collect()
    }

    pub(super) fn is_template(self, file: u32) -> bool {
        self.linker.sources[file as usize].interface.is_template
    }

    /// How many files import a web framework.
    pub(super) fn web_files(self) -> usize {
        self.linker.sources.iter().filter(|it| it.interface.imports_framework).count()
    }

    pub(super) fn may_have_routes(self, file: u32) -> bool {
        let (catalogue, language) =
            (self.linker.catalogue, self.linker.sources[file as usize].language);
        self.interface(file).has_routes
            || catalogue.has_own_input()
            || super::routes::is_known_by_path(catalogue.api(language), language, self.path(file))
    }

    /// None if the file cannot be read any more.
    pub(super) fn scope(self, file: u32) -> Option<Scope<'p>> {
        self.ask(Question::File(self.path(file)));
        let linker = self.linker;
        let module = linker.modules[file as usize].get_or_init(|| {
            let program = (linker.load)(file as usize);
            linker.has_lost_a_file.fetch_or(program.is_none(), Ordering::Relaxed);
            Some(Box::new(Module::new(
                program?,
                linker.sources[file as usize].language,
                linker.catalogue,
            )))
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

    /// The same, with the scope that it stands in.
    pub(super) fn open(self, at: At) -> Option<(Scope<'p>, Term<'p>)> {
        let scope = self.scope(at.file)?;
        Some((scope.in_class(scope.module.class_at(at.index)), scope.module.program.at(at.index)))
    }

    pub(super) fn place(self, at: At) -> Place {
        Place { path: self.path(at.file).into(), line: self.term(at).map_or(1, Term::line) }
    }

    /// The place in the list of the file at a path.
    pub(crate) fn file(self, path: &str) -> Option<u32> {
        self.ask(Question::File(path));
        self.linker
            .sources
            .binary_search_by(|source| source.path.cmp(path))
            .ok()
            .map(|it| it as u32)
    }

    /// The files whose path has this start, which ends in `/` or `.`.
    fn files_from(self, start: &str) -> impl Iterator<Item = u32> {
        self.ask(Question::Start(start));
        let first = self.linker.sources.partition_point(|source| source.path < start) as u32;
        (first..self.linker.sources.len() as u32)
            .take_while(move |&it| self.path(it).starts_with(start))
    }

    fn functions_in(self, file: u32, is_wanted: impl Fn(&Module, Term) -> bool) -> Vec<At> {
        let Some(Scope { module, .. }) = self.scope(file) else { return Vec::new() };
        let wanted =
            module.functions.iter().filter(|it| is_wanted(module, module.program.at(it.index)));
        wanted.map(|it| At { file, index: it.index }).collect()
    }

    fn holders(self, list: List, name: Key) -> &'p [(Key, u32)] {
        self.ask(Question::Holders(list, name));
        let postings = self.linker.postings[list as usize].get_or_init(|| {
            let sources = self.linker.sources.iter().zip(0..);
            let pairs = sources.flat_map(|(it, file)| list.of(*it).map(move |key| (key, file)));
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
    const MAX_DEPTH: u8 = 10;

    pub(super) fn at(self, term: Term) -> At {
        At { file: self.file, index: term.index }
    }

    pub(super) fn in_class(self, class: Key) -> Self {
        Scope { class, ..self }
    }

    pub(super) fn semantics(self) -> &'static Semantics {
        &self.module.language.semantics
    }

    pub(super) fn path(self) -> &'p str {
        self.view.path(self.file)
    }

    /// The scope of a file, one declaration further.
    fn enter(self, file: u32) -> Option<Scope<'p>> {
        let scope = (self.depth < Self::MAX_DEPTH).then(|| self.view.scope(file))??;
        Some(Scope { depth: self.depth + 1, is_remembering: self.is_remembering, ..scope })
    }

    /// Those of the files that this one can refer to. There are none if there are too many.
    fn among(self, postings: &'p [(Key, u32)]) -> impl Iterator<Item = u32> + Clone {
        let few = if postings.len() <= MAX_CANDIDATES { postings } else { &[] };
        few.iter()
            .map(|it| it.1)
            .filter(move |&it| self.view.family(it) == self.module.language.family)
    }

    /// The same, of the files that lie directly in a folder.
    fn in_folder(self, postings: &'p [(Key, u32)], folder: &str) -> impl Iterator<Item = u32> {
        let path = move |it: &(Key, u32)| self.view.path(it.1);
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below = &postings[postings.partition_point(|it| path(it) < prefix.as_str())..];
        let below = &below[..below.partition_point(|it| path(it).starts_with(&prefix))];
        self.among(below).filter(move |&file| !self.view.path(file)[prefix.len()..].contains('/'))
    }

    fn definers(self, name: Key) -> &'p [(Key, u32)] {
        self.view.holders(List::Defines, name)
    }

    fn implementers(self, name: Key) -> &'p [(Key, u32)] {
        self.view.holders(List::Implements, name)
    }

    fn heirs(self, name: Key) -> &'p [(Key, u32)] {
        self.view.holders(List::Extends, name)
    }
}
