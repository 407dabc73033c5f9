//! Fits the trees that correct a linear combiner, on the same lists and the same loss.

use super::fit::List;
use crate::lab::boosting::{Binned, Gradient, Growth};
use crate::lab::minimise::dot;
use crate::scoring::model::ranker::trees::{Node, Signal, Split, Trees};
use crate::scoring::model::table::classifier::{
    Tree, {self},
};

const TREES: usize = 200;
const GROWTH: Growth = Growth { depth: 3, rate: 0.07, penalty: 20.0, least_leaf_curvature: 8.0 };
const BINS: usize = 31;
/// The share of the signals that one tree may ask about. Many say nearly the same.
const SIGNAL_SHARE: f32 = 0.3;

/// `penalties` are those of the linear `weights`. A signal whose weight was held at zero is unused.
pub(super) fn fit(lists: &[List], weights: &[f32], penalties: &[f32], seed: u64) -> Trees {
    let rows = || lists.iter().flat_map(List::rows);
    let mut risks: Vec<_> = rows().map(|row| dot(row, weights)).collect();
    let signals: Vec<_> = (0..weights.len()).filter(|&it| penalties[it].is_finite()).collect();
    let mut table = vec![vec![0.0; risks.len()]; signals.len()];
    for (place, row) in rows().enumerate() {
        for &(signal, value) in row {
            let Ok(column) = signals.binary_search(&(signal as usize)) else { continue };
            table[column][place] = value.into();
        }
    }
    let (binned, mut random) = (Binned::new(&table, BINS), fastrand::Rng::with_seed(seed));
    let mut gradients: Vec<Gradient> = Vec::new();
    let round = |_| {
        gradients.clear();
        for list in lists {
            let own = &risks[gradients.len()..][..list.len()];
            gradients.extend(list.gradients(own));
        }
        let allowed: Vec<_> = signals.iter().map(|_| random.f32() < SIGNAL_SHARE).collect();
        let at_leaf =
            |rows: &[u32], value| rows.iter().for_each(|&row| risks[row as usize] += value);
        let (tree, values) = binned.grow(&gradients, &GROWTH, |column| allowed[column], at_leaf);
        as_steps(&tree, &values, &signals)
    };
    Trees((0..TREES).map(round).filter(|nodes| nodes.len() > 1).collect())
}

/// The root's value is left out: within a list the slopes cancel, so it is zero.
fn as_steps(tree: &Tree, values: &[f32], signals: &[usize]) -> Vec<Node> {
    let mut nodes = vec![Node { step: 0.0, split: None }; tree.nodes.len()];
    for (place, node) in tree.nodes.iter().enumerate() {
        let &classifier::Node::Split { column, threshold, left } = node else { continue };
        let signal = Signal(signals[column as usize]);
        nodes[place].split = Some(Split { signal, threshold: threshold as f32, left });
        for child in [left as usize, left as usize + 1] {
            nodes[child].step = values[child] - values[place];
        }
    }
    nodes
}

#[test]
fn trees_learn_what_no_sum_can() {
    use crate::scoring::features::Signals;
    use crate::scoring::model::ranker::Combiner;

    // Fixes fall on middling values of the first signal.
    let list = |_| {
        let mut list = List::new(0, 25.0, 1);
        for value in [-1.0, 0.0, 1.0] {
            list.push([(0, value)].into_iter(), f32::from(value == 0.0), 1.0);
        }
        list
    };
    let trees = fit(&Vec::from_iter((0..50).map(list)), &[0.0], &[1.0], 1);
    let combiner = Combiner { trees, ..Combiner::default() };
    let [low, middle, high] = [-1.0, 0.0, 1.0].map(|value| {
        let mut signals = Signals::default();
        signals.0[0] = value;
        combiner.file_risk(&signals)
    });
    assert!(middle > low.max(high) + 1.0, "{low} {middle} {high}");
}
