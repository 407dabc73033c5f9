//! A column of the table: what it is called, what it means, and how its value is had.

use std::fmt;

use super::{Level, Row};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub(crate) enum Value<'m> {
    Count(u64),
    Real(f32),
    Flag(bool),
    Text(&'m str),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Count(count) => count.fmt(formatter),
            Value::Real(real) => real.fmt(formatter),
            Value::Flag(flag) => flag.fmt(formatter),
            Value::Text(text) => text.fmt(formatter),
        }
    }
}

pub(crate) struct Column {
    pub(crate) name: &'static str,
    pub(super) definition: &'static str,
    /// Files of PHP or Java, with a form feed between them, and the value of the first row.
    pub(super) example: (&'static str, &'static str),
    pub(super) value: for<'m> fn(&Row<'m>) -> Option<Value<'m>>,
}

/// Columns that belong together, and the levels that have them.
pub(super) struct Section {
    pub(super) title: &'static str,
    pub(super) introduction: &'static str,
    pub(super) levels: &'static [Level],
    pub(super) columns: &'static [Column],
}

impl Column {
    /// None where the metric is not defined.
    pub(crate) fn value<'m>(&self, row: &Row<'m>) -> Option<Value<'m>> {
        (self.value)(row)
    }

    /// The value as a model takes it: a flag is 0 or 1, and text is none.
    pub(crate) fn number(&self, row: &Row) -> Option<f64> {
        match self.value(row)? {
            Value::Count(count) => Some(count as f64),
            Value::Real(real) => Some(real.into()),
            Value::Flag(flag) => Some(u8::from(flag).into()),
            Value::Text(_) => None,
        }
    }
}
