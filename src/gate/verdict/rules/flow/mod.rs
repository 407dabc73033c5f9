//! The change brings a flow of request input to a dangerous call.

mod unchecked;

use std::sync::LazyLock;

use unchecked::UNFOLLOWED;

use super::{Context, Finding, Rule, RuleInfo};
use crate::analysis::flow::{Certainty, Flow, Kind};
use crate::analysis::settle::Sort;
use crate::gate::verdict::Concern;
use crate::gate::verdict::flows::new_flows;
use crate::support::wording::counted;

pub(super) static RULE: Rule = Rule {
    sought: "new sure flow",
    sort: Sort::Unchecked,
    tally,
    kinds: || KINDS.iter().chain([&UNFOLLOWED]).collect(),
    check,
};

static KINDS: LazyLock<[RuleInfo; Kind::ALL.len()]> = LazyLock::new(|| {
    Kind::ALL.map(|kind| RuleInfo {
        id: format!("riskrank/flow/{}", kind.name()).leak(),
        name: format!("FlowTo{}", capitalised(kind.name())).leak(),
        summary: format!("{} reaches {}", capitalised(kind.source()), kind.sink()).leak(),
        description: format!(
            "The code takes {} to {}, the pattern of {} ({}). \
            The steps show the way. Whether it can be exploited takes a person to say.",
            kind.source(),
            kind.sink(),
            kind.weakness(),
            kind.cwe()
        )
        .leak(),
        help: format!("Read the steps. If nothing on the way defends, {}.", kind.remedy()).leak(),
    })
});

fn capitalised(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

pub(crate) fn flow_rule(kind: Kind) -> &'static RuleInfo {
    &KINDS[kind as usize]
}

fn tally(findings: &[&Finding]) -> String {
    match findings.iter().all(|it| it.flow.is_none()) {
        true => format!("{} not fully checked", counted(findings.len(), "function")),
        false if findings.iter().flat_map(|it| &it.flow).any(|it| it.kind >= Kind::Random) => {
            counted(findings.len(), "new flow")
        }
        false => format!("{} of request input", counted(findings.len(), "new flow")),
    }
}

fn check(context: &Context) -> Vec<Finding> {
    let new = new_flows(context.sides.each_ref().map(|side| &*side.flows.all), context.spots);
    new.into_iter()
        .filter_map(|flow| of_flow(context, flow))
        .chain(unchecked::check(context))
        .collect()
}

fn of_flow(context: &Context, flow: &Flow) -> Option<Finding> {
    let steps = flow.steps.iter().rev().map(|step| &step.place);
    let place = context.anchor([&flow.via].into_iter().chain(steps).cloned())?;

    let (certainty, is_of_input) = (flow.certainty(), flow.kind < Kind::Random);
    let (concern, title) = match certainty {
        Certainty::Sure if !is_of_input => (Concern::Added, "New flow"),
        Certainty::Possible if !is_of_input => (Concern::Touched, "Possible new flow"),
        Certainty::Sure => (Concern::Added, "New flow of request input"),
        Certainty::Possible => (Concern::Touched, "Possible new flow of request input"),
        Certainty::Stored => (Concern::Touched, "Possible new flow of stored data"),
    };
    let (kind, sink) = (flow.kind, &flow.sink().place);
    let message = format!(
        "{} now {} {} at {}:{} ({}, {})",
        certainty.source(kind),
        certainty.verb(),
        kind.sink(),
        crate::support::path::name_of(&sink.path),
        sink.line,
        kind.weakness(),
        kind.cwe()
    );
    let finding =
        Finding::new(flow_rule(kind), concern, title, place, message, kind.remedy().into());
    Some(Finding { flow: Some(flow.clone()), ..finding })
}
