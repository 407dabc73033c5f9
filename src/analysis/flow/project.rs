//! The flows of a whole project: those of each function that reads input, or is given it back.

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::eval::{Given, Target};
use super::link::{At, Callee, Callees, Linker, Reads, View};
use super::memo::{Memo, Worked};
use super::solve::Solver;
use super::taint::Taint;
use super::{Flows, describe};
use crate::code::lang::ir::digest;

/// What comes of starting at some functions of one file.
#[derive(Deserialize, Serialize)]
struct Outcome {
    flows: Flows,
    /// Those of them that return input, each with its index.
    givers: Vec<(u32, Callee)>,
}

fn root(function: At) -> Target {
    Target { given: Given::None, ..function.into() }
}

pub(crate) fn flows(linker: &mut Linker, memo: &mut Memo) -> Flows {
    let (mut solver, mut flows, mut seen) =
        (Solver::default(), Flows::default(), HashSet::default());
    let mut files = linker.view().files_with_readers();
    // A function that gives input makes a source of each call of it.
    let mut givers: Option<Callees> = None;
    while !files.is_empty() {
        let job = |view: View, file| {
            digest(("flows", view.path(file), givers.as_ref().map(|it| it.used_by(view, file))))
        };
        let work = |view: View, files: &[u32]| outcomes(view, files, givers.as_ref(), &mut solver);
        let mut new_givers = Callees::default();
        for (&file, outcome) in files.iter().zip(memo.results(linker, &files, job, work)) {
            flows.absorb(outcome.flows);
            let new = outcome.givers.into_iter().filter(|it| seen.insert((file, it.0)));
            new.for_each(|(_, callee)| new_givers.add(linker.view(), file, callee));
        }
        files = linker.view().users_of(&new_givers);
        givers = Some(new_givers);
    }
    describe::settled(flows)
}

/// Starts at the callers of the givers, or without any at the functions that read input.
fn outcomes(
    view: View,
    files: &[u32],
    givers: Option<&Callees>,
    solver: &mut Solver,
) -> Vec<Worked<Outcome>> {
    let roots_in = |&file: &u32| {
        let functions =
            givers.map_or_else(|| view.readers_in(file), |it| view.callers_in(file, it));
        functions.into_iter().map(root).collect::<Vec<_>>()
    };
    let roots: Vec<_> = files.par_iter().map(roots_in).collect();
    let known = solver.len();
    solver.solve(view, roots.iter().flatten().copied());

    let solver = &*solver;
    let outcome = |(&file, roots): (&u32, &Vec<Target>)| {
        let reads = Reads::default();
        let view = view.noting(&reads);
        let scope = view.scope(file);
        let giver = |root: &Target| {
            let (function, returns) = (root.function, &solver.summary(*root)?.returns);
            let gives = returns.live().any(Taint::is_input)
                && view.may_give_input(file, scope?.module.key_at(function.index));
            Some((function.index, gives.then(|| Callee::nearby(view, function))??))
        };
        let givers = roots.iter().filter_map(giver).collect();
        // A result that is kept must be whole. Otherwise earlier batches speak for themselves.
        let reached = solver.reached(roots, if view.answers().is_some() { 0 } else { known });
        let flows = describe::flows(view, solver, roots, &reached);
        let theirs = reached.iter().flat_map(|&target| solver.reads(target)).copied();
        let reads: HashSet<_> = theirs.chain(reads.distinct()).collect();
        (Outcome { flows, givers }, Vec::from_iter(reads))
    };
    files.par_iter().zip(&roots).map(outcome).collect()
}
