//! The pass itself, and the names and terms that it makes. The other files add to its `Walker`.

use std::borrow::Cow;

use foldhash::HashMap;

use super::construct::{Construct, constructs};
use super::outline::{Dialect, List, Members, Name, Term, TermId, UNKNOWN};
use super::php_namespace::Namespace;
use super::scope::{Binding, Scope};
use super::state::{Declarations, Marks, Open};
use super::words::Words;
use crate::code::lang::{Node, Syntax};

/// Expressions and types are followed this deep; what lies below has no known type.
pub(super) const MAX_DEPTH: u32 = 48;

/// What to do when the walk leaves a node.
pub(super) enum Leave<'s> {
    Declaration,
    Block,
    /// With its condition.
    Branch(Option<Node<'s>>),
    CallStatement(Node<'s>),
    /// Hands the node back to its language, once the terms of its parts are made.
    Expression(Node<'s>),
}

pub(super) struct Walker<'s> {
    pub(super) syntax: &'s Syntax<'s>,
    constructs: &'static [Construct],
    pub(super) out: Members,
    /// The index of the node that was entered last.
    pub(super) position: u32,
    /// Each with the index at which it is due.
    leaves: Vec<(u32, Leave<'s>)>,
    pub(super) open: Open,
    pub(super) declarations: Declarations<'s>,
    /// The documentation comment since the last token.
    pub(super) doc: Option<Node<'s>>,
    pub(super) printed_lines: u32,
    pub(super) marks: Marks,
    pub(super) words: Words<'s>,
    /// Variables and fields.
    pub(super) values: Scope<'s>,
    /// Type variables and local classes.
    pub(super) types: Scope<'s>,
    pub(super) namespace: Namespace,
    /// The terms of calls, lambdas and the like, by node.
    pub(super) node_terms: HashMap<u32, TermId>,
    /// The innermost lambda that the walk is in, or `UNKNOWN`.
    pub(super) lambda: TermId,
    names: HashMap<Cow<'s, str>, Name>,
    plain_types: HashMap<(Option<u32>, Name), TermId>,
    free_names: HashMap<(Option<u32>, Name), TermId>,
}

pub(super) fn walk(syntax: &Syntax, dialect: Dialect) -> Members {
    let mut walker = Walker {
        syntax,
        constructs: constructs(dialect, syntax),
        out: Members::new(dialect),
        position: 0,
        leaves: Vec::new(),
        open: Open::default(),
        declarations: Declarations::default(),
        doc: None,
        printed_lines: 0,
        marks: Marks::default(),
        words: Words::for_text(syntax.text),
        values: Scope::default(),
        types: Scope::default(),
        namespace: Namespace::default(),
        node_terms: HashMap::default(),
        lambda: UNKNOWN,
        names: HashMap::default(),
        plain_types: HashMap::default(),
        free_names: HashMap::default(),
    };
    for node in syntax.root().subtree().skip(1) {
        walker.leave_nodes_before(node.index);
        walker.enter(node);
    }
    walker.leave_nodes_before(u32::MAX);
    // A whole project's members are held at once, and a copy has no spare room in its lists.
    walker.out.clone()
}

impl<'s> Walker<'s> {
    pub(super) fn construct(&self, node: Node) -> Construct {
        self.constructs[node.kind_id() as usize]
    }

    pub(super) fn child_of(&self, node: Node<'s>, construct: Construct) -> Option<Node<'s>> {
        node.children().find(|&child| self.construct(child) == construct)
    }

    fn enter(&mut self, node: Node<'s>) {
        self.position = node.index;
        let construct = self.construct(node);
        if construct == Construct::Comment {
            let text = node.text();
            self.doc = (text.starts_with("/**") && text.len() > 4).then_some(node).or(self.doc);
            return;
        }
        if construct != Construct::Other {
            match self.out.dialect {
                Dialect::Java => self.enter_java(node, construct),
                Dialect::Php => self.enter_php(node, construct),
            }
            self.count_construct(node, construct);
        }
        if node.is_leaf() {
            self.doc = None;
            if self.out.dialect == Dialect::Java && self.open.site.class.is_some() {
                self.words.token(node, construct, self.constructs);
            }
        }
    }

    pub(super) fn on_leaving(&mut self, node: Node, leave: Leave<'s>) {
        self.leaves.push((node.after(), leave));
    }

    fn leave_nodes_before(&mut self, index: u32) {
        while let Some((_, leave)) = self.leaves.pop_if(|(due, _)| *due <= index) {
            match (leave, self.out.dialect) {
                (Leave::Declaration, _) => self.close_declaration(),
                (Leave::Block, _) => self.open.blocks -= 1,
                (Leave::Branch(condition), _) => self.leave_branch(condition),
                (Leave::CallStatement(node), _) => self.leave_call_statement(node),
                (Leave::Expression(node), Dialect::Java) => self.leave_java(node),
                (Leave::Expression(node), Dialect::Php) => self.leave_php(node),
            }
        }
    }

    pub(super) fn name(&mut self, text: impl Into<Cow<'s, str>>) -> Name {
        let out = &mut self.out;
        *self.names.entry(text.into()).or_insert_with_key(|text| {
            out.spelling.push_str(text);
            out.name_bounds.push(out.spelling.len() as u32);
            out.name_bounds.len() as Name - 2
        })
    }

    pub(super) fn term(&mut self, term: Term) -> TermId {
        self.out.terms.push(term);
        self.out.terms.len() as TermId - 1
    }

    pub(super) fn list(&mut self, terms: &[TermId]) -> List {
        let start = self.out.lists.len() as u32;
        self.out.lists.extend_from_slice(terms);
        List { start, len: terms.len() as u32 }
    }

    /// A type without arguments. One term serves all its mentions in a class.
    pub(super) fn plain_type(&mut self, scope: Option<u32>, path: Name) -> TermId {
        let terms = &mut self.out.terms;
        *self.plain_types.entry((scope, path)).or_insert_with(|| {
            terms.push(Term::Type { scope, path, arguments: List::default() });
            terms.len() as TermId - 1
        })
    }

    /// One term serves all its mentions in a class.
    pub(super) fn free_name(&mut self, text: &'s str) -> TermId {
        let (scope, name) = (self.open.site.class, self.name(text));
        let terms = &mut self.out.terms;
        *self.free_names.entry((scope, name)).or_insert_with(|| {
            terms.push(Term::Name { scope, name });
            terms.len() as TermId - 1
        })
    }

    pub(super) fn depend_on(&mut self, term: TermId) {
        let used = (self.open.site, term);
        if term != UNKNOWN && self.out.uses.last() != Some(&used) {
            self.out.uses.push(used);
        }
    }

    pub(super) fn binding(&self, term: TermId, scope: Node) -> Binding {
        Binding { term, site: self.open.site, is_field: false, until: scope.after() }
    }
}
