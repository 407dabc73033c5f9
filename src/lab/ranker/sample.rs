//! One snapshot, encoded, and how surely each of its files and units counts as fixed.

use crate::analysis::project::history::{FileHistory, Subjects};
use crate::code::lang::{Bytes, Count, Span};
use crate::lab::advisories::Advisory;
use crate::lab::dataset::labels::Fix;
use crate::lab::dataset::{HORIZON, Snapshot};
use crate::lab::truth::{CountedFile, Truth};
use crate::scoring::features::{
    Encoded, Linked, Surroundings, Vocabulary, project_subjects, word_keys,
};

/// Classes only set their scale of scores, and those of one file in this many are enough for that.
const CLASS_SAMPLING: usize = 8;
/// Given labels do not say how large their fixes were, so they count like those of a usual one.
const GIVEN_FILE_LABEL: f32 = 0.5;
const GIVEN_UNIT_LABEL: f32 = 0.15;
/// How strongly [`thin`] prefers the rivals that look most like fixed code.
const APPEAL_WEIGHT: f32 = 0.6;

/// A project of the data set.
pub(super) struct Member {
    pub(super) repo: String,
    pub(super) fold: u8,
    pub(super) advisories: Vec<Advisory>,
    pub(super) snapshots: usize,
}

pub(super) struct Sample {
    pub(super) commit: String,
    pub(super) project: usize,
    pub(super) fold: u8,
    time: i64,
    pub(super) files: Vec<SampleFile>,
    pub(super) histories: Vec<FileHistory>,
    pub(super) surroundings: Surroundings,
    pub(super) subjects: Subjects,
    /// Their units are places among a file's ranked ones.
    pub(super) fixes: Vec<Fix>,
    pub(super) truth: Truth,
    /// Whether the truth came with the snapshot, as a benchmark's does.
    pub(super) is_given: bool,
}

pub(super) struct SampleFile {
    pub(super) path: String,
    pub(super) language: &'static str,
    pub(super) lines: u32,
    pub(super) encoded: Encoded,
    /// For each ranked unit.
    pub(super) spans: Vec<Span>,
    pub(super) bytes: Vec<Bytes>,
    pub(super) classes: Vec<Encoded>,
}

/// How much a fix counts, from 0 to 1.
pub(super) struct Trust {
    pub(super) advisory: ByTime,
    /// For a commit that only its message calls a security fix.
    pub(super) message: ByTime,
}

/// By when the fix was made, seen from the snapshot.
#[derive(Clone, Copy)]
pub(super) struct ByTime {
    pub(super) before: f32,
    /// Within the horizon.
    pub(super) soon: f32,
    pub(super) later: f32,
}

/// From 0 to 1.
pub(super) struct Labels {
    pub(super) files: Vec<f32>,
    pub(super) units: Vec<Vec<f32>>,
}

impl Sample {
    pub(super) fn new(
        snapshot: Snapshot,
        project: usize,
        member: &Member,
        vocabulary: &Vocabulary,
    ) -> Sample {
        let (is_given, truth) = (snapshot.given.is_some(), snapshot.truth(&member.advisories));
        let Snapshot { commit, time, files, histories, flows, routes, mut fixes, .. } = snapshot;
        let linked = Linked { flows: &flows, routes: &routes };
        let words = files.iter().map(|file| word_keys(&file.facts)).collect();
        let surroundings = Surroundings::of(&files, words, &Vec::from_iter(&histories), linked);
        for fixed in fixes.iter_mut().flat_map(|fix| &mut fix.files) {
            let ranked = (0..).zip(files[fixed.file as usize].facts.ranked_units());
            let changed = ranked.filter(|(_, (unit, _))| fixed.units.contains(&(*unit as u32)));
            fixed.units = changed.map(|(place, _)| place).collect();
        }
        let files = files.into_iter().enumerate().map(|(place, file)| {
            let classes =
                if place % CLASS_SAMPLING == 0 { file.facts.of_classes() } else { Vec::new() };
            SampleFile {
                language: file.facts.family(),
                lines: file.facts.counts[Count::CodeLines],
                encoded: vocabulary.encode(&file.path, &file.facts),
                spans: file.facts.ranked_units().map(|(_, unit)| unit.span).collect(),
                bytes: file.facts.ranked_units().map(|(_, unit)| unit.bytes).collect(),
                classes: classes.iter().map(|class| vocabulary.encode(&file.path, class)).collect(),
                path: file.path,
            }
        });
        Sample {
            commit,
            project,
            fold: member.fold,
            time,
            files: files.collect(),
            subjects: project_subjects(histories.iter()),
            histories,
            surroundings,
            fixes,
            truth,
            is_given,
        }
    }

    /// The places of the files that the truth counts.
    pub(super) fn counted(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.files.len())
            .filter(|&place| self.truth.files.contains_key(&self.files[place].path))
    }

    pub(super) fn is_fixed(&self, place: usize) -> bool {
        self.truth.files.get(&self.files[place].path).is_some_and(CountedFile::is_fixed)
    }

    /// Each fix adds to the chance that code was at fault; the more it changed, the less to each.
    pub(super) fn labels(&self, trust: &Trust) -> Labels {
        let add = |label: &mut f32, weight: f32| *label += (1.0 - *label) * weight;
        let mut files = vec![0.0; self.files.len()];
        let mut units: Vec<_> = self.files.iter().map(|file| vec![0.0; file.spans.len()]).collect();
        for fix in &self.fixes {
            let by_time = if fix.advisory.is_some() { trust.advisory } else { trust.message };
            let weight = match fix.time - self.time {
                ..=0 => by_time.before,
                1..=HORIZON => by_time.soon,
                _ => by_time.later,
            };
            let changed_units: usize = fix.files.iter().map(|fixed| fixed.units.len()).sum();
            for fixed in &fix.files {
                add(&mut files[fixed.file as usize], weight / (fix.files.len() as f32).sqrt());
                for &unit in &fixed.units {
                    add(
                        &mut units[fixed.file as usize][unit as usize],
                        weight / changed_units as f32,
                    );
                }
            }
        }
        if self.is_given {
            self.add_given(&mut files, &mut units);
        }
        Labels { files, units }
    }

    fn add_given(&self, files: &mut [f32], units: &mut [Vec<f32>]) {
        for place in (0..files.len()).filter(|&place| self.is_fixed(place)) {
            files[place] = files[place].max(GIVEN_FILE_LABEL);
        }
        for function in &self.truth.fixed_functions {
            let Ok(file) = self.files.binary_search_by(|file| file.path.cmp(&function.path)) else {
                continue;
            };
            if let Some(unit) =
                self.files[file].spans.iter().position(|span| span.end == function.span.end)
            {
                units[file][unit] = units[file][unit].max(GIVEN_UNIT_LABEL);
            }
        }
    }
}

/// A file or a unit that may become a row.
pub(super) struct Pick<T> {
    pub(super) item: T,
    pub(super) label: f32,
    /// The log of how much it is worth having as an unfixed rival.
    pub(super) appeal: f32,
}

/// How many fixed items there are, each counting by its label; nothing if there are none.
pub(super) fn total_fixed<T>(picks: &[Pick<T>]) -> Option<f32> {
    Some(picks.iter().map(|pick| pick.label).sum()).filter(|&fixed| fixed > 0.0)
}

/// Every fixed item and about `rivals` others, each with the number of items that it stands for.
pub(super) fn thin<T>(
    picks: Vec<Pick<T>>,
    rivals: f32,
    seed: u64,
) -> impl Iterator<Item = (Pick<T>, f32)> {
    let appeal = |pick: &Pick<T>| libm::expf((APPEAL_WEIGHT * pick.appeal).min(30.0));
    let total: f32 = picks.iter().map(appeal).sum();
    let mut random = fastrand::Rng::with_seed(seed);
    picks.into_iter().filter_map(move |pick| {
        let chance = if pick.label > 0.0 { 1.0 } else { (rivals * appeal(&pick) / total).min(1.0) };
        (random.f32() < chance).then(|| (pick, chance.recip()))
    })
}
