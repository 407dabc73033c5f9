//! Text to [`FileFacts`]. One walker serves every language; a language is a table of node kinds
//! plus what is really its own. No I/O.

mod abridge;
mod arena;
mod diff;
mod distinct;
mod facts;
mod grammar;
mod ignore;
pub(crate) mod imports;
mod interface;
pub(crate) mod ir;
mod language;
pub(crate) mod languages;
mod lines;
mod lower;
mod mend;
mod naming;
mod span;
pub(crate) mod subtext;
mod syntax;
#[cfg(test)]
mod syntax_tests;
#[cfg(test)]
mod tests;
mod tokens;
mod topic;
mod tree;
mod units;
mod walk;
mod word;
mod word_uses;

pub(crate) use diff::{Hunk, hunks, hunks_of};
pub(crate) use distinct::Distinct;
pub(crate) use facts::{Class, Count, Counts, FileFacts, SyntaxErrors, Unit, UnitKind, name_hash};
pub(crate) use grammar::{Role, by_kind_name};
pub(crate) use ignore::Ignore;
pub(crate) use interface::{Interface, KeyList};
pub(crate) use language::{Language, NameScope, Semantics};
pub(crate) use languages::{language_by_extension, language_names, language_of, without_extension};
pub(crate) use naming::clip;
pub(crate) use span::{Bytes, Span};
pub(crate) use syntax::{Syntax, lower};
pub(crate) use topic::Topic;
pub(crate) use tree::{Node, TooCostly};
pub(crate) use walk::{bare_facts, facts};
pub(crate) use word::{Word, WordKind, name_parts, split_words};
