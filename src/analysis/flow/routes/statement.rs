//! Whether a statement looks like a guard, by its words alone.

use super::guard::{CHECK, named};
use crate::analysis::flow::catalogue::{Api, Word};
use crate::code::lang::ir::{Op, Term};

/// The name by which a statement is a guard: a call of one, or a test of one that ends the
/// function, or any test that ends it by refusing.
pub(crate) fn guard_in<'p>(api: &Api, statement: Term<'p>) -> Option<&'p str> {
    let is_guard = |term: &Term| term.name().len() < 60 && api.is_guard(term.name());
    match statement.op() {
        Op::Call => {
            let is_status = |it: &Term| it.is(Op::Literal) && is_guard(it);
            let refuses = statement.arguments().skip(1).any(|it| is_status(&it));
            (api.is_guarding_call(statement.last_name()) || refuses).then(|| statement.last_name())
        }
        Op::If => {
            let (condition, body) = statement.first_branch()?;
            let last = if body.is(Op::Block) { body.children().last()? } else { body };
            let ends = matches!(last.op(), Op::Return | Op::Throw | Op::Call);
            let tested = named(condition).filter(|it| !it.is(Op::Literal)).find(is_guard);
            let refusal =
                || named(body).find(|it| is_guard(it) && api.sense(it.name()).has(Word::Refusal));
            tested
                .or_else(refusal)
                .filter(|_| ends)
                .map(|it| if it.is(Op::Literal) { CHECK } else { it.name() })
        }
        _ => None,
    }
}
