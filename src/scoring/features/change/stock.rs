//! A multiset.

use std::hash::Hash;

use foldhash::HashMap;

/// Items that can each be taken as often as they were given.
#[derive(Clone)]
pub(super) struct Stock<T>(HashMap<T, usize>);

impl<T: Eq + Hash> Stock<T> {
    pub(super) fn of(items: impl IntoIterator<Item = T>) -> Self {
        Stock::counted(items.into_iter().map(|item| (item, 1)))
    }

    pub(super) fn counted(items: impl Iterator<Item = (T, usize)>) -> Self {
        let mut counts = HashMap::default();
        items.for_each(|(item, count)| *counts.entry(item).or_default() += count);
        Stock(counts)
    }

    pub(super) fn take(&mut self, item: &T) -> bool {
        self.0.get_mut(item).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }

    /// The share of all their items that have a twin in the other.
    pub(super) fn likeness(&self, other: &Self) -> f32 {
        let twins = self.0.iter().filter_map(|(item, count)| Some(other.0.get(item)?.min(count)));
        let all: usize = self.0.values().chain(other.0.values()).sum();
        (2 * twins.sum::<usize>()) as f32 / all.max(1) as f32
    }
}
