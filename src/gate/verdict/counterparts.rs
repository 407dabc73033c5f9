//! Pairs the facts of the base with those of the head, so that each accounts for one other.

use std::hash::Hash;

use foldhash::HashMap;

/// A fact is compared with at most this many that share its key.
const MAX_CANDIDATES: usize = 256;

pub(super) struct Counterparts<'f, T> {
    /// Those of the base and of the head that have none so far, in their order.
    pub(super) lone: [Vec<&'f T>; 2],
    pub(super) pairs: Vec<[&'f T; 2]>,
}

impl<'f, T> Counterparts<'f, T> {
    pub(super) fn of(sides: [&'f [T]; 2]) -> Self {
        Counterparts { lone: sides.map(|it| it.iter().collect()), pairs: Vec::new() }
    }

    /// Pairs the facts that have one key. `key` is told the side: 0 for the base, 1 for the head.
    pub(super) fn pair<K: Eq + Hash>(&mut self, key: impl Fn(usize, &'f T) -> Option<K>) {
        self.pair_if(key, |_, _| true);
    }

    /// The same, where `fits` holds for the base's fact and the head's.
    pub(super) fn pair_if<K: Eq + Hash>(
        &mut self,
        key: impl Fn(usize, &'f T) -> Option<K>,
        fits: impl Fn(&'f T, &'f T) -> bool,
    ) {
        let [olds, news] = &mut self.lone;
        let mut by_key: HashMap<K, Vec<usize>> = HashMap::default();
        for (place, key) in
            olds.iter().enumerate().rev().filter_map(|(place, it)| Some((place, key(0, it)?)))
        {
            by_key.entry(key).or_default().push(place);
        }
        let mut is_free = vec![true; olds.len()];
        news.retain(|&new| {
            let twin = key(1, new).and_then(|key| {
                let candidates = by_key.get_mut(&key)?;
                let mut first = candidates.iter().rev().take(MAX_CANDIDATES);
                let from_end = first.position(|&old| fits(olds[old], new))?;
                Some(candidates.remove(candidates.len() - 1 - from_end))
            });
            self.pairs.extend(twin.map(|old| [olds[old], new]));
            twin.map(|old| is_free[old] = false).is_none()
        });
        let mut is_free = is_free.into_iter();
        olds.retain(|_| is_free.next() == Some(true));
    }
}
