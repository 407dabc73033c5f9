//! The entry points of a web application, who may call each, and which lack a check.
//!
//! `walk` finds one file's routes, `judge` their guards, and `survey` what their handlers do.
//! `mounts` and `site` add what other files give them, and `concerns` compares them.

mod address;
mod concerns;
mod files;
mod guard;
mod guards;
mod judge;
mod mounts;
mod policy;
mod recognise;
mod site;
mod statement;
mod survey;
mod walk;

pub(crate) use concerns::{Concern, ConcernKind, mark_concerns};
pub(super) use files::is_known_by_path;
use guard::names;
pub(crate) use guard::{Demand, Guard, Holder, is_string_in};
use judge::Judge;
use mounts::{Mount, Node};
pub(crate) use policy::waived_policies;
use rayon::prelude::*;
pub(super) use recognise::{
    Registration, handler_of, has_free_part, may_shape_routes, shapes_routes,
};
use serde::{Deserialize, Serialize};
use site::Site;
pub(crate) use statement::guard_in;

use super::Place;
use super::catalogue::{Api, Word};
use super::link::{Linker, Reads, View};
use super::memo::Memo;
use crate::code::lang::ir::digest;
use crate::code::source::settings_format;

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
    /// Whether a caller must have logged in. None if that cannot be told.
    pub(crate) login: Option<bool>,
    /// The names of its `checks`, each once.
    pub(crate) guards: Vec<String>,
    pub(crate) checks: Vec<Guard>,
    /// What says that anyone may call it, or one of the methods that it stands for.
    pub(crate) openings: Vec<Guard>,
    pub(crate) selections: Vec<Selection>,
    pub(crate) concerns: Vec<Concern>,
    /// Routes of one file that are in one class, router or group are siblings.
    pub(crate) group: u32,
    /// Through how many routers it is served.
    pub(crate) mounts: u8,
    /// Whether it says that it is for anyone, or has an address that usually is.
    is_open: bool,
    /// Whether all the code that handles it was read.
    pub(crate) is_whole: bool,
    /// What its survey has found.
    filters_by_caller: bool,
    reads_data: bool,
    changes_data: bool,
    /// Whether it is for those who may see everyone's data.
    is_for_superiors: bool,
    /// Whether its file's path is its address.
    is_by_file: bool,
    /// That of its language.
    family: String,
    /// The names of the middleware that is taken away from it.
    lifted: Vec<String>,
    /// Its router and the code around its declaration, the nearest first.
    owners: Vec<Node>,
}

/// An id of the request selects a row.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Selection {
    pub(crate) id: String,
    pub(crate) model: String,
    pub(crate) place: Place,
    /// Where a filter, a comparison or a policy ties that row to the caller.
    pub(crate) tie: Option<Place>,
}

impl Route {
    pub(crate) fn has_named_handler(&self) -> bool {
        !self.handler.is_empty() && self.handler != ANONYMOUS
    }

    pub(crate) fn only_reads(&self) -> bool {
        matches!(&*self.method, "GET" | "HEAD" | "OPTIONS")
    }

    /// Those that are not dismissed.
    pub(crate) fn open_concerns(&self) -> impl Iterator<Item = &Concern> {
        self.concerns.iter().filter(|it| it.dismissed.is_none())
    }

    /// The guard that its siblings have, if it has nothing in its place.
    pub(crate) fn missing_guard(&self) -> Option<&str> {
        self.open_concerns().find(|it| it.kind != ConcernKind::Owner).map(|it| &*it.subject)
    }

    fn may_lack_login(&self) -> bool {
        !self.is_open && !self.checks.iter().any(Guard::is_about_caller)
    }

    /// Leaves the guards that take effect, and says what follows from them.
    fn conclude(&mut self, api: &Api) {
        let nearness = |it: &Guard| {
            [Holder::Site, Holder::Group, Holder::Class]
                .iter()
                .position(|holder| *holder == it.holder)
                .unwrap_or(3)
        };
        let (openings, lifted) = (&self.openings, std::mem::take(&mut self.lifted));
        let is_lifted = |guard: &Guard| {
            let is_local = |it: &Guard| {
                guard.holder == Holder::Site
                    && guard.is_rule
                    && api.sense(&it.name).has(Word::LocallyOpen)
            };
            let lifts = |it: &Guard| {
                it.is_sure
                    && !is_local(it)
                    && (nearness(it) > nearness(guard)
                        || it.holder == guard.holder
                            && !guard.is_statement
                            && guard.demand == Demand::Login)
            };
            guard.is_about_caller() && openings.iter().any(lifts)
                || lifted.iter().any(|it| guard.name.split(':').next() == it.split(':').next())
        };
        self.checks.retain(|it| !is_lifted(it));
        // Code that only makes sure of a login which is already there adds nothing.
        let has_login =
            self.checks.iter().any(|it| it.is_about_caller() && it.is_sure && !it.is_statement);
        let is_guarded = self.checks.iter().any(|it| it.is_about_caller() && !it.is_optional);
        self.checks.retain(|it| {
            !(has_login
                && it.is_statement
                && it.demand == Demand::Login
                && it.holder == Holder::Handler
                && !api.is_guard(&it.name))
                && (is_guarded || !it.is_optional)
        });
        self.guards = names(&self.checks);
        for selection in &mut self.selections {
            let id = survey::plain(&selection.id);
            let tie =
                self.checks.iter().find(|it| it.ties.contains(&id)).map(|it| it.place.clone());
            selection.tie = selection.tie.take().or(tie);
        }
        let sense = api.sense(&self.route);
        // A browser sends OPTIONS without credentials.
        self.is_open |= self.openings.iter().any(|it| it.holder != Holder::Site)
            || self.method == "OPTIONS"
            || sense.has(Word::Open)
            || sense.has(Word::OpenRoute);
        self.is_for_superiors = sense.has(Word::Superior)
            || self.checks.iter().any(|it| {
                (it.rank >= api.superior_rank() || api.sense(&it.name).has(Word::Superior))
                    && it.is_sure
                    && it
                        .ties
                        .iter()
                        .all(|id| self.selections.iter().all(|it| survey::plain(&it.id) != *id))
            });
        // Where people log in, a handler tests the credentials that it is sent.
        let is_own = |it: &Guard| it.is_statement && it.holder == Holder::Handler;
        let (is_entrance, is_open) =
            (sense.has(Word::Entrance) || self.openings.iter().any(|it| it.is_sure), self.is_open);
        let counts = |it: &&Guard| {
            it.is_about_caller()
                && !(is_own(it) && (is_entrance && it.rank <= 1 || is_open && !it.is_sure))
        };
        let guards = || self.checks.iter().filter(counts);
        self.login = match guards().map(|it| it.is_sure).max() {
            Some(true) => Some(true),
            None if self.is_open || self.is_whole && !self.filters_by_caller => Some(false),
            _ => None,
        };
    }
}

#[derive(Default, Deserialize, Serialize)]
struct Declared {
    routes: Vec<Route>,
    mounts: Vec<Mount>,
    sites: Vec<Site>,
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
    let mut all = Declared::default();
    for declared in
        memo.results(linker, &files, |view, file| digest(("routes", view.path(file))), work)
    {
        all.routes.extend(declared.routes);
        all.mounts.extend(declared.mounts);
        all.sites.extend(declared.sites);
    }
    let mut routes = mounts::served(&all.mounts, all.routes.into_iter());
    site::apply_all(&all.sites, &mut routes);
    routes.iter_mut().for_each(|route| route.conclude(linker.catalogue.api_of(&route.family)));
    concerns::name_models(&mut routes);
    mark_concerns(&mut routes, |_| true);
    concerns::keep_the_best(&mut routes);
    routes
}

fn declared_in(view: View, file: u32) -> Declared {
    let Some(scope) = view.scope(file) else { return Declared::default() };
    let judge = Judge::default();
    let (mut routes, mounts) = walk::walk(scope, &judge);
    routes.sort_by_key(|route| route.place.line);
    let is_settings = settings_format(scope.path()).is_some();
    Declared {
        routes,
        mounts,
        sites: if is_settings { site::in_settings(scope) } else { site::in_code(scope, &judge) },
    }
}
