//! Says where in a flagged file to look, and why.

use rayon::prelude::*;

use super::origins::Origin;
use super::{Concern, Judged, Rule};
use crate::lang::{Span, Unit};
use crate::metrics::Level;
use crate::model::ranker::{Assessor, Explainer, Family, Reason};
use crate::rank::Hotspot;

const REASONS: usize = 4;

pub(crate) struct Flagged<'c> {
    pub(crate) judged: &'c Judged<'c>,
    pub(crate) concern: Concern,
    /// Those that are new, edited or moved here, the riskiest first.
    pub(crate) functions: Vec<Hotspot>,
    pub(crate) changed_lines: Vec<Span>,
    /// The changed line to start at, or the one beside a deletion.
    pub(crate) line: u32,
    /// Never empty.
    pub(crate) reasons: Vec<String>,
    pub(crate) weaknesses: Vec<Family>,
}

/// The files that the rule has a concern about: added risk first, then by score.
pub(crate) fn describe<'c>(
    assessor: &Assessor,
    rule: &Rule,
    files: &'c [Judged<'c>],
) -> Vec<Flagged<'c>> {
    flag(rule, files, |judged, concern| describe_file(assessor, judged, concern))
}

pub(super) fn flag<'c>(
    rule: &Rule,
    files: &'c [Judged<'c>],
    describe: impl Fn(&'c Judged<'c>, Concern) -> Flagged<'c> + Sync,
) -> Vec<Flagged<'c>> {
    let flag = |judged| Some(describe(judged, rule.concern(judged)?));
    let mut flagged: Vec<_> = files.par_iter().filter_map(flag).collect();
    flagged.sort_by_key(|flagged| flagged.concern);
    flagged
}

fn describe_file<'c>(assessor: &Assessor, judged: &'c Judged, concern: Concern) -> Flagged<'c> {
    let (file, facts) = (judged.file, &judged.file.facts);
    let explainer = Explainer::new(assessor, file.scored_path(), facts);
    let origins = facts.ranked_units().map(|(place, _)| judged.origins[place]);
    let mut changed: Vec<_> = (explainer.units.iter().enumerate().zip(origins))
        .filter(|(_, origin)| !matches!(origin, Origin::Kept))
        .map(|((place, &(unit, risk)), _)| (place, unit, risk))
        .collect();
    changed.sort_by(|a, b| b.2.total_cmp(&a.2));

    let changed_lines = file.changed_lines();
    let first_changed = |within: Span| {
        let lines = changed_lines.iter().find(|lines| lines.overlaps(within))?;
        Some(lines.start.max(within.start))
    };
    let changed_line_of = |reason: &Reason| {
        reason.lines.iter().rev().find_map(|&line| first_changed(Span { start: line, end: line }))
    };

    // What the changed lines do comes before what the file as a whole does.
    let leading = changed.iter().take(REASONS);
    let flows = judged.new_flows.iter().map(|flow| Reason {
        text: flow.to_string(),
        weight: 0.0,
        lines: vec![flow.span.start, flow.span.end],
    });
    let mut reasons: Vec<_> = flows
        .chain(leading.flat_map(|&(place, ..)| explainer.unit_reasons(place, REASONS)))
        .collect();
    reasons.retain(|reason| changed_line_of(reason).is_some());
    let line = (reasons.iter().find_map(changed_line_of))
        .or_else(|| changed.iter().find_map(|(_, unit, _)| first_changed(unit.span)))
        .or(changed_lines.first().map(|lines| lines.start))
        .or(file.hunks.first().map(|hunk| hunk.after.start.min(facts.lines)));
    reasons.extend(explainer.file_reasons(REASONS));

    let hotspot = |&(_, unit, risk): &(_, &Unit, _)| Hotspot {
        name: facts.unit_name(unit),
        span: unit.span,
        score: assessor.judge_in_use().score(Level::Function, risk),
    };
    Flagged {
        judged,
        concern,
        functions: changed.iter().map(hotspot).collect(),
        line: line.unwrap_or(1),
        changed_lines,
        reasons: distinct(reasons),
        weaknesses: explainer.weaknesses().into_iter().cloned().collect(),
    }
}

/// The first few, of which no two differ only in their lines.
pub(super) fn distinct(reasons: Vec<Reason>) -> Vec<String> {
    let gist = |text: &str| text.split(" (line").next().map(str::to_owned);
    let mut texts: Vec<String> = Vec::new();
    for Reason { text, .. } in reasons {
        if texts.len() < REASONS && texts.iter().all(|known| gist(known) != gist(&text)) {
            texts.push(text);
        }
    }
    if texts.is_empty() { vec!["nothing stands out".into()] } else { texts }
}
