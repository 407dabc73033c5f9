//! Which calls and names are defences.

use std::ops::Range;

use foldhash::HashSet;

use super::catalogue::{Api, Effect, SymbolId};
use super::kind::Kinds;
use super::link::{Type, View};
use crate::code::lang::ir::{Call, Term};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Defence {
    /// It decides who may go on.
    Guard,
    /// It makes a value harmless.
    Sanitiser,
    /// It tests a value.
    Check,
}

/// The names of the defences that some lines call.
#[derive(Default)]
pub(crate) struct Defences<'p> {
    direct: HashSet<&'p str>,
    /// Those that a function of the project calls for them.
    through_helpers: HashSet<&'p str>,
}

impl<'p> Defences<'p> {
    pub(crate) fn on(view: View<'p>, path: &str, lines: &Range<u32>) -> Defences<'p> {
        let Some(scope) = view.file(path).and_then(|file| view.scope(file)) else {
            return Defences::default();
        };
        let callees = |code: Term<'p>| code.subtree().filter_map(Term::as_call).map(|it| it.callee);
        let defence = |it: Term<'p>| scope.module.api().defence_called(it).map(|_| it.last_name());
        let own = callees(scope.module.program.root()).filter(|it| lines.contains(&it.line()));
        let helper = |callee: Term<'p>| match scope
            .in_class(scope.module.class_at(callee.index))
            .constant(callee)
            .of
        {
            Type::Function(at) => view.term(at),
            _ => None,
        };
        let helped = own.clone().filter_map(helper).flat_map(callees);
        Defences {
            direct: own.filter_map(defence).collect(),
            through_helpers: helped.filter_map(defence).collect(),
        }
    }

    /// Whether some are gone, and a helper that was not called before now calls each of those.
    pub(crate) fn are_handed_over(&self, later: &Defences) -> bool {
        let mut lost = self.direct.iter().filter(|it| !later.direct.contains(*it)).peekable();
        lost.peek().is_some()
            && lost
                .all(|it| later.through_helpers.contains(it) && !self.through_helpers.contains(it))
    }
}

// These go by a call or a name alone, without following imports.
impl Api {
    pub(super) fn symbol_of(&self, callee: Term) -> SymbolId {
        let name = self.key(callee.last_name());
        match callee.object() {
            None => self.member(SymbolId::ROOT, name),
            Some(receiver) => {
                let owner = self.key(receiver.last_name());
                let owner = (self.member(SymbolId::ROOT, owner))
                    .or(|| self.class_named(owner))
                    .or(|| self.convention(owner));
                self.member(owner, name).or(|| self.on_any(name))
            }
        }
    }

    /// The kind of defence that a call of this is.
    pub(crate) fn defence_called(&self, callee: Term) -> Option<Defence> {
        let name = callee.last_name();
        match self.get(self.symbol_of(callee)).effect {
            _ if self.is_guard(name) => Some(Defence::Guard),
            Effect::Clears(_) | Effect::Escapes(..) => Some(Defence::Sanitiser),
            Effect::Checks(..) | Effect::Asserts => Some(Defence::Check),
            _ if self.cleared_by_name(name) != Kinds::NONE => Some(Defence::Sanitiser),
            _ => self.check_words.matches(name).then_some(Defence::Check),
        }
    }

    /// Whether a call of this is made for some kinds of injection, unlike a conversion or a hash.
    pub(crate) fn escapes(&self, callee: Term) -> bool {
        let kinds = match self.get(self.symbol_of(callee)).effect {
            Effect::Clears(kinds) | Effect::Escapes(kinds, _) => kinds,
            _ => self.cleared_by_name(callee.last_name()),
        };
        kinds != Kinds::NONE && kinds != Kinds::ALL
    }

    pub(super) fn compares(&self, callee: Term) -> bool {
        matches!(self.get(self.symbol_of(callee)).effect, Effect::Checks(..))
    }

    pub(crate) fn is_sink(&self, callee: Term) -> bool {
        self.sinks_of(self.symbol_of(callee)).any(|it| !it.stores && it.kind.is_injection())
    }

    /// Whether a statement only writes to a log.
    pub(crate) fn logs(&self, statement: Term) -> bool {
        let Some(Call { callee, .. }) = statement.as_plain_call() else {
            return false;
        };
        let logger = callee.object().unwrap_or(callee);
        let name = logger.last_name().trim_start_matches(|it: char| !it.is_alphanumeric());
        self.loggers.iter().any(|it| it.has(name))
            && !self.exits(callee)
            && self.defence_called(callee).is_none()
    }

    pub(crate) fn exits(&self, callee: Term) -> bool {
        self.get(self.symbol_of(callee)).effect == Effect::Exits
    }

    /// Whether a call of this name declares a route or a group of them.
    pub(crate) fn declares_route(&self, name: &str) -> bool {
        self.routes_list(|it| &it.calls, name) || self.routes_list(|it| &it.groups, name)
    }

    /// Without its receiver, `add` is far more often a collection's than a router's.
    pub(crate) fn adds_middleware(&self, name: &str) -> bool {
        !name.eq_ignore_ascii_case("add") && self.routes_list(|it| &it.middleware, name)
    }

    /// Whether what a call of this name is given applies to several routes.
    pub(crate) fn covers_routes(&self, name: &str) -> bool {
        self.adds_middleware(name) || self.routes_list(|it| &it.groups, name)
    }
}
