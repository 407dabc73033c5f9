//! Each command's pipeline, from resolved settings to a report's data. `dataset` and `evaluate`
//! are one call into `lab`, and `init` one into `starter`.
//!
//! A report that borrows from the loaded project is handed to an `emit` closure.

mod audit;
pub(crate) mod backtest;
pub(crate) mod check;
pub(crate) mod dismiss;
pub(crate) mod explain;
pub(crate) mod flows;
mod memory;
pub(crate) mod metrics;
mod ranking;
pub(crate) mod review;
pub(crate) mod scan;
mod scoring;
pub(crate) mod similar;
mod since;
pub(crate) mod train;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::code::source::{Skip, Tree};
use crate::config::{Config, MAX_MODEL_BYTES, ModelPath};
use crate::scoring::model::Model;
use crate::support::cache::Cache;
use crate::support::error::hinted;

/// What the flags and the environment say to every pipeline.
#[derive(Default)]
pub(crate) struct Settings {
    /// An organisation's config, which the project's refines.
    pub(crate) organisation: Option<PathBuf>,
    /// The flags that refine both.
    pub(crate) flags: Config,
    pub(crate) no_history: bool,
    pub(crate) no_cache: bool,
    pub(crate) cache_folder: Option<PathBuf>,
}

impl Settings {
    fn cache(&self, scanned: &Path) -> Cache {
        if self.no_cache {
            Cache::default()
        } else {
            Cache::open(self.cache_folder.clone(), scanned)
        }
    }

    fn config(&self, tree: &Tree) -> Result<Config> {
        Ok(Config::load(self.organisation.as_deref(), tree)?.refined_by(self.flags.clone()))
    }
}

/// The model that the config names, or else the bundled one.
fn load_model(config: &Config, tree: &Tree) -> Result<Model> {
    let (name, bytes) = match &config.model {
        None => return Model::bundled(),
        Some(ModelPath::OnDisk(path)) => {
            (path.display().to_string(), std::fs::read(path).map_err(|error| anyhow!(error.kind())))
        }
        Some(ModelPath::InTree(path)) => {
            let absent = || Skip::Unreadable("the project has no such file".into());
            let entry = tree.entry(path).ok_or_else(absent);
            let bytes = entry.and_then(|entry| tree.read_up_to(entry, MAX_MODEL_BYTES));
            let explain = |skip| match skip {
                Skip::TooLarge => anyhow!("it is over {} MiB", MAX_MODEL_BYTES >> 20),
                _ => anyhow!(skip),
            };
            (path.clone(), bytes.map_err(explain))
        }
    };
    bytes.and_then(|bytes| Model::decode(&bytes)).map_err(|cause| {
        let hint = "make it again with `riskrank train`, or name no model to use the bundled one";
        hinted(format!("cannot use the model '{name}': {cause}"), hint)
    })
}
