//! Measures predictions, and the size baseline, against the labels of test rows.

use fastrand::Rng;

use super::arrays::{highest_first, pick};
use super::data::{Instance, Table};
use super::measures::{Confusion, auc, roc};
use super::scorecard::{Detail, Evaluation, Figures, Measure};
use crate::lab::measures::{files_at_10, inspect_at_80, lines_at_20};
use crate::scoring::rank::Order;

#[derive(Clone, Copy)]
pub(super) struct Prediction {
    pub(super) class: usize,
    pub(super) risk: f64,
}

/// Test rows in a random order, so that the table's own order breaks no tie.
pub(super) struct TestSet<'a> {
    classes: usize,
    shuffle: Vec<usize>,
    rows: Vec<&'a Instance>,
    sizes: Option<Vec<f64>>,
}

impl<'a> TestSet<'a> {
    pub(super) fn new(table: &'a Table, tested: &[usize]) -> Self {
        let mut shuffle: Vec<_> = (0..tested.len()).collect();
        Rng::with_seed(0).shuffle(&mut shuffle);
        let rows: Vec<_> = shuffle.iter().map(|&at| &table.rows[tested[at]]).collect();
        let sizes = rows.iter().map(|row| row.size).collect();
        Self { classes: table.classes.len(), shuffle, rows, sizes }
    }

    /// `predictions` are in the order of the rows that `new` was given.
    pub(super) fn measure(&self, predictions: &[Prediction]) -> Evaluation {
        let predictions = pick(predictions, &self.shuffle);
        let risks: Vec<_> = predictions.iter().map(|prediction| prediction.risk).collect();
        let per_line = |sizes: &Vec<f64>| {
            risks
                .iter()
                .zip(sizes)
                .map(|(risk, size)| f64::from(Order::Effort.file_key(*risk as f32, *size as u32)))
                .collect()
        };
        let Evaluation { mut figures, mut detail } =
            self.rank(&risks, self.sizes.as_ref().map(per_line));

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
        Evaluation { figures, detail }
    }

    /// Largest first; by lines, smallest first, as in the benchmark.
    pub(super) fn measure_size(&self) -> Option<Evaluation> {
        let sizes = self.sizes.as_ref()?;
        Some(self.rank(sizes, Some(sizes.iter().map(|size| -size).collect())))
    }

    fn vulnerable(&self) -> usize {
        self.rows.iter().filter(|row| row.is_vulnerable()).count()
    }

    /// The measures of the order alone. `per_line` are the keys for reading by effort.
    fn rank(&self, risks: &[f64], per_line: Option<Vec<f64>>) -> Evaluation {
        let scored: Vec<_> =
            risks.iter().zip(&self.rows).map(|(&risk, row)| (risk, row.is_vulnerable())).collect();
        let (Some(area), Some(roc)) = (auc(scored.clone()), roc(scored)) else {
            return Evaluation::default();
        };
        let in_order = |keys: &[f64]| highest_first(keys).into_iter().map(|at| self.rows[at]);
        let by_risk: Vec<_> = in_order(risks).map(Instance::is_vulnerable).collect();
        let by_effort: Option<Vec<_>> = per_line.map(|keys| {
            in_order(&keys).map(|row| (row.size.unwrap_or_default(), row.is_vulnerable())).collect()
        });
        let figures = [
            (Measure::Auc, Some(area)),
            (Measure::FilesAt10, files_at_10(&by_risk)),
            (Measure::InspectAt80, inspect_at_80(&by_risk)),
            (Measure::LinesAt20, by_effort.as_deref().and_then(lines_at_20)),
        ];
        let figures: Figures =
            figures.into_iter().filter_map(|(measure, value)| Some((measure, value?))).collect();
        let effort = by_effort.map_or(Vec::new(), |rows| self.effort_curve(&rows));
        Evaluation { figures, detail: Detail { roc: thinned(&roc), effort, ..Detail::default() } }
    }

    /// From each row's lines and whether it is vulnerable.
    fn effort_curve(&self, rows: &[(f64, bool)]) -> Vec<[f64; 2]> {
        let all_lines = rows.iter().map(|(lines, _)| lines).sum::<f64>().max(1.0);
        let step = 1.0 / self.vulnerable() as f64;
        let curve = rows.iter().scan([0.0; 2], |[read, found], &(lines, is_vulnerable)| {
            *read += lines / all_lines;
            *found += step * f64::from(is_vulnerable);
            Some([*read, *found])
        });
        thinned(&[vec![[0.0; 2]], curve.collect()].concat())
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
