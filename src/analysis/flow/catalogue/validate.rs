//! Refuses a project's entries that could never match, since they would hide flows in silence.

use std::cell::LazyCell;

use anyhow::{Context, Result, ensure};

use super::entry::{Argument, Arguments, Names};
use super::{COMMON, Framework, parse};
use crate::analysis::flow::kind::Kinds;
use crate::code::lang::languages;

pub(crate) fn validate(own: &[Framework]) -> Result<()> {
    let bundled = LazyCell::new(|| {
        Vec::from_iter(
            languages::families().map(|it| it[0].catalogue).chain([COMMON]).flat_map(parse),
        )
    });
    let has_type = |frameworks: &[Framework], name: &str| {
        frameworks.iter().flat_map(|it| &it.types).any(|it| it.name == name)
    };
    let is_type = |name: &str| has_type(own, name) || has_type(&bundled, name);
    for (number, framework) in (1..).zip(own) {
        let named = || match &*framework.name {
            "" => format!("in [[framework]] number {number}"),
            name => format!("in [[framework]] '{name}'"),
        };
        entries(framework).and_then(|()| names(framework, is_type)).with_context(named)?;
    }
    Ok(())
}

fn entries(framework: &Framework) -> Result<()> {
    let has_any = |lists: &[&Names]| lists.iter().any(|names| !names.is_empty());
    for it in &framework.sources {
        ensure!(
            has_any(&[
                &it.reads,
                &it.fills,
                &it.annotations,
                &it.setters,
                &it.methods,
                &it.directives
            ]),
            "a source needs `reads`, `fills`, `annotations` or `setters`"
        );
        ensure!(it.kinds != Kinds::NONE, "a source's `kinds` is empty: leave it out to mean all");
    }
    for it in &framework.sinks {
        ensure!(!it.calls.is_empty(), "a sink's `calls` is empty");
        let is_keyed = it.argument == Argument::Named(Arguments::Keyed);
        ensure!(
            !is_keyed || !it.keys.is_empty(),
            "a sink whose `argument` is \"keyed\" needs `keys`"
        );
    }
    for it in &framework.sanitisers {
        ensure!(
            has_any(&[&it.calls, &it.words, &it.decoders]),
            "a sanitiser needs `calls` or `words`"
        );
    }
    for it in &framework.checks {
        ensure!(
            has_any(&[&it.calls, &it.annotations, &it.words, &it.patterns, &it.others]),
            "a check needs `calls`, `annotations` or `words`"
        );
    }
    for it in &framework.routes {
        ensure!(
            has_any(&[
                &it.annotations,
                &it.calls,
                &it.functions,
                &it.groups,
                &it.middleware,
                &it.mounts,
                &it.everywhere
            ]),
            "a route needs `annotations`, `calls` or `functions`"
        );
    }
    Ok(())
}

fn names(framework: &Framework, is_type: impl Fn(&str) -> bool) -> Result<()> {
    let Framework { types, sources, sinks, sanitisers, checks, routes, .. } = framework;
    let lists = (types.iter().map(|it| &it.is))
        .chain(sources.iter().flat_map(|it| [&it.reads, &it.fills, &it.annotations, &it.setters]))
        .chain(sinks.iter().map(|it| &it.calls))
        .chain(sanitisers.iter().map(|it| &it.calls))
        .chain(checks.iter().map(|it| &it.calls))
        .chain(routes.iter().flat_map(|it| [&it.annotations, &it.calls, &it.functions]));
    for name in lists.flat_map(Names::iter) {
        let stray = ["::", "->", "(", " ", "@", "}"].into_iter().find(|it| name.contains(it));
        if let Some(stray) = stray {
            anyhow::bail!(
                "'{name}' holds '{stray}': write only names, joined by dots, as in 'Db.query'"
            );
        }
        let (first, rest) = name.split_once('.').unwrap_or((name, ""));
        ensure!(
            !rest.contains('*') && (!first.contains('*') || first == "*" && !rest.is_empty()),
            "'{name}': a `*` can only stand for a whole receiver, as in '*.query'"
        );
        ensure!(!first.starts_with('<') || is_type(first), "'{name}': `types` has no '{first}'");
    }
    Ok(())
}
