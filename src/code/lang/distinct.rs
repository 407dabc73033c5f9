//! Counts the distinct items of many sets, without clearing a table for each.

#[derive(Default)]
pub(crate) struct Distinct {
    /// For each item, the number of the last set that held it.
    last_set: Vec<u32>,
    sets: u32,
}

impl Distinct {
    /// Items are numbers below `limit`.
    pub(crate) fn count(&mut self, limit: usize, items: impl Iterator<Item = u32>) -> u32 {
        self.sets += 1;
        self.last_set.resize(limit, 0);
        let is_new = |&item: &u32| {
            std::mem::replace(&mut self.last_set[item as usize], self.sets) != self.sets
        };
        items.filter(is_new).count() as u32
    }
}
