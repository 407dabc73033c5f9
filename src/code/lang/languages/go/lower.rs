//! Go's rules for lowering.

use crate::code::lang::ir::{Op, mark};
use crate::code::lang::lower::rules::*;
use crate::code::lang::lower::{Lowerer, Rules};
use crate::code::lang::{Node, Role};

pub(super) const RULES: Rules = &[
    (nothing, "package_clause type_alias empty_statement"),
    (
        |it, node| it.all(node.named_children()),
        "import_declaration import_spec_list type_declaration var_declaration var_spec_list
         const_declaration statement_list",
    ),
    (import, "import_spec"),
    (class, "type_spec"),
    (method, "method_declaration"),
    (function, "function_declaration func_literal"),
    (variables, "var_spec const_spec"),
    (block, "block labeled_statement for_clause"),
    (
        inner,
        "expression_statement parenthesized_expression literal_element go_statement defer_statement",
    ),
    (conditions, "if_statement"),
    (cases, "expression_switch_statement type_switch_statement select_statement"),
    (repeat, "for_statement"),
    (range, "range_clause"),
    (give_back, "return_statement"),
    (jump, "break_statement continue_statement"),
    (assignment, "assignment_statement short_var_declaration"),
    (values, "expression_list"),
    (name, "identifier field_identifier package_identifier type_identifier"),
    (text, "interpreted_string_literal raw_string_literal rune_literal"),
    (literal, "int_literal float_literal true false nil iota"),
    (selector, "selector_expression"),
    (index, "index_expression"),
    (|it, node| it.field(node, "operand"), "slice_expression"),
    (call, "call_expression"),
    (composite, "composite_literal"),
    (list, "literal_value"),
    (keyed, "keyed_element"),
    (spread, "variadic_argument"),
    (binary, "binary_expression"),
    (unary, "unary_expression"),
    (cast, "type_assertion_expression type_conversion_expression"),
];

fn import<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let path = super::without_version(unquoted(node.child("path").map_or("", Node::text)));
    let package = path.rsplit(['/', '-']).find(|part| *part != "go").unwrap_or(path);
    let name = node.child("name").map_or(package, Node::text);
    it.import(if name == "." { mark::EVERY_NAME } else { name }, path, None, node);
}

/// Pointers, slices and type arguments are left out.
fn type_name(node: Node<'_>) -> &str {
    let written = node.text().trim_start_matches(['*', '[', ']', '.', '(']);
    written.split(['[', '{', ' ', '(', ')']).next().unwrap_or(written)
}

fn declared_type<'s>(it: &mut Lowerer<'s>, node: Option<Node<'s>>) {
    node.into_iter().for_each(|node| it.leaf(Op::Type, type_name(node), node));
}

fn class<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let Some(defined) = node.child("type") else { return };
    it.term(Op::Class, name_of(node), node, |it| {
        let Some(fields) = child_of_kind(defined, "field_declaration_list") else {
            return declared_type(it, Some(defined));
        };
        let is_embedded = |field: &Node| field.child("name").is_none();
        fields
            .named_children()
            .filter(is_embedded)
            .for_each(|field| declared_type(it, field.child("type")));
        fields.named_children().for_each(|field| variables(it, field));
    });
}

/// It is lowered as a further part of its type's class.
fn method<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let receiver = node.child("receiver").and_then(|list| list.named_children().next());
    let class = receiver.and_then(|receiver| receiver.child("type")).map_or("", type_name);
    it.receiver = receiver.map_or("", name_of);
    it.term(Op::Class, class, node, |it| function(it, node));
    it.receiver = "";
}

fn function<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Function, name_of(node), node, |it| {
        for group in node.child("parameters").into_iter().flat_map(Node::named_children) {
            let takes =
                if group.kind() == "variadic_parameter_declaration" { mark::REST } else { "" };
            let unnamed = group.child("name").is_none().then_some(None);
            for name in in_field(group, "name").map(Some).chain(unnamed) {
                it.term(Op::Parameter, takes, group, |it| {
                    declared_type(it, group.child("type"));
                    it.one(name, group);
                });
            }
        }
        let result = node.child("result").and_then(|result| match result.kind() {
            "parameter_list" => result.named_children().next()?.child("type"),
            _ => Some(result),
        });
        declared_type(it, result);
        it.body(node.child("body"), |_| true);
    });
}

fn variables<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let mut values = node.child("value").into_iter().flat_map(Node::named_children);
    for name in in_field(node, "name") {
        it.term(Op::Assign, mark::DECLARES, name, |it| {
            it.lower(name);
            it.one(values.next(), name);
            declared_type(it, node.child("type"));
            rules(node).for_each(|rule| it.term(Op::Annotation, rule, name, |_| {}));
        });
    }
}

/// The rules in a field's tag: `required` and `oneof` in `binding:"required,oneof=id name"`.
fn rules<'s>(field: Node<'s>) -> impl Iterator<Item = &'s str> {
    let tag = field.child("tag").map_or("", Node::text);
    let lists = ["binding:\"", "validate:\""].into_iter().filter_map(|key| tag.split_once(key));
    let rules = lists.filter_map(|(_, rest)| rest.split('"').next()).flat_map(|it| it.split(','));
    rules.filter_map(|rule| rule.split('=').next())
}

/// Of several results, an error at the end is left out: its text is not the value's.
fn values<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let mut parts = node.named_children();
    match (parts.next(), parts.next(), parts.next()) {
        (value, None, _) => it.one(value, node),
        (Some(value), Some(error), None) if is_error(error) => it.lower(value),
        _ => list(it, node),
    }
}

fn is_error(node: Node) -> bool {
    let text = node.text();
    let is_named_so = text.starts_with("err") || node.is_leaf() && text.ends_with("Err");
    node.is_leaf() && is_named_so
        || node.parent().parent().role() == Role::Return
            && (is_named_so || text == "nil" || text.starts_with("fmt.Errorf"))
}

fn conditions<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.branches(node, |it, branch| match branch.child("initializer") {
        Some(first) => it.term(Op::Block, "", first, |it| {
            it.lower(first);
            it.field(branch, "condition");
        }),
        None => it.field(branch, "condition"),
    });
}

fn cases<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.all(node.child("initializer"));
    it.term(Op::Switch, "", node, |it| {
        it.field(node, "value");
        for case in node.named_children().filter(|part| part.kind().ends_with("_case")) {
            it.term(Op::Case, "", case, |it| {
                it.all(case.child_in(&["value", "type", "communication"]));
                it.term(Op::Block, "", case, |it| {
                    it.all(child_of_kind(case, "statement_list"));
                    it.leaf(Op::Jump, mark::BREAK, case);
                });
            });
        }
    });
}

fn range<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let element = node.child("left").and_then(|targets| targets.named_children().nth(1));
    it.term(Op::Each, "", node, |it| {
        it.one(element, node);
        it.field(node, "right");
    });
}

fn selector<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.member(node.child("operand"), node.child("field").unwrap_or(node));
}

fn composite<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let is_named = |written: &Node| written.text().starts_with(char::is_alphabetic);
    let class = node.child("type").filter(is_named).map_or("", type_name);
    it.plain(Op::List, class, node.child("body").unwrap_or(node));
}

fn keyed<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let key = unquoted(node.child("key").map_or("", Node::text));
    it.term(Op::Keyed, key, node, |it| it.field(node, "value"));
}

fn cast<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Cast, "", node, |it| {
        declared_type(it, node.child("type"));
        it.field(node, "operand");
    });
}
