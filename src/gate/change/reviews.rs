//! The reviews that a change makes lapse. They are worth a mention, and alter no verdict.

use anyhow::Result;
use foldhash::HashSet;

use super::ChangeLoader;
use crate::analysis::project::load::load;
use crate::audit::review::{
    Code, Record, Reviews, reviews_in, {self},
};
use crate::code::lang::FileFacts;
use crate::code::source::Tree;
use crate::gate::verdict::Change;

impl ChangeLoader<'_> {
    /// Records come from the base, so that a change cannot hide a lapse by deleting one.
    pub(crate) fn lapsing(&self, [base, head]: [&Tree; 2], change: &Change) -> Result<Vec<Record>> {
        let old =
            change.files.iter().filter_map(|file| file.before.as_ref()).chain(&change.deleted);
        let mut before: Vec<_> = old.map(|it| Code::new(&it.path, &it.facts)).collect();
        let mut after: Vec<_> =
            change.files.iter().map(|it| Code::new(&it.path, &it.facts)).collect();
        if before.is_empty() {
            return Ok(Vec::new());
        }
        let records = review::matching(reviews_in(base)?, &before);

        // Only the file that a record names can tell code that moved from code that was copied.
        let mut known: HashSet<_> = before.iter().map(|code| code.path).collect();
        let homes = records.iter().filter_map(|record| base.entry(&record.path));
        let homes = homes.filter(|entry| known.insert(&entry.path));
        let homes: Vec<_> =
            homes.filter_map(|it| Some((it, base.language_of(it)?.ok()?))).collect();
        let facts = load::<FileFacts>(base, &homes, self.cache);
        for ((entry, _), facts) in homes.iter().zip(&facts) {
            let unchanged = facts.iter().map(|facts| Code::new(&entry.path, facts));
            before.extend(unchanged.clone());
            after.extend(unchanged);
        }

        let was = Reviews::trace(records, &before, base).under(&self.selection.paths, &before);
        let held = was.records.into_iter().filter(|(_, state)| state.place().is_some());
        let is = Reviews::trace(held.map(|(record, _)| record).collect(), &after, head);
        Ok(is.records.into_iter().filter(|(_, state)| state.is_spent()).map(|(it, _)| it).collect())
    }
}
