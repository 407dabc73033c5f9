//! CK's `uniqueWordsQty`. CK splits Eclipse's re-print of the code at spaces and some operators,
//! and drops whatever has other punctuation stuck to it; so this knows where that print has none.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::construct::Construct::{self, *};
use crate::lang::syntax::Node;

#[derive(Default)]
pub(super) struct Words<'s> {
    /// By a number that stands for the word.
    ids: HashMap<u64, u32>,
    met: Vec<u32>,
    /// For each word, the number of the last count that saw it.
    counted_in: Vec<u32>,
    counts: u32,
    /// A name that counts unless the next token sticks to it.
    pending: Option<&'s str>,
    last_sticks: bool,
}

impl<'s> Words<'s> {
    pub(super) fn for_text(text: &str) -> Self {
        let ids = HashMap::with_capacity_and_hasher(text.len().isqrt() * 2, Default::default());
        Words { ids, met: Vec::with_capacity(text.len() / 8), ..Words::default() }
    }

    pub(super) fn token(&mut self, node: Node<'s>, construct: Construct, all: &[Construct]) {
        let parent = || all[node.parent().kind_id() as usize];
        let (sticks_to_last, sticks_to_next) = match construct {
            Dot => (true, true),
            Ordering if node.text() == "<" && parent() != Binary => (true, true),
            Comma => (true, parent() == TightList),
            Colon => (matches!(parent(), CaseGroup | Labeled), false),
            CloseBracket => (true, false),
            Prefix => (false, true),
            _ => (false, false),
        };
        if let Some(name) = self.pending.take().filter(|_| !sticks_to_last) {
            self.add(name.as_bytes());
        }
        match construct {
            Identifier | TypeName | Null | Boolean | Word | Integer if !self.last_sticks => {
                self.pending = Some(node.text());
            }
            Text => self.prose(node.text()),
            _ => {}
        }
        self.last_sticks = sticks_to_next;
    }

    /// Reads a comment or a string.
    pub(super) fn prose(&mut self, text: &str) {
        let runs = text.as_bytes().split(|&byte| CLASSES[byte as usize] == SEPARATOR);
        runs.filter(|run| !run.is_empty()).for_each(|run| self.add(run));
    }

    /// Cuts before each capital and at each `_`.
    fn add(&mut self, name: &[u8]) {
        let classes = name.iter().fold(0, |classes, &byte| classes | CLASSES[byte as usize]);
        if classes & FOREIGN != 0 || classes == DIGIT || is_keyword(name) {
            return;
        }
        let mut start = 0;
        for at in 1..if classes & CUT == 0 { 0 } else { name.len() } {
            if CLASSES[name[at] as usize] == CUT {
                self.add_piece(&name[start..at]);
                start = at + usize::from(name[at] == b'_');
            }
        }
        self.add_piece(&name[start..]);
    }

    fn add_piece(&mut self, piece: &[u8]) {
        let next = self.ids.len() as u32;
        self.met.push(*self.ids.entry(xxh3_64(piece)).or_insert(next));
    }

    pub(super) fn len(&self) -> usize {
        self.met.len()
    }

    pub(super) fn distinct_since(&mut self, start: usize) -> u32 {
        self.counts += 1;
        self.counted_in.resize(self.ids.len(), 0);
        let is_new = |word: &&u32| {
            std::mem::replace(&mut self.counted_in[**word as usize], self.counts) != self.counts
        };
        self.met[start..].iter().filter(is_new).count() as u32
    }

    pub(super) fn forget_since(&mut self, start: usize) {
        self.met.truncate(start);
    }
}

const SMALL: u8 = 1;
const DIGIT: u8 = 2;
const CUT: u8 = 4;
const SEPARATOR: u8 = 8;
const FOREIGN: u8 = 16;

/// What each byte is to a word.
static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([FOREIGN; 256], 0);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' => SMALL,
            b'0'..=b'9' => DIGIT,
            b'A'..=b'Z' | b'_' => CUT,
            0..=b'!' | b'&' | b'('..=b'+' | b'-' | b'/' | b';' | b'=' | b'>' | b'{'..=b'}' => {
                SEPARATOR
            }
            _ => FOREIGN,
        };
        byte += 1;
    }
    classes
};

#[rustfmt::skip]
fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        | b"String" | b"abstract" | b"boolean" | b"break" | b"byte" | b"case" | b"catch" | b"char"
        | b"class" | b"continue" | b"default" | b"do" | b"double" | b"else" | b"extends"
        | b"final" | b"finally" | b"float" | b"for" | b"if" | b"implements" | b"import"
        | b"instanceof" | b"int" | b"interface" | b"long" | b"native" | b"new" | b"package"
        | b"private" | b"protected" | b"public" | b"return" | b"short" | b"static" | b"super"
        | b"switch" | b"synchronized" | b"this" | b"throw" | b"throws" | b"transient" | b"try"
        | b"void" | b"volatile" | b"while"
    )
}
