//! Finds where a record's code is now.

use foldhash::HashMap;

use super::{Code, Place, Record, State, fingerprint};
use crate::source::{Tree, name_of};

pub(super) struct Index<'i> {
    files: &'i [Code<'i>],
    paths: HashMap<&'i str, usize>,
    /// Where the code with each recorded fingerprint is.
    places: HashMap<u64, Vec<Place>>,
}

impl<'i> Index<'i> {
    pub(super) fn of(records: &[Record], files: &'i [Code<'i>]) -> Self {
        let mut places: HashMap<_, _> =
            records.iter().map(|record| (record.fingerprint, Vec::new())).collect();
        for (file, Code { facts, .. }) in files.iter().enumerate() {
            let units = facts.units.iter().map(fingerprint::of_unit).zip((0..).map(Some));
            for (fingerprint, unit) in units.chain([(fingerprint::of_file(facts), None)]) {
                places.entry(fingerprint).and_modify(|found| found.push(Place { file, unit }));
            }
        }
        let paths = files.iter().enumerate().map(|(file, code)| (code.path, file)).collect();
        Index { files, paths, places }
    }

    pub(super) fn has_code_of(&self, record: &Record) -> bool {
        !self.places[&record.fingerprint].is_empty()
    }

    /// Nothing tells apart the same code under the same name in one file, so a record covers it all.
    pub(super) fn namesakes(&self, record: &Record, place: Place) -> impl Iterator<Item = Place> {
        let twins = self.places[&record.fingerprint].iter().copied();
        twins.filter(move |twin| {
            twin.file == place.file && twin.function(self.files) == place.function(self.files)
        })
    }

    /// A record stands for one piece of code, so a copy is not reviewed. It follows its code
    /// elsewhere only when nothing of its name is left where it was.
    pub(super) fn find(&self, record: &Record, tree: &Tree) -> State {
        let home = self.paths.get(record.path.as_str()).copied();
        if home.is_none() && tree.entry(&record.path).is_some() {
            return State::Unranked;
        }
        let name = |place: Place| place.function(self.files);
        let likeness = |place: &Place| Likeness {
            same_name: name(*place) == record.function,
            same_path: Some(place.file) == home,
            same_file_name: name_of(self.files[place.file].path) == name_of(&record.path),
        };
        let name_is_left = |file: usize| {
            let units = self.files[file].facts.ranked_units().map(|(unit, _)| Some(unit));
            units.chain([None]).any(|unit| name(Place { file, unit }) == record.function)
        };
        let twins = self.places[&record.fingerprint].iter().copied();
        match twins.rev().max_by_key(likeness).map(|place| (place, likeness(&place))) {
            Some((place, it)) if it.same_name && it.same_path => State::Holds(place),
            _ if home.is_some_and(name_is_left) => State::Changed,
            Some((place, _)) => State::Holds(place),
            None => State::Gone,
        }
    }
}

/// What else some code with a record's fingerprint has in common with it, the weightiest first.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Likeness {
    same_name: bool,
    same_path: bool,
    same_file_name: bool,
}
