//! A file's distinct tokens. Each is split into words once, however often it occurs.

use std::ops::Range;

use foldhash::HashMap;

use super::topic::INPUT_NAMES;
use super::word::{Word, WordKind, split_words};

/// A string or a run of HTML gives at most this many words: past it lies data or prose.
const MAX_WORDS_PER_TOKEN: usize = 200;

pub(super) type TokenId = u32;

#[derive(Default)]
pub(super) struct Tokens<'t> {
    ids: HashMap<(WordKind, &'t str), TokenId>,
    /// Where the words of each token lie in `token_words`.
    tokens: Vec<Range<u32>>,
    /// The words of all tokens, as indexes into `words`.
    token_words: Vec<u32>,
    word_ids: HashMap<Word, u32>,
    pub(super) words: Vec<Word>,
    skips_words: bool,
}

impl<'t> Tokens<'t> {
    /// With room for those of a file that has so many nodes, so that the tables seldom grow.
    pub(super) fn for_nodes(nodes: usize) -> Self {
        Tokens {
            ids: HashMap::with_capacity_and_hasher(nodes / 16, Default::default()),
            word_ids: HashMap::with_capacity_and_hasher((nodes / 16).min(1024), Default::default()),
            ..Tokens::default()
        }
    }

    /// Tells tokens apart, and gives them no words.
    pub(super) fn without_words() -> Self {
        Tokens { skips_words: true, ..Tokens::default() }
    }

    pub(super) fn has_words(&self) -> bool {
        !self.skips_words
    }

    pub(super) fn intern(&mut self, kind: WordKind, text: &'t str) -> TokenId {
        if let Some(&id) = self.ids.get(&(kind, text)) {
            return id;
        }
        let first = self.token_words.len();
        if self.has_words() {
            self.read_words(kind, text);
        }
        let id = self.tokens.len() as TokenId;
        self.tokens.push(first as u32..self.token_words.len() as u32);
        self.ids.insert((kind, text), id);
        id
    }

    /// Adds the words of a new token.
    fn read_words(&mut self, kind: WordKind, text: &str) {
        let limit = self.token_words.len() + MAX_WORDS_PER_TOKEN;
        split_words(kind, text, |word| {
            if self.token_words.len() < limit {
                self.add_word(word);
            }
        });
        if kind == WordKind::Name && INPUT_NAMES.contains(&text) {
            self.add_word(Word::new(WordKind::Input, text.as_bytes()));
        }
    }

    fn add_word(&mut self, word: Word) {
        let id = *self.word_ids.entry(word).or_insert_with(|| {
            self.words.push(word);
            self.words.len() as u32 - 1
        });
        self.token_words.push(id);
    }

    pub(super) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(super) fn words_of(&self, id: TokenId) -> &[u32] {
        let Range { start, end } = self.tokens[id as usize];
        &self.token_words[start as usize..end as usize]
    }

    pub(super) fn identifiers(&self) -> impl Iterator<Item = &'t str> {
        self.ids.keys().filter(|(kind, _)| *kind == WordKind::Name).map(|&(_, text)| text)
    }
}
