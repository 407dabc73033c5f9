//! Adds up how alike some code is to all that was read.

use std::collections::BTreeMap;
use std::mem;

use rayon::prelude::*;

use crate::audit::likeness::Space;

/// A sum of likenesses, and what gave the largest.
#[derive(Clone, Copy)]
pub(super) struct Pull<T> {
    pub(super) sum: f32,
    pub(super) largest: f32,
    pub(super) closest: Option<T>,
}

impl<T> Pull<T> {
    pub(super) fn of(likenesses: impl Iterator<Item = (T, f32)>) -> Self {
        let mut pull = Pull { sum: 0.0, largest: 0.0, closest: None };
        for (other, likeness) in likenesses {
            pull.sum += likeness;
            if likeness > pull.largest {
                (pull.largest, pull.closest) = (likeness, Some(other));
            }
        }
        pull
    }

    pub(super) fn closest_from(self, least: f32) -> Option<T> {
        self.closest.filter(|_| self.largest >= least)
    }
}

/// For each open file, its likeness to the files that were read. Those and the spaces have weights.
pub(super) fn pulls(
    spaces: &[(&Space, f32)],
    read: &BTreeMap<usize, f32>,
    is_open: &[bool],
) -> Vec<Pull<usize>> {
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
        Pull::of(alike.drain(..).map(take))
    };
    let scratch = || (vec![0.0; read.len()], Vec::new());
    (0..is_open.len()).into_par_iter().map_init(scratch, pull).collect()
}
