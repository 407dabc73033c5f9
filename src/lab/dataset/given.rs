//! Snapshots and labels that are given, as in a benchmark.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::code::lang::Span;
use crate::lab::advisories::{is_commit_id, repo_name};
use crate::lab::csv_file::{CsvFile, CsvRow};
use crate::lab::truth::{CountedFile, FixedFunction, Truth};

#[derive(Serialize)]
pub(crate) struct Given {
    pub(crate) name: String,
    pub(crate) repo: String,
    pub(crate) commit: String,
    pub(crate) fold: Option<u8>,
    pub(crate) truth: Truth,
}

/// By name.
type Snapshots = BTreeMap<String, Given>;

/// Reads `snapshots.csv`, `files.csv` and, if it is there, `functions.csv`. Each may be gzipped.
pub(crate) fn read(folder: &Path) -> Result<Vec<Given>> {
    let mut snapshots = Snapshots::new();
    let mut read =
        |name: &str, columns: &[&str], add: fn(&mut Snapshots, &CsvRow) -> Result<()>| {
            let path = table_path(folder, name);
            CsvFile::read(&path, columns)
                .and_then(|table| table.rows().try_for_each(|row| add(&mut snapshots, &row)))
                .with_context(|| format!("in '{}'", path.display()))
        };
    read("snapshots", &["snapshot", "repo", "commit"], add_snapshot)?;
    read("files", &["snapshot", "path", "lines", "advisories"], add_file)?;
    if table_path(folder, "functions").exists() {
        let columns = ["snapshot", "path", "start_line", "end_line", "advisories"];
        read("functions", &columns, add_function)?;
    }
    Ok(snapshots.into_values().collect())
}

fn table_path(folder: &Path, name: &str) -> PathBuf {
    let packed = folder.join(format!("{name}.csv.gz"));
    if packed.exists() { packed } else { folder.join(format!("{name}.csv")) }
}

fn add_snapshot(snapshots: &mut Snapshots, row: &CsvRow) -> Result<()> {
    let (name, commit) = (row.cell("snapshot"), row.cell("commit").to_lowercase());
    ensure!(is_commit_id(&commit), "line {}: '{commit}' is not a commit id", row.number());
    ensure!(!snapshots.contains_key(name), "line {}: the name is used twice", row.number());
    let fold = (!row.cell("fold").is_empty()).then(|| row.whole_number("fold")).transpose()?;
    let (repo, truth) = (repo_name(row.cell("repo")), Truth::default());
    snapshots.insert(name.into(), Given { name: name.into(), repo, commit, fold, truth });
    Ok(())
}

fn add_file(snapshots: &mut Snapshots, row: &CsvRow) -> Result<()> {
    let file = CountedFile { lines: row.whole_number("lines")?, advisories: advisories(row) };
    truth_of(snapshots, row)?.files.insert(row.cell("path").into(), file);
    Ok(())
}

fn add_function(snapshots: &mut Snapshots, row: &CsvRow) -> Result<()> {
    let span = Span { start: row.whole_number("start_line")?, end: row.whole_number("end_line")? };
    ensure!(span.start <= span.end, "line {}: the function ends before it starts", row.number());
    let function =
        FixedFunction { path: row.cell("path").into(), span, advisories: advisories(row) };
    truth_of(snapshots, row)?.fixed_functions.push(function);
    Ok(())
}

fn truth_of<'s>(snapshots: &'s mut Snapshots, row: &CsvRow) -> Result<&'s mut Truth> {
    let name = row.cell("snapshot");
    let given = snapshots
        .get_mut(name)
        .with_context(|| format!("line {}: no snapshot is named '{name}'", row.number()))?;
    Ok(&mut given.truth)
}

fn advisories(row: &CsvRow) -> Vec<String> {
    row.cell("advisories")
        .split(';')
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .map(str::to_owned)
        .collect()
}
