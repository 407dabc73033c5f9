//! Branches, loops, exits and closures.

use super::state::{Branch, Check, Progress, VIEW};
use super::{Evaluator, Value};
use crate::analysis::flow::Bound;
use crate::analysis::flow::key::{ANY_PART, KEYS};
use crate::analysis::flow::kind::Kinds;
use crate::analysis::flow::link::Meaning;
use crate::analysis::flow::taint::Action;
use crate::code::lang::ir::{Assign, Op, Term};

/// A loop runs again while its variables gain input, at most this often.
const MAX_ROUNDS: usize = 12;

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn block(&mut self, block: Term<'p>) -> Value {
        let mut last = Value::default();
        for statement in block.children() {
            // Declarations may follow a script's exit.
            if self.state.progress != Progress::Goes {
                break;
            }
            last = self.value(statement);
        }
        last
    }

    /// Runs code in which the checks hold, and undoes it.
    pub(super) fn branch(&mut self, assumed: &[Check], run: impl FnOnce(&mut Self)) -> Branch {
        let mark = self.state.branch(assumed);
        run(self);
        let branch = self.state.leave(mark);
        self.spend(branch.changes.len() + assumed.len());
        branch
    }

    /// An `if` or a choice between two values.
    pub(super) fn conditional(&mut self, conditional: Term<'p>) -> Value {
        let (mut branches, mut failed, mut result) = (Vec::new(), Vec::new(), Value::default());
        let mut otherwise = None;
        for way in conditional.branches() {
            let (Some(condition), body) = (way.condition, way.body) else {
                otherwise = Some(way.body);
                break;
            };
            let verdict = self.condition(condition);
            let assumed = [&failed[..], &verdict.when_true].concat();
            branches.push(self.branch(&assumed, |it| result.alternate(it.value(body))));
            failed.extend(verdict.when_false);
            failed.truncate(32);
        }
        branches.push(self.branch(&failed, |it| {
            otherwise.into_iter().for_each(|body| result.alternate(it.value(body)));
        }));
        self.state.join(&branches);
        if conditional.is(Op::Choice) { result } else { Value::default() }
    }

    pub(super) fn switch(&mut self, switch: Term<'p>) -> Value {
        let Some(subject) = switch.subject() else { return Value::default() };
        let value = self.value(subject);
        let is_equal = self.allow(subject, &value, Kinds::ALL);
        let has_subject = !matches!(subject.op(), Op::Other | Op::Literal);
        let (mut branches, mut result) = (Vec::new(), Value::default());
        // A case without statements falls through to the next.
        let (mut has_default, mut reaches_default) = (false, false);
        for case in switch.children_of(Op::Case) {
            let Some(body) = case.body() else { continue };
            let mut assumed = is_equal.clone();
            for label in case.labels() {
                match has_subject {
                    true => drop(self.value(label)),
                    false => assumed = self.condition(label).when_true,
                }
            }
            reaches_default |= case.labels().next().is_none();
            if body.is_leaf() {
                continue;
            }
            has_default |= reaches_default;
            let assumed = if std::mem::take(&mut reaches_default) { &[] } else { &assumed[..] };
            branches.push(self.branch(assumed, |it| {
                let statements = body.children().take_while(|it| !it.is_break());
                let mut last = Value::default();
                for statement in statements {
                    if it.state.progress == Progress::Goes {
                        last = it.value(statement);
                    }
                }
                result.alternate(last);
            }));
        }
        if !has_default {
            branches.push(self.branch(&[], |_| ()));
        }
        self.state.join(&branches);
        result
    }

    pub(super) fn repeat(&mut self, body: Term<'p>) {
        for _ in 0..MAX_ROUNDS {
            let mut run = self.branch(&[], |it| _ = it.block(body));
            if run.progress == Progress::Jumped {
                run.progress = Progress::Goes;
            }
            let skip = self.branch(&[], |_| ());
            if !self.state.join(&[run, skip]) {
                return;
            }
        }
        self.analysis.bound.get_or_insert(Bound::Rounds);
    }

    pub(super) fn each(&mut self, each: Term<'p>) {
        let Some(head) = each.as_each() else { return };
        let Value { taints, meaning, .. } = self.value(head.collection);
        let taints = taints.read(if head.takes_keys { KEYS } else { ANY_PART });
        let element = Value { taints, ..Value::of(Meaning { text: None, ..meaning }) };
        self.assign_to(head.target, element, Some(self.scope.declared_type(each)));
    }

    pub(super) fn attempt(&mut self, attempt: Term<'p>) {
        let run = |part| self.branch(&[], |it| _ = it.value(part));
        let branches: Vec<_> = attempt.children().map(run).collect();
        if !branches.is_empty() {
            self.state.join(&branches);
        }
    }

    pub(super) fn give_back(&mut self, statement: Term<'p>) {
        if let Some(returned) = statement.operand() {
            let mut value = self.value(returned);
            match self.is_handler {
                true => self.reach_return_of_handler(statement, &value),
                false => self.reach_return_of_markup(statement, &mut value),
            }
            if !value.taints.is_empty() {
                self.note_field(self.function, &mut value.taints);
            }
            let at = self.scope.at(statement);
            value.taints.change(|taint| taint.trail.push(at, Action::Returned));
            self.returned.alternate(value);
        }
        self.state.progress = Progress::Left;
    }

    /// A function where it is defined, so that it sees the variables around it. `bind` sets its
    /// parameters. Gives what it returns.
    pub(super) fn closure(&mut self, closure: Term<'p>, bind: impl FnOnce(&mut Self)) -> Value {
        let outer = (
            std::mem::replace(&mut self.function, closure),
            std::mem::take(&mut self.returned),
            std::mem::take(&mut self.is_handler),
            std::mem::take(&mut self.is_tested),
        );
        let mut run = self.branch(&[], |it| {
            bind(it);
            closure.body().into_iter().for_each(|body| _ = it.value(body));
        });
        let returned = std::mem::take(&mut self.returned);
        (self.function, self.returned, self.is_handler, self.is_tested) = outer;

        // Its own variables end with it, and so do its checks.
        run.changes
            .retain(|(id, it)| it.value.taints.is_live() && (*id == VIEW || self.state.has(*id)));
        let declarations = closure
            .subtree()
            .filter(|it| it.is(Op::Parameter) || it.as_assign().is_some_and(Assign::declares));
        for (id, variable) in run.changes {
            let declares = |declaration: Term| {
                declaration
                    .target()
                    .is_some_and(|target| target.subtree().any(|name| name.name_id() == id))
            };
            if self.spend((closure.after() - closure.index) as usize)
                && !declarations.clone().any(declares)
            {
                self.state.set(id, variable.value, variable.declared);
            }
        }
        returned
    }
}
