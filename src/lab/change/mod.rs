//! Trains the change model, and measures it out of fold.
//!
//! A fix that is taken back removes a defence. The fix itself does not, and an ordinary change is
//! taken not to, in either direction.

mod cases;
mod fit;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use cases::{Case, Cases, intercept};
use rayon::prelude::*;

use super::dataset::changes::Kind;
use super::folds::{FOLDS, Folds};
use crate::scoring::model::change::{ChangeModel, Weight};
use crate::support::output;

/// With fewer fixes, or fewer owners, the bundled change model does better than a new one.
const MIN_FIXES: usize = 1000;
const MIN_OWNERS: usize = 50;
/// The shares of ordinary changes that are to be stopped, and to be stopped or listed.
const STOPPED: f64 = 0.017;
const LISTED: f64 = 0.033;

pub(crate) struct ChangeTrainer {
    cases: Cases,
    /// Weights, by the folds that they did not see.
    fitted: BTreeMap<Folds, Vec<f32>>,
}

/// How the gate treats the changes of one kind. Shares are averaged over projects.
pub(crate) struct Outcome {
    pub(crate) name: &'static str,
    pub(crate) changes: usize,
    pub(crate) stopped: f64,
    pub(crate) by_catalogue: f64,
    pub(crate) only_listed: f64,
}

impl ChangeTrainer {
    /// None if the data set is too small. `projects` gives each repository's fold.
    pub(crate) fn new(
        dataset: &Path,
        projects: &[(&str, u8)],
        with_folds: bool,
    ) -> Result<Option<Self>> {
        let cases = Cases::load(dataset, projects)?;
        let fixes = || cases.all.iter().filter(|it| it.kind == Kind::Fix && it.is_undone);
        let owners: BTreeSet<_> = fixes().map(|case| cases.owners[case.project]).collect();
        if fixes().count() < MIN_FIXES || owners.len() < MIN_OWNERS {
            return Ok(None);
        }
        // A model's thresholds come from further ones, which each leave out one more fold.
        let outer = (0..FOLDS).filter(|_| with_folds).map(|fold| Folds::default().and(fold));
        let inner = |unseen: Folds| (0..FOLDS).map(move |fold| unseen.and(fold)).chain([unseen]);
        let wanted: BTreeSet<_> = outer.chain([Folds::default()]).flat_map(inner).collect();
        let progress = output::progress("fitting the change model", wanted.len());
        let fit = |unseen| {
            let weights = fit::weights(&cases, unseen)?;
            progress.inc(1);
            Ok((unseen, weights))
        };
        let fitted = wanted.into_par_iter().map(fit).collect::<Result<_>>()?;
        Ok(Some(ChangeTrainer { cases, fitted }))
    }

    pub(super) fn model_without(&self, unseen: Folds) -> ChangeModel {
        let weights = self.cases.keys.iter().zip(&self.fitted[&unseen]);
        let weights = weights.map(|(&key, &weight)| Weight { key, weight });
        let [stops_above, lists_above] =
            self.thresholds(unseen).map(|it| it - intercept(&self.fitted[&unseen]));
        ChangeModel {
            weights: weights.filter(|it| it.weight != 0.0).collect(),
            stops_above,
            lists_above,
            weighs_whole_changes: false,
        }
    }

    /// The score from a model that saw neither these folds nor the case's own.
    fn score(&self, case: &Case, unseen: Folds) -> f32 {
        case.score(&self.fitted[&unseen.and(case.fold)])
    }

    /// The cases of a kind, each with its part in a share that is averaged over projects.
    fn weighed(&self, kind: Kind, is_undone: bool, unseen: Folds) -> Vec<(&Case, f64)> {
        let is_wanted =
            |it: &&Case| it.kind == kind && it.is_undone == is_undone && !unseen.has(it.fold);
        let cases: Vec<_> = self.cases.all.iter().filter(is_wanted).collect();
        let projects: Vec<_> = cases.chunk_by(|a, b| a.project == b.project).collect();
        let part = |own: &[&Case]| 1.0 / (own.len() * projects.len()) as f64;
        projects.iter().flat_map(|own| own.iter().map(|&case| (case, part(own)))).collect()
    }

    fn thresholds(&self, unseen: Folds) -> [f32; 2] {
        let (known, others): (Vec<_>, Vec<_>) =
            self.weighed(Kind::Ordinary, false, unseen).into_iter().partition(|it| it.0.is_known);
        let mut scores: Vec<_> =
            others.into_iter().map(|(case, part)| (self.score(case, unseen), part)).collect();
        scores.retain(|(score, _)| score.is_finite());
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        [STOPPED, LISTED].map(|share| {
            let mut left = share - known.iter().map(|(_, part)| part).sum::<f64>();
            let first_to_pass = scores.iter().find(|(_, part)| {
                left -= part;
                left < 0.0
            });
            first_to_pass.or(scores.last()).map_or(0.0, |&(score, _)| score)
        })
    }

    /// Each change is judged by the model that left out its fold, with that model's thresholds.
    pub(crate) fn validate(&self) -> Vec<Outcome> {
        let all = Folds::default();
        let thresholds: Vec<_> = (0..FOLDS).map(|fold| self.thresholds(all.and(fold))).collect();
        let passes = |case: &Case, threshold: usize| {
            case.is_known || self.score(case, all) > thresholds[case.fold as usize][threshold]
        };
        let outcome = |(name, kind, is_undone)| {
            let cases = self.weighed(kind, is_undone, all);
            let share = |counts: &dyn Fn(&Case) -> bool| -> f64 {
                cases.iter().filter(|(case, _)| counts(case)).map(|(_, part)| part).sum()
            };
            Outcome {
                name,
                changes: cases.len(),
                stopped: share(&|case| passes(case, 0)),
                by_catalogue: share(&|case| case.is_known),
                only_listed: share(&|case| passes(case, 1) && !passes(case, 0)),
            }
        };
        let kinds = [
            ("undone fixes", Kind::Fix, true),
            ("ordinary changes", Kind::Ordinary, false),
            ("fixes", Kind::Fix, false),
            ("undone ordinary changes", Kind::Ordinary, true),
        ];
        kinds.map(outcome).into()
    }
}

#[cfg(test)]
mod tests;
