//! Gaussian naive Bayes.

use crate::lab::table::arrays::moments;
use crate::lab::table::sample::Sample;
use crate::scoring::model::table::classifier::{Classifier, Gaussian};

/// `smoothing` times the widest column's variance is added to every variance.
pub(super) fn fit(sample: &Sample, smoothing: f64) -> Classifier {
    let variances = sample.columns.iter().map(|column| moments(column, &sample.weights).1);
    let floor = (smoothing * variances.fold(0.0, f64::max)).max(1e-30);
    let bell = |(class, total): (usize, f64)| {
        let rows = sample.labels.iter().zip(&sample.weights);
        let weights: Vec<_> =
            rows.map(|(&label, weight)| weight * f64::from(label == class)).collect();
        let moments = sample.columns.iter().map(|column| moments(column, &weights));
        let (means, variances): (_, Vec<_>) =
            moments.map(|(mean, spread)| (mean, spread + floor)).unzip();
        let log_spread: f64 = variances.iter().map(|&variance| libm::log(variance)).sum();
        Gaussian { log_scale: libm::log(total) - log_spread / 2.0, means, variances }
    };
    Classifier::Bayes(sample.class_weights().into_iter().enumerate().map(bell).collect())
}
