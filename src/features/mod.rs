//! Facts to the model's input; the same code for training and scoring. No I/O.
//!
//! A model works in two steps. Its readers weigh the words and counts of a file and of each unit
//! ([`Encoded`], giving a [`Reading`]). Its judge then weighs those readings with the file's
//! history ([`Signals`]), each taken relative to the project's average.
//! Nothing here depends on a file's layout or comments.

mod averages;
mod clues;
mod code;
mod encode;
mod history;
mod signals;

pub(crate) use averages::Averages;
pub(crate) use clues::{Past, clues, project_subjects};
pub(crate) use code::CODE_SIGNALS;
pub(crate) use encode::{Encoded, Row, Vocabulary, path_words};
pub(crate) use signals::{Group, Reading, Signals, UnitReading, catalogue};

/// Counts matter by their order of magnitude. `libm` gives the same digits on every machine.
fn magnitude(count: impl Into<f64>) -> f32 {
    libm::logf(1.0 + count.into() as f32)
}
