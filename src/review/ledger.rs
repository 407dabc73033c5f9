//! Adds and deletes a work tree's records. Each change checks all it was given before it writes,
//! and returns what it did, in lines that are not yet escaped.

use std::path::Path;

use anyhow::Result;

use super::record::FOLDER;
use super::{Code, Place, Record, Reviews, State, Subject, fingerprint};
use crate::error::hinted;
use crate::lang;
use crate::source::{Asked, Skip, Skipped};
use crate::wording::counted;

pub(crate) struct Ledger<'l> {
    pub(crate) root: &'l Path,
    /// Sorted by path.
    pub(crate) files: Vec<Code<'l>>,
    pub(crate) skipped: &'l [Skipped],
    pub(crate) reviews: Reviews,
}

/// Who reviewed, when and why.
pub(crate) struct Signature {
    pub(crate) by: String,
    pub(crate) date: String,
    pub(crate) note: String,
}

impl Ledger<'_> {
    pub(crate) fn add(&self, subjects: &[Subject], signature: &Signature) -> Result<Vec<String>> {
        let mut records = Vec::new();
        for subject in subjects {
            let file = self.file(&subject.path).ok_or_else(|| self.why_not_read(&subject.path))?;
            let places = subject.places(&self.files, file)?;
            records.extend(places.into_iter().map(|place| self.record(place, signature)));
        }
        records.iter().try_for_each(|record| record.save(self.root))?;
        let done = records.iter().map(|record| format!("reviewed {}", record.label()));
        Ok(done.chain([format!("Commit {FOLDER} to keep and share this.")]).collect())
    }

    pub(crate) fn remove(&self, subjects: &[Subject]) -> Result<Vec<String>> {
        let named = subjects.iter().map(|subject| self.records_of(subject));
        self.delete(named.collect::<Result<Vec<_>>>()?.concat())
    }

    /// At least one. A file's include those of its functions. A record that has followed its code
    /// to another file goes by that file's name.
    fn records_of(&self, subject: &Subject) -> Result<Vec<&Record>> {
        let file = self.file(&subject.path);
        let lookup = file.map_or(Ok(Vec::new()), |file| subject.places(&self.files, file));
        let places = lookup.as_deref().unwrap_or_default();
        let is_named = |(record, state): &&(Record, State)| match state.place() {
            Some(place) if subject.is_whole_file() => Some(place.file) == file,
            Some(place) => places.contains(&place),
            None => {
                let has_its_name = |place: &Place| place.function(&self.files) == record.function;
                subject.names(record)
                    || record.path == subject.path && places.iter().any(has_its_name)
            }
        };
        let named = self.reviews.records.iter().filter(is_named);
        let named: Vec<_> = named.map(|(record, _)| record).collect();
        if named.is_empty() {
            lookup?;
            return Err(hinted(
                format!("no review record is for that code in '{}'", shown(&subject.path)),
                "`riskrank review status --format markdown` lists the records",
            ));
        }
        Ok(named)
    }

    pub(crate) fn prune(&self, paths: &[String]) -> Result<Vec<String>> {
        let asked = self.reviews.clone().under(&Asked::new(paths), &self.files);
        let spent = asked.records.iter().filter(|(_, state)| state.is_spent());
        self.delete(spent.map(|(record, _)| record).collect())
    }

    fn delete(&self, mut records: Vec<&Record>) -> Result<Vec<String>> {
        records.sort_by_key(|record| &record.id);
        records.dedup_by_key(|record| &record.id);
        records.iter().try_for_each(|record| record.delete(self.root))?;
        let done = records.iter().map(|record| format!("removed {}", record.label()));
        Ok(done.chain([format!("Deleted {}.", counted(records.len(), "record"))]).collect())
    }

    fn file(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by_key(&path, |file| file.path).ok()
    }

    fn why_not_read(&self, path: &str) -> anyhow::Error {
        let languages = format!("reviews are of code in {}", lang::language_names().join(", "));
        let skipped = self.skipped.iter().find(|skipped| skipped.path == path);
        let (cause, hint) = match skipped.map(|skipped| &skipped.reason) {
            _ if self.root.join(path).is_dir() => {
                ("it is a folder".into(), "name each file that was read".into())
            }
            None => ("it is not a source file".into(), languages),
            Some(reason @ Skip::Language(_)) => (reason.to_string(), languages),
            Some(reason @ Skip::Excluded) => {
                (reason.to_string(), "see `exclude` in riskrank.toml".into())
            }
            Some(reason) => {
                (reason.to_string(), "name a file that `riskrank scan` can rank".into())
            }
        };
        hinted(format!("cannot record a review of '{}': {cause}", shown(path)), hint)
    }

    /// A record for the code as it is now. It renews those that lapsed there.
    fn record(&self, place: Place, signature: &Signature) -> Record {
        let Code { path, facts } = self.files[place.file];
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

fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}
