//! The short names of results. Dismissals store them, so what goes into one must not change.

use std::fmt;
use std::str::FromStr;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What an id names.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Eq,
    Hash,
    Ord,
    PartialEq,
    PartialOrd,
    VariantArray,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Sort {
    #[default]
    Flow,
    Route,
    Alert,
    Defence,
    Setting,
    Risk,
    Unchecked,
    Config,
}

#[derive(
    Clone, Copy, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize,
)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Id {
    pub(crate) sort: Sort,
    hash: u32,
}

/// Gives out ids. Results that are alike in all that counts are numbered in the order of asking.
#[derive(Default)]
pub(crate) struct Ids(HashMap<u64, u64>);

impl Ids {
    pub(crate) fn next(&mut self, sort: Sort, words: &[&str], anchors: &[u64]) -> Id {
        let of_words = words.iter().fold(0, |all, word| xxh3_64_with_seed(word.as_bytes(), all));
        let add = |all, number: &u64| xxh3_64_with_seed(&number.to_le_bytes(), all);
        let alike = anchors.iter().fold(of_words, add);
        let count = self.0.entry(alike).or_default();
        *count += 1;
        Id { sort, hash: add(alike, count) as u32 }
    }
}

/// The last digit checks the others, since a dismissal cannot always look its result up.
impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let check = (0..8).fold(1, |sum, digit| sum + (self.hash >> (4 * digit) & 15)) % 16;
        write!(formatter, "{}-{:08x}{check:x}", <&str>::from(self.sort), self.hash)
    }
}

impl FromStr for Id {
    type Err = String;

    fn from_str(text: &str) -> Result<Id, String> {
        let written = text.trim().to_lowercase();
        let read = || {
            let (sort, digits) = written.split_once('-')?;
            let sort = *Sort::VARIANTS.iter().find(|&&it| <&str>::from(it) == sort)?;
            let id = Id { sort, hash: u32::from_str_radix(digits.get(..8)?, 16).ok()? };
            (id.to_string() == written).then_some(id)
        };
        read().ok_or_else(|| format!("'{text}' is not the id of a result; copy it from the report"))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> String {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Id, String> {
        text.parse()
    }
}

#[test]
fn alike_results_get_different_ids_and_a_slip_of_one_digit_is_refused() {
    let mut ids = Ids::default();
    let [first, second] = [(); 2].map(|()| ids.next(Sort::Risk, &["a"], &[1]));
    assert_ne!(first, second);
    let text = first.to_string();
    assert_eq!(text.to_uppercase().parse(), Ok(first));
    for place in "risk-".len()..text.len() {
        let other = if &text[place..=place] == "0" { "1" } else { "0" };
        assert!([&text[..place], other, &text[place + 1..]].concat().parse::<Id>().is_err());
    }
}
