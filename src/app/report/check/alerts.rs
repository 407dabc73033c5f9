//! The findings as alerts, for SARIF, GitLab and annotations.

use serde_json::{Map, json};

use super::{Quotes, Report, words};
use crate::app::report::alert::{Alert, Severity};
use crate::app::report::flow;
use crate::code::lang::Span;
use crate::gate::verdict::{Concern, Finding};

pub(super) fn of(report: &Report, quotes: &Quotes) -> Vec<Alert> {
    let alert = |finding: &Finding| {
        let scores = report.checked.file(&finding.path).map(|(_, scores)| scores);
        let properties = [
            ("score", json!(scores.map(|it| it.after))),
            ("score_before", json!(scores.and_then(|it| it.before))),
            ("factor", json!(scores.and_then(|it| it.factor))),
            ("blocking", json!(report.is_blocking(finding))),
        ];
        let is_grave = finding.concern == Concern::Added || report.is_blocking(finding);
        Alert {
            trail: finding.flow.as_ref().map(flow::trail).unwrap_or_default(),
            rule: finding.kind,
            severity: if is_grave { Severity::Warning } else { Severity::Note },
            path: finding.path.clone(),
            // GitHub shows an alert only if every line of it is in the diff.
            span: Span { start: finding.line, end: finding.line },
            message: message(report, quotes, finding),
            identity: finding.flow.as_ref().map_or(quotes.excerpt(finding).concat(), |it| {
                it.steps.iter().map(|it| &*it.name).collect()
            }),
            properties: Map::from_iter(properties.map(|(key, value)| (key.into(), value))),
        }
    };
    report.checked.findings.iter().map(alert).collect()
}

pub(super) fn message(report: &Report, quotes: &Quotes, finding: &Finding) -> String {
    let scores =
        words::scores(report, finding).map_or(String::new(), |it| format!(" (score {it})"));
    let mut message = format!("{}{scores}: {}.", finding.title, words::reasons(finding).join("; "));
    for (lead, detail) in words::details(report, quotes, finding) {
        message += &match lead.split_at_checked(1) {
            Some((first, rest)) => format!(" {}{rest}: {detail}.", first.to_uppercase()),
            None => format!(" {detail}."),
        };
    }
    if let Some(errors) = report.checked.file(&finding.path).and_then(|(it, _)| it.facts.errors) {
        message += &format!(" There is a syntax error at {errors}.");
    }
    message
}
