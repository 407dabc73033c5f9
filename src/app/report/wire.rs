//! The parts of JSON that several commands share. Fields are only ever added within one `schema`.

use serde::{Serialize, Serializer};

use super::flow::WireFlow;
use super::phrases;
use crate::analysis::metrics::{Column, Row};
use crate::audit::plan::Sum;
use crate::code::lang::{Span, SyntaxErrors};
use crate::code::source::Skipped;
use crate::scoring::model::{CommitKind, Evidence, Family, Hotspot, Reason, Tier};
use crate::scoring::rank::Ranked;

pub(super) const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub(super) struct WireModel<'r> {
    pub(super) id: &'r str,
    pub(super) history: bool,
}

#[derive(Serialize)]
pub(super) struct WireResult<'r> {
    rank: usize,
    path: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'r str>,
    start_line: u32,
    end_line: u32,
    language: &'r str,
    score: f64,
    times_average: f64,
    tier: Tier,
    lines: u32,
    reasons: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) evidence: Vec<WireEvidence<'r>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    functions: Vec<WireHotspot<'r>>,
    weaknesses: Vec<WireWeakness<'r>>,
    flows: Vec<WireFlow<'r>>,
    #[serde(flatten)]
    syntax_error: Option<WireSyntaxError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) metrics: Option<Cells<'r>>,
}

#[derive(Serialize)]
pub(super) struct WireEvidence<'r> {
    kind: &'static str,
    text: String,
    start_line: u32,
    end_line: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    commits: Vec<&'r str>,
}

impl<'r> WireEvidence<'r> {
    /// `whole` is the span of what the reason explains.
    pub(super) fn new(reason: &'r Reason, whole: Span) -> Self {
        use Evidence::*;
        let kind = match reason.evidence {
            Flows { .. } => "flow",
            LikeFinding { .. }
            | PathLikeFinding(_)
            | FileLikeFinding(_)
            | HasFinding
            | FileHasFinding => "like_finding",
            LikeClean(_) => "like_clean",
            Alerts { .. } => "alerts",
            ParameterFlows(_) => "parameters",
            Topic(_) | Names(..) => "topic",
            Words(_) => "words",
            Path(_) => "path",
            MissingGuard => "missing_guard",
            Surroundings(_) => "surroundings",
            RiskyFile => "file",
            RiskyFunction(..) => "function",
            Branches { .. } | MoreBranches { .. } | MoreCode { .. } => "size",
            Commits { kind: CommitKind::SecurityFix, .. } => "security_fixes",
            Commits { kind: CommitKind::Hardening, .. } => "hardening",
            Commits { .. } => "churn",
            Metric { .. } => "metric",
            Nothing => "none",
        };
        let Span { start, end } = reason.span().unwrap_or(whole);
        let (text, lines) = (phrases::reason(reason), reason.lines.clone());
        WireEvidence {
            kind,
            text,
            start_line: start,
            end_line: end,
            lines,
            commits: commit_ids(reason),
        }
    }
}

pub(super) fn commit_ids(reason: &Reason) -> Vec<&str> {
    reason.commits().iter().map(|commit| &*commit.id).collect()
}

#[derive(Serialize)]
pub(super) struct WireHotspot<'r> {
    name: &'r str,
    start_line: u32,
    end_line: u32,
    score: f64,
}

#[derive(Serialize)]
pub(super) struct WireWeakness<'r> {
    cwe: String,
    name: &'r str,
}

#[derive(Serialize)]
pub(super) struct WireSkipped<'r> {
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
            times_average: result.candidate.times_average,
            tier: result.tier(),
            lines: result.candidate.lines,
            reasons: phrases::reasons(&result.reasons),
            evidence: Vec::new(),
            functions: result.hotspots.iter().map(WireHotspot::from).collect(),
            weaknesses: result.weaknesses.iter().map(|&family| family.into()).collect(),
            flows: result.flows.iter().map(|&flow| flow.into()).collect(),
            syntax_error: result.syntax_error.map(Into::into),
            metrics: None,
        }
    }
}

impl<'r> From<&'r Hotspot> for WireHotspot<'r> {
    fn from(it: &'r Hotspot) -> Self {
        WireHotspot {
            name: &it.name,
            start_line: it.part.span.start,
            end_line: it.part.span.end,
            score: it.score,
        }
    }
}

impl<'r> From<&'r Family> for WireWeakness<'r> {
    fn from(family: &'r Family) -> Self {
        WireWeakness { cwe: phrases::cwe(family), name: &family.name }
    }
}

impl<'r> From<&'r Skipped> for WireSkipped<'r> {
    fn from(skipped: &'r Skipped) -> Self {
        WireSkipped { path: &skipped.path, reason: skipped.reason.to_string() }
    }
}

#[derive(Serialize)]
pub(super) struct WireSum {
    count: usize,
    high: usize,
    lines: usize,
    risk_share: f64,
}

impl From<Sum> for WireSum {
    fn from(Sum { count, high, lines, risk }: Sum) -> Self {
        WireSum { count, high, lines, risk_share: (risk * 1e6).round() / 1e6 }
    }
}

/// Fields of the file that has it.
#[derive(Serialize)]
pub(super) struct WireSyntaxError {
    syntax_error: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_utf8: bool,
}

impl From<SyntaxErrors> for WireSyntaxError {
    fn from(errors: SyntaxErrors) -> Self {
        WireSyntaxError { syntax_error: errors.first_line, not_utf8: errors.is_not_utf8 }
    }
}

/// A row as an object, with its keys in the order of the columns.
pub(super) struct Cells<'a> {
    pub(super) columns: &'a [&'static Column],
    pub(super) row: &'a Row<'a>,
}

impl Serialize for Cells<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.columns.iter().map(|it| (it.name, it.value(self.row))))
    }
}
