//! A support vector machine with a radial kernel, by sequential minimal optimisation with
//! second-order choice of the pair (Fan, Chen and Lin, 2005).

use std::rc::Rc;

use super::logistic;
use crate::lab::table::arrays::{moments, pick};
use crate::lab::table::sample::Sample;
use crate::scoring::model::table::classifier::{DecisionFunction, Points};

/// Time grows with the square of the rows.
pub(super) const MOST_ROWS: usize = 50_000;
const TOLERANCE: f32 = 1e-3;
const CACHE_BYTES: usize = 256 << 20;

/// `gamma` is a multiple of 1 / (columns × variance of all values).
pub(super) fn fit(sample: &Sample, positive: &[bool], c: f64, gamma: f64) -> DecisionFunction {
    let narrowed = |column: &Vec<f64>| column.iter().map(|&value| value as f32).collect();
    let gamma = (gamma / total_variance(sample).max(1e-12)) as f32;
    let points = Points { gamma, columns: sample.columns.iter().map(narrowed).collect() };
    let (alphas, margins) = optimise(&points, positive, &sample.weights, c);

    // Platt's scaling turns margins into odds, and finds the bias on the way.
    let (slope, bias) = logistic::fit(&[margins], positive, &sample.weights, 1.0);
    let support: Vec<_> = (0..alphas.len()).filter(|&row| alphas[row] != 0.0).collect();
    let columns = points.columns.iter().map(|column| pick(column, &support)).collect();
    let weights = support.iter().map(|&row| f64::from(alphas[row]) * slope[0]).collect();
    DecisionFunction::Kernel { support: Points { gamma, columns }, weights, bias }
}

fn total_variance(sample: &Sample) -> f64 {
    let (means, variances): (Vec<_>, Vec<_>) =
        sample.columns.iter().map(|column| moments(column, &sample.weights)).unzip();
    variances.iter().sum::<f64>() + moments(&means, &vec![1.0; means.len()]).1 * means.len() as f64
}

/// Each row's signed dual coefficient, and its margin without the bias.
fn optimise(points: &Points, positive: &[bool], weights: &[f64], c: f64) -> (Vec<f32>, Vec<f64>) {
    let signs: Vec<f32> = positive.iter().map(|&yes| if yes { 1.0 } else { -1.0 }).collect();
    let limits = signs.iter().zip(weights).map(|(sign, weight)| sign * (c * weight) as f32);
    let (lowest, highest): (Vec<_>, Vec<_>) =
        limits.map(|limit| (limit.min(0.0), limit.max(0.0))).unzip();
    let rows = signs.len();
    let (mut alphas, mut residuals) = (vec![0.0; rows], signs.clone());
    let mut kernel = Kernel { points, rows: vec![None; rows], room: CACHE_BYTES / 4 / rows };
    let mut scores = vec![0.0; rows];
    for _ in 0..rows * 100 {
        for ((score, residual), (alpha, highest)) in
            scores.iter_mut().zip(&residuals).zip(alphas.iter().zip(&highest))
        {
            *score = if alpha < highest { *residual } else { f32::MIN };
        }
        let up = place_of_largest(&scores);
        let (top, up_row) = (scores[up], kernel.row(up));
        let curvature = |likeness: f32| (2.0 - 2.0 * likeness).max(1e-6);
        let candidates = residuals.iter().zip(&*up_row).zip(alphas.iter().zip(&lowest));
        for (score, ((residual, &likeness), (alpha, lowest))) in scores.iter_mut().zip(candidates) {
            let gap = top - residual;
            let gain = gap * gap / curvature(likeness);
            *score = if (alpha > lowest) & (gap > TOLERANCE) { gain } else { 0.0 };
        }
        let down = place_of_largest(&scores);
        if scores[down] == 0.0 {
            break;
        }
        let (room_up, room_down) = (highest[up] - alphas[up], alphas[down] - lowest[down]);
        let step = ((top - residuals[down]) / curvature(up_row[down])).min(room_up).min(room_down);
        alphas[up] = if step == room_up { highest[up] } else { alphas[up] + step };
        alphas[down] = if step == room_down { lowest[down] } else { alphas[down] - step };
        for ((residual, up), down) in residuals.iter_mut().zip(&*up_row).zip(&*kernel.row(down)) {
            *residual -= step * (up - down);
        }
    }
    (
        alphas,
        signs.iter().zip(residuals).map(|(sign, residual)| f64::from(sign - residual)).collect(),
    )
}

/// Finds the best block first, since a maximum without its place vectorises.
fn place_of_largest(values: &[f32]) -> usize {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let (blocks, rest) = values.as_chunks::<16>();
    let lanes = blocks.iter().fold([f32::MIN; 16], |lanes, block| {
        std::array::from_fn(|lane| larger(lanes[lane], block[lane]))
    });
    let largest = lanes.iter().chain(rest).copied().fold(f32::MIN, larger);
    let holds =
        |block: &[f32; 16]| block.iter().fold(false, |found, &value| found | (value == largest));
    let start = blocks.iter().position(holds).unwrap_or(blocks.len()) * 16;
    values[start..].iter().position(|&value| value == largest).map_or(0, |place| start + place)
}

/// Rows of the kernel matrix, computed when first needed, and forgotten when there is no room.
struct Kernel<'a> {
    points: &'a Points,
    rows: Vec<Option<Rc<Vec<f32>>>>,
    room: usize,
}

impl Kernel<'_> {
    fn row(&mut self, at: usize) -> Rc<Vec<f32>> {
        if let Some(row) = &self.rows[at] {
            return Rc::clone(row);
        }
        if self.room == 0 {
            self.room = self.rows.iter_mut().filter_map(Option::take).count().max(1);
        }
        self.room -= 1;
        let row = self.points.likeness(self.points.columns.iter().map(|column| column[at]));
        Rc::clone(self.rows[at].insert(Rc::new(row)))
    }
}
