//! The format of a record: a review, or one place of a finding.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::fingerprint::{Print, SCHEME, TEXT_SCHEME};
use super::{Finding, Shelf, Signature};
use crate::support::error::hinted;

const FORMAT: u32 = 1;

/// Unknown fields are ignored, so that a later release can add some within one format.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Record {
    /// The name of its file.
    #[serde(skip)]
    pub(crate) id: String,
    #[serde(skip)]
    pub(crate) shelf: Shelf,
    #[serde(flatten)]
    pub(super) version: Version,
    /// Where the code was when it was reviewed.
    pub(crate) path: String,
    /// None for a whole file.
    pub(crate) function: Option<String>,
    #[serde(with = "hexadecimal")]
    pub(super) fingerprint: u64,
    /// Without it, only the tokens are compared.
    pub(super) subtext: Option<u32>,
    pub(crate) by: String,
    pub(crate) date: String,
    pub(crate) note: String,
    /// The ids of the lapsed records that this review renewed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) renews: Vec<String>,
    pub(crate) finding: Option<Finding>,
}

/// What every format will start with.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Version {
    format: u32,
    scheme: String,
}

impl Version {
    fn is_known(&self) -> bool {
        self.format == FORMAT && [SCHEME, TEXT_SCHEME].contains(&&*self.scheme)
    }
}

impl Record {
    /// A review of a whole file.
    pub(super) fn new(path: &str, scheme: &str, fingerprint: u64, signed: &Signature) -> Record {
        let Signature { by, date, note } = signed.clone();
        Record {
            id: String::new(),
            shelf: Shelf::Reviews,
            version: Version { format: FORMAT, scheme: scheme.into() },
            path: path.into(),
            function: None,
            fingerprint,
            subtext: None,
            by,
            date,
            note,
            renews: Vec::new(),
            finding: None,
        }
    }

    /// `path`, or `path Class.method`.
    pub(crate) fn label(&self) -> String {
        self.function.as_ref().map_or(self.path.clone(), |name| format!("{} {name}", self.path))
    }

    /// Whether that code is what was read.
    pub(super) fn is_of(&self, code: Print) -> bool {
        code.tokens == self.fingerprint && self.subtext.is_none_or(|it| it == code.subtext)
    }

    /// Whether it is of a file that riskrank does not parse.
    pub(super) fn is_of_text(&self) -> bool {
        self.version.scheme == TEXT_SCHEME
    }

    pub(crate) fn is_nested_place(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.nested)
    }

    pub(crate) fn is_finding(&self, id: &str) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.id.eq_ignore_ascii_case(id))
    }

    pub(crate) fn is_open_finding(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.closed.is_none())
    }

    /// `file` names it in an error.
    pub(super) fn parse(text: &str, file: &str) -> Result<Record> {
        let record = toml::from_str::<Record>(text);
        let version = match &record {
            Ok(record) => Some(record.version.clone()),
            Err(_) => toml::from_str(text).ok(),
        };
        match version.filter(|version| !version.is_known()) {
            None => record.map_err(|error| damaged(file, error.message())),
            Some(Version { format, scheme }) => Err(hinted(
                format!(
                    "the review record {file} has format {format} and scheme '{scheme}'; \
                     this riskrank reads format {FORMAT} with scheme '{SCHEME}' or '{TEXT_SCHEME}'"
                ),
                "use a later release of riskrank",
            )),
        }
    }
}

pub(super) fn damaged(file: &str, cause: &str) -> anyhow::Error {
    hinted(
        format!("the review record {file} is damaged: {cause}"),
        "mend it, delete it, or restore it from git or a backup; riskrank has changed nothing",
    )
}

/// TOML's integers stop at 63 bits.
mod hexadecimal {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(value: &u64, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&format!("{value:016x}"))
    }

    pub(super) fn deserialize<'d, D: Deserializer<'d>>(from: D) -> Result<u64, D::Error> {
        let digits = String::deserialize(from)?;
        let value = u64::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 16);
        value.ok_or_else(|| D::Error::custom("a fingerprint is 16 hexadecimal digits"))
    }
}
