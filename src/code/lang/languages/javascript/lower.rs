//! The rules for lowering JavaScript and TypeScript.

use crate::code::lang::ir::{CONSTRUCTOR, DEFAULT_EXPORT, Op, mark};
use crate::code::lang::lower::rules::*;
use crate::code::lang::lower::{Lowerer, Rules};
use crate::code::lang::{Node, Role};

pub(super) const RULES: Rules = &[
    (
        nothing,
        "interface_declaration type_alias_declaration ambient_declaration function_signature
         method_signature abstract_method_signature index_signature type_arguments decorator
         jsx_text jsx_closing_element empty_statement",
    ),
    (import, "import_statement"),
    (export, "export_statement"),
    (class, "class_declaration abstract_class_declaration class"),
    (enumeration, "enum_declaration"),
    (
        |it, node| function(it, name_of(node), node),
        "function_declaration generator_function_declaration method_definition",
    ),
    (|it, node| function(it, "", node), "function_expression generator_function arrow_function"),
    (|it, node| it.all(node.named_children()), "lexical_declaration variable_declaration"),
    (declarator, "variable_declarator field_definition public_field_definition"),
    (block, "statement_block sequence_expression labeled_statement"),
    (
        inner,
        "expression_statement parenthesized_expression await_expression non_null_expression
         as_expression satisfies_expression template_substitution jsx_expression yield_expression
         rest_pattern",
    ),
    (branches, "if_statement"),
    (switch, "switch_statement"),
    (case, "switch_case switch_default"),
    (repeat, "for_statement while_statement do_statement"),
    (for_each, "for_in_statement"),
    (attempt, "try_statement"),
    (clause, "catch_clause finally_clause type_assertion"),
    (give_back, "return_statement"),
    (throw, "throw_statement"),
    (jump, "break_statement continue_statement"),
    (exporting_assignment, "assignment_expression"),
    (assignment, "augmented_assignment_expression"),
    (|it, node| it.plain(Op::Or, "", node), "assignment_pattern"),
    (name, "identifier property_identifier private_property_identifier"),
    (shorthand, "shorthand_property_identifier shorthand_property_identifier_pattern"),
    (|it, node| it.field(node, "left"), "object_assignment_pattern"),
    (this, "this super"),
    (text, "string"),
    (interpolated, "template_string"),
    (literal, "number true false null undefined regex"),
    (member, "member_expression"),
    (subscript, "subscript_expression"),
    (invocation, "call_expression"),
    (creation, "new_expression"),
    (keyed, "pair pair_pattern jsx_attribute"),
    (list, "array object array_pattern object_pattern"),
    (spread, "spread_element"),
    (
        |it, node| it.plain(Op::Other, mark::ELEMENT, node),
        "jsx_opening_element jsx_self_closing_element",
    ),
    (binary, "binary_expression"),
    (unary, "unary_expression update_expression"),
    (choice, "ternary_expression"),
];

fn import<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let clause = node.named_children().next().unwrap_or(node);
    let Some(source) = node.child("source").or(clause.child("source")) else { return };
    let path = unquoted(source.text());
    for part in clause.named_children() {
        match part.kind() {
            "identifier" => it.import(part.text(), path, None, part),
            "namespace_import" => {
                it.import(part.named_children().next().map_or("", Node::text), path, None, part);
            }
            "named_imports" => import_each(it, part, path),
            _ => {}
        }
    }
}

fn import_each<'s>(it: &mut Lowerer<'s>, specifiers: Node<'s>, path: &'s str) {
    for specifier in specifiers.named_children() {
        let name = name_of(specifier);
        let alias = specifier.child("alias").map_or(name, Node::text);
        it.import(alias, path, Some(name).filter(|name| *name != "default"), specifier);
    }
}

fn export<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let is_anonymous = |it: &Node| it.child("name").is_none() && it.child("body").is_some();
    let value = node.child("value").or(node.child("declaration").filter(is_anonymous));
    let declaration = node.child("declaration").filter(|_| value.is_none());
    match (node.child("source").map(|it| unquoted(it.text())), child_of_kind(node, "export_clause"))
    {
        (Some(path), Some(specifiers)) => import_each(it, specifiers, path),
        (Some(path), None) => it.import(mark::EVERY_NAME, path, None, node),
        _ => it.all(declaration),
    }
    if child_of_kind(node, "'default").is_some() {
        it.term(Op::Assign, mark::DECLARES, node, |it| {
            it.leaf(Op::Name, DEFAULT_EXPORT, node);
            bound(it, DEFAULT_EXPORT, value.or(declaration.and_then(|it| it.child("name"))), node);
        });
    }
}

/// A value that is bound to a name, which a closure takes as its own.
fn bound<'s>(it: &mut Lowerer<'s>, name: &'s str, value: Option<Node<'s>>, parent: Node<'s>) {
    match value {
        Some(closure) if matches!(closure.role(), Role::Closure | Role::Function) => {
            function(it, name, closure);
        }
        Some(class) if class.kind() == "type_identifier" => it.leaf(Op::Name, class.text(), class),
        _ => it.one(value, parent),
    }
}

fn declared_type<'s>(it: &mut Lowerer<'s>, annotation: Option<Node<'s>>) {
    let Some(node) = annotation.and_then(|it| it.named_children().next()) else { return };
    let is_literals = node.kind() == "union_type" && !node.text().contains("string");
    let written = match node.child("name").unwrap_or(node).text() {
        _ if is_literals && node.text().contains(['"', '\'']) => "enum",
        written => written.split([' ', '[']).next().unwrap_or(written),
    };
    it.leaf(Op::Type, written, node);
}

/// Decorators stand in their declaration, before it, or before the `export` that holds it.
fn decorators<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let is_decorator = |node: &Node| node.role() == Role::Annotation;
    let before = std::iter::successors(node.previous_sibling(), |it| it.previous_sibling());
    let outside = before.filter(|it| it.is_named()).take_while(is_decorator);
    let mut decorators: Vec<_> = outside.chain(node.children().filter(is_decorator)).collect();
    decorators.sort_by_key(|decorator| decorator.index);
    for applied in decorators.into_iter().filter_map(|it| it.named_children().next()) {
        let callee = applied.child("function").unwrap_or(applied);
        it.term(Op::Annotation, callee.child("property").unwrap_or(callee).text(), applied, |it| {
            it.lower(callee);
            it.arguments_of(applied);
        });
    }
}

fn class<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Class, name_of(node), node, |it| {
        decorators(it, node);
        for clause in
            child_of_kind(node, "class_heritage").into_iter().flat_map(Node::named_children)
        {
            let is_clause = clause.kind().ends_with("_clause");
            let parent = clause.named_children().next().filter(|_| is_clause).unwrap_or(clause);
            it.leaf(Op::Type, parent.text(), parent);
        }
        it.all(node.child("body").into_iter().flat_map(Node::named_children));
    });
}

fn enumeration<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Class, name_of(node), node, |it| it.leaf(Op::Type, "enum", node));
}

fn function<'s>(it: &mut Lowerer<'s>, name: &'s str, node: Node<'s>) {
    it.term(Op::Function, if name == "constructor" { CONSTRUCTOR } else { name }, node, |it| {
        if node.kind() == "method_definition" {
            decorators(it, node);
        }
        let listed = node.child("parameters").into_iter().flat_map(Node::named_children);
        node.child("parameter")
            .into_iter()
            .chain(listed)
            .for_each(|declared| parameter(it, declared));
        declared_type(it, node.child("return_type"));
        it.body(node.child("body"), |body| body.kind() == "statement_block");
    });
}

fn parameter<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let target = node.child_in(&["pattern", "left"]).unwrap_or(node);
    it.term(
        Op::Parameter,
        if target.kind() == "rest_pattern" { mark::REST } else { "" },
        node,
        |it| {
            if !node.is_leaf() {
                decorators(it, node);
            }
            declared_type(it, node.child("type"));
            it.lower(target);
            it.all(node.child_in(&["value", "right"]));
        },
    );
}

fn declarator<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let target = node.child_in(&["name", "property"]);
    it.term(Op::Assign, mark::DECLARES, node, |it| {
        it.one(target, node);
        bound(it, target.map_or("", Node::text), node.child("value"), node);
        declared_type(it, node.child("type"));
        if node.kind() != "variable_declarator" {
            decorators(it, node);
        }
    });
}

/// What CommonJS exports is bound to the names that `export` would give it.
fn exporting_assignment<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let target = node.child("left").unwrap_or(node);
    let last_name = target.child("property").unwrap_or(target).text();
    let is_exports = |node: Node| matches!(node.text(), "module.exports" | "exports");
    let exported = match target.child("object") {
        _ if is_exports(target) => Some(DEFAULT_EXPORT),
        Some(object) if is_exports(object) && target.child("property").is_some() => Some(last_name),
        _ => None,
    };
    it.term(Op::Assign, mark::SETS, node, |it| {
        match exported {
            Some(name) => it.leaf(Op::Name, name, target),
            None => it.field(node, "left"),
        }
        bound(it, exported.unwrap_or(last_name), node.child("right"), node);
    });
}

fn for_each<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let takes = if child_of_kind(node, "'in").is_some() { mark::KEYS } else { "" };
    it.term(Op::Loop, "", node, |it| {
        it.term(Op::Each, takes, node, |it| {
            it.field(node, "left");
            it.field(node, "right");
        });
        it.field(node, "body");
    });
}

fn shorthand<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Keyed, node.text(), node, |it| name(it, node));
}

fn keyed<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let key = unquoted(node.named_children().next().map_or("", Node::text));
    it.term(Op::Keyed, key, node, |it| bound(it, key, node.named_children().nth(1), node));
}

fn member<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.member(node.child("object"), node.child("property").unwrap_or(node));
}

fn subscript<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Index, "", node, |it| {
        it.field(node, "object");
        it.field(node, "index");
    });
}

fn invocation<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let Some(arguments) = node.child("arguments") else { return call(it, node) };
    let first = arguments.named_children().next();
    match (node.child("function").map(Node::text), first) {
        // A tag receives the values apart from the text.
        _ if arguments.kind() == "template_string" => it.term(Op::Call, "", node, |it| {
            it.field(node, "function");
            it.term(Op::Other, "", arguments, |it| it.lower(arguments));
        }),
        (Some("require" | "import"), Some(path)) if path.kind() == "string" => {
            it.leaf(Op::Import, unquoted(path.text()), node);
        }
        _ => call(it, node),
    }
}

fn creation<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::New, "", node, |it| {
        it.field(node, "constructor");
        it.arguments_of(node);
    });
}
