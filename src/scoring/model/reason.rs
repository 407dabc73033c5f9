//! Why code has its score, as data. `report` makes the sentences.

use crate::analysis::flow::{Certainty, Kind};
use crate::analysis::project::history::SecurityCommit;
use crate::code::lang::{Span, Topic};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reason {
    pub(crate) evidence: Evidence,
    /// What it adds to the risk: the log of a factor.
    pub(crate) weight: f32,
    /// The lines that show it, in order.
    pub(crate) lines: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Evidence {
    /// Request input reaches dangerous calls of one kind, by way of the reason's lines.
    Flows {
        kind: Kind,
        certainty: Certainty,
        /// Whether such a call lies here. If none does, those lines only pass the input on.
        ends_here: bool,
    },
    /// A plan moved it up for its likeness to a finding in this file. Both use these names.
    LikeFinding {
        path: String,
        names: Vec<String>,
        /// Whether their files were compared, and not their functions.
        of_files: bool,
    },
    /// The same, mainly for their paths.
    PathLikeFinding(String),
    /// The same, for the likeness of the file that holds it.
    FileLikeFinding(String),
    /// A plan moved it up because it has a finding itself.
    HasFinding,
    FileHasFinding,
    /// A plan moved it down for its likeness to this file, which was read without a finding.
    LikeClean(String),
    /// Other tools' alerts lie in it. The rule is that of the first.
    Alerts {
        count: usize,
        rule: String,
    },
    /// A function passes its parameters to dangerous calls of one kind.
    ParameterFlows(Kind),
    /// The code does what the topic says.
    Topic(Topic),
    /// It uses these names, which are about the topic.
    Names(Topic, Vec<String>),
    /// Words of the code that are common in fixed code.
    Words(Vec<String>),
    /// The same, of the path.
    Path(Vec<String>),
    /// A route's handler lacks the guard that its siblings have.
    MissingGuard,
    Surroundings(Surrounding),
    /// A function lies in a risky file.
    RiskyFile,
    /// A file holds a risky function.
    RiskyFunction(String, Span),
    Branches {
        count: u32,
        nesting: u32,
    },
    /// More than this percentage of the project's files have.
    MoreBranches {
        count: u32,
        percentile: f64,
    },
    MoreCode {
        percentile: f64,
    },
    /// `is_of_file` says that the commits are those of the file around a class or a function.
    Commits {
        kind: CommitKind,
        count: u32,
        since_year: i16,
        is_of_file: bool,
        /// Newest first. Ordinary commits are only counted.
        named: Vec<SecurityCommit>,
    },
    Metric {
        name: &'static str,
        value: f64,
        usual: f64,
    },
    /// Stands in where a model gives no reason.
    Nothing,
}

/// The other files that raise a file's risk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Surrounding {
    Folder,
    Users,
    Uses,
    /// Those with its words, which had commits about security.
    Likeness,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CommitKind {
    SecurityFix,
    Hardening,
    Any { authors: u32 },
}

impl Reason {
    /// One that is shown whatever the model makes of it.
    pub(crate) fn unweighed(evidence: Evidence) -> Reason {
        Reason::new(evidence, 0.0)
    }

    pub(super) fn new(evidence: Evidence, weight: f32) -> Reason {
        Reason { evidence, weight, lines: Vec::new() }
    }

    /// The commits that show it.
    pub(crate) fn commits(&self) -> &[SecurityCommit] {
        if let Evidence::Commits { named, .. } = &self.evidence { named } else { &[] }
    }

    /// Where it lies, unless it is about the whole of what it explains.
    pub(crate) fn span(&self) -> Option<Span> {
        match self.evidence {
            Evidence::RiskyFunction(_, span) => Some(span),
            _ => Some(Span { start: *self.lines.first()?, end: *self.lines.last()? }),
        }
    }
}

impl Evidence {
    /// Whether the two say the same, though perhaps of other lines.
    pub(crate) fn repeats(&self, other: &Evidence) -> bool {
        use Evidence::{Names, Topic};
        match (self, other) {
            (Topic(a) | Names(a, _), Topic(b) | Names(b, _)) => a == b,
            _ => self == other,
        }
    }
}
