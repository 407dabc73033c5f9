//! Ties a result to its code, and not to the path or the line at which that stands.
//!
//! In a function, an anchor is the function's fingerprint and which use of which name is meant.
//! Elsewhere it is the names on the line, since a script has no natural parts.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::code::lang::ir::Op;
use crate::code::lang::{FileFacts, Ignore, UnitKind};

#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct Name {
    line: u32,
    offset: u32,
    hash: u64,
}

/// What one file offers to tie a result to.
#[derive(Default)]
pub(crate) struct Anchors {
    /// Only its units and its comments.
    facts: FileFacts,
    names: Vec<Name>,
}

impl Anchors {
    pub(crate) fn of_code(facts: &FileFacts) -> Anchors {
        let program = facts.program.unpack();
        let terms = program.iter().flat_map(|program| program.root().subtree());
        let named = terms.filter(|it| {
            it.has_name() && matches!(it.op(), Op::Name | Op::Field | Op::Text | Op::Literal)
        });
        let name = named.map(|it| Name {
            line: it.line(),
            offset: it.offset(),
            hash: xxh3_64(it.name().as_bytes()),
        });
        let mut names: Vec<_> = name.collect();
        names.sort_unstable();
        names.dedup();
        let (units, ignores) = (facts.units.clone(), facts.ignores.clone());
        Anchors { facts: FileFacts { units, ignores, ..FileFacts::default() }, names }
    }

    /// For a file that is not parsed. Each line counts as one name.
    pub(crate) fn of_text(text: &str) -> Anchors {
        let name = |(line, text): (u32, &str)| Name {
            line,
            offset: 0,
            hash: xxh3_64(text.split_whitespace().collect::<String>().as_bytes()),
        };
        let facts = FileFacts { ignores: Ignore::in_text(text), ..FileFacts::default() };
        Anchors { facts, names: (1..).zip(text.lines()).map(name).collect() }
    }

    fn at(&self, line: u32, offset: Option<u32>) -> u64 {
        let from = |line, offset| {
            &self.names[self.names.partition_point(|it| (it.line, it.offset) < (line, offset))..]
        };
        let add = |all, number: u64| xxh3_64_with_seed(&number.to_le_bytes(), all);
        let unit =
            offset.map_or_else(|| self.facts.unit_at(line), |it| self.facts.unit_at_byte(it));
        let Some(function) =
            unit.map(|it| &self.facts.units[it]).filter(|it| it.kind == UnitKind::Function)
        else {
            return from(line, 0)
                .iter()
                .take_while(|it| it.line == line)
                .map(|it| it.hash)
                .fold(0, add);
        };
        let code = add(function.fingerprint, function.subtext.into());
        let name =
            from(line, offset.unwrap_or(0)).first().filter(|it| it.offset < function.bytes.end);
        name.map_or(code, |name| {
            let earlier =
                from(function.span.start, function.bytes.start).iter().take_while(|it| *it < name);
            add(add(code, name.hash), earlier.filter(|it| it.hash == name.hash).count() as u64)
        })
    }
}

/// The anchors of the files in which some results lie.
pub(crate) struct Files(HashMap<String, Anchors>);

impl Files {
    pub(crate) fn read<'p>(
        paths: impl Iterator<Item = &'p str>,
        anchors_of: impl Fn(&str) -> Option<Anchors> + Sync,
    ) -> Self {
        let read = |path: &str| Some((path.into(), anchors_of(path)?));
        let all: Vec<_> = BTreeSet::from_iter(paths).into_par_iter().filter_map(read).collect();
        Files(all.into_iter().collect())
    }

    /// Without an offset, it is that of the line's first name.
    pub(crate) fn anchor(&self, path: &str, line: u32, offset: Option<u32>) -> u64 {
        self.0.get(path).map_or(0, |file| file.at(line, offset))
    }

    /// Those that speak for a line.
    pub(crate) fn comments(&self, path: &str, line: u32) -> impl Iterator<Item = &Ignore> {
        let all = self.0.get(path).into_iter().flat_map(|file| &file.facts.ignores);
        all.filter(move |it| it.lines.contains(line))
    }
}
