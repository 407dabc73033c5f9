//! Records of what was reviewed, and where that code is now.

mod fingerprint;
mod ledger;
pub(crate) mod record;
mod subject;

use std::borrow::Borrow;

use foldhash::{HashMap, HashSet};

use crate::lang::{FileFacts, Span};
use crate::project::File;
use crate::source::{Tree, below, name_of};
pub(crate) use ledger::{Ledger, Signature};
pub(crate) use record::Record;
pub(crate) use subject::Subject;

/// A file's path and facts.
pub(crate) type Code<'c> = (&'c str, &'c FileFacts);

pub(crate) fn code_of<T: Borrow<FileFacts>>(files: &[File<T>]) -> Vec<Code<'_>> {
    files.iter().map(|file| (file.path.as_str(), file.facts.borrow())).collect()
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
        let facts = files[self.file].1;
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
    pub(crate) fn under(mut self, paths: &[String], files: &[Code]) -> Reviews {
        self.records.retain(|(record, state)| {
            let path = state.place().map_or(record.path.as_str(), |place| files[place.file].0);
            paths.iter().any(|asked| below(asked, path).is_some())
        });
        self
    }

    /// Whether records hold for the whole file, or for every ranked unit within these lines of it.
    pub(crate) fn cover(&self, files: &[Code], file: usize, span: Span) -> bool {
        let holds = |unit| self.reviewed.contains(&Place { file, unit });
        let by_units = || {
            let mut units = units_within(files[file].1, span).peekable();
            units.peek().is_some() && units.all(|unit| holds(Some(unit)))
        };
        self.touched.contains(&file) && (holds(None) || by_units())
    }
}

/// The records whose fingerprints some code in these files has.
pub(crate) fn matching(mut records: Vec<Record>, files: &[Code]) -> Vec<Record> {
    let places = Index::of(&records, files).places;
    records.retain(|record| !places[&record.fingerprint].is_empty());
    records
}

fn units_within(facts: &FileFacts, span: Span) -> impl Iterator<Item = usize> {
    let within = facts.ranked_units().filter(move |(_, unit)| span.join(unit.span) == span);
    within.map(|(place, _)| place)
}

struct Index<'i> {
    files: &'i [Code<'i>],
    paths: HashMap<&'i str, usize>,
    /// Where the code with each recorded fingerprint is.
    places: HashMap<u64, Vec<Place>>,
}

impl<'i> Index<'i> {
    fn of(records: &[Record], files: &'i [Code<'i>]) -> Self {
        let mut places: HashMap<_, _> =
            records.iter().map(|record| (record.fingerprint, Vec::new())).collect();
        for (file, (_, facts)) in files.iter().enumerate() {
            let units = facts.units.iter().map(fingerprint::of_unit).zip((0..).map(Some));
            for (fingerprint, unit) in units.chain([(fingerprint::of_file(facts), None)]) {
                places.entry(fingerprint).and_modify(|found| found.push(Place { file, unit }));
            }
        }
        let paths = files.iter().enumerate().map(|(file, &(path, _))| (path, file)).collect();
        Index { files, paths, places }
    }

    /// Nothing tells apart the same code under the same name in one file, so a record covers it all.
    fn namesakes(&self, record: &Record, place: Place) -> impl Iterator<Item = Place> {
        let twins = self.places[&record.fingerprint].iter().copied();
        twins.filter(move |twin| {
            twin.file == place.file && twin.function(self.files) == place.function(self.files)
        })
    }

    /// A record stands for one piece of code, so a copy is not reviewed. It follows its code
    /// elsewhere only when nothing of its name is left where it was.
    fn find(&self, record: &Record, tree: &Tree) -> State {
        let home = self.paths.get(record.path.as_str()).copied();
        if home.is_none() && tree.entry(&record.path).is_some() {
            return State::Unranked;
        }
        let name = |place: Place| place.function(self.files);
        let likeness = |place: &Place| {
            let same_file_name = name_of(self.files[place.file].0) == name_of(&record.path);
            let same_name = name(*place) == record.function;
            (same_name, Some(place.file) == home, same_file_name)
        };
        let twins = self.places[&record.fingerprint].iter().copied();
        let name_is_left = home.is_some_and(|file| {
            let units = self.files[file].1.ranked_units().map(|(unit, _)| Some(unit));
            units.chain([None]).any(|unit| name(Place { file, unit }) == record.function)
        });
        match twins.rev().max_by_key(likeness) {
            Some(place) if matches!(likeness(&place), (true, true, _)) => State::Holds(place),
            _ if name_is_left => State::Changed,
            Some(place) => State::Holds(place),
            None => State::Gone,
        }
    }
}
