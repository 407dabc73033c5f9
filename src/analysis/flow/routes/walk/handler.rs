//! Finds the function that an expression makes a handler, and the middleware that wraps it.

use super::{Group, Walker};
use crate::analysis::flow::link::{At, Meaning, Scope, Type};
use crate::analysis::flow::routes::ANONYMOUS;
use crate::analysis::flow::routes::guards::Guards;
use crate::code::lang::ir::{Op, Term};

/// A handler is followed through this many wrappers and variables.
const MAX_WRAPPERS: usize = 8;

fn code(meaning: Meaning) -> Option<At> {
    if let Type::Function(at) | Type::Class(at) = meaning.of { Some(at) } else { None }
}

impl<'p> Walker<'p, '_> {
    /// Its name, and its function or class if that is found.
    pub(super) fn handler(
        &self,
        written: Term<'p>,
        group: &Group<'p>,
        guards: &mut Guards,
    ) -> (String, Option<At>) {
        let (mut scope, mut term, mut name) = (self.scope, written, None);
        for _ in 0..MAX_WRAPPERS {
            let api = scope.module.api();
            let next = match term.callee().filter(|_| term.is(Op::Call)) {
                Some(callee) if api.is_idiom(|it| &it.binders, callee.name()) => {
                    callee.object().map(|it| (scope, it))
                }
                Some(callee) => api
                    .adapted(callee)
                    .or_else(|| self.unwrapped(scope, term, guards))
                    .map(|it| (scope, it)),
                None if self.code_of(scope, term, group).is_none() => {
                    let held = scope.value_of(term).filter(|it| !it.1.is(Op::Text));
                    name = name.or(held.map(|_| name_of(term)));
                    held
                }
                None => None,
            };
            let Some(next) = next else { break };
            (scope, term) = next;
        }
        (name.unwrap_or_else(|| name_of(term)), self.code_of(scope, term, group))
    }

    /// The handler that a call wraps. Any other call makes its handler itself.
    fn unwrapped(&self, scope: Scope<'p>, call: Term<'p>, guards: &mut Guards) -> Option<Term<'p>> {
        let given = call
            .arguments()
            .filter(|it| matches!(it.op(), Op::Name | Op::Field | Op::Call | Op::Function));
        let is_function = |it: &Term<'p>| {
            let held = scope.value_of(*it).map_or(*it, |it| it.1);
            held.is(Op::Call)
                || matches!(scope.default_export(scope.meaning_of(*it)).of, Type::Function(_))
        };
        let is_factory = matches!(scope.meaning_of(call.callee()?).of, Type::Function(_))
            && !scope.module.sense(call.callee()?).is_guard();
        let handler =
            given.clone().filter(is_function).last().or(given.filter(|_| !is_factory).last())?;
        self.judge.add_wrapper(guards, scope, call, handler);
        Some(handler)
    }

    fn code_of(&self, scope: Scope<'p>, term: Term<'p>, group: &Group<'p>) -> Option<At> {
        let mut parts = term.children();
        match (term.op(), parts.next(), parts.next()) {
            (Op::List, Some(class), Some(method)) => {
                code(scope.member(scope.constant(class), method.name(), Some(0)))
            }
            (Op::Text, ..) => {
                code(match (scope.module.api().class_and_method(term.name()), group.controller) {
                    ((Some(class), method), _) => scope.member(
                        scope.qualified(&format!("{}.{class}", group.namespace)),
                        method,
                        Some(0),
                    ),
                    ((None, method), Some(class)) => {
                        scope.member(self.scope.constant(class), method, Some(0))
                    }
                    ((None, function), None) => {
                        scope.qualified(&format!("{}.{function}", group.namespace))
                    }
                })
            }
            (Op::Call | Op::New, Some(callee), _) => code(scope.meaning_of(callee)),
            _ => code(scope.default_export(scope.meaning_of(term))).or_else(|| {
                // The only method of that name, where the code does not show the receiver's type.
                let is_unknown = term.object().is_some_and(|it| {
                    matches!(scope.meaning_of(it).of, Type::Unknown | Type::Module(_))
                });
                is_unknown.then(|| scope.namesakes(term, 1, 1, |_| true).pop())?
            }),
        }
    }
}

fn name_of(handler: Term) -> String {
    match handler.op() {
        Op::Function if !handler.has_name() => ANONYMOUS.into(),
        Op::Text => handler.name().into(),
        Op::Field => match handler.object().map_or("", Term::last_name) {
            "" => handler.name().into(),
            owner => format!("{owner}.{}", handler.name()),
        },
        Op::List => handler
            .children()
            .map(|it| it.text().unwrap_or(it.last_name()))
            .collect::<Vec<_>>()
            .join("."),
        _ => handler.last_name().into(),
    }
}
