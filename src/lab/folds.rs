//! Puts projects into folds so that none is tested on code that a relative was trained on.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::code::lang::Count;
use crate::lab::dataset::Record;

pub(super) const FOLDS: u8 = 5;
/// Projects are relatives if this share of the smaller one's functions is in the other too.
const SHARED_CODE: f32 = 0.15;
/// Shorter functions are written alike by strangers.
const MIN_TOKENS: u32 = 60;
/// An owner with projects in this many given folds is a foundation, not a family.
const MIN_UMBRELLA_FOLDS: usize = 2;

/// A set of folds, one bit each. The default is empty.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Folds(u8);

impl Folds {
    pub(super) fn and(self, fold: u8) -> Folds {
        Folds(self.0 | 1 << fold)
    }

    pub(super) fn has(self, fold: u8) -> bool {
        self == self.and(fold)
    }

    pub(super) fn others(self) -> impl Iterator<Item = u8> {
        (0..FOLDS).filter(move |&fold| !self.has(fold))
    }
}

/// What a project is recognised by.
pub(super) struct Kinship {
    owner: String,
    given_fold: Option<u8>,
    commits: Vec<u64>,
    functions: Vec<u64>,
}

impl Kinship {
    pub(super) fn of(record: &Record) -> Kinship {
        let files = record.snapshots.iter().flat_map(|snapshot| &snapshot.files);
        // Unrelated projects bundle the same scripts.
        let own = files.filter(|file| !file.path.ends_with(".js"));
        let units = own
            .flat_map(|file| &file.facts.units)
            .filter(|unit| unit.counts[Count::Tokens] >= MIN_TOKENS);
        let mut functions: Vec<_> = units.map(|unit| unit.fingerprint).collect();
        functions.sort_unstable();
        functions.dedup();
        Kinship {
            owner: owner_of(&record.repo),
            given_fold: record.fold.map(|fold| fold % FOLDS),
            commits: record.lineage.iter().map(|id| xxh3_64(id.as_bytes())).collect(),
            functions,
        }
    }
}

pub(super) fn owner_of(repo: &str) -> String {
    repo.split('/').next().unwrap_or_default().to_lowercase()
}

/// How many items each pair of projects has in common.
fn overlaps<'k>(items: impl Iterator<Item = &'k Vec<u64>>) -> HashMap<(usize, usize), u32> {
    let mut all: Vec<_> = items
        .enumerate()
        .flat_map(|(project, items)| items.iter().map(move |&item| (item, project)))
        .collect();
    all.sort_unstable();
    let mut overlaps = HashMap::default();
    for holders in all.chunk_by(|a, b| a.0 == b.0) {
        for (place, &(_, first)) in holders.iter().enumerate() {
            holders[place + 1..]
                .iter()
                .for_each(|&(_, second)| *overlaps.entry((first, second)).or_default() += 1);
        }
    }
    overlaps
}

fn relatives(projects: &[Kinship]) -> Vec<Vec<usize>> {
    let commits = overlaps(projects.iter().map(|project| &project.commits));
    let functions = overlaps(projects.iter().map(|project| &project.functions));
    let is_umbrella = |owner: &str| {
        let owned = projects.iter().filter(|project| project.owner == owner);
        owned.filter_map(|project| project.given_fold).collect::<foldhash::HashSet<_>>().len()
            >= MIN_UMBRELLA_FOLDS
    };
    let related = |a: usize, b: usize| {
        let (pair, first, second) = ((a.min(b), a.max(b)), &projects[a], &projects[b]);
        let smaller = first.functions.len().min(second.functions.len()) as f32;
        commits.contains_key(&pair)
            || functions.get(&pair).is_some_and(|&shared| shared as f32 >= SHARED_CODE * smaller)
            || first.owner == second.owner && !is_umbrella(&first.owner)
    };
    let all = || 0..projects.len();
    all().map(|a| all().filter(|&b| a != b && related(a, b)).collect()).collect()
}

/// Each project's fold. One with relatives in two given folds has none, and is not trained on.
pub(super) fn assign(projects: &[Kinship]) -> Vec<Option<u8>> {
    let relatives = relatives(projects);
    let mut folds: Vec<_> = projects.iter().map(|project| project.given_fold).collect();
    let mut settled: Vec<_> = folds.iter().map(Option::is_some).collect();
    let mut next_fold = (0..FOLDS).cycle();
    for first in 0..projects.len() {
        if settled[first] {
            continue;
        }
        // The family of projects without a given fold that this one belongs to.
        let (mut family, mut given, mut visited) = (vec![first], Vec::new(), 0);
        settled[first] = true;
        while let Some(&member) = family.get(visited) {
            visited += 1;
            for &relative in &relatives[member] {
                given.extend(projects[relative].given_fold);
                if !std::mem::replace(&mut settled[relative], true) {
                    family.push(relative);
                }
            }
        }
        let commonest = given
            .iter()
            .copied()
            .max_by_key(|fold| (given.iter().filter(|it| *it == fold).count(), *fold));
        let fold = commonest.or_else(|| next_fold.next());
        for member in family {
            let mut near =
                relatives[member].iter().filter_map(|&relative| projects[relative].given_fold);
            folds[member] = fold.filter(|&fold| near.all(|other| other == fold));
        }
    }
    folds
}

#[test]
fn relatives_share_a_fold() {
    let project = |owner: &str, given_fold, commits: &[u64], functions: &[u64]| Kinship {
        owner: owner.into(),
        given_fold,
        commits: commits.into(),
        functions: functions.into(),
    };
    let projects = [
        project("a", Some(3), &[1], &[10, 11]),
        project("b", Some(4), &[2], &[20, 21]),
        project("fork", None, &[1], &[]),
        project("copy", None, &[], &[20, 30]),
        project("b", None, &[], &[]),
        project("stranger", None, &[5], &[50]),
        project("both", None, &[1], &[21]),
    ];
    assert_eq!(assign(&projects), [Some(3), Some(4), Some(3), Some(4), Some(4), Some(0), None]);
}
