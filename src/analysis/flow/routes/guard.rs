//! One guard of a route, with where it stands and what it asks.

use serde::{Deserialize, Serialize};

use crate::analysis::flow::Place;
use crate::analysis::flow::link::Scope;
use crate::code::lang::ir::{Op, Term};

/// The name of a check that has none of its own.
pub(super) const CHECK: &str = "a check at the top";
pub(super) const SEARCHED_TERMS: usize = 60;

/// Where a route gets a guard from.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub(crate) enum Holder {
    /// The call that declares the route.
    Route,
    /// A router or a group.
    Group,
    Handler,
    Class,
    /// One of the methods of a class that is itself the handler.
    Method,
}

/// Code that decides who may call a route, or that says that anyone may.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub(crate) struct Guard {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) last_line: u32,
    pub(crate) holder: Holder,
    /// Otherwise it is declared, as an annotation or middleware is.
    pub(crate) is_statement: bool,
    /// It stops forged requests, and does not decide who may call.
    pub(crate) is_for_writes: bool,
    /// Its name is a string that it compares or passes on, which may be a secret.
    pub(super) is_named_by_value: bool,
    /// A digest of the strings that it is given, such as roles, and of the fields that it tests.
    pub(super) wording: u64,
}

impl Guard {
    pub(super) fn new(scope: Scope, term: Term, name: &str) -> Guard {
        let is_rule = |it: &Term| it.is(Op::Text) || it.is(Op::Field) && term.is(Op::If);
        let texts = named(term).filter(is_rule).map(Term::name).filter(|text| *text != name);
        let lines = term.lines();
        Guard {
            name: name.into(),
            place: Place { path: scope.path().into(), line: *lines.start() },
            last_line: *lines.end(),
            holder: Holder::Route,
            is_statement: false,
            is_named_by_value: !term.is(Op::Text) && is_string_in(term, name),
            is_for_writes: scope.module.api().write_guard_words.matches(name),
            wording: crate::code::lang::ir::digest(texts.collect::<Vec<_>>()),
        }
    }

    /// None if it has no name that a report may show.
    pub(crate) fn public_name(&self) -> Option<&str> {
        self.name.split(':').next().filter(|name| !self.is_named_by_value && *name != CHECK)
    }

    /// Whether it asks the same of a caller, wherever it stands.
    pub(crate) fn is_like(&self, other: &Guard) -> bool {
        self.name == other.name && self.wording == other.wording
    }
}

pub(crate) fn is_string_in(code: Term, name: &str) -> bool {
    code.subtree().any(|it| it.text() == Some(name))
}

/// Each name once, in their order.
pub(super) fn names(guards: &[Guard]) -> Vec<String> {
    let is_first =
        |&(place, guard): &(usize, &Guard)| guards[..place].iter().all(|it| it.name != guard.name);
    guards.iter().enumerate().filter(is_first).map(|(_, guard)| guard.name.clone()).collect()
}

/// The terms of an expression that have a name, outside closures.
pub(super) fn named(term: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    let closure = term.subtree().take(SEARCHED_TERMS).find(|it| it.is(Op::Function));
    let outside = move |it: &Term| {
        closure.is_none_or(|closure| !(closure.index..closure.after()).contains(&it.index))
    };
    let has_name = |it: &Term| {
        matches!(it.op(), Op::Name | Op::Field | Op::Text | Op::Type | Op::Literal | Op::Import)
    };
    term.subtree().take(SEARCHED_TERMS).filter(outside).filter(has_name)
}
