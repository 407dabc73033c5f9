//! A guard that stays in its piece, and no longer comes before what it protected.

use foldhash::{HashMap, HashSet};

use super::outline::{Outline, Statement};
use crate::flow::guard_in;
use crate::lang::ir::Term;

/// A piece is searched for this many guards.
const MAX_GUARDS: usize = 16;

/// The old side's guards that a dangerous call has overtaken, or all the calls that followed them.
pub(super) fn overtaken<'p>([old, new]: &[Outline<'p>; 2]) -> Vec<Term<'p>> {
    let is_guard = |it: &Term| old.is_statement(*it) && guard_in(old.api, *it).is_some();
    let guards = old.statements.iter().map(|it| it.terms[0]).filter(is_guard).take(MAX_GUARDS);
    let mut first_twins = HashMap::default();
    for term in new.statements.iter().map(|it| it.terms[0]) {
        first_twins.entry(new.hash(term)).or_insert(term);
    }
    let callees = |it: &Statement<'p>| {
        it.terms.iter().filter(|it| it.is_call()).filter_map(|it| it.first()).collect::<Vec<_>>()
    };
    let is_overtaken = |&guard: &Term<'p>| {
        let Some(twin) = first_twins.get(&old.hash(guard)) else { return false };
        let (earlier, later): (Vec<_>, Vec<_>) =
            old.statements.iter().partition(|it| it.terms[0].index < guard.after());
        let [earlier, later] =
            [earlier, later].map(|it| it.into_iter().map(Statement::hash).collect::<HashSet<_>>());
        let before = new.statements.iter().take_while(|it| it.terms[0].index < twin.index);
        let passed =
            before.filter(|it| later.contains(&it.hash()) && !earlier.contains(&it.hash()));
        let passed: Vec<_> = passed.flat_map(callees).collect();
        let mut after = new.statements.iter().filter(|it| it.terms[0].index >= twin.after());
        passed.iter().any(|&it| new.api.is_sink(it))
            || !passed.is_empty() && after.all(|it| callees(it).is_empty())
    };
    guards.filter(is_overtaken).collect()
}
