//! The kind of model that is bundled: two word models, and a combiner for each of two cases.
//! A risk is exactly the sum of its reasons.

mod baseline;
mod citations;
mod cwe;
mod reading;
mod reasons;
mod scorer;
pub(crate) mod trees;
mod words;

use std::sync::OnceLock;

pub(super) use baseline::RankingScorer;
pub(crate) use baseline::{Summariser, Summary};
pub(crate) use cwe::CweClassifier;
pub(crate) use reading::{Purpose, Reading};
use serde::{Deserialize, Serialize};
use trees::Trees;
pub(crate) use words::{WordModel, WordModels};

use super::{LARGEST_WEIGHT, Scale};
use crate::analysis::metrics::Level;
use crate::code::lang::{FileFacts, Word};
use crate::scoring::features::{Averages, Signals, Vocabulary, WordScores};

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Ranker {
    pub(crate) words: Vec<Word>,
    pub(crate) word_models: WordModels,
    /// What a project's averages usually are.
    pub(crate) averages: Averages,
    pub(crate) code_only: Combiner,
    pub(crate) with_history: Combiner,
    pub(crate) cwe_classifier: CweClassifier,
    #[serde(skip)]
    pub(crate) vocabulary: OnceLock<Vocabulary>,
}

/// The second step, which weighs signals. A risk is the log of how much likelier a fix is than in an average file.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Combiner {
    /// For files and classes.
    pub(crate) file: Signals,
    pub(crate) unit: Signals,
    /// For each level.
    pub(crate) scales: [Scale; 3],
    /// They add to `file`. A model's file stores them last, since its first versions had none.
    #[serde(skip)]
    pub(crate) trees: Trees,
}

impl Combiner {
    pub(crate) fn file_risk(&self, signals: &Signals) -> f32 {
        let mut risk = self.file.dot(signals);
        self.trees.walk(signals, |_, step| risk += step);
        risk
    }

    pub(crate) fn score(&self, level: Level, risk: f32) -> f64 {
        self.scales[level as usize].score(risk)
    }
}

impl Ranker {
    pub(crate) fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| Vocabulary::new(&self.words))
    }

    fn score(&self, path: &str, facts: &FileFacts) -> WordScores {
        self.word_models.score(&self.vocabulary().encode(path, facts))
    }

    /// Whether scoring can index it without going out of bounds, and every risk will be a number.
    pub(super) fn is_consistent(&self) -> bool {
        let lists = [&self.word_models.file.words, &self.word_models.unit.words];
        lists.iter().all(|list| list.len() == self.words.len())
            && self.cwe_classifier.is_consistent()
            && self.with_history.trees.is_consistent()
            && self.numbers().all(|run| run.iter().all(|number| number.abs() <= LARGEST_WEIGHT))
    }

    fn numbers(&self) -> impl Iterator<Item = &[f32]> {
        let word_models = [&self.word_models.file, &self.word_models.unit].into_iter();
        let combiners = [&self.code_only, &self.with_history].into_iter();
        let signals = combiners.flat_map(|it| [&it.file, &it.unit]).chain(self.averages.signals());
        word_models
            .flat_map(|it| [&it.words[..], &it.code.0, std::slice::from_ref(&it.bias)])
            .chain(signals.map(|it| &it.0[..]))
            .chain([&self.cwe_classifier.weights[..]])
    }
}
