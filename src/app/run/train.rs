//! Fits a model, writes it, and measures it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Settings;
use crate::analysis::metrics::Level;
use crate::app::report::validation;
use crate::lab::change::ChangeTrainer;
use crate::lab::ranker::{Trainer, read_families};
use crate::lab::table::{Experiment, Test};
use crate::scoring::model::Model;
use crate::support::output;
use crate::support::wording::counted;

/// The flags of these names say what each means.
pub(crate) struct Request {
    pub(crate) output: PathBuf,
    pub(crate) seed: u64,
    pub(crate) families: Option<PathBuf>,
    pub(crate) validate: bool,
    pub(crate) ablate: bool,
    pub(crate) fold_models: Option<PathBuf>,
}

pub(crate) fn train_table(
    experiment: &Experiment,
    level: Option<Level>,
    file: &Path,
) -> Result<Vec<Test>> {
    let (table, tests) = experiment.train(level)?;
    let remark = match table.bind() {
        Ok(_) => format!("which scores each {}", table.level.noun()),
        Err(cause) => format!("but `scan` will refuse it: {cause}; see --ignore"),
    };
    output::replace_file(file, &Model::of_table(table, experiment.projects()).encode()?)?;
    output::notice(format!("wrote {}, {remark}", file.display()));
    Ok(tests)
}

/// Gives the tables of what was measured, if that was asked for.
pub(crate) fn train_ranker(data: &Path, settings: &Settings, request: &Request) -> Result<String> {
    let families = request.families.as_deref().map(read_families).transpose()?.unwrap_or_default();
    let cache = settings.cache(data);
    let trainer = Trainer::new(data, families, request.seed, &cache)?;
    let with_folds = request.validate || request.fold_models.is_some();
    let changes = ChangeTrainer::new(data, &trainer.projects(), with_folds)?;
    if changes.is_none() {
        output::notice("too few fixes for a change model, so `check` will use the bundled one");
    }
    let model = trainer.model(changes.as_ref())?;
    output::replace_file(&request.output, &model.encode()?)?;
    let projects = counted(model.trained_on.len(), "project");
    output::notice(format!("wrote {}, trained on {projects}", request.output.display()));

    if let Some(folder) = &request.fold_models {
        write_fold_models(&trainer, changes.as_ref(), folder)?;
    }
    if !request.validate {
        return Ok(String::new());
    }
    let whole = trainer.validate()?;
    let mut tables = validation::rankings(&whole) + &validation::tiers(&whole);
    let (weaknesses, guesses) = trainer.validate_weaknesses()?;
    tables += &validation::accuracies(weaknesses, trainer.validate_severity()?);
    tables += &validation::guesses(guesses);
    tables.extend(changes.map(|changes| validation::changes(&changes.validate())));
    if request.ablate {
        tables += &validation::worth(&whole, &trainer.ablations()?);
    }
    Ok(tables)
}

fn write_fold_models(
    trainer: &Trainer,
    changes: Option<&ChangeTrainer>,
    folder: &Path,
) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create '{}'", folder.display()))?;
    for (fold, model) in trainer.fold_models(changes)?.iter().enumerate() {
        output::replace_file(&folder.join(format!("without-fold-{fold}.model")), &model.encode()?)?;
    }
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["repo", "commit", "fold"])?;
    trainer.snapshots().try_for_each(|row| table.serialize(row))?;
    output::replace_file(&folder.join("folds.csv"), &table.into_inner()?)
}
