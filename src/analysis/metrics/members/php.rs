//! PHP's declarations and expressions.

use super::construct::Construct::{
    *, {self},
};
use super::outline::{
    ClassKind, ClassOutline, Counter, FieldKind, List, MethodKind, MethodOutline, Name, Term,
    TermId, UNKNOWN, modifier,
};
use super::php_namespace::Namespace;
use super::scope::Binding;
use super::walk::{Leave, MAX_DEPTH, Walker};
use crate::code::lang::Node;

impl<'s> Walker<'s> {
    pub(super) fn enter_php(&mut self, node: Node<'s>, construct: Construct) {
        match construct {
            Package => self.namespace = Namespace::declared_by(node),
            Import => self.namespace.import(node),
            Class => self.php_class(node, node),
            ClassBody if self.construct(node.parent()) != Class => {
                self.php_class(node.parent(), node);
            }
            Method => self.php_function(node),
            Parameter | Fields if node.parent().field() == "parameters" => {
                let of_type = self.php_type(node.child("type"));
                self.bind_variable(node.child("name"), of_type);
            }
            Catch => {
                let of_type = self.php_type(node.child("type"));
                self.bind_variable(node.child("name"), of_type);
            }
            // As in Java, a caught type is no dependency.
            TypeName if node.parent().kind() != "type_list" => {
                self.depend_on_name(node.children().next())
            }
            Annotation => self.depend_on_name(node.children().next()),
            Binary if self.operator(node).kind() == "'instanceof" => {
                self.depend_on_name(node.child("right"));
            }
            CaseGroup | CaseRule if node.kind() != "default_statement" => {
                self.count(Counter::Branches);
            }
            FieldAccess | StaticFieldAccess => self.note_property_use(node),
            Call | StaticCall | FunctionCall | New | Assignment | Return | Throw => {
                self.on_leaving(node, Leave::Expression(node));
            }
            _ => {}
        }
    }

    pub(super) fn leave_php(&mut self, node: Node<'s>) {
        let (site, arguments) = (self.open.site, List::default());
        let term = match self.construct(node) {
            Call | StaticCall => {
                let Some(name) = self.written_name(node.child("name")) else { return };
                let receiver = Some(self.php_value(node.children().next(), 0));
                let name = self.lower_case(name);
                Term::Call { site, lambda: UNKNOWN, receiver, name, arguments }
            }
            FunctionCall => {
                let Some(written) = self.written_name(node.child("function")) else { return };
                let [name, global] = self.namespace.function_names(written);
                Term::FunctionCall { site, name: self.name(name), global: self.name(global) }
            }
            New => {
                let class = self.class_named(node.named_children().next());
                self.depend_on(class);
                Term::New { site, class, arguments }
            }
            Assignment => return self.php_assignment(node),
            _ => {
                let value = self.php_value(node.named_children().next(), 0);
                return self.depend_on(value);
            }
        };
        let term = self.term(term);
        self.node_terms.insert(node.index, term);
    }

    fn lower_case(&mut self, name: &'s str) -> Name {
        match name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => self.name(name.to_ascii_lowercase()),
            false => self.name(name),
        }
    }

    /// None if the name is computed.
    fn written_name(&self, node: Option<Node<'s>>) -> Option<&'s str> {
        node.filter(|&node| self.construct(node) == Identifier).map(Node::text)
    }

    fn class_named(&mut self, node: Option<Node<'s>>) -> TermId {
        let Some(written) = self.written_name(node) else { return UNKNOWN };
        let is = |keyword: &str| written.eq_ignore_ascii_case(keyword);
        match self.open.site.class {
            Some(class) if is("self") || is("static") => self.term(Term::Class(class)),
            Some(class) if is("parent") => self.term(Term::Parent(class)),
            _ if ["self", "static", "parent", "object", "never"].into_iter().any(is) => UNKNOWN,
            _ => {
                let path = self.name(self.namespace.full_name(written));
                self.plain_type(None, path)
            }
        }
    }

    fn depend_on_name(&mut self, name: Option<Node<'s>>) {
        let class = self.class_named(name);
        self.depend_on(class);
    }

    /// The first class that a declared type names.
    fn php_type(&mut self, written: Option<Node<'s>>) -> TermId {
        let mut parts = written.into_iter().flat_map(Node::subtree);
        let named = parts.find(|&part| self.construct(part) == TypeName);
        self.class_named(named.and_then(|named| named.children().next()))
    }

    fn php_modifiers(&self, node: Node<'s>) -> u32 {
        let written = node.children().filter(|&child| self.construct(child) == Modifier);
        written.fold(0, |bits, keyword| bits | modifier::bit(keyword.text()))
    }

    /// A member is public unless it says otherwise.
    fn member_modifiers(&self, node: Node<'s>) -> u32 {
        let written = self.php_modifiers(node);
        if written & modifier::VISIBILITY == 0 { written | modifier::PUBLIC } else { written }
    }

    /// `extent` is the declaration, or the body of an anonymous class.
    fn php_class(&mut self, node: Node<'s>, extent: Node<'s>) {
        let kind = match node.kind() {
            "class_declaration" => ClassKind::Class,
            "interface_declaration" => ClassKind::Interface,
            "trait_declaration" => ClassKind::Trait,
            "enum_declaration" => ClassKind::Enum,
            _ => ClassKind::Anonymous,
        };
        let members = || node.child("body").into_iter().flat_map(Node::children);
        let (mut parent, mut interfaces) = (None, Vec::new());
        for clause in node.children().chain(members()) {
            let is_parent = match clause.kind() {
                "base_clause" => kind != ClassKind::Interface,
                "class_interface_clause" | "use_declaration" => false,
                _ => continue,
            };
            for name in clause.named_children() {
                match self.class_named(Some(name)) {
                    UNKNOWN => {}
                    class if is_parent => parent = Some(class),
                    interface => interfaces.push(interface),
                }
            }
        }
        let text = node.child("name").map_or("", Node::text);
        let class = ClassOutline {
            name: self.name(text),
            key: self.name(self.namespace.own(text)),
            kind,
            is_local: kind == ClassKind::Anonymous,
            modifiers: self.php_modifiers(node),
            parent,
            interfaces: self.list(&interfaces),
            ..ClassOutline::default()
        };
        self.open_class(extent, &self.namespace.prefix.clone(), class);
        parent.into_iter().chain(interfaces).for_each(|supertype| self.depend_on(supertype));
        for member in members() {
            let promoted = member.child("parameters").into_iter().flat_map(Node::children);
            for declaration in promoted.chain([member]) {
                if self.construct(declaration) == Fields {
                    self.declare_properties(declaration);
                }
            }
        }
    }

    fn declare_properties(&mut self, node: Node<'s>) {
        let is_constant = node.kind() == "const_declaration";
        let implied = if is_constant { modifier::STATIC | modifier::FINAL } else { 0 };
        self.count_fields(self.member_modifiers(node) | implied);
        let of_type = self.php_type(node.child("type"));
        let elements = node.children().filter(|child| child.kind().ends_with("_element"));
        let elements =
            elements.map(|element| (element.children().next(), element.children().count() > 1));
        for (name, has_value) in elements.chain([(node.child("name"), false)]) {
            let Some(name) = name else { continue };
            self.add_field(property_name(name), FieldKind::Declared, of_type);
            self.count(Counter::Variables);
            self.open.tally[Counter::Assignments] += u32::from(has_value);
        }
    }

    fn php_function(&mut self, node: Node<'s>) {
        let class = self.open.site.class.filter(|_| self.construct(node.parent()) == ClassBody);
        let text = node.child("name").map_or("", Node::text);
        let arity = node.child("parameters").map_or(0, |list| list.named_children().count());
        let is_constructor = class.is_some() && text.eq_ignore_ascii_case("__construct");
        let method = MethodOutline {
            name: self.name(text),
            key: if class.is_some() {
                self.lower_case(text)
            } else {
                self.name(self.namespace.own(text))
            },
            kind: if is_constructor { MethodKind::Constructor } else { MethodKind::Method },
            class,
            modifiers: if class.is_some() { self.member_modifiers(node) } else { 0 },
            parameters: self.list(&vec![UNKNOWN; arity]),
            returns: self.php_type(node.child("return_type")),
            ..MethodOutline::default()
        };
        self.open_method(node, node.child("body"), method);
    }

    /// A variable lasts to the end of its function, and no other function sees it.
    fn variable(&mut self, name: Node) -> Option<TermId> {
        let bound = self.values.get(name.text(), self.position)?;
        (bound.site == self.open.site).then_some(bound.term)
    }

    fn bind_variable(&mut self, name: Option<Node<'s>>, term: TermId) {
        if let Some(name) = name {
            let (site, until) = (self.open.site, self.open.until.unwrap_or(u32::MAX));
            self.values.bind(name.text(), Binding { term, site, is_field: false, until });
        }
    }

    fn php_assignment(&mut self, node: Node<'s>) {
        let Some(target) = node.child("left") else { return };
        if self.construct(target) == Variable {
            let known = self.variable(target);
            self.open.tally[Counter::Variables] += u32::from(known.is_none());
            let value = self.php_value(node.child("right"), 0);
            if value != UNKNOWN || known.is_none() {
                self.bind_variable(Some(target), value);
            }
        } else if let Some(field) = self.own_property(target).and_then(|name| self.own_field(name))
            && let Some(class) = self.open.site.class
        {
            // A property without a type takes that of the first object assigned to it.
            let value = self.php_value(node.child("right"), 0);
            let value =
                if let Term::New { class, .. } = self.out.term(value) { class } else { value };
            let is_type = matches!(self.out.term(value), Term::Type { .. } | Term::Class(_));
            let field = &mut self.out.classes[class as usize].fields[field as usize];
            if is_type && field.of_type == UNKNOWN {
                field.of_type = value;
            }
        }
    }

    /// The name in `$this->name`, `self::$name` or `static::NAME`.
    fn own_property(&self, access: Node<'s>) -> Option<&'s str> {
        let (owner, name) = (access.children().next()?.text(), access.children().last()?);
        let is_own = match self.construct(access) {
            FieldAccess => owner == "$this" && self.construct(name) == Identifier,
            StaticFieldAccess => {
                ["self", "static"].iter().any(|own| own.eq_ignore_ascii_case(owner))
            }
            _ => false,
        };
        is_own.then(|| property_name(name))
    }

    fn note_property_use(&mut self, access: Node<'s>) {
        if let Some(name) = self.own_property(access) {
            self.use_field(name);
        } else if access.children().last().is_some_and(|name| name.text() == "class") {
            self.depend_on_name(access.children().next());
        }
    }

    fn php_value(&mut self, node: Option<Node<'s>>, depth: u32) -> TermId {
        let Some(node) = node.filter(|_| depth < MAX_DEPTH) else { return UNKNOWN };
        match (self.construct(node), self.open.site.class) {
            (Variable, Some(class)) if node.text() == "$this" => self.term(Term::Class(class)),
            (Variable, _) => self.variable(node).unwrap_or(UNKNOWN),
            (Parenthesized, _) => self.php_value(node.named_children().next(), depth + 1),
            // Elsewhere a bare name is a constant.
            (Identifier, _) if node.field() == "scope" => self.class_named(Some(node)),
            (FieldAccess | StaticFieldAccess, _) => {
                let object = self.php_value(node.children().next(), depth + 1);
                let Some(name) = node.child("name").filter(|_| object != UNKNOWN) else {
                    return UNKNOWN;
                };
                let name = self.name(property_name(name));
                self.term(Term::Field { object, name })
            }
            _ => self.node_terms.get(&node.index).copied().unwrap_or(UNKNOWN),
        }
    }
}

fn property_name(node: Node<'_>) -> &str {
    node.text().trim_start_matches(['&', '$'])
}
