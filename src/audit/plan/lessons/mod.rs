//! What an audit has learnt so far. Flaws come in groups, so code that is like a finding moves up,
//! and code that is like what was read without one moves down a little.

mod pull;
mod reasons;

use std::collections::BTreeMap;

use foldhash::HashMap;
use pull::{Pull, pulls};
use rayon::prelude::*;

use crate::analysis::metrics::Level;
use crate::audit::likeness::{Aspect, Space, Units};
use crate::audit::review::{Code, Place, Record, Reviews, State, units_within};
use crate::scoring::rank::Candidate;

/// A file's likeness to a finding is the sum of three cosines, with these weights. All weights here
/// were chosen on projects outside the benchmark.
const OF_NAMES: f32 = 15.0;
const OF_PATH_WORDS: f32 = 1.0;
const OF_FOLDERS: f32 = 0.4;
/// Risk is multiplied by this power of 1 plus the likeness to all findings,
const POWER_OF_FINDINGS: f32 = 1.8;
/// and divided by 1 plus the cosines of names with all clean files, each with this weight.
const OF_CLEAN: f32 = 1.8;
/// In a plan of functions, a finding in a function says this much of the files around.
const OF_SURROUNDINGS: f32 = 0.25;

pub(crate) struct Lessons {
    level: Level,
    /// By each open candidate's file and part.
    all: HashMap<(usize, usize), Lesson>,
    /// What the findings add to unrelated code: two thirds of the candidates get at least this.
    usual_rise: f32,
    has_findings: bool,
    names: Space,
    units: Option<Units>,
}

struct Lesson {
    /// The candidate, if it is a function that was compared with those that have findings.
    unit: Option<usize>,
    to_functions: Pull<Place>,
    to_files: Pull<usize>,
    to_clean: Pull<usize>,
}

impl Lesson {
    fn rise(&self) -> f32 {
        POWER_OF_FINDINGS * libm::log1pf(self.to_functions.sum + self.to_files.sum)
    }
}

impl Lessons {
    /// None if nothing has been read. `files` are sorted by path.
    pub(super) fn learn(
        files: &[Code],
        reviews: &Reviews,
        open: &[&Candidate],
        level: Level,
    ) -> Option<Lessons> {
        let mut places: Vec<_> =
            reviews.findings.iter().filter_map(|it| place_of(it, files)).collect();
        places.sort_by_key(|place| (place.file, place.unit));
        places.dedup();
        let is_function = |place: &Place| level == Level::Function && place.unit.is_some();
        let weight = |place: &Place| if is_function(place) { OF_SURROUNDINGS } else { 1.0 };
        // A finding in the whole file comes first among that file's places, and so is kept.
        let found: BTreeMap<_, _> = places.iter().rev().map(|it| (it.file, weight(it))).collect();
        let clean = (0..files.len()).filter(|file| !found.contains_key(file));
        let clean = clean.map(|file| (file, reviews.share_read(files, file)));
        let clean: BTreeMap<_, _> = clean.filter(|&(_, weight)| weight > 0.0).collect();
        if open.is_empty() || found.is_empty() && clean.is_empty() {
            return None;
        }

        let mut is_open = vec![false; files.len()];
        open.iter().for_each(|candidate| is_open[candidate.file] = true);
        let [names, path_words, folders] = [Aspect::Names, Aspect::PathWords, Aspect::Folders]
            .map(|aspect| Space::of_files(files, aspect));
        let to_finding = [(&names, OF_NAMES), (&path_words, OF_PATH_WORDS), (&folders, OF_FOLDERS)];
        let up = pulls(&to_finding, &found, &is_open);
        let down = pulls(&[(&names, OF_CLEAN)], &clean, &is_open);

        places.retain(is_function);
        let units = (!places.is_empty()).then(|| Units::of(files));
        let functions = units.as_ref().map(|units| {
            (units, units.space.index(places.iter().filter_map(|&place| units.vector(place))))
        });
        let lesson = |&candidate: &&Candidate| {
            let Candidate { file, part, span, .. } = *candidate;
            let facts = files[file].facts;
            let unit = (functions.as_ref())
                .and_then(|_| units_within(facts, span).find(|&it| facts.units[it].span == span));
            let cosines = (functions.as_ref()).and_then(|(units, index)| {
                Some(index.cosines(units.vector(Place { file, unit })?))
            });
            let each = places.iter().zip(cosines.into_iter().flatten());
            let to_functions = Pull::of(each.map(|(&place, cosine)| (place, OF_NAMES * cosine)));
            ((file, part), Lesson { unit, to_functions, to_files: up[file], to_clean: down[file] })
        };
        let all: HashMap<_, _> = open.par_iter().map(lesson).collect();
        let mut rises: Vec<_> = all.values().map(Lesson::rise).collect();
        let usual_rise = *rises.select_nth_unstable_by((all.len() - 1) / 3, f32::total_cmp).1;
        Some(Lessons { level, all, usual_rise, has_findings: !found.is_empty(), names, units })
    }

    pub(crate) fn has_findings(&self) -> bool {
        self.has_findings
    }

    /// Whether it is at all like code that was read without a finding.
    pub(crate) fn lowers(&self, candidate: &Candidate) -> bool {
        self.of(candidate).is_some_and(|it| it.to_clean.sum > 0.0)
    }

    fn of(&self, candidate: &Candidate) -> Option<&Lesson> {
        self.all.get(&(candidate.file, candidate.part))
    }

    /// What they add to the log of its risk.
    pub(super) fn lift(&self, candidate: &Candidate) -> f32 {
        self.of(candidate).map_or(0.0, |it| it.rise() - libm::log1pf(it.to_clean.sum))
    }
}

/// A finding still teaches after its code has changed, as it does when it is fixed.
fn place_of((record, state): &(Record, State), files: &[Code]) -> Option<Place> {
    state.place().or_else(|| {
        let file = files.binary_search_by_key(&&*record.path, |file| file.path).ok()?;
        let units = files[file].facts.ranked_units().map(|(unit, _)| Some(unit));
        let mut places = units.map(|unit| Place { file, unit });
        let namesake = places.find(|place| place.function(files) == record.function);
        namesake.or(Some(Place { file, unit: None }))
    })
}
