//! Minimises a loss with L2 penalties, by L-BFGS.

use std::cell::{Ref, RefCell};

use anyhow::{Context, Result, ensure};
use argmin::core::{CostFunction, Executor, Gradient, State};
use argmin::solver::linesearch::BacktrackingLineSearch;
use argmin::solver::linesearch::condition::ArmijoCondition;
use argmin::solver::quasinewton::LBFGS;

/// Further steps change no measure.
const MAX_STEPS: u64 = 60;

/// Returns the best weights. `loss` adds its gradient to its second argument.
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

/// The score of a row, which has a place among the weights and a value for each of its features.
pub(super) fn dot(entries: &[(u32, f32)], weights: &[f32]) -> f32 {
    entries.iter().map(|&(id, value)| weights[id as usize] * value).sum()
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
