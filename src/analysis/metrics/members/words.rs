//! CK's `uniqueWordsQty`. CK splits Eclipse's re-print of the code at spaces and some operators,
//! and drops whatever has other punctuation stuck to it; so this knows where that print has none.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::construct::Construct::{
    *, {self},
};
use crate::code::lang::{Distinct, Node};

#[derive(Default)]
pub(super) struct Words<'s> {
    /// By the word's hash.
    ids: HashMap<u64, u32>,
    /// The words so far, with repeats.
    met: Vec<u32>,
    distinct: Distinct,
    /// A name that counts unless the next token sticks to it.
    pending: Option<&'s str>,
    /// Whether the last token sticks to the next.
    last_sticks: bool,
}

impl<'s> Words<'s> {
    pub(super) fn for_text(text: &str) -> Self {
        let ids = HashMap::with_capacity_and_hasher(text.len().isqrt() * 2, Default::default());
        Words { ids, met: Vec::with_capacity(text.len() / 8), ..Words::default() }
    }

    pub(super) fn token(&mut self, node: Node<'s>, construct: Construct, by_kind: &[Construct]) {
        let parent = || by_kind[node.parent().kind_id() as usize];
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
        let runs = text.as_bytes().split(|&byte| BYTE_KINDS[byte as usize] == SEPARATOR);
        runs.filter(|run| !run.is_empty()).for_each(|run| self.add(run));
    }

    /// Cuts before each capital and at each `_`.
    fn add(&mut self, name: &[u8]) {
        let kinds = name.iter().fold(0, |kinds, &byte| kinds | BYTE_KINDS[byte as usize]);
        if kinds & FOREIGN != 0 || kinds == DIGIT || is_keyword(name) {
            return;
        }
        if kinds & CUT == 0 {
            return self.add_piece(name);
        }
        let mut start = 0;
        for at in 1..name.len() {
            if BYTE_KINDS[name[at] as usize] == CUT {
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
        self.distinct.count(self.ids.len(), self.met[start..].iter().copied())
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
static BYTE_KINDS: [u8; 256] = {
    let (mut kinds, mut byte) = ([FOREIGN; 256], 0);
    while byte < 128 {
        kinds[byte as usize] = match byte {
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
    kinds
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
