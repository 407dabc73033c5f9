//! Runs functions until their summaries settle.
//!
//! A function is run when a caller first needs it, and again when a summary that it used changes.
//! The deepest go first, each round on all cores, and a round sees only the results of earlier
//! ones, so that the outcome does not depend on the number of threads. A caller that lies no higher
//! than its callee waits for the next sweep, so that an inner circle of calls is not settled anew
//! for each turn of an outer one.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Bound;
use super::eval::{Analysis, Found, Summaries, Summary, Target, analyse};
use super::key::Key;
use super::link::{At, Reads, View};
use crate::code::lang::Span;

/// From this run on a summary only grows, so that one in a circle of calls cannot swing.
const WIDENING_RUN: u8 = 6;
/// A function in a circle of calls is run at most this often.
const MAX_RUNS: u8 = 40;

#[derive(Default)]
struct Node {
    /// How many were wanted before it.
    number: usize,
    level: u32,
    runs: u8,
    is_due: bool,
    callers: Vec<Target>,
    needs: Vec<Target>,
    /// What all its runs asked of the project.
    reads: Vec<u32>,
    outcome: Outcome,
}

/// What the last run of a function found.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) found: Vec<Found>,
    pub(super) bound: Option<Bound>,
    pub(super) has_input: bool,
    /// The lines of its file that were too deep to be lowered.
    pub(super) too_deep: Option<Span>,
    /// These three are as in [`Analysis`].
    pub(super) shows: bool,
    pub(super) shown: Vec<At>,
    pub(super) cleaned: Vec<Key>,
}

#[derive(Default)]
pub(super) struct Solver {
    summaries: Summaries,
    nodes: HashMap<Target, Node>,
    /// By level.
    due: BTreeMap<u32, Vec<Target>>,
    next_sweep: Vec<Target>,
}

impl Solver {
    pub(super) fn solve(&mut self, view: View, roots: impl IntoIterator<Item = Target>) {
        roots.into_iter().for_each(|root| self.want(root, 0));
        while let Some(round) = self.next_round() {
            let run = |&target: &Target| {
                let reads = Reads::default();
                (analyse(view.noting(&reads), target, &self.summaries), reads.distinct())
            };
            let results: Vec<_> = round.par_iter().with_min_len(4).map(run).collect();
            for target in &round {
                self.nodes.entry(*target).or_default().is_due = false;
            }
            round.into_iter().zip(results).for_each(|(target, result)| self.record(target, result));
        }
    }

    fn next_round(&mut self) -> Option<Vec<Target>> {
        if self.due.is_empty() {
            std::mem::take(&mut self.next_sweep).into_iter().for_each(|it| self.schedule(it));
        }
        self.due.pop_last().map(|(_, round)| round)
    }

    fn want(&mut self, target: Target, level: u32) {
        let number = self.nodes.len();
        if let Entry::Vacant(place) = self.nodes.entry(target) {
            place.insert(Node { number, level, ..Node::default() });
            self.schedule(target);
        }
    }

    fn schedule(&mut self, target: Target) {
        let node = self.nodes.entry(target).or_default();
        if node.runs >= MAX_RUNS {
            node.outcome.bound = Some(Bound::Rounds);
        } else if !std::mem::replace(&mut node.is_due, true) {
            self.due.entry(node.level).or_default().push(target);
        }
    }

    fn record(&mut self, target: Target, (analysis, reads): (Analysis, Vec<u32>)) {
        let Analysis {
            mut summary,
            found,
            needs,
            bound,
            has_input,
            too_deep,
            shows,
            shown,
            cleaned,
            ..
        } = analysis;
        let node = self.nodes.entry(target).or_default();
        node.reads.extend(reads);
        node.reads.sort_unstable();
        node.reads.dedup();
        let (level, mut known) = (node.level, std::mem::take(&mut node.needs));
        (node.outcome, node.runs) =
            (Outcome { found, bound, has_input, too_deep, shows, shown, cleaned }, node.runs + 1);
        let new: Vec<_> = needs.into_iter().filter(|it| known.binary_search(it).is_err()).collect();
        for &callee in &new {
            // One that was summarised earlier in this round was missing when this function ran.
            let is_stale =
                self.nodes.get(&callee).is_some_and(|it| it.level == level && it.runs > 0);
            self.want(callee, level + 1);
            self.nodes.entry(callee).or_default().callers.push(target);
            if is_stale {
                self.schedule(target);
            }
        }
        known.extend(new);
        known.sort_unstable();
        self.nodes.entry(target).or_default().needs = known;

        if let Some(earlier) =
            self.summaries.get(&target).filter(|_| self.nodes[&target].runs >= WIDENING_RUN)
        {
            summary = earlier.clone().widened(summary);
        }
        if self.summaries.get(&target) != Some(&summary) {
            self.summaries.insert(target, summary);
            for caller in self.nodes[&target].callers.clone() {
                match self.nodes[&caller].level < level {
                    true => self.schedule(caller),
                    false => self.next_sweep.push(caller),
                }
            }
        }
    }

    pub(super) fn summary(&self, target: Target) -> Option<&Summary> {
        self.summaries.get(&target)
    }

    pub(super) fn outcome(&self, target: Target) -> &Outcome {
        &self.nodes[&target].outcome
    }

    pub(super) fn reads(&self, target: Target) -> &[u32] {
        &self.nodes[&target].reads
    }

    /// How many functions have been run.
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The roots and all that they needed, but for the first `skipped` functions that were run.
    pub(super) fn reached(&self, roots: &[Target], skipped: usize) -> Vec<Target> {
        let (mut found, mut next) = (roots.to_vec(), 0);
        let mut seen: HashSet<_> = roots.iter().collect();
        while let Some(target) = found.get(next) {
            let needs = self.nodes[target].needs.iter();
            found.extend(needs.filter(|it| seen.insert(it) && self.nodes[*it].number >= skipped));
            next += 1;
        }
        found
    }
}
