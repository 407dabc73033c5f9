//! Results that were put away, as every report words them. Nothing here is escaped yet.

use serde::Serialize;

use crate::analysis::flow::{Concern, Place, Route};
use crate::analysis::settle::Id;
use crate::audit::review::Dismissed;
use crate::support::wording::grouped;

pub(crate) fn subject_of_route(Route { method, route, .. }: &Route, concern: &Concern) -> String {
    format!("{method} {route} {}", concern.message)
}

/// A sentence, if there are any. `what` is in the plural.
pub(super) fn tally(count: usize, what: &str) -> Option<String> {
    (count > 0).then(|| format!("Dismissed {what}: {}, which --format json lists.", grouped(count)))
}

pub(super) fn idle_comment(place: &Place) -> String {
    format!(
        "The comment at {place} does not count: write `riskrank: ignore[KIND] REASON`, with the kind of the result and a reason."
    )
}

#[derive(Serialize)]
pub(super) struct WireDismissed<'d> {
    pub(super) id: Id,
    /// `holds`, `lapsed`, or `unknown` for a result of `check` or of another tool.
    pub(super) state: &'static str,
    path: Option<&'d str>,
    subject: Option<&'d str>,
    pub(super) by: &'d str,
    pub(super) date: &'d str,
    pub(super) note: &'d str,
}

impl<'d> WireDismissed<'d> {
    pub(super) fn new(record: &'d Dismissed, holds: Option<bool>) -> Self {
        WireDismissed {
            id: record.id,
            state: holds.map_or("unknown", |holds| if holds { "holds" } else { "lapsed" }),
            path: record.path.as_deref(),
            subject: record.subject.as_deref(),
            by: &record.signature.by,
            date: &record.signature.date,
            note: &record.signature.note,
        }
    }

    pub(super) fn label(&self) -> String {
        let what =
            self.path.zip(self.subject).map(|(path, subject)| format!(" in {path}: {subject}"));
        format!("{}{}", self.id, what.unwrap_or_default())
    }
}
