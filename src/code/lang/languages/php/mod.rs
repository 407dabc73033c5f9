//! PHP 5 to 8.4, mixed with HTML.

mod lower;

use crate::code::lang::grammar::{Fields, Role};
use crate::code::lang::imports::{
    Dependency, Imports, {self},
};
use crate::code::lang::language::{FileNames, Language, Loaded, NameScope, Semantics};
use crate::code::lang::naming::{
    clip, {self},
};
use crate::code::lang::tree::Node;

pub(super) static PHP: Language = Language {
    name: "php",
    title: "PHP",
    family: "php",
    extensions: &[
        "php", "phtml", "inc", "module", "install", "theme", "profile", "engine", "ctp", "php3",
        "php4", "php5", "php7", "php8",
    ],
    files: FileNames {
        tests: &["*[a-z0-9]{Test,TestCase,Cest}.php"],
        sure_tests: &["*{TestCase,Cest}.php"],
        generated: &["_ide_helper*.php", ".phpstorm.meta.php"],
        interpreters: "php php-cgi php-cli",
        has_tag: Some(|text| {
            text.match_indices("<?").any(|(at, _)| !text[at..].starts_with("<?xml"))
        }),
        // Debian's packaging, desktop themes, shells and manuals use these too.
        shared_extensions: "inc module install theme profile engine",
        ..FileNames::PLAIN
    },
    catalogue: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue/php.toml")),
    runs_in_browsers: false,
    name_scope: NameScope::Project,
    folder_module: None,
    imports: Imports {
        list,
        library_name: |path| Some(path),
        // A namespace need not be the folder's path, but a library's class has another name.
        resolve: |path, is_known, files| {
            imports::declaration(path, 1 + usize::from(is_known), files)
        },
        owner: imports::capitalised_owner,
    },
    grammar: Some(|| tree_sitter_php::LANGUAGE_PHP.into()),
    roles: &[
        (Role::Comment, "comment"),
        (Role::Import, "namespace_use_declaration namespace_name"),
        (Role::Annotation, "attribute"),
        (Role::Class, "class_declaration interface_declaration trait_declaration enum_declaration"),
        (Role::Parents, "base_clause class_interface_clause"),
        (Role::Function, "function_definition method_declaration"),
        (Role::Closure, "anonymous_function arrow_function"),
        (Role::Parameters, "formal_parameters"),
        (Role::Block, "compound_statement"),
        (Role::If, "if_statement else_if_clause"),
        (Role::Else, "else_clause"),
        (Role::Loop, "for_statement foreach_statement while_statement do_statement"),
        (Role::Switch, "switch_statement match_expression"),
        (Role::Catch, "catch_clause"),
        (
            Role::Decision,
            "conditional_expression case_statement match_conditional_expression
             '&& '|| 'and 'or '?? '??=",
        ),
        (Role::Return, "return_statement exit_statement"),
        (Role::Throw, "throw_expression"),
        (
            Role::Call,
            "function_call_expression member_call_expression nullsafe_member_call_expression
             scoped_call_expression object_creation_expression",
        ),
        (Role::Argument, "argument"),
        (
            Role::Builtin,
            "echo_statement print_intrinsic include_expression include_once_expression
             require_expression require_once_expression",
        ),
        (
            Role::Assignment,
            "assignment_expression augmented_assignment_expression reference_assignment_expression",
        ),
        (Role::Index, "subscript_expression"),
        (Role::Cast, "cast_expression"),
        (Role::Binary, "binary_expression"),
        (Role::Comparison, "'== '!= '=== '!== '<> '< '> '<= '>="),
        (Role::Join, "'. '.="),
        (Role::Identifier, "name variable_name"),
        (Role::Number, "integer float"),
        (Role::Quoted, "encapsed_string heredoc heredoc_body shell_command_expression"),
        (Role::Text, "string string_content nowdoc"),
        (Role::Markup, "text"),
    ],
    fields: Fields {
        callee: &["name", "function", "type"],
        target: &["left"],
        value: &["right"],
        parents: &[],
    },
    nests_functions: false,
    is_docstring: |_| false,
    annotates_in_comments: true,
    receiver: |_| None,
    parameter_count: |function| naming::parameters(function).count(),
    script_of: None,
    can_be_abridged: true,
    mends: &[
        // `$text{0}`, which PHP 8 dropped.
        (r"(?:\$\w+|\]|->\w+)(\{)[\w$+\-*/% (),>\[\]]+(\})", &["[", "]"]),
        // PHP 8.5 has a cast that throws a result away.
        (r"(?i:(\(\s*void\s*\)))", &[""]),
        // Names of classes that PHP 7 reserved.
        (
            r"\b(?:class|extends|new|instanceof) +(?i:(o)bject|(s)tring|(n)ull|(f)loat|(i)nt)\b",
            &["_"; 5],
        ),
        (r"[^\w$\\>:](?i:(o)bject|(s)tring)::", &["_"; 2]),
    ],
    join_lines: |_| (),
    wider_dialect: None,
    lowering: lower::RULES,
    semantics: Semantics {
        ignores_case: true,
        sigil: Some('$'),
        namespace_separator: Some('\\'),
        call_method: Some("__invoke"),
        ..Semantics::PLAIN
    },
    loaded: Loaded::new(),
};

/// The literal end of an included path. Classes need no import: their names are global.
fn list(node: Node, all: &mut Vec<Dependency>) {
    if node.role() == Role::Builtin && node.kind().ends_with("_expression") {
        // The last nodes may be closing quotes and brackets.
        let tail = node.subtree().rev().take(4).find(|part| part.role() == Role::Text);
        let path = tail.map(|tail| clip(tail.text()).trim_matches(['\'', '/']));
        all.extend(path.map(|path| Dependency::Script(path.into())));
    }
}
