//! Words: what the model reads.
//!
//! A word is packed into 64 bits, five to a letter, so that it is as cheap as a hash, yet never
//! collides and can be spelt again. Letters past the twelfth are dropped.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

const MAX_LETTERS: u32 = 12;
const LETTER_BITS: u32 = 5;
/// Keeps a packed letter, and turns an ASCII one of either case into its place in the alphabet.
const LETTER_MASK: u8 = (1 << LETTER_BITS) - 1;
const KIND_SHIFT: u32 = MAX_LETTERS * LETTER_BITS;

/// Where a word was found. Models store these numbers, so a number is never reused.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, VariantArray)]
pub(crate) enum WordKind {
    /// Part of an identifier.
    Name = 0,
    /// Part of a string.
    Text = 1,
    /// A called name, whole.
    Call = 2,
    /// Part of the name of a function or class that is declared here.
    Declared = 3,
    /// Part of an imported path.
    Import = 4,
    /// An annotation or decorator, whole.
    Annotation = 5,
    /// Part of the name of a parent class or interface.
    Parent = 6,
    Keyword = 7,
    /// Part of the HTML around the code.
    Markup = 8,
    /// A variable that holds the request, whole.
    Input = 9,
    /// A called name, whole, whose arguments come from the request.
    TaintedCall = 10,
    FileName = 11,
    Folder = 12,
}

impl WordKind {
    /// Whether a name of this kind makes one word, rather than one for each of its parts.
    fn is_whole(self) -> bool {
        use WordKind::*;
        matches!(self, Call | Annotation | Keyword | Input | TaintedCall)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
// So that a word and its count take 12 bytes, not 16.
#[repr(Rust, packed(4))]
pub(crate) struct Word(#[serde(with = "postcard::fixint::le")] u64);

impl Word {
    /// The word that the ASCII letters of `text` spell, whatever their case.
    pub(crate) fn new(kind: WordKind, text: &[u8]) -> Word {
        let letters = text.iter().filter(|byte| byte.is_ascii_alphabetic());
        let shifts = (0..MAX_LETTERS).rev().map(|place| place * LETTER_BITS);
        let packed =
            letters.zip(shifts).map(|(letter, shift)| u64::from(letter & LETTER_MASK) << shift);
        Word(packed.fold((kind as u64) << KIND_SHIFT, |word, letter| word | letter))
    }

    pub(crate) fn kind(self) -> WordKind {
        WordKind::VARIANTS[(self.0 >> KIND_SHIFT) as usize % WordKind::VARIANTS.len()]
    }

    /// The same letters, found elsewhere.
    pub(crate) fn as_kind(self, kind: WordKind) -> Word {
        Word(self.0 & ((1 << KIND_SHIFT) - 1) | (kind as u64) << KIND_SHIFT)
    }

    /// For a set that also holds each [`name_hash`](super::name_hash).
    pub(crate) fn key(self) -> u32 {
        xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) as u32
    }

    /// Whether letters may have been dropped.
    pub(crate) fn is_cut(self) -> bool {
        self.0 as u8 & LETTER_MASK != 0
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = (0..MAX_LETTERS)
            .rev()
            .map(|place| (self.0 >> (place * LETTER_BITS)) as u8 & LETTER_MASK);
        (letters.take_while(|&letter| letter != 0))
            .try_for_each(|letter| fmt::Write::write_char(formatter, char::from(b'a' - 1 + letter)))
    }
}

/// Gives each word of a name or a string: `parseHTTPHeaders` holds parse, http and header.
pub(crate) fn split_words(kind: WordKind, text: &str, mut found: impl FnMut(Word)) {
    let bytes = text.as_bytes();
    if kind.is_whole() {
        if bytes.iter().any(u8::is_ascii_alphabetic) {
            found(Word::new(kind, bytes));
        }
        return;
    }
    let words =
        name_parts(text).filter(|part| part.len() > 1 && !part.as_bytes()[0].is_ascii_digit());
    words.for_each(|part| found(Word::new(kind, singular(part.as_bytes()))));
}

/// The runs of ASCII letters or digits in a name, cut where a capital starts a word.
pub(crate) fn name_parts(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        start += bytes[start..].iter().position(u8::is_ascii_alphanumeric)?;
        let rest = &bytes[start..];
        let capitals = rest.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        let small = rest[capitals..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        let length = match (capitals, small) {
            (0, 0) => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            // In `HTTPHeader` the last capital starts the next word.
            (2.., 1..) => capitals - 1,
            _ => capitals + small,
        };
        start += length;
        text.get(start - length..start)
    })
}

/// Drops a plural's `s`, but not that of alias, this, class or status.
fn singular(word: &[u8]) -> &[u8] {
    match word {
        [_, _, .., before, b's' | b'S'] if !b"aisu".contains(&before.to_ascii_lowercase()) => {
            &word[..word.len() - 1]
        }
        _ => word,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(kind: WordKind, text: &str) -> String {
        let mut words = Vec::new();
        split_words(kind, text, |word| words.push(word.to_string()));
        words.join(" ")
    }

    #[test]
    fn names_split_at_case_and_punctuation() {
        assert_eq!(words(WordKind::Name, "parseHTTPHeaders"), "parse http header");
        assert_eq!(words(WordKind::Name, "$MAX_class_status2x"), "max class status");
        assert_eq!(words(WordKind::Text, "é internationalisation"), "internationa");
        assert_eq!(words(WordKind::Call, "shell_exec"), "shellexec");
    }

    #[test]
    fn every_kind_survives_packing() {
        for &kind in WordKind::VARIANTS {
            let word = Word::new(WordKind::Folder, b"zzzzzzzzzzzzz").as_kind(kind);
            assert_eq!((word.kind(), word.to_string().len()), (kind, 12));
        }
    }
}
