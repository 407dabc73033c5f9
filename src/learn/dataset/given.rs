//! Snapshots and labels that are given, as in a benchmark.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::lang::Span;
use crate::learn::advisories::{is_commit_id, repo_name};
use crate::learn::csv_file::{CsvFile, Row};
use crate::learn::truth::{CountedFile, FixedFunction, Truth};

#[derive(Serialize)]
pub(crate) struct Given {
    pub(crate) name: String,
    pub(crate) repo: String,
    pub(crate) commit: String,
    pub(crate) fold: Option<u8>,
    pub(crate) truth: Truth,
}

/// Reads `snapshots.csv`, `files.csv` and, if it is there, `functions.csv`. Each may be gzipped.
pub(crate) fn read(folder: &Path) -> Result<Vec<Given>> {
    let mut snapshots = BTreeMap::new();
    each_row(folder, "snapshots", &["snapshot", "repo", "commit"], |row| {
        let (name, commit) = (row.cell("snapshot").to_owned(), row.cell("commit").to_lowercase());
        ensure!(is_commit_id(&commit), "line {}: '{commit}' is not a commit id", row.number());
        let fold = (!row.cell("fold").is_empty()).then(|| row.whole_number("fold")).transpose()?;
        let given = Given {
            name: name.clone(),
            repo: repo_name(row.cell("repo")),
            commit,
            fold,
            truth: Truth::default(),
        };
        ensure!(
            snapshots.insert(name, given).is_none(),
            "line {}: the name is used twice",
            row.number()
        );
        Ok(())
    })?;
    each_row(folder, "files", &["snapshot", "path", "lines", "advisories"], |row| {
        let file = CountedFile { lines: row.whole_number("lines")?, advisories: advisories(row) };
        truth_of(&mut snapshots, row)?.files.insert(row.cell("path").into(), file);
        Ok(())
    })?;
    if ["functions.csv", "functions.csv.gz"].iter().any(|name| folder.join(name).exists()) {
        each_row(
            folder,
            "functions",
            &["snapshot", "path", "start_line", "end_line", "advisories"],
            |row| {
                let span = Span {
                    start: row.whole_number("start_line")?,
                    end: row.whole_number("end_line")?,
                };
                ensure!(
                    span.start <= span.end,
                    "line {}: the function ends before it starts",
                    row.number()
                );
                let function = FixedFunction {
                    path: row.cell("path").into(),
                    span,
                    advisories: advisories(row),
                };
                truth_of(&mut snapshots, row)?.fixed_functions.push(function);
                Ok(())
            },
        )?;
    }
    Ok(snapshots.into_values().collect())
}

fn each_row(
    folder: &Path,
    name: &str,
    columns: &[&str],
    mut take: impl FnMut(&Row) -> Result<()>,
) -> Result<()> {
    let packed = folder.join(format!("{name}.csv.gz"));
    let path = if packed.exists() { packed } else { folder.join(format!("{name}.csv")) };
    let read =
        CsvFile::read(&path, columns).and_then(|table| table.rows().try_for_each(|row| take(&row)));
    read.with_context(|| format!("in '{}'", path.display()))
}

fn truth_of<'s>(snapshots: &'s mut BTreeMap<String, Given>, row: &Row) -> Result<&'s mut Truth> {
    let name = row.cell("snapshot");
    let given = snapshots
        .get_mut(name)
        .with_context(|| format!("line {}: no snapshot is named '{name}'", row.number()))?;
    Ok(&mut given.truth)
}

fn advisories(row: &Row) -> Vec<String> {
    row.cell("advisories")
        .split(';')
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .map(str::to_owned)
        .collect()
}
