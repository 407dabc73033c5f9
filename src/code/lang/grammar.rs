//! What the nodes of a language's syntax trees mean.

/// What a kind of node means to the walker.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    None,
    Comment,
    Import,
    Annotation,
    Class,
    /// The list of a class's parents and interfaces.
    Parents,
    Function,
    /// A function without a name of its own.
    Closure,
    Parameters,
    /// A block that is no statement, though the name of its kind says so.
    Block,
    /// A block that only its indentation marks.
    Indented,
    If,
    /// An `else` that has a node of its own, through which an `if` continues a chain.
    Else,
    Loop,
    Switch,
    Catch,
    /// A decision that opens no level of nesting: a case, `?:`, `&&`.
    Decision,
    Return,
    Throw,
    Call,
    /// A node that the grammar wraps around each argument of a call.
    Argument,
    /// A statement that acts like a call and is named by its keyword, such as `echo`.
    Builtin,
    /// Binds a value to a name: an assignment, a declarator, a key in an object.
    Assignment,
    Index,
    Cast,
    /// An operator with its operands.
    Binary,
    Comparison,
    /// An operator that joins strings when it stands beside one.
    Join,
    Identifier,
    Number,
    /// A string that has parts.
    Quoted,
    /// A whole string, or a literal part of one.
    Text,
    /// HTML around the code.
    Markup,
}

impl Role {
    /// Whether the node is one token, whatever the grammar puts below it.
    pub(super) fn is_atom(self) -> bool {
        matches!(self, Role::Comment | Role::Identifier | Role::Number | Role::Text | Role::Markup)
    }
}

/// The fields in which a grammar keeps the parts of a construct. The first child in one counts.
pub(super) struct Fields {
    /// What is called, or a step on the way to its last name.
    pub(super) callee: &'static [&'static str],
    /// What an assignment sets, and to what.
    pub(super) target: &'static [&'static str],
    pub(super) value: &'static [&'static str],
    /// A class's parents, where no kind of node marks them.
    pub(super) parents: &'static [&'static str],
}

#[derive(Clone, Default)]
pub(super) struct Kind {
    /// With a leading `'` for a keyword or an operator.
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) is_statement: bool,
    /// False for a keyword or an operator.
    pub(super) is_named: bool,
}

/// A language's tables, indexed by tree-sitter's ids so that the walk compares no strings.
pub(super) struct Grammar {
    pub(super) parser_language: tree_sitter::Language,
    /// The last entry stands for syntax errors.
    pub(super) kinds: Vec<Kind>,
    pub(super) fields: Vec<String>,
    pub(super) parts: &'static Fields,
    pub(super) nests_functions: bool,
}

/// Reads a table whose rows list node kinds, separated by spaces.
pub(crate) fn by_kind_name<'t, T: Copy + 't>(
    rows: impl IntoIterator<Item = &'t (T, &'static str)>,
) -> foldhash::HashMap<&'static str, T> {
    (rows.into_iter())
        .flat_map(|&(meaning, names)| names.split_whitespace().map(move |name| (name, meaning)))
        .collect()
}

impl Grammar {
    pub(super) fn new(
        parser_language: tree_sitter::Language,
        roles: &[(Role, &'static str)],
        parts: &'static Fields,
        nests_functions: bool,
    ) -> Grammar {
        let roles = by_kind_name(roles);
        let kind = |id: u16| {
            let is_named = parser_language.node_kind_is_named(id);
            let mark = if is_named { "" } else { "'" };
            let name = format!("{mark}{}", parser_language.node_kind_for_id(id).unwrap_or(""));
            let role = roles.get(name.as_str()).copied().unwrap_or_default();
            let is_statement = role != Role::Block
                && (name.ends_with("_statement") || name.ends_with("_declaration"));
            Kind { name, role, is_statement, is_named }
        };
        let mut kinds: Vec<Kind> =
            (0..parser_language.node_kind_count() as u16).map(kind).collect();
        kinds.push(Kind { name: "ERROR".into(), is_named: true, ..Kind::default() });
        let fields = (0..=parser_language.field_count() as u16)
            .map(|id| parser_language.field_name_for_id(id).unwrap_or("").to_owned())
            .collect();
        Grammar { parser_language, kinds, fields, parts, nests_functions }
    }

    pub(super) fn error_kind(&self) -> u16 {
        (self.kinds.len() - 1) as u16
    }
}
