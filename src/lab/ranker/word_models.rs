//! Fits a model's first step: the weights of words and counts.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use super::corpus::Corpus;
use super::feature::Feature;
use super::fit::{
    List, {self},
};
use super::sample::{ByTime, Pick, Sample, Trust, thin, total_fixed};
use crate::code::lang::{Word, WordKind};
use crate::lab::folds::Folds;
use crate::scoring::features::{CODE_SIGNALS, FeatureVector, Signals, catalogue};
use crate::scoring::model::ranker::{WordModel, WordModels};

/// Word models know no history, so a fix from before the snapshot teaches them too.
const TRUST: Trust = Trust {
    advisory: ByTime { before: 0.5, soon: 1.0, later: 0.7 },
    message: ByTime { before: 0.2, soon: 0.3, later: 0.2 },
};
const WORD_PENALTY: f32 = 1.0;
/// Parts of identifiers are the most numerous words, and the least telling.
const NAME_PENALTY: f32 = 2.5;
const CODE_PENALTY: f32 = 50.0;
/// About how many unfixed rows a list with one fix keeps.
const FILE_RIVALS: f32 = 80.0;
const UNIT_RIVALS: f32 = 300.0;

/// The lists that word models learn from. They are the same for every choice of folds.
pub(super) struct TrainingLists {
    files: Vec<List>,
    units: Vec<List>,
}

impl TrainingLists {
    pub(super) fn of(corpus: &Corpus, seed: u64) -> TrainingLists {
        let of_sample = |(place, sample): (usize, &Sample)| {
            let (labels, seed) = (sample.labels(&TRUST), seed ^ place as u64);
            let (mut files, mut units) = (Vec::new(), Vec::new());
            // Each language has its own list, or the model would learn which one a project is in.
            for language in sample.files.iter().map(|file| file.language).collect::<BTreeSet<_>>() {
                let own = || {
                    sample.files.iter().enumerate().filter(|(_, file)| file.language == language)
                };
                let whole = own().map(|(place, file)| (file.encoded.file(), labels.files[place]));
                files.extend(list(corpus, sample, whole, FILE_RIVALS, seed));
                let parts = own().flat_map(|(place, file)| {
                    file.encoded.units().zip(labels.units[place].iter().copied())
                });
                units.extend(list(corpus, sample, parts, UNIT_RIVALS, seed));
            }
            (files, units)
        };
        let (files, units): (Vec<_>, Vec<_>) =
            corpus.samples.par_iter().enumerate().map(of_sample).unzip();
        TrainingLists {
            files: files.into_iter().flatten().collect(),
            units: units.into_iter().flatten().collect(),
        }
    }

    pub(super) fn word_models(
        &self,
        corpus: &Corpus,
        unseen: Folds,
        without: &[Feature],
    ) -> Result<WordModels> {
        let penalty = |(word, is_known): (&Word, bool)| {
            let is_off = !is_known || without.iter().any(|feature| feature.has_words(word.kind()));
            match word.kind() {
                _ if is_off => f32::INFINITY,
                WordKind::Name => NAME_PENALTY,
                _ => WORD_PENALTY,
            }
        };
        let words = corpus.words.iter().zip(corpus.known_words(unseen)).map(penalty);
        let code = catalogue()[..CODE_SIGNALS]
            .iter()
            .map(|&(_, group)| Feature::penalty(without, group, CODE_PENALTY));
        let penalties: Vec<_> = words.chain(code).collect();
        // Enough files to know the ordinary word score, with each project counting alike.
        let samples = corpus.samples_without(unseen);
        let files =
            samples.flat_map(|sample| sample.files.iter().step_by(sample.files.len() / 20 + 1));
        let ordinary_files = files.clone().map(|file| file.encoded.file());
        let ordinary_units = files.flat_map(|file| file.encoded.units().take(20));
        let (file, unit) = rayon::join(
            || word_model(&self.files, unseen, &penalties, ordinary_files),
            || word_model(&self.units, unseen, &penalties, ordinary_units),
        );
        Ok(WordModels { file: file?, unit: unit? })
    }
}

fn list<'r>(
    corpus: &Corpus,
    sample: &Sample,
    rows: impl Iterator<Item = (FeatureVector<'r>, f32)>,
    rivals: f32,
    seed: u64,
) -> Option<List> {
    // Large code is what fixed code must be told from.
    let picks: Vec<_> =
        rows.map(|(row, label)| Pick { item: row, label, appeal: row.size() }).collect();
    let fixed = total_fixed(&picks)?;
    // A shift that a whole list shares changes no loss; this one lets the optimiser finish sooner.
    let mut centre = [0.0; CODE_SIGNALS];
    for pick in picks.iter().filter(|pick| pick.label > 0.0) {
        centre
            .iter_mut()
            .zip(pick.item.code)
            .for_each(|(mean, value)| *mean += value * pick.label / fixed);
    }
    let mut list = List::new(sample.fold, fixed, corpus.projects[sample.project].snapshots);
    for (Pick { item: row, label, .. }, stands_for) in
        thin(picks, rivals * fixed.sqrt().clamp(0.5, 6.0), seed)
    {
        let code = (corpus.words.len() as u32..)
            .zip(row.code.iter().zip(centre).map(|(value, mean)| value - mean));
        list.push(row.words.iter().chain(row.path).copied().chain(code), label, stands_for);
    }
    Some(list)
}

/// Its bias makes the mean word score of the `ordinary` rows zero.
fn word_model<'r>(
    lists: &[List],
    unseen: Folds,
    penalties: &[f32],
    ordinary: impl Iterator<Item = FeatureVector<'r>>,
) -> Result<WordModel> {
    let mut words = fit::rank(lists, unseen, penalties)?;
    let mut code = Signals::default();
    code.0[..CODE_SIGNALS].copy_from_slice(&words.split_off(words.len() - CODE_SIGNALS));
    let word_model = WordModel { words, code, bias: 0.0 };
    let word_scores: Vec<_> = ordinary.map(|row| word_model.score(row)).collect();
    Ok(WordModel {
        bias: -word_scores.iter().sum::<f32>() / word_scores.len().max(1) as f32,
        ..word_model
    })
}
