//! All that is known of one file: every reason with its source lines, its functions, its metrics.

use std::fmt::{Error, Write};

use anyhow::Result;
use serde::Serialize;

use super::flow::{
    SourceLines, WireUnfollowed, {self},
};
use super::phrases;
use super::style::{BOLD, FAINT, tier_style};
use super::wire::{SCHEMA, WireModel, WireResult, commit_ids};
use crate::analysis::flow::{Flow, Unfollowed};
use crate::analysis::project::history::SecurityCommit;
use crate::scoring::model::{Evidence, Reason};
use crate::scoring::rank::Ranked;
use crate::support::calendar;
use crate::support::escape::terminal;

const MAX_LINES_PER_REASON: usize = 5;
const MAX_COMMITS_PER_REASON: usize = 20;
const SHORT_ID_DIGITS: usize = 10;
const MAX_FUNCTIONS: usize = 10;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

pub(crate) struct Explanation<'e> {
    pub(crate) model: &'e str,
    pub(crate) used_history: bool,
    pub(crate) file: &'e Ranked<'e>,
    /// How many files its rank is among.
    pub(crate) among: usize,
    /// The riskiest first.
    pub(crate) functions: &'e [Ranked<'e>],
    /// Of the steps of the file's flows.
    pub(crate) flow_lines: SourceLines,
    pub(crate) unfollowed: Vec<&'e Unfollowed>,
    pub(crate) metrics: Vec<(&'static str, u32)>,
    pub(crate) source: Vec<&'e str>,
}

#[derive(Serialize)]
struct Document<'e> {
    schema: u32,
    model: WireModel<'e>,
    file: WireResult<'e>,
    evidence: Vec<WireReason<'e>>,
    /// Those that the evidence names.
    commits: Vec<WireCommit<'e>>,
    /// A sentence for each of the file's flows.
    flows: Vec<String>,
    unfollowed: Vec<WireUnfollowed<'e>>,
    functions: Vec<WireResult<'e>>,
    metrics: std::collections::BTreeMap<&'e str, u32>,
}

#[derive(Serialize)]
struct WireReason<'e> {
    reason: String,
    factor: f64,
    lines: &'e [u32],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    commits: Vec<&'e str>,
}

#[derive(Serialize)]
struct WireCommit<'e> {
    id: &'e str,
    date: String,
    subject: &'e str,
}

impl<'e> From<&'e SecurityCommit> for WireCommit<'e> {
    fn from(SecurityCommit { id, time, headline, .. }: &'e SecurityCommit) -> Self {
        WireCommit { id, date: calendar::date_of(*time).to_string(), subject: headline }
    }
}

/// By how much a reason multiplies the odds of a fix.
fn factor(reason: &Reason) -> f64 {
    (libm::exp(reason.weight.into()) * 100.0).round() / 100.0
}

impl Explanation<'_> {
    pub(crate) fn render(&self, format: Format) -> Result<Vec<u8>> {
        let evidence = self.file.reasons.iter().map(|it| WireReason {
            reason: phrases::reason(it),
            factor: factor(it),
            lines: &it.lines,
            commits: commit_ids(it),
        });
        match format {
            Format::Text => Ok(self.text()?.into_bytes()),
            Format::Json => super::json(&Document {
                schema: SCHEMA,
                model: WireModel { id: self.model, history: self.used_history },
                file: self.file.into(),
                evidence: evidence.collect(),
                commits: self
                    .file
                    .reasons
                    .iter()
                    .flat_map(Reason::commits)
                    .map(Into::into)
                    .collect(),
                flows: self.file.flows.iter().map(|flow| self.sentence(flow)).collect(),
                unfollowed: self.unfollowed.iter().map(|&it| it.into()).collect(),
                functions: self.functions.iter().map(WireResult::from).collect(),
                metrics: self.metrics.iter().copied().collect(),
            }),
        }
    }

    fn sentence(&self, flow: &Flow) -> String {
        phrases::reason(&self.file.reason_of(&[flow]))
    }

    fn text(&self) -> Result<String, Error> {
        let (file, mut text) = (self.file, String::new());
        let (score, style) = (file.candidate.score, tier_style(file.tier()));
        writeln!(text, "{BOLD}{}{BOLD:#}", terminal(file.path))?;
        let basis = phrases::basis(self.used_history);
        let tier = file.tier().name();
        writeln!(
            text,
            "score {score:.1}, {style}{tier}{style:#}; rank {} of {} by {basis}",
            file.rank, self.among
        )?;
        let times = phrases::times(file.candidate.times_average);
        writeln!(text, "{times} the risk of this project's average file")?;
        if let Some(place) = file.syntax_error {
            writeln!(text, "syntax error at {place}: judged on what parsed")?;
        }
        let is_weighed = |it: &&Reason| !matches!(it.evidence, Evidence::Flows { .. });
        if file.reasons.iter().any(|it| is_weighed(&it)) {
            let hint = "(each reason multiplies the odds of a fix)";
            writeln!(text, "\n{BOLD}Why{BOLD:#} {FAINT}{hint}{FAINT:#}")?;
        }
        file.reasons.iter().filter(is_weighed).try_for_each(|it| self.reason(&mut text, it))?;
        if !(file.flows.is_empty() && self.unfollowed.is_empty()) {
            writeln!(text, "\n{BOLD}Where request input goes{BOLD:#}")?;
        }
        for it in &file.flows {
            writeln!(text, "  {}: {}", flow::sureness(it), flow::headline(it))?;
            text += &flow::text(it, &self.flow_lines, "    ");
        }
        for it in &self.unfollowed {
            writeln!(text, "  {}", terminal(&flow::unfollowed(it)))?;
        }
        if !file.weaknesses.is_empty() {
            writeln!(
                text,
                "\n{BOLD}Look for{BOLD:#}\n  {}",
                terminal(&phrases::weaknesses(&file.weaknesses))
            )?;
        }
        if !self.functions.is_empty() {
            writeln!(text, "\n{BOLD}Riskiest functions{BOLD:#}")?;
        }
        for function in self.functions.iter().take(MAX_FUNCTIONS) {
            let (score, name) =
                (function.candidate.score, terminal(function.name.as_deref().unwrap_or_default()));
            let style = tier_style(function.tier());
            let (times, span) =
                (phrases::times(function.candidate.times_average), function.candidate.span);
            writeln!(text, "  {style}{score:>5.1}{style:#}  {name} ({span}), {times} the average")?;
            let flows = function.reasons.iter().filter(|it| !is_weighed(it)).count();
            let reasons = function.reasons.iter().take(flows.max(2));
            let reasons = reasons.map(|reason| terminal(&phrases::reason(reason)));
            writeln!(text, "         {FAINT}{}{FAINT:#}", reasons.collect::<Vec<_>>().join("; "))?;
            if !function.weaknesses.is_empty() {
                let weaknesses = terminal(&phrases::weaknesses(&function.weaknesses));
                writeln!(text, "         {FAINT}look for {weaknesses}{FAINT:#}")?;
            }
        }
        writeln!(text, "\n{BOLD}Metrics{BOLD:#}")?;
        self.metrics.iter().try_for_each(|(name, value)| {
            writeln!(text, "  {value:>7}  {}", name.replace('_', " "))
        })?;
        Ok(text)
    }

    fn reason(&self, text: &mut String, reason: &Reason) -> Result<(), Error> {
        writeln!(text, "  x{:<5.2} {}", factor(reason), terminal(&phrases::reason(reason)))?;
        for WireCommit { id, date, subject } in
            reason.commits().iter().take(MAX_COMMITS_PER_REASON).map(Into::into)
        {
            writeln!(
                text,
                "         {FAINT}{id:.SHORT_ID_DIGITS$} {date}{FAINT:#} {}",
                terminal(subject)
            )?;
        }
        if let more @ 1.. = reason.commits().len().saturating_sub(MAX_COMMITS_PER_REASON) {
            writeln!(text, "         {FAINT}and {more} more, which --format json lists{FAINT:#}")?;
        }
        reason
            .lines
            .iter()
            .take(MAX_LINES_PER_REASON)
            .try_for_each(|&line| self.source_line(text, line))
    }

    fn source_line(&self, text: &mut String, number: u32) -> Result<(), Error> {
        let line = flow::excerpt(self.source.get(number as usize - 1).unwrap_or(&""), "");
        writeln!(text, "       {FAINT}{number:>6} |{FAINT:#} {}", terminal(&line))
    }
}
