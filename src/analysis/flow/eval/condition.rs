//! What a condition shows about the input that it tests.

use super::state::{Check, Subject, on_both};
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::Effect;
use crate::analysis::flow::kind::Kinds;
use crate::analysis::flow::link::Scope;
use crate::analysis::flow::taint::{Taint, Taints, mark};
use crate::code::lang::ir::{Op, Term};

/// A summary forgets later checks, which can only make a flow seem surer.
const MAX_SUMMARISED_CHECKS: usize = 32;

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) when_true: Vec<Check>,
    pub(super) when_false: Vec<Check>,
}

impl Verdict {
    fn negated_if(self, is_negated: bool) -> Verdict {
        match is_negated {
            true => Verdict { when_true: self.when_false, when_false: self.when_true },
            false => self,
        }
    }
}

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn condition(&mut self, condition: Term<'p>) -> Verdict {
        let was_tested = std::mem::replace(&mut self.is_tested, true);
        let verdict = self.test(condition);
        self.is_tested = was_tested;
        verdict
    }

    fn test(&mut self, condition: Term<'p>) -> Verdict {
        match (condition.op(), condition.operand(), condition.name()) {
            (Op::Not, Some(operand), _) => self.test(operand).negated_if(true),
            (Op::And | Op::Or, ..) => {
                let is_or = condition.is(Op::Or);
                let verdicts = condition.children().map(|it| self.test(it).negated_if(is_or));
                let both = |mut all: Verdict, next: Verdict| {
                    all.when_true.extend(
                        next.when_true
                            .into_iter()
                            .take(32_usize.saturating_sub(all.when_true.len())),
                    );
                    Verdict { when_false: on_both(&all.when_false, &next.when_false), ..all }
                };
                verdicts.reduce(both).unwrap_or_default().negated_if(is_or)
            }
            (Op::Block, ..) => {
                let mut verdict = Verdict::default();
                for part in condition.children() {
                    match part.after() == condition.after() {
                        true => verdict = self.test(part),
                        false => drop(self.untested(|it| it.value(part))),
                    }
                }
                verdict
            }
            (Op::Operator, _, operator @ ("==" | "===" | "!=" | "!==" | "<>" | "in")) => {
                let Some((left, right)) = condition.operands() else { return Verdict::default() };
                self.compare(left, right, operator == "in")
                    .negated_if(operator.starts_with(['!', '<']))
            }
            (Op::Call, ..) if self.spend(1) => {
                let (value, when_true) = self.call(condition);
                self.suspect(value.taints.iter().filter(|taint| taint.has(mark::KEY)));
                Verdict { when_true, ..Verdict::default() }
            }
            _ => {
                self.value(condition);
                Verdict::default()
            }
        }
    }

    fn compare(&mut self, left: Term<'p>, right: Term<'p>, is_membership: bool) -> Verdict {
        for (tested, constant) in [(left, right), (right, left)] {
            let is =
                |word: &str| constant.is(Op::Literal) && constant.name().eq_ignore_ascii_case(word);
            if tested.is_call() && (is("true") || is("false")) {
                return self.test(tested).negated_if(is("false"));
            }
        }
        let (first, second) = (self.value(left), self.value(right));
        if !is_membership {
            self.reach_comparison(left, [(left, &first), (right, &second)]);
        }
        let when_true = match (first.taints.is_live(), second.taints.is_live()) {
            (true, false) if is_membership => {
                self.suspect(first.taints.live());
                self.allow(left, &first, Kinds::ALL)
            }
            (_, true) if is_membership => {
                self.search(left, &second);
                Vec::new()
            }
            (true, false) => self.allow(left, &first, Kinds::ALL),
            (false, true) => self.allow(right, &second, Kinds::ALL),
            _ => Vec::new(),
        };
        Verdict { when_true, ..Verdict::default() }
    }

    /// Looking for `..` in input is a check. Asking whether it has a key or a host somewhere is none.
    pub(super) fn search(&mut self, needle: Term, haystack: &Value) {
        let is_key = |text: &str| {
            text.trim_matches('/').split(['.', '/']).all(|part| {
                !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
            })
        };
        if !needle.text().is_some_and(is_key) {
            self.suspect(haystack.taints.live());
        }
    }

    /// The checks that hold where a value is known to be harmless for these kinds.
    pub(super) fn allow(&mut self, subject: Term, value: &Value, kinds: Kinds) -> Vec<Check> {
        if !value.taints.is_live() {
            return Vec::new();
        }
        let variable = self.state.subject(subject.name_id()).filter(|_| subject.is(Op::Name));
        let of_origin = value.taints.live().map(|taint| {
            // A harmless part, such as a file's extension, says little about the whole.
            let cleared = if taint.has(mark::DERIVED) { Kinds::NONE } else { kinds };
            Check {
                subject: Subject::Access(taint.access),
                cleared,
                doubted: kinds,
                hinted: Kinds::NONE,
            }
        });
        let of_variable = variable.map(|subject| Check {
            subject,
            cleared: kinds,
            doubted: kinds,
            hinted: Kinds::NONE,
        });
        of_origin.chain(of_variable).collect()
    }

    /// From here on no flow of this input is sure.
    pub(super) fn doubt<'t>(&mut self, taints: impl Iterator<Item = &'t Taint>) {
        self.note_check(taints, Kinds::ALL, Kinds::NONE);
    }

    /// The same, after what looks like a defence.
    pub(super) fn suspect<'t>(&mut self, taints: impl Iterator<Item = &'t Taint>) {
        self.suspect_for(taints, Kinds::ALL);
    }

    /// The same, of a defence against only some kinds.
    pub(super) fn suspect_for<'t>(
        &mut self,
        taints: impl Iterator<Item = &'t Taint>,
        kinds: Kinds,
    ) {
        self.note_check(taints, kinds, kinds);
    }

    fn note_check<'t>(
        &mut self,
        taints: impl Iterator<Item = &'t Taint>,
        doubted: Kinds,
        hinted: Kinds,
    ) {
        // A test of a whole record is about who may see it.
        for taint in taints.filter(|it| !it.has(mark::STORED) || it.access.field().is_some()) {
            let checks = &mut self.analysis.summary.checks;
            if !taint.is_input()
                && doubted == Kinds::ALL
                && !checks.contains(&taint.access)
                && checks.len() < MAX_SUMMARISED_CHECKS
            {
                checks.push(taint.access);
            }
            let subject = Subject::Access(taint.access);
            self.state.add_checks([Check { subject, cleared: Kinds::NONE, doubted, hinted }]);
        }
    }

    /// The code asks what type a value has, so its sender cannot pass an object for a string.
    pub(super) fn classify(&mut self, taints: &Taints) {
        let of = |it: &Taint| Check {
            subject: Subject::Access(it.access),
            cleared: Kinds::STRUCTURES,
            doubted: Kinds::NONE,
            hinted: Kinds::NONE,
        };
        self.state.add_checks(taints.live().map(of));
    }

    pub(super) fn is_exit(&self, term: Term<'p>) -> bool {
        leaves(self.scope, term)
    }
}

/// Whether a term throws, or is a call that does not return.
pub(super) fn leaves(scope: Scope, term: Term) -> bool {
    let callee = term.as_call().map(|it| it.callee).filter(|it| it.is(Op::Name));
    let symbol = callee.map(|callee| scope.name(callee, None).symbol).unwrap_or_default();
    term.is(Op::Throw) || scope.module.api().get(symbol).effect == Effect::Exits
}
