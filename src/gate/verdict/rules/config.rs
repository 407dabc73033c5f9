//! The change relaxes the settings by which later changes are judged.

use super::{Context, Finding, Rule, RuleInfo};
use crate::analysis::flow::Place;
use crate::analysis::settle::Sort;
use crate::code::source::CONFIG_FILE;
use crate::config::Relaxation;
use crate::gate::verdict::Concern;
use crate::support::wording::counted;

pub(super) static RULE: Rule = Rule {
    sought: "relaxed setting",
    sort: Sort::Config,
    tally: |all| format!("{} of {CONFIG_FILE} relaxed", counted(all.len(), "setting")),
    kinds: || vec![&RELAXED],
    check,
};

static RELAXED: RuleInfo = RuleInfo {
    id: "riskrank/config",
    name: "GateRelaxed",
    summary: "The change relaxes riskrank's settings",
    description: "Once it is merged, the gate will read less code, or let more changes through.",
    help: "Have whoever answers for the gate review the new settings, and accept the change.",
};

fn check(context: &Context) -> Vec<Finding> {
    let (text, relaxations) = &context.change.relaxed_config;
    let finding = |Relaxation { key, effect, value }: &Relaxation| {
        let line = (1..).zip(text.lines()).find(|(_, line)| line.trim_start().starts_with(key));
        let place = Place { path: CONFIG_FILE.into(), line: line.map_or(1, |it| it.0) };
        let (message, next) =
            (format!("the change {effect}"), "have the new settings reviewed".into());
        let finding = Finding::new(&RELAXED, Concern::Added, "Gate relaxed", place, message, next);
        Finding { identity: format!("{key} {value}"), ..finding }
    };
    relaxations.iter().map(finding).collect()
}
