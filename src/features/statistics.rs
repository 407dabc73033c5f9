//! What is usual in a project, for each of its languages. A small project has too few files to
//! say, so each figure leans on the training set's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::encode::{Vocabulary, path_words};
use super::signals::Signals;
use crate::lang::{self, FileFacts};

/// The training set's figures weigh as much as this many of the project's files.
const PRIOR_FILES: f32 = 20.0;

/// TypeScript and JavaScript files mix freely, and count as one language.
pub(super) fn family_of(path: &str) -> &'static str {
    lang::language_of(path).map_or("", |language| language.family)
}

/// How rare each word of the vocabulary is among a project's files.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Frequencies {
    by_language: BTreeMap<String, Vec<f32>>,
    /// For a language that the project has no file in.
    usual: Vec<f32>,
}

impl Frequencies {
    /// `prior` has each word's usual share of a project's files.
    pub(crate) fn of<'f>(
        files: impl Iterator<Item = (&'f str, &'f FileFacts)>,
        vocabulary: &Vocabulary,
        prior: &[f32],
    ) -> Frequencies {
        let mut counts: BTreeMap<&str, (u32, Vec<u32>)> = BTreeMap::new();
        for (path, facts) in files {
            let (total, holders) =
                counts.entry(family_of(path)).or_insert_with(|| (0, vec![0; vocabulary.len()]));
            *total += 1;
            let words = facts.words.iter().map(|&(word, _)| word).chain(path_words(path));
            words.filter_map(|word| vocabulary.id(word)).for_each(|id| holders[id as usize] += 1);
        }
        let rarity = |total: u32, holders: u32, prior: f32| {
            let share = (holders as f32 + PRIOR_FILES * prior) / (total as f32 + PRIOR_FILES);
            // Scaled so that a word in one file of twenty has a rarity of about 1.
            -libm::logf(share.max(1e-4)) / 3.0
        };
        let by_language = counts.into_iter().map(|(language, (total, holders))| {
            (
                language.into(),
                holders
                    .iter()
                    .zip(prior)
                    .map(|(&holders, &prior)| rarity(total, holders, prior))
                    .collect(),
            )
        });
        Frequencies {
            by_language: by_language.collect(),
            usual: prior.iter().map(|&prior| rarity(0, 0, prior)).collect(),
        }
    }

    pub(super) fn rarity(&self, path: &str) -> &[f32] {
        self.by_language.get(family_of(path)).unwrap_or(&self.usual)
    }
}

/// The mean of each signal over a project's files.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Averages(BTreeMap<String, Signals>);

impl Averages {
    pub(crate) fn of<'f>(
        files: impl Iterator<Item = (&'f str, Signals)>,
        prior: &Averages,
    ) -> Averages {
        let mut sums: BTreeMap<&str, (f32, Signals)> = BTreeMap::new();
        for (language, usual) in &prior.0 {
            let (count, sum) = sums.entry(language).or_default();
            *count = PRIOR_FILES;
            sum.add_scaled(usual, PRIOR_FILES);
        }
        for (path, signals) in files {
            let (count, sum) = sums.entry(family_of(path)).or_default();
            *count += 1.0;
            sum.add_scaled(&signals, 1.0);
        }
        Averages::from_sums(sums)
    }

    /// The mean of projects' averages, each project weighing the same.
    pub(crate) fn across<'a>(projects: impl Iterator<Item = &'a Averages>) -> Averages {
        let mut sums: BTreeMap<&str, (f32, Signals)> = BTreeMap::new();
        for (language, average) in projects.flat_map(|project| &project.0) {
            let (count, sum) = sums.entry(language).or_default();
            *count += 1.0;
            sum.add_scaled(average, 1.0);
        }
        Averages::from_sums(sums)
    }

    fn from_sums(sums: BTreeMap<&str, (f32, Signals)>) -> Averages {
        let mean = |(language, (count, sum)): (&str, (f32, Signals))| {
            let mut mean = Signals::default();
            mean.add_scaled(&sum, 1.0 / count);
            (language.to_owned(), mean)
        };
        Averages(sums.into_iter().map(mean).collect())
    }

    /// Makes a file's signals relative to the average of its language.
    pub(crate) fn centre(&self, path: &str, signals: &mut Signals) {
        if let Some(average) = self.0.get(family_of(path)) {
            signals.subtract_average(average);
        }
    }
}
