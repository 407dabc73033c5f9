//! What is known about one file from its text alone.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::imports::Dependency;
use super::interface::Interface;
use super::ir::{PackedProgram, Term};
use super::language::Language;
use super::word::{Word, WordKind};
use super::word_uses::{WordUse, WordUses};
use super::{Bytes, Ignore, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Count {
    /// Lines that hold a token. The only count that depends on layout.
    CodeLines,
    Tokens,
    DistinctTokens,
    Statements,
    /// Each if, loop, case, catch, `?:`, `&&` and `||`.
    Decisions,
    Loops,
    /// The deepest nesting of ifs, loops, switches and catches.
    Nesting,
    Calls,
    /// Those of the function itself, not of a closure or a type inside it.
    Parameters,
    Returns,
    Throws,
    Catches,
    Assignments,
    Comparisons,
    Indexes,
    Casts,
    Numbers,
    Strings,
    /// Strings joined to, or interpolated with, other values.
    Joins,
    /// Runs of HTML around the code.
    Markup,
    /// Dangerous calls whose arguments come from the request.
    InputFlows,
    /// Dangerous calls whose arguments come from the function's parameters.
    ParameterFlows,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Counts([u32; Count::ParameterFlows as usize + 1]);

impl Index<Count> for Counts {
    type Output = u32;
    fn index(&self, count: Count) -> &u32 {
        &self.0[count as usize]
    }
}

impl IndexMut<Count> for Counts {
    fn index_mut(&mut self, count: Count) -> &mut u32 {
        &mut self.0[count as usize]
    }
}

impl Counts {
    /// Takes in a part's counts. Distinct tokens do not add up, and are left to the caller.
    pub(super) fn absorb(&mut self, part: &Counts) {
        let nesting = self[Count::Nesting].max(part[Count::Nesting]);
        self.0.iter_mut().zip(part.0).for_each(|(total, count)| *total += count);
        self[Count::Nesting] = nesting;
    }

    pub(crate) fn halstead_volume(&self) -> f32 {
        self[Count::Tokens] as f32 * libm::logf(self[Count::DistinctTokens].max(1) as f32)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum UnitKind {
    Function,
    /// A readable run of code outside any function.
    Piece,
    /// Code outside any function that does nothing: imports, types, class headers, closing braces.
    Frame,
}

/// A function, or a run of code outside functions. Each token belongs to exactly one unit, so a
/// function's counts and words leave out those of functions nested in it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Unit {
    pub(crate) kind: UnitKind,
    /// Without its class. Empty outside functions.
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) bytes: Bytes,
    /// An index into [`FileFacts::classes`].
    pub(crate) class: Option<u32>,
    pub(crate) counts: Counts,
    pub(crate) words: WordUses,
    /// A hash of the tokens, which layout and comments leave unchanged.
    #[serde(with = "postcard::fixint::le")]
    pub(crate) fingerprint: u64,
    /// A hash of the layout and comments that change what the code does. Most units have 0.
    pub(crate) subtext: u32,
}

/// A named type. It holds the units that name it, so not those of named types nested in it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Class {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) bytes: Bytes,
    pub(crate) counts: Counts,
    pub(crate) functions: u32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct SyntaxErrors {
    pub(crate) first_line: u32,
    /// Tokens that the parser could not place in any construct.
    pub(crate) stray_tokens: u32,
    /// The file has bytes that are not UTF-8, which may be the cause.
    pub(crate) is_not_utf8: bool,
}

impl SyntaxErrors {
    /// To follow the place of the error, in a sentence.
    pub(crate) fn encoding_note(self) -> &'static str {
        if self.is_not_utf8 { " (the file is not UTF-8)" } else { "" }
    }
}

impl std::fmt::Display for SyntaxErrors {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "line {}{}", self.first_line, self.encoding_note())
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct FileFacts {
    /// It comes first, so that it can be read from the cache without the rest. `flow` fills in
    /// this, the interface, and the counts of flows.
    pub(crate) program: PackedProgram,
    /// The usual extension of the language that it was read in, which its path need not have.
    pub(crate) extension: String,
    /// All lines, blank ones and comments too; at least 1.
    pub(crate) lines: u32,
    pub(crate) counts: Counts,
    /// Each distinct word, with its count.
    pub(crate) words: Vec<(Word, u32)>,
    /// In the order in which they start.
    pub(crate) units: Vec<Unit>,
    pub(crate) classes: Vec<Class>,
    pub(crate) imports: Vec<Dependency>,
    /// The [`name_hash`] of each class and free function.
    pub(crate) defines: Vec<u32>,
    /// The [`name_hash`] of each capitalised name and each function called without a receiver.
    pub(crate) mentions: Vec<u32>,
    /// The comments that open the file, up to a limit. A loaded project does not keep them.
    pub(crate) header: String,
    pub(crate) errors: Option<SyntaxErrors>,
    /// The lines that those errors may have had misread.
    pub(crate) unparsed: Vec<Span>,
    pub(crate) ignores: Vec<Ignore>,
    pub(crate) interface: Interface,
}

impl FileFacts {
    pub(crate) fn language(&self) -> Option<&'static Language> {
        super::language_by_extension(&self.extension)
    }

    /// Lets go of what only the reading of code needs: its program and its words.
    pub(crate) fn forget_code(&mut self) {
        (self.program, self.words) = Default::default();
        self.units.iter_mut().for_each(|unit| unit.words = WordUses::default());
    }

    /// The [`Language::family`].
    pub(crate) fn family(&self) -> &'static str {
        self.language().map_or("", |language| language.family)
    }

    /// The index of the innermost unit that holds a line.
    pub(crate) fn unit_at(&self, line: u32) -> Option<usize> {
        let started = &self.units[..self.units.partition_point(|unit| unit.span.start <= line)];
        started.iter().rposition(|unit| line <= unit.span.end && unit.kind != UnitKind::Frame)
    }

    pub(crate) fn unit_at_byte(&self, offset: u32) -> Option<usize> {
        let started = &self.units[..self.units.partition_point(|unit| unit.bytes.start <= offset)];
        started.iter().rposition(|unit| offset < unit.bytes.end)
    }

    /// Counts one more for the file, and for the unit and the class that hold a byte.
    pub(crate) fn count_at(&mut self, offset: u32, count: Count) {
        let Some(unit) = self.unit_at_byte(offset).map(|unit| &mut self.units[unit]) else {
            return;
        };
        unit.counts[count] += 1;
        self.counts[count] += 1;
        unit.class.into_iter().for_each(|class| self.classes[class as usize].counts[count] += 1);
    }

    /// Adds a word for each call whose arguments hold input.
    pub(crate) fn add_tainted_calls<'n>(&mut self, calls: impl Iterator<Item = Term<'n>>) {
        let mut ids = foldhash::HashMap::default();
        let mut by_unit = foldhash::HashMap::<usize, Vec<WordUse>>::default();
        let calls = calls.map(|call| (call.offset(), call.line(), call.last_name()));
        for (offset, line, name) in
            calls.filter(|(.., name)| name.contains(|it: char| it.is_ascii_alphabetic()))
        {
            let Some(place) = self.unit_at_byte(offset) else { continue };
            let unit = &self.units[place];
            let uses = by_unit.entry(place).or_insert_with(|| unit.words.iter().collect());
            let word = *ids
                .entry(Word::new(WordKind::TaintedCall, name.as_bytes()))
                .or_insert_with_key(|&word| {
                    self.words.push((word, 0));
                    self.words.len() as u32 - 1
                });
            self.words[word as usize].1 += 1;
            let line_offset =
                u16::try_from(line.saturating_sub(unit.span.start)).unwrap_or(u16::MAX);
            match uses.iter_mut().rfind(|used| used.word == word) {
                Some(used) => used.count = used.count.saturating_add(1),
                None => uses.push(WordUse { word, count: 1, line_offset }),
            }
        }
        by_unit.into_iter().for_each(|(unit, uses)| self.units[unit].words = WordUses::of(&uses));
        free_spare_room(&mut self.words);
    }

    /// The units that are worth reading, each with its index among all.
    pub(crate) fn ranked_units(&self) -> impl Iterator<Item = (usize, &Unit)> {
        self.units.iter().enumerate().filter(|(_, unit)| unit.kind != UnitKind::Frame)
    }

    /// The facts of a file that held only these of its units. Distinct tokens are not counted.
    pub(crate) fn of_units<'u>(&self, units: impl IntoIterator<Item = &'u Unit>) -> FileFacts {
        let mut own = FileFacts {
            extension: self.extension.clone(),
            lines: self.lines,
            errors: self.errors,
            ..FileFacts::default()
        };
        let (mut words, mut classes) = (foldhash::HashMap::default(), foldhash::HashMap::default());
        for mut unit in units.into_iter().cloned() {
            unit.words = unit.words.renumbered(|used| {
                let word = *words.entry(used.word).or_insert_with_key(|&word| {
                    own.words.push((self.words[word as usize].0, 0));
                    own.words.len() as u32 - 1
                });
                own.words[word as usize].1 += u32::from(used.count);
                word
            });
            if let Some(class) = &mut unit.class {
                *class = *classes.entry(*class).or_insert_with_key(|&class| {
                    own.classes.push(self.classes[class as usize].clone());
                    own.classes.len() as u32 - 1
                });
            }
            own.counts.absorb(&unit.counts);
            own.units.push(unit);
        }
        own.counts[Count::DistinctTokens] = 0;
        own
    }

    /// Each class as if it were a file of its own.
    pub(crate) fn of_classes(&self) -> Vec<FileFacts> {
        let mut members = vec![Vec::new(); self.classes.len()];
        for unit in &self.units {
            unit.class.into_iter().for_each(|class| members[class as usize].push(unit));
        }
        members.into_iter().map(|units| self.of_units(units)).collect()
    }

    /// `Class.method`, `function`, or a description of code outside functions.
    pub(crate) fn unit_name(&self, unit: &Unit) -> String {
        let class = unit.class.map(|class| self.classes[class as usize].name.as_str());
        match (unit.kind, class) {
            (UnitKind::Function, Some(class)) => format!("{class}.{}", unit.name),
            (UnitKind::Function, None) => unit.name.clone(),
            (_, Some(class)) => format!("{class} (fields)"),
            (_, None) => "(top level)".into(),
        }
    }
}

pub(crate) fn name_hash(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
}

/// `shrink_to_fit` would not: mimalloc keeps a block that is still half full.
pub(super) fn free_spare_room<T>(list: &mut Vec<T>) {
    *list = list.split_off(0);
}
