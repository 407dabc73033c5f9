//! `riskrank scan`

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output_flags::OutputFlags;
use super::scoring_flags::ScoringFlags;
use crate::analysis::metrics::Level;
use crate::app::report::scan::{Format, Report};
use crate::app::run::Settings;
use crate::app::run::scan::{Request, Scan, Terms};
use crate::audit::plan::{Budget, Grouping};
use crate::code::source::Target;
use crate::config::Threshold;
use crate::scoring::rank::Order;
use crate::support::error::hinted;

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

#[derive(Args)]
#[command(next_help_heading = "Audit options")]
struct PlanFlags {
    /// List the unreviewed code with the most risk that fits: 5000lines, 40files, 10% or 16h
    #[arg(long)]
    budget: Option<Budget>,
    /// The reading speed that turns hours into lines [default: 300]
    #[arg(long, value_name = "N")]
    lines_per_hour: Option<NonZeroU32>,
    /// Show totals instead of the list; JSON has both
    #[arg(long, value_enum, conflicts_with = "top")]
    by: Option<Grouping>,
    /// Total the folders this far down [default: until none has over a fifth of the risk]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    depth: Option<u8>,
    /// List only what CODEOWNERS gives this owner; with --budget, their part of the plan
    #[arg(long, value_name = "NAME", conflicts_with = "by")]
    owner: Option<String>,
    /// Attach another tool's alerts to their code, and list them by its risk; may be repeated
    #[arg(long, value_name = "SARIF")]
    alerts: Vec<PathBuf>,
    /// Rank and plan only the code that has changed since this commit or tag
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Leave the source code and the findings out of an HTML report, for sharing
    #[arg(long)]
    no_source: bool,
}

pub(super) fn run(flags: Flags, mut settings: Settings) -> Result<Outcome> {
    let (format, level, order, top) = (flags.output.format()?, flags.level, flags.order, flags.top);
    let PlanFlags { budget, lines_per_hour, by, depth, owner, alerts, since, no_source } =
        flags.planning;
    if by.is_some() && matches!(format, Format::Sarif | Format::Gitlab) {
        let hint = "use --by with text, json, csv, markdown or html";
        return Err(hinted("this format has no place for totals", hint));
    }
    if owner.is_some() && format == Format::Html {
        let hint = "leave out --owner, and choose the owner on the page";
        return Err(hinted("an HTML report holds every owner's code", hint));
    }
    (settings.flags.fail_above, settings.flags.lines_per_hour) = (flags.fail_above, lines_per_hour);
    let target = Target::find(&flags.paths, flags.scoring.resolve(&mut settings).as_deref())?;
    let request = &Request { level, order, top, alerts, since };
    let terms = Terms { budget, by, depth, owner, audience: format.audience(no_source) };
    let is_page = format == Format::Html;
    let target = &if is_page || terms.ask_for_audit() { target.with_records() } else { target };
    let emit = |report: &Report| format.emit(report, flags.output.file());
    let scan = Scan { target, settings: &settings, request, format, emit };
    let passes = match terms.ask_for_audit() {
        _ if is_page => scan.page(&terms),
        true => scan.audit(&terms),
        false => scan.list(),
    }?;
    Ok(if passes { Outcome::Passed } else { Outcome::Failed })
}
