//! The gate's verdict, in each format.

mod findings;
mod github;
mod json;
mod markdown;
pub(crate) mod replay;
mod text;
mod words;

use anyhow::Result;

use crate::change::Range;
use crate::gate::{Change, Concern, Flagged, Judged, Rule, Verdict};
use crate::review::Record;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Gitlab,
    /// Annotations for GitHub Actions, then the text
    Github,
}

pub(crate) struct Report<'r> {
    pub(crate) model: &'r str,
    pub(crate) range: &'r Range,
    pub(crate) rule: Rule,
    pub(crate) verdict: Verdict,
    /// The reason that `--accept` gave.
    pub(crate) acceptance: Option<&'r str>,
    pub(crate) change: &'r Change,
    pub(crate) files: &'r [Judged<'r>],
    pub(crate) flagged: &'r [Flagged<'r>],
    /// The base's review records that hold before the change and not after it.
    pub(crate) lapsing: &'r [Record],
    pub(crate) changes_config: bool,
}

impl Report<'_> {
    fn count(&self, concern: Concern) -> usize {
        self.flagged.iter().filter(|flagged| flagged.concern == concern).count()
    }

    /// Whether the check fails because of this file.
    fn is_blocking(&self, flagged: &Flagged) -> bool {
        self.verdict == Verdict::Failed && self.rule.fails(flagged.concern)
    }
}

impl Format {
    pub(crate) fn render(self, report: &Report) -> Result<Vec<u8>> {
        match self {
            Format::Text => Ok(text::render(report)?.into_bytes()),
            Format::Json => json::render(report),
            Format::Markdown => Ok(markdown::render(report)?.into_bytes()),
            Format::Sarif => super::sarif::render(
                &findings::RULES,
                &findings::of(report),
                &report.change.skipped,
            ),
            Format::Gitlab => super::gitlab::render(&findings::of(report)),
            Format::Github => Ok((github::render(report)? + &text::render(report)?).into_bytes()),
        }
    }
}
