//! The gate's verdict, in each format.

mod alerts;
mod github;
mod json;
mod markdown;
mod quotes;
pub(crate) mod replay;
mod text;
mod words;

use anyhow::Result;
use foldhash::HashMap;
use quotes::Quotes;

use crate::app::report::flow::SourceLines;
use crate::app::report::quote::Quoting;
use crate::audit::review::Record;
use crate::gate::change::Range;
use crate::gate::verdict::{Acceptance, Checked, Concern, Finding, Verdict, rules};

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

pub(crate) struct Report {
    pub(crate) model: String,
    pub(crate) range: Range,
    pub(crate) checked: Checked,
    pub(crate) acceptance: Acceptance,
    /// In place of the sentence about flags.
    pub(crate) how_to_accept: Option<String>,
    /// On settings that have no effect.
    pub(crate) remarks: Vec<String>,
    /// The base's review records that hold before the change and not after it.
    pub(crate) lapsing: Vec<Record>,
    pub(crate) changes_config: bool,
    /// Those of the steps of the findings' flows.
    pub(crate) lines: SourceLines,
}

impl Report {
    pub(crate) fn verdict(&self) -> Verdict {
        self.checked.verdict(&self.acceptance)
    }

    /// The number of files whose gravest finding has this concern.
    fn count(&self, concern: Concern) -> usize {
        by_file(&self.checked).iter().filter(|findings| findings[0].concern == concern).count()
    }

    /// Whether the check fails because of this finding.
    fn is_blocking(&self, finding: &Finding) -> bool {
        self.acceptance.leaves(finding)
    }
}

/// The findings of each file that has some, in their order.
fn by_file(checked: &Checked) -> Vec<Vec<&Finding>> {
    let (mut places, mut files) = (HashMap::default(), Vec::new());
    for finding in &checked.findings {
        let place = *places.entry(&finding.path).or_insert(files.len());
        files.resize_with(files.len().max(place + 1), Vec::new);
        files[place].push(finding);
    }
    files
}

impl Format {
    /// `of_text` is for plain text alone. The formats that are made to be published are masked.
    pub(crate) fn render(self, report: &Report, of_text: Quoting) -> Result<Vec<u8>> {
        let quotes =
            &Quotes::of(report, if self == Format::Text { of_text } else { Quoting::Masked });
        match self {
            Format::Text => Ok(text::render(report, quotes)?.into_bytes()),
            Format::Json => json::render(report),
            Format::Markdown => Ok(markdown::render(report, quotes)?.into_bytes()),
            Format::Sarif => super::sarif::render(
                &rules().flat_map(|(_, rule)| (rule.kinds)()).collect::<Vec<_>>(),
                &alerts::of(report, quotes),
                &report.checked.change.skipped,
                &|path| quotes.head.text(path),
            ),
            Format::Gitlab => super::gitlab::render(&alerts::of(report, quotes)),
            Format::Github => {
                Ok((github::render(report, quotes)? + &text::render(report, quotes)?).into_bytes())
            }
        }
    }
}
