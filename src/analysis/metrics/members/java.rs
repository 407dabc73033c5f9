//! What each of Java's constructs does in the pass: variables, and dependencies on types.

use super::construct::Construct::{
    *, {self},
};
use super::outline::{Counter, List, Term, TermId, UNKNOWN, modifier};
use super::walk::{Leave, Walker};
use crate::code::lang::{Node, clip};

impl<'s> Walker<'s> {
    pub(super) fn enter_java(&mut self, node: Node<'s>, construct: Construct) {
        let parent = node.parent();
        match construct {
            Identifier => self.note_field_use(node),
            Package => {
                let name = node.named_children().last().map(dotted).unwrap_or_default();
                self.out.package = clip(&name).into();
            }
            Import => self.import(node),
            Class => self.named_class(node),
            ClassBody if self.construct(parent) != Class => self.anonymous_class(node),
            Method => self.method(node),
            StaticInitializer => self.initializer(node, modifier::STATIC),
            Block if matches!(self.construct(parent), ClassBody | BareBody) => {
                self.initializer(node, 0);
            }
            EnumConstant | Fields => {
                self.count_enum_doc(node, construct);
                self.read_doc();
            }
            Locals if node.field() != "init" => self.on_leaving(node, Leave::Expression(node)),
            Declarator | Resource if self.construct(parent) != Parameter => {
                self.open.tally[Counter::Variables] += u32::from(node.child("name").is_some());
                self.open.tally[Counter::Assignments] += u32::from(node.child("value").is_some());
                self.on_leaving(node, Leave::Expression(node));
            }
            Catch => self.catch_variable(node),
            ForEach => self.loop_variable(node),
            Pattern => {
                let mut parts = node.named_children().filter(|&p| self.construct(p) != Modifier);
                if let (Some(of_type), Some(name)) = (parts.next(), parts.next()) {
                    self.pattern_variable(of_type, name);
                }
            }
            Annotation => {
                let name = node.child("name").map(dotted).unwrap_or_default();
                let annotation = self.named_type(name, List::default());
                self.depend_on(annotation);
            }
            GenericType => self.depend_on_generic(node),
            Cast | NewArray | ClassLiteral => {
                let written = node.child("type").or_else(|| node.children().next());
                let written = self.java_type(written);
                let written =
                    if construct == NewArray { self.term(Term::Array(written)) } else { written };
                self.depend_on(written);
            }
            Lambda => self.lambda(node),
            Call | New | Return | Throw | InstanceOf => {
                self.on_leaving(node, Leave::Expression(node));
            }
            _ => {}
        }
    }

    pub(super) fn leave_java(&mut self, node: Node<'s>) {
        match self.construct(node) {
            Call => self.java_call(node),
            New => self.java_new(node),
            Lambda => self.leave_lambda(node),
            Declarator | Resource => self.local_variable(node),
            Locals => {
                let value = node.child("declarator").and_then(|first| first.child("value"));
                let declared = self.declared_type(node, value);
                self.depend_on(declared);
            }
            ForEach => {
                let items = self.expression(node.child("value"));
                self.out.terms[self.node_terms[&node.index] as usize] = Term::Element(items);
            }
            Return | Throw => {
                let value = self.expression(node.named_children().next());
                self.depend_on(value);
                self.note_result(node, value);
            }
            InstanceOf => {
                let tested = self.expression(node.child("left"));
                self.depend_on(tested);
                let wanted = self.java_type(node.child("right"));
                self.depend_on(wanted);
                if let (Some(of_type), Some(name)) = (node.child("right"), node.child("name")) {
                    self.pattern_variable(of_type, name);
                }
            }
            _ => {}
        }
    }

    pub(super) fn bind_parameter(&mut self, node: Node<'s>, scope: Node) -> TermId {
        let (name, of_type) = self.parameter(node);
        self.bind_value(name, of_type, scope);
        of_type
    }

    pub(super) fn bind_value(&mut self, name: Option<Node<'s>>, term: TermId, scope: Node) {
        if let Some(name) = name {
            self.values.bind(name.text(), self.binding(term, scope));
        }
    }

    fn declared_type(&mut self, declaration: Node<'s>, value: Option<Node<'s>>) -> TermId {
        match written_type(declaration) {
            Some(written) => self.java_type(Some(written)),
            None => self.expression(value),
        }
    }

    fn local_variable(&mut self, node: Node<'s>) {
        let declaration = if self.construct(node) == Resource { node } else { node.parent() };
        let value = node.child("value");
        let of_type = self.declared_type(declaration, value);
        self.set_lambda_type(value, of_type);
        if self.construct(declaration) == Fields {
            return;
        }
        let mut scope = declaration.parent();
        if matches!(self.construct(scope), CaseGroup | Resources) {
            scope = scope.parent();
        }
        let of_type = self.with_dimensions(of_type, node);
        self.bind_value(node.child("name"), of_type, scope);
    }

    fn loop_variable(&mut self, node: Node<'s>) {
        if written_type(node).is_some() {
            self.bind_parameter(node, node);
            return;
        }
        // Filled in on leaving, when the term of what it runs over has been made.
        let item = self.term(Term::Unknown);
        self.node_terms.insert(node.index, item);
        self.bind_value(node.child("name"), item, node);
        self.on_leaving(node, Leave::Expression(node));
    }

    fn catch_variable(&mut self, node: Node<'s>) {
        let Some(parameter) = node.named_children().next() else { return };
        let written = parameter.children().find(|child| child.kind() == "catch_type");
        let mut caught = UNKNOWN;
        for alternative in written.into_iter().flat_map(Node::named_children) {
            let next = self.java_type(Some(alternative));
            caught = if caught == UNKNOWN { next } else { self.term(Term::Either(caught, next)) };
        }
        self.bind_value(parameter.child("name"), caught, node);
    }

    /// Its scope depends on the flow of control; the block around it is near enough.
    fn pattern_variable(&mut self, of_type: Node<'s>, name: Node<'s>) {
        let of_type = self.java_type(Some(of_type));
        let scope = self.enclosing(name, &[Block, CaseRule, CaseGroup, Fields]);
        self.bind_value(Some(name), of_type, scope.unwrap_or(name));
    }

    fn depend_on_generic(&mut self, node: Node<'s>) {
        let generic = self.java_type(Some(node));
        self.depend_on(generic);
        if let Term::Type { arguments, .. } = self.out.term(generic) {
            (0..arguments.len as usize).for_each(|at| self.depend_on(self.out.list(arguments)[at]));
        }
    }

    fn note_field_use(&mut self, name: Node<'s>) {
        if self.open.site.method.is_none() {
            return;
        }
        let parent = name.parent();
        let is_field = match name.field() {
            "name" | "key" | "scope" | "parameters" => false,
            "field" => parent.children().next().is_some_and(|of| self.construct(of) == This),
            _ => {
                self.values.get(name.text(), self.position).is_some_and(|bound| bound.is_field)
                    && !matches!(parent.kind(), "break_statement" | "continue_statement")
                    && self.construct(parent) != Labeled
                    && (self.construct(parent) != MethodReference || name.start() == parent.start())
            }
        };
        if is_field {
            self.use_field(name.text());
        }
    }
}

/// None for `var`.
fn written_type(declaration: Node) -> Option<Node> {
    declaration.child("type").filter(|written| written.text() != "var")
}

/// A qualified name without the spaces, comments, annotations or type arguments within it.
pub(super) fn dotted(node: Node<'_>) -> std::borrow::Cow<'_, str> {
    let text = node.text();
    if !text.bytes().any(|byte| byte <= b' ' || matches!(byte, b'/' | b'@' | b'<')) {
        return text.into();
    }
    let mut parts = Vec::new();
    let mut rest = Some(node);
    while let Some(scoped) = rest {
        let last = scoped.children().last().unwrap_or(scoped);
        parts.extend(last.is_leaf().then(|| last.text()));
        rest = scoped.children().next();
    }
    parts.reverse();
    parts.join(".").into()
}
