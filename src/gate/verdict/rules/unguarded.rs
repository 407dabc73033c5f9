//! The change lets more callers reach a route, or a row, than its siblings or its base do.

use foldhash::{HashMap, HashSet};

use super::{Context, Finding, Rule, RuleInfo};
use crate::analysis::flow::{self, ConcernKind, Demand, Guard, Place, Route};
use crate::analysis::settle::Sort;
use crate::code::lang::clip;
use crate::gate::verdict::Concern;
use crate::gate::verdict::spots::Spot;
use crate::support::wording::counted;

pub(super) static RULE: Rule = Rule {
    sought: "unguarded route",
    sort: Sort::Route,
    tally: |all| format!("{} missing", counted(all.len(), "access check")),
    kinds: || vec![&UNGUARDED],
    check,
};

static UNGUARDED: RuleInfo = RuleInfo {
    id: "riskrank/unguarded",
    name: "RouteWithoutGuard",
    summary: "A route lacks an access check that its siblings have, or that it had",
    description: "A route needs no login or no permission though its siblings do, or it selects a \
        row by an id from the request without tying that row to the caller. Or the change lowers \
        the role that it asks for, or makes a policy allow everyone.",
    help: "Give the route the check. If it is meant to be without, have that reviewed and accept the change.",
};

fn check(context: &Context) -> Vec<Finding> {
    let (head, routes) = (&context.sides[1].routes, context.routes);
    let olds: HashMap<_, _> =
        routes.pairs.iter().map(|&[old, new]| (std::ptr::from_ref(new), old)).collect();
    let old_of = |place: usize| olds.get(&std::ptr::from_ref(&head[place])).copied();
    // Two new routes that lack the same check do not excuse each other.
    let mut judged = head.clone();
    flow::mark_concerns(&mut judged, |place| old_of(place).is_some());

    let (mut findings, mut seen) = (Vec::new(), HashSet::default());
    for (place, route) in judged.iter().enumerate() {
        let old = old_of(place);
        let lost = old.and_then(|old| lost_tie(old, route));
        let own = route.concerns.iter().filter(|it| {
            is_new(old, route, it) && (lost.is_none() || it.kind != ConcernKind::Owner)
        });
        // A handler that is served at several addresses has one fault.
        for concern in own
            .chain(&lost)
            .filter(|it| seen.insert((it.kind, it.place.clone(), route.handler.clone())))
        {
            findings.extend(finding(context, route, concern, old.is_none()));
        }
        findings.extend(old.and_then(|old| lowered(context, old, route)).filter(|it| {
            seen.insert((
                ConcernKind::Permission,
                Place { path: it.path.clone(), line: it.line },
                String::new(),
            ))
        }));
    }
    findings.extend(waived_policies(context));
    findings
}

/// Whether the route's own change brings the concern, and not that of a sibling. The rule `defence`
/// speaks of a guard that is simply lost, and only lists one that is swapped for another.
fn is_new(old: Option<&Route>, new: &Route, concern: &flow::Concern) -> bool {
    old.is_none_or(|old| match concern.kind {
        ConcernKind::Owner => {
            old.is_whole
                && old.selections.len() < new.selections.len()
                && new.selections.iter().any(|it| {
                    it.place == concern.place && old.selections.iter().all(|own| own.id != it.id)
                })
        }
        _ => {
            old.guards.contains(&concern.subject)
                && new.guards.iter().any(|it| !old.guards.contains(it))
        }
    })
}

/// A row that was tied to the caller is now selected by its id alone.
fn lost_tie(old: &Route, new: &Route) -> Option<flow::Concern> {
    let loose = new.selections.iter().filter(|it| it.tie.is_none() && new.is_whole);
    let was_tied =
        |new: &flow::Selection| old.selections.iter().find(|it| it.id == new.id)?.tie.as_ref();
    let (selection, _) = loose.into_iter().find_map(|it| Some((it, was_tied(it)?)))?;
    let has_gained = new.checks.iter().any(|it| {
        it.demand == Demand::Permission && !old.checks.iter().any(|own| own.name == it.name)
    });
    Some(flow::Concern {
        id: Default::default(),
        dismissed: None,
        kind: ConcernKind::Owner,
        subject: selection.model.clone(),
        message: format!(
            "looks up `{}` by the request's `{}`, and no longer ties it to the caller",
            clip(&selection.model),
            clip(&selection.id)
        ),
        place: selection.place.clone(),
        is_strong: !has_gained,
        weight: 1.0,
    })
}

fn finding(
    context: &Context,
    route: &Route,
    concern: &flow::Concern,
    is_added: bool,
) -> Option<Finding> {
    let places = [&concern.place].into_iter().chain(route.places()).cloned();
    let place = context
        .anchor(places)
        .filter(|it| !is_added || context.answers_for(&it.path) || concern.is_strong)?;
    let (title, next) = match concern.kind {
        ConcernKind::Login => {
            ("Route without a guard", "guard it as its siblings are, unless anyone may call it")
        }
        ConcernKind::Permission => (
            "Route without a guard",
            "guard it as its siblings are, unless every caller may use it",
        ),
        ConcernKind::Owner => (
            "Row not tied to the caller",
            "filter the query by the caller, or check the row, unless every caller may have any row",
        ),
    };
    let level = if concern.is_strong { Concern::Added } else { Concern::Touched };
    let message = format!("{} {} {}", route.method, clip(&route.route), concern.message);
    Some(Finding {
        route: Some((route.clone(), concern.clone())),
        ..quoting(context, level, title, place, message, next)
    })
}

fn quoting(
    context: &Context,
    level: Concern,
    title: &'static str,
    place: Place,
    message: String,
    next: &str,
) -> Finding {
    let is_written = matches!(context.spots.in_head(&place), Spot::Edited(..));
    let text = context.asked_file(&place.path).filter(|_| is_written).map(|it| &*it.text);
    let excerpt = text.and_then(|it| super::quoted('+', it, place.line)).into_iter().collect();
    Finding { excerpt, ..Finding::new(&UNGUARDED, level, title, place, message, next.into()) }
}

/// The route asks for a lesser role or permission than it did.
fn lowered<'c>(context: &Context<'c>, old: &'c Route, new: &Route) -> Option<Finding> {
    let highest = |route: &'_ Route| route.checks.iter().map(|it| it.rank).max().unwrap_or(0);
    let was = old
        .checks
        .iter()
        .max_by_key(|it| it.rank)
        .filter(|it| it.rank > highest(new).max(1) && new.is_whole == old.is_whole)?;
    let gained: Vec<&Guard> = new
        .checks
        .iter()
        .filter(|it| !old.checks.iter().any(|own| own.is_like(it) && own.rank == it.rank))
        .collect();
    // What the rule `defence` reports as lost is not said twice.
    let heir = gained.iter().find(|it| it.name == was.name).or(gained.first()).copied();
    let is_rewritten = || was.is_statement && context.spots.is_rewritten(&was.place);
    if heir.is_none() && !is_rewritten() {
        return None;
    }
    let is_unranked = gained
        .iter()
        .any(|it| it.demand == Demand::Permission && it.rank == 0 && it.name != was.name);
    let place = context.anchor(
        heir.map(|it| it.place.clone())
            .or_else(|| context.spots.place(&was.place))
            .into_iter()
            .chain(new.places().cloned()),
    )?;
    let guard = was.public_name().map_or("its access check".into(), |it| format!("`{}`", clip(it)));
    let message = format!(
        "{} {} now asks for a lesser role or permission than {guard} did",
        new.method,
        clip(&new.route)
    );
    let next =
        "ask for the same as before, or have a reviewer confirm that more callers may use it";
    let identity = format!("{} {} {}", new.method, new.route, highest(new));
    (!is_unranked).then(|| Finding {
        identity,
        ..quoting(context, Concern::Added, "Role lowered", place, message, next)
    })
}

/// A function that decided who may do something now says yes to everyone.
fn waived_policies(context: &Context) -> Vec<Finding> {
    let [base, head] = context.sides.each_ref().map(|it| it.linker.view());
    let edited = context
        .change
        .files
        .iter()
        .filter(|it| it.is_asked)
        .filter_map(|it| Some((it.before.as_ref()?, it)));
    let waived =
        edited.flat_map(|(old, new)| flow::waived_policies([(base, &old.path), (head, &new.path)]));
    let finding = |(name, place): (String, Place)| {
        let message = format!("`{}` decided who may go on, and now allows everyone", clip(&name));
        let next =
            "put the condition back, or have a reviewer confirm that every caller may do this";
        Finding {
            identity: name,
            ..quoting(context, Concern::Added, "Policy allows everyone", place, message, next)
        }
    };
    waived.map(finding).collect()
}
