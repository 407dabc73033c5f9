//! The flows of a whole project: those of each function that reads input, or is given it back.

use foldhash::HashSet;

use super::Flows;
use super::eval::{Given, Target};
use super::link::{At, Callees, Linker, Side};
use super::solve::Solver;
use super::taint::Taint;

fn root(function: At) -> Target {
    Target { given: Given::None, ..function.into() }
}

pub(crate) fn flows(linker: &mut Linker) -> Flows {
    let (mut solver, mut seen) = (Solver::default(), HashSet::default());
    let mut files: Vec<_> = linker.view(Side::Head).files().collect();
    // A function that gives input makes a source of each call of it.
    let mut givers = None;
    while !files.is_empty() {
        let mut new_givers = Callees::default();
        linker.in_batches(&files, |view, files| {
            let mut roots = match &givers {
                None => view.readers_in(files),
                Some(givers) => view.callers_in(files, givers),
            };
            roots.retain(|&function| seen.insert(function));
            solver.solve(view, roots.iter().copied().map(root));
            for function in roots {
                let returns = solver.summary(root(function)).map(|summary| &summary.returns);
                let name = view.scope(function.file).map(|it| it.module.key_at(function.index));
                if returns.is_some_and(|taints| taints.live().any(Taint::is_input))
                    && name.is_some_and(|name| view.may_give_input(function.file, name))
                {
                    new_givers.add_nearby(view, function);
                }
            }
        });
        files = linker.view(Side::Head).users_of(&new_givers);
        givers = Some(new_givers);
    }
    solver.flows_of(linker.view(Side::Head), |target| target == root(target.function))
}
