//! The outcome of `evaluate`, as text, JSON or an HTML page.

mod html;
mod json;
mod outline;
mod text;

use anyhow::Result;
use clap::ValueEnum;

use crate::lab::table::{Experiment, Scorecard, Test};

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    /// One page, with ROC and effort curves
    Html,
}

pub(crate) fn render(format: Format, experiment: &Experiment, tests: &[Test]) -> Result<Vec<u8>> {
    match format {
        Format::Text => Ok(text::render(&outline::of(experiment, tests)).into_bytes()),
        Format::Json => json::render(experiment, tests),
        Format::Html => {
            Ok(html::render(outline::verdict(tests), &outline::of(experiment, tests))?.into_bytes())
        }
    }
}

/// The learners, then the size baseline.
fn scorecards(test: &Test) -> impl Iterator<Item = &Scorecard> {
    test.learners.iter().chain(&test.size)
}

/// Each learner's and the baseline's mean over the tests.
fn means(tests: &[Test]) -> Vec<Scorecard> {
    let mean = |Scorecard { name, .. }: &Scorecard| {
        let own = tests.iter().flat_map(scorecards).filter(|card| card.name == *name);
        Scorecard::mean(name.clone(), own.map(|card| &card.figures))
    };
    tests.iter().take(1).flat_map(scorecards).map(mean).collect()
}
