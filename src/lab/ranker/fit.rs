//! Fits linear weights that put fixed code first within each list of rows.

use anyhow::Result;

use crate::lab::boosting::Gradient;
use crate::lab::folds::Folds;
use crate::lab::minimise::{dot, minimise};

/// The rows of one snapshot that compete with each other.
pub(super) struct List {
    fold: u8,
    weight: f32,
    rows: Vec<Example>,
    /// The features that are not zero, by weight and value, one row after another.
    entries: Vec<(u32, f32)>,
}

struct Example {
    /// Where its entries end.
    end: u32,
    /// How surely it was fixed, from 0 to 1.
    label: f32,
    /// How many rows it stands for, since most unfixed ones are left out.
    stands_for: f32,
}

impl List {
    /// A project weighs by the square root of its fixes, however many snapshots share them.
    pub(super) fn new(fold: u8, fixed: f32, snapshots: usize) -> List {
        List {
            fold,
            weight: fixed.sqrt() / snapshots as f32,
            rows: Vec::new(),
            entries: Vec::new(),
        }
    }

    pub(super) fn push(
        &mut self,
        entries: impl Iterator<Item = (u32, f32)>,
        label: f32,
        stands_for: f32,
    ) {
        self.entries.extend(entries.filter(|&(_, value)| value != 0.0));
        self.rows.push(Example { end: self.entries.len() as u32, label, stands_for });
    }

    fn fixed(&self) -> f32 {
        self.rows.iter().map(|row| row.label).sum()
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        let starts = std::iter::once(0).chain(self.rows.iter().map(|row| row.end));
        starts.zip(&self.rows).map(|(start, row)| &self.entries[start as usize..row.end as usize])
    }

    /// The cross-entropy between the rows' shares of the fixes and their shares of the predicted
    /// risk. Only differences within the list matter, so a project's number of advisories does
    /// not. Each score is turned into the loss's slope for it.
    fn loss(&self, scores: &mut [f32]) -> f64 {
        let (fixed, top) = (self.fixed(), scores.iter().copied().fold(f32::MIN, f32::max));
        let (mut loss, mut total) = (0.0, 0.0);
        for (score, row) in scores.iter_mut().zip(&self.rows) {
            loss -= f64::from(row.label / fixed * (*score - top));
            *score = row.stands_for * libm::expf(*score - top);
            total += f64::from(*score);
        }
        for (score, row) in scores.iter_mut().zip(&self.rows) {
            *score = *score / total as f32 - row.label / fixed;
        }
        loss + libm::log(total)
    }

    /// The loss's first two derivatives for each row, at these scores.
    pub(super) fn gradients(&self, scores: &[f32]) -> impl Iterator<Item = Gradient> + use<'_> {
        let (mut slopes, fixed) = (scores.to_vec(), self.fixed());
        self.loss(&mut slopes);
        slopes.into_iter().zip(&self.rows).map(move |(slope, row)| {
            let share = slope + row.label / fixed;
            Gradient { slope: self.weight * slope, curvature: self.weight * share * (1.0 - share) }
        })
    }
}

/// `penalties` has each weight's L2 penalty; an infinite one holds the weight at zero.
pub(super) fn rank(lists: &[List], unseen: Folds, penalties: &[f32]) -> Result<Vec<f32>> {
    let lists: Vec<_> = lists.iter().filter(|list| !unseen.has(list.fold)).collect();
    let mut curvatures = vec![0.0; penalties.len()];
    for list in &lists {
        let share = list.weight / list.fixed();
        for (entries, row) in list.rows().zip(&list.rows).filter(|(_, row)| row.label > 0.0) {
            entries.iter().for_each(|&(id, value)| {
                curvatures[id as usize] += share * row.label * value * value
            });
        }
    }
    minimise(penalties, &curvatures, |weights, gradient| {
        let (mut loss, mut scores) = (0.0, Vec::new());
        for list in &lists {
            scores.clear();
            scores.extend(list.rows().map(|row| dot(row, weights)));
            loss += f64::from(list.weight) * list.loss(&mut scores);
            for (row, slope) in list.rows().zip(&scores) {
                row.iter()
                    .for_each(|&(id, value)| gradient[id as usize] += list.weight * slope * value);
            }
        }
        loss
    })
}
