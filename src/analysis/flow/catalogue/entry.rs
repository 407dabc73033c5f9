//! The catalogue as it is written, in `catalogue/*.toml` and in `riskrank.toml`. Users store these
//! types, and docs/frameworks.md describes them.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::analysis::flow::context::Contexts;
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::code::lang;

/// So that a few bytes of braces cannot ask for millions of names.
const MAX_EXPANSION: usize = 2000;

/// A language, with its dialects.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Family(pub(crate) String);

impl TryFrom<String> for Family {
    type Error = anyhow::Error;
    fn try_from(name: String) -> Result<Family> {
        let name = name.to_lowercase();
        let unknown = || format!("'{name}' is not one of {}", lang::language_names().join(", "));
        let language =
            lang::languages::ALL.iter().find(|it| it.name == name).with_context(unknown)?;
        Ok(Family(language.family.into()))
    }
}

/// Dotted names, in which `{a,b}` stands for each of `a` and `b`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Names {
    /// For the page of what the catalogue covers.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(crate) written: Vec<String>,
    expanded: Vec<String>,
}

impl Names {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.expanded.iter().map(String::as_str)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.expanded.is_empty()
    }

    /// In any letter case.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.iter().any(|known| known.eq_ignore_ascii_case(name))
    }
}

impl TryFrom<Vec<String>> for Names {
    type Error = anyhow::Error;
    fn try_from(written: Vec<String>) -> Result<Names> {
        let mut expanded = Vec::new();
        for pattern in &written {
            expanded.extend(expand(pattern)?);
        }
        Ok(Names { written, expanded })
    }
}

fn expand(pattern: &str) -> Result<Vec<String>> {
    let (mut names, mut rest) = (vec![String::new()], pattern);
    while let Some((start, tail)) = rest.split_once('{') {
        let (choices, tail) = tail.split_once('}').unwrap_or(("{", ""));
        ensure!(!choices.contains('{'), "the braces in '{pattern}' are nested or not closed");
        let count = names.len() * choices.split(',').count();
        ensure!(count <= MAX_EXPANSION, "'{pattern}' stands for over {MAX_EXPANSION} names");
        let with = |name: &String| {
            choices
                .split(',')
                .map(|choice| [name, start, choice.trim()].concat())
                .collect::<Vec<_>>()
        };
        (names, rest) = (names.iter().flat_map(with).collect(), tail);
    }
    names.iter_mut().for_each(|name| name.push_str(rest));
    ensure!(names.iter().all(|name| !name.is_empty()), "a name is empty");
    Ok(names)
}

/// Words, or runs of words, to look for in names: `is_admin` is found in `userIsAdmin`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Names")]
pub(crate) struct WordList(BTreeSet<String>);

impl From<Names> for WordList {
    fn from(words: Names) -> WordList {
        let mut list = WordList::default();
        list.extend(&words);
        list
    }
}

impl WordList {
    pub(super) fn extend(&mut self, words: &Names) {
        self.0.extend(words.iter().map(|word| word.replace('_', "").to_ascii_lowercase()));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        any_run(name, |run, _| self.0.contains(run))
    }

    /// A name's last words say what it is: `dbPassword` is a password, and `passwordLength` is none.
    pub(crate) fn ends(&self, name: &str) -> bool {
        any_run(name, |run, [_, is_last]| is_last && self.0.contains(run))
    }
}

/// Whether `is_wanted` holds for a run of up to three of a name's words, joined in lower case.
/// It is told whether the run starts the name, and whether it ends it.
pub(super) fn any_run(name: &str, mut is_wanted: impl FnMut(&str, [bool; 2]) -> bool) -> bool {
    let (mut joined, mut bounds) = (String::with_capacity(name.len()), vec![0]);
    for word in lang::name_parts(name).take(12) {
        joined.push_str(word);
        bounds.push(joined.len());
    }
    joined.make_ascii_lowercase();
    (0..bounds.len()).any(|first| {
        let mut ends = bounds[first + 1..].iter().take(3);
        ends.any(|&end| is_wanted(&joined[bounds[first]..end], [first == 0, end == joined.len()]))
    })
}

/// A name for things that are used alike, such as `<request>`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Type {
    pub(crate) name: String,
    /// The classes that are of this type, and the calls and fields that give one.
    #[serde(default)]
    pub(crate) is: Names,
    /// The variables and fields that are taken for one, where the code shows no other type.
    #[serde(default)]
    pub(crate) named: Names,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    /// Variables, fields and calls that give input.
    #[serde(default)]
    pub(crate) reads: Names,
    /// Calls that write input into their last argument.
    #[serde(default)]
    pub(crate) fills: Names,
    /// Annotations of a parameter that holds input.
    #[serde(default)]
    pub(crate) annotations: Names,
    /// Classes whose subclasses get input through their setters.
    #[serde(default)]
    pub(crate) setters: Names,
    /// Classes whose subclasses get input in the parameters that follow the request.
    #[serde(default)]
    pub(crate) methods: Names,
    /// Strings that start a file whose functions a client calls directly.
    #[serde(default)]
    pub(crate) directives: Names,
    /// Its sender may make it an object or a list.
    #[serde(default)]
    pub(crate) structured: bool,
    /// It is one segment of the request's path, and so holds no slash.
    #[serde(default)]
    pub(crate) segment: bool,
    /// Parts of this input that the server chooses, such as the path at which it keeps an upload.
    #[serde(default)]
    pub(crate) except: Names,
    /// The kinds that this input can harm.
    #[serde(default = "Kinds::all")]
    pub(crate) kinds: Kinds,
    /// Its flows are never sure.
    #[serde(default)]
    pub(crate) possible: bool,
    /// It gives what an earlier request may have stored. Its flows are never sure either.
    #[serde(default)]
    pub(crate) stored: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sink {
    pub(crate) kind: Kind,
    /// Calls, and fields that are assigned.
    pub(crate) calls: Names,
    #[serde(default)]
    pub(crate) argument: Argument,
    /// The names under which the argument may be given instead, also in an object of options.
    #[serde(default)]
    pub(crate) keys: Names,
    /// What the input must have been joined into.
    pub(crate) within: Option<Within>,
    /// The arguments are a program and its arguments, and no shell reads them.
    #[serde(default)]
    pub(crate) argv: bool,
    /// Input in any part of a list or an object counts too.
    #[serde(default)]
    pub(crate) deep: bool,
    /// One of these must be named, or start a string, in the call.
    #[serde(default)]
    pub(crate) when: Names,
    /// None of these may be.
    #[serde(default)]
    pub(crate) unless: Names,
    /// None of these may be named anywhere in the file.
    #[serde(default)]
    pub(crate) unless_file: Names,
    /// One of these must be.
    #[serde(default)]
    pub(crate) when_file: Names,
    /// Words of which the call must have one for a flow to be sure, or words that name a secret.
    #[serde(default)]
    pub(crate) about: WordList,

    /// It opts out of a page's escaping, so that stored data is looked for behind it.
    #[serde(default)]
    pub(crate) raw: bool,
    /// It adds to a page, of which what came before is not known.
    #[serde(default)]
    pub(crate) stream: bool,
    /// It writes to a database, from which a later request may show the value.
    #[serde(default)]
    pub(crate) stores: bool,
    /// The type that the first argument must have.
    pub(crate) first: Option<String>,
    #[serde(default)]
    pub(crate) possible: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(
    untagged,
    expecting = "a position from 0, \"all\", \"rest\", \"last\", \"receiver\" or \"keyed\""
)]
pub(crate) enum Argument {
    At(u8),
    Named(Arguments),
}

impl Default for Argument {
    fn default() -> Argument {
        Argument::At(0)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Arguments {
    All,
    /// All but the first.
    Rest,
    Last,
    Receiver,
    /// Only under one of the `keys`.
    Keyed,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Within {
    Text,
    Sql,
    Html,
    Path,
    /// Text, or one named part of the request.
    String,
    /// An answer for which the function names the type of HTML.
    Page,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sanitiser {
    #[serde(default = "Kinds::all")]
    pub(crate) kinds: Kinds,
    #[serde(default)]
    pub(crate) calls: Names,
    /// The places in which it does not protect.
    #[serde(default)]
    pub(crate) except: Contexts,
    /// It has an inverse, though it protects against every kind.
    #[serde(default)]
    pub(crate) reversible: bool,
    /// Calls that undo it, and any other escape for these kinds.
    #[serde(default)]
    pub(crate) decoders: Names,
    /// A call that is not followed probably defends if its name holds one of these words.
    #[serde(default)]
    pub(crate) words: Names,
}

/// A call that is true only for a value that is allowed.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Check {
    #[serde(default = "Kinds::all")]
    pub(crate) kinds: Kinds,
    #[serde(default)]
    pub(crate) calls: Names,
    #[serde(default)]
    pub(crate) argument: Argument,
    /// Annotations of a parameter or a field, and options in its default, that limit its values.
    #[serde(default)]
    pub(crate) annotations: Names,
    /// Those that limit them to a regular expression.
    #[serde(default)]
    pub(crate) patterns: Names,
    /// Those that run a check whose effect is not known.
    #[serde(default)]
    pub(crate) others: Names,
    /// A call whose name holds one of these words may check, so flows past it are not sure.
    #[serde(default)]
    pub(crate) words: Names,
}

/// Code that switches a protection off.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Setting {
    /// Completes "this switches off ...".
    pub(crate) protection: String,
    /// Options, fields, calls, constants or annotations.
    pub(crate) names: Names,
    /// What they must be set to. Without any, naming one is enough.
    #[serde(default)]
    pub(crate) values: Names,
    /// Another setting, as `name=value` or a name, without which in the same function it is harmless.
    #[serde(default)]
    pub(crate) beside: Names,
    /// Each string that it is given is an exception of its own.
    #[serde(default)]
    pub(crate) lists: bool,
    /// It has ordinary uses too, so it is listed and does not fail.
    #[serde(default)]
    pub(crate) possible: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Route {
    /// Annotations that make a function, or a class, a handler.
    pub(crate) annotations: Names,
    /// Calls that take a route, then any middleware, and a handler.
    pub(crate) calls: Names,
    /// Functions that are handlers by their name alone.
    pub(crate) functions: Names,
    /// The files that hold such functions, without their extension. Their folder is the route.
    pub(crate) files: Names,
    /// Annotations of a class that give the start of its handlers' routes.
    pub(crate) prefixes: Names,
    /// Calls that make a router, or a group in one, with a prefix and middleware.
    pub(crate) groups: Names,
    /// Calls and annotations that add middleware to a router.
    pub(crate) middleware: Names,
    /// Calls that serve another router below a prefix.
    pub(crate) mounts: Names,
    /// Calls, and values in an object, whose other parts guard every route of the application.
    pub(crate) everywhere: Names,
    /// The names of the receivers of `calls`, where they are not known to be routers otherwise.
    pub(crate) routers: Names,
    /// What the route starts with, where it need not look like a path.
    pub(crate) starts: Names,
    /// The method of a route that names none. Without it, such a route takes any.
    pub(crate) method: Option<String>,
    /// In a file that imports one of these, a handler stands before its middleware.
    pub(crate) handler_first: Names,
    /// The type of each of a handler's first parameters.
    pub(crate) parameters: Vec<String>,
    /// Which of a handler's other parameters are input.
    pub(crate) input: Option<Input>,
    /// Annotations and defaults of a parameter that the framework provides instead.
    pub(crate) injected: Names,
    /// The methods of a resource's class, each as `name=METHOD address`, with `{}` for its id.
    pub(crate) actions: Vec<String>,
    /// Annotations of a class whose annotated methods call another server, and serve nothing.
    pub(crate) clients: Names,
    /// A parameter whose type is a model is given the row that its part of the address names.
    pub(crate) binds_models: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Input {
    /// Those that the route names.
    Named,
    /// Those that are text, or of a class of the project.
    All,
}

/// How the frameworks of a language spell things. Each list holds for all of them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Idioms {
    /// The options that give a route's address, a router's prefix, and a route's handler.
    pub(crate) route_keys: Names,
    pub(crate) prefix_keys: Names,
    pub(crate) handler_keys: Names,
    /// Words in the names of options that hold middleware.
    pub(crate) middleware_keys: Names,
    /// The folders from which the path of one of a route's `files` is its address.
    pub(crate) roots: Names,
    /// How the folders start that are no part of that address.
    pub(crate) hidden_folders: Names,
    /// How the calls end that declare a route to each method of a class.
    pub(crate) resources: Names,
    /// Fields and calls that give the routes of their object, or of their argument.
    pub(crate) router_parts: Names,
    /// Methods of a class that run before each of its handlers, or list their middleware.
    pub(crate) hooks: Names,
    /// What a model puts before the name of a method that its queries can call.
    pub(crate) scope_prefixes: Names,
    /// Options and calls that give the namespace of the classes which a group's routes name.
    pub(crate) namespace_keys: Names,
    /// How the methods end by which a model loads the row for a part of an address itself.
    pub(crate) model_binders: Names,
    /// Methods that give their receiver back as a handler.
    pub(crate) binders: Names,
    /// Calls that take middleware away from a route again.
    pub(crate) lifts: Names,
    /// The options that name a file of routes, each as `option=prefix`.
    pub(crate) route_files: Names,
    /// How the methods start that make a handler of their class.
    pub(crate) adapters: Names,
    /// What stands between a class and its method, in a string that names a handler.
    pub(crate) separators: Names,
    /// Parts of the names of annotations whose arguments may be guards.
    pub(crate) carriers: Names,
    /// Further fields of a class that list its guards.
    pub(crate) guard_lists: Names,
    /// How the parents end that only add a guard to a class.
    pub(crate) guard_parents: Names,
    /// Options and calls that list the only methods which middleware is for, or those it is not.
    pub(crate) only: Names,
    pub(crate) except: Names,
    /// The methods of a class of requests that return the rules for its fields.
    pub(crate) rule_methods: Names,
    /// The parts of a validator's outcome that hold the value.
    pub(crate) outcomes: Names,
    /// Names, or `name=value`, which let a schema or a model take fields that it does not list.
    pub(crate) open_schemas: Names,
    /// Generated methods that start and end the building of an object.
    pub(crate) builders: Names,
    /// Methods that run the closure which is their receiver.
    pub(crate) invokers: Names,
    /// Calls that register a template's helper under a name.
    pub(crate) helpers: Names,
    /// Options of such a call which say that the helper's result is not escaped.
    pub(crate) raw_helpers: Names,
    /// Annotations whose strings are a query, into which `${name}` joins a parameter.
    pub(crate) queries: Names,
    /// The programs that read an argument as commands.
    pub(crate) shells: Names,
}

#[test]
fn braces_expand_and_are_bounded() {
    assert_eq!(expand("a.{b, c}{,Sync}").unwrap(), ["a.b", "a.bSync", "a.c", "a.cSync"]);
    assert!(expand("a.{b").is_err() && expand(&"{a,b}".repeat(40)).is_err() && expand("").is_err());
}
