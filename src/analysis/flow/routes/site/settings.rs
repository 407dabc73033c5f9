//! Reads what a file of settings sets for a whole application.

use super::{Part, Rule, Site};
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::catalogue::access::Filters;
use crate::analysis::flow::catalogue::entry::Names;
use crate::analysis::flow::link::Scope;
use crate::analysis::flow::routes::guard::{Demand, Guard};
use crate::analysis::flow::routes::recognise::is_method;
use crate::analysis::flow::routes::survey::plain;
use crate::code::lang::ir::{Op, Term};
use crate::support::path::folder_of;

/// Each key of the file that has a value, with the keys above it.
pub(in crate::analysis::flow::routes) fn entries<'p>(scope: Scope<'p>) -> Vec<(String, Term<'p>)> {
    let (mut open, mut found) = (Vec::<(u32, String)>::new(), Vec::new());
    for entry in scope.module.program.root().subtree().filter(|it| it.is(Op::Keyed)) {
        while open.pop_if(|it| it.0 <= entry.index).is_some() {}
        let key =
            open.last().map_or(entry.name().into(), |it| format!("{}.{}", it.1, entry.name()));
        open.push((entry.after(), key.clone()));
        // Settings for one environment do not hold for the others.
        found.extend((!key.starts_with("when@")).then_some((key, entry)));
    }
    found
}

fn strings(term: Term<'_>) -> impl Iterator<Item = &str> {
    term.subtree().filter_map(Term::text)
}

pub(in crate::analysis::flow::routes) fn in_settings(scope: Scope) -> Vec<Site> {
    let (api, mut parts, mut rules) = (scope.module.api(), Vec::new(), Vec::new());
    for (key, entry) in entries(scope) {
        let Some(value) = entry.keyed_value() else { continue };
        if api.is_filter(|it| &it.rules, entry.name()) {
            let listed = value.children_of(Op::List).chain(value.is_map().then_some(value));
            rules.extend(listed.filter_map(|it| rule(scope, entry.name(), it)));
        } else if let Some(prefix) = value
            .text()
            .filter(|_| api.filters(|it| &it.prefixes).any(|it| plain(it) == plain(&key)))
        {
            parts.push(Part::Prefix {
                prefix: prefix.into(),
                except: Vec::new(),
                folder: None,
                is_outer: true,
            });
        } else if value.is(Op::Text) || value.head().is_some_and(|it| it.is(Op::Text)) {
            let values: Vec<_> = strings(value).map(String::from).collect();
            // No other setting is kept, since one may be a secret.
            parts.extend(
                values
                    .iter()
                    .all(|it| it.starts_with('/'))
                    .then(|| Part::Setting { key: plain(&key), values }),
            );
        } else {
            parts.extend(import(scope, value));
        }
    }
    parts.extend((!rules.is_empty()).then_some(Part::Chain { scope: Vec::new(), rules }));
    parts.into_iter().map(|part| Site::new(scope, part)).collect()
}

fn rule<'p>(scope: Scope<'p>, name: &str, rule: Term<'p>) -> Option<Rule> {
    let api = scope.module.api();
    let keyed = |list: fn(&Filters) -> &Names| {
        rule.subtree().filter(move |it| it.is(Op::Keyed) && api.is_filter(list, it.name()))
    };
    let widened = |it: &str| it.strip_suffix("/*").map_or(it.into(), |it| format!("{it}/**"));
    let patterns: Vec<_> = keyed(|it| &it.pattern_keys).flat_map(strings).map(widened).collect();
    let methods =
        rule.subtree().filter_map(Term::text).filter_map(is_method).map(String::from).collect();
    let asked = keyed(|it| &it.demand_keys).next();
    let is_open = asked.is_none_or(|it| strings(it).any(|it| api.sense(it).has(Word::Open)));
    let guard =
        Guard { is_named_by_value: false, ..Guard::new(scope, asked.unwrap_or(rule), name) };
    let guard = if guard.rank > 1 { Guard { demand: Demand::Permission, ..guard } } else { guard };
    (!patterns.is_empty()).then_some(Rule { patterns, methods, guard, is_open })
}

/// The routes of a folder or of a file are served below a prefix.
fn import(scope: Scope, options: Term) -> Option<Part> {
    let api = scope.module.api();
    let resource = options.children().find(|it| api.is_filter(|it| &it.resources, it.name()))?;
    let prefix = options.children().find(|it| api.is_idiom(|it| &it.prefix_keys, it.name()));
    let mut folder: Vec<_> =
        folder_of(scope.path()).split('/').filter(|it| !it.is_empty()).collect();
    for part in strings(resource).next()?.split('/').take_while(|it| !it.contains(['*', '{'])) {
        match part {
            ".." => _ = folder.pop(),
            "" | "." => {}
            part => folder.push(part),
        }
    }
    let prefix = prefix.and_then(|it| strings(it).next()).unwrap_or("").into();
    Some(Part::Prefix {
        prefix,
        except: Vec::new(),
        folder: Some(folder.join("/")),
        is_outer: false,
    })
}
