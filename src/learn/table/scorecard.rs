//! One learner's figures, or the size baseline's, on one set of test rows.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::Serialize;

use super::data::{Row, Table};
use super::measures::{Confusion, auc, roc};
use super::sample::{moments, pick};
use super::select::highest_first;
use crate::learn::truth;
use crate::rank::Order;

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

#[derive(Clone, Copy)]
pub(super) struct Prediction {
    pub(super) class: usize,
    pub(super) risk: f64,
}

impl Scorecard {
    pub(super) fn new(name: String, repeats: Vec<(Figures, Detail)>) -> Self {
        let (figures, spread) = summarise(repeats.iter().map(|(figures, _)| figures));
        let detail = repeats.into_iter().next().map(|(_, detail)| detail).unwrap_or_default();
        Self { name, figures, spread, detail, settings: Vec::new() }
    }
}

/// Each measure's mean and standard deviation, over the sets that have it.
pub(crate) fn summarise<'a>(sets: impl Iterator<Item = &'a Figures>) -> (Figures, Figures) {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    sets.flatten().for_each(|(&measure, &value)| values.entry(measure).or_default().push(value));
    let (mut means, mut deviations) = (Figures::new(), Figures::new());
    for (measure, values) in values {
        let (count, (mean, variance)) =
            (values.len() as f64, moments(&values, &vec![1.0; values.len()]));
        means.insert(measure, mean);
        if count > 1.0 {
            deviations.insert(measure, (variance * count / (count - 1.0)).sqrt());
        }
    }
    (means, deviations)
}

/// Test rows in a random order, so that the table's own order breaks no tie.
pub(super) struct Exam<'a> {
    classes: usize,
    shuffle: Vec<usize>,
    rows: Vec<&'a Row>,
    sizes: Option<Vec<f64>>,
}

impl<'a> Exam<'a> {
    pub(super) fn new(table: &'a Table, tested: &[usize]) -> Self {
        let mut shuffle: Vec<_> = (0..tested.len()).collect();
        Rng::with_seed(0).shuffle(&mut shuffle);
        let rows: Vec<_> = shuffle.iter().map(|&at| &table.rows[tested[at]]).collect();
        let sizes = rows.iter().map(|row| row.size).collect();
        Self { classes: table.classes.len(), shuffle, rows, sizes }
    }

    /// `predictions` are in the order of the rows that `new` was given.
    pub(super) fn mark(&self, predictions: &[Prediction]) -> (Figures, Detail) {
        let predictions = pick(predictions, &self.shuffle);
        let risks: Vec<_> = predictions.iter().map(|prediction| prediction.risk).collect();
        let per_line = |sizes: &Vec<f64>| {
            risks
                .iter()
                .zip(sizes)
                .map(|(risk, size)| f64::from(Order::Effort.file_key(*risk as f32, *size as u32)))
                .collect()
        };
        let (mut figures, mut detail) = self.rank(&risks, self.sizes.as_ref().map(per_line));

        let mut confusion = Confusion::new(self.classes);
        self.rows
            .iter()
            .zip(&predictions)
            .for_each(|(row, said)| confusion.add(row.class, said.class, 1));
        let (accuracy, binary) = (confusion.accuracy(), confusion.binary());
        let (macro_average, weighted) = (confusion.macro_average(), confusion.weighted_average());
        figures.extend([
            (Measure::Accuracy, accuracy),
            (Measure::PrecisionMicro, accuracy),
            (Measure::RecallMicro, accuracy),
            (Measure::PrecisionMacro, macro_average.precision),
            (Measure::RecallMacro, macro_average.recall),
            (Measure::PrecisionWeighted, weighted.precision),
            (Measure::RecallWeighted, weighted.recall),
            (Measure::InspectionRatio, confusion.inspection_ratio()),
        ]);
        if self.vulnerable() > 0 {
            figures
                .extend([(Measure::Precision, binary.precision), (Measure::Recall, binary.recall)]);
            if let Some(sizes) = &self.sizes {
                let largest = highest_first(sizes).into_iter().take(confusion.flagged() as usize);
                let found = largest.filter(|&at| self.rows[at].is_vulnerable()).count();
                figures.insert(Measure::SizeRecall, found as f64 / self.vulnerable() as f64);
            }
        }
        (detail.confusion, detail.risks) = (Some(confusion), risks);
        (figures, detail)
    }

    /// Largest first; by lines, smallest first, as in the benchmark.
    pub(super) fn mark_size(&self) -> Option<(Figures, Detail)> {
        let sizes = self.sizes.as_ref()?;
        Some(self.rank(sizes, Some(sizes.iter().map(|size| -size).collect())))
    }

    fn vulnerable(&self) -> usize {
        self.rows.iter().filter(|row| row.is_vulnerable()).count()
    }

    fn rank(&self, risks: &[f64], per_line: Option<Vec<f64>>) -> (Figures, Detail) {
        let scored: Vec<_> =
            risks.iter().zip(&self.rows).map(|(&risk, row)| (risk, row.is_vulnerable())).collect();
        let (Some(area), Some(roc)) = (auc(scored.clone()), roc(scored)) else {
            return Default::default();
        };
        let mut figures = Figures::from([(Measure::Auc, area)]);
        let mut detail = Detail { roc: thinned(&roc), ..Detail::default() };
        let labels = highest_first(risks).into_iter().map(|at| self.rows[at].is_vulnerable());
        if let Some((early, needed)) = truth::by_files(labels) {
            figures.extend([(Measure::FilesAt10, early), (Measure::InspectAt80, needed)]);
        }
        if let Some(per_line) = per_line {
            let order = pick(&self.rows, &highest_first(&per_line));
            let order = order.iter().map(|row| (row.size.unwrap_or_default(), row.is_vulnerable()));
            figures.extend(truth::by_lines(order.clone()).map(|found| (Measure::LinesAt20, found)));
            let lines = order.clone().map(|(lines, _)| lines).sum::<f64>().max(1.0);
            let step = 1.0 / self.vulnerable() as f64;
            let curve = order.scan([0.0; 2], |[read, found], (own, is_vulnerable)| {
                *read += own / lines;
                *found += step * f64::from(is_vulnerable);
                Some([*read, *found])
            });
            detail.effort = thinned(&[vec![[0.0; 2]], curve.collect()].concat());
        }
        (figures, detail)
    }
}

/// At most about 400 points of a rising curve, with its ends and the ends of its long steps.
fn thinned(curve: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let stretch = |point: &[f64; 2]| ((point[0] + point[1]) * 100.0) as usize;
    let stretches = curve.chunk_by(|a, b| stretch(a) == stretch(b));
    let mut points: Vec<_> =
        stretches.flat_map(|points| [points[0], points[points.len() - 1]]).collect();
    points.dedup();
    points
}
