//! Follows input from a request to dangerous calls, across functions and files, and finds the
//! routes by which requests come. No I/O.
//!
//! `lang` lowers each file to one form, and `catalogue` says what libraries do. `link` finds what a
//! name refers to, `eval` runs one function on the taint of its values, and `solve` repeats that
//! until every summary that is needed has settled.

pub(crate) mod catalogue;
mod compare;
mod defence;
mod digest;
mod eval;
mod key;
mod kind;
mod link;
mod local;
mod routes;
mod settings;
mod solve;
mod taint;
#[cfg(test)]
pub(crate) mod tests;
mod uses;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::lang::ir::Op;
pub(crate) use compare::new_flows;
pub(crate) use defence::{Defence, Defences};
use eval::{Found, Given, Summary, Target};
pub(crate) use kind::Kind;
use link::At;
pub(crate) use link::{Linker, Side, Source, View};
pub(crate) use local::facts;
pub(crate) use routes::{Route, guard_in, routes, routes_in};
pub(crate) use settings::{SwitchedOff, switched_off, switched_off_in_template};
use solve::Solver;
use taint::Access;
pub(crate) use taint::Action;
pub(crate) use uses::{Use, uses};

#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) struct Place {
    pub(crate) path: String,
    pub(crate) line: u32,
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.path, self.line)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Step {
    pub(crate) place: Place,
    pub(crate) action: Action,
    /// What is read, assigned or called. It may be empty.
    pub(crate) name: String,
}

/// Input from a request reaches a dangerous call.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Flow {
    pub(crate) kind: Kind,
    /// Every step was resolved, and no check or unknown call lies on the way.
    pub(crate) is_sure: bool,
    /// From the source to the sink, both included.
    pub(crate) steps: Vec<Step>,
    /// The call that hands the input over, in the function that has both it and the way to the sink.
    pub(crate) via: Place,
    /// That function's name.
    pub(crate) function: String,
    input: Access,
}

impl Flow {
    pub(crate) fn source(&self) -> &Step {
        &self.steps[0]
    }

    pub(crate) fn sink(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }
}

/// A limit that keeps the analysis linear.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) enum Bound {
    Depth,
    Steps,
    Rounds,
    Flows,
    Sinks,
    Inputs,
}

impl std::fmt::Display for Bound {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Bound::Depth => "the code is nested too deeply",
            Bound::Steps => "the function takes too many steps",
            Bound::Rounds => "the function's recursion does not settle",
            Bound::Flows => "the function has too many flows",
            Bound::Sinks => "one parameter reaches too many dangerous calls",
            Bound::Inputs => "one value holds too many inputs",
        })
    }
}

/// A place from which some flows may be missing.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) struct Unfollowed {
    pub(crate) place: Place,
    pub(crate) bound: Bound,
}

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Flows {
    /// The sure ones first, and then by place.
    pub(crate) all: Vec<Flow>,
    pub(crate) unfollowed: Vec<Unfollowed>,
    /// Whether any input was recognised.
    pub(crate) has_input: bool,
}

/// Every flow of a project.
pub(crate) fn flows(view: View) -> Flows {
    let mut solver = Solver::new(view);
    let root = |function: At| Target { given: Given::None, ..function.into() };
    let mut roots = view.readers();
    let mut all: HashSet<_> = roots.iter().copied().collect();
    // A function that gives input makes a source of each call of it.
    while !roots.is_empty() {
        solver.solve(roots.iter().copied().map(root));
        let gives_input = |summary: &Summary| summary.returns.live().any(|it| it.is_input());
        roots.retain(|&function| solver.summary(root(function)).is_some_and(gives_input));
        roots = view.callers_of(&roots);
        roots.retain(|&caller| all.insert(caller));
    }
    solver.flows_of(|target| target == root(target.function))
}

impl Solver<'_> {
    /// The flows that the roots meet, and the bounds that any function hit.
    fn flows_of(&self, is_root: impl Fn(Target) -> bool) -> Flows {
        let (view, mut flows) = (self.view, Flows::default());
        let mut files = HashSet::default();
        for (target, result) in self.results() {
            let function = target.function;
            flows.has_input |= result.has_input;
            flows.all.extend(
                result
                    .found
                    .iter()
                    .filter(|_| is_root(target))
                    .map(|found| describe(view, function, found)),
            );
            flows.unfollowed.extend(
                result.bound.map(|bound| Unfollowed { place: view.place(function), bound }),
            );
            let file = function.file;
            if let Some(line) = view
                .scope(file)
                .and_then(|it| it.module.program.too_deep)
                .filter(|_| files.insert(file))
            {
                let place = Place { path: view.source(file).path.into(), line };
                flows.unfollowed.push(Unfollowed { place, bound: Bound::Depth });
            }
        }
        // A loop, and a closure that has its own run too, meet one flow more than once.
        fn identity(flow: &Flow) -> impl Ord + '_ {
            // A wrapper may read one key from several parts of the request.
            let origin = (flow.input.parts().next().is_none()).then_some(flow.input.origin);
            (&flow.via, flow.kind, &flow.sink().place, flow.input.parts, origin)
        }
        flows.all.sort_by(|a, b| identity(a).cmp(&identity(b)).then(b.is_sure.cmp(&a.is_sure)));
        flows.all.dedup_by(|a, b| identity(a) == identity(b));
        flows.all.sort_by_key(|flow| !flow.is_sure);
        flows.unfollowed.sort();
        flows.unfollowed.dedup();
        flows
    }
}

fn describe(view: View, function: At, found: &Found) -> Flow {
    let mut steps: Vec<Step> = Vec::new();
    let trail = found.taint.trail.steps().into_iter().map(|step| (step.at, step.action));
    for (at, action) in trail.chain([(found.sink, Action::Used)]) {
        let named = view
            .term(at)
            .map(|term| if term.is(Op::Assign) { term.first().unwrap_or(term) } else { term });
        let step = Step {
            place: view.place(at),
            action,
            name: named.map_or("", |it| it.last_name()).into(),
        };
        // One step for each line is enough, but the source and the sink always have their own.
        match steps.last() {
            Some(last)
                if last.place == step.place
                    && action != Action::Used
                    && action != Action::Passed => {}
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
        steps,
        via: view.place(found.via),
        function: view.term(function).map_or("", |it| it.name()).into(),
        input: found.taint.access,
    }
}
