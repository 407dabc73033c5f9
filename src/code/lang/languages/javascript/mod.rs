//! JavaScript with JSX, TypeScript and TSX, which have a grammar each and share all else.

mod component;
mod lower;

use crate::code::lang::grammar::{Fields, Role};
use crate::code::lang::imports::{
    Dependency, Files, Imported, Imports, {self},
};
use crate::code::lang::language::{FileNames, Language, Loaded, NameScope, Semantics};
use crate::code::lang::mend::Mend;
use crate::code::lang::naming;
use crate::code::lang::tree::Node;

pub(super) static JAVASCRIPT: Language = dialect(Dialect {
    name: "javascript",
    title: "JavaScript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    interpreters: "node nodejs bun zx",
    #[cfg(feature = "javascript")]
    grammar: Some(|| tree_sitter_javascript::LANGUAGE.into()),
    #[cfg(not(feature = "javascript"))]
    grammar: None,
    // TSX's grammar reads most of Flow's type annotations.
    wider: Some(&TSX),
    script_of: None,
    other_format: |_| None,
});

pub(super) static TYPESCRIPT: Language = dialect(TYPED);

pub(super) static TSX: Language = dialect(Dialect {
    extensions: &["tsx"],
    #[cfg(feature = "typescript")]
    grammar: Some(|| tree_sitter_typescript::LANGUAGE_TSX.into()),
    ..TYPED
});

pub(super) static COMPONENT: Language = dialect(Dialect {
    extensions: &["vue", "svelte"],
    script_of: Some(component::script_of),
    ..TYPED
});

const TYPED: Dialect = Dialect {
    name: "typescript",
    title: "TypeScript",
    extensions: &["ts", "mts", "cts"],
    interpreters: "ts-node tsx deno",
    #[cfg(feature = "typescript")]
    grammar: Some(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    #[cfg(not(feature = "typescript"))]
    grammar: None,
    wider: None,
    script_of: None,
    // Qt keeps its translations in XML files that end in `.ts`.
    other_format: |text| {
        ["<?xml", "<!DOCTYPE TS"].iter().any(|it| text.starts_with(it)).then_some("XML")
    },
};

#[derive(Clone, Copy)]
struct Dialect {
    name: &'static str,
    title: &'static str,
    extensions: &'static [&'static str],
    interpreters: &'static str,
    grammar: Option<fn() -> tree_sitter::Language>,
    wider: Option<&'static Language>,
    script_of: Option<fn(&str) -> Vec<u8>>,
    other_format: fn(&str) -> Option<&'static str>,
}

/// Kinds of node that only one grammar has do no harm in the others.
const fn dialect(own: Dialect) -> Language {
    let Dialect { name, title, extensions, interpreters, grammar, wider, other_format, .. } = own;
    Language {
        name,
        title,
        family: "javascript",
        extensions,
        files: FileNames {
            tests: &["*[._-]{test,spec,e2e,cy}.*", "*[a-z]Spec.js", "*.stories.*", "test.*"],
            sure_tests: &["*.{test,spec,e2e,cy,stories}.*"],
            generated: &[
                "*[.-]{min,bundle,pack,umd,chunk}.*",
                "*.d.{ts,mts,cts}",
                "*_pb.*",
                "*.{pb,gen,generated}.*",
            ],
            interpreters,
            other_format,
            ..FileNames::PLAIN
        },
        catalogue: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue/javascript.toml")),
        runs_in_browsers: true,
        name_scope: NameScope::File,
        folder_module: Some("index"),
        imports: Imports { list, library_name, resolve, owner: |_| None },
        grammar,
        roles: ROLES,
        fields: Fields {
            callee: &["name", "function", "constructor", "type", "property", "attribute"],
            target: &["left", "name", "key", "property"],
            value: &["right", "value"],
            parents: &[],
        },
        nests_functions: true,
        is_docstring: |_| false,
        annotates_in_comments: false,
        receiver: |_| None,
        parameter_count,
        can_be_abridged: true,
        script_of: own.script_of,
        mends: MENDS,
        join_lines: |_| (),
        wider_dialect: wider,
        lowering: lower::RULES,
        semantics: Semantics {
            has_optional_arguments: true,
            // Types are erased.
            converts_to_type: |_| false,
            ..Semantics::PLAIN
        },
        loaded: Loaded::new(),
    }
}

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
fn list(node: Node, all: &mut Vec<Dependency>) {
    let source = match node.child("function") {
        Some(called) if matches!(called.text(), "require" | "import") => {
            node.child("arguments").and_then(|arguments| arguments.named_children().next())
        }
        _ => node.child("source"),
    };
    all.extend(source.and_then(naming::literal).map(|path| Dependency::Named(path.into())));
}

/// `x => x` has no list, and TypeScript's `this: T` only gives a type.
fn parameter_count(function: Node) -> usize {
    let is_this = |it: &Node| it.child("pattern").is_some_and(|name| name.kind() == "this");
    naming::parameters(function)
        .filter(|it| !is_this(it))
        .chain(function.child("parameter"))
        .count()
}

/// `@/`, `~/`, `#` and `$` start the usual aliases for the source root.
fn library_name(path: &str) -> Option<&str> {
    let is_own = path.starts_with(['.', '~', '$', '#']) || path.starts_with("@/");
    (!is_own).then(|| path.strip_prefix("node:").unwrap_or(path))
}

/// A bare name is a package.
fn resolve(path: &str, is_known: bool, files: &dyn Files) -> Option<Imported> {
    let from_root = path.trim_start_matches(['@', '~', '#', '$']).trim_start_matches('/');
    let may_be_own = !is_known && (path.contains(['/', '.']) || from_root != path);
    may_be_own.then(|| imports::module(super::without_extension(from_root), files))?
}
