//! Source code with the places of its comments, strings, keywords and numbers.

use serde::Serialize;

use crate::code::lang::{Language, Syntax};

/// In the order of the page's `TOKEN_CLASSES`.
#[derive(Clone, Copy)]
enum Class {
    Comment,
    Text,
    Keyword,
    Number,
}

#[derive(Serialize)]
pub(super) struct Source {
    text: String,
    /// For each token: the gap before it, its length and its class. Lengths are JavaScript's.
    tokens: Vec<usize>,
}

impl Source {
    pub(super) fn of(language: Option<&'static Language>, text: String) -> Source {
        let syntax = language.and_then(|language| Syntax::parse(language, &text).ok());
        let (mut tokens, mut done) = (Vec::new(), 0);
        let length = |part: &str| part.encode_utf16().count();
        let mut classes = foldhash::HashMap::default();
        let nodes = syntax.iter().flat_map(|syntax| syntax.root().subtree());
        for node in nodes.filter(|node| node.is_leaf()) {
            if let Some(class) = *classes.entry(node.kind()).or_insert_with_key(|it| class_of(it))
                && let Some(gap) = text.get(done..node.start() as usize)
            {
                tokens.extend([length(gap), length(node.text()), class as usize]);
                done += gap.len() + node.text().len();
            }
        }
        Source { text, tokens }
    }
}

/// The grammars name these kinds alike.
fn class_of(kind: &str) -> Option<Class> {
    let has = |parts: &[&str]| parts.iter().any(|part| kind.contains(part));
    match kind.strip_prefix('\'') {
        Some("\"" | "`") => Some(Class::Text),
        Some(token) => token.starts_with(char::is_alphabetic).then_some(Class::Keyword),
        None if has(&["comment"]) => Some(Class::Comment),
        None if has(&["string", "nowdoc", "regex", "character", "escape"]) => Some(Class::Text),
        None if has(&["integer", "float", "number", "int_literal"]) => Some(Class::Number),
        None => has(&["true", "false", "null", "none", "nil", "this", "_type"])
            .then_some(Class::Keyword),
    }
}

#[test]
fn tokens_are_placed_as_javascript_counts() {
    let source =
        Source::of(crate::code::lang::language_of("a.php"), "😀<?php if (12) f('é'); // c".into());
    assert_eq!(source.tokens, [8, 2, 2, 2, 2, 3, 4, 3, 1, 3, 4, 0]);
}
