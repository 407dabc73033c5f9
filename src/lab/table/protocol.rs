//! Which rows train and which rows test.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use serde::Serialize;

use super::arrays::pick;
use super::data::{Instance, Table, members, numbered};
use super::folds::{Fold, stratified};
use super::version;
use crate::support::error::hinted;

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Protocol {
    /// Stratified folds, each tested by a model of the others
    KFold,
    /// One stratified test part
    #[value(alias = "holdout")]
    HoldOut,
    /// Each version, tested by a model of the versions before it
    CrossVersion,
    /// Each project, tested by a model of the other projects
    CrossProject,
}

/// What stays together in one fold.
#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Split {
    /// Files of the same name, since paths move between versions
    ByFile,
    /// Files of the same path
    ByPath,
    /// Projects
    ByProject,
    /// Rows with the same numbers
    ByValues,
    /// Nothing, as in the papers: a model can meet its test files in training
    RandomRows,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum VersionOrder {
    /// By the numbers in their names
    OldestFirst,
    /// As they first appear in the table
    Table,
}

pub(crate) struct Plan {
    pub(crate) protocol: Protocol,
    pub(crate) split: Split,
    pub(crate) folds: usize,
    pub(crate) test_share: f64,
    pub(crate) version_order: VersionOrder,
    pub(crate) repeats: usize,
    pub(crate) seed: u64,
}

/// One set of figures. The predictions of a repeat's folds are pooled, and the repeats averaged.
pub(super) struct Trial {
    pub(super) name: String,
    pub(super) repeats: Vec<Vec<Fold>>,
}

impl Split {
    /// The widest grouping that the table allows.
    pub(crate) fn safest(table: &Table, folds: usize) -> Self {
        if table.projects().len() >= folds.max(5) {
            Self::ByProject
        } else if table.rows.iter().all(|row| row.path.is_some()) {
            Self::ByFile
        } else {
            Self::ByValues
        }
    }

    /// Each row's group.
    pub(super) fn groups(self, table: &Table) -> Result<Vec<usize>> {
        let rows = table.rows.iter();
        Ok(match self {
            Self::ByFile | Self::ByPath if rows.clone().any(|row| row.path.is_none()) => {
                return Err(hinted(
                    "cannot split by file: there is no file column",
                    "name it with --file-column",
                ));
            }
            Self::ByFile => numbered(rows.map(Instance::file_name)),
            Self::ByPath => numbered(rows.map(|row| &row.path)),
            Self::ByProject => numbered(rows.map(|row| &row.project)),
            Self::ByValues => rows.map(|row| row.twin).collect(),
            Self::RandomRows => (0..rows.len()).collect(),
        })
    }
}

impl Plan {
    pub(crate) fn k_fold(folds: usize, split: Split, seed: u64) -> Self {
        let (protocol, version_order) = (Protocol::KFold, VersionOrder::OldestFirst);
        Self {
            protocol,
            split,
            folds,
            test_share: 1.0 / folds as f64,
            version_order,
            repeats: 1,
            seed,
        }
    }

    pub(super) fn trials(&self, table: &Table, groups: &[usize]) -> Result<Vec<Trial>> {
        match self.protocol {
            Protocol::KFold => self.random(table, groups, &vec![1.0; self.folds], self.folds),
            Protocol::HoldOut => {
                self.random(table, groups, &[self.test_share, 1.0 - self.test_share], 1)
            }
            Protocol::CrossVersion => self.cross_version(table),
            Protocol::CrossProject => self.cross_project(table),
        }
    }

    /// Deals the rows into parts of these shares, and tests on each of the first `tested`.
    fn random(
        &self,
        table: &Table,
        groups: &[usize],
        shares: &[f64],
        tested: usize,
    ) -> Result<Vec<Trial>> {
        let vulnerable = table.rows.iter().zip(groups).filter(|(row, _)| row.is_vulnerable());
        if members(&numbered(vulnerable.map(|(_, group)| group))).len() < 2 {
            return Err(hinted(
                "the vulnerable rows all fall in one fold, so no model could learn from some and be tested on others",
                "label more files, or see --split",
            ));
        }
        let labels: Vec<_> = table.rows.iter().map(|row| row.class).collect();
        let mut rng = Rng::with_seed(self.seed);
        let repeat = |_| {
            let mut folds = stratified(&labels, groups, shares, &mut rng);
            ensure!(
                folds.len() == shares.len(),
                "the rows form {} groups, too few for {} folds",
                members(groups).len(),
                shares.len()
            );
            folds.truncate(tested);
            Ok(folds)
        };
        let name = if tested == 1 { "held-out rows" } else { "all rows, out of fold" };
        Ok(vec![Trial {
            name: name.into(),
            repeats: (0..self.repeats).map(repeat).collect::<Result<_>>()?,
        }])
    }

    fn cross_version(&self, table: &Table) -> Result<Vec<Trial>> {
        let (projects, mut trials) = (table.projects(), Vec::new());
        for (project, rows) in &projects {
            let name = |rows: &[usize]| table.rows[rows[0]].version.as_deref().unwrap_or_default();
            let places = members(&numbered(rows.iter().map(|&row| &table.rows[row].version)));
            let mut versions: Vec<_> = places.iter().map(|places| pick(rows, places)).collect();
            if self.version_order == VersionOrder::OldestFirst && versions.len() > 1 {
                if let Some(odd) = versions.iter().find(|rows| !version::tells_time(name(rows))) {
                    return Err(hinted(
                        format!("cannot tell where version '{}' stands in time", name(odd)),
                        "sort the rows oldest first and add --version-order table",
                    ));
                }
                versions.sort_by_cached_key(|rows| version::sort_key(name(rows)));
            }
            for (at, test) in versions.iter().enumerate().skip(1) {
                let owner = if projects.len() > 1 { project } else { &"version" };
                trials.push(self.fixed(
                    format!("{owner} {}", name(test)),
                    &versions[..at].concat(),
                    test,
                ));
            }
        }
        if trials.is_empty() {
            return Err(hinted(
                "no project has rows of two versions",
                "name the column with --version-column",
            ));
        }
        Ok(trials)
    }

    fn cross_project(&self, table: &Table) -> Result<Vec<Trial>> {
        let projects = table.projects();
        if projects.len() < 2 {
            return Err(hinted(
                "all rows are of one project",
                "give a table for each project, or name the column with --project-column",
            ));
        }
        let trial = |(name, test): &(&str, Vec<usize>)| {
            let train: Vec<_> =
                (0..table.rows.len()).filter(|&row| table.rows[row].project != *name).collect();
            self.fixed((*name).to_owned(), &train, test)
        };
        Ok(projects.iter().map(trial).collect())
    }

    /// The repeats differ only in what resampling and the learners draw.
    fn fixed(&self, name: String, train: &[usize], test: &[usize]) -> Trial {
        let repeat = |_| vec![Fold { train: train.to_vec(), test: test.to_vec() }];
        Trial { name, repeats: (0..self.repeats).map(repeat).collect() }
    }
}
