//! Trains the kind of model that is bundled, and measures it out of fold.
//!
//! `corpus` encodes a data set and deals it into `folds`. `readers` weigh a file's own words and
//! counts; `judges` weigh those readings with the project's averages and history; `guesser` names
//! the likely weaknesses. `validate` and `guesses` measure them.

mod corpus;
mod estimate;
mod families;
mod feature;
mod fit;
mod folds;
mod guesser;
mod guesses;
mod judges;
mod minimise;
mod readers;
mod sample;
mod validate;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::cache::Cache;
use crate::model::ranker::{Family, Ranker, Reader, Readers};
use crate::model::{Kind, Model, TrainingProject};
use crate::output;
use corpus::Corpus;
pub(crate) use estimate::{Estimate, Estimates};
pub(crate) use families::read_families;
use feature::Feature;
use folds::{FOLDS, Folds};
use guesser::{Basis, Fixes};
pub(crate) use guesses::Guesses;
use judges::Judges;
use readers::Lessons;
use sample::Sample;
pub(crate) use validate::{TierShare, Validation};

pub(crate) struct Trainer<'t> {
    corpus: Corpus,
    lessons: Lessons,
    families: Vec<Family>,
    seed: u64,
    /// Keeps each finished fit, so that a run that was stopped goes on where it was.
    cache: &'t Cache,
}

/// Readers, by the folds that they did not see.
type Shelf = BTreeMap<Folds, Readers>;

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
        Ok(Trainer { lessons: Lessons::of(&corpus, seed), corpus, families, seed, cache })
    }

    /// The model of all the data.
    pub(crate) fn model(&self) -> Result<Model> {
        self.model_without(Folds::default(), &self.shelf(&[Folds::default()], &[])?)
    }

    /// For each fold, the model that saw none of it.
    pub(crate) fn fold_models(&self) -> Result<Vec<Model>> {
        let each = each_fold();
        let shelf = self.shelf(&each, &[])?;
        each.iter().map(|&unseen| self.model_without(unseen, &shelf)).collect()
    }

    /// The readers that models without these folds need: their own, and those for their judges.
    fn shelf(&self, models: &[Folds], without: &[Feature]) -> Result<Shelf> {
        let inner = models.iter().flat_map(|unseen| (0..FOLDS).map(|fold| unseen.and(fold)));
        let wanted: BTreeSet<_> = inner.chain(models.iter().copied()).collect();
        let without: Vec<_> = without.iter().copied().filter(|feature| feature.is_read()).collect();
        let progress = output::progress("fitting", wanted.len());
        let fit = |unseen: Folds| {
            let key =
                ["readers", &self.corpus.id, &format!("{} {unseen:?} {without:?}", self.seed)];
            let readers =
                self.cache.memo(&key, || self.lessons.readers(&self.corpus, unseen, &without))?;
            progress.inc(1);
            Ok((unseen, readers))
        };
        wanted.into_par_iter().map(fit).collect()
    }

    fn judges(&self, unseen: Folds, shelf: &Shelf, without: &[Feature]) -> Result<Judges> {
        judges::fit(&self.corpus, unseen, |fold| &shelf[&unseen.and(fold)], without, self.seed)
    }

    fn model_without(&self, unseen: Folds, shelf: &Shelf) -> Result<Model> {
        let corpus = &self.corpus;
        let Judges { usual, code_only, with_history } = self.judges(unseen, shelf, &[])?;
        let family_of = |advisory: &_| families::family_of(&self.families, advisory);
        let cases = guesser::cases(corpus, corpus.samples_without(unseen), &family_of, Fixes::Near);
        let mut guesser =
            guesser::fit(corpus, unseen, &self.families, &cases, &[Basis::Code, Basis::History])?;

        // The model keeps only the words that its own folds gave it.
        let is_known = corpus.known_words(unseen);
        let known_ids: Vec<_> = (0..is_known.len()).filter(|&id| is_known[id]).collect();
        let keep = |all: &[f32]| known_ids.iter().map(|&id| all[id]).collect();
        let narrow = |reader: &Reader| Reader { words: keep(&reader.words), ..reader.clone() };
        guesser
            .words
            .iter_mut()
            .for_each(|id| *id = known_ids.partition_point(|&known| known < *id as usize) as u32);
        let ranker = Ranker {
            words: known_ids.iter().map(|&id| corpus.words[id]).collect(),
            readers: Readers {
                file: narrow(&shelf[&unseen].file),
                unit: narrow(&shelf[&unseen].unit),
            },
            averages: usual,
            code_only,
            with_history,
            guesser,
            ..Ranker::default()
        };
        Ok(Model {
            id: String::new(),
            trained_on: self.projects_without(unseen),
            kind: Kind::Ranker(Box::new(ranker)),
        })
    }

    fn projects_without(&self, unseen: Folds) -> Vec<TrainingProject> {
        let samples: Vec<_> = self.corpus.samples_without(unseen).collect();
        let project = |samples: &[&Sample]| TrainingProject {
            repo: self.corpus.projects[samples[0].project].repo.clone(),
            commits: samples.iter().map(|sample| sample.commit.clone()).collect(),
        };
        samples.chunk_by(|a, b| a.project == b.project).map(project).collect()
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
