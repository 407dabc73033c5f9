//! Labelled training data: snapshots of repositories, and what security fixes changed in them.
//!
//! A data set is a folder with two files for each repository: its snapshots, and a sample of its
//! changes. They hold the scanner's facts rather than features, so that `train`, `scan` and `check`
//! run the same feature code.

mod build;
pub(super) mod changes;
mod clones;
pub(super) mod dates;
pub(super) mod fixes;
pub(super) mod given;
pub(crate) mod labels;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub(crate) use build::{Sources, build};
pub(crate) use dates::HORIZON;
use labels::Fix;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::advisories::Advisory;
use super::truth::Truth;
use crate::analysis::flow::{Flow, Route};
use crate::analysis::project::File;
use crate::analysis::project::history::FileHistory;
use crate::support::cache;
use crate::support::error::hinted;

#[derive(Deserialize, Serialize)]
pub(crate) struct Record {
    pub(crate) repo: String,
    /// Given with the snapshots.
    pub(crate) fold: Option<u8>,
    /// A sample of its commits, by which forks know each other.
    pub(crate) lineage: Vec<String>,
    pub(crate) advisories: Vec<Advisory>,
    pub(crate) snapshots: Vec<Snapshot>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Snapshot {
    pub(crate) name: String,
    pub(crate) commit: String,
    pub(crate) time: i64,
    pub(crate) files: Vec<File>,
    /// One for each file.
    pub(crate) histories: Vec<FileHistory>,
    pub(crate) flows: Vec<Flow>,
    pub(crate) routes: Vec<Route>,
    /// From before the snapshot as well as after it.
    pub(crate) fixes: Vec<Fix>,
    /// The labels that were given with the snapshot, if any.
    pub(crate) given: Option<Truth>,
}

/// The records of a data set, in the order of their names.
pub(crate) fn record_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(folder).with_context(|| format!("cannot read '{}'", folder.display()))?;
    let mut files: Vec<_> = listing.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == Record::EXTENSION));
    files.sort();
    if files.is_empty() {
        let message = format!("'{}' holds no data set", folder.display());
        return Err(hinted(message, "make one with `riskrank dataset`"));
    }
    Ok(files)
}

/// Names a data set by what its records were made from.
pub(crate) fn identity(files: &[PathBuf]) -> Result<String> {
    let inputs: Vec<_> =
        files.iter().map(|file| inputs_of(file)).collect::<std::io::Result<_>>()?;
    Ok(format!("{inputs:x?}"))
}

impl Snapshot {
    /// The given labels, or else what the advisories' fixes changed within the horizon.
    pub(crate) fn truth(&self, advisories: &[Advisory]) -> Truth {
        self.given.clone().unwrap_or_else(|| {
            let is_ahead = |fix: &&Fix| (1..=HORIZON).contains(&(fix.time - self.time));
            let ahead = self.fixes.iter().filter(is_ahead);
            labels::truth(
                &self.files,
                ahead.filter_map(|fix| Some((&*advisories.get(fix.advisory? as usize)?.id, fix))),
            )
        })
    }
}

impl Stored for Record {
    const EXTENSION: &str = "snapshots";
    const REVISION: u64 = 13;
}

impl Stored for changes::Changes {
    const EXTENSION: &str = "changes";
    const REVISION: u64 = 4;
}

/// One of a repository's files in a data set.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    const EXTENSION: &str;
    /// Raised when what it holds changes its layout or its meaning.
    const REVISION: u64;

    fn file(folder: &Path, repo: &str) -> PathBuf {
        folder.join(format!("{}.{}", repo.replace(['/', '\\'], "+"), Self::EXTENSION))
    }

    fn read(file: &Path) -> Result<Self> {
        let bytes = fs::read(file).with_context(|| format!("cannot read '{}'", file.display()))?;
        let sealed = bytes.get(size_of::<u64>()..);
        sealed.and_then(|sealed| cache::unseal(sealed, Self::REVISION)).ok_or_else(|| {
            let message = format!("'{}' is damaged, or from another release", file.display());
            hinted(message, "delete it and run `riskrank dataset` again")
        })
    }

    /// The file starts with a hash of all that it was made from, by which a later run skips it.
    fn write(&self, file: &Path, inputs: u64) -> Result<()> {
        let sealed = cache::seal(self, Self::REVISION).context("cannot encode the record")?;
        crate::support::output::replace_file(file, &[&inputs.to_le_bytes()[..], &sealed].concat())
    }
}

fn inputs_of(file: &Path) -> std::io::Result<u64> {
    let mut start = [0; size_of::<u64>()];
    std::io::Read::read_exact(&mut fs::File::open(file)?, &mut start)?;
    Ok(u64::from_le_bytes(start))
}
