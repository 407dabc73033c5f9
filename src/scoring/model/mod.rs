//! Models: their file format, scoring and reasons. No I/O.
//!
//! There are two kinds: `ranker`, which is bundled, and `table`, which is learnt from a table of
//! metrics. Other modules see only [`Model`] and the [`Scorer`] that it makes for a project.
//! Either may come with a `change` model, for the gate.

pub(crate) mod change;
mod density;
#[cfg(test)]
pub(crate) mod fake;
mod family;
mod file;
pub(crate) mod ranker;
mod reason;
mod scale;
mod scorer;
mod sure_flows;
pub(crate) mod table;

use std::borrow::Cow;

use anyhow::{Context, Result};
use change::ChangeModel;
pub(crate) use density::{Density, FUNCTION_OVERHEAD};
pub(crate) use family::Family;
pub(crate) use ranker::{Purpose, Reading, Summariser, Summary};
use ranker::{Ranker, RankingScorer};
pub(crate) use reason::{CommitKind, Evidence, Reason, Surrounding};
pub(crate) use scale::{Scale, Tier};
pub(crate) use scorer::{Explanation, FileRef, Hotspot, Limits, Part, Scorer};
use serde::{Deserialize, Serialize};
pub(crate) use sure_flows::Lift;
use sure_flows::WithSureFlows;
use table::{MetricsModel, TableScorer};

use crate::analysis::metrics::Measured;
use crate::analysis::project::File;
use crate::analysis::project::history::History;
use crate::code::lang::FileFacts;
use crate::scoring::features::Linked;

/// Far above any that training gives, and small enough that no product of weights overflows.
const LARGEST_WEIGHT: f32 = 1e6;

static BUNDLED: &[u8] = include_bytes!("../../../models/bundled.model");

#[derive(Deserialize, Serialize)]
pub(crate) struct Model {
    /// A hash of the model's file.
    #[serde(skip)]
    pub(crate) id: String,
    pub(crate) trained_on: Vec<TrainingProject>,
    kind: Kind,
    /// Files store it after the rest, which is as in their first version.
    #[serde(skip)]
    change: Option<ChangeModel>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct TrainingProject {
    pub(crate) repo: String,
    /// The snapshots that the model saw.
    pub(crate) commits: Vec<String>,
}

/// Files store a variant by its place, so a new one goes last.
#[derive(Deserialize, Serialize)]
enum Kind {
    Ranker(Box<Ranker>),
    Table(Box<MetricsModel>),
}

impl Model {
    pub(crate) fn bundled() -> Result<Model> {
        Model::decode(BUNDLED)
    }

    pub(crate) fn of_ranker(
        ranker: Ranker,
        change: Option<ChangeModel>,
        trained_on: Vec<TrainingProject>,
    ) -> Model {
        Model { id: String::new(), trained_on, kind: Kind::Ranker(Box::new(ranker)), change }
    }

    pub(crate) fn of_table(table: MetricsModel, trained_on: Vec<TrainingProject>) -> Model {
        Model { id: String::new(), trained_on, kind: Kind::Table(Box::new(table)), change: None }
    }

    /// Its own, or else the bundled one.
    pub(crate) fn change_model(&self) -> Result<Cow<'_, ChangeModel>> {
        Ok(match &self.change {
            Some(own) => Cow::Borrowed(own),
            None => Cow::Owned(Model::bundled()?.change.context("the bundled model is not whole")?),
        })
    }

    pub(crate) fn uses_history(&self) -> bool {
        matches!(self.kind, Kind::Ranker(_))
    }

    /// Whether a file's facts are not enough for [`Model::scorer`], which needs its members too.
    pub(crate) fn uses_members(&self) -> bool {
        matches!(self.kind, Kind::Table(_))
    }

    /// None for a model that reads no words.
    pub(crate) fn read(&self, path: &str, facts: &FileFacts, purpose: Purpose) -> Option<Reading> {
        Some(self.summariser()?.0.read(path, facts, purpose))
    }

    /// A scorer for these files, which are sorted by path and stay so. `readings` has what
    /// [`Model::read`] gave for each.
    pub(crate) fn scorer(
        &self,
        files: &mut Vec<File<Measured>>,
        readings: Vec<Reading>,
        history: Option<History>,
        linked: Linked,
    ) -> Result<Box<dyn Scorer + '_>> {
        let own: Box<dyn Scorer> = match &self.kind {
            Kind::Ranker(ranker) => {
                Box::new(RankingScorer::of_project(ranker, files, readings, history, linked))
            }
            Kind::Table(table) => Box::new(TableScorer::new(table.bind()?, files)),
        };
        Ok(Box::new(WithSureFlows::new(own, files, linked)))
    }

    /// A quicker way to a scorer, if the model has one.
    pub(crate) fn summariser(&self) -> Option<Summariser<'_>> {
        if let Kind::Ranker(ranker) = &self.kind { Some(Summariser(ranker)) } else { None }
    }

    /// Whether the model remembers being trained on a file with this name and folder.
    pub(crate) fn has_seen(&self, path: &str) -> bool {
        matches!(&self.kind, Kind::Table(table) if table.has_seen(path))
    }
}
