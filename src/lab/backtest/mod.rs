//! Would the ranking have worked here? Ranks a past commit, and measures that against the fixes
//! that followed, beside size and churn.

mod evidence;
mod rankings;
mod test_set;

use anyhow::Result;
pub(crate) use evidence::Evidence;
use foldhash::HashMap;
pub(crate) use test_set::{LeftOut, Question, TestSet};

use crate::analysis::project::File;
use crate::code::git::Repo;
use crate::code::source::Tree;
use crate::lab::dataset::labels::Locator;
use crate::lab::measures::{Measures, Ranking};
use crate::lab::truth::Truth;
use crate::scoring::model::{Model, Scorer};
use crate::support::calendar;
use crate::support::error::hinted;

/// With fewer fixes, or fewer fixed files, one of them moves a figure by ten points or more.
const ENOUGH: usize = 10;

pub(crate) struct Measured {
    pub(crate) name: &'static str,
    pub(crate) measures: Measures,
}

pub(crate) struct FixedFile {
    pub(crate) path: String,
    pub(crate) advisories: Vec<String>,
    /// Its place by risk in each ranking, counted from 1; none if it was not ranked.
    pub(crate) ranks: Vec<Option<usize>>,
}

pub(crate) struct Backtest {
    pub(crate) commit: String,
    pub(crate) date: String,
    pub(crate) files: usize,
    pub(crate) advisories: usize,
    /// Advisories that share a commit count once.
    pub(crate) fixes: usize,
    pub(crate) left_out: LeftOut,
    /// The model, size and churn.
    pub(crate) rankings: Vec<Measured>,
    /// In the model's order.
    pub(crate) fixed: Vec<FixedFile>,
}

impl Backtest {
    pub(crate) fn too_few(&self) -> bool {
        self.fixes.min(self.fixed.len()) < ENOUGH
    }
}

impl TestSet {
    pub(crate) fn measure(
        &self,
        repo: &Repo,
        tree: &Tree,
        files: &[File],
        scorer: &dyn Scorer,
    ) -> Result<Backtest> {
        let truth = self.truth(&Locator::new(repo, tree, files), files);
        let date = calendar::date_of(self.time).to_string();
        let advisories = truth.advisories().len();
        if advisories == 0 {
            return Err(hinted(
                format!(
                    "too few fixes to tell: none in the time tested changed a file of the commit of {date}"
                ),
                "choose another --rev, or more --days",
            ));
        }
        let rankings = [
            ("model", rankings::by_model(scorer, files)?),
            ("size", rankings::by_size(&truth, files)),
            ("churn", rankings::by_churn(&self.history, files)),
        ];
        let measure = |&(name, ref ranking): &(_, Ranking)| Measured {
            name,
            measures: ranking.measure(&truth),
        };
        Ok(Backtest {
            commit: self.commit.clone(),
            date,
            files: truth.files.len(),
            advisories,
            fixes: self.distinct_fixes(&truth),
            left_out: self.left_out(&truth),
            rankings: rankings.iter().map(measure).collect(),
            fixed: fixed_files(&truth, rankings.iter().map(|(_, ranking)| ranking)),
        })
    }
}

/// In the order of the first ranking.
fn fixed_files<'r>(
    truth: &Truth,
    rankings: impl Iterator<Item = &'r Ranking<'r>>,
) -> Vec<FixedFile> {
    let places_in = |ranking: &'r Ranking| {
        let counted =
            ranking.by_risk.iter().copied().filter(|&path| truth.files.contains_key(path));
        counted.zip(1..).collect::<HashMap<_, _>>()
    };
    let places: Vec<_> = rankings.map(places_in).collect();
    let fixed = truth.files.iter().filter(|(_, file)| file.is_fixed());
    let mut fixed: Vec<_> = fixed
        .map(|(path, file)| FixedFile {
            path: path.clone(),
            advisories: file.advisories.clone(),
            ranks: places.iter().map(|places| places.get(path.as_str()).copied()).collect(),
        })
        .collect();
    fixed.sort_by_key(|file| file.ranks[0].unwrap_or(usize::MAX));
    fixed
}

/// Whether the model saw one of this clone's commits, or a third of these files' paths.
pub(crate) fn was_trained_on(model: &Model, repo: &Repo, files: &[File]) -> Result<bool> {
    let asked = || files.iter().filter(|file| file.is_asked);
    if 3 * asked().filter(|file| model.has_seen(&file.path)).count() >= asked().count() {
        return Ok(true);
    }
    let commits = model.trained_on.iter().flat_map(|project| &project.commits);
    Ok(!repo.commits(&commits.map(String::as_str).collect::<Vec<_>>())?.is_empty())
}
