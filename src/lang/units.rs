//! Collects the tokens of each unit during the walk, and tallies them when it is over.

use super::facts::{Class, Count, Counts, FileFacts, Flow, Span, Unit, UnitKind, WordUse};
use super::flow::Taint;
use super::tokens::{TokenId, Tokens};

/// A unit that the walk has started.
#[derive(Default)]
pub(super) struct Draft {
    /// Only functions have one.
    pub(super) name: Option<String>,
    pub(super) span: Option<Span>,
    pub(super) class: Option<u32>,
    pub(super) counts: Counts,
    pub(super) flows: Vec<Flow>,
    pub(super) taint: Taint,
    /// The nesting at the walk's position.
    pub(super) depth: u32,
    /// The tokens as written, with their lines.
    pub(super) written: Vec<(TokenId, u32)>,
    /// Tokens that say what a written one is used as, such as the name of a call.
    pub(super) derived: Vec<(TokenId, u32)>,
    /// The text of the tokens, for the fingerprint.
    pub(super) spelling: Vec<u8>,
}

impl Draft {
    fn kind(&self) -> UnitKind {
        let has = |count| self.counts[count] > 0;
        // Strings alone, as in a type, do nothing; a list of allowed values does.
        let acts = [Count::Calls, Count::Markup, Count::Joins].into_iter().any(has)
            || has(Count::Assignments) && (has(Count::Strings) || has(Count::Decisions));
        match self.name {
            Some(_) => UnitKind::Function,
            None if acts => UnitKind::Piece,
            None => UnitKind::Frame,
        }
    }
}

/// Counts distinct items in many sets, without clearing a table for each.
struct Distinct {
    last_set: Vec<u32>,
    set: u32,
}

impl Distinct {
    fn count<'d>(&mut self, drafts: impl IntoIterator<Item = &'d Draft>) -> u32 {
        self.set += 1;
        let tokens = drafts.into_iter().flat_map(|draft| &draft.written);
        let mut is_new = |id| std::mem::replace(&mut self.last_set[id], self.set) != self.set;
        tokens.filter(|&&(token, _)| is_new(token as usize)).count() as u32
    }
}

/// Fills in the units, classes, words and counts of a file.
pub(super) fn tally(mut drafts: Vec<Draft>, mut classes: Vec<Class>, tokens: &Tokens) -> FileFacts {
    drafts.retain(|draft| draft.span.is_some());
    let mut distinct = Distinct { last_set: vec![0; tokens.len()], set: 0 };
    let mut counts = Counts::default();
    let mut members = vec![Vec::new(); classes.len()];
    for draft in &drafts {
        counts.absorb(&draft.counts);
        if let (Some(class), Some(span)) = (draft.class, draft.span) {
            members[class as usize].push(draft);
            let class = &mut classes[class as usize];
            class.counts.absorb(&draft.counts);
            class.span = class.span.join(span);
        }
    }
    counts[Count::DistinctTokens] = distinct.count(&drafts);
    for (class, members) in classes.iter_mut().zip(members) {
        class.counts[Count::DistinctTokens] = distinct.count(members);
    }

    let mut words: Vec<_> = tokens.words.iter().map(|&word| (word, 0)).collect();
    let mut places = vec![0; words.len()];
    let mut uses: Vec<WordUse> = Vec::new();
    let finish = |mut draft: Draft| {
        let span = draft.span.unwrap_or_default();
        draft.counts[Count::DistinctTokens] = distinct.count([&draft]);
        uses.clear();
        for &(token, line) in draft.written.iter().chain(&draft.derived) {
            for &word in tokens.words_of(token) {
                words[word as usize].1 += 1;
                let place = &mut places[word as usize];
                match uses.get_mut(*place).filter(|known| known.word == word) {
                    Some(known) => known.count = known.count.saturating_add(1),
                    None => {
                        *place = uses.len();
                        let line_offset =
                            line.saturating_sub(span.start).min(u16::MAX.into()) as u16;
                        uses.push(WordUse { word, count: 1, line_offset });
                    }
                }
            }
        }
        Unit {
            kind: draft.kind(),
            name: draft.name.unwrap_or_default(),
            span,
            class: draft.class,
            counts: draft.counts,
            words: uses.clone(),
            flows: draft.flows,
            fingerprint: xxhash_rust::xxh3::xxh3_64(&draft.spelling),
        }
    };
    let mut units: Vec<_> = drafts.into_iter().map(finish).collect();
    // They took over the room of the drafts, which are larger and more.
    units.shrink_to_fit();
    FileFacts { counts, words, units, classes, ..FileFacts::default() }
}
