//! Finds where a record's code is now.

use foldhash::HashMap;

use super::fingerprint::Print;
use super::{Code, Place, Record, State, fingerprint};
use crate::analysis::project::load::parse;
use crate::code::lang::{FileFacts, UnitKind};
use crate::code::source::{Entry, Tree};
use crate::support::path::name_of;

pub(super) struct Index<'i> {
    files: &'i [Code<'i>],
    paths: HashMap<&'i str, usize>,
    /// Where the code with each recorded fingerprint is.
    places: HashMap<u64, Vec<(Place, Print)>>,
}

impl<'i> Index<'i> {
    pub(super) fn of<'r>(records: impl Iterator<Item = &'r Record>, files: &'i [Code<'i>]) -> Self {
        let mut places: HashMap<_, _> =
            records.map(|record| (record.fingerprint, Vec::new())).collect();
        for (file, Code { facts, .. }) in files.iter().enumerate() {
            for (unit, print) in Print::all(facts) {
                places.entry(print.tokens).and_modify(|it| it.push((Place { file, unit }, print)));
            }
        }
        let paths = files.iter().enumerate().map(|(file, code)| (code.path, file)).collect();
        Index { files, paths, places }
    }

    /// Each place that has a record's code.
    fn twins(&self, record: &Record) -> impl DoubleEndedIterator<Item = Place> {
        let places = self.places[&record.fingerprint].iter();
        places.filter(|(_, print)| record.is_of(*print)).map(|&(place, _)| place)
    }

    pub(super) fn has_code_of(&self, record: &Record) -> bool {
        self.twins(record).next().is_some()
    }

    /// How many further places have a record's code.
    pub(super) fn copies(&self, record: &Record) -> usize {
        self.twins(record).skip(1).count()
    }

    /// Nothing tells apart the same code under the same name in one file, so a record covers it all.
    pub(super) fn namesakes(&self, record: &Record, place: Place) -> impl Iterator<Item = Place> {
        self.twins(record).filter(move |twin| {
            twin.file == place.file && twin.function(self.files) == place.function(self.files)
        })
    }

    /// A record stands for one piece of code, so a copy is not reviewed. It follows its code
    /// elsewhere only when nothing of its name is left where it was.
    pub(super) fn find(&self, record: &Record, tree: &Tree) -> State {
        let home = self.paths.get(record.path.as_str()).copied();
        match tree.entry(&record.path) {
            Some(entry) if home.is_none() || record.is_of_text() => {
                return find_unranked(record, tree, entry);
            }
            None if record.is_of_text() => return State::Gone,
            _ => {}
        }
        let name = |place: Place| place.function(self.files);
        let likeness = |place: &Place| Likeness {
            same_name: name(*place) == record.function,
            same_path: Some(place.file) == home,
            same_file_name: name_of(self.files[place.file].path) == name_of(&record.path),
        };
        let name_is_left = |file: usize| {
            let units = self.files[file].facts.units.iter().zip(0..);
            let units = units
                .filter(|(unit, _)| unit.kind != UnitKind::Frame || record.finding.is_some())
                .map(|(_, unit)| Some(unit));
            units.chain([None]).any(|unit| name(Place { file, unit }) == record.function)
        };
        match self.twins(record).rev().max_by_key(likeness).map(|place| (place, likeness(&place))) {
            Some((place, it)) if it.same_name && it.same_path => State::Holds(place),
            _ if home.is_some_and(name_is_left) => State::Changed,
            // One of several equal pieces has vanished, so the others are not where it moved to.
            _ if Some(self.copies(record)) < record.finding.as_ref().and_then(|it| it.copies) => {
                State::Gone
            }
            Some((place, _)) => State::Holds(place),
            None => State::Gone,
        }
    }
}

/// The state of a record whose file exists, and is not among those that were read.
fn find_unranked(record: &Record, tree: &Tree, entry: &Entry) -> State {
    let is_same = if record.is_of_text() {
        match fingerprint::text_of(tree, entry) {
            Ok(text) => fingerprint::of_text(&text) == record.fingerprint,
            Err(_) if !tree.exists(entry) => return State::Gone,
            Err(_) => false,
        }
    } else if record.finding.is_some() {
        let facts =
            || parse::<FileFacts>(tree.language_of(entry)?.ok()?, &tree.read(entry).ok()?).ok();
        facts().is_some_and(|facts| Print::all(&facts).any(|(_, print)| record.is_of(print)))
    } else {
        return State::Unranked;
    };
    if is_same { State::HoldsUnranked } else { State::Changed }
}

/// What else some code with a record's fingerprint has in common with it, the weightiest first.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Likeness {
    same_name: bool,
    same_path: bool,
    same_file_name: bool,
}
