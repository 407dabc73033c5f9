//! What a call runs: an entry of the catalogue, or a function of the project.

use super::arguments::Call;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::api::Symbol;
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::link::{At, Meaning, Type};
use crate::code::lang::ir::{CONSTRUCTOR, Op, Takes, Term};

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
        (receiver, self.scope.default_export(target))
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
            .filter(|it| self.scope.field_of(receiver.meaning, it).is_some())
    }

    /// The project's function that a call runs, and whether that is certain.
    pub(super) fn function_called(
        &self,
        call: &Call<'p>,
        target: Meaning,
        may_guess: bool,
    ) -> Option<(At, bool)> {
        let (view, count) = (self.scope.view, call.arguments.len());
        let is_wanted = |file| {
            call.has_live_argument()
                || view.may_give_input(file, self.scope.module.key(call.callee))
        };
        let owner = call.receiver.as_ref().map(|receiver| receiver.meaning);
        match target.of {
            Type::Function(at) if view.term(at)?.body().is_some() => Some((at, true)),
            Type::Function(_) => {
                let owner = owner.unwrap_or_else(|| self.scope.this());
                Some((self.scope.only_implementation(owner, call.callee, count, is_wanted)?, true))
            }
            Type::Class(_) => match self.scope.member(target, CONSTRUCTOR, Some(count)).of {
                Type::Function(at) => Some((at, true)),
                _ => None,
            },
            Type::Unknown if may_guess => {
                let owner = owner.filter(|it| {
                    !matches!(it.of, Type::Library | Type::Scalar) && it.text.is_none()
                })?;
                let at = self.scope.only_implementation(owner, call.callee, count, is_wanted)?;
                // A library's method may have the name too, but seldom takes the same arguments.
                let parameters = || view.term(at).into_iter().flat_map(Term::parameters);
                let is_short = count < parameters().filter(|it| !it.is_optional()).count();
                let is_long =
                    count > parameters().count() && parameters().all(|it| it.takes() == Takes::One);
                if is_long || is_short && !self.scope.semantics().has_optional_arguments {
                    return None;
                }
                // A name of one word may be a library's as well, unless the receiver is named after the file.
                let file = crate::support::path::name_of(view.path(at.file)).to_ascii_lowercase();
                let receiver = call.callee.object().map_or("", Term::last_name);
                let is_namesake = crate::code::lang::name_parts(receiver).any(|word| {
                    word.len() > 2 && file.contains(word.to_ascii_lowercase().trim_end_matches('s'))
                });
                let is_telling = crate::code::lang::name_parts(call.callee.name()).nth(1).is_some();
                Some((at, is_telling || is_namesake || matches!(owner.of, Type::Class(_))))
            }
            _ => None,
        }
    }
}
