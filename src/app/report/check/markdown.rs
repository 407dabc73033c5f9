//! The verdict for a job summary or a comment.

use std::fmt::{Error, Write};

use super::{Quotes, Report, words};
use crate::app::report::flow;
use crate::gate::verdict::Finding;
use crate::support::escape::{markdown, terminal};

/// GitHub drops a summary of over 1 MiB whole. This leaves room for the notes.
const MAX_BYTES: usize = 500_000;

pub(super) fn render(report: &Report, quotes: &Quotes) -> Result<String, Error> {
    let mut text = format!("## riskrank\n\n**{}.**\n\n", markdown(&words::headline(report)));
    if !report.checked.focus.is_empty() {
        text += "### Read first\n\n";
        for (number, place) in (1..).zip(&report.checked.focus) {
            let reasons = words::reasons_to_read(report, place).join("; ");
            writeln!(
                text,
                "{number}. **{}**: {}",
                markdown(&words::place(place)),
                prose(&reasons)
            )?;
        }
        text += "\n";
    }
    for (shown, finding) in report.checked.findings.iter().enumerate() {
        let entry = entry(report, quotes, finding)?;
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
    words::notes(report).iter().try_for_each(|note| writeln!(text, "- {}", prose(note)))?;
    Ok(text)
}

fn entry(report: &Report, quotes: &Quotes, finding: &Finding) -> Result<String, Error> {
    let mut text =
        format!("### {}: {}:{}\n\n", finding.title, markdown(&finding.path), finding.line);
    let excerpt: Vec<_> = quotes.excerpt(finding).iter().map(|it| terminal(it)).collect();
    if !excerpt.is_empty() {
        // Each line starts with its sign, so none can close the fence.
        writeln!(text, "```diff\n{}\n```\n", excerpt.join("\n"))?;
    }
    text += "| | |\n|---|---|\n";
    let reasons: Vec<_> = words::reasons(finding).iter().map(|it| prose(it)).collect();
    if let Some(scores) = words::scores(report, finding) {
        writeln!(text, "| score | {} |", markdown(&scores))?;
    }
    writeln!(text, "| why | {} |", reasons.join("<br>"))?;
    let last = [("next", words::next_step(report, finding)), ("id", format!("`{}`", finding.id))];
    for (lead, detail) in words::details(report, finding).into_iter().chain(last) {
        writeln!(text, "| {lead} | {} |", prose(&detail))?;
    }
    text.extend(
        finding.flow.iter().map(|it| format!("\n{}", flow::markdown(it, &quotes.head, ""))),
    );
    Ok(text)
}

/// What stands between backticks is shown as code, and is escaped like the rest.
fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return markdown(text);
    }
    let part = |(place, part)| match place % 2 {
        0 => markdown(part),
        _ => format!("<code>{}</code>", markdown(part)),
    };
    text.split('`').enumerate().map(part).collect()
}
