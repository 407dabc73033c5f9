//! One way to rank with either kind of model.

use std::borrow::Borrow;

use anyhow::Result;

use super::{Candidate, MetricScores, Order, Ranked};
use crate::features::Reading;
use crate::lang::FileFacts;
use crate::metrics::Level;
use crate::model::ranker::Assessor;
use crate::project::File;

/// A model, with what it has worked out about one project's files.
pub(crate) enum Scorer<'m> {
    Ranker(Box<Assessor<'m>>, Vec<Reading>),
    Metrics(MetricScores<'m>),
}

impl Scorer<'_> {
    /// A table model ranks only files and what its rows were.
    pub(crate) fn ranks(&self, level: Level) -> bool {
        match self {
            Scorer::Ranker(..) => true,
            Scorer::Metrics(scores) => scores.ranks(level),
        }
    }

    /// Everything under the asked paths, in order.
    pub(crate) fn rank<T: Borrow<FileFacts> + Sync>(
        &self,
        files: &[File<T>],
        level: Level,
        order: Order,
    ) -> Result<Vec<Candidate>> {
        match self {
            Scorer::Ranker(assessor, readings) => {
                Ok(super::rank(assessor, files, readings, level, order))
            }
            Scorer::Metrics(scores) => scores.rank(files, level, order),
        }
    }

    pub(crate) fn describe<'r, T: Borrow<FileFacts> + Sync>(
        &'r self,
        files: &'r [File<T>],
        candidates: &[Candidate],
        level: Level,
        in_full: bool,
    ) -> Vec<Ranked<'r>> {
        match self {
            Scorer::Ranker(assessor, _) => {
                super::describe(assessor, files, candidates, level, in_full)
            }
            Scorer::Metrics(scores) => scores.describe(files, candidates, level, in_full),
        }
    }
}
