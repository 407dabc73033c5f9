//! The entries that show who may call a route: the words of guards, and the filters of a whole
//! application. Users store these types, and docs/frameworks.md describes them.

use foldhash::HashMap;
use serde::Deserialize;

use super::entry::{Names, any_run};

/// Makes each key a list of words in a [`Guard`], and each class of words a variant of [`Word`].
macro_rules! words {
    ($($(#[$doc:meta])+ $key:ident => $word:ident,)+) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Word {
            $($(#[$doc])+ $word,)+
        }

        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct Guard {
            $(pub(super) $key: Names,)+
            /// The words of roles and permissions, from those that allow the least to the most.
            ranks: Vec<Names>,
        }

        impl Guard {
            fn lists(&self) -> Vec<(&'static str, &Names, Word)> {
                vec![$((stringify!($key), &self.$key, Word::$word),)+]
            }
        }
    };
}

words! {
    /// A name or a string that holds one of these decides who may go on.
    words => Guard,
    /// They count too in the name of middleware.
    middleware => Middleware,
    /// They count too, and show a refusal.
    refusals => Refusal,
    /// A name that holds one of these is no guard, whatever else it holds.
    unless => NoGuard,
    /// First words of a call that changes something, as `setPermissions` does, and checks nothing.
    setters => Setter,
    /// They say that a route is meant to be open.
    open => Open,
    /// Those of them that lift no rule of the whole application.
    locally_open => LocallyOpen,
    /// Of guards that only a route which writes needs.
    for_writes => Forgery,
    /// Of guards that let some requests through without a login.
    partial => Partial,
    /// Of routes that are usually open.
    open_routes => OpenRoute,
    /// Of the routes at which people log in.
    entrances => Entrance,
    /// Refusals for want of a login.
    challenges => Challenge,
    /// Last words of a name that stands for the caller, wherever it is.
    callers => Caller,
    /// Last words that stand for the caller when they are read from the request.
    owners => Owner,
    /// Whole names of types and values that look like the caller and are not.
    not_callers => NoCaller,
    /// Of roles and permissions.
    rights => Right,
    /// Of roles that may see everyone's data. So may those that rank as high as the first.
    superiors => Superior,
    /// With a word of rights, they make a refusal: `NO_PERMISSION`.
    negations => Negation,
    /// First words of a call that does not return unless a check holds.
    demands => Demand,
    /// First words of a call that answers a question.
    questions => Question,
    /// Last words of the request, and of those of its parts that the server fills.
    requests => Request,
    /// Of calls that read what the client has sent.
    inputs => Input,
    /// Last words of the request's address.
    paths => Path,
    /// Last words of a value that names a row.
    ids => Id,
/// Further last words that name one, in a part of a route's address.
 keys => Key,
    /// First words of a call that finds, changes or deletes rows.
    queries => Query,
/// Of those of them that narrow the query which they are made on.
 narrowers => Filter,
    /// Of the layers through which a model is reached, which are no part of its name.
    layers => Layer,
    /// Of calls and objects that only record or show what they are given.
    bystanders => Bystander,
    /// Whole names of the calls by which middleware lets a request go on.
    continuations => Continuation,
    /// Whole names of the methods by which a class is a guard.
    methods => Method,
/// Of the project's own functions that may declare a route.
 registrars => Registrar,
}

/// The classes of the words in one name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sense {
    any: u32,
    first: u32,
    last: u32,
    whole: u32,
    /// That of its last word which has one, from 1.
    pub(crate) rank: u8,
}

impl Sense {
    pub(crate) fn has(self, word: Word) -> bool {
        self.any >> word as u32 & 1 != 0
    }

    pub(crate) fn starts(self, word: Word) -> bool {
        self.first >> word as u32 & 1 != 0
    }

    pub(crate) fn ends(self, word: Word) -> bool {
        self.last >> word as u32 & 1 != 0
    }

    pub(crate) fn is(self, word: Word) -> bool {
        self.whole >> word as u32 & 1 != 0
    }

    pub(crate) fn is_guard(self) -> bool {
        (self.has(Word::Guard) || self.has(Word::Refusal)) && !self.has(Word::NoGuard)
    }

    pub(crate) fn is_guard_as_middleware(self) -> bool {
        self.has(Word::Middleware) && !self.has(Word::NoGuard)
    }
}

/// Each word, or run of words, with its classes and its rank.
#[derive(Default)]
pub(super) struct Lexicon {
    words: HashMap<String, (u32, u8)>,
    pub(super) superior_rank: Option<u8>,
}

impl Lexicon {
    pub(super) fn add(&mut self, guard: &Guard) {
        let plain = |word: &str| word.replace('_', "").to_ascii_lowercase();
        for (_, names, word) in guard.lists() {
            names
                .iter()
                .for_each(|it| self.words.entry(plain(it)).or_default().0 |= 1 << word as u32);
        }
        for (names, rank) in guard.ranks.iter().zip(1..=u8::MAX) {
            names.iter().for_each(|it| self.words.entry(plain(it)).or_default().1 = rank);
        }
        let first = guard.superiors.iter().next().and_then(|it| self.words.get(&plain(it)));
        self.superior_rank = self.superior_rank.or(first.map(|it| it.1));
    }

    pub(super) fn sense(&self, name: &str) -> Sense {
        let mut sense = Sense::default();
        any_run(name, |run, [is_first, is_last]| {
            if let Some(&(classes, rank)) = self.words.get(run) {
                let only_if = |holds| if holds { classes } else { 0 };
                sense.any |= classes;
                sense.first |= only_if(is_first);
                sense.last |= only_if(is_last);
                sense.whole |= only_if(is_first && is_last);
                sense.rank = if rank == 0 { sense.rank } else { rank };
            }
            false
        });
        sense
    }
}

/// How an application sets guards and prefixes far from its handlers. Each list holds for all the
/// frameworks of a language.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Filters {
    /// Names of which a file must have one for the other lists to be looked for in it.
    pub(crate) signs: Names,
    /// Calls that take patterns of addresses, and the calls on their result that say who may come.
    pub(crate) matchers: Names,
    pub(crate) verdicts: Names,
    /// Calls that limit all the rules of their function to some addresses.
    pub(crate) scopes: Names,
    /// Calls on whose result a matcher lifts every rule.
    pub(crate) ignores: Names,
    /// Calls that take a pattern and the name of its filter.
    pub(crate) pairs: Names,
    /// Settings that list rules, and the keys of a rule's patterns and of what it asks.
    pub(crate) rules: Names,
    pub(crate) pattern_keys: Names,
    pub(crate) demand_keys: Names,
    /// Calls that install middleware, and the calls, annotations and keys that give its patterns.
    pub(crate) installs: Names,
    pub(crate) includes: Names,
    pub(crate) excludes: Names,
    /// Parents and annotations of a class that is installed for every route.
    pub(crate) classes: Names,
    /// Annotations of such a class that limit it to the handlers which name it.
    pub(crate) bindings: Names,
    /// Files, without their extension, whose function runs before each route that a file serves.
    pub(crate) files: Names,
    /// Settings that list the middleware of every route.
    pub(crate) globals: Names,
    /// Fields and calls whose map gives middleware its names, and calls that add to one name.
    pub(crate) aliases: Names,
    /// Settings that list the guards of a handler which names none, the last words of the parents
    /// and annotations that make such a handler, and the name under which it lists its own.
    pub(crate) defaults: Names,
    pub(crate) defaulted: Names,
    pub(crate) overrides: Names,
    /// Calls, annotations and settings that give every route a prefix.
    pub(crate) prefixes: Names,
    /// Classes that serve every route, below the pattern that the call which takes one is given.
    pub(crate) dispatchers: Names,
    /// The keys by which a file of settings names a folder or a file of routes.
    pub(crate) resources: Names,
    /// The folders at which an application's own tree starts.
    pub(crate) roots: Names,
}

#[test]
fn the_manual_has_each_list_of_words() {
    let manual = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/frameworks.md"));
    for (key, _, word) in Guard::default().lists() {
        assert!(manual.contains(&format!("| `{key}` |")) && (word as u32) < u32::BITS, "{key}");
    }
}
