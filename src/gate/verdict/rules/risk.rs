//! The change adds code that the model scores very high, or touches a high-risk file.

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Context, Finding, Rule, RuleInfo};
use crate::analysis::flow::Place;
use crate::analysis::metrics::Level;
use crate::analysis::settle::Sort;

use crate::code::lang::Span;
use crate::config::FailOn;
use crate::gate::verdict::stretches::Stretch;
use crate::gate::verdict::{ChangedFile, Concern, Policy, Scores, by_score};
use crate::scoring::model::{Evidence, Family, Hotspot, Limits, Reason, Scorer};
use crate::support::wording::counted;

pub(in crate::gate::verdict) static RULE: Rule = Rule {
    sought: "new high-risk code",
    sort: Sort::Risk,
    tally: |all| format!("new high-risk code in {}", counted(all.len(), "place")),
    kinds: || vec![&ADDED, &TOUCHED],
    check,
};

static ADDED: RuleInfo = RuleInfo {
    id: "riskrank/added",
    name: "NewHighRiskCode",
    summary: "The change brings new high-risk code",
    description: "The added lines resemble code that later needed a security fix in other projects, \
        far more than average code does. It is a place to read, not a detected flaw.",
    help: "Have the changed lines read for security. Then mend them, or accept the change. \
        `riskrank explain FILE` shows every reason with its source lines.",
};

static TOUCHED: RuleInfo = RuleInfo {
    id: "riskrank/touched",
    name: "ChangeToHighRiskCode",
    summary: "A change to high-risk code is worth a security review",
    description: "The file resembles code that later needed a security fix in other projects. \
        The change does not clearly add to its risk. It is a place to read, not a detected flaw.",
    help: "Read the changed lines with the named weaknesses in mind. \
        `riskrank explain FILE` shows every reason with its source lines.",
};

/// What the model says of some changed lines.
pub(crate) struct Risk {
    /// None if it is about a whole file.
    pub(crate) stretch: Option<Stretch>,
    /// The functions or classes that they lie in, the riskiest first.
    pub(crate) functions: Vec<Hotspot>,
    /// Of a stretch, only those that its own lines show.
    pub(crate) reasons: Vec<Reason>,
    pub(crate) weaknesses: Vec<Family>,
}

fn check(context: &Context) -> Vec<Finding> {
    let (policy, Some(scorers)) = (&context.policy, context.scorers) else { return Vec::new() };
    let findings = |(place, scores): (usize, &Scores)| {
        let (file, scorer) = (&context.change.files[place], &*scorers.head);
        let added = failing(policy, scores).map(|&it| of_stretch(scorer, file, it));
        let mut findings: Vec<_> = added.collect();
        let is_touched = findings.is_empty() && touches(policy, scores);
        findings.extend(is_touched.then(|| of_file(scorer, file, scores)));
        findings
    };
    let mut findings: Vec<_> =
        by_score(context.scores).into_par_iter().flat_map_iter(findings).collect();
    let times =
        |it: &Finding| it.risk.as_ref().and_then(|it| it.stretch).map_or(0.0, |it| it.times);
    findings.sort_by(|a, b| times(b).total_cmp(&times(a)));
    findings
}

/// The riskiest stretch of each function that has one at the threshold.
fn failing<'s>(policy: &Policy, scores: &'s Scores) -> impl Iterator<Item = &'s Stretch> {
    let rises = policy.factor <= 1.0 || scores.factor.is_none_or(|it| it >= policy.factor);
    let (counts, threshold, mut seen) =
        (rises && !scores.only_defends, policy.threshold, HashSet::default());
    let high = scores.stretches.iter().take_while(move |it| counts && it.score() >= threshold);
    high.filter(move |it| seen.insert(it.part.id))
}

/// A list is read only if it is short, so a high-risk file is on it only if that was asked for.
fn touches(policy: &Policy, scores: &Scores) -> bool {
    let is_or_was_high =
        scores.before.into_iter().chain([scores.after]).any(|it| it >= policy.threshold);
    is_or_was_high
        && (policy.lists_unchanged || scores.is_touched && policy.fail_on == FailOn::Touched)
}

pub(in crate::gate::verdict) fn concern(policy: &Policy, scores: &Scores) -> Option<Concern> {
    let added = failing(policy, scores).next().map(|_| Concern::Added);
    added.or(touches(policy, scores).then_some(Concern::Touched))
}

fn of_stretch(scorer: &dyn Scorer, file: &ChangedFile, stretch: Stretch) -> Finding {
    let place = Place { path: file.path.clone(), line: stretch.centre() };
    let message = format!("the added code scores {:.1}", stretch.score());
    let next = format!("have {} read for security", stretch.span);
    let finding = Finding::new(&ADDED, Concern::Added, "New high-risk code", place, message, next);
    Finding { risk: Some(explain(scorer, file, stretch)), ..finding }
}

pub(in crate::gate::verdict) fn explain(
    scorer: &dyn Scorer,
    file: &ChangedFile,
    stretch: Stretch,
) -> Risk {
    let level = scorer.finest_level();
    let mut parts = scorer.parts(file.after(), level);
    // A stretch may run on into the functions beside its own.
    let is_beside = |it: Span| it.overlaps(stretch.span) && !it.overlaps(stretch.part.span);
    parts.retain(|it| it.id == stretch.part.id || is_beside(it.span));
    parts.sort_by(|a, b| b.risk.total_cmp(&a.risk));
    let (mut functions, mut reasons, mut weaknesses) = (Vec::new(), Vec::new(), Vec::new());
    let (ids, limits) =
        (Vec::from_iter(parts.iter().map(|it| it.id)), Limits { hotspots: 0, ..Limits::NONE });
    for (part, mut own) in parts.into_iter().zip(scorer.explain(file.after(), level, &ids, limits))
    {
        let is_central = part.id == stretch.part.id;
        own.reasons.retain_mut(|reason| {
            reason.lines.retain(|&line| stretch.span.contains(line));
            is_true_of(reason, file)
                || is_central && matches!(reason.evidence, Evidence::Metric { .. })
        });
        let score = scorer.score(level, part.risk);
        functions.extend(own.name.map(|name| Hotspot { name, part, score }));
        reasons.extend(own.reasons);
        weaknesses.extend(own.weaknesses.into_iter().filter(|_| is_central).cloned());
    }
    Risk { stretch: Some(stretch), functions, reasons: distinct(reasons), weaknesses }
}

/// Whether a reason still holds of the lines that it has left. One that quotes names keeps theirs.
fn is_true_of(reason: &mut Reason, file: &ChangedFile) -> bool {
    if let Evidence::Names(_, names) = &mut reason.evidence {
        let cited: Vec<_> =
            (1..).zip(file.text.lines()).filter(|it| reason.lines.contains(&it.0)).collect();
        names.retain(|name| cited.iter().any(|it| it.1.contains(&**name)));
        return !names.is_empty();
    }
    !reason.lines.is_empty()
}

fn of_file(scorer: &dyn Scorer, file: &ChangedFile, scores: &Scores) -> Finding {
    let limits = Limits { hotspots: usize::MAX, ..Limits::BRIEF };
    let mut whole = scorer.explain(file.after(), Level::File, &[0], limits).remove(0);
    let changed = file.changed_lines();
    whole.hotspots.retain(|it| changed.iter().any(|lines| lines.overlaps(it.part.span)));
    let first_edit = file.hunks.first().map(|hunk| hunk.after.start.min(file.facts.lines));
    let line = scores.stretches.first().map(Stretch::centre).or(first_edit).unwrap_or(1);
    let place = Place { path: file.path.clone(), line };
    let message = format!("the file's score is {scores}");
    let next = format!("have it read for security, starting at line {line}");
    let (reasons, weaknesses) =
        (distinct(whole.reasons), whole.weaknesses.into_iter().cloned().collect());
    Finding {
        risk: Some(Risk { stretch: None, functions: whole.hotspots, reasons, weaknesses }),
        ..Finding::new(&TOUCHED, Concern::Touched, "Worth a security review", place, message, next)
    }
}

/// The first few, of which no two differ only in their lines.
fn distinct(reasons: Vec<Reason>) -> Vec<Reason> {
    let mut kept: Vec<Reason> = Vec::new();
    for reason in reasons {
        if kept.len() < Limits::BRIEF.reasons
            && !kept.iter().any(|it| it.evidence.repeats(&reason.evidence))
        {
            kept.push(reason);
        }
    }
    kept
}
