//! A ranking as JSON.

use std::io;

use serde::{Serialize, Serializer};

use super::Report;
use super::audit::WireAudit;
use super::imported::{WireAlert, WireImported};
use crate::analysis::metrics::Level;
use crate::app::report::flow::WireUnfollowed;
use crate::app::report::wire::{SCHEMA, WireEvidence, WireModel, WireResult, WireSkipped};
use crate::scoring::rank::Order;
use crate::support::output::Sink;

#[derive(Serialize)]
struct Document<'r> {
    schema: u32,
    model: WireModel<'r>,
    level: Level,
    order: Order,
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<&'r str>,
    #[serde(flatten)]
    audit: Option<WireAudit>,
    #[serde(serialize_with = "one_by_one")]
    results: &'r Report<'r>,
    #[serde(flatten)]
    imported: Option<WireImported<'r>>,
    skipped: Vec<WireSkipped<'r>>,
    unfollowed: Vec<WireUnfollowed<'r>>,
}

#[derive(Serialize)]
struct WithAlerts<'r> {
    #[serde(flatten)]
    wire: WireResult<'r>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alerts: Option<Vec<WireAlert<'r>>>,
}

fn one_by_one<S: Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(report.results.iter().map(|result| {
        let mut wire = WireResult::from(result);
        let evidence = |reason| WireEvidence::new(reason, result.candidate.span);
        wire.evidence = result.reasons.iter().map(evidence).collect();
        wire.metrics = report.metrics.cells(result);
        let alerts = report.imported.map(|it| it.within(result.path, result.part_span()));
        WithAlerts { wire, alerts: alerts.map(|alerts| alerts.map(WireAlert::from).collect()) }
    }))
}

pub(super) fn write(report: &Report, sink: &mut Sink) -> io::Result<()> {
    let document = Document {
        schema: SCHEMA,
        model: WireModel { id: report.model, history: report.used_history },
        level: report.level,
        order: report.order,
        since: report.since,
        imported: report.imported.map(|imported| WireImported::of(imported, report.top)),
        audit: report.audited.map(|audited| audited.wire()),
        results: report,
        skipped: report.skipped.iter().map(WireSkipped::from).collect(),
        unfollowed: report.unfollowed.iter().map(Into::into).collect(),
    };
    crate::app::report::write_json(sink, &document)
}
