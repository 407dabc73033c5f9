//! Learning from labelled tables: the papers' learners, steps, protocols and measures.
//!
//! `read` makes a `Table`; `protocol` cuts it into folds; `pipeline` turns one fold's training
//! rows into a model; `evaluate` does that for every fold, and `test_set` measures the predictions
//! for a `scorecard`.

mod arrays;
mod data;
mod evaluate;
mod folds;
mod importance;
mod learners;
mod measures;
mod pipeline;
mod protocol;
pub(crate) mod read;
mod sample;
mod scorecard;
mod select;
mod test_set;
mod train;
mod version;

pub(crate) use data::Table;
pub(crate) use evaluate::{Experiment, Exposure, Test};
pub(crate) use learners::{Grid, Learner, Stack};
pub(crate) use pipeline::{Recipe, Scale};
pub(crate) use protocol::{Plan, Protocol, Split, VersionOrder};
pub(crate) use read::{Decimal, Keep, Layout, Target, load};
pub(crate) use sample::Resample;
pub(crate) use scorecard::{Measure, Scorecard};
pub(crate) use select::Selection;
