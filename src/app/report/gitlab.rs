//! GitLab's Code Quality report.

use anyhow::Result;
use serde_json::json;

use super::alert::{Alert, Severity, fingerprints};

pub(crate) fn render(alerts: &[Alert]) -> Result<Vec<u8>> {
    let item = |(alert, fingerprint): (&Alert, String)| {
        json!({
            "description": alert.message,
            "check_name": alert.rule.id,
            "fingerprint": fingerprint,
            "severity": if alert.severity == Severity::Warning { "major" } else { "info" },
            "location": { "path": alert.path, "lines": { "begin": alert.span.start, "end": alert.span.end } },
        })
    };
    let open = alerts.iter().zip(fingerprints(alerts)).filter(|it| it.0.dismissal.is_none());
    super::json(&open.map(item).collect::<Vec<_>>())
}
