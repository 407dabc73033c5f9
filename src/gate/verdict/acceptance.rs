//! What a reviewer has accepted of a change.

use std::collections::BTreeMap;

use super::Finding;
use crate::analysis::settle::Id;

#[derive(Clone, Default)]
pub(crate) struct Acceptance {
    /// The reason for accepting all of it.
    pub(crate) whole: Option<String>,
    pub(crate) findings: BTreeMap<Id, String>,
}

impl Acceptance {
    pub(crate) fn of(&self, finding: &Finding) -> Option<&str> {
        self.findings.get(&finding.id).or(self.whole.as_ref()).map(String::as_str)
    }

    /// Whether the check fails because of this finding.
    pub(crate) fn leaves(&self, finding: &Finding) -> bool {
        finding.blocks && self.of(finding).is_none()
    }
}
