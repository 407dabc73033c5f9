//! What both kinds of tree need of a column: the order of its values.

use crate::learn::table::data::numbered;

pub(super) struct Ranks {
    /// The distinct values, ascending.
    pub(super) values: Vec<f64>,
    /// Each row's place in `values`.
    pub(super) of_row: Vec<u32>,
}

impl Ranks {
    pub(super) fn of(column: &[f64]) -> Self {
        // Metrics repeat a lot, so only the distinct values are sorted.
        let numbers = numbered(column.iter().map(|value| value.to_bits()));
        let mut distinct = Vec::new();
        for (&number, &value) in numbers.iter().zip(column) {
            if number == distinct.len() {
                distinct.push((value, number));
            }
        }
        distinct.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut rank_of = vec![0; distinct.len()];
        (0..).zip(&distinct).for_each(|(rank, &(_, number))| rank_of[number] = rank);
        Self {
            values: distinct.iter().map(|&(value, _)| value).collect(),
            of_row: numbers.iter().map(|&number| rank_of[number]).collect(),
        }
    }

    /// A threshold that the value of rank `below` meets and that of `above` exceeds.
    pub(super) fn between(&self, below: u32, above: u32) -> f64 {
        let (below, above) = (self.values[below as usize], self.values[above as usize]);
        below.midpoint(above).min(above.next_down())
    }
}

/// Moves the items that go left to the front, without a branch to mispredict, and counts them.
pub(super) fn partition<T>(items: &mut [T], goes_left: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    for at in 0..items.len() {
        let left = goes_left(&items[at]);
        items.swap(count, at);
        count += usize::from(left);
    }
    count
}
