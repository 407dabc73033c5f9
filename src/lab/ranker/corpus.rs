//! A data set in the form that training needs: encoded once, with folds and a vocabulary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::sample::{Member, Sample};
use crate::analysis::project::File;
use crate::code::lang::{Word, WordKind};
use crate::lab::dataset::{
    Record, Stored, {self},
};
use crate::lab::folds::{
    FOLDS, Folds, Kinship, owner_of, {self},
};
use crate::scoring::features::{
    Vocabulary, {self},
};
use crate::support::error::hinted;
use crate::support::output;

/// A word must be used by this many owners' projects, so that none is one project's own. A small
/// data set makes do with a fifth of its owners.
const MIN_OWNERS: u32 = 12;

pub(super) struct Corpus {
    /// Every word that is common enough in some choice of folds, in order.
    pub(super) words: Vec<Word>,
    /// For each word, the owners who use it.
    usage: Vec<ByFold>,
    owners: ByFold,
    pub(super) projects: Vec<Member>,
    pub(super) samples: Vec<Sample>,
    /// Projects with relatives in two given folds.
    pub(super) left_out: Vec<String>,
    /// Names the data, for results that are kept between runs.
    pub(super) id: String,
}

type ByFold = [u32; FOLDS as usize];

fn words_of(record: &Record) -> HashSet<Word> {
    let files = record.snapshots.iter().flat_map(|snapshot| &snapshot.files);
    let in_path = |file: &File| features::path_words(&file.path);
    let in_code = files.clone().flat_map(|file| &file.facts.words).map(|&(word, _)| word);
    in_code.chain(files.flat_map(in_path)).collect()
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
        let vocabularies = each_record("counting words", &files, |_, record| {
            let (kinship, words) = (Kinship::of(&record), words_of(&record));
            let Record { repo, advisories, snapshots, .. } = record;
            let member = Member { repo, fold: 0, advisories, snapshots: snapshots.len() };
            (kinship, (member, words))
        })?;
        let (kinships, vocabularies): (Vec<_>, Vec<_>) = vocabularies.into_iter().unzip();
        let (mut projects, mut kept_files, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        let mut by_owner: BTreeMap<(u8, String), HashSet<Word>> = BTreeMap::new();
        for ((fold, (member, words)), file) in
            folds::assign(&kinships).into_iter().zip(vocabularies).zip(&files)
        {
            match fold {
                _ if member.snapshots == 0 => {}
                None => left_out.push(member.repo),
                Some(fold) => {
                    by_owner.entry((fold, owner_of(&member.repo))).or_default().extend(words);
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

        let vocabulary = Vocabulary::new(&corpus.words);
        let samples = each_record("making features", &kept_files, |project, record| {
            let member = &corpus.projects[project];
            let sample = |snapshot| Sample::new(snapshot, project, member, &vocabulary);
            record.snapshots.into_iter().map(sample).collect::<Vec<_>>()
        })?;
        corpus.samples = samples.into_iter().flatten().collect();
        Ok(corpus)
    }

    fn choose_words(&mut self, by_owner: BTreeMap<(u8, String), HashSet<Word>>) {
        let mut usage: HashMap<Word, ByFold> = HashMap::default();
        for ((fold, _), words) in by_owner {
            self.owners[fold as usize] += 1;
            words.into_iter().for_each(|word| usage.entry(word).or_default()[fold as usize] += 1);
        }
        let least = self.min_owners(Folds::default());
        let is_common = |(_, it): &(_, &ByFold)| total(it, Folds::default()) >= least;
        let mut common: Vec<_> =
            usage.iter().filter(is_common).map(|(&word, &it)| (word, it)).collect();
        // A project's name is no feature, unless most owners use it as an ordinary word.
        let names = self.projects.iter().flat_map(|project| project.repo.split('/'));
        let names: HashSet<_> =
            names.map(|name| Word::new(WordKind::Name, name.as_bytes())).collect();
        let owners = total(&self.owners, Folds::default());
        let is_ordinary =
            |name| usage.get(&name).is_some_and(|it| total(it, Folds::default()) * 2 > owners);
        common.retain(|(word, _)| {
            let name = word.as_kind(WordKind::Name);
            !names.contains(&name) || is_ordinary(name)
        });
        common.sort_unstable_by_key(|&(word, _)| word);
        (self.words, self.usage) = common.into_iter().unzip();
    }

    fn min_owners(&self, unseen: Folds) -> u32 {
        (total(&self.owners, unseen) / 5).clamp(1, MIN_OWNERS)
    }

    /// For each word, whether a model that has not seen these folds may know it.
    pub(super) fn known_words(&self, unseen: Folds) -> Vec<bool> {
        let least = self.min_owners(unseen);
        self.usage.iter().map(|usage| total(usage, unseen) >= least).collect()
    }

    pub(super) fn samples_without(&self, unseen: Folds) -> impl Iterator<Item = &Sample> + Clone {
        self.samples.iter().filter(move |sample| !unseen.has(sample.fold))
    }
}

fn total(counts: &ByFold, unseen: Folds) -> u32 {
    unseen.others().map(|fold| counts[fold as usize]).sum()
}
