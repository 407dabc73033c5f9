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
            self.add(name);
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
    pub(super) fn prose(&mut self, text: &'s str) {
        let mut start = 0;
        for run in text.as_bytes().split(|&byte| is_separator(byte)) {
            if !run.is_empty() {
                self.add(&text[start..start + run.len()]);
            }
            start += run.len() + 1;
        }
    }

    /// Cuts before each capital and at each `_`.
    fn add(&mut self, name: &'s str) {
        let bytes = name.as_bytes();
        if !bytes.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            || bytes.iter().all(u8::is_ascii_digit)
            || is_keyword(name)
        {
            return;
        }
        let mut start = 0;
        for (at, &byte) in bytes.iter().enumerate().skip(1) {
            if byte == b'_' || byte.is_ascii_uppercase() {
                self.add_piece(&bytes[start..at]);
                start = at + usize::from(byte == b'_');
            }
        }
        self.add_piece(&bytes[start..]);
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

fn is_separator(byte: u8) -> bool {
    matches!(byte, 0..=b'!' | b'&' | b'('..=b'+' | b'-' | b'/' | b';' | b'=' | b'>' | b'{'..=b'}')
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "String" | "abstract" | "boolean" | "break" | "byte" | "case" | "catch" | "char" | "class"
            | "continue" | "default" | "do" | "double" | "else" | "extends" | "final" | "finally"
            | "float" | "for" | "if" | "implements" | "import" | "instanceof" | "int" | "interface"
            | "long" | "native" | "new" | "package" | "private" | "protected" | "public" | "return"
            | "short" | "static" | "super" | "switch" | "synchronized" | "this" | "throw" | "throws"
            | "transient" | "try" | "void" | "volatile" | "while"
    )
}
