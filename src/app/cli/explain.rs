//! `riskrank explain`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output_flags::OutputFlags;
use super::scoring_flags::ScoringFlags;
use crate::app::report::explanation::Format;
use crate::app::run::Settings;
use crate::app::run::explain::explain;

#[derive(Args)]
pub(super) struct Flags {
    /// A source file
    file: PathBuf,
    #[command(flatten)]
    output: OutputFlags<Format>,
    #[command(flatten)]
    scoring: ScoringFlags,
}

pub(super) fn run(flags: Flags, mut settings: Settings) -> Result<Outcome> {
    let (format, rev) = (flags.output.format()?, flags.scoring.resolve(&mut settings));
    explain(flags.file, rev.as_deref(), &settings, |it| flags.output.emit(&it.render(format)?))?;
    Ok(Outcome::Passed)
}
