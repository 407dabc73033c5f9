//! `riskrank scan`

use std::borrow::Borrow;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::output_flags::OutputFlags;
use super::planning::PlanFlags;
use super::scanning::{Scored, ScoringFlags, Setup};
use super::{Global, Outcome, until_exit};
use crate::config::Threshold;
use crate::error::hinted;
use crate::lang::FileFacts;
use crate::metrics::{Level, Metrics};
use crate::output;
use crate::rank::Order;
use crate::report::scan::{ClassMetrics, Format, Report};
use crate::review::code_of;
use crate::source::{Skipped, Target};
use crate::wording::counted;

#[derive(Args)]
pub(super) struct Flags {
    /// Repositories, folders or files of one project [default: .]
    paths: Vec<PathBuf>,
    /// What to rank; `function` also ranks the code outside functions, in pieces
    #[arg(long, value_enum, default_value = "file")]
    level: Level,
    #[arg(long, value_enum, default_value = "risk")]
    order: Order,
    /// Show only the first N [default: the plan; 20 for text and Markdown; the high tier for SARIF and GitLab]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Exit with 1 if any score is higher than this
    #[arg(long, value_name = "SCORE")]
    fail_above: Option<Threshold>,
    #[command(flatten)]
    output: OutputFlags<Format>,
    #[command(flatten)]
    scoring: ScoringFlags,
    #[command(flatten)]
    planning: PlanFlags,
}

pub(super) fn run(flags: Flags, global: &Global) -> Result<Outcome> {
    let format = flags.output.format()?;
    let target = Target::find(&flags.paths, flags.scoring.rev.as_deref())?;
    let setup = Setup::new(&target, &flags.scoring, global)?;
    if flags.level != Level::Class {
        let scored = until_exit(setup.score()?);
        return scan(&flags, format, &setup, &scored, &ClassMetrics::default());
    }
    let scored = until_exit(setup.score_measured()?);
    let metrics = until_exit(Metrics::of(&scored.project.files));
    scan(&flags, format, &setup, &scored, &ClassMetrics::of(&metrics))
}

fn scan<T: Borrow<FileFacts> + Sync>(
    flags: &Flags,
    format: Format,
    setup: &Setup,
    Scored { project, scorer, used_history }: &Scored<T>,
    metrics: &ClassMetrics,
) -> Result<Outcome> {
    let candidates = scorer.rank(&project.files, flags.level, flags.order)?;
    let files = code_of(&project.files);
    let audited = flags.planning.audit(setup, files, &candidates, flags.level, format)?;
    let listed = format.listed(&candidates, audited.as_ref(), flags.top);
    let in_full = format == Format::Html;
    let results = scorer.describe(&project.files, &listed, flags.level, in_full);

    let asked = || project.files.iter().filter(|file| file.is_asked);
    let report = Report {
        model: &setup.model.id,
        used_history: *used_history,
        level: flags.level,
        order: flags.order,
        candidates: &candidates,
        results: &results,
        metrics,
        audited: audited.as_ref(),
        files: asked().count(),
        broken: asked()
            .filter_map(|file| Some((&*file.path, file.facts.borrow().errors?.first_line)))
            .collect(),
        skipped: &project.skipped,
    };
    format.emit(&report, flags.output.file())?;

    let mut unread = project.skipped.iter().filter(|skipped| skipped.reason.is_failure());
    // The other formats have a place for these.
    if matches!(format, Format::Csv | Format::Gitlab) {
        for Skipped { path, reason } in unread.clone() {
            output::notice(format!("not ranked: {path} ({reason})"));
        }
    }
    let Some(Threshold(limit)) = flags.fail_above.or(setup.config.fail_above) else {
        return Ok(Outcome::Passed);
    };
    let above = candidates.iter().filter(|candidate| candidate.score > limit).count();
    if above > 0 {
        output::notice(format!("{} scored above {limit}", counted(above, flags.level.noun())));
        return Ok(Outcome::Failed);
    }
    match unread.next() {
        Some(Skipped { path, reason }) => Err(hinted(
            format!("cannot say that no score is above {limit}: {path} was not ranked ({reason})"),
            "mend the file, or name it under `exclude` in riskrank.toml",
        )),
        None => Ok(Outcome::Passed),
    }
}
