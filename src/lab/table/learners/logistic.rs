//! Logistic regression with an L2 penalty, by Newton's method, which needs no scaling to converge.

use crate::lab::table::arrays::moments;
use crate::scoring::model::table::classifier::{dot, sigmoid};

const MOST_STEPS: usize = 100;
/// Stop when a step promises less than this share of the loss.
const TOLERANCE: f64 = 1e-7;

/// The weights and bias that minimise `c` times the log loss plus half the squared weights.
pub(super) fn fit(
    columns: &[Vec<f64>],
    positive: &[bool],
    weights: &[f64],
    c: f64,
) -> (Vec<f64>, f64) {
    // Centring leaves the optimum where it is, and keeps the bias apart from the other weights.
    let means: Vec<_> = columns.iter().map(|column| moments(column, weights).0).collect();
    let centred =
        |(column, mean): (&Vec<f64>, &f64)| column.iter().map(|value| value - mean).collect();
    let mut design: Vec<Vec<f64>> = columns.iter().zip(&means).map(centred).collect();
    design.push(vec![1.0; weights.len()]);
    let penalty = |column: usize| if column < columns.len() { 1.0 / c } else { 1e-9 };
    let loss_at = |margins: &[f64], coefficients: &[f64]| {
        let misses =
            margins.iter().zip(positive).map(|(&m, &yes)| softplus(if yes { -m } else { m }));
        let size = coefficients.iter().enumerate().map(|(at, w)| penalty(at) * w * w / 2.0);
        misses.zip(weights).map(|(miss, weight)| miss * weight).chain(size).sum::<f64>()
    };

    let (mut coefficients, mut margins) = (vec![0.0; design.len()], vec![0.0; weights.len()]);
    let mut loss = loss_at(&margins, &coefficients);
    for _ in 0..MOST_STEPS {
        let derivatives =
            margins.iter().zip(positive).zip(weights).map(|((&margin, &yes), weight)| {
                let chance = sigmoid(margin);
                (weight * (chance - f64::from(yes)), weight * chance * (1.0 - chance))
            });
        let (slopes, curvatures): (Vec<_>, Vec<_>) = derivatives.unzip();
        let slope = |at: usize| dot(&design[at], &slopes) + penalty(at) * coefficients[at];
        let gradient: Vec<_> = (0..design.len()).map(slope).collect();
        let mut hessian = weighted_products(&design, &curvatures);
        hessian.iter_mut().enumerate().for_each(|(at, row)| row[at] += penalty(at));
        let step = solve(hessian, gradient.clone());
        if dot(&step, &gradient) < TOLERANCE * loss {
            break;
        }
        let shift = design
            .iter()
            .zip(&step)
            .fold(vec![0.0; margins.len()], |sum, (column, &by)| moved(&sum, by, column));
        let improved =
            std::iter::successors(Some(-1.0), |by| Some(by / 2.0)).take(30).find_map(|by| {
                let (margins, coefficients) =
                    (moved(&margins, by, &shift), moved(&coefficients, by, &step));
                let lower = loss_at(&margins, &coefficients);
                (lower < loss).then_some((margins, coefficients, lower))
            });
        let Some(improved) = improved else { break };
        (margins, coefficients, loss) = improved;
    }
    let bias = coefficients.pop().unwrap_or_default() - dot(&coefficients, &means);
    (coefficients, bias)
}

fn softplus(value: f64) -> f64 {
    value.max(0.0) + libm::log1p(libm::exp(-value.abs()))
}

fn moved(from: &[f64], by: f64, direction: &[f64]) -> Vec<f64> {
    from.iter().zip(direction).map(|(from, direction)| from + by * direction).collect()
}

/// The lower triangle of XᵀWX, summed over blocks of rows that fit the processor's cache.
fn weighted_products(columns: &[Vec<f64>], weights: &[f64]) -> Vec<Vec<f64>> {
    const BLOCK: usize = 128;
    let mut products: Vec<_> = (1..=columns.len()).map(|length| vec![0.0; length]).collect();
    let mut weighted = Vec::new();
    for (start, weights) in (0..).step_by(BLOCK).zip(weights.chunks(BLOCK)) {
        for (column, row) in columns.iter().zip(&mut products) {
            weighted.clear();
            weighted
                .extend(column[start..].iter().zip(weights).map(|(value, weight)| value * weight));
            for (product, other) in row.iter_mut().zip(columns) {
                *product += dot(&weighted, &other[start..]);
            }
        }
    }
    products
}

/// Solves Ax = b by Cholesky's method, given the lower triangle of A.
fn solve(mut lower: Vec<Vec<f64>>, mut x: Vec<f64>) -> Vec<f64> {
    for at in 0..x.len() {
        let (done, rest) = lower.split_at_mut(at);
        let row = &mut rest[0];
        for (column, earlier) in done.iter().enumerate() {
            row[column] = (row[column] - dot(&row[..column], earlier)) / earlier[column];
        }
        // Rounding can take the pivot of a column that copies another below zero.
        row[at] = (row[at] - dot(&row[..at], row)).max(row[at] * 1e-12).sqrt();
        x[at] = (x[at] - dot(&row[..at], &x)) / row[at];
    }
    for at in (0..x.len()).rev() {
        let later: f64 = (at + 1..x.len()).map(|row| lower[row][at] * x[row]).sum();
        x[at] = (x[at] - later) / lower[at][at];
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weak_penalty_gives_the_observed_odds() {
        // Odds of 1:3 at x = 1000 and of 4:1 at x = 3000, with the column given twice.
        let column = vec![1000.0, 1000.0, 3000.0, 3000.0];
        let (weights, bias) =
            fit(&[column.clone(), column], &[true, false, true, false], &[1.0, 3.0, 4.0, 1.0], 1e3);
        assert!((sigmoid(bias + dot(&weights, &[1000.0; 2])) - 0.25).abs() < 1e-3);
        assert!((sigmoid(bias + dot(&weights, &[3000.0; 2])) - 0.8).abs() < 1e-3);
    }
}
