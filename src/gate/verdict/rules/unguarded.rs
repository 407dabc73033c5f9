//! The change adds a route without the guard that its siblings have.

use foldhash::HashSet;

use super::{Context, Finding, Rule, RuleInfo};
use crate::analysis::flow::Route;
use crate::analysis::settle::Sort;
use crate::gate::verdict::Concern;
use crate::support::wording::counted;

pub(super) static RULE: Rule = Rule {
    sought: "unguarded route",
    sort: Sort::Route,
    tally: |all| format!("{} without a guard", counted(all.len(), "new route")),
    kinds: || vec![&UNGUARDED],
    check,
};

static UNGUARDED: RuleInfo = RuleInfo {
    id: "riskrank/unguarded",
    name: "RouteWithoutGuard",
    summary: "A new route lacks the guard that its siblings have",
    description: "Most routes of this class, router or group have a guard that decides who may \
        call them, and the new one has none in its place.",
    help: "Give the route the guard. If it is meant to be open, have that reviewed and accept the change.",
};

fn check(context: &Context) -> Vec<Finding> {
    // The rule `defence` only lists a guard that is swapped for another.
    let has_swapped_guard = |[old, new]: &[&Route; 2]| {
        new.missing_guard.as_ref().is_some_and(|it| old.guards.contains(it))
            && new.guards.iter().any(|it| !old.guards.contains(it))
    };
    let (swapped, kept): (Vec<[&Route; 2]>, Vec<_>) =
        context.routes.pairs.iter().partition(|it| has_swapped_guard(it));
    // Where older routes of its sort do without the guard, that may be the design.
    let sort = |it: &Route| (it.place.path.clone(), it.group, it.only_reads());
    let open = kept
        .iter()
        .filter(|[old, new]| new.missing_guard.as_ref().is_some_and(|it| !old.guards.contains(it)));
    let usual: HashSet<_> = open.map(|[_, new]| sort(new)).collect();
    let new = context.routes.new.iter().copied().chain(swapped.iter().map(|it| it[1]));
    let new = new.filter(|it| it.missing_guard.is_some());
    new.filter_map(|it| finding(context, it, usual.contains(&sort(it)))).collect()
}

fn finding(context: &Context, route: &Route, has_precedent: bool) -> Option<Finding> {
    let (file, name) = (context.asked_file(&route.place.path)?, route.missing_guard.as_ref()?);
    let siblings = context.sides[1].routes.iter().filter(|it| it.place.path == route.place.path);
    let usual = siblings.flat_map(|it| &it.checks).find(|it| it.name == *name)?;
    let guard = usual.public_name().map_or("the access check".into(), |it| format!("`{it}`"));
    let concern = if has_precedent { Concern::Touched } else { Concern::Added };
    let message =
        format!("{} {} lacks {guard}, which most of its siblings have", route.method, route.route);
    let next = format!("guard it with {guard}, unless anyone may call it");
    let finding = Finding::new(
        &UNGUARDED,
        concern,
        "Route without a guard",
        route.place.clone(),
        message,
        next,
    );
    Some(Finding {
        route: Some(route.clone()),
        excerpt: super::quoted('+', &file.text, route.place.line).into_iter().collect(),
        ..finding
    })
}
