//! The ways in which one config lets more through than another.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::{Action, Config, FailOn, ModelPath, RuleName};
use crate::code::source::Tree;
use crate::support::wording::value_name;

pub(crate) struct Relaxation {
    pub(crate) key: String,
    /// Follows "the change".
    pub(crate) effect: String,
    /// Tells it from another relaxation of its key.
    pub(crate) value: String,
}

/// Each config comes with its tree, which may hold its model.
pub(crate) fn relaxations([old, new]: [&Config; 2], trees: [&Tree; 2]) -> Vec<Relaxation> {
    // A new setting does not compile until it is named here.
    let Config {
        include: _,
        exclude: _,
        include_roles: _,
        threshold: _,
        factor: _,
        fail_on: _,
        rules: _,
        fail_above: _,
        model: _,
        lines_per_hour: _,
        framework: _,
        locked: _,
        overruled: _,
    } = new;
    let mut all = Vec::new();
    let mut add = |key: &str, value: String, effect: String| {
        all.push(Relaxation { key: key.into(), effect, value })
    };
    for pattern in lacking(&new.exclude, &old.exclude) {
        add("exclude", pattern.clone(), format!("excludes `{pattern}`"));
    }
    for pattern in lacking(&old.include, &new.include) {
        add("include", pattern.clone(), format!("no longer includes `{pattern}`"));
    }
    for role in lacking(&old.include_roles, &new.include_roles).map(|it| it.name()) {
        add("include_roles", role.into(), format!("no longer includes the role `{role}`"));
    }
    let limits = |it: &Config| {
        [
            ("threshold", it.threshold()),
            ("factor", it.factor()),
            ("fail_above", it.fail_above.map_or(100.0, |it| it.0)),
        ]
    };
    for ((key, before), (_, after)) in limits(old).into_iter().zip(limits(new)) {
        if after > before {
            add(key, after.to_string(), format!("raises `{key}` from {before} to {after}"));
        }
    }
    let strictness = |it: &Config| {
        [FailOn::Never, FailOn::Added, FailOn::Touched]
            .iter()
            .position(|&level| level == it.fail_on())
    };
    if strictness(new) < strictness(old) {
        let value = value_name(&new.fail_on());
        add("fail_on", value.clone(), format!("sets `fail_on` to `{value}`"));
    }
    for &rule in RuleName::VARIANTS.iter().filter(|&&it| new.action(it) > old.action(it)) {
        let value = if new.action(rule) == Action::Off { "off" } else { "list" };
        add(&rule.to_string(), value.into(), format!("sets the rule `{rule}` to `{value}`"));
    }
    let [before, after] =
        [(old, trees[0]), (new, trees[1])].map(|(config, tree)| model_of(config, tree));
    if before != after {
        add("model", after, "scores with another model".into());
    }
    let [before, after] =
        [old, new].map(|it| it.framework.iter().map(|it| it.leanings()).collect::<Vec<_>>());
    let [before, after] = [before, after].map(|all| {
        [0, 1].map(|side| BTreeSet::from_iter(all.iter().flat_map(|it| it[side].clone())))
    });
    let weaker: Vec<_> =
        before[0].difference(&after[0]).chain(after[1].difference(&before[1])).cloned().collect();
    if !weaker.is_empty() {
        add(
            "[[framework",
            weaker.concat(),
            "edits `[[framework]]` in a way that can hide a flow or an open route".into(),
        );
    }
    all
}

fn lacking<'l, T: PartialEq>(all: &'l [T], others: &'l [T]) -> impl Iterator<Item = &'l T> {
    all.iter().filter(|it| !others.contains(it))
}

/// Differs between two models.
fn model_of(config: &Config, tree: &Tree) -> String {
    match &config.model {
        None => String::new(),
        Some(ModelPath::OnDisk(path)) => path.display().to_string(),
        Some(ModelPath::InTree(path)) => {
            let content =
                tree.entry(path).and_then(|it| tree.read_up_to(it, super::MAX_MODEL_BYTES).ok());
            format!("{:x}", xxhash_rust::xxh3::xxh3_128(&content.unwrap_or_default()))
        }
    }
}
