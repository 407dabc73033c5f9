//! Why a plan leaves some code out. Each cause is checked against the plan before it is given.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::analysis::metrics::Level;
use crate::audit::plan::{Audit, Budget, Status};
use crate::audit::review::Reviews;
use crate::scoring::rank::Candidate;

/// In the order of the page's `UNPLANNED`.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// It is longer than the whole budget.
    TooLong,
    /// A plan that had learnt nothing would hold it. Findings moved other code up,
    Findings,
    /// or reviews without a finding moved it down,
    CleanReviews,
    /// or both.
    Both,
    /// It holds less risk than any part of the plan that is as large.
    LessRisk,
    /// It is a scrap, or it fits in what is left of the budget, and is not worth opening.
    Slight,
    /// The plan is worth more without it, counting what was learnt.
    Outweighed,
}

pub(super) struct Unplanned<'a> {
    audit: &'a Audit<'a>,
    level: Level,
    /// None for a budget of files.
    pub(super) budget_lines: Option<usize>,
    /// By file and part: the plan that risk alone gives, if that is another one.
    by_risk_alone: HashSet<(usize, usize)>,
    /// The unreviewed risk in each file.
    of_files: BTreeMap<usize, f64>,
    least_planned_file: f64,
    /// Running totals of lines and risk over the plan, the least risk per line first.
    thinnest: Vec<(usize, f64)>,
}

impl<'a> Unplanned<'a> {
    /// None without a plan.
    pub(super) fn of(audit: &'a Audit<'a>, level: Level) -> Option<Self> {
        let budget = audit.budget?;
        let budget_lines = budget.lines(audit.total().all.lines, audit.lines_per_hour);
        let unreviewed =
            || audit.candidates.iter().filter(|it| audit.status(it) != Status::Reviewed);
        let mut by_risk_alone = HashSet::default();
        if audit.lessons.is_some() {
            let open: Vec<_> = unreviewed().cloned().collect();
            let mut unlearnt = Audit::new(audit.files.clone(), &open, Reviews::default());
            unlearnt.plan(budget_lines.map_or(budget, Budget::Lines), level);
            by_risk_alone.extend(unlearnt.planned().iter().map(|it| (it.file, it.part)));
        }
        let mut of_files = BTreeMap::new();
        unreviewed().for_each(|it| *of_files.entry(it.file).or_default() += audit.share(it));

        let mut planned = audit.planned();
        let density = |it: &Candidate| audit.share(it) / f64::from(it.lines.max(1));
        planned.sort_by(|a, b| density(a).total_cmp(&density(b)));
        let least_planned_file =
            planned.iter().map(|it| of_files[&it.file]).fold(f64::INFINITY, f64::min);
        let mut thinnest = vec![(0, 0.0)];
        for (place, it) in planned.into_iter().enumerate() {
            let (lines, risk) = thinnest[place];
            thinnest.push((lines + it.lines as usize, risk + audit.share(it)));
        }
        Some(Unplanned {
            audit,
            level,
            budget_lines,
            by_risk_alone,
            of_files,
            least_planned_file,
            thinnest,
        })
    }

    /// None for code that is planned or reviewed.
    pub(super) fn cause(&self, it: &Candidate) -> Option<Cause> {
        if self.audit.status(it) != Status::Open {
            return None;
        }
        let (lines, (planned_lines, _)) = (it.lines as usize, *self.thinnest.last()?);
        if self.budget_lines.is_some() && self.audit.is_scrap(it, self.level) {
            return Some(Cause::Slight);
        }
        let is_displaced = self.by_risk_alone.contains(&(it.file, it.part));
        if let Some(lessons) = self.audit.lessons.as_ref().filter(|_| is_displaced) {
            return Some(match (lessons.has_findings(), lessons.lowers(it)) {
                (true, true) => Cause::Both,
                (true, false) => Cause::Findings,
                (false, _) => Cause::CleanReviews,
            });
        }
        let has_less_risk =
            || self.least_risk_in(lines).is_some_and(|risk| self.audit.share(it) < risk);
        Some(match self.budget_lines {
            Some(budget) if lines > budget => Cause::TooLong,
            Some(budget) if planned_lines + lines <= budget => Cause::Slight,
            Some(_) if has_less_risk() => Cause::LessRisk,
            None if self.of_files[&it.file] < self.least_planned_file => Cause::LessRisk,
            _ => Cause::Outweighed,
        })
    }

    /// The least that so many lines of the plan hold, if it has so many.
    fn least_risk_in(&self, lines: usize) -> Option<f64> {
        let after = self.thinnest.partition_point(|&(total, _)| total < lines);
        let (from, to) = (self.thinnest[after.checked_sub(1)?], self.thinnest.get(after)?);
        Some(from.1 + (to.1 - from.1) * (lines - from.0) as f64 / (to.0 - from.0) as f64)
    }
}
