//! Whether input that a call receives reaches one of the catalogue's sinks.

use super::arguments::Call;
use super::summary::{Hit, Summarised};
use super::{Evaluator, Found, Value};
use crate::analysis::flow::Bound;
use crate::analysis::flow::catalogue::SymbolId;
use crate::analysis::flow::catalogue::entry::{Argument, Arguments, Names, Sink, Within};
use crate::analysis::flow::key::{part_named, position};
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{At, Meaning};
use crate::analysis::flow::taint::{Origin, Taint, Taints, mark};
use crate::code::lang::ir::{Op, Term};

/// A function reports at most this many sure flows of each kind, and as many others.
const MAX_FOUND: usize = 2000;
/// `when` and `unless` look at this many terms of a call.
const MAX_SEARCHED_TERMS: usize = 400;

fn starts_with_any(text: &str, starts: &Names) -> bool {
    let text = text.trim_start().as_bytes();
    starts.iter().any(|it| {
        text.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it.as_bytes()))
    })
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
        let is_typed = !self.api.get(typed).sinks.is_empty();
        let entries = &self.api.get(if is_typed { typed } else { on_any }).sinks;
        if entries.is_empty() {
            return false;
        }
        let mut is_sink = is_typed;
        for &entry in entries {
            let sink = &self.api.sinks[entry as usize];
            if own.is_none() && (is_typed || sink.within.is_none()) {
                self.analysis.sink_calls.push((call.term.index, entry));
            }
            let taints = self.taints_for(sink, call);
            if !taints.is_live()
                || own.is_some_and(|own| own.reached.has(sink.kind))
                || !self.applies(sink, call)
            {
                continue;
            }
            // The project's own code runs here, and its summary shows no such sink.
            let is_doubtful = own.is_some() && sink.within != Some(Within::Sql);
            let at = self.scope.at(call.callee);
            for taint in taints.live() {
                let mut taint = taint.clone();
                taint.doubt(if is_doubtful { Kinds::ALL } else { Kinds::NONE });
                is_sink |= taint.has(mark::SQL) || sink.within.is_none();
                self.reach(entry, taint, at, at);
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
                let held = value.taints.clone().map(|it| it.is_held().then_some(it));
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
        if sink.kind == Kind::Html { self.for_content_type(call.term, taints) } else { taints }
    }

    fn applies(&self, sink: &Sink, call: &Call<'p>) -> bool {
        let names = |wanted: &Names| {
            let written = call
                .term
                .subtree()
                .take(MAX_SEARCHED_TERMS)
                .skip((call.callee.after() - call.term.index) as usize);
            written
                .map(Term::name)
                .chain(call.arguments.iter().filter_map(|(_, it)| self.text_of(it)))
                .any(|it| starts_with_any(it, wanted))
        };
        let file_names =
            |wanted: &str| self.scope.module.program.names().any(|name| name.ends_with(wanted));
        let first =
            call.arguments.first().map(|(_, value)| value.meaning.symbol).unwrap_or_default();
        (sink.when.is_empty() || names(&sink.when))
            && !names(&sink.unless)
            && !sink.unless_file.iter().any(file_names)
            && sink.first.as_ref().is_none_or(|wanted| self.api.is_a(first, wanted))
    }

    /// A field such as `innerHTML` is a sink of the value that it is given.
    pub(super) fn reach_assigned_field(&mut self, field: Term<'p>, object: Meaning, value: &Value) {
        let name = self.scope.module.key(field);
        let symbol = self.api.member(object.symbol, name).or(|| self.api.on_any(name));
        self.reach_with_value(symbol, field, value, |sink| sink.kind == Kind::Html);
    }

    pub(super) fn reach_return_of_handler(&mut self, statement: Term<'p>, value: &Value) {
        self.reach_with_value(self.api.at_path(["<handler>", "return"]), statement, value, |_| {
            true
        });
    }

    /// Markup is made to be shown, though often by a template that the analysis cannot follow.
    pub(super) fn reach_return_of_markup(&mut self, statement: Term<'p>, value: &mut Value) {
        let is_new = |it: &Taint| it.has(mark::HTML) && !it.has(mark::RETURNED_AS_HTML);
        if !value.taints.live().any(is_new) {
            return;
        }
        let taints = value.taints.clone().map(|it| is_new(&it).then_some(it));
        let symbol = self.api.at_path(["<function>", "return"]);
        let taints = taints.with(|it| it.marks |= mark::ENDS_AT_RETURN);
        self.reach_with_value(symbol, statement, &Value::holding(taints), |_| true);
        value.taints.change(|it| it.marks |= if is_new(it) { mark::RETURNED_AS_HTML } else { 0 });
    }

    fn reach_with_value(
        &mut self,
        symbol: SymbolId,
        term: Term<'p>,
        value: &Value,
        counts: fn(&Sink) -> bool,
    ) {
        for &entry in &self.api.get(symbol).sinks {
            let sink = &self.api.sinks[entry as usize];
            if counts(sink)
                && (sink.when.is_empty()
                    || self.text_of(value).is_some_and(|it| starts_with_any(it, &sink.when)))
            {
                let taints = if sink.kind == Kind::Html {
                    self.for_content_type(term, value.taints.clone())
                } else {
                    value.taints.clone()
                };
                let at = self.scope.at(term);
                taints.live().for_each(|taint| self.reach(entry, taint.clone(), at, at));
            }
        }
    }

    /// Input makes a flow. A parameter goes into the summary, for each caller to decide.
    pub(super) fn reach(&mut self, entry: u32, mut taint: Taint, at: At, via: At) {
        let sink = &self.api.sinks[entry as usize];
        if taint.cleared.has(sink.kind) || taint.is_held() && !sink.argv {
            return;
        }
        let Origin::Input(source) = taint.access.origin else {
            if !self.analysis.summary.add(Hit { taint, kind: sink.kind, sink: at, entry }) {
                self.analysis.bound.get_or_insert(Bound::Sinks);
            }
            return;
        };
        let wanted = sink.within.map(|within| match within {
            Within::Text => mark::TEXT,
            Within::Sql => mark::SQL,
            Within::Html => mark::HTML,
            Within::Path => mark::PATH,
        });
        let is_trusted = taint.access.parts().any(|part| self.api.is_trusted(source, part));
        if wanted.is_some_and(|wanted| !taint.has(wanted)) || is_trusted {
            return;
        }
        // A program's argument can only pass for one of its options.
        let is_argument =
            taint.is_held() && taint.held[0] != position(0) && !taint.has(mark::SHELL);
        let is_limited = taint.access.parts().any(|part| self.limited_parts.contains(&part));
        if sink.possible || is_argument || is_limited {
            taint.doubt(Kinds::ALL);
        }
        if taint.has(mark::STORED) && taint.has(mark::OPAQUE) {
            return;
        }
        let (kind, is_returned) = (sink.kind, taint.has(mark::ENDS_AT_RETURN));
        let count = &mut self.found_by_kind[kind as usize][usize::from(taint.is_sure(kind))];
        *count += 1;
        match *count <= MAX_FOUND {
            true => self.analysis.found.push(Found { kind, taint, via, sink: at, is_returned }),
            false => self.analysis.bound = Some(Bound::Flows),
        }
    }
}
