//! The flags that `evaluate` and `train` share: how to read tables, and how to learn from them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::RangedU64ValueParser;

use crate::lab::table::{
    Decimal, Grid, Keep, Layout, Learner, Recipe, Resample, Scale, Selection, Stack, Target,
};

#[derive(Args)]
#[command(next_help_heading = "Reading tables")]
pub(super) struct LayoutFlags {
    /// What to predict
    #[arg(long, value_enum, default_value_t)]
    target: Target,
    /// The column that holds the target
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Learn from these columns only
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    features: Vec<String>,
    /// Do not learn from these columns
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Which rows to use
    #[arg(long, value_enum, default_value_t)]
    rows: Keep,
    /// The decimal mark, where the numbers do not show it
    #[arg(long, value_enum)]
    decimal: Option<Decimal>,
    /// The column of paths, if not `file` or `path`
    #[arg(long, value_name = "COLUMN")]
    file_column: Option<String>,
    /// The column of versions, if not `version` or `release`
    #[arg(long, value_name = "COLUMN")]
    version_column: Option<String>,
    /// The column of projects, if not `project` or `repo`
    #[arg(long, value_name = "COLUMN")]
    project_column: Option<String>,
    /// The column of lines of code, if not `loc` or `lines`
    #[arg(long, value_name = "COLUMN")]
    size_column: Option<String>,
}

impl LayoutFlags {
    pub(super) fn resolve(self) -> Layout {
        Layout {
            target: self.target,
            label: self.label,
            file_column: self.file_column,
            version_column: self.version_column,
            project_column: self.project_column,
            size_column: self.size_column,
            features: self.features,
            ignore: self.ignore,
            decimal: self.decimal,
            keep: self.rows,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Learning from tables")]
pub(super) struct RecipeFlags {
    /// How to even out the classes of the training rows
    #[arg(long, value_enum, default_value = "over")]
    resample: Resample,
    /// How to scale the features
    #[arg(long, value_enum, default_value = "min-max")]
    scale: Scale,
    /// How to choose among the features
    #[arg(long, value_enum)]
    select: Option<Selection>,
    /// How many features --select keeps [default: half]
    #[arg(long, value_name = "N", requires = "select", value_parser = between(1, 1000))]
    keep: Option<usize>,
    /// A learner's setting, as in boosted.depth=6; several values, as in 3,6, are searched
    #[arg(long, value_name = "SETTING=VALUES")]
    set: Vec<String>,
    /// Search a small grid of the settings that --set does not give
    #[arg(long)]
    grid: bool,
    /// The learners at the bottom of a stack
    #[arg(long, value_name = "LEARNER,...", value_delimiter = ',', hide_possible_values = true)]
    #[arg(default_value = "forest,svm,boosted")]
    stack_base: Vec<Learner>,
    /// The learner at the top of a stack
    #[arg(long, value_name = "LEARNER", default_value = "logistic", hide_possible_values = true)]
    stack_top: Learner,
}

impl RecipeFlags {
    pub(super) fn resolve(self) -> Result<Recipe> {
        ensure!(
            self.stack_top != Learner::Stack && !self.stack_base.contains(&Learner::Stack),
            "a stack cannot hold a stack"
        );
        Ok(Recipe {
            resample: self.resample,
            scale: self.scale,
            selection: self.select,
            keep: self.keep,
            grid: Grid::new(&self.set, self.grid)?,
            stack: Stack { bases: self.stack_base, top: self.stack_top },
        })
    }
}

pub(super) fn between(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

/// Refuses an output that would replace one of the tables.
pub(super) fn spare_tables(tables: &[PathBuf], output: Option<&Path>) -> Result<()> {
    let Some(output) = output.and_then(|path| path.canonicalize().ok()) else { return Ok(()) };
    let is_output = |table: &PathBuf| table.canonicalize().is_ok_and(|table| table == output);
    ensure!(
        !tables.iter().any(is_output),
        "--output would replace the table '{}'",
        output.display()
    );
    Ok(())
}
