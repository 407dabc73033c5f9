//! Text to [`FileFacts`]. One walker serves every language; a language is a table of node kinds
//! plus what is really its own. No I/O.

mod diff;
mod distinct;

mod facts;
#[cfg(feature = "go")]
mod go;
mod interface;
pub(crate) mod ir;
mod java;
#[cfg(feature = "javascript")]
mod javascript;
mod language;
mod lines;
mod lower;
mod mend;
mod naming;
mod php;
#[cfg(feature = "python")]
mod python;
pub(crate) mod subtext;
mod syntax;
#[cfg(test)]
mod syntax_tests;
#[cfg(test)]
mod tests;
mod tokens;
mod topic;
#[cfg(feature = "typescript")]
mod typescript;
mod units;
mod walk;
mod word;
mod word_uses;

pub(crate) use diff::{Hunk, hunks, hunks_of};
pub(crate) use distinct::Distinct;
pub(crate) use facts::{Count, Counts, FileFacts, Span, SyntaxErrors, Unit, UnitKind, name_hash};
pub(crate) use interface::{Interface, KeyList};
pub(crate) use language::{Language, NameScope, Role, by_kind_name};
pub(crate) use lower::lower;
pub(crate) use naming::clip;
pub(crate) use syntax::{Node, Syntax, TooCostly};
pub(crate) use topic::Topic;
pub(crate) use walk::{bare_facts, facts};
pub(crate) use word::{Word, WordKind, name_parts, split_words};

static LANGUAGES: &[&Language] = &[
    &java::JAVA,
    &php::PHP,
    #[cfg(feature = "python")]
    &python::PYTHON,
    #[cfg(feature = "javascript")]
    &javascript::JAVASCRIPT,
    #[cfg(feature = "typescript")]
    &typescript::TYPESCRIPT,
    #[cfg(feature = "typescript")]
    &typescript::TSX,
    #[cfg(feature = "go")]
    &go::GO,
];

/// The language that a file's extension names, in any letter case.
pub(crate) fn language_of(path: &str) -> Option<&'static Language> {
    language_by_extension(path.rsplit_once('.')?.1)
}

pub(crate) fn language_by_extension(extension: &str) -> Option<&'static Language> {
    LANGUAGES.iter().copied().find(|language| {
        language.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    })
}

/// A path without the extension of a language.
pub(crate) fn without_extension(path: &str) -> &str {
    language_of(path).and_then(|_| path.rsplit_once('.')).map_or(path, |(stem, _)| stem)
}

/// The names of the languages in this build.
pub(crate) fn language_names() -> Vec<&'static str> {
    let mut names: Vec<_> = LANGUAGES.iter().map(|language| language.name).collect();
    names.dedup();
    names
}
