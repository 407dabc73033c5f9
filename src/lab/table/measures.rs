//! How well verdicts and scores match labels.

use serde::Serialize;

use crate::scoring::model::table::classifier::dot;

/// Counts by actual class, then by predicted class.
#[derive(Serialize)]
pub(crate) struct Confusion(pub(crate) Vec<Vec<u64>>);

/// As in scikit-learn, a share of nothing is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rates {
    pub(super) precision: f64,
    pub(super) recall: f64,
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Confusion {
    pub(super) fn new(classes: usize) -> Self {
        Self(vec![vec![0; classes]; classes])
    }

    pub(super) fn add(&mut self, actual: usize, predicted: usize, count: u64) {
        self.0[actual][predicted] += count;
    }

    fn count(&self, wanted: impl Fn(usize, usize) -> bool) -> u64 {
        let cells = self.0.iter().enumerate().flat_map(|(actual, row)| {
            row.iter().enumerate().map(move |(predicted, &count)| (actual, predicted, count))
        });
        cells.filter(|&(actual, predicted, _)| wanted(actual, predicted)).map(|cell| cell.2).sum()
    }

    fn total(&self) -> u64 {
        self.count(|_, _| true)
    }

    /// Also micro-averaged precision and recall, since each row has one class.
    pub(super) fn accuracy(&self) -> f64 {
        share(self.count(|actual, predicted| actual == predicted), self.total())
    }

    pub(super) fn flagged(&self) -> u64 {
        self.count(|_, predicted| predicted != 0)
    }

    pub(super) fn inspection_ratio(&self) -> f64 {
        share(self.flagged(), self.total())
    }

    /// The rates of the classes that `is` accepts, taken as one.
    fn rates(&self, is: impl Fn(usize) -> bool) -> Rates {
        let right = self.count(|actual, predicted| is(actual) && is(predicted));
        Rates {
            precision: share(right, self.count(|_, predicted| is(predicted))),
            recall: share(right, self.count(|actual, _| is(actual))),
        }
    }

    /// Any other class against the neutral one.
    pub(super) fn binary(&self) -> Rates {
        self.rates(|class| class != 0)
    }

    /// The mean over the classes that occur or are predicted, the neutral one among them.
    pub(super) fn macro_average(&self) -> Rates {
        self.average(|class| {
            self.count(|actual, predicted| actual == class || predicted == class).min(1)
        })
    }

    pub(super) fn weighted_average(&self) -> Rates {
        self.average(|class| self.count(|actual, _| actual == class))
    }

    fn average(&self, weight: impl Fn(usize) -> u64) -> Rates {
        let total = (0..self.0.len()).map(&weight).sum();
        (0..self.0.len()).fold(Rates::default(), |sum, class| {
            let (own, part) = (self.rates(|other| other == class), share(weight(class), total));
            Rates {
                precision: sum.precision + part * own.precision,
                recall: sum.recall + part * own.recall,
            }
        })
    }
}

/// False and true positive rates as the threshold falls; nothing without rows of both kinds.
pub(super) fn roc(mut scored: Vec<(f64, bool)>) -> Option<Vec<[f64; 2]>> {
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut counts = vec![[0, 0]];
    let mut seen = [0, 0];
    for tied in scored.chunk_by(|a, b| a.0 == b.0) {
        tied.iter().for_each(|&(_, positive)| seen[usize::from(positive)] += 1);
        counts.push(seen);
    }
    let rates = counts.iter().map(|count| [share(count[0], seen[0]), share(count[1], seen[1])]);
    (!seen.contains(&0)).then(|| rates.collect())
}

/// The chance that a vulnerable row outranks a neutral one; a tie counts half.
pub(super) fn auc(scored: Vec<(f64, bool)>) -> Option<f64> {
    let trapezium = |pair: &[[f64; 2]]| (pair[1][0] - pair[0][0]) * (pair[0][1] + pair[1][1]) / 2.0;
    Some(roc(scored)?.windows(2).map(trapezium).sum())
}

/// Spearman's correlation; nothing if either side is constant.
pub(super) fn rank_correlation(left: &[f64], right: &[f64]) -> Option<f64> {
    // A rank minus the mean rank is half of (values below - values above), ties included.
    let centred_ranks = |values: &[f64]| -> Vec<f64> {
        let rank =
            |own: &f64| values.iter().map(|other| f64::from(own.total_cmp(other) as i8)).sum();
        values.iter().map(rank).collect()
    };
    let (left, right) = (centred_ranks(left), centred_ranks(right));
    let scale = (dot(&left, &left) * dot(&right, &right)).sqrt();
    (scale > 0.0).then(|| dot(&left, &right) / scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_rates(rates: Rates, precision: f64, recall: f64) {
        assert!(
            (rates.precision - precision).abs() + (rates.recall - recall).abs() < 1e-12,
            "{rates:?}"
        );
    }

    #[test]
    fn averages_of_three_classes_and_an_absent_one() {
        let confusion =
            Confusion(vec![vec![4, 1, 1, 0], vec![1, 1, 1, 0], vec![1, 0, 0, 0], vec![0; 4]]);
        assert_eq!((confusion.accuracy(), confusion.inspection_ratio()), (0.5, 0.4));
        assert_rates(confusion.binary(), 0.5, 0.5);
        assert_rates(confusion.macro_average(), (4.0 / 6.0 + 0.5) / 3.0, 1.0 / 3.0);
        assert_rates(confusion.weighted_average(), 0.4 + 0.15, 0.5);
    }

    #[test]
    fn a_tie_counts_half_and_one_kind_has_no_auc() {
        assert_eq!(auc(vec![(3.0, true), (2.0, true), (2.0, false), (1.0, false)]), Some(0.875));
        assert_eq!(auc(vec![(3.0, false), (2.0, false)]), None);
    }

    #[test]
    fn correlation_is_of_ranks() {
        assert_eq!(rank_correlation(&[1.0, 2.0, 30.0, 40.0], &[0.1, 0.3, 0.2, 0.4]), Some(0.8));
        assert_eq!(rank_correlation(&[1.0, 2.0], &[5.0, 5.0]), None);
    }
}
