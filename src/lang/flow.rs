//! Follows values from the request and from parameters, forward through one unit.
//!
//! It is a hint, not a proof: branches, fields and other functions are ignored. The walk is in
//! source order, so an expression is tainted if a tainted token was met since it began.

use foldhash::HashMap;

use super::tokens::TokenId;

/// The latest tainted tokens, by their node's index. Zero means none.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    input: u32,
    /// Where that input was read from the request.
    input_line: u32,
    parameter: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Input { line: u32 },
    Parameter,
}

#[derive(Default)]
pub(super) struct Taint {
    variables: HashMap<TokenId, Origin>,
    pub(super) seen: Seen,
}

impl Taint {
    pub(super) fn meet(&mut self, origin: Origin, index: u32) {
        match origin {
            Origin::Input { line } => (self.seen.input, self.seen.input_line) = (index, line),
            Origin::Parameter => self.seen.parameter = index,
        }
    }

    pub(super) fn meet_variable(&mut self, variable: TokenId, index: u32) {
        if let Some(&origin) = self.variables.get(&variable) {
            self.meet(origin, index);
        }
    }

    /// The taint of everything from a node up to the walk's position.
    pub(super) fn since(&self, index: u32) -> Option<Origin> {
        if self.seen.input >= index {
            Some(Origin::Input { line: self.seen.input_line })
        } else {
            (self.seen.parameter >= index).then_some(Origin::Parameter)
        }
    }

    pub(super) fn assign(&mut self, variable: TokenId, origin: Option<Origin>) {
        match origin {
            Some(origin) => self.variables.insert(variable, origin),
            None => self.variables.remove(&variable),
        };
    }
}
