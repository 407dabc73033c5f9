//! Follows input from a request to dangerous calls, across functions and files, and finds the
//! routes by which requests come. No I/O.
//!
//! `lang` lowers each file to one form, and `catalogue` says what libraries do. `link` finds what a
//! name refers to, `eval` runs one function on the taint of its values, and `solve` repeats that
//! until every summary that is needed has settled.

pub(crate) mod catalogue;
mod context;
mod defence;
mod describe;
mod eval;
mod identity;
mod key;
mod kind;
mod link;
mod local;
mod memo;
mod pattern;
mod project;
mod routes;
mod settings;
mod solve;
mod stored;
mod taint;
mod template;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use defence::{Defence, Defences};
pub(crate) use identity::with_concerns;
pub(crate) use kind::Kind;
pub(crate) use link::{Linker, Source};
pub(crate) use local::{Use, facts, uses};
pub(crate) use memo::Memo;
pub(crate) use project::flows;
pub(crate) use routes::{
    Concern, ConcernKind, Demand, Guard, Holder, Route, Selection, guard_in, is_string_in,
    mark_concerns, routes, waived_policies,
};
use serde::{Deserialize, Serialize};
pub(crate) use settings::{SwitchedOff, strings_given, switched_off, switched_off_in_template};
use taint::Access;
pub(crate) use taint::Action;
pub(crate) use template::{translate, translate_settings};

use crate::analysis::settle::{Dismissal, Id};

#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) struct Place {
    pub(crate) path: String,
    pub(crate) line: u32,
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.path, self.line)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Step {
    pub(crate) place: Place,
    /// In the text of its file.
    pub(crate) offset: u32,
    pub(crate) action: Action,
    /// What is read, assigned or called. It may be empty.
    pub(crate) name: String,
}

/// Input from a request reaches a dangerous call.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Flow {
    /// The analysis leaves these two for `identity` to fill in.
    pub(crate) id: Id,
    pub(crate) dismissed: Option<Dismissal>,
    pub(crate) kind: Kind,
    /// Every step was resolved, and no check or unknown call lies on the way.
    pub(crate) is_sure: bool,
    /// Something on the way probably defends, so it is shown only on request.
    pub(crate) is_weak: bool,
    /// How many more sources reach its sink. None if another of them stands for it.
    pub(crate) other_sources: Option<u32>,
    /// It starts at data from a database, which an earlier request may have put there.
    pub(crate) is_stored: bool,
    /// From the source to the sink, both included.
    pub(crate) steps: Vec<Step>,
    /// The call that hands the input over, in the function that has both it and the way to the sink.
    pub(crate) via: Place,
    via_offset: u32,
    /// That function's name.
    pub(crate) function: String,
    input: Access,
    /// A digest of the constant text in that call, and in the dangerous one.
    pub(crate) wording: u64,
}

/// How much a flow shows, the most first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Certainty {
    Sure,
    Possible,
    Stored,
}

impl Certainty {
    pub(crate) fn source(self, kind: Kind) -> &'static str {
        if self == Certainty::Stored { "stored data" } else { kind.source() }
    }

    pub(crate) fn verb(self) -> &'static str {
        if self == Certainty::Sure { "reaches" } else { "may reach" }
    }
}

impl Flow {
    pub(crate) fn certainty(&self) -> Certainty {
        match self {
            Flow { is_sure: true, .. } => Certainty::Sure,
            Flow { is_stored: false, .. } => Certainty::Possible,
            _ => Certainty::Stored,
        }
    }

    /// Equal for flows of one part of the request, through whatever name they read it.
    pub(crate) fn input(&self) -> u64 {
        let is_whole = self.input.parts().next().is_none();
        crate::code::lang::ir::digest((self.input.parts, is_whole.then_some(self.input.origin)))
    }

    pub(crate) fn source(&self) -> &Step {
        &self.steps[0]
    }

    pub(crate) fn sink(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }
}

/// A limit that keeps the analysis linear.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) enum Bound {
    Depth,
    Steps,
    Rounds,
    Flows,
    Sinks,
    Inputs,
}

impl std::fmt::Display for Bound {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Bound::Depth => "the code is nested too deeply",
            Bound::Steps => "the function takes too many steps",
            Bound::Rounds => "a loop or a recursion does not settle",
            Bound::Flows => "the function has too many flows of one kind",
            Bound::Sinks => "one parameter reaches too many dangerous calls of one kind",
            Bound::Inputs => "one value holds too many inputs",
        })
    }
}

/// A place from which some flows may be missing.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) struct Unfollowed {
    pub(crate) place: Place,
    pub(crate) last_line: u32,
    pub(crate) bound: Bound,
}

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Flows {
    /// By certainty, and then by place.
    pub(crate) all: Vec<Flow>,
    /// Those that are shown only on request.
    pub(crate) weak: Vec<Flow>,
    /// Those that were taken out of `all`.
    pub(crate) dismissed: Vec<Flow>,
    /// The comments at open flows that give no reason, or another kind.
    pub(crate) idle_comments: Vec<Place>,
    pub(crate) unfollowed: Vec<Unfollowed>,
    /// Whether any input was recognised.
    pub(crate) has_input: bool,
    /// How many files import a web framework, and how many functions read input.
    pub(crate) web_files: usize,
    pub(crate) readers: usize,
}

impl Flows {
    fn absorb(&mut self, other: Flows) {
        self.all.extend(other.all);
        self.unfollowed.extend(other.unfollowed);
        self.has_input |= other.has_input;
        self.readers += other.readers;
    }

    /// One for each sink and kind.
    pub(crate) fn results(&self) -> impl Iterator<Item = &Flow> {
        self.all.iter().filter(|it| it.other_sources.is_some())
    }

    /// Whether so little input was recognised that the project's way of reading it is probably unknown.
    pub(crate) fn lacks_input(&self) -> bool {
        const WEB_FILES_PER_READER: usize = 10;
        self.web_files > WEB_FILES_PER_READER * self.readers.max(1)
    }
}
