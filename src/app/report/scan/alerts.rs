//! A ranking as alerts, for SARIF and GitLab.

use serde_json::{Map, json};

use super::Report;
use crate::analysis::metrics::Level;
use crate::app::report::alert::{Alert, Severity};
use crate::app::report::phrases;
use crate::code::lang::Span;
use crate::gate::verdict::RuleInfo;
use crate::scoring::model::Tier;
use crate::scoring::rank::Ranked;

const fn rule_for(id: &'static str, name: &'static str, summary: &'static str) -> RuleInfo {
    RuleInfo {
        id,
        name,
        summary,
        description: "This code resembles code that later needed a security fix in other projects. \
            The score is the share of those projects' code that looked less risky. It is a place to \
            read, not a detected flaw.",
        help: "Read the lines that the message names, with its weaknesses in mind. \
            `riskrank explain FILE` shows every reason with its source lines.",
    }
}

static RULES: [RuleInfo; 3] = [
    rule_for("riskrank/file", "FileToReadFirst", "A file to read first in a security review"),
    rule_for("riskrank/class", "ClassToReadFirst", "A class to read first in a security review"),
    rule_for(
        "riskrank/function",
        "FunctionToReadFirst",
        "A function to read first in a security review",
    ),
];

pub(super) fn rule(level: Level) -> &'static RuleInfo {
    &RULES[level as usize]
}

pub(super) fn of(report: &Report) -> Vec<Alert> {
    let alert = |result: &Ranked| {
        let cwes: Vec<_> = result.weaknesses.iter().map(|family| phrases::cwe(family)).collect();
        let properties = [
            ("rank", json!(result.rank)),
            ("score", json!(result.candidate.score)),
            ("times_average", json!(result.candidate.times_average)),
            ("tier", json!(result.tier())),
            ("cwes", json!(cwes)),
        ];
        Alert {
            trail: Vec::new(),
            dismissal: None,
            rule: rule(report.level),
            severity: if result.tier() == Tier::High { Severity::Warning } else { Severity::Note },
            path: result.path.into(),
            span: start_of_reading(report.level, result),
            message: message(report.level, result),
            identity: result.name.clone().unwrap_or_default(),
            properties: Map::from_iter(properties.map(|(key, value)| (key.into(), value))),
        }
    };
    report.results.iter().map(alert).collect()
}

/// For a file or a class: the line of its first sure flow, or else its riskiest function.
fn start_of_reading(level: Level, result: &Ranked) -> Span {
    let whole = result.candidate.span;
    if level == Level::Function {
        return whole;
    }
    let mut sure = result.flows.iter().filter(|flow| flow.is_sure);
    let flow =
        sure.find_map(|flow| result.line_of(flow)).map(|line| Span { start: line, end: line });
    let function = result.hotspots.first().map(|hotspot| hotspot.part.span);
    flow.or(function).unwrap_or(Span { end: whole.start, ..whole })
}

fn message(level: Level, result: &Ranked) -> String {
    let subject = result.name.clone().unwrap_or_else(|| format!("This {}", level.noun()));
    let (score, tier) = (result.candidate.score, result.tier().name());
    let mut message =
        format!("{subject} has {tier} risk (score {score:.1}): {}.", super::reasons(result));
    let more = [
        ("Start at", super::hotspots(result)),
        ("Look for", phrases::weaknesses(&result.weaknesses)),
        ("There is a", super::syntax_note(result).unwrap_or_default()),
    ];
    for (lead, detail) in more.iter().filter(|(_, detail)| !detail.is_empty()) {
        message += &format!(" {lead} {detail}.");
    }
    message
}
