//! Workflow commands, which GitHub's runner turns into annotations.

use std::fmt::{Error, Write};

use super::{Report, findings, words};
use crate::escape::terminal;
use crate::gate::Concern;

/// The runner keeps no more of one level from a step, and no more characters of a message.
const MAX_PER_LEVEL: usize = 10;
const MAX_CHARACTERS: usize = 4096;

pub(super) fn render(report: &Report) -> Result<String, Error> {
    let mut text = String::new();
    let level_of = |flagged| match report.is_blocking(flagged) {
        true => "error",
        false if flagged.concern == Concern::Added => "warning",
        false => "notice",
    };
    for level in ["error", "warning", "notice"] {
        let of_level = report.flagged.iter().filter(|flagged| level_of(flagged) == level);
        for flagged in of_level.take(MAX_PER_LEVEL) {
            let message: String = terminal(&findings::message(report, flagged))
                .chars()
                .take(MAX_CHARACTERS)
                .collect();
            writeln!(
                text,
                "::{level} file={},line={},title={}::{}",
                property(&flagged.judged.file.path),
                flagged.line,
                property(&format!("riskrank: {}", words::title(flagged.concern))),
                message.replace('%', "%25"),
            )?;
        }
    }
    Ok(text)
}

fn property(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    terminal(&text.replace(':', "%3A").replace(',', "%2C"))
}
