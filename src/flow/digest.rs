//! Digests that tell whether a function may do something else after a change.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::key::Key;
use super::link::Module;
use crate::lang::ir::{Op, Term, segments};

pub(super) fn digest(value: impl Hash) -> u64 {
    foldhash::fast::FixedState::default().hash_one(value)
}

/// Without the named functions in it.
pub(super) fn code(term: Term) -> u64 {
    let add =
        |all, it: Term| digest((all, it.op() as u8, it.name(), it.children().take(4).count()));
    term.own_subtree().fold(0, add)
}

/// Digests of a file's code outside functions. Most changes add an import, and that must not make
/// every function of the file differ.
pub(super) struct Surroundings<'p> {
    module: &'p Module,
    shared: u64,
    /// The imports and classes that only functions mention, by name.
    by_name: HashMap<Key, u64>,
    /// The same, by the indexes of their terms.
    holders: Vec<(Range<u32>, u64)>,
}

impl<'p> Surroundings<'p> {
    pub(super) fn of(module: &'p Module) -> Self {
        let statements = || module.program.root().body().into_iter().flat_map(Term::children);
        let imported = |it: Term<'p>| {
            let is_import = it.nth(1)?.is_imported();
            it.first().filter(|name| it.is(Op::Assign) && is_import && name.is(Op::Name))
        };
        let others = statements().filter(|it| imported(*it).is_none() && !it.is_named_function());
        let mut mentioned: HashSet<_> = others.flat_map(|it| mentions(module, it)).collect();
        // A caller depends on the type of a result without naming it.
        let functions = module.functions.iter().map(|it| module.program.at(it.index));
        mentioned
            .extend(functions.flat_map(|it| it.children_of(Op::Type)).map(|it| root(module, it)));
        let (mut shared, mut by_name, mut holders) = (0, HashMap::default(), Vec::new());
        for statement in statements().filter(|it| !it.is_named_function()) {
            let name = imported(statement).or(statement.is(Op::Class).then_some(statement));
            let is_apart = |it: &Term| it.name() != "*" && !mentioned.contains(&module.key(*it));
            let own = code(statement);
            let Some(name) = name.filter(is_apart) else {
                shared = digest((shared, own));
                continue;
            };
            let all: &mut u64 = by_name.entry(module.key(name)).or_default();
            *all = digest((*all, own));
            holders.push((statement.index..statement.after(), own));
        }
        Surroundings { module, shared, by_name, holders }
    }

    pub(super) fn seen_by(&self, function: Term) -> u64 {
        let holder =
            self.holders.get(self.holders.partition_point(|it| it.0.end <= function.index));
        let holder = holder.filter(|it| it.0.contains(&function.index)).map(|it| it.1);
        let used = mentions(self.module, function).filter_map(|name| self.by_name.get(&name));
        used.fold(digest((self.shared, holder)), |all, it| digest((all, it)))
    }
}

/// The names below a term by which it may mean an import or a class.
fn mentions<'p>(module: &'p Module, code: Term<'p>) -> impl Iterator<Item = Key> {
    code.own_subtree().skip(1).map(|it| root(module, it))
}

/// The first part of a term's name: `Map` in `Map.Entry`.
fn root(module: &Module, term: Term) -> Key {
    match term.op() {
        Op::Type | Op::List | Op::Import => {
            module.api().key(segments(term.name()).next().unwrap_or(""))
        }
        _ => module.key(term),
    }
}
