//! Fits a model's second step, on the word scores of projects that the word models never saw. The
//! scores of their own training projects would look better than any that a user gets.

use anyhow::Result;
use rayon::prelude::*;

use super::corpus::Corpus;
use super::feature::Feature;
use super::fit::{
    List, {self},
};
use super::sample::{ByTime, Pick, Sample, Trust, thin, total_fixed};
use super::trees;
use crate::analysis::metrics::Level;
use crate::lab::folds::Folds;
use crate::scoring::features::{
    Averages, CODE_SIGNALS, Context, FILE_SIGNALS, Group, Signals, WordScores, catalogue,
};
use crate::scoring::model::Scale;
use crate::scoring::model::ranker::{Combiner, WordModels};

/// Combiners see history, so only later fixes may teach them.
const TRUST: Trust = Trust {
    advisory: ByTime { before: 0.0, soon: 1.0, later: 0.5 },
    message: ByTime { before: 0.0, soon: 0.3, later: 0.15 },
};
const PENALTY: f32 = 10.0;
/// The context has many signals, and most say nearly the same.
const CONTEXT_PENALTY: f32 = 30.0;
/// About how many unfixed rows a list keeps.
const RIVALS: f32 = 200.0;

/// A sample as some word models see it.
pub(super) struct Viewed<'c> {
    pub(super) sample: &'c Sample,
    word_models: &'c WordModels,
    pub(super) word_scores: Vec<WordScores>,
    pub(super) contexts: Vec<Context>,
    averages: Averages,
}

impl<'c> Viewed<'c> {
    pub(super) fn new(sample: &'c Sample, word_models: &'c WordModels, usual: &Averages) -> Self {
        let word_scores: Vec<_> =
            sample.files.iter().map(|file| word_models.score(&file.encoded)).collect();
        let contexts = sample.surroundings.contexts(word_scores.iter().map(|it| it.file).collect());
        let mut viewed =
            Viewed { sample, word_models, word_scores, contexts, averages: Averages::default() };
        viewed.lean_on(usual);
        viewed
    }

    /// Takes the project's averages, which lean on the usual ones where it has few files.
    fn lean_on(&mut self, usual: &Averages) {
        let files = self.sample.files.iter().zip(&self.word_scores).enumerate();
        self.averages = Averages::of(
            files.map(|(place, (file, scores))| (file.language, self.raw(place, scores))),
            usual,
        );
    }

    fn raw(&self, place: usize, scores: &WordScores) -> Signals {
        Signals::of_file(scores, Some((&self.sample.histories[place], &self.contexts[place])))
    }

    fn centred(&self, place: usize, scores: &WordScores) -> Signals {
        let mut signals = self.raw(place, scores);
        self.averages.centre(self.sample.files[place].language, &mut signals);
        signals
    }

    pub(super) fn signals(&self, place: usize) -> Signals {
        self.centred(place, &self.word_scores[place])
    }

    pub(super) fn unit_risks(&self, place: usize, combiner: &Combiner) -> Vec<f32> {
        let (file, units) = (self.signals(place), 0..self.sample.files[place].spans.len());
        units.map(|unit| combiner.unit.dot(&self.unit_signals(place, &file, unit))).collect()
    }

    fn unit_signals(&self, place: usize, file: &Signals, unit: usize) -> Signals {
        let span = self.sample.files[place].spans[unit];
        file.of_unit(&self.word_scores[place], unit, span, Some(&self.contexts[place]))
    }

    /// The list of its files and that of its units, each if it has a fix.
    fn lists(&self, corpus: &Corpus, seed: u64) -> Option<(List, Option<List>)> {
        let labels = self.sample.labels(&TRUST);
        let list = |picks: Vec<Pick<(usize, Option<usize>)>>| {
            let fixed = total_fixed(&picks)?;
            let mut list =
                List::new(self.sample.fold, fixed, corpus.projects[self.sample.project].snapshots);
            for (Pick { item: (file, unit), label, .. }, stands_for) in thin(picks, RIVALS, seed) {
                let signals = self.signals(file);
                let signals =
                    unit.map(|unit| self.unit_signals(file, &signals, unit)).unwrap_or(signals);
                list.push((0..).zip(signals.0).skip(CODE_SIGNALS), label, stands_for);
            }
            Some(list)
        };
        let (mut files, mut units) = (Vec::new(), Vec::new());
        for (file, scores) in self.word_scores.iter().enumerate() {
            files.push(Pick { item: (file, None), label: labels.files[file], appeal: scores.file });
            for (unit, (own, &label)) in scores.units.iter().zip(&labels.units[file]).enumerate() {
                units.push(Pick { item: (file, Some(unit)), label, appeal: own.value });
            }
        }
        Some((list(files)?, list(units)))
    }
}

pub(super) struct Combiners {
    pub(super) usual: Averages,
    pub(super) code_only: Combiner,
    pub(super) with_history: Combiner,
}

/// `word_models_without` gives the word models that saw neither `unseen` nor one more fold.
pub(super) fn fit<'c>(
    corpus: &'c Corpus,
    unseen: Folds,
    word_models_without: impl Fn(u8) -> &'c WordModels + Sync,
    without: &[Feature],
    seed: u64,
) -> Result<Combiners> {
    let samples: Vec<_> = corpus.samples_without(unseen).collect();
    let view = |sample: &&'c Sample| {
        Viewed::new(sample, word_models_without(sample.fold), &Averages::default())
    };
    let mut viewed: Vec<_> = samples.par_iter().map(view).collect();
    let usual = Averages::across(viewed.iter().map(|viewed| &viewed.averages));
    viewed.par_iter_mut().for_each(|viewed| viewed.lean_on(&usual));

    let lists = viewed
        .par_iter()
        .enumerate()
        .filter_map(|(place, it)| it.lists(corpus, seed ^ place as u64));
    let (files, units): (Vec<_>, Vec<_>) = lists.unzip();
    let units: Vec<_> = units.into_iter().flatten().collect();
    // Scores are shares of the given snapshots' units, where there are any.
    let has_given = viewed.iter().any(|viewed| viewed.sample.is_given);
    viewed.retain(|viewed| viewed.sample.is_given || !has_given);
    let combiner = |has_history: bool| -> Result<Combiner> {
        let penalties = |level| penalties(level, has_history, without);
        let mut combiner = Combiner::default();
        combiner.file.0.copy_from_slice(&fit::rank(&files, unseen, &penalties(Level::File))?);
        combiner.unit.0.copy_from_slice(&fit::rank(&units, unseen, &penalties(Level::Function))?);
        // The gate compares two versions of a file, and needs a score that has no steps in it.
        if has_history && !without.contains(&Feature::Trees) {
            combiner.trees = trees::fit(&files, &combiner.file.0, &penalties(Level::File), seed);
        }
        Ok(Combiner { scales: scales(&combiner, &viewed), ..combiner })
    };
    let (code_only, with_history) = rayon::join(|| combiner(false), || combiner(true));
    Ok(Combiners { usual, code_only: code_only?, with_history: with_history? })
}

fn penalties(level: Level, has_history: bool, without: &[Feature]) -> Vec<f32> {
    let penalty = |(place, &(_, group)): (usize, &(_, Group))| {
        let usual = match group {
            // The word models have weighed the code signals already.
            _ if place < CODE_SIGNALS || group.needs_history() && !has_history => f32::INFINITY,
            // A file's context says which file to open, and nothing of which function to read.
            _ if group.is_from_context() && place < FILE_SIGNALS => match level {
                Level::Function => f32::INFINITY,
                _ => CONTEXT_PENALTY,
            },
            _ => PENALTY,
        };
        Feature::penalty(without, group, usual)
    };
    catalogue().iter().enumerate().map(penalty).collect()
}

/// In the order of the levels: files, classes, functions.
fn scales(combiner: &Combiner, viewed: &[Viewed]) -> [Scale; 3] {
    let [mut files, mut classes, mut units] = [Vec::new(), Vec::new(), Vec::new()];
    for viewed in viewed {
        for place in viewed.sample.counted() {
            files.push(combiner.file_risk(&viewed.signals(place)));
            let word_scores = viewed.sample.files[place]
                .classes
                .iter()
                .map(|class| viewed.word_models.score(class));
            classes.extend(
                word_scores.map(|scores| combiner.file_risk(&viewed.centred(place, &scores))),
            );
            units.extend(viewed.unit_risks(place, combiner));
        }
    }
    [files, classes, units].map(Scale::of)
}
