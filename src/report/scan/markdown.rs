//! A ranking as a Markdown table.

use std::fmt::{Error, Write};

use super::{Report, tally};
use crate::escape::markdown;

pub(super) fn render(report: &Report) -> Result<String, Error> {
    let mut text = String::from("## What to read first\n\n");
    writeln!(
        text,
        "| Rank | Score | Tier | Lines | The {} | Why | Look for |",
        report.level.noun()
    )?;
    writeln!(text, "|---:|---:|---|---:|---|---|---|")?;
    for result in report.results {
        let start = Some(super::hotspots(result))
            .filter(|it| !it.is_empty())
            .map(|it| format!("Start at {it}"));
        let why = [Some(super::reasons(result)), start, super::syntax_note(result)];
        let why: Vec<_> = why.iter().flatten().map(|part| markdown(part)).collect();
        writeln!(
            text,
            "| {} | {:.1} | {} | {} | {} | {} | {} |",
            result.rank,
            result.candidate.score,
            result.tier().name(),
            result.candidate.lines,
            markdown(&super::label(result)),
            why.join("<br>"),
            markdown(&super::weaknesses(&result.weaknesses)),
        )?;
    }
    writeln!(text)?;
    tally::lines(report).iter().try_for_each(|line| writeln!(text, "- {}", markdown(line)))?;
    Ok(text)
}
