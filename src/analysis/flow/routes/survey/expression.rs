//! The value of each term, and what a variable or a part of the request stands for.

use super::value::{Value, mark};
use super::{MAX_STEPS, Role, Surveyor, Takes};
use crate::analysis::flow::catalogue::{Sense, Word};
use crate::analysis::flow::link::{Meaning, Type};
use crate::analysis::flow::routes::has_free_part;
use crate::code::lang::ir::{Op, Term};

impl<'p> Surveyor<'p> {
    pub(super) fn sense(&self, term: Term) -> Sense {
        self.frame.scope.module.sense(term)
    }

    pub(super) fn value(&mut self, term: Term<'p>) -> Value {
        self.steps += 1;
        if self.steps >= MAX_STEPS {
            return Value::default();
        }
        if matches!(term.op(), Op::Name | Op::Field | Op::Text | Op::Literal | Op::Import) {
            self.note_refusal(term);
        }
        let scope = self.frame.scope;
        let value = match term.op() {
            Op::Name => self.name(term, None),
            Op::This => self.frame.this,
            Op::Import => Value::of(scope.constant(term)),
            Op::Field if term.as_import().is_some() => Value::of(scope.constant(term)),
            Op::Field => {
                let object = term.object().map(|it| self.value(it)).unwrap_or_default();
                let meaning =
                    scope.by_convention(scope.member(object.meaning, term.name(), None), term);
                let is_own = term.is_own_field() && object.is_plain();
                self.part(if is_own { self.ambient(term) } else { object }, term).meaning(meaning)
            }
            Op::Index => match term.as_index() {
                Some(index) => {
                    let object = self.value(index.object);
                    match index.key {
                        Some(key) if key.is(Op::Text) => self.part(object, key),
                        key => (object | key.map(|it| self.value(it)).unwrap_or_default())
                            .meaning(Meaning::UNKNOWN),
                    }
                }
                None => Value::default(),
            },
            Op::Call | Op::New => self.call(term),
            Op::Assign => self.assign(term),
            Op::Each => {
                let Some(each) = term.as_each() else { return Value::default() };
                let element = self.value(each.collection).meaning(scope.declared_type(term));
                self.bind(each.target, element);
                element
            }
            Op::Block => self.block(term),
            Op::If | Op::Choice => self.branches(term),
            Op::Try => self.attempt(term),
            Op::Return => {
                let value = term.operand().map(|it| self.value(it)).unwrap_or_default();
                self.note_return(value, term);
                Value::default()
            }
            Op::Operator | Op::Not => self.test(term).value,
            Op::Function => self.closure(term, Value::default()),
            Op::Class | Op::Annotation | Op::Type | Op::Text | Op::Literal => Value::default(),
            Op::Cast => self.all(term).meaning(scope.declared_type(term)),
            Op::List => self.literal(term),
            _ => self.all(term),
        };
        self.caller_reads += usize::from(value.has(mark::CALLER));
        value
    }

    pub(super) fn all(&mut self, term: Term<'p>) -> Value {
        term.children().fold(Value::default(), |all, it| all | self.value(it))
    }

    fn literal(&mut self, list: Term<'p>) -> Value {
        let parts: Vec<_> = list
            .children()
            .map(|it| (if it.is(Op::Keyed) { it.name() } else { "" }, self.value(it)))
            .collect();
        let all = parts.iter().fold(Value::default(), |all, it| all | it.1).derived();
        let literal = u16::try_from(self.literals.len())
            .ok()
            .filter(|_| parts.iter().any(|it| !it.0.is_empty()));
        self.literals.extend(literal.map(|_| parts));
        Value { literal, meaning: self.frame.scope.literal(list), ..all }
    }

    fn block(&mut self, block: Term<'p>) -> Value {
        let mut last = Value::default();
        for statement in block.children() {
            if self.callers.is_empty()
                && self.conditions.iter().all(|it| !it.value.has(mark::CALLER))
            {
                self.statement = self.frame.scope.at(statement);
            }
            last = self.value(statement);
        }
        last
    }

    /// It is taken to run where it is written, on what the call that it is given to has.
    pub(super) fn closure(&mut self, function: Term<'p>, given: Value) -> Value {
        let takes_request = function
            .parameters()
            .any(|it| it.target.is_some_and(|it| self.sense(it).is(Word::Request)));
        if takes_request && !given.is_from_client()
            || self.role != Role::Handler && function.has_name()
        {
            self.take_request(function, Takes::Request);
        } else {
            function.parameters().filter_map(|it| it.target).for_each(|it| self.bind(it, given));
        }
        let (before, reads) = (std::mem::take(&mut self.frame.returned), self.caller_reads);
        let outer = std::mem::replace(&mut self.frame.function, function);
        self.run(function);
        self.frame.function = outer;
        let returned = std::mem::replace(&mut self.frame.returned, before).derived();
        // One that builds a part of a query returns nothing.
        returned
            | Value::marked(if self.caller_reads > reads && !takes_request {
                mark::CALLER
            } else {
                0
            })
    }

    pub(super) fn name(&mut self, name: Term<'p>, arguments: Option<usize>) -> Value {
        if let Some(&(_, value)) = self.frame.locals.iter().rfind(|it| it.0 == name.name_id()) {
            return value;
        }
        let scope = self.frame.scope;
        let meaning = scope.by_convention(scope.name(name, arguments), name);
        let (sense, reads) = (self.sense(name), scope.module.api().get(meaning.symbol).reads);
        let is_code = matches!(meaning.of, Type::Function(_) | Type::Module(_) | Type::Package(_));
        let is_class = name.name().starts_with(char::is_uppercase);
        match () {
            _ if arguments.is_some() || is_code => Value::default(),
            _ if sense.ends(Word::Caller) && (!is_class || sense.is(Word::Caller)) => {
                Value::IDENTITY
            }
            _ if is_class => Value::default(),
            _ if sense.is(Word::Owner) && !matches!(meaning.of, Type::Class(_)) => Value::IDENTITY,
            _ if sense.is(Word::Request) => Value::REQUEST,
            _ if reads.is_some_and(|it| it.is_from_request()) => Value::INPUT,
            _ => Value::default(),
        }
        .meaning(meaning)
    }

    /// An object's own field may hold the request or the caller, as a part of the request does.
    fn ambient(&self, field: Term) -> Value {
        let sense = self.sense(field);
        let is_ambient =
            sense.is(Word::Owner) || sense.is(Word::Request) || sense.ends(Word::Caller);
        if is_ambient && !sense.is(Word::NoCaller) { Value::REQUEST } else { Value::default() }
    }

    /// The part of a value that a field, a key or a getter names.
    pub(super) fn part(&mut self, whole: Value, name: Term) -> Value {
        if let Some(parts) = whole.literal.map(|it| &self.literals[usize::from(it)]) {
            let own = parts.iter().find(|it| it.0 == name.name()).map(|it| it.1);
            let spread =
                parts.iter().find(|it| it.0.is_empty()).map(|it| Value { literal: None, ..it.1 });
            return own.or_else(|| Some(self.part(spread?, name))).unwrap_or_default();
        }
        let sense = self.sense(name);
        let is_caller =
            sense.ends(Word::Caller) && !sense.has(Word::Open) && !sense.has(Word::NoGuard);
        let is_sent = whole.has(mark::INPUT) && whole.rows == 0;
        match () {
            _ if whole.has(mark::CALLER) && !is_sent => {
                let is_identity = is_caller
                    || sense.ends(Word::Owner)
                    || sense.ends(Word::Id)
                    || sense.is_guard();
                match sense.has(Word::Right) {
                    true => whole.derived() | Value::marked(mark::RIGHTS),
                    false if is_identity => whole.without(mark::REQUEST),
                    false => whole.derived(),
                }
            }
            _ if is_caller && whole.rows == 0 && (is_sent || whole.has(mark::REQUEST)) => {
                Value::IDENTITY
            }
            _ if whole.has(mark::REQUEST)
                && !is_sent
                && sense.has(Word::Owner)
                && !sense.has(Word::NoGuard) =>
            {
                Value::IDENTITY
            }
            _ if whole.has(mark::REQUEST) && sense.has(Word::Right) => {
                Value::marked(mark::CALLER | mark::RIGHTS)
            }
            _ if whole.has(mark::REQUEST) && sense.is_guard() => Value::IDENTITY,
            _ if whole.has(mark::REQUEST) && sense.ends(Word::Request) => Value::REQUEST,
            _ if whole.has(mark::REQUEST) && sense.ends(Word::Path) => {
                Value::marked(mark::INPUT | mark::PATH)
            }
            _ if !is_sent && !whole.has(mark::REQUEST) => whole.derived(),
            _ if sense.ends(Word::Id) || has_free_part(&self.route, name.name()).is_some() => {
                self.id(super::model::without_verb(self.frame.scope.module.api(), name.name()))
            }
            // An object of options that holds an id is not that id.
            _ => Value::marked(mark::INPUT | whole.marks & mark::PATH),
        }
    }

    fn assign(&mut self, term: Term<'p>) -> Value {
        let Some(assign) = term.as_assign() else { return Value::default() };
        let given = self.value(assign.value);
        let value = given.meaning(self.frame.scope.declared_type(term).with_value(given.meaning));
        let holder = assign.target.root();
        let earlier =
            self.frame.locals.iter().rfind(|it| it.0 == holder.name_id() && !assign.declares());
        match (assign.target.op(), earlier.map(|it| it.1)) {
            (Op::Name, Some(earlier)) => self.bind(holder, value | earlier.without(mark::INPUT)),
            (Op::Name | Op::List, _) => self.bind(assign.target, value),
            (_, Some(earlier)) if earlier.rows != 0 => self.survey.changes_data = true,
            // A filter is often built part by part.
            (_, Some(earlier)) if !earlier.has(mark::REQUEST) => {
                self.bind(holder, Value { literal: None, ..earlier | value.derived() })
            }
            _ => {}
        }
        value
    }

    pub(super) fn bind(&mut self, target: Term<'p>, value: Value) {
        match target.op() {
            Op::Name => {
                let sense = self.sense(target);
                let is_caller = sense.ends(Word::Caller) || sense.ends(Word::Owner);
                let value = match () {
                    _ if is_caller && value.has(mark::CALLER) && value.subjects() == 0 => {
                        value.without(mark::INPUT) | Value::IDENTITY
                    }
                    _ if sense.ends(Word::Caller)
                        && value.is_plain()
                        && !sense.has(Word::NoGuard) =>
                    {
                        value | Value::IDENTITY
                    }
                    _ if sense.ends(Word::Id)
                        && value.marks == mark::INPUT
                        && value.subjects() == 0 =>
                    {
                        self.id(target.name())
                    }
                    _ => value,
                };
                self.frame.locals.retain(|it| it.0 != target.name_id());
                self.frame.locals.push((target.name_id(), value));
            }
            Op::Keyed => {
                let part = self.part(value, target);
                target.keyed_value().into_iter().for_each(|it| self.bind(it, part));
            }
            Op::List | Op::Spread | Op::Or | Op::Assign => {
                for (place, part) in target.children().enumerate() {
                    let is_whole = place == 0 || part.is(Op::Keyed);
                    self.bind(part, if is_whole { value } else { value.derived() });
                }
            }
            _ => {}
        }
    }
}
