//! `riskrank completions` and `riskrank man`, both made from the definitions of the flags.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};

use super::{Cli, Outcome};
use crate::support::output;

#[derive(Args)]
pub(super) struct Flags {
    shell: clap_complete::Shell,
}

#[derive(Args)]
pub(super) struct ManFlags {
    /// Write a page for every command into this folder, such as ~/.local/share/man/man1
    folder: Option<PathBuf>,
}

pub(super) fn run(flags: Flags) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut Cli::command(), "riskrank", &mut script);
    output::emit(None, &script)?;
    Ok(Outcome::Passed)
}

pub(super) fn man(flags: ManFlags) -> Result<Outcome> {
    let command = Cli::command().disable_help_subcommand(true);
    if let Some(folder) = flags.folder {
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .with_context(|| format!("cannot write to '{}'", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page)?;
        output::emit(None, &page)?;
    }
    Ok(Outcome::Passed)
}
