//! The entry points of a web application, with the guards that each has.

mod guard;
mod guards;
mod mounts;
mod recognise;
mod walk;

use foldhash::HashMap;
pub(crate) use guard::{Guard, Holder, is_string_in};
pub(crate) use guards::guard_in;
use mounts::{FunctionId, Mount};
use rayon::prelude::*;
pub(super) use recognise::{Registration, handler_of, has_free_part, shapes_routes};
use serde::{Deserialize, Serialize};

use super::Place;
use super::link::{At, Linker, Reads, Scope, View};
use super::memo::Memo;
use crate::analysis::settle::{Dismissal, Id};
use crate::code::lang::ir::digest;

/// A handler is searched this far for a guard that is not at its top.
const SEARCHED_TERMS: usize = 2000;
const ANONYMOUS: &str = "(anonymous)";

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Route {
    /// `ANY` if the code does not say.
    pub(crate) method: String,
    pub(crate) route: String,
    /// Where it is declared.
    pub(crate) place: Place,
    pub(crate) handler: String,
    /// Where the handler starts, if it was found.
    pub(crate) handler_place: Option<Place>,
    /// The names of its `checks`, each once.
    pub(crate) guards: Vec<String>,
    pub(crate) checks: Vec<Guard>,
    /// What says that anyone may call it, or one of the methods that it stands for.
    pub(crate) openings: Vec<Guard>,
    /// The guard that most of its siblings have, if it has nothing in its place.
    pub(crate) missing_guard: Option<String>,
    /// The same, as a result that can be settled. The analysis leaves it for `identity`.
    pub(crate) concern: Option<Concern>,
    /// Routes of one file that are in one class, router or group are siblings.
    pub(crate) group: u32,
    /// Through how many routers it is served.
    pub(crate) mounts: u8,
    /// Whether it says that it is for anyone.
    is_open: bool,
    /// The function that declares it.
    function: FunctionId,
    /// The code that handles it, if all of that is known.
    #[serde(skip)]
    code: Option<At>,
    /// The guards that its handler brings.
    #[serde(skip)]
    own_guards: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Concern {
    pub(crate) id: Id,
    /// `login` or `permission`
    pub(crate) kind: String,
    /// The one that is missing.
    pub(crate) guard: String,
    pub(crate) dismissed: Option<Dismissal>,
}

impl Route {
    pub(crate) fn has_named_handler(&self) -> bool {
        !self.handler.is_empty() && self.handler != ANONYMOUS
    }

    pub(crate) fn only_reads(&self) -> bool {
        matches!(&*self.method, "GET" | "HEAD" | "OPTIONS")
    }
}

/// In the order of their files and lines.
pub(crate) fn routes(linker: &mut Linker, memo: &mut Memo) -> Vec<Route> {
    let view = linker.view();
    let files: Vec<_> = view.files().filter(|&file| view.may_have_routes(file)).collect();
    let work = |view: View, files: &[u32]| {
        let of_file = |&file: &u32| {
            let reads = Reads::default();
            (declared_in(view.noting(&reads), file), reads.distinct())
        };
        files.par_iter().map(of_file).collect()
    };
    let declared =
        memo.results(linker, &files, |view, file| digest(("routes", view.path(file))), work);
    let (routes, mounts): (Vec<_>, Vec<_>) = declared.into_iter().unzip();
    let mut routes = Vec::from_iter(routes.into_iter().flatten());
    mounts::apply_all(&Vec::from_iter(mounts.into_iter().flatten()), &mut routes);
    routes
}

fn declared_in(view: View, file: u32) -> (Vec<Route>, Vec<Mount>) {
    let Some(scope) = view.scope(file) else { return Default::default() };
    let (mut routes, mounts) = walk::walk(scope);
    routes.sort_by_key(|route| route.group);
    routes.chunk_by_mut(|a, b| a.group == b.group).for_each(|it| mark_missing_guards(scope, it));
    routes.sort_by_key(|route| route.place.line);
    (routes, mounts)
}

fn mark_missing_guards(scope: Scope, siblings: &mut [Route]) {
    let mut holders: HashMap<String, usize> = HashMap::default();
    siblings
        .iter()
        .flat_map(|it| &it.guards)
        .for_each(|it| *holders.entry(it.clone()).or_default() += 1);
    let all = siblings.len();
    let usual = holders.iter().filter(|(_, count)| (2..all).contains(*count) && **count * 2 > all);
    let Some((usual, _)) = usual.max_by(|a, b| a.1.cmp(b.1).then(b.0.cmp(a.0))) else { return };
    let is_in_handlers = siblings.iter().any(|route| route.own_guards.contains(usual));
    // A handler may check further down, and one that was not found may check too.
    let may_have_it = |route: &Route| {
        let code = route.code.and_then(|at| scope.view.term(at));
        is_in_handlers
            && code.is_none_or(|code| {
                let mut calls = code.subtree().take(SEARCHED_TERMS).filter(|it| it.is_call());
                calls.any(|call| call.last_name() == usual)
            })
    };
    let is_write_guard = |guard: &str| scope.module.api().write_guard_words.matches(guard);
    let is_for_writes = is_write_guard(usual);
    // A check against forgery does not decide who may call, so it stands in for no other guard.
    let replaces_it = |it: &String| holders[it] < all && (is_for_writes || !is_write_guard(it));
    let needs_it = |route: &Route| !(route.is_open || is_for_writes && route.only_reads());
    for route in siblings.iter_mut().filter(|route| needs_it(route)) {
        if !route.guards.iter().any(replaces_it) && !may_have_it(route) {
            route.missing_guard = Some(usual.clone());
        }
    }
}
