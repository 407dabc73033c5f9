//! The groups that signals fall into.

use crate::code::lang::Topic;

/// Signals that together make one reason for a reviewer.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Group {
    Size,
    Flows,
    Topic(Topic),
    /// The file word model's result, which is explained by its own parts.
    FileScore,
    /// The unit word model's results, pooled.
    Functions,
    /// The unit word model's result for the unit that is scored.
    UnitScore,
    Unit,
    Language,
    Churn,
    Hardening,
    SecurityFixes,
    /// The other files in its folder, those that use it, and those that it uses.
    Folder,
    Users,
    Uses,
    Likeness,
    /// The flows that pass through it, from whichever file.
    Exposure,
    Routes,
    /// How near it lies to code that reads input.
    Reach,
}

impl Group {
    /// Whether it comes from the whole file's own code.
    pub(crate) fn is_from_file_code(self) -> bool {
        use Group::*;
        matches!(self, Size | Flows | Topic(_) | FileScore | Functions)
    }

    pub(crate) fn is_from_context(self) -> bool {
        use Group::*;
        matches!(self, Folder | Users | Uses | Likeness | Exposure | Routes | Reach)
    }

    /// The gate scores a changed file without the log, and without reading the others again. A scan
    /// without history gives the same scores, and so leaves out the context too.
    pub(crate) fn needs_history(self) -> bool {
        matches!(self, Group::Churn | Group::Hardening | Group::SecurityFixes)
            || self.is_from_context()
    }
}

pub(super) type Table<T> = &'static [(&'static str, Group, fn(&T) -> f32)];
