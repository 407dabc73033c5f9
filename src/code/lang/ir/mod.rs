//! The intermediate representation: a file's code in a small form that all languages share.
//!
//! It is a tree in a flat array, in source order, and is never deeper than the lowering allows.
//! Only `views` knows in which order a term has its children, and what the [`mark`]s mean.

mod excerpt;
mod views;

use std::hash::{BuildHasher, Hash};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
pub(super) use views::mark;
pub(crate) use views::{
    Assign, AssignKind, CONSTRUCTOR, Call, DEFAULT_EXPORT, Index, Param, Takes,
};

use super::Span;

/// Enough of a string to tell what it is: a query, markup, a URL or a route.
pub(super) const MAX_NAME_BYTES: usize = 200;

/// Whether a string may be only the start of what was written.
pub(crate) fn is_clipped(text: &str) -> bool {
    (MAX_NAME_BYTES - 3..=MAX_NAME_BYTES).contains(&text.len())
}

/// What a term is. Each comment gives its name, if it has one, and then its children.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub(crate) enum Op {
    /// Its name. Annotations, parents as types, then members.
    Class,
    /// Its name, or none for a closure. Annotations, parameters, the returned type, the body.
    Function,
    /// A mark if it takes the remaining arguments. Annotations, a type, the target, the default.
    Parameter,
    /// The last part of its name. What it refers to, then its arguments.
    Annotation,
    /// Its name as written. Its type arguments.
    Type,
    /// Statements. As a value it is the last of them.
    Block,
    /// A condition and a body for each branch, then the body of `else`.
    If,
    /// The subject, then cases.
    Switch,
    /// Labels, of which the default case has none, then the body.
    Case,
    /// What may run any number of times.
    Loop,
    /// A mark if it takes the keys. The target that takes each element, and the collection.
    Each,
    /// The body, then handlers.
    Try,
    Return,
    Throw,
    /// `break` or `continue`.
    Jump,
    /// Its operator, or the mark of a declaration. The target, the value, a type, annotations.
    Assign,
    Name,
    /// A mark for the parent class.
    This,
    /// The path of a module, a package or a class.
    Import,
    /// The start of a constant string.
    Text,
    /// Any other constant, as written.
    Literal,
    /// Its name. The object.
    Field,
    /// The object and the index.
    Index,
    /// The callee, then the arguments.
    Call,
    /// The class, then the arguments.
    New,
    /// The key, or an argument's name. The value.
    Keyed,
    Spread,
    /// A list, a map or an object, or a pattern that takes one apart. Its type's name, if any.
    List,
    /// Strings and values that are joined into a string.
    Join,
    /// An operator, or a cast, whose result holds no text. Its operands.
    Operator,
    Not,
    And,
    /// The first of its operands that is set.
    Or,
    /// The condition and the two values.
    Choice,
    /// A cast that keeps the value. The type and the value.
    Cast,
    /// Anything else. Its parts run, and its value is unknown.
    Other,
}

impl Op {
    /// Its name in the tokens that models store, which must never change.
    pub(crate) fn token(self) -> &'static str {
        match self {
            Op::Class => "Class",
            Op::Function => "Function",
            Op::Parameter => "Parameter",
            Op::Annotation => "Annotation",
            Op::Type => "Type",
            Op::Block => "Block",
            Op::If => "If",
            Op::Switch => "Switch",
            Op::Case => "Case",
            Op::Loop => "Loop",
            Op::Each => "Each",
            Op::Try => "Try",
            Op::Return => "Return",
            Op::Throw => "Throw",
            Op::Jump => "Jump",
            Op::Assign => "Assign",
            Op::Name => "Name",
            Op::This => "This",
            Op::Import => "Import",
            Op::Text => "Text",
            Op::Literal => "Literal",
            Op::Field => "Field",
            Op::Index => "Index",
            Op::Call => "Call",
            Op::New => "New",
            Op::Keyed => "Keyed",
            Op::Spread => "Spread",
            Op::List => "List",
            Op::Join => "Join",
            Op::Operator => "Operator",
            Op::Not => "Not",
            Op::And => "And",
            Op::Or => "Or",
            Op::Choice => "Choice",
            Op::Cast => "Cast",
            Op::Other => "Other",
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Entry {
    pub(super) op: Op,
    /// An index into the names. Zero is the empty name.
    pub(super) name: u32,
    pub(super) line: u32,
    /// In the text. It tells apart the functions of one line.
    pub(super) offset: u32,
    /// This entry and all below it.
    pub(super) size: u32,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Program {
    pub(super) entries: Vec<Entry>,
    /// Every name, end to end.
    pub(super) spelling: String,
    /// Where each name starts, and where the last ends.
    pub(super) name_bounds: Vec<u32>,
    /// From the first code that was nested too deeply to be lowered, to the last.
    pub(crate) too_deep: Option<Span>,
}

/// A program as it is kept until an analysis reaches it, in about a third of the room.
#[derive(Clone, Debug, Default, Deserialize, Hash, PartialEq, Serialize)]
pub(crate) struct PackedProgram(#[serde(with = "serde_bytes")] Box<[u8]>);

impl PackedProgram {
    /// Of it and of the language that has this extension.
    pub(crate) fn digest(&self, extension: &str) -> u64 {
        digest((extension, self))
    }

    pub(crate) fn unpack(&self) -> Option<Program> {
        postcard::from_bytes(&self.0).ok()
    }
}

impl Program {
    pub(crate) fn pack(&self) -> PackedProgram {
        // A number takes at most five bytes. Writing to a slice is twice as fast as to a vector.
        let numbers = self.entries.len() * 5 + self.name_bounds.len() + 5;
        let mut room = vec![0; numbers * 5 + self.spelling.len()];
        PackedProgram(
            postcard::to_slice(self, &mut room).map_or(Box::default(), |it| (&*it).into()),
        )
    }

    /// The function that stands for the code outside all others.
    pub(crate) fn root(&self) -> Term<'_> {
        self.at(0)
    }

    pub(crate) fn at(&self, index: u32) -> Term<'_> {
        Term { program: self, index }
    }

    pub(crate) fn name(&self, id: u32) -> &str {
        let bounds = &self.name_bounds[id as usize..];
        &self.spelling[bounds[0] as usize..bounds[1] as usize]
    }

    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.name_bounds.windows(2).map(|it| &self.spelling[it[0] as usize..it[1] as usize])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'p> {
    program: &'p Program,
    /// Its place in source order.
    pub(crate) index: u32,
}

impl<'p> Term<'p> {
    fn entry(self) -> &'p Entry {
        &self.program.entries[self.index as usize]
    }

    pub(crate) fn op(self) -> Op {
        self.entry().op
    }

    pub(crate) fn is(self, op: Op) -> bool {
        self.op() == op
    }

    pub(crate) fn has_name(self) -> bool {
        self.name_id() != 0
    }

    /// Equal for equal names within one program.
    pub(crate) fn name_id(self) -> u32 {
        self.entry().name
    }

    pub(crate) fn name(self) -> &'p str {
        self.program.name(self.name_id())
    }

    pub(crate) fn line(self) -> u32 {
        self.entry().line
    }

    pub(crate) fn offset(self) -> u32 {
        self.entry().offset
    }

    /// Another term of its program.
    pub(crate) fn at(self, index: u32) -> Term<'p> {
        self.program.at(index)
    }

    /// The index that follows its last descendant.
    pub(crate) fn after(self) -> u32 {
        self.index + self.entry().size
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Term<'p>> + Clone {
        let end = self.after();
        let within = move |index| (index < end).then(|| self.program.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.after()))
    }

    pub(crate) fn children_of(self, op: Op) -> impl Iterator<Item = Term<'p>> + Clone {
        self.children().filter(move |child| child.is(op))
    }

    pub(crate) fn is_leaf(self) -> bool {
        self.entry().size == 1
    }

    fn first(self) -> Option<Term<'p>> {
        (!self.is_leaf()).then(|| self.program.at(self.index + 1))
    }

    fn nth(self, place: usize) -> Option<Term<'p>> {
        self.children().nth(place)
    }

    /// This term and everything below it, in source order.
    pub(crate) fn subtree(self) -> impl DoubleEndedIterator<Item = Term<'p>> + Clone {
        (self.index..self.after()).map(move |index| self.program.at(index))
    }

    /// The same, without the named functions that are nested in it.
    pub(crate) fn own_subtree(self) -> impl Iterator<Item = Term<'p>> + Clone {
        let end = self.after();
        std::iter::successors(Some(self), move |term| {
            let mut next = term.index + 1;
            while next < end && self.program.at(next).is_named_function() {
                next = self.program.at(next).after();
            }
            (next < end).then(|| self.program.at(next))
        })
    }

    /// The lines of this term and of all below it.
    pub(crate) fn lines(self) -> RangeInclusive<u32> {
        let lines = || self.subtree().map(Term::line);
        lines().fold(u32::MAX, u32::min)..=lines().fold(0, u32::max)
    }

    /// Equal for terms that are written alike, in any layout and in any program.
    pub(crate) fn digest(self) -> u64 {
        let add = |all, it: Term| digest((all, it.op(), it.name(), it.entry().size));
        self.subtree().fold(0, add)
    }
}

/// A hash that is the same in every run of one build.
pub(crate) fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

const SEPARATORS: [char; 4] = ['.', '/', '\\', ':'];

/// The parts of a qualified name or of a module's path, whichever separator the language has.
pub(crate) fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split(SEPARATORS).filter(|part| !part.is_empty())
}

pub(crate) fn is_qualified(name: &str) -> bool {
    name.contains(SEPARATORS)
}

pub(crate) fn last_segment(path: &str) -> &str {
    segments(path).next_back().unwrap_or("")
}

impl std::fmt::Debug for Term<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = if self.has_name() { format!(" {}", self.name()) } else { String::new() };
        write!(formatter, "({}{name}", self.op().token())?;
        self.children().try_for_each(|child| write!(formatter, " {child:?}"))?;
        write!(formatter, ")")
    }
}
