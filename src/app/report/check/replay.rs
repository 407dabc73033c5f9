//! What the gate would have said on past changes.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;

use super::json::{WireFile, WireSettings};
use super::{Format, words};
use crate::code::git::Commit;
use crate::config::RuleName;
use crate::gate::verdict::{Checked, Finding, Policy, Verdict, rules};
use crate::support::error::hinted;
use crate::support::wording::counted;
use crate::support::{calendar, escape};

pub(crate) struct Replay {
    model: String,
    policy: Policy,
    /// Oldest first.
    changes: Vec<PastChange>,
    /// Other thresholds, each with the number of changes that it would fail.
    alternatives: [(f64, usize); 4],
}

#[derive(Serialize)]
struct Document<'r> {
    #[serde(flatten)]
    settings: WireSettings<'r>,
    changes: &'r [PastChange],
}

#[derive(Serialize)]
struct PastChange {
    commit: String,
    date: String,
    subject: String,
    verdict: Outcome,
    /// The rules that fail it, and those that only list something.
    failing: BTreeSet<RuleName>,
    listing: BTreeSet<RuleName>,
    files: Vec<WireFile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreadable: Vec<String>,
    /// The file to name, unless the change passes without remark.
    #[serde(skip)]
    remark: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Passed,
    Failed,
    Error,
}

impl Replay {
    pub(crate) fn new(model: &str, policy: Policy) -> Self {
        let alternatives = [Policy::LOWEST_TRIED, 95.0, 98.0, 99.0].map(|threshold| (threshold, 0));
        Replay { model: model.into(), policy, changes: Vec::new(), alternatives }
    }

    pub(crate) fn require_format(format: Format) -> Result<()> {
        match format {
            Format::Text | Format::Json | Format::Markdown => Ok(()),
            _ => Err(hinted("a replay has no findings to annotate", "use text, json or markdown")),
        }
    }

    pub(crate) fn add(&mut self, commit: &Commit, checked: &Checked) {
        let unreadable: Vec<_> =
            checked.change.unreadable.iter().map(|it| it.path.clone()).collect();
        for (threshold, failures) in &mut self.alternatives {
            *failures += usize::from(unreadable.is_empty() && checked.fails_at(*threshold));
        }
        let gravest = checked
            .findings
            .first()
            .map(|Finding { path, line, rule, .. }| format!("{path}:{line} ({rule})"));
        let rules = |blocks| -> BTreeSet<_> {
            checked.findings.iter().filter(|it| it.blocks == blocks).map(|it| it.rule).collect()
        };
        self.changes.push(PastChange {
            commit: commit.id.clone(),
            date: calendar::date_of(commit.time).to_string(),
            subject: commit.message.lines().next().unwrap_or("").into(),
            verdict: match checked.verdict(&Default::default()) {
                _ if !unreadable.is_empty() => Outcome::Error,
                Verdict::Failed => Outcome::Failed,
                _ => Outcome::Passed,
            },
            listing: &rules(false) - &rules(true),
            failing: rules(true),
            files: WireFile::all(checked),
            remark: unreadable.first().map(|path| format!("cannot read {path}")).or(gravest),
            unreadable,
        });
    }

    pub(crate) fn render(&self, format: Format) -> Result<Vec<u8>> {
        if format == Format::Json {
            let settings = WireSettings::new(&self.model, self.policy);
            return crate::app::report::json(&Document { settings, changes: &self.changes });
        }
        let is_markdown = format == Format::Markdown;
        let escaped = if is_markdown { escape::markdown } else { escape::terminal };
        let mut text = String::new();
        if is_markdown {
            text +=
                "| Verdict | Commit | Date | Subject | First finding |\n|---|---|---|---|---|\n";
        }
        for row in &self.changes {
            let Some(file) = &row.remark else { continue };
            let label = match row.verdict {
                Outcome::Passed => "review",
                Outcome::Failed => "failed",
                Outcome::Error => "error",
            };
            let (commit, date) = (words::short(&row.commit), &row.date);
            let (subject, file) = (escaped(&row.subject), escaped(file));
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
        let remarked = self.changes.iter().filter(|change| change.remark.is_some());
        let with = |verdict| share(remarked.clone().filter(|it| it.verdict == verdict).count());
        let others = self.alternatives.map(|(score, count)| format!("{score}: {}", share(count)));
        let by_rule = rules().map(|(name, _)| {
            let count = |rules: fn(&PastChange) -> &BTreeSet<RuleName>| {
                self.changes.iter().filter(|it| rules(it).contains(&name)).count()
            };
            format!(
                "{} fails {} and lists {}",
                name,
                count(|it| &it.failing),
                count(|it| &it.listing)
            )
        });
        format!(
            "Of {}, at threshold {}: {} would fail, {} would be listed for review, {} could not be judged.\n\
             By rule: {}.\n\
             Failures at threshold {}.",
            counted(total, "change"),
            self.policy.threshold,
            with(Outcome::Failed),
            with(Outcome::Passed),
            with(Outcome::Error),
            Vec::from_iter(by_rule).join(", "),
            others.join(", at "),
        )
    }
}
