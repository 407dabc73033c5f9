//! Which lines differ between two versions of a text.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// Lines that were replaced, counted from 1. A side is empty for an insertion or a deletion.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hunk {
    pub(crate) before: Range<u32>,
    pub(crate) after: Range<u32>,
}

/// Indentation and trailing spaces are no difference.
pub(crate) fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    hunks_of([before, after].map(|text| text.lines().map(str::trim)))
}

/// The same for any two sequences, whose items take the place of lines.
pub(crate) fn hunks_of<T: Default + Eq + Hash>(
    [before, after]: [impl Iterator<Item = T>; 2],
) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(before);
    input.update_after(after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let from_one = |lines: Range<u32>| lines.start + 1..lines.end + 1;
    diff.hunks()
        .map(|hunk| Hunk { before: from_one(hunk.before), after: from_one(hunk.after) })
        .collect()
}
