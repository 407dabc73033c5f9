//! `riskrank metrics`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output_flags::OutputFlags;
use crate::analysis::metrics::{
    Level, {self},
};
use crate::app::report::metrics::Format;
use crate::app::run::Settings;
use crate::app::run::metrics::measure;
use crate::support::output;

#[derive(Args)]
pub(super) struct Flags {
    /// A repository, a folder or a file. References are resolved among the files under it
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Read this commit from git instead of the files on disk
    #[arg(long)]
    rev: Option<String>,
    /// What a row is: `class` and `function` give CK's tables, `file` Walden's
    #[arg(long, value_enum, default_value = "file")]
    level: Level,
    #[command(flatten)]
    output: OutputFlags<Format>,
    /// Print the definition of every column instead, as Markdown
    #[arg(long, conflicts_with_all = ["path", "rev", "level", "format"])]
    describe: bool,
}

pub(super) fn run(flags: Flags, settings: Settings) -> Result<Outcome> {
    if flags.describe {
        flags.output.emit(metrics::page().as_bytes())?;
        return Ok(Outcome::Passed);
    }
    let format = flags.output.format()?;
    measure(flags.path, flags.rev.as_deref(), &settings, flags.level, |rows, skipped| {
        output::stream(flags.output.file(), |sink| format.write(flags.level, rows, skipped, sink))
    })?;
    Ok(Outcome::Passed)
}
