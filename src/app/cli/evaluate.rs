//! `riskrank evaluate`: how well learners predict the labels of tables.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::Outcome;
use super::output_flags::OutputFlags;
use super::table_flags::{LayoutFlags, RecipeFlags, between, spare_tables};
use crate::app::report::evaluation::{
    Format, {self},
};
use crate::lab::table::{
    Experiment, Learner, Plan, Protocol, Split, VersionOrder, {self},
};

#[derive(Args)]
pub(super) struct Flags {
    /// CSV or ARFF files, each a project unless a column says otherwise, or the folder of a data set
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// The learners to compare
    #[arg(long, value_name = "LEARNER,...", value_delimiter = ',')]
    #[arg(default_value = "naive-bayes,logistic,tree,boosted")]
    learner: Vec<Learner>,
    /// Which rows train and which test
    #[arg(long, value_enum, default_value = "k-fold")]
    protocol: Protocol,
    /// What stays in one fold [default: by-file; by-project if there are enough projects]
    #[arg(long, value_enum)]
    split: Option<Split>,
    /// The number of folds of k-fold
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = between(2, 100))]
    folds: usize,
    /// The share of rows that hold-out tests on
    #[arg(long, value_name = "SHARE", default_value_t = 0.2)]
    test_share: f64,
    /// The order of versions in cross-version
    #[arg(long, value_enum, default_value = "oldest-first")]
    version_order: VersionOrder,
    /// Run the protocol this often, and report the mean and the standard deviation
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = between(1, 100))]
    repeats: usize,
    /// The same seed gives the same figures
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: OutputFlags<Format>,
    #[command(flatten)]
    layout: LayoutFlags,
    #[command(flatten)]
    recipe: RecipeFlags,
}

pub(super) fn run(flags: Flags) -> Result<Outcome> {
    let Flags { protocol, folds, test_share, version_order, repeats, seed, .. } = flags;
    ensure!(
        0.0 < test_share && test_share < 1.0,
        "--test-share must lie between 0 and 1, as 0.2 does"
    );
    spare_tables(&flags.tables, flags.output.file())?;
    let format = flags.output.format()?;
    let recipe = flags.recipe.resolve()?;
    let table = table::load(&flags.tables, &flags.layout.resolve())?;
    let split = flags.split.unwrap_or_else(|| Split::safest(&table, folds));
    let plan = Plan { protocol, split, folds, test_share, version_order, repeats, seed };
    let experiment = Experiment { table, learners: flags.learner, recipe, plan };
    flags.output.emit(&evaluation::render(format, &experiment, &experiment.run()?)?)?;
    Ok(Outcome::Passed)
}
