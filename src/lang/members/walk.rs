//! The pass itself: which class and method are open, and which names are in scope.

use std::borrow::Cow;

use foldhash::HashMap;

use super::cohesion::cohesion;
use super::construct::{Construct, constructs};
use super::count::Marks;
use super::outline::*;
use super::php::Namespace;
use super::words::Words;
use crate::lang::syntax::Node;
use crate::lang::{Span, Syntax};

/// Expressions and types are followed this deep; what lies below has no known type.
pub(super) const MAX_DEPTH: u32 = 48;
/// Classes nested deeper are named after those outside them, so that names stay short.
const MAX_TITLE_BYTES: usize = 1000;

/// What to do when the walk leaves a node.
pub(super) enum Leave<'s> {
    Declaration,
    Block,
    Branch(Option<Node<'s>>),
    CallStatement(Node<'s>),
    /// Hands the node back to its language, once the terms of its parts are made.
    Expression(Node<'s>),
}

/// A class or method that the walk is in, or the file.
#[derive(Default)]
pub(super) struct Open {
    pub(super) site: Site,
    /// The index at which it ends, unless it is the file.
    pub(super) until: Option<u32>,
    pub(super) tally: Tally,
    pub(super) blocks: u32,
    pub(super) branches: u32,
    lines_before: u32,
    words_before: usize,
}

/// What a name stands for, up to some node.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) term: TermId,
    pub(super) site: Site,
    pub(super) is_field: bool,
    pub(super) until: u32,
}

/// The bindings of each name, innermost last.
#[derive(Default)]
pub(super) struct Scope<'s> {
    latest: HashMap<&'s str, u32>,
    /// Each with the one that it hides.
    bindings: Vec<(Binding, Option<u32>)>,
}

impl<'s> Scope<'s> {
    pub(super) fn bind(&mut self, name: &'s str, binding: Binding) {
        let hidden = self.latest.insert(name, self.bindings.len() as u32);
        self.bindings.push((binding, hidden));
    }

    pub(super) fn get(&mut self, name: &str, position: u32) -> Option<Binding> {
        let latest = self.latest.get_mut(name)?;
        loop {
            match self.bindings[*latest as usize] {
                (binding, _) if binding.until > position => return Some(binding),
                (_, hidden) => *latest = hidden?,
            }
        }
    }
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
    around: Vec<Open>,
    /// The documentation comment since the last token.
    pub(super) doc: Option<Node<'s>>,
    pub(super) printed_lines: u32,
    pub(super) marks: Marks,
    pub(super) words: Words<'s>,
    pub(super) values: Scope<'s>,
    /// Type variables and local classes.
    pub(super) types: Scope<'s>,
    pub(super) namespace: Namespace,
    /// The terms of calls, lambdas and the like, by node.
    pub(super) made: HashMap<u32, TermId>,
    /// The innermost lambda that the walk is in, or `UNKNOWN`.
    pub(super) lambda: TermId,
    pub(super) initializers: u32,
    anonymous_classes: u32,
    local_classes: HashMap<(u32, Name), u32>,
    names: HashMap<Cow<'s, str>, Name>,
    plain_types: HashMap<(Option<u32>, Name), TermId>,
    free_names: HashMap<(Option<u32>, Name), TermId>,
    field_ids: HashMap<(u32, &'s str), u32>,
    /// For each method, the fields of its class that it uses.
    used_fields: Vec<Vec<u32>>,
}

pub(super) fn walk(syntax: &Syntax, dialect: Dialect) -> Members {
    let mut walker = Walker {
        syntax,
        constructs: constructs(dialect, syntax),
        out: Members::new(dialect),
        position: 0,
        leaves: Vec::new(),
        open: Open::default(),
        around: Vec::new(),
        doc: None,
        printed_lines: 0,
        marks: Marks::default(),
        words: Words::for_text(syntax.text),
        values: Scope::default(),
        types: Scope::default(),
        namespace: Namespace::default(),
        made: HashMap::default(),
        lambda: UNKNOWN,
        initializers: 0,
        anonymous_classes: 0,
        local_classes: HashMap::default(),
        names: HashMap::default(),
        plain_types: HashMap::default(),
        free_names: HashMap::default(),
        field_ids: HashMap::default(),
        used_fields: Vec::new(),
    };
    for node in syntax.root().subtree().skip(1) {
        walker.leave_nodes_before(node.index);
        walker.enter(node);
    }
    walker.leave_nodes_before(u32::MAX);
    // A whole project's members are held at once.
    let mut members = walker.out;
    members.terms.shrink_to_fit();
    members.uses.shrink_to_fit();
    members.methods.shrink_to_fit();
    members.classes.shrink_to_fit();
    members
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
                (Leave::Declaration, _) => self.close(),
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

    pub(super) fn add_field(&mut self, name: &'s str, kind: FieldKind, of_type: TermId) {
        let Some(class) = self.open.site.class else { return };
        let field = Field { name: self.name(name), kind, of_type };
        let fields = &mut self.out.classes[class as usize].fields;
        self.field_ids.insert((class, name), fields.len() as u32);
        fields.push(field);
    }

    /// The field of that name in the open class.
    pub(super) fn own_field(&self, name: &'s str) -> Option<u32> {
        self.field_ids.get(&(self.open.site.class?, name)).copied()
    }

    pub(super) fn use_field(&mut self, name: &'s str) {
        if let (Some(method), Some(field)) = (self.open.site.method, self.own_field(name)) {
            self.used_fields[method as usize].push(field);
        }
    }

    pub(super) fn count_fields(&mut self, modifiers: u32) {
        if let Some(row) = self.out.row_of(self.open.site.class) {
            self.out.classes[row as usize].field_declarations.push(modifiers);
        }
    }

    fn span(&self, node: Node) -> Span {
        let last = node.end().saturating_sub(1).max(node.start());
        Span { start: self.syntax.line_at(node.start()), end: self.syntax.line_at(last) }
    }

    /// Opens a class, given all but its place. `prefix` is its package with a separator.
    pub(super) fn open_class(&mut self, node: Node, prefix: &str, class: ClassOutline) -> u32 {
        let outer = self.open.site.class;
        let around = outer.map(|outer| self.out.classes[outer as usize].title.as_str());
        let around = around.map(|title| match title.rsplit_once('$') {
            Some((shorter, _)) if title.len() > MAX_TITLE_BYTES => shorter,
            _ => title,
        });
        let name = self.out.name(class.name);
        let title = match (class.kind, outer.zip(around)) {
            (ClassKind::Anonymous, _) => {
                self.anonymous_classes += 1;
                format!("{}$Anonymous{}", around.unwrap_or(prefix), self.anonymous_classes)
            }
            (_, Some((outer, around))) if class.is_local => {
                let namesakes = self.local_classes.entry((outer, class.name)).or_default();
                *namesakes += 1;
                format!("{around}${namesakes}{name}")
            }
            (_, Some((_, around))) => format!("{around}${name}"),
            (_, None) => format!("{prefix}{name}"),
        };
        match class.kind {
            ClassKind::Anonymous => self.count(Counter::AnonymousClasses),
            ClassKind::Annotation => {}
            _ => self.count(Counter::InnerClasses),
        }
        let id = self.out.classes.len() as u32;
        self.out.classes.push(ClassOutline { title, outer, span: self.span(node), ..class });
        self.open_declaration(node, Site { class: Some(id), method: None });
        id
    }

    /// Opens a method, given all but its place.
    pub(super) fn open_method(&mut self, node: Node, body: Option<Node>, method: MethodOutline) {
        let id = self.out.methods.len() as u32;
        let site = Site { class: method.class, method: Some(id) };
        if let Some(class) = method.class {
            self.out.classes[class as usize].methods.push(id);
        }
        self.out.methods.push(MethodOutline {
            span: self.span(node),
            line: self.syntax.line_at(body.or(self.doc).unwrap_or(node).start()),
            has_body: body.is_some(),
            is_documented: self.doc.is_some() && !method.is_initializer(),
            ..method
        });
        self.used_fields.push(Vec::new());
        self.open_declaration(node, site);
        self.count(Counter::Branches);
    }

    fn open_declaration(&mut self, node: Node, site: Site) {
        let (lines_before, words_before) = (self.printed_lines, self.words.len());
        let until = Some(node.after());
        let open = Open { site, until, lines_before, words_before, ..Open::default() };
        self.around.push(std::mem::replace(&mut self.open, open));
        self.on_leaving(node, Leave::Declaration);
        self.read_doc();
    }

    pub(super) fn read_doc(&mut self) {
        if let Some(doc) = self.doc.take().filter(|_| self.out.dialect == Dialect::Java) {
            self.words.prose(doc.text());
        }
    }

    fn close(&mut self) {
        let around = self.around.pop().unwrap_or_default();
        let Open { site, mut tally, lines_before, words_before, .. } =
            std::mem::replace(&mut self.open, around);
        tally[Counter::PrintedLines] = self.printed_lines - lines_before;
        tally[Counter::Words] = self.words.distinct_since(words_before);
        if let Some(method) = site.method {
            self.open.tally.absorb(&tally);
            self.out.methods[method as usize].tally = tally;
            self.used_fields[method as usize].sort_unstable();
            self.used_fields[method as usize].dedup();
        } else if let Some(class) = site.class {
            let class = &mut self.out.classes[class as usize];
            match class.kind {
                ClassKind::Annotation => self.open.tally.absorb(&tally),
                _ => self.words.forget_since(words_before),
            }
            class.cohesion = cohesion(class, &self.out.methods, &self.used_fields);
            class.tally = tally;
        }
    }
}
