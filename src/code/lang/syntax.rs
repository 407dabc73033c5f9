//! A file, parsed in its language. One with syntax errors is mended and parsed again.

use std::borrow::Cow;

use super::Language;
use super::ir::Program;
use super::tree::{TooCostly, Tree};

pub(crate) struct Syntax<'t> {
    tree: Tree<'t>,
    pub(crate) language: &'static Language,
    /// Bytes of the file were replaced to make its text.
    pub(crate) is_not_utf8: bool,
    /// For a template, the code that its tags come to, and its comments for riskrank.
    pub(crate) translation: Option<(String, Vec<super::Ignore>)>,
}

impl<'t> std::ops::Deref for Syntax<'t> {
    type Target = Tree<'t>;

    fn deref(&self) -> &Tree<'t> {
        &self.tree
    }
}

impl<'t> Syntax<'t> {
    pub(crate) fn parse(language: &'static Language, text: &'t str) -> Result<Self, TooCostly> {
        if let Some(script_of) = language.script_of {
            return Syntax::parse_as(language, text, &script_of(text));
        }
        let source = without_lone_returns(text);
        let abridged = || Tree::parse_abridged(language.grammar(), text, source.as_bytes());
        if let Some(tree) = language.can_be_abridged.then(abridged).flatten() {
            return Ok(Syntax { tree, language, is_not_utf8: false, translation: None });
        }
        let first = Syntax::parse_as(language, text, source.as_bytes())?;
        if first.first_error.is_none() || language.mends.is_empty() {
            return Ok(first);
        }
        let mut mended = language.mender().mend(&source);
        (language.join_lines)(&mut mended);
        let wider = language.wider_dialect.filter(|it| it.is_built());
        if wider.is_none() && mended == source.as_bytes() {
            return Ok(first);
        }
        let second = Syntax::parse_as(wider.unwrap_or(language), text, &mended);
        // Even if its first error comes no later, it may have mended a larger one.
        let is_better = |second: &Syntax| {
            second.first_error.is_none()
                || second.first_error > first.first_error
                || second.bytes_in_errors() < first.bytes_in_errors()
        };
        Ok(second.ok().filter(is_better).unwrap_or(first))
    }

    /// `parsed` is the text, or a mended copy of it.
    fn parse_as(
        language: &'static Language,
        text: &'t str,
        parsed: &[u8],
    ) -> Result<Self, TooCostly> {
        Ok(Syntax {
            tree: Tree::parse(language.grammar(), text, parsed)?,
            language,
            is_not_utf8: false,
            translation: None,
        })
    }
}

pub(crate) fn lower(syntax: &Syntax) -> Program {
    super::lower::program(syntax, syntax.language.rules())
}

/// A lone CR ends a line of Python, and so a comment, which its grammar does not know. Lines are
/// still numbered as git does.
fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text.into();
    }
    text.split("\r\n").map(|run| run.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into()
}
