//! Words that several commands' reports share. They are not yet escaped.

use crate::model::ranker::Family;

/// The one CWE that stands for a family, as in `CWE-89`.
pub(super) fn cwe(family: &Family) -> String {
    format!("CWE-{}", family.cwes[0])
}

/// `SQL injection (CWE-89), ...`
pub(super) fn weaknesses(families: &[&Family]) -> String {
    let named = families.iter().map(|family| format!("{} ({})", family.name, cwe(family)));
    named.collect::<Vec<_>>().join(", ")
}

/// What the scores went by.
pub(super) fn basis(used_history: bool) -> &'static str {
    if used_history { "code and history" } else { "code alone" }
}
