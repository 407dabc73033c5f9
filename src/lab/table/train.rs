//! Fits one learner on all rows, for ranking code with.

use anyhow::Result;
use clap::ValueEnum;

use super::evaluate::{Experiment, Test};
use super::pipeline::Prepared;
use crate::analysis::metrics::Level;
use crate::scoring::model::table::{MetricsModel, metric, path_mark};
use crate::scoring::model::{Scale, TrainingProject};

impl Experiment {
    /// The first learner's model, and the out-of-fold test that gave it its scale of scores.
    pub(crate) fn train(&self, level: Option<Level>) -> Result<(MetricsModel, Vec<Test>)> {
        let Self { table, recipe, plan, .. } = self;
        let (learner, tests) = (self.learners[0], self.run()?);
        let risks = tests[0].learners[0].detail.risks.iter().map(|&risk| risk as f32).collect();
        let rows: Vec<_> = (0..table.rows.len()).collect();
        let prepared = Prepared::new(table, &rows, &plan.split.groups(table)?, recipe, plan.seed);
        let mut seen: Vec<_> =
            table.rows.iter().filter_map(|row| row.path.as_deref()).map(path_mark).collect();
        seen.sort_unstable();
        seen.dedup();
        let model = MetricsModel {
            learner: learner.name(),
            level: level.unwrap_or_else(|| likeliest_level(&table.features)),
            table: prepared.fit(learner)?.0,
            scale: Scale::of(risks),
            seen,
        };
        Ok((model, tests))
    }

    pub(crate) fn projects(&self) -> Vec<TrainingProject> {
        let project =
            |(name, _): (&str, _)| TrainingProject { repo: name.into(), commits: Vec::new() };
        self.table.projects().into_iter().map(project).collect()
    }
}

/// The widest level that has the most of these columns.
fn likeliest_level(features: &[String]) -> Level {
    let known = |level: &Level| features.iter().filter_map(|name| metric(*level, name)).count();
    Level::value_variants().iter().copied().rev().max_by_key(known).unwrap_or(Level::File)
}
