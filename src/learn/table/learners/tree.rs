//! Classification trees: exact Gini splits, cost-complexity pruning, and forests of them.

use std::ops::Range;

use fastrand::Rng;
use rayon::prelude::*;

use super::ranks::{Ranks, partition};
use crate::learn::table::sample::Sample;
use crate::model::table::classifier::{Node, Tree, normalised};

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(super) depth: usize,
    /// The least weight of a leaf.
    pub(super) leaf: f64,
    /// The impurity that a leaf must remove to stay, as a share of the whole sample's weight.
    pub(super) alpha: f64,
}

impl Shape {
    pub(crate) const FULL: Self = Self { depth: usize::MAX, leaf: 1.0, alpha: 0.0 };
}

pub(crate) struct Grown {
    pub(crate) tree: Tree,
    /// Each column's share of the impurity removed.
    pub(crate) importance: Vec<f64>,
}

/// A sample made ready for growing many trees.
pub(crate) struct Nursery<'a> {
    sample: &'a Sample,
    columns: Vec<Ranks>,
}

#[derive(Clone, Copy)]
struct Entry {
    row: u32,
    class: u32,
    weight: f64,
}

/// A node of a tree that is not yet pruned.
struct Draft {
    entries: Range<usize>,
    depth: usize,
    class_weights: Vec<f64>,
    /// Gini impurity times weight.
    impurity: f64,
    split: Option<Split>,
}

#[derive(Clone, Copy)]
struct Split {
    column: usize,
    threshold: f64,
    /// The draft of the rows up to the threshold. That of the others follows it.
    left: usize,
}

impl<'a> Nursery<'a> {
    pub(crate) fn new(sample: &'a Sample) -> Self {
        Self { sample, columns: sample.columns.iter().map(|column| Ranks::of(column)).collect() }
    }

    /// One tree that may split on any of `columns`.
    pub(crate) fn tree(&self, columns: &[usize], shape: Shape, seed: u64) -> Grown {
        self.grow(
            &self.sample.weights,
            columns.to_vec(),
            columns.len(),
            shape,
            Rng::with_seed(seed),
        )
    }

    /// Trees on bootstrap samples, each split chosen among the square root of the columns.
    pub(crate) fn forest(&self, trees: usize, shape: Shape, seed: u64) -> Vec<Grown> {
        let copies = |(row, &weight): (usize, &f64)| std::iter::repeat_n(row, weight as usize);
        let urn: Vec<_> = self.sample.weights.iter().enumerate().flat_map(copies).collect();
        let mut rng = Rng::with_seed(seed);
        let rngs: Vec<_> = (0..trees).map(|_| rng.fork()).collect();
        let grow = |mut rng: Rng| {
            let mut weights = vec![0.0; self.sample.len()];
            (0..urn.len()).for_each(|_| weights[urn[rng.u32(..urn.len() as u32) as usize]] += 1.0);
            let width = self.columns.len();
            self.grow(&weights, (0..width).collect(), width.isqrt(), shape, rng)
        };
        rngs.into_par_iter().map(grow).collect()
    }

    /// Each split is the best of `tries` of the columns, drawn at random.
    fn grow(
        &self,
        weights: &[f64],
        mut columns: Vec<usize>,
        tries: usize,
        shape: Shape,
        mut rng: Rng,
    ) -> Grown {
        let rows = (0..).zip(&self.sample.labels).zip(weights).filter(|(_, weight)| **weight > 0.0);
        let mut entries: Vec<_> = rows
            .map(|((row, &class), &weight)| Entry { row, class: class as u32, weight })
            .collect();
        let leaf_cost = shape.alpha * weights.iter().sum::<f64>();
        let mut drafts = vec![self.draft(&entries, 0..entries.len(), 0)];
        let mut search = Search { least: shape.leaf, ..Search::default() };
        for at in 0.. {
            let Some(node) = drafts.get(at) else { break };
            // A node with less impurity than a leaf costs would be pruned, whatever grew below it.
            if node.depth >= shape.depth || node.impurity <= leaf_cost + 1e-9 {
                continue;
            }
            let (range, depth) = (node.entries.clone(), node.depth + 1);
            let own = &mut entries[range.clone()];
            rng.shuffle(&mut columns);
            let cuts = columns.iter().filter_map(|&column| {
                Some((column, search.best_cut(&self.columns[column], own, &node.class_weights)?))
            });
            let best = cuts.take(tries).max_by(|(_, a), (_, b)| a.purity.total_cmp(&b.purity));
            let Some((column, cut)) = best else { continue };
            let ranks = &self.columns[column];
            let middle =
                range.start + partition(own, |entry| ranks.of_row[entry.row as usize] <= cut.below);
            let threshold = ranks.between(cut.below, cut.above);
            drafts[at].split = Some(Split { column, threshold, left: drafts.len() });
            drafts.extend(
                [range.start..middle, middle..range.end]
                    .map(|half| self.draft(&entries, half, depth)),
            );
        }
        prune(&mut drafts, leaf_cost);
        self.finish(&drafts)
    }

    fn draft(&self, all: &[Entry], entries: Range<usize>, depth: usize) -> Draft {
        let mut class_weights = vec![0.0; self.sample.classes];
        all[entries.clone()]
            .iter()
            .for_each(|entry| class_weights[entry.class as usize] += entry.weight);
        let (weight, squares) = sums(&class_weights);
        Draft { entries, depth, class_weights, impurity: weight - squares / weight, split: None }
    }

    fn finish(&self, drafts: &[Draft]) -> Grown {
        let (mut tree, mut importance) = (Tree::default(), vec![0.0; self.columns.len()]);
        let mut order = vec![0];
        while let Some(draft) = order.get(tree.nodes.len()).map(|&at| &drafts[at]) {
            if let Some(Split { column, threshold, left }) = draft.split {
                importance[column] +=
                    draft.impurity - drafts[left].impurity - drafts[left + 1].impurity;
                tree.nodes.push(Node::Split {
                    column: column as u32,
                    threshold,
                    left: order.len() as u32,
                });
                order.extend([left, left + 1]);
            } else {
                tree.nodes.push(Node::Leaf(tree.values.len() as u32));
                let (weight, _) = sums(&draft.class_weights);
                tree.values.extend(draft.class_weights.iter().map(|own| (own / weight) as f32));
            }
        }
        Grown { tree, importance: normalised(importance) }
    }
}

/// Keeps the subtree with the least impurity plus `leaf_cost` for each leaf.
fn prune(drafts: &mut [Draft], leaf_cost: f64) {
    let mut costs = vec![0.0; drafts.len()];
    for (at, draft) in drafts.iter_mut().enumerate().rev() {
        costs[at] = draft.impurity + leaf_cost;
        match draft.split.map(|Split { left, .. }| costs[left] + costs[left + 1]) {
            Some(below) if below < costs[at] => costs[at] = below,
            _ => draft.split = None,
        }
    }
}

/// The sum, and the sum of squares.
fn sums(weights: &[f64]) -> (f64, f64) {
    (weights.iter().sum(), weights.iter().map(|weight| weight * weight).sum())
}

/// A cut between two ranks.
#[derive(Clone, Copy)]
struct Cut {
    below: u32,
    above: u32,
    purity: f64,
}

/// Buffers that the search for a cut reuses.
#[derive(Default)]
struct Search {
    /// The least weight on either side.
    least: f64,
    histogram: Vec<f64>,
    keys: Vec<u64>,
    left: Vec<f64>,
}

impl Search {
    fn best_cut(&mut self, ranks: &Ranks, entries: &[Entry], totals: &[f64]) -> Option<Cut> {
        let classes = totals.len();
        self.left.clear();
        self.left.resize(classes, 0.0);
        let rank = |entry: &Entry| ranks.of_row[entry.row as usize];
        // Counting is faster than sorting, until a node has far fewer rows than the column has values.
        if ranks.values.len() * classes <= entries.len() * 8 {
            self.histogram.clear();
            self.histogram.resize(ranks.values.len() * classes, 0.0);
            for entry in entries {
                self.histogram[rank(entry) as usize * classes + entry.class as usize] +=
                    entry.weight;
            }
            let filled = (0..).zip(&self.histogram).filter(|(_, weight)| **weight > 0.0);
            let classes = classes as u32;
            let ordered =
                filled.map(|(at, &weight): (u32, _)| (at / classes, at % classes, weight));
            sweep(ordered, &mut self.left, totals, self.least)
        } else {
            self.keys.clear();
            self.keys
                .extend((0..).zip(entries).map(|(at, entry)| u64::from(rank(entry)) << 32 | at));
            self.keys.sort_unstable();
            let ordered = self.keys.iter().map(|&key| {
                let entry = entries[key as u32 as usize];
                ((key >> 32) as u32, entry.class, entry.weight)
            });
            sweep(ordered, &mut self.left, totals, self.least)
        }
    }
}

/// Moves (rank, class, weight) from right to left in rank order, and keeps the purest cut.
fn sweep(
    ordered: impl Iterator<Item = (u32, u32, f64)>,
    left: &mut [f64],
    totals: &[f64],
    least: f64,
) -> Option<Cut> {
    let (mut left_weight, mut left_squares) = (0.0, 0.0);
    let (mut right_weight, mut right_squares) = sums(totals);
    let (mut best, mut below) = (None::<Cut>, 0);
    for (above, class, weight) in ordered {
        if above != below && left_weight >= least && right_weight >= least {
            let purity = left_squares / left_weight + right_squares / right_weight;
            if best.is_none_or(|best| purity > best.purity) {
                best = Some(Cut { below, above, purity });
            }
        }
        let moved = &mut left[class as usize];
        left_squares += weight * (2.0 * *moved + weight);
        right_squares -= weight * (2.0 * (totals[class as usize] - *moved) - weight);
        *moved += weight;
        left_weight += weight;
        right_weight -= weight;
        below = above;
    }
    best
}
