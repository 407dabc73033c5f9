//! One guard of a route, with where it stands and what it asks.

use serde::{Deserialize, Serialize};

use crate::analysis::flow::Place;
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::link::Scope;
use crate::code::lang::ir::{Op, Term};

/// The name of a check that has none of its own.
pub(super) const CHECK: &str = "a check in its code";
pub(super) const SEARCHED_TERMS: usize = 60;
/// So many words of a rule are kept as the names of ids that it may check.
const MAX_WORDS: usize = 16;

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
    /// A rule or a filter of the whole application.
    Site,
}

/// What a guard asks of a request, the least first.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) enum Demand {
    /// Middleware has a name that says nothing, and that another file may give a meaning.
    Unknown,
    /// It stops forged requests, and does not decide who may call.
    Origin,
    Login,
    Permission,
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
    pub(crate) demand: Demand,
    /// Otherwise it may let a request through that has no login. An opening that is sure lifts the
    /// guards of its class, its group and its application.
    pub(crate) is_sure: bool,
    /// That of the least role or permission which it takes, if its words show one.
    pub(crate) rank: u8,
    /// The names of the ids that it checks against the caller.
    pub(super) ties: Vec<String>,
    /// Patterns of the only addresses that it is for, and of those that it lets pass.
    pub(super) only: Vec<String>,
    pub(super) except: Vec<String>,
    /// Its name stands for middleware that another file may list.
    pub(super) is_alias: bool,
    /// It comes from a rule by address, which no code of the application can skip.
    pub(super) is_rule: bool,
    /// It is made only of some callers, and so shows nothing of a login.
    pub(super) is_optional: bool,
    /// Its name is a string that it compares or passes on, which may be a secret.
    pub(super) is_named_by_value: bool,
    /// A digest of the strings that it is given, such as roles, and of the fields that it tests.
    pub(super) wording: u64,
}

impl Guard {
    pub(super) fn new(scope: Scope, term: Term, name: &str) -> Guard {
        Guard::of_parts(scope, &[term], name)
    }

    /// A call in a chain, of which only its own name and arguments say anything.
    pub(super) fn chained(scope: Scope, call: Term) -> Guard {
        let (line, arguments) =
            (call.callee().unwrap_or(call).line(), Vec::from_iter(call.arguments()));
        let guard = Guard::of_parts(scope, &arguments, call.last_name());
        Guard {
            place: Place { line, ..guard.place },
            last_line: guard.last_line.max(line),
            ..guard
        }
    }

    fn of_parts(scope: Scope, parts: &[Term], name: &str) -> Guard {
        let (api, sense) = (scope.module.api(), scope.module.api().sense(name));
        let terms = || parts.iter().flat_map(|&it| named(it));
        let is_test = parts.iter().any(|it| it.is(Op::If));
        let is_asked = |it: &Term| {
            it.is(Op::Text)
                || it.is(Op::Field) && (is_test || !it.name().contains(char::is_lowercase))
        };
        let asked: Vec<_> =
            terms().filter(is_asked).map(Term::name).filter(|text| *text != name).collect();
        let rules = || terms().filter_map(Term::text);
        let is_login =
            |it: &str| api.sense(it).has(Word::Challenge) && !api.sense(it).has(Word::Right);
        let demand = match () {
            _ if sense.has(Word::Forgery) => Demand::Origin,
            _ if rules().next().is_some() && rules().all(is_login) => Demand::Login,
            _ if sense.has(Word::Right)
                || terms().any(|it| scope.module.sense(it).has(Word::Right)) =>
            {
                Demand::Permission
            }
            _ => Demand::Login,
        };
        let words = rules().flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let words =
            words.filter(|it| !it.is_empty() && demand == Demand::Permission).take(MAX_WORDS);
        let ranks = parts
            .iter()
            .map(|&it| rank_in(scope, it))
            .filter(|&it| it != 0 && demand == Demand::Permission);
        let lines = || parts.iter().map(|it| it.lines());
        Guard {
            name: name.into(),
            place: Place {
                path: scope.path().into(),
                line: lines().map(|it| *it.start()).min().unwrap_or(0),
            },
            last_line: lines().map(|it| *it.end()).max().unwrap_or(0),
            holder: Holder::Route,
            is_statement: false,
            is_named_by_value: parts.iter().any(|&it| !it.is(Op::Text) && is_string_in(it, name)),
            demand,
            is_sure: !sense.has(Word::Partial),
            rank: ranks.min().unwrap_or(0),
            ties: words.map(super::survey::plain).collect(),
            only: Vec::new(),
            except: Vec::new(),
            is_alias: false,
            is_rule: false,
            is_optional: false,
            wording: crate::code::lang::ir::digest(asked),
        }
    }

    /// Whether it decides who may call.
    pub(crate) fn is_about_caller(&self) -> bool {
        self.demand >= Demand::Login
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

/// The rank of the roles or permissions that some code names: the least of several, unless it asks for all.
pub(super) fn rank_in(scope: Scope, code: Term) -> u8 {
    let api = scope.module.api();
    let of_text = |text: &str| {
        let ranks = text
            .split([',', '\'', '"', '|'])
            .filter(|it| it.len() < 60)
            .map(|it| api.sense(it).rank)
            .filter(|&it| it != 0);
        if text.contains(" and ") || text.contains("&&") { ranks.max() } else { ranks.min() }
    };
    let rank = |term: Term| {
        let (sense, is_constant) =
            (scope.module.sense(term), !term.name().contains(char::is_lowercase));
        match term.op() {
            Op::Text => of_text(term.name()),
            _ => Some(sense.rank).filter(|&it| {
                it != 0
                    && (is_constant || sense.ends(Word::Superior) || sense.starts(Word::Superior))
            }),
        }
    };
    named(code).filter_map(rank).min().unwrap_or(0)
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
