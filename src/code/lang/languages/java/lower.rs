//! Java's rules for lowering.

use crate::code::lang::ir::{CONSTRUCTOR, Op, last_segment, mark};
use crate::code::lang::lower::rules::*;
use crate::code::lang::lower::{Lowerer, Rules};
use crate::code::lang::{Node, Role};

pub(super) const RULES: Rules = &[
    (nothing, "package_declaration module_declaration"),
    (import, "import_declaration"),
    (
        class,
        "annotation_type_declaration class_declaration interface_declaration enum_declaration record_declaration",
    ),
    (method, "method_declaration constructor_declaration compact_constructor_declaration"),
    (lambda, "lambda_expression"),
    (parameter, "formal_parameter spread_parameter"),
    (annotation, "annotation marker_annotation"),
    (keyed, "element_value_pair"),
    (variables, "local_variable_declaration field_declaration constant_declaration"),
    (resource, "resource"),
    (
        block,
        "block constructor_body resource_specification synchronized_statement labeled_statement
         enum_body_declarations class_body",
    ),
    (inner, "expression_statement parenthesized_expression static_initializer yield_statement"),
    (branches, "if_statement"),
    (switch, "switch_expression"),
    (group, "switch_block_statement_group switch_rule"),
    (repeat, "for_statement while_statement do_statement"),
    (for_each, "enhanced_for_statement"),
    (attempt, "try_statement try_with_resources_statement"),
    (clause, "catch_clause finally_clause"),
    (give_back, "return_statement"),
    (throw, "throw_statement"),
    (jump, "break_statement continue_statement"),
    (assignment, "assignment_expression"),
    (name, "identifier"),
    (
        class_name,
        "type_identifier scoped_type_identifier scoped_identifier generic_type class_literal",
    ),
    (this, "this super"),
    (text, "string_literal character_literal"),
    (
        literal,
        "true false null_literal decimal_integer_literal hex_integer_literal
         decimal_floating_point_literal",
    ),
    (field, "field_access"),
    (method_reference, "method_reference"),
    (index, "array_access"),
    (invocation, "method_invocation"),
    (creation, "object_creation_expression"),
    (constructor_call, "explicit_constructor_invocation"),
    (array, "array_creation_expression"),
    (list, "array_initializer element_value_array_initializer"),
    (binary, "binary_expression"),
    (unary, "unary_expression update_expression"),
    (|it, node| it.plain(Op::Operator, "instanceof", node), "instanceof_expression"),
    (choice, "ternary_expression"),
    (cast, "cast_expression"),
];

fn import<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let Some(path) = node.named_children().next().map(Node::text) else { return };
    let is_whole = child_of_kind(node, "asterisk").is_some();
    it.import(if is_whole { mark::EVERY_NAME } else { last_segment(path) }, path, None, node);
}

fn declared_type<'s>(it: &mut Lowerer<'s>, node: Option<Node<'s>>) {
    let Some(mut node) = node else { return };
    while let Some(element) = node.child("element") {
        node = element;
    }
    let arguments = child_of_kind(node, "type_arguments");
    let raw = arguments.and(node.named_children().next()).unwrap_or(node);
    it.term(Op::Type, raw.text(), node, |it| {
        let element = arguments.and_then(|arguments| arguments.named_children().last());
        element.into_iter().for_each(|element| it.leaf(Op::Type, element.text(), element));
    });
}

fn class_name<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    match node.kind() {
        "generic_type" | "class_literal" => inner(it, node),
        "type_identifier" => it.leaf(Op::Name, node.text(), node),
        _ => it.leaf(Op::Import, node.text(), node),
    }
}

fn annotations<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let modifiers = child_of_kind(node, "modifiers").into_iter().flat_map(Node::children);
    it.all(modifiers.filter(|modifier| modifier.role() == Role::Annotation));
}

fn annotation<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Annotation, last_segment(name_of(node)), node, |it| {
        it.field(node, "name");
        it.arguments_of(node);
    });
}

fn keyed<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let key = node.child("key").map_or("", Node::text);
    it.term(Op::Keyed, key, node, |it| it.field(node, "value"));
}

fn class<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Class, name_of(node), node, |it| {
        annotations(it, node);
        if node.kind() == "enum_declaration" {
            it.leaf(Op::Type, "Enum", node);
        }
        for parents in node.children().filter(|child| child.role() == Role::Parents) {
            let listed = child_of_kind(parents, "type_list").unwrap_or(parents);
            listed.named_children().for_each(|parent| declared_type(it, Some(parent)));
        }
        for component in node.child("parameters").into_iter().flat_map(Node::named_children) {
            declare(it, component, component);
        }
        it.all(node.child("body").into_iter().flat_map(Node::named_children));
    });
}

fn method<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let name = if node.kind() == "method_declaration" { name_of(node) } else { CONSTRUCTOR };
    it.term(Op::Function, name, node.child("name").unwrap_or(node), |it| {
        annotations(it, node);
        it.all(node.child("parameters").into_iter().flat_map(Node::named_children));
        declared_type(it, node.child("type"));
        it.body(node.child("body"), |_| true);
    });
}

fn lambda<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Function, "", node, |it| {
        let Some(parameters) = node.child("parameters") else { return };
        let only = Some(parameters).filter(|it| it.is_leaf());
        for parameter in only.into_iter().chain(parameters.named_children()) {
            match parameter.is_leaf() {
                true => it.term(Op::Parameter, "", parameter, |it| name(it, parameter)),
                false => it.lower(parameter),
            }
        }
        it.body(node.child("body"), |body| body.kind() == "block");
    });
}

fn parameter<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let rest = child_of_kind(node, "variable_declarator");
    it.term(Op::Parameter, rest.map_or("", |_| mark::REST), node, |it| {
        annotations(it, node);
        declared_type(it, node.child("type"));
        it.field(rest.unwrap_or(node), "name");
    });
}

fn declare<'s>(it: &mut Lowerer<'s>, declarator: Node<'s>, declaration: Node<'s>) {
    it.term(Op::Assign, mark::DECLARES, declarator, |it| {
        it.field(declarator, "name");
        it.field(declarator, "value");
        declared_type(it, declaration.child("type"));
        annotations(it, declaration);
    });
}

fn variables<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    in_field(node, "declarator").for_each(|declarator| declare(it, declarator, node));
}

fn resource<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    declare(it, node, node);
}

fn group<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let is_label = |part: &Node| part.kind() == "switch_label";
    it.term(Op::Case, "", node, |it| {
        let labels = || node.named_children().filter(is_label);
        if labels().all(|label| label.named_children().next().is_some()) {
            it.all(labels().flat_map(Node::named_children));
        }
        it.term(Op::Block, "", node, |it| {
            it.all(node.named_children().filter(|part| !is_label(part)));
            if node.kind() == "switch_rule" {
                it.leaf(Op::Jump, mark::BREAK, node);
            }
        });
    });
}

fn for_each<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Loop, "", node, |it| {
        it.term(Op::Each, "", node, |it| {
            it.field(node, "name");
            it.field(node, "value");
            declared_type(it, node.child("type"));
        });
        it.field(node, "body");
    });
}

fn field<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.member(node.child("object"), node.child("field").unwrap_or(node));
}

fn method_reference<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.member(node.named_children().next(), node.children().last().unwrap_or(node));
}

fn invocation<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Call, "", node, |it| {
        match (node.child("object"), node.child("name")) {
            (Some(object), Some(name)) => it.member(Some(object), name),
            (_, name) => it.one(name, node),
        }
        it.arguments_of(node);
    });
}

fn creation<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::New, "", node, |it| {
        it.field(node, "type");
        it.arguments_of(node);
        if let Some(body) = child_of_kind(node, "class_body") {
            it.plain(Op::Class, "", body);
        }
    });
}

fn constructor_call<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Call, "", node, |it| {
        it.term(Op::Field, CONSTRUCTOR, node, |it| it.field(node, "constructor"));
        it.arguments_of(node);
    });
}

fn array<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.field(node, "value");
}

fn cast<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Cast, "", node, |it| {
        declared_type(it, node.child("type"));
        it.field(node, "value");
    });
}
