//! Calls that hand values to a template, a component or a mapped query, each a function of them.

use super::arguments::Call;
use super::callee::is_helper;
use super::state::VIEW;
use super::summary::Summarised;
use super::{Evaluator, Target, Value};
use crate::analysis::flow::catalogue::Effect;
use crate::analysis::flow::key::part_named;
use crate::analysis::flow::kind::Kind;
use crate::analysis::flow::link::{At, Meaning, Type};
use crate::analysis::flow::taint::{Action, Taints};
use crate::analysis::flow::template::joined_names;
use crate::code::lang::ir::{Op, Term};

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn is_in_template(&self) -> bool {
        self.scope.view.is_template(self.scope.file)
    }

    /// A field or a key may opt out of escaping, whatever it is given so far.
    pub(super) fn note_raw_name(&mut self, name: Term) {
        self.analysis.shows |= self.api.raw_names.contains(&self.scope.module.key(name));
    }

    pub(super) fn render(&mut self, call: &Call<'p>) -> Value {
        let Some(name) = call.arguments.iter().take(4).find_map(|it| self.text_of(&it.1)) else {
            return Value::default();
        };
        // One template gives another all that it has.
        let mut context =
            if self.is_in_template() { self.variables_as_parts() } else { Taints::default() };
        for (term, value) in &call.arguments {
            let is_map = !term.is(Op::Keyed) || value.taints.iter().any(|it| it.is_held());
            context.add_all(value.taints.only(|_| is_map));
            context.add_all(
                value
                    .taints
                    .only(|_| term.is(Op::Keyed))
                    .with(|it| it.hold(part_named(term.name()))),
            );
        }
        self.show(name, context, call.term);
        Value::default()
    }

    /// A handler may name its template by returning that name.
    pub(super) fn render_returned(&mut self, statement: Term<'p>, value: &Value) {
        if self.api.get(self.api.at_path(["<handler>", "return"])).effect == Effect::Renders {
            self.text_of(value)
                .into_iter()
                .for_each(|name| self.show(name, Taints::default(), statement));
        }
    }

    fn show(&mut self, name: &str, mut context: Taints, call: Term<'p>) {
        self.rendered = self.scope.template(name).map(|file| At { file, index: 0 });
        context.add_all(self.state.get(VIEW).unwrap_or_default().taints);
        self.rendered.into_iter().for_each(|template| self.run_script(template, &context, call));
    }

    /// The template may be named before or after its values are.
    pub(super) fn expose(&mut self, call: Call<'p>) -> Value {
        let given = match &call.arguments[..] {
            [(_, name), (_, value)] => {
                let part = self.text_of(name).map(part_named);
                value.taints.clone().map(|mut it| {
                    it.hold(part?);
                    Some(it)
                })
            }
            _ => call.first_argument().taints,
        };
        self.rendered.into_iter().for_each(|template| self.run_script(template, &given, call.term));
        let mut view = self.state.get(VIEW).unwrap_or_default();
        view.taints.add_all(given);
        self.state.set(VIEW, view, Meaning::UNKNOWN);
        call.receiver.unwrap_or_default()
    }

    /// An element of markup calls its component with a map of its attributes.
    pub(super) fn component(&mut self, element: Term<'p>) -> Value {
        let Some(tag) = element.component() else { return Value::default() };
        let attributes = element.arguments().map(|it| (it, self.value(it))).collect();
        let given = self.gather(attributes).taints;
        if given.is_live()
            && let Type::Function(function) = self.callee(tag, 1).1.of
        {
            self.apply_summary(function.into(), &[given], &Taints::default(), tag, 0);
        }
        Value::default()
    }

    /// A helper may be registered as one whose result needs no escaping.
    pub(super) fn reach_raw_helper(&mut self, call: &Call<'p>, result: &Taints) {
        let may_be = result.is_live() && self.is_in_template() && is_helper(call.callee);
        if may_be && self.scope.helper(call.callee.name()).is_some_and(|it| it.1) {
            self.reach_all(["<template>", "raw"], result, call.callee);
        }
    }

    /// A method without a body may run the query that its annotations or a mapping file give.
    pub(super) fn run_query(&mut self, call: &Call<'p>, target: Meaning) -> Option<Summarised> {
        let Type::Function(at) = target.of else { return None };
        let (scope, method) = self.scope.view.open(at).filter(|_| call.has_live_argument())?;
        let given = call.given_to(method, scope.semantics());
        let mut context = Taints::default();
        for (parameter, taints) in method.parameters().zip(&given) {
            let alias = parameter.term.annotations().flat_map(Term::arguments).find_map(Term::text);
            context.add_all(
                taints.clone().with(|it| it.hold(part_named(alias.unwrap_or(parameter.name())))),
            );
            // A lone parameter lends the query its fields.
            context.add_all(taints.only(|_| given.len() == 1 && alias.is_none()));
        }
        let queries =
            method.annotations().filter(|it| self.api.is_idiom(|it| &it.queries, it.name()));
        let mut is_query = false;
        for text in queries.flat_map(Term::subtree).filter(|it| it.is(Op::Text)) {
            is_query = true;
            let (at, via) = (scope.at(text), self.scope.at(call.callee));
            let passed = context.clone().with(|it| it.trail.push(via, Action::Passed));
            for sink in self.api.sinks_at(["<template>", "sql"]) {
                for path in joined_names(text.name()) {
                    let value =
                        path.split('.').fold(passed.clone(), |it, part| it.read(part_named(part)));
                    value.live().for_each(|it| self.reach(sink, it.clone(), at, via));
                }
            }
        }
        if let Some(function) = self.scope.mapped_query(at) {
            self.apply_summary(
                Target::from(function),
                &[context],
                &Taints::default(),
                call.term,
                0,
            );
            is_query = true;
        }
        let returns = self.assumed_row(call, Taints::default());
        is_query.then(|| Summarised { returns, reached: Kind::Sql.into(), ..Summarised::default() })
    }
}
