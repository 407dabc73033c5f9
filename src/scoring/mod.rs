//! Scoring: from facts to a model's input, to risks and their reasons, to a ranking.

pub(crate) mod features;
pub(crate) mod model;
pub(crate) mod rank;
