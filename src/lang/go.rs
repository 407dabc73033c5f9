//! Go. A type and the methods that its file declares on it make a class.

use std::sync::OnceLock;

use super::language::{Fields, Language, NameScope, Role, Semantics};
use super::naming;
use super::syntax::Node;

pub(super) static GO: Language = Language {
    name: "go",
    family: "go",
    extensions: &["go"],
    test_files: &["*_test.go"],
    generated_files: &["*.pb.go", "*.pb.*.go", "*[._]{gen,generated}.go", "zz_generated*.go"],
    name_scope: NameScope::Folder,
    folder_module: None,
    grammar: || tree_sitter_go::LANGUAGE.into(),
    roles: &[
        (Role::Comment, "comment"),
        (Role::Import, "import_declaration package_clause"),
        (Role::Class, "type_spec"),
        (Role::Function, "function_declaration method_declaration"),
        (Role::Closure, "func_literal"),
        (Role::Parameters, "parameter_list"),
        (Role::If, "if_statement"),
        (Role::Loop, "for_statement"),
        (Role::Switch, "expression_switch_statement type_switch_statement select_statement"),
        (Role::Decision, "expression_case type_case communication_case '&& '||"),
        (Role::Return, "return_statement"),
        (Role::Call, "call_expression"),
        (Role::Assignment, "assignment_statement short_var_declaration var_spec range_clause"),
        (Role::Index, "index_expression slice_expression"),
        (Role::Cast, "type_assertion_expression type_conversion_expression"),
        (Role::Binary, "binary_expression"),
        (Role::Comparison, "'== '!= '< '> '<= '>="),
        (Role::Join, "'+ '+="),
        (Role::Identifier, "identifier field_identifier type_identifier package_identifier"),
        (Role::Number, "int_literal float_literal imaginary_literal rune_literal"),
        (Role::Text, "interpreted_string_literal raw_string_literal"),
    ],
    fields: Fields {
        callee: &["name", "function", "type", "field"],
        target: &["left", "name"],
        value: &["right", "value"],
        parents: &[],
    },
    nests_functions: false,
    imports,
    is_docstring: |_| false,
    annotates_in_comments: false,
    receiver,
    parameter_count,
    // The grammar wants a type after `new(`, and loses functions at a value. Under another name it
    // is a plain call, which takes everything but the types that the first two lines match.
    mends: &[(
        r"(?x) \bnew\( \** (?: \[ | map\[ | chan\b | func\b ) [^{\n]*? \)
             | \bnew\( [^(){\n]* \b (?: struct | interface ) \{\}\)
             | \b(n)ew\(",
        &["_"],
    )],
    join_lines: |_| (),
    wider_dialect: None,
    lowering: super::lower::go::RULES,
    semantics: Semantics { has_packages: true, ..Semantics::PLAIN },
    loaded: OnceLock::new(),
};

fn imports(node: Node, paths: &mut Vec<String>) {
    if node.role() == Role::Import {
        paths.extend(node.subtree().filter_map(naming::literal).map(str::to_owned));
    }
}

fn receiver(method: Node) -> Option<Node> {
    method.child("receiver")?.subtree().find(|part| part.kind() == "type_identifier")
}

/// `a, b int` declares two, and a bare `int` one.
fn parameter_count(function: Node) -> usize {
    let names = |group: Node| group.children().filter(|part| part.field() == "name").count();
    naming::parameters(function).map(|group| names(group).max(1)).sum()
}
