//! `riskrank flows`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output_flags::OutputFlags;
use super::scoring_flags::ScoringFlags;
use crate::analysis::flow::Kind;
use crate::app::report::flows::Format;
use crate::app::report::quote::Quoting;
use crate::app::run::Settings;
use crate::app::run::flows::flows;
use crate::code::source::Target;

#[derive(Args)]
pub(super) struct Flags {
    /// List the flows that have a step here; the whole project is still read [default: .]
    paths: Vec<PathBuf>,
    /// List only the flows that reach this; may be repeated
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    kind: Vec<Kind>,
    /// Also list the flows that probably have a defence, and stored data with no known writer
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: OutputFlags<Format>,
    #[command(flatten)]
    scoring: ScoringFlags,
}

pub(super) fn run(flags: Flags, mut settings: Settings, quoting: Quoting) -> Result<Outcome> {
    let format = flags.output.format()?;
    let target = Target::find(&flags.paths, flags.scoring.resolve(&mut settings).as_deref())?;
    flows(&target, &settings, (&flags.kind, flags.all), |it| {
        it.emit(format, quoting, flags.output.file())
    })?;
    Ok(Outcome::Passed)
}
