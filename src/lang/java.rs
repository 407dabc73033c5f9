//! Java, up to version 25.

use std::sync::OnceLock;

use super::language::{Fields, Language, NameScope, Role, Semantics};
use super::naming;
use super::syntax::Node;

pub(super) static JAVA: Language = Language {
    name: "java",
    family: "java",
    extensions: &["java"],
    test_files: &["*[a-z0-9]{Test,Tests,TestCase,IT}.java"],
    generated_files: &[],
    name_scope: NameScope::Folder,
    folder_module: None,
    grammar: || tree_sitter_java_orchard::LANGUAGE.into(),
    roles: &[
        (Role::Comment, "line_comment block_comment"),
        (Role::Import, "import_declaration package_declaration"),
        (Role::Annotation, "annotation marker_annotation"),
        (
            Role::Class,
            "class_declaration interface_declaration enum_declaration record_declaration
             annotation_type_declaration",
        ),
        (Role::Parents, "superclass super_interfaces extends_interfaces"),
        (
            Role::Function,
            "method_declaration constructor_declaration compact_constructor_declaration
             static_initializer",
        ),
        (Role::Closure, "lambda_expression"),
        (Role::Parameters, "formal_parameters"),
        (Role::If, "if_statement"),
        (Role::Loop, "for_statement enhanced_for_statement while_statement do_statement"),
        (Role::Switch, "switch_expression"),
        (Role::Catch, "catch_clause"),
        (Role::Decision, "ternary_expression 'case '&& '||"),
        (Role::Return, "return_statement"),
        (Role::Throw, "throw_statement"),
        (Role::Call, "method_invocation object_creation_expression"),
        (Role::Assignment, "assignment_expression variable_declarator resource"),
        (Role::Index, "array_access"),
        (Role::Cast, "cast_expression instanceof_expression"),
        (Role::Binary, "binary_expression"),
        (Role::Comparison, "'== '!= '< '> '<= '>="),
        (Role::Join, "'+ '+="),
        (Role::Identifier, "identifier type_identifier"),
        (
            Role::Number,
            "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal
             decimal_floating_point_literal hex_floating_point_literal character_literal",
        ),
        (Role::Text, "string_literal"),
    ],
    fields: Fields { callee: &["name", "constructor", "type", "field"], target: &["left", "name"], value: &["right", "value"], parents: &[] },
nests_functions: false,
    imports,
    is_docstring: |_| false,
    annotates_in_comments: false,
    receiver: |_| None,
parameter_count,
    mends: &[],
    join_lines: |_| (),
wider_dialect: None,
    loaded: OnceLock::new(),
lowering: super::lower::java::RULES,
semantics: Semantics { has_implicit_this: true, chains_constructors: true, ..Semantics::PLAIN },
};

/// `a.b.C.member` imports the file `a/b/C`, and `a.b.*` the folder `a/b`.
fn imports(node: Node, paths: &mut Vec<String>) {
    if node.kind() != "import_declaration" {
        return;
    }
    let mut parts = Vec::new();
    for part in node.subtree().filter(|part| part.role() == Role::Identifier).map(Node::text) {
        parts.push(part);
        if part.starts_with(char::is_uppercase) {
            break;
        }
    }
    paths.push(parts.join("/"));
}

/// `x -> x` has no list, and `A this` only carries annotations.
fn parameter_count(function: Node) -> usize {
    match function.child("parameters") {
        Some(lone) if lone.role() == Role::Identifier => 1,
        _ => naming::parameters(function).filter(|it| it.kind() != "receiver_parameter").count(),
    }
}
