//! Java, up to version 25.

mod lower;

use crate::code::lang::grammar::{Fields, Role};
use crate::code::lang::imports::{
    Dependency, Imports, {self},
};
use crate::code::lang::language::{FileNames, Language, Loaded, NameScope, Semantics};
use crate::code::lang::naming;
use crate::code::lang::tree::Node;

pub(super) static JAVA: Language = Language {
    name: "java",
    title: "Java",
    family: "java",
    extensions: &["java"],
    files: FileNames {
        tests: &["*[a-z0-9]{Test,Tests,TestCase,IT}.java"],
        sure_tests: &["*TestCase.java"],
        // Maven and Gradle ship all of `src/main`.
        is_shipped: |path| path.starts_with("src/main/") || path.contains("/src/main/"),
        package_start,
        interpreters: "java jbang",
        ..FileNames::PLAIN
    },
    catalogue: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue/java.toml")),
    runs_in_browsers: false,
    name_scope: NameScope::Folder,
    folder_module: None,
    imports: Imports {
        list,
        library_name: |path| Some(path),
        resolve: |path, _, files| imports::declaration(path, 2, files),
        owner: imports::capitalised_owner,
    },
    grammar: Some(|| tree_sitter_java_orchard::LANGUAGE.into()),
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
            "decimal_integer_literal hex_integer_literal octal_integer_literal
             binary_integer_literal decimal_floating_point_literal hex_floating_point_literal
             character_literal",
        ),
        (Role::Text, "string_literal"),
    ],
    fields: Fields {
        callee: &["name", "constructor", "type", "field"],
        target: &["left", "name"],
        value: &["right", "value"],
        parents: &[],
    },
    nests_functions: false,
    is_docstring: |_| false,
    annotates_in_comments: false,
    receiver: |_| None,
    parameter_count,
    script_of: None,
    can_be_abridged: true,
    mends: &[],
    join_lines: |_| (),
    wider_dialect: None,
    loaded: Loaded::new(),
    lowering: lower::RULES,
    semantics: Semantics {
        has_implicit_this: true,
        calls_variables: false,
        // Records have them, and Lombok writes them.
        has_implied_accessors: true,
        chains_constructors: true,
        imports_in_functions: false,
        enforces_type: |name| name != "var",
        text_class: Some("String"),
        ..Semantics::PLAIN
    },
};

/// `a.b.C.member` imports the class `a.b.C`.
fn list(node: Node, all: &mut Vec<Dependency>) {
    if node.kind() != "import_declaration" {
        return;
    }
    let mut parts = Vec::new();
    for part in node.subtree().filter(|part| part.role() == Role::Identifier).map(Node::text) {
        parts.push(part);
        if part.starts_with(char::is_uppercase) {
            return all.push(Dependency::Named(parts.join(".")));
        }
    }
    all.push(Dependency::Whole(parts.join(".")));
}

/// `x -> x` has no list, and `A this` only carries annotations.
fn parameter_count(function: Node) -> usize {
    match function.child("parameters") {
        Some(lone) if lone.role() == Role::Identifier => 1,
        _ => naming::parameters(function).filter(|it| it.kind() != "receiver_parameter").count(),
    }
}

fn package_start(folders: &[&str]) -> usize {
    let is_domain = |folder: &&str| matches!(*folder, "com" | "org" | "net" | "io" | "edu" | "gov");
    let source_root = folders.windows(3).position(|run| run[0] == "src" && run[2] == "java");
    source_root
        .map(|at| at + 3)
        .or_else(|| folders.iter().position(is_domain))
        .unwrap_or(folders.len())
}
