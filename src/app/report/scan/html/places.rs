//! What the page lists beside the ranking: flows, routes, alerts and findings.

use serde::Serialize;

use crate::analysis::flow::{Flow, Place, Route};
use crate::app::report::findings::{WireFinding, wire_findings};
use crate::app::report::flow;
use crate::app::report::scan::imported::WireAlert;
use crate::app::report::scan::{Audited, Report};

/// More than these would make the page slow to open.
const MAX_FLOWS: usize = 2_000;
const MAX_ROUTES: usize = 5_000;
const MAX_ALERTS: usize = 5_000;

#[derive(Serialize)]
pub(super) struct Places<'r> {
    flows: Vec<PageFlow<'r>>,
    flow_count: usize,
    routes: Vec<PageRoute<'r>>,
    route_count: usize,
    alerts: Vec<WireAlert<'r>>,
    alert_count: usize,
    findings: Vec<WireFinding<'r>>,
}

#[derive(Serialize)]
struct PageFlow<'r> {
    #[serde(flatten)]
    via: &'r Place,
    headline: String,
    sure: bool,
    steps: Vec<PageStep>,
}

#[derive(Serialize)]
struct PageStep {
    #[serde(flatten)]
    place: Place,
    text: String,
}

#[derive(Serialize)]
struct PageRoute<'r> {
    /// Of its handler, if that was found.
    #[serde(flatten)]
    place: &'r Place,
    method: &'r str,
    route: &'r str,
    handler: &'r str,
    guards: &'r [String],
    missing_guard: Option<&'r str>,
    score: Option<f64>,
}

impl<'r> Places<'r> {
    pub(super) fn of(report: &'r Report, Audited { audit, .. }: &'r Audited) -> Self {
        let page_flow = |&it: &&'r Flow| {
            let step = |(place, text): (Place, String)| PageStep {
                place,
                text: text.replacen("The input is", "input is", 1).trim_end_matches('.').into(),
            };
            let steps = flow::trail(it).into_iter().map(step).collect();
            PageFlow { via: &it.via, headline: flow::headline(it), sure: it.is_sure, steps }
        };
        let page_route = |(it, score): &'r (Route, Option<f64>)| PageRoute {
            place: it.handler_place.as_ref().unwrap_or(&it.place),
            method: &it.method,
            route: &it.route,
            handler: &it.handler,
            guards: &it.guards,
            missing_guard: it.missing_guard.as_deref(),
            score: *score,
        };
        let alerts = report.imported.map_or(&[][..], |imported| &imported.alerts);
        Places {
            flows: report.flows.iter().take(MAX_FLOWS).map(page_flow).collect(),
            flow_count: report.flows.len(),
            routes: report.routes.iter().take(MAX_ROUTES).map(page_route).collect(),
            route_count: report.routes.len(),
            alerts: alerts.iter().take(MAX_ALERTS).map(WireAlert::from).collect(),
            alert_count: alerts.len(),
            findings: wire_findings(&audit.reviews, &audit.files),
        }
    }

    /// The files that they lie in, those most worth their source first.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        let steps = self.flows.iter().flat_map(|flow| &flow.steps).map(|step| &*step.place.path);
        (self.findings.iter().map(|finding| finding.path))
            .chain(steps)
            .chain(self.alerts.iter().map(|alert| alert.path))
            .chain(self.routes.iter().map(|route| &*route.place.path))
    }
}
