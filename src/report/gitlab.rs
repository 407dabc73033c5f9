//! GitLab's Code Quality report.

use anyhow::Result;
use serde_json::json;

use super::finding::{Finding, Severity, fingerprints};

pub(crate) fn render(findings: &[Finding]) -> Result<Vec<u8>> {
    let item = |(finding, fingerprint): (&Finding, String)| {
        json!({
            "description": finding.message,
            "check_name": finding.rule.id,
            "fingerprint": fingerprint,
            "severity": if finding.severity == Severity::Warning { "major" } else { "info" },
            "location": { "path": finding.path, "lines": { "begin": finding.span.start, "end": finding.span.end } },
        })
    };
    super::json(&findings.iter().zip(fingerprints(findings)).map(item).collect::<Vec<_>>())
}
