//! A parsed file as a flat array in source order.
//!
//! Moving through a tree-sitter tree is costly, so it is walked once, here. Every later question
//! about parents, children or fields is an array look-up, and nothing recurses.

use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::abridge::Abridged;
use super::grammar::{Grammar, Kind, Role};
use super::{Span, arena};

/// The statement around a syntax error is sought among this many nodes.
const MAX_HOLDERS: usize = 64;
/// The parser reports once per hundred operations. Limits count these reports, not time, so that
/// a slow machine gives the same result.
const MAX_PARSE_STEPS: u32 = 150_000;
/// A step that recovers from a syntax error costs about this many ordinary ones.
const RECOVERY_STEP_COST: u32 = 100;

/// Parsing was given up at the limit of work.
#[derive(Debug)]
pub(crate) struct TooCostly;

struct Entry {
    kind: u16,
    /// Zero for none.
    field: u16,
    start: u32,
    end: u32,
    parent: u32,
    /// The index that follows this node's last descendant.
    after: u32,
}

pub(crate) struct Tree<'t> {
    pub(crate) text: &'t str,
    pub(super) grammar: &'static Grammar,
    /// The offset of the first syntax error.
    pub(super) first_error: Option<u32>,
    /// The index of each node in which an error lies.
    faults: Vec<u32>,
    entries: Vec<Entry>,
    pub(crate) line_starts: Vec<u32>,
}

impl<'t> Tree<'t> {
    /// `parsed` is the text, or a mended copy of it.
    pub(super) fn parse(
        grammar: &'static Grammar,
        text: &'t str,
        parsed: &[u8],
    ) -> Result<Self, TooCostly> {
        let mut tree = Tree::empty(grammar, text);
        let read = |parsed: &tree_sitter::Tree| tree.flatten(parsed);
        arena::with_tree(
            |parser| parse_within_limit(parser, grammar, parsed, RECOVERY_STEP_COST),
            read,
        )
        .ok_or(TooCostly)?;
        Ok(tree)
    }

    /// The same tree, sooner. None for a text with errors, whose recovery depends on its length.
    pub(super) fn parse_abridged(
        grammar: &'static Grammar,
        text: &'t str,
        parsed: &[u8],
    ) -> Option<Self> {
        let mut tree = Tree::empty(grammar, text);
        let short = Abridged::of(parsed, &tree.line_starts);
        let parse = |parser: &mut Parser| {
            let parsed = parse_within_limit(parser, grammar, &short.text, MAX_PARSE_STEPS);
            parsed.filter(|it| !it.root_node().has_error())
        };
        arena::with_tree(parse, |parsed| tree.flatten(parsed))?;
        let mut comments = short.comments.iter().peekable();
        for entry in &mut tree.entries {
            (entry.start, entry.end) =
                (short.offset_in_whole(entry.start), short.offset_in_whole(entry.end));
            comments.next_if(|&&cut| {
                cut == (entry.start, entry.end)
                    && grammar.kinds[entry.kind as usize].role == Role::Comment
            });
        }
        comments.next().is_none().then_some(tree)
    }

    fn empty(grammar: &'static Grammar, text: &'t str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Tree {
            text,
            grammar,
            first_error: None,
            faults: Vec::new(),
            entries: Vec::new(),
            line_starts,
        }
    }

    /// Errors inside errors count again.
    pub(super) fn bytes_in_errors(&self) -> u64 {
        let errors = self.entries.iter().filter(|entry| entry.kind == self.grammar.error_kind());
        errors.map(|entry| u64::from(entry.end - entry.start)).sum()
    }

    fn flatten(&mut self, tree: &tree_sitter::Tree) {
        let broken = tree.root_node().has_error();
        self.entries.reserve(tree.root_node().descendant_count());
        let mut cursor = tree.walk();
        let mut parent = 0;
        // A move that fails costs as much as one that works, so the siblings left are counted.
        let (mut siblings, mut outer_siblings) = (0, Vec::new());
        loop {
            let node = cursor.node();
            let index = self.entries.len() as u32;
            let kind = node.kind_id().min(self.grammar.error_kind());
            let known = &self.grammar.kinds[kind as usize];
            let field = if known.is_named { cursor.field_id().map_or(0, u16::from) } else { 0 };
            let (start, end) = (node.start_byte() as u32, node.end_byte() as u32);
            self.entries.push(Entry { kind, field, start, end, parent, after: index + 1 });
            if broken && is_fault(node) {
                self.first_error.get_or_insert(start);
            }
            if broken && (node.is_error() || is_fault(node)) {
                self.faults.push(index);
            }
            let children = if known.role.is_atom() { 0 } else { node.child_count() };
            if children > 0 && cursor.goto_first_child() {
                outer_siblings.push(std::mem::replace(&mut siblings, children - 1));
                parent = index;
                continue;
            }
            while siblings == 0 || !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    self.first_error = self.first_error.or(broken.then_some(0));
                    return;
                }
                self.entries[parent as usize].after = self.entries.len() as u32;
                parent = self.entries[parent as usize].parent;
                siblings = outer_siblings.pop().unwrap_or(0);
            }
            siblings -= 1;
        }
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// The names of the grammar's kinds of node, in the order of [`Node::kind_id`].
    pub(crate) fn kind_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.grammar.kinds.iter().map(|kind| kind.name.as_str())
    }

    pub(super) fn lines_of(&self, node: Node) -> Span {
        let Entry { start, end, .. } = *node.entry();
        Span { start: self.line_at(start), end: self.line_at(end.saturating_sub(1).max(start)) }
    }

    /// The lines that may have been misread, in order: each error, and the rest of its statement.
    pub(super) fn unparsed(&self) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for fault in self.faults.iter().map(|&index| self.root().at(index)) {
            let own = self.lines_of(fault);
            if spans.last().is_some_and(|last| own.end <= last.end) {
                continue;
            }
            let is_body = |it: &Node| {
                matches!(it.role(), Role::Block | Role::Indented | Role::Function | Role::Class)
            };
            let holders =
                std::iter::successors(Some(fault), |it| (it.index > 0).then(|| it.parent()));
            let mut holders =
                holders.take(MAX_HOLDERS).take_while(|it| it.index > 0 && !is_body(it));
            // The blocks of a statement are read by themselves.
            let parts = holders.find(|it| it.is_statement()).into_iter().flat_map(Node::children);
            let (before, after): (Vec<_>, Vec<_>) = parts.partition(|it| it.index <= fault.index);
            let is_plain = |it: &Node| !it.subtree().take(MAX_HOLDERS).any(|it| is_body(&it));
            let near = before
                .into_iter()
                .rev()
                .take_while(is_plain)
                .chain(after.into_iter().take_while(is_plain));
            let mut span = near.map(|it| self.lines_of(it)).fold(own, Span::join);
            while let Some(last) = spans.pop_if(|last| last.overlaps(span)) {
                span = span.join(last);
            }
            spans.push(span);
        }
        spans
    }

    /// The line, counted from 1, that holds a byte.
    pub(crate) fn line_at(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }
}

/// Whether an error lies in this node itself, rather than in one of its children.
fn is_fault(node: tree_sitter::Node) -> bool {
    node.has_error() && !node.children(&mut node.walk()).any(|child| child.has_error())
}

fn parse_within_limit(
    parser: &mut Parser,
    grammar: &Grammar,
    text: &[u8],
    recovery_step_cost: u32,
) -> Option<tree_sitter::Tree> {
    let mut steps = 0;
    let mut count_step = |state: &ParseState| {
        steps += if state.has_error() { recovery_step_cost } else { 1 };
        if steps > MAX_PARSE_STEPS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    parser.set_language(&grammar.parser_language).ok()?;
    let options = ParseOptions::new().progress_callback(&mut count_step);
    let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options))
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'s> {
    tree: &'s Tree<'s>,
    /// The node's place in source order.
    pub(crate) index: u32,
}

impl<'s> Node<'s> {
    fn entry(self) -> &'s Entry {
        &self.tree.entries[self.index as usize]
    }

    fn kind_entry(self) -> &'s Kind {
        &self.tree.grammar.kinds[self.kind_id() as usize]
    }

    /// The node of the same file that has this index.
    pub(crate) fn at(self, index: u32) -> Node<'s> {
        Node { tree: self.tree, index }
    }

    pub(super) fn grammar(self) -> &'static Grammar {
        self.tree.grammar
    }

    pub(crate) fn kind_id(self) -> u16 {
        self.entry().kind
    }

    /// The grammar's name for the node, with a leading `'` for a keyword or an operator.
    pub(crate) fn kind(self) -> &'s str {
        &self.kind_entry().name
    }

    pub(crate) fn role(self) -> Role {
        self.kind_entry().role
    }

    pub(crate) fn is_statement(self) -> bool {
        self.kind_entry().is_statement
    }

    /// False for a keyword or an operator.
    pub(crate) fn is_named(self) -> bool {
        self.kind_entry().is_named
    }

    /// The field that holds this node in its parent, or "". Keywords and operators have none.
    pub(crate) fn field(self) -> &'s str {
        &self.tree.grammar.fields[self.entry().field as usize]
    }

    pub(crate) fn start(self) -> u32 {
        self.entry().start
    }

    pub(crate) fn end(self) -> u32 {
        self.entry().end
    }

    pub(crate) fn text(self) -> &'s str {
        self.tree.text.get(self.start() as usize..self.end() as usize).unwrap_or("")
    }

    /// The index that follows this node's last descendant.
    pub(crate) fn after(self) -> u32 {
        self.entry().after
    }

    pub(crate) fn is_leaf(self) -> bool {
        self.after() == self.index + 1
    }

    /// The root is its own parent.
    pub(crate) fn parent(self) -> Node<'s> {
        self.at(self.entry().parent)
    }

    /// This node and everything below it, in source order.
    pub(crate) fn subtree(self) -> impl DoubleEndedIterator<Item = Node<'s>> {
        (self.index..self.after()).map(move |index| self.at(index))
    }

    fn run_of_siblings(self, first: u32, end: u32) -> impl Iterator<Item = Node<'s>> {
        let within = move |index| (index < end).then(|| self.at(index));
        std::iter::successors(within(first), move |node| within(node.after()))
            .filter(|node| node.role() != Role::Comment)
    }

    /// Comments are left out, here and in the other lists of children and siblings.
    pub(crate) fn children(self) -> impl Iterator<Item = Node<'s>> {
        self.run_of_siblings(self.index + 1, self.after())
    }

    pub(crate) fn named_children(self) -> impl Iterator<Item = Node<'s>> {
        self.children().filter(|child| child.is_named())
    }

    pub(crate) fn later_siblings(self) -> impl Iterator<Item = Node<'s>> {
        self.run_of_siblings(self.after(), self.parent().after())
    }

    pub(crate) fn next_sibling(self) -> Option<Node<'s>> {
        self.later_siblings().next()
    }

    /// The search climbs from the node before this one, which lies in that sibling.
    pub(crate) fn previous_sibling(self) -> Option<Node<'s>> {
        let parent = self.entry().parent;
        let mut node = self;
        loop {
            node = self.at(node.index.checked_sub(1).filter(|&index| index > parent)?);
            while node.entry().parent != parent {
                node = node.parent();
            }
            if node.role() != Role::Comment {
                return Some(node);
            }
        }
    }

    /// Inlined, so that comparing with a literal name needs no call.
    #[inline(always)]
    pub(crate) fn child(self, field: &str) -> Option<Node<'s>> {
        self.children().find(|child| child.field() == field)
    }

    /// The first child that is in one of these fields.
    pub(crate) fn child_in(self, fields: &[&str]) -> Option<Node<'s>> {
        self.children().find(|child| child.entry().field != 0 && fields.contains(&child.field()))
    }
}
