//! Turns what the solver found into flows, with places and names.

use foldhash::HashSet;

use super::eval::{Found, Target};
use super::link::{At, View};
use super::solve::Solver;
use super::taint::mark;
use super::{Action, Bound, Flow, Flows, Kind, Place, Step, Unfollowed};
use crate::code::lang::ir::{Op, Term, digest};

/// The flows that the roots meet, and the bounds that the functions which they reach hit.
pub(super) fn flows(view: View, solver: &Solver, roots: &[Target], reached: &[Target]) -> Flows {
    let mut flows = bounds(view, solver, reached);
    flows.has_input = reached.iter().any(|&it| solver.outcome(it).has_input);
    for &root in roots {
        let found = distinct(solver, root).filter(|it| !it.stores && !it.taint.has(mark::STORED));
        flows.all.extend(found.map(|it| describe(view, root.function, it)));
        flows.readers += usize::from(solver.outcome(root).has_input);
    }
    flows
}

pub(super) fn bounds(view: View, solver: &Solver, reached: &[Target]) -> Flows {
    let mut flows = Flows::default();
    for &target in reached {
        let (function, outcome) = (target.function, solver.outcome(target));
        let cut = outcome.bound.map(|bound| {
            let last_line = view.term(function).map_or(1, |it| *it.lines().end());
            Unfollowed { place: view.place(function), last_line, bound }
        });
        let too_deep = outcome.too_deep.map(|lines| {
            let place = Place { path: view.path(function.file).into(), line: lines.start };
            Unfollowed { place, last_line: lines.end, bound: Bound::Depth }
        });
        flows.unfollowed.extend(cut.into_iter().chain(too_deep));
    }
    flows.unfollowed.sort();
    flows.unfollowed.dedup();
    flows
}

/// What a function found, each once, though a loop meets it in each round.
pub(super) fn distinct(solver: &Solver, function: Target) -> impl Iterator<Item = &Found> {
    let mut seen = HashSet::default();
    solver.outcome(function).found.iter().filter(move |Found { kind, taint, via, sink, .. }| {
        let source = taint.trail.steps().first().map(|step| step.at);
        seen.insert((
            *kind,
            taint.access,
            taint.held,
            source,
            *via,
            *sink,
            taint.is_sure(*kind),
            taint.hinted,
            taint.marks,
        ))
    })
}

/// Puts the flows of a whole project in order, and gives each once.
pub(super) fn settled(mut flows: Flows) -> Flows {
    drop_followed_markup(&mut flows.all);
    // A closure that has its own run too meets one flow more than once.
    fn identity(flow: &Flow) -> impl Ord + '_ {
        // A wrapper may read one key from several parts of the request.
        let origin = (flow.input.parts().next().is_none()).then_some(flow.input.origin);
        (&flow.via, flow.kind, &flow.sink().place, flow.input.parts, origin)
    }
    flows.all.sort_by(|a, b| {
        identity(a)
            .cmp(&identity(b))
            .then(b.is_sure.cmp(&a.is_sure))
            .then(a.is_weak.cmp(&b.is_weak))
    });
    flows.all.dedup_by(|a, b| identity(a) == identity(b));
    flows.all.sort_by_key(Flow::certainty);
    flows.weak = flows.all.extract_if(.., |it| it.is_weak).collect();
    flows.unfollowed.sort();
    flows.unfollowed.dedup();
    flows
}

/// Markup that a function returns is a sink only where the input is not seen to be written out.
fn drop_followed_markup(flows: &mut Vec<Flow>) {
    let is_returned = |flow: &Flow| flow.sink().action == Action::Returned;
    let input = |flow: &Flow| digest((&flow.source().place, flow.input));
    let is_written = |flow: &&Flow| flow.kind == Kind::Html && !is_returned(flow);
    let written: HashSet<_> = flows.iter().filter(is_written).map(input).collect();
    flows.retain(|flow| !is_returned(flow) || !written.contains(&input(flow)));
}

/// A digest of the constant text in the call that has a callee.
fn wording(view: View, callee: At) -> u64 {
    let call = view.term(At { index: callee.index.saturating_sub(1), ..callee });
    let arguments = call.into_iter().filter(|it| it.is_call()).flat_map(Term::arguments);
    let parts = arguments.flat_map(|it| it.children().filter(move |_| it.is(Op::Join)).chain([it]));
    parts.filter_map(Term::text).fold(0, |all, text| digest((all, text)))
}

pub(super) fn describe(view: View, function: At, found: &Found) -> Flow {
    let mut steps: Vec<Step> = Vec::new();
    let trail = found.taint.trail.steps().into_iter().map(|step| (step.at, step.action));
    let last = match found {
        Found { stores: true, .. } => Action::Stored,
        Found { is_returned: true, .. } => Action::Returned,
        _ => Action::Used,
    };
    for (at, action) in trail.chain([(found.sink, last)]) {
        let named = view.term(at).map(|term| term.as_assign().map_or(term, |it| it.target));
        let step = Step {
            place: view.place(at),
            offset: view.term(at).map_or(0, Term::offset),
            action,
            name: named.map_or("", |it| it.last_name()).into(),
        };
        // One step for each line is enough, but the source and the sink always have their own.
        let says_more = |last: &Step| {
            action == Action::Passed
                || (last.action, action) == (Action::Returned, Action::Assigned)
        };
        match steps.last() {
            Some(last) if last.place == step.place && at != found.sink && !says_more(last) => {}
            Some(last) if last.place == step.place && last.action != Action::Read => {
                steps.pop();
                steps.push(step);
            }
            _ => steps.push(step),
        }
    }
    Flow {
        id: Default::default(),
        dismissed: None,
        kind: found.kind,
        is_sure: found.taint.is_sure(found.kind),
        is_stored: found.taint.has(mark::STORED),
        is_weak: found.taint.hinted.has(found.kind),
        other_sources: Some(0),
        steps,
        via: view.place(found.via),
        via_offset: view.term(found.via).map_or(0, Term::offset),
        function: view.term(function).map_or("", |it| it.name()).into(),
        input: found.taint.access,
        wording: digest([found.via, found.sink].map(|callee| wording(view, callee))),
    }
}
