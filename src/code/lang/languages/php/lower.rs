//! PHP's rules for lowering.

use crate::code::lang::ir::{CONSTRUCTOR, Op, last_segment, mark};
use crate::code::lang::lower::rules::*;
use crate::code::lang::lower::{Lowerer, Rules};
use crate::code::lang::{Node, Role};

pub(super) const RULES: Rules = &[
    (nothing, "text text_interpolation php_tag declare_statement global_declaration"),
    (import, "namespace_use_declaration"),
    (|it, node| it.field(node, "body"), "namespace_definition else_clause"),
    (
        class,
        "class_declaration interface_declaration trait_declaration enum_declaration anonymous_class",
    ),
    (function, "function_definition method_declaration anonymous_function arrow_function"),
    (parameter, "simple_parameter variadic_parameter property_promotion_parameter"),
    (attribute, "attribute"),
    (properties, "property_declaration"),
    (constants, "const_declaration"),
    (block, "compound_statement colon_block sequence_expression"),
    (statement, "expression_statement"),
    (inner, "parenthesized_expression by_ref error_suppression_expression clone_expression"),
    (conditions, "if_statement"),
    (switch, "switch_statement match_expression"),
    (case, "case_statement default_statement"),
    (arm, "match_conditional_expression match_default_expression"),
    (repeat, "for_statement while_statement do_statement"),
    (for_each, "foreach_statement"),
    (attempt, "try_statement"),
    (clause, "catch_clause finally_clause"),
    (give_back, "return_statement"),
    (throw, "throw_expression"),
    (jump, "break_statement continue_statement"),
    (assignment, "assignment_expression augmented_assignment_expression"),
    (assignment, "reference_assignment_expression"),
    (variable, "variable_name"),
    (name, "name"),
    (|it, node| it.leaf(Op::Import, node.text(), node), "qualified_name relative_name"),
    (this, "relative_scope"),
    (text, "string"),
    (interpolated, "encapsed_string heredoc_body"),
    (|it, node| it.field(node, "value"), "heredoc"),
    (|it, node| it.leaf(Op::Text, node.child("value").map_or("", Node::text), node), "nowdoc"),
    (literal, "integer float boolean null"),
    (
        property,
        "member_access_expression nullsafe_member_access_expression
         scoped_property_access_expression class_constant_access_expression",
    ),
    (index, "subscript_expression"),
    (function_call, "function_call_expression"),
    (method_call, "member_call_expression nullsafe_member_call_expression scoped_call_expression"),
    (creation, "object_creation_expression"),
    (argument, "argument"),
    (|it, node| keyword_call(it, "echo", node), "echo_statement print_intrinsic"),
    (|it, node| keyword_call(it, "exit", node), "exit_statement"),
    (
        |it, node| keyword_call(it, "include", node),
        "include_expression include_once_expression require_expression require_once_expression",
    ),
    (
        |it, node| it.builtin("shell_exec", node, |it| interpolated(it, node)),
        "shell_command_expression",
    ),
    (list, "array_creation_expression list_literal"),
    (element, "array_element_initializer"),
    (spread, "variadic_unpacking"),
    (|it, node| it.binary(node, "."), "binary_expression"),
    (unary, "unary_op_expression update_expression"),
    (conditional, "conditional_expression"),
    (cast, "cast_expression"),
];

/// `call_user_func_array('f', $a)` is the older spelling of `f(...$a)`.
fn function_call<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let is_indirect = node.child("function").is_some_and(|it| it.text() == "call_user_func_array");
    let given = node.child("arguments").filter(|_| is_indirect);
    let mut arguments = given.into_iter().flat_map(Node::named_children);
    let is_constant = |it: &Node| it.text().starts_with(['\'', '"']) && !it.text().contains('$');
    match (arguments.next().filter(is_constant), arguments.next()) {
        (Some(name), Some(list)) => it.term(Op::Call, "", node, |it| {
            it.leaf(Op::Name, unquoted(name.text()), name);
            it.term(Op::Spread, "", list, |it| it.lower(list));
        }),
        _ => call(it, node),
    }
}

fn import<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let group = child_of_kind(node, "namespace_name").map(Node::text);
    let clauses = node.child("body").unwrap_or(node).named_children();
    for clause in clauses.filter(|clause| clause.kind() == "namespace_use_clause") {
        let path = clause.named_children().next().map_or("", Node::text);
        let alias = clause.child("alias").map_or(last_segment(path), Node::text);
        it.import(alias, group.unwrap_or(path), group.map(|_| last_segment(path)), clause);
    }
}

/// The first class that a type names, or else the type itself.
fn declared_type<'s>(it: &mut Lowerer<'s>, node: Option<Node<'s>>) {
    let Some(node) = node else { return };
    let named = node.subtree().find(|part| part.kind() == "named_type");
    it.leaf(Op::Type, named.unwrap_or(node).text().trim_start_matches('?'), node);
}

fn attributes<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let groups = node.child("attributes").into_iter().flat_map(Node::named_children);
    it.all(groups.flat_map(Node::named_children));
    comment_annotations(it, node);
}

/// Before attributes, frameworks read annotations such as `@Route("/a")` from the doc comment.
fn comment_annotations<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let comment = node.at(node.index.saturating_sub(1));
    if comment.role() != Role::Comment {
        return;
    }
    for (line, below) in comment.text().lines().zip(0..) {
        let Some(tag) = line.trim_start_matches([' ', '\t', '*', '/']).strip_prefix('@') else {
            continue;
        };
        let (name, arguments) = tag.split_once('(').unwrap_or((tag.trim_end(), ""));
        if name.starts_with(char::is_uppercase) && !name.contains(' ') {
            let first = it.program.entries.len();
            it.term(Op::Annotation, last_segment(name), comment, |it| {
                it.leaf(Op::Name, last_segment(name), comment);
                let strings = arguments.split('"').skip(1).step_by(2);
                strings.for_each(|text| it.leaf(Op::Text, text, comment));
            });
            it.program.entries[first..].iter_mut().for_each(|entry| entry.line += below);
        }
    }
}

fn attribute<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let name = node.named_children().next();
    it.term(Op::Annotation, last_segment(name.map_or("", Node::text)), node, |it| {
        it.one(name, node);
        it.all(node.child("parameters").into_iter().flat_map(Node::named_children));
    });
}

fn class<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let members = || node.child("body").into_iter().flat_map(Node::named_children);
    let is_trait = |member: &Node| member.kind() == "use_declaration";
    it.term(Op::Class, name_of(node), node, |it| {
        attributes(it, node);
        if node.kind() == "enum_declaration" {
            it.leaf(Op::Type, "UnitEnum", node);
        }
        let parents = node.children().filter(|child| child.role() == Role::Parents);
        for parent in parents.chain(members().filter(is_trait)).flat_map(Node::named_children) {
            it.leaf(Op::Type, parent.text(), parent);
        }
        it.all(members().filter(|member| !is_trait(member)));
    });
}

fn function<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let name = if name_of(node) == "__construct" { CONSTRUCTOR } else { name_of(node) };
    it.term(Op::Function, name, node.child("name").unwrap_or(node), |it| {
        attributes(it, node);
        it.all(node.child("parameters").into_iter().flat_map(Node::named_children));
        declared_type(it, node.child("return_type"));
        it.body(node.child("body"), |body| body.kind() == "compound_statement");
    });
}

fn parameter<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(
        Op::Parameter,
        if node.kind() == "variadic_parameter" { mark::REST } else { "" },
        node,
        |it| {
            attributes(it, node);
            declared_type(it, node.child("type"));
            it.field(node, "name");
            it.all(node.child("default_value"));
        },
    );
}

fn properties<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    for element in node.named_children().filter(|part| part.kind() == "property_element") {
        it.term(Op::Assign, mark::DECLARES, element, |it| {
            it.leaf(Op::Name, name_of(element).trim_start_matches('$'), element);
            it.field(element, "default_value");
            declared_type(it, node.child("type"));
        });
    }
}

fn constants<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let elements = node.named_children().filter(|part| part.kind() == "const_element");
    elements.for_each(|element| it.plain(Op::Assign, mark::DECLARES, element));
}

fn statement<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let before = it.syntax.text.get(..node.start() as usize).unwrap_or("");
    match before.trim_end().ends_with("<?=") {
        true => keyword_call(it, "echo", node),
        false => inner(it, node),
    }
}

fn keyword_call<'s>(it: &mut Lowerer<'s>, name: &'s str, node: Node<'s>) {
    it.builtin(name, node, |it| {
        // `echo $a, $b` has a sequence, whose every part is an argument.
        let mut rest = node.named_children().next();
        while let Some(sequence) = rest.take_if(|part| part.kind() == "sequence_expression") {
            it.all(sequence.named_children().next());
            rest = sequence.named_children().nth(1);
        }
        it.all(rest);
    });
}

fn conditions<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::If, "", node, |it| {
        let mut next = Some(node);
        while let Some(statement) = next.take_if(|next| next.kind_id() == node.kind_id()) {
            for branch in std::iter::once(statement).chain(in_field(statement, "alternative")) {
                match branch.child("condition") {
                    Some(condition) => {
                        it.lower(condition);
                        it.field(branch, "body");
                    }
                    None => next = branch.child("body"),
                }
            }
        }
        it.all(next);
    });
}

fn arm<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Case, "", node, |it| {
        it.all(node.child("conditional_expressions").into_iter().flat_map(Node::named_children));
        it.term(Op::Block, "", node, |it| {
            it.field(node, "return_expression");
            it.leaf(Op::Jump, mark::BREAK, node);
        });
    });
}

fn for_each<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let mut parts = node.named_children();
    let (collection, target) = (parts.next(), parts.next());
    it.term(Op::Loop, "", node, |it| {
        let pair = target.filter(|target| target.kind() == "pair");
        it.term(Op::Each, "", node, |it| {
            it.one(pair.map_or(target, |pair| pair.named_children().last()), node);
            it.one(collection, node);
        });
        if let Some(pair) = pair {
            it.term(Op::Each, mark::KEYS, node, |it| {
                it.one(pair.named_children().next(), node);
                it.one(collection, node);
            });
        }
        it.all(parts);
    });
}

fn variable<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    if node.text() == "$this" { this(it, node) } else { name(it, node) }
}

fn property<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let (object, name) = (node.named_children().next(), node.named_children().last());
    match name.map_or("", Node::text) {
        "class" => it.one(object, node),
        // `$a->$b` names a property that only the running program knows.
        text if text.starts_with(['$', '{']) && node.child("object").is_some() => index(it, node),
        text => it.term(Op::Field, text.trim_start_matches('$'), name.unwrap_or(node), |it| {
            it.one(object, node);
        }),
    }
}

fn method_call<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Call, "", node, |it| {
        let name = node.child("name").unwrap_or(node);
        let spelt = if name.text() == "__construct" { CONSTRUCTOR } else { name.text() };
        it.term(Op::Field, spelt, name, |it| it.one(node.named_children().next(), node));
        it.arguments_of(node);
    });
}

fn creation<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::New, "", node, |it| {
        it.one(node.named_children().next(), node);
        it.all(child_of_kind(node, "arguments").into_iter().flat_map(Node::named_children));
    });
}

fn argument<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    match node.child("name") {
        Some(name) => it.term(Op::Keyed, name.text(), node, |it| clause(it, node)),
        None => clause(it, node),
    }
}

fn element<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    let mut parts = node.named_children();
    match (parts.next(), parts.next()) {
        (Some(key), Some(value)) => {
            it.term(Op::Keyed, unquoted(key.text()), node, |it| it.lower(value));
        }
        (value, _) => it.one(value, node),
    }
}

fn conditional<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.plain(if node.child("body").is_some() { Op::Choice } else { Op::Or }, "", node);
}

fn cast<'s>(it: &mut Lowerer<'s>, node: Node<'s>) {
    it.term(Op::Cast, "", node, |it| {
        declared_type(it, node.child("type"));
        it.field(node, "value");
    });
}
