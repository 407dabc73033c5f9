//! What a function's parameters hold: input from a framework, or whatever a caller gives.

use super::{Evaluator, Given, Value};
use crate::analysis::flow::catalogue::api::Input;
use crate::analysis::flow::catalogue::entry::{
    Route, {self},
};
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::key::part_named;
use crate::analysis::flow::kind::Kinds;
use crate::analysis::flow::link::{Meaning, Type};
use crate::analysis::flow::routes::{Registration, handler_of, has_free_part};
use crate::analysis::flow::taint::{Origin, Taint, Taints};
use crate::code::lang::ir::{Op, Param, Term};

const SURE: Input = Input { kinds: Kinds::ALL, is_sure: true, is_stored: false };

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn bind_own_parameters(&mut self, given: Given) {
        let handler = handler_of(self.scope, self.function);
        self.is_handler = handler.is_some();
        let handler = handler.map(|it| (it.entry, it.route));
        self.bind(handler, |place| match given.has(place as u16) {
            true => Taint::new(Origin::Parameter(place as u16)).into(),
            false => Taints::default(),
        });
    }

    pub(super) fn bind_closure_parameters(
        &mut self,
        route: Option<&Registration<'p>>,
        given: &[Taints],
    ) {
        self.is_handler = route.is_some();
        let handler = route.map(|it| (it.entry, it.route));
        self.bind(handler, |place| given.get(place).cloned().unwrap_or_default());
    }

    /// A route's options may hold a schema, as in `sort: { enum: ["id", "name"] }`.
    pub(super) fn note_schema(&mut self, route: &Registration<'p>) {
        let options = route.call.arguments().filter(|it| it.is(Op::List));
        let limits = |field: &Term| {
            let mut rules =
                field.keyed_value().into_iter().flat_map(|it| it.children_of(Op::Keyed));
            rules.any(|rule| self.api.limits_values(rule))
        };
        let fields = options.flat_map(Term::own_subtree).filter(limits);
        let parts: Vec<_> = fields.map(|field| part_named(field.name())).collect();
        self.limited_parts.extend(parts);
    }

    fn bind(&mut self, handler: Option<(&'p Route, &'p str)>, given: impl Fn(usize) -> Taints) {
        for (place, parameter) in self.function.parameters().enumerate() {
            let Some(target) = parameter.target else { continue };
            let declared = self.scope.declared_type(parameter.term);
            let mut meaning = self.scope.by_convention(declared, target);
            if let Some(usual) = handler.and_then(|(entry, _)| entry.parameters.get(place)) {
                meaning.symbol = meaning.symbol.or(|| self.api.at_path([usual.as_str()]));
            }
            let input = self
                .annotated(parameter.term)
                .or_else(|| self.routed(parameter, declared, handler?));
            let taints = match input {
                _ if declared.of == Type::Scalar => Taints::default(),
                Some(input) => self.input(input, target, 0),
                None => given(place),
            };
            self.assign_to(target, Value { meaning, taints, shape: None }, Some(declared));
        }
    }

    fn annotated(&self, parameter: Term<'p>) -> Option<Input> {
        let annotations = parameter.annotations();
        let input = annotations
            .clone()
            .find_map(|it| self.api.annotated_input(self.scope.module.key(it)))?;
        let cleared =
            annotations.clone().flat_map(Term::arguments).fold(Kinds::NONE, |all, pipe| match self
                .api
                .get(self.scope.constant(pipe).symbol)
                .effect
            {
                Effect::Clears(kinds) if !pipe.is(Op::Keyed) => all | kinds,
                _ => all,
            });
        let is_checked = self.api.is_validated(parameter);
        Some(Input {
            kinds: input.kinds & !cleared,
            is_sure: input.is_sure && !is_checked,
            ..input
        })
    }

    /// Whether the framework fills a handler's parameter from the request.
    fn routed(
        &self,
        parameter: Param<'p>,
        declared: Meaning,
        (entry, route): (&Route, &str),
    ) -> Option<Input> {
        let Param { term, target, default } = parameter;
        let written = term.written_type();
        let is_text =
            written.is_none_or(|it| self.api.text_types.contains(&self.api.key(it.last_name())));
        let is_named = has_free_part(route, self.scope.semantics().bare(target?.name()));
        let is_checked = self.api.is_validated(term);
        let is_other = self.scope.by_convention(Meaning::UNKNOWN, target?).symbol != SymbolId::NONE;
        match entry.input? {
            _ if parameter.providers().any(|it| entry.injected.has(it.last_name()))
                || is_named == Some(false) =>
            {
                None
            }
            _ if is_text && is_named == Some(true) => Some(Input { is_sure: !is_checked, ..SURE }),
            entry::Input::All if is_text && !is_other => Some(Input {
                is_sure: (written.is_some() || default.is_some()) && !is_checked,
                ..SURE
            }),
            entry::Input::All if matches!(declared.of, Type::Class(_)) => Some(SURE),
            _ => None,
        }
    }

    /// A route that names a function elsewhere calls it with the parts of its path.
    pub(super) fn call_handler(&mut self, registration: &Registration<'p>) {
        if registration.entry.input.is_none() || registration.handler.is(Op::Function) {
            return;
        }
        self.analysis.reads_input = true;
        for function in registration.functions(self.scope) {
            let Some(declaration) = self.scope.view.term(function) else { continue };
            let mut given = Vec::new();
            for parameter in declaration.parameters() {
                let name = self.scope.semantics().bare(parameter.name());
                let is_text = parameter
                    .term
                    .written_type()
                    .is_none_or(|it| self.api.text_types.contains(&self.api.key(it.last_name())));
                given.push(
                    match is_text && has_free_part(registration.route, name) == Some(true) {
                        true => self.input(SURE, registration.call, part_named(name)),
                        false => Taints::default(),
                    },
                );
            }
            if given.iter().any(Taints::is_live) {
                self.apply_summary(
                    function.into(),
                    &given,
                    &Taints::default(),
                    registration.call,
                    0,
                );
            }
        }
    }
}
