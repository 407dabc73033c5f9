//! A table model with what it takes to rank code: which metrics rows it reads, and its scale.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{TableModel, column_key, risk};
use crate::analysis::metrics::{Column, Level, Row};
use crate::code::lang;
use crate::scoring::model::{Evidence, Reason, Scale};
use crate::support::error::hinted;

/// Cohesion is undefined for a class with too few methods. It then takes the median, as in training.
const SOMETIMES_UNDEFINED: [&str; 3] = ["tcc", "lcc", "lcom*"];
/// A metric that raises the odds by under 5% is not worth a reviewer's attention.
const LEAST_WEIGHT: f32 = 0.05;
/// Trees and naive Bayes can be all but certain, which would make a factor of hundreds of digits.
pub(crate) const HEAVIEST: f32 = 6.9;

#[derive(Deserialize, Serialize)]
pub(crate) struct MetricsModel {
    pub(crate) learner: String,
    /// What a row of its table was.
    pub(crate) level: Level,
    pub(crate) table: TableModel,
    /// Of the training rows' out-of-fold risks.
    pub(crate) scale: Scale,
    /// The sorted [`path_mark`]s of the training rows.
    pub(crate) seen: Vec<u32>,
}

/// Stands for a file's name and folder, which survive most moves and every release prefix.
pub(crate) fn path_mark(path: &str) -> u32 {
    lang::name_hash(&path[path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1)..])
}

/// The metric that a table's column stands for.
pub(crate) fn metric(level: Level, name: &str) -> Option<&'static Column> {
    let key = column_key(name);
    Column::all(level).into_iter().find(|column| column_key(column.name) == key)
}

impl MetricsModel {
    /// Refuses a model that needs a column which riskrank cannot compute.
    pub(crate) fn bind(&self) -> Result<BoundModel<'_>> {
        let names = self.table.inputs.iter().map(|input| input.name.as_str());
        let unknown: Vec<_> =
            names.clone().filter(|name| metric(self.level, name).is_none()).collect();
        if !unknown.is_empty() {
            return Err(hinted(
                format!(
                    "the model needs '{}', which riskrank cannot compute",
                    unknown.join("', '")
                ),
                format!(
                    "train it with --ignore {}; `riskrank metrics --describe` lists the columns",
                    unknown.join(",")
                ),
            ));
        }
        Ok(BoundModel {
            model: self,
            columns: names.filter_map(|name| metric(self.level, name)).collect(),
        })
    }

    /// Reasons take a prediction for each input, so there may be no more inputs than metrics.
    pub(in crate::scoring::model) fn is_consistent(&self) -> bool {
        self.table.inputs.len() <= Column::all(self.level).len() && self.table.is_consistent()
    }

    pub(crate) fn has_seen(&self, path: &str) -> bool {
        self.seen.binary_search(&path_mark(path)).is_ok()
    }
}

/// A model whose columns are all metrics.
pub(crate) struct BoundModel<'m> {
    model: &'m MetricsModel,
    columns: Vec<&'static Column>,
}

impl BoundModel<'_> {
    pub(crate) fn level(&self) -> Level {
        self.model.level
    }

    /// The row's inputs, or else the name of a metric that it lacks, as Java lacks PHP's.
    pub(crate) fn values(&self, row: &Row) -> Result<Vec<f64>, &'static str> {
        let value = |column: &&'static Column| {
            let undefined = SOMETIMES_UNDEFINED.contains(&column.name).then_some(f64::NAN);
            column.number(row).or(undefined).ok_or(column.name)
        };
        self.columns.iter().map(value).collect()
    }

    pub(crate) fn risk(&self, values: &[f64]) -> f32 {
        risk(&self.model.table.predict(values.iter().copied())) as f32
    }

    pub(crate) fn score(&self, risk: f32) -> f64 {
        self.model.scale.score(risk)
    }

    /// Each metric weighs what the risk would lose if it alone had its usual value.
    pub(crate) fn reasons(&self, values: &[f64], limit: usize) -> Vec<Reason> {
        let own = self.risk(values);
        let inputs = self.model.table.inputs.iter().zip(&self.columns).enumerate();
        let unusual = inputs.filter(|&(at, (input, _))| (values[at] - input.typical).abs() > 0.0);
        let reasons = unusual.map(|(at, (input, column))| {
            let mut usual = values.to_vec();
            usual[at] = input.typical;
            let weight = (own - self.risk(&usual)).min(HEAVIEST);
            let (name, value, usual) = (column.name, values[at], input.typical);
            Reason::new(Evidence::Metric { name, value, usual }, weight)
        });
        let mut reasons: Vec<_> = reasons.filter(|reason| reason.weight >= LEAST_WEIGHT).collect();
        reasons.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        reasons.truncate(limit);
        reasons
    }
}
