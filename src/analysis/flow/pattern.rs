//! What a regular expression lets through, and whether a backtracking engine can stall on it.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// A set of ASCII characters.
type Characters = u128;

/// No injection can do without one of these.
const SYNTAX: &str = "'\"`<>;|&$\\/:\n";

pub(super) struct Pattern(Hir);

impl Pattern {
    /// From a string or a literal as the code spells it. None if it uses what only backtracking can do.
    pub(super) fn parse(written: &str) -> Option<Pattern> {
        let delimiter = written.chars().next().filter(|it| "/#~".contains(*it));
        let delimited = delimiter.and_then(|it| written[1..].rsplit_once(it));
        let (body, flags) =
            delimited.filter(|it| it.1.chars().all(char::is_alphabetic)).unwrap_or((written, ""));
        // The parser takes a possessive quantifier for two nested ones.
        let body = body.replace("\\\\", "\\").replace("\\Z", "\\z");
        if body.contains("++") || body.contains("*+") {
            return None;
        }
        let mut parser = ParserBuilder::new();
        parser.multi_line(flags.contains('m')).nest_limit(32);
        parser.build().parse(&body).ok().map(Pattern)
    }

    /// Whether text that matches can hold no syntax. `is_whole` says that all of it must match.
    pub(super) fn is_tight(&self, is_whole: bool) -> bool {
        let properties = self.0.properties();
        let is_anchored = properties.look_set_prefix().contains(Look::Start)
            && properties.look_set_suffix().contains(Look::End);
        (is_whole || is_anchored) && characters(&self.0, true) & set_of(SYNTAX.bytes()) == 0
    }

    /// Whether it only looks for words, of which an attack needs none.
    pub(super) fn only_finds_words(&self) -> bool {
        let all = characters(&self.0, false);
        self.0.properties().look_set().is_empty()
            && all & !set_of((0..128).filter(u8::is_ascii_alphabetic)) == 0
    }

    /// Whether it says only how a text starts.
    pub(super) fn is_open_ended(&self) -> bool {
        let properties = self.0.properties();
        properties.look_set_prefix().contains(Look::Start)
            && properties.look_set_suffix().is_empty()
    }

    /// Whether some text that does not match takes exponential time.
    pub(super) fn backtracks(&self, is_whole: bool) -> bool {
        let is_last = |it: &Hir| {
            !is_whole && sequence(&self.0).last().is_some_and(|last| std::ptr::eq(bare(last), it))
        };
        let mut open = vec![&self.0];
        while let Some(part) = open.pop() {
            // Nothing can fail after the pattern's end, so nothing there is tried again.
            if unbounded(part).is_some_and(is_ambiguous) && !is_last(bare(part)) {
                return true;
            }
            open.extend(part.kind().subs());
        }
        false
    }
}

fn set_of(bytes: impl Iterator<Item = u8>) -> Characters {
    bytes.filter(u8::is_ascii).fold(0, |all, byte| all | 1 << byte)
}

/// Those that it can match. With `free_only`, not those that it spells out.
fn characters(part: &Hir, free_only: bool) -> Characters {
    match part.kind() {
        HirKind::Literal(_) if free_only => 0,
        HirKind::Literal(text) => set_of(text.0.iter().copied()),
        HirKind::Class(Class::Unicode(class)) => {
            let ascii = class.iter().take_while(|it| it.start().is_ascii());
            set_of(ascii.flat_map(|it| it.start() as u8..=it.end().min('\x7f') as u8))
        }
        HirKind::Class(Class::Bytes(class)) => {
            set_of(class.iter().flat_map(|it| it.start()..=it.end()))
        }
        kind => {
            let free_only = free_only && unbounded(part).is_none();
            kind.subs().iter().fold(0, |all, it| all | characters(it, free_only))
        }
    }
}

fn bare(part: &Hir) -> &Hir {
    if let HirKind::Capture(group) = part.kind() { bare(&group.sub) } else { part }
}

fn sequence(part: &Hir) -> &[Hir] {
    match bare(part).kind() {
        HirKind::Concat(parts) => parts,
        _ => std::slice::from_ref(bare(part)),
    }
}

/// What it repeats, if it does so without a small limit.
fn unbounded(part: &Hir) -> Option<&Hir> {
    let HirKind::Repetition(repetition) = bare(part).kind() else { return None };
    repetition.max.is_none_or(|it| it > 20 && it > repetition.min).then(|| bare(&repetition.sub))
}

/// Whether one round of it can also be read as two.
fn is_ambiguous(body: &Hir) -> bool {
    if let HirKind::Alternation(choices) = body.kind() {
        return choices.iter().any(is_ambiguous);
    }
    let parts = sequence(body);
    parts.iter().filter_map(unbounded).any(|inner| {
        let absorbed = match inner.properties().minimum_len() {
            Some(1) if sequence(inner).len() == 1 => characters(inner, false),
            _ => 0,
        };
        let can_vanish = |it: &Hir| {
            unbounded(it).is_some_and(|it| std::ptr::eq(it, inner))
                || it.properties().minimum_len() == Some(0) && it.properties().look_set().is_empty()
                || it.properties().minimum_len() == Some(1) && characters(it, false) & absorbed != 0
        };
        parts.iter().all(can_vanish)
    })
}

#[test]
fn only_ambiguous_repetition_backtracks() {
    let backtracks = |it: &str| Pattern::parse(it).is_some_and(|it| it.backtracks(false));
    for stalls in [r"/^(\w+\s?)+$/i", "^(a+)+b", r"^(.*,)*x$", r"^(\\d+|x)*$", "^([a-z]+-?)*$"] {
        assert!(backtracks(stalls), "{stalls}");
    }
    for runs in
        [r"^\w+(\s\w+)*$", "^([a-z]+-)*[a-z]+$", "(a+)+", "^(a++)+$", r"^(\d{3})+$", "^(a|b)*$"]
    {
        assert!(!backtracks(runs), "{runs}");
    }
}

#[test]
fn a_tight_pattern_is_anchored_and_admits_no_syntax() {
    let is_tight = |it: &str| Pattern::parse(it).is_some_and(|it| it.is_tight(false));
    assert!([r"/^[\w.-]+$/", "^(asc|desc)$", r"^\d+:\d+\Z"].into_iter().all(is_tight));
    assert!(![r"\w+", "^[a-z]+", "^.+$", "^[^<]*$", r"/^\w+$/m"].into_iter().any(is_tight));
}
