//! Small boosted trees that correct a combiner's sum where signals do not simply add up.
//!
//! Each step down a tree changes the risk by a known amount, and is credited to the signal that was
//! asked about. So a risk is still exactly the sum of its reasons.

use serde::{Deserialize, Serialize};

use crate::scoring::features::{Signals, catalogue, place_of};
use crate::scoring::model::LARGEST_WEIGHT;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Trees(pub(crate) Vec<Vec<Node>>);

/// A tree's first node is its root.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Node {
    /// What arriving here adds to the risk.
    pub(crate) step: f32,
    pub(crate) split: Option<Split>,
}

/// Values up to `threshold` go to the node `left`, and the others to the one after it.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Split {
    pub(crate) signal: Signal,
    pub(crate) threshold: f32,
    pub(crate) left: u32,
}

/// A place in the catalogue. It is stored by name, as weights are.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Signal(pub(crate) usize);

impl From<Signal> for String {
    fn from(Signal(place): Signal) -> String {
        catalogue()[place].0.clone()
    }
}

impl TryFrom<String> for Signal {
    type Error = String;
    fn try_from(name: String) -> Result<Signal, String> {
        place_of(&name).map(Signal).ok_or(name)
    }
}

impl Trees {
    /// Gives each step that these signals take, with the place of the signal that decided it.
    pub(super) fn walk(&self, signals: &Signals, mut take: impl FnMut(usize, f32)) {
        for nodes in &self.0 {
            let mut node = nodes[0];
            while let Some(Split { signal: Signal(place), threshold, left }) = node.split {
                node = nodes[left as usize + usize::from(signals.0[place] > threshold)];
                take(place, node.step);
            }
        }
    }

    /// Whether every walk ends, and gives a number.
    pub(super) fn is_consistent(&self) -> bool {
        self.0.iter().all(|nodes| {
            let is_sound = |(place, node): (usize, &Node)| {
                let leads_on =
                    |it: Split| (place + 1..nodes.len() - 1).contains(&(it.left as usize));
                node.step.abs() <= LARGEST_WEIGHT && node.split.is_none_or(leads_on)
            };
            !nodes.is_empty() && nodes.iter().enumerate().all(is_sound)
        })
    }
}
