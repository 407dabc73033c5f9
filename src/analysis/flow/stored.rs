//! Pairs each use of stored data with a request that may have written it. The two must agree in
//! the name of the field, and are surely about one model if the code around both names it.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::describe::{describe, distinct};
use super::eval::{Found, Target};
use super::key::{Key, is_named, part_named};
use super::link::{At, View};
use super::solve::Solver;
use super::taint::{Action, Origin, mark};
use super::{Flow, Kind};
use crate::code::lang::ir::{Op, digest};
use crate::code::lang::name_parts;
use crate::support::path::name_of;

/// Stands for every field, in a write of a whole request.
const ANY_FIELD: Key = 0;
/// A call is searched this far for the name of its model.
const MAX_TERMS: usize = 16;

/// A flow into a database, or out of one.
#[derive(Deserialize, Serialize)]
struct Half {
    flow: Flow,
    fields: Vec<Key>,
    /// The words that may name its model.
    models: Vec<Key>,
}

#[derive(Deserialize, Serialize)]
struct Use {
    half: Half,
    /// For one that starts at a parameter, the names of the values that have its field.
    holders: Vec<Key>,
    /// Nothing but its fields shows that it is stored data.
    is_assumed: bool,
    /// The name of its field suggests markup that the server makes.
    is_prepared: bool,
    /// It suggests text that a person types.
    is_text: bool,
    /// It is a variable of a template, which may as well be text that the server has made.
    is_bare: bool,
    /// For one that starts at a parameter: the function, which counts only if no caller is known.
    owner: Option<u64>,
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Storage {
    writes: Vec<Half>,
    uses: Vec<Use>,
    /// The fields that some code sanitises for pages.
    cleaned: Vec<Key>,
    /// The functions and templates of which a caller is known.
    called: Vec<u64>,
}

fn identity(view: View, function: At) -> u64 {
    digest((view.path(function.file), function.index))
}

impl Storage {
    pub(super) fn of_input(
        view: View,
        solver: &Solver,
        roots: &[Target],
        reached: &[Target],
    ) -> Storage {
        let cleaned = reached.iter().flat_map(|&it| &solver.outcome(it).cleaned).copied();
        let mut storage = Storage { cleaned: cleaned.collect(), ..Storage::default() };
        for &root in roots {
            for found in distinct(solver, root) {
                match found.stores {
                    true => storage.writes.push(write(view, root.function, found)),
                    false => storage.uses.extend(use_of(view, root.function, found, None)),
                }
            }
        }
        storage
    }

    pub(super) fn of_views(view: View, solver: &Solver, roots: &[Target]) -> Storage {
        let mut storage = Storage::default();
        for &root in roots {
            let function = root.function;
            storage
                .uses
                .extend(distinct(solver, root).filter_map(|it| use_of(view, function, it, None)));
            storage.called.extend(
                solver
                    .outcome(root)
                    .shown
                    .iter()
                    .filter(|&&it| it != function)
                    .map(|&it| identity(view, it)),
            );
            let hits =
                solver.summary(root).into_iter().flat_map(|it| &it.hits).filter(|it| it.entry.raw);
            for hit in hits {
                let mut taint = hit.taint.clone();
                taint.expose_in_page(hit.entry.stream);
                if taint.access.field().is_some() && !taint.cleared.has(Kind::Html) {
                    let first = taint.trail.steps().first().map_or(hit.sink, |it| it.at);
                    let later = std::mem::take(&mut taint.trail);
                    taint.trail.push(first, Action::Read);
                    taint.trail.append(&later);
                    taint.marks |= mark::STORED | mark::ASSUMED;
                    let via = if first.file == function.file { first } else { function };
                    let found = Found::of(&hit.entry, taint, hit.sink, via);
                    storage.uses.extend(use_of(
                        view,
                        function,
                        &found,
                        Some(identity(view, function)),
                    ));
                }
            }
        }
        storage
    }

    pub(super) fn has_writes(&self) -> bool {
        !self.writes.is_empty()
    }

    pub(super) fn absorb(&mut self, other: Storage) {
        self.writes.extend(other.writes);
        self.uses.extend(other.uses);
        self.cleaned.extend(other.cleaned);
        self.called.extend(other.called);
    }

    pub(super) fn into_flows(mut self) -> Vec<Flow> {
        self.writes.retain(|it| !it.flow.is_weak);
        self.writes.sort_by_key(|it| (!it.flow.is_sure, it.flow.steps.len()));
        let mut best: HashMap<(Key, Option<Key>), &Flow> = HashMap::default();
        for Half { flow, fields, models } in &self.writes {
            for model in models.iter().copied().map(Some).chain([None]) {
                fields.iter().for_each(|&field| _ = best.entry((field, model)).or_insert(flow));
            }
        }
        let (cleaned, called) = (HashSet::from_iter(self.cleaned), HashSet::from_iter(self.called));
        let pair = |Use {
                        half: Half { mut flow, fields, models },
                        holders,
                        is_assumed,
                        is_bare,
                        is_prepared,
                        is_text,
                        ..
                    }| {
            let Some(&field) = fields.first() else {
                return Some(Flow { is_sure: false, is_weak: true, ..flow });
            };
            let of_model = |field, models: &[Key]| {
                models
                    .iter()
                    .filter_map(|&it| best.get(&(field, Some(it))))
                    .min_by_key(|it| !it.is_sure)
            };
            let whole = of_model(ANY_FIELD, if holders.is_empty() { &models } else { &holders });
            let is_plain = !is_prepared && !cleaned.contains(&field);
            let own =
                of_model(field, &models).or(whole.filter(|_| is_plain && is_text && !is_bare));
            let Some(write) = own.or(best.get(&(field, None)).filter(|_| !is_bare)) else {
                return (!is_assumed).then_some(Flow { is_sure: false, is_weak: true, ..flow });
            };
            flow.is_sure &= own.is_some() && write.is_sure && !is_prepared;
            flow.is_weak |= own.is_none() && !is_plain;
            flow.steps.splice(..0, write.steps.iter().cloned());
            Some(flow)
        };
        let counts = |it: &Use| it.owner.is_none_or(|owner| !called.contains(&owner));
        self.uses.into_iter().filter(counts).filter_map(pair).collect()
    }
}

fn write(view: View, function: At, found: &Found) -> Half {
    let (flow, taint) = (describe(view, function, found), &found.taint);
    let held = taint.held.into_iter().rfind(|&it| is_named(it));
    let fields = match (held, taint.access.field()) {
        (Some(field), _) | (_, Some(field)) => vec![field],
        _ if taint.is_whole_request() || taint.has(mark::RECORD) => vec![ANY_FIELD],
        _ => vec![part_named(&flow.source().name)],
    };
    Half { models: models(view, function, found, &flow), flow, fields }
}

fn use_of(view: View, function: At, found: &Found, owner: Option<u64>) -> Option<Use> {
    let taint = Some(&found.taint).filter(|it| it.has(mark::STORED))?;
    let (mut flow, api) =
        (describe(view, function, found), view.scope(function.file)?.module.api());
    // An escape that does not fit its place matters only for some of what is stored.
    flow.is_sure &= !taint.decoded.has(Kind::Html);
    let name = spelling(view, found).unwrap_or("");
    if api.scalar_columns.matches(name) {
        return None;
    }
    let fields = Vec::from_iter(taint.access.field());
    let mut models = models(view, function, found, &flow);
    // In `post.author.name`, the model is the author.
    let mut holders =
        Vec::from_iter(taint.access.parts().filter(|&it| is_named(it) && !fields.contains(&it)));
    models.extend(&holders);
    holders.retain(|_| owner.is_some());
    let (is_assumed, is_prepared, is_text) =
        (taint.has(mark::ASSUMED), api.prepared_columns.matches(name), api.text_columns.ends(name));
    let is_bare = taint.access.origin == Origin::This
        && taint.access.parts().filter(|&it| is_named(it)).count() == 1;
    Some(Use {
        half: Half { flow, fields, models },
        holders,
        is_assumed,
        is_bare,
        is_prepared,
        is_text,
        owner,
    })
}

/// The name of the field that is used, as some step of its flow writes it.
fn spelling<'p>(view: View<'p>, found: &Found) -> Option<&'p str> {
    let field = found.taint.access.field()?;
    let steps = found.taint.trail.steps().into_iter().map(|it| it.at).chain([found.sink]);
    let around = |at: At| {
        (at.index.saturating_sub(1)..=at.index)
            .filter_map(move |index| view.term(At { index, ..at }))
    };
    let terms = steps.flat_map(around).flat_map(|it| it.subtree().take(4 * MAX_TERMS));
    terms.map(|it| it.name()).find(|it| part_named(it) == field)
}

/// The words of the files, the function and the calls that a flow passes, in both numbers.
fn models(view: View, function: At, found: &Found, flow: &Flow) -> Vec<Key> {
    let Some(scope) = view.scope(function.file) else { return Vec::new() };
    let database = if found.stores {
        Some(found.sink)
    } else {
        found.taint.trail.steps().first().map(|it| it.at)
    };
    let call = database.and_then(|at| view.term(At { index: at.index.saturating_sub(1), ..at }));
    let terms = call.into_iter().flat_map(|it| it.subtree().take(MAX_TERMS));
    let names = terms.filter_map(|it| match it.op() {
        Op::Text => table_in(it.name()),
        _ => Some(it.name()),
    });
    let files = flow.steps.iter().filter_map(|it| name_of(&it.place.path).split('.').next());
    let steps = flow.steps.iter().filter(|it| it.action != Action::Used).map(|it| &*it.name);
    let assigned = found
        .taint
        .trail
        .steps()
        .into_iter()
        .filter(|it| it.action == Action::Assigned)
        .filter_map(|it| view.term(it.at));
    let classes = assigned
        .flat_map(|it| it.subtree().take(4))
        .filter(|it| it.is(Op::Name) || it.is(Op::Type))
        .map(|it| it.name());
    let words = names
        .chain(classes.filter(|it| it.starts_with(char::is_uppercase)))
        .chain(files)
        .chain(steps)
        .chain([&*flow.function])
        .flat_map(name_parts);
    let numbers = |word: &str| {
        let singular = word
            .strip_suffix("ies")
            .map_or_else(|| word.trim_end_matches('s').into(), |it| format!("{it}y"));
        [word, &singular, &format!("{singular}s")].map(part_named)
    };
    let is_telling = |word: &&str| word.len() > 2 && !scope.module.api().not_models.matches(word);
    let mut keys: Vec<_> = words
        .filter(is_telling)
        .flat_map(numbers)
        .filter(|&it| Some(it) != found.taint.access.field())
        .collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The table that a query reads or writes. A single word may be one too.
fn table_in(text: &str) -> Option<&str> {
    let leads =
        |word: &&str| ["from", "into", "update"].iter().any(|it| it.eq_ignore_ascii_case(word));
    if text.contains(' ') {
        text.split([' ', '(']).skip_while(|it| !leads(it)).nth(1)
    } else {
        Some(text)
    }
}
