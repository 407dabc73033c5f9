//! The catalogue as it is written, in `catalogue/*.toml` and in `riskrank.toml`. Users store these
//! types, and docs/frameworks.md describes them.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::flow::kind::{Kind, Kinds};
use crate::lang;

/// So that a few bytes of braces cannot ask for millions of names.
const MAX_EXPANSION: usize = 2000;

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
    /// Calls whose result holds the text of their receiver and their arguments.
    pub(crate) passes: Names,
    /// The same, where the result is a file's path.
    pub(crate) paths: Names,
    /// Calls that make a URL of their first argument, with the second as its base.
    pub(crate) addresses: Names,
    /// Calls that make a list of their arguments.
    pub(crate) lists: Names,
    /// Calls that decode their receiver, or their first argument, into their last.
    pub(crate) decodes: Names,
    /// Calls whose result holds the text of their receiver, or else of their first argument.
    pub(crate) keeps: Names,
    /// Calls that give the text of their arguments with parts replaced, which may be a defence.
    pub(crate) replaces: Names,
    /// Calls that give their first argument as it is.
    pub(crate) wraps: Names,
    /// Calls that give the part of their receiver which their first argument names.
    pub(crate) reads: Names,
    /// Calls that put their arguments into their receiver.
    pub(crate) stores: Names,
    /// Calls that fill a template, which is their receiver or their first argument that is text.
    pub(crate) formats: Names,
    /// Calls that run the script at a path, which sees the caller's variables.
    pub(crate) includes: Names,
    /// Calls that make a variable of each part of their first argument.
    pub(crate) extracts: Names,
    /// Calls that run their first argument on each element of their receiver, or of their second.
    pub(crate) maps: Names,
    /// Calls that run their first argument with the others.
    pub(crate) applies: Names,
    /// Methods that give their first argument to a closure, as its second parameter.
    pub(crate) offers: Names,
    /// Calls that give their first argument if it fits a schema, which may allow any text.
    pub(crate) validates: Names,
    /// Calls that resolve `..` in a path, which then cannot climb above a leading `/`.
    pub(crate) normalises: Names,
    /// Calls that give no text, and that check nothing which matters.
    pub(crate) neutral: Names,
    /// Objects whose methods only write to a log, and functions that do.
    pub(crate) loggers: Names,
    /// Calls that do not return.
    pub(crate) exits: Names,
    /// Calls that do not return unless their first argument is true.
    pub(crate) asserts: Names,
    /// Types that a framework fills with free text from the request.
    pub(crate) texts: Names,
    /// Types whose values hold no free text.
    pub(crate) scalars: Names,
    /// Words in the names of the columns of stored data that hold no free text.
    pub(crate) scalar_columns: Names,
}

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
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sanitiser {
    #[serde(default = "Kinds::all")]
    pub(crate) kinds: Kinds,
    #[serde(default)]
    pub(crate) calls: Names,
    /// A call that has no entry counts too if its name holds one of these words.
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
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Input {
    /// Those that the route names.
    Named,
    /// Those that are text, or of a class of the project.
    All,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Guard {
    /// A name or a string that holds one of these words, or runs of words, decides who may go on.
    pub(crate) words: Names,
    /// Further words that count in the name of middleware.
    pub(crate) middleware: Names,
    /// Further words, which show a refusal, so that the test which leads to one is a guard.
    pub(crate) refusals: Names,
    /// Unless it also holds one of these.
    pub(crate) unless: Names,
    /// First words of a call that changes something, as `setPermissions` does, and checks nothing.
    pub(crate) setters: Names,
    /// Names that say that a route is meant to be open.
    pub(crate) open: Names,
    /// Words of guards that only a route which writes needs.
    pub(crate) for_writes: Names,
    /// Words of routes that are usually open.
    pub(crate) open_routes: Names,
}

#[test]
fn braces_expand_and_are_bounded() {
    assert_eq!(expand("a.{b, c}{,Sync}").unwrap(), ["a.b", "a.bSync", "a.c", "a.cSync"]);
    assert!(expand("a.{b").is_err() && expand(&"{a,b}".repeat(40)).is_err() && expand("").is_err());
}
