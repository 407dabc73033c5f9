//! Which lines of code a change adds. Moved code, layout and comments are none of them.

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::origins::Origin;
use super::{Change, ChangedFile};

/// A run of lines with fewer letters and digits turns up elsewhere by chance.
const MOVED_LETTERS: usize = 25;

/// Each line as a hash and its number of letters and digits, whatever its spacing.
fn lines_of(text: &str) -> Vec<(u64, usize)> {
    let read = |line: &str| {
        let hash = xxh3_64(line.split_whitespace().collect::<String>().as_bytes());
        (hash, line.chars().filter(|it| it.is_alphanumeric()).count())
    };
    text.lines().map(read).collect()
}

/// For each of the change's files, in order.
pub(super) fn added_lines(change: &Change, origins: &[Vec<Origin>]) -> Vec<Vec<u32>> {
    let removed_from = |file: &ChangedFile| {
        let old = file.before.as_ref().map_or(Vec::new(), |it| lines_of(&it.text));
        let lines = file.hunks.iter().flat_map(|hunk| hunk.before.clone());
        Vec::from_iter(lines.filter_map(|line| old.get(line as usize - 1).copied()))
    };
    let deleted = change.deleted.par_iter().map(|it| lines_of(&it.text));
    let removed: Vec<_> = change.files.par_iter().map(removed_from).chain(deleted).collect();
    let mut spare: HashMap<u64, u32> = HashMap::default();
    removed.iter().flatten().for_each(|(hash, _)| *spare.entry(*hash).or_default() += 1);

    let all: Vec<_> =
        change.files.par_iter().map(|file| (lines_of(&file.text), code_lines(file))).collect();
    let mut added = Vec::new();
    for ((file, origins), (lines, code)) in change.files.iter().zip(origins).zip(all) {
        let mut kept = Vec::new();
        for hunk in &file.hunks {
            // Each removed line accounts for one added line, so a copy is new code.
            let claim = |line: u32| {
                let (hash, letters) = lines.get(line as usize - 1).copied().unwrap_or_default();
                let left = spare.get_mut(&hash).filter(|left| **left > 0);
                (line, letters, left.map(|left| *left -= 1).is_some())
            };
            let claimed: Vec<_> = hunk.after.clone().map(claim).filter(|it| it.1 > 0).collect();
            for run in claimed.chunk_by(|a, b| a.2 == b.2) {
                let has_moved =
                    run[0].2 && run.iter().map(|it| it.1).sum::<usize>() > MOVED_LETTERS;
                kept.extend(run.iter().filter(|_| !has_moved).map(|it| it.0));
            }
        }
        let is_written =
            |line| file.facts.unit_at(line).is_some_and(|unit| origins[unit].is_written());
        kept.retain(|&line| code.get(line as usize) == Some(&true) && is_written(line));
        added.push(kept);
    }
    added
}

/// For each line's number, whether the line holds code.
fn code_lines(file: &ChangedFile) -> Vec<bool> {
    let mut is_code = vec![false; file.facts.lines as usize + 2];
    let program = file.facts.program.unpack();
    for term in program.iter().flat_map(|it| it.root().subtree().skip(2)) {
        is_code.get_mut(term.line() as usize).into_iter().for_each(|it| *it = true);
    }
    is_code
}
