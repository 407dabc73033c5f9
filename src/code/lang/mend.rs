//! Valid code that a grammar does not know, rewritten into code that it does.
//!
//! Only a file with syntax errors is mended, and only the parser sees the result. Each byte keeps
//! its place, so that the tree fits the real text.

use regex::bytes::Regex;

/// A pattern, and what replaces the start of each of its groups. The rest of a group turns blank.
pub(super) type Mend = (&'static str, &'static [&'static str]);

pub(super) struct Mender(Vec<(Regex, &'static [&'static str])>);

impl Mender {
    pub(super) fn new(mends: &[Mend]) -> Mender {
        let compile = |&(pattern, parts): &Mend| {
            (Regex::new(&format!("(?-u){pattern}")).expect("a test compiles each mend"), parts)
        };
        Mender(mends.iter().map(compile).collect())
    }

    pub(super) fn mend(&self, text: &str) -> Vec<u8> {
        let mut mended = text.as_bytes().to_vec();
        for (pattern, parts) in &self.0 {
            for found in pattern.captures_iter(text.as_bytes()) {
                for (group, part) in found.iter().skip(1).zip(*parts) {
                    let Some(group) = group else { continue };
                    let new = part.bytes().chain(std::iter::repeat(b' '));
                    mended[group.range()].iter_mut().zip(new).for_each(|(byte, new)| *byte = new);
                }
            }
        }
        mended
    }
}
