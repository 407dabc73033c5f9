//! The folder that `dataset` writes, as a table: a row for each file of each snapshot.

use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::file::{File, thin};
use super::{Layout, Target};
use crate::analysis::metrics::{Column, Level, Measured, Metrics};
use crate::lab::advisories::{Advisory, SEVERITIES};
use crate::lab::dataset::dates::HORIZON;
use crate::lab::dataset::{
    Record, Snapshot, Stored, {self},
};
use crate::lab::table::data::Instance;
use crate::support::calendar;

/// The metrics that a data set's facts give in every language. The first is the size.
const FEATURES: [&str; 9] = [
    "codeLines",
    "statements",
    "functionCount",
    "complexity",
    "nesting",
    "halsteadVolume",
    "calls",
    "fileFanIn",
    "fileFanOut",
];

pub(super) fn read(folder: &Path, layout: &Layout) -> Result<File> {
    let read = |file: &_| {
        let Record { repo, advisories, snapshots, .. } = Record::read(file)?;
        let rows = |snapshot| rows(snapshot, &repo, &advisories, layout.target);
        Ok(snapshots.into_iter().flat_map(rows).collect::<Vec<_>>())
    };
    ensure!(layout.label.is_none(), "a data set has no columns for --label to choose from");
    let records = dataset::record_files(folder)?
        .par_iter()
        .map(|file| read(file.as_path()))
        .collect::<Result<Vec<_>>>()?;
    let mut rows = records.into_iter().flatten().collect();
    let notes = Vec::from_iter(thin(&mut rows, layout.keep)?);
    Ok(File { features: FEATURES.map(String::from).into(), others: Vec::new(), rows, notes })
}

/// A file is vulnerable if the given labels say so, or else if an advisory's fix soon changed it.
fn rows(
    snapshot: Snapshot,
    repo: &str,
    advisories: &[Advisory],
    target: Target,
) -> Vec<(Instance, Option<String>)> {
    let mut fixed_by = vec![Vec::new(); snapshot.files.len()];
    for fix in
        snapshot.fixes.iter().filter(|fix| (1..=HORIZON).contains(&(fix.time - snapshot.time)))
    {
        let advisory = fix.advisory.and_then(|at| advisories.get(at as usize));
        fix.files.iter().for_each(|fixed| fixed_by[fixed.file as usize].extend(advisory));
    }
    let files: Vec<_> =
        snapshot.files.into_iter().map(|file| file.map(Measured::without_members)).collect();
    let metrics = Metrics::of(&files);
    let columns = FEATURES.map(|name| Column::named(Level::File, name));
    let version = calendar::date_of(snapshot.time).to_string();
    let labelled =
        metrics.rows(Level::File).into_iter().zip(fixed_by).filter_map(|(row, mut fixed_by)| {
            let mut is_fixed = !fixed_by.is_empty();
            if let Some(given) = &snapshot.given {
                let named = &given.files.get(row.path)?.advisories;
                is_fixed = !named.is_empty();
                fixed_by = named
                    .iter()
                    .filter_map(|id| advisories.iter().find(|it| it.id == *id))
                    .collect();
            }
            let values =
                columns.map(|column| column.and_then(|it| it.number(&row)).unwrap_or(f64::NAN));
            let row = Instance {
                values: values.into(),
                project: repo.to_owned(),
                version: Some(version.clone()),
                path: Some(row.path.to_owned()),
                size: Some(values[0]),
                ..Instance::default()
            };
            Some((row, is_fixed.then(|| class_name(&fixed_by, target))))
        });
    labelled.collect()
}

/// The highest severity; a first CWE stands in for the title.
fn class_name(advisories: &[&Advisory], target: Target) -> String {
    let occurs = |severity: &&str| advisories.iter().any(|advisory| advisory.severity == *severity);
    let name = match target {
        Target::Vulnerable => Some("vulnerable".into()),
        Target::Severity => SEVERITIES.into_iter().rfind(occurs).map(String::from),
        Target::Title => {
            advisories.iter().find_map(|it| it.cwes.first()).map(|cwe| format!("CWE-{cwe}"))
        }
    };
    name.unwrap_or_else(|| "unknown".into())
}
