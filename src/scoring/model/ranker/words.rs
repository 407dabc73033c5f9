//! The first step of a ranking model: linear weights on the words and counts of a file or a unit.

use serde::{Deserialize, Serialize};

use crate::scoring::features::{Encoded, FeatureVector, Signals, UnitScore, WordScores};

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct WordModel {
    /// One for each word of the vocabulary.
    pub(crate) words: Vec<f32>,
    /// Only the code signals have weights.
    pub(crate) code: Signals,
    pub(crate) bias: f32,
}

impl WordModel {
    pub(crate) fn score(&self, row: FeatureVector) -> f32 {
        let code: f32 =
            row.code.iter().zip(&self.code.0).map(|(value, weight)| value * weight).sum();
        let words =
            row.words.iter().chain(row.path).map(|&(id, value)| self.words[id as usize] * value);
        self.bias + code + words.sum::<f32>()
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct WordModels {
    pub(crate) file: WordModel,
    pub(crate) unit: WordModel,
}

impl WordModels {
    pub(crate) fn score(&self, encoded: &Encoded) -> WordScores {
        let units = encoded.units().map(|row| UnitScore::new(self.unit.score(row), row.code));
        WordScores::new(*encoded.file().code, self.file.score(encoded.file()), units.collect())
    }
}
