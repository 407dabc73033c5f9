//! From training rows to a model: resample, fill in, select, scale, search, fit. No step is given
//! any other row, which is what keeps test rows out of all of them.

use anyhow::Result;
use clap::ValueEnum;
use fastrand::Rng;
use rayon::prelude::*;
use serde::Serialize;

use super::arrays::pick;
use super::data::Table;
use super::folds;
use super::learners::{Grid, Learner, Settings, Stack};
use super::measures::{Confusion, auc};
use super::sample::{Resample, Sample};
use super::select::Selection;
use crate::scoring::model::table::classifier::likeliest;
use crate::scoring::model::table::{Input, TableModel, risk};

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scale {
    /// From 0 to 1 over the training rows
    MinMax,
    /// Take the values as they are
    None,
}

/// Everything about how a model is learnt, except the learner.
pub(crate) struct Recipe {
    pub(crate) resample: Resample,
    pub(crate) scale: Scale,
    pub(crate) selection: Option<Selection>,
    /// How many features selection keeps; half of them if not given.
    pub(crate) keep: Option<usize>,
    pub(crate) grid: Grid,
    pub(crate) stack: Stack,
}

/// Training rows that are ready for any learner.
pub(super) struct Prepared<'a> {
    table: &'a Table,
    recipe: &'a Recipe,
    sample: Sample,
    inputs: Vec<Input>,
    /// The table's feature behind each input.
    pub(super) features: Vec<usize>,
    seed: u64,
}

impl<'a> Prepared<'a> {
    pub(super) fn new(
        table: &'a Table,
        rows: &[usize],
        groups: &[usize],
        recipe: &'a Recipe,
        seed: u64,
    ) -> Self {
        let mut sample =
            Sample::draw(table, rows, groups, recipe.resample, &mut Rng::with_seed(seed));
        let medians = fill_in(&mut sample);
        let width = table.features.len();
        let mut features: Vec<_> = (0..width).collect();
        if let Some(selection) = recipe.selection {
            features = selection.choose(&sample, recipe.keep.unwrap_or(width / 2).max(1), seed);
            sample.columns = pick(&sample.columns, &features);
        }
        let input = |(&feature, column): (&usize, &mut Vec<f64>)| {
            let name = table.features[feature].clone();
            let mut input = Input { name, typical: medians[feature], offset: 0.0, span: 1.0 };
            if recipe.scale == Scale::MinMax {
                let lowest = column.iter().copied().fold(f64::MAX, f64::min);
                let span = column.iter().copied().fold(f64::MIN, f64::max) - lowest;
                (input.offset, input.span) = (lowest, if span > 1e-100 { span } else { 1.0 });
                column.iter_mut().for_each(|value| *value = input.prepare(*value));
            }
            input
        };
        let inputs = features.iter().zip(&mut sample.columns).map(input).collect();
        Self { table, recipe, sample, inputs, features, seed }
    }

    pub(super) fn fit(&self, learner: Learner) -> Result<(TableModel, Settings)> {
        let candidates = self.recipe.grid.candidates(learner);
        let mut settings = candidates[0];
        if candidates.len() > 1 {
            let merits = candidates.par_iter().map(|candidate| self.merit(learner, candidate));
            settings = candidates[likeliest(&merits.collect::<Result<Vec<_>>>()?)];
        }
        let classifier = learner.fit(&self.sample, &settings, &self.recipe.stack, self.seed)?;
        let (inputs, classes) = (self.inputs.clone(), self.table.classes.clone());
        Ok((TableModel { inputs, classes, classifier }, settings))
    }

    /// Summed over three inner folds: the AUC, or with more than two classes the macro recall.
    fn merit(&self, learner: Learner, settings: &Settings) -> Result<f64> {
        let sample = &self.sample;
        let merit = |fold: &folds::Fold| {
            let classifier = learner.fit(
                &sample.subset(&fold.train),
                settings,
                &self.recipe.stack,
                self.seed,
            )?;
            let (mut confusion, mut scored) = (Confusion::new(sample.classes), Vec::new());
            for &row in &fold.test {
                let chances = classifier.predict(&sample.row(row), sample.classes);
                confusion.add(sample.labels[row], likeliest(&chances), 1);
                scored.push((risk(&chances), sample.labels[row] != 0));
            }
            Ok(if sample.classes == 2 {
                auc(scored).unwrap_or(0.5)
            } else {
                confusion.macro_average().recall
            })
        };
        folds::inner(sample, 3, self.seed).iter().map(merit).sum()
    }
}

/// Replaces missing values by their column's median, and returns the medians.
pub(super) fn fill_in(sample: &mut Sample) -> Vec<f64> {
    let fill = |column: &mut Vec<f64>| {
        let mut known = column.clone();
        known.retain(|value| !value.is_nan());
        let median = match known.len() {
            0 => 0.0,
            count => *known.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        };
        column.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = median);
        median
    };
    sample.columns.iter_mut().map(fill).collect()
}
