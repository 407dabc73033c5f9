//! Which column is the label, which say where a row is from, and which are features.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::number::{Decimal, Reading};
use super::{Layout, Target};
use crate::lab::sheet::Sheet;
use crate::scoring::model::table::column_key;
use crate::support::error::hinted;

const VULNERABLE: &[&str] = &["vulnerable", "IsVulnerable", "label"];
const SEVERITY: &[&str] = &["severity"];
const TITLE: &[&str] = &["title"];
const PATH: &[&str] = &["file", "path", "filename", "filepath"];
const VERSION: &[&str] = &["version", "release", "date", "snapshot"];
const PROJECT: &[&str] = &["project", "repo", "repository"];
const SIZE: &[&str] = &["loc", "lines", "sloc", "codeLines"];
/// Columns that name a row or give its label away.
const NO_FEATURES: &[&str] = &[
    "",
    "unnamed:0",
    "id",
    "index",
    "class",
    "type",
    "name",
    "language",
    "line",
    "startline",
    "endline",
    "commit",
    "fold",
    "advisories",
    "cve",
    "cwe",
    "cvss",
];

pub(super) fn label_names(layout: &Layout) -> Vec<&str> {
    match (&layout.label, layout.target) {
        (Some(name), _) => vec![name],
        (None, Target::Vulnerable) => VULNERABLE.to_vec(),
        (None, Target::Severity) => SEVERITY.to_vec(),
        (None, Target::Title) => TITLE.to_vec(),
    }
}

/// Places in the header.
pub(super) struct Roles {
    pub(super) label: usize,
    pub(super) vulnerable: Option<usize>,
    pub(super) path: Option<usize>,
    pub(super) version: Option<usize>,
    pub(super) project: Option<usize>,
    pub(super) size: Option<usize>,
    /// The columns that are features if they hold numbers.
    candidates: Vec<usize>,
}

impl Roles {
    pub(super) fn of(header: &[String], layout: &Layout) -> Result<Self> {
        let keys: Vec<_> = header.iter().map(|name| column_key(name)).collect();
        let mut seen = BTreeSet::new();
        if let Some(at) = keys.iter().position(|key| !key.is_empty() && !seen.insert(key)) {
            bail!("two columns are named '{}'", header[at]);
        }
        let find = |names: &[&str]| {
            names.iter().find_map(|name| keys.iter().position(|key| *key == column_key(name)))
        };
        let choose = |chosen: &Option<String>, usual: &[&str]| match chosen {
            Some(name) => find(&[name]).map(Some).ok_or_else(|| no_column(name, header)),
            None => Ok(find(usual)),
        };
        let labels = label_names(layout);
        let label = find(&labels).ok_or_else(|| no_column(labels[0], header))?;
        let path = choose(&layout.file_column, PATH)?;
        let version = choose(&layout.version_column, VERSION)?;
        let project = choose(&layout.project_column, PROJECT)?;
        let size = choose(&layout.size_column, SIZE)?;
        let reserved = [VULNERABLE, SEVERITY, TITLE, PATH, VERSION, PROJECT, NO_FEATURES].concat();
        let is_reserved = |key: &str| {
            reserved.iter().any(|name| name.eq_ignore_ascii_case(key))
                && !layout.features.iter().any(|name| column_key(name) == key)
        };
        let candidates = (0..keys.len())
            .filter(|&at| ![Some(label), path, version, project].contains(&Some(at)))
            .filter(|&at| !is_reserved(&keys[at]))
            .collect();
        Ok(Self { label, vulnerable: find(VULNERABLE), path, version, project, size, candidates })
    }
}

pub(super) fn no_column(name: &str, known: &[String]) -> anyhow::Error {
    hinted(format!("there is no column '{name}'"), format!("the columns are {}", known.join(", ")))
}

pub(super) struct Numbers {
    /// The place in the header.
    pub(super) column: usize,
    pub(super) values: Vec<f64>,
}

/// The columns of numbers, and the names of the other candidates.
pub(super) fn numbers(
    sheet: &Sheet,
    roles: &Roles,
    layout: &Layout,
) -> Result<(Vec<Numbers>, Vec<String>)> {
    let read = |&column: &usize| {
        (column, sheet.rows.iter().map(|row| Reading::of(row.cell(column))).collect::<Vec<_>>())
    };
    let (numeric, others): (Vec<_>, Vec<_>) =
        roles.candidates.par_iter().map(read).partition(|(column, cells)| {
            let count = |kind| cells.iter().filter(|cell| **cell == kind).count();
            let (text, missing) = (count(Reading::Text), count(Reading::Missing));
            let key = column_key(&sheet.header[*column]);
            let ignored = layout.ignore.iter().any(|name| column_key(name) == key);
            // A few words among numbers are mistakes to report, and no reason to drop the column.
            cells.len() - missing > 2 * text && !(ignored && text > 0)
        });
    let decimal = layout
        .decimal
        .or_else(|| convention(numeric.iter().flat_map(|(_, cells)| cells), sheet.comma_separated));
    let resolve = |(column, cells): (usize, Vec<Reading>)| {
        let values = cells.iter().zip(&sheet.rows).map(|(cell, row)| {
            cell.value(decimal).ok_or_else(|| {
                let (problem, hint) = complaint(*cell);
                let (name, text) = (&sheet.header[column], row.cell(column));
                hinted(format!("line {}, column '{name}': '{text}' {problem}", row.number), hint)
            })
        });
        Ok(Numbers { column, values: values.collect::<Result<_>>()? })
    };
    let others = others.into_iter().map(|(column, _)| sheet.header[column].clone()).collect();
    Ok((numeric.into_iter().map(resolve).collect::<Result<_>>()?, others))
}

/// The decimal mark of most of the cells that can be read only one way.
fn convention<'a>(
    cells: impl Iterator<Item = &'a Reading>,
    comma_separated: bool,
) -> Option<Decimal> {
    let (mut points, mut commas, mut ambiguous_comma) = (0, 0, false);
    for cell in cells {
        match cell {
            Reading::Only(Decimal::Point, _) => points += 1,
            Reading::Only(Decimal::Comma, _) => commas += 1,
            Reading::Ambiguous { point, comma } => ambiguous_comma |= point.abs() > comma.abs(),
            _ => {}
        }
    }
    if commas > points {
        Some(Decimal::Comma)
    } else {
        (points > 0 || (comma_separated && !ambiguous_comma)).then_some(Decimal::Point)
    }
}

fn complaint(cell: Reading) -> (&'static str, &'static str) {
    match cell {
        Reading::Ambiguous { .. } => (
            "could be thousands or a fraction",
            "say which with --decimal point or --decimal comma",
        ),
        Reading::Only(..) => {
            ("has another decimal mark than the rest", "write all numbers with the same mark")
        }
        _ => (
            "is not a number between -1e15 and 1e15",
            "correct or empty the cell, or leave the column out with --ignore",
        ),
    }
}
