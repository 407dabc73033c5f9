//! Records of what was reviewed, and where that code is now.

mod fingerprint;
mod index;
mod ledger;
pub(crate) mod record;
mod subject;

use std::borrow::Borrow;

use foldhash::HashSet;

use crate::lang::{FileFacts, Span};
use crate::project::File;
use crate::source::{Asked, Tree};
use index::Index;
pub(crate) use ledger::{Ledger, Signature};
pub(crate) use record::Record;
pub(crate) use subject::Subject;

/// As much of a file as reviews and plans need.
#[derive(Clone, Copy)]
pub(crate) struct Code<'c> {
    pub(crate) path: &'c str,
    pub(crate) facts: &'c FileFacts,
}

pub(crate) fn code_of<T: Borrow<FileFacts>>(files: &[File<T>]) -> Vec<Code<'_>> {
    files.iter().map(|file| Code { path: &file.path, facts: file.facts.borrow() }).collect()
}

/// A file, or one of its units, by their indexes.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Place {
    pub(crate) file: usize,
    pub(crate) unit: Option<usize>,
}

impl Place {
    /// Its name in a record.
    fn function(self, files: &[Code]) -> Option<String> {
        let facts = files[self.file].facts;
        self.unit.map(|unit| facts.unit_name(&facts.units[unit]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    /// The code is as it was, and is now here.
    Holds(Place),
    /// There is other code under its path and name.
    Changed,
    /// Deleted, or moved and also changed.
    Gone,
    /// It lapsed, and a later record took its place.
    Renewed,
    /// Its file exists, but is not among those that were read.
    Unranked,
}

impl State {
    pub(crate) fn has_lapsed(self) -> bool {
        matches!(self, State::Changed | State::Gone)
    }

    /// Whether it lapsed, renewed since or not.
    pub(crate) fn is_spent(self) -> bool {
        self.has_lapsed() || self == State::Renewed
    }

    pub(crate) fn place(self) -> Option<Place> {
        if let State::Holds(place) = self { Some(place) } else { None }
    }

    /// Where the record's code is now, or else where it was.
    pub(crate) fn path<'p>(self, record: &'p Record, files: &[Code<'p>]) -> &'p str {
        self.place().map_or(&record.path, |place| files[place.file].path)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            State::Holds(_) => "holds",
            State::Changed => "changed",
            State::Gone => "gone",
            State::Renewed => "renewed",
            State::Unranked => "unranked",
        }
    }
}

/// Records, each traced to one version of the code.
#[derive(Clone, Default)]
pub(crate) struct Reviews {
    pub(crate) records: Vec<(Record, State)>,
    reviewed: HashSet<Place>,
    /// The files of those places.
    touched: HashSet<usize>,
}

impl Reviews {
    /// `files` are some or all of the source files of `tree`.
    pub(crate) fn trace(records: Vec<Record>, files: &[Code], tree: &Tree) -> Reviews {
        if records.is_empty() {
            return Reviews::default();
        }
        let index = Index::of(&records, files);
        let renewed: HashSet<_> = records.iter().flat_map(|record| &record.renews).collect();
        let state = |record: &Record| match index.find(record, tree) {
            state if state.has_lapsed() && renewed.contains(&record.id) => State::Renewed,
            state => state,
        };
        let states: Vec<_> = records.iter().map(state).collect();
        let held = records.iter().zip(&states).filter_map(|(it, state)| Some((it, state.place()?)));
        let reviewed: HashSet<_> =
            held.flat_map(|(record, place)| index.namesakes(record, place)).collect();
        let touched = reviewed.iter().map(|place| place.file).collect();
        Reviews { records: records.into_iter().zip(states).collect(), reviewed, touched }
    }

    /// Lists only the records of code that is, or was, under these paths.
    pub(crate) fn under(mut self, asked: &Asked, files: &[Code]) -> Reviews {
        self.records.retain(|(record, state)| asked.holder(state.path(record, files)).is_some());
        self
    }

    /// Whether records hold for the whole file, or for every ranked unit within these lines of it.
    pub(crate) fn cover(&self, files: &[Code], file: usize, span: Span) -> bool {
        let holds = |unit| self.reviewed.contains(&Place { file, unit });
        let by_units = || {
            let mut units = units_within(files[file].facts, span).peekable();
            units.peek().is_some() && units.all(|unit| holds(Some(unit)))
        };
        self.touched.contains(&file) && (holds(None) || by_units())
    }
}

/// The records whose fingerprints some code in these files has.
pub(crate) fn matching(mut records: Vec<Record>, files: &[Code]) -> Vec<Record> {
    let index = Index::of(&records, files);
    records.retain(|record| index.has_code_of(record));
    records
}

fn units_within(facts: &FileFacts, span: Span) -> impl Iterator<Item = usize> {
    let within = facts.ranked_units().filter(move |(_, unit)| span.join(unit.span) == span);
    within.map(|(place, _)| place)
}
