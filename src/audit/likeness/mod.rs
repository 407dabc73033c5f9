//! How alike two files or two functions are. No I/O.
//!
//! Each is a set of keys, such as the names that it uses, weighed by their rarity in its project.
//! Likeness is the cosine of two sets.

mod keys;
mod shared;
mod similar;

use foldhash::HashMap;
use rayon::prelude::*;
pub(crate) use shared::shared_names;
pub(crate) use similar::{Match, Traits, most_like};

use crate::audit::review::{Code, Place};

/// A key that more of the compared vectors have than this says little of any, and is passed over.
/// That keeps the work linear.
const MAX_HOLDERS: usize = 250;
/// Two one-liners can be equal and still say little of each other. So each function is compared as
/// if it also had this many names of its own.
const UNSEEN_NAMES: f32 = 4.0;
/// That three of four files use a name does not show it to be common, so no space counts as smaller.
const MIN_VECTORS: usize = 40;

/// What two files can have in common.
#[derive(Clone, Copy)]
pub(crate) enum Aspect {
    Names,
    PathWords,
    Folders,
}

impl Aspect {
    fn keys(self, file: &Code) -> Vec<u32> {
        match self {
            Aspect::Names => keys::of_code(&file.whole()),
            Aspect::PathWords => keys::of_path(file.path),
            Aspect::Folders => keys::of_folders(file.path),
        }
    }

    /// Code has so many names that the common ones would drown the few rare ones, which tell most.
    fn weight(self, rarity: f32) -> f32 {
        if matches!(self, Aspect::Names) { rarity * rarity } else { rarity }
    }
}

/// Vectors of length 1 at most.
pub(crate) struct Space {
    vectors: Vec<Vector>,
    /// Of each key.
    weights: HashMap<u32, f32>,
    /// The weight of a key that 100 of 1,000 vectors have, or 10,000 of a million.
    least_uncommon: f32,
}

struct Vector {
    /// In order.
    keys: Vec<u32>,
    /// What its keys' weights are multiplied by.
    scale: f32,
}

impl Space {
    /// One vector for each file.
    pub(crate) fn of_files(files: &[Code], aspect: Aspect) -> Space {
        Space::of(files.par_iter().map(|file| aspect.keys(file)), aspect, 0.0)
    }

    fn of(keys: impl ParallelIterator<Item = Vec<u32>>, aspect: Aspect, unseen: f32) -> Space {
        let distinct = |mut keys: Vec<u32>| {
            keys.sort_unstable();
            keys.dedup();
            keys
        };
        let sets: Vec<_> = keys.map(distinct).collect();
        let mut weights = HashMap::<u32, f32>::default();
        sets.iter().flatten().for_each(|&key| *weights.entry(key).or_default() += 1.0);
        let count = (sets.len().max(MIN_VECTORS) + 1) as f32;
        let weight = |holders: f32| aspect.weight(libm::logf(count / holders));
        weights.values_mut().for_each(|holders| *holders = weight(*holders));
        let of_unseen = unseen * weight(1.0) * weight(1.0);
        let vector = |keys: Vec<u32>| {
            let squares: f32 = keys.iter().map(|key| weights[key]).map(|it| it * it).sum();
            Vector { keys, scale: (squares + of_unseen).sqrt().recip() }
        };
        let least_uncommon = aspect.weight(libm::logf(count) / 3.0);
        Space { vectors: sets.into_par_iter().map(vector).collect(), weights, least_uncommon }
    }

    /// The rarer a key is, the more it weighs.
    fn weight(&self, key: u32) -> f32 {
        self.weights.get(&key).copied().unwrap_or_default()
    }

    /// Prepares to compare any vector with these.
    pub(crate) fn index(&self, chosen: impl IntoIterator<Item = usize>) -> Index<'_> {
        let mut index = Index { space: self, count: 0, postings: HashMap::default() };
        for Vector { keys, scale } in chosen.into_iter().map(|vector| &self.vectors[vector]) {
            for &key in keys {
                let share = self.weight(key) * self.weight(key) * scale;
                index.postings.entry(key).or_default().push((index.count as u32, share));
            }
            index.count += 1;
        }
        index.postings.retain(|_, holders| holders.len() <= MAX_HOLDERS);
        index
    }
}

/// Some vectors of a space, by their keys.
pub(crate) struct Index<'s> {
    space: &'s Space,
    count: usize,
    /// The holders of each key, with what it adds to a cosine before the other vector's scale.
    postings: HashMap<u32, Vec<(u32, f32)>>,
}

impl Index<'_> {
    /// A vector's cosine with each of them, in the order in which they were chosen.
    pub(crate) fn cosines(&self, vector: usize) -> Vec<f32> {
        let mut cosines = vec![0.0; self.count];
        self.terms(vector).for_each(|(other, term)| cosines[other] += term);
        cosines
    }

    /// The terms of those cosines, each with its place. Most of the places have none.
    pub(crate) fn terms(&self, vector: usize) -> impl Iterator<Item = (usize, f32)> {
        let Vector { keys, scale } = &self.space.vectors[vector];
        let shared = keys.iter().filter_map(|key| self.postings.get(key)).flatten();
        shared.map(move |&(other, share)| (other as usize, scale * share))
    }
}

/// A space with one vector for each unit of each file.
pub(crate) struct Units {
    pub(crate) space: Space,
    /// For each file, the vector of its first unit.
    firsts: Vec<usize>,
}

impl Units {
    pub(crate) fn of(files: &[Code]) -> Units {
        let count = |next: &mut usize, file: &Code| {
            Some(std::mem::replace(next, *next + file.facts.units.len()))
        };
        let keys = files.par_iter().flat_map_iter(|file| keys::of_units(&file.whole()));
        Units {
            space: Space::of(keys, Aspect::Names, UNSEEN_NAMES),
            firsts: files.iter().scan(0, count).collect(),
        }
    }

    /// None for a whole file.
    pub(crate) fn vector(&self, place: Place) -> Option<usize> {
        Some(self.firsts[place.file] + place.unit?)
    }
}
