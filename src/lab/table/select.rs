//! Chooses columns from a training sample.

use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;

use super::arrays::{highest_first, pick};
use super::folds;
use super::learners::tree::{DEEP, Grown, classifier, forest, tree};
use super::measures::Confusion;
use super::sample::Sample;
use crate::scoring::model::table::classifier::{likeliest, normalised};

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Selection {
    /// Sequential forward selection: add the feature that gives a decision tree the best precision
    #[value(alias = "sfs")]
    Forward,
    /// Recursive elimination: drop the feature that a decision tree uses least
    #[value(alias = "rfe")]
    Eliminate,
    /// The features that a random forest uses most
    Importance,
}

impl Selection {
    /// The places of `count` columns, ascending.
    pub(super) fn choose(self, sample: &Sample, count: usize, seed: u64) -> Vec<usize> {
        let mut chosen = match self {
            Self::Forward => forward(sample, count, seed),
            Self::Eliminate => eliminate(sample, count, seed),
            Self::Importance => highest_first(&importance(sample, seed)),
        };
        chosen.truncate(count);
        chosen.sort_unstable();
        chosen
    }
}

/// Each column's share of the impurity that a random forest removes.
pub(super) fn importance(sample: &Sample, seed: u64) -> Vec<f64> {
    total_importance(&forest(sample, 100, DEEP, 1, seed), sample.columns.len())
}

fn total_importance(trees: &[Grown], width: usize) -> Vec<f64> {
    normalised((0..width).map(|at| trees.iter().map(|tree| tree.importance[at]).sum()).collect())
}

fn eliminate(sample: &Sample, count: usize, seed: u64) -> Vec<usize> {
    let mut kept: Vec<_> = (0..sample.columns.len()).collect();
    while kept.len() > count {
        let tree = tree(&sample.with_columns(pick(&sample.columns, &kept)), DEEP, 0.0, seed);
        kept = pick(&kept, &highest_first(&total_importance(tree.as_slice(), kept.len())));
        kept.pop();
    }
    kept
}

fn forward(sample: &Sample, count: usize, seed: u64) -> Vec<usize> {
    let folds = folds::inner(sample, 5, seed);
    let precision = |columns: &[usize]| {
        let sample = sample.with_columns(pick(&sample.columns, columns));
        let mut confusion = Confusion::new(sample.classes);
        for fold in &folds {
            let tree = classifier(tree(&sample.subset(&fold.train), DEEP, 0.0, seed));
            for &row in &fold.test {
                let verdict = likeliest(&tree.predict(&sample.row(row), sample.classes));
                confusion.add(sample.labels[row], verdict, sample.weights[row] as u64);
            }
        }
        if sample.classes == 2 {
            confusion.binary().precision
        } else {
            confusion.macro_average().precision
        }
    };
    let (mut chosen, mut rest) = (Vec::new(), (0..sample.columns.len()).collect::<Vec<_>>());
    while chosen.len() < count && !rest.is_empty() {
        let with = |&column: &usize| precision(&[&chosen, &[column][..]].concat());
        let precisions: Vec<_> = rest.par_iter().map(with).collect();
        chosen.push(rest.remove(likeliest(&precisions)));
    }
    chosen
}
