//! The part of the rule `defence` that compares each route's guards.

use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;

use super::{DEFENCE, NEXT};
use crate::analysis::flow::{Guard, Holder, Route};
use crate::code::lang::clip;
use crate::gate::verdict::origins::Origin;
use crate::gate::verdict::routes::Loss;
use crate::gate::verdict::rules::{Context, Finding, quoted};
use crate::gate::verdict::spots::Spot;
use crate::gate::verdict::{ChangedFile, Concern};
use crate::scoring::features::change::Difference;

/// Each finding, with the guard of the base that it is about.
pub(super) fn lost<'c>(
    context: &Context<'c>,
    difference: &Difference,
) -> Vec<(&'c Guard, Finding)> {
    let losses = context.routes.losses.iter();
    let judged = losses.filter_map(|loss| Some((concern(context, difference, loss)?, loss)));
    let groups = grouped(judged.map(|it| ((it.1.guard, it.0), it.1)));
    let finding = |((guard, concern), losses): ((&'c Guard, Concern), Vec<&Loss>)| {
        let routes = named(losses.iter().map(|it| it.routes[1]));
        let lose = if losses.len() == 1 { "loses" } else { "lose" };
        let (title, rest) = match (concern, losses[0].heir) {
            (Concern::Added, _) => ("Defence removed", "and nothing takes its place".into()),
            (_, Some(heir)) => ("Guard replaced", format!("and {} takes its place", called(heir))),
            _ => ("Defence perhaps weakened", "as far as riskrank can follow".into()),
        };
        let own = context.spots.place(&guard.place);
        let is_edited = !matches!(context.spots.in_base(&guard.place), Spot::Kept(..));
        let declared = losses.iter().map(|it| it.routes[1]).flat_map(Route::places).cloned();
        let beside = own.clone().filter(|it| is_edited && context.asked_file(&it.path).is_some());
        let place = beside.or_else(|| context.anchor(own.into_iter().chain(declared)))?;
        let old_text = context.spots.old_text(&guard.place.path).filter(|_| is_edited);
        let excerpt = old_text.and_then(|text| quoted('-', text, guard.place.line));
        let message = format!("{routes} {lose} {}, {rest}", called(guard));
        let finding = Finding::new(&DEFENCE, concern, title, place, message, NEXT.into());
        let identity = identity(guard, losses.iter().map(|it| it.routes[1]));
        Some((guard, Finding { identity, excerpt: excerpt.into_iter().collect(), ..finding }))
    };
    groups.into_iter().filter_map(finding).collect()
}

fn concern(context: &Context, difference: &Difference, loss: &Loss) -> Option<Concern> {
    let &Loss { guard, routes: [old, new], heir } = loss;
    // What a handler does itself is judged with the rest of its edit.
    let is_own_statement = guard.holder == Holder::Handler && guard.is_statement;
    let is_edited = heir.is_some_and(|it| it.name == guard.name);
    if is_own_statement || is_edited || context.pieces.renames(&guard.name) || is_opened(old, new) {
        return None;
    }
    let is_handler_lost =
        new.handler_place.is_none() && matches!(guard.holder, Holder::Handler | Holder::Class);
    let is_kept = |place| matches!(context.spots.in_base(place), Spot::Kept(..));
    // The guard is still there, and the route is mounted in a way that may not be followed.
    let is_remounted = is_kept(&old.place)
        && (is_kept(&guard.place) && old.route != new.route
            || new.mounts != old.mounts && is_written(context, &guard.name));
    let file = context.edit_of_old(&guard.place.path);
    let has_moved = file.is_some_and(|file| difference.has_moved(file, guard.place.line));
    let is_unsure = heir.is_some() || is_handler_lost || is_remounted || has_moved;
    Some(if is_unsure { Concern::Touched } else { Concern::Added })
}

fn is_written(context: &Context, name: &str) -> bool {
    let spots = |file: &'_ ChangedFile| {
        (0..file.hunks.len())
            .any(|hunk| context.spots.mentions(Spot::Edited(&file.path, hunk), name)[1] > 0)
    };
    context.change.files.iter().any(spots)
}

fn is_opened(old: &Route, new: &Route) -> bool {
    openings(old, new).next().is_some()
}

/// What newly says that anyone may call a route that was guarded.
fn openings<'r>(old: &'r Route, new: &'r Route) -> impl Iterator<Item = &'r Guard> {
    let was_guarded = old.checks.iter().any(Guard::is_about_caller);
    let is_new = |opening: &&Guard| !old.openings.iter().any(|it| it.is_like(opening));
    new.openings.iter().filter(is_new).filter(move |_| was_guarded)
}

pub(super) fn opened(context: &Context) -> Vec<Finding> {
    // A new method of a class that one route stands for had no guard to lose.
    let is_new_method = |opening: &Guard| {
        let origin = context.origin_at(&opening.place);
        opening.holder == Holder::Method && matches!(origin, Some(Origin::New))
    };
    let pairs = context.routes.pairs.iter();
    let opened = pairs.flat_map(|&[old, new]| openings(old, new).map(move |it| (it, new)));
    let finding = |(opening, routes): (&Guard, Vec<&Route>)| {
        let declared = routes.iter().copied().flat_map(Route::places);
        let place = context.anchor([&opening.place].into_iter().chain(declared).cloned())?;
        let message = format!(
            "{} now lets anyone call {}, which had a guard",
            opening.public_name().map_or("the code".into(), |it| format!("`{}`", clip(it))),
            named(routes.iter().copied())
        );
        let text = context.asked_file(&place.path).map(|file| &*file.text);
        let excerpt = text.and_then(|text| quoted('+', text, place.line)).into_iter().collect();
        let next = "keep the guard, or have a reviewer confirm that the route is for anyone".into();
        Some(Finding {
            excerpt,
            identity: identity(opening, routes.into_iter()),
            ..Finding::new(&DEFENCE, Concern::Added, "Defence removed", place, message, next)
        })
    };
    grouped(opened.filter(|it| !is_new_method(it.0))).into_iter().filter_map(finding).collect()
}

fn called(guard: &Guard) -> String {
    guard.public_name().map_or("an access check".into(), |it| format!("the guard `{}`", clip(it)))
}

/// One more route that loses the guard makes another finding.
fn identity<'r>(guard: &Guard, routes: impl Iterator<Item = &'r Route>) -> String {
    let routes = BTreeSet::from_iter(routes.map(|it| format!("{} {}", it.method, it.route)));
    routes.into_iter().chain([guard.name.clone()]).collect()
}

/// The values of each key, in the order in which the keys first come.
fn grouped<K: Copy + Eq + std::hash::Hash, V>(
    items: impl Iterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<V>)>::new(), HashMap::default());
    for (key, value) in items {
        let place = *places.entry(key).or_insert(groups.len());
        groups.extend((place == groups.len()).then(|| (key, Vec::new())));
        groups[place].1.push(value);
    }
    groups
}

/// `POST /add and 2 more routes`
fn named<'r>(routes: impl Iterator<Item = &'r Route>) -> String {
    let mut seen = HashSet::default();
    let routes: Vec<_> =
        routes.filter(|it| seen.insert((&it.method, &it.route, &it.place))).collect();
    let first =
        routes.first().map_or(String::new(), |it| format!("{} {}", it.method, clip(&it.route)));
    match routes.len() {
        0 | 1 => first,
        all => format!("{first} and {}", crate::support::wording::counted(all - 1, "more route")),
    }
}
