//! `riskrank similar`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output_flags::OutputFlags;
use crate::app::report::similar::Format;
use crate::app::run::Settings;
use crate::app::run::similar::similar;
use crate::audit::review::Subject;
use crate::code::source::Target;

#[derive(Args)]
pub(super) struct Flags {
    /// FILE:LINE for the function at a line, or FILE for any of its functions
    #[arg(value_name = "FILE[:LINE]")]
    code: PathBuf,
    /// This function of the file, as `name` or `Class.name`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show only the first N
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Read this commit from git instead of the files on disk
    #[arg(long)]
    rev: Option<String>,
    #[command(flatten)]
    output: OutputFlags<Format>,
}

pub(super) fn run(flags: Flags, settings: Settings) -> Result<Outcome> {
    let format = flags.output.format()?;
    let (path, lines) = Subject::split_lines(&flags.code);
    let target = Target::find(&[path], flags.rev.as_deref())?;
    let subject =
        Subject { path: target.asked[0].clone(), lines, function: flags.function, pin: None };
    similar(&target, &settings, &subject, flags.top, |it| flags.output.emit(&it.render(format)?))?;
    Ok(Outcome::Passed)
}
