//! Fits the change model's weights, by logistic regression on whole changes.
//!
//! Nothing says which hunk of a fix held the flaw. So a change's odds are taken as the sum of its
//! hunks' odds, and the fit credits whichever hunk explains the change best.

use anyhow::Result;

use super::cases::{Case, Cases};
use crate::lab::dataset::changes::Kind;
use crate::lab::folds::Folds;
use crate::lab::minimise::{dot, minimise};

/// A feature's penalty is the first, plus the second times the root of its curvature. Holding the
/// common ones back makes the fit learn from the rare ones, which tell more.
const PENALTY: (f32, f32) = (0.2, 1.8);
/// About the variance of a label, for the optimiser's guess at each curvature.
const VARIANCE: f32 = 0.03;
/// Smaller weights change no verdict, and would take up half of the model.
const SLIGHT: f32 = 0.02;
/// The intercept that the fit starts from.
const PRIOR: f32 = -2.0;

/// Whether a case removes a defence, and how much it counts.
fn label(case: &Case) -> (bool, f32) {
    let weight = match (case.kind, case.is_undone) {
        (Kind::Fix, true) => 1.0,
        (Kind::SaysFix, true) => 0.3,
        (Kind::SaysDefence, true) => 0.1,
        (Kind::Fix, false) => 8.0,
        (Kind::SaysFix, false) => 2.0,
        (Kind::SaysDefence, false) => 0.6,
        (Kind::Ordinary, true) => 1.5,
        (Kind::Ordinary, false) => 5.0,
    };
    (case.is_undone && case.kind != Kind::Ordinary, weight)
}

/// The logarithm of the sum of the odds that these scores stand for.
fn pooled(scores: &[f32]) -> f32 {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    top + libm::logf(scores.iter().map(|score| libm::expf(score - top)).sum())
}

/// One for each feature, and then the intercept.
pub(super) fn weights(cases: &Cases, unseen: Folds) -> Result<Vec<f32>> {
    let seen = || cases.all.iter().filter(|it| !unseen.has(it.fold) && !it.sites.is_empty());
    let intercept = cases.keys.len();
    let mut curvatures = vec![0.0; intercept + 1];
    for case in seen() {
        let weight = VARIANCE * label(case).1;
        let sites = case.sites.iter().map(|site| (site, weight / case.sites.len() as f32));
        for (row, weight) in sites {
            row.iter().for_each(|&(id, value)| curvatures[id as usize] += weight * value * value);
        }
        curvatures[intercept] += weight;
    }
    let penalty = |(is_known, curvature): (bool, &f32)| match is_known {
        true => PENALTY.0 + PENALTY.1 * curvature.sqrt(),
        false => f32::INFINITY,
    };
    let penalties: Vec<_> =
        cases.known(unseen).zip(&curvatures).map(penalty).chain([PENALTY.0]).collect();
    minimise(&penalties, &curvatures, |weights, gradient| {
        let (mut loss, mut scores) = (0.0, Vec::new());
        for case in seen() {
            scores.clear();
            scores.extend(case.sites.iter().map(|site| dot(site, weights)));
            let (pool, (is_removal, weight)) = (pooled(&scores), label(case));
            let score = PRIOR + weights[intercept] + pool;
            let wrongness = if is_removal { -score } else { score };
            let surprise = wrongness.max(0.0) + libm::log1pf(libm::expf(-wrongness.abs()));
            loss += f64::from(weight * surprise);

            let slope = weight * ((1.0 + libm::expf(-score)).recip() - f32::from(is_removal));
            let parts = scores.iter().map(|site| slope * libm::expf(site - pool));
            for (row, slope) in case.sites.iter().zip(parts) {
                row.iter().for_each(|&(id, value)| gradient[id as usize] += slope * value);
            }
            gradient[intercept] += slope;
        }
        loss
    })
    .map(|mut weights| {
        weights[..intercept].iter_mut().filter(|it| it.abs() < SLIGHT).for_each(|it| *it = 0.0);
        weights
    })
}
