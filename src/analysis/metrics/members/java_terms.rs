//! Java's types and expressions, reduced to terms.

use std::borrow::Cow;

use super::construct::Construct::{
    *, {self},
};
use super::java::dotted;
use super::outline::{Counter, List, Target, Term, TermId, UNKNOWN, Variance};
use super::walk::{Leave, MAX_DEPTH, Walker};
use crate::code::lang::Node;

impl<'s> Walker<'s> {
    pub(super) fn java_type(&mut self, written: Option<Node<'s>>) -> TermId {
        self.type_at(written, 0)
    }

    fn type_at(&mut self, written: Option<Node<'s>>, depth: u32) -> TermId {
        let Some(node) = written.filter(|_| depth < MAX_DEPTH) else { return UNKNOWN };
        match self.construct(node) {
            TypeName | Identifier => self.named_type(node.text().into(), List::default()),
            ScopedType => self.named_type(dotted(node), List::default()),
            AnnotatedType => self.type_at(node.children().last(), depth + 1),
            ArrayType => {
                let element = self.type_at(node.child("element"), depth + 1);
                self.with_dimensions(element, node)
            }
            GenericType => {
                if let Some(&made) = self.node_terms.get(&node.index) {
                    return made;
                }
                let written = node.children().last().into_iter().flat_map(Node::named_children);
                let arguments: Vec<_> = written.map(|a| self.type_at(Some(a), depth + 1)).collect();
                let arguments = self.list(&arguments);
                let path = node.children().next().map(dotted).unwrap_or_default();
                let generic = self.named_type(path, arguments);
                self.node_terms.insert(node.index, generic);
                generic
            }
            Wildcard => {
                let variance =
                    match node.children().find(|c| matches!(c.text(), "extends" | "super")) {
                        Some(keyword) if keyword.text() == "super" => Variance::Super,
                        Some(_) => Variance::Extends,
                        None => Variance::Any,
                    };
                let bound = self.type_at(node.children().last(), depth + 1);
                self.term(Term::Wildcard(variance, bound))
            }
            _ => UNKNOWN,
        }
    }

    pub(super) fn named_type(&mut self, path: Cow<'s, str>, arguments: List) -> TermId {
        if let Some(bound) = self.types.get(&path, self.position) {
            return bound.term;
        }
        let (scope, path) = (self.open.site.class, self.name(path));
        match arguments.len {
            0 => self.plain_type(scope, path),
            _ => self.term(Term::Type { scope, path, arguments }),
        }
    }

    /// Adds the `[]` that a node holds to a type.
    pub(super) fn with_dimensions(&mut self, element: TermId, node: Node) -> TermId {
        let written = node.children().filter(|&child| self.construct(child) == Dimensions);
        let brackets = written.flat_map(Node::children).filter(|child| child.kind() == "'[");
        let count = brackets.take(MAX_DEPTH as usize).count();
        (0..count).fold(element, |inner, _| self.term(Term::Array(inner)))
    }

    fn built_in(&mut self, name: &'static str) -> TermId {
        let name = self.name(name);
        self.plain_type(None, name)
    }

    /// The walk must have passed the node, and still be in its scope.
    pub(super) fn expression(&mut self, node: Option<Node<'s>>) -> TermId {
        self.expression_at(node, 0)
    }

    fn expression_at(&mut self, node: Option<Node<'s>>, depth: u32) -> TermId {
        let Some(node) = node.filter(|_| depth < MAX_DEPTH) else { return UNKNOWN };
        let (class, depth) = (self.open.site.class, depth + 1);
        let term = match self.construct(node) {
            Call | New | Lambda => {
                return self.node_terms.get(&node.index).copied().unwrap_or(UNKNOWN);
            }
            Identifier => match self.values.get(node.text(), self.position) {
                Some(bound) => return bound.term,
                None => return self.free_name(node.text()),
            },
            Text => return self.built_in("java.lang.String"),
            Character => return self.built_in("char"),
            Boolean | InstanceOf => return self.built_in("boolean"),
            Integer if node.text().ends_with(['l', 'L']) => return self.built_in("long"),
            Integer => return self.built_in("int"),
            Float if node.text().ends_with(['f', 'F']) => return self.built_in("float"),
            Float => return self.built_in("double"),
            Null => Term::Null,
            This => class.map_or(Term::Unknown, Term::Class),
            Super => class.map_or(Term::Unknown, Term::Parent),
            Parenthesized | Assignment => {
                return self.expression_at(node.named_children().next(), depth);
            }
            Cast => return self.java_type(node.child("type")),
            NewArray => {
                let element = self.java_type(node.child("type"));
                return self.with_dimensions(element, node);
            }
            ClassLiteral => Term::ClassLiteral(self.java_type(node.children().next())),
            Index => Term::Element(self.expression_at(node.child("array"), depth)),
            FieldAccess => return self.field_access(node, depth),
            Unary => return self.unary(node, depth),
            Binary => return self.binary(node, depth),
            Ternary => Term::Either(
                self.expression_at(node.child("consequence"), depth),
                self.expression_at(node.child("alternative"), depth),
            ),
            MethodReference => Term::MethodReference {
                receiver: self.expression_at(node.children().next(), depth),
                name: self.name(node.children().last().map_or("", Node::text)),
            },
            _ => return self.java_type(Some(node)),
        };
        self.term(term)
    }

    fn field_access(&mut self, node: Node<'s>, depth: u32) -> TermId {
        let (object, Some(field)) = (node.child("object"), node.child("field")) else {
            return UNKNOWN;
        };
        if self.construct(field) == This {
            let is_named = |&class: &u32| {
                let name = self.out.name(self.out.classes[class as usize].name);
                object.is_some_and(|object| object.text().rsplit('.').next() == Some(name))
            };
            let outer = |&class: &u32| self.out.classes[class as usize].outer;
            let class = std::iter::successors(self.open.site.class, outer).find(is_named);
            return self.term(class.map_or(Term::Unknown, Term::Class));
        }
        let (object, name) = (self.expression_at(object, depth), self.name(field.text()));
        self.term(Term::Field { object, name })
    }

    fn unary(&mut self, node: Node<'s>, depth: u32) -> TermId {
        if self.child_of(node, Not).is_some() {
            return self.built_in("boolean");
        }
        let operand = self.expression_at(node.named_children().next(), depth);
        match node.kind() {
            "update_expression" => operand,
            _ => self.term(Term::Arithmetic(operand, operand)),
        }
    }

    fn binary(&mut self, node: Node<'s>, depth: u32) -> TermId {
        let (left, right) = (node.children().next(), node.children().last());
        let operands = match self.construct(self.operator(node)) {
            Equality | Ordering | Logical => return self.built_in("boolean"),
            Plus if [left, right].iter().flatten().any(|&side| self.construct(side) == Text) => {
                return self.built_in("java.lang.String");
            }
            Shift => [self.expression_at(left, depth); 2],
            _ => [left, right].map(|side| self.expression_at(side, depth)),
        };
        self.term(Term::Arithmetic(operands[0], operands[1]))
    }

    /// Makes the term of a call, and tells the lambdas among its arguments about it.
    fn invocation(&mut self, node: Node<'s>, make: impl FnOnce(List) -> Term) -> TermId {
        let written = node.child("arguments").into_iter().flat_map(Node::named_children);
        let arguments: Vec<_> = written.map(|argument| self.expression(Some(argument))).collect();
        let list = self.list(&arguments);
        let call = self.term(make(list));
        for (position, argument) in (0..).zip(arguments) {
            if let Term::Lambda { target, .. } = &mut self.out.terms[argument as usize] {
                *target = Target::Argument { call, position };
            }
        }
        self.node_terms.insert(node.index, call);
        call
    }

    pub(super) fn java_call(&mut self, node: Node<'s>) {
        let receiver = node.child("object").map(|object| self.expression(Some(object)));
        let name = self.name(node.child("name").map_or("", Node::text));
        let (site, lambda) = (self.open.site, self.lambda);
        self.invocation(node, |arguments| Term::Call { site, lambda, receiver, name, arguments });
    }

    pub(super) fn java_new(&mut self, node: Node<'s>) {
        let written = self.java_type(node.child("type"));
        self.depend_on(written);
        let body = self.child_of(node, ClassBody).and_then(|body| self.node_terms.get(&body.index));
        let (site, class) = (self.open.site, body.copied().unwrap_or(written));
        self.invocation(node, |arguments| Term::New { site, class, arguments });
    }

    pub(super) fn lambda(&mut self, node: Node<'s>) {
        let lambda = self.term(Term::Unknown);
        let parameters: Vec<_> = match node.child("parameters") {
            Some(single) if single.is_leaf() => vec![single],
            several => several.into_iter().flat_map(Node::named_children).collect(),
        };
        for (position, &parameter) in (0..).zip(&parameters) {
            if self.construct(parameter) == Parameter {
                self.bind_parameter(parameter, node);
            } else {
                self.count(Counter::Variables);
                let inferred = self.term(Term::LambdaParameter { lambda, position });
                self.bind_value(Some(parameter), inferred, node);
            }
        }
        let parent = node.parent();
        let target = Target::Typed(match self.construct(parent) {
            Cast => self.java_type(parent.child("type")),
            Assignment => self.expression(parent.child("left")),
            _ => UNKNOWN,
        });
        let arity = parameters.len() as u32;
        let outer = std::mem::replace(&mut self.lambda, lambda);
        self.out.terms[lambda as usize] = Term::Lambda { outer, arity, result: None, target };
        self.node_terms.insert(node.index, lambda);
        self.on_leaving(node, Leave::Expression(node));
    }

    pub(super) fn leave_lambda(&mut self, node: Node<'s>) {
        if let Some(body) = node.child("body").filter(|&body| self.construct(body) != Block) {
            let value = self.expression(Some(body));
            self.set_result(node, value);
        }
        if let Term::Lambda { outer, .. } = self.out.term(self.lambda) {
            self.lambda = outer;
        }
    }

    /// Keeps the first value that is not `null`.
    fn set_result(&mut self, lambda: Node, value: TermId) {
        let is_null = matches!(self.out.term(value), Term::Null);
        let lambda = self.node_terms[&lambda.index] as usize;
        if let Term::Lambda { result: result @ (None | Some(UNKNOWN)), .. } =
            &mut self.out.terms[lambda]
        {
            *result = Some(if is_null { UNKNOWN } else { value });
        }
    }

    /// Gives a returned value to the lambda that returns it, or its type to a returned lambda.
    pub(super) fn note_result(&mut self, statement: Node<'s>, value: TermId) {
        let returned = statement.named_children().next();
        if self.construct(statement) != Return || returned.is_none() {
            return;
        }
        match (self.enclosing(statement, &[Lambda, Method]), self.open.site.method) {
            (Some(lambda), _) if self.construct(lambda) == Lambda => self.set_result(lambda, value),
            (_, Some(method)) => {
                self.set_lambda_type(returned, self.out.methods[method as usize].returns)
            }
            _ => {}
        }
    }

    /// If the value is a lambda, gives it the type that it is assigned to.
    pub(super) fn set_lambda_type(&mut self, value: Option<Node>, of_type: TermId) {
        let lambda = value.filter(|&value| self.construct(value) == Lambda);
        if let Some(lambda) = lambda.map(|lambda| self.node_terms[&lambda.index])
            && let Term::Lambda { target, .. } = &mut self.out.terms[lambda as usize]
        {
            *target = Target::Typed(of_type);
        }
    }

    /// The nearest node of one of these kinds around a node.
    pub(super) fn enclosing(&self, node: Node<'s>, wanted: &[Construct]) -> Option<Node<'s>> {
        let around = std::iter::successors(Some(node.parent()), |node| Some(node.parent()));
        around.take(MAX_DEPTH as usize).find(|&node| wanted.contains(&self.construct(node)))
    }
}
