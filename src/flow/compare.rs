//! The flows that a change brings.
//!
//! Only the functions that differ are run, on both sides, and then the callers of each whose
//! summary differs, so the cost is that of the change and not of the project.

use foldhash::{HashMap, HashSet};

use super::digest::{Surroundings, code, digest};
use super::eval::{Hit, Summary, Target};
use super::link::{At, Callees, Linker, Side, View};
use super::solve::Solver;
use super::taint::Taint;
use super::{Flow, Flows};

/// Callers are followed upwards this many times.
const MAX_ROUNDS: usize = 64;

/// A function's file, class, name and place among its namesakes: the same on both sides.
fn label(view: View, function: At) -> u64 {
    let Some(scope) = view.scope(function.file) else { return 0 };
    let (term, class) =
        (scope.module.program.at(function.index), scope.module.class_at(function.index));
    let overload = scope
        .module
        .functions_named(class, scope.module.key(term))
        .take(64)
        .position(|it| it.index == term.index);
    digest((view.source(function.file).path, class, term.name(), overload))
}

fn effect(taint: &Taint) -> u64 {
    digest((taint.access, taint.held, taint.cleared, taint.doubted, taint.marks))
}

fn sinks(view: View, summary: &Summary) -> u64 {
    let of = |hit: &Hit| {
        digest((effect(&hit.taint), hit.entry, view.term(hit.sink).map(|it| it.name())))
    };
    summary.hits.iter().map(of).fold(0, u64::wrapping_add)
}

/// What a caller can tell of a function. Most have nothing to tell.
fn behaviour(view: View, summary: &Summary) -> u64 {
    let others = summary.returns.live().map(effect).chain(summary.checks.iter().map(digest));
    others.fold(sinks(view, summary), u64::wrapping_add)
}

/// The functions of the files that only one side has, each with a digest of its code and of the
/// declarations around it.
fn own_functions(view: View) -> Vec<(At, u64)> {
    let mut functions = Vec::new();
    for file in view.files().filter(|&file| view.source(file).only_in.is_some()) {
        let Some(scope) = view.scope(file) else { continue };
        let (module, around) = (scope.module, Surroundings::of(scope.module));
        for function in &module.functions {
            let (at, term) =
                (At { file, index: function.index }, module.program.at(function.index));
            functions.push((at, digest((label(view, at), code(term), around.seen_by(term)))));
        }
    }
    functions
}

/// The flows that the head has and the base did not, or that were not sure in the base. Moving a
/// flow does not make it new.
pub(crate) fn new_flows(linker: &Linker) -> Flows {
    let views = [Side::Base, Side::Head].map(|side| linker.view(side));
    let own = views.map(own_functions);
    let digests = [0, 1].map(|side| own[side].iter().map(|it| it.1).collect::<HashSet<_>>());
    let differs = |side: usize| {
        own[side]
            .iter()
            .filter(|it| !digests[1 - side].contains(&it.1))
            .map(|it| Target::from(it.0))
            .collect()
    };
    let mut due: [Vec<Target>; 2] = [0, 1].map(differs);
    let mut solvers: [Solver; 2] = Default::default();
    let mut roots: [HashSet<At>; 2] = Default::default();

    for _ in 0..MAX_ROUNDS {
        let mut behaviours: [HashMap<u64, (At, u64)>; 2] = Default::default();
        for side in [0, 1] {
            due[side].retain(|target| roots[side].insert(target.function));
            // A caller may also give input through a method's object, or to a script as variables.
            let with_object = |target: &Target| Target { has_tainted_object: true, ..*target };
            let has_object = |it: &&Target| views[side].has_object(it.function);
            solvers[side].solve(
                views[side],
                due[side]
                    .iter()
                    .copied()
                    .chain(due[side].iter().filter(has_object).map(with_object)),
            );
            for &target in &due[side] {
                let own = solvers[side].summary(target).map_or(0, |it| behaviour(views[side], it));
                let of_object =
                    solvers[side].summary(with_object(&target)).filter(|_| has_object(&&target));
                let behaviour = own.wrapping_add(of_object.map_or(0, |it| sinks(views[side], it)));
                behaviours[side]
                    .insert(label(views[side], target.function), (target.function, behaviour));
            }
        }
        // A function that no caller can tell from its other version ends the search.
        let mut changed = Vec::new();
        for side in [0, 1] {
            let differing = behaviours[side].iter().filter(|(label, own)| {
                behaviours[1 - side].get(label).map_or(0, |other| other.1) != own.1
            });
            changed.extend(differing.map(|(_, own)| own.0));
        }
        if changed.is_empty() {
            break;
        }
        let mut callees = Callees::default();
        changed.into_iter().for_each(|function| callees.add(views[1], function));
        let callers = views.map(|view| view.callers_in(&view.users_of(&callees), &callees));
        due = callers.map(|callers| callers.into_iter().map(Target::from).collect());
    }

    let [base, mut head] = [0, 1].map(|side| {
        let is_root = |it: Target| it == it.function.into() && roots[side].contains(&it.function);
        solvers[side].flows_of(views[side], is_root)
    });
    head.all = unmatched(head.all, &base.all);
    let was_unfollowed: HashSet<_> =
        base.unfollowed.iter().map(|it| (&it.place.path, it.bound as u8)).collect();
    head.unfollowed.retain(|it| !was_unfollowed.contains(&(&it.place.path, it.bound as u8)));
    head
}

/// Each flow of the base accounts for one of the head, and the likest pairs are made first.
fn unmatched(mut head: Vec<Flow>, base: &[Flow]) -> Vec<Flow> {
    let keys: [fn(&Flow) -> u64; 4] = [
        |it| digest((it.input, &it.sink().name, &it.via.path, &it.function)),
        // The input or the call has another name.
        |it| digest((it.input, &it.via.path, &it.function)),
        |it| digest((&it.sink().name, &it.via.path, &it.function)),
        // It has moved.
        |it| digest((it.input.parts, &it.sink().name)),
    ];
    let mut spare: Vec<_> = base.iter().map(Some).collect();
    for key in keys {
        let mut by_key: HashMap<_, Vec<usize>> = HashMap::default();
        for (place, flow) in
            spare.iter().enumerate().filter_map(|(place, it)| Some((place, (*it)?)))
        {
            by_key.entry((flow.kind, key(flow), flow.is_sure)).or_default().push(place);
        }
        head.retain(|flow| {
            // A sure flow of the base accounts for a possible one, but not the other way round.
            let sureness = [flow.is_sure, true];
            let twin = sureness
                .into_iter()
                .find_map(|is_sure| by_key.get_mut(&(flow.kind, key(flow), is_sure))?.pop());
            twin.map(|place| spare[place] = None).is_none()
        });
    }
    head
}
