//! Python's rules for lowering.

use crate::code::lang::ir::{CONSTRUCTOR, Op, mark, segments};
use crate::code::lang::lower::rules::*;
use crate::code::lang::lower::{Lowerer, Rules};
use crate::code::lang::{Node, Role};

pub(super) const RULES: Rules = &[
    (nothing, "future_import_statement global_statement keyword_separator positional_separator"),
    (import, "import_statement import_from_statement"),
    (|it, node| it.field(node, "definition"), "decorated_definition"),
    (class, "class_definition"),
    (function, "function_definition lambda"),
    (decorator, "decorator"),
    (block, "block with_statement with_clause"),
    (statement, "expression_statement"),
    (inner, "parenthesized_expression await interpolation with_item type yield"),
    (conditions, "if_statement"),
    (matching, "match_statement"),
    (repeat, "while_statement"),
    (for_each, "for_statement"),
    (each, "for_in_clause"),
    (
        comprehension,
        "list_comprehension set_comprehension dictionary_comprehension generator_expression",
    ),
    (attempt, "try_statement"),
    (clause, "except_clause finally_clause else_clause"),
    (give_back, "return_statement"),
    (throw, "raise_statement"),
    (jump, "break_statement continue_statement"),
    (|it, node| it.builtin("assert", node, |it| inner(it, node)), "assert_statement"),
    (|it, node| it.builtin("exec", node, |it| inner(it, node)), "exec_statement"),
    (typed_assignment, "assignment"),
    (assignment, "augmented_assignment"),
    (|it, node| it.plain(Op::Assign, mark::SETS, node), "named_expression"),
    (alias, "as_pattern"),
    (name, "identifier"),
    (interpolated, "string"),
    (|it, node| it.plain(Op::Join, "", node), "concatenated_string"),
    (literal, "integer float true false none"),
    (attribute, "attribute"),
    (index, "subscript"),
    (|it, node| it.plain(Op::Other, ":", node), "slice"),
    (python_call, "call"),
    (keyed, "keyword_argument pair"),
    (list, "list tuple set dictionary expression_list pattern_list tuple_pattern list_pattern"),
    (spread, "list_splat dictionary_splat list_splat_pattern dictionary_splat_pattern"),
    (operator, "binary_operator boolean_operator"),
    (comparison, "comparison_operator"),
    (unary, "not_operator unary_operator"),
    (conditional, "conditional_expression"),
];

fn import<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let module = node.child("module_name").map(Node::text);
    if let Some(module) = module.filter(|_| child_of_kind(node, "wildcard_import").is_some()) {
        it.import(mark::EVERY_NAME, module, None, node);
    }
    for imported in in_field(node, "name") {
        let path = imported.child("name").unwrap_or(imported).text();
        match (module, imported.child("alias").map(Node::text)) {
            (Some(module), alias) => it.import(alias.unwrap_or(path), module, Some(path), imported),
            (None, Some(alias)) => it.import(alias, path, None, imported),
            (None, None) => {
                let package = segments(path).next().unwrap_or(path);
                it.import(package, package, None, imported);
            }
        }
    }
}

fn decorators<'s>(it: &mut Lowerer<'s>, definition: Node<'s>) {
    if definition.field() == "definition" {
        it.all(definition.parent().children().filter(|child| child.role() == Role::Annotation));
    }
}

fn decorator<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let Some(applied) = node.named_children().next() else { return };
    let callee = applied.child("function").unwrap_or(applied);
    it.term(Op::Annotation, callee.child("attribute").unwrap_or(callee).text(), node, |it| {
        it.lower(callee);
        it.arguments_of(applied);
    });
}

/// `Optional[int]` and `int | None` count as what they hold. In `Annotated[int, Query()]` the
/// call is an annotation of the parameter.
fn declared_type<'s>(it: &mut Lowerer<'s>, node: Option<Node<'s>>) {
    let Some(node) = node else { return };
    let (mut written, mut element) = (node.text(), None);
    while let Some((outer, rest)) = written.split_once('[') {
        if !matches!(outer.rsplit('.').next(), Some("Optional" | "Annotated" | "Union")) {
            (written, element) = (outer, rest.trim_end_matches(']').rsplit([',', ' ']).next());
            break;
        }
        written = rest.split([',', ']']).next().unwrap_or(rest);
    }
    for call in node.subtree().filter(|part| part.role() == Role::Call).take(1) {
        let callee = call.child("function").unwrap_or(call);
        it.term(Op::Annotation, callee.text(), call, |it| {
            it.lower(callee);
            it.arguments_of(call);
        });
    }
    let written = unquoted(written.split('|').next().unwrap_or(written).trim());
    it.term(Op::Type, written, node, |it| {
        element.into_iter().for_each(|element| it.leaf(Op::Type, element, node));
    });
}

fn class<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Class, name_of(node), node, |it| {
        decorators(it, node);
        for parent in node.child("superclasses").into_iter().flat_map(Node::named_children) {
            it.leaf(Op::Type, parent.child("value").unwrap_or(parent).text(), parent);
        }
        it.all(node.child("body").into_iter().flat_map(Node::named_children));
    });
}

fn function<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let name = if name_of(node) == "__init__" { CONSTRUCTOR } else { name_of(node) };
    let outer_receiver = it.receiver;
    it.term(Op::Function, name, node, |it| {
        decorators(it, node);
        let parameters = node.child("parameters").into_iter().flat_map(Node::named_children);
        for (place, declared) in parameters.enumerate() {
            match declared.text() {
                receiver @ ("self" | "cls") if place == 0 => it.receiver = receiver,
                "*" | "/" => {}
                _ => parameter(it, declared),
            }
        }
        declared_type(it, node.child("return_type"));
        it.body(node.child("body"), |body| body.kind() == "block");
    });
    it.receiver = outer_receiver;
}

fn parameter<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let stars = ["**", "*"].into_iter().find(|stars| node.text().starts_with(stars));
    let takes = stars.map_or("", |stars| if stars == "*" { mark::REST } else { mark::KEYWORDS });
    it.term(Op::Parameter, takes, node, |it| {
        declared_type(it, node.child("type"));
        it.one(node.subtree().find(|part| part.role() == Role::Identifier), node);
        it.all(node.child("value"));
    });
}

/// A string that is a whole statement is documentation.
fn statement<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.all(node.named_children().filter(|child| child.role() != Role::Quoted));
}

fn conditions<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::If, "", node, |it| {
        for branch in std::iter::once(node).chain(in_field(node, "alternative")) {
            it.all(branch.child("condition"));
            it.one(branch.child_in(&["consequence", "body"]), branch);
        }
    });
}

fn matching<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Switch, "", node, |it| {
        it.field(node, "subject");
        for case in node.child("body").into_iter().flat_map(Node::named_children) {
            it.term(Op::Case, "", case, |it| {
                // A pattern that is a bare name matches everything.
                let pattern = child_of_kind(case, "case_pattern");
                let is_name = |text: &str| text.chars().all(|it| it.is_alphabetic() || it == '_');
                let label = pattern.filter(|pattern| !is_name(pattern.text()));
                label.into_iter().for_each(|label| literal(it, label));
                it.term(Op::Block, "", case, |it| {
                    it.field(case, "consequence");
                    it.leaf(Op::Jump, mark::BREAK, case);
                });
            });
        }
    });
}

fn each<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Each, "", node, |it| {
        it.field(node, "left");
        it.field(node, "right");
    });
}

fn for_each<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Loop, "", node, |it| {
        each(it, node);
        it.field(node, "body");
        it.all(node.child("alternative"));
    });
}

fn comprehension<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Block, "", node, |it| {
        it.all(node.named_children().filter(|part| part.kind() == "for_in_clause"));
        let body = node
            .child("body")
            .map(|body| body.child("value").filter(|_| body.kind() == "pair").unwrap_or(body));
        match child_of_kind(node, "if_clause") {
            Some(filter) => it.term(Op::Choice, "", filter, |it| {
                inner(it, filter);
                it.one(body, node);
                it.leaf(Op::Literal, "None", filter);
            }),
            None => it.one(body, node),
        }
    });
}

fn typed_assignment<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Assign, mark::SETS, node, |it| {
        it.field(node, "left");
        it.field(node, "right");
        declared_type(it, node.child("type"));
    });
}

fn alias<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Assign, mark::SETS, node, |it| {
        it.one(
            node.child("alias").map(|target| target.named_children().next().unwrap_or(target)),
            node,
        );
        inner(it, node);
    });
}

fn attribute<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let name = node.child("attribute").unwrap_or(node);
    let spelt = if name.text() == "__init__" { CONSTRUCTOR } else { name.text() };
    it.term(Op::Field, spelt, name, |it| it.field(node, "object"));
}

fn python_call<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    match node.child("arguments") {
        _ if node.child("function").is_some_and(|callee| callee.text() == "super") => {
            it.leaf(Op::This, mark::PARENT, node);
        }
        Some(generator) if generator.kind() == "generator_expression" => {
            it.plain(Op::Call, "", node)
        }
        _ => call(it, node),
    }
}

fn keyed<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let key = node.named_children().next().map_or("", Node::text);
    it.term(Op::Keyed, unquoted(key), node, |it| it.field(node, "value"));
}

/// `template % values` formats, and `folder / name` joins a path.
fn operator<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let operator @ ("%" | "/") = operator_of(node) else { return binary(it, node) };
    it.term(Op::Call, "", node, |it| {
        it.term(Op::Field, operator, node, |it| it.field(node, "left"));
        match node.child("right") {
            Some(values) if values.kind() == "tuple" => it.all(values.named_children()),
            value => it.one(value, node),
        }
    });
}

fn comparison<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    match operator_of(node) {
        "is" => it.plain(Op::Operator, "===", node),
        negated if negated.starts_with("is") => it.plain(Op::Operator, "!==", node),
        negated if negated.starts_with("not") => {
            it.term(Op::Not, "", node, |it| it.plain(Op::Operator, "in", node));
        }
        operator => it.plain(Op::Operator, operator, node),
    }
}

fn conditional<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Choice, "", node, |it| {
        [1, 0, 2].into_iter().for_each(|place| it.one(node.named_children().nth(place), node));
    });
}
