//! A ranking as JSON.

use anyhow::Result;
use serde::Serialize;

use super::Report;
use super::audit::WireAudit;
use crate::metrics::Level;
use crate::rank::Order;
use crate::report::wire::{SCHEMA, WireModel, WireResult, WireSkipped};

#[derive(Serialize)]
struct Document<'r> {
    schema: u32,
    model: WireModel<'r>,
    level: Level,
    order: Order,
    #[serde(flatten)]
    audit: Option<WireAudit>,
    results: Vec<WireResult<'r>>,
    skipped: Vec<WireSkipped<'r>>,
}

pub(super) fn render(report: &Report) -> Result<Vec<u8>> {
    let measured = |result| {
        let mut wire = WireResult::from(result);
        wire.metrics = report.metrics.cells(result);
        wire
    };
    crate::report::json(&Document {
        schema: SCHEMA,
        model: WireModel { id: report.model, history: report.used_history },
        level: report.level,
        order: report.order,
        audit: report.audited.map(|audited| audited.wire()),
        results: report.results.iter().map(measured).collect(),
        skipped: report.skipped.iter().map(WireSkipped::from).collect(),
    })
}
