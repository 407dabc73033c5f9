//! The real program, run in scratch folders.

mod evaluate;
