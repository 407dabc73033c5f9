//! Reading code: a project's files, and what each says by itself.

pub(crate) mod git;
pub(crate) mod lang;
pub(crate) mod source;
