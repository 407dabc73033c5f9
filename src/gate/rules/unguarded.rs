//! The change adds a route without the guard that its siblings have.

use foldhash::{HashMap, HashSet};

use super::{Context, Finding, Rule, RuleInfo};
use crate::config::RuleName;
use crate::flow::{self, Route, Side};
use crate::gate::{ChangedFile, Concern};

pub(super) static RULE: Rule =
    Rule { name: RuleName::Unguarded, kinds: || vec![&UNGUARDED], check };

static UNGUARDED: RuleInfo = RuleInfo {
    id: "riskrank/unguarded",
    name: "RouteWithoutGuard",
    summary: "A new route lacks the guard that its siblings have",
    description: "Most routes of this class, router or group have a guard that decides who may \
        call them, and the new one has none in its place.",
    help: "Give the route the guard. If it is meant to be open, have that reviewed and accept the change.",
};

fn check(context: &Context) -> Vec<Finding> {
    let routes = |side, path: &str| {
        let view = context.linker.view(side);
        view.file(path).map_or(Vec::new(), |file| flow::routes_in(view, file))
    };
    let asked = context.change.files.iter().filter(|file| file.is_asked);
    let mut files: Vec<_> = asked.map(|file| (file, routes(Side::Head, &file.path))).collect();
    files.retain(|(_, routes)| routes.iter().any(|route| route.missing_guard.is_some()));
    if files.is_empty() {
        return Vec::new();
    }
    // A route that has moved, or has a new address for the same handler, is not new.
    let versions = context
        .change
        .files
        .iter()
        .filter_map(|file| file.before.as_ref())
        .chain(&context.change.deleted);
    let mut old: Vec<_> = versions.flat_map(|version| routes(Side::Base, &version.path)).collect();
    // Of two routes with one address, the one that lacked a guard counts.
    old.sort_by_key(|it| it.missing_guard.is_some());
    let addresses: HashMap<_, _> = old.iter().map(|it| ((&it.method, &it.route), it)).collect();
    let open_handlers =
        old.iter().filter(|it| it.missing_guard.is_some() && !it.handler.starts_with('('));
    let open_handlers: HashSet<_> = open_handlers.map(|it| &it.handler).collect();
    // The rule `defence` takes a guard that is swapped for another as still being there.
    let has_swapped_guard = |new: &Route, old: &Route| {
        new.missing_guard.as_ref().is_some_and(|it| old.guards.contains(it))
            && new.guards.iter().any(|it| !old.guards.contains(it))
    };
    let is_new = |it: &Route| match addresses.get(&(&it.method, &it.route)) {
        Some(old) => has_swapped_guard(it, old),
        None => !open_handlers.contains(&it.handler),
    };

    let mut findings = Vec::new();
    for (file, routes) in &files {
        let (new, known): (Vec<_>, Vec<_>) =
            routes.iter().filter(|it| it.missing_guard.is_some()).partition(|it| is_new(it));
        // Where older routes of its sort do without the guard, that may be the design.
        let usual: HashSet<_> = known.iter().map(|it| (it.group, it.only_reads())).collect();
        findings.extend(
            new.into_iter()
                .filter_map(|it| finding(file, it, usual.contains(&(it.group, it.only_reads())))),
        );
    }
    findings
}

fn finding(file: &ChangedFile, route: &Route, has_precedent: bool) -> Option<Finding> {
    let guard = route.missing_guard.as_ref()?;
    let concern = if has_precedent { Concern::Touched } else { Concern::Added };
    let message = format!(
        "{} {} lacks `{guard}`, which most of its siblings have",
        route.method, route.route
    );
    let next = format!("guard it with `{guard}`, unless anyone may call it");
    let finding = Finding::new(
        &UNGUARDED,
        concern,
        "Route without a guard",
        route.place.clone(),
        message,
        next,
    );
    Some(Finding {
        excerpt: super::quoted('+', &file.text, route.place.line).into_iter().collect(),
        ..finding
    })
}
