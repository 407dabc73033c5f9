//! Calls: what the catalogue says of one, what a summary says, or else what is likely.

use super::arguments::Call;
use super::callee::Callee;
use super::state::{Check, Progress};
use super::text::Joiner;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::api::Suggestion;
use crate::analysis::flow::catalogue::entry::{Argument, Arguments};
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::key::{ANY_PART, part_named};
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{Meaning, Type};
use crate::analysis::flow::routes::Registration;
use crate::analysis::flow::taint::{Taint, Taints, mark};
use crate::code::lang::ir::{Op, Term};

impl<'p> Evaluator<'_, 'p> {
    /// Gives the result, and the checks that hold if it is true.
    pub(super) fn call(&mut self, term: Term<'p>) -> (Value, Vec<Check>) {
        let Some(callee) = term.callee() else { return Default::default() };
        let (receiver, target) = self.callee(callee, term.arguments().count());
        if let Some(field) = receiver.as_ref().and_then(|it| self.field_read_by(term, it, target)) {
            return (self.part_spelt(receiver.unwrap_or_default(), callee, &field), Vec::new());
        }
        let callee_is = self.resolve(callee, receiver.is_some(), target);
        if callee_is.known.effect == Effect::Asserts {
            let verdict = term
                .first_argument()
                .map(|condition| self.condition(condition))
                .unwrap_or_default();
            self.state.add_checks(verdict.when_true);
            return Default::default();
        }
        let call = Call { term, callee, receiver, arguments: Vec::new(), callbacks: None };
        let call = self.evaluate_arguments(call, callee_is.known.effect);
        self.complete(call, callee_is)
    }

    /// Makes a call whose arguments have their values.
    pub(super) fn complete(&mut self, call: Call<'p>, what: Callee<'p>) -> (Value, Vec<Check>) {
        let (Call { term, callee, .. }, Callee { target, typed, on_any, is_own, known }) =
            (&call, what);
        let (term, callee) = (*term, *callee);
        let meaning = match target.symbol.or(|| on_any) {
            symbol if is_own && term.is(Op::New) => Meaning { symbol, ..self.scope.result(target) },
            symbol => self.scope.result(Meaning { symbol, ..target }),
        };

        let is_plain = known.effect == Effect::Unknown && known.reads.is_none();
        let summarised = self.call_own(&call, target, is_plain && typed == SymbolId::NONE);
        let is_sink = self.reach_sinks(&call, typed, on_any, summarised.as_ref());
        if let Some(input) = known.fills {
            let taints = self.input(input, callee, 0);
            call.arguments
                .last()
                .into_iter()
                .for_each(|(filled, _)| self.store(*filled, taints.clone(), false));
        }
        // Without arguments, `request()` gives the request itself.
        if let Some(input) =
            known.reads.filter(|_| !(call.arguments.is_empty() && known.is_of_a_type()))
        {
            let taints = self.input(input, callee, call.key());
            let column = call.arguments.first().and_then(|(term, _)| term.text());
            let taints = self.as_column(column.unwrap_or(""), self.filtered(&call, taints));
            return (Value { meaning, taints, shape: None }, Vec::new());
        }
        let mut checks = Vec::new();
        let value = match (known.effect, summarised) {
            (Effect::Checks(kinds, subject), _) => {
                checks = self.check(&call, kinds, subject);
                Value::default()
            }
            (Effect::Unknown, Some(result)) => {
                let returns = if call.has_live_argument() {
                    result.returns
                } else {
                    self.filtered(&call, result.returns)
                };
                self.by_name(&call, returns)
            }
            (Effect::Unknown, None) if is_sink => Value::default(),
            (Effect::Unknown, None) => {
                let taints = self.unknown_result(&call, target);
                self.by_name(&call, taints)
            }
            (effect, _) => self.apply(effect, call, typed == SymbolId::NONE),
        };
        (Value { meaning: value.meaning.or(meaning), ..value }, checks)
    }

    fn evaluate_arguments(&mut self, mut call: Call<'p>, effect: Effect) -> Call<'p> {
        let (term, outer_limits) = (call.term, self.limited_parts.len());
        let route = Registration::of(self.scope, term);
        route.iter().for_each(|route| self.note_schema(route));
        for argument in term.arguments() {
            if argument.is(Op::Function) && !argument.is_named_function() {
                let given = self.given_to_closure(&call, effect);
                let returned =
                    self.closure(argument, |it| it.bind_closure_parameters(route.as_ref(), &given));
                call.callbacks.get_or_insert_default().add_all(returned.taints);
                call.arguments.push((argument, Value::default()));
            } else {
                let value = self.value(argument);
                call.arguments.push((argument, value));
            }
        }
        route.into_iter().for_each(|route| self.call_handler(&route));
        self.limited_parts.truncate(outer_limits);
        if call.arguments.iter().any(|(_, value)| value.taints.live().any(Taint::is_from_request)) {
            self.analysis.tainted_calls.push(term.index);
        }
        call
    }

    /// `is_on_any` says that the entry names no owner, so that the receiver is a value.
    fn apply(&mut self, effect: Effect, call: Call<'p>, is_on_any: bool) -> Value {
        let derived = |taints: Taints, marks| Value::holding(taints.with(|it| it.flatten(marks)));
        let receiver = call.receiver.clone().filter(|_| is_on_any);
        match effect {
            Effect::Passes => {
                let first = receiver.unwrap_or_else(|| call.first_argument());
                let meaning = Meaning { text: first.meaning.text, ..Meaning::UNKNOWN };
                Value {
                    meaning,
                    shape: first.shape,
                    ..derived(call.all_taints(), self.text_marks(&first))
                }
            }
            Effect::Replaces => derived(call.all_taints().with(|it| it.doubt(Kinds::ALL)), 0),
            Effect::MakesPath => derived(call.all_taints(), mark::PATH),
            Effect::MakesAddress | Effect::Wraps => call.first_argument(),
            Effect::MakesList => self.gather(call.arguments),
            Effect::Keeps => {
                let kept = receiver.unwrap_or_else(|| call.first_argument());
                let meaning = Meaning { text: kept.meaning.text, ..Meaning::UNKNOWN };
                Value { meaning, shape: kept.shape, ..derived(kept.taints, 0) }
            }
            Effect::Decodes => {
                let encoded = receiver.unwrap_or_else(|| call.first_argument());
                let taints = encoded
                    .taints
                    .with(|it| (it.held, it.marks) = ([0; 2], it.marks & !mark::TEXT));
                call.arguments
                    .last()
                    .into_iter()
                    .for_each(|(filled, _)| self.store(*filled, taints.clone(), false));
                Value::default()
            }
            Effect::Reads => {
                let part = Self::part_at(call.arguments.first().map(|(term, _)| *term));
                let container = call.receiver_taints();
                let mut taints = match call.arguments.is_empty() {
                    true => container,
                    false => self.look_up(container, part, call.first_argument().taints),
                };
                call.arguments
                    .into_iter()
                    .skip(1)
                    .for_each(|(_, default)| taints.alternate(default.taints));
                Value::holding(taints)
            }
            Effect::Stores => self.store_in_receiver(call),
            Effect::Formats => {
                let mut values =
                    receiver.into_iter().chain(call.arguments.into_iter().map(|it| it.1));
                let template = values.next().unwrap_or_default();
                self.format(template, values)
            }
            Effect::Clears(kinds) => {
                let all = call.all_taints();
                if self.is_tested {
                    self.doubt(all.live());
                }
                derived(all.with(|it| it.clear(kinds)), 0)
            }
            Effect::Maps => self.map(call),
            Effect::Applies => self.run_first_argument(call),
            Effect::Offers => call.receiver.unwrap_or_default(),
            Effect::Validates => {
                Value::holding(call.first_argument().taints.with(|it| it.doubt(Kinds::ALL)))
            }
            Effect::Normalises => {
                let path = call.first_argument();
                let is_rooted = self.text_of(&path) == Some("/");
                let kinds = if is_rooted { Kind::Path.into() } else { Kinds::NONE };
                let taints = path.taints.with(|it| it.doubt(kinds));
                Value { taints: taints.with(|it| it.flatten(0)), ..path }
            }
            Effect::Includes => {
                self.include(&call);
                Value::default()
            }
            Effect::Extracts => {
                self.extract(call.first_argument().taints);
                Value::default()
            }
            Effect::Exits => {
                self.state.progress = Progress::Left;
                Value::default()
            }
            // The last three never come here.
            Effect::Neutral | Effect::Asserts | Effect::Checks(..) | Effect::Unknown => {
                Value::default()
            }
        }
    }

    /// The receiver may be a list, a map or a builder of text.
    fn store_in_receiver(&mut self, call: Call<'p>) -> Value {
        let Some((receiver, place)) = call.receiver.clone().zip(call.callee.object()) else {
            return Value::default();
        };
        let part = if call.arguments.len() == 2 {
            Self::part_at(Some(call.arguments[0].0))
        } else {
            ANY_PART
        };
        let marks = self.shell_mark(&receiver);
        let (mut joiner, mut stored) = (Joiner::default(), Taints::default());
        // A builder that is still empty adds nothing before the first text.
        if receiver.shape.is_some() || receiver.meaning.text.is_some() {
            joiner.push(
                self.text_of(&receiver),
                Value { taints: Taints::default(), ..receiver.clone() },
            );
        }
        for (_, value) in call.arguments {
            stored.add_all(value.taints.clone().map(|it| it.is_held().then_some(it)));
            joiner.push(
                self.text_of(&value),
                Value {
                    taints: value.taints.clone().map(|it| (!it.is_held()).then_some(it)),
                    ..value
                },
            );
        }
        let joined = joiner.finish();
        stored.add_all(joined.taints.clone());
        let stored = stored.with(|taint| {
            taint.marks |= marks;
            taint.hold(part);
        });
        self.update(place, stored.clone(), false, Some(&joined));
        let mut taints = receiver.taints;
        taints.add_all(stored);
        Value {
            meaning: Meaning { text: joined.meaning.text, ..receiver.meaning },
            taints,
            shape: joined.shape,
        }
    }

    fn check(&mut self, call: &Call<'p>, kinds: Kinds, subject: Argument) -> Vec<Check> {
        let receiver = call.callee.object().zip(call.receiver.clone());
        let mut operands = call.arguments.iter().cloned().chain(receiver.clone());
        let checked = match subject {
            Argument::At(place) => call.arguments.get(usize::from(place)).cloned(),
            Argument::Named(Arguments::Receiver) => receiver.clone(),
            // A comparison, which says something only if just one side is input.
            Argument::Named(_) => {
                let tainted = operands.find(|(_, value)| value.taints.is_live());
                let only = tainted.filter(|_| operands.all(|(_, value)| !value.taints.is_live()));
                return only.map_or(Vec::new(), |(term, value)| self.allow(term, &value, kinds));
            }
        };
        let Some((term, value)) = checked else { return Vec::new() };
        if !value.taints.is_live() {
            receiver.into_iter().for_each(|(_, haystack)| self.search(term, &haystack));
            return Vec::new();
        }
        if kinds == Kinds::ALL || !self.is_tested {
            self.doubt(value.taints.live());
        }
        self.allow(term, &value, kinds)
    }

    /// What a call that nothing describes is likely to give.
    fn unknown_result(&mut self, call: &Call<'p>, target: Meaning) -> Taints {
        let name = call.callee.last_name();
        let mut result = self.result_of_receiver(call, name);
        if let Some(returned) = call.callbacks.clone().filter(|returned| returned.is_live()) {
            result = returned;
        }
        // A service that is asked about a parameter seldom gives it back.
        let may_echo = call
            .receiver
            .as_ref()
            .is_none_or(|it| it.meaning.of == Type::Library || it.taints.is_live());
        let is_function = !matches!(target.of, Type::Class(_));
        result.add_all(call.argument_taints().map(|mut taint| {
            taint.doubt(Kinds::ALL);
            taint.flatten(mark::OPAQUE);
            // Stored data is everywhere, and is followed only along ways that are known.
            let is_kept = is_function && (may_echo || taint.is_input()) && !taint.has(mark::STORED);
            (is_kept && taint.is_live()).then_some(taint)
        }));
        result
    }

    /// A method without arguments reads a part of its object.
    pub(super) fn result_of_receiver(&mut self, call: &Call<'p>, name: &str) -> Taints {
        let asks = ["is", "has"]
            .iter()
            .any(|it| name.strip_prefix(it).is_some_and(|it| it.starts_with(char::is_uppercase)));
        let result = call.receiver_taints().map(|mut taint| {
            if asks || taint.has(mark::KEY) || taint.has(mark::OPAQUE) && call.arguments.is_empty()
            {
                return None;
            }
            if call.arguments.is_empty() && !taint.has(mark::TEXT) {
                return taint.read(part_named(name));
            }
            taint.doubt(Kinds::ALL);
            taint.marks |= mark::DERIVED;
            Some(taint)
        });
        self.as_column(name, self.state.checked(result))
    }

    /// A call that reads input may name a filter after the key, as in `read("id", FILTER_INT)`.
    fn filtered(&self, call: &Call<'p>, mut input: Taints) -> Taints {
        let options = call.term.arguments().skip_while(|it| !it.is(Op::Text)).skip(1);
        let is_constant = |it: &Term| {
            matches!(it.op(), Op::Text | Op::Name | Op::Field) && !self.state.has(it.name_id())
        };
        for option in options.filter(is_constant).filter(|_| !input.is_empty()).collect::<Vec<_>>()
        {
            let cleared = self.api.cleared_by_name(option.name());
            input.change(|taint| taint.clear(cleared));
        }
        input
    }

    /// Applies what the words of a call's name suggest: that it escapes, checks, or sets a field.
    fn by_name(&mut self, call: &Call<'p>, mut result: Taints) -> Value {
        let has_input = call.has_live_argument()
            || call.receiver.as_ref().is_some_and(|it| it.taints.is_live());
        if !has_input && !result.is_live() {
            return Value::holding(result);
        }
        let name = call.callee.last_name();
        let is_named = matches!(call.callee.op(), Op::Name | Op::Field | Op::Import);
        let Suggestion { clears: cleared, checks: may_check } = if is_named {
            self.scope.module.suggestion(call.callee)
        } else {
            Suggestion::default()
        };
        if may_check || cleared != Kinds::NONE {
            result.change(|taint| {
                taint.clear(cleared);
                taint.doubt(Kinds::ALL);
            });
        }
        if may_check || self.is_tested {
            let receiver = call.receiver_taints().map(|it| {
                (it.access.origin != crate::analysis::flow::taint::Origin::This).then_some(it)
            });
            self.doubt(
                call.argument_taints()
                    .live()
                    .chain(receiver.live().filter(|_| may_check || !call.arguments.is_empty())),
            );
        }
        if let ([(_, value)], Some(object)) = (&call.arguments[..], call.callee.object())
            && name.strip_prefix("set").is_some_and(|field| field.starts_with(char::is_uppercase))
        {
            self.store(object, value.taints.clone().with(|it| it.hold(part_named(name))), false);
        }
        Value::holding(result)
    }
}
