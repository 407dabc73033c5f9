//! Whether input that a call receives reaches one of the catalogue's sinks.

use std::sync::Arc;

use super::arguments::Call;
use super::summary::{Hit, Summarised};
use super::{Evaluator, Found, Value};
use crate::analysis::flow::Bound;
use crate::analysis::flow::catalogue::SymbolId;
use crate::analysis::flow::catalogue::entry::{Argument, Arguments, Names, Sink, Within};
use crate::analysis::flow::context::Contexts;
use crate::analysis::flow::key::{is_named, part_named, position};
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{At, Meaning};
use crate::analysis::flow::settings::{mentions, starts_with};
use crate::analysis::flow::taint::{Origin, Taint, Taints, mark};
use crate::code::lang::ir::{Index, Op, Term};
use crate::support::path::name_of;

/// A function reports at most this many sure flows of each kind, and as many others.
const MAX_FOUND: usize = 2000;
/// `when` and `unless` look at this many terms of a call.
const MAX_SEARCHED_TERMS: usize = 400;

impl Found {
    pub(crate) fn of(sink: &Sink, taint: Taint, at: At, via: At) -> Found {
        let is_returned = taint.has(mark::ENDS_AT_RETURN);
        Found { kind: sink.kind, taint, via, sink: at, is_returned, stores: sink.stores }
    }
}

impl<'p> Evaluator<'_, 'p> {
    /// Says whether the call is a sink, whose result is then something new.
    pub(super) fn reach_sinks(
        &mut self,
        call: &Call<'p>,
        typed: SymbolId,
        on_any: SymbolId,
        own: Option<&Summarised>,
    ) -> bool {
        let api = self.api;
        let is_use = |sink: &Sink| !sink.stores && sink.kind.is_injection();
        let is_typed = api.sinks_of(typed).any(|it| is_use(it));
        let untyped = api
            .get(on_any)
            .sinks
            .iter()
            .filter(|&&it| !is_typed || !is_use(&api.sinks[it as usize]));
        let mut is_sink = is_typed;
        for &entry in api.get(typed).sinks.iter().chain(untyped.filter(|_| on_any != typed)) {
            let sink = &api.sinks[entry as usize];
            self.analysis.shows |= sink.raw;
            if is_use(sink) && own.is_none() && (is_typed || sink.within.is_none()) {
                self.analysis.sink_calls.push((call.term.index, entry));
            }
            let is_query = || {
                self.texts_given(call).any(|text| sink.when.iter().any(|it| starts_with(text, it)))
            };
            if sink.stores && !sink.when.is_empty() && !is_query() {
                continue;
            }
            let taints = self.taints_for(sink, call);
            if !taints.is_live()
                || own.is_some_and(|own| own.reached.has(sink.kind))
                || !self.applies(sink, call)
            {
                continue;
            }
            // The project's own code runs here, and its summary shows no such sink.
            let is_doubtful =
                own.is_some() && sink.within != Some(Within::Sql) && !call.term.is(Op::New);
            let is_about = || {
                call.term
                    .subtree()
                    .take(32)
                    .map(Term::name)
                    .chain([name_of(self.scope.path())])
                    .any(|it| sink.about.matches(it))
            };
            let is_about_other = !sink.about.is_empty() && !is_about();
            let at = self.scope.at(call.callee);
            for taint in taints.live() {
                let mut taint = taint.clone();
                taint.hint(if is_doubtful { Kinds::ALL } else { Kinds::NONE });
                taint.doubt(if is_about_other { Kinds::ALL } else { Kinds::NONE });
                is_sink |= is_use(sink) && (taint.has(mark::SQL) || sink.within.is_none());
                self.reach(sink, taint, at, at);
            }
        }
        is_sink
    }

    /// The input in the arguments that matter, with the marks that the other arguments give it.
    fn taints_for(&mut self, sink: &Sink, call: &Call<'p>) -> Taints {
        if !call.has_live_argument() && !call.receiver_taints().is_live() {
            return Taints::default();
        }
        let positional = call.positional().cloned();
        let chosen: Vec<_> = match sink.argument {
            Argument::At(place) => positional.skip(place.into()).take(1).collect(),
            Argument::Named(Arguments::All) if sink.stores => {
                let mut all =
                    call.receiver_taints().only(|it| it.is_held() || it.is_whole_request());
                all.add_all(self.gather_keyed(call));
                return all;
            }
            Argument::Named(Arguments::All) => positional.collect(),
            Argument::Named(Arguments::Rest) => positional.skip(1).collect(),
            Argument::Named(Arguments::Last) => positional.rev().take(1).collect(),
            Argument::Named(Arguments::Receiver) => return call.receiver_taints(),
            Argument::Named(Arguments::Keyed) => Vec::new(),
        };
        let mut taints = Taints::default();
        if sink.argv && chosen.len() > 1 {
            let flat = |(term, value): (Term<'p>, Value)| {
                (term, Value { taints: value.taints.with(|it| it.flatten(0)), ..value })
            };
            taints = self
                .gather(chosen.into_iter().filter(|it| !it.0.is_map()).map(flat).collect())
                .taints;
        } else {
            // `printf("<b>%s</b>", name)` makes HTML of its arguments. `query(text, name)` binds them.
            let marks = chosen.iter().fold(0, |marks, (_, value)| marks | self.text_marks(value))
                & mark::HTML;
            chosen
                .into_iter()
                .for_each(|(_, value)| taints.add_all(value.taints.with(|it| it.marks |= marks)));
        }
        for (term, value) in call.arguments.iter().filter(|_| !sink.keys.is_empty()) {
            if term.is(Op::Keyed) && sink.keys.has(term.name()) {
                taints.add_all(value.taints.clone().with(|it| {
                    if !sink.argv {
                        it.flatten(0)
                    }
                }));
            } else if !term.is(Op::Keyed) {
                let held = value.taints.only(|it| is_named(it.held[0]));
                sink.keys.iter().for_each(|key| taints.add_all(held.clone().read(part_named(key))));
            }
        }
        if sink.deep {
            taints = taints.with(|it| it.flatten(0));
        }
        let is_shell_option = |it: Term| {
            it.is(Op::Keyed)
                && it.name() == "shell"
                && !it.keyed_value().is_some_and(|it| it.name().eq_ignore_ascii_case("false"))
        };
        if sink.argv && call.term.subtree().take(MAX_SEARCHED_TERMS).any(is_shell_option) {
            taints.change(|it| it.marks |= mark::SHELL);
        }
        self.as_answer(sink, call.term, taints)
    }

    /// The arguments, with those that are named as parts.
    fn gather_keyed(&self, call: &Call<'p>) -> Taints {
        let mut all = Taints::default();
        for (term, value) in &call.arguments {
            let is_bound = term.is(Op::Name)
                && call.arguments.iter().any(|it| self.text_marks(&it.1) & mark::SQL != 0)
                && value.taints.iter().all(|it| !it.is_held());
            let part = (term.is(Op::Keyed) || is_bound).then(|| self.part_for(term.name()));
            all.add_all(
                value.taints.clone().with(|it| part.into_iter().for_each(|part| it.hold(part))),
            );
        }
        all
    }

    pub(super) fn applies_in_file(&self, sink: &Sink) -> bool {
        let module = self.scope.module;
        let has = |wanted: &Names| mentions(module.program.root().subtree(), wanted);
        let applies =
            || (sink.when_file.is_empty() || has(&sink.when_file)) && !has(&sink.unless_file);
        sink.when_file.is_empty() && sink.unless_file.is_empty() || module.remembers(sink, applies)
    }

    fn texts_given(&self, call: &Call<'p>) -> impl Iterator<Item = &'p str> {
        call.arguments
            .iter()
            .map(|it| &it.1)
            .chain(&call.receiver)
            .filter_map(|it| self.text_of(it))
    }

    fn applies(&self, sink: &Sink, call: &Call<'p>) -> bool {
        let names = |wanted: &Names| {
            let written = call.term.subtree().take(MAX_SEARCHED_TERMS);
            let mut texts = self.texts_given(call);
            // The callee is left out, but not the call, whose arguments may be a name and its value.
            mentions(
                written.filter(|it| it.index == call.term.index || it.index >= call.callee.after()),
                wanted,
            ) || texts.any(|text| wanted.iter().any(|it| starts_with(text, it)))
        };
        let first =
            call.arguments.first().map(|(_, value)| value.meaning.symbol).unwrap_or_default();
        (sink.when.is_empty() || names(&sink.when))
            && !names(&sink.unless)
            && sink.first.as_ref().is_none_or(|wanted| self.api.is_a(first, wanted))
            && self.applies_in_file(sink)
    }

    /// A field such as `innerHTML` is a sink of the value that it is given.
    pub(super) fn reach_assigned_field(&mut self, field: Term<'p>, object: Meaning, value: &Value) {
        let name = self.scope.module.key(field);
        let symbol = self.api.member(object.symbol, name).or(|| self.api.on_any(name));
        let is_key = field.is(Op::Keyed);
        self.reach_with_value(symbol, field, value, |sink| {
            if is_key {
                sink.raw && !sink.keys.is_empty()
            } else {
                matches!(sink.kind, Kind::Html | Kind::Redirect | Kind::Origin) && !sink.stores
            }
        });
    }

    /// `a[b][c] = d`, or a loop or a recursion that comes to that, reaches what all objects inherit.
    pub(super) fn reach_prototype(
        &mut self,
        target: Term<'p>,
        element: Index<'p>,
        object: Meaning,
    ) {
        let Some(key) = element.key.filter(|it| !matches!(it.op(), Op::Text | Op::Literal)) else {
            return;
        };
        let Some(sink) = self.api.sinks_at(["<key>", "assigned"]).next() else { return };
        let chosen_by = |it: Term<'p>| {
            it.as_index()?.key.filter(|it| !matches!(it.op(), Op::Text | Op::Literal))
        };
        let walked = self
            .scope
            .defined(element.object, object)
            .1
            .subtree()
            .take(8)
            .find_map(chosen_by)
            .filter(|_| element.object.is(Op::Name));
        let own = self.scope.module.function_at(target.index);
        let recurses = || {
            let mut calls = own
                .subtree()
                .filter(|it| it.is_call() && own.has_name() && it.last_name() == own.name());
            calls.any(|it| {
                it.first_argument()
                    .and_then(|it| it.subtree().take(3).find_map(chosen_by))
                    .is_some()
            })
        };
        let Some(outer) =
            chosen_by(element.object).or(walked).or_else(|| recurses().then_some(key))
        else {
            return;
        };
        let taints = self.untested(|it| it.value(outer)).taints;
        if taints.is_live() && self.applies_in_file(sink) {
            let at = self.scope.at(target);
            taints.live().for_each(|it| self.reach(sink, it.clone(), at, at));
        }
    }

    /// The sinks at a path such as `<template>.raw`.
    pub(super) fn reach_all(&mut self, path: [&str; 2], taints: &Taints, term: Term<'p>) {
        self.reach_with_value(
            self.api.at_path(path),
            term,
            &Value::holding(taints.clone()),
            |_| true,
        );
    }

    pub(super) fn reach_return_of_handler(&mut self, statement: Term<'p>, value: &Value) {
        self.reach_with_value(self.api.at_path(["<handler>", "return"]), statement, value, |_| {
            true
        });
        self.render_returned(statement, value);
    }

    /// Markup is made to be shown, though often by a template that the analysis cannot follow.
    pub(super) fn reach_return_of_markup(&mut self, statement: Term<'p>, value: &mut Value) {
        let is_new = |it: &Taint| it.has(mark::HTML) && !it.has(mark::RETURNED_AS_HTML);
        if !value.taints.live().any(is_new) {
            return;
        }
        let taints = value.taints.clone().map(|it| is_new(&it).then_some(it));

        let taints = taints.with(|it| it.marks |= mark::ENDS_AT_RETURN);
        self.reach_all(["<function>", "return"], &taints, statement);
        value.taints.change(|it| it.marks |= if is_new(it) { mark::RETURNED_AS_HTML } else { 0 });
    }

    fn reach_with_value(
        &mut self,
        symbol: SymbolId,
        term: Term<'p>,
        value: &Value,
        counts: impl Fn(&Sink) -> bool,
    ) {
        for sink in self.api.sinks_of(symbol).filter(|it| counts(it) && value.taints.is_live()) {
            let starts_well = |text: &str| sink.when.iter().any(|it| starts_with(text, it));
            if (sink.when.is_empty() || self.text_of(value).is_some_and(starts_well))
                && self.applies_in_file(sink)
            {
                let mut taints = value.taints.clone();
                sink.keys.iter().for_each(|key| {
                    taints.add_all(value.taints.only(Taint::is_held).read(part_named(key)))
                });
                let (taints, at) = (self.as_answer(sink, term, taints), self.scope.at(term));
                taints.live().for_each(|taint| self.reach(sink, taint.clone(), at, at));
            }
        }
    }

    /// Input makes a flow. A parameter goes into the summary, for each caller to decide.
    pub(super) fn reach(&mut self, sink: &Arc<Sink>, mut taint: Taint, at: At, via: At) {
        let kind = sink.kind;
        let may_be_held = sink.argv || sink.stores || kind == Kind::Nosql && taint.held[1] == 0;
        if taint.is_harmless(kind)
            || taint.is_held() && !may_be_held
            || taint.has(mark::RANDOM) != (kind == Kind::Random)
        {
            return;
        }
        let Origin::Input(source) = taint.access.origin else {
            // The name by which a function stores a part of its argument is most like the column's.
            if let Some(field) = taint
                .access
                .field()
                .filter(|_| sink.stores && !taint.held.into_iter().any(is_named))
            {
                taint.held = [field, 0, 0];
            }
            if !self.analysis.summary.add(Hit { taint, sink: at, entry: Arc::clone(sink) }) {
                self.analysis.bound.get_or_insert(Bound::Sinks);
            }
            return;
        };
        match kind {
            Kind::Html => taint.expose_in_page(sink.stream || sink.stores),
            _ => taint.expose(kind, Contexts::START),
        }
        for &(part, limit) in &self.limited_parts {
            if !taint.has(mark::STORED) && taint.access.field() == Some(part) {
                limit.enforce(&mut taint);
            }
        }
        let is_trusted = taint.access.parts().any(|part| self.api.is_trusted(source, part));
        if taint.cleared.has(kind) || is_trusted || !fits(sink, &taint) {
            return;
        }
        // A program's argument can only pass for one of its options.
        let is_argument =
            sink.argv && taint.is_held() && taint.held[0] != position(0) && !taint.has(mark::SHELL);
        taint.doubt(if sink.possible { kind.into() } else { Kinds::NONE });
        let is_one_field = kind == Kind::Assignment && taint.access.field().is_some();
        taint.hint(if is_argument || is_one_field { Kinds::ALL } else { Kinds::NONE });
        let count = &mut self.found_by_kind[kind as usize][usize::from(taint.is_sure(kind))];
        *count += 1;
        match *count <= MAX_FOUND {
            true => self.analysis.found.push(Found::of(sink, taint, at, via)),
            false => self.analysis.bound = Some(Bound::Flows),
        }
    }
}

/// Whether input has the form that makes it dangerous to a sink.
fn fits(sink: &Sink, taint: &Taint) -> bool {
    let has_form = match sink.within {
        None => true,
        Some(Within::Text) => taint.has(mark::TEXT),
        Some(Within::Sql) => taint.has(mark::SQL),
        Some(Within::Html | Within::Page) => taint.has(mark::HTML),
        Some(Within::Path) => taint.has(mark::PATH),
        Some(Within::String) => {
            taint.has(mark::TEXT)
                || taint.access.parts().any(is_named) && !taint.has(mark::OPAQUE | mark::STORED)
        }
    };
    let is_structure = match sink.kind {
        Kind::Nosql => !taint.has(mark::DERIVED),
        Kind::Assignment => !taint.has(mark::TEXT | mark::OPAQUE),
        _ => true,
    };
    let is_shown = !taint.has(mark::ASSUMED) || sink.raw && taint.access.field().is_some();
    has_form && is_structure && is_shown && !(sink.stores && taint.has(mark::STORED))
}
