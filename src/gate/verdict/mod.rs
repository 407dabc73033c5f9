//! The verdict on a change. No I/O.
//!
//! [`check`] analyses the project on both `sides` of the change, finds where the code of each
//! changed file came from (`origins`, `spots`), scores both sides of the file (`scores`), and then
//! asks each of the `rules` for its findings. `flows` and `routes` say what has no counterpart.
//! Last, it `settle`s the findings and chooses the `focus`, by the `stretches` of `added` code.

mod acceptance;
mod added;
mod change;
mod counterparts;
mod flows;
mod focus;
mod origins;
mod renames;
mod routes;
mod rules;
mod scores;
mod settle;
mod sides;
mod spots;
mod stretches;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use acceptance::Acceptance;
pub(crate) use change::{Change, ChangedFile, Version};
pub(crate) use focus::Focus;
use rayon::prelude::*;
pub(crate) use renames::renames;
pub(crate) use rules::risk::Risk;
pub(crate) use rules::{Finding, RuleInfo, flow_rule, rules};
pub(crate) use scores::Scores;
use serde::Serialize;
pub(crate) use settle::Settling;
pub(crate) use sides::Surroundings;
use strum::VariantArray;

use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{Memo, Place};
use crate::code::source::Skipped;
use crate::config::{Action, Config, FailOn, RuleName};
use crate::scoring::features::change::Pieces;
use crate::scoring::model::change::ChangeModel;
use crate::scoring::model::{Density, Scorer};

/// The user's settings for the gate.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub(crate) threshold: f64,
    pub(crate) factor: f64,
    pub(crate) fail_on: FailOn,
    /// For each rule, in the order of [`RuleName`].
    actions: [Action; RuleName::VARIANTS.len()],
    /// Whether a high-risk file is listed even if its code is as it was.
    pub(crate) lists_unchanged: bool,
}

impl Policy {
    /// The lowest threshold that a replay tries.
    pub(crate) const LOWEST_TRIED: f64 = 90.0;

    pub(crate) fn of(config: &Config) -> Policy {
        Policy {
            actions: std::array::from_fn(|rule| config.action(RuleName::VARIANTS[rule])),
            threshold: config.threshold(),
            factor: config.factor(),
            fail_on: config.fail_on(),
            lists_unchanged: false,
        }
    }

    pub(crate) fn listing_unchanged(self, lists_unchanged: bool) -> Policy {
        Policy { lists_unchanged, ..self }
    }

    /// Those that are not off.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (RuleName, &'static rules::Rule)> {
        rules().filter(|&(name, _)| self.action(name) != Action::Off)
    }

    pub(crate) fn action(&self, rule: RuleName) -> Action {
        self.actions[rule as usize]
    }

    fn blocks(&self, rule: RuleName, concern: Concern) -> bool {
        match self.fail_on {
            _ if self.action(rule) != Action::Fail => false,
            FailOn::Added => concern == Concern::Added,
            FailOn::Touched => true,
            FailOn::Never => false,
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Concern {
    /// The change clearly adds risk.
    Added,
    /// It may, or it changes high-risk code.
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

/// The model, as it scores the files of each side.
pub(crate) struct Scorers<'m> {
    pub(crate) base: Arc<dyn Scorer + 'm>,
    pub(crate) head: Arc<dyn Scorer + 'm>,
    /// Of average code.
    pub(crate) usual: Density,
}

/// What the gate made of a change.
pub(crate) struct Checked {
    pub(crate) change: Change,
    pub(crate) policy: Policy,
    /// For each of the change's files that was asked for.
    scores: Vec<Option<Scores>>,
    /// Added risk first, and otherwise in the order of the rules.
    pub(crate) findings: Vec<Finding>,
    pub(crate) dismissed: Vec<Finding>,
    /// The comments at findings that do not count.
    pub(crate) idle_comments: Vec<Place>,
    pub(crate) focus: Vec<Focus>,
}

/// There are no `scorers` where the change has no file to score.
pub(crate) fn check(
    mut change: Change,
    scorers: Option<&Scorers>,
    (around, memo): (&Surroundings, &mut Memo),
    (catalogue, change_model): (&Catalogue, &ChangeModel),
    settling: &Settling,
    policy: Policy,
) -> Checked {
    scorers.into_iter().for_each(|scorers| set_aside_unscored(&mut change, &*scorers.head));
    let origins = origins::trace(&change);
    let added = added::added_lines(&change, &origins);
    let score = |(place, file): (usize, &ChangedFile)| {
        let scores =
            Scores::of(scorers.filter(|_| file.is_asked)?, file, &origins[place], &added[place]);
        let least = policy.threshold.min(Policy::LOWEST_TRIED);
        let may_fail = scores.stretches.first().is_some_and(|it| it.score() >= least);
        let only_defends =
            may_fail && rules::defence::only_adds_defences(file, catalogue, change_model);
        Some(Scores { only_defends, ..scores })
    };
    let scores: Vec<_> = change.files.par_iter().enumerate().map(score).collect();
    let (sides, pieces) = rayon::join(
        || sides::analyse(&change, around, catalogue, memo, policy),
        || Pieces::of(&change.edits(), catalogue),
    );
    let spots = spots::Spots::of(&change);
    let context = rules::Context {
        change: &change,
        origins: &origins,
        scores: &scores,
        scorers,
        sides: &sides,
        pieces: &pieces,
        routes: &routes::Routes::compare(sides.each_ref().map(|it| &*it.routes), &spots),
        spots: &spots,
        change_model,
        policy,
    };
    let findings_of = |(name, rule): (RuleName, &rules::Rule)| {
        let settle =
            |it: Finding| Finding { rule: name, blocks: policy.blocks(name, it.concern), ..it };
        (rule.check)(&context).into_iter().map(settle).collect::<Vec<_>>()
    };
    let rules = Vec::from_iter(policy.rules()).into_par_iter();
    let findings = rules.flat_map_iter(findings_of).collect();
    let settle::Settled { open: mut findings, dismissed, idle_comments } =
        settle::settle(&context, findings, settling);
    findings.sort_by_key(|finding| (finding.concern, !finding.blocks));
    let focus = focus::focus(&context, &added, &findings);
    drop(sides);
    Checked { change, policy, scores, findings, dismissed, idle_comments, focus }
}

/// Moves each file that the model cannot score to the change's skipped or unreadable ones.
fn set_aside_unscored(change: &mut Change, scorer: &dyn Scorer) {
    for file in change.files.iter_mut().filter(|file| file.is_asked) {
        let Some(reason) = scorer.obstacle(&file.path) else { continue };
        let list = if reason.is_failure() { &mut change.unreadable } else { &mut change.skipped };
        list.push(Skipped { path: file.path.clone(), reason });
        file.is_asked = false;
    }
    change.skipped.sort_by(|a, b| a.path.cmp(&b.path));
}

/// The places of the files that have scores, the riskiest first.
fn by_score(scores: &[Option<Scores>]) -> Vec<(usize, &Scores)> {
    let scored = scores.iter().enumerate().filter_map(|(place, it)| Some((place, it.as_ref()?)));
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| b.1.after.total_cmp(&a.1.after));
    scored
}

impl Checked {
    /// The files that were scored, the riskiest first.
    pub(crate) fn files(&self) -> Vec<(&ChangedFile, &Scores)> {
        let scored = by_score(&self.scores).into_iter();
        scored.map(|(place, scores)| (&self.change.files[place], scores)).collect()
    }

    /// None for a file that the change leaves as it was, or that has no score.
    pub(crate) fn file(&self, path: &str) -> Option<(&ChangedFile, &Scores)> {
        let place = self.change.place_of(path)?;
        Some((&self.change.files[place], self.scores.get(place)?.as_ref()?))
    }

    pub(crate) fn verdict(&self, acceptance: &Acceptance) -> Verdict {
        if self.findings.iter().any(|it| acceptance.leaves(it)) {
            Verdict::Failed
        } else if self.findings.iter().any(|it| it.blocks) {
            Verdict::Accepted
        } else {
            Verdict::Passed
        }
    }

    /// Whether the change would fail with another threshold, which only the rule `risk` reads.
    pub(crate) fn fails_at(&self, threshold: f64) -> bool {
        let policy = Policy { threshold, ..self.policy };
        let concerns = self.scores.iter().flatten().map(|it| rules::risk::concern(&policy, it));
        concerns.flatten().any(|concern| policy.blocks(RuleName::Risk, concern))
            || self.findings.iter().any(|it| it.blocks && it.rule != RuleName::Risk)
    }
}
