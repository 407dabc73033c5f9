//! The rules for lowering that several grammars share.

use super::Lowerer;
use crate::code::lang::ir::{Op, mark};
use crate::code::lang::{Node, Role};

/// The first keyword or operator among a node's children.
pub(crate) fn operator_of(node: Node<'_>) -> &str {
    node.children().find(|child| !child.is_named()).map_or("", Node::text)
}

pub(crate) fn child_of_kind<'s>(node: Node<'s>, kind: &str) -> Option<Node<'s>> {
    node.children().find(|child| child.kind() == kind)
}

pub(crate) fn in_field<'s>(node: Node<'s>, field: &'static str) -> impl Iterator<Item = Node<'s>> {
    node.children().filter(move |child| child.field() == field)
}

pub(crate) fn name_of(node: Node<'_>) -> &str {
    node.child("name").map_or("", Node::text)
}

pub(crate) fn unquoted(text: &str) -> &str {
    let quote = text.chars().next().filter(|first| "\"'`".contains(*first));
    let Some(quote) = quote else { return text };
    // An escaped quote at the end is part of the text.
    let inner = text.trim_start_matches(quote);
    let end = inner.trim_end_matches(quote).len();
    &inner[..end + usize::from(inner[..end].ends_with('\\') && inner.len() > end + 1)]
}

pub(crate) fn other<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::Other, "", node);
}

pub(crate) fn nothing<'s>(_: &mut Lowerer<'s>, _: Node<'s>) {}

/// Brackets, `await` and the like, which change nothing about the value inside them.
pub(crate) fn inner<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.one(node.named_children().next(), node);
}

pub(crate) fn block<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::Block, "", node);
}

pub(crate) fn name<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    match node.text() {
        text if text == it.receiver => it.leaf(Op::This, "", node),
        text => it.leaf(Op::Name, text, node),
    }
}

pub(crate) fn this<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.leaf(
        Op::This,
        if matches!(node.text(), "super" | "parent") { mark::PARENT } else { "" },
        node,
    );
}

pub(crate) fn text<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.leaf(Op::Text, unquoted(node.text()), node);
}

pub(crate) fn literal<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.leaf(Op::Literal, node.text(), node);
}

/// A string in which values may stand.
pub(crate) fn interpolated<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let is_content = |part: &Node| part.role() == Role::Text;
    let is_escape = |part: &Node| part.kind() == "escape_sequence";
    let is_value = |part: &Node| {
        !is_content(part)
            && !is_escape(part)
            && !matches!(part.kind(), "string_start" | "string_end")
    };
    if !node.named_children().any(|part| is_value(&part)) {
        let mut parts = node.named_children().filter(|it| is_content(it) || is_escape(it));
        let first = parts.next();
        let span = first.zip(parts.last().or(first)).map(|(first, last)| {
            (first.start() - node.start()) as usize
                ..(last.start() - node.start()) as usize + last.text().len()
        });
        return it.leaf(Op::Text, span.and_then(|it| node.text().get(it)).unwrap_or(""), node);
    }
    it.term(Op::Join, "", node, |it| {
        for part in node.named_children() {
            if is_content(&part) || is_escape(&part) && part.text().ends_with(['"', '\'']) {
                it.leaf(Op::Text, part.text(), part);
            } else if is_value(&part) {
                it.lower(part);
            }
        }
    });
}

pub(crate) fn list<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::List, "", node);
}

pub(crate) fn spread<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::Spread, "", node);
}

pub(crate) fn index<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::Index, "", node);
}

pub(crate) fn unary<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    match operator_of(node) {
        "!" | "not" => it.plain(Op::Not, "", node),
        // Go's pointers and channels, and PHP's silencing.
        "&" | "*" | "<-" | "@" => inner(it, node),
        operator => it.plain(Op::Operator, operator, node),
    }
}

/// For languages that join strings with `+`.
pub(crate) fn binary<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.binary(node, "+");
}

pub(crate) fn choice<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::Choice, "", node);
}

pub(crate) fn assignment<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Assign, operator_of(node), node, |it| {
        it.field(node, "left");
        it.field(node, "right");
    });
}

pub(crate) fn call<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Call, "", node, |it| {
        it.field(node, "function");
        it.arguments_of(node);
    });
}

pub(crate) fn branches<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.branches(node, |it, branch| it.field(branch, "condition"));
}

pub(crate) fn repeat<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::Loop, "", node);
}

/// The body and the handlers. What always runs follows them.
pub(crate) fn attempt<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let is_handler = |part: &Node| matches!(part.kind(), "catch_clause" | "except_clause");
    let is_tried = |part: &Node| part.field() == "body" || is_handler(part);
    it.term(Op::Block, "", node, |it| {
        it.all(node.child("resources"));
        it.term(Op::Try, "", node, |it| it.all(node.named_children().filter(is_tried)));
        it.all(node.named_children().filter(|it| !is_tried(it) && it.field() != "resources"));
    });
}

/// A clause of which only the block at its end runs.
pub(crate) fn clause<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.one(node.named_children().last(), node);
}

pub(crate) fn give_back<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::Return, "", node);
}

pub(crate) fn throw<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(Op::Throw, "", node);
}

pub(crate) fn jump<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.leaf(Op::Jump, operator_of(node), node);
}

/// The subject, then the cases in the body.
pub(crate) fn switch<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Switch, "", node, |it| {
        it.one(node.named_children().next(), node);
        it.all(node.child("body").into_iter().flat_map(Node::named_children));
    });
}

/// A case that has its label in the field `value`, and its statements beside it.
pub(crate) fn case<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Case, "", node, |it| {
        it.all(node.child("value"));
        let statements = node.named_children().filter(|part| part.field() != "value");
        it.term(Op::Block, "", node, |it| it.all(statements));
    });
}
