//! The change model: how much a change looks like a security fix that is taken back.
//!
//! Each hunk that has lost something gets a linear score, from its own function alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::LARGEST_WEIGHT;
use crate::scoring::features::change::{Feature, Group, Site, key};

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct ChangeModel {
    /// In the order of their keys.
    pub(crate) weights: Vec<Weight>,
    /// The scores above which a function is stopped, and listed.
    pub(crate) stops_above: f32,
    pub(crate) lists_above: f32,
    /// A model of format 3 also weighs the whole change, for which each hunk now stands alone.
    #[serde(skip)]
    pub(crate) weighs_whole_changes: bool,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Weight {
    #[serde(with = "postcard::fixint::le")]
    pub(crate) key: u64,
    pub(crate) weight: f32,
}

/// A function that seems to have lost a defence.
pub(crate) struct Loss<'r> {
    pub(crate) site: &'r Site<'r>,
    /// On the old side.
    pub(crate) line: u32,
    /// Otherwise it is a near miss.
    pub(crate) is_clear: bool,
}

impl ChangeModel {
    fn weight(&self, group: Group, token: &str) -> f32 {
        let place = self.weights.binary_search_by_key(&key(group, token), |it| it.key);
        place.map_or(0.0, |place| self.weights[place].weight)
    }

    fn sum(&self, features: &[Feature]) -> f32 {
        features.iter().map(|it| self.weight(it.group, &it.token) * it.value).sum()
    }

    fn score(&self, site: &Site) -> f32 {
        let of_whole = self.weighs_whole_changes.then(|| self.sum(&site.as_whole_change()));
        self.sum(&site.features) + of_whole.unwrap_or(0.0)
    }

    /// Whether the weights alone would stop or list one of the sites.
    pub(crate) fn suspects(&self, sites: &[Site]) -> bool {
        sites.iter().any(|site| self.score(site) > self.lists_above)
    }

    /// The sites that score high, or in which the catalogue knows what was lost. Of those of one
    /// function, only the clearest.
    pub(crate) fn losses<'r>(&self, sites: &'r [Site]) -> Vec<Loss<'r>> {
        let is_same =
            |a: &Site, b: &Site| a.owner.is_some() && (a.files, a.owner) == (b.files, b.owner);
        let clearest = |sites: &'r [Site]| {
            let scored = sites.iter().rev().map(|site| (site, self.score(site)));
            let (site, score) = scored.max_by(|a, b| {
                a.0.known.is_some().cmp(&b.0.known.is_some()).then(a.1.total_cmp(&b.1))
            })?;
            let is_clear = score > self.stops_above || site.known.is_some();
            let line =
                || site.known.map_or_else(|| self.telling_line(site), |it| *it.lines.start());
            (is_clear || score > self.lists_above).then(|| Loss { site, line: line(), is_clear })
        };
        sites.chunk_by(is_same).filter_map(clearest).collect()
    }

    /// The line whose lost tokens weigh most.
    fn telling_line(&self, site: &Site) -> u32 {
        let mut lines = BTreeMap::<u32, f32>::new();
        for &(token, line) in &site.lost {
            *lines.entry(line).or_default() += self.weight(Group::Lost, token);
        }
        lines.into_iter().min_by(|a, b| b.1.total_cmp(&a.1)).map_or(1, |(line, _)| line)
    }

    /// A score that is no number would pass every change.
    pub(super) fn is_consistent(&self) -> bool {
        let weights = self.weights.iter().map(|it| it.weight);
        let mut numbers = weights.chain([self.stops_above, self.lists_above]);
        self.weights.is_sorted_by_key(|it| it.key) && numbers.all(|it| it.abs() <= LARGEST_WEIGHT)
    }
}

#[cfg(test)]
pub(crate) mod tests;
