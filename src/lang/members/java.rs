//! Java's declarations, and the places where its code depends on a type.

use super::construct::Construct::{self, *};
use super::outline::{
    ClassKind, ClassOutline, Counter, FieldKind, Import as Imported, List, MethodKind,
    MethodOutline, Term, TermId, UNKNOWN, modifier,
};
use super::walk::{Binding, Leave, Walker};
use crate::lang::syntax::Node;

impl<'s> Walker<'s> {
    pub(super) fn enter_java(&mut self, node: Node<'s>, construct: Construct) {
        let parent = node.parent();
        match construct {
            Identifier => self.note_field_use(node),
            Package => {
                self.out.package =
                    node.named_children().last().map(dotted).unwrap_or_default().into();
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
                let declared = match node.child("type").filter(|written| written.text() != "var") {
                    Some(written) => self.java_type(Some(written)),
                    None => {
                        self.expression(node.child("declarator").and_then(|d| d.child("value")))
                    }
                };
                self.depend_on(declared);
            }
            ForEach => {
                let items = self.expression(node.child("value"));
                self.out.terms[self.made[&node.index] as usize] = Term::Element(items);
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

    fn import(&mut self, node: Node<'s>) {
        let Some(path) = node.named_children().next() else { return };
        let is_static = node.children().any(|child| child.kind() == "'static");
        let (from, name) = match node.named_children().nth(1) {
            Some(_asterisk) => (Some(path), None),
            None => (path.child("scope"), path.child("name")),
        };
        let Some(from) = from.map(|from| self.name(dotted(from))) else { return };
        let name = name.map(|name| self.name(name.text()));
        self.out.imports.push(Imported { from, name, is_static });
    }

    fn modifiers(&self, declaration: Node<'s>) -> u32 {
        let written = self.child_of(declaration, Modifier).into_iter().flat_map(Node::children);
        written.fold(0, |bits, keyword| bits | modifier::bit(keyword.text()))
    }

    fn named_class(&mut self, node: Node<'s>) {
        let kind = match node.kind() {
            "interface_declaration" => ClassKind::Interface,
            "enum_declaration" => ClassKind::Enum,
            "record_declaration" => ClassKind::Record,
            "annotation_type_declaration" => ClassKind::Annotation,
            _ => ClassKind::Class,
        };
        let text = node.child("name").map_or("", Node::text);
        let is_member = matches!(self.construct(node.parent()), ClassBody | BareBody);
        let is_local = !is_member && self.open.site.class.is_some();
        let itself = self.term(Term::Class(self.out.classes.len() as u32));
        if is_local {
            self.types.bind(text, self.binding(itself, node.parent()));
        }
        // The header is read in the scope around the class, where its members are not visible.
        let type_variables = self.type_variables(node);
        let parent = node.child("superclass").and_then(|clause| clause.named_children().last());
        let parent = parent.map(|parent| self.java_type(Some(parent)));
        let clause = node.children().find(|child| child.kind().ends_with("_interfaces"));
        let written =
            clause.into_iter().flat_map(Node::named_children).flat_map(Node::named_children);
        let interfaces: Vec<_> = written.map(|written| self.java_type(Some(written))).collect();
        let counts_supertypes = matches!(kind, ClassKind::Class | ClassKind::Interface);
        let supertypes = parent.iter().chain(&interfaces).filter(|_| counts_supertypes);

        let name = self.name(text);
        let class = ClassOutline {
            name,
            key: name,
            kind,
            is_local,
            modifiers: self.modifiers(node),
            type_variables,
            parent,
            interfaces: self.list(&interfaces),
            ..ClassOutline::default()
        };
        // CK couples the class around it to them too.
        supertypes.clone().for_each(|&supertype| self.depend_on(supertype));
        let package = &self.out.package;
        let prefix = if package.is_empty() { String::new() } else { format!("{package}.") };
        self.open_class(node, &prefix, class);
        supertypes.for_each(|&supertype| self.depend_on(supertype));
        self.printed_lines += u32::from(matches!(kind, ClassKind::Enum | ClassKind::Annotation));

        for component in node.child("parameters").into_iter().flat_map(Node::named_children) {
            let (name, of_type) = self.parameter(component);
            self.declare_field(name, FieldKind::Accessed, of_type, node);
        }
        if let Some(body) = node.child("body") {
            self.declare_fields(body, itself);
        }
    }

    fn anonymous_class(&mut self, body: Node<'s>) {
        let parent = match (self.construct(body.parent()), self.open.site.class) {
            (EnumConstant, Some(outer)) => self.term(Term::Class(outer)),
            _ => self.java_type(body.parent().child("type")),
        };
        let (name, kind) = (self.name(""), ClassKind::Anonymous);
        let (key, parent) = (name, Some(parent));
        let class = ClassOutline { name, key, kind, parent, is_local: true, ..Default::default() };
        let class = self.open_class(body, "", class);
        let itself = self.term(Term::Class(class));
        self.made.insert(body.index, itself);
        self.declare_fields(body, itself);
    }

    /// Fields are in scope in the whole body, also before they are declared.
    fn declare_fields(&mut self, body: Node<'s>, class: TermId) {
        let after_constants = self.child_of(body, BareBody).into_iter().flat_map(Node::children);
        for member in body.children().chain(after_constants) {
            match self.construct(member) {
                EnumConstant => {
                    self.declare_field(member.child("name"), FieldKind::EnumConstant, class, body);
                }
                Fields => {
                    let written = self.java_type(member.child("type"));
                    self.depend_on(written);
                    self.count_fields(self.modifiers(member));
                    for declarator in member.children().filter(|c| c.field() == "declarator") {
                        let of_type = self.with_dimensions(written, declarator);
                        let name = declarator.child("name");
                        self.declare_field(name, FieldKind::Declared, of_type, body);
                    }
                }
                AnnotationElement => {
                    let of_type = self.java_type(member.child("type"));
                    self.declare_field(member.child("name"), FieldKind::Accessed, of_type, body);
                }
                _ => {}
            }
        }
    }

    fn declare_field(&mut self, name: Option<Node<'s>>, kind: FieldKind, of: TermId, body: Node) {
        let Some(name) = name.map(Node::text) else { return };
        self.add_field(name, kind, of);
        self.values.bind(name, Binding { is_field: true, ..self.binding(of, body) });
    }

    /// Eclipse prints an enum's constants and its next member on one line, which a comment breaks.
    fn count_enum_doc(&mut self, member: Node<'s>, construct: Construct) {
        let is_first = || {
            let parent = member.parent();
            parent.kind() == "enum_body_declarations"
                && parent.named_children().next().is_some_and(|first| first.index == member.index)
        };
        if self.doc.is_some() && (construct == EnumConstant || is_first()) {
            self.printed_lines += 1;
        }
    }

    fn type_variables(&mut self, declaration: Node<'s>) -> List {
        let Some(written) = declaration.child("type_parameters") else { return List::default() };
        // All are bound first, since a bound may name any of them.
        let mut variables = Vec::new();
        for parameter in written.named_children() {
            let text = self.child_of(parameter, TypeName).map_or("", Node::text);
            variables.push(self.term(Term::Unknown));
            self.types.bind(text, self.binding(variables[variables.len() - 1], declaration));
        }
        for (parameter, &variable) in written.named_children().zip(&variables) {
            let name = self.name(self.child_of(parameter, TypeName).map_or("", Node::text));
            let clause = parameter.children().find(|child| child.kind() == "type_bound");
            let bound = self.java_type(clause.and_then(|clause| clause.named_children().next()));
            self.out.terms[variable as usize] = Term::TypeVariable { name, bound };
        }
        self.list(&variables)
    }

    fn method(&mut self, node: Node<'s>) {
        self.count_enum_doc(node, Method);
        let type_variables = self.type_variables(node);
        let is_compact = node.kind() == "compact_constructor_declaration";
        let header = if is_compact { node.parent().parent() } else { node };
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        for parameter in header.child("parameters").into_iter().flat_map(Node::children) {
            if self.construct(parameter) == Parameter {
                parameters.push(self.bind_parameter(parameter, node));
                is_variadic = parameter.kind() == "spread_parameter";
            }
        }
        let written = node.child("type");
        let returns = self.java_type(written);
        let name = self.name(node.child("name").map_or("", Node::text));
        let method = MethodOutline {
            name,
            key: name,
            kind: if written.is_some() { MethodKind::Method } else { MethodKind::Constructor },
            class: self.open.site.class,
            modifiers: self.modifiers(node),
            type_variables,
            parameters: self.list(&parameters),
            is_variadic,
            returns: self.with_dimensions(returns, node),
            ..MethodOutline::default()
        };
        parameters.push(method.returns);
        self.open_method(node, node.child("body"), method);
        parameters.into_iter().for_each(|used| self.depend_on(used));
    }

    fn initializer(&mut self, node: Node<'s>, modifiers: u32) {
        self.count_enum_doc(node, StaticInitializer);
        self.initializers += 1;
        let (name, kind) = (self.name("(initializer)"), MethodKind::Initializer(self.initializers));
        let (key, class) = (name, self.open.site.class);
        let method = MethodOutline { name, key, kind, class, modifiers, ..Default::default() };
        let body = if modifiers == 0 { Some(node) } else { self.child_of(node, Block) };
        self.open_method(node, body, method);
    }

    /// The name and the type.
    fn parameter(&mut self, node: Node<'s>) -> (Option<Node<'s>>, TermId) {
        let written = self.java_type(node.child("type"));
        match self.child_of(node, Declarator) {
            Some(spread) => (spread.child("name"), self.term(Term::Array(written))),
            None => (node.child("name"), self.with_dimensions(written, node)),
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

    fn local_variable(&mut self, node: Node<'s>) {
        let declaration = if self.construct(node) == Resource { node } else { node.parent() };
        let value = node.child("value");
        let of_type = match declaration.child("type").filter(|written| written.text() != "var") {
            Some(written) => self.java_type(Some(written)),
            None => self.expression(value),
        };
        self.aim_lambda(value, of_type);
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
        if node.child("type").is_some_and(|written| written.text() != "var") {
            self.bind_parameter(node, node);
            return;
        }
        // Filled in on leaving, when the term of what it runs over has been made.
        let item = self.term(Term::Unknown);
        self.made.insert(node.index, item);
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
