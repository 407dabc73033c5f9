//! Numbers text that repeats, so that the page holds it once.

use foldhash::HashMap;
use serde::{Serialize, Serializer};

/// It is written as a list, in the order of the numbers.
#[derive(Default)]
pub(super) struct Texts {
    numbers: HashMap<String, usize>,
    in_order: Vec<String>,
}

impl Texts {
    pub(super) fn number(&mut self, text: &str) -> usize {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            self.numbers.insert(text.into(), self.in_order.len());
            self.in_order.push(text.into());
            self.in_order.len() - 1
        })
    }
}

impl Serialize for Texts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.in_order.serialize(serializer)
    }
}
