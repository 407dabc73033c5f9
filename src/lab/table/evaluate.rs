//! Runs a protocol: fits every learner in every fold, and scores it beside the size baseline.

use anyhow::Result;
use fastrand::Rng;
use foldhash::HashSet;
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::data::{Instance, Table};
use super::folds::Fold;
use super::importance::{
    Importance, {self},
};
use super::learners::{Learner, Settings};
use super::pipeline::{Prepared, Recipe};
use super::protocol::{Plan, Protocol, Trial};
use super::scorecard::Scorecard;
use super::test_set::{Prediction, TestSet};
use crate::scoring::model::table::classifier::likeliest;
use crate::scoring::model::table::risk;
use crate::support::output;

pub(crate) struct Experiment {
    pub(crate) table: Table,
    pub(crate) learners: Vec<Learner>,
    pub(crate) recipe: Recipe,
    pub(crate) plan: Plan,
}

/// The outcome on one set of test rows.
pub(crate) struct Test {
    pub(crate) name: String,
    /// The test rows of the first repeat, and the vulnerable ones among them.
    pub(crate) all: Exposure,
    pub(crate) vulnerable: Exposure,
    pub(crate) learners: Vec<Scorecard>,
    pub(crate) size: Option<Scorecard>,
    /// For each feature of the table, the share of the folds that used it.
    pub(crate) selected: Vec<f64>,
    pub(crate) importance: Option<Importance>,
}

/// How many test rows there are, and how many of them their model had met in training.
#[derive(Clone, Copy, Default)]
pub(crate) struct Exposure {
    pub(crate) rows: usize,
    pub(crate) same_values: usize,
    /// Unknown without a file column.
    pub(crate) same_file_name: Option<usize>,
}

struct FoldOutcome {
    features: Vec<usize>,
    /// One for each learner.
    fits: Vec<Fit>,
}

struct Fit {
    settings: Settings,
    /// One for each of the fold's test rows.
    predictions: Vec<Prediction>,
}

impl Experiment {
    pub(crate) fn run(&self) -> Result<Vec<Test>> {
        let groups = self.plan.split.groups(&self.table)?;
        let trials = self.plan.trials(&self.table, &groups)?;
        let folds = trials.iter().flat_map(|trial| &trial.repeats).map(Vec::len).sum::<usize>();
        let progress = output::progress("fitting", folds * self.learners.len());
        let run = |trial: &Trial| {
            let outcomes = trial.repeats.par_iter().enumerate().map(|(repeat, folds)| {
                let mut rng = Rng::with_seed(self.plan.seed.wrapping_add(repeat as u64));
                let seeds: Vec<_> = folds.iter().map(|_| rng.u64(..)).collect();
                let seeded = folds.par_iter().zip(seeds).with_max_len(1);
                seeded.map(|(fold, seed)| self.run_fold(fold, &groups, seed, &progress)).collect()
            });
            Ok(self.conclude(trial, &outcomes.collect::<Result<Vec<_>>>()?))
        };
        let mut tests: Vec<_> =
            trials.par_iter().with_max_len(1).map(run).collect::<Result<_>>()?;
        if self.plan.protocol == Protocol::CrossProject {
            let importances = importance::by_project(&self.table, &groups, self.plan.seed);
            tests.iter_mut().zip(importances).for_each(|(test, found)| test.importance = found);
        }
        Ok(tests)
    }

    fn run_fold(
        &self,
        fold: &Fold,
        groups: &[usize],
        seed: u64,
        progress: &ProgressBar,
    ) -> Result<FoldOutcome> {
        let prepared = Prepared::new(&self.table, &fold.train, groups, &self.recipe, seed);
        let fit = |&learner: &Learner| {
            let (model, settings) = prepared.fit(learner)?;
            let predict = |&row: &usize| {
                let values = &self.table.rows[row].values;
                let chances =
                    model.predict(prepared.features.iter().map(|&feature| values[feature]));
                Prediction { class: likeliest(&chances), risk: risk(&chances) }
            };
            let predictions = fold.test.par_iter().with_min_len(256).map(predict).collect();
            progress.inc(1);
            Ok(Fit { settings, predictions })
        };
        let fits = self.learners.par_iter().map(fit).collect::<Result<_>>()?;
        Ok(FoldOutcome { features: prepared.features, fits })
    }

    fn conclude(&self, trial: &Trial, repeats: &[Vec<FoldOutcome>]) -> Test {
        let test_set = |folds: &Vec<Fold>| {
            let tested: Vec<_> = folds.iter().flat_map(|fold| &fold.test).copied().collect();
            TestSet::new(&self.table, &tested)
        };
        let test_sets: Vec<_> = trial.repeats.iter().map(test_set).collect();
        let outcomes: Vec<_> = repeats.iter().flatten().collect();
        let scorecard = |(at, &learner): (usize, &Learner)| {
            let results = test_sets.iter().zip(repeats).map(|(test_set, folds)| {
                let pooled = folds.iter().flat_map(|fold| &fold.fits[at].predictions);
                test_set.measure(&pooled.copied().collect::<Vec<_>>())
            });
            let settings = outcomes.iter().map(|fold| fold.fits[at].settings.of(learner)).collect();
            Scorecard { settings, ..Scorecard::new(learner.name(), results.collect()) }
        };
        let of_size = test_sets.iter().map(TestSet::measure_size).collect::<Option<_>>();
        let uses =
            |feature| outcomes.iter().filter(|fold| fold.features.contains(&feature)).count();
        let [all, vulnerable] = exposure(&self.table, &trial.repeats[0]);
        Test {
            name: trial.name.clone(),
            all,
            vulnerable,
            learners: self.learners.par_iter().enumerate().map(scorecard).collect(),
            size: of_size.map(|results| Scorecard::new("size".into(), results)),
            selected: (0..self.table.features.len())
                .map(|at| uses(at) as f64 / outcomes.len() as f64)
                .collect(),
            importance: None,
        }
    }
}

/// Of all test rows, and of the vulnerable ones.
fn exposure(table: &Table, folds: &[Fold]) -> [Exposure; 2] {
    let names: Vec<_> = table.rows.iter().map(Instance::file_name).collect();
    let mut counts = [Exposure::default(); 2];
    for fold in folds {
        let twins: HashSet<_> = fold.train.iter().map(|&row| table.rows[row].twin).collect();
        let files: HashSet<_> = fold.train.iter().filter_map(|&row| names[row]).collect();
        for &at in &fold.test {
            let row = &table.rows[at];
            for count in &mut counts[..=usize::from(row.is_vulnerable())] {
                count.rows += 1;
                count.same_values += usize::from(twins.contains(&row.twin));
                if let Some(name) = names[at] {
                    *count.same_file_name.get_or_insert(0) += usize::from(files.contains(name));
                }
            }
        }
    }
    counts
}
