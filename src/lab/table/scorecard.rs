//! One learner's figures, or the size baseline's, on one set of test rows.

use std::collections::BTreeMap;

use serde::Serialize;

use super::arrays::moments;
use super::measures::Confusion;

/// Each is a share from 0 to 1.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    Accuracy,
    Precision,
    Recall,
    PrecisionMicro,
    RecallMicro,
    PrecisionMacro,
    RecallMacro,
    PrecisionWeighted,
    RecallWeighted,
    InspectionRatio,
    /// The recall of flagging as many rows as the learner did, largest first.
    SizeRecall,
    Auc,
    #[serde(rename = "files@10")]
    FilesAt10,
    #[serde(rename = "inspect@80")]
    InspectAt80,
    #[serde(rename = "lines@20")]
    LinesAt20,
}

/// A measure that the rows leave undefined is absent.
pub(crate) type Figures = BTreeMap<Measure, f64>;

#[derive(Default)]
pub(crate) struct Scorecard {
    pub(crate) name: String,
    /// Means over the repeats.
    pub(crate) figures: Figures,
    /// Standard deviations, if there were repeats.
    pub(crate) spread: Figures,
    /// Of the first repeat.
    pub(crate) detail: Detail,
    /// The settings of each fold's model.
    pub(crate) settings: Vec<BTreeMap<&'static str, f64>>,
}

#[derive(Default)]
pub(crate) struct Detail {
    pub(crate) confusion: Option<Confusion>,
    /// Of every test row, in no particular order.
    pub(super) risks: Vec<f64>,
    pub(crate) roc: Vec<[f64; 2]>,
    /// The share of vulnerable rows found against the share of lines read.
    pub(crate) effort: Vec<[f64; 2]>,
}

/// The outcome of one repeat.
#[derive(Default)]
pub(super) struct Evaluation {
    pub(super) figures: Figures,
    pub(super) detail: Detail,
}

impl Scorecard {
    pub(super) fn new(name: String, repeats: Vec<Evaluation>) -> Self {
        let mean = Self::mean(name, repeats.iter().map(|results| &results.figures));
        Self { detail: repeats.into_iter().next().unwrap_or_default().detail, ..mean }
    }

    /// Only each measure's mean and standard deviation, over the sets that have it.
    pub(crate) fn mean<'a>(name: String, sets: impl Iterator<Item = &'a Figures>) -> Self {
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for (&measure, &value) in sets.flatten() {
            values.entry(measure).or_default().push(value);
        }
        let mut card = Self { name, ..Self::default() };
        for (measure, values) in values {
            let count = values.len() as f64;
            let (mean, variance) = moments(&values, &vec![1.0; values.len()]);
            card.figures.insert(measure, mean);
            if count > 1.0 {
                card.spread.insert(measure, (variance * count / (count - 1.0)).sqrt());
            }
        }
        card
    }
}
