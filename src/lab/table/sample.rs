//! The weighted rows that a learner sees, and the resampling that gives them their weights.

use clap::ValueEnum;
use fastrand::Rng;
use serde::Serialize;

use super::arrays::{pick, transposed};
use super::data::{Table, numbered};

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Resample {
    /// Draw rows of each class again until it is as large as the largest
    Over,
    /// Cut the largest class to the size of the smallest
    Under,
    /// Take the rows as they are
    None,
}

/// Identical rows are one row with a whole-number weight. That is faster, and it keeps the copies
/// that oversampling makes on one side of every inner split.
#[derive(Clone)]
pub(super) struct Sample {
    pub(super) columns: Vec<Vec<f64>>,
    pub(super) labels: Vec<usize>,
    pub(super) weights: Vec<f64>,
    /// Rows of one group stay in one inner fold.
    pub(super) groups: Vec<usize>,
    pub(super) classes: usize,
}

impl Sample {
    /// Resamples `rows` of the table. Missing values stay NaN.
    pub(super) fn draw(
        table: &Table,
        rows: &[usize],
        groups: &[usize],
        how: Resample,
        rng: &mut Rng,
    ) -> Self {
        let drawn = resample(table, rows, how, rng);
        let merged = numbered(drawn.iter().map(|&at| (table.rows[at].twin, table.rows[at].class)));
        let (mut distinct, mut weights) = (Vec::new(), Vec::new());
        for (row, number) in drawn.into_iter().zip(merged) {
            if number == distinct.len() {
                distinct.push(row);
                weights.push(0.0);
            }
            weights[number] += 1.0;
        }
        let rows = distinct.iter().map(|&at| &table.rows[at]);
        Self {
            columns: transposed(
                rows.clone().map(|row| row.values.as_slice()),
                table.features.len(),
            ),
            labels: rows.map(|row| row.class).collect(),
            weights,
            groups: pick(groups, &distinct),
            classes: table.classes.len(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(super) fn row(&self, at: usize) -> Vec<f64> {
        self.columns.iter().map(|column| column[at]).collect()
    }

    pub(super) fn subset(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.iter().map(|column| pick(column, rows)).collect(),
            labels: pick(&self.labels, rows),
            weights: pick(&self.weights, rows),
            groups: pick(&self.groups, rows),
            classes: self.classes,
        }
    }

    pub(super) fn with_columns(&self, columns: Vec<Vec<f64>>) -> Self {
        let (labels, weights, groups) =
            (self.labels.clone(), self.weights.clone(), self.groups.clone());
        Self { columns, labels, weights, groups, classes: self.classes }
    }

    pub(super) fn class_weights(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.classes];
        self.labels.iter().zip(&self.weights).for_each(|(&class, weight)| totals[class] += weight);
        totals
    }
}

fn resample(table: &Table, rows: &[usize], how: Resample, rng: &mut Rng) -> Vec<usize> {
    let mut classes = vec![Vec::new(); table.classes.len()];
    rows.iter().for_each(|&row| classes[table.rows[row].class].push(row));
    classes.retain(|class| !class.is_empty());
    classes.sort_by_key(Vec::len);
    let smallest = classes.first().map_or(0, Vec::len);
    let largest = classes.last().map_or(0, Vec::len);
    match (how, classes.last_mut()) {
        (Resample::Under, Some(majority)) => {
            rng.shuffle(majority);
            majority.truncate(smallest);
        }
        (Resample::Over, _) => {
            for class in &mut classes {
                let own = class.len() as u32;
                while class.len() < largest {
                    class.push(class[rng.u32(..own) as usize]);
                }
            }
        }
        _ => {}
    }
    classes.concat()
}
