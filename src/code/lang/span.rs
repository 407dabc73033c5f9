//! Where code stands in its file.

use serde::{Deserialize, Serialize};

/// Lines, counted from 1, both ends included.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl std::fmt::Display for Span {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.lines() {
            1 => write!(formatter, "line {}", self.start),
            _ => write!(formatter, "lines {}-{}", self.start, self.end),
        }
    }
}

impl Span {
    pub(crate) const ALL: Span = Span { start: 0, end: u32::MAX };

    pub(crate) fn lines(self) -> u32 {
        self.end - self.start + 1
    }

    pub(crate) fn join(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub(crate) fn contains(self, line: u32) -> bool {
        (self.start..=self.end).contains(&line)
    }

    pub(crate) fn overlaps(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

/// Where code stands in its text, without the end. It tells apart the units of one line.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Bytes {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Bytes {
    pub(crate) const ALL: Bytes = Bytes { start: 0, end: u32::MAX };

    pub(crate) fn contains(self, offset: u32) -> bool {
        (self.start..self.end).contains(&offset)
    }

    /// The default holds nothing, and adds nothing.
    pub(super) fn join(self, other: Bytes) -> Bytes {
        let start = if self.end == 0 { other.start } else { self.start.min(other.start) };
        Bytes { start, end: self.end.max(other.end) }
    }
}
