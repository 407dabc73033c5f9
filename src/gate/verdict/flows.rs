//! Which flows of the head have no counterpart in the base.

use super::counterparts::Counterparts;
use super::spots::{Spot, Spots};
use crate::analysis::flow::{Action, Flow, Place};

/// A flow is the base's if it passes the same calls, or if those calls are gone and it takes the
/// same input to one of the same name. A call that stands, mended, accounts for no other.
pub(super) fn new_flows<'f>(flows: [&'f [Flow]; 2], spots: &Spots<'f>) -> Vec<&'f Flow> {
    let spot = |side, place: &'f Place| {
        if side == 0 { spots.in_base(place) } else { spots.in_head(place) }
    };
    let calls = |side, it: &'f Flow| (spot(side, &it.via), spot(side, &it.sink().place));
    let function = |side, it: &'f Flow| {
        (if side == 0 { spots.path(&it.via.path) } else { &it.via.path }, &it.function)
    };
    // How often the base's two calls are written at their spots, before and after.
    let mentions = |old: &'f Flow| {
        let (via, sink) = calls(0, old);
        [spots.mentions(via, handing_call(old)), spots.mentions(sink, &old.sink().name)]
    };
    let is_edited_in_place = |old: &'f Flow, new: &'f Flow| {
        old.wording == new.wording || mentions(old).iter().all(|[before, after]| after <= before)
    };
    let has_moved = |old: &'f Flow, new: &'f Flow| {
        let [via_is_gone, sink_is_gone] =
            mentions(old).map(|[before, after]| after < before.max(1));
        let ((old_via, old_sink), (via, sink)) = (calls(0, old), calls(1, new));
        let has_same_source = spot(0, &old.source().place) == spot(1, &new.source().place);
        let is_sink_kept = old_sink == sink && matches!(sink, Spot::Kept(..));
        (via_is_gone || old_via == via || has_same_source && is_sink_kept)
            && (sink_is_gone || is_sink_kept)
            && old.sink().name == new.sink().name
    };

    let mut all = Counterparts::of(flows);
    // A surer flow accounts for a less sure one, but first for its like.
    for is_strict in [true, false] {
        let suits = |old: &Flow, new: &Flow| match is_strict {
            true => old.certainty() == new.certainty(),
            false => old.certainty() <= new.certainty(),
        };
        all.pair_if(|side, it| Some((it.kind, calls(side, it), it.input(), it.wording)), suits);
        let words = |it: &'f Flow| (it.kind, it.input(), &it.sink().name, it.wording);
        let is_same_call = |old: &'f Flow, new: &'f Flow| {
            let is_other_sink = old.via != old.sink().place
                && !has_moved(old, new)
                && calls(0, old).1 != calls(1, new).1;
            suits(old, new) && !is_other_sink
        };
        all.pair_if(|side, it| Some((words(it), function(side, it))), is_same_call);
        let in_place = |old, new| suits(old, new) && is_edited_in_place(old, new);
        all.pair_if(|side, it| Some((it.kind, calls(side, it), it.input())), in_place);
        let moved = |old, new| suits(old, new) && has_moved(old, new);
        all.pair_if(|_, it| Some(words(it)), moved);
        all.pair_if(|side, it| Some((it.kind, calls(side, it))), in_place);
        all.pair_if(|_, it| Some((it.kind, it.input())), moved);
    }
    let [_, new] = all.lone;
    new
}

/// The name of the call that hands the input over.
fn handing_call(flow: &Flow) -> &str {
    let passed = flow.steps.iter().find(|it| it.action == Action::Passed && it.place == flow.via);
    &passed.unwrap_or(flow.sink()).name
}
