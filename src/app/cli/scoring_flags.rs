//! The flags that the commands which score a project share.

use std::path::PathBuf;

use clap::Args;

use crate::app::run::Settings;
use crate::code::source::Role;
use crate::config::ModelPath;

#[derive(Args)]
pub(super) struct ScoringFlags {
    /// Read this commit from git instead of the files on disk
    #[arg(long)]
    pub(super) rev: Option<String>,
    /// Score by the code alone, without reading git's log
    #[arg(long)]
    no_history: bool,
    /// Score with this model instead of the bundled one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Also rank the files of these roles
    #[arg(long, value_enum, value_delimiter = ',', value_name = "ROLE")]
    include_roles: Vec<Role>,
    /// Also rank the paths that match, whatever their role; may be repeated
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the paths that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl ScoringFlags {
    /// Adds them to the settings, and gives the revision to read.
    pub(super) fn resolve(self, settings: &mut Settings) -> Option<String> {
        settings.no_history = self.no_history;
        settings.flags.model = self.model.map(ModelPath::OnDisk);
        settings.flags.include_roles = self.include_roles;
        (settings.flags.include, settings.flags.exclude) = (self.include, self.exclude);
        self.rev
    }
}
