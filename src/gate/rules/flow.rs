//! The change brings a flow of request input to a dangerous call.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::{Context, Finding, Rule, RuleInfo};
use crate::config::RuleName;
use crate::flow::{self, Bound, Certainty, Flow, Kind, Place, Unfollowed};
use crate::gate::Concern;
use crate::lang::Span;

pub(super) static RULE: Rule =
    Rule { name: RuleName::Flow, kinds: || KINDS.iter().chain([&UNFOLLOWED]).collect(), check };

static KINDS: LazyLock<[RuleInfo; Kind::ALL.len()]> = LazyLock::new(|| {
    Kind::ALL.map(|kind| RuleInfo {
        id: format!("riskrank/flow/{}", kind.name()).leak(),
        name: format!("FlowTo{kind:?}").leak(),
        summary: format!("Request input reaches {}", kind.sink()).leak(),
        description: format!(
            "The code takes a value from the request to {}, the pattern of {} ({}). \
            The steps show the way. Whether it can be exploited takes a person to say.",
            kind.sink(),
            kind.weakness(),
            kind.cwe()
        )
        .leak(),
        help: format!("Read the steps. If nothing on the way defends, {}.", kind.remedy()).leak(),
    })
});

pub(crate) fn flow_rule(kind: Kind) -> &'static RuleInfo {
    &KINDS[kind as usize]
}

static UNFOLLOWED: RuleInfo = RuleInfo {
    id: "riskrank/flow/unfollowed",
    name: "UnfollowedCode",
    summary: "Request input could not be followed through the changed code",
    description: "The analysis of flows reached one of its limits here, so it may have missed a flow.",
    help: "Split or flatten the function, or have it read for security and accept the change.",
};

fn check(context: &Context) -> Vec<Finding> {
    let new = flow::new_flows(context.linker);
    // One finding for each dangerous call is enough, however many inputs reach it.
    let mut seen = HashSet::default();
    let flows = new
        .all
        .into_iter()
        .filter(|it| seen.insert((it.via.clone(), it.kind, it.sink().place.clone())));
    let unfollowed =
        new.unfollowed.into_iter().filter(|it| context.asked_file(&it.place.path).is_some());
    flows.filter_map(|flow| of_flow(context, flow)).chain(unfollowed.map(of_unfollowed)).collect()
}

fn of_flow(context: &Context, flow: Flow) -> Option<Finding> {
    let places =
        || std::iter::once(&flow.via).chain(flow.steps.iter().rev().map(|step| &step.place));
    let is_written = |place: &&Place| {
        let line = Span { start: place.line, end: place.line };
        context
            .asked_file(&place.path)
            .is_some_and(|file| file.changed_lines().iter().any(|it| it.overlaps(line)))
    };
    // A change can bring a flow without lying on it, as when it alters which function a name means.
    let answers_for_all = context.change.files.iter().all(|file| file.is_asked);
    let in_asked_file = || places().find(|place| context.asked_file(&place.path).is_some());
    let place = places()
        .find(is_written)
        .or_else(in_asked_file)
        .or(answers_for_all.then_some(&flow.via))?
        .clone();

    let certainty = flow.certainty();
    let (concern, title) = match certainty {
        Certainty::Sure => (Concern::Added, "New flow of request input"),
        Certainty::Possible => (Concern::Touched, "Possible new flow of request input"),
        Certainty::Stored => (Concern::Touched, "Possible new flow of stored data"),
    };
    let (kind, sink) = (flow.kind, &flow.sink().place);
    let message = format!(
        "{} now {} {} at {}:{} ({}, {})",
        certainty.source(),
        certainty.verb(),
        kind.sink(),
        crate::source::name_of(&sink.path),
        sink.line,
        kind.weakness(),
        kind.cwe()
    );
    let finding =
        Finding::new(flow_rule(kind), concern, title, place, message, kind.remedy().into());
    Some(Finding { flow: Some(flow), ..finding })
}

/// A gate that could not check must not pass. The other bounds drop only flows beside known ones.
fn of_unfollowed(Unfollowed { place, bound }: Unfollowed) -> Finding {
    let concern = if matches!(bound, Bound::Depth | Bound::Steps) {
        Concern::Added
    } else {
        Concern::Touched
    };
    let message = format!("input was not followed all the way, since {bound}");
    Finding::new(
        &UNFOLLOWED,
        concern,
        "Not fully checked",
        place,
        message,
        "simplify it, or have it read for security".into(),
    )
}
