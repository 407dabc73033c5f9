//! Files that are not code, and that a reviewer should know were changed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::scope::globs;
use super::{Patterns, Skip};

const KINDS: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue/setup-files.toml"));

pub(crate) fn setup_kind(path: &str) -> Option<Skip> {
    static PATTERNS: LazyLock<Vec<(String, Patterns<()>)>> = LazyLock::new(|| {
        let kinds: BTreeMap<String, Vec<String>> = toml::from_str(KINDS).expect("a test reads it");
        kinds.into_iter().map(|(kind, all)| (kind, globs(&all).expect("a test reads it"))).collect()
    });
    let path = path.to_lowercase();
    // Backwards, so that a workflow which is named after security is a workflow.
    let (kind, _) = PATTERNS.iter().rfind(|(_, patterns)| patterns.is_match(&path))?;
    Some(Skip::Setup(kind.clone()))
}

#[test]
fn files_are_known_by_their_names_in_any_case() {
    let kind = |path| setup_kind(path).map(|it| it.to_string()).unwrap_or_default();
    let paths = [
        ".github/workflows/security.yml",
        "a/Dockerfile",
        "a/requirements-dev.txt",
        "config/packages/security.yaml",
        "SECURITY.md",
    ];
    assert_eq!(
        paths.map(kind),
        ["workflow", "container file", "dependency manifest", "security configuration", ""]
    );
}
