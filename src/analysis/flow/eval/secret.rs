//! Secrets, which are known by their names: one that is made of predictable values, one that is
//! compared in variable time, and one that is written to a log or a response.

use super::{Evaluator, Found, Value};
use crate::analysis::flow::catalogue::entry::Sink;
use crate::analysis::flow::catalogue::{Api, Effect};
use crate::analysis::flow::key::part_named;
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{Module, Type};
use crate::analysis::flow::settings::mentions;
use crate::analysis::flow::taint::{Action, Origin, Taint, Taints, mark};
use crate::code::lang::ir::{Op, Term};
use crate::code::lang::name_parts;
use crate::support::path::name_of;

/// An expression is searched this far for the name of a secret.
const MAX_TERMS: usize = 24;
const MAX_EARLIER_TERMS: usize = 200;
const MAX_FUNCTION_TERMS: usize = 1000;

/// The name by which an expression reads one value: `a.b`, `a["b"]`, `a.get("b")` or `a.getB()`.
fn name_read<'p>(term: Term<'p>) -> Option<&'p str> {
    match (term.op(), term.first_argument()) {
        (Op::Name | Op::Field, _) => Some(term.name()),
        (Op::Index, _) => term.as_index()?.key?.text(),
        (Op::Call, None) => Some(term.last_name()),
        (Op::Call, Some(key)) => {
            key.text().filter(|it| !it.contains([' ', '.']) && term.arguments().count() == 1)
        }
        _ => None,
    }
}

/// The part of an argument that shows a secret as it is.
fn secret_in<'p>(
    api: &Api,
    sink: &Sink,
    term: Term<'p>,
    function: Option<Term<'p>>,
) -> Option<Term<'p>> {
    let within = |parts: &mut dyn Iterator<Item = Term<'p>>| {
        parts.take(MAX_TERMS).find_map(|it| secret_in(api, sink, it, function))
    };
    let shows_parts = term.callee().is_some_and(|callee| {
        matches!(
            api.get(api.symbol_of(callee)).effect,
            Effect::Formats | Effect::Serialises | Effect::Wraps
        ) || callee.name().starts_with("to") && term.first_argument().is_none()
    });
    match term.op() {
        Op::Call if shows_parts => within(&mut term.receiver().into_iter().chain(term.arguments())),
        Op::Join | Op::List | Op::Keyed | Op::Spread | Op::Or => within(&mut term.children()),
        _ => {
            let is_secret = name_read(term).is_some_and(|it| sink.about.ends(it));
            let mut names = term.subtree().take(MAX_TERMS).map(Term::name);
            // A variable shows what the function has just put together in it.
            let made = || {
                let earlier = (function?.index..term.index)
                    .rev()
                    .take(MAX_EARLIER_TERMS)
                    .filter(|_| term.is(Op::Name));
                let mut assignments = earlier.filter_map(|index| term.at(index).as_assign());
                let value = assignments
                    .find(|it| it.target.name_id() == term.name_id() && it.target.is(Op::Name))?
                    .value;
                matches!(value.op(), Op::List | Op::Join)
                    .then(|| secret_in(api, sink, value, None))?
            };
            made().or_else(|| {
                (is_secret && !names.any(|it| api.not_secrets.matches(it))).then_some(term)
            })
        }
    }
}

/// Each call in a function that writes a secret out, with the catalogue's entry and the secret.
fn leaks<'p>(
    module: &'p Module,
    function: Term<'p>,
) -> impl Iterator<Item = (Term<'p>, &'p Sink, Term<'p>)> {
    let api = module.api();
    function.own_subtree().filter_map(Term::as_call).filter_map(move |call| {
        let mut names = [Some(call.callee), call.callee.object()].into_iter().flatten();
        let entries =
            names.find_map(|it| api.outlets.get(&module.key(it.callee().unwrap_or(it))))?;
        entries.iter().map(|&it| &*api.sinks[it as usize]).find_map(|sink| {
            Some((
                call.callee,
                sink,
                call.term.arguments().find_map(|it| secret_in(api, sink, it, Some(function)))?,
            ))
        })
    })
}

pub(crate) fn may_leak(module: &Module, function: Term) -> bool {
    leaks(module, function).next().is_some()
}

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn find_leaks(&mut self) {
        let scope = self.scope;
        for (callee, sink, secret) in leaks(scope.module, self.function) {
            // A constant is the name of a secret, and a number is its length or its like.
            let meaning = self
                .state
                .get(secret.name_id())
                .filter(|_| secret.is(Op::Name))
                .map_or_else(|| scope.constant(secret), |it| it.meaning);
            if meaning.text.is_some() || meaning.of == Type::Scalar {
                continue;
            }
            let mut taint = Taint::new(Origin::Input(part_named(name_read(secret).unwrap_or(""))));
            taint.trail.push(scope.at(secret.callee().unwrap_or(secret)), Action::Read);
            // Some words name a secret only in code that serves requests.
            let is_served = self.analysis.has_input
                || self.is_handler
                || scope.view.may_have_routes(scope.file)
                || name_read(secret).is_some_and(|it| !it.contains(char::is_lowercase));
            taint.hint(if sink.possible && !is_served { Kind::Secret.into() } else { Kinds::NONE });
            let is_quiet = sink.unless.has(callee.name());
            taint.doubt(if is_quiet { Kind::Secret.into() } else { Kinds::NONE });
            let at = scope.at(callee);
            self.analysis.found.push(Found::of(sink, taint, at, at));
        }
    }

    /// Beside one, a predictable value is only a fallback or a suffix.
    pub(super) fn has_strong_generator(&self) -> bool {
        let function = self.function;

        self.api
            .sinks_at(["<name>", "bound"])
            .any(|sink| mentions(function.own_subtree().take(MAX_FUNCTION_TERMS), &sink.unless))
    }

    /// A value gets the name of a variable, a field, a key or a function.
    pub(super) fn note_field(&mut self, named: Term<'p>, taints: &mut Taints) {
        let is_cleaned = |it: &Taint| (it.escaped | it.hinted).has(Kind::Html) && !it.is_held();
        if !named.is(Op::Name) && taints.iter().any(is_cleaned) {
            self.analysis.cleaned.push(part_named(named.name()));
        }
        let is_random = |it: &Taint| it.has(mark::RANDOM) && !it.is_held();
        if !taints.iter().any(is_random) || self.api.not_secrets.matches(named.name()) {
            return;
        }
        let at = self.scope.at(named);
        // In `recovery.js`, a `code` is a recovery code.
        let (path, function, last) = (
            self.scope.path(),
            self.function.name(),
            name_parts(named.name()).last().unwrap_or(""),
        );
        let around = || name_parts(name_of(path)).chain(name_parts(function));
        let is_secret = |sink: &Sink| {
            sink.about.matches(named.name())
                || around()
                    .any(|it| sink.about.ends(&format!("{}_{last}", it.trim_end_matches('s'))))
        };
        for sink in self.api.sinks_at(["<name>", "bound"]) {
            if is_secret(sink) && self.applies_in_file(sink) {
                taints
                    .iter()
                    .filter(|it| is_random(it))
                    .for_each(|it| self.reach(sink, it.clone(), at, at));
                *taints = taints.only(|it| !is_random(it));
            }
        }
    }

    /// Input on one side of a test for equality, and a secret on the other.
    pub(super) fn reach_comparison(&mut self, at: Term<'p>, sides: [(Term<'p>, &Value); 2]) {
        let [first, second] = sides;
        for ((_, input), (other, value)) in [(first, second), (second, first)] {
            // A column of a model is compared by the database.
            let is_class = |it: Term| {
                it.name().starts_with(char::is_uppercase) && it.name().contains(char::is_lowercase)
            };
            let is_column = other.object().is_some_and(is_class)
                && other.name().starts_with(char::is_lowercase);
            let is_constant = value.meaning.text.is_some() || other.is(Op::Literal) || is_column;
            if is_constant
                || !input.taints.is_live()
                || value.taints.live().any(|it| it.is_sure(Kind::Timing))
            {
                continue;
            }
            let (_, definition) = self.scope.defined(other, value.meaning);
            let names = || {
                [other, definition]
                    .into_iter()
                    .flat_map(|it| it.subtree().take(MAX_TERMS))
                    .map(Term::name)
            };
            let is_other =
                |term: Term| name_read(term).is_some_and(|it| self.api.not_secrets.matches(it));
            let is_secret = |sink: &Sink| {
                names().any(|it| !it.contains(' ') && sink.about.ends(it))
                    && (sink.when.is_empty() || names().any(|it| sink.when.has(it)))
                    && !is_other(other)
                    && !is_other(definition)
            };
            if let Some(sink) = self.api.sinks_at(["<operator>", "equals"]).find(|it| is_secret(it))
            {
                let at = self.scope.at(at);
                input.taints.live().for_each(|it| self.reach(sink, it.clone(), at, at));
            }
        }
    }
}
