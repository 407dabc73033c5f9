//! Measures the files under one path, whatever their role.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::Settings;
use crate::analysis::metrics::{Level, Measured, Metrics, Row};
use crate::analysis::project::Project;
use crate::code::lang;
use crate::code::source::{Asked, Role, Skipped, Target};
use crate::config::Config;
use crate::support::error::hinted;
use crate::support::output;

pub(crate) fn measure(
    path: PathBuf,
    rev: Option<&str>,
    settings: &Settings,
    level: Level,
    emit: impl FnOnce(&[Row], &[Skipped]) -> Result<()>,
) -> Result<()> {
    let target = Target::find(std::slice::from_ref(&path), rev)?;
    let cache = settings.cache(&target.root);
    let mut tree = target.tree(&cache)?;
    let config = Config { include_roles: Role::value_variants().into(), ..settings.config(&tree)? };
    tree.entries
        .retain(|entry| crate::support::path::below(&target.asked[0], &entry.path).is_some());

    let (scope, asked) = (config.scope()?, Asked::new(&target.asked));
    // Freeing a whole project piece by piece would only delay the exit.
    let project =
        ManuallyDrop::new(Project::<Measured<false>>::load(&tree, &scope, &asked, &cache));
    for skipped in project.skipped.iter().filter(|skipped| skipped.reason.is_failure()) {
        output::notice(format!("left out {}: {}", skipped.path, skipped.reason));
    }
    if project.files.is_empty() {
        return Err(hinted(
            format!("found no source file to measure in '{}'", path.display()),
            format!("riskrank reads {}", lang::language_names().join(", ")),
        ));
    }
    emit(&ManuallyDrop::new(Metrics::of(&project.files)).rows(level), &project.skipped)
}
