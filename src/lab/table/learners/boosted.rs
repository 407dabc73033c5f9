//! Gradient-boosted trees on the log loss, with XGBoost's defaults.

use crate::lab::boosting::{Binned, Gradient, Growth};
use crate::lab::table::sample::Sample;
use crate::scoring::model::table::classifier::DecisionFunction;

pub(super) struct Schedule {
    pub(super) trees: usize,
    pub(super) depth: usize,
    pub(super) rate: f32,
}

pub(super) struct Booster<'s> {
    binned: Binned,
    weights: &'s [f64],
}

impl<'s> Booster<'s> {
    pub(super) fn new(sample: &'s Sample) -> Self {
        Booster { binned: Binned::new(&sample.columns, 256), weights: &sample.weights }
    }

    pub(super) fn fit(&self, positive: &[bool], schedule: &Schedule) -> DecisionFunction {
        let Schedule { trees, depth, rate } = *schedule;
        let growth = Growth { depth, rate, penalty: 1.0, least_leaf_curvature: 1.0 };
        // Odds, so that a leaf costs one exponential and not one for each of its rows.
        let mut odds = vec![1.0_f64; positive.len()];
        let mut gradients = Vec::new();
        let gradient = |((odds, &yes), weight): ((&f64, &bool), &f64)| {
            let chance = (1.0 - 1.0 / (1.0 + odds)).max(1e-16);
            let (slope, curvature) = (chance - f64::from(yes), chance * (1.0 - chance));
            Gradient { slope: (weight * slope) as f32, curvature: (weight * curvature) as f32 }
        };
        let round = |_| {
            gradients.clear();
            gradients.extend(odds.iter().zip(positive).zip(self.weights).map(gradient));
            let at_leaf = |rows: &[u32], value: f32| {
                let factor = libm::exp(value.into());
                rows.iter().for_each(|&row| odds[row as usize] *= factor);
            };
            self.binned.grow(&gradients, &growth, |_| true, at_leaf).0
        };
        DecisionFunction::Boosted((0..trees).map(round).collect())
    }
}
