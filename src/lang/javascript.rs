//! JavaScript, with JSX.

use std::sync::OnceLock;

use super::language::{Fields, Language, NameScope, Role, Semantics};
use super::mend::Mend;
use super::naming;
use super::syntax::Node;

pub(super) static JAVASCRIPT: Language = dialect(
    "javascript",
    &["js", "jsx", "mjs", "cjs"],
    || tree_sitter_javascript::LANGUAGE.into(),
    TYPED,
);

/// What JavaScript and TypeScript share. Kinds that only one grammar has do no harm in the other.
pub(super) const fn dialect(
    name: &'static str,
    extensions: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    wider_dialect: Option<&'static Language>,
) -> Language {
    Language {
        name,
        family: "javascript",
        extensions,
        test_files: &["*[._-]{test,spec,e2e,cy}.*", "*[a-z]Spec.js", "*.stories.*", "test.*"],
        generated_files: &[
            "*[.-]{min,bundle,pack,umd,chunk}.*",
            "*.d.{ts,mts,cts}",
            "*_pb.*",
            "*.{pb,gen,generated}.*",
        ],
        name_scope: NameScope::File,
        folder_module: Some("index"),
        grammar,
        roles: ROLES,
        fields: Fields {
            callee: &["name", "function", "constructor", "type", "property", "attribute"],
            target: &["left", "name", "key", "property"],
            value: &["right", "value"],
            parents: &[],
        },
        nests_functions: true,
        imports,
        is_docstring: |_| false,
        annotates_in_comments: false,
        receiver: |_| None,
        parameter_count,
        mends: MENDS,
        join_lines: |_| (),
        wider_dialect,
        lowering: super::lower::javascript::RULES,
        semantics: Semantics { module_path, has_optional_arguments: true, ..Semantics::PLAIN },
        loaded: OnceLock::new(),
    }
}

/// TSX's grammar reads most of Flow's type annotations.
#[cfg(feature = "typescript")]
const TYPED: Option<&Language> = Some(&super::typescript::TSX);
#[cfg(not(feature = "typescript"))]
const TYPED: Option<&Language> = None;

const MENDS: &[Mend] = &[
    // TypeScript: a member of a type that is named `export`.
    (r"\b(e)xport *\??[:(]", &["_"]),
    // Flow: exact objects, read-only fields, unnamed keys and parameters, `?() => T`, `typeof`.
    (r"\{(\|)|(\|)\}", &["", ""]),
    (r"(?m)(?:^|[{,;|]) *(\+)\w+\??:", &[""]),
    (r"[{,;]\s*(\[\w+\]):", &["_"]),
    (r": *(\w+ *=>) *(?:void|any|boolean|string|number)\b", &["()=>"]),
    (r": *(\?)\(", &[""]),
    (r"\bimport +(typeof)\b", &["type"]),
];

const ROLES: &[(Role, &str)] = &[
    (Role::Comment, "comment html_comment hash_bang_line"),
    (Role::Import, "import_statement"),
    (Role::Annotation, "decorator"),
    (Role::Class, "class_declaration abstract_class_declaration class"),
    (Role::Parents, "class_heritage"),
    (Role::Function, "function_declaration generator_function_declaration method_definition"),
    (Role::Closure, "function_expression generator_function arrow_function"),
    (Role::Parameters, "formal_parameters"),
    (Role::If, "if_statement"),
    (Role::Else, "else_clause"),
    (Role::Loop, "for_statement for_in_statement while_statement do_statement"),
    (Role::Switch, "switch_statement"),
    (Role::Catch, "catch_clause"),
    (Role::Decision, "ternary_expression switch_case '&& '|| '?? '&&= '||= '??="),
    (Role::Return, "return_statement"),
    (Role::Throw, "throw_statement"),
    (Role::Call, "call_expression new_expression"),
    (
        Role::Assignment,
        "assignment_expression augmented_assignment_expression variable_declarator pair
         field_definition public_field_definition",
    ),
    (Role::Index, "subscript_expression"),
    (Role::Cast, "as_expression"),
    (Role::Binary, "binary_expression"),
    (Role::Comparison, "'== '!= '=== '!== '< '> '<= '>="),
    (Role::Join, "'+ '+="),
    (
        Role::Identifier,
        "identifier property_identifier private_property_identifier type_identifier
         shorthand_property_identifier shorthand_property_identifier_pattern",
    ),
    (Role::Number, "number"),
    (Role::Quoted, "template_string regex"),
    (Role::Text, "string string_fragment regex_pattern"),
    (Role::Markup, "jsx_text"),
];

/// `import ... from "x"`, `import("x")` and `require("x")`.
fn imports(node: Node, paths: &mut Vec<String>) {
    let source = match node.child("function") {
        Some(called) if matches!(called.text(), "require" | "import") => {
            node.child("arguments").and_then(|arguments| arguments.named_children().next())
        }
        _ => node.child("source"),
    };
    // `@/` and `~/` are the usual aliases for the source root.
    let path =
        source.and_then(naming::literal).map(|path| path.trim_start_matches(['@', '~', '/']));
    paths.extend(path.map(str::to_owned));
}

/// `x => x` has no list, and TypeScript's `this: T` only gives a type.
fn parameter_count(function: Node) -> usize {
    let is_this = |it: &Node| it.child("pattern").is_some_and(|name| name.kind() == "this");
    naming::parameters(function)
        .filter(|it| !is_this(it))
        .chain(function.child("parameter"))
        .count()
}

/// A bare name is a package. `@/`, `~/`, `#` and `$` start the usual aliases for the source root.
fn module_path(import: &str) -> Option<String> {
    let from_root = import.trim_start_matches(['@', '~', '#', '$']).trim_start_matches('/');
    (import.contains(['/', '.']) || from_root != import).then(|| from_root.into())
}
