//! Trains the kind of model that is bundled, and measures it out of fold.
//!
//! `corpus` encodes a data set and deals it into `folds`. `word_models` weigh a file's own words and
//! counts; `combiners` weigh their scores with the project's averages, history and context, and
//! `trees` correct that sum; `cwe_classifier` names the likely weaknesses. `validate` and
//! `cwe_accuracy` measure them.

mod combiners;
mod corpus;
mod cwe_accuracy;
mod cwe_classifier;
mod estimate;
mod families;
mod feature;
mod fit;
mod sample;
mod trees;
mod validate;
mod word_models;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use combiners::Combiners;
use corpus::Corpus;
pub(crate) use cwe_accuracy::{Accuracy, Guesses};
use cwe_classifier::{Basis, Fixes};
pub(crate) use estimate::{Estimate, Estimates};
pub(crate) use families::read_families;
use feature::Feature;
use rayon::prelude::*;
use sample::Sample;
pub(crate) use validate::{Rankings, TierShare, Validation};
use word_models::TrainingLists;

use super::change::ChangeTrainer;
use super::folds::{FOLDS, Folds};
use crate::scoring::model::ranker::{Ranker, WordModel, WordModels};
use crate::scoring::model::{Family, Model, TrainingProject};
use crate::support::cache::Cache;
use crate::support::output;

pub(crate) struct Trainer<'t> {
    corpus: Corpus,
    lists: TrainingLists,
    families: Vec<Family>,
    seed: u64,
    /// Keeps each finished fit, so that a run that was stopped goes on where it was.
    cache: &'t Cache,
}

/// Word models, by the folds that they did not see.
type WordModelsByFolds = BTreeMap<Folds, WordModels>;

impl<'t> Trainer<'t> {
    pub(crate) fn new(
        dataset: &Path,
        families: Vec<Family>,
        seed: u64,
        cache: &'t Cache,
    ) -> Result<Self> {
        let corpus = Corpus::load(dataset)?;
        if !corpus.left_out.is_empty() {
            output::notice(format!(
                "left out, as they share code with two folds: {}",
                corpus.left_out.join(", ")
            ));
        }
        Ok(Trainer { lists: TrainingLists::of(&corpus, seed), corpus, families, seed, cache })
    }

    /// The model of all the data.
    pub(crate) fn model(&self, changes: Option<&ChangeTrainer>) -> Result<Model> {
        self.model_without(Folds::default(), &self.fitted(&[Folds::default()], &[])?, changes)
    }

    /// For each fold, the model that saw none of it.
    pub(crate) fn fold_models(&self, changes: Option<&ChangeTrainer>) -> Result<Vec<Model>> {
        let each = each_fold();
        let fitted = self.fitted(&each, &[])?;
        each.iter().map(|&unseen| self.model_without(unseen, &fitted, changes)).collect()
    }

    /// The word models that models without these folds need, for themselves and their combiners.
    fn fitted(&self, models: &[Folds], without: &[Feature]) -> Result<WordModelsByFolds> {
        let inner = models.iter().flat_map(|unseen| (0..FOLDS).map(|fold| unseen.and(fold)));
        let wanted: BTreeSet<_> = inner.chain(models.iter().copied()).collect();
        let without: Vec<_> =
            without.iter().copied().filter(|feature| feature.is_in_word_models()).collect();
        let progress = output::progress("fitting", wanted.len());
        let fit = |unseen: Folds| {
            let key =
                ["word models", &self.corpus.id, &format!("{} {unseen:?} {without:?}", self.seed)];
            let word_models =
                self.cache.memo(&key, || self.lists.word_models(&self.corpus, unseen, &without))?;
            progress.inc(1);
            Ok((unseen, word_models))
        };
        wanted.into_par_iter().map(fit).collect()
    }

    fn combiners(
        &self,
        unseen: Folds,
        fitted: &WordModelsByFolds,
        without: &[Feature],
    ) -> Result<Combiners> {
        combiners::fit(&self.corpus, unseen, |fold| &fitted[&unseen.and(fold)], without, self.seed)
    }

    fn model_without(
        &self,
        unseen: Folds,
        fitted: &WordModelsByFolds,
        changes: Option<&ChangeTrainer>,
    ) -> Result<Model> {
        let corpus = &self.corpus;
        let Combiners { usual, code_only, with_history } = self.combiners(unseen, fitted, &[])?;
        let family_of = |advisory: &_| families::family_of(&self.families, advisory);
        let cases =
            cwe_classifier::cases(corpus, corpus.samples_without(unseen), &family_of, Fixes::Near);
        let mut cwe_classifier =
            cwe_classifier::fit(corpus, unseen, &self.families, &cases, &Basis::ALL)?;

        // The model keeps only the words that its own folds gave it.
        let is_known = corpus.known_words(unseen);
        let known_ids: Vec<_> = (0..is_known.len()).filter(|&id| is_known[id]).collect();
        let keep = |all: &[f32]| known_ids.iter().map(|&id| all[id]).collect();
        let narrow = |word_model: &WordModel| WordModel {
            words: keep(&word_model.words),
            ..word_model.clone()
        };
        cwe_classifier
            .words
            .iter_mut()
            .for_each(|id| *id = known_ids.partition_point(|&known| known < *id as usize) as u32);
        let ranker = Ranker {
            words: known_ids.iter().map(|&id| corpus.words[id]).collect(),
            word_models: WordModels {
                file: narrow(&fitted[&unseen].file),
                unit: narrow(&fitted[&unseen].unit),
            },
            averages: usual,
            code_only,
            with_history,
            cwe_classifier,
            ..Ranker::default()
        };
        let change_model = changes.map(|changes| changes.model_without(unseen));
        Ok(Model::of_ranker(ranker, change_model, self.projects_without(unseen)))
    }

    fn projects_without(&self, unseen: Folds) -> Vec<TrainingProject> {
        let samples: Vec<_> = self.corpus.samples_without(unseen).collect();
        let project = |samples: &[&Sample]| TrainingProject {
            repo: self.corpus.projects[samples[0].project].repo.clone(),
            commits: samples.iter().map(|sample| sample.commit.clone()).collect(),
        };
        samples.chunk_by(|a, b| a.project == b.project).map(project).collect()
    }

    /// Each repository, with its fold.
    pub(crate) fn projects(&self) -> Vec<(&str, u8)> {
        self.corpus.projects.iter().map(|project| (&*project.repo, project.fold)).collect()
    }

    /// A row for each snapshot: its repository, its commit and its fold.
    pub(crate) fn snapshots(&self) -> impl Iterator<Item = (&str, &str, u8)> {
        let repo = |sample: &Sample| self.corpus.projects[sample.project].repo.as_str();
        self.corpus
            .samples
            .iter()
            .map(move |sample| (repo(sample), sample.commit.as_str(), sample.fold))
    }
}

fn each_fold() -> Vec<Folds> {
    (0..FOLDS).map(|fold| Folds::default().and(fold)).collect()
}
