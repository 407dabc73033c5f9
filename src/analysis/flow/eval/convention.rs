//! What a call is likely to do where neither the catalogue nor a summary says all of it.

use super::arguments::Call;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::api::Suggestion;
use crate::analysis::flow::key::part_named;
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{Meaning, Type};
use crate::analysis::flow::taint::{Action, Origin, Taint, Taints, mark};
use crate::code::lang::ir::{Op, Term};

/// The characters whose replacement may defend against each kind.
const SYNTAX: [(Kind, &str); 8] = [
    (Kind::Sql, "'\"\\`"),
    (Kind::Command, ";&`'\"\\"),
    (Kind::Code, "{%'\"\\"),
    (Kind::Path, "./\\"),
    (Kind::Request, "/:"),
    (Kind::Redirect, "/:\\"),
    (Kind::Xml, "<'\"&"),
    (Kind::Html, "<'\"&"),
];

/// The name of the field in `setName` or `withName`.
fn after_verb<'n>(name: &'n str, verb: &str) -> Option<&'n str> {
    name.strip_prefix(verb).filter(|field| field.starts_with(char::is_uppercase))
}

impl<'p> Evaluator<'_, 'p> {
    /// What a call that nothing describes is likely to give.
    pub(super) fn unknown_result(&mut self, call: &Call<'p>, target: Meaning) -> Taints {
        let name = call.callee.last_name();
        let mut result = self.result_of_receiver(call, name);
        if let Some(returned) = call.callbacks.clone().filter(|returned| returned.is_live()) {
            result = returned;
        }
        // A service that is asked about a value seldom gives it back.
        let may_echo = call
            .receiver
            .as_ref()
            .is_none_or(|it| it.meaning.of == Type::Library || it.taints.is_live());
        let is_function = !matches!(target.of, Type::Class(_));
        let is_parser = may_echo && call.arguments.len() == 1 && call.receiver_taints().is_empty();
        result.add_all(call.argument_taints().map(|mut taint| {
            // Stored data is everywhere, and is followed only along ways that are known.
            let is_unlikely =
                !may_echo || taint.has(mark::OPAQUE | mark::STORED) || taint.is_held();
            taint.doubt(Kinds::ALL);
            taint.hint(if is_unlikely { Kinds::ALL } else { Kinds::NONE });
            taint.flatten(mark::OPAQUE);
            taint.marks = taint.marks & !mark::PARSED | if is_parser { mark::PARSED } else { 0 };
            let is_record = taint.has(mark::STORED) && taint.access.field().is_none();
            (is_function && !is_record && taint.is_live()).then_some(taint)
        }));
        result
    }

    /// On the way to a page, what an unknown call gives may be a record from a database.
    pub(super) fn assumed_row(&mut self, call: &Call<'p>, mut result: Taints) -> Taints {
        let is_known = |it: &Taint| it.has(mark::STORED) && it.is_sure(Kind::Html);
        if self.row_depth > 0 && !call.term.is(Op::New) && !result.iter().any(is_known) {
            let mut row = Taint::new(Origin::Input(self.api.key(call.callee.last_name())));
            row.marks = mark::STORED | mark::ASSUMED;
            row.clear(!Kinds::from(Kind::Html));
            row.trail.push(self.scope.at(call.callee), Action::Read);
            result.add(row);
        }
        result
    }

    /// A method without arguments reads a part of its object.
    pub(super) fn result_of_receiver(&mut self, call: &Call<'p>, name: &str) -> Taints {
        let asks = ["is", "has"].iter().any(|verb| after_verb(name, verb).is_some());
        let result = call.receiver_taints().map(|mut taint| {
            if taint.has(mark::RANDOM) {
                return (!asks && !taint.has(mark::KEY)).then_some(taint);
            }
            if asks || taint.has(mark::KEY) {
                return None;
            }
            if call.arguments.is_empty() && !taint.has(mark::TEXT) {
                return taint.read(part_named(name));
            }
            // A method of some records gives some of them.
            if !taint.has(mark::STORED) || taint.access.field().is_some() {
                taint.doubt(Kinds::ALL);
                taint.marks |= mark::DERIVED;
            }
            Some(taint)
        });
        self.as_column(name, self.state.checked(result))
    }

    /// A call that reads input may name a filter after the key, as in `read("id", FILTER_INT)`.
    pub(super) fn filtered(&self, call: &Call<'p>, mut input: Taints) -> Taints {
        let options = call.term.arguments().skip_while(|it| !it.is(Op::Text)).skip(1);
        let is_constant = |it: &Term| {
            matches!(it.op(), Op::Text | Op::Name | Op::Field) && !self.state.has(it.name_id())
        };
        let options = options.map(|it| it.keyed_value().unwrap_or(it));
        for option in options.filter(is_constant).filter(|_| !input.is_empty()).collect::<Vec<_>>()
        {
            let cleared = self.api.cleared_by_name(option.name());
            input.change(|taint| taint.hint(cleared));
        }
        input
    }

    /// Applies what the words of a call's name suggest: that it escapes, checks, or sets a field.
    /// Of a call whose code was read, a name only weakens what is in doubt already.
    pub(super) fn by_name(&mut self, call: &Call<'p>, mut result: Taints, is_read: bool) -> Value {
        let has_input = call.has_live_argument()
            || call.receiver.as_ref().is_some_and(|it| it.taints.is_live());
        if !has_input && !result.is_live() {
            return Value::holding(result);
        }
        let name = call.callee.last_name();
        let is_named = matches!(call.callee.op(), Op::Name | Op::Field | Op::Import);
        let Suggestion { clears, checks } = if is_named {
            self.scope.module.suggestion(call.callee)
        } else {
            Suggestion::default()
        };
        let suggested = if checks && clears == Kinds::NONE { Kinds::ALL } else { clears };
        result.change(|it| it.hint(if is_read { suggested & it.doubted } else { suggested }));
        if checks && !is_read || self.is_tested {
            let receiver = call.receiver_taints().only(|it| it.access.origin != Origin::This);
            let given = call.argument_taints();
            let tested = given
                .live()
                .chain(receiver.live().filter(|_| checks || !call.arguments.is_empty()));
            if checks || is_read { self.suspect(tested) } else { self.doubt(tested) }
        }
        if let ([(_, value)], Some(object)) = (&call.arguments[..], call.callee.object())
            && after_verb(name, "set").is_some()
        {
            let mut taints = value.taints.clone();
            self.note_field(call.callee, &mut taints);
            self.store(object, taints.with(|it| it.hold(part_named(name))), false);
        }
        Value::holding(result)
    }

    /// The steps of a builder that a generator writes for a class of the project.
    pub(super) fn build(&mut self, call: &Call<'p>, target: Meaning) -> Option<Value> {
        let mut built =
            call.receiver.clone().filter(|it| matches!(it.meaning.of, Type::Class(_)))?;
        if !self.scope.semantics().has_implied_accessors
            || matches!(target.of, Type::Function(_) | Type::Class(_))
        {
            return None;
        }
        let name = call.callee.name();
        match &call.arguments[..] {
            [] => self.api.is_idiom(|it| &it.builders, name).then_some(built),
            [(_, value)] => {
                let (first, rest) = after_verb(name, "with").unwrap_or(name).split_at_checked(1)?;
                self.scope.field_in(built.meaning, &(first.to_lowercase() + rest))?;
                let mut taints = value.taints.clone();
                self.note_field(call.callee, &mut taints);
                built
                    .taints
                    .add_all(taints.with(|it| it.hold(part_named(&(first.to_owned() + rest)))));
                Some(built)
            }
            _ => None,
        }
    }

    /// Replacing what is no syntax defends against nothing.
    pub(super) fn replaced(&self, call: &Call<'p>) -> Taints {
        let constant = |(term, value): &(Term<'p>, Value)| {
            self.text_of(value).or(term.is(Op::Literal).then(|| term.name()))
        };
        let needle = call.arguments.iter().take(2).filter_map(constant).find(|it| !it.is_empty());
        let Some(needle) = needle else { return call.all_taints().with(|it| it.doubt(Kinds::ALL)) };
        let body =
            needle.strip_prefix('/').and_then(|it| it.rsplit_once('/')).map_or(needle, |it| it.0);
        let body = ["\\n", "\\r", "\\t", "\\s", "\\R", "\\*"]
            .iter()
            .fold(body.to_owned(), |text, it| text.replace(it, ""));
        let keeps_a_list =
            body.starts_with("[^") || ["\\W", "\\D"].iter().any(|it| body.contains(it));
        // One pass over `....//` or `<scr<scriptipt` leaves what it removes.
        let is_one_attack =
            body.replace('\\', "") == "../" || body.to_ascii_lowercase().starts_with("<script");
        let touched =
            SYNTAX.iter().filter(|it| !is_one_attack && body.contains(|sign| it.1.contains(sign)));
        let touched = if keeps_a_list {
            Kinds::ALL
        } else {
            touched.fold(Kinds::NONE, |all, it| all | it.0.into())
        };
        let escaped =
            [('<', Kind::Html), ('\'', Kind::Sql)].into_iter().filter(|it| body.contains(it.0));
        let escaped = escaped
            .fold(if keeps_a_list { Kinds::ALL } else { Kinds::NONE }, |all, it| all | it.1.into());
        call.all_taints().with(|taint| {
            taint.doubt(touched);
            taint.hint(touched & escaped);
        })
    }

    /// A test for a word, an extension or one character at either end leaves the rest free.
    pub(super) fn test_affix(&mut self, call: &Call<'p>) {
        let is_trivial = |text: &str| {
            let word = text.trim_end_matches("://").trim_start_matches('.');
            text.chars().count() == 1
                || !word.is_empty()
                    && word.chars().all(|it| it.is_alphanumeric() || "_- #".contains(it))
        };
        let affix = call
            .arguments
            .last()
            .and_then(|(_, it)| self.text_of(it).filter(|_| it.shape.is_none()));
        if !affix.is_some_and(is_trivial) {
            // A path that was joined and not resolved starts well whatever follows.
            let is_unresolved = |it: &Taint| {
                it.has(mark::PATH | mark::TEXT) && !it.has(mark::RESOLVED | mark::OPAQUE)
            };
            let all = call.all_taints();
            self.suspect(all.live().filter(|it| !is_unresolved(it)));
            self.suspect_for(
                all.live().filter(|it| is_unresolved(it)),
                Kinds::ALL.without(Kind::Path),
            );
        }
    }
}
