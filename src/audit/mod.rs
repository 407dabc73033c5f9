//! The audit: what has been read and found, and what to read next.

pub(crate) mod imported;
pub(crate) mod likeness;
pub(crate) mod plan;
pub(crate) mod review;
