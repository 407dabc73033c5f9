//! The kind of model that is bundled: two readers of words, and a judge for each of two cases.
//! Every step is linear, so a risk is exactly the sum of its reasons.

mod assess;
mod reader;
mod reasons;
mod weakness;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::Scale;
use crate::features::{Averages, Reading, Signals, Vocabulary};
use crate::lang::{FileFacts, Word};
use crate::metrics::Level;
pub(crate) use assess::{Assessor, Summary};
pub(crate) use reader::{Reader, Readers};
pub(crate) use reasons::{Explainer, Reason};
pub(crate) use weakness::{Family, Guesser};

/// Far above any that training gives, and small enough that no product of weights overflows.
const LARGEST_WEIGHT: f32 = 1e6;

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Ranker {
    pub(crate) words: Vec<Word>,
    pub(crate) readers: Readers,
    /// What a project's averages usually are.
    pub(crate) averages: Averages,
    pub(crate) code_only: Judge,
    pub(crate) with_history: Judge,
    pub(crate) guesser: Guesser,
    #[serde(skip)]
    pub(crate) vocabulary: OnceLock<Vocabulary>,
}

/// Weighs signals. A risk is the log of how much likelier a fix is than in an average file.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Judge {
    /// For files and classes.
    pub(crate) file: Signals,
    pub(crate) unit: Signals,
    /// For each level.
    pub(crate) scales: [Scale; 3],
}

impl Judge {
    pub(crate) fn score(&self, level: Level, risk: f32) -> f64 {
        self.scales[level as usize].score(risk)
    }
}

impl Ranker {
    pub(crate) fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| Vocabulary::new(&self.words))
    }

    pub(crate) fn read(&self, path: &str, facts: &FileFacts) -> Reading {
        self.readers.read(&self.vocabulary().encode(path, facts))
    }

    /// Whether scoring can index it without going out of bounds, and every risk will be a number.
    pub(super) fn is_consistent(&self) -> bool {
        let lists = [&self.readers.file.words, &self.readers.unit.words];
        lists.iter().all(|list| list.len() == self.words.len())
            && self.guesser.is_consistent()
            && self.numbers().all(|run| run.iter().all(|number| number.abs() <= LARGEST_WEIGHT))
    }

    fn numbers(&self) -> impl Iterator<Item = &[f32]> {
        let readers = [&self.readers.file, &self.readers.unit].into_iter();
        let judges = [&self.code_only, &self.with_history].into_iter();
        let signals = judges.flat_map(|it| [&it.file, &it.unit]).chain(self.averages.signals());
        readers
            .flat_map(|it| [&it.words[..], &it.code.0, std::slice::from_ref(&it.bias)])
            .chain(signals.map(|it| &it.0[..]))
            .chain([&self.guesser.weights[..]])
    }
}
