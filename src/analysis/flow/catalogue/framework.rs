//! One framework's entries, and the effects that its calls can have. A new effect is a line in the
//! table here, and an arm in `eval/call.rs`.

use serde::Deserialize;
use std::fmt::Debug;
use std::mem::take;

use super::access::{Filters, Guard};
use super::entry::{
    Argument, Check, Family, Idioms, Names, Route, Sanitiser, Setting, Sink, Source, Type,
};
use crate::analysis::flow::context::Contexts;
use crate::analysis::flow::kind::Kinds;

/// Makes each key a list of calls in a [`Framework`], and each effect a variant of [`Effect`].
macro_rules! effects {
    ($($(#[$doc:meta])+ $key:ident => $effect:ident,)+) => {
        /// What a call does with the values that it is given.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub(crate) enum Effect {
            #[default]
            Unknown,
            Clears(Kinds),
            /// It clears them except in some contexts, and until a decoder undoes it.
            Escapes(Kinds, Contexts),
            Unescapes(Kinds),
            Checks(Kinds, Argument),
            $($(#[$doc])+ $effect,)+
        }

        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct Framework {
            pub(crate) name: String,
            /// Every language, if there is none.
            pub(crate) language: Option<Family>,
            pub(crate) types: Vec<Type>,
            pub(crate) sources: Vec<Source>,
            pub(crate) sinks: Vec<Sink>,
            pub(crate) sanitisers: Vec<Sanitiser>,
            pub(crate) checks: Vec<Check>,
            pub(crate) settings: Vec<Setting>,
            pub(crate) routes: Vec<Route>,
            pub(crate) guards: Vec<Guard>,
            pub(crate) filters: Vec<Filters>,
            pub(crate) idioms: Vec<Idioms>,
            $($key: Names,)+
            /// Objects whose methods only write to a log, and functions that do.
            pub(crate) loggers: Names,
            /// Types that a framework fills with free text from the request.
            pub(crate) texts: Names,
            /// Types whose values hold no free text.
            pub(crate) scalars: Names,
            /// Words in the names of the columns of stored data that hold no free text.
            pub(crate) scalar_columns: Names,
            /// Words which show that a name stands for no secret, whatever its other words.
            pub(crate) not_secrets: Names,
            /// Words that do not tell one model of stored data from another.
            pub(crate) not_models: Names,
            /// Words in the names of columns whose markup the server usually makes.
            pub(crate) prepared_columns: Names,
            /// The last words of the names of columns that usually hold what a person has typed.
pub(crate) text_columns: Names,
/// Names in the imports of code that handles requests.
            pub(crate) imports: Names,
        }

        impl Framework {
            /// Each list of calls, with its key and its effect.
            pub(super) fn effects(&self) -> Vec<(&'static str, &Names, Effect)> {
                vec![$((stringify!($key), &self.$key, Effect::$effect),)+]
            }
        }
    };
}

effects! {
    /// Calls whose result holds the text of their receiver and their arguments.
    passes => Passes,
    /// The same, where the result is a file's path.
    paths => MakesPath,
/// The same, where that path has no `..` left.
resolves => Resolves,
    /// Calls that make a URL of their first argument, with the second as its base.
    addresses => MakesAddress,
    /// Calls that make a list of their arguments.
    lists => MakesList,
    /// Calls that decode their receiver, or their first argument, into their last.
    decodes => Decodes,
    /// Calls that give the object which their first argument spells out.
    parses => Parses,
    /// Calls that test the type of their first argument.
    classifies => Classifies,
    /// Calls whose result holds the text of their receiver, or else of their first argument.
    keeps => Keeps,
    /// Calls that give the text of their arguments with parts replaced, which may be a defence.
    replaces => Replaces,
    /// Calls that give their first argument as it is.
    wraps => Wraps,
    /// Calls that give the part of their receiver which their first argument names.
    reads => Reads,
    /// Calls that put their arguments into their receiver.
    stores => Stores,
    /// The same, of calls that give a number or nothing.
    collects => Collects,
    /// Calls that put their other arguments into their first, with the first of those as a template.
    prints => Prints,
    /// Calls that give a string which spells out all parts of their first argument.
    serialises => Serialises,
    /// Calls that show the template which an argument names, with the parts of their other arguments.
    renders => Renders,
    /// Calls that give a template a value under a name, or each part of one.
    exposes => Exposes,
    /// Calls that make a map of the variables which their arguments name.
    compacts => Compacts,
    /// Calls that fill a template, which is their receiver or their first argument that is text.
    formats => Formats,
    /// Calls that run the script at a path, which sees the caller's variables.
    includes => Includes,
    /// Calls that make a variable of each part of their first argument.
    extracts => Extracts,
    /// Calls that run their first argument on each element of their receiver, or of their second.
    maps => Maps,
    /// Methods that run a closure on each key and value of their receiver.
    visits => Visits,
    /// Calls that run their first argument with the others.
    applies => Applies,
    /// Methods that give their first argument to a closure, as its second parameter.
    offers => Offers,
    /// Calls that give their first argument if it fits a schema, which is their receiver or another argument.
    validates => Validates,
    /// The same, of calls that give an outcome which holds the value.
    judges => Judges,
    /// Calls that look for a regular expression in a text.
    searches => Searches,
    /// Calls that test whether all of a text matches one.
    matches => Matches,
    /// Calls that test how a text starts or ends.
    affixes => Affixes,
    /// Calls that resolve `..` in a path, which then cannot climb above a leading `/`.
    normalises => Normalises,
    /// Calls that give no text, and that check nothing which matters.
    neutral => Neutral,
    /// Calls that do not return.
    exits => Exits,
    /// Calls that do not return unless their first argument is true.
    asserts => Asserts,
}

impl Framework {
    /// Its entries as text: those that can only add findings, and then those that can hide some.
    pub(crate) fn leanings(&self) -> [Vec<String>; 2] {
        fn shown<T: Debug>(language: &impl Debug, entries: &[T]) -> Vec<String> {
            entries.iter().map(|it| format!("{language:?} {it:?}")).collect()
        }
        let mut rest = Framework { name: String::new(), ..self.clone() };
        let language = &rest.language.take();
        let adding = [
            shown(language, &take(&mut rest.sources)),
            shown(language, &take(&mut rest.sinks)),
            shown(language, &take(&mut rest.settings)),
            shown(language, &take(&mut rest.routes)),
        ];
        let is_empty = format!("{rest:?}") == format!("{:?}", Framework::default());
        [adding.concat(), shown(language, &Vec::from_iter((!is_empty).then_some(rest)))]
    }
}

#[test]
fn the_manual_has_each_effect() {
    let manual = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/frameworks.md"));
    for (key, ..) in Framework::default().effects() {
        assert!(manual.contains(&format!("| `{key}` |")), "{key}");
    }
}
