//! Adds up code and risk: in all, by folder and by owner.

use std::collections::BTreeMap;

use super::{Audit, Status, risk_of};
use crate::scoring::model::Tier;
use crate::scoring::rank::Candidate;
use crate::support::path::folder_of;

/// Without a depth, a folder with more of the risk than this is split, to be one person's work.
const LARGEST_SHARE: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Grouping {
    Folder,
    /// As the CODEOWNERS file names them
    Owner,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    pub(crate) count: usize,
    pub(crate) high: usize,
    pub(crate) lines: usize,
    /// A share of all the risk that was ranked, from 0 to 1.
    pub(crate) risk: f64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Total {
    pub(crate) all: Sum,
    pub(crate) planned: Sum,
    pub(crate) reviewed: Sum,
}

impl Audit<'_> {
    /// A candidate's share of all the risk that was ranked.
    pub(crate) fn share(&self, candidate: &Candidate) -> f64 {
        risk_of(candidate) / self.all_risk
    }

    fn add(&self, total: &mut Total, candidate: &Candidate) {
        let part = match self.status(candidate) {
            Status::Planned => Some(&mut total.planned),
            Status::Reviewed => Some(&mut total.reviewed),
            Status::Open => None,
        };
        for sum in part.into_iter().chain([&mut total.all]) {
            sum.count += 1;
            sum.high += usize::from(Tier::of(candidate.score) == Tier::High);
            sum.lines += candidate.lines as usize;
            sum.risk += self.share(candidate);
        }
    }

    pub(crate) fn total(&self) -> Total {
        let mut total = Total::default();
        self.candidates.iter().for_each(|candidate| self.add(&mut total, candidate));
        total
    }

    /// Each file is in one group. The group with the most risk comes first.
    pub(crate) fn totals(&self, grouping: Grouping, depth: Option<usize>) -> Vec<(String, Total)> {
        let names: Vec<String> = match (grouping, &self.owners) {
            (Grouping::Owner, Some(owners)) => {
                self.files.iter().map(|file| owners.of(file.path)).collect()
            }
            (Grouping::Owner, None) => return Vec::new(),
            (Grouping::Folder, _) => {
                let risks = self.folder_risks();
                self.files.iter().map(|file| folder_group(file.path, &risks, depth)).collect()
            }
        };
        let mut totals = BTreeMap::<&str, Total>::new();
        for candidate in self.candidates {
            self.add(totals.entry(&names[candidate.file]).or_default(), candidate);
        }
        let mut totals: Vec<_> = totals.into_iter().map(|(name, it)| (name.into(), it)).collect();
        totals.sort_by(|a, b| b.1.all.risk.total_cmp(&a.1.all.risk));
        totals
    }

    fn folder_risks(&self) -> BTreeMap<&str, f64> {
        let mut of_files = vec![0.0; self.files.len()];
        self.candidates.iter().for_each(|it| of_files[it.file] += self.share(it));
        let mut risks = BTreeMap::new();
        for (file, risk) in self.files.iter().zip(of_files).filter(|(_, risk)| *risk > 0.0) {
            folders(file.path).for_each(|folder| *risks.entry(folder).or_default() += risk);
        }
        risks
    }
}

/// `a/` for a folder that is totalled whole, and `a/*` for the files directly in one that is split.
fn folder_group(path: &str, risks: &BTreeMap<&str, f64>, depth: Option<usize>) -> String {
    let is_whole = |&(level, folder): &(usize, &str)| match depth {
        Some(depth) => level == depth,
        None => risks.get(folder).is_none_or(|&risk| risk <= LARGEST_SHARE),
    };
    match (1..).zip(folders(path)).find(is_whole) {
        Some((_, folder)) => format!("{folder}/"),
        None if !path.contains('/') => "./*".into(),
        None => {
            let inside = format!("{}/", folder_of(path));
            let next = risks.range(inside.as_str()..).next();
            let has_subfolder = next.is_some_and(|(next, _)| next.starts_with(&inside));
            if has_subfolder { inside + "*" } else { inside }
        }
    }
}

/// `a`, then `a/b`, for `a/b/c.php`.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}
