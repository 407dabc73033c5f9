//! Gives the old side the names that the change gave to what it declares.

use foldhash::{HashMap, HashSet};

use super::piece::{Kind, Piece};
use crate::code::lang::ir::{Op, Term, digest};

/// Each old name, with the names that have replaced it.
pub(super) type Renames = HashMap<String, Vec<String>>;

/// Gives the renamed functions, classes, fields and constants.
pub(super) fn apply([olds, news]: &mut [Vec<Piece>; 2], pairs: &[[usize; 2]]) -> Renames {
    let (mut shared, mut own) = (Renames::default(), Vec::new());
    for &[old, new] in pairs {
        let (old, new) = (&olds[old], &news[new]);
        let mut renamed = variables([old, new]);
        if old.name != new.name {
            renamed.push((old.name.clone(), new.name.clone()));
        }
        let is_seen_outside =
            |name: &String| matches!(old.kind, Kind::Class | Kind::Script) || *name == old.name;
        for (from, to) in renamed.iter().filter(|it| is_seen_outside(&it.0)) {
            shared.entry(from.clone()).or_default().push(to.clone());
        }
        own.push(HashMap::from_iter(renamed));
    }
    for (&[old, new], own) in pairs.iter().zip(&own) {
        let later: HashSet<_> = news[new].program.names().collect();
        let new_name = |name: &str| {
            let elsewhere = || shared.get(name)?.iter().find(|it| later.contains(it.as_str()));
            own.get(name).or_else(elsewhere).filter(|_| !later.contains(name))
        };
        if olds[old].program.names().any(|name| new_name(name).is_some()) {
            let root = olds[old].program.root();
            let program =
                root.excerpt(|_| false, |it| new_name(it.name()).map_or(it.name(), |it| it));
            olds[old].program = program;
        }
    }
    shared
}

/// A name that only one side has was renamed if the other side declares one in the same words.
fn variables(sides: [&Piece; 2]) -> Vec<(String, String)> {
    let names = sides.map(|it| it.program.names().collect::<HashSet<_>>());
    let [olds, news] = [0, 1].map(|side| {
        let is_lone = |name: &str| !names[1 - side].contains(name);
        let mut seen = HashSet::default();
        let declarations = sides[side].program.root().subtree().filter_map(|term| {
            let name = declared(term).filter(|name| is_lone(name) && seen.insert(*name))?;
            Some((term, name))
        });
        let declarations: Vec<_> = declarations.collect();
        let masked = |it: Term| digest((it.op(), Some(it.name()).filter(|it| !seen.contains(it))));
        let wording = |term: Term| term.subtree().fold(0, |all, it| digest((all, masked(it))));
        declarations.into_iter().map(|(term, name)| (wording(term), name)).collect::<Vec<_>>()
    });
    let mut spare: HashMap<u64, Vec<&str>> = HashMap::default();
    news.into_iter().rev().for_each(|(wording, name)| spare.entry(wording).or_default().push(name));
    let renamed =
        |(wording, name): (u64, &str)| Some((name.into(), spare.get_mut(&wording)?.pop()?.into()));
    olds.into_iter().filter_map(renamed).collect()
}

pub(super) fn declared(term: Term<'_>) -> Option<&str> {
    let target = term.target()?;
    (target.is(Op::Name) || target.is_own_field()).then(|| target.name())
}
