//! What the walk keeps track of.

use foldhash::HashMap;

use super::outline::{Name, Site, Tally};

/// A class or method that the walk is in, or the file.
#[derive(Default)]
pub(super) struct Open {
    pub(super) site: Site,
    /// The index at which it ends, unless it is the file.
    pub(super) until: Option<u32>,
    pub(super) tally: Tally,
    /// The blocks and the branches that the walk is in.
    pub(super) blocks: u32,
    pub(super) branches: u32,
    pub(super) lines_before: u32,
    pub(super) words_before: usize,
}

#[derive(Default)]
pub(super) struct Declarations<'s> {
    /// Those that hold the open one, outermost first.
    pub(super) around: Vec<Open>,
    pub(super) initializers: u32,
    pub(super) anonymous_classes: u32,
    /// How many there were of each name, by the class around them.
    pub(super) local_classes: HashMap<(u32, Name), u32>,
    /// By class and name.
    pub(super) field_ids: HashMap<(u32, &'s str), u32>,
    /// For each method, the fields of its class that it uses.
    pub(super) used_fields: Vec<Vec<u32>>,
}

/// Nodes that were met, by index, so that leaving a construct need not search it again.
#[derive(Default)]
pub(super) struct Marks {
    /// One entry for each `&` or `|` in the text, a pair counting once.
    pub(super) ands_and_ors: Vec<u32>,
    /// Or class body, or switch.
    pub(super) last_block: u32,
    pub(super) last_log_call: u32,
    /// Operators below this index belong to a chain that has been counted.
    pub(super) chain_end: u32,
}
