//! Gives each result the flows that pass through it, whatever the model makes of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rayon::prelude::*;

use super::Ranked;
use crate::flow::{Flow, Kind, Place};
use crate::lang::Span;
use crate::model::{Evidence, Family, Reason};

/// The flows keep their order.
pub(crate) fn add_flows<'r>(results: &mut [Ranked<'r>], flows: &'r [Flow]) {
    let mut steps = Vec::new();
    for (index, flow) in flows.iter().enumerate() {
        steps.extend(flow.steps.iter().map(|it| (&*it.place.path, it.place.line, index)));
    }
    steps.sort_unstable();
    results.par_iter_mut().for_each(|result| {
        let (path, Span { start, end }) = (result.path, result.candidate.span);
        let first = steps.partition_point(|it| (it.0, it.1) < (path, start));
        let within = steps[first..].iter().take_while(|it| (it.0, it.1) <= (path, end));
        let indices: BTreeSet<_> = within.map(|it| it.2).collect();
        result.flows = indices.into_iter().map(|index| &flows[index]).collect();
        if !result.flows.is_empty() {
            put_flows_first(result);
        }
    });
}

/// One reason for each kind and sureness, and the weakness of each kind.
fn put_flows_first(result: &mut Ranked) {
    let mut groups: BTreeMap<_, BTreeSet<u32>> = BTreeMap::new();
    for flow in &result.flows {
        groups.entry((flow.certainty(), flow.kind)).or_default().extend(result.line_of(flow));
    }
    let mut weaknesses: Vec<&Family> = Vec::new();
    for family in groups.keys().map(|&(_, kind)| family(kind)).chain(result.weaknesses.drain(..)) {
        if weaknesses.iter().all(|known| known.cwes[0] != family.cwes[0]) {
            weaknesses.push(family);
        }
    }
    result.weaknesses = weaknesses;

    let reasons = groups.into_iter().filter(|(_, lines)| !lines.is_empty());
    let reasons = reasons.map(|((certainty, kind), lines)| {
        let reason = Reason::unweighed(Evidence::Flows { kind, certainty });
        Reason { lines: Vec::from_iter(lines), ..reason }
    });
    result.reasons.retain(|reason| reason.evidence != Evidence::Nothing);
    result.reasons.splice(..0, reasons);
}

impl Ranked<'_> {
    /// Where it uses a flow's input, or else hands it over, or else has it last.
    pub(crate) fn line_of(&self, flow: &Flow) -> Option<u32> {
        let Span { start, end } = self.candidate.span;
        let is_within = |it: &&Place| it.path == self.path && (start..=end).contains(&it.line);
        let steps = flow.steps.iter().rev().map(|step| &step.place);
        [&flow.sink().place, &flow.via].into_iter().chain(steps).find(is_within).map(|it| it.line)
    }
}

fn family(kind: Kind) -> &'static Family {
    static FAMILIES: LazyLock<[Family; Kind::ALL.len()]> = LazyLock::new(|| {
        Kind::ALL.map(|kind| Family { name: kind.weakness().into(), cwes: vec![kind.cwe_number()] })
    });
    &FAMILIES[kind as usize]
}
