//! Finds the checks: code that refuses a request, depending on who sends it.

use super::value::{Value, mark, places, plain};
use super::{Role, Surveyor};
use crate::analysis::flow::catalogue::{Effect, Word};
use crate::analysis::flow::link::{At, Scope};
use crate::analysis::flow::routes::address::texts;
use crate::analysis::flow::routes::guard::{Demand, SEARCHED_TERMS, named, rank_in};
use crate::code::lang::ir::{Op, Term};

const MAX_CHECKS: usize = 24;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(in crate::analysis::flow::routes) enum Certainty {
    /// It is made only of a caller who has logged in.
    Optional,
    /// It is made only of some requests, or may not refuse.
    Unsure,
    Sure,
}

pub(in crate::analysis::flow::routes) struct Check {
    pub(in crate::analysis::flow::routes) demand: Demand,
    pub(in crate::analysis::flow::routes) certainty: Certainty,
    pub(in crate::analysis::flow::routes) rank: u8,
    /// The ids that it is about.
    pub(in crate::analysis::flow::routes) ties: Vec<String>,
    /// The statement of the first function that makes it, or leads to it.
    pub(in crate::analysis::flow::routes) statement: At,
    /// The first name on the way to it that says that it is one.
    pub(in crate::analysis::flow::routes) name: Option<String>,
    is_thrown: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Condition<'p> {
    pub(super) value: Value,
    /// Whether it holds only with a caller, or for a request without one.
    has_caller: Option<bool>,
    is_negated: bool,
    term: Term<'p>,
    scope: Scope<'p>,
}

impl Condition<'_> {
    fn negated(self) -> Self {
        Condition {
            has_caller: self.has_caller.map(|it| !it),
            is_negated: !self.is_negated,
            ..self
        }
    }
}

/// How middleware lets requests go on.
#[derive(Default)]
pub(super) struct Passes {
    count: usize,
    /// Only where the caller has passed this test, at this statement.
    gated: Option<(Value, u8, At)>,
    is_free: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Throws,
    Returns,
    Passes,
}

pub(super) fn is_false(term: Term) -> bool {
    matches!(term.op(), Op::Literal | Op::Name) && term.name().eq_ignore_ascii_case("false")
}

fn is_empty(term: Term) -> bool {
    let words = ["null", "nil", "none", "undefined", "false", "0", ""];
    matches!(term.op(), Op::Literal | Op::Name | Op::Text)
        && words.iter().any(|it| it.eq_ignore_ascii_case(term.name()))
}

impl<'p> Surveyor<'p> {
    pub(super) fn test(&mut self, term: Term<'p>) -> Condition<'p> {
        let scope = self.frame.scope;
        let plain = |value: Value| Condition {
            value: value.derived(),
            has_caller: None,
            is_negated: false,
            term,
            scope,
        };
        match (term.op(), term.operands()) {
            (Op::Not, _) => term.operand().map_or(plain(Value::default()), |it| Condition {
                term,
                ..self.test(it).negated()
            }),
            (Op::Block, _) => term.children().fold(plain(Value::default()), |_, it| self.test(it)),
            (Op::And | Op::Or, _) => {
                let parts: Vec<_> = term.children().map(|it| self.test(it)).collect();
                let says =
                    |wanted| parts.iter().any(|it| it.has_caller == Some(wanted)).then_some(wanted);
                let about_caller = parts
                    .iter()
                    .find(|it| it.value.has(mark::RIGHTS))
                    .or(parts.iter().find(|it| it.value.has(mark::CALLER | mark::PATH)));
                Condition {
                    has_caller: if term.is(Op::And) {
                        says(true).or(says(false))
                    } else {
                        says(false).or(says(true))
                    },
                    is_negated: about_caller.is_some_and(|it| it.is_negated),
                    ..plain(parts.iter().fold(Value::default(), |all, it| all | it.value))
                }
            }
            (Op::Operator, Some((left, right))) => {
                let was_comparing = std::mem::replace(&mut self.is_comparing, true);
                let [first, second] = [left, right].map(|it| self.value(it));
                self.is_comparing = was_comparing;
                let (both, differs) =
                    (first | second, term.name().starts_with('!') || term.name().contains("not"));
                let is_tie = |a: Value, b: Value| a.has(mark::CALLER) && b.subjects() != 0;
                if first.subjects() != 0 && second.subjects() != 0
                    || is_tie(first, second)
                    || is_tie(second, first)
                {
                    self.meet(both.subjects(), both.has(mark::CALLER), term);
                }
                // Input that is compared with a secret is a credential.
                let is_secret = |it: Term, value: Value| {
                    value.is_plain()
                        && (self.sense(it).ends(Word::Caller)
                            || it.is(Op::Text) && self.sense(it).has(Word::Caller))
                };
                if first.has(mark::INPUT | mark::IDENTITY) && is_secret(right, second) {
                    return Condition {
                        has_caller: Some(!differs),
                        is_negated: differs,
                        ..plain(Value::IDENTITY)
                    };
                }
                let is_presence = is_empty(right) && first.has(mark::IDENTITY)
                    || is_empty(left) && second.has(mark::IDENTITY);
                Condition {
                    has_caller: is_presence.then_some(differs),
                    is_negated: differs != is_false(right),
                    ..plain(both)
                }
            }
            (Op::Operator, None) => plain(self.all(term)),
            _ => {
                let value = self.value(term);
                let lacks = self.sense(term.callee().unwrap_or(term)).has(Word::Negation);
                Condition {
                    has_caller: (value.has(mark::IDENTITY) && !value.has(mark::RIGHTS))
                        .then_some(!lacks),
                    is_negated: lacks,
                    ..plain(value)
                }
            }
        }
    }

    pub(super) fn branches(&mut self, term: Term<'p>) -> Value {
        let (open, mut all) = (self.conditions.len(), Value::default());
        for branch in term.branches() {
            let condition = branch.condition.map(|it| self.test(it));
            condition.into_iter().for_each(|it| self.note_tested(it.value));
            self.conditions.extend(condition);
            let (refusals, passes) = (self.refusals, self.passes.count);
            all = all | self.value(branch.body);
            let end = self.end_of(branch.body, self.passes.count > passes);
            end.filter(|_| self.refusals == refusals)
                .into_iter()
                .for_each(|it| self.leave(it, branch.body));
            if let Some(last) = self.conditions.last_mut().filter(|_| condition.is_some()) {
                *last = last.negated();
            }
        }
        self.conditions.truncate(open);
        all
    }

    /// What middleware catches and goes on after has refused nothing.
    pub(super) fn attempt(&mut self, term: Term<'p>) -> Value {
        let (before, mut parts) = (self.survey.checks.len(), term.children());
        let value = parts.next().map(|it| self.value(it)).unwrap_or_default();
        let (tried, refusals) = (self.survey.checks.len(), self.refusals);
        let stops =
            parts.clone().any(|it| self.end_of(it, false).is_some_and(|it| it != End::Passes));
        let has_handler = parts.clone().next().is_some();
        parts.for_each(|it| _ = self.value(it));
        if has_handler && !stops && self.refusals == refusals && self.role != Role::Handler {
            let thrown = self.survey.checks[before..tried].iter_mut().filter(|it| it.is_thrown);
            thrown.for_each(|it| it.certainty = Certainty::Optional);
        }
        value
    }

    fn end_of(&self, body: Term<'p>, has_passed: bool) -> Option<End> {
        let last = if body.is(Op::Block) { body.children().last()? } else { body };
        let (scope, is_first) = (self.frame.scope, self.callers.is_empty());
        let exits = |call: Term<'p>| {
            call.callee().is_some_and(|it| {
                scope.module.api().get(scope.constant(it).symbol).effect == Effect::Exits
            })
        };
        match last.op() {
            Op::Throw => Some(End::Throws),
            Op::Call if exits(last) => Some(End::Throws),
            _ if has_passed => Some(End::Passes),
            Op::Return if !is_first => Some(End::Passes),
            Op::Return if self.role == Role::Handler => Some(End::Returns),
            Op::Return => {
                let is_alone = body.is(Op::Return) || body.children().count() == 1;
                let passes = match last.operand() {
                    Some(it) if is_false(it) => false,
                    Some(it) => {
                        it.name().eq_ignore_ascii_case("true")
                            || it.is(Op::Name)
                            || is_empty(it) && is_alone
                            || self.calls_parameter(it)
                    }
                    None => is_alone,
                };
                Some(if passes { End::Passes } else { End::Returns })
            }
            _ => None,
        }
    }

    /// As a decorator calls the function that it wraps.
    fn calls_parameter(&self, term: Term) -> bool {
        term.callee().is_some_and(|it| {
            it.is(Op::Name) && self.frame.locals.iter().any(|local| local.0 == it.name_id())
        })
    }

    fn own_conditions(&self) -> &[Condition<'p>] {
        &self.conditions[self.frame.outer_conditions.min(self.conditions.len())..]
    }

    /// A branch ends its function without naming a refusal.
    fn leave(&mut self, end: End, body: Term<'p>) {
        let Some(&last) = self.own_conditions().last() else { return };
        let is_guard = self.role != Role::Handler && self.callers.is_empty();
        let telling = self.conditions.iter().filter(|it| it.has_caller.is_none());
        let context = telling.fold(last.value, |all, it| all | it.value);
        if end != End::Passes && context.has(mark::CALLER) {
            self.meet(last.value.subjects(), true, body);
        }
        let stops = end == End::Throws || is_guard;
        let certainty = if stops { Certainty::Sure } else { Certainty::Unsure };
        match (end, last.has_caller) {
            (End::Passes, _)
                if last.value.has(mark::PATH) && !last.value.has(mark::CALLER) && is_guard =>
            {
                self.note_paths(last, last.is_negated)
            }
            (End::Passes, Some(false)) => {
                self.frame.has_let_pass = true;
                self.survey.is_optional |= is_guard && self.survey.checks.is_empty();
            }
            (End::Passes, _) if is_guard => self.note_pass(body),
            (End::Passes, _) => {}
            (_, Some(false)) => self.add_check(last.value, certainty, end == End::Throws),
            _ if last.value.has(mark::RIGHTS) && last.is_negated => {
                self.add_check(last.value, Certainty::Sure, end == End::Throws)
            }
            _ if last.value.has(mark::RIGHTS) => {
                self.add_check(last.value, Certainty::Optional, false)
            }
            _ => {}
        }
    }

    /// A test of the address decides whether the caller is checked: only where it holds, or elsewhere.
    fn note_paths(&mut self, condition: Condition<'p>, is_only: bool) {
        let scope = self.frame.scope;
        let parts = condition
            .term
            .subtree()
            .take(SEARCHED_TERMS)
            .filter(|it| matches!(it.op(), Op::Text | Op::Name | Op::Field));
        let starts: Vec<_> =
            parts.flat_map(|it| texts(scope, it)).filter(|it| it.starts_with('/')).collect();
        let patterns = starts.iter().map(|it| {
            if it == "/" { it.clone() } else { format!("{}**", it.trim_end_matches('*')) }
        });
        let patterns = patterns.chain(starts.is_empty().then(|| "?".into()));
        if is_only { &mut self.survey.only } else { &mut self.survey.except }.extend(patterns);
    }

    pub(super) fn note_tested(&mut self, value: Value) {
        if value.has(mark::CALLER) {
            self.frame.tested = self.frame.tested | value.derived();
        }
    }

    /// Notes a check if the term is a refusal, and is reached depending on the caller.
    pub(super) fn note_refusal(&mut self, term: Term<'p>) {
        let sense = self.sense(term);
        let last = self.own_conditions().last().copied();
        let is_anonymous = last
            .map_or(self.role != Role::Handler && self.passes.gated.is_some(), |it| {
                it.has_caller == Some(false)
            });
        let is_challenge = sense.has(Word::Challenge) && !sense.starts(Word::Question)
            || sense.has(Word::Entrance) && is_anonymous && !term.is(Op::Field);
        let is_denial = sense.has(Word::Negation)
            && sense.has(Word::Right)
            && !term.name().starts_with(char::is_lowercase);
        let is_variable =
            term.is(Op::Name) && self.frame.locals.iter().any(|it| it.0 == term.name_id());
        if self.is_comparing
            || is_variable
            || !(is_challenge || is_denial || sense.has(Word::Refusal))
        {
            return;
        }
        self.refusals += 1;
        // A helper that only refuses is reached under the conditions of its callers.
        let tested = || {
            self.callers
                .iter()
                .rev()
                .map(|it| it.tested)
                .fold(self.frame.tested, |near, far| if near.is_plain() { far } else { near })
        };
        let inherited = self.conditions.last().filter(|_| self.frame.tested.is_plain());
        let condition = last.or(inherited.copied());
        let context = condition.map_or_else(tested, |it| it.value);
        let is_for_caller = condition.is_some_and(|it| {
            it.has_caller == Some(true)
                && !it.value.has(mark::RIGHTS)
                && it.value.subjects() == 0
                && !it.term.is(Op::And)
        });
        let tests_request = is_challenge && self.role != Role::Handler;
        if (context.has(mark::CALLER) || tests_request) && !is_for_caller {
            self.meet(condition.map_or(0, |it| it.value.subjects()), true, term);
            let is_only_login = is_challenge && !context.has(mark::RIGHTS)
                || condition.is_some_and(|it| it.has_caller == Some(false));
            let rights = if is_only_login { 0 } else { mark::RIGHTS };
            self.add_check(context | Value::marked(rights), Certainty::Sure, false);
        }
    }

    /// A call that does not return unless the caller passes.
    pub(super) fn note_demand(&mut self, value: Value, call: Term<'p>) {
        let condition = Condition {
            value,
            has_caller: None,
            is_negated: true,
            term: call,
            scope: self.frame.scope,
        };
        self.conditions.push(condition);
        self.add_check(value, Certainty::Sure, true);
        self.conditions.pop();
    }

    /// What a guard answers.
    pub(super) fn note_answer(&mut self, answer: Value, term: Term<'p>) {
        if answer.has(mark::CALLER) {
            self.meet(answer.subjects(), true, term);
            self.note_demand(answer, term);
        }
    }

    pub(super) fn note_return(&mut self, value: Value, term: Term<'p>) {
        // Whether a helper says yes or no depends on what it has tested.
        let is_truth =
            term.operand().is_some_and(|it| it.is(Op::Literal) && (is_false(it) || !is_empty(it)));
        let value = if is_truth { self.frame.tested.derived() } else { value };
        self.frame.returned = self.frame.returned | value;
        let is_answer =
            self.role == Role::Predicate && self.callers.is_empty() && !value.has(mark::REQUEST);
        let is_test = |it: Term| {
            matches!(it.op(), Op::Not | Op::Operator | Op::And | Op::Or)
                || value.has(mark::RIGHTS | mark::IDENTITY)
        };
        let answer = term.operand().filter(|it| {
            is_answer
                && if is_truth {
                    is_false(*it) && self.own_conditions().is_empty()
                } else {
                    is_test(*it)
                }
        });
        answer.into_iter().for_each(|it| self.note_answer(value, it));
        if self.role != Role::Handler
            && self.callers.is_empty()
            && self.conditions.is_empty()
            && term.operand().is_some_and(|it| self.calls_parameter(it))
        {
            self.passes.is_free = true;
        }
    }

    /// Middleware lets the request go on, unless it hands over an error.
    pub(super) fn note_pass(&mut self, term: Term<'p>) {
        let is_error = |it: Term| {
            it.is_call() && !self.sense(it.root()).is(Word::Request)
                || it.is(Op::List)
                || it.name().starts_with("err")
        };
        if term.is_call() && term.first_argument().is_some_and(is_error) {
            return;
        }
        self.passes.count += 1;
        let is_gate = |it: &&Condition| {
            it.has_caller == Some(true) || it.value.has(mark::RIGHTS) && !it.is_negated
        };
        match self.conditions.iter().rfind(is_gate) {
            Some(gate) => {
                self.passes.gated =
                    Some((gate.value, rank_in(gate.scope, gate.term), self.statement))
            }
            None => self.passes.is_free |= self.conditions.is_empty(),
        }
    }

    /// Middleware that goes on only for some callers refuses the others.
    pub(super) fn note_gated_pass(&mut self) {
        self.survey.passes_freely = self.passes.is_free;
        let is_only_way =
            !self.passes.is_free && !self.survey.is_optional && self.survey.checks.is_empty();
        if let Some((value, rank, statement)) =
            self.passes.gated.filter(|_| is_only_way && self.role == Role::Guard)
        {
            self.statement = statement;
            self.add_check(value, Certainty::Sure, false);
            self.survey.checks.iter_mut().for_each(|it| it.rank = rank);
        }
    }

    fn add_check(&mut self, tested: Value, certainty: Certainty, is_thrown: bool) {
        let outer = self.conditions.split_last().map_or(&[][..], |it| it.1).to_vec();
        let is_guard = self.role != Role::Handler;
        let has_let_pass = self.callers.iter().chain([&self.frame]).any(|it| it.has_let_pass);
        let mut certainty = if has_let_pass { Certainty::Optional } else { certainty };
        let by_path = self
            .conditions
            .iter()
            .filter(|it| is_guard && self.callers.is_empty() && it.value.has(mark::PATH))
            .copied()
            .collect::<Vec<_>>();
        by_path
            .into_iter()
            .for_each(|it| self.note_paths(it, !it.is_negated || it.value.has(mark::CALLER)));
        for condition in outer {
            let is_by_data = condition.value.subjects() != 0
                && !condition.is_negated
                && !condition.value.has(mark::CALLER);
            certainty = certainty.min(match condition.has_caller {
                Some(true) if !condition.is_negated => Certainty::Optional,
                _ if is_by_data => Certainty::Unsure,
                _ => Certainty::Sure,
            });
        }
        let is_permission = tested.has(mark::RIGHTS);
        let calls = self.callers.iter().chain([&self.frame]).filter_map(|it| it.call);
        let asked = calls
            .clone()
            .flat_map(|(scope, call)| call.arguments().map(move |it| rank_in(scope, it)));
        let own = self.own_conditions().last().map(|it| rank_in(self.frame.scope, it.term));
        let api = self.frame.scope.module.api();
        let is_telling = |name: &&str| {
            let sense = api.sense(name);
            (sense.is_guard()
                || sense.has(Word::Right)
                || sense.starts(Word::Demand)
                || sense.ends(Word::Caller))
                && !sense.has(Word::Refusal)
                && !sense.starts(Word::Query)
                && !sense.starts(Word::Setter)
        };
        let tested_names = self
            .conditions
            .last()
            .into_iter()
            .flat_map(|it| named(it.term))
            .filter(|it| !it.is(Op::Text))
            .map(Term::name);
        let check = Check {
            demand: if is_permission { Demand::Permission } else { Demand::Login },
            certainty,
            rank: asked.chain(own).filter(|&it| it != 0 && is_permission).min().unwrap_or(0),
            ties: places(tested.subjects()).map(|it| plain(&self.ids[it].name)).collect(),
            statement: self.statement,
            name: calls
                .map(|it| it.1.last_name())
                .chain(tested_names)
                .find(is_telling)
                .map(Into::into),
            is_thrown: is_thrown || !self.callers.is_empty(),
        };
        if self.survey.checks.len() < MAX_CHECKS {
            self.survey.checks.push(check);
        }
    }
}
