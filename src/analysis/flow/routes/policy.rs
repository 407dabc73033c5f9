//! Finds the policies that a change makes say yes to everyone.

use crate::analysis::flow::Place;
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::link::{Scope, View};
use crate::code::lang::ir::{Op, Term};

/// The statement by which a function always answers yes.
fn waiver(function: Term<'_>) -> Option<Term<'_>> {
    let first = function.body()?.children().find(|it| !it.is(Op::Text))?;
    first.operand().filter(|it| {
        first.is(Op::Return) && !it.is(Op::Text) && it.name().eq_ignore_ascii_case("true")
    })
}

fn is_policy(scope: Scope, class: Option<Term>, function: Term) -> bool {
    let is_about_access =
        |it: Term| scope.module.sense(it).has(Word::Right) || scope.module.sense(it).is_guard();
    let sense = scope.module.sense(function);
    let asks = sense.starts(Word::Question) || sense.starts(Word::Demand) || sense.is(Word::Method);
    let decides = |it: Term| {
        scope.module.sense(it).ends(Word::Right) || scope.module.sense(it).ends(Word::Guard)
    };
    let reads_caller = || {
        function.subtree().any(|it| {
            !it.is(Op::Text)
                && [Word::Caller, Word::Owner].iter().any(|&word| scope.module.sense(it).ends(word))
        })
    };
    asks && is_about_access(function) && reads_caller()
        || class.is_some_and(decides) && reads_caller()
}

/// Each with its name. `sides` are a file in the base and in the head.
pub(crate) fn waived_policies(sides: [(View, &str); 2]) -> Vec<(String, Place)> {
    let [Some(old), Some(new)] = sides.map(|(view, path)| view.scope(view.file(path)?)) else {
        return Vec::new();
    };
    let waived = new.module.functions.iter().filter_map(|declared| {
        let function = new.module.program.at(declared.index);
        let (answer, mut earlier) = (
            waiver(function)?,
            old.module.functions_named(declared.class, new.module.key(function)),
        );
        let decided = |it: Term| {
            it.body().is_some()
                && waiver(it).is_none()
                && is_policy(old, old.module.class_named(declared.class), it)
        };
        earlier.next().filter(|it| decided(*it) && earlier.all(decided))?;
        Some((function.name().into(), new.view.place(new.at(answer))))
    });
    waived.collect()
}
