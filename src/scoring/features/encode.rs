//! A file's words and counts as the vectors that a model's word models weigh.

use std::ops::Range;

use foldhash::HashMap;

use super::code::{CODE_SIGNALS, Code};
use super::signals::PLACES;
use crate::code::lang::{
    FileFacts, Topic, UnitKind, Word, WordKind, {self},
};
use crate::support::path::{folder_of, name_of};

/// Repeating a word makes it count up to this many times.
const MAX_EMPHASIS: f32 = 3.0;
/// A word of the path counts about as much as one that a typical file uses a few times.
const PATH_VALUE: f32 = 0.2;

/// The words that a model knows, by their place in its weights.
#[derive(Default)]
pub(crate) struct Vocabulary(HashMap<Word, u32>);

impl Vocabulary {
    pub(crate) fn new(words: &[Word]) -> Vocabulary {
        Vocabulary(words.iter().copied().zip(0..).collect())
    }

    fn id(&self, word: Word) -> Option<u32> {
        self.0.get(&word).copied()
    }
}

/// The distinct words of a file's name and of its folders.
pub(crate) fn path_words(path: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let stem = name_of(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    lang::split_words(WordKind::FileName, stem, |word| words.push(word));
    lang::split_words(WordKind::Folder, folder_of(path), |word| words.push(word));
    words.sort_unstable();
    words.dedup();
    words
}

#[derive(Clone, Copy)]
pub(crate) struct FeatureVector<'e> {
    pub(crate) code: &'e [f32; CODE_SIGNALS],
    /// Ids in the vocabulary, with values.
    pub(crate) words: &'e [(u32, f32)],
    pub(crate) path: &'e [(u32, f32)],
}

impl FeatureVector<'_> {
    /// The magnitude of its number of tokens.
    pub(crate) fn size(self) -> f32 {
        self.code[PLACES.tokens]
    }
}

/// A [`FeatureVector`], as [`Encoded`] keeps it.
struct Stored {
    code: [f32; CODE_SIGNALS],
    words: Range<u32>,
}

pub(crate) struct Encoded {
    /// The whole file, then each unit that is ranked.
    parts: Vec<Stored>,
    words: Vec<(u32, f32)>,
    path: Vec<(u32, f32)>,
}

impl Encoded {
    fn row<'e>(&'e self, part: &'e Stored) -> FeatureVector<'e> {
        let words = &self.words[part.words.start as usize..part.words.end as usize];
        FeatureVector { code: &part.code, words, path: &self.path }
    }

    pub(crate) fn file(&self) -> FeatureVector<'_> {
        self.row(&self.parts[0])
    }

    pub(crate) fn unit(&self, place: usize) -> FeatureVector<'_> {
        self.row(&self.parts[1 + place])
    }

    /// One for each of [`FileFacts::ranked_units`].
    pub(crate) fn units(&self) -> impl ExactSizeIterator<Item = FeatureVector<'_>> {
        self.parts[1..].iter().map(|part| self.row(part))
    }
}

/// What is known of one of a file's distinct words.
struct WordInfo {
    id: Option<u32>,
    topic: Option<Topic>,
}

impl Vocabulary {
    pub(crate) fn encode(&self, path: &str, facts: &FileFacts) -> Encoded {
        let know =
            |&(word, _): &(Word, u32)| WordInfo { id: self.id(word), topic: Topic::of(word) };
        let known: Vec<_> = facts.words.iter().map(know).collect();
        let path = path_words(path)
            .into_iter()
            .filter_map(|word| Some((self.id(word)?, PATH_VALUE)))
            .collect();
        let mut encoded = Encoded { parts: Vec::new(), words: Vec::new(), path };

        let functions =
            facts.units.iter().filter(|unit| unit.kind == UnitKind::Function).count() as u32;
        let counts = facts.words.iter().map(|&(_, count)| count);
        encoded.add(&facts.counts, functions, known.iter().zip(counts));
        let mut uses = Vec::new();
        for (_, unit) in facts.ranked_units() {
            uses.extend(unit.words.iter());
            let words = uses.drain(..).map(|used| (&known[used.word as usize], used.count.into()));
            encoded.add(&unit.counts, (unit.kind == UnitKind::Function).into(), words);
        }
        encoded
    }
}

impl Encoded {
    fn add<'k>(
        &mut self,
        counts: &lang::Counts,
        functions: u32,
        words: impl ExactSizeIterator<Item = (&'k WordInfo, u32)>,
    ) {
        let distinct_words = words.len() as u32;
        let mut code = Code { counts, topics: [0; Topic::COUNT], distinct_words, functions };
        // Long code holds more words of every kind, which its size already says.
        let share = (distinct_words as f32 + 20.0).sqrt().recip();
        let start = self.words.len() as u32;
        for (word, count) in words {
            if let Some(topic) = word.topic {
                code.topics[topic as usize] += count;
            }
            let emphasis =
                if count <= 1 { 1.0 } else { (1.0 + libm::logf(count as f32)).min(MAX_EMPHASIS) };
            self.words.extend(word.id.map(|id| (id, emphasis * share)));
        }
        self.parts.push(Stored { code: code.signals(), words: start..self.words.len() as u32 });
    }
}
