//! A guard that stays in its piece, and no longer comes before what it protected.

use foldhash::{HashMap, HashSet};

use super::outline::{Outline, Statement};
use crate::analysis::flow::guard_in;
use crate::code::lang::ir::{Op, Term};

/// A piece is searched for this many guards.
const MAX_GUARDS: usize = 16;

/// The old side's guards that an action has overtaken: a dangerous call, or one that is made for
/// its effect.
pub(super) fn overtaken<'p>([old, new]: &[Outline<'p>; 2]) -> Vec<Term<'p>> {
    let is_guard = |it: &Term| old.is_statement(*it) && guard_in(old.api, *it).is_some();
    let guards = old.statements.iter().map(|it| it.terms[0]).filter(is_guard).take(MAX_GUARDS);
    let mut first_twins = HashMap::default();
    for term in new.statements.iter().map(|it| it.terms[0]) {
        first_twins.entry(new.hash(term)).or_insert(term);
    }
    let acts = |statement: &Statement<'p>| {
        let (first, calls) = (statement.terms[0], statement.terms.iter().filter(|it| it.is_call()));
        let is_for_effect = first.is(Op::Call) && !new.api.logs(first);
        let mut callees = calls.filter_map(|it| it.callee());
        is_for_effect && callees.clone().all(|it| new.api.defence_called(it).is_none())
            || callees.any(|it| new.api.is_sink(it))
    };
    let is_overtaken = |&guard: &Term<'p>| {
        let Some(twin) = first_twins.get(&old.hash(guard)) else { return false };
        let (earlier, later): (Vec<_>, Vec<_>) =
            old.statements.iter().partition(|it| it.terms[0].index < guard.after());
        let [earlier, later] =
            [earlier, later].map(|it| it.into_iter().map(Statement::hash).collect::<HashSet<_>>());
        let before = new.statements.iter().take_while(|it| it.terms[0].index < twin.index);
        let mut passed =
            before.filter(|it| later.contains(&it.hash()) && !earlier.contains(&it.hash()));
        // What another guard does when it refuses is no action.
        let refuses = |it: &Statement| {
            guard_in(new.api, new.statements[new.statement_of(new.parent(it.terms[0]))].terms[0])
                .is_some()
        };
        passed.any(|it| acts(it) && !refuses(it))
    };
    guards.filter(is_overtaken).collect()
}
