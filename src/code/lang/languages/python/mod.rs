//! Python 2 and 3.

mod lower;

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::code::lang::grammar::{Fields, Role};
use crate::code::lang::imports::{
    Dependency, Files, Imported, Imports, {self},
};
use crate::code::lang::language::{FileNames, Language, Loaded, NameScope, Semantics};
use crate::code::lang::naming::{clip, literal, parameters};
use crate::code::lang::tree::Node;

pub(super) static PYTHON: Language = Language {
    name: "python",
    title: "Python",
    family: "python",
    extensions: &["py", "pyw"],
    files: FileNames {
        tests: &["test_*.py", "*_test.py", "*_tests.py", "tests.py", "conftest.py"],
        sure_tests: &["{conftest,tests}.py"],
        generated: &["*_pb2.py", "*_pb2_grpc.py"],
        interpreters: "python pypy jython uv",
        ..FileNames::PLAIN
    },
    catalogue: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue/python.toml")),
    runs_in_browsers: false,
    name_scope: NameScope::File,
    folder_module: Some("__init__"),
    imports: Imports {
        list,
        library_name: |dotted| Some(dotted).filter(|it| !it.starts_with('.')),
        resolve,
        owner: |_| None,
    },
    #[cfg(feature = "python")]
    grammar: Some(|| tree_sitter_python::LANGUAGE.into()),
    #[cfg(not(feature = "python"))]
    grammar: None,
    roles: &[
        (Role::Comment, "comment line_continuation"),
        (Role::Import, "import_statement import_from_statement future_import_statement"),
        (Role::Annotation, "decorator"),
        (Role::Class, "class_definition"),
        (Role::Function, "function_definition"),
        (Role::Parameters, "parameters"),
        (Role::Indented, "block"),
        (Role::If, "if_statement elif_clause"),
        (Role::Loop, "for_statement while_statement for_in_clause"),
        (Role::Switch, "match_statement"),
        (Role::Catch, "except_clause"),
        (Role::Decision, "conditional_expression case_clause if_clause 'and 'or"),
        (Role::Return, "return_statement"),
        (Role::Throw, "raise_statement"),
        (Role::Call, "call"),
        (Role::Assignment, "assignment augmented_assignment named_expression"),
        (Role::Index, "subscript"),
        (Role::Binary, "comparison_operator"),
        (Role::Comparison, "'== '!= '< '> '<= '>= 'in 'is"),
        (Role::Join, "'+ '+= '%"),
        (Role::Identifier, "identifier"),
        (Role::Number, "integer float"),
        (Role::Quoted, "string"),
        (Role::Text, "string_content"),
    ],
    fields: Fields {
        callee: &["name", "function", "type", "attribute"],
        target: &["left", "name"],
        value: &["right", "value"],
        parents: &["superclasses"],
    },
    nests_functions: false,
    is_docstring,
    annotates_in_comments: false,
    receiver: |_| None,
    parameter_count,
    // The grammar ends a block at an unindented comment, even after a decorator.
    script_of: None,
    can_be_abridged: false,
    mends: &[(r"(?m)^[ \t]+[^\s#].*\n((?:[ \t]*(?:#.*)?\n)*[ \t]*#.*)", &[""])],
    join_lines,
    wider_dialect: None,
    lowering: lower::RULES,
    semantics: Semantics {
        // Only the libraries that fill a model's fields, or a handler's parameters, heed a hint.
        converts_to_type: |declaration| declaration.as_assign().is_some(),
        ..Semantics::PLAIN
    },
    loaded: Loaded::new(),
};

/// `from a import b` imports the module `a`, and `a.b` if there is one.
fn list(node: Node, all: &mut Vec<Dependency>) {
    if node.role() != Role::Import {
        return;
    }
    let module = node.child("module_name").map(|module| clip(module.text()));
    for name in node.children().filter(|child| child.field() == "name") {
        let name = name.child("name").unwrap_or(name).text();
        all.push(Dependency::Named(module.map_or(name.into(), |it| imports::qualified(it, name))));
    }
    all.extend(module.map(|it| Dependency::Named(it.into())));
}

fn is_docstring(statement: Node) -> bool {
    statement.children().all(|child| literal(child).is_some())
}

fn resolve(dotted: &str, is_known: bool, files: &dyn Files) -> Option<Imported> {
    let name = dotted.trim_start_matches('.');
    let climb = match dotted.len() - name.len() {
        0 => String::new(),
        dots => format!("./{}", "../".repeat(dots - 1)),
    };
    (!is_known).then(|| imports::module(&(climb + &name.replace('.', "/")), files))?
}

/// A lone `/` or `*` only says how the parameters around it are passed.
fn parameter_count(function: Node) -> usize {
    let is_marker = |it: &Node| matches!(it.kind(), "positional_separator" | "keyword_separator");
    parameters(function).filter(|it| !is_marker(it)).count()
}

/// Indentation means nothing inside brackets, but the grammar ends a block at a dedent there. A
/// bracket that is never closed joins no lines.
fn join_lines(text: &mut [u8]) {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let strings = ['"', '\''].map(|q| {
            format!(r"{q}{q}{q}(?s:\\.|[^\\])*?{q}{q}{q}|{q}(?:\\(?s:.)|[^\\\n{q}])*{q}?")
        });
        let pattern = format!(r"(?-u){}|#.*|\\?\n|[(\[{{}}\])]", strings.join("|"));
        Regex::new(&pattern).expect("a test compiles it")
    });
    let (mut depth, mut blanks, mut closed) = (0_usize, Vec::new(), 0);
    for token in TOKEN.find_iter(text) {
        match token.as_bytes()[0] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'#' | b'\\' | b'\n' if depth > 0 => blanks.push(token.range()),
            _ => {}
        }
        if depth == 0 {
            closed = blanks.len();
        }
    }
    blanks.into_iter().take(closed).for_each(|range| text[range].fill(b' '));
}
