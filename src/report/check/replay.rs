//! What the gate would have said on past changes.

use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;

use super::json::{WireFile, WireSettings};
use super::{Format, words};
use crate::change::Replayed;
use crate::error::hinted;
use crate::gate::{Rule, Verdict};
use crate::wording::counted;
use crate::{calendar, escape};

#[derive(Serialize)]
pub(crate) struct Replay<'r> {
    #[serde(flatten)]
    settings: WireSettings<'r>,
    /// Oldest first.
    changes: Vec<Row>,
    #[serde(skip)]
    rule: Rule,
    /// Other thresholds, each with the number of changes that it would fail.
    #[serde(skip)]
    alternatives: [(f64, usize); 4],
}

#[derive(Serialize)]
struct Row {
    commit: String,
    date: String,
    subject: String,
    verdict: &'static str,
    files: Vec<WireFile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreadable: Vec<String>,
}

impl Row {
    /// None for a change that passes without remark.
    fn remark(&self) -> Option<(&'static str, String)> {
        if let Some(path) = self.unreadable.first() {
            return Some(("error", format!("cannot read {path}")));
        }
        let flagged = self.files.iter().filter(|file| file.concern.is_some());
        let worst = flagged.min_by_key(|file| file.concern)?;
        let label = if self.verdict == "failed" { "failed" } else { "review" };
        Some((label, format!("{} ({:.1})", worst.path, worst.score)))
    }
}

impl<'r> Replay<'r> {
    pub(crate) fn new(model: &'r str, rule: Rule) -> Self {
        let alternatives = [90.0, 95.0, 98.0, 99.0].map(|threshold| (threshold, 0));
        Replay {
            settings: WireSettings::new(model, &rule),
            changes: Vec::new(),
            rule,
            alternatives,
        }
    }

    pub(crate) fn require_format(format: Format) -> Result<()> {
        match format {
            Format::Text | Format::Json | Format::Markdown => Ok(()),
            _ => Err(hinted("a replay has no findings to annotate", "use text, json or markdown")),
        }
    }

    pub(crate) fn add(&mut self, change: &Replayed) {
        let fails = |rule: Rule| rule.verdict(change.files, false) == Verdict::Failed;
        let is_judged = change.unreadable.is_empty();
        for (threshold, failures) in &mut self.alternatives {
            *failures +=
                usize::from(is_judged && fails(Rule { threshold: *threshold, ..self.rule }));
        }
        self.changes.push(Row {
            commit: change.commit.id.clone(),
            date: calendar::date_of(change.commit.time).to_string(),
            subject: change.commit.message.lines().next().unwrap_or("").into(),
            verdict: match is_judged {
                false => "error",
                true if fails(self.rule) => "failed",
                true => "passed",
            },
            files: change.files.iter().map(|file| WireFile::new(file, &self.rule)).collect(),
            unreadable: change.unreadable.iter().map(|skipped| skipped.path.clone()).collect(),
        });
    }

    pub(crate) fn render(&self, format: Format) -> Result<Vec<u8>> {
        if format == Format::Json {
            return crate::report::json(self);
        }
        let is_markdown = format == Format::Markdown;
        let escaped = if is_markdown { escape::markdown } else { escape::terminal };
        let mut text = String::new();
        if is_markdown {
            text +=
                "| Verdict | Commit | Date | Subject | Riskiest file |\n|---|---|---|---|---|\n";
        }
        for row in &self.changes {
            let Some((label, file)) = row.remark() else { continue };
            let (commit, date) = (words::short(&row.commit), &row.date);
            let (subject, file) = (escaped(&row.subject), escaped(&file));
            match is_markdown {
                true => writeln!(text, "| {label} | {commit} | {date} | {subject} | {file} |")?,
                false => writeln!(text, "{label:<6}  {commit}  {date}  {subject}\n        {file}")?,
            }
        }
        text += if text.is_empty() { "" } else { "\n" };
        writeln!(text, "{}", self.tally())?;
        Ok(text.into_bytes())
    }

    fn tally(&self) -> String {
        let total = self.changes.len();
        let share =
            |count: usize| format!("{count} ({:.1}%)", 100.0 * count as f64 / total.max(1) as f64);
        let labelled = |wanted| {
            let labels = self.changes.iter().filter_map(Row::remark);
            share(labels.filter(|(label, _)| *label == wanted).count())
        };
        let others = self.alternatives.map(|(score, count)| format!("{score}: {}", share(count)));
        format!(
            "Of {}, at threshold {}: {} would fail, {} would be listed for review, {} could not be judged.\n\
             Failures at threshold {}.",
            counted(total, "change"),
            self.rule.threshold,
            labelled("failed"),
            labelled("review"),
            labelled("error"),
            others.join(", at "),
        )
    }
}
