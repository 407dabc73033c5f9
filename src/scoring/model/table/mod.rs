//! A model learnt from a labelled table: named columns in, the chance of each class out.

pub(crate) mod classifier;
mod saved;
mod scorer;

use classifier::Classifier;
pub(crate) use saved::{MetricsModel, metric, path_mark};
pub(super) use scorer::TableScorer;
use serde::{Deserialize, Serialize};

/// With the neutral one.
pub(crate) const MOST_CLASSES: usize = 100;
const MOST_STACKED: usize = 100;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct TableModel {
    pub(crate) inputs: Vec<Input>,
    /// The first is the neutral class.
    pub(crate) classes: Vec<String>,
    pub(crate) classifier: Classifier,
}

/// A column, and how its values reach the classifier.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Input {
    pub(crate) name: String,
    /// The median of the training rows, which stands in for a missing value.
    pub(crate) typical: f64,
    pub(crate) offset: f64,
    pub(crate) span: f64,
}

impl Input {
    pub(crate) fn prepare(&self, value: f64) -> f64 {
        (if value.is_nan() { self.typical } else { value } - self.offset) / self.span
    }
}

impl TableModel {
    /// The chance of each class, from one value for each input; NaN is a missing value.
    pub(crate) fn predict(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let row: Vec<_> =
            self.inputs.iter().zip(values).map(|(input, value)| input.prepare(value)).collect();
        self.classifier.predict(&row, self.classes.len())
    }

    /// Whether a prediction takes bounded room, and gives numbers for a usual row.
    fn is_consistent(&self) -> bool {
        let stacked = match &self.classifier {
            Classifier::Stack { bases, .. } => bases.len(),
            _ => 0,
        };
        let usual = self.inputs.iter().map(|input| input.typical);
        (2..=MOST_CLASSES).contains(&self.classes.len())
            && stacked <= MOST_STACKED
            && self.predict(usual).iter().all(|chance| chance.is_finite())
    }
}

/// The log-odds of any class but the neutral one.
pub(crate) fn risk(chances: &[f64]) -> f64 {
    let log = |chance: f64| libm::log(f64::MAX.min(chance.max(f64::MIN_POSITIVE)));
    chances.split_first().map_or(0.0, |(&neutral, others)| log(others.iter().sum()) - log(neutral))
}

/// A column's name as it is compared: letter case, spaces, `_` and `-` do not count.
pub(crate) fn column_key(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_' || c == '-', "")
}
