//! Reads labelled tables as people save them. Whatever is not used is named in a note.

mod columns;
mod file;
mod number;

mod snapshots;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use file::File;
pub(crate) use number::Decimal;
use serde::Serialize;

use super::data::{Instance, Table, numbered};
use crate::code::source::decode;
use crate::scoring::model::table::{MOST_CLASSES, column_key};
use crate::support::error::hinted;

const MOST_FEATURES: usize = 1_000;

#[derive(Clone, Copy, Default, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Target {
    /// Vulnerable or not
    #[default]
    Vulnerable,
    /// The severity of the flaw, or none
    Severity,
    /// The title of the flaw, or none
    Title,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum Keep {
    /// Every row
    #[default]
    All,
    /// The earliest of the rows with the same numbers, as in the PHP paper
    Distinct,
    /// One row for each file and version: the largest
    PerFile,
}

/// What the user said about the tables' columns and rows.
#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) target: Target,
    pub(crate) label: Option<String>,
    pub(crate) file_column: Option<String>,
    pub(crate) version_column: Option<String>,
    pub(crate) project_column: Option<String>,
    pub(crate) size_column: Option<String>,
    pub(crate) features: Vec<String>,
    pub(crate) ignore: Vec<String>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) keep: Keep,
}

pub(crate) fn load(paths: &[PathBuf], layout: &Layout) -> Result<Table> {
    let read = |path: &PathBuf| {
        let namesakes = paths.iter().filter(|other| other.file_stem() == path.file_stem()).count();
        let name = path.file_stem().filter(|_| namesakes == 1).map_or(path.as_path(), Path::new);
        let mut file = match path.is_dir() {
            true => snapshots::read(path, layout)?,
            false => file::parse(&decode(&fs::read(path)?), name, layout)?,
        };
        file.notes.iter_mut().for_each(|note| *note = format!("{}: {note}", path.display()));
        anyhow::Ok(file)
    };
    let files = paths
        .iter()
        .map(|path| read(path).with_context(|| format!("cannot read '{}'", path.display())));
    combine(files.collect::<Result<_>>()?, layout)
}

fn combine(mut files: Vec<File>, layout: &Layout) -> Result<Table> {
    let mut notes: Vec<_> = files.iter_mut().flat_map(|file| file.notes.drain(..)).collect();
    let features = shared_features(&files, layout, &mut notes)?;
    let mut spellings = BTreeMap::new();
    for name in files.iter().flat_map(|file| &file.rows).filter_map(|(_, class)| class.as_ref()) {
        spellings.entry(name.to_lowercase()).or_insert_with(|| name.clone());
    }
    let count = spellings.len();
    ensure!(
        count < MOST_CLASSES,
        "the label has {count} values; the limit is {MOST_CLASSES} with the neutral one"
    );
    let (keys, names): (Vec<_>, Vec<_>) = spellings.into_iter().unzip();

    let mut rows = Vec::new();
    for file in files {
        let columns: Vec<_> =
            features.iter().filter_map(|name| place(&file.features, name)).collect();
        rows.extend(file.rows.into_iter().map(|(row, class)| Instance {
            values: columns.iter().map(|&column| row.values[column]).collect(),
            class: class.map_or(0, |name| keys.partition_point(|key| *key <= name.to_lowercase())),
            ..row
        }));
    }
    let vulnerable = rows.iter().filter(|row| row.is_vulnerable()).count();
    ensure!(
        0 < vulnerable && vulnerable < rows.len(),
        "{vulnerable} of {} rows are labelled vulnerable; learning needs rows of both kinds",
        rows.len()
    );
    let twins = numbered(rows.iter().map(Instance::bits));
    rows.iter_mut().zip(twins).for_each(|(row, twin)| row.twin = twin);
    let empty = rows.iter().flat_map(|row| &row.values).filter(|value| value.is_nan()).count();
    if empty > 0 {
        notes.push(format!("empty cells, filled with the median of the training rows: {empty}"));
    }
    Ok(Table { features, classes: [vec!["neutral".to_owned()], names].concat(), rows, notes })
}

fn shared_features(
    files: &[File],
    layout: &Layout,
    notes: &mut Vec<String>,
) -> Result<Vec<String>> {
    let (mut shared, mut partial) = (Vec::new(), Vec::new());
    let names = || files.iter().flat_map(|file| &file.features);
    ensure!(
        names().map(|name| column_key(name)).collect::<BTreeSet<_>>().len() <= MOST_FEATURES,
        "there are more than {MOST_FEATURES} columns of numbers"
    );
    for name in names() {
        let everywhere = files.iter().all(|file| place(&file.features, name).is_some());
        let list = if everywhere { &mut shared } else { &mut partial };
        if place(list, name).is_none() {
            list.push(name.clone());
        }
    }
    let exists = |name| {
        files.iter().any(|file| place(&file.features, name).or(place(&file.others, name)).is_some())
    };
    let unknown = layout.features.iter().find(|name| place(&shared, name).is_none());
    if let Some(name) = unknown.or(layout.ignore.iter().find(|name| !exists(name.as_str()))) {
        let known = format!("the features are {}", shared.join(", "));
        return Err(hinted(format!("'{name}' is not a feature"), known));
    }
    if layout.features.is_empty() && !partial.is_empty() {
        notes.push(format!("not used, since some tables lack them: {}", listed(&partial)));
    }
    shared.retain(|name| layout.features.is_empty() || place(&layout.features, name).is_some());
    shared.retain(|name| place(&layout.ignore, name).is_none());
    ensure!(!shared.is_empty(), "no feature is left that every table has");
    Ok(shared)
}

fn place(names: &[String], name: &str) -> Option<usize> {
    let key = column_key(name);
    names.iter().position(|other| column_key(other) == key)
}

/// The first few, and how many follow.
fn listed(items: &[impl Display]) -> String {
    const SHOWN: usize = 8;
    let shown = items.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if items.len() > SHOWN { format!("{shown} and {} more", items.len() - SHOWN) } else { shown }
}
