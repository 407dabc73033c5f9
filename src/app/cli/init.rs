//! `riskrank init`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::Outcome;
use crate::app::starter;
use crate::code::source::Target;
use crate::gate::change::default_branch_name;
use crate::support::output;

#[derive(Args)]
pub(super) struct Flags {
    /// A repository or a folder [default: .]
    path: Option<PathBuf>,
    /// Also write a GitHub workflow that checks pull requests
    #[arg(long)]
    workflow: bool,
    /// Also write the pre-commit hook's settings
    #[arg(long)]
    hook: bool,
}

pub(super) fn run(flags: Flags) -> Result<Outcome> {
    let target = Target::find(flags.path.as_slice(), None)?;
    ensure!(target.revision.is_none(), "a bare repository has no place for settings");
    let branch = target.repo.as_ref().and_then(default_branch_name);
    let wanted = [
        (starter::CONFIG, true),
        (starter::workflow(branch.as_deref()), flags.workflow),
        (starter::HOOK, flags.hook),
    ];
    for (starter, _) in wanted.iter().filter(|(_, is_wanted)| *is_wanted) {
        output::emit(None, starter.write(&target.root)?.as_bytes())?;
    }
    Ok(Outcome::Passed)
}
