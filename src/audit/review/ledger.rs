//! Adds, closes and deletes a work tree's records. Each change checks all it was given before it
//! writes, and returns what it did, in lines that are not yet escaped.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;

use super::fingerprint::{
    Print, SCHEME, TEXT_SCHEME, {self},
};
use super::index::Index;
use super::{
    Code, Finding, Place, Record, Reviews, Severity, Shelf, Signature, State, Store, Subject,
    WHOLE_FILE, Weakness,
};
use crate::code::lang::Span;
use crate::code::source::{Asked, Tree};
use crate::support::error::hinted;
use crate::support::wording::counted;

pub(crate) struct Ledger<'l> {
    pub(crate) store: &'l Store,
    pub(crate) tree: &'l Tree<'l>,
    /// Sorted by path.
    pub(crate) files: Vec<Code<'l>>,
    pub(crate) reviews: Reviews,
}

/// What a user named: findings by their ids, and code.
pub(crate) struct Named {
    pub(crate) ids: Vec<String>,
    pub(crate) subjects: Vec<Subject>,
}

impl Named {
    /// The ids, unless code is named too. Its paths then say which project is meant.
    pub(crate) fn ids_alone(&self) -> &[String] {
        if self.subjects.is_empty() { &self.ids } else { &[] }
    }
}

impl Ledger<'_> {
    pub(crate) fn add(&self, subjects: &[Subject], signature: &Signature) -> Result<Vec<String>> {
        let mut records = Vec::new();
        for subject in subjects {
            records.extend(self.new_records(subject, signature, false)?.into_iter().map(|it| it.0));
        }
        for record in &mut records {
            let renewed = self.reviews.records.iter().filter(|(old, state)| {
                let is_within = record.function.is_none() || old.function == record.function;
                state.is_spent() && old.path == record.path && is_within
            });
            record.renews = renewed.map(|(old, _)| old.id.clone()).collect();
            self.store.save(record, Shelf::Reviews)?;
        }
        let done = records.iter().map(|record| format!("reviewed {}", record.label()));
        let folder = Shelf::Reviews.folder();
        Ok(done.chain([format!("Commit {folder} to keep and share this.")]).collect())
    }

    /// One finding, however many places it has.
    pub(crate) fn add_finding(
        &self,
        subjects: &[Subject],
        signature: &Signature,
        cwe: &Weakness,
        severity: Option<Severity>,
    ) -> Result<Vec<String>> {
        let mut records = Vec::new();
        for subject in subjects {
            records.extend(self.finding_records(subject, signature, cwe, severity)?);
        }
        let index = Index::of(records.iter(), &self.files);
        for record in &mut records {
            let copies = Some(index.copies(record)).filter(|&copies| copies > 0);
            record.finding.iter_mut().for_each(|finding| finding.copies = copies);
        }
        // A finding that is recorded again after it was closed is a new one.
        let is_here = |old: &&Record| records.iter().any(|new| new.fingerprint == old.fingerprint);
        let closed = self.reviews.stored_findings.iter().filter(|it| !it.is_open_finding());
        let closed: BTreeSet<_> = closed.filter(is_here).map(|it| identity(it).0).collect();
        let content = serde_json::to_vec(&(&records, closed))?;
        let id = format!("F-{:08x}", xxhash_rust::xxh3::xxh3_64(&content) as u32);
        let shelf = self.store.private_shelf();
        for record in &mut records {
            record.finding.iter_mut().for_each(|finding| finding.id.clone_from(&id));
            self.store.save(record, shelf)?;
        }
        let named = records.iter().filter(|it| !it.is_nested_place());
        let done = named.map(|it| format!("finding {id} ({}) in {}", cwe.0, it.label()));
        let folder = self.store.shown(&self.store.folder(shelf)?);
        let advice =
            format!("It is private, in {folder}. `riskrank review share {id}` lets you commit it.");
        Ok(done.chain([advice]).collect())
    }

    pub(crate) fn close(&self, named: &Named, signature: &Signature) -> Result<Vec<String>> {
        let mut records = self.findings_of(named)?;
        let closed: BTreeSet<_> =
            records.iter().filter(|it| !it.is_open_finding()).map(|it| identity(it)).collect();
        records.retain(|record| !closed.contains(&identity(record)));
        if records.is_empty() {
            return Err(hinted("that finding is closed already", LISTS_FINDINGS));
        }
        // The open record stays, so that branches which both close it merge.
        for &record in &records {
            let mut closed = record.clone();
            closed.finding.iter_mut().for_each(|it| it.closed = Some(signature.clone()));
            self.store.save(&closed, record.shelf)?;
        }
        Ok(told("closed", &records))
    }

    pub(crate) fn share(&self, named: &Named) -> Result<Vec<String>> {
        let records = self.findings_of(named)?;
        let mut private = records.iter().filter(|record| record.shelf != Shelf::SharedFindings);
        // The private record stays, since `git clean` can reach the copy until it is committed.
        private.try_for_each(|record| self.store.save(record, Shelf::SharedFindings))?;
        let folder = Shelf::SharedFindings.folder();
        let advice = format!("Commit {folder}, and all who can read the repository will see this.");
        Ok([told("shared", &records), vec![advice]].concat())
    }

    /// A finding is deleted only by its id, never along with the reviews of its file.
    pub(crate) fn remove(&self, named: &Named) -> Result<Vec<String>> {
        let mut records = self.findings_with(&named.ids)?;
        for subject in &named.subjects {
            let hint = "`riskrank review status --format markdown` lists the records; \
                name a finding by its id";
            records.extend(self.records_of(
                subject,
                &self.reviews.records,
                "review record",
                hint,
            )?);
        }
        self.delete(records)
    }

    pub(crate) fn prune(&self, paths: &[String]) -> Result<Vec<String>> {
        let asked = self.reviews.clone().under(&Asked::new(paths), &self.files);
        let spent = asked.records.iter().filter(|(_, state)| state.is_spent());
        self.delete(spent.map(|(record, _)| record).collect())
    }

    /// Every stored record of the findings that are named, or that have a place in the named code.
    fn findings_of(&self, named: &Named) -> Result<Vec<&Record>> {
        let mut ids = named.ids.clone();
        for subject in &named.subjects {
            let found =
                self.records_of(subject, &self.reviews.findings, "finding", LISTS_FINDINGS)?;
            ids.extend(found.into_iter().map(|record| identity(record).0.to_owned()));
        }
        self.findings_with(&ids)
    }

    fn findings_with(&self, ids: &[String]) -> Result<Vec<&Record>> {
        let stored = || self.reviews.stored_findings.iter();
        match ids.iter().find(|id| !stored().any(|record| record.is_finding(id))) {
            Some(id) => Err(hinted(format!("there is no finding {id}"), LISTS_FINDINGS)),
            None => {
                Ok(stored().filter(|record| ids.iter().any(|id| record.is_finding(id))).collect())
            }
        }
    }

    /// At least one. A file's include those of its functions. A record that has followed its code
    /// to another file goes by that file's name.
    fn records_of<'r>(
        &self,
        subject: &Subject,
        records: &'r [(Record, State)],
        noun: &str,
        hint: &str,
    ) -> Result<Vec<&'r Record>> {
        let file = self.file(&subject.path);
        let lookup = file.map_or(Ok(Vec::new()), |file| subject.places(&self.files, file));
        let places = lookup.as_deref().unwrap_or_default();
        let line = subject.lines.filter(|it| it.lines() == 1).map(|it| it.start);
        let is_at_line = |(record, state): &&(Record, State)| {
            line.is_some()
                && state.path(record, &self.files) == subject.path
                && state.line(record, &self.files) == line
        };
        let is_named = |(record, state): &&(Record, State)| match state.place() {
            Some(place) if subject.is_whole_file() => Some(place.file) == file,
            Some(place) => places.contains(&place),
            None => {
                let has_its_name = |place: &Place| place.function(&self.files) == record.function;
                subject.names(record)
                    || record.path == subject.path && places.iter().any(has_its_name)
            }
        };
        // One function can hold several findings, which their lines tell apart.
        let mut named: Vec<_> = records.iter().filter(is_at_line).collect();
        if named.is_empty() {
            named = records.iter().filter(is_named).collect();
            let ids = BTreeSet::from_iter(named.iter().map(|(record, _)| identity(record).0));
            if let Some(line) = line.filter(|_| ids.len() > 1) {
                let message = format!("no finding is at line {line}, and its function has several");
                return Err(hinted(message, LISTS_FINDINGS));
            }
        }
        if named.is_empty() {
            lookup?;
            let path = shown(&subject.path);
            return Err(hinted(format!("no {noun} is for that code in '{path}'"), hint));
        }
        Ok(named.into_iter().map(|(record, _)| record).collect())
    }

    fn delete(&self, mut records: Vec<&Record>) -> Result<Vec<String>> {
        records.sort_by_key(|record| (record.shelf, &record.id));
        records.dedup_by_key(|record| (record.shelf, &record.id));
        records.iter().try_for_each(|record| self.store.delete(record))?;
        // A shared finding's copy has the same name as the private one.
        let mut names = BTreeSet::new();
        records.retain(|record| names.insert(&record.id));
        let done = records.iter().map(|record| format!("removed {}", record.label()));
        Ok(done.chain([format!("Deleted {}.", counted(records.len(), "record"))]).collect())
    }

    fn file(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by_key(&path, |file| file.path).ok()
    }

    /// The places of a new finding in one subject. They have no id yet.
    fn finding_records(
        &self,
        subject: &Subject,
        signature: &Signature,
        cwe: &Weakness,
        severity: Option<Severity>,
    ) -> Result<Vec<Record>> {
        // Lines that have moved since a report was made say nothing.
        let line = subject.lines.filter(|it| it.lines() == 1 && subject.pin.is_none());
        let text = line.and_then(|_| self.tree.text(&subject.path)).unwrap_or_default();
        let (mut records, mut last_line) = (self.new_records(subject, signature, true)?, 0);
        records.sort_by_key(|(_, span)| (span.start, Reverse(span.end)));
        let with_finding = |(record, span): (Record, Span)| {
            let nested = span.end <= last_line;
            last_line = last_line.max(span.end);
            let line = line.filter(|_| !nested).map(|it| it.start);
            let hash = line.and_then(|line| text.lines().nth(line as usize - 1));
            let hash = hash.map(fingerprint::of_line);
            let equals = hash.into_iter().flat_map(|it| fingerprint::lines_with(it, &text, span));
            let equal_lines_above = equals.take_while(|&it| Some(it) < line).count();
            let finding = Finding {
                id: String::new(),
                cwe: cwe.clone(),
                severity,
                line,
                line_offset: line.map(|line| line.saturating_sub(span.start)),
                line_hash: hash,
                equal_lines_above: Some(equal_lines_above).filter(|&count| count > 0),
                line_now: None,
                copies: None,
                nested,
                closed: None,
            };
            Record { finding: Some(finding), ..record }
        };
        Ok(records.into_iter().map(with_finding).collect())
    }

    /// Records for the subject as it is now, each with the lines of its function.
    fn new_records(
        &self,
        subject: &Subject,
        signature: &Signature,
        is_finding: bool,
    ) -> Result<Vec<(Record, Span)>> {
        let Some(file) = self.file(&subject.path) else {
            return Ok(vec![(self.text_record(subject, signature, is_finding)?, WHOLE_FILE)]);
        };
        let Code { path, facts, .. } = self.files[file];
        let places = subject.places(&self.files, file).or_else(|refusal| {
            let frame = subject.frame(facts).filter(|_| is_finding);
            frame.map(|unit| vec![Place { file, unit: Some(unit) }]).ok_or(refusal)
        })?;
        let record = |place: Place| {
            let unit = place.unit.map(|unit| &facts.units[unit]);
            let Print { tokens, subtext } = Print::of(facts, place.unit);
            let (function, subtext) = (place.function(&self.files), Some(subtext));
            let record =
                Record { function, subtext, ..Record::new(path, SCHEME, tokens, signature) };
            (record, unit.map_or(WHOLE_FILE, |unit| unit.span))
        };
        Ok(places.into_iter().map(record).collect())
    }

    fn text_record(
        &self,
        subject: &Subject,
        signed: &Signature,
        is_finding: bool,
    ) -> Result<Record> {
        let path = &subject.path;
        let refuse = |cause: &str, hint: &str| {
            hinted(format!("cannot record a review of '{}': {cause}", shown(path)), hint)
        };
        let entry = self.tree.entry(path).ok_or_else(|| match self.tree.holds(path) {
            true => refuse("it is a folder", "name each file that was read"),
            false => refuse("it is not a file of the project", "name a text file"),
        })?;
        let text = fingerprint::text_of(self.tree, entry)
            .map_err(|skip| refuse(&skip.to_string(), "name a text file"))?;
        let is_line = |lines: Span| {
            is_finding && lines.lines() == 1 && lines.start as usize <= text.lines().count()
        };
        if subject.function.is_some() || subject.pin.is_some() || !subject.lines.is_none_or(is_line)
        {
            let hint = "name the whole file, or for a finding one of its lines";
            return Err(refuse("riskrank cannot find that part of it", hint));
        }
        Ok(Record::new(path, TEXT_SCHEME, fingerprint::of_text(&text), signed))
    }
}

const LISTS_FINDINGS: &str = "`riskrank review status` lists the findings";

/// What the open and the closed record of one place of a finding have in common.
pub(super) fn identity(record: &Record) -> (&str, &str, Option<&str>, u64, Option<u32>) {
    let (id, line) = record.finding.as_ref().map_or(("", None), |it| (&*it.id, it.line));
    (id, &record.path, record.function.as_deref(), record.fingerprint, line)
}

fn told(verb: &str, records: &[&Record]) -> Vec<String> {
    let named = records.iter().filter(|it| !it.is_nested_place());
    let lines = named.map(|it| format!("{verb} {} in {}", identity(it).0, it.label()));
    Vec::from_iter(BTreeSet::from_iter(lines))
}

fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}
