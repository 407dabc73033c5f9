//! Adds and deletes a work tree's records. Each change checks all it was given before it writes,
//! and returns what it did, in lines that are not yet escaped.

use anyhow::Result;

use super::record::FOLDER;
use super::{Code, Place, Record, Reviews, State, Subject, fingerprint};
use crate::error::hinted;
use crate::source::Target;
use crate::wording::counted;

pub(crate) struct Ledger<'l> {
    pub(crate) target: &'l Target,
    pub(crate) files: Vec<Code<'l>>,
    pub(crate) reviews: Reviews,
}

/// Who reviewed, when and why.
pub(crate) struct Signature {
    pub(crate) by: String,
    pub(crate) date: String,
    pub(crate) note: String,
}

impl Ledger<'_> {
    /// There is one subject for each of the target's asked paths.
    pub(crate) fn add(&self, subjects: &[Subject], signature: &Signature) -> Result<Vec<String>> {
        let mut records = Vec::new();
        for (subject, path) in subjects.iter().zip(&self.target.asked) {
            let places = subject.places(&self.files, self.file(path)?)?;
            records.extend(places.into_iter().map(|place| self.record(place, signature)));
        }
        records.iter().try_for_each(|record| record.save(&self.target.root))?;
        let done = records.iter().map(|record| format!("reviewed {}", record.label()));
        Ok(done.chain([format!("Commit {FOLDER} to keep and share this.")]).collect())
    }

    /// Naming a file takes the records of its functions too.
    pub(crate) fn remove(&self, subjects: &[Subject]) -> Result<Vec<String>> {
        let mut doomed = Vec::new();
        for (subject, path) in subjects.iter().zip(&self.target.asked) {
            let file = self.file(path)?;
            let places = subject.places(&self.files, file)?;
            let is_whole = places == [Place { file, unit: None }];
            let is_named = |(record, state): &&(Record, State)| match state.place() {
                Some(place) => is_whole && place.file == file || places.contains(&place),
                None => {
                    let has_its_name = |&it: &Place| it.function(&self.files) == record.function;
                    record.path == *path && (is_whole || places.iter().any(has_its_name))
                }
            };
            let named: Vec<_> = self.reviews.records.iter().filter(is_named).collect();
            if named.is_empty() {
                let hint = "`riskrank review status --format markdown` lists the records";
                return Err(hinted(format!("no review record is for that code in {path}"), hint));
            }
            doomed.extend(named.into_iter().map(|(record, _)| record));
        }
        self.delete(doomed)
    }

    pub(crate) fn prune(&self) -> Result<Vec<String>> {
        let asked = self.reviews.clone().under(&self.target.asked, &self.files);
        let spent = asked.records.iter().filter(|(_, state)| state.is_spent());
        self.delete(spent.map(|(record, _)| record).collect())
    }

    fn delete(&self, mut records: Vec<&Record>) -> Result<Vec<String>> {
        records.sort_by_key(|record| &record.id);
        records.dedup_by_key(|record| &record.id);
        records.iter().try_for_each(|record| record.delete(&self.target.root))?;
        let done = records.iter().map(|record| format!("removed {}", record.label()));
        Ok(done.chain([format!("Deleted {}.", counted(records.len(), "record"))]).collect())
    }

    fn file(&self, path: &str) -> Result<usize> {
        self.files.iter().position(|&(known, _)| known == path).ok_or_else(|| {
            let path = if path.is_empty() { "." } else { path };
            let hint = "name each file as `riskrank scan` lists it";
            hinted(format!("'{path}' is not a source file that riskrank can read"), hint)
        })
    }

    /// A record for the code as it is now. It renews those that lapsed there.
    fn record(&self, place: Place, signature: &Signature) -> Record {
        let (path, facts) = self.files[place.file];
        let function = place.function(&self.files);
        let renewed = self.reviews.records.iter().filter(|(old, state)| {
            state.is_spent() && old.path == path && (function.is_none() || old.function == function)
        });
        Record {
            id: String::new(),
            path: path.into(),
            renews: renewed.map(|(old, _)| old.id.clone()).collect(),
            function,
            fingerprint: match place.unit {
                Some(unit) => fingerprint::of_unit(&facts.units[unit]),
                None => fingerprint::of_file(facts),
            },
            by: signature.by.clone(),
            date: signature.date.clone(),
            note: signature.note.clone(),
        }
    }
}
