//! The sentences that every format shares. They are not yet escaped.

use std::collections::BTreeSet;

use super::Report;
use crate::app::report::{dismissals, phrases};
use crate::code::lang::Span;
use crate::code::source::{CONFIG_FILE, Role, Skip, Skipped};
use crate::config::RuleName;
use crate::gate::change::Head;
use crate::gate::verdict::{Concern, Finding, Focus, Risk, Verdict, rules};
use crate::support::wording::counted;

/// How many functions, runs of lines or files a sentence names.
const NAMED: usize = 5;
/// How many files the notes name. JSON has them all.
const NOTED: usize = 30;

pub(super) fn short(commit: &str) -> &str {
    &commit[..commit.len().min(10)]
}

pub(super) fn headline(report: &Report) -> String {
    let lead = match report.verdict() {
        Verdict::Passed => "Passed".into(),
        Verdict::Failed => "Failed".into(),
        Verdict::Accepted => {
            let blocking = report.checked.findings.iter().filter(|it| it.blocks);
            let reasons = BTreeSet::from_iter(blocking.filter_map(|it| report.acceptance.of(it)));
            format!("Accepted ({})", some_of(reasons.into_iter().map(str::to_owned)))
        }
    };
    let unjudged = match unjudged(report).count() {
        0 => None,
        1 => Some("1 changed file was not judged".into()),
        count => Some(format!("{} were not judged", counted(count, "changed file"))),
    };
    let mut parts: Vec<_> = rules()
        .filter_map(|(name, rule)| added_by(report, name).map(|all| (rule.tally)(&all)))
        .collect();
    let listed = report.count(Concern::Touched);
    if parts.is_empty() && listed == 0 && judged(report) == 0 {
        let nothing = match report.range.pre_commit {
            Some(_) => "pre-commit listed no source files to judge",
            None => "the change has no source files to judge",
        };
        return format!("{lead}: {}", unjudged.as_deref().unwrap_or(nothing));
    }
    if parts.is_empty() && report.verdict() == Verdict::Passed {
        parts.push(looked_for(report));
    } else if report.verdict() == Verdict::Passed {
        parts = vec![format!("{}, which the settings only list", parts.join("; "))];
    }
    parts.extend(
        (listed > 0).then(|| format!("{} worth a security review", counted(listed, "file"))),
    );
    let accepted = report.checked.findings.iter().filter(|it| it.blocks && !report.is_blocking(it));
    if let (count @ 1.., Verdict::Failed) = (accepted.count(), report.verdict()) {
        parts.push(format!("{count} of these accepted"));
    }
    if let count @ 1.. = report.checked.dismissed.len() {
        parts.push(format!("{} dismissed", counted(count, "other finding")));
    }
    let detail = parts.join("; ");
    format!("{lead}: {detail}{}", unjudged.map_or(String::new(), |it| format!("; {it}")))
}

/// The files that were scored, and the templates that input was followed through.
fn judged(report: &Report) -> usize {
    let templates = report
        .checked
        .change
        .templates
        .iter()
        .filter(|it| crate::code::source::settings_format(&it.path).is_none());
    report.checked.files().len()
        + templates.filter(|it| it.is_asked && it.facts.language().is_some()).count()
}

/// Nobody expects a test to be judged, and most changes have one.
fn unjudged(report: &Report) -> impl Iterator<Item = &Skipped> {
    report.checked.change.skipped.iter().filter(|it| it.reason != Skip::Role(Role::Test))
}

/// What one rule found that the change adds, if anything.
fn added_by(report: &Report, rule: RuleName) -> Option<Vec<&Finding>> {
    let is_added = |it: &&Finding| it.rule == rule && it.concern == Concern::Added;
    Some(Vec::from_iter(report.checked.findings.iter().filter(is_added)))
        .filter(|all| !all.is_empty())
}

/// A pass says what was checked, and no more.
fn looked_for(report: &Report) -> String {
    let sought = report.checked.policy.rules().map(|(_, rule)| rule.sought);
    match sought.collect::<Vec<_>>().split_last() {
        None => "every rule is off".into(),
        Some((only, [])) => format!("found no {only}"),
        Some((last, others)) => format!("found no {} or {last}", others.join(", ")),
    }
}

/// None unless the finding is about the model's scores.
pub(super) fn scores(report: &Report, finding: &Finding) -> Option<String> {
    let of_file = || report.checked.file(&finding.path).map(|(_, it)| it.to_string());
    finding.risk.as_ref()?.stretch.map(|it| format!("{:.1}", it.score())).or_else(of_file)
}

pub(super) fn reasons(finding: &Finding) -> Vec<String> {
    let of_model = finding.risk.as_ref().map(reasons_of_model).filter(|it| !it.is_empty());
    of_model.unwrap_or_else(|| vec![finding.message.clone()])
}

fn reasons_of_model(risk: &Risk) -> Vec<String> {
    let mut reasons = phrases::reasons(&risk.reasons);
    reasons.extend(risk.stretch.map(|it| {
        let central = risk.functions.iter().find(|function| function.part.id == it.part.id);
        let within = central.map(|it| format!(" in `{}`", it.name)).unwrap_or_default();
        format!(
            "new code{within}, with {} the estimated risk of average code",
            phrases::times(it.times)
        )
    }));
    reasons
}

pub(super) fn reasons_to_read(report: &Report, place: &Focus) -> Vec<String> {
    let findings =
        place.findings.iter().take(NAMED).flat_map(|&it| reasons(&report.checked.findings[it]));
    let mut all: Vec<_> = findings.chain(place.risk.iter().flat_map(reasons_of_model)).collect();
    all.dedup();
    all
}

/// `a.php:4-9`
pub(super) fn place(Focus { path, span, .. }: &Focus) -> String {
    format!("{path}:{}", range(*span))
}

fn range(span: Span) -> String {
    if span.lines() == 1 { span.start.to_string() } else { format!("{}-{}", span.start, span.end) }
}

fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().checked_sub(NAMED).filter(|&more| more > 0);
    let named = items.take(NAMED).chain(more.map(|more| format!("and {more} more")));
    named.collect::<Vec<_>>().join(", ")
}

/// What there is to say besides scores and reasons, each under a label.
pub(super) fn details(report: &Report, finding: &Finding) -> Vec<(&'static str, String)> {
    let mut details = Vec::new();
    if let Some((risk, (file, _))) = finding.risk.as_ref().zip(report.checked.file(&finding.path)) {
        let lines = risk.stretch.map_or_else(|| file.changed_lines(), |it| vec![it.span]);
        let changed =
            risk.functions.iter().filter(|_| risk.stretch.is_none()).map(phrases::hotspot);
        details.extend([
            ("was", file.previous_path().unwrap_or("").into()),
            ("changed", some_of(Vec::from_iter(changed).into_iter())),
            ("lines", some_of(lines.into_iter().map(range))),
            ("look for", phrases::weaknesses(&risk.weaknesses.iter().collect::<Vec<_>>())),
        ]);
    }
    let claim = |it| format!("the change dismisses it {it}. A reviewer has to accept that");
    details.extend(finding.dismissal.as_ref().map(|it| ("claim", claim(it))));
    details.retain(|(_, detail)| !detail.is_empty());
    details
}

pub(super) fn next_step(report: &Report, finding: &Finding) -> String {
    match (finding.blocks, report.acceptance.of(finding)) {
        (true, None) => finding.next.clone(),
        (true, Some(reason)) => format!("nothing, since it was accepted: {reason}"),
        (false, _) => format!("{}; it does not fail the check", finding.next),
    }
}

/// The one instruction of a failed check.
pub(super) fn how_to_accept(report: &Report) -> Option<String> {
    let first = report.checked.findings.iter().find(|it| report.is_blocking(it))?;
    let own = || match report.range.pre_commit {
        Some(_) => "After a review, set RISKRANK_ACCEPT=\"REASON\".".into(),
        None => format!(
            "After a review, run with --accept-finding {}=\"REASON\", once for each finding.",
            first.id
        ),
    };
    Some(report.how_to_accept.clone().unwrap_or_else(own))
}

/// What was compared, and each file that was not judged in the usual way.
pub(super) fn notes(report: &Report) -> Vec<String> {
    let head = match &report.range.head {
        Head::Commit(commit) => short(commit),
        Head::Index => "the staged files",
        Head::WorkTree => "the work tree",
    };
    let base = report.range.base.as_deref().map_or("an empty base", short);
    let scored = report.checked.files();
    let (judged, threshold) = (counted(judged(report), "file"), report.checked.policy.threshold);
    let mut notes =
        vec![format!("Compared {head} with {base}: {judged} judged, high-risk from {threshold}.")];
    if report.changes_config {
        notes.push(format!("The change edits {CONFIG_FILE}. The base's settings were used."));
    }
    if let lacking @ 1.. = report.checked.change.lacking_in_base {
        notes.push(format!(
            "The content of {} is not in this clone, so scores may differ from a full clone's. \
             To bring it: git fetch --refetch --no-filter origin",
            counted(lacking, "other source file"),
        ));
    }

    let files = || scored.iter().map(|&(file, _)| file);
    let leaving = files().filter_map(|file| {
        let (path, reason) = (&file.path, file.leaves_scope.as_ref()?);
        Some(format!("Leaves the scope ({reason}), and was judged as before: {path}"))
    });
    let broken = files().filter_map(|file| {
        let (path, place) = (&file.path, file.facts.errors?);
        Some(format!("Syntax error at {place}, judged on what parsed: {path}"))
    });
    let mut skipped: Vec<_> = unjudged(report).collect();
    skipped.sort_by_key(|skipped| std::cmp::Reverse(&skipped.reason));
    let skipped = skipped.iter().map(|it| format!("Not judged ({}): {}", it.reason, it.path));
    let lapsing = report.lapsing.iter();
    let lapsing =
        lapsing.map(|it| format!("The review by {} of {} lapses: {}", it.by, it.date, it.label()));
    let dismissed = report.checked.dismissed.iter().filter_map(|it| {
        Some(format!(
            "{} at {}:{} is dismissed {}",
            it.id,
            it.path,
            it.line,
            it.dismissal.as_ref()?
        ))
    });
    notes.extend(report.remarks.iter().cloned());
    notes.extend(report.checked.idle_comments.iter().take(NAMED).map(dismissals::idle_comment));
    let mut others = leaving.chain(broken).chain(dismissed).chain(skipped).chain(lapsing);
    notes.extend(others.by_ref().take(NOTED));
    let more = others.count();
    notes.extend((more > 0).then(|| format!("And {more} more, which --format json lists.")));

    notes.extend(
        how_to_accept(report)
            .map(|how| format!("A finding says where to read, not that there is a flaw. {how}")),
    );
    notes
}
