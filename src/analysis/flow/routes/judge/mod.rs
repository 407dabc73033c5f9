//! Says whether middleware or an annotation is a guard: by its code where the project has that,
//! and otherwise by its name.

mod holders;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::guard::{CHECK, Demand, Guard, SEARCHED_TERMS, named, rank_in};
use super::guards::{Guards, push};
use super::statement::guard_in;
use super::survey::{self, Certainty, Survey};
use crate::analysis::flow::catalogue::{Sense, Word};
use crate::analysis::flow::link::{At, Meaning, Scope, Type, View};
use crate::code::lang::ir::{Op, Term};

/// A variable that holds middleware is followed through this many others.
const MAX_ALIASES: usize = 4;

/// It reads the code of each guard once.
#[derive(Default)]
pub(super) struct Judge {
    surveys: RefCell<HashMap<At, Option<Rc<Survey>>>>,
    /// The checks of each constructor or hook.
    set_ups: RefCell<HashMap<At, Vec<Guard>>>,
}

/// Whether code gives an option or an argument that switches a guard off.
fn is_switched_off(scope: Scope, option: Term) -> bool {
    let value = option.keyed_value().unwrap_or(option);
    let is_off = !value.is(Op::Text)
        && ["false", "none"].iter().any(|it| it.eq_ignore_ascii_case(value.name()));
    let sense = scope.module.sense(option);
    is_off
        && (!option.is(Op::Keyed)
            || sense.is_guard()
            || sense.has(Word::Entrance)
            || sense.starts(Word::Demand)
            || option.name() == "value")
}

impl Judge {
    fn survey(&self, scope: Scope, code: Meaning) -> Option<Rc<Survey>> {
        let (Type::Function(at) | Type::Class(at)) = code.of else { return None };
        self.surveys
            .borrow_mut()
            .entry(at)
            .or_insert_with(|| survey::of_guard(scope, code).map(Rc::new))
            .clone()
    }

    /// The function or the class that an expression is, or is made by.
    fn code_of<'p>(scope: Scope<'p>, term: Term<'p>) -> Meaning {
        let is_code = |it: &Meaning| matches!(it.of, Type::Function(_) | Type::Class(_));
        let of = |term| Some(scope.default_export(scope.meaning_of(term))).filter(is_code);
        let bound = term
            .receiver()
            .filter(|_| scope.module.api().is_idiom(|it| &it.binders, term.last_name()));

        let code = of(bound.or(term.callee()).unwrap_or(term)).unwrap_or_default();
        let made = Some(scope.result(code))
            .filter(|it| term.is(Op::Call) && matches!(it.of, Type::Class(_)));
        made.filter(|it| survey::guarding_method(scope, *it).is_some()).unwrap_or(code)
    }

    /// `hint` is the name that says it is a guard. `is_marker` says that other code may enforce it.
    fn judged<'p>(
        &self,
        scope: Scope<'p>,
        term: Term<'p>,
        hint: Option<&str>,
        is_marker: bool,
    ) -> Option<Guard> {
        let code = Judge::code_of(scope, term);
        let is_bound = scope.module.api().is_idiom(|it| &it.binders, term.last_name());
        let own_name = term.receiver().filter(|_| is_bound).unwrap_or(term).last_name();
        let hint = hint.or_else(|| inherited_name(scope, code));
        let name = hint.or(Some(own_name).filter(|it| !it.is_empty())).unwrap_or(CHECK);
        let guard = || Guard::new(scope, term, name);
        let Some(survey) = self.survey(scope, code).filter(|_| guard().demand != Demand::Origin)
        else {
            return hint.map(|_| guard());
        };
        let certainty = survey.checks.iter().map(|it| it.certainty).max();
        if certainty.is_none_or(|it| it == Certainty::Optional) {
            let is_optional = survey.is_optional || survey.passes_freely || certainty.is_some();
            let is_enforced = is_marker || inherited_name(scope, code).is_some();
            return hint
                .filter(|_| !is_optional)
                .map(|_| Guard { is_sure: is_enforced, ..guard() });
        }
        let mut guard = guard();
        let asks_rights = |it: &survey::Check| it.demand == Demand::Permission;
        // What a factory is not given, it does not ask for.
        let is_permission = match term.is(Op::Call) {
            true => term.first_argument().is_some() && survey.checks.iter().any(asks_rights),
            false => survey.checks.iter().all(asks_rights),
        } || survey
            .checks
            .iter()
            .any(|it| asks_rights(it) && (it.rank != 0 || !it.ties.is_empty()));
        if is_permission || guard.demand == Demand::Permission {
            let asked = survey.checks.iter().map(|it| it.rank).max().unwrap_or(0);
            let given = rank_in(scope, term);
            (guard.demand, guard.rank) =
                (Demand::Permission, if given == 0 { asked } else { given });
        }
        guard.ties.extend(survey.ties.iter().cloned());
        let is_sure = guard.is_sure && certainty == Some(Certainty::Sure);
        Some(Guard { is_sure, only: survey.only.clone(), except: survey.except.clone(), ..guard })
    }

    /// Middleware, or a list of it. Its place says much, so fewer words are needed in its name.
    pub(super) fn add_middleware<'p>(
        &self,
        guards: &mut Guards,
        scope: Scope<'p>,
        middleware: Term<'p>,
    ) {
        self.add_aliased(guards, scope, middleware, MAX_ALIASES);
    }

    fn add_aliased<'p>(
        &self,
        guards: &mut Guards,
        scope: Scope<'p>,
        middleware: Term<'p>,
        aliases: usize,
    ) {
        let api = scope.module.api();
        let is_provider =
            middleware.is_call() && api.routes_list(|it| &it.injected, middleware.last_name());
        if middleware.is(Op::Keyed) && scope.module.sense(middleware).is_guard() {
            if is_switched_off(scope, middleware) {
                return push(
                    &mut guards.openings,
                    Guard::new(scope, middleware, middleware.name()),
                );
            }
            // Such options only document the scheme.
            if middleware.keyed_value().is_some_and(|it| {
                it.is(Op::List)
                    && it.children().all(|it| matches!(it.op(), Op::Text | Op::Keyed | Op::List))
            }) {
                return;
            }
            let known = guards.all.len() + guards.openings.len();
            middleware.children().for_each(|it| self.add_aliased(guards, scope, it, aliases));
            guards
                .all
                .retain(|it| it.demand != Demand::Unknown || it.place.line != middleware.line());
            if guards.all.len() + guards.openings.len() <= known {
                guards.add(Guard::new(scope, middleware, middleware.name()));
            }
            return;
        }
        if matches!(middleware.op(), Op::List | Op::Keyed | Op::Spread) || is_provider {
            let parts = middleware.children().skip(usize::from(is_provider)).take(SEARCHED_TERMS);
            return parts.for_each(|it| self.add_aliased(guards, scope, it, aliases));
        }
        let is_route = |it: &Term| it.is(Op::Text) && it.name().contains('/');
        // The options that middleware is made with do not say what it is.
        let options = middleware.subtree().take(SEARCHED_TERMS).find(|it| it.is(Op::Keyed));
        let is_outside = |it: &Term| options.is_none_or(|options| it.index < options.index);
        let words = || {
            named(middleware).filter(|it| !is_route(it) && is_outside(it)).map(|it| {
                (if it.is(Op::Import) { it.last_name() } else { it.name() }, scope.module.sense(it))
            })
        };
        if let Some((name, _)) = words().find(|it| it.1.has(Word::Open)) {
            return push(
                &mut guards.openings,
                Guard { is_sure: false, ..Guard::new(scope, middleware, name) },
            );
        }
        // What loads a session refuses nobody, whichever library it is from.
        let only_loads = |it: Term| {
            it.is(Op::Call)
                && it.first_argument().is_none()
                && it.receiver().is_some()
                && it.callee().is_some_and(|it| scope.module.sense(it).is(Word::Owner))
        };
        let is_inert = |it: (&str, Sense)| it.1.has(Word::NoGuard) || it.1.is(Word::NoCaller);
        if middleware.is_call()
            && (words().any(is_inert) || middleware.subtree().take(8).any(only_loads))
        {
            return;
        }
        let hint = words()
            .find(|it| {
                (it.1.is_guard() || it.1.is_guard_as_middleware())
                    && !it.1.has(Word::Negation)
                    && !it.1.starts(Word::Setter)
            })
            .map(|it| it.0);
        let held = scope
            .value_of(middleware)
            .filter(|it| aliases > 0 && !it.1.is(Op::Function) && !it.1.is(Op::Text));
        let is_code =
            matches!(Judge::code_of(scope, middleware).of, Type::Function(_) | Type::Class(_));
        match held.filter(|it| it.1.is(Op::List) || hint.is_none() && !is_code) {
            Some((scope, held)) => self.add_aliased(guards, scope, held, aliases - 1),
            None if middleware.is(Op::Text) && !is_route(&middleware) => {
                let guard =
                    Guard { is_alias: true, ..Guard::new(scope, middleware, middleware.name()) };
                guards.add(if hint.is_some() {
                    guard
                } else {
                    Guard { demand: Demand::Unknown, ..guard }
                });
            }
            None => {
                let guard = self.judged(scope, middleware, hint, false);
                // A wrapper that only catches errors may hold the guard.
                let wrapped = middleware.arguments().filter(|it| {
                    middleware.is_call()
                        && guard.is_none()
                        && aliases > 0
                        && !it.is(Op::Text)
                        && !it.is_map()
                });
                wrapped.take(3).for_each(|it| self.add_aliased(guards, scope, it, aliases - 1));
                guard.into_iter().for_each(|it| {
                    guards.add(Guard {
                        is_statement: middleware.is(Op::Function) && !middleware.has_name(),
                        ..it
                    })
                });
            }
        }
    }

    /// A call that is given a handler, and gives one back.
    pub(super) fn add_wrapper<'p>(
        &self,
        guards: &mut Guards,
        scope: Scope<'p>,
        call: Term<'p>,
        handler: Term,
    ) {
        let (Some(callee), known) = (call.callee(), guards.all.len()) else { return };
        self.add_middleware(guards, scope, callee);
        let others = call.arguments().filter(|it| it.index != handler.index);
        match guards.all.get_mut(known) {
            Some(guard) => {
                let asked: Vec<_> = others
                    .flat_map(named)
                    .filter(|it| {
                        it.is(Op::Text) && it.has_name() || scope.module.sense(*it).has(Word::Right)
                    })
                    .collect();
                if !asked.is_empty() && guard.is_about_caller() {
                    guard.wording = crate::code::lang::ir::digest((
                        guard.wording,
                        Vec::from_iter(asked.iter().map(|it| it.name())),
                    ));
                    let rank =
                        asked.iter().map(|it| rank_in(scope, *it)).filter(|&it| it != 0).min();
                    (guard.demand, guard.rank) = (Demand::Permission, rank.unwrap_or(guard.rank));
                }
            }
            None => others
                .filter(|it| !it.is(Op::Text))
                .for_each(|it| self.add_middleware(guards, scope, it)),
        }
    }

    /// A function or a class that an annotation or a parent installs.
    pub(super) fn add_declared<'p>(
        &self,
        guards: &mut Guards,
        scope: Scope<'p>,
        declared: Term<'p>,
    ) {
        let hint = Some(declared.name()).filter(|_| scope.module.sense(declared).is_guard());
        let head = |guard: Guard| Guard {
            name: declared.name().into(),
            last_line: guard.place.line,
            wording: 0,
            ..guard
        };
        self.judged(scope, declared, hint, false).into_iter().for_each(|it| guards.add(head(it)));
    }
}

/// The name of a library's guard that a class extends.
fn inherited_name<'p>(scope: Scope<'p>, class: Meaning) -> Option<&'p str> {
    let Type::Class(at) = class.of else { return None };
    let (scope, class) = scope.view.open(at)?;
    let is_guard =
        |it: &Term| scope.module.sense(*it).has(Word::Caller) && scope.module.sense(*it).is_guard();
    class.children_of(Op::Type).any(|it| is_guard(&it)).then(|| class.name())
}

/// The checks that a handler makes itself, or in what it calls.
pub(super) fn own_checks(view: View, survey: &Survey) -> Vec<Guard> {
    let mut guards: Vec<Guard> = Vec::new();
    for check in survey
        .checks
        .iter()
        .filter(|it| it.certainty != Certainty::Optional || it.demand == Demand::Permission)
    {
        let Some((scope, statement)) = view.open(check.statement) else { continue };
        let api = scope.module.api();
        let said = guard_in(api, statement)
            .filter(|it| !it.contains(' ') && !api.sense(it).has(Word::Refusal));
        let of_type =
            statement.written_type().filter(|_| statement.is(Op::Parameter)).map(Term::last_name);
        let guard = Guard {
            demand: check.demand,
            is_sure: check.certainty == Certainty::Sure,
            rank: check.rank,
            ties: check.ties.clone(),
            is_optional: check.certainty == Certainty::Optional,
            is_statement: true,
            ..Guard::new(
                scope,
                statement,
                said.or(of_type).or(check.name.as_deref()).unwrap_or(CHECK),
            )
        };
        match guards.iter_mut().find(|it| it.place == guard.place && it.name == guard.name) {
            Some(same) => {
                (same.demand, same.rank) =
                    (same.demand.max(guard.demand), same.rank.max(guard.rank));
                same.is_sure |= guard.is_sure;
                same.is_optional &= guard.is_optional;
                same.ties.extend(guard.ties);
            }
            None => guards.push(guard),
        }
    }
    guards
}
