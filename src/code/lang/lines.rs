//! The lines on which tokens lie. The walk only moves forward, so no search is needed.

use super::span::Span;
use super::syntax::Syntax;

pub(super) struct Lines<'s> {
    text: &'s str,
    starts: &'s [u32],
    /// The line at the walk's position, counted from 1.
    pub(super) current: u32,
    /// The line on which the last token ended.
    counted: u32,
}

pub(super) struct TokenLines {
    pub(super) span: Span,
    /// Those that are not blank, and that no earlier token is on.
    pub(super) new: u32,
}

impl<'s> Lines<'s> {
    pub(super) fn of(syntax: &'s Syntax<'s>) -> Self {
        Lines { text: syntax.text, starts: &syntax.line_starts, current: 1, counted: 0 }
    }

    pub(super) fn advance_to(&mut self, offset: u32) {
        while self.starts.get(self.current as usize).is_some_and(|&next| next <= offset) {
            self.current += 1;
        }
    }

    /// Moves to the end of a token, which is a slice of the file's text and not empty.
    pub(super) fn pass(&mut self, token: &'s str) -> TokenLines {
        let offset = (token.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        self.advance_to(offset);
        let start = self.current;
        self.advance_to(offset + token.len() as u32 - 1);
        let span = Span { start, end: self.current };
        let mut new = u32::from(span.start > self.counted);
        if span.end > span.start {
            new += token.lines().skip(1).filter(|line| !line.trim().is_empty()).count() as u32;
        }
        self.counted = span.end;
        TokenLines { span, new }
    }
}
