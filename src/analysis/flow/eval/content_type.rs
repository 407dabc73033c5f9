//! A function that names the type of its answer says whether a browser reads that as HTML.

use std::ops::Range;

use super::Evaluator;
use crate::analysis::flow::catalogue::entry::{Sink, Within};
use crate::analysis::flow::kind::Kind;
use crate::analysis::flow::taint::{Taints, mark};
use crate::code::lang::ir::{Op, Term};

const OTHER_TYPES: [&str; 7] = [
    "application/",
    "image/",
    "text/plain",
    "text/csv",
    "text/javascript",
    "APPLICATION_",
    "TEXT_PLAIN",
];
/// A function's later mentions are not looked at.
const MAX_MENTIONS: usize = 64;

/// A type that a function names.
pub(super) struct ContentType {
    is_html: bool,
    /// The terms of the branch that names it, or of the whole function.
    branch: Range<u32>,
    /// Whether that branch ends the answer.
    leaves: bool,
}

/// None if the term names no type.
fn names_html(term: Term) -> Option<bool> {
    let name = matches!(term.op(), Op::Text | Op::Field).then(|| term.name());
    let name = name.filter(|name| (8..60).contains(&name.len()))?;
    let media = name.rsplit([' ', ':']).find(|part| part.contains('/')).unwrap_or(name);
    let is_html = media.starts_with("text/html") || name.starts_with("TEXT_HTML");
    (is_html || OTHER_TYPES.iter().any(|other| media.starts_with(other))).then_some(is_html)
}

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn as_answer(&mut self, entry: &Sink, sink: Term, taints: Taints) -> Taints {
        if entry.kind != Kind::Html || entry.raw || entry.stores || !taints.is_live() {
            return taints;
        }
        let function = self.function;
        if !self.content_types.contains_key(&function.index) {
            self.content_types.insert(function.index, self.content_types_of(function));
        }
        let is_around = |it: &&ContentType| it.branch.contains(&sink.index);
        let named = self.content_types[&function.index].iter();
        let mut possible = named.filter(|it| is_around(it) || !it.leaves);
        let is_html = possible.clone().any(|it| it.is_html);
        let is_surely_other = possible.clone().any(|it| is_around(&it));
        let may_be_other = possible.next().is_some();
        taints.with(|taint| {
            if is_html {
                taint.marks |= mark::HTML | mark::TEXT;
            } else if entry.within == Some(Within::Page)
                || is_surely_other && !taint.has(mark::HTML)
            {
                taint.clear(Kind::Html.into());
            } else if may_be_other {
                taint.doubt(Kind::Html.into());
            }
        })
    }

    fn content_types_of(&self, function: Term<'p>) -> Vec<ContentType> {
        let mentions = function.own_subtree().filter_map(|it| Some((it, names_html(it)?)));
        let describe = |(mention, is_html): (Term, bool)| {
            let branch = branch_around(function, mention.index);
            let leaves = |last: Term<'p>| last.is(Op::Return) || self.is_exit(last);
            ContentType {
                is_html,
                branch: branch.map_or(function.index..function.after(), |it| it.index..it.after()),
                leaves: branch
                    .is_some_and(|it| leaves(it) || it.children().last().is_some_and(leaves)),
            }
        };
        mentions.take(MAX_MENTIONS).map(describe).collect()
    }
}

/// The innermost part of an `if` or a case that holds a term. That may be a condition.
fn branch_around(function: Term<'_>, index: u32) -> Option<Term<'_>> {
    let (mut outer, mut branch) = (function, None);
    while let Some(inner) = outer.children().find(|it| (it.index..it.after()).contains(&index)) {
        if matches!(outer.op(), Op::If | Op::Case) {
            branch = Some(inner);
        }
        outer = inner;
    }
    branch
}
