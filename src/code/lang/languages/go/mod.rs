//! Go. A type and the methods that its file declares on it make a class.

mod lower;

use crate::code::lang::grammar::{Fields, Role};
use crate::code::lang::imports::{Dependency, Files, Imported, Imports};
use crate::code::lang::language::{FileNames, Language, Loaded, NameScope, Semantics};
use crate::code::lang::naming;
use crate::code::lang::tree::Node;
use crate::support::path::{endings, folder_of, joined, upwards};

pub(super) static GO: Language = Language {
    name: "go",
    title: "Go",
    family: "go",
    extensions: &["go"],
    files: FileNames {
        tests: &["*_test.go"],
        sure_tests: &["*_test.go"],
        generated: &["*.pb.go", "*.pb.*.go", "*[._]{gen,generated}.go", "zz_generated*.go"],
        ..FileNames::PLAIN
    },
    catalogue: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue/go.toml")),
    runs_in_browsers: false,
    name_scope: NameScope::Folder,
    folder_module: None,
    imports: Imports { list, library_name: |path| Some(path), resolve, owner: |_| None },
    #[cfg(feature = "go")]
    grammar: Some(|| tree_sitter_go::LANGUAGE.into()),
    #[cfg(not(feature = "go"))]
    grammar: None,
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
    is_docstring: |_| false,
    annotates_in_comments: false,
    receiver,
    parameter_count,
    // The grammar wants a type after `new(`, and loses functions at a value. Under another name it
    // is a plain call, which takes everything but the types that the first two lines match.
    script_of: None,
    can_be_abridged: true,
    mends: &[(
        r"(?x) \bnew\( \** (?: \[ | map\[ | chan\b | func\b ) [^{\n]*? \)
             | \bnew\( [^(){\n]* \b (?: struct | interface ) \{\}\)
             | \b(n)ew\(",
        &["_"],
    )],
    join_lines: |_| (),
    wider_dialect: None,
    lowering: lower::RULES,
    semantics: Semantics {
        declares_methods_apart: true,
        shares_variables: true,
        ..Semantics::PLAIN
    },
    loaded: Loaded::new(),
};

fn list(node: Node, all: &mut Vec<Dependency>) {
    if node.role() == Role::Import {
        let paths = node.subtree().filter_map(naming::literal).map(without_version);
        all.extend(paths.map(|path| Dependency::Named(path.into())));
    }
}

/// A major version is no part of a package's name: `echo/v4`, `yaml.v3`.
fn without_version(path: &str) -> &str {
    let is_version =
        |part: &str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    // No module's path ends in `/v1`, so that is a package of its own.
    let versioned =
        path.rsplit_once(['/', '.']).filter(|it| is_version(it.1) && !path.ends_with("/v1"));
    versioned.map_or(path, |it| it.0)
}

/// The end of the path is a folder, counted from some folder above the file.
fn resolve(path: &str, is_known: bool, files: &dyn Files) -> Option<Imported> {
    let is_standard = !path.split('/').next().is_some_and(|host| host.contains('.'));
    if is_known && (is_standard || path.matches('/').count() < 3) {
        return None;
    }
    let below = |end| upwards(folder_of(files.own_path())).map(move |it| joined(it, end));
    let mut folders = endings(path).skip(1).flat_map(below);
    folders.find_map(|it| files.file_in(&it)).map(Imported::Package)
}

fn receiver(method: Node) -> Option<Node> {
    method.child("receiver")?.subtree().find(|part| part.kind() == "type_identifier")
}

/// `a, b int` declares two, and a bare `int` one.
fn parameter_count(function: Node) -> usize {
    let names = |group: Node| group.children().filter(|part| part.field() == "name").count();
    naming::parameters(function).map(|group| names(group).max(1)).sum()
}
