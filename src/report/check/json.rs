//! The verdict as JSON. Fields are only ever added within one `schema`.

use anyhow::Result;
use serde::Serialize;

use super::{Report, words};
use crate::change::Head;
use crate::config::FailOn;
use crate::gate::{Concern, Flagged, Judged, Rule, Verdict};
use crate::lang::{self, Count};
use crate::model::Tier;
use crate::report::review::WireSigned;
use crate::report::wire::{SCHEMA, WireHotspot, WireModel, WireSkipped, WireWeakness};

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
    results: Vec<WireResult<'r>>,
    files: Vec<WireFile>,
    skipped: Vec<WireSkipped<'r>>,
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
    pub(super) fn new(model: &'r str, rule: &Rule) -> Self {
        let Rule { threshold, factor, fail_on, .. } = *rule;
        let model = WireModel { id: model, history: false };
        WireSettings { schema: SCHEMA, model, threshold, factor, fail_on }
    }
}

#[derive(Serialize)]
pub(super) struct WireFile {
    pub(super) path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_path: Option<String>,
    pub(super) concern: Option<Concern>,
    pub(super) score: f64,
    score_before: Option<f64>,
    factor: Option<f64>,
    code_changed: bool,
    lines_added: usize,
    lines_removed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaves_scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    syntax_error: Option<u32>,
}

impl WireFile {
    pub(super) fn new(judged: &Judged, rule: &Rule) -> Self {
        let file = judged.file;
        WireFile {
            path: file.path.clone(),
            previous_path: file.previous_path().map(str::to_owned),
            concern: rule.concern(judged),
            score: judged.score,
            score_before: judged.score_before,
            factor: judged.factor,
            code_changed: judged.is_touched,
            lines_added: file.lines_added(),
            lines_removed: file.lines_removed(),
            leaves_scope: file.leaves_scope.as_ref().map(ToString::to_string),
            syntax_error: file.facts.errors.map(|errors| errors.first_line),
        }
    }
}

#[derive(Serialize)]
struct WireResult<'r> {
    rank: usize,
    #[serde(flatten)]
    file: WireFile,
    blocking: bool,
    start_line: u32,
    end_line: u32,
    language: &'r str,
    tier: Tier,
    lines: u32,
    reasons: &'r [String],
    functions: Vec<WireHotspot<'r>>,
    changed_lines: Vec<[u32; 2]>,
    weaknesses: Vec<WireWeakness<'r>>,
    next: String,
}

fn result<'r>(report: &Report, rank: usize, flagged: &'r Flagged) -> WireResult<'r> {
    let file = flagged.judged.file;
    WireResult {
        rank,
        file: WireFile::new(flagged.judged, &report.rule),
        blocking: report.is_blocking(flagged),
        start_line: flagged.line,
        end_line: flagged.line,
        language: lang::language_of(file.scored_path()).map_or("", |language| language.name),
        tier: Tier::of(flagged.judged.score),
        lines: file.facts.counts[Count::CodeLines],
        reasons: &flagged.reasons,
        functions: flagged.functions.iter().map(WireHotspot::from).collect(),
        changed_lines: flagged.changed_lines.iter().map(|span| [span.start, span.end]).collect(),
        weaknesses: flagged.weaknesses.iter().map(WireWeakness::from).collect(),
        next: words::next_step(report, flagged),
    }
}

pub(super) fn render(report: &Report) -> Result<Vec<u8>> {
    crate::report::json(&Document {
        settings: WireSettings::new(report.model, &report.rule),
        base: report.range.base.as_deref(),
        head: match &report.range.head {
            Head::Commit(commit) => commit,
            Head::Index => "index",
            Head::WorkTree => "work tree",
        },
        verdict: report.verdict,
        summary: words::headline(report),
        accepted: report.acceptance,
        added: report.count(Concern::Added),
        touched: report.count(Concern::Touched),
        changes_config: report.changes_config,
        results: (1..).zip(report.flagged).map(|(rank, it)| result(report, rank, it)).collect(),
        files: report.files.iter().map(|judged| WireFile::new(judged, &report.rule)).collect(),
        skipped: report.change.skipped.iter().map(WireSkipped::from).collect(),
        lapsed_reviews: report.lapsing.iter().map(WireSigned::from).collect(),
    })
}
