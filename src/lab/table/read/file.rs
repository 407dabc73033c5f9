//! One file's rows, labelled and thinned.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::columns::{
    Roles, {self},
};
use super::number::{Decimal, Reading, is_missing};
use super::{Keep, Layout, Target, listed};
use crate::lab::sheet::{
    Line, {self},
};
use crate::lab::table::data::{Instance, members, numbered};
use crate::lab::table::version;
use crate::support::error::hinted;

pub(super) struct File {
    pub(super) features: Vec<String>,
    /// The columns that hold no numbers.
    pub(super) others: Vec<String>,
    /// Each with the name of its class, unless that is the neutral one.
    pub(super) rows: Vec<(Instance, Option<String>)>,
    pub(super) notes: Vec<String>,
}

/// `name` is the project of rows that name none.
pub(super) fn parse(text: &str, name: &Path, layout: &Layout) -> Result<File> {
    let mut sheet = sheet::parse(text, &columns::label_names(layout))?;
    ensure!(!sheet.rows.is_empty(), "there are no rows below the header");
    let roles = Roles::of(&sheet.header, layout)?;
    let (numbers, others) = columns::numbers(&sheet, &roles, layout)?;
    ensure!(!numbers.is_empty(), "no column holds numbers to learn from");
    let size = numbers.iter().position(|found| Some(found.column) == roles.size);
    let mut notes = std::mem::take(&mut sheet.notes);
    if !others.is_empty() {
        notes.push(format!("not used, since they hold no numbers: {}", listed(&others)));
    }

    let (mut rows, mut without_values) = (Vec::new(), Vec::new());
    for (at, line) in sheet.rows.iter().enumerate() {
        let class = class_name(line, &sheet.header, &roles, layout.target)?;
        let values: Vec<_> = numbers.iter().map(|column| column.values[at]).collect();
        if values.iter().all(|value| value.is_nan()) {
            without_values.push(line.number);
            continue;
        }
        let text = |role: Option<usize>| match role.map(|column| (column, line.cell(column))) {
            Some((column, "")) => {
                bail!("line {}, column '{}': the cell is empty", line.number, sheet.header[column])
            }
            found => Ok(found.map(|(_, cell)| cell.to_owned())),
        };
        let row = Instance {
            project: text(roles.project)?.unwrap_or_else(|| name.display().to_string()),
            version: text(roles.version)?,
            path: text(roles.path)?.map(|path| path.replace('\\', "/")),
            // `max` also turns a missing size into 0.
            size: size.map(|column| values[column].max(0.0)),
            values,
            ..Instance::default()
        };
        rows.push((row, class));
    }
    if !without_values.is_empty() {
        let (count, lines) = (without_values.len(), listed(&without_values));
        notes.push(format!("rows left out, since they hold no numbers: {count} (line {lines})"));
    }
    notes.extend(thin(&mut rows, layout.keep)?);
    let features = numbers.iter().map(|found| sheet.header[found.column].clone()).collect();
    Ok(File { features, others, rows, notes })
}

fn class_name(
    line: &Line,
    header: &[String],
    roles: &Roles,
    target: Target,
) -> Result<Option<String>> {
    let cell = line.cell(roles.label);
    let vulnerable = match (target, yes_or_no(cell)) {
        (Target::Vulnerable, Some(vulnerable)) => {
            return Ok(vulnerable.then(|| "vulnerable".into()));
        }
        (Target::Vulnerable, None) => {
            let (number, name) = (line.number, &header[roles.label]);
            return Err(hinted(
                format!("line {number}, column '{name}': '{cell}' is not a label"),
                "write 1 or 0, yes or no, true or false",
            ));
        }
        _ => roles.vulnerable.and_then(|column| yes_or_no(line.cell(column))),
    };
    Ok(if is_missing(cell) || yes_or_no(cell) == Some(false) {
        (vulnerable == Some(true)).then(|| "unknown".into())
    } else {
        Some(cell.to_owned())
    })
}

fn yes_or_no(cell: &str) -> Option<bool> {
    let is = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let number = |mark| Reading::of(cell).value(Some(mark));
    let equals =
        |value| [Decimal::Point, Decimal::Comma].into_iter().any(|m| number(m) == Some(value));
    if is(&["no", "n", "false", "f", "neutral", "none"]) || equals(0.0) {
        Some(false)
    } else {
        (is(&["yes", "y", "true", "t", "vulnerable"]) || equals(1.0)).then_some(true)
    }
}

/// Returns a note if rows were left out.
pub(super) fn thin(
    rows: &mut Vec<(Instance, Option<String>)>,
    keep: Keep,
) -> Result<Option<String>> {
    let kept: Vec<_> = match keep {
        Keep::All => return Ok(None),
        Keep::Distinct => {
            let twins = members(&numbered(rows.iter().map(|(row, _)| (&row.project, row.bits()))));
            let release = |at: &&usize| rows[**at].0.version.as_deref().map(version::sort_key);
            twins.iter().filter_map(|twins| twins.iter().min_by_key(release).copied()).collect()
        }
        Keep::PerFile => {
            ensure!(
                rows.iter().all(|(row, _)| row.path.is_some()),
                "--rows per-file needs a file column; name it with --file-column"
            );
            let files =
                numbered(rows.iter().map(|(row, _)| (&row.project, &row.version, &row.path)));
            // The bits of numbers that are not negative sort as the numbers do.
            let claim = |at: &&usize| (rows[**at].1.is_some(), rows[**at].0.size.map(f64::to_bits));
            let best = |file: &Vec<usize>| file.iter().rev().max_by_key(claim).copied();
            members(&files).iter().filter_map(best).collect()
        }
    };
    let note = (kept.len() < rows.len())
        .then(|| format!("--rows kept {} of {} rows", kept.len(), rows.len()));
    *rows = kept.into_iter().map(|at| std::mem::take(&mut rows[at])).collect();
    Ok(note)
}
