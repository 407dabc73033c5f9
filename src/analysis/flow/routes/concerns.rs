//! Finds the routes that lack what their siblings have: a login, a permission, or a tie between the
//! caller and the row that they ask for.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::guard::{Demand, Guard, Holder};
use super::survey::plain;
use super::{Route, Selection};
use crate::analysis::flow::Place;
use crate::analysis::settle::{Dismissal, Id};
use crate::code::lang::{clip, name_parts};

/// One in so many routes may have a concern that is not strong, and this many always may.
const ROUTES_PER_CONCERN: usize = 13;
const LEAST_CONCERNS: usize = 3;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum ConcernKind {
    Login,
    Permission,
    Owner,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Concern {
    /// The analysis leaves these two for `identity` to fill in.
    pub(crate) id: Id,
    pub(crate) dismissed: Option<Dismissal>,
    pub(crate) kind: ConcernKind,
    /// The guard that is missing, or the model whose row is not tied to the caller.
    pub(crate) subject: String,
    /// What the route does or lacks, and what its siblings do. The route is its subject.
    pub(crate) message: String,
    /// Where the row is selected, or else where the route is declared.
    pub(crate) place: Place,
    /// Hardly any sibling does as this route does.
    pub(crate) is_strong: bool,
    /// How much speaks for it, from 0 to 1.
    pub(crate) weight: f32,
}

/// How many siblings follow a habit, and how many do not.
#[derive(Clone, Copy)]
struct Tally<E> {
    following: usize,
    lacking: usize,
    example: Option<E>,
}

impl<E> Tally<E> {
    fn all(&self) -> usize {
        self.following + self.lacking
    }

    /// That of those who follow, as if there were one more of each sort.
    fn share(&self) -> f32 {
        (self.following + 1) as f32 / (self.all() + 2) as f32
    }

    fn reaches(&self, least: usize, percent: usize) -> bool {
        self.following >= least && self.following * 100 >= self.all() * percent
    }
}

/// The routes that one is compared with.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
enum Circle<'r> {
    /// The same route at the other addresses where it is served.
    Declaration(&'r Place, &'r str, &'r str),
    /// Those of one class, router or group.
    Group(&'r str, u32),
    /// Those whose handlers are in one file.
    Handlers(&'r str),
    /// Those that are declared in one file.
    File(&'r str),
    /// Those whose handlers are in one folder.
    Folder(&'r str),
    Model(&'r str),
    Application(&'r str),
}

/// For each circle, of its routes that write and of those that only read.
struct Habits<'r, E>(HashMap<Circle<'r>, [Tally<E>; 2]>);

impl<'r, E: Copy> Habits<'r, E> {
    fn new() -> Self {
        Habits(HashMap::default())
    }

    fn add(&mut self, circle: Circle<'r>, route: &Route, example: Option<E>) {
        let none = Tally { following: 0, lacking: 0, example: None };
        let tally = &mut self.0.entry(circle).or_insert([none; 2])[usize::from(route.only_reads())];
        *if example.is_some() { &mut tally.following } else { &mut tally.lacking } += 1;
        tally.example = tally.example.or(example);
    }

    /// Those of the route's own sort, and all. The route itself is left out if it was counted as lacking.
    fn beside(&self, circle: Circle<'r>, route: &Route, is_counted: bool) -> [Tally<E>; 2] {
        let none = Tally { following: 0, lacking: 0, example: None };
        let (both, sort) =
            (self.0.get(&circle).copied().unwrap_or([none; 2]), usize::from(route.only_reads()));
        let (own, other) = (
            Tally {
                lacking: both[sort].lacking.saturating_sub(usize::from(is_counted)),
                ..both[sort]
            },
            both[1 - sort],
        );
        [
            own,
            Tally {
                following: own.following + other.following,
                lacking: own.lacking + other.lacking,
                example: own.example.or(other.example),
            },
        ]
    }
}

impl Route {
    /// Its address without the last part.
    fn area(&self) -> &str {
        self.route
            .trim_end_matches('/')
            .rsplit_once('/')
            .map(|it| it.0)
            .filter(|it| !it.is_empty())
            .unwrap_or(&self.route)
    }

    fn handlers(&self) -> Circle<'_> {
        Circle::Handlers(&self.handler_place.as_ref().unwrap_or(&self.place).path)
    }

    fn folder(&self) -> Circle<'_> {
        Circle::Folder(crate::support::path::folder_of(
            &self.handler_place.as_ref().unwrap_or(&self.place).path,
        ))
    }

    fn login_circles(&self) -> [Circle<'_>; 6] {
        [
            Circle::Group(&self.place.path, self.group),
            self.handlers(),
            Circle::File(&self.place.path),
            self.folder(),
            Circle::Application(&self.family),
            Circle::Declaration(&self.place, &self.method, &self.handler),
        ]
    }

    /// A class or a file of handlers says more than a group, which may hold a whole application.
    fn permission_circles(&self) -> [Circle<'_>; 3] {
        let is_apart = self.handler_place.as_ref().is_some_and(|it| it.path != self.place.path);
        let group = Circle::Group(&self.place.path, self.group);
        [
            if is_apart { self.handlers() } else { group },
            if is_apart { group } else { self.handlers() },
            self.folder(),
        ]
    }

    fn owner_circles<'r>(&'r self, selection: &'r Selection) -> [Circle<'r>; 3] {
        [Circle::Model(&selection.model), self.handlers(), Circle::Application(&self.family)]
    }

    fn concern(
        &self,
        kind: ConcernKind,
        subject: &str,
        message: String,
        is_strong: bool,
        weight: f32,
    ) -> Concern {
        Concern {
            id: Id::default(),
            dismissed: None,
            kind,
            subject: subject.into(),
            message,
            place: self.place.clone(),
            is_strong,
            weight,
        }
    }
}

fn lacks(
    route: &Route,
    kind: ConcernKind,
    habit: &str,
    tally: Tally<&Guard>,
    is_strong: bool,
) -> Option<Concern> {
    let usual = tally.example?;
    let name =
        usual.public_name().map_or("the access check".into(), |it| format!("`{}`", clip(it)));
    let message = format!(
        "lacks {name}; {} of {} {habit}, as at {}",
        tally.following,
        tally.all(),
        usual.place
    );
    Some(route.concern(kind, &usual.name, message, is_strong, tally.share()))
}

/// An id that is named for a model stands for a row of that, whichever query it first meets.
pub(super) fn name_models(routes: &mut [Route]) {
    let models: HashMap<_, _> = routes
        .iter()
        .flat_map(|it| &it.selections)
        .map(|it| (plain(&it.model), it.model.clone()))
        .collect();
    for selection in routes.iter_mut().flat_map(|it| &mut it.selections) {
        let words: Vec<_> = name_parts(&selection.id).collect();
        let stem = plain(&words[..words.len().saturating_sub(1)].concat());
        if let Some(model) = models.get(&stem).filter(|_| !plain(&selection.model).ends_with(&stem))
        {
            selection.model.clone_from(model);
        }
    }
}

/// Gives each route its concerns. A route that is no precedent excuses no other by lacking the same.
pub(crate) fn mark_concerns(routes: &mut [Route], is_precedent: impl Fn(usize) -> bool) {
    let found = {
        // A handler that is served at several addresses shows one habit.
        let mut seen = HashSet::default();
        let firsts = routes
            .iter()
            .enumerate()
            .filter(|(_, it)| seen.insert((&it.place, &it.handler, &it.method, it.login)));
        let mut witnesses: Vec<_> = firsts.map(|(place, it)| (it, is_precedent(place))).collect();
        // A guard that is declared is the plainer example.
        witnesses.sort_by_key(|it| it.0.checks.iter().all(|it| it.is_statement));
        let (logins, permissions, owners) =
            (Logins::of(&witnesses), Permissions::of(&witnesses), Owners::of(&witnesses));
        let of_route = |(place, route): (usize, &Route)| {
            let counted = is_precedent(place);
            let by_guard =
                logins.concern(route, counted).or_else(|| permissions.concern(route, counted));
            Vec::from_iter(by_guard.into_iter().chain(owners.concern(route, counted)))
        };
        Vec::from_iter(routes.iter().enumerate().map(of_route))
    };
    routes.iter_mut().zip(found).for_each(|(route, concerns)| route.concerns = concerns);
}

/// Leaves the strong concerns, and as many of the best others as a reviewer has time for.
pub(super) fn keep_the_best(routes: &mut [Route]) {
    let best = |route: &Route| {
        route.concerns.iter().map(|it| it.weight + f32::from(it.is_strong)).fold(0.0, f32::max)
    };
    let room = (routes.len() / ROUTES_PER_CONCERN).max(LEAST_CONCERNS);
    let mut marked: Vec<_> = routes.iter_mut().filter(|it| !it.concerns.is_empty()).collect();
    marked.sort_by(|a, b| best(b).total_cmp(&best(a)));
    marked.into_iter().skip(room).for_each(|route| route.concerns.retain(|it| it.is_strong));
}

struct Logins<'r> {
    logins: Habits<'r, &'r Guard>,
    origins: Habits<'r, &'r Guard>,
    /// The areas of the addresses that are meant to be open.
    open_areas: HashSet<&'r str>,
}

impl<'r> Logins<'r> {
    fn of(witnesses: &[(&'r Route, bool)]) -> Self {
        let (mut logins, mut origins) = (Habits::new(), Habits::new());
        for &(route, is_precedent) in witnesses {
            let guard = route
                .checks
                .iter()
                .filter(|it| it.is_about_caller())
                .min_by_key(|it| (it.demand, it.is_statement));
            if guard.is_some() || is_precedent && route.may_lack_login() {
                route.login_circles().into_iter().for_each(|it| logins.add(it, route, guard));
            }
            let origin = route.checks.iter().find(|it| it.demand == Demand::Origin);
            if !route.only_reads() && (origin.is_some() || is_precedent && !route.is_open) {
                origins.add(route.login_circles()[0], route, origin);
            }
        }
        let open = witnesses.iter().filter(|it| it.0.is_open && it.0.login == Some(false));
        Logins { logins, origins, open_areas: open.map(|it| it.0.area()).collect() }
    }

    fn concern(&self, route: &'r Route, is_counted: bool) -> Option<Concern> {
        let of_circle = |circle: Circle<'r>| {
            if circle == Circle::Handlers(&route.place.path) {
                return None;
            }
            let [own, all] = self.logins.beside(circle, route, is_counted);
            let (least, percent, habit) = match circle {
                Circle::Application(_) => (5, 100, "other routes of the application need a login"),
                Circle::Declaration(..) => (1, 1, "other addresses of this handler need a login"),
                Circle::File(_) => (4, 90, "other routes of its file need a login"),
                Circle::Folder(_) => (5, 80, "other routes of its folder need a login"),
                _ => (2, 66, "routes beside it need a login"),
            };
            let tally = Some(all).filter(|it| it.reaches(least, percent))?;
            // A handler that was not read may make the check that its siblings make themselves.
            tally.example.filter(|it| route.is_whole || !it.is_statement)?;
            // Far siblings say little of a route that touches no data.
            let is_near =
                !matches!(circle, Circle::File(_) | Circle::Folder(_) | Circle::Application(_));
            let matters = is_near
                || (route.reads_data || !route.only_reads())
                    && !self.open_areas.contains(route.area());
            matters.then(|| lacks(route, ConcernKind::Login, habit, tally, own.lacking == 0))?
        };
        let by_login = route
            .login_circles()
            .into_iter()
            .filter(|_| route.may_lack_login())
            .filter_map(of_circle)
            .min_by_key(|it| !it.is_strong);
        by_login.or_else(|| {
            let has_it = route.only_reads()
                || route.is_open
                || route.checks.iter().any(|it| it.demand == Demand::Origin);
            let [own, _] = self.origins.beside(route.login_circles()[0], route, is_counted);
            let tally = Some(own).filter(|it| !has_it && route.is_whole && it.reaches(2, 66))?;
            lacks(
                route,
                ConcernKind::Permission,
                "routes beside it that write refuse forged requests",
                tally,
                own.lacking == 0,
            )
        })
    }
}

struct Permissions<'r> {
    habits: Habits<'r, &'r Guard>,
}

impl<'r> Permissions<'r> {
    /// One that all routes of a class or of an application have tells none of them apart.
    fn own(route: &Route) -> impl Iterator<Item = &Guard> {
        route.checks.iter().filter(|it| {
            it.demand == Demand::Permission
                && (!matches!(it.holder, Holder::Site | Holder::Class) || it.rank > 1)
        })
    }

    fn may_lack(route: &Route) -> bool {
        let is_own_business = route.filters_by_caller && route.selections.is_empty();
        route.is_whole
            && !route.is_open
            && route.login != Some(false)
            && !is_own_business
            && Permissions::own(route).next().is_none()
    }

    fn of(witnesses: &[(&'r Route, bool)]) -> Self {
        let mut habits = Habits::new();
        for &(route, is_precedent) in witnesses {
            // A check of one row is a matter of owners.
            let is_of_row = |guard: &Guard| {
                route.selections.iter().any(|it| guard.ties.contains(&plain(&it.id)))
            };
            let guard = Permissions::own(route).find(|it| it.is_sure && !is_of_row(it));
            if guard.is_some() || is_precedent && Permissions::may_lack(route) {
                route.permission_circles().into_iter().for_each(|it| habits.add(it, route, guard));
            }
        }
        Permissions { habits }
    }

    fn concern(&self, route: &'r Route, is_counted: bool) -> Option<Concern> {
        let [first, second, folder] =
            route.permission_circles().map(|it| self.habits.beside(it, route, is_counted));
        let [own, all] = [first, second].into_iter().find(|it| it[1].all() >= 2).unwrap_or(first);
        // One that only looks something up must be the one exception among many.
        let matters = route.changes_data
            || !route.selections.is_empty()
            || !route.only_reads() && route.method != "POST" && route.method != "ANY";
        let near = Some(if own.all() >= 2 { own } else { all })
            .filter(|it| it.reaches(2, 80) && (matters || all.reaches(5, 100)));
        // A whole class may have been forgotten.
        let far = Some(folder[1]).filter(|it| matters && all.following == 0 && it.reaches(5, 60));
        match (near, far) {
            _ if !Permissions::may_lack(route) => None,
            (Some(tally), _) => {
                let is_strong = own.reaches(2, 100) && (route.changes_data || all.lacking == 0);
                lacks(
                    route,
                    ConcernKind::Permission,
                    "routes beside it check a role or a permission",
                    tally,
                    is_strong,
                )
            }
            (_, far) => lacks(
                route,
                ConcernKind::Permission,
                "other routes of its folder check a role or a permission",
                far?,
                false,
            ),
        }
    }
}

struct Owners<'r> {
    habits: Habits<'r, &'r Place>,
}

impl<'r> Owners<'r> {
    fn may_lack(route: &Route) -> bool {
        route.is_whole && !route.is_open && route.login != Some(false) && !route.is_for_superiors
    }

    fn of(witnesses: &[(&'r Route, bool)]) -> Self {
        let mut habits = Habits::new();
        for &(route, is_precedent) in witnesses {
            for selection in route
                .selections
                .iter()
                .filter(|it| it.tie.is_some() || is_precedent && Owners::may_lack(route))
            {
                route
                    .owner_circles(selection)
                    .into_iter()
                    .for_each(|it| habits.add(it, route, selection.tie.as_ref()));
            }
        }
        Owners { habits }
    }

    fn concern(&self, route: &'r Route, is_counted: bool) -> Option<Concern> {
        let of_selection = |selection: &'r Selection| {
            let [model, file, whole] = route
                .owner_circles(selection)
                .map(|it| self.habits.beside(it, route, is_counted)[1]);
            let Selection { id, model: name, place, .. } = selection;
            let (tally, habit) = match () {
                _ if model.reaches(1, 50) => (model, "other places tie that model to the caller"),
                _ if file.reaches(1, 50) => (file, "other ids in this file are tied to the caller"),
                _ if model.all() < 2 && whole.reaches(4, 66) => {
                    (whole, "other ids in the application are tied to the caller")
                }
                _ => return None,
            };
            let weight = (model.share() + file.share()) / 2.0;
            let is_strong = model.reaches(2, 75) || model.reaches(1, 100) && whole.reaches(2, 90);
            let message = format!(
                "looks up `{}` by the request's `{}`; {} of {} {habit}, as at {}",
                clip(name),
                clip(id),
                tally.following,
                tally.all(),
                tally.example?
            );
            Some(Concern {
                place: place.clone(),
                ..route.concern(ConcernKind::Owner, name, message, is_strong, weight)
            })
        };
        let loose =
            route.selections.iter().filter(|it| it.tie.is_none() && Owners::may_lack(route));
        loose
            .filter_map(of_selection)
            .max_by(|a, b| a.is_strong.cmp(&b.is_strong).then(a.weight.total_cmp(&b.weight)))
    }
}
