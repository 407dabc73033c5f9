//! Small operations on slices that the learners and the measures share.

use crate::lab::measures::best_first;
use crate::scoring::model::table::classifier::dot;

/// The places of the values, that of the highest first.
pub(super) fn highest_first(values: &[f64]) -> Vec<usize> {
    best_first(values.iter().copied().enumerate())
}

pub(super) fn pick<T: Clone>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| values[place].clone()).collect()
}

/// Rows of `width` values, as columns.
pub(super) fn transposed<'a>(
    rows: impl ExactSizeIterator<Item = &'a [f64]>,
    width: usize,
) -> Vec<Vec<f64>> {
    let mut columns: Vec<_> = (0..width).map(|_| Vec::with_capacity(rows.len())).collect();
    for row in rows {
        columns.iter_mut().zip(row).for_each(|(column, &value)| column.push(value));
    }
    columns
}

/// The weighted mean and variance.
pub(super) fn moments(values: &[f64], weights: &[f64]) -> (f64, f64) {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mean = dot(values, weights) / total;
    let squares: Vec<_> = values.iter().map(|value| (value - mean) * (value - mean)).collect();
    (mean, dot(&squares, weights) / total)
}
