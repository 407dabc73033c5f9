//! A changed file that the model scores high.

use rayon::prelude::*;

use super::{Context, Finding, Rule, RuleInfo};
use crate::analysis::flow::Place;
use crate::analysis::metrics::Level;
use crate::code::lang::Span;
use crate::config::FailOn;
use crate::gate::verdict::origins::Origin;
use crate::gate::verdict::{ChangedFile, Concern, Policy, Scores, by_score};
use crate::scoring::model::{Evidence, Family, Hotspot, Limits, Reason, Scorer};
use crate::support::wording::counted;

pub(in crate::gate::verdict) static RULE: Rule = Rule {
    sought: "new high-risk code",
    tally: |all| format!("new high-risk code in {}", counted(all.len(), "file")),
    kinds: || vec![&ADDED, &TOUCHED],
    check,
};

static ADDED: RuleInfo = RuleInfo {
    id: "riskrank/added",
    name: "NewHighRiskCode",
    summary: "The change brings new high-risk code",
    description: "The file is new or clearly riskier than it was, and resembles code that later \
        needed a security fix in other projects. It is a place to read, not a detected flaw.",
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

const LIMITS: Limits = Limits { hotspots: usize::MAX, ..Limits::BRIEF };

pub(crate) struct Risk {
    /// Those that are new, edited or moved here, the riskiest first.
    pub(crate) functions: Vec<Hotspot>,
    /// Never empty.
    pub(crate) reasons: Vec<Reason>,
    pub(crate) weaknesses: Vec<Family>,
}

fn check(context: &Context) -> Vec<Finding> {
    let finding = |(place, scores): (usize, &Scores)| {
        let (concern, file) = (concern(&context.policy, scores)?, &context.change.files[place]);
        let (line, risk) = explain(&*context.scorers?.head, file, &context.origins[place]);
        let (kind, title) = match concern {
            Concern::Added => (&ADDED, "New high-risk code"),
            Concern::Touched => (&TOUCHED, "Worth a security review"),
        };
        let (message, next) = (
            format!("its score is {scores}"),
            format!("have it read for security, starting at line {line}"),
        );
        let finding = Finding::new(
            kind,
            concern,
            title,
            Place { path: file.path.clone(), line },
            message,
            next,
        );
        Some(Finding { risk: Some(risk), ..finding })
    };
    by_score(context.scores).into_par_iter().filter_map(finding).collect()
}

pub(in crate::gate::verdict) fn concern(policy: &Policy, scores: &Scores) -> Option<Concern> {
    let is_high = |score: f64| score >= policy.threshold;
    let adds = !scores.only_defends && scores.factor.is_none_or(|factor| factor >= policy.factor);
    if is_high(scores.after) && adds {
        return Some(Concern::Added);
    }
    let is_or_was_high = is_high(scores.after) || scores.before.is_some_and(is_high);
    // A list is read only if it is short, so a small edit is on it only if every edit is to fail.
    let rises = scores.factor.is_some_and(|factor| factor >= policy.factor.sqrt());
    let counts = scores.is_touched && (rises || policy.fail_on == FailOn::Touched);
    let touches = is_or_was_high && (counts || policy.lists_unchanged);
    touches.then_some(Concern::Touched)
}

/// Also gives the changed line to start at, or the one beside a deletion.
fn explain(scorer: &dyn Scorer, file: &ChangedFile, origins: &[Origin]) -> (u32, Risk) {
    let changed_lines = file.changed_lines();
    let first_changed = |within: Span| {
        let lines = changed_lines.iter().find(|lines| lines.overlaps(within))?;
        Some(lines.start.max(within.start))
    };
    let changed_line_of = |reason: &Reason| {
        reason.lines.iter().rev().find_map(|&line| first_changed(Span { start: line, end: line }))
    };
    let whole = scorer.explain(file.after(), Level::File, &[0], LIMITS).remove(0);
    let mut functions = whole.hotspots;
    functions.retain(|Hotspot { part, .. }| match part.unit {
        Some(unit) => !matches!(origins[unit], Origin::Kept),
        None => first_changed(part.span).is_some(),
    });

    // What the changed lines do comes before what the file as a whole does.
    let leading: Vec<_> = functions.iter().take(LIMITS.reasons).map(|it| it.part.id).collect();
    let leading = scorer.explain(file.after(), Level::Function, &leading, LIMITS).into_iter();
    let mut reasons: Vec<_> = leading.flat_map(|it| it.reasons).collect();
    reasons.retain(|reason| changed_line_of(reason).is_some());
    let line = (reasons.iter().find_map(changed_line_of))
        .or_else(|| functions.iter().find_map(|it| first_changed(it.part.span)))
        .or(changed_lines.first().map(|lines| lines.start))
        .or(file.hunks.first().map(|hunk| hunk.after.start.min(file.facts.lines)));
    reasons.extend(whole.reasons);
    let weaknesses = whole.weaknesses.into_iter().cloned().collect();
    (line.unwrap_or(1), Risk { functions, reasons: distinct(reasons), weaknesses })
}

/// The first few, of which no two differ only in their lines.
fn distinct(reasons: Vec<Reason>) -> Vec<Reason> {
    let mut kept: Vec<Reason> = Vec::new();
    for reason in reasons {
        if kept.len() < LIMITS.reasons
            && !kept.iter().any(|it| it.evidence.repeats(&reason.evidence))
        {
            kept.push(reason);
        }
    }
    if kept.is_empty() { vec![Reason::unweighed(Evidence::Nothing)] } else { kept }
}
