//! What an audit adds to a ranking: which results are listed, the plan in words, and its JSON.

use std::borrow::Cow;

use serde::Serialize;

use super::{Format, Report};
use crate::analysis::metrics::Level;
use crate::app::report::wire::WireSum;
use crate::audit::plan::{Audit, Grouping, Status, Sum, Total};
use crate::code::source::Tree;
use crate::scoring::rank::Candidate;
use crate::support::wording::{counted, percent};

/// Who will read a report, which decides what it may know of open findings.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    Auditor,
    /// Its plan learns from the findings, and does not say so.
    Team,
    /// It is made as if nothing had been found.
    Public,
}

/// An audit, and how the user wants it shown.
pub(crate) struct Audited<'a> {
    pub(crate) audit: Audit<'a>,
    pub(crate) audience: Audience,
    pub(crate) by: Option<Grouping>,
    pub(crate) depth: Option<usize>,
    /// Whose code alone is listed.
    pub(crate) owner: Option<&'a str>,
    pub(crate) project: Cow<'a, str>,
    /// For a page: the commit that was read, or that the work tree was on.
    pub(crate) commit: Option<String>,
    pub(crate) is_work_tree: bool,
    /// Where a page's source code comes from, unless it is left out.
    pub(crate) source: Option<&'a Tree<'a>>,
}

impl Format {
    pub(crate) fn audience(self, leaves_out_source: bool) -> Audience {
        match self {
            Format::Sarif | Format::Gitlab => Audience::Public,
            Format::Html if leaves_out_source => Audience::Public,
            // Job summaries are made of it.
            Format::Markdown => Audience::Team,
            Format::Text | Format::Json | Format::Csv | Format::Html => Audience::Auditor,
        }
    }

    /// The candidates that it lists: the first ones, or the plan. A page has both.
    pub(crate) fn listed(
        self,
        candidates: &[Candidate],
        audited: Option<&Audited>,
        top: Option<usize>,
    ) -> Vec<Candidate> {
        let first = top.unwrap_or_else(|| self.default_top(candidates));
        let Some(Audited { audit, owner, by, .. }) = audited else {
            return candidates.iter().take(first).cloned().collect();
        };
        let is_planned = |candidate| audit.status(candidate) == Status::Planned;
        let is_theirs = |candidate: &&Candidate| match (owner, &audit.owners) {
            (Some(owner), Some(owners)) => owners.gives(owner, audit.files[candidate.file].path),
            _ => true,
        };
        let theirs = candidates.iter().filter(is_theirs);
        if by.is_some() && self.lists_totals() {
            Vec::new()
        } else if self == Format::Html {
            let shown = theirs.enumerate().filter(|&(place, it)| place < first || is_planned(it));
            shown.map(|(_, candidate)| candidate.clone()).collect()
        } else if audit.budget.is_some() {
            audit
                .planned()
                .into_iter()
                .filter(is_theirs)
                .take(top.unwrap_or(usize::MAX))
                .cloned()
                .collect()
        } else {
            theirs.take(first).cloned().collect()
        }
    }
}

/// Sentences, not yet escaped.
pub(super) fn sentences(report: &Report) -> Vec<String> {
    let Some(audited @ Audited { audit, owner, .. }) = report.audited else { return Vec::new() };
    let Total { planned, reviewed, all } = audit.total();
    let amount = |sum: Sum| {
        let (what, lines) = (counted(sum.count, report.level.noun()), counted(sum.lines, "line"));
        format!("{what}, {lines}, {} of the estimated risk", percent(sum.risk))
    };
    let mut lines = Vec::new();
    if reviewed.count > 0 {
        lines.push(format!("Already reviewed: {}.", amount(reviewed)));
    }
    lines.extend(audit.budget.map(|budget| match planned.count {
        0 if reviewed.count == all.count => "Nothing is left to plan.".into(),
        0 => format!("Nothing that is left fits in {budget}: raise it, or use --level function."),
        _ => format!(
            "The plan for {budget}: {}. That is {} at {} an hour.",
            amount(planned),
            duration(audit.hours(planned.lines)),
            counted(audit.lines_per_hour.get() as usize, "line"),
        ),
    }));
    lines.extend(audit.budget.and_then(|_| left_out(audit, report.level)));
    if audited.tells_of_findings() && planned.count > 0 {
        lines.push("The plan favours code that is like the findings, which its share of the risk leaves out.".into());
    }
    lines.extend(owner.map(|owner| {
        let listed = || report.results.iter().map(|result| &result.candidate);
        let lines = listed().map(|candidate| candidate.lines as usize).sum();
        let risk = listed().fold(0.0, |risk, candidate| risk + audit.share(candidate));
        let theirs = Sum { count: listed().count(), lines, risk, ..Sum::default() };
        format!("Listed for {owner}: {}.", amount(theirs))
    }));
    let lapsed = audit.reviews.records.iter().filter(|(_, state)| state.has_lapsed()).count();
    if lapsed > 0 {
        lines.push(format!("Lapsed: {}; see `riskrank review status`.", counted(lapsed, "review")));
    }
    lines
}

fn left_out(audit: &Audit, level: Level) -> Option<String> {
    const NAMED: usize = 10;
    let all = Some(audit.left_out()).filter(|all| !all.is_empty())?;
    let name = |it: &&Candidate| {
        let start =
            if level == Level::File { String::new() } else { format!(":{}", it.span.start) };
        format!("{}{start} ({})", audit.files[it.file].path, counted(it.lines as usize, "line"))
    };
    let mut named: Vec<_> = all.iter().take(NAMED).map(name).collect();
    named.extend(
        (all.len() > NAMED)
            .then(|| format!("and {} more, which --format json lists", all.len() - NAMED)),
    );
    Some(format!(
        "The plan leaves out {} of the high tier: {}.",
        counted(all.len(), level.noun()),
        named.join(", ")
    ))
}

/// `3 minutes`, `4.0 hours`
fn duration(hours: f64) -> String {
    match (hours * 60.0).ceil() {
        minutes @ ..60.0 => counted(minutes as usize, "minute"),
        _ => format!("{hours:.1} hours"),
    }
}

#[derive(Serialize)]
pub(super) struct WireTotal {
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(flatten)]
    all: WireSum,
    planned: WireSum,
    reviewed: WireSum,
}

impl From<(String, Total)> for WireTotal {
    fn from((name, Total { all, planned, reviewed }): (String, Total)) -> Self {
        WireTotal { name, all: all.into(), planned: planned.into(), reviewed: reviewed.into() }
    }
}

#[derive(Serialize)]
struct WirePlan {
    budget: String,
    #[serde(flatten)]
    planned: WireSum,
    hours: f64,
    lines_per_hour: u32,
    left_out: Vec<WireLeftOut>,
}

#[derive(Serialize)]
struct WireLeftOut {
    path: String,
    start_line: u32,
    end_line: u32,
    lines: u32,
    score: f64,
}

/// Fields of a ranking's JSON object.
#[derive(Serialize)]
pub(super) struct WireAudit {
    ranked: WireSum,
    reviewed: WireSum,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<WirePlan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    totals: Option<Vec<WireTotal>>,
}

impl Audited<'_> {
    /// Whether the plan has learnt from findings, and may say so.
    pub(crate) fn tells_of_findings(&self) -> bool {
        let lessons = self.audit.lessons.as_ref();
        self.audience == Audience::Auditor && lessons.is_some_and(|it| it.has_findings())
    }

    pub(super) fn wire_totals(&self, grouping: Grouping) -> Vec<WireTotal> {
        self.audit.totals(grouping, self.depth).into_iter().map(WireTotal::from).collect()
    }

    pub(super) fn wire(&self) -> WireAudit {
        let (audit, total) = (&self.audit, self.audit.total());
        let left_out = |it: &Candidate| WireLeftOut {
            path: audit.files[it.file].path.into(),
            start_line: it.span.start,
            end_line: it.span.end,
            lines: it.lines,
            score: it.score,
        };
        let plan = audit.budget.map(|budget| WirePlan {
            budget: budget.to_string(),
            planned: total.planned.into(),
            hours: (audit.hours(total.planned.lines) * 100.0).round() / 100.0,
            lines_per_hour: audit.lines_per_hour.get(),
            left_out: audit.left_out().into_iter().map(left_out).collect(),
        });
        let totals = self.by.map(|grouping| self.wire_totals(grouping));
        WireAudit { ranked: total.all.into(), reviewed: total.reviewed.into(), plan, totals }
    }
}
