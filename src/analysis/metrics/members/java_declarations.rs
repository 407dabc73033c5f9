//! Java's imports, classes, fields and methods.

use super::construct::Construct::{
    *, {self},
};
use super::java::dotted;
use super::outline::{
    ClassKind, ClassOutline, FieldKind, List, MethodKind, MethodOutline, Term, TermId, modifier,
};
use super::scope::Binding;
use super::walk::Walker;
use crate::code::lang::Node;

impl<'s> Walker<'s> {
    pub(super) fn import(&mut self, node: Node<'s>) {
        let Some(path) = node.named_children().next() else { return };
        let is_static = node.children().any(|child| child.kind() == "'static");
        let (from, name) = match node.named_children().nth(1) {
            Some(_asterisk) => (Some(path), None),
            None => (path.child("scope"), path.child("name")),
        };
        let Some(from) = from.map(|from| self.name(dotted(from))) else { return };
        let name = name.map(|name| self.name(name.text()));
        self.out.imports.push(super::outline::Import { from, name, is_static });
    }

    fn modifiers(&self, declaration: Node<'s>) -> u32 {
        let written = self.child_of(declaration, Modifier).into_iter().flat_map(Node::children);
        written.fold(0, |bits, keyword| bits | modifier::bit(keyword.text()))
    }

    pub(super) fn named_class(&mut self, node: Node<'s>) {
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

    pub(super) fn anonymous_class(&mut self, body: Node<'s>) {
        let parent = match (self.construct(body.parent()), self.open.site.class) {
            (EnumConstant, Some(outer)) => self.term(Term::Class(outer)),
            _ => self.java_type(body.parent().child("type")),
        };
        let (name, kind) = (self.name(""), ClassKind::Anonymous);
        let (key, parent) = (name, Some(parent));
        let class = ClassOutline { name, key, kind, parent, is_local: true, ..Default::default() };
        let class = self.open_class(body, "", class);
        let itself = self.term(Term::Class(class));
        self.node_terms.insert(body.index, itself);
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
    pub(super) fn count_enum_doc(&mut self, member: Node<'s>, construct: Construct) {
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
            let variable = self.term(Term::Unknown);
            self.types.bind(text, self.binding(variable, declaration));
            variables.push(variable);
        }
        for (parameter, &variable) in written.named_children().zip(&variables) {
            let name = self.name(self.child_of(parameter, TypeName).map_or("", Node::text));
            let clause = parameter.children().find(|child| child.kind() == "type_bound");
            let bound = self.java_type(clause.and_then(|clause| clause.named_children().next()));
            self.out.terms[variable as usize] = Term::TypeVariable { name, bound };
        }
        self.list(&variables)
    }

    pub(super) fn method(&mut self, node: Node<'s>) {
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

    pub(super) fn initializer(&mut self, node: Node<'s>, modifiers: u32) {
        self.count_enum_doc(node, StaticInitializer);
        self.declarations.initializers += 1;
        let (name, kind) =
            (self.name("(initializer)"), MethodKind::Initializer(self.declarations.initializers));
        let (key, class) = (name, self.open.site.class);
        let method = MethodOutline { name, key, kind, class, modifiers, ..Default::default() };
        let body =
            if self.construct(node) == Block { Some(node) } else { self.child_of(node, Block) };
        self.open_method(node, body, method);
    }

    /// The name and the type.
    pub(super) fn parameter(&mut self, node: Node<'s>) -> (Option<Node<'s>>, TermId) {
        let written = self.java_type(node.child("type"));
        match self.child_of(node, Declarator) {
            Some(spread) => (spread.child("name"), self.term(Term::Array(written))),
            None => (node.child("name"), self.with_dimensions(written, node)),
        }
    }
}
