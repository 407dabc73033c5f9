//! What one file declares and refers to, with nothing looked up in other files yet.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::code::lang::Span;

/// An index into the file's names.
pub(crate) type Name = u32;
/// An index into [`Members::terms`].
pub(crate) type TermId = u32;

/// The first term of every file is [`Term::Unknown`].
pub(super) const UNKNOWN: TermId = 0;

/// Modifiers, as the bits that Eclipse's parser and so CK give them.
pub(crate) mod modifier {
    pub(crate) const PUBLIC: u32 = 1;
    pub(crate) const PRIVATE: u32 = 2;
    pub(crate) const PROTECTED: u32 = 4;
    pub(crate) const STATIC: u32 = 8;
    pub(crate) const FINAL: u32 = 16;
    pub(crate) const SYNCHRONIZED: u32 = 32;
    pub(crate) const ABSTRACT: u32 = 1024;
    pub(crate) const VISIBILITY: u32 = PUBLIC | PRIVATE | PROTECTED;

    pub(in super::super) fn bit(keyword: &str) -> u32 {
        const BITS: [(&str, u32); 14] = [
            ("public", PUBLIC),
            ("private", PRIVATE),
            ("protected", PROTECTED),
            ("static", STATIC),
            ("final", FINAL),
            ("synchronized", SYNCHRONIZED),
            ("volatile", 64),
            ("transient", 128),
            ("native", 256),
            ("sealed", 512),
            ("abstract", ABSTRACT),
            ("strictfp", 2048),
            ("non-sealed", 4096),
            ("default", 65536),
        ];
        BITS.iter().find(|(known, _)| known.eq_ignore_ascii_case(keyword)).map_or(0, |bit| bit.1)
    }
}

/// What CK counts in a class or a method. The catalogue defines each.
#[derive(Clone, Copy)]
pub(crate) enum Counter {
    Branches,
    Returns,
    Loops,
    Comparisons,
    Tries,
    Parentheses,
    Strings,
    Numbers,
    Assignments,
    Arithmetic,
    Variables,
    AnonymousClasses,
    InnerClasses,
    Lambdas,
    LogStatements,
    /// This and those below are not sums over a class's methods.
    BlockDepth,
    PrintedLines,
    Words,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Tally([u32; Counter::Words as usize + 1]);

impl Index<Counter> for Tally {
    type Output = u32;
    fn index(&self, counter: Counter) -> &u32 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Tally {
    fn index_mut(&mut self, counter: Counter) -> &mut u32 {
        &mut self.0[counter as usize]
    }
}

impl Tally {
    pub(super) fn absorb(&mut self, part: &Tally) {
        let sums = self.0.iter_mut().zip(part.0).take(Counter::BlockDepth as usize);
        sums.for_each(|(total, count)| *total += count);
        self[Counter::BlockDepth] = self[Counter::BlockDepth].max(part[Counter::BlockDepth]);
    }
}

/// A run of terms in [`Members::list`].
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct List {
    pub(super) start: u32,
    pub(crate) len: u32,
}

/// The innermost class and method around some code.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Site {
    pub(crate) class: Option<u32>,
    pub(crate) method: Option<u32>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub(crate) enum Variance {
    Any,
    Extends,
    Super,
}

/// What gives a lambda its type.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) enum Target {
    Typed(TermId),
    Argument { call: TermId, position: u32 },
}

/// A type as written, or an expression reduced to what decides its type. A local variable is
/// replaced by its type. `scope` is the class in which a name is looked up.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) enum Term {
    Unknown,
    Null,
    Type {
        scope: Option<u32>,
        path: Name,
        arguments: List,
    },
    /// A class of this file, as `this` has it.
    Class(u32),
    Parent(u32),
    TypeVariable {
        name: Name,
        bound: TermId,
    },
    Array(TermId),
    Wildcard(Variance, TermId),
    ClassLiteral(TermId),
    /// An inherited or imported field, a type, or the start of a package.
    Name {
        scope: Option<u32>,
        name: Name,
    },
    Field {
        object: TermId,
        name: Name,
    },
    /// An item of an array or an iterable.
    Element(TermId),
    Arithmetic(TermId, TermId),
    Either(TermId, TermId),
    Call {
        site: Site,
        /// The innermost lambda around it.
        lambda: TermId,
        receiver: Option<TermId>,
        name: Name,
        arguments: List,
    },
    /// A PHP function: the name in the current namespace, or else the global one.
    FunctionCall {
        site: Site,
        name: Name,
        global: Name,
    },
    New {
        site: Site,
        class: TermId,
        arguments: List,
    },
    Lambda {
        /// The lambda around it.
        outer: TermId,
        arity: u32,
        result: Option<TermId>,
        target: Target,
    },
    LambdaParameter {
        lambda: TermId,
        position: u32,
    },
    MethodReference {
        receiver: TermId,
        name: Name,
    },
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) enum ClassKind {
    #[default]
    Class,
    Interface,
    Enum,
    Record,
    Trait,
    Anonymous,
    /// Has no row: what it holds counts for the class around it.
    Annotation,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct ClassOutline {
    /// As written, without package or outer classes.
    pub(crate) name: Name,
    /// What code refers to it by: the name in Java, the full name in lower case in PHP.
    pub(crate) key: Name,
    /// The name of its row.
    pub(crate) title: String,
    pub(crate) kind: ClassKind,
    pub(crate) outer: Option<u32>,
    /// Declared in a method or an expression.
    pub(crate) is_local: bool,
    pub(crate) modifiers: u32,
    pub(crate) span: Span,
    pub(crate) type_variables: List,
    /// For an anonymous Java class this may be an interface.
    pub(crate) parent: Option<TermId>,
    /// Traits too.
    pub(crate) interfaces: List,
    pub(crate) fields: Vec<Field>,
    /// The modifiers of each declaration of fields: `int a, b;` is one.
    pub(crate) field_declarations: Vec<u32>,
    /// Indexes into [`Members::methods`].
    pub(crate) methods: Vec<u32>,
    pub(crate) tally: Tally,
    pub(crate) cohesion: Cohesion,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum FieldKind {
    Declared,
    EnumConstant,
    /// Read through a method of its name: a record's component, an annotation's element.
    Accessed,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Field {
    pub(crate) name: Name,
    pub(crate) kind: FieldKind,
    pub(crate) of_type: TermId,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) enum MethodKind {
    #[default]
    Method,
    Constructor,
    /// With its number in the file, from 1.
    Initializer(u32),
}

/// A method, or a PHP function.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct MethodOutline {
    pub(crate) name: Name,
    /// What calls refer to it by.
    pub(crate) key: Name,
    pub(crate) kind: MethodKind,
    pub(crate) class: Option<u32>,
    pub(crate) modifiers: u32,
    pub(crate) span: Span,
    /// Where the body opens, or else where the declaration or its comment starts.
    pub(crate) line: u32,
    pub(crate) has_body: bool,
    pub(crate) is_documented: bool,
    pub(crate) type_variables: List,
    pub(crate) parameters: List,
    pub(crate) is_variadic: bool,
    pub(crate) returns: TermId,
    pub(crate) tally: Tally,
}

impl MethodOutline {
    pub(crate) fn is_initializer(&self) -> bool {
        matches!(self.kind, MethodKind::Initializer(_))
    }

    pub(crate) fn is_visible(&self) -> bool {
        self.modifiers & modifier::PRIVATE == 0
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Import {
    /// All but the last part.
    pub(crate) from: Name,
    /// None for `*`.
    pub(crate) name: Option<Name>,
    pub(crate) is_static: bool,
}

/// What Walden's metrics count in a PHP file.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Script {
    pub(crate) php_lines: u32,
    /// Operators and operands.
    pub(super) symbols: u32,
    pub(super) distinct_symbols: u32,
}

impl Script {
    pub(crate) fn volume(self) -> f32 {
        self.symbols as f32 * libm::logf(self.distinct_symbols.max(1) as f32)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Dialect {
    Java,
    Php,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Members {
    pub(crate) dialect: Dialect,
    pub(crate) package: String,
    pub(crate) imports: Vec<Import>,
    /// In the order in which they start, as are the methods.
    pub(crate) classes: Vec<ClassOutline>,
    pub(crate) methods: Vec<MethodOutline>,
    pub(crate) terms: Vec<Term>,
    /// The terms whose types the code at a site depends on, besides the classes of its calls.
    pub(crate) uses: Vec<(Site, TermId)>,
    pub(crate) script: Option<Script>,
    pub(super) lists: Vec<TermId>,
    /// All names end to end, and where each starts and the last ends.
    pub(super) spelling: String,
    pub(super) name_bounds: Vec<u32>,
}

impl Members {
    pub(super) fn new(dialect: Dialect) -> Members {
        Members {
            dialect,
            package: String::new(),
            imports: Vec::new(),
            classes: Vec::new(),
            methods: Vec::new(),
            terms: vec![Term::Unknown],
            uses: Vec::new(),
            script: None,
            lists: Vec::new(),
            spelling: String::new(),
            name_bounds: vec![0],
        }
    }

    pub(crate) fn name(&self, name: Name) -> &str {
        let bound = |name: Name| self.name_bounds[name as usize] as usize;
        &self.spelling[bound(name)..bound(name + 1)]
    }

    pub(crate) fn list(&self, list: List) -> &[TermId] {
        &self.lists[list.start as usize..][..list.len as usize]
    }

    pub(crate) fn term(&self, term: TermId) -> Term {
        self.terms[term as usize]
    }

    /// The class whose row takes what is in this one.
    pub(crate) fn row_of(&self, class: Option<u32>) -> Option<u32> {
        std::iter::successors(class, |&class| self.classes[class as usize].outer)
            .find(|&class| self.classes[class as usize].kind != ClassKind::Annotation)
    }
}

/// The catalogue defines each.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Cohesion {
    pub(crate) lcom: u64,
    pub(crate) lcom_star: Option<f32>,
    pub(crate) tight: Option<f32>,
    pub(crate) loose: Option<f32>,
}
