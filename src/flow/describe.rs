//! Turns what the solver found into flows, with places and names.

use foldhash::HashSet;

use super::eval::{Found, Target};
use super::link::{At, View};
use super::solve::Solver;
use super::taint::mark;
use super::{Action, Bound, Flow, Flows, Kind, Place, Step, Unfollowed};
use crate::lang::ir::Op;

impl Solver {
    /// The flows that the roots meet, and the bounds that any function hit.
    pub(super) fn flows_of(&self, view: View, is_root: impl Fn(Target) -> bool) -> Flows {
        let (mut flows, mut met) = (Flows::default(), Vec::new());
        for (target, result) in self.results() {
            let function = target.function;
            flows.has_input |= result.has_input;
            met.extend(result.found.iter().filter(|_| is_root(target)).map(|it| (function, it)));
            let cut = result.bound.map(|bound| Unfollowed { place: view.place(function), bound });
            let too_deep = result.too_deep.map(|line| {
                let place = Place { path: view.source(function.file).path.into(), line };
                Unfollowed { place, bound: Bound::Depth }
            });
            flows.unfollowed.extend(cut.into_iter().chain(too_deep));
        }
        drop_followed_markup(&mut met);
        flows.all.extend(met.into_iter().map(|(function, found)| describe(view, function, found)));
        // A loop, and a closure that has its own run too, meet one flow more than once.
        fn identity(flow: &Flow) -> impl Ord + '_ {
            // A wrapper may read one key from several parts of the request.
            let origin = (flow.input.parts().next().is_none()).then_some(flow.input.origin);
            (&flow.via, flow.kind, &flow.sink().place, flow.input.parts, origin)
        }
        flows.all.sort_by(|a, b| identity(a).cmp(&identity(b)).then(b.is_sure.cmp(&a.is_sure)));
        flows.all.dedup_by(|a, b| identity(a) == identity(b));
        flows.all.sort_by_key(Flow::certainty);
        flows.unfollowed.sort();
        flows.unfollowed.dedup();
        flows
    }
}

/// Markup that a function returns is a sink only where the input is not seen to be written out.
fn drop_followed_markup(met: &mut Vec<(At, &Found)>) {
    let input = |found: &Found| (found.taint.trail.start(), found.taint.access);
    let is_written = |found: &&Found| found.kind == Kind::Html && !found.is_returned;
    let written: HashSet<_> = met.iter().map(|it| it.1).filter(is_written).map(input).collect();
    met.retain(|(_, found)| !found.is_returned || !written.contains(&input(found)));
}

fn describe(view: View, function: At, found: &Found) -> Flow {
    let mut steps: Vec<Step> = Vec::new();
    let trail = found.taint.trail.steps().into_iter().map(|step| (step.at, step.action));
    let last = if found.is_returned { Action::Returned } else { Action::Used };
    for (at, action) in trail.chain([(found.sink, last)]) {
        let named = view
            .term(at)
            .map(|term| if term.is(Op::Assign) { term.first().unwrap_or(term) } else { term });
        let step = Step {
            place: view.place(at),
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
        kind: found.kind,
        is_sure: found.taint.is_sure(found.kind),
        is_stored: found.taint.has(mark::STORED),
        steps,
        via: view.place(found.via),
        function: view.term(function).map_or("", |it| it.name()).into(),
        input: found.taint.access,
    }
}
