//! `riskrank train`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::table_flags::{LayoutFlags, RecipeFlags, between, spare_tables};
use crate::analysis::metrics::Level;
use crate::app::report::evaluation::{
    Format, {self},
};
use crate::app::run::Settings;
use crate::app::run::train::{Request, train_ranker, train_table};
use crate::lab::table::{
    Experiment, Learner, Plan, Split, {self},
};
use crate::support::error::hinted;
use crate::support::output;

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

pub(super) fn run(flags: Flags, settings: Settings) -> Result<Outcome> {
    let Flags { data, output, seed, families, validate, ablate, fold_models, table } = flags;
    let TableFlags { learner, level, folds, split, recipe, layout } = table;
    let report = match (learner, data.as_slice()) {
        (Some(learner), _) => {
            spare_tables(&data, Some(&output))?;
            let (recipe, table) = (recipe.resolve()?, table::load(&data, &layout.resolve())?);
            let plan =
                Plan::k_fold(folds, split.unwrap_or_else(|| Split::safest(&table, folds)), seed);
            let experiment = Experiment { table, learners: vec![learner], recipe, plan };
            evaluation::render(
                Format::Text,
                &experiment,
                &train_table(&experiment, level, &output)?,
            )?
        }
        (None, [folder]) if !folder.is_file() => {
            let request = Request { output, seed, families, validate, ablate, fold_models };
            train_ranker(folder, &settings, &request)?.into_bytes()
        }
        (None, _) => {
            let message = "a model of the bundled kind is trained on the folder of one data set";
            return Err(hinted(
                message,
                "to learn from tables, add --learner logistic, or another",
            ));
        }
    };
    output::emit(None, &report)?;
    Ok(Outcome::Passed)
}
