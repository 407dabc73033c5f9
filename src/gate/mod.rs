//! The gate: reading a change, and judging it.

pub(crate) mod change;
pub(crate) mod verdict;
