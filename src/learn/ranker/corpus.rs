//! A data set in the form that training needs: encoded once, with folds and a vocabulary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::folds::{self, FOLDS, Folds, Kinship};
use super::sample::Sample;
use crate::error::hinted;
use crate::features::{self, Vocabulary};
use crate::lang::Word;
use crate::learn::advisories::Advisory;
use crate::learn::dataset::{self, Record};
use crate::output;

/// A word must be used by this many owners' projects, so that none is one project's own. A small
/// data set makes do with a fifth of its owners.
const MIN_OWNERS: u32 = 12;
/// The share of a project's files that is assumed to have a word that no project has.
const UNSEEN_COMMONNESS: f32 = 0.01;

pub(super) struct Corpus {
    /// Every word that is common enough in some choice of folds, in order.
    pub(super) words: Vec<Word>,
    /// For each word, by fold.
    usage: Vec<[Usage; FOLDS as usize]>,
    owners: [u32; FOLDS as usize],
    pub(super) projects: Vec<Member>,
    pub(super) samples: Vec<Sample>,
    /// Projects with relatives in two given folds.
    pub(super) left_out: Vec<String>,
    /// Names the data, for results that are kept between runs.
    pub(super) id: String,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    owners: u32,
    projects: u32,
    /// The sum, over those projects, of the share of their files that has the word.
    shares: f32,
}

pub(super) struct Member {
    pub(super) repo: String,
    pub(super) fold: u8,
    pub(super) advisories: Vec<Advisory>,
    pub(super) snapshots: usize,
}

pub(super) fn owner_of(repo: &str) -> String {
    repo.split('/').next().unwrap_or_default().to_lowercase()
}

/// The share of a project's files that has each word.
fn word_shares(record: &Record) -> Vec<(Word, f32)> {
    let mut holders: HashMap<Word, u32> = HashMap::default();
    let files = record.snapshots.iter().flat_map(|snapshot| &snapshot.files);
    for file in files.clone() {
        let words = file.facts.words.iter().map(|&(word, _)| word);
        words
            .chain(features::path_words(&file.path))
            .for_each(|word| *holders.entry(word).or_default() += 1);
    }
    let total = files.count() as f32;
    holders.into_iter().map(|(word, holders)| (word, holders as f32 / total)).collect()
}

fn each_record<T: Send>(
    task: &'static str,
    files: &[PathBuf],
    take: impl Fn(usize, Record) -> T + Sync,
) -> Result<Vec<T>> {
    let progress = output::progress(task, files.len());
    let read = |(place, file): (usize, &PathBuf)| {
        progress.inc(1);
        Ok(take(place, Record::read(file)?))
    };
    files.par_iter().with_max_len(1).enumerate().map(read).collect()
}

impl Corpus {
    /// The records are read twice, since they need not all fit in memory as they are.
    pub(super) fn load(folder: &Path) -> Result<Corpus> {
        let files = dataset::record_files(folder)?;
        let surveys = each_record("counting words", &files, |_, record| {
            let (kinship, shares) = (Kinship::of(&record), word_shares(&record));
            let Record { repo, advisories, snapshots, .. } = record;
            (kinship, (Member { repo, fold: 0, advisories, snapshots: snapshots.len() }, shares))
        })?;
        let (kinships, surveys): (Vec<_>, Vec<_>) = surveys.into_iter().unzip();
        let (mut projects, mut kept_files, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        let mut by_owner: BTreeMap<(u8, String), Vec<Vec<(Word, f32)>>> = BTreeMap::new();
        for ((fold, (member, shares)), file) in
            folds::assign(&kinships).into_iter().zip(surveys).zip(&files)
        {
            match fold {
                _ if member.snapshots == 0 => {}
                None => left_out.push(member.repo),
                Some(fold) => {
                    by_owner.entry((fold, owner_of(&member.repo))).or_default().push(shares);
                    projects.push(Member { fold, ..member });
                    kept_files.push(file.clone());
                }
            }
        }
        let id = dataset::identity(&files)?;
        let mut corpus = Corpus {
            words: Vec::new(),
            usage: Vec::new(),
            owners: Default::default(),
            projects,
            samples: Vec::new(),
            left_out,
            id,
        };
        corpus.choose_words(by_owner);
        let used_folds = corpus.owners.iter().filter(|&&owners| owners > 0).count();
        let hint = "add repositories of other owners, or train a table learner with --learner";
        ensure!(
            used_folds > 1,
            hinted("a ranking model needs fixes in at least two unrelated projects", hint)
        );

        // A sample leans on the word statistics of its own fold, which tell nothing of the others.
        let only = |fold| Folds::default().and(fold).others().fold(Folds::default(), Folds::and);
        let priors: Vec<_> = (0..FOLDS).map(|fold| corpus.commonness(only(fold))).collect();
        let vocabulary = Vocabulary::new(&corpus.words);
        let samples = each_record("making features", &kept_files, |project, record| {
            let member = &corpus.projects[project];
            let sample = |snapshot| {
                Sample::new(snapshot, project, member, &vocabulary, &priors[member.fold as usize])
            };
            record.snapshots.into_iter().map(sample).collect::<Vec<_>>()
        })?;
        corpus.samples = samples.into_iter().flatten().collect();
        Ok(corpus)
    }

    fn choose_words(&mut self, by_owner: BTreeMap<(u8, String), Vec<Vec<(Word, f32)>>>) {
        let mut usage: HashMap<Word, [Usage; FOLDS as usize]> = HashMap::default();
        for ((fold, _), projects) in by_owner {
            self.owners[fold as usize] += 1;
            let mut seen = HashSet::default();
            for (word, share) in projects.into_iter().flatten() {
                let usage = &mut usage.entry(word).or_default()[fold as usize];
                usage.owners += u32::from(seen.insert(word));
                usage.projects += 1;
                usage.shares += share;
            }
        }
        let least = self.min_owners(Folds::default());
        let mut common: Vec<_> = usage
            .into_iter()
            .filter(|(_, it)| total(it, Folds::default()).owners >= least)
            .collect();
        common.sort_unstable_by_key(|&(word, _)| word);
        (self.words, self.usage) = common.into_iter().unzip();
    }

    fn min_owners(&self, unseen: Folds) -> u32 {
        (unseen.others().map(|fold| self.owners[fold as usize]).sum::<u32>() / 5)
            .clamp(1, MIN_OWNERS)
    }

    /// For each word, whether a model that has not seen these folds may know it.
    pub(super) fn known_words(&self, unseen: Folds) -> Vec<bool> {
        let least = self.min_owners(unseen);
        self.usage.iter().map(|usage| total(usage, unseen).owners >= least).collect()
    }

    /// For each word, the usual share of files that has it, in a project that has it at all.
    pub(super) fn commonness(&self, unseen: Folds) -> Vec<f32> {
        let share = |usage: Usage| (usage.shares + UNSEEN_COMMONNESS) / (usage.projects + 1) as f32;
        self.usage.iter().map(|usage| share(total(usage, unseen))).collect()
    }

    pub(super) fn samples_without(&self, unseen: Folds) -> impl Iterator<Item = &Sample> + Clone {
        self.samples.iter().filter(move |sample| !unseen.has(sample.fold))
    }
}

fn total(usage: &[Usage; FOLDS as usize], unseen: Folds) -> Usage {
    unseen.others().map(|fold| usage[fold as usize]).fold(Usage::default(), |sum, more| Usage {
        owners: sum.owners + more.owners,
        projects: sum.projects + more.projects,
        shares: sum.shares + more.shares,
    })
}
