//! Runs one function on the taint of its values. Other functions enter by their summaries.

mod arguments;
mod assign;
mod call;
mod callback;
mod callee;
mod condition;
mod content_type;
mod convention;
mod expression;
mod include;
mod parameters;
mod render;
mod rule;
mod secret;
mod sink;
mod state;
mod statement;
mod summary;
mod text;

use condition::leaves;
pub(super) use secret::may_leak;
use state::State;
pub(super) use summary::{Given, Summaries, Summary, Target};
use text::Shape;

use super::catalogue::Api;
use super::catalogue::api::Limit;
use super::link::{At, Meaning, Scope, View};
use super::taint::{Origin, Taint, Taints};
use super::{Bound, Kind};
use crate::analysis::flow::key::Key;
use crate::code::lang::Span;
use crate::code::lang::ir::{Op, Term};

/// A function may take this many steps for each of its terms, and a fixed number more.
const STEPS_PER_TERM: u32 = 64;
const SPARE_STEPS: u32 = 20_000;

#[derive(Clone, Debug, Default)]
struct Value {
    meaning: Meaning,
    taints: Taints,
    /// Of a string that was joined. That of a constant follows from its text.
    shape: Option<Shape>,
}

impl Value {
    fn of(meaning: Meaning) -> Value {
        Value { meaning, ..Value::default() }
    }

    fn holding(taints: Taints) -> Value {
        Value { taints, ..Value::default() }
    }

    /// It may be the other instead.
    fn alternate(&mut self, other: Value) {
        self.meaning = self.meaning.or(other.meaning);
        self.shape = self.shape.or(other.shape);
        self.taints.alternate(other.taints);
    }
}

/// Input from the request that reaches a sink.
#[derive(Clone)]
pub(super) struct Found {
    pub(super) kind: Kind,
    pub(super) taint: Taint,
    /// The call in the function at hand through which it does.
    pub(super) via: At,
    pub(super) sink: At,
    /// The sink is a function's `return` of markup.
    pub(super) is_returned: bool,
    /// The sink writes to a database.
    pub(super) stores: bool,
}

/// All that one run of a function gives.
#[derive(Default)]
pub(super) struct Analysis {
    pub(super) summary: Summary,
    pub(super) found: Vec<Found>,
    /// The summaries that it asked for.
    pub(super) needs: Vec<Target>,
    pub(super) bound: Option<Bound>,
    /// Whether it reads input, or may once other files are known.
    pub(super) reads_input: bool,
    /// Whether it does read input.
    pub(super) has_input: bool,
    pub(super) too_deep: Option<Span>,
    /// The indexes of the calls whose arguments hold input.
    pub(super) tainted_calls: Vec<u32>,
    /// The indexes of the terms that read the request.
    pub(super) reads: Vec<u32>,
    /// The index of each call that the catalogue knows as a sink, with the sink's entry.
    pub(super) sink_calls: Vec<(u32, u32)>,
    /// Whether it shows text that is not escaped, itself or through a template.
    pub(super) shows: bool,
    /// The functions and templates that it calls, and that show what they are given so.
    pub(super) shown: Vec<At>,
    /// The fields to which it gives input that is sanitised for pages.
    pub(super) cleaned: Vec<Key>,
}

struct Evaluator<'a, 'p> {
    scope: Scope<'p>,
    api: &'p Api,
    summaries: &'a Summaries,
    /// The innermost function or closure that is being run.
    function: Term<'p>,
    is_handler: bool,
    /// What that function has returned so far.
    returned: Value,
    state: State,
    /// Whether the value at hand decides a branch.
    is_tested: bool,
    /// The parts of the request for which the route at hand has rules.
    limited_parts: Vec<(Key, Limit)>,
    /// Whether a part of the route at hand may hold slashes.
    has_wide_route: bool,
    /// Whether something checks the shape of its requests before its handler runs.
    has_schema: bool,
    /// As in [`Target`].
    row_depth: u8,
    /// The template that the function has last rendered.
    rendered: Option<At>,
    content_types: foldhash::HashMap<u32, Vec<content_type::ContentType>>,
    steps_left: u32,
    /// How many flows it has met of each kind: possible ones, then sure ones.
    found_by_kind: [[usize; 2]; Kind::ALL.len()],
    analysis: Analysis,
}

pub(super) fn analyse(view: View, target: Target, summaries: &Summaries) -> Analysis {
    let Some(scope) = view.scope(target.function.file) else { return Analysis::default() };
    let function = scope.module.program.at(target.function.index);
    let mut evaluator = Evaluator {
        scope: scope.in_class(scope.module.class_at(function.index)),
        api: scope.module.api(),
        summaries,
        function,
        is_handler: false,
        returned: Value::default(),
        state: State::default(),
        is_tested: false,
        limited_parts: Vec::new(),
        has_wide_route: false,
        has_schema: false,
        row_depth: target.row_depth,
        rendered: None,
        content_types: Default::default(),
        found_by_kind: Default::default(),
        steps_left: (function.after() - function.index)
            .saturating_mul(STEPS_PER_TERM)
            .saturating_add(SPARE_STEPS),
        analysis: Analysis { too_deep: scope.module.program.too_deep, ..Analysis::default() },
    };
    if target.has_tainted_object {
        let object =
            Value { taints: Taint::new(Origin::This).into(), ..Value::of(evaluator.scope.this()) };
        evaluator.state.set(
            if function.index == 0 { state::OUTER } else { state::THIS },
            object,
            Meaning::UNKNOWN,
        );
    }
    evaluator.bind_own_parameters(target.given);
    match function.body() {
        // A component's markup may stand before the script that it uses.
        Some(body) if function.index == 0 && scope.module.language.script_of.is_some() => {
            let (script, markup): (Vec<_>, Vec<_>) =
                body.children().partition(|it| it.is(Op::Assign));
            script.into_iter().chain(markup).for_each(|it| _ = evaluator.value(it));
        }
        body => _ = evaluator.value_of(body),
    }
    if target.given == Given::None && !target.has_tainted_object {
        evaluator.pass_to_heirs();
        evaluator.find_leaks();
    }

    if function.is_constructor() && target.given != Given::None {
        evaluator
            .returned
            .taints
            .add_all(evaluator.state.get(state::THIS).unwrap_or_default().taints);
    }

    let Evaluator { mut analysis, returned, steps_left, .. } = evaluator;
    analysis.summary.returns = returned.taints;
    if steps_left == 0 {
        analysis.bound = Some(Bound::Steps);
    }
    if !analysis.summary.checks.is_empty() && !function.subtree().any(|term| leaves(scope, term)) {
        analysis.summary.checks.clear();
    }
    analysis.needs.sort_unstable();
    analysis.needs.dedup();
    analysis
}

impl<'p> Evaluator<'_, 'p> {
    /// False once the function has used up its steps.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps as u32);
        self.steps_left > 0
    }

    fn text_of(&self, value: &Value) -> Option<&'p str> {
        Some(self.scope.view.term(value.meaning.text?)?.name())
    }
}
