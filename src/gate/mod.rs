//! The verdict on a change. No I/O.

mod by_metrics;
mod describe;
mod origins;
mod renames;
mod weigh;

use rayon::prelude::*;
use serde::Serialize;

use crate::config::FailOn;
use crate::lang::{Count, FileFacts, Flow, Hunk, Span};
use crate::metrics::Level;
use crate::model::Tier;
use crate::model::ranker::Assessor;
use crate::source::{Skip, Skipped};
pub(crate) use by_metrics::MetricsJudge;
pub(crate) use describe::{Flagged, describe};
use origins::Origin;
pub(crate) use renames::renames;

/// A file as the base has it.
pub(crate) struct Version {
    pub(crate) path: String,
    pub(crate) facts: FileFacts,
}

pub(crate) struct ChangedFile {
    pub(crate) path: String,
    pub(crate) facts: FileFacts,
    pub(crate) before: Option<Version>,
    pub(crate) hunks: Vec<Hunk>,
    /// Why it would be left out, if the change had not made it so.
    pub(crate) leaves_scope: Option<Skip>,
    /// The others get no verdict, and only show where code came from.
    pub(crate) is_asked: bool,
}

impl ChangedFile {
    /// Both sides are scored at the old path, so that a rename alters nothing.
    pub(crate) fn scored_path(&self) -> &str {
        self.before.as_ref().map_or(&self.path, |before| &before.path)
    }

    pub(crate) fn previous_path(&self) -> Option<&str> {
        Some(self.scored_path()).filter(|path| *path != self.path)
    }

    /// The lines that the change wrote.
    fn changed_lines(&self) -> Vec<Span> {
        let written = self.hunks.iter().map(|hunk| &hunk.after).filter(|lines| !lines.is_empty());
        written.map(|lines| Span { start: lines.start, end: lines.end - 1 }).collect()
    }

    pub(crate) fn lines_added(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.after.len()).sum()
    }

    pub(crate) fn lines_removed(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.before.len()).sum()
    }
}

#[derive(Default)]
pub(crate) struct Change {
    /// Sorted by path.
    pub(crate) files: Vec<ChangedFile>,
    pub(crate) deleted: Vec<Version>,
    /// New files that are out of scope, and changed ones that neither side can read.
    pub(crate) skipped: Vec<Skipped>,
    /// Files that the gate must judge and cannot.
    pub(crate) unreadable: Vec<Skipped>,
}

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub(crate) threshold: f64,
    pub(crate) factor: f64,
    pub(crate) fail_on: FailOn,
    /// Whether a high-risk file is listed even if its code is as it was.
    pub(crate) lists_unchanged: bool,
}

impl Rule {
    pub(crate) const THRESHOLD: f64 = Tier::HIGH_FROM;
    /// Chosen by `benches/gate.py`.
    pub(crate) const FACTOR: f64 = 1.25;

    pub(crate) fn concern(&self, file: &Judged) -> Option<Concern> {
        let is_high = |score: f64| score >= self.threshold;
        if is_high(file.score) && file.factor.is_none_or(|factor| factor >= self.factor) {
            return Some(Concern::Added);
        }
        let is_or_was_high = is_high(file.score) || file.score_before.is_some_and(is_high);
        let touches = is_or_was_high && (file.is_touched || self.lists_unchanged);
        // A small file seldom scores high, however plain its flaw.
        (touches || !file.new_flows.is_empty()).then_some(Concern::Touched)
    }

    pub(crate) fn fails(&self, concern: Concern) -> bool {
        match self.fail_on {
            FailOn::Added => concern == Concern::Added,
            FailOn::Touched => true,
            FailOn::Never => false,
        }
    }

    pub(crate) fn verdict(&self, files: &[Judged], is_accepted: bool) -> Verdict {
        let fails = files.iter().filter_map(|file| self.concern(file)).any(|it| self.fails(it));
        match (fails, is_accepted) {
            (false, _) => Verdict::Passed,
            (true, true) => Verdict::Accepted,
            (true, false) => Verdict::Failed,
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Concern {
    /// The change brings new high-risk code.
    Added,
    /// It changes high-risk code without clearly adding to the risk, or it takes request input to
    /// a dangerous call.
    Touched,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Passed,
    /// It would have failed, and a reviewer has accepted it.
    Accepted,
    Failed,
}

/// One changed file, scored.
pub(crate) struct Judged<'c> {
    pub(crate) file: &'c ChangedFile,
    pub(crate) score: f64,
    pub(crate) score_before: Option<f64>,
    /// How many times its earlier risk the code has. None if all of it is new.
    pub(crate) factor: Option<f64>,
    /// Whether more than its name, layout and comments changed.
    pub(crate) is_touched: bool,
    pub(crate) new_flows: Vec<Flow>,
    /// One for each unit.
    origins: Vec<Origin<'c>>,
}

/// The files that were asked for, the riskiest first. `assessor` has surveyed the base.
pub(crate) fn judge<'c>(assessor: &Assessor, change: &'c Change) -> Vec<Judged<'c>> {
    let score = |risk| assessor.judge_in_use().score(Level::File, risk);
    judge_with(change, |file, origins| weigh::weigh(assessor, file, origins), score)
}

fn judge_with<'c>(
    change: &'c Change,
    weigh: impl Fn(&ChangedFile, &[Origin]) -> weigh::Risks + Sync,
    score: impl Fn(f32) -> f64 + Copy + Sync,
) -> Vec<Judged<'c>> {
    let judge_file = |(file, origins): (&'c ChangedFile, Vec<Origin<'c>>)| {
        let risks = weigh(file, &origins);
        let fingerprints = |facts: &'c FileFacts| facts.units.iter().map(|unit| unit.fingerprint);
        let is_same =
            |before: &'c Version| fingerprints(&before.facts).eq(fingerprints(&file.facts));
        Judged {
            file,
            score: score(risks.after),
            score_before: risks.before.map(score),
            // Rounded, so that the figure that is shown is the one that was judged.
            factor: risks.rise.map(|rise| (libm::exp(rise.into()) * 100.0).round() / 100.0),
            is_touched: !file.before.as_ref().is_some_and(is_same),
            new_flows: new_flows(file, &origins),
            origins,
        }
    };
    let traced = change.files.par_iter().zip(origins::trace(change));
    let mut judged: Vec<_> = traced.filter(|(file, _)| file.is_asked).map(judge_file).collect();
    judged.sort_by(|a, b| b.score.total_cmp(&a.score));
    judged
}

/// The flows that start or end on a changed line, if the file has more of them than it had.
fn new_flows(file: &ChangedFile, origins: &[Origin]) -> Vec<Flow> {
    let count = |facts: &FileFacts| facts.counts[Count::InputFlows];
    if count(&file.facts) <= file.before.as_ref().map_or(0, |before| count(&before.facts)) {
        return Vec::new();
    }
    let changed = file.changed_lines();
    let is_changed =
        |line| changed.iter().any(|lines| lines.overlaps(Span { start: line, end: line }));
    let units = file.facts.units.iter().zip(origins);
    let written = units.filter(|(_, origin)| origin.is_written());
    let flows = written.flat_map(|(unit, _)| &unit.flows).copied();
    flows.filter(|flow| is_changed(flow.span.start) || is_changed(flow.span.end)).collect()
}
