//! All that the engine knows of a language.

use std::sync::OnceLock;

use super::grammar::{Fields, Grammar, Role};
use super::imports::Imports;
use super::ir::Term;
use super::lower;
use super::lower::{Rule, Rules};
use super::mend::{Mend, Mender};
use super::tree::Node;

/// Where a name that no import introduces may be defined.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NameScope {
    File,
    /// In the file's folder, or in a folder that it imports.
    Folder,
    Project,
}

/// What the analysis of flows needs to know of how a language finds names.
pub(crate) struct Semantics {
    pub(crate) ignores_case: bool,
    /// What starts the name of every variable, and of nothing else.
    pub(crate) sigil: Option<char>,
    /// What follows the name of a namespace, if it never follows that of a class.
    pub(crate) namespace_separator: Option<char>,
    /// Whether a method reaches its object's members by their bare names.
    pub(crate) has_implicit_this: bool,
    /// Whether a name that is called can mean a variable.
    pub(crate) calls_variables: bool,
    /// Whether a field may have an accessor that the source does not show.
    pub(crate) has_implied_accessors: bool,
    /// Whether a constructor runs its parent's without saying so.
    pub(crate) chains_constructors: bool,
    /// Whether a type's methods may stand in any file of its folder.
    pub(crate) declares_methods_apart: bool,
    /// Whether other files see the variables outside its functions, without an import.
    pub(crate) shares_variables: bool,
    /// Whether a function may import what the whole file then uses.
    pub(crate) imports_in_functions: bool,
    /// Whether a call may leave out any of its last arguments.
    pub(crate) has_optional_arguments: bool,
    /// Whether a value that is declared with this type cannot be of another.
    pub(crate) enforces_type: fn(&str) -> bool,
    /// Whether a value is refused or converted if it is no number, though its declaration says so.
    pub(crate) converts_to_type: fn(Term) -> bool,
    /// The class of its strings, if they have one.
    pub(crate) text_class: Option<&'static str>,
    /// The method that runs when an object is called.
    pub(crate) call_method: Option<&'static str>,
}

impl Semantics {
    pub(super) const PLAIN: Semantics = Semantics {
        ignores_case: false,
        sigil: None,
        namespace_separator: None,
        has_implicit_this: false,
        calls_variables: true,
        has_implied_accessors: false,
        chains_constructors: false,
        declares_methods_apart: false,
        shares_variables: false,
        imports_in_functions: true,
        has_optional_arguments: false,
        enforces_type: |_| false,
        converts_to_type: |_| true,
        text_class: None,
        call_method: None,
    };

    pub(crate) fn has_sigil(&self, name: &str) -> bool {
        self.sigil.is_some_and(|sigil| name.starts_with(sigil))
    }

    /// A variable's name as a field, a named argument or a route spells it.
    pub(crate) fn bare<'n>(&self, variable: &'n str) -> &'n str {
        self.sigil.map_or(variable, |sigil| variable.trim_start_matches(sigil))
    }
}

/// How a language's files, and their roles, are recognised.
pub(crate) struct FileNames {
    /// Globs for the names of files that may hold tests, and for those of them that surely do.
    pub(crate) tests: &'static [&'static str],
    pub(crate) sure_tests: &'static [&'static str],
    /// Globs for the names of files that a tool writes.
    pub(crate) generated: &'static [&'static str],
    /// Whether the build ships the file at a path, whatever its name.
    pub(crate) is_shipped: fn(&str) -> bool,
    /// The place among a path's folders from which they spell a package, and show no role.
    pub(crate) package_start: fn(&[&str]) -> usize,
    /// The programs that a `#!` line names for it, separated by spaces.
    pub(crate) interpreters: &'static str,
    /// Whether a text has the tag that starts code, if code needs one.
    pub(crate) has_tag: Option<fn(&str) -> bool>,
    /// Those of its extensions that count only for a file with that tag.
    pub(crate) shared_extensions: &'static str,
    /// The other format that a text with one of its extensions is in.
    pub(crate) other_format: fn(&str) -> Option<&'static str>,
}

impl FileNames {
    pub(super) const PLAIN: FileNames = FileNames {
        tests: &[],
        sure_tests: &[],
        generated: &[],
        is_shipped: |_| false,
        package_start: |folders| folders.len(),
        interpreters: "",
        has_tag: None,
        shared_extensions: "",
        other_format: |_| None,
    };
}

pub(crate) struct Language {
    pub(crate) name: &'static str,
    /// Its name in a sentence.
    pub(crate) title: &'static str,
    /// The name that dialects share, whose files mix freely in one project.
    pub(crate) family: &'static str,
    pub(crate) extensions: &'static [&'static str],
    pub(crate) files: FileNames,
    /// Its file in `catalogue/`.
    pub(crate) catalogue: &'static str,
    /// Whether a project in another language often has some of it for its pages.
    pub(crate) runs_in_browsers: bool,
    pub(crate) name_scope: NameScope,
    /// The file, without its extension, that an import of its folder means.
    pub(crate) folder_module: Option<&'static str>,
    pub(crate) imports: Imports,
    /// None in a build without its feature.
    pub(super) grammar: Option<fn() -> tree_sitter::Language>,
    /// Node kinds by role, separated by spaces. A leading `'` marks a keyword or an operator.
    pub(super) roles: &'static [(Role, &'static str)],
    pub(super) fields: Fields,
    /// Whether functions are commonly defined by binding closures inside other functions.
    pub(super) nests_functions: bool,
    /// Whether a statement only documents the code, and so is a comment.
    pub(super) is_docstring: fn(Node) -> bool,
    /// Whether frameworks act on the annotations in its docblocks.
    pub(super) annotates_in_comments: bool,
    /// The type of a method that is declared outside that type.
    pub(super) receiver: for<'s> fn(Node<'s>) -> Option<Node<'s>>,
    /// How many parameters a function's definition declares.
    pub(super) parameter_count: fn(Node) -> usize,
    pub(super) lowering: Rules,
    pub(crate) semantics: Semantics,
    /// Whether `/* */` makes a comment, and the depth of indentation means nothing.
    pub(super) can_be_abridged: bool,
    /// For a template that holds a script: the text with all else blanked.
    pub(crate) script_of: Option<fn(&str) -> Vec<u8>>,
    /// For a second parse of a file with syntax errors.
    pub(super) mends: &'static [Mend],
    /// Blanks, for that parse, the line breaks that the grammar takes for syntax and that are none.
    pub(super) join_lines: fn(&mut [u8]),
    /// A dialect with the same table, whose grammar that second parse uses.
    pub(super) wider_dialect: Option<&'static Language>,
    pub(super) loaded: Loaded,
}

/// What is worked out from a language's tables when a file first needs it.
pub(super) struct Loaded {
    grammar: OnceLock<Grammar>,
    mender: OnceLock<Mender>,
    rules: OnceLock<Vec<Rule>>,
}

impl Loaded {
    pub(super) const fn new() -> Loaded {
        Loaded { grammar: OnceLock::new(), mender: OnceLock::new(), rules: OnceLock::new() }
    }
}

impl Language {
    pub(crate) fn is_built(&self) -> bool {
        self.grammar.is_some()
    }

    /// In any letter case.
    pub(crate) fn has_extension(&self, extension: &str) -> bool {
        self.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    }

    /// Whether an import names a file, whose members may be files too.
    pub(crate) fn imports_modules(&self) -> bool {
        self.name_scope == NameScope::File
    }

    pub(super) fn mender(&self) -> &Mender {
        self.loaded.mender.get_or_init(|| Mender::new(self.mends))
    }

    /// For each kind of node.
    pub(super) fn rules(&'static self) -> &'static [Rule] {
        self.loaded.rules.get_or_init(|| lower::by_kind(self.lowering, self.grammar()))
    }

    pub(super) fn grammar(&'static self) -> &'static Grammar {
        self.loaded.grammar.get_or_init(|| {
            let parser_language =
                self.grammar.expect("only a language that is built is ever found")();
            Grammar::new(parser_language, self.roles, &self.fields, self.nests_functions)
        })
    }
}
