//! The few places of a change to read first: its findings, and then its riskiest added code.

use super::rules::risk::{self, Risk};
use super::rules::{Context, Finding};
use super::stretches::{Stretch, around};
use crate::code::lang::Span;
use crate::config::{Action, RuleName};

const MAX_PLACES: usize = 5;
/// Added code that is no finding gets a place from this many times the average risk.
const LEAST_TIMES: f64 = 1.75;

/// At most 15 lines.
pub(crate) struct Focus {
    pub(crate) path: String,
    pub(crate) span: Span,
    /// The places, among the findings, of those that lie here.
    pub(crate) findings: Vec<usize>,
    /// Why added code without a finding is here.
    pub(crate) risk: Option<Risk>,
}

/// `findings` are in order.
pub(super) fn focus(context: &Context, added: &[Vec<u32>], findings: &[Finding]) -> Vec<Focus> {
    let mut places: Vec<Focus> = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        let Finding { path, line, .. } = finding;
        let count = places.len();
        match places.iter_mut().find(|it| it.path == *path && it.span.contains(*line)) {
            Some(place) => place.findings.push(index),
            None if count < MAX_PLACES => {
                let added = context.change.place_of(path).map_or(&[][..], |file| &added[file]);
                let own = finding.risk.as_ref().and_then(|it| it.stretch).map(|it| it.span);
                let span = apart(own.unwrap_or_else(|| around(added, *line)), *line, path, &places);
                places.push(Focus { path: path.clone(), span, findings: vec![index], risk: None });
            }
            None => {}
        }
    }

    let Some(scorers) =
        context.scorers.filter(|_| context.policy.action(RuleName::Risk) != Action::Off)
    else {
        return places;
    };
    let scored = context.change.files.iter().zip(context.scores);
    let all = scored.flat_map(|(file, scores)| {
        scores.iter().flat_map(|it| &it.stretches).map(move |it| (file, it))
    });
    let mut all: Vec<_> = all.filter(|(_, it)| it.times >= LEAST_TIMES).collect();
    all.sort_by(|a, b| b.1.times.total_cmp(&a.1.times));
    for (file, stretch) in all {
        let centre = stretch.centre();
        if places.len() < MAX_PLACES
            && !places.iter().any(|it| it.path == file.path && it.span.contains(centre))
        {
            let span = apart(stretch.span, centre, &file.path, &places);
            let risk = Some(risk::explain(&*scorers.head, file, Stretch { span, ..*stretch }));
            places.push(Focus { path: file.path.clone(), span, findings: Vec::new(), risk });
        }
    }
    places
}

/// The part of a span around a line that no place has.
fn apart(span: Span, line: u32, path: &str, places: &[Focus]) -> Span {
    places.iter().filter(|it| it.path == path).fold(span, |span, other| {
        match other.span.end < line {
            true => Span { start: span.start.max(other.span.end + 1), ..span },
            false => Span { end: span.end.min(other.span.start - 1), ..span },
        }
    })
}
