//! What an audit has learnt so far. Flaws come in groups, so code that is like a finding moves up,
//! and code that is like what was read without one moves down a little.

use std::collections::BTreeMap;
use std::mem;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::likeness::{Aspect, Space, Units};
use crate::metrics::Level;
use crate::rank::Candidate;
use crate::review::{Code, Place, Record, Reviews, State};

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
/// Nearly any two files are slightly alike. One likeness must reach these to be given as a reason.
const NOTABLE_FINDING: f32 = 1.0;
const NOTABLE_CLEAN: f32 = 0.25;

pub(crate) struct Lesson {
    /// What it adds to the log of the risk.
    pub(crate) lift: f32,
    /// The file with a finding that it is most like, if it is notably like one.
    pub(crate) like_finding: Option<usize>,
    /// Otherwise the same, of the files that were read without one.
    pub(crate) like_clean: Option<usize>,
}

/// A sum of likenesses, and the file that gave the largest.
#[derive(Clone, Copy, Default)]
struct Pull {
    sum: f32,
    largest: f32,
    file: Option<usize>,
}

impl Pull {
    fn add(mut self, (file, likeness): (usize, f32)) -> Pull {
        self.sum += likeness;
        if likeness > self.largest {
            (self.largest, self.file) = (likeness, Some(file));
        }
        self
    }

    fn notable(self, least: f32) -> Option<usize> {
        self.file.filter(|_| self.largest >= least)
    }
}

/// By each candidate's file and part. `files` are sorted by path.
pub(super) fn learn(
    files: &[Code],
    reviews: &Reviews,
    open: &[&Candidate],
    level: Level,
) -> HashMap<(usize, usize), Lesson> {
    let mut places: Vec<_> = reviews.findings.iter().filter_map(|it| place_of(it, files)).collect();
    places.sort_by_key(|place| (place.file, place.unit));
    places.dedup();
    let is_function = |place: &Place| level == Level::Function && place.unit.is_some();
    let weight = |place: &Place| if is_function(place) { OF_SURROUNDINGS } else { 1.0 };
    // A finding in the whole file comes first among that file's places, and so is kept.
    let found: BTreeMap<_, _> = places.iter().rev().map(|it| (it.file, weight(it))).collect();
    let clean = (0..files.len()).filter(|file| !found.contains_key(file));
    let clean = clean.map(|file| (file, reviews.share_read(files, file)));
    let clean: BTreeMap<_, _> = clean.filter(|&(_, weight)| weight > 0.0).collect();
    if found.is_empty() && clean.is_empty() {
        return HashMap::default();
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
        let cosines = functions.as_ref().and_then(|(units, index)| {
            let within = crate::review::units_within(files[file].facts, span);
            let unit = within.into_iter().find(|&it| files[file].facts.units[it].span == span);
            Some(index.cosines(units.vector(Place { file, unit })?))
        });
        let each = places.iter().zip(cosines.into_iter().flatten());
        let up = each.map(|(it, cosine)| (it.file, OF_NAMES * cosine)).fold(up[file], Pull::add);
        let lift = POWER_OF_FINDINGS * libm::log1pf(up.sum) - libm::log1pf(down[file].sum);
        let like_finding = up.notable(NOTABLE_FINDING);
        let like_clean = down[file].notable(NOTABLE_CLEAN).filter(|_| like_finding.is_none());
        ((file, part), Lesson { lift, like_finding, like_clean })
    };
    open.par_iter().map(lesson).collect()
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

/// For each open file, its likeness to the files that were read. Those and the spaces have weights.
fn pulls(spaces: &[(&Space, f32)], read: &BTreeMap<usize, f32>, is_open: &[bool]) -> Vec<Pull> {
    let indexes: Vec<_> =
        spaces.iter().map(|(space, weight)| (space.index(read.keys().copied()), weight)).collect();
    let read = Vec::from_iter(read.iter().map(|(&file, &weight)| (file, weight)));
    // Only the files that share something with this one are visited, so that the work stays linear.
    let pull = |(likenesses, alike): &mut (Vec<f32>, Vec<usize>), file: usize| {
        for (index, weight) in indexes.iter().filter(|_| is_open[file]) {
            index.terms(file).for_each(|(place, term)| {
                if likenesses[place] == 0.0 {
                    alike.push(place);
                }
                likenesses[place] += *weight * term;
            });
        }
        let take =
            |place: usize| (read[place].0, read[place].1 * mem::take(&mut likenesses[place]));
        alike.drain(..).map(take).fold(Pull::default(), Pull::add)
    };
    let scratch = || (vec![0.0; read.len()], Vec::new());
    (0..is_open.len()).into_par_iter().map_init(scratch, pull).collect()
}
