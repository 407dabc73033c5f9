//! Decision trees and random forests, grown by smartcore, then pruned and stored in our format.
//!
//! Only smartcore's regression trees take weights, so they are fitted to a number for each class.
//! With two classes they then split exactly as Gini impurity would. With more, the numbers are a
//! random order of the classes, and each node's shares and impurity are counted afterwards.

use fastrand::Rng;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smartcore::ensemble::random_forest_regressor::{
    RandomForestRegressor, RandomForestRegressorParameters,
};
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_regressor::{
    DecisionTreeRegressor, DecisionTreeRegressorParameters,
};

use crate::lab::table::sample::Sample;
use crate::scoring::model::table::classifier::{Classifier, Node, Tree, dot, normalised};

/// smartcore grows a forest on one thread, so a forest is joined from several of this size.
const BATCH: usize = 25;
/// How many orders of the classes a pruned tree is chosen among.
const ORDERS: u64 = 8;
/// The depth of the trees that choose features.
pub(crate) const DEEP: usize = 100;

pub(crate) struct Grown {
    pub(crate) tree: Tree,
    /// The impurity that each column's splits remove.
    pub(crate) importance: Vec<f64>,
    /// All the impurity that it removes, less the cost of its leaves.
    worth: f64,
}

/// A node as smartcore serialises it, which is the only way to read it. Cargo.toml pins the version.
#[derive(Deserialize)]
struct RawNode {
    mean: f64,
    column: usize,
    threshold: Option<f64>,
    /// The squared error that the split removes.
    gain: Option<f64>,
    left: Option<usize>,
    right: Option<usize>,
}

impl RawNode {
    fn children(&self) -> Option<(usize, usize)> {
        self.left.zip(self.right)
    }
}

/// The nodes, then the parameters, the depth and the weight.
type RawTree = (Vec<RawNode>, Option<(Option<u16>, usize, usize, Option<u64>, u32)>, u16, f64);

/// None if the sample is empty, which smartcore refuses.
fn fitted<Model: Serialize, Raw: DeserializeOwned>(
    sample: &Sample,
    seed: u64,
    fit: impl FnOnce(&DenseMatrix<f64>, &Vec<f64>) -> Result<Model, Failed>,
) -> Option<Raw> {
    let mut numbers: Vec<_> = (0..sample.classes).collect();
    if sample.classes > 2 {
        Rng::with_seed(seed).shuffle(&mut numbers);
    }
    let x = DenseMatrix::new(sample.len(), sample.columns.len(), sample.columns.concat(), true);
    let y = sample.labels.iter().map(|&label| numbers[label] as f64).collect();
    let bytes = postcard::to_stdvec(&x.and_then(|x| fit(&x, &y)).ok()?);
    bytes.and_then(|it| postcard::from_bytes(&it)).expect("the pinned smartcore has this layout")
}

/// `alpha` is the impurity that a leaf must remove to stay, as a share of the sample's weight.
pub(crate) fn tree(sample: &Sample, depth: usize, alpha: f64, seed: u64) -> Option<Grown> {
    // smartcore counts the root as a level.
    let max_depth = Some(depth as u16 + 1);
    let grow = |order: u64| {
        let parameters =
            DecisionTreeRegressorParameters { max_depth, seed: Some(seed), ..Default::default() };
        let (nodes, ..): RawTree = fitted(sample, seed.wrapping_add(order), |x, y| {
            DecisionTreeRegressor::fit_with_weights(x, y, &sample.weights, parameters)
        })?;
        Some(pruned(&nodes, sample, alpha))
    };
    let orders = if sample.classes > 2 && alpha > 0.0 { ORDERS } else { 1 };
    (0..orders).filter_map(grow).max_by(|a, b| a.worth.total_cmp(&b.worth))
}

/// Trees on bootstrap samples, each split chosen among the square root of the columns.
pub(crate) fn forest(
    sample: &Sample,
    trees: usize,
    depth: usize,
    leaf: usize,
    seed: u64,
) -> Vec<Grown> {
    let batch = |first: usize| {
        let seed = Rng::with_seed(seed).u64(..).wrapping_add(first as u64);
        let parameters = RandomForestRegressorParameters {
            max_depth: Some(depth as u16 + 1),
            min_samples_leaf: leaf,
            n_trees: BATCH.min(trees - first),
            seed,
            ..Default::default()
        };
        let raw: Option<Option<Vec<RawTree>>> = fitted(sample, seed, |x, y| {
            RandomForestRegressor::fit_with_weights(x, y, &sample.weights, parameters)
        });
        raw.flatten().into_iter().flatten().map(|(nodes, ..)| pruned(&nodes, sample, 0.0))
    };
    (0..trees).into_par_iter().step_by(BATCH).flat_map_iter(batch).collect()
}

/// Each node's weight of each class, in one run, and the Gini impurity times weight that it removes.
fn tally(nodes: &[RawNode], sample: &Sample) -> (Vec<f64>, Vec<f64>) {
    let classes = sample.classes;
    if classes == 2 {
        let gains = nodes.iter().map(|node| 2.0 * node.gain.unwrap_or(0.0));
        return (
            nodes.iter().flat_map(|node| [1.0 - node.mean, node.mean]).collect(),
            gains.collect(),
        );
    }
    let mut weights = vec![0.0; nodes.len() * classes];
    for (row, (label, weight)) in sample.labels.iter().zip(&sample.weights).enumerate() {
        let child = |&at: &usize| {
            let RawNode { column, threshold, left, right, .. } = nodes[at];
            if sample.columns[column][row] <= threshold? { left } else { right }
        };
        std::iter::successors(Some(0), child)
            .for_each(|at| weights[at * classes + label] += weight);
    }
    let purity = |own: &[f64]| dot(own, own) / own.iter().sum::<f64>();
    let purities: Vec<_> = weights.chunks(classes).map(purity).collect();
    let gain = |(node, own): (&RawNode, &f64)| {
        node.children().map_or(0.0, |(left, right)| purities[left] + purities[right] - own)
    };
    let gains = nodes.iter().zip(&purities).map(gain).collect();
    (weights, gains)
}

/// The subtree with the least impurity plus a cost for each leaf. smartcore has no pruning, and even
/// splits nodes that are pure.
fn pruned(nodes: &[RawNode], sample: &Sample, alpha: f64) -> Grown {
    let (weights, gains) = tally(nodes, sample);
    let leaf_cost = alpha * sample.weights.iter().sum::<f64>();
    // What each node's best subtree gains over a leaf. Children come after their parent.
    let mut worth = vec![0.0; nodes.len()];
    for (at, node) in nodes.iter().enumerate().rev() {
        if let Some((left, right)) = node.children() {
            worth[at] = (gains[at] - leaf_cost + worth[left] + worth[right]).max(0.0);
        }
    }
    let (mut tree, mut order) = (Tree::default(), vec![0]);
    let mut importance = vec![0.0; sample.columns.len()];
    while let Some(&at) = order.get(tree.nodes.len()) {
        let RawNode { column, threshold, .. } = nodes[at];
        if let Some(((left, right), threshold)) = nodes[at].children().zip(threshold)
            && worth[at] > 1e-9
        {
            importance[column] += gains[at];
            let (column, first) = (column as u32, order.len() as u32);
            tree.nodes.push(Node::Split { column, threshold, left: first });
            order.extend([left, right]);
        } else {
            tree.nodes.push(Node::Leaf(tree.values.len() as u32));
            let shares = normalised(weights[at * sample.classes..][..sample.classes].to_vec());
            tree.values.extend(shares.into_iter().map(|share| share as f32));
        }
    }
    Grown { tree, importance, worth: worth[0] }
}

pub(crate) fn classifier(trees: impl IntoIterator<Item = Grown>) -> Classifier {
    Classifier::Forest(trees.into_iter().map(|grown| grown.tree).collect())
}
