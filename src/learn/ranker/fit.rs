//! Fits linear weights that put fixed code first within each list of rows.

use std::cell::{Ref, RefCell};

use anyhow::{Context, Result, ensure};
use argmin::core::{CostFunction, Executor, Gradient, State};
use argmin::solver::linesearch::BacktrackingLineSearch;
use argmin::solver::linesearch::condition::ArmijoCondition;
use argmin::solver::quasinewton::LBFGS;

use super::folds::Folds;

/// More change no measure.
const MAX_STEPS: u64 = 60;

/// The rows of one snapshot that compete with each other.
pub(super) struct List {
    fold: u8,
    weight: f32,
    rows: Vec<Example>,
    entries: Vec<(u32, f32)>,
}

struct Example {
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

    fn rows(&self) -> impl Iterator<Item = &[(u32, f32)]> {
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
}

fn dot(entries: &[(u32, f32)], weights: &[f32]) -> f32 {
    entries.iter().map(|&(id, value)| weights[id as usize] * value).sum()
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

/// Minimises a loss plus the penalties by L-BFGS. `loss` adds its gradient to its second argument.
/// `curvatures` is a guess at the loss's second derivative for each weight; the optimiser works
/// in units that even these out, and so needs a fraction of the steps.
pub(super) fn minimise(
    penalties: &[f32],
    curvatures: &[f32],
    loss: impl Fn(&[f32], &mut [f32]) -> f64,
) -> Result<Vec<f32>> {
    let units: Vec<_> = penalties
        .iter()
        .zip(curvatures)
        .map(|(penalty, own)| (penalty + own).sqrt().recip())
        .collect();
    let problem = Problem { penalties, units: &units, loss, last: RefCell::default() };
    let search = BacktrackingLineSearch::new(ArmijoCondition::new(1e-4)?).rho(0.25)?;
    let solver = LBFGS::new(search, 10).with_tolerance_cost(1e-3)?;
    let start = vec![0.0; penalties.len()];
    let result = Executor::new(problem, solver)
        .configure(|state| state.param(start).max_iters(MAX_STEPS))
        .run()?;
    Ok(in_units(result.state().get_best_param().context("the optimiser gave no weights")?, &units))
}

fn in_units(point: &[f64], units: &[f32]) -> Vec<f32> {
    point.iter().zip(units).map(|(&value, unit)| value as f32 * unit).collect()
}

struct Problem<'p, Loss> {
    penalties: &'p [f32],
    units: &'p [f32],
    loss: Loss,
    /// The optimiser asks for the loss and the gradient apart; one pass gives both.
    last: RefCell<Evaluation>,
}

#[derive(Default)]
struct Evaluation {
    at: Vec<f64>,
    loss: f64,
    gradient: Vec<f64>,
}

impl<Loss: Fn(&[f32], &mut [f32]) -> f64> Problem<'_, Loss> {
    fn evaluate(&self, at: &[f64]) -> Result<Ref<'_, Evaluation>> {
        if self.last.borrow().at != at {
            let weights = in_units(at, self.units);
            let mut slopes = vec![0.0; at.len()];
            let mut loss = (self.loss)(&weights, &mut slopes);
            for ((slope, weight), penalty) in slopes.iter_mut().zip(weights).zip(self.penalties) {
                if weight != 0.0 {
                    loss += f64::from(penalty * weight * weight / 2.0);
                    *slope += penalty * weight;
                }
            }
            // The line search would try for ever to improve on a loss that is not a number.
            ensure!(!loss.is_nan(), "the loss is not a number");
            let gradient = slopes
                .iter()
                .zip(self.units)
                .map(|(slope, unit)| f64::from(slope * unit))
                .collect();
            self.last.replace(Evaluation { at: at.to_vec(), loss, gradient });
        }
        Ok(self.last.borrow())
    }
}

impl<Loss: Fn(&[f32], &mut [f32]) -> f64> CostFunction for Problem<'_, Loss> {
    type Param = Vec<f64>;
    type Output = f64;
    fn cost(&self, at: &Vec<f64>) -> Result<f64> {
        Ok(self.evaluate(at)?.loss)
    }
}

impl<Loss: Fn(&[f32], &mut [f32]) -> f64> Gradient for Problem<'_, Loss> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;
    fn gradient(&self, at: &Vec<f64>) -> Result<Vec<f64>> {
        Ok(self.evaluate(at)?.gradient.clone())
    }
}
