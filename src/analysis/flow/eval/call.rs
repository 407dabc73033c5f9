//! Calls: what the catalogue says of one, what a summary says, or else what is likely.

use super::arguments::Call;
use super::callee::Callee;
use super::state::{Check, Progress};
use super::text::Joiner;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::entry::{Argument, Arguments};
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::key::ANY_PART;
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
        if let Some(built) = self.build(&call, target) {
            return (built, Vec::new());
        }
        if call.has_live_argument() {
            self.note_callback(&call);
        }
        let mut summarised = self.call_own(&call, target, is_plain && typed == SymbolId::NONE);
        if let Some(own) = &mut summarised {
            let returned = self.run_callbacks(&call, &own.callbacks);
            own.returns.add_all(returned);
            self.reach_raw_helper(&call, &own.returns);
            // The project's own helper for pages is given the template's name, which a summary cannot use.
            if self.api.render_names.contains(&self.scope.module.key(callee)) {
                self.render(&call);
            }
        }
        let is_sink = self.reach_sinks(&call, typed, on_any, summarised.as_ref());
        if let Some(input) = known.fills {
            let taints = self.input(input, callee, 0).with(|it| it.marks |= mark::RECORD);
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
            // What is left after the fields that it names is still a whole record.
            let taints =
                if known.effect == Effect::Keeps { self.input(input, callee, 0) } else { taints };
            if known.effect == Effect::Validates {
                call.arguments.iter().for_each(|(rules, value)| {
                    self.note_rules(self.scope.defined(*rules, value.meaning))
                });
            }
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
            (Effect::Searches | Effect::Matches, _) => {
                checks = self.match_pattern(&call, known.effect == Effect::Matches);
                Value::holding(call.all_taints().with(|it| {
                    it.flatten(0);
                    it.hint(Kinds::ALL);
                }))
            }
            (Effect::Unknown, Some(result)) => {
                let returns = if call.has_live_argument() {
                    result.returns
                } else {
                    self.filtered(&call, result.returns)
                };
                self.by_name(&call, returns, true)
            }
            (Effect::Unknown, None) if is_sink => {
                Value::holding(self.assumed_row(&call, Taints::default()))
            }
            (Effect::Unknown, None) => {
                let taints = self.unknown_result(&call, target);
                let taints = self.assumed_row(&call, taints);
                self.by_name(&call, taints, false)
            }
            // A query's result is no longer the input that chose it.
            (Effect::Clears(_), _) if self.row_depth > 0 && meaning.of != Type::Scalar => {
                Value::holding(self.assumed_row(&call, Taints::default()))
            }
            (effect, _) => self.apply(effect, call, std::ptr::eq(known, self.api.get(on_any))),
        };
        (Value { meaning: value.meaning.or(meaning), ..value }, checks)
    }

    fn evaluate_arguments(&mut self, mut call: Call<'p>, effect: Effect) -> Call<'p> {
        let (term, outer_limits) = (call.term, self.limited_parts.len());
        let route = Registration::of(self.scope, term);
        let outer_route = (self.has_wide_route, self.has_schema);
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
        let route_is_here = route.is_some();
        route.into_iter().for_each(|route| self.call_handler(&route));
        if route_is_here {
            self.limited_parts.truncate(outer_limits);
        }
        (self.has_wide_route, self.has_schema) = outer_route;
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
                let marks = call
                    .arguments
                    .iter()
                    .fold(self.text_marks(&first), |all, it| all | self.text_marks(&it.1));
                Value { meaning, shape: first.shape, ..derived(call.all_taints(), marks) }
            }
            Effect::Replaces => derived(self.replaced(&call), 0),
            Effect::Serialises => derived(call.first_argument().taints, mark::TEXT),
            Effect::Parses => Value::holding(call.first_argument().taints.with(|it| {
                (it.held, it.marks) = ([0; 3], it.marks & !(mark::TEXT | mark::DERIVED));
                it.decode(Kinds::ALL);
                it.cleared =
                    it.cleared & if it.is_live() { !Kinds::STRUCTURES } else { Kinds::ALL };
            })),
            Effect::Classifies => {
                self.classify(&call.first_argument().taints);
                Value::default()
            }
            Effect::Affixes => {
                self.test_affix(&call);
                Value::default()
            }
            Effect::Renders => self.render(&call),
            Effect::Exposes => self.expose(call),
            Effect::Compacts => self.compact(&call),
            Effect::Collects => {
                self.store_in_receiver(call);
                Value::default()
            }
            Effect::Prints => {
                let mut arguments = call.arguments.into_iter();
                let (buffer, template) =
                    (arguments.next(), arguments.next().unwrap_or((call.term, Value::default())));
                let text = self.format(template.1, arguments.map(|it| it.1));
                if let Some((place, buffer)) = buffer {
                    let marks = self.text_marks(&buffer);
                    self.store(
                        place,
                        text.taints.with(|it| {
                            it.marks |= marks;
                            it.hold(ANY_PART);
                        }),
                        false,
                    );
                }
                Value::default()
            }
            Effect::Escapes(kinds, gaps) => {
                let all = call.all_taints();
                if self.is_tested {
                    self.suspect(all.live());
                }
                derived(all.with(|it| it.escape(kinds, gaps)), 0)
            }
            Effect::Unescapes(kinds) => {
                let text = receiver
                    .filter(|it| it.taints.is_live())
                    .unwrap_or_else(|| call.first_argument());
                derived(text.taints.with(|it| it.decode(kinds)), 0)
            }
            Effect::MakesPath => derived(call.all_taints(), mark::PATH),
            Effect::Resolves => derived(call.all_taints(), mark::PATH | mark::RESOLVED),
            Effect::Wraps => {
                let mut wrapped = call.first_argument();
                wrapped.taints.add_all(call.callbacks.unwrap_or_default());
                wrapped
            }
            // A test of its host is then a test of the input.
            Effect::MakesAddress => {
                let mut address = call.first_argument();
                address.taints.change(|it| it.marks |= mark::DERIVED);
                address
            }
            Effect::MakesList => self.gather(call.arguments),
            Effect::Keeps => {
                // In `String::strip`, the receiver is only the class.
                let is_class = |it: &Value| {
                    !it.taints.is_live()
                        && call
                            .callee
                            .object()
                            .is_some_and(|it| it.name().starts_with(char::is_uppercase))
                        && call.has_live_argument()
                        && it.meaning.text.is_none()
                };
                let kept =
                    receiver.filter(|it| !is_class(it)).unwrap_or_else(|| call.first_argument());
                let meaning = Meaning { text: kept.meaning.text, ..Meaning::UNKNOWN };
                Value { meaning, shape: kept.shape, ..derived(kept.taints, 0) }
            }
            Effect::Decodes => {
                let encoded = receiver.unwrap_or_else(|| call.first_argument());
                let taints = encoded.taints.with(|it| {
                    (it.held, it.marks) =
                        ([0; 3], it.marks & !(mark::TEXT | mark::DERIVED) | mark::RECORD)
                });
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
                    .iter()
                    .skip(1)
                    .for_each(|(_, default)| taints.alternate(default.taints.clone()));
                Value::holding(self.filtered(&call, taints))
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
                    self.suspect(all.live());
                }
                derived(all.with(|it| it.clear(kinds)), 0)
            }
            Effect::Maps | Effect::Visits => self.map(call),
            Effect::Applies => self.run_first_argument(call),
            Effect::Offers => call.receiver.unwrap_or_default(),
            Effect::Validates | Effect::Judges => self.validate(&call, effect == Effect::Judges),
            Effect::Normalises => {
                let path = call.first_argument();
                let is_rooted = self.text_of(&path) == Some("/");
                let kinds = if is_rooted { Kind::Path.into() } else { Kinds::NONE };
                let taints = path.taints.with(|it| it.hint(kinds));
                Value { taints: taints.with(|it| it.flatten(mark::RESOLVED)), ..path }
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
            // All but the first never come here.
            Effect::Neutral
            | Effect::Asserts
            | Effect::Checks(..)
            | Effect::Searches
            | Effect::Matches
            | Effect::Unknown => Value::default(),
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
                if let (Some(first), Some(second)) =
                    (operands.clone().next(), operands.clone().nth(1))
                {
                    self.reach_comparison(
                        call.callee,
                        [(first.0, &first.1), (second.0, &second.1)],
                    );
                }
                let tainted = operands.find(|(_, value)| value.taints.is_live());
                let only = tainted.filter(|_| operands.all(|(_, value)| !value.taints.is_live()));
                return only.map_or(Vec::new(), |(term, value)| self.allow(term, &value, kinds));
            }
        };
        let Some((term, value)) = checked else { return Vec::new() };
        if !value.taints.is_live() {
            let mut others = receiver.iter().chain(&call.arguments).map(|it| &it.1);
            others.find(|it| it.taints.is_live()).into_iter().for_each(|it| self.search(term, it));
            return Vec::new();
        }
        if kinds == Kinds::ALL || !self.is_tested {
            self.suspect(value.taints.live());
        }
        self.allow(term, &value, kinds)
    }
}
