//! What a survey knows of a value.

use std::ops::BitOr;

use crate::analysis::flow::link::Meaning;

/// A set of the request's ids, by their places in a survey's list.
pub(super) type Ids = u32;
/// It stands for a row that other input than an id selects.
pub(super) const OTHER_ROW: Ids = 1 << (Ids::BITS - 1);

pub(super) mod mark {
    /// The request, or a part of it that the server fills.
    pub(in super::super) const REQUEST: u8 = 1;
    /// The client has sent it.
    pub(in super::super) const INPUT: u8 = 2;
    /// It depends on who calls.
    pub(in super::super) const CALLER: u8 = 4;
    /// It is the caller, or the caller's credentials, and so it is empty without a login.
    pub(in super::super) const IDENTITY: u8 = 8;
    /// It depends on the caller's roles or permissions.
    pub(in super::super) const RIGHTS: u8 = 16;
    /// It depends on the request's address.
    pub(in super::super) const PATH: u8 = 32;
}

#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    pub(super) marks: u8,
    /// The ids that it holds, and those of the rows that it comes from.
    pub(super) ids: Ids,
    pub(super) rows: Ids,
    pub(super) meaning: Meaning,
    /// The literal that it is, by its place in a survey's list.
    pub(super) literal: Option<u16>,
}

impl Value {
    pub(super) const REQUEST: Value = Value::marked(mark::REQUEST);
    pub(super) const INPUT: Value = Value::marked(mark::INPUT);
    pub(super) const IDENTITY: Value = Value::marked(mark::CALLER | mark::IDENTITY);

    pub(super) const fn marked(marks: u8) -> Value {
        Value { marks, ids: 0, rows: 0, meaning: Meaning::UNKNOWN, literal: None }
    }

    pub(super) fn of(meaning: Meaning) -> Value {
        Value { meaning, ..Value::default() }
    }

    pub(super) fn meaning(self, meaning: Meaning) -> Value {
        Value { meaning, ..self }
    }

    pub(super) fn has(self, marks: u8) -> bool {
        self.marks & marks != 0
    }

    pub(super) fn without(self, marks: u8) -> Value {
        Value { marks: self.marks & !marks, ..self }
    }

    /// What is computed from it.
    pub(super) fn derived(self) -> Value {
        Value {
            meaning: Meaning::UNKNOWN,
            literal: None,
            ..self.without(mark::REQUEST | mark::IDENTITY)
        }
    }

    pub(super) fn subjects(self) -> Ids {
        self.ids | self.rows
    }

    pub(super) fn is_from_client(self) -> bool {
        self.has(mark::INPUT) || self.subjects() != 0
    }

    pub(super) fn is_plain(self) -> bool {
        self.marks == 0 && self.subjects() == 0
    }
}

impl BitOr for Value {
    type Output = Value;
    fn bitor(self, other: Value) -> Value {
        Value {
            marks: self.marks | other.marks,
            ids: self.ids | other.ids,
            rows: self.rows | other.rows,
            meaning: self.meaning.or(other.meaning),
            literal: self.literal.or(other.literal),
        }
    }
}

pub(super) fn places(ids: Ids) -> impl Iterator<Item = usize> {
    (0..Ids::BITS as usize - 1).filter(move |place| ids >> place & 1 != 0)
}

/// A name, whatever its letter case and its separators.
pub(in crate::analysis::flow::routes) fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}
