//! Small helpers that any part may use.

pub(crate) mod cache;
pub(crate) mod calendar;
pub(crate) mod draft;
pub(crate) mod error;
pub(crate) mod escape;
pub(crate) mod output;
pub(crate) mod path;
pub(crate) mod wording;
