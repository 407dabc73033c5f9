//! How much risk a change adds to one file. Risks are logs, so a difference is a factor.

use std::fmt;

use foldhash::HashMap;

use super::origins::{Origin, UnitRef};
use super::{ChangedFile, Scorers};
use crate::analysis::metrics::Level;
use crate::code::lang::{Count, FileFacts, Unit, UnitKind};
use crate::scoring::model::{FileRef, Part, Scorer};

/// One changed file, scored.
pub(crate) struct Scores {
    pub(crate) before: Option<f64>,
    pub(crate) after: f64,
    /// How many times its earlier risk the code has. None if all of it is new.
    pub(crate) factor: Option<f64>,
    /// Whether more than its name, layout and comments changed.
    pub(crate) is_touched: bool,
    /// Whether what raises its risk is a defence, as a check that names passwords does.
    pub(super) only_defends: bool,
}

impl Scores {
    pub(super) fn of(scorers: &Scorers, file: &ChangedFile, origins: &[Origin]) -> Scores {
        let (head, old) = (&*scorers.head, file.before.as_ref());
        let risk = |scorer: &dyn Scorer, file| Some(scorer.parts(file, Level::File).first()?.risk);
        let draft = |facts: FileFacts| head.draft_risk(file.scored_path(), &facts);
        let before = old.and_then(|old| risk(&*scorers.base, FileRef::new(&old.path, &old.facts)));
        let mut after = risk(head, file.after()).unwrap_or(f32::MIN);
        let rise = if adds_no_code(file, origins) {
            Some(0.0)
        } else {
            let units = head.parts(file.after(), Level::Function);
            let unpadded = without_padding(&file.facts, origins, &units).map_while(draft);
            after = unpadded.fold(after, f32::max);
            let unedited = has_past(file, origins).then(|| without_edits(&file.facts, origins));
            let start = unedited.and_then(draft).into_iter().chain(before).reduce(f32::max);
            start.map(|start| head.rise(start, after))
        };
        Scores {
            before: before.map(|risk| head.score(Level::File, risk)),
            after: head.score(Level::File, after),
            // Rounded, so that the figure that is shown is the one that decides.
            factor: rise.map(|rise| (libm::exp(rise.into()) * 100.0).round() / 100.0),
            only_defends: false,
            is_touched: old
                .is_none_or(|old| fingerprints(&old.facts).ne(fingerprints(&file.facts))),
        }
    }
}

/// `81.0 -> 97.2, 2.10 times the risk`
impl fmt::Display for Scores {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Scores { before, after, factor, .. } = *self;
        match before {
            Some(before) => write!(formatter, "{before:.1} -> {after:.1}")?,
            None if factor.is_some() => {
                write!(formatter, "{after:.1}, a new file with moved code")?
            }
            None => write!(formatter, "{after:.1}, a new file")?,
        }
        let risen = factor.filter(|&factor| factor > 1.0);
        risen.map_or(Ok(()), |factor| write!(formatter, ", {factor:.2} times the risk"))
    }
}

fn fingerprints(facts: &FileFacts) -> impl Iterator<Item = u64> {
    facts.units.iter().map(|unit| unit.fingerprint)
}

/// All its code was in the base, or the change only takes some away.
fn adds_no_code(file: &ChangedFile, origins: &[Origin]) -> bool {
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
    parts: &[Part],
) -> impl Iterator<Item = FileFacts> + use<'f> {
    let is_new = |place: usize| matches!(origins[place], Origin::New);
    let scored = parts.iter().filter_map(|part| Some((part.unit?, part.risk)));
    let mut new: Vec<_> = scored.filter(|&(place, _)| is_new(place)).collect();
    new.sort_by(|a, b| b.1.total_cmp(&a.1));
    let old = facts.units.iter().enumerate().filter(|(place, _)| !is_new(*place));
    let mut units: Vec<&Unit> = old.map(|(_, unit)| unit).collect();
    let (always, all) = (units.len(), facts.units.len());
    let has_old_code = units.iter().any(|unit| unit.kind != UnitKind::Frame);
    units.extend(new.iter().map(|&(place, _)| &facts.units[place]));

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
    let mut joined = FileFacts {
        extension: facts.extension.clone(),
        words: facts.words.clone(),
        ..FileFacts::default()
    };
    let mut places: HashMap<_, u32> = facts.words.iter().map(|&(word, _)| word).zip(0..).collect();
    for (unit, origin) in facts.units.iter().zip(origins) {
        let part = match *origin {
            Origin::Edited(old) => old,
            Origin::New if unit.kind != UnitKind::Frame => continue,
            _ => UnitRef { facts, unit },
        };
        let mut unit = Unit { class: None, ..part.unit.clone() };
        unit.words = unit.words.renumbered(|used| {
            let word = part.facts.words[used.word as usize].0;
            *places.entry(word).or_insert_with(|| {
                joined.words.push((word, 0));
                joined.words.len() as u32 - 1
            })
        });
        joined.units.push(unit);
    }
    joined.of_units(&joined.units)
}
