//! A shorter text for the parser, which takes as long over a byte of a comment as over one of code.
//!
//! The insides of block comments and most indentation are cut out. What only looks like a comment
//! shows in the tree, and the whole text is then parsed instead.

use memchr::memmem;

const OPENER: &[u8] = b"/*";
const CLOSER: &[u8] = b"*/";

pub(super) struct Abridged {
    pub(super) text: Vec<u8>,
    /// For each offset in it, how many bytes were cut before.
    shifts: Vec<u32>,
    /// The start and the end of each comment that was cut, in the whole text.
    pub(super) comments: Vec<(u32, u32)>,
}

impl Abridged {
    pub(super) fn of(whole: &[u8], line_starts: &[u32]) -> Abridged {
        let (text, shifts) = (Vec::with_capacity(whole.len()), Vec::with_capacity(whole.len() + 1));
        let (mut short, mut copied) = (Abridged { text, shifts, comments: Vec::new() }, 0);
        let mut closer = Some(memmem::Finder::new(CLOSER));
        for start in line_starts.iter().map(|&start| start as usize) {
            if start < copied {
                continue;
            }
            let indent = whole[start..].iter().take_while(|it| matches!(it, b' ' | b'\t')).count();
            let code = start + indent;
            // One blank stays, so that a token which holds the line's start holds the cut too.
            if indent > 1 {
                short.keep(whole, copied..start + 1);
                copied = code;
            }
            if !whole[code..].starts_with(OPENER) {
                continue;
            }
            let inside = code + OPENER.len();
            let Some(length) = closer.as_ref().and_then(|it| it.find(&whole[inside..])) else {
                closer = None;
                continue;
            };
            // A line break stays, since one within a comment can end a statement.
            let Some(last_break) = memchr::memrchr(b'\n', &whole[inside..][..length]) else {
                continue;
            };
            short.keep(whole, copied..inside);
            short.keep(whole, inside + last_break..inside + last_break + 1);
            copied = inside + length;
            short.comments.push((code as u32, (copied + CLOSER.len()) as u32));
        }
        short.keep(whole, copied..whole.len());
        short.shifts.push((whole.len() - short.text.len()) as u32);
        short
    }

    fn keep(&mut self, whole: &[u8], run: std::ops::Range<usize>) {
        let shift = (run.start - self.text.len()) as u32;
        self.text.extend_from_slice(&whole[run]);
        self.shifts.resize(self.text.len(), shift);
    }

    pub(super) fn offset_in_whole(&self, offset: u32) -> u32 {
        offset + self.shifts[offset as usize]
    }
}
