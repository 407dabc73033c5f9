//! How much risk a change adds to one file. Risks are logs, so a difference is a factor.

use foldhash::HashMap;

use super::ChangedFile;
use super::origins::{Origin, Part};
use crate::lang::{Count, FileFacts, Unit, UnitKind};
use crate::model::ranker::Assessor;

pub(super) struct Risks {
    pub(super) before: Option<f32>,
    pub(super) after: f32,
    /// What new and edited code adds. None if the base had nothing of the file.
    pub(super) rise: Option<f32>,
}

pub(super) fn weigh(assessor: &Assessor, file: &ChangedFile, origins: &[Origin]) -> Risks {
    let risk = |facts: &FileFacts| assessor.assess(file.scored_path(), facts).risk();
    let whole = assessor.assess(file.scored_path(), &file.facts);
    let before = file.before.as_ref().map(|before| risk(&before.facts));
    if adds_no_code(file, origins) {
        return Risks { before, after: whole.risk(), rise: Some(0.0) };
    }

    let unpadded = without_padding(&file.facts, origins, whole.unit_risks());
    let after = unpadded.map(|facts| risk(&facts)).fold(whole.risk(), f32::max);
    let start = has_past(file, origins).then(|| risk(&without_edits(&file.facts, origins)));
    let start = start.into_iter().chain(before).reduce(f32::max);
    Risks { before, after, rise: start.map(|start| after - start) }
}

/// All its code was in the base, or the change only takes some away.
pub(super) fn adds_no_code(file: &ChangedFile, origins: &[Origin]) -> bool {
    let is_old = |(place, _): (usize, _)| !origins[place].is_written();
    has_past(file, origins) && (file.facts.ranked_units().all(is_old) || only_deletes(file))
}

fn has_past(file: &ChangedFile, origins: &[Origin]) -> bool {
    let is_old = |(place, _): (usize, _)| !matches!(origins[place], Origin::New);
    file.before.is_some() || file.facts.ranked_units().any(is_old)
}

/// Lines were taken out and none put in, or no word is used more often than it was.
fn only_deletes(file: &ChangedFile) -> bool {
    let Some(before) = file.before.as_ref().map(|before| &before.facts) else { return false };
    let no_word_grew = || {
        let known: HashMap<_, _> = before.words.iter().copied().collect();
        file.facts.words.iter().all(|(word, count)| known.get(word).is_some_and(|it| it >= count))
    };
    file.facts.counts[Count::Tokens] < before.counts[Count::Tokens]
        && (file.lines_added() == 0 || no_word_grew())
}

/// The file with its riskiest new unit alone, then with more and more of the others. Harmless
/// code thins out the words of risky code, so the riskiest of these counts.
fn without_padding<'f>(
    facts: &'f FileFacts,
    origins: &[Origin],
    unit_risks: Vec<f32>,
) -> impl Iterator<Item = FileFacts> + use<'f> {
    let is_new = |place: usize| matches!(origins[place], Origin::New);
    let mut new: Vec<_> =
        facts.ranked_units().zip(unit_risks).filter(|((place, _), _)| is_new(*place)).collect();
    new.sort_by(|a, b| b.1.total_cmp(&a.1));
    let old = facts.units.iter().enumerate().filter(|(place, _)| !is_new(*place));
    let mut units: Vec<&Unit> = old.map(|(_, unit)| unit).collect();
    let (always, all) = (units.len(), facts.units.len());
    let has_old_code = units.iter().any(|unit| unit.kind != UnitKind::Frame);
    units.extend(new.iter().map(|((_, unit), _)| unit));

    let first = usize::from(!has_old_code);
    let counts = std::iter::successors(Some(first), |count| Some(count + 1 + count / 4));
    let most = units.len();
    let lengths = counts.map(move |count| always + count);
    let lengths = lengths.take_while(move |&length| length <= most && length < all);
    lengths.map(move |length| facts.of_units(units[..length].iter().copied()))
}

/// The file after the change's moves and deletions alone: with each edited unit as it was, and
/// with no new one that does anything.
fn without_edits(facts: &FileFacts, origins: &[Origin]) -> FileFacts {
    let mut joined = FileFacts { words: facts.words.clone(), ..FileFacts::default() };
    let mut places: HashMap<_, u32> = facts.words.iter().map(|&(word, _)| word).zip(0..).collect();
    for (unit, origin) in facts.units.iter().zip(origins) {
        let part = match *origin {
            Origin::Edited(old) => old,
            Origin::New if unit.kind != UnitKind::Frame => continue,
            _ => Part { facts, unit },
        };
        let mut unit = Unit { class: None, ..part.unit.clone() };
        for used in &mut unit.words {
            let word = part.facts.words[used.word as usize].0;
            used.word = *places.entry(word).or_insert_with(|| {
                joined.words.push((word, 0));
                joined.words.len() as u32 - 1
            });
        }
        joined.units.push(unit);
    }
    joined.of_units(&joined.units)
}
