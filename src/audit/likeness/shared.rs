//! The names that two files or functions have in common, as evidence of their likeness.

use foldhash::{HashMap, HashSet};

use super::Space;
use super::keys::{name_of, terms_by_unit};
use crate::audit::review::{Code, Place};
use crate::code::lang::ir::{Op, Term};
use crate::code::lang::{FileFacts, WordKind, name_hash, split_words};

pub(crate) struct SharedName {
    pub(crate) name: String,
    /// By both.
    pub(crate) is_called: bool,
}

/// The rarest first, and none that is common in the space.
pub(crate) fn shared_names(files: &[Code], space: &Space, places: [Place; 2]) -> Vec<SharedName> {
    let [own, others] = places.map(|place| names_in(files, place));
    let shared = |(name, is_called): (String, bool)| {
        let is_called = *others.get(&name)? && is_called;
        let rarity = space.weight(name_hash(&name));
        (rarity >= space.least_uncommon).then_some((rarity, SharedName { name, is_called }))
    };
    let mut shared: Vec<_> = own.into_iter().filter_map(shared).collect();
    shared.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.name.cmp(&b.1.name)));
    shared.into_iter().map(|(_, name)| name).collect()
}

/// Each name, and whether it is called there. Strings may be secrets, and are left out.
fn names_in(files: &[Code], place: Place) -> HashMap<String, bool> {
    let (facts, mut names) = (&*files[place.file].whole(), HashMap::<String, bool>::default());
    let Some(program) = facts.program.unpack() else { return names };
    let add = |term: Term| {
        let called = Some(term.last_name()).filter(|name| term.is_call() && !name.is_empty());
        let may_be_quoted = matches!(term.op(), Op::Text | Op::Keyed | Op::Import);
        if let Some(name) = called.or(name_of(term)).filter(|_| !may_be_quoted) {
            *names.entry(name.into()).or_default() |= called.is_some();
        }
    };
    match place.unit {
        None => program.root().subtree().for_each(add),
        Some(own) => {
            let terms = terms_by_unit(facts, &program).filter(|&(unit, _)| unit == own);
            terms.map(|(_, term)| term).for_each(add);
        }
    }
    let is_identifier = identifier_test(facts);
    names.retain(|name, _| is_identifier(name));
    names
}

/// Lowering also turns some strings into names, as in `const { "key": value } = map`. The words of
/// a real name are among those of the file's identifiers.
fn identifier_test(facts: &FileFacts) -> impl Fn(&str) -> bool {
    let words = facts.words.iter().map(|&(word, _)| word);
    let known: HashSet<_> = words.filter(|word| word.kind() == WordKind::Name).collect();
    move |name| {
        let mut words = Vec::new();
        split_words(WordKind::Name, name, |word| words.push(word));
        let is_plain = name.chars().all(|it| it.is_alphanumeric() || "_$#".contains(it));
        is_plain && !words.is_empty() && words.iter().all(|word| known.contains(word))
    }
}
