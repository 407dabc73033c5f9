//! The flags that turn a ranking into an audit.

use std::num::NonZeroU32;

use anyhow::Result;
use clap::Args;

use super::scanning::Setup;
use crate::error::hinted;
use crate::metrics::Level;
use crate::output;
use crate::plan::{Audit, Budget, Grouping, LINES_PER_HOUR, OWNERS_FILES, Owners};
use crate::rank::Candidate;
use crate::report::scan::{Audited, Format};
use crate::review::{Code, Reviews, record};
use crate::source::Tree;

#[derive(Args)]
#[command(next_help_heading = "Audit options")]
pub(super) struct PlanFlags {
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
    /// Leave the source code out of an HTML report, for sharing
    #[arg(long)]
    no_source: bool,
}

impl PlanFlags {
    /// None for a plain ranking, which reads neither review records nor owners.
    pub(super) fn audit<'a>(
        &'a self,
        setup: &'a Setup,
        files: Vec<Code<'a>>,
        candidates: &'a [Candidate],
        level: Level,
        format: Format,
    ) -> Result<Option<Audited<'a>>> {
        let is_page = format == Format::Html;
        if self.by.is_some() && matches!(format, Format::Sarif | Format::Gitlab) {
            let hint = "use --by with text, json, csv, markdown or html";
            return Err(hinted("this format has no place for totals", hint));
        }
        if self.owner.is_some() && is_page {
            let hint = "leave out --owner, and choose the owner on the page";
            return Err(hinted("an HTML report holds every owner's code", hint));
        }
        if self.budget.is_none() && self.by.is_none() && self.owner.is_none() && !is_page {
            return Ok(None);
        }
        let reviews = Reviews::trace(record::load(setup.target, &setup.tree)?, &files, &setup.tree);
        let mut audit = Audit::new(files, candidates, reviews);
        audit.lines_per_hour =
            self.lines_per_hour.or(setup.config.lines_per_hour).unwrap_or(LINES_PER_HOUR);
        audit.owners = if self.by == Some(Grouping::Owner) || self.owner.is_some() {
            Some(self.required_owners(&setup.tree)?)
        } else if is_page {
            let go_on = |cause: &anyhow::Error| output::notice(format!("no owners: {cause:#}"));
            Owners::load(&setup.tree).inspect_err(go_on).unwrap_or(None)
        } else {
            None
        };
        if let Some(budget) = self.budget {
            audit.plan(budget, level);
        }
        Ok(Some(Audited {
            audit,
            by: self.by,
            depth: self.depth.map(usize::from),
            owner: self.owner.as_deref(),
            project: setup.target.root.file_name().unwrap_or_default().to_string_lossy(),
            source: (!self.no_source).then_some(&setup.tree),
        }))
    }

    fn required_owners(&self, tree: &Tree) -> Result<Owners> {
        let owners = Owners::load(tree)?.ok_or_else(|| {
            let hint = format!("add one as {}, or use --by folder", OWNERS_FILES.join(" or "));
            hinted("this project has no CODEOWNERS file", hint)
        })?;
        match self.owner.as_ref().filter(|name| !owners.knows(name)) {
            Some(name) => Err(hinted(
                format!("CODEOWNERS does not name '{name}'"),
                "`riskrank scan --by owner` lists the owners",
            )),
            None => Ok(owners),
        }
    }
}
