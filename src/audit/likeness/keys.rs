//! What files and functions are compared by, as hashes. Comments do not count.

use crate::code::lang::ir::{Op, Program, Term, last_segment};
use crate::code::lang::{FileFacts, Word, WordKind, name_hash};
use crate::scoring::features::path_words;
use crate::support::path::{folder_of, upwards};

pub(super) fn name_of<'p>(term: Term<'p>) -> Option<&'p str> {
    use Op::*;
    match term.op() {
        Import | Type => Some(last_segment(term.name())),
        Class | Function | Annotation | Name | Field | Keyed | Text => Some(term.name()),
        _ => None,
    }
    .filter(|name| name.len() > 1)
}

/// Each term, with the innermost ranked unit that holds its line.
pub(super) fn terms_by_unit<'p>(
    facts: &FileFacts,
    program: &'p Program,
) -> impl Iterator<Item = (usize, Term<'p>)> + use<'p> {
    let mut units = vec![None; facts.lines as usize + 2];
    for (place, unit) in facts.ranked_units() {
        let lines = unit.span.start as usize..=unit.span.end as usize;
        units.get_mut(lines).unwrap_or_default().fill(Some(place));
    }
    program
        .root()
        .subtree()
        .filter_map(move |term| Some(((*units.get(term.line() as usize)?)?, term)))
}

/// A word counts the same wherever it stands.
fn word_key(word: Word) -> u32 {
    word.as_kind(WordKind::Name).key()
}

/// Through their words, `saveAvatar` is a little like `"avatar_url"`.
fn part_key(word: Word) -> Option<u32> {
    matches!(word.kind(), WordKind::Name | WordKind::Text).then(|| word_key(word))
}

/// Whole names and strings, and the words in them.
pub(super) fn of_code(facts: &FileFacts) -> Vec<u32> {
    let mut keys: Vec<_> = facts.words.iter().filter_map(|&(word, _)| part_key(word)).collect();
    let Some(program) = facts.program.unpack() else { return keys };
    // A name is hashed once, however often it is used.
    let mut is_hashed = vec![false; program.names().len()];
    for term in program.root().subtree() {
        let is_hashed = &mut is_hashed[term.name_id() as usize];
        if !*is_hashed && let Some(name) = name_of(term) {
            *is_hashed = true;
            keys.push(name_hash(name));
        }
    }
    keys
}

/// The same, for each unit.
pub(super) fn of_units(facts: &FileFacts) -> Vec<Vec<u32>> {
    let mut keys = vec![Vec::new(); facts.units.len()];
    for (place, unit) in facts.ranked_units() {
        let words = unit.words.iter().map(|used| facts.words[used.word as usize].0);
        keys[place].extend(words.filter_map(part_key));
    }
    if let Some(program) = facts.program.unpack() {
        for (unit, term) in terms_by_unit(facts, &program) {
            keys[unit].extend(name_of(term).map(name_hash));
        }
    }
    keys
}

pub(super) fn of_path(path: &str) -> Vec<u32> {
    path_words(path).into_iter().map(word_key).collect()
}

/// Each folder that holds a file.
pub(super) fn of_folders(path: &str) -> Vec<u32> {
    upwards(folder_of(path)).filter(|folder| !folder.is_empty()).map(name_hash).collect()
}
