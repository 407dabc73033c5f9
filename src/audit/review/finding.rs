//! What makes a record a finding. A finding has one record for each of its places.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Finding {
    /// What users call it. It stays the same when the finding is closed or shared.
    pub(crate) id: String,
    pub(crate) cwe: Weakness,
    pub(crate) severity: Option<Severity>,
    /// The line that was named, if one was.
    pub(crate) line: Option<u32>,
    /// How far that line lay below the start of its function.
    pub(super) line_offset: Option<u32>,
    /// A hash of that line's text, by which it is found again.
    pub(super) line_hash: Option<u32>,
    /// How many lines above it in its function have the same text, if any do.
    pub(super) equal_lines_above: Option<usize>,
    /// Where that text is now.
    #[serde(skip)]
    pub(super) line_now: Option<u32>,
    /// How many exact copies of its code the project had, if it had any.
    pub(super) copies: Option<usize>,
    /// Its function only lies within the one that was named, and was read with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) nested: bool,
    pub(crate) closed: Option<Signature>,
}

#[derive(
    Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

/// `CWE-89`, or `other`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Weakness(pub(crate) String);

impl FromStr for Weakness {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        if text == "other" {
            return Ok(Weakness(text));
        }
        let digits =
            text.strip_prefix("cwe").map_or(&*text, |it| it.trim_start_matches(['-', ' ']));
        match digits.parse::<std::num::NonZeroU16>() {
            Ok(number) => Ok(Weakness(format!("CWE-{number}"))),
            Err(_) => Err("name a weakness like CWE-89, or write `other`"),
        }
    }
}

#[test]
fn a_weakness_is_read_as_people_write_it_or_refused() {
    let read = |text: &str| text.parse::<Weakness>().ok().map(|it| it.0);
    assert_eq!(["CWE-89", "cwe89", " 089"].map(read), [(); 3].map(|()| Some("CWE-89".into())));
    assert_eq!(read("Other").as_deref(), Some("other"));
    assert_eq!(["", "CWE-", "CWE-0", "sql"].map(read), [const { None }; 4]);
}

/// Who did something, when and why.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Signature {
    pub(crate) by: String,
    pub(crate) date: String,
    pub(crate) note: String,
}
