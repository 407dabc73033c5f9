//! Pairs the files that a change deletes with those that it adds, by their words.

use rayon::prelude::*;

use crate::lang::{FileFacts, Word};
use crate::source::name_of;

/// The share of words from which two pieces of code are versions of each other.
pub(super) const ALIKE: f32 = 0.5;
/// With more pairs, only files of one name are compared. Their functions are still traced.
const MAX_PAIRS: usize = 250_000;

pub(super) struct WordSet(Vec<Word>);

impl WordSet {
    pub(super) fn of(words: impl Iterator<Item = Word>) -> WordSet {
        let mut words: Vec<_> = words.collect();
        words.sort_unstable();
        WordSet(words)
    }

    /// The share of all their words that both have.
    pub(super) fn likeness(&self, other: &WordSet) -> f32 {
        let mut others = other.0.iter().peekable();
        let is_shared = |word: &&Word| {
            while others.next_if(|other| other < word).is_some() {}
            others.next_if_eq(word).is_some()
        };
        let shared = self.0.iter().filter(is_shared).count();
        shared as f32 / (self.0.len() + other.0.len() - shared).max(1) as f32
    }
}

/// For each added file, the place of the deleted one that it continues.
pub(crate) fn renames<'f>(
    deleted: &[(&'f str, &'f FileFacts)],
    added: &[(&'f str, &'f FileFacts)],
) -> Vec<Option<usize>> {
    let prepare = |&(path, facts): &(&'f str, &FileFacts)| {
        (name_of(path), WordSet::of(facts.words.iter().map(|&(word, _)| word)))
    };
    let [old, new] = [deleted, added].map(|files| files.iter().map(prepare).collect::<Vec<_>>());
    let compares_all = old.len() * new.len() <= MAX_PAIRS;
    let candidates = |to: usize| {
        let (name, words) = &new[to];
        let pair = move |(from, (old_name, old_words)): (usize, &(&str, WordSet))| {
            let same_name = old_name == name;
            let likeness = (compares_all || same_name).then(|| words.likeness(old_words))?;
            (likeness >= ALIKE).then_some((likeness, same_name, from, to))
        };
        old.iter().enumerate().filter_map(pair)
    };
    let mut pairs: Vec<_> = (0..new.len()).into_par_iter().flat_map_iter(candidates).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));

    let (mut sources, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for (_, _, from, to) in pairs {
        if sources[to].is_none() && !is_taken[from] {
            (sources[to], is_taken[from]) = (Some(from), true);
        }
    }
    sources
}
