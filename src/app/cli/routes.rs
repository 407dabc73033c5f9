//! `riskrank routes`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output_flags::OutputFlags;
use super::scoring_flags::ScoringFlags;
use crate::app::report::routes::Format;
use crate::app::run::Settings;
use crate::app::run::flows::routes;
use crate::code::source::Target;

#[derive(Args)]
pub(super) struct Flags {
    /// List the routes that are declared or handled here; the whole project is still read [default: .]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags<Format>,
    #[command(flatten)]
    scoring: ScoringFlags,
}

pub(super) fn run(flags: Flags, mut settings: Settings) -> Result<Outcome> {
    let format = flags.output.format()?;
    let target = Target::find(&flags.paths, flags.scoring.resolve(&mut settings).as_deref())?;
    routes(&target, &settings, |it| it.emit(format, flags.output.file()))?;
    Ok(Outcome::Passed)
}
