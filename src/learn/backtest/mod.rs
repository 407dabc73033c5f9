//! Would the ranking have worked here? Ranks a past commit, and measures that against the fixes
//! that followed, beside size and churn.

mod hindsight;
mod rankings;

use anyhow::Result;
use foldhash::HashMap;

use crate::calendar;
use crate::error::hinted;
use crate::git::Repo;
use crate::learn::dataset::labels::Locator;
use crate::model::{Kind, Model};
use crate::project::File;
use crate::rank::Scorer;
use crate::source::Tree;
pub(crate) use hindsight::{Evidence, Hindsight, LeftOut, Question, advisories_of};
use rankings::Rankings;

/// With fewer fixes, or fewer fixed files, one of them moves a figure by ten points or more.
const ENOUGH: usize = 10;

pub(crate) struct Measured {
    pub(crate) name: &'static str,
    pub(crate) files_at_10: f64,
    pub(crate) inspect_at_80: f64,
    pub(crate) lines_at_20: f64,
    pub(crate) reach_at_10: Option<f64>,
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

impl Hindsight {
    pub(crate) fn judge(
        &self,
        repo: &Repo,
        tree: &Tree,
        files: &[File],
        scorer: &Scorer,
    ) -> Result<Backtest> {
        let (truth, left_out) = &self.truth(&Locator::new(repo, tree, files), files);
        let date = calendar::date_of(self.time).to_string();
        let rankings = [
            Rankings::of_model(scorer, files)?,
            Rankings::by_size(truth, files),
            Rankings::by_churn(&self.history, files),
        ];
        let measure = |ranking: &Rankings| {
            let (files_at_10, inspect_at_80) =
                truth.by_files(ranking.by_risk.iter().map(String::as_str))?;
            let functions = ranking.functions.iter().map(|(path, span)| (path.as_str(), *span));
            Some(Measured {
                name: ranking.name,
                files_at_10,
                inspect_at_80,
                lines_at_20: truth.by_lines(ranking.by_effort.iter().map(String::as_str))?,
                reach_at_10: truth
                    .by_functions(functions)
                    .filter(|_| !ranking.functions.is_empty()),
            })
        };
        let Some(measured) = rankings.iter().map(measure).collect() else {
            return Err(hinted(
                format!(
                    "too few fixes to tell: none in the time tested changed a file of the commit of {date}"
                ),
                "choose another --rev, or more --days",
            ));
        };
        let places = rankings.each_ref().map(|ranking| {
            ranking
                .by_risk
                .iter()
                .filter(|path| truth.files.contains_key(*path))
                .zip(1..)
                .collect::<HashMap<_, _>>()
        });
        let fixed = truth.files.iter().filter(|(_, file)| !file.advisories.is_empty());
        let mut fixed: Vec<_> = fixed
            .map(|(path, file)| FixedFile {
                path: path.clone(),
                advisories: file.advisories.clone(),
                ranks: places.iter().map(|places| places.get(path).copied()).collect(),
            })
            .collect();
        fixed.sort_by_key(|file| file.ranks[0].unwrap_or(usize::MAX));
        Ok(Backtest {
            commit: self.commit.clone(),
            date,
            files: truth.files.len(),
            fixes: hindsight::advisories(truth).len(),
            left_out: *left_out,
            rankings: measured,
            fixed,
        })
    }
}

/// Whether the model saw one of this clone's commits, or for a table a third of these files' paths.
pub(crate) fn was_trained_on(model: &Model, repo: &Repo, files: &[File]) -> Result<bool> {
    if let Kind::Table(table) = &model.kind {
        let asked = || files.iter().filter(|file| file.is_asked);
        return Ok(3 * asked().filter(|file| table.has_seen(&file.path)).count() >= asked().count());
    }
    let commits = model.trained_on.iter().flat_map(|project| &project.commits);
    Ok(!repo.commits(&commits.map(String::as_str).collect::<Vec<_>>())?.is_empty())
}
