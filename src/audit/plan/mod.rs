//! An audit of a ranking: what has been reviewed, what to read within a budget, and whose it is.

mod budget;
mod knapsack;
mod lessons;
mod owners;
mod totals;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use budget::Limit;
pub(crate) use budget::{Budget, LINES_PER_HOUR};
use foldhash::HashMap;
use knapsack::Item;
use lessons::Lessons;
pub(crate) use owners::{OWNERS_FILES, Owners};
pub(crate) use totals::{Grouping, Sum, Total};

use crate::analysis::metrics::Level;
use crate::audit::review::{Code, Reviews};
use crate::scoring::model::{FUNCTION_OVERHEAD, Tier};
use crate::scoring::rank::{Candidate, FILE_OVERHEAD};

/// The HTML report numbers these by their place.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Status {
    Open,
    Planned,
    Reviewed,
}

pub(crate) struct Audit<'a> {
    /// In the order of the project's files, which candidates point into.
    pub(crate) files: Vec<Code<'a>>,
    pub(crate) candidates: &'a [Candidate],
    pub(crate) reviews: Reviews,
    pub(crate) owners: Option<Owners>,
    pub(crate) budget: Option<Budget>,
    pub(crate) lines_per_hour: NonZeroU32,
    /// By a candidate's file and part. Open ones are left out.
    statuses: HashMap<(usize, usize), Status>,
    /// What the reviews so far say of the code that is left, once there is a plan.
    pub(crate) lessons: Option<Lessons>,
    all_risk: f64,
}

/// So many lines read, and the share of all risk that they cover.
#[derive(Clone, Copy)]
pub(crate) struct CurvePoint {
    pub(crate) lines: usize,
    pub(crate) risk: f64,
}

/// How many times likelier a fix is here than in average code. Unlike its log, this can be added up.
fn risk_of(candidate: &Candidate) -> f64 {
    // A table model can be all but certain, and the sum must be neither infinite nor zero.
    const SUREST: f32 = 30.0;
    libm::exp(candidate.risk.clamp(-SUREST, SUREST).into())
}

impl<'a> Audit<'a> {
    pub(crate) fn new(files: Vec<Code<'a>>, candidates: &'a [Candidate], reviews: Reviews) -> Self {
        let reviewed = candidates.iter().filter(|it| reviews.cover(&files, it.file, it.span));
        let statuses = reviewed.map(|it| ((it.file, it.part), Status::Reviewed)).collect();
        Audit {
            files,
            candidates,
            reviews,
            owners: None,
            budget: None,
            lines_per_hour: LINES_PER_HOUR,
            statuses,
            lessons: None,
            all_risk: candidates.iter().map(risk_of).sum(),
        }
    }

    pub(crate) fn status(&self, candidate: &Candidate) -> Status {
        self.statuses.get(&(candidate.file, candidate.part)).copied().unwrap_or(Status::Open)
    }

    pub(crate) fn hours(&self, lines: usize) -> f64 {
        lines as f64 / f64::from(self.lines_per_hour.get())
    }

    fn unreviewed(&self) -> Vec<&'a Candidate> {
        self.candidates.iter().filter(|it| self.status(it) != Status::Reviewed).collect()
    }

    /// What the reviews so far add to the log of its risk.
    fn lift(&self, candidate: &Candidate) -> f32 {
        self.lessons.as_ref().map_or(0.0, |lessons| lessons.lift(candidate))
    }

    /// In the order of reading.
    pub(crate) fn planned(&self) -> Vec<&'a Candidate> {
        let planned = self.candidates.iter().filter(|it| self.status(it) == Status::Planned);
        let mut planned: Vec<_> = planned.collect();
        planned.sort_by(|a, b| (b.key + self.lift(b)).total_cmp(&(a.key + self.lift(a))));
        planned
    }

    /// The high-tier code that is neither reviewed nor planned, the riskiest first.
    pub(crate) fn left_out(&self) -> Vec<&'a Candidate> {
        let is_left_out =
            |it: &&Candidate| Tier::of(it.score) == Tier::High && self.status(it) == Status::Open;
        let mut left_out: Vec<_> = self.candidates.iter().filter(is_left_out).collect();
        left_out.sort_by(|a, b| b.risk.total_cmp(&a.risk));
        left_out
    }

    /// A scrap of little risk is cheap to read, but would only pad a plan.
    pub(crate) fn is_scrap(&self, it: &Candidate, level: Level) -> bool {
        let (risk, average) = (self.learnt_risk(it), self.all_risk / self.candidates.len() as f64);
        it.lines as f32 * 4.0 <= overhead(level) && risk < average
    }

    fn learnt_risk(&self, it: &Candidate) -> f64 {
        risk_of(it) * libm::exp(self.lift(it).into())
    }

    /// Plans the unreviewed code that holds the most risk within the budget, given what was found.
    pub(crate) fn plan(&mut self, budget: Budget, level: Level) {
        let open = self.unreviewed();
        self.lessons = Lessons::learn(&self.files, &self.reviews, &open, level);
        let learnt = |it: &Candidate| self.learnt_risk(it);
        let all_lines = self.candidates.iter().map(|candidate| candidate.lines as usize).sum();
        let chosen = match budget.limit(all_lines, self.lines_per_hour) {
            Limit::Lines(lines) => {
                let overhead = overhead(level);
                let choose = |among: &[&'a Candidate]| -> Vec<_> {
                    let chosen = knapsack::choose(&items(among, learnt), lines, overhead.into());
                    chosen.into_iter().map(|place| among[place]).collect()
                };

                let all_fits = open.iter().map(|it| it.lines as usize).sum::<usize>() <= lines;
                let is_solid = |it: &&Candidate| all_fits || !self.is_scrap(it, level);
                let solid = Vec::from_iter(open.iter().copied().filter(is_solid));
                Some(choose(&solid))
                    .filter(|plan| !plan.is_empty())
                    .unwrap_or_else(|| choose(&open))
            }
            Limit::Files(files) => in_riskiest_files(&open, files, learnt),
        };
        self.statuses.extend(chosen.iter().map(|it| ((it.file, it.part), Status::Planned)));
        self.budget = Some(budget);
    }

    /// Lines read against the share of risk covered. It starts at what has been reviewed, and takes
    /// the most risk per line first.
    pub(crate) fn effort_curve(&self) -> Vec<CurvePoint> {
        /// Points that are closer than this, across and up together, would not show apart.
        const LEAST_STEP: f64 = 0.004;
        let (total, items) = (self.total(), items(&self.unreviewed(), risk_of));
        let along = |point: CurvePoint| point.lines as f64 / total.all.lines as f64 + point.risk;
        let mut reached = CurvePoint { lines: total.reviewed.lines, risk: total.reviewed.risk };
        let mut curve = vec![reached];
        for item in knapsack::densest_first(&items).into_iter().map(|place| items[place]) {
            reached.lines += item.cost;
            reached.risk += item.risk / self.all_risk;
            if along(reached) - along(curve[curve.len() - 1]) >= LEAST_STEP {
                curve.push(reached);
            }
        }
        curve.push(reached);
        curve
    }
}

fn items(candidates: &[&Candidate], risk_of: impl Fn(&Candidate) -> f64) -> Vec<Item> {
    candidates.iter().map(|it| Item { cost: it.lines as usize, risk: risk_of(it) }).collect()
}

fn in_riskiest_files<'c>(
    candidates: &[&'c Candidate],
    count: usize,
    risk_of: impl Fn(&Candidate) -> f64,
) -> Vec<&'c Candidate> {
    let mut files = BTreeMap::<usize, (f64, Vec<_>)>::new();
    for &candidate in candidates {
        let (risk, parts) = files.entry(candidate.file).or_default();
        *risk += risk_of(candidate);
        parts.push(candidate);
    }
    let mut files: Vec<_> = files.into_values().collect();
    files.sort_by(|a, b| b.0.total_cmp(&a.0));
    files.into_iter().take(count).flat_map(|(_, parts)| parts).collect()
}

/// The lines that opening a piece of code is worth.
fn overhead(level: Level) -> f32 {
    if level == Level::Function { FUNCTION_OVERHEAD } else { FILE_OVERHEAD }
}
