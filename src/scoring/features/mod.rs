//! Facts to the model's input; the same code for training and scoring. No I/O.
//!
//! A ranking model works in two steps. Its word models weigh the words and counts of a file and of
//! each unit ([`Encoded`], giving [`WordScores`]). Its combiner then weighs those scores with the
//! file's history and its [`Context`] ([`Signals`]), each taken relative to the project's average.
//! Nothing here depends on a file's layout or comments.

mod averages;
pub(crate) mod change;
mod code;
mod context;
mod cwe;
mod encode;
mod group;
mod history;
mod signals;
#[cfg(test)]
mod tests;

pub(crate) use averages::Averages;
pub(crate) use code::CODE_SIGNALS;
pub(crate) use context::{Context, Exposure, Linked, Mark, Surroundings, word_keys};
pub(crate) use cwe::{Past, cwe_features, is_of_project, prior_features, project_subjects};
pub(crate) use encode::{Encoded, FeatureVector, Vocabulary, path_words};
pub(crate) use group::Group;
pub(crate) use signals::{FILE_SIGNALS, Signals, UnitScore, WordScores, catalogue, place_of};

/// Counts matter by their order of magnitude. `libm` gives the same digits on every machine.
fn magnitude(count: impl Into<f64>) -> f32 {
    libm::logf(1.0 + count.into() as f32)
}
