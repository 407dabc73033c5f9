//! Models: their file format, scoring and reasons. No I/O.

mod file;
pub(crate) mod ranker;
mod scale;
pub(crate) mod table;

use serde::{Deserialize, Serialize};

use ranker::Ranker;
pub(crate) use scale::{Scale, Tier};

static BUNDLED: &[u8] = include_bytes!("../../models/bundled.model");

#[derive(Deserialize, Serialize)]
pub(crate) struct Model {
    /// A hash of the model's file.
    #[serde(skip)]
    pub(crate) id: String,
    pub(crate) trained_on: Vec<TrainingProject>,
    pub(crate) kind: Kind,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct TrainingProject {
    pub(crate) repo: String,
    /// The snapshots that the model saw.
    pub(crate) commits: Vec<String>,
}

/// Files store a variant by its place, so a new one goes last.
#[derive(Deserialize, Serialize)]
pub(crate) enum Kind {
    Ranker(Box<Ranker>),
    Table(Box<table::MetricsModel>),
}

impl Model {
    pub(crate) fn bundled() -> anyhow::Result<Model> {
        Model::decode(BUNDLED)
    }
}
