//! Which features matter in each project, and whether the projects agree. The PHP paper found that
//! a model carries over to a project that ranks the features as its training projects do.

use fastrand::Rng;
use rayon::prelude::*;

use super::arrays::highest_first;
use super::data::Table;
use super::measures::rank_correlation;
use super::pipeline::fill_in;
use super::sample::{Resample, Sample};
use super::select::importance;

pub(crate) struct Importance {
    /// Features of the table with their shares, most important first.
    pub(crate) ranking: Vec<(usize, f64)>,
    /// Spearman's correlation with the mean importance in the other projects.
    pub(crate) agreement: Option<f64>,
    /// How many of the first three are among the other projects' first three.
    pub(crate) shared_top_three: usize,
}

/// In the order of `Table::projects`; nothing for a project whose rows are all of one class.
/// This describes the projects, and no model sees it.
pub(super) fn by_project(table: &Table, groups: &[usize], seed: u64) -> Vec<Option<Importance>> {
    let measure = |(_, rows): &(&str, Vec<usize>)| {
        let mut sample =
            Sample::draw(table, rows, groups, Resample::None, &mut Rng::with_seed(seed));
        fill_in(&mut sample);
        importance(&sample, seed)
    };
    let projects: Vec<_> = table.projects().par_iter().map(measure).collect();
    let compare = |(own, shares): (usize, &Vec<f64>)| {
        let rest = || projects.iter().enumerate().filter(|(other, _)| *other != own);
        let others: Vec<f64> =
            (0..shares.len()).map(|at| rest().map(|(_, other)| other[at]).sum()).collect();
        let (order, mut their_first) = (highest_first(shares), highest_first(&others));
        their_first.truncate(3);
        shares.iter().any(|&share| share > 0.0).then(|| Importance {
            ranking: order.iter().map(|&feature| (feature, shares[feature])).collect(),
            agreement: rank_correlation(shares, &others),
            shared_top_three: order.iter().take(3).filter(|at| their_first.contains(at)).count(),
        })
    };
    projects.iter().enumerate().map(compare).collect()
}
