//! Pairs the files that a change deletes with those that it adds, by their words.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::code::lang::{FileFacts, Word};
use crate::support::path::name_of;

/// The share of words from which two pieces of code are versions of each other.
pub(super) const ALIKE: f32 = 0.5;
/// With more pairs, only files of one name are compared. Their functions are still traced.
const MAX_PAIRS: usize = 250_000;

pub(super) struct WordSet(Vec<Word>);

impl WordSet {
    pub(super) fn of(words: impl Iterator<Item = Word>) -> WordSet {
        let mut words: Vec<_> = words.collect();
        words.sort_unstable();
        WordSet(words)
    }

    /// The share of all their words that both have.
    pub(super) fn likeness(&self, other: &WordSet) -> f32 {
        let mut others = other.0.iter().peekable();
        let is_shared = |word: &&Word| {
            while others.next_if(|other| other < word).is_some() {}
            others.next_if_eq(word).is_some()
        };
        let shared = self.0.iter().filter(is_shared).count();
        shared as f32 / (self.0.len() + other.0.len() - shared).max(1) as f32
    }
}

struct Candidate<'f> {
    place: usize,
    name: &'f str,
    words: WordSet,
}

/// For each added file, the place of the deleted one that it continues.
pub(crate) fn renames<'f>(
    deleted: &[(&'f str, &'f FileFacts)],
    added: &[(&'f str, &'f FileFacts)],
) -> Vec<Option<usize>> {
    let prepare = |(place, &(path, facts)): (usize, &(&'f str, &FileFacts))| Candidate {
        place,
        name: name_of(path),
        words: WordSet::of(facts.words.iter().map(|&(word, _)| word)),
    };
    let [old, new] =
        [deleted, added].map(|files| files.par_iter().enumerate().map(prepare).collect::<Vec<_>>());

    // A folder's move is settled here, however many files it has.
    let mut twins: HashMap<_, Vec<&Candidate>> = HashMap::default();
    old.iter().rev().for_each(|it| twins.entry((it.name, &it.words.0)).or_default().push(it));
    let mut sources: Vec<_> =
        new.iter().map(|it| Some(twins.get_mut(&(it.name, &it.words.0))?.pop()?.place)).collect();
    let mut is_taken = vec![false; old.len()];
    sources.iter().flatten().for_each(|&from| is_taken[from] = true);

    let old: Vec<_> = old.iter().filter(|it| !is_taken[it.place]).collect();
    let new: Vec<_> = new.iter().filter(|it| sources[it.place].is_none()).collect();
    for (from, to) in alike(&old, &new) {
        if sources[to].is_none() && !is_taken[from] {
            (sources[to], is_taken[from]) = (Some(from), true);
        }
    }
    sources
}

/// The places of each pair that is alike: the likest first, and of those the namesakes.
fn alike(old: &[&Candidate], new: &[&Candidate]) -> impl Iterator<Item = (usize, usize)> + use<> {
    let compares_all = old.len() * new.len() <= MAX_PAIRS;
    let mut groups: HashMap<_, Vec<_>> = HashMap::default();
    old.iter()
        .for_each(|it| groups.entry((!compares_all).then_some(it.name)).or_default().push(it));
    let pairs_of = |new: &&Candidate| {
        let group = groups.get(&(!compares_all).then_some(new.name)).into_iter().flatten();
        let pair = |old: &&&Candidate| {
            (new.words.likeness(&old.words), old.name == new.name, (old.place, new.place))
        };
        group.map(pair).filter(|(likeness, ..)| *likeness >= ALIKE).collect::<Vec<_>>()
    };
    let mut pairs: Vec<_> = new.par_iter().flat_map_iter(pairs_of).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    pairs.into_iter().map(|(.., places)| places)
}

#[test]
fn a_moved_folder_keeps_its_order_and_a_renamed_file_is_found_beside_it() {
    let parse = |text: &str| -> FileFacts {
        let language = crate::code::lang::language_of("a.php").unwrap();
        crate::analysis::project::load::parse(language, text.as_bytes()).unwrap()
    };
    let (same, other) = (parse("<?php show($page);"), parse("<?php send($mail, $to, $body);"));
    let mut deleted = vec![("old/index.php", &same); 2000];
    let mut added = vec![("new/index.php", &same); 2000];
    deleted.push(("mail.php", &other));
    added.push(("post.php", &other));
    assert_eq!(renames(&deleted, &added), (0..=2000).map(Some).collect::<Vec<_>>());
}
