//! The functions that are most like one, and what they share with it.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Aspect, Space, Units, shared_names};
use crate::analysis::flow::{
    Flow, Kind, Route, {self},
};
use crate::audit::review::{Code, Place};

/// How a likeness from 0 to 1 is made up.
const OF_NAMES: f32 = 0.75;
const OF_FILES: f32 = 0.05;
const OF_SINK: f32 = 0.1;
const OF_MISSING_GUARD: f32 = 0.1;
/// So many of the shared calls, and of the other shared names, are shown.
const MAX_SHOWN: usize = 5;

/// What the flow analysis says of a function.
#[derive(Clone, Default)]
pub(crate) struct Traits {
    /// The kinds of dangerous call that request input reaches in it or through it.
    pub(crate) sinks: BTreeSet<Kind>,
    /// The guards that its route lacks, and most routes beside it have.
    pub(crate) missing_guards: BTreeSet<String>,
    /// It handles a route that has no guard at all.
    pub(crate) is_unguarded: bool,
}

impl Traits {
    /// `files` are sorted by path.
    pub(crate) fn of(files: &[Code], flows: &[Flow], routes: &[Route]) -> HashMap<Place, Traits> {
        let mut traits = HashMap::<Place, Traits>::default();
        let place = |at: &flow::Place| {
            let file = files.binary_search_by_key(&&*at.path, |file| file.path).ok()?;
            Some(Place { file, unit: Some(files[file].facts.unit_at(at.line)?) })
        };
        for flow in flows {
            for at in [&flow.via, &flow.sink().place].into_iter().filter_map(place) {
                traits.entry(at).or_default().sinks.insert(flow.kind);
            }
        }
        for route in routes {
            if let Some(at) = route.handler_place.as_ref().and_then(place) {
                let own = traits.entry(at).or_default();
                own.missing_guards.extend(route.missing_guard().map(String::from));
                own.is_unguarded |= route.guards.is_empty();
            }
        }
        traits
    }

    fn shared_with(&self, other: &Traits) -> Traits {
        Traits {
            sinks: &self.sinks & &other.sinks,
            missing_guards: &self.missing_guards & &other.missing_guards,
            is_unguarded: self.is_unguarded && other.is_unguarded,
        }
    }

    fn weight(&self) -> f32 {
        let part = |is_shared: bool, weight| if is_shared { weight } else { 0.0 };
        let lacks_guard = !self.missing_guards.is_empty();
        part(!self.sinks.is_empty(), OF_SINK)
            + part(lacks_guard, OF_MISSING_GUARD)
            + part(self.is_unguarded && !lacks_guard, OF_MISSING_GUARD / 4.0)
    }
}

pub(crate) struct Match {
    pub(crate) place: Place,
    /// The one of the given functions that it is most like.
    pub(crate) like: Place,
    /// From 0 to 1.
    pub(crate) likeness: f32,
    /// The rarest first.
    pub(crate) calls: Vec<String>,
    pub(crate) names: Vec<String>,
    pub(crate) shared: Traits,
}

/// The `count` other functions that are most like any of the given ones, which lie in one file.
pub(crate) fn most_like(
    files: &[Code],
    given: &[Place],
    traits: &HashMap<Place, Traits>,
    count: usize,
) -> Vec<Match> {
    let (units, whole) = rayon::join(|| Units::of(files), || Space::of_files(files, Aspect::Names));
    let functions = units.space.index(given.iter().filter_map(|&place| units.vector(place)));
    let home = whole.index(given.first().map(|place| place.file));
    let shared = |a: &Place, b: &Place| Some(traits.get(a)?.shared_with(traits.get(b)?));
    let in_file = |file: usize| {
        let of_files = OF_FILES * home.cosines(file).iter().sum::<f32>();
        let places =
            files[file].facts.ranked_units().map(move |(unit, _)| Place { file, unit: Some(unit) });
        let others = places.filter(|place| place.file != given[0].file || !given.contains(place));
        let best = |place: Place| {
            let each = given.iter().zip(functions.cosines(units.vector(place)?));
            let own = each.map(|(like, cosine)| {
                (OF_NAMES * cosine + shared(&place, like).map_or(0.0, |it| it.weight()), *like)
            });
            let (own, like) = own.max_by(|a, b| a.0.total_cmp(&b.0))?;
            (own > 0.0).then_some((own + of_files, place, like))
        };
        others.filter_map(best).collect::<Vec<_>>()
    };
    if given.is_empty() {
        return Vec::new();
    }
    let mut found: Vec<_> = (0..files.len()).into_par_iter().flat_map_iter(in_file).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.truncate(count);
    let describe = |(likeness, place, like): (f32, Place, Place)| {
        let common = shared_names(files, &units.space, [place, like]);
        let [calls, names] = [true, false].map(|wanted| {
            let of_kind = common.iter().filter(|it| it.is_called == wanted);
            of_kind.take(MAX_SHOWN).map(|it| it.name.clone()).collect()
        });
        let shared = shared(&place, &like).unwrap_or_default();
        Match { place, like, likeness: likeness.min(1.0), calls, names, shared }
    };
    found.into_par_iter().map(describe).collect()
}
