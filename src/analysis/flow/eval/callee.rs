//! What a call runs: an entry of the catalogue, or a function of the project.

use super::arguments::Call;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::api::Symbol;
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::link::{At, Meaning, Type};
use crate::code::lang::ir::{CONSTRUCTOR, Op, Takes, Term};
use crate::code::lang::name_parts;
use crate::support::path::name_of;

/// A method is not guessed at if more files than this have one of its name.
const MAX_GUESSES: usize = 4;

/// What is called, and the catalogue's entries for it: by its type, and by its name alone.
pub(super) struct Callee<'p> {
    pub(super) target: Meaning,
    pub(super) typed: SymbolId,
    pub(super) on_any: SymbolId,
    pub(super) is_own: bool,
    pub(super) known: &'p Symbol,
}

impl<'p> Evaluator<'_, 'p> {
    /// The receiver, if the callee is a method, and what is called.
    pub(super) fn callee(
        &mut self,
        callee: Term<'p>,
        arguments: usize,
    ) -> (Option<Value>, Meaning) {
        let (receiver, target) = match (callee.op(), callee.object()) {
            (Op::Field, Some(object))
                if !object.is(Op::Import) || !self.scope.module.language.imports_modules() =>
            {
                let receiver = self.value(object);
                self.note_possible_input(receiver.meaning, callee);
                let target = self.scope.member(receiver.meaning, callee.name(), Some(arguments));
                (Some(receiver), target)
            }
            (Op::Name, _)
                if !self.state.has(callee.name_id()) || !self.scope.semantics().calls_variables =>
            {
                (None, self.scope.name(callee, Some(arguments)))
            }
            _ => (None, self.value(callee).meaning),
        };
        let is_unknown =
            target.of == Type::Unknown || target.of == Type::Library && callee.is(Op::Field);
        let helper = (is_unknown && self.is_in_template() && is_helper(callee))
            .then(|| self.scope.helper(callee.name()));
        helper
            .flatten()
            .map_or((receiver, self.scope.default_export(target)), |(helper, _)| (None, helper))
    }

    pub(super) fn resolve(&self, callee: Term, has_receiver: bool, target: Meaning) -> Callee<'p> {
        let name = self.scope.module.key(callee);
        let on_any = if has_receiver { self.api.on_any(name) } else { SymbolId::NONE };
        // The result of a library's call has its symbol, but calling that result is another call.
        let typed = if target.of == Type::Unknown { SymbolId::NONE } else { target.symbol };
        let is_own = matches!(target.of, Type::Function(_) | Type::Class(_));
        let known = match self.api.get(typed) {
            // A project's own layer over its database often has several drivers, and the usual names.
            _ if self.api.get(on_any).reads.is_some_and(|it| it.is_stored) => self.api.get(on_any),
            known if is_own || known.effect != Effect::Unknown || known.reads.is_some() => known,
            known if known.fills.is_some() || !known.sinks.is_empty() => known,
            _ => self.api.get(on_any),
        };
        Callee { target, typed, on_any, is_own, known }
    }

    /// The field that a call gives, where the language or a generator writes the accessor.
    pub(super) fn field_read_by(
        &self,
        call: Term,
        receiver: &Value,
        target: Meaning,
    ) -> Option<String> {
        let is_implied = matches!(receiver.meaning.of, Type::Class(_))
            && !matches!(target.of, Type::Function(_) | Type::Class(_));
        if !is_implied
            || call.first_argument().is_some()
            || !self.scope.semantics().has_implied_accessors
        {
            return None;
        }
        let name = call.last_name();
        let (first, rest) = name.strip_prefix("get").unwrap_or(name).split_at_checked(1)?;
        Some(first.to_lowercase() + rest)
            .filter(|it| self.scope.field_in(receiver.meaning, it).is_some())
    }

    /// The project's functions that a call may run, and whether it is certain to run one of them.
    pub(super) fn functions_called(
        &self,
        call: &Call<'p>,
        target: Meaning,
        may_guess: bool,
    ) -> (Vec<At>, bool) {
        let (scope, count) = (self.scope, call.arguments.len());
        let is_wanted = |file| self.is_worth_following(call, file, call.callee.name());
        let owner = call.receiver.as_ref().map(|receiver| receiver.meaning);
        match target.of {
            Type::Function(at) => {
                let has_body = scope.view.term(at).is_some_and(|it| it.body().is_some());
                let is_virtual = match call.callee.object() {
                    Some(object) => !object.is_super() && (!has_body || call.has_live_argument()),
                    None => !has_body,
                };
                let owner = owner.unwrap_or_else(|| scope.this());
                let mut all = if is_virtual {
                    scope.overrides(owner, call.callee, count, is_wanted)
                } else {
                    Vec::new()
                };
                all.extend(has_body.then_some(at));
                if all.is_empty() && call.callee.is(Op::Field) {
                    all = scope.namesakes(call.callee, count, 1, is_wanted);
                    all.retain(|&it| {
                        scope.view.open(it).is_some_and(|(scope, _)| {
                            scope.lineage(scope.this()).any(|it| it.of == owner.of)
                        })
                    });
                }
                (all, true)
            }
            Type::Class(_) => match scope.member(target, CONSTRUCTOR, Some(count)).of {
                Type::Function(at) => (vec![at], true),
                _ => (Vec::new(), true),
            },
            Type::Unknown if may_guess => {
                let owner = owner.filter(|it| {
                    !matches!(it.of, Type::Library | Type::Scalar) && it.text.is_none()
                });
                owner.map_or((Vec::new(), false), |owner| self.guess(call, owner, &is_wanted))
            }
            _ => (Vec::new(), false),
        }
    }

    /// By the method's name, where the receiver's type is not known or declares no such method.
    fn guess(
        &self,
        call: &Call<'p>,
        owner: Meaning,
        is_wanted: &dyn Fn(u32) -> bool,
    ) -> (Vec<At>, bool) {
        let (scope, count) = (self.scope, call.arguments.len());
        let heirs = scope.overrides(owner, call.callee, count, is_wanted);
        if !heirs.is_empty() {
            return (heirs, true);
        }
        // A library's method may have the name too, but seldom takes the same arguments.
        let fits = |&at: &At| {
            let parameters = || scope.view.term(at).into_iter().flat_map(Term::parameters);
            let is_short = count < parameters().filter(|it| !it.is_optional()).count();
            let is_long =
                count > parameters().count() && parameters().all(|it| it.takes() == Takes::One);
            !(is_long || is_short && !scope.semantics().has_optional_arguments)
                && at != scope.at(self.function)
        };
        let receiver = call.callee.object().map_or("", Term::last_name);
        let is_namesake = |at: &At| {
            let file = name_of(scope.view.path(at.file)).to_ascii_lowercase();
            name_parts(receiver).any(|word| {
                word.len() > 2 && file.contains(word.to_ascii_lowercase().trim_end_matches('s'))
            })
        };
        // Where a class implements an interface without saying so, each that has the method may.
        let is_interface =
            scope.semantics().declares_methods_apart && matches!(owner.of, Type::Class(_));
        let limit = if is_interface || call.has_live_argument() { MAX_GUESSES } else { 1 };
        let mut all = scope.namesakes(call.callee, count, limit, is_wanted);
        let is_alone = all.len() == 1;
        all.retain(|it| fits(it) && (is_alone || is_interface || is_namesake(it)));
        // A name of one word may be a library's as well, unless the receiver is named after the file.
        let is_telling = name_parts(call.callee.name()).nth(1).is_some();
        let is_certain = is_interface
            || all.len() == 1
                && (is_telling
                    || all.iter().all(is_namesake)
                    || matches!(owner.of, Type::Class(_)));
        (all, is_certain)
    }
}

/// Whether a template calls this as a function or a filter, and not as a method of its data.
pub(super) fn is_helper(callee: Term) -> bool {
    callee.is(Op::Name)
        || callee.object().is_some_and(|it| it.name() == crate::analysis::flow::template::FILTERS)
}
