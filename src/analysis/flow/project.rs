//! The flows of a whole project. They start at each function that reads input or is given it back,
//! and then at each that shows stored data or hands it to one that does.

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::eval::{Given, Target};
use super::link::{At, Callee, Callees, Linker, Reads, View};
use super::memo::{Memo, Worked};
use super::solve::Solver;
use super::stored::Storage;
use super::taint::Taint;
use super::{Flows, describe};
use crate::code::lang::ir::digest;

/// For how many calls below a view the result of an unknown call is taken for stored data.
const ROW_DEPTH: u8 = 4;

#[derive(Clone, Copy, Hash, PartialEq)]
enum Pass {
    Input,
    Views,
}

/// What comes of starting at some functions of one file.
#[derive(Deserialize, Serialize)]
struct Outcome {
    flows: Flows,
    storage: Storage,
    /// Those of them whose callers are next, each with its index.
    callees: Vec<(u32, Callee)>,
}

pub(crate) fn flows(linker: &mut Linker, memo: &mut Memo) -> Flows {
    let (mut solver, mut storage) = (Solver::default(), Storage::default());
    let mut flows = Flows { web_files: linker.view().web_files(), ..Flows::default() };

    for pass in [Pass::Input, Pass::Views] {
        let mut files = match pass {
            Pass::Input => linker.view().files_with_readers(),
            Pass::Views if storage.has_writes() => linker.view().files_with_views(),
            Pass::Views => Vec::new(),
        };
        let (mut seen, mut callees) = (HashSet::default(), None::<Callees>);
        while !files.is_empty() {
            let job = |view: View, file| {
                digest((
                    "flows",
                    pass,
                    view.path(file),
                    callees.as_ref().map(|it| it.used_by(view, file)),
                ))
            };
            let work = |view: View, files: &[u32]| {
                outcomes(view, pass, files, callees.as_ref(), &mut solver)
            };
            let mut next = Callees::default();
            for (&file, outcome) in files.iter().zip(memo.results(linker, &files, job, work)) {
                flows.absorb(outcome.flows);
                storage.absorb(outcome.storage);
                let new = outcome.callees.into_iter().filter(|it| seen.insert((file, it.0)));
                new.for_each(|(_, callee)| next.add(linker.view(), file, callee));
            }

            files = linker.view().users_of(&next);
            callees = Some(next);
        }
    }
    flows.all.extend(storage.into_flows());
    describe::settled(flows)
}

impl Pass {
    /// Only a function that shows text itself, or calls one that does, is asked about its parameters.
    fn root(self, view: View, function: At, is_caller: bool) -> Target {
        let is_view = self == Pass::Views;
        let given = if is_view && (is_caller || view.has_raw_name(function)) {
            Given::All
        } else {
            Given::None
        };
        let has_tainted_object = is_view && function.index == 0 && view.is_template(function.file);
        Target { given, has_tainted_object, ..function.into() }
    }

    /// A call of a function that gives input is a source, and one of a function that shows its argument a sink.
    fn leads_to_callers(self, view: View, solver: &Solver, root: Target) -> Option<bool> {
        let (At { file, index }, summary) = (root.function, solver.summary(root)?);
        Some(match self {
            Pass::Input => {
                summary.returns.live().any(Taint::is_input)
                    && view.may_give_input(file, view.scope(file)?.module.key_at(index))
            }
            Pass::Views => index != 0 && summary.hits.iter().any(|it| it.entry.raw),
        })
    }
}

/// Starts at the callers of the callees, or without any where the pass does.
fn outcomes(
    view: View,
    pass: Pass,
    files: &[u32],
    callees: Option<&Callees>,
    solver: &mut Solver,
) -> Vec<Worked<Outcome>> {
    let roots_in = |&file: &u32| {
        let functions = match (callees, pass) {
            (Some(callees), _) => view.callers_in(file, callees),
            (None, Pass::Input) => view.readers_in(file),
            (None, Pass::Views) => view.views_in(file),
        };
        functions.into_iter().map(|it| pass.root(view, it, callees.is_some())).collect::<Vec<_>>()
    };
    let mut roots: Vec<_> = files.par_iter().map(roots_in).collect();
    let known = solver.len();
    solver.solve(view, roots.iter().flatten().copied());
    if pass == Pass::Views {
        for roots in &mut roots {
            // What a template has, it was given, unless it has a script.
            let may_load = |it: &Target| {
                !it.has_tainted_object
                    || view
                        .scope(it.function.file)
                        .is_some_and(|it| it.module.language.script_of.is_some())
            };
            let showing = roots
                .iter()
                .filter(|it| may_load(it) && (callees.is_some() || solver.outcome(**it).shows));
            roots.extend(Vec::from_iter(showing.map(|&it| Target {
                row_depth: ROW_DEPTH,
                ..Pass::Input.root(view, it.function, false)
            })));
        }
        solver.solve(view, roots.iter().flatten().copied());
    }

    let solver = &*solver;
    let outcome = |(&file, roots): (&u32, &Vec<Target>)| {
        let reads = Reads::default();
        let view = view.noting(&reads);
        view.scope(file);
        let callee = |&root: &Target| {
            let leads = root.row_depth == 0 && pass.leads_to_callers(view, solver, root)?;
            Some((root.function.index, leads.then(|| Callee::nearby(view, root.function))??))
        };
        let callees = roots.iter().filter_map(callee).collect();
        // A result that is kept must be whole. Otherwise earlier batches speak for themselves.
        let reached = solver.reached(roots, if view.answers().is_some() { 0 } else { known });
        let (flows, storage) = match pass {
            Pass::Input => (
                describe::flows(view, solver, roots, &reached),
                Storage::of_input(view, solver, roots, &reached),
            ),
            Pass::Views => {
                (describe::bounds(view, solver, &reached), Storage::of_views(view, solver, roots))
            }
        };
        let theirs = reached.iter().flat_map(|&target| solver.reads(target)).copied();
        let reads: HashSet<_> = theirs.chain(reads.distinct()).collect();
        (Outcome { flows, storage, callees }, Vec::from_iter(reads))
    };
    files.par_iter().zip(&roots).map(outcome).collect()
}
