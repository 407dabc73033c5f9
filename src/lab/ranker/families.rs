//! Families of weakness, each a list of CWEs.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::lab::advisories::{Advisory, cwe_list};
use crate::lab::csv_file::{CsvFile, CsvRow};
use crate::scoring::model::Family;

/// A table with the columns `family` and `cwe`, the latter a list such as `CWE-79;CWE-80`.
pub(crate) fn read_families(path: &Path) -> Result<Vec<Family>> {
    let family = |row: CsvRow| {
        let cwes = cwe_list(row.cell("cwe"));
        ensure!(!cwes.is_empty(), "line {}: the family has no CWE", row.number());
        Ok(Family { name: row.cell("family").into(), cwes })
    };
    let families = CsvFile::read(path, &["family", "cwe"])
        .and_then(|table| table.rows().map(family).collect());
    families.with_context(|| format!("in '{}'", path.display()))
}

/// An advisory belongs to the family of the first of its CWEs that has one.
pub(super) fn family_of(families: &[Family], advisory: &Advisory) -> Option<usize> {
    advisory
        .cwes
        .iter()
        .find_map(|cwe| families.iter().position(|family| family.cwes.contains(cwe)))
}
