//! Why a file is not ranked.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a file is for, if it is no product code.
#[derive(
    Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Test,
    Example,
    Vendored,
    Generated,
    Translation,
}

impl Role {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Role::Test => "test",
            Role::Example => "example",
            Role::Vendored => "vendored",
            Role::Generated => "generated",
            Role::Translation => "translation",
        }
    }
}

pub(crate) const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) enum Skip {
    Role(Role),
    Excluded,
    /// Source code in a language that riskrank does not read.
    Language(String),
    /// A template of this engine.
    Template(String),
    /// A workflow or the like, which is no code.
    Setup(String),
    Symlink,
    Submodule,
    /// A pipe, a socket or a device.
    Special,
    Binary,
    TooLarge,
    TooCostly,
    Unreadable(String),
    /// A partial clone has not fetched its content.
    NotInClone,
    /// It lacks this, which a table model needs.
    Unscored(String),
}

impl Skip {
    /// Whether the file should have been read and could not be.
    pub(crate) fn is_failure(&self) -> bool {
        use Skip::*;
        matches!(self, Special | Binary | TooLarge | TooCostly | Unreadable(_) | NotInClone)
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Skip::Role(role) => write!(formatter, "{}", role.name()),
            Skip::Excluded => write!(formatter, "excluded"),
            Skip::Language(name) => write!(formatter, "unsupported language: {name}"),
            Skip::Template(engine) => write!(formatter, "template: {engine}"),
            Skip::Setup(kind) => write!(formatter, "{kind}"),
            Skip::Symlink => write!(formatter, "symlink"),
            Skip::Submodule => write!(formatter, "submodule"),
            Skip::Special => write!(formatter, "not a regular file"),
            Skip::Binary => write!(formatter, "not text"),
            Skip::TooLarge => write!(formatter, "too large: over {} MiB", MAX_FILE_BYTES >> 20),
            Skip::TooCostly => write!(formatter, "too costly to parse"),
            Skip::Unreadable(cause) => write!(formatter, "unreadable: {cause}"),
            Skip::NotInClone => write!(formatter, "unreadable: its content is not in this clone"),
            Skip::Unscored(need) => write!(formatter, "without {need}, which the model needs"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Skipped {
    pub(crate) path: String,
    pub(crate) reason: Skip,
}
