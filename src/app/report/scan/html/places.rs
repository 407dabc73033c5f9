//! What the page lists beside the ranking: every flow, route, alert and finding, the best first.
//! They are arrays and their text is numbered, to keep them small; `model.js` unpacks them.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::texts::Texts;
use crate::analysis::flow::{Flow, Place, Route};
use crate::analysis::settle::{Dismissal, Id};
use crate::app::report::findings::{WireFinding, wire_findings};
use crate::app::report::flow;
use crate::app::report::scan::{Audited, Report};
use crate::audit::imported::Attached;
use crate::code::lang::Span;

/// Path and line.
type At = (usize, Option<u32>);
/// An id, and the reason for which it was dismissed.
type Settling = (Id, Option<usize>);
/// Weakness, CWE and headline; whether it is sure; score; and each step with what happens there.
type PageFlow = (At, Settling, [usize; 3], bool, Option<f64>, Vec<(usize, u32, usize)>);
/// The kind of concern, the guard or the model that it is about, and its message.
type PageConcern = (Settling, [usize; 3]);
/// At its handler, if that was found. Method, route and handler; guards; and score.
type PageRoute = (At, Option<PageConcern>, [usize; 3], Vec<usize>, Option<f64>);
/// Tool, rule, level and message; rank; and score.
type PageAlert = (At, Settling, [usize; 4], usize, Option<f64>);

#[derive(Serialize)]
pub(super) struct Places<'r> {
    flows: Vec<PageFlow>,
    routes: Vec<PageRoute>,
    alerts: Vec<PageAlert>,
    findings: Vec<WireFinding<'r>>,
    texts: Texts,
    /// The files that they lie in, those most worth their source first.
    #[serde(skip)]
    pub(super) paths: Vec<&'r str>,
}

impl<'r> Places<'r> {
    pub(super) fn of(report: &'r Report, audited @ Audited { audit, .. }: &'r Audited) -> Self {
        let (flows, routes) = (best_flows_first(report, audited), concerns_first(report));
        let alerts = report.imported.iter().flat_map(|it| it.alerts.iter().chain(&it.dismissed));
        let findings = wire_findings(&audit.reviews, &audit.files);

        let lacking = routes.iter().take_while(|(route, _)| has_open_concern(route));
        let steps = kinds_in_turn(&flows).flat_map(|flow| &flow.steps);
        let paths = (findings.iter().map(|finding| finding.path))
            .chain(lacking.map(|(route, _)| &*place_of(route).path))
            .chain(steps.map(|step| &*step.place.path))
            .chain(alerts.clone().map(|it| &*it.alert.path))
            .chain(routes.iter().map(|(route, _)| &*place_of(route).path));

        let mut texts = Texts::default();
        Places {
            paths: paths.collect(),
            flows: flows.iter().map(|&(it, score)| page_flow(it, score, &mut texts)).collect(),
            routes: routes.iter().map(|(it, score)| page_route(it, *score, &mut texts)).collect(),
            alerts: alerts.map(|it| page_alert(it, &mut texts)).collect(),
            findings,
            texts,
        }
    }
}

fn highest_first(a: Option<f64>, b: Option<f64>) -> std::cmp::Ordering {
    b.unwrap_or(-1.0).total_cmp(&a.unwrap_or(-1.0))
}

/// Each has the score of the innermost code around it that the ranking has scored.
fn best_flows_first<'r>(report: &'r Report, audited: &Audited) -> Vec<(&'r Flow, Option<f64>)> {
    let mut scored = HashMap::<&str, Vec<(Span, f64)>>::default();
    for result in report.results {
        let hotspots = result.hotspots.iter().map(|it| (it.part.span, it.score));
        scored.entry(result.path).or_default().extend(hotspots);
    }
    for it in report.candidates {
        scored.entry(audited.audit.files[it.file].path).or_default().push((it.span, it.score));
    }
    let score = |&Place { ref path, line }: &Place| {
        let around = scored.get(&**path)?.iter();
        let around = around.filter(|(span, _)| (span.start..=span.end).contains(&line));
        around.min_by_key(|(span, _)| span.lines()).map(|&(_, score)| score)
    };
    let mut flows: Vec<_> = report.flows.iter().map(|&flow| (flow, score(&flow.via))).collect();
    flows.sort_by(|a, b| a.0.certainty().cmp(&b.0.certainty()).then(highest_first(a.1, b.1)));
    flows
}

/// So that a common kind does not take all the room for source.
fn kinds_in_turn<'r>(
    flows: &[(&'r Flow, Option<f64>)],
) -> impl Iterator<Item = &'r Flow> + use<'r> {
    let mut counts = BTreeMap::<_, usize>::new();
    let with_turn = |&(flow, _): &(&'r Flow, _)| {
        let turn = *counts.entry(flow.kind).and_modify(|count| *count += 1).or_default();
        (turn, flow)
    };
    let mut turns: Vec<_> =
        flows.iter().filter(|it| it.0.dismissed.is_none()).map(with_turn).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    turns.into_iter().map(|(_, flow)| flow)
}

fn has_open_concern(route: &Route) -> bool {
    route.open_concerns().next().is_some()
}

fn concerns_first<'r>(report: &'r Report) -> Vec<&'r (Route, Option<f64>)> {
    let mut routes: Vec<_> = report.routes.iter().collect();
    routes.sort_by(|a, b| {
        has_open_concern(&b.0).cmp(&has_open_concern(&a.0)).then(highest_first(a.1, b.1))
    });
    routes
}

fn place_of(route: &Route) -> &Place {
    route.handler_place.as_ref().unwrap_or(&route.place)
}

fn at(place: &Place, texts: &mut Texts) -> At {
    (texts.number(&place.path), Some(place.line))
}

fn settling(id: Id, dismissed: Option<&Dismissal>, texts: &mut Texts) -> Settling {
    (id, dismissed.map(|it| texts.number(&it.note)))
}

fn page_flow(it: &Flow, score: Option<f64>, texts: &mut Texts) -> PageFlow {
    let step = |(place, text): (Place, String)| {
        let text = text.replacen("The input is", "input is", 1);
        (texts.number(&place.path), place.line, texts.number(text.trim_end_matches('.')))
    };
    let steps = flow::trail(it).into_iter().map(step).collect();
    let words =
        [it.kind.weakness(), &it.kind.cwe(), &flow::headline(it)].map(|it| texts.number(it));
    let settling = settling(it.id, it.dismissed.as_ref(), texts);
    (at(&it.via, texts), settling, words, it.is_sure, score, steps)
}

fn page_route(it: &Route, score: Option<f64>, texts: &mut Texts) -> PageRoute {
    let words = [&it.method, &it.route, &it.handler].map(|it| texts.number(it));
    let guards = it.guards.iter().map(|it| texts.number(it)).collect();
    // A row has room for one concern. The next comes up when that is dismissed.
    let concern = it.open_concerns().next().or(it.concerns.first()).map(|concern| {
        let words = [concern.kind.into(), &*concern.subject, &concern.message];
        (settling(concern.id, concern.dismissed.as_ref(), texts), words.map(|it| texts.number(it)))
    });
    (at(place_of(it), texts), concern, words, guards, score)
}

fn page_alert(it @ Attached { alert, .. }: &Attached, texts: &mut Texts) -> PageAlert {
    let words = [&alert.tool, &alert.rule, &alert.level, &alert.message].map(|it| texts.number(it));
    let settling = settling(it.id, it.dismissed.as_ref(), texts);
    ((texts.number(&alert.path), alert.line), settling, words, it.rank, it.score)
}
