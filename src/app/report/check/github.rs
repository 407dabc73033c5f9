//! Workflow commands, which GitHub's runner turns into annotations.

use std::fmt::{Error, Write};

use super::{Quotes, Report, alerts};
use crate::gate::verdict::Concern;
use crate::support::escape::terminal;

/// The runner keeps no more of one level from a step, and no more characters of a message.
const MAX_PER_LEVEL: usize = 10;
const MAX_CHARACTERS: usize = 4096;

pub(super) fn render(report: &Report, quotes: &Quotes) -> Result<String, Error> {
    let mut text = String::new();
    let level_of = |finding| match report.is_blocking(finding) {
        true => "error",
        false if finding.concern == Concern::Added => "warning",
        false => "notice",
    };
    for level in ["error", "warning", "notice"] {
        let of_level = report.checked.findings.iter().filter(|finding| level_of(finding) == level);
        for finding in of_level.take(MAX_PER_LEVEL) {
            let lines = alerts::lines(report, quotes, finding);
            let lines = lines.iter().map(|it| terminal(it)).collect::<Vec<_>>().join("\n");
            let message: String = lines.chars().take(MAX_CHARACTERS).collect();
            writeln!(
                text,
                "::{level} file={},line={},title={}::{}",
                property(&finding.path),
                finding.line,
                property(&format!("riskrank: {}", finding.title)),
                message.replace('%', "%25").replace('\n', "%0A"),
            )?;
        }
    }
    Ok(text)
}

fn property(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    terminal(&text.replace(':', "%3A").replace(',', "%2C"))
}
