//! `riskrank train`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::{Global, Outcome};
use crate::learn::ranker::{Trainer, read_families};
use crate::output;
use crate::report::validation;
use crate::wording::counted;

#[derive(Args)]
pub(super) struct Flags {
    /// The folder that `riskrank dataset` wrote
    data: PathBuf,
    /// Where to write the model
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Chooses the unfixed code that is sampled; the same data and seed give the same model
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A table of weakness families, with the columns `family` and `cwe`
    #[arg(long, value_name = "FILE")]
    families: Option<PathBuf>,
    /// Also measure out of fold, beside sorting by size, and print the tables
    #[arg(long)]
    validate: bool,
    /// Also measure what each group of features is worth; this trains ten times more
    #[arg(long, requires = "validate")]
    ablate: bool,
    /// Also write, to this folder, the model that left out each fold, and folds.csv
    #[arg(long, value_name = "DIR")]
    fold_models: Option<PathBuf>,
}

pub(super) fn run(flags: Flags, global: &Global) -> Result<Outcome> {
    let families = flags.families.as_deref().map(read_families).transpose()?.unwrap_or_default();
    let cache = global.cache(&flags.data);
    let trainer = Trainer::new(&flags.data, families, flags.seed, &cache)?;
    let model = trainer.model()?;
    output::replace_file(&flags.output, &model.encode()?)?;
    output::notice(format!(
        "wrote {}, trained on {}",
        flags.output.display(),
        counted(model.trained_on.len(), "project")
    ));

    if let Some(folder) = &flags.fold_models {
        write_fold_models(&trainer, folder)?;
    }
    if flags.validate {
        let whole = trainer.validate()?;
        let mut tables = validation::rankings(&whole)?;
        tables +=
            &validation::guesses(trainer.validate_weaknesses()?, trainer.validate_severity()?)?;
        if flags.ablate {
            tables += &validation::worth(&whole, &trainer.ablations()?)?;
        }
        output::emit(None, tables.as_bytes())?;
    }
    Ok(Outcome::Passed)
}

fn write_fold_models(trainer: &Trainer, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create '{}'", folder.display()))?;
    for (fold, model) in trainer.fold_models()?.iter().enumerate() {
        output::replace_file(&folder.join(format!("without-fold-{fold}.model")), &model.encode()?)?;
    }
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["repo", "commit", "fold"])?;
    trainer.snapshots().try_for_each(|row| table.serialize(row))?;
    output::replace_file(&folder.join("folds.csv"), &table.into_inner()?)
}
