//! Judges past changes, as the gate would have.

use anyhow::Result;

use super::Reader;
use super::range::base_tree;
use crate::gate::{self, Change, Concern, Judged, Rule};
use crate::git::Commit;
use crate::lang;
use crate::model::ranker::Assessor;
use crate::model::{Kind, Model};
use crate::output;
use crate::source::{Skipped, Tree};

/// A survey serves later changes until they have changed one source file in this many.
const FILES_PER_DRIFT: usize = 10;
/// A change that comes this near to adding risk is judged again, against its own base.
const SCORE_MARGIN: f64 = 2.0;
const FACTOR_MARGIN: f64 = 0.95;

pub(crate) struct Replayed<'r> {
    pub(crate) commit: &'r Commit,
    pub(crate) files: &'r [Judged<'r>],
    pub(crate) unreadable: &'r [Skipped],
}

impl Reader<'_> {
    /// Each of the last `count` first-parent commits of `tip`, oldest first.
    pub(crate) fn replay(
        &self,
        model: &Model,
        rule: &Rule,
        (tip, count): (&str, u32),
        mut each: impl FnMut(Replayed),
    ) -> Result<()> {
        let ids = self.repo.first_parents(tip, count)?;
        let mut commits = self.repo.commits(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
        if let Some(oldest) = commits.last()
            && oldest.parents.len() < self.repo.parents(&oldest.id)?.len()
        {
            commits.pop();
            output::notice("this clone is shallow; for more history: git fetch --unshallow origin");
        }
        let start = commits.last().and_then(|oldest| oldest.parents.first());
        let mut base = base_tree(self.repo, start.map(String::as_str))?;
        let near = Rule {
            threshold: rule.threshold - SCORE_MARGIN,
            factor: (rule.factor * FACTOR_MARGIN).max(1.01),
            ..*rule
        };
        let is_near = |file: &Judged| near.concern(file) == Some(Concern::Added);

        let progress = output::progress("replaying", commits.len());
        let mut surveyed: Option<Assessor> = None;
        let mut drifted = foldhash::HashSet::default();
        for commit in commits.iter().rev() {
            let head = Tree::of_commit(self.repo, &commit.id)?;
            let mut change = self.change(&base, &head);
            let by_metrics = match &model.kind {
                Kind::Table(table) if !change.files.is_empty() => {
                    Some(self.metrics_judge(table, [&base, &head], &mut change)?)
                }
                _ => None,
            };
            let sources = base.entries.iter().filter(|it| lang::language_of(&it.path).is_some());
            let is_recent = drifted.len() * FILES_PER_DRIFT <= sources.count();
            let mut files = match &surveyed {
                _ if change.files.is_empty() => Some(Vec::new()),
                Some(assessor) if is_recent => Some(gate::judge(assessor, &change)),
                _ => None,
            };
            files = files.filter(|files| drifted.is_empty() || !files.iter().any(is_near));
            let files = match (files, &model.kind) {
                (Some(files), _) => files,
                (None, Kind::Ranker(ranker)) => {
                    drifted.clear();
                    gate::judge(surveyed.insert(self.assessor(ranker, &model.id, &base)?), &change)
                }
                (None, Kind::Table(_)) => {
                    by_metrics.iter().flat_map(|it| it.judge(&change)).collect()
                }
            };
            each(Replayed { commit, files: &files, unreadable: &change.unreadable });
            drifted.extend(paths(&change).cloned());
            base = head;
            progress.inc(1);
        }
        Ok(())
    }
}

fn paths(change: &Change) -> impl Iterator<Item = &String> {
    change.files.iter().map(|file| &file.path).chain(change.deleted.iter().map(|file| &file.path))
}
