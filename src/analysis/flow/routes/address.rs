//! Addresses: how code spells them, how they are joined, and which patterns they fit.

use std::cell::RefCell;

use foldhash::HashMap;
use regex::bytes::{Regex, RegexBuilder};

use crate::analysis::flow::link::Scope;
use crate::code::lang::ir::{Op, Term};

/// A part of an address that is not a constant.
pub(super) const UNKNOWN: &str = "*";
/// Constants are followed through this many others, and so many members of a list are read.
const MAX_DEPTH: usize = 6;
const MAX_MEMBERS: usize = 200;

pub(super) fn joined(prefix: &str, route: &str) -> String {
    // The ends of a regular expression are no part of an address.
    let route = route.strip_suffix("?$").unwrap_or(route).trim_end_matches('$');
    match (
        prefix.trim_end_matches('/').trim_start_matches('^'),
        route.trim_start_matches(['/', '^']),
    ) {
        ("", rest) => format!("/{rest}"),
        (prefix, "") if prefix.starts_with('/') => prefix.into(),
        (prefix, "") => format!("/{prefix}"),
        (prefix, rest) if prefix.starts_with('/') => format!("{prefix}/{rest}"),
        (prefix, rest) => format!("/{prefix}/{rest}"),
    }
}

pub(super) fn lies_below(address: &str, start: &str) -> bool {
    let (mut parts, start) = (address.split('/'), start.trim_end_matches(['*', '/']));
    let is_free = |part: &str| part.starts_with([':', '{', '<', '*']);
    start.split('/').all(|wanted| parts.next().is_some_and(|it| it == wanted || is_free(wanted)))
}

/// The text of an expression, with the constants in it. None if it has no constant part.
pub(super) fn spelling<'p>(scope: Scope<'p>, term: Term<'p>) -> Option<String> {
    spelt(scope, term, MAX_DEPTH)
}

fn spelt<'p>(scope: Scope<'p>, term: Term<'p>, depth: usize) -> Option<String> {
    let inner = |scope, term| spelt(scope, term, depth.checked_sub(1)?);
    match term.op() {
        Op::Text => Some(term.name().into()),
        Op::Join => {
            let parts: Vec<_> = term.children().take(12).map(|it| inner(scope, it)).collect();
            parts
                .iter()
                .any(Option::is_some)
                .then(|| parts.iter().map(|it| it.as_deref().unwrap_or(UNKNOWN)).collect())
        }
        // What the environment may set has a default.
        Op::Or | Op::Cast => inner(scope, term.children().last()?),
        Op::Name | Op::Field | Op::Import => match scope.value_of(term) {
            Some((scope, value)) => inner(scope, value),
            None => {
                let mut filled = scope
                    .declaration_of(term)?
                    .1
                    .annotations()
                    .flat_map(Term::subtree)
                    .filter_map(Term::text);
                filled.find(|it| it.starts_with("${")).map(Into::into)
            }
        },
        _ => None,
    }
}

/// Each string that an expression holds: itself, in a list, or in the calls that wrap it. A getter
/// that gives none stands for the setting of its name.
pub(super) fn texts<'p>(scope: Scope<'p>, term: Term<'p>) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), vec![(scope, term, MAX_DEPTH)]);
    for _ in 0..MAX_MEMBERS * 4 {
        let Some((scope, term, depth)) = open.pop() else { break };
        let Some(depth) = depth.checked_sub(1) else { continue };
        match (spelling(scope, term), term.op()) {
            (Some(text), _) => found.push(text),
            (_, Op::Name | Op::Field | Op::Import) => {
                open.extend(scope.value_of(term).map(|it| (it.0, it.1, depth)))
            }
            (_, Op::List | Op::Spread | Op::Keyed | Op::Call | Op::New | Op::Cast) => {
                let parts = term.children().filter(|it| !it.is(Op::Function)).take(MAX_MEMBERS);
                let parts: Vec<_> = parts
                    .map(|it| {
                        if it.index == term.index + 1 && term.is_call() {
                            it.object().unwrap_or(it)
                        } else {
                            it
                        }
                    })
                    .collect();
                open.extend(
                    parts
                        .into_iter()
                        .rev()
                        .map(|it| (scope, it, depth + usize::from(term.is_call()))),
                );
            }
            _ => {}
        }
    }
    found
}

/// Patterns with `*` and `**`, and regular expressions, which start with `^`.
#[derive(Default)]
pub(super) struct Patterns(RefCell<HashMap<String, Option<Regex>>>);

impl Patterns {
    /// None if the pattern is not known.
    pub(super) fn matches(&self, pattern: &str, address: &str) -> Option<bool> {
        let mut known = self.0.borrow_mut();
        if !known.contains_key(pattern) {
            known.insert(pattern.into(), compiled(pattern));
        }
        Some(known[pattern].as_ref()?.is_match(address.as_bytes()))
    }
}

/// An address as a client might send it. Two letters also fit a pattern for a language's code.
pub(super) fn example(address: &str) -> String {
    let filled = |part: &str| {
        let free = part.find(['{', '<', '[', '(']).or(part.starts_with([':', '*']).then_some(0));
        free.map_or(part.into(), |start| format!("{}xx", &part[..start]))
    };
    address.split('/').map(filled).collect::<Vec<_>>().join("/")
}

fn compiled(pattern: &str) -> Option<Regex> {
    let is_free = |part: &str| part.starts_with(['{', ':']) || part.contains('%');
    let part = |part: &str| match part {
        _ if part == "**"
            || part.starts_with("{*")
            || part.starts_with(':') && part.ends_with(['*', '+'])
            || part == "(.*)" =>
        {
            "(/.*)?".into()
        }
        _ if is_free(part) => format!("/[^/]+{}", if part.ends_with('$') { "$" } else { "" }),
        _ if pattern.starts_with('^') => format!("/{part}"),
        _ => format!("/{}", regex::escape(part).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")),
    };
    let parts: String = pattern.trim_start_matches(['^', '/']).split('/').map(part).collect();
    let end = if pattern.starts_with('^') { "" } else { "/?$" };
    let is_known = pattern != "?" && !pattern.contains("${");
    is_known.then(|| {
        RegexBuilder::new(&format!(
            "^{}{end}",
            parts.trim_end_matches(|it| it == '/' && !end.is_empty())
        ))
        .unicode(false)
        .build()
        .ok()
    })?
}

#[test]
fn an_address_fits_patterns_of_each_sort() {
    let fits = |pattern, address| Patterns::default().matches(pattern, &example(address));
    for pattern in
        ["/**", "/shop/**", "/shop/*/items", "^/shop", "^/shop/{id}/", "/shop/:rest*", "/sh**"]
    {
        assert_eq!(fits(pattern, "/shop/{id}/items"), Some(true), "{pattern}");
    }
    for pattern in ["/", "/shop", "/shop/*", "/shop/new/items", "^/shop$", "/shops/**"] {
        assert_eq!(fits(pattern, "/shop/{id}/items"), Some(false), "{pattern}");
    }
    assert_eq!(
        [fits("/shop/**", "/shop"), fits("/", "/"), fits("?", "/"), fits("^/(", "/")],
        [Some(true), Some(true), None, None]
    );
}
