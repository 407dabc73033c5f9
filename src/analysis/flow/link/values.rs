//! What a name was given, in its function or wherever it is declared.

use super::{Meaning, Scope, Type};
use crate::code::lang::imports::Files;
use crate::code::lang::ir::{DEFAULT_EXPORT, Op, Term, last_segment};
use crate::support::path::folder_of;

/// A variable's declaration is looked for this far before its use, and from its function's start.
const SEARCHED_TERMS: usize = 1500;

/// A term, with the scope that it stands in.
pub(crate) type Placed<'p> = (Scope<'p>, Term<'p>);

impl<'p> Scope<'p> {
    /// The assignment, parameter or loop that binds a name in its own function.
    fn local_declaration(self, name: Term<'p>) -> Option<Term<'p>> {
        let function = self.module.function_at(name.index);
        if function.index == 0 || !name.is(Op::Name) {
            return None;
        }
        let binds = |it: &Term| {
            it.target().is_some_and(|it| it.is(Op::Name) && it.name_id() == name.name_id())
        };
        let before = (function.index..name.index).map(|index| name.at(index));
        let mut near = before.clone().rev().take(SEARCHED_TERMS).chain(before.take(SEARCHED_TERMS));
        near.find(|it| binds(it) && it.after() <= name.index)
    }

    fn declaration_in(self, file: u32, name: &str) -> Option<Placed<'p>> {
        let scope = self.enter(file)?;
        let index = *scope.module.bindings.get(&(0, scope.module.api().key(name)))?;
        Some((scope, scope.module.program.at(index)))
    }

    fn declaration_of_member(self, owner: Meaning, name: &str) -> Option<Placed<'p>> {
        let key = self.module.api().key(name);
        match owner.of {
            Type::Class(_) => self.field_in(owner, name),
            Type::Module(file) => self.declaration_in(file, name).or_else(|| {
                let whole = self.default_export(owner);
                (whole.of != owner.of).then(|| self.declaration_of_member(whole, name))?
            }),
            Type::Package(file) => {
                let mut files = self.in_folder(self.definers(key), folder_of(self.view.path(file)));
                self.declaration_in(files.next()?, name)
            }
            Type::Object(at) => {
                let (scope, object) = self.view.open(at)?;
                Some((scope, object.children_of(Op::Keyed).find(|it| it.name() == name)?))
            }
            _ => None,
        }
    }

    /// The assignment, parameter, loop or key that a name or a field stands for.
    pub(crate) fn declaration_of(self, term: Term<'p>) -> Option<Placed<'p>> {
        let name = term.name();
        match term.op() {
            Op::Name | Op::Type => {
                let own = || {
                    self.field_in(self.this(), name).filter(|_| self.semantics().has_implicit_this)
                };
                let shared = || {
                    let package = Meaning::of(Type::Package(self.file));
                    self.semantics()
                        .shares_variables
                        .then(|| self.declaration_of_member(package, name))?
                };
                let imported = || {
                    let mut paths = self.module.whole_imports.iter().take(super::MAX_CANDIDATES);
                    paths.find_map(|&path| {
                        self.declaration_of_member(self.import(term.at(path).name()), name)
                    })
                };
                let local = self.local_declaration(term).map(|it| (self, it));
                local
                    .or_else(own)
                    .or_else(|| self.declaration_in(self.file, name))
                    .or_else(shared)
                    .or_else(imported)
            }
            Op::Field => self.declaration_of_member(self.meaning_of(term.object()?), name),
            Op::Import => match self.import(name).of {
                Type::Module(file) if self.folder_module().is_some() => {
                    self.declaration_in(file, DEFAULT_EXPORT)
                }
                _ => {
                    let owner = self.import((self.module.language.imports.owner)(name)?);
                    self.declaration_of_member(owner, last_segment(name))
                }
            },
            _ => None,
        }
    }

    /// The expression that it was given. That of a loop's variable is the collection.
    pub(crate) fn value_of(self, term: Term<'p>) -> Option<Placed<'p>> {
        let (scope, declaration) = self.declaration_of(term)?;
        let assigned =
            declaration.as_assign().filter(|it| !it.target.is(Op::List)).map(|it| it.value);
        let value = assigned
            .or(declaration.keyed_value())
            .or(declaration.as_each().map(|it| it.collection))?;
        // In `exports.a = a`, the value is found again as the declaration.
        let is_itself = scope.file == self.file && value.index == term.index;
        (!is_itself && !value.is(Op::Other)).then_some((scope, value))
    }

    /// As `constant`, for an expression that may use the variables of its function.
    pub(crate) fn meaning_of(self, term: Term<'p>) -> Meaning {
        let inner = Scope { depth: self.depth + 1, ..self };
        if self.depth >= Self::MAX_DEPTH {
            return Meaning::UNKNOWN;
        }
        if let Some(declaration) = self.local_declaration(term) {
            let given = declaration.as_assign().map(|it| inner.meaning_of(it.value));
            return self.declared_type(declaration).with_value(given.unwrap_or_default());
        }
        match term.op() {
            Op::Field if term.as_import().is_none() => {
                let owner = term.object().map(|it| inner.meaning_of(it)).unwrap_or_default();
                self.member(owner, term.name(), None)
            }
            Op::Call if term.receiver().is_some() => {
                let found = term.callee().map(|it| self.result(inner.meaning_of(it)));
                found.and_then(Meaning::known).unwrap_or_else(|| self.constant(term))
            }
            _ => self.constant(term),
        }
    }
}
