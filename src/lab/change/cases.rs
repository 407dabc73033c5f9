//! A data set's changes in the form that training needs: encoded once, in both directions.

use std::path::Path;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::analysis::flow::catalogue::Catalogue;
use crate::lab::dataset::Stored;
use crate::lab::dataset::changes::{Changes, Example, Kind};
use crate::lab::folds::{FOLDS, Folds, owner_of};
use crate::lab::minimise::dot;
use crate::scoring::features::change::{Alone, Difference, Feature, Pieces, Site, key, stems};
use crate::support::output;

/// A feature must be in the changes of this many owners, so that none is one project's own.
const MIN_OWNERS: u32 = 8;
/// A project's name is an ordinary word if one owner in this many uses it.
const ORDINARY_AMONG: usize = 5;
/// A larger ordinary change is not taken back: that would only delete a feature.
const MAX_UNDONE_LINES: usize = 120;
const MAX_UNDONE_FILES: usize = 5;

pub(super) struct Cases {
    /// Those of one project are together.
    pub(super) all: Vec<Case>,
    /// For each project.
    pub(super) owners: Vec<usize>,
    /// Each feature that is common enough in some choice of folds, in order.
    pub(super) keys: Vec<u64>,
    /// For each of them, its owners in each fold.
    usage: Vec<[u32; FOLDS as usize]>,
}

/// A change in one direction. Its features are named by their keys, and later by their places.
pub(super) struct Case<Id = u32> {
    pub(super) project: usize,
    pub(super) fold: u8,
    pub(super) kind: Kind,
    pub(super) is_undone: bool,
    /// Whether the catalogue alone stops it.
    pub(super) is_known: bool,
    pub(super) sites: Vec<Vec<(Id, f32)>>,
}

/// It follows the features' weights.
pub(super) fn intercept(weights: &[f32]) -> f32 {
    weights[weights.len() - 1]
}

impl Case {
    /// That of its likeliest site.
    pub(super) fn score(&self, weights: &[f32]) -> f32 {
        let sites = self.sites.iter().map(|site| dot(site, weights));
        intercept(weights) + sites.fold(f32::NEG_INFINITY, f32::max)
    }
}

/// One project's cases, and the keys of its features that spell a project's name.
type Encoded = (Vec<Case<u64>>, HashSet<u64>);

fn encode(examples: &[Example], project: usize, fold: u8, names: &HashSet<String>) -> Encoded {
    let (mut cases, mut named) = (Vec::new(), HashSet::default());
    let mut row = |features: &[Feature]| -> Vec<_> {
        let entry = |Feature { group, token, value }: &Feature| {
            let is_name = token.rsplit(':').next().is_some_and(|word| names.contains(word));
            named.extend(is_name.then(|| key(*group, token)));
            (key(*group, token), *value)
        };
        features.iter().map(entry).collect()
    };
    for Example { kind, edits, lines, .. } in examples {
        let mut add = |is_undone, sites: Vec<Site>| {
            cases.push(Case {
                project,
                fold,
                kind: *kind,
                is_undone,
                is_known: sites.iter().any(|site| site.known.is_some()),
                sites: sites.iter().map(|site| row(&site.features)).collect(),
            });
        };
        let difference = Difference::of(&Pieces::of(edits, Catalogue::bundled()), &Alone);
        add(false, difference.done());
        if *kind != Kind::Ordinary || *lines <= MAX_UNDONE_LINES && edits.len() <= MAX_UNDONE_FILES
        {
            add(true, difference.undone());
        }
    }
    (cases, named)
}

/// How the names of owners and repositories would stand in tokens.
fn names_of(projects: &[(&str, u8)]) -> HashSet<String> {
    let spellings = |name: &str| {
        let whole = name.replace(['-', '_', '.'], "").to_lowercase();
        let words: Vec<_> = stems(name).collect();
        if words.len() == 1 { [words, vec![whole]].concat() } else { vec![whole] }
    };
    projects.iter().flat_map(|(repo, _)| repo.split('/')).flat_map(spellings).collect()
}

impl Cases {
    pub(super) fn load(dataset: &Path, projects: &[(&str, u8)]) -> Result<Cases> {
        let names = names_of(projects);
        let progress = output::progress("reading changes", projects.len());
        let read = |(project, &(repo, fold)): (usize, &(&str, u8))| {
            let changes = Changes::read(&Changes::file(dataset, repo))?;
            progress.inc(1);
            Ok(encode(&changes.examples, project, fold, &names))
        };
        let encoded: Vec<Encoded> =
            projects.par_iter().with_max_len(1).enumerate().map(read).collect::<Result<_>>()?;
        let (cases, named): (Vec<_>, Vec<_>) = encoded.into_iter().unzip();
        let named: HashSet<_> = named.into_iter().flatten().collect();

        let owner_names: Vec<_> = projects.iter().map(|(repo, _)| owner_of(repo)).collect();
        let first_of = |name| owner_names.iter().position(|it| it == name).unwrap_or_default();
        let owners: Vec<_> = owner_names.iter().map(first_of).collect();
        let mut by_owner: HashMap<(u8, usize), HashSet<u64>> = HashMap::default();
        for case in cases.iter().flatten() {
            let keys = case.sites.iter().flatten().map(|&(key, _)| key);
            by_owner.entry((case.fold, owners[case.project])).or_default().extend(keys);
        }
        let mut usage: HashMap<u64, [u32; FOLDS as usize]> = HashMap::default();
        for (&(fold, _), keys) in &by_owner {
            keys.iter().for_each(|&key| usage.entry(key).or_default()[fold as usize] += 1);
        }
        let is_common = |(key, by_fold): &(u64, [u32; FOLDS as usize])| {
            let users: u32 = by_fold.iter().sum();
            let is_ordinary = users as usize * ORDINARY_AMONG >= by_owner.len();
            users >= MIN_OWNERS && (is_ordinary || !named.contains(key))
        };
        let mut common: Vec<_> = usage.into_iter().filter(is_common).collect();
        common.sort_unstable();
        let (keys, usage): (Vec<_>, Vec<_>) = common.into_iter().unzip();

        let places: HashMap<_, _> = keys.iter().copied().zip(0..).collect();
        let placed = |row: Vec<(u64, f32)>| -> Vec<_> {
            row.into_iter().filter_map(|(key, value)| Some((*places.get(&key)?, value))).collect()
        };
        let case = |Case { project, fold, kind, is_undone, is_known, sites }| {
            let sites = Vec::into_iter(sites).map(placed).collect();
            Case { project, fold, kind, is_undone, is_known, sites }
        };
        Ok(Cases { all: cases.into_iter().flatten().map(case).collect(), owners, keys, usage })
    }

    /// For each feature, whether a model that has not seen these folds may know it.
    pub(super) fn known(&self, unseen: Folds) -> impl Iterator<Item = bool> {
        let users = move |it: &[u32]| unseen.others().map(|fold| it[fold as usize]).sum::<u32>();
        self.usage.iter().map(move |usage| users(usage) >= MIN_OWNERS)
    }
}
