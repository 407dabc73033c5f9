//! One file's program, with tables of what it declares.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::meaning::Meaning;
use crate::analysis::flow::catalogue::api::{Input, Suggestion};
use crate::analysis::flow::catalogue::entry::Sink;
use crate::analysis::flow::catalogue::{Api, Catalogue, Sense};
use crate::analysis::flow::key::Key;
use crate::code::lang::Language;
use crate::code::lang::ir::{Assign, DEFAULT_EXPORT, Op, Program, Term, is_qualified, segments};

/// A named function, or the code outside all of them.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub(crate) index: u32,
    /// The name of the class that holds it.
    pub(crate) class: Key,
}

pub(crate) struct Module {
    pub(crate) program: Program,
    pub(crate) language: &'static Language,
    api: Arc<Api>,
    /// For each of the program's names.
    keys: Vec<Key>,
    /// In source order, so the script comes first.
    pub(crate) functions: Vec<Function>,
    /// Each function's class, name and index, sorted.
    by_name: Vec<(Key, Key, u32)>,
    pub(super) classes: HashMap<Key, u32>,
    /// The index of each class and of each of its parents, sorted. A class may have many members.
    parents: Vec<(u32, u32)>,
    /// By class and name: the assignment or parameter that tells most about a field, or about a
    /// variable outside classes.
    pub(super) bindings: HashMap<(Key, Key), u32>,
    /// The imports that bring every name of a module.
    pub(super) whole_imports: Vec<u32>,
    /// The imports that are bound to a name of the file's own choice.
    pub(super) aliases: Vec<u32>,
    /// For each name, what its words suggest of a call.
    suggestions: Vec<OnceLock<Suggestion>>,
    senses: Vec<OnceLock<Sense>>,
    /// By the address of a sink's entry, whether that applies in this file.
    sinks: Mutex<HashMap<usize, bool>>,
    /// What each name means outside functions, and what was read to find that.
    pub(super) globals: Vec<OnceLock<(Meaning, Box<[u32]>)>>,
}

/// Where the walk over the declarations is.
#[derive(Clone, Copy, Default)]
struct Place {
    class: Key,
    in_function: bool,
    in_constructor: bool,
}

impl Module {
    pub(crate) fn new(
        program: Program,
        language: &'static Language,
        catalogue: &Catalogue,
    ) -> Self {
        let api = catalogue.api(language);
        let keys: Vec<_> = program.names().map(|name| api.key(name)).collect();
        let mut module = Module {
            program: Program::default(),
            language,
            api: Arc::clone(api),
            globals: keys.iter().map(|_| Default::default()).collect(),
            suggestions: keys.iter().map(|_| OnceLock::new()).collect(),
            senses: keys.iter().map(|_| OnceLock::new()).collect(),
            aliases: Vec::new(),
            sinks: Mutex::default(),
            keys,
            functions: vec![Function { index: 0, class: 0 }],
            by_name: Vec::new(),
            classes: HashMap::default(),
            parents: Vec::new(),
            bindings: HashMap::default(),
            whole_imports: Vec::new(),
        };
        let mut open: Vec<(u32, Place)> = Vec::new();
        for term in program.root().subtree() {
            if matches!(term.op(), Op::Class | Op::Function | Op::Assign) {
                while open.pop_if(|(end, _)| *end <= term.index).is_some() {}
                let place = open.last().map_or(Place::default(), |&(_, place)| place);
                open.extend(
                    module.declare(&program, term, place).map(|inner| (term.after(), inner)),
                );
            }
        }
        module.by_name.sort_unstable();
        Module { program, ..module }
    }

    /// Gives the place inside the term, if that is another.
    fn declare(&mut self, program: &Program, term: Term, place: Place) -> Option<Place> {
        let name = self.key(term);
        if term.is(Op::Class) {
            self.parents.extend(term.children_of(Op::Type).map(|it| (term.index, it.index)));
        }
        match term.op() {
            Op::Class if name != 0 => {
                // A method may be declared apart from its type, which is the part that has no function.
                let is_whole = term.children_of(Op::Function).next().is_none();
                let known = self.classes.entry(name).or_insert(term.index);
                *known = if is_whole { term.index } else { *known };
                Some(Place { class: name, ..Place::default() })
            }
            Op::Function if name != 0 => {
                self.functions.push(Function { index: term.index, class: place.class });
                self.by_name.push((place.class, name, term.index));
                let in_constructor = term.is_constructor();
                for parameter in term.parameters().filter(|_| in_constructor) {
                    let field = self.api.key(self.language.semantics.bare(parameter.name()));
                    self.bind(program, (place.class, field), parameter.term);
                }
                Some(Place { in_function: true, in_constructor, ..place })
            }
            Op::Assign => {
                self.declare_assigned(program, term.as_assign()?, place);
                None
            }
            _ => None,
        }
    }

    fn declare_assigned(&mut self, program: &Program, assign: Assign, place: Place) {
        let Assign { term: assignment, target, value } = assign;
        let is_import = || value.comes_from_import();
        let is_visible =
            || !place.in_function || self.language.semantics.imports_in_functions && is_import();
        let class = if place.in_function { 0 } else { place.class };
        let is_renamed = value.is(Op::Field) && value.name_id() != target.name_id() && is_import();
        if is_renamed || value.is(Op::Import) && self.language.imports_modules() {
            self.aliases.push(value.index);
        }
        match target.op() {
            Op::Name if assign.whole_import().is_some() => self.whole_imports.push(value.index),
            Op::Name if is_visible() => self.bind(program, (class, self.key(target)), assignment),
            Op::List if is_visible() => {
                for name in target.children().filter_map(Term::keyed_value) {
                    self.bind(program, (class, self.key(name)), assignment);
                }
            }
            // Outside a constructor, a constant is a field's value only for a while.
            Op::Field if target.is_own_field() && (place.in_constructor || value.is_call()) => {
                self.bind(program, (place.class, self.key(target)), assignment);
            }
            _ => {}
        }
    }

    fn bind(&mut self, program: &Program, name: (Key, Key), declaration: Term) {
        let tells = |declaration: Term| {
            let value = declaration.as_assign().map(|it| it.value);
            declaration.written_type().is_some()
                || value.is_some_and(|value| !matches!(value.op(), Op::Other | Op::Literal))
        };
        let known = self.bindings.entry(name).or_insert(declaration.index);
        if *known != declaration.index && !tells(program.at(*known)) && tells(declaration) {
            *known = declaration.index;
        }
    }

    pub(crate) fn api(&self) -> &Api {
        &self.api
    }

    pub(crate) fn key(&self, term: Term) -> Key {
        self.keys[term.name_id() as usize]
    }

    pub(crate) fn key_at(&self, index: u32) -> Key {
        self.key(self.program.at(index))
    }

    /// For each name, whether it may stand for a source, a sink or a route in this file.
    pub(crate) fn notable_names(&self) -> Vec<bool> {
        let mut mentioned: foldhash::HashSet<_> = self.keys.iter().copied().collect();
        for path in
            self.program.root().subtree().filter(|it| matches!(it.op(), Op::Import | Op::Type))
        {
            if is_qualified(path.name()) {
                mentioned.extend(segments(path.name()).map(|part| self.api.key(part)));
            }
        }
        self.keys.iter().map(|&key| self.api.is_notable(key, &mentioned)).collect()
    }

    pub(crate) fn suggestion(&self, name: Term) -> Suggestion {
        *self.suggestions[name.name_id() as usize]
            .get_or_init(|| self.api.suggestion(name.last_name()))
    }

    /// What the words of a term's name say of access. A qualified name goes by its end.
    pub(crate) fn sense(&self, term: Term) -> Sense {
        let is_path = matches!(term.op(), Op::Import | Op::Type);
        match is_path && is_qualified(term.name()) {
            true => self.api.sense(term.last_name()),
            false => {
                *self.senses[term.name_id() as usize].get_or_init(|| self.api.sense(term.name()))
            }
        }
    }

    /// Whether one of its classes extends one whose fields or parameters a framework fills.
    pub(crate) fn has_setter_input(&self) -> bool {
        let mut parents = self.parents.iter().map(|it| self.program.at(it.1));
        parents.any(|it| {
            let class = self.api.class_named(self.api.key(it.last_name()));
            self.api.get(class).setters.or(self.api.input_of_methods(class)).is_some()
        })
    }

    pub(super) fn parents_of(&self, class: Term) -> impl Iterator<Item = Term<'_>> {
        let (index, start) = (class.index, self.parents.partition_point(|it| it.0 < class.index));
        let found = self.parents[start..].iter().take_while(move |it| it.0 == index);
        found.map(|it| self.program.at(it.1))
    }

    pub(crate) fn functions_named(&self, class: Key, name: Key) -> impl Iterator<Item = Term<'_>> {
        let start = self.by_name.partition_point(|it| (it.0, it.1) < (class, name));
        let found =
            self.by_name[start..].iter().take_while(move |it| (it.0, it.1) == (class, name));
        found.map(|it| self.program.at(it.2))
    }

    /// The classes that have functions. Zero stands for none.
    pub(super) fn owners(&self) -> impl Iterator<Item = Key> {
        let firsts = std::iter::successors(self.by_name.first(), |last| {
            self.by_name.get(self.by_name.partition_point(|it| it.0 <= last.0))
        });
        firsts.map(|it| it.0)
    }

    /// An answer about the whole file for one of the catalogue's sinks, which is worked out once.
    pub(crate) fn remembers(&self, sink: &Sink, find: impl FnOnce() -> bool) -> bool {
        let mut known = self.sinks.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(std::ptr::from_ref(sink).addr()).or_insert_with(find)
    }

    pub(crate) fn has_any(&self, is_wanted: impl Fn(&Key) -> bool) -> bool {
        self.keys.iter().any(is_wanted)
    }

    /// What the string that starts the file says of the parameters of a function that it does not call itself.
    pub(crate) fn directed_input(&self, function: Term) -> Option<Input> {
        let [of_file, own] = [self.program.root(), function].map(|it| it.body()?.head()?.text());
        let is_called = || {
            let mut callees = self.program.root().subtree().filter_map(Term::callee);
            callees.any(|it| it.is(Op::Name) && it.name_id() == function.name_id())
        };
        let (_, input) = self.api.directives.iter().find(|(names, _)| {
            own.is_some_and(|it| names.has(it))
                || of_file.is_some_and(|it| names.has(it)) && function.has_name() && !is_called()
        })?;
        Some(*input)
    }

    pub(crate) fn has_field(&self, class: Key, name: Key) -> bool {
        class != 0 && self.bindings.contains_key(&(class, name))
    }

    /// The class of the function at this index, or of the last one that starts before it.
    pub(crate) fn class_at(&self, index: u32) -> Key {
        self.functions[self.functions.partition_point(|it| it.index <= index) - 1].class
    }

    /// The innermost named function around a term, or else the script.
    pub(crate) fn function_at(&self, index: u32) -> Term<'_> {
        let before = &self.functions[..self.functions.partition_point(|it| it.index <= index)];
        let mut functions = before.iter().rev().map(|it| self.program.at(it.index));
        functions.find(|it| index < it.after()).unwrap_or(self.program.root())
    }

    /// In no order.
    pub(crate) fn all_classes(&self) -> impl Iterator<Item = Term<'_>> {
        self.classes.values().map(|&index| self.program.at(index))
    }

    pub(crate) fn class_named(&self, name: Key) -> Option<Term<'_>> {
        self.classes.get(&name).map(|&index| self.program.at(index))
    }

    /// Whether the module gives this function to those who import it without a name.
    pub(crate) fn is_default_export(&self, function: Term) -> bool {
        let exported = self.bindings.get(&(0, self.api.key(DEFAULT_EXPORT)));
        let value = exported.and_then(|&index| self.program.at(index).as_assign());
        value.is_some_and(|it| it.value.name_id() == function.name_id() && function.has_name())
    }
}
