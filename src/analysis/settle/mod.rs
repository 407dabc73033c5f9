//! What lets a result be settled: an id that lasts while its code does, and dismissals. No I/O.

mod anchor;
mod id;

use std::collections::BTreeMap;

pub(crate) use anchor::{Anchors, Files};
pub(crate) use id::{Id, Ids, Sort};
use serde::{Deserialize, Serialize};

use crate::code::lang::Ignore;

/// Why a result was put away.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Dismissal {
    pub(crate) note: String,
    /// A comment has neither.
    pub(crate) by: Option<String>,
    pub(crate) date: Option<String>,
}

/// Those that `review dismiss` has recorded.
pub(crate) type Dismissals = BTreeMap<Id, Dismissal>;

impl Dismissal {
    /// None unless the comment gives a reason, and a kind that `is_kind` takes for the result's.
    pub(crate) fn by_comment(
        comment: &Ignore,
        is_kind: impl Fn(&str) -> bool,
    ) -> Option<Dismissal> {
        let counts = !comment.reason.is_empty() && comment.kinds.iter().any(|it| is_kind(it));
        counts.then(|| Dismissal { note: comment.reason.clone(), by: None, date: None })
    }

    pub(crate) fn is_comment(&self) -> bool {
        self.by.is_none()
    }
}

/// `by Ada on 2027-01-04: the list is ours`
impl std::fmt::Display for Dismissal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.by.as_ref().zip(self.date.as_ref()) {
            Some((by, date)) => write!(formatter, "by {by} on {date}: {}", self.note),
            None => write!(formatter, "by a comment: {}", self.note),
        }
    }
}
