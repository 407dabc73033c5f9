//! The verdict for a job summary or a comment.

use std::fmt::{Error, Write};

use super::{Quotes, Report, words};
use crate::app::report::flow;
use crate::support::escape::markdown;

/// GitHub drops a summary of over 1 MiB whole. This leaves room for the notes.
const MAX_BYTES: usize = 500_000;

pub(super) fn render(report: &Report, quotes: &Quotes) -> Result<String, Error> {
    let mut text = format!("## riskrank\n\n**{}.**\n\n", markdown(&words::headline(report)));
    for (shown, finding) in report.checked.findings.iter().enumerate() {
        let (title, path) = (finding.title, markdown(&finding.path));
        let mut entry = format!("### {title}: {path}\n\n| | |\n|---|---|\n");
        let reasons: Vec<_> = words::reasons(finding).iter().map(|it| markdown(it)).collect();
        if let Some(scores) = words::scores(report, finding) {
            writeln!(entry, "| score | {} |", markdown(&scores))?;
        }
        writeln!(entry, "| why | {} |", reasons.join("<br>"))?;
        for (lead, detail) in words::details(report, quotes, finding) {
            writeln!(entry, "| {lead} | {} |", markdown(&detail))?;
        }
        if let Some(steps) = &finding.flow {
            entry += &format!("\n{}", flow::markdown(steps, &quotes.head, ""));
        }
        if text.len() + entry.len() > MAX_BYTES {
            writeln!(
                text,
                "And {} more, which the log lists.\n",
                report.checked.findings.len() - shown
            )?;
            break;
        }
        writeln!(text, "{entry}")?;
    }
    words::notes(report).iter().try_for_each(|note| writeln!(text, "- {}", markdown(note)))?;
    Ok(text)
}
