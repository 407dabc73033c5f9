//! Divides a file into units during the walk, and tallies their tokens when it is over.

use foldhash::HashMap;

use super::distinct::Distinct;
use super::facts::{Class, Count, Counts, FileFacts, Unit, UnitKind, free_spare_room};
use super::naming;
use super::span::{Bytes, Span};
use super::tokens::{TokenId, Tokens};
use super::word::Word;
use super::word_uses::{WordUse, WordUses};

/// Code outside functions is cut at the first statement after this many tokens, about 25 lines.
/// Counting tokens keeps the cuts where they are when a file is reformatted.
const PIECE_TOKENS: u32 = 200;

/// A unit that the walk has started.
#[derive(Default)]
pub(super) struct Draft {
    /// Only functions have one.
    name: Option<String>,
    pub(super) span: Option<Span>,
    pub(super) bytes: Bytes,
    pub(super) class: Option<u32>,
    pub(super) counts: Counts,
    /// The nesting at the walk's position.
    pub(super) depth: u32,
    /// The tokens as written, with their lines.
    pub(super) written: Vec<(TokenId, u32)>,
    /// Tokens that say what a written one is used as, such as the name of a call.
    pub(super) derived: Vec<(TokenId, u32)>,
    /// The text of the tokens, for the fingerprint.
    pub(super) spelling: Vec<u8>,
    pub(super) subtext: u32,
}

impl Draft {
    fn tokens(&self) -> impl Iterator<Item = TokenId> {
        self.written.iter().map(|&(token, _)| token)
    }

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

pub(super) struct Units<'s> {
    drafts: Vec<Draft>,
    /// The piece that takes code outside functions, then the functions that are open.
    open: Vec<usize>,
    classes: Vec<Class>,
    class_ids: HashMap<&'s str, u32>,
    open_classes: Vec<u32>,
}

impl<'s> Units<'s> {
    pub(super) fn new() -> Self {
        Units {
            drafts: vec![Draft::default()],
            open: vec![0],
            classes: Vec::new(),
            class_ids: HashMap::default(),
            open_classes: Vec::new(),
        }
    }

    /// The number of functions that are open.
    pub(super) fn level(&self) -> usize {
        self.open.len() - 1
    }

    pub(super) fn in_function(&self) -> bool {
        self.level() > 0
    }

    pub(super) fn at_level(&mut self, level: usize) -> &mut Draft {
        &mut self.drafts[self.open[level]]
    }

    pub(super) fn current(&mut self) -> &mut Draft {
        self.at_level(self.level())
    }

    /// Whether the first piece is still open, and has called nothing.
    pub(super) fn in_file_header(&self) -> bool {
        matches!(&self.drafts[..], [first] if first.counts[Count::Calls] == 0)
    }

    /// Starts a new piece for the code outside functions that follows.
    pub(super) fn cut_piece(&mut self) {
        let depth = self.at_level(0).depth;
        let class = self.open_classes.last().copied();
        self.open[0] = self.drafts.len();
        self.drafts.push(Draft { depth, class, ..Draft::default() });
    }

    /// Called where a statement starts.
    pub(super) fn cut_long_piece(&mut self) {
        if !self.in_function() && self.current().counts[Count::Tokens] >= PIECE_TOKENS {
            self.cut_piece();
        }
    }

    /// `receiver` names the type of a method that is declared outside it.
    pub(super) fn open_function(&mut self, name: String, receiver: Option<&'s str>, line: u32) {
        let class = receiver.map(|receiver| self.class_named(receiver, line));
        let class = class.or(self.open_classes.last().copied());
        self.open.push(self.drafts.len());
        self.drafts.push(Draft { name: Some(name), class, ..Draft::default() });
    }

    pub(super) fn close_function(&mut self) {
        self.open.pop();
        if !self.in_function() {
            self.cut_piece();
        }
    }

    /// Makes the next class of this name a new one.
    pub(super) fn forget_class(&mut self, name: &str) {
        self.class_ids.remove(name);
    }

    pub(super) fn open_class(&mut self, name: &'s str, line: u32) {
        let class = self.class_named(name, line);
        self.open_classes.push(class);
        self.cut_piece();
    }

    pub(super) fn close_class(&mut self) {
        self.open_classes.pop();
        self.cut_piece();
    }

    fn class_named(&mut self, name: &'s str, line: u32) -> u32 {
        *self.class_ids.entry(name).or_insert_with(|| {
            let (name, span) = (naming::shorten(name), Span { start: line, end: line });
            self.classes.push(Class {
                name,
                span,
                bytes: Bytes::default(),
                counts: Counts::default(),
                functions: 0,
            });
            self.classes.len() as u32 - 1
        })
    }

    /// Fills in the units, classes, words and counts of the file.
    pub(super) fn finish(self, tokens: &Tokens) -> FileFacts {
        let Units { mut drafts, mut classes, .. } = self;
        drafts.retain(|draft| draft.span.is_some());
        let mut counts = Counts::default();
        let mut members = vec![Vec::new(); classes.len()];
        for draft in &drafts {
            counts.absorb(&draft.counts);
            if let (Some(class), Some(span)) = (draft.class, draft.span) {
                members[class as usize].push(draft);
                let class = &mut classes[class as usize];
                class.counts.absorb(&draft.counts);
                class.functions += u32::from(draft.name.is_some());
                (class.span, class.bytes) = (class.span.join(span), class.bytes.join(draft.bytes));
            }
        }
        let mut distinct = Distinct::default();
        counts[Count::DistinctTokens] =
            distinct.count(tokens.len(), drafts.iter().flat_map(Draft::tokens));
        for (class, members) in classes.iter_mut().zip(members) {
            class.counts[Count::DistinctTokens] =
                distinct.count(tokens.len(), members.into_iter().flat_map(Draft::tokens));
        }

        let mut words = WordTally::new(tokens);
        let finish = |mut draft: Draft| {
            let span = draft.span.unwrap_or_default();
            draft.counts[Count::DistinctTokens] = distinct.count(tokens.len(), draft.tokens());
            Unit {
                kind: draft.kind(),
                words: words.add(&draft, span.start),
                name: draft.name.unwrap_or_default(),
                span,
                bytes: draft.bytes,
                class: draft.class,
                counts: draft.counts,
                fingerprint: xxhash_rust::xxh3::xxh3_64(&draft.spelling),
                subtext: draft.subtext,
            }
        };
        // They take over the room of the drafts, which are larger and more.
        let mut units: Vec<_> = drafts.into_iter().map(finish).collect();
        free_spare_room(&mut units);
        free_spare_room(&mut classes);
        FileFacts { counts, words: words.totals, units, classes, ..FileFacts::default() }
    }
}

/// Counts each word, in each unit and in the file.
struct WordTally<'t> {
    tokens: &'t Tokens<'t>,
    totals: Vec<(Word, u32)>,
    /// Those of the unit at hand.
    uses: Vec<WordUse>,
    /// For each word, where it is in `uses`, unless another word has taken that place.
    places: Vec<usize>,
}

impl<'t> WordTally<'t> {
    fn new(tokens: &'t Tokens<'t>) -> Self {
        let totals: Vec<_> = tokens.words.iter().map(|&word| (word, 0)).collect();
        WordTally { tokens, places: vec![0; totals.len()], totals, uses: Vec::new() }
    }

    fn add(&mut self, draft: &Draft, first_line: u32) -> WordUses {
        self.uses.clear();
        for &(token, line) in draft.written.iter().chain(&draft.derived) {
            for &word in self.tokens.words_of(token) {
                self.totals[word as usize].1 += 1;
                let place = &mut self.places[word as usize];
                match self.uses.get_mut(*place).filter(|known| known.word == word) {
                    Some(known) => known.count = known.count.saturating_add(1),
                    None => {
                        *place = self.uses.len();
                        let below = line.saturating_sub(first_line);
                        let line_offset = u16::try_from(below).unwrap_or(u16::MAX);
                        self.uses.push(WordUse { word, count: 1, line_offset });
                    }
                }
            }
        }
        WordUses::of(&self.uses)
    }
}
