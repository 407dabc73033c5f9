//! The variables of the function at hand, and the checks that its input has passed.
//!
//! A branch is run in place and then undone, so it costs what it changes, not what there is.

use foldhash::HashMap;

use super::Value;
use crate::analysis::flow::kind::Kinds;
use crate::analysis::flow::link::Meaning;
use crate::analysis::flow::taint::{Access, Taints};

/// Later checks are not remembered, which can only make a flow seem surer.
const MAX_CHECKS: usize = 256;

/// The id of a name in its program.
pub(super) type VariableId = u32;
pub(super) const THIS: VariableId = u32::MAX;
/// Holds, as its parts, the variables that the function does not set itself.
pub(super) const OUTER: VariableId = u32::MAX - 1;
/// Holds, as its parts, what the next template will be rendered with.
pub(super) const VIEW: VariableId = u32::MAX - 2;

#[derive(Clone, Default)]
pub(super) struct Variable {
    pub(super) value: Value,
    pub(super) declared: Meaning,
    /// Tells one assignment from the next.
    version: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Access(Access),
    Variable(VariableId, u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Check {
    pub(super) subject: Subject,
    pub(super) cleared: Kinds,
    pub(super) doubted: Kinds,
    pub(super) hinted: Kinds,
}

/// The checks that hold whichever of two lists does.
pub(super) fn on_both(first: &[Check], second: &[Check]) -> Vec<Check> {
    let shared = |a: &Check| {
        let b = second.iter().find(|b| b.subject == a.subject)?;
        let cleared = a.cleared & b.cleared;
        let doubted = a.doubted | b.doubted | a.cleared | b.cleared;
        Some(Check {
            cleared,
            doubted,
            hinted: (a.hinted | a.cleared) & (b.hinted | b.cleared),
            ..*a
        })
    };
    first.iter().filter_map(shared).collect()
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Progress {
    #[default]
    Goes,
    /// By `break` or `continue`.
    Jumped,
    Left,
}

#[derive(Default)]
pub(super) struct State {
    variables: HashMap<VariableId, Variable>,
    /// What each assignment replaced.
    journal: Vec<(VariableId, Option<Variable>)>,
    checks: Vec<Check>,
    versions: u32,
    pub(super) progress: Progress,
}

pub(super) struct Mark {
    journal: usize,
    checks: usize,
    assumed: usize,
    progress: Progress,
}

/// What one way through a construct did.
pub(super) struct Branch {
    /// Sorted, each with the checks of this branch applied.
    pub(super) changes: Vec<(VariableId, Variable)>,
    /// Those that its condition implies, then those that it made itself.
    checks: Vec<Check>,
    assumed: usize,
    pub(super) progress: Progress,
}

impl Branch {
    fn change(&self, id: VariableId) -> Option<&Variable> {
        self.changes.binary_search_by_key(&id, |it| it.0).ok().map(|place| &self.changes[place].1)
    }
}

fn apply(checks: &[Check], taints: &mut Taints, variable: Option<Subject>) {
    taints.change(|taint| {
        for check in checks {
            let applies = match &check.subject {
                Subject::Access(checked) => taint.access.is_within(checked),
                subject => Some(*subject) == variable,
            };
            if applies {
                taint.clear(check.cleared);
                taint.doubt(check.doubted);
                taint.hint(check.hinted);
            }
        }
    });
}

impl State {
    pub(super) fn has(&self, id: VariableId) -> bool {
        self.variables.contains_key(&id)
    }

    pub(super) fn holds_input(&self) -> bool {
        self.journal.iter().rev().take(MAX_CHECKS).any(|(id, _)| {
            self.variables.get(id).is_some_and(|it| it.value.taints.live().any(|it| it.is_input()))
        })
    }

    /// In a fixed order.
    pub(super) fn tainted_variables(&self) -> Vec<VariableId> {
        let tainted = self.variables.iter().filter(|(_, variable)| variable.value.taints.is_live());
        let mut ids: Vec<_> = tainted.map(|(&id, _)| id).collect();
        ids.sort_unstable();
        ids
    }

    pub(super) fn len(&self) -> usize {
        self.variables.len()
    }

    pub(super) fn declared(&self, id: VariableId) -> Meaning {
        self.variables.get(&id).map_or(Meaning::UNKNOWN, |variable| variable.declared)
    }

    pub(super) fn subject(&self, id: VariableId) -> Option<Subject> {
        Some(Subject::Variable(id, self.variables.get(&id)?.version))
    }

    pub(super) fn get(&self, id: VariableId) -> Option<Value> {
        let variable = self.variables.get(&id)?;
        let mut value = variable.value.clone();
        apply(&self.checks, &mut value.taints, Some(Subject::Variable(id, variable.version)));
        Some(value)
    }

    pub(super) fn set(&mut self, id: VariableId, value: Value, declared: Meaning) {
        self.versions += 1;
        let replaced =
            self.variables.insert(id, Variable { value, declared, version: self.versions });
        self.journal.push((id, replaced));
    }

    pub(super) fn checked(&self, mut taints: Taints) -> Taints {
        apply(&self.checks, &mut taints, None);
        taints
    }

    pub(super) fn add_checks(&mut self, checks: impl IntoIterator<Item = Check>) {
        for check in checks {
            if self.checks.len() < MAX_CHECKS && !self.checks.contains(&check) {
                self.checks.push(check);
            }
        }
    }

    /// Starts a branch in which these checks hold.
    pub(super) fn branch(&mut self, assumed: &[Check]) -> Mark {
        let (journal, checks) = (self.journal.len(), self.checks.len());
        self.add_checks(assumed.iter().copied());
        let progress = std::mem::take(&mut self.progress);
        Mark { journal, checks, assumed: self.checks.len() - checks, progress }
    }

    /// Undoes the branch, and gives what it did.
    pub(super) fn leave(&mut self, mark: Mark) -> Branch {
        let checks = self.checks.split_off(mark.checks);
        let mut changes = Vec::new();
        for (id, replaced) in self.journal.drain(mark.journal..).rev() {
            let newer = match replaced {
                Some(replaced) => self.variables.insert(id, replaced),
                None => self.variables.remove(&id),
            };
            changes.extend(newer.map(|newer| (id, newer)));
        }
        // The sort is stable, so the latest assignment of each variable stays.
        changes.sort_by_key(|it| it.0);
        changes.dedup_by_key(|it| it.0);
        for (id, variable) in &mut changes {
            apply(
                &checks,
                &mut variable.value.taints,
                Some(Subject::Variable(*id, variable.version)),
            );
        }
        let progress = std::mem::replace(&mut self.progress, mark.progress);
        Branch { changes, checks, assumed: mark.assumed, progress }
    }

    /// Goes on after one of the branches. Says whether a variable gained input.
    pub(super) fn join(&mut self, branches: &[Branch]) -> bool {
        let goes_on = || branches.iter().filter(|it| it.progress == Progress::Goes);
        let changes = branches.iter().filter(|it| it.progress != Progress::Left);
        let mut changes: Vec<_> = changes.flat_map(|it| &it.changes).collect();
        changes.sort_by_key(|it| it.0);
        let mut has_grown = false;
        for versions in changes.chunk_by(|a, b| a.0 == b.0) {
            let (id, first) = versions[0];
            let (id, mut value) = (*id, first.value.clone());
            versions[1..].iter().for_each(|(_, other)| value.alternate(other.value.clone()));
            let before = self.variables.get(&id);
            if let Some(before) = before {
                let untouched = goes_on().filter(|branch| branch.change(id).is_none());
                for branch in untouched.take(if before.value.taints.is_empty() { 1 } else { 8 }) {
                    let mut kept = before.value.clone();
                    apply(
                        &branch.checks,
                        &mut kept.taints,
                        Some(Subject::Variable(id, before.version)),
                    );
                    value.alternate(kept);
                }
            }
            has_grown |=
                value.taints.live().count() > before.map_or(0, |it| it.value.taints.live().count());
            self.set(id, value, first.declared);
        }

        let shared = goes_on().map(|it| it.checks.clone()).reduce(|a, b| on_both(&a, &b));
        if shared.is_none() && self.progress == Progress::Goes {
            let jumps = branches.iter().any(|it| it.progress == Progress::Jumped);
            self.progress = if jumps { Progress::Jumped } else { Progress::Left };
        }
        self.add_checks(shared.unwrap_or_default());
        // A check that only one branch makes may still be the one that matters.
        let own = goes_on().flat_map(|it| &it.checks[it.assumed..]);
        self.add_checks(own.map(|it| Check {
            cleared: Kinds::NONE,
            doubted: it.cleared | it.doubted,
            hinted: it.cleared | it.hinted,
            ..*it
        }));
        has_grown
    }
}
