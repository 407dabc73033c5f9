//! The first step of a ranking model: linear weights on the words and counts of a file or a unit.

use serde::{Deserialize, Serialize};

use crate::features::{Encoded, Reading, Row, Signals, UnitReading};

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Reader {
    /// One for each word of the vocabulary.
    pub(crate) words: Vec<f32>,
    /// Only the code signals have weights.
    pub(crate) code: Signals,
    pub(crate) bias: f32,
}

impl Reader {
    pub(crate) fn read(&self, row: Row) -> f32 {
        let code: f32 =
            row.code.iter().zip(&self.code.0).map(|(value, weight)| value * weight).sum();
        let words =
            row.words.iter().chain(row.path).map(|&(id, value)| self.words[id as usize] * value);
        self.bias + code + words.sum::<f32>()
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Readers {
    pub(crate) file: Reader,
    pub(crate) unit: Reader,
}

impl Readers {
    pub(crate) fn read(&self, encoded: &Encoded) -> Reading {
        let units = encoded.units().map(|row| UnitReading::new(self.unit.read(row), row.code));
        Reading::new(*encoded.file().code, self.file.read(encoded.file()), units.collect())
    }
}
