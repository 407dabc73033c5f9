//! Finds the code that switches a protection off.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use super::catalogue::Api;
use super::catalogue::entry::{Names, Setting};
use crate::code::lang::ir::{Assign, Op, Term, segments};

/// A value is looked for among this many terms.
const SEARCHED_TERMS: usize = 12;

pub(crate) struct SwitchedOff<'p> {
    pub(crate) protection: &'p str,
    pub(crate) has_ordinary_uses: bool,
    /// As the code spells it.
    pub(crate) name: &'p str,
    pub(crate) line: u32,
    /// Whether each string that it is given is an exception of its own.
    pub(crate) lists: bool,
}

/// Whether the code has one of these: a name, the start of a string, or `name=value`.
pub(super) fn mentions<'p>(mut code: impl Iterator<Item = Term<'p>>, wanted: &Names) -> bool {
    let has = |term: Term, wanted: &str| match wanted.split_once('=') {
        Some((name, wanted)) => assignments(term).into_iter().any(|(own, value)| {
            let is_wanted = |it: &str| it.eq_ignore_ascii_case(wanted);
            spelling(own).eq_ignore_ascii_case(name) && has_value(is_wanted, false, value)
        }),
        None if term.is(Op::Text) => starts_with(term.name(), wanted),
        None => {
            term.name().eq_ignore_ascii_case(wanted)
                || term.is(Op::Import) && segments(term.name()).any(|it| it == wanted)
        }
    };
    !wanted.is_empty() && code.any(|term| wanted.iter().any(|it| has(term, it)))
}

/// In any letter case, after any spaces.
pub(super) fn starts_with(text: &str, start: &str) -> bool {
    let text = text.trim_start().as_bytes();
    text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start.as_bytes()))
}

/// How many strings the calls of a name on a line are given, also by way of the file's constants.
pub(crate) fn strings_given(file: Term, name: &str, line: u32) -> usize {
    let strings = |code: Term| code.subtree().filter(|it| it.is(Op::Text)).count();
    let of_constant = |name: Term| {
        let mut assignments = file.subtree().filter_map(Term::as_assign);
        assignments
            .find(|it| it.target.name_id() == name.name_id())
            .map_or(1, |it| strings(it.value))
    };
    let calls = file
        .subtree()
        .filter(|it| it.callee().is_some_and(|it| it.name() == name && it.line() == line));
    calls
        .flat_map(Term::arguments)
        .map(|it| if it.is(Op::Name) { of_constant(it) } else { strings(it) })
        .sum()
}

/// In source order.
pub(crate) fn switched_off<'p>(api: &'p Api, code: Term<'p>) -> Vec<SwitchedOff<'p>> {
    let (settings, mut found) = (&api.settings, Vec::<SwitchedOff>::new());
    let (mut import_end, mut last_end, mut compared) = (0, 0, Vec::new());
    for term in code.subtree() {
        // A constant that is only compared with sets nothing.
        compared.retain(|&index| index >= term.index);
        compared.extend(operands(api, term).map(|it| it.index));
        if compared.contains(&term.index) {
            continue;
        }
        // Importing a name is not using it.
        if term.as_assign().is_some_and(|it| it.value.as_import().is_some()) {
            import_end = term.after();
        }
        for (name, value) in
            (term.index >= import_end).then(|| assignments(term)).into_iter().flatten()
        {
            let applies = |entry: &&Setting| {
                is_named(entry, name)
                    && has_value(|it| entry.values.has(it), entry.values.is_empty(), value)
                    && (entry.beside.is_empty() || mentions(code.subtree(), &entry.beside))
            };
            let new = settings.iter().find(applies).map(|entry| SwitchedOff {
                protection: &entry.protection,
                has_ordinary_uses: entry.possible,
                name: spelling(name),
                line: name.line(),
                lists: entry.lists,
            });
            // Two entries may know one setting, one by the call and one by what it is given.
            if let Some(new) = new
                && found
                    .last()
                    .is_none_or(|last| last.protection != new.protection || term.index >= last_end)
            {
                last_end = term.after();
                found.push(new);
            }
        }
    }
    found
}

#[derive(Deserialize)]
struct Templates {
    switch: Vec<Switch>,
}

#[derive(Deserialize)]
struct Switch {
    engines: Vec<String>,
    pattern: String,
    protection: String,
    #[serde(default)]
    possible: bool,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

/// The same, in the text of a template for the engine of this name.
pub(crate) fn switched_off_in_template<'t>(engine: &str, text: &'t str) -> Vec<SwitchedOff<'t>> {
    const TESTED: &str = "a test reads the bundled catalogue";
    static TEMPLATES: LazyLock<Templates> = LazyLock::new(|| {
        toml::from_str(include_str!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/catalogue/templates.toml"
        )))
        .expect(TESTED)
    });
    let mut found = Vec::new();
    for switch in TEMPLATES.switch.iter().filter(|it| it.engines.iter().any(|it| it == engine)) {
        let pattern = switch.compiled.get_or_init(|| Regex::new(&switch.pattern).expect(TESTED));
        for (written, line) in text.lines().zip(1..) {
            found.extend(pattern.find_iter(written).map(|it| SwitchedOff {
                protection: &switch.protection,
                has_ordinary_uses: switch.possible,
                name: it.as_str().trim(),
                line,
                lists: false,
            }));
        }
    }
    found
}

/// The names that a term compares, also those in a list.
fn operands<'p>(api: &Api, term: Term<'p>) -> impl Iterator<Item = Term<'p>> {
    let compares = match term.op() {
        Op::Operator => !matches!(term.name(), "|" | "^"),
        Op::Case => true,
        Op::Call => term.callee().is_some_and(|callee| api.compares(callee)),
        _ => false,
    };
    let operands = term.children().take(if compares { SEARCHED_TERMS } else { 0 });
    let inside = |it: Term<'p>| {
        it.children().take(if matches!(it.op(), Op::List | Op::Field) { SEARCHED_TERMS } else { 0 })
    };
    operands
        .flat_map(move |it| inside(it).chain([it]))
        .filter(|it| matches!(it.op(), Op::Name | Op::Field))
}

/// The names that a term gives a value, each with that value. A bare name has none.
fn assignments(term: Term<'_>) -> Vec<(Term<'_>, Option<Term<'_>>)> {
    if let Some(Assign { target, value, .. }) = term.as_assign() {
        // A local variable may have any name.
        let is_local = target.is(Op::Name) && target.name().contains(char::is_lowercase);
        let name = target.as_index().map_or(Some(target), |it| it.key).filter(|_| !is_local);
        return Vec::from_iter(name.map(|name| (name, Some(value))));
    }
    match (term.op(), term.callee()) {
        (Op::Keyed, _) => vec![(term, None), (term, term.keyed_value())],
        (Op::Function, _) => term
            .body()
            .filter(|body| body.is_leaf())
            .map(|body| (term, Some(body)))
            .into_iter()
            .collect(),
        // `verify(false)`, and `setOption(VERIFY, false)`.
        (Op::Call, Some(callee)) => {
            let of_callee = term.arguments().last().map(|value| (callee, Some(value)));
            of_callee
                .into_iter()
                .chain(term.arguments().zip(term.arguments().skip(1).map(Some)))
                .collect()
        }
        (Op::Name | Op::Field | Op::Annotation, _) => vec![(term, None)],
        _ => Vec::new(),
    }
}

fn spelling(name: Term<'_>) -> &str {
    name.name().rsplit('/').next().unwrap_or("")
}

fn is_named(entry: &Setting, name: Term) -> bool {
    entry.names.iter().any(|wanted| match wanted.split_once('.') {
        Some((owner, member)) => {
            member == name.name() && name.object().is_some_and(|it| it.last_name() == owner)
        }
        None => wanted == spelling(name),
    })
}

fn has_value(is_wanted: impl Fn(&str) -> bool, is_bare: bool, value: Option<Term>) -> bool {
    let Some(value) = value else { return is_bare };
    // A closure counts only if the value is all that it gives, and an expression not at all.
    let is_plain = |it: Term| {
        !matches!(it.op(), Op::If | Op::Choice | Op::Operator | Op::And | Op::Or | Op::Not)
    };
    let parts = || value.subtree().take(SEARCHED_TERMS);
    match value.op() {
        Op::Block => is_wanted("<empty>"),
        // A list may be made by a call, and a header be read by one.
        Op::Call | Op::Index => {
            let given = value.arguments().filter_map(Term::text);
            given
                .filter(|it| it.contains('*') || it.to_lowercase().ends_with("origin"))
                .any(is_wanted)
        }
        _ => parts().all(is_plain) && parts().any(|part| is_wanted(part.name())),
    }
}
