//! `riskrank check`

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum};

use super::output_flags::OutputFlags;
use super::{Outcome, quoting_of_text};
use crate::analysis::settle::Id;
use crate::app::report::check::Format;
use crate::app::report::check::replay::Replay;
use crate::app::run::Settings;
use crate::app::run::check::{check, replay};
use crate::code::source::Target;
use crate::config::{Config, Factor, FailOn, ModelPath, Threshold};
use crate::gate::change::{Environment, Request};
use crate::gate::verdict::{Acceptance, Verdict};
use crate::support::error::hinted;
use crate::support::output;

#[derive(Args)]
pub(super) struct Flags {
    /// A repository, or the folders or files in one to judge [default: all of this repository]
    paths: Vec<PathBuf>,
    /// Compare with where the head left this commit [default: from CI, or the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Judge this commit instead of the files on disk
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Judge what is staged, against HEAD
    #[arg(long, alias = "cached", conflicts_with = "head")]
    staged: bool,
    /// Judge only the files that are named, even if none is: for pre-commit's list
    #[arg(long, conflicts_with = "replay")]
    only_listed: bool,
    /// What makes the check fail [default: added]
    #[arg(long, value_enum)]
    fail_on: Option<FailOn>,
    /// The score from which code is high-risk [default: 95]
    #[arg(long, value_name = "SCORE")]
    threshold: Option<Threshold>,
    /// Fail high-risk code in an old file only if that file gets this many times its earlier risk
    #[arg(long, value_name = "TIMES")]
    factor: Option<Factor>,
    /// Pass a change that has been reviewed; its findings stay in the report [env: RISKRANK_ACCEPT]
    #[arg(long, value_name = "REASON")]
    accept: Option<String>,
    /// Pass one finding that has been reviewed, by its id; may be repeated
    #[arg(long, value_name = "ID=REASON", value_parser = id_and_reason)]
    accept_finding: Vec<(Id, String)>,
    /// Show what the gate would have said on the last N merges and commits of the branch
    #[arg(long, value_name = "N", conflicts_with_all = ["base", "staged"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    replay: Option<u32>,
    /// Score with this model instead of the bundled one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFlags<Format>,
    /// Also write this format to this file, as in sarif=riskrank.sarif; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = format_and_file)]
    also: Vec<(Format, PathBuf)>,
}

fn id_and_reason(text: &str) -> Result<(Id, String)> {
    let Some((id, reason)) = text.split_once('=').filter(|(_, reason)| !reason.trim().is_empty())
    else {
        bail!("give an id and a reason, as in flow-a4b5adb89=\"read and found harmless\"");
    };
    Ok((id.parse().map_err(anyhow::Error::msg)?, reason.trim().into()))
}

fn format_and_file(text: &str) -> Result<(Format, PathBuf)> {
    let Some((format, file)) = text.split_once('=').filter(|(_, file)| !file.is_empty()) else {
        bail!("give a format and a file, as in sarif=riskrank.sarif");
    };
    Ok((
        Format::from_str(format, true).map_err(|_| anyhow!("'{format}' is no format"))?,
        file.into(),
    ))
}

impl Flags {
    fn require_distinct_outputs(&self) -> Result<()> {
        let mut seen = foldhash::HashSet::default();
        let files = self.also.iter().map(|(_, file)| &**file).chain(self.output.file());
        for file in files.filter(|file| !output::is_stream(file)) {
            let is_first = seen.insert(std::path::absolute(file)?);
            ensure!(is_first, "two formats would be written to '{}'", file.display());
        }
        Ok(())
    }

    fn emit(&self, render: impl Fn(Format) -> Result<Vec<u8>>) -> Result<()> {
        let format = self.output.format()?;
        for (format, file) in &self.also {
            output::emit(Some(file), &render(*format)?)?;
        }
        self.output.emit(&render(format)?)
    }
}

pub(super) fn run(
    mut flags: Flags,
    mut settings: Settings,
    environment: &Environment,
) -> Result<Outcome> {
    flags.accept = environment.acceptance(flags.accept);
    let has_reason = flags.accept.as_ref().is_none_or(|reason| !reason.trim().is_empty());
    ensure!(has_reason, "--accept needs a reason, such as who reviewed the change");
    flags.require_distinct_outputs()?;
    let mut target = match flags.replay {
        Some(_) => Target::find(&flags.paths, None)?,
        None => Target::find_even_if_deleted(&flags.paths)?,
    };
    if flags.paths.is_empty() {
        // As with a commit, the current folder does not narrow the change.
        target.asked = if flags.only_listed { Vec::new() } else { vec![String::new()] };
    }
    let Some(repo) = &mut target.repo else {
        return Err(hinted(
            format!(
                "'{}' is not in a git repository, so there is no change",
                target.root.display()
            ),
            "rank its files with `riskrank scan`",
        ));
    };
    environment.index_file().map_or(Ok(()), |file| repo.use_index_if_own(file))?;
    let Flags { threshold, factor, fail_on, staged, .. } = flags;
    let model = flags.model.take().map(ModelPath::OnDisk);
    settings.flags = Config { threshold, factor, fail_on, model, ..Config::default() };
    let (base, head) = (flags.base.as_deref(), flags.head.as_deref());
    let request = Request { base, head, staged, paths: &target.asked };
    if let Some(count) = flags.replay {
        let mut formats = flags.also.iter().map(|it| it.0).chain([flags.output.format()?]);
        formats.try_for_each(Replay::require_format)?;
        let replay = replay(repo, &settings, &request, count)?;
        flags.emit(|format| replay.render(format))?;
        return Ok(Outcome::Passed);
    }
    let findings = flags.accept_finding.iter().cloned().collect();
    let acceptance = Acceptance { whole: flags.accept.clone(), findings };
    let report = check(repo, &settings, &request, environment, acceptance)?;
    flags.emit(|format| format.render(&report, quoting_of_text(environment)))?;
    Ok(if report.verdict() == Verdict::Failed { Outcome::Failed } else { Outcome::Passed })
}
