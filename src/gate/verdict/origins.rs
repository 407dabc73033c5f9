//! Finds where in the base each unit of the changed files came from.

use std::hash::Hash;

use foldhash::HashMap;

use super::Change;
use super::renames::{ALIKE, WordSet};
use crate::code::lang::{FileFacts, Unit, UnitKind};

/// A unit, with the file that knows its words.
#[derive(Clone, Copy)]
struct UnitRef<'c> {
    facts: &'c FileFacts,
    unit: &'c Unit,
}

impl UnitRef<'_> {
    fn words(self) -> WordSet {
        WordSet::of(self.unit.words.iter().map(|used| self.facts.words[used.word as usize].0))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// The file had the same tokens.
    Kept,
    /// Another file had the same tokens, and has lost them.
    Moved,
    Edited,
    New,
}

impl Origin {
    pub(super) fn is_written(self) -> bool {
        matches!(self, Origin::New | Origin::Edited)
    }
}

/// Each unit of the base is the origin of one unit at most, so a copy is new code.
struct Tracer<'c> {
    /// The base's units that nothing has claimed, each with the place of its file.
    unclaimed: Vec<Option<(usize, UnitRef<'c>)>>,
    change: &'c Change,
    origins: Vec<Vec<Origin>>,
}

/// How many units of one name are compared with an edited one.
const MAX_NAMESAKES: usize = 32;

/// For each changed file, one origin for each unit.
pub(super) fn trace(change: &Change) -> Vec<Vec<Origin>> {
    let versions = change.files.iter().map(|file| file.before.as_ref());
    let versions = versions.chain(change.deleted.iter().map(Some)).enumerate();
    let unclaimed =
        versions.filter_map(|(place, it)| Some((place, &it?.facts))).flat_map(|(place, facts)| {
            facts.units.iter().map(move |unit| Some((place, UnitRef { facts, unit })))
        });
    let origins = change.files.iter().map(|file| vec![Origin::New; file.facts.units.len()]);
    let mut tracer = Tracer { unclaimed: unclaimed.collect(), change, origins: origins.collect() };

    tracer.claim(|file, unit| Some((file, unit.fingerprint)), None, Origin::Kept);
    tracer.claim(|_, unit| Some(unit.fingerprint), None, Origin::Moved);
    let name = |unit: &Unit| crate::code::lang::name_hash(&unit.name);
    let own_name = |file, unit: &Unit| Some((file, unit.kind as u8, name(unit)));
    tracer.claim(own_name, Some(0.0), Origin::Edited);
    let any_name = |_, unit: &Unit| (unit.kind != UnitKind::Frame).then(|| name(unit));
    tracer.claim(any_name, Some(ALIKE), Origin::Edited);
    // A function that was renamed where it stands.
    let own_kind = |file, unit: &Unit| Some((file, unit.kind as u8));
    tracer.claim(own_kind, Some(ALIKE), Origin::Edited);
    tracer.origins
}

impl Tracer<'_> {
    /// Gives each new unit an unclaimed one with its key: the first, or with `least_likeness`
    /// the one that is most like it.
    fn claim<K: Eq + Hash>(
        &mut self,
        key: impl Fn(usize, &Unit) -> Option<K>,
        least_likeness: Option<f32>,
        origin: Origin,
    ) {
        let mut by_key: HashMap<K, Vec<(usize, UnitRef)>> = HashMap::default();
        for (place, old) in self.unclaimed.iter().enumerate().rev() {
            if let Some((key, source)) = old.and_then(|(file, it)| Some((key(file, it.unit)?, it)))
            {
                by_key.entry(key).or_default().push((place, source));
            }
        }
        for (place, (file, origins)) in self.change.files.iter().zip(&mut self.origins).enumerate()
        {
            let units = file.facts.units.iter().zip(origins);
            for (unit, found) in units.filter(|(_, found)| matches!(found, Origin::New)) {
                let Some(candidates) = key(place, unit).and_then(|key| by_key.get_mut(&key)) else {
                    continue;
                };
                let chosen = match least_likeness {
                    None => candidates.len().checked_sub(1),
                    Some(least) => likest(UnitRef { facts: &file.facts, unit }, candidates, least),
                };
                if let Some((old, _)) = chosen.map(|chosen| candidates.remove(chosen)) {
                    self.unclaimed[old] = None;
                    *found = origin;
                }
            }
        }
    }
}

fn likest(new: UnitRef, candidates: &[(usize, UnitRef)], least: f32) -> Option<usize> {
    let words = new.words();
    let nearest = candidates.iter().enumerate().rev().take(MAX_NAMESAKES);
    let scored = nearest.map(|(place, (_, old))| (place, words.likeness(&old.words())));
    let best = scored.min_by(|a, b| b.1.total_cmp(&a.1));
    best.filter(|&(_, likeness)| likeness >= least).map(|(place, _)| place)
}
