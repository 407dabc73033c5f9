//! What the code shows about a value, apart from the input that it may hold.

use crate::analysis::flow::catalogue::SymbolId;

/// A term of one file's program.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct At {
    pub(crate) file: u32,
    pub(crate) index: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Type {
    #[default]
    Unknown,
    /// It comes from a library.
    Library,
    /// A number, a truth value, a date or one of a fixed set.
    Scalar,
    /// It is declared as one, by a type that nothing enforces.
    ClaimedScalar,
    /// A class of the project, or one of its instances.
    Class(At),
    Function(At),
    /// A literal whose parts have names.
    Object(At),
    Module(u32),
    /// The folder that holds this file.
    Package(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Meaning {
    pub(crate) of: Type,
    /// What the catalogue knows it as. A class of the project can have one too, by its parents.
    pub(crate) symbol: SymbolId,
    /// The constant string that it is, or starts with.
    pub(crate) text: Option<At>,
    /// The expression that a variable or a constant was given.
    pub(crate) definition: Option<At>,
}

impl Meaning {
    pub(crate) const UNKNOWN: Meaning = Meaning::of(Type::Unknown);

    pub(crate) const fn of(of: Type) -> Meaning {
        Meaning { of, symbol: SymbolId::NONE, text: None, definition: None }
    }

    pub(crate) fn library(symbol: SymbolId) -> Meaning {
        let of = if symbol == SymbolId::NONE { Type::Unknown } else { Type::Library };
        Meaning { symbol, ..Meaning::of(of) }
    }

    pub(crate) fn is_known(self) -> bool {
        self != Meaning::UNKNOWN
    }

    pub(crate) fn known(self) -> Option<Meaning> {
        self.is_known().then_some(self)
    }

    /// Fills in what this one does not say.
    pub(crate) fn or(self, other: Meaning) -> Meaning {
        Meaning {
            of: if self.of == Type::Unknown { other.of } else { self.of },
            symbol: self.symbol.or(|| other.symbol),
            text: self.text.or(other.text),
            definition: self.definition.or(other.definition),
        }
    }
}
