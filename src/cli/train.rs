//! `riskrank train`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::table_flags::{LayoutFlags, RecipeFlags, between, spare_tables};
use super::{Global, Outcome};
use crate::error::hinted;
use crate::learn::ranker::{Trainer, read_families};
use crate::learn::table::{self, Experiment, Learner, Plan, Split};
use crate::metrics::Level;
use crate::model::Kind;
use crate::output;
use crate::report::evaluation::{self, Format};
use crate::report::validation;
use crate::wording::counted;

#[derive(Args)]
#[command(mut_group("LayoutFlags", |flags| flags.requires("learner")))]
#[command(mut_group("RecipeFlags", |flags| flags.requires("learner")))]
pub(super) struct Flags {
    /// The folder that `riskrank dataset` wrote; with --learner, also CSV or ARFF files
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where to write the model
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Seeds the sampling; the same data and seed give the same model
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A table of weakness families, with the columns `family` and `cwe`
    #[arg(long, value_name = "FILE")]
    families: Option<PathBuf>,
    /// Also measure out of fold, beside sorting by size, and print the tables
    #[arg(long)]
    validate: bool,
    /// Also measure what each group of features is worth; this trains seven times more
    #[arg(long, requires = "validate")]
    ablate: bool,
    /// Also write, to this folder, the model that left out each fold, and folds.csv
    #[arg(long, value_name = "DIR")]
    fold_models: Option<PathBuf>,
    #[command(flatten)]
    table: TableFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Learning from tables")]
struct TableFlags {
    /// Learn from metrics with this learner, instead of a model of the bundled kind
    #[arg(long, value_enum, conflicts_with_all = ["families", "validate", "fold_models"])]
    learner: Option<Learner>,
    /// What a row of the table is [default: the level of `metrics` that has most of its columns]
    #[arg(long, value_enum, requires = "learner")]
    level: Option<Level>,
    /// The folds of the test that gives the model its scale of scores
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = between(2, 100), requires = "learner")]
    folds: usize,
    /// What stays in one fold [default: by-file; by-project if there are enough projects]
    #[arg(long, value_enum, requires = "learner")]
    split: Option<Split>,
    #[command(flatten)]
    recipe: RecipeFlags,
    #[command(flatten)]
    layout: LayoutFlags,
}

pub(super) fn run(flags: Flags, global: &Global) -> Result<Outcome> {
    match (flags.table.learner, flags.data.as_slice()) {
        (Some(learner), _) => train_on_tables(learner, flags)?,
        (None, [folder]) if !folder.is_file() => train_ranker(folder, &flags, global)?,
        (None, _) => {
            let message = "a model of the bundled kind is trained on the folder of one data set";
            return Err(hinted(
                message,
                "to learn from tables, add --learner logistic, or another",
            ));
        }
    }
    Ok(Outcome::Passed)
}

fn train_on_tables(learner: Learner, flags: Flags) -> Result<()> {
    let TableFlags { level, folds, split, recipe, layout, .. } = flags.table;
    spare_tables(&flags.data, Some(&flags.output))?;
    let (recipe, table) = (recipe.resolve()?, table::load(&flags.data, &layout.resolve())?);
    let plan =
        Plan::k_fold(folds, split.unwrap_or_else(|| Split::safest(&table, folds)), flags.seed);
    let experiment = Experiment { table, learners: vec![learner], recipe, plan };
    let (model, tests) = experiment.train(level)?;
    output::replace_file(&flags.output, &model.encode()?)?;
    if let Kind::Table(saved) = &model.kind {
        let file = flags.output.display();
        output::notice(match saved.bind() {
            Ok(_) => format!("wrote {file}, which scores each {}", saved.level.noun()),
            Err(cause) => format!("wrote {file}, but `scan` will refuse it: {cause}; see --ignore"),
        });
    }
    output::emit(None, &evaluation::render(Format::Text, &experiment, &tests)?)
}

fn train_ranker(data: &Path, flags: &Flags, global: &Global) -> Result<()> {
    let families = flags.families.as_deref().map(read_families).transpose()?.unwrap_or_default();
    let cache = global.cache(data);
    let trainer = Trainer::new(data, families, flags.seed, &cache)?;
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
        let mut tables = validation::rankings(&whole) + &validation::tiers(&whole);
        tables +=
            &validation::guesses(trainer.validate_weaknesses()?, trainer.validate_severity()?);
        if flags.ablate {
            tables += &validation::worth(&whole, &trainer.ablations()?);
        }
        output::emit(None, tables.as_bytes())?;
    }
    Ok(())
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
