//! The verdict as JSON. Fields are only ever added within one `schema`.

use std::num::NonZeroUsize;

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::{Report, by_file, words};
use crate::analysis::settle::{Dismissal, Id};
use crate::app::report::flow::WireFlow;
use crate::app::report::review::WireSigned;
use crate::app::report::wire::{
    SCHEMA, WireHotspot, WireModel, WireSkipped, WireSyntaxError, WireWeakness,
};
use crate::code::lang::{
    Count, {self},
};
use crate::config::{FailOn, RuleName};
use crate::gate::change::Head;
use crate::gate::verdict::{
    ChangedFile, Checked, Concern, Finding, Focus, Policy, Scores, Verdict,
};
use crate::scoring::model::Tier;

#[derive(Serialize)]
struct Document<'r> {
    #[serde(flatten)]
    settings: WireSettings<'r>,
    base: Option<&'r str>,
    head: &'r str,
    verdict: Verdict,
    summary: String,
    accepted: Option<&'r str>,
    added: usize,
    touched: usize,
    changes_config: bool,
    focus: Vec<WireFocus<'r>>,
    results: Vec<WireResult<'r>>,
    dismissed: Vec<WireDismissed<'r>>,
    files: Vec<WireFile>,
    skipped: Vec<WireSkipped<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lacking_in_base: Option<NonZeroUsize>,
    lapsed_reviews: Vec<WireSigned<'r>>,
}

#[derive(Serialize)]
pub(super) struct WireSettings<'r> {
    schema: u32,
    model: WireModel<'r>,
    threshold: f64,
    factor: f64,
    fail_on: FailOn,
}

impl<'r> WireSettings<'r> {
    pub(super) fn new(model: &'r str, policy: Policy) -> Self {
        let Policy { threshold, factor, fail_on, .. } = policy;
        let model = WireModel { id: model, history: false };
        WireSettings { schema: SCHEMA, model, threshold, factor, fail_on }
    }
}

#[derive(Serialize)]
pub(super) struct WireFile {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_path: Option<String>,
    concern: Option<Concern>,
    score: f64,
    score_before: Option<f64>,
    factor: Option<f64>,
    code_changed: bool,
    lines_added: usize,
    lines_removed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaves_scope: Option<String>,
    #[serde(flatten)]
    syntax_error: Option<WireSyntaxError>,
}

impl WireFile {
    /// Each file that was scored, the riskiest first.
    pub(super) fn all(checked: &Checked) -> Vec<WireFile> {
        let gravest = by_file(checked).into_iter().map(|it| (&it[0].path, it[0].concern));
        let concerns: HashMap<_, _> = gravest.collect();
        let files = checked.files().into_iter();
        files.map(|it| WireFile::new(it, concerns.get(&it.0.path).copied())).collect()
    }

    fn new((file, scores): (&ChangedFile, &Scores), concern: Option<Concern>) -> Self {
        WireFile {
            path: file.path.clone(),
            previous_path: file.previous_path().map(str::to_owned),
            concern,
            score: scores.after,
            score_before: scores.before,
            factor: scores.factor,
            code_changed: scores.is_touched,
            lines_added: file.lines_added(),
            lines_removed: file.lines_removed(),
            leaves_scope: file.leaves_scope.as_ref().map(ToString::to_string),
            syntax_error: file.facts.errors.map(Into::into),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum WireSubject<'r> {
    Scored(WireFile),
    Other { path: &'r str, concern: Concern },
}

#[derive(Serialize)]
struct WireResult<'r> {
    rank: usize,
    #[serde(flatten)]
    file: WireSubject<'r>,
    blocking: bool,
    start_line: u32,
    end_line: u32,
    language: &'r str,
    tier: Option<Tier>,
    lines: Option<u32>,
    reasons: Vec<String>,
    functions: Vec<WireHotspot<'r>>,
    changed_lines: Vec<[u32; 2]>,
    weaknesses: Vec<WireWeakness<'r>>,
    next: String,
    findings: Vec<WireFinding<'r>>,
}

#[derive(Serialize)]
struct WireFocus<'r> {
    path: &'r str,
    start_line: u32,
    end_line: u32,
    reasons: Vec<String>,
    findings: Vec<Id>,
}

#[derive(Serialize)]
struct WireDismissed<'r> {
    path: &'r str,
    #[serde(flatten)]
    finding: WireFinding<'r>,
}

#[derive(Serialize)]
struct WireFinding<'r> {
    id: Id,
    rule: RuleName,
    line: u32,
    message: &'r str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    excerpt: &'r [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    flow: Option<WireFlow<'r>>,
    next: String,
    blocking: bool,
    accepted: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dismissal: Option<&'r Dismissal>,
}

impl<'r> WireFinding<'r> {
    fn new(report: &'r Report, finding: &'r Finding) -> Self {
        WireFinding {
            id: finding.id,
            rule: finding.rule,
            line: finding.line,
            message: &finding.message,
            excerpt: &finding.excerpt,
            flow: finding.flow.as_ref().map(Into::into),
            next: words::next_step(report, finding),
            blocking: report.is_blocking(finding),
            accepted: report.acceptance.of(finding),
            dismissal: finding.dismissal.as_ref(),
        }
    }
}

/// One file's findings, the gravest first.
fn result<'r>(report: &'r Report, rank: usize, findings: &[&'r Finding]) -> WireResult<'r> {
    let Finding { path, concern, line, .. } = findings[0];
    let scored = report.checked.file(path);
    let (file, risks) = (scored.map(|(file, _)| file), findings.iter().flat_map(|it| &it.risk));
    let changed_lines = file.into_iter().flat_map(ChangedFile::changed_lines);

    WireResult {
        rank,
        file: scored.map_or(WireSubject::Other { path, concern: *concern }, |scored| {
            WireSubject::Scored(WireFile::new(scored, Some(*concern)))
        }),
        blocking: findings.iter().any(|finding| report.is_blocking(finding)),
        start_line: *line,
        end_line: *line,
        language: file
            .map_or_else(|| lang::language_of(path), |file| file.facts.language())
            .map_or("", |it| it.name),
        tier: scored.map(|(_, scores)| Tier::of(scores.after)),
        lines: file.map(|file| file.facts.counts[Count::CodeLines]),
        reasons: findings.iter().flat_map(|finding| words::reasons(finding)).collect(),
        functions: risks.clone().flat_map(|risk| &risk.functions).map(Into::into).collect(),
        changed_lines: changed_lines.map(|span| [span.start, span.end]).collect(),
        weaknesses: risks.flat_map(|risk| &risk.weaknesses).map(Into::into).collect(),
        next: words::next_step(report, findings[0]),
        findings: findings.iter().map(|it| WireFinding::new(report, it)).collect(),
    }
}

fn focus<'r>(report: &Report, place: &'r Focus) -> WireFocus<'r> {
    WireFocus {
        path: &place.path,
        start_line: place.span.start,
        end_line: place.span.end,
        reasons: words::reasons_to_read(report, place),
        findings: place.findings.iter().map(|&it| report.checked.findings[it].id).collect(),
    }
}

fn dismissed<'r>(report: &'r Report, finding: &'r Finding) -> WireDismissed<'r> {
    WireDismissed {
        path: &finding.path,
        finding: WireFinding { blocking: false, ..WireFinding::new(report, finding) },
    }
}

pub(super) fn render(report: &Report) -> Result<Vec<u8>> {
    crate::app::report::json(&Document {
        settings: WireSettings::new(&report.model, report.checked.policy),
        base: report.range.base.as_deref(),
        head: match &report.range.head {
            Head::Commit(commit) => commit,
            Head::Index => "index",
            Head::WorkTree => "work tree",
        },
        verdict: report.verdict(),
        summary: words::headline(report),
        accepted: report.acceptance.whole.as_deref(),
        added: report.count(Concern::Added),
        touched: report.count(Concern::Touched),
        changes_config: report.changes_config,
        focus: report.checked.focus.iter().map(|it| focus(report, it)).collect(),
        dismissed: report.checked.dismissed.iter().map(|it| dismissed(report, it)).collect(),
        results: (1..)
            .zip(by_file(&report.checked))
            .map(|(rank, it)| result(report, rank, &it))
            .collect(),
        files: WireFile::all(&report.checked),
        skipped: report.checked.change.skipped.iter().map(WireSkipped::from).collect(),
        lacking_in_base: NonZeroUsize::new(report.checked.change.lacking_in_base),
        lapsed_reviews: report.lapsing.iter().map(WireSigned::from).collect(),
    })
}
