//! The verdict as findings, for SARIF, GitLab and annotations.

use serde_json::{Map, json};

use super::{Report, words};
use crate::gate::{Concern, Flagged};
use crate::lang::Span;
use crate::report::finding::{Finding, Rule, Severity};

pub(super) static RULES: [&Rule; 2] = [
    &Rule {
        id: "riskrank/added",
        name: "NewHighRiskCode",
        summary: "The change brings new high-risk code",
        description: "The file is new or clearly riskier than it was, and resembles code that later \
            needed a security fix in other projects. It is a place to read, not a detected flaw.",
        help: "Have the changed lines read for security. Then mend them, or accept the change. \
            `riskrank explain FILE` shows every reason with its source lines.",
    },
    &Rule {
        id: "riskrank/touched",
        name: "ChangeToHighRiskCode",
        summary: "A change to high-risk code is worth a security review",
        description: "The file resembles code that later needed a security fix in other projects. \
            The change does not clearly add to its risk. It is a place to read, not a detected flaw.",
        help: "Read the changed lines with the named weaknesses in mind. \
            `riskrank explain FILE` shows every reason with its source lines.",
    },
];

pub(super) fn of(report: &Report) -> Vec<Finding> {
    let finding = |flagged: &Flagged| {
        let judged = flagged.judged;
        let properties = [
            ("score", json!(judged.score)),
            ("score_before", json!(judged.score_before)),
            ("factor", json!(judged.factor)),
            ("blocking", json!(report.is_blocking(flagged))),
        ];
        let is_grave = flagged.concern == Concern::Added || report.is_blocking(flagged);
        Finding {
            rule: RULES[flagged.concern as usize],
            severity: if is_grave { Severity::Warning } else { Severity::Note },
            path: judged.file.path.clone(),
            // GitHub shows an alert only if every line of it is in the diff.
            span: Span { start: flagged.line, end: flagged.line },
            message: message(report, flagged),
            identity: String::new(),
            properties: Map::from_iter(properties.map(|(key, value)| (key.into(), value))),
        }
    };
    report.flagged.iter().map(finding).collect()
}

pub(super) fn message(report: &Report, flagged: &Flagged) -> String {
    let (title, scores) = (words::title(flagged.concern), words::scores(flagged.judged));
    let mut message = format!("{title} (score {scores}): {}.", flagged.reasons.join("; "));
    for (lead, detail) in words::details(report, flagged) {
        message += &format!(" {}{}: {detail}.", lead[..1].to_uppercase(), &lead[1..]);
    }
    if let Some(errors) = flagged.judged.file.facts.errors {
        message += &format!(" There is a syntax error at line {}.", errors.first_line);
    }
    message
}
