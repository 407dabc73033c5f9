//! The record of a result that was put away.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Signature;
use super::record::damaged;
use crate::analysis::settle::{Dismissal, Dismissals, Id};
use crate::support::error::hinted;

const FORMAT: u32 = 1;

/// Unknown fields are ignored, so that a later release can add some within one format.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Dismissed {
    /// The name of its file.
    #[serde(skip)]
    pub(super) file: String,
    format: u32,
    pub(crate) id: Id,
    /// What the result was, for people. Only a flow and a route's concern have these.
    pub(crate) path: Option<String>,
    pub(crate) subject: Option<String>,
    #[serde(flatten)]
    pub(crate) signature: Signature,
}

impl Dismissed {
    pub(crate) fn new(
        id: Id,
        result: Option<(String, String)>,
        signature: &Signature,
    ) -> Dismissed {
        let (path, subject) = result.unzip();
        Dismissed {
            file: String::new(),
            format: FORMAT,
            id,
            path,
            subject,
            signature: signature.clone(),
        }
    }

    /// `shown` names its file in an error.
    pub(super) fn parse(text: &str, shown: &str) -> Result<Dismissed> {
        let table: toml::Table = toml::from_str(text).map_err(|it| damaged(shown, it.message()))?;
        if let Some(format) = table
            .get("format")
            .and_then(toml::Value::as_integer)
            .filter(|&it| it != i64::from(FORMAT))
        {
            let message = format!(
                "the dismissal {shown} has format {format}; this riskrank reads format {FORMAT}"
            );
            return Err(hinted(message, "use a later release of riskrank"));
        }
        let record: Dismissed =
            table.try_into().map_err(|it: toml::de::Error| damaged(shown, it.message()))?;
        match record.signature.note.trim() {
            "" => Err(damaged(shown, "its note is empty")),
            _ => Ok(record),
        }
    }

    pub(crate) fn dismissal(&self) -> Dismissal {
        let Signature { by, date, note } = self.signature.clone();
        Dismissal { note, by: Some(by), date: Some(date) }
    }

    pub(crate) fn by_id(records: &[Dismissed]) -> Dismissals {
        records.iter().map(|record| (record.id, record.dismissal())).collect()
    }
}
