//! Gives each result the flows that pass through it, whatever the model makes of them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Ranked;
use crate::analysis::flow::{Flow, Place};
use crate::code::lang::Span;
use crate::scoring::model::{Evidence, Family, Reason};

/// The flows keep their order.
pub(crate) fn add_flows<'r>(results: &mut [Ranked<'r>], flows: &'r [Flow]) {
    let mut steps = Vec::new();
    for (index, flow) in flows.iter().enumerate() {
        steps
            .extend(flow.steps.iter().map(|it| (&*it.place.path, it.place.line, index, it.offset)));
    }
    steps.sort_unstable();
    results.par_iter_mut().for_each(|result| {
        let (path, Span { start, end }) = (result.path, result.candidate.span);
        let first = steps.partition_point(|it| (it.0, it.1) < (path, start));
        let within = steps[first..].iter().take_while(|it| (it.0, it.1) <= (path, end));
        let indices: BTreeSet<_> =
            within.filter(|it| result.candidate.bytes.contains(it.3)).map(|it| it.2).collect();
        result.flows = indices.into_iter().map(|index| &flows[index]).collect();
        if !result.flows.is_empty() {
            put_flows_first(result);
        }
    });
}

/// One reason for each kind and sureness, and the weakness of each kind.
fn put_flows_first(result: &mut Ranked) {
    let mut groups: BTreeMap<_, Vec<&Flow>> = BTreeMap::new();
    for flow in &result.flows {
        groups.entry((flow.certainty(), flow.kind)).or_default().push(flow);
    }
    let families = groups.keys().map(|&(_, kind)| Family::of(kind));
    result.weaknesses = Family::distinct(families.chain(result.weaknesses.drain(..)));

    let reasons: Vec<_> = groups.values().map(|flows| result.reason_of(flows)).collect();
    result.reasons.retain(|reason| reason.evidence != Evidence::Nothing);
    result.reasons.splice(..0, reasons);
}

impl Ranked<'_> {
    fn holds(&self, place: &Place) -> bool {
        place.path == self.path && self.candidate.span.contains(place.line)
    }

    /// For flows of one kind and sureness that pass through it.
    pub(crate) fn reason_of(&self, flows: &[&Flow]) -> Reason {
        let (kind, certainty) = (flows[0].kind, flows[0].certainty());
        let ends_here = flows.iter().any(|flow| self.holds(&flow.sink().place));
        let lines: BTreeSet<_> = flows.iter().filter_map(|flow| self.line_of(flow)).collect();
        let reason = Reason::unweighed(Evidence::Flows { kind, certainty, ends_here });
        Reason { lines: Vec::from_iter(lines), ..reason }
    }

    /// Where it uses a flow's input, or else hands it over, or else has it last.
    pub(crate) fn line_of(&self, flow: &Flow) -> Option<u32> {
        let is_within = |it: &&Place| self.holds(it);
        let steps = flow.steps.iter().rev().map(|step| &step.place);
        [&flow.sink().place, &flow.via].into_iter().chain(steps).find(is_within).map(|it| it.line)
    }
}
