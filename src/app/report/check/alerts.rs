//! The findings as alerts, for SARIF, GitLab and annotations.

use serde_json::{Map, json};

use super::{Quotes, Report, words};
use crate::app::report::alert::{Alert, Severity};
use crate::app::report::flow;
use crate::code::lang::Span;
use crate::gate::verdict::{Concern, Finding};

pub(super) fn of(report: &Report, quotes: &Quotes) -> Vec<Alert> {
    let alert = |(finding, is_dismissed): (&Finding, bool)| {
        let scores = report.checked.file(&finding.path).map(|(_, scores)| scores);
        let properties = [
            ("score", json!(scores.map(|it| it.after))),
            ("score_before", json!(scores.and_then(|it| it.before))),
            ("factor", json!(scores.and_then(|it| it.factor))),
            ("blocking", json!(!is_dismissed && report.is_blocking(finding))),
            ("id", json!(finding.id)),
        ];
        let is_grave = finding.concern == Concern::Added || report.is_blocking(finding);
        Alert {
            trail: finding.flow.as_ref().map(flow::trail).unwrap_or_default(),
            rule: finding.kind,
            severity: if is_grave { Severity::Warning } else { Severity::Note },
            path: finding.path.clone(),
            // GitHub shows an alert only if every line of it is in the diff.
            span: Span { start: finding.line, end: finding.line },
            message: lines(report, quotes, finding).join(" "),
            dismissal: finding.dismissal.clone().filter(|_| is_dismissed),
            identity: finding.flow.as_ref().map_or(quotes.excerpt(finding).concat(), |it| {
                it.steps.iter().map(|it| &*it.name).collect()
            }),
            properties: Map::from_iter(properties.map(|(key, value)| (key.into(), value))),
        }
    };
    let open = report.checked.findings.iter().map(|it| (it, false));
    open.chain(report.checked.dismissed.iter().map(|it| (it, true))).map(alert).collect()
}

/// An annotation shows each on a line of its own.
pub(super) fn lines(report: &Report, quotes: &Quotes, finding: &Finding) -> Vec<String> {
    let scores =
        words::scores(report, finding).map_or(String::new(), |it| format!(" (score {it})"));
    let mut lines =
        vec![format!("{}{scores}: {}.", finding.title, words::reasons(finding).join("; "))];
    lines.extend(quotes.excerpt(finding));
    let errors = report.checked.file(&finding.path).and_then(|(it, _)| it.facts.errors);
    lines.extend(errors.map(|errors| format!("There is a syntax error at {errors}.")));
    let last = [("next", words::next_step(report, finding)), ("id", finding.id.to_string())];
    for (lead, detail) in words::details(report, finding).into_iter().chain(last) {
        lines.push(format!("{}{}: {detail}.", lead[..1].to_uppercase(), &lead[1..]));
    }
    lines
}
