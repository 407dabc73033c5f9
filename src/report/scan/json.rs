//! A ranking as JSON. Fields are only ever added within one `schema`.

use anyhow::Result;
use serde::Serialize;

use super::Report;
use super::audit::WireAudit;
use crate::metrics::Level;
use crate::model::Tier;
use crate::model::ranker::Family;
use crate::rank::{Hotspot, Order, Ranked};
use crate::report::metrics::Cells;
use crate::source::Skipped;

pub(crate) const SCHEMA: u32 = 1;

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

#[derive(Serialize)]
pub(crate) struct WireModel<'r> {
    pub(crate) id: &'r str,
    pub(crate) history: bool,
}

#[derive(Serialize)]
pub(crate) struct WireResult<'r> {
    rank: usize,
    path: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'r str>,
    start_line: u32,
    end_line: u32,
    language: &'r str,
    score: f64,
    tier: Tier,
    lines: u32,
    reasons: Vec<&'r str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    functions: Vec<WireHotspot<'r>>,
    weaknesses: Vec<WireWeakness<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    syntax_error: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metrics: Option<Cells<'r>>,
}

#[derive(Serialize)]
pub(crate) struct WireHotspot<'r> {
    name: &'r str,
    start_line: u32,
    end_line: u32,
    score: f64,
}

#[derive(Serialize)]
pub(crate) struct WireWeakness<'r> {
    cwe: String,
    name: &'r str,
}

#[derive(Serialize)]
pub(crate) struct WireSkipped<'r> {
    path: &'r str,
    reason: String,
}

impl<'r> From<&'r Ranked<'r>> for WireResult<'r> {
    fn from(result: &'r Ranked) -> Self {
        WireResult {
            rank: result.rank,
            path: result.path,
            name: result.name.as_deref(),
            start_line: result.candidate.span.start,
            end_line: result.candidate.span.end,
            language: result.language,
            score: result.candidate.score,
            tier: result.tier(),
            lines: result.candidate.lines,
            reasons: result.reasons.iter().map(|reason| reason.text.as_str()).collect(),
            functions: result.hotspots.iter().map(WireHotspot::from).collect(),
            weaknesses: result.weaknesses.iter().map(|&family| family.into()).collect(),
            syntax_error: result.syntax_error,
            metrics: None,
        }
    }
}

impl<'r> From<&'r Hotspot> for WireHotspot<'r> {
    fn from(it: &'r Hotspot) -> Self {
        WireHotspot {
            name: &it.name,
            start_line: it.span.start,
            end_line: it.span.end,
            score: it.score,
        }
    }
}

impl<'r> From<&'r Family> for WireWeakness<'r> {
    fn from(family: &'r Family) -> Self {
        WireWeakness { cwe: format!("CWE-{}", family.cwes[0]), name: &family.name }
    }
}

impl<'r> From<&'r Skipped> for WireSkipped<'r> {
    fn from(skipped: &'r Skipped) -> Self {
        WireSkipped { path: &skipped.path, reason: skipped.reason.to_string() }
    }
}

pub(super) fn render(report: &Report) -> Result<Vec<u8>> {
    let measured = |result| WireResult { metrics: report.metrics.cells(result), ..result.into() };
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
