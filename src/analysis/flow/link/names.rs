//! What a name, a type or a constant expression means in a scope.

use super::{Meaning, Reads, Scope, Type};
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::key::Key;
use crate::code::lang::NameScope;
use crate::code::lang::ir::{Assign, Op, Takes, Term, segments};
use crate::support::path::{folder_of, shared_start};

impl<'p> Scope<'p> {
    /// A name that is no variable of the function at hand. `arguments` is for a call.
    pub(crate) fn name(self, name: Term, arguments: Option<usize>) -> Meaning {
        if self.class != 0 && self.semantics().has_implicit_this {
            let is_class = arguments.is_none()
                && name.name().starts_with(char::is_uppercase)
                && !self.module.has_field(self.class, self.module.key(name));
            let own =
                (!is_class).then(|| self.member_of_class(self.this(), name.name(), arguments));
            if let Some(found) = own.flatten() {
                return found;
            }
        }
        self.global(name)
    }

    fn global(self, name: Term) -> Meaning {
        self.remembered(name, |scope| scope.find_global(name.name()))
    }

    /// A look-up inside one that will be kept uses none that are kept, so none waits for itself.
    fn remembered(self, name: Term, find: impl FnOnce(Scope) -> Meaning) -> Meaning {
        if self.is_remembering {
            return find(self.in_class(0));
        }
        let (meaning, reads) = self.module.globals[name.name_id() as usize].get_or_init(|| {
            let reads = Reads::default();
            let view = self.view.noting(&reads);
            let meaning = find(Scope { view, class: 0, depth: 0, is_remembering: true, ..self });
            (meaning, reads.distinct().into())
        });
        self.view.reads.into_iter().for_each(|all| all.add(reads));
        *meaning
    }

    /// A class or a function that a string names.
    pub(crate) fn named(self, name: &str) -> Meaning {
        self.in_class(0).find_global(name)
    }

    /// The same, of a name that may say which of several namespaces it is in.
    pub(crate) fn qualified(self, name: &str) -> Meaning {
        let parts: Vec<_> = segments(name).collect();
        let by_folders = || {
            let fit = |file: &u32| {
                let folders = folder_of(self.view.path(*file)).rsplit('/');
                folders
                    .zip(parts.iter().rev().skip(1))
                    .take_while(|it| it.0.eq_ignore_ascii_case(it.1))
                    .count()
            };
            let last = parts.last()?;
            let best = self
                .among(self.definers(self.module.api().key(last)))
                .max_by_key(fit)
                .filter(|it| fit(it) > 0)?;
            self.enter(best)?.declared(last, None)
        };
        by_folders().unwrap_or_else(|| self.named(parts.last().unwrap_or(&"")))
    }

    /// The value that a variable outside functions is first given.
    pub(crate) fn initialiser(self, name: Term) -> Option<Term<'p>> {
        let declaration =
            self.module.bindings.get(&(0, self.module.key(name))).filter(|_| name.is(Op::Name))?;
        Some(self.module.program.at(*declaration).as_assign()?.value)
    }

    fn find_global(self, name: &str) -> Meaning {
        let (api, language) = (self.module.api(), self.module.language);
        let key = api.key(name);
        let built_in = api.member(SymbolId::ROOT, key);
        if self.semantics().has_sigil(name) && built_in != SymbolId::NONE {
            return Meaning::library(built_in);
        }
        let near = || match language.name_scope {
            NameScope::File => None,
            _ => self.in_package(folder_of(self.path()), name),
        };
        let imported = || {
            let mut paths = self.module.whole_imports.iter().take(super::MAX_CANDIDATES);
            paths.find_map(|&path| {
                let found =
                    self.enter(self.file)?.import_member(self.module.program.at(path).name(), name);
                found.known().filter(|it| *it != Meaning::of(Type::Library))
            })
        };
        let anywhere = || {
            let definers = self
                .among(self.definers(key))
                .filter(|_| language.name_scope == NameScope::Project);
            let nearest =
                definers.max_by_key(|&file| shared_start(self.path(), self.view.path(file)));
            self.enter(nearest?)?.declared(name, None)
        };
        match self.declared(name, None).or_else(near).or_else(imported).or_else(anywhere) {
            // A project may bring its own copy of a function that the catalogue knows.
            Some(found) if language.name_scope == NameScope::Project => {
                Meaning { symbol: found.symbol.or(|| built_in), ..found }
            }
            Some(found) => found,
            None if language.name_scope == NameScope::File => Meaning::library(built_in),
            None => Meaning::library(built_in.or(|| api.class_named(key))),
        }
    }

    pub(super) fn in_package(self, folder: &str, name: &str) -> Option<Meaning> {
        let mut files = self.in_folder(self.definers(self.module.api().key(name)), folder);
        self.enter(files.next()?)?.declared(name, None)
    }

    /// What this file, or this class of it, declares under a name.
    pub(super) fn declared(self, name: &str, arguments: Option<usize>) -> Option<Meaning> {
        let key = self.module.api().key(name);
        let function =
            || self.best_overload(self.module.functions_named(self.class, key), arguments);
        // Where case does not count, `request()` is still not the class `Request`.
        let is_alike = |other: &str| {
            other.starts_with(char::is_uppercase) == name.starts_with(char::is_uppercase)
        };
        let class = self.module.class_named(key).filter(|it| {
            (self.class == 0 || self.semantics().has_implicit_this && arguments.is_none())
                && (is_alike(it.name()) || it.name().starts_with(char::is_lowercase))
        });
        let class = || class.map(|it| self.class(it));
        let bound = || {
            let declaration =
                self.module.program.at(*self.module.bindings.get(&(self.class, key))?);
            let target = declaration.target().filter(|it| it.is(Op::Name) && self.class == 0);
            if target.is_some_and(|it| !is_alike(it.name())) {
                return None;
            }
            let inner = self.enter(self.file).map(|it| it.in_class(self.class));
            Some(inner.map_or(Meaning::UNKNOWN, |it| it.bound(declaration, key)))
        };
        match arguments.is_some() || self.class == 0 {
            true => function().or_else(class).or_else(bound),
            false => bound().or_else(function).or_else(class),
        }
    }

    /// Of those that take so many arguments, the first that has a body and takes most text.
    pub(super) fn best_overload(
        self,
        functions: impl Iterator<Item = Term<'p>>,
        arguments: Option<usize>,
    ) -> Option<Meaning> {
        let misfit = |function: &Term| {
            let parameters = || function.parameters();
            let takes_more = parameters().any(|parameter| parameter.takes() != Takes::One);
            let gap = arguments.map_or(0, |count| count.abs_diff(parameters().count()));
            let types = parameters().filter_map(|parameter| parameter.term.written_type());
            let not_text = types.filter(|it| !it.name().eq_ignore_ascii_case("string")).count();
            (if takes_more { gap.min(1) } else { gap * 2 }, function.body().is_none(), not_text)
        };
        let mut functions = functions.take(super::MAX_CANDIDATES).peekable();
        let first = functions.next()?;
        let best = match functions.peek() {
            Some(_) => std::iter::once(first).chain(functions).min_by_key(misfit)?,
            None => first,
        };
        Some(Meaning::of(Type::Function(self.at(best))))
    }

    /// What an assignment or a parameter gives to one of the names that it binds.
    fn bound(self, declaration: Term<'p>, name: Key) -> Meaning {
        let declared = self.declared_type(declaration);
        let Some(Assign { target, value, .. }) = declaration.as_assign() else {
            return declared;
        };
        // `exports.a = a` and `this.a = a` say nothing by themselves.
        if value.is(Op::Name) && self.module.key(value) == name {
            return declared.or(self.in_class(0).import_named(value));
        }
        let is_wanted =
            |part: &Term| part.keyed_value().is_some_and(|it| self.module.key(it) == name);
        match target.children().find(is_wanted).filter(|_| target.is(Op::List)) {
            Some(part) => self.member(self.constant(value), part.name(), None),
            None => {
                let given = self.constant(value);
                let meaning = declared.made_by(value, given).with_value(given);
                let is_made = value.is_call()
                    || value.is(Op::Index)
                    || value.is_map()
                    || value.name().starts_with('/');
                Meaning {
                    definition: is_made.then(|| self.at(value)).or(meaning.definition),
                    ..meaning
                }
            }
        }
    }

    fn import_named(self, name: Term) -> Meaning {
        self.initialiser(name)
            .filter(|it| !it.is(Op::Name))
            .map_or(Meaning::UNKNOWN, |it| self.constant(it))
    }

    /// The meaning of an expression that uses no variable of a function.
    pub(crate) fn constant(self, term: Term<'p>) -> Meaning {
        let of = |part: Option<Term<'p>>| part.map_or(Meaning::UNKNOWN, |it| self.constant(it));
        match term.op() {
            Op::Text => Meaning { text: Some(self.at(term)), ..Meaning::UNKNOWN },
            Op::Join => Meaning { text: of(term.head()).text, ..Meaning::UNKNOWN },
            Op::Name => self.by_convention(self.name(term, None), term),
            Op::This => self.this(),
            Op::Import => self.import(term.name()),
            Op::Function => Meaning::of(Type::Function(self.at(term))),
            Op::Class => self.class(term),
            Op::List => self.literal(term),
            Op::Or | Op::Assign => of(term.children().last()),
            Op::Field => match term.as_import() {
                Some(import) => self.import_member(import.path, term.name()),
                None => self.by_convention(self.member(of(term.object()), term.name(), None), term),
            },
            Op::Call | Op::New => {
                let callee = of(term.callee());
                let any = term.callee().filter(|it| it.is(Op::Field)).map(|it| self.module.key(it));
                let symbol = callee.symbol.or(|| self.module.api().on_any(any.unwrap_or(0)));
                match term
                    .first_argument()
                    .filter(|_| self.module.api().get(symbol).effect == Effect::Wraps)
                {
                    Some(wrapped) => self.constant(wrapped),
                    None => self.result(Meaning { symbol, ..callee }),
                }
            }
            _ => Meaning::UNKNOWN,
        }
    }

    pub(crate) fn literal(self, list: Term) -> Meaning {
        match list.has_name() {
            true => self.type_named(list),
            false if list.is_map() => Meaning::of(Type::Object(self.at(list))),
            false => Meaning::UNKNOWN,
        }
    }

    /// Adds the type that a variable or a field of this name usually has, unless another is shown.
    pub(crate) fn by_convention(self, meaning: Meaning, name: Term) -> Meaning {
        match meaning.of {
            Type::Library | Type::Scalar | Type::Function(_) => meaning,
            _ => {
                let symbol =
                    meaning.symbol.or(|| self.module.api().convention(self.module.key(name)));
                Meaning { symbol, ..meaning }
            }
        }
    }

    pub(crate) fn this(self) -> Meaning {
        match self.module.class_named(self.class) {
            // A method may be declared in another file than its type.
            Some(part) if self.semantics().declares_methods_apart => self
                .in_package(folder_of(self.path()), part.name())
                .unwrap_or_else(|| self.class(part)),
            Some(class) => self.class(class),
            None => Meaning::of(Type::Module(self.file)),
        }
    }

    fn class(self, class: Term<'p>) -> Meaning {
        Meaning::of(Type::Class(self.at(class)))
    }

    /// The type that a declaration, a parameter, a cast or a function's result has, if it has one.
    pub(crate) fn declared_type(self, owner: Term) -> Meaning {
        let Some(written) = owner.written_type() else { return Meaning::UNKNOWN };
        let meaning = self.type_named(written);
        let holds_scalars =
            || written.written_type().is_some_and(|it| self.type_named(it).of == Type::Scalar);
        let is_scalar = match meaning.of {
            Type::Class(_) => self.is_scalar(meaning),
            Type::Unknown | Type::Library => holds_scalars(),
            of => of == Type::Scalar,
        };
        match is_scalar {
            true if (self.semantics().converts_to_type)(owner) => Meaning::of(Type::Scalar),
            true => Meaning::of(Type::ClaimedScalar),
            false => meaning,
        }
    }

    /// The term that a name, a field or a type stands for, with its scope. Any other stands for itself.
    pub(crate) fn defined(self, term: Term<'p>, meaning: Meaning) -> (Scope<'p>, Term<'p>) {
        let at = meaning
            .definition
            .or(meaning.text)
            .filter(|_| matches!(term.op(), Op::Name | Op::Field | Op::Type));
        at.and_then(|at| self.view.open(at)).unwrap_or((self, term))
    }

    pub(super) fn type_named(self, written: Term) -> Meaning {
        let find = |scope: Scope| {
            let mut parts = segments(written.name());
            let owner = scope.declared(parts.next().unwrap_or(""), None);
            // A namespace is no class, though one may have its name.
            let is_in_namespace =
                scope.semantics().namespace_separator.is_some_and(|it| written.name().contains(it));
            match owner.filter(|it| !(is_in_namespace && matches!(it.of, Type::Class(_)))) {
                Some(owner) => parts.fold(owner, |owner, part| {
                    scope.member(owner, part, None).or(Meaning::of(Type::Library))
                }),
                None => scope.import(written.name()),
            }
        };
        let separates = |it| it == '.' || Some(it) == self.semantics().namespace_separator;
        let is_plain = !written.name().contains(separates);
        let found = if is_plain { self.global(written) } else { self.remembered(written, find) };
        match found.of {
            _ if self.module.api().get(found.symbol).is_scalar => Meaning::of(Type::Scalar),
            // Where types are enforced, one that is not found is still no other.
            Type::Unknown if (self.semantics().enforces_type)(written.name()) => {
                Meaning::of(Type::Library)
            }
            Type::Module(_) => self.default_export(found),
            // An alias, as of `Annotated[Service, Depends()]`, stands for its first argument.
            Type::Unknown => {
                let alias = found.definition.and_then(|at| self.view.open(at));
                let aliased =
                    alias.and_then(|(scope, term)| Some(scope.constant(term.as_index()?.key?)));
                Meaning { definition: found.definition, ..aliased.unwrap_or(found) }
            }
            _ => found,
        }
    }
}

impl Meaning {
    /// A declared type gives way to the library's class of which the value is made.
    pub(crate) fn made_by(self, term: Term, value: Meaning) -> Meaning {
        Meaning {
            symbol: if term.is(Op::New) { value.symbol.or(|| self.symbol) } else { self.symbol },
            ..self
        }
    }

    /// A declared type, refined by the value that is assigned.
    pub(crate) fn with_value(self, value: Meaning) -> Meaning {
        match (self.of, value.of) {
            (Type::Scalar | Type::ClaimedScalar, _) => self,
            (_, Type::Class(_) | Type::Function(_)) => value.or(self),
            _ => Meaning { symbol: self.symbol.or(|| value.symbol), ..self.or(value) },
        }
    }
}
