//! Judges past changes, as the gate would have.

use anyhow::Result;

use super::range::base_tree;
use super::{Reader, Surveyor};
use crate::gate::{self, Judged};
use crate::git::Commit;
use crate::model::{Kind, Model};
use crate::output;
use crate::source::{Skipped, Tree};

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
        tip: &str,
        count: u32,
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

        let progress = output::progress("replaying", commits.len());
        let mut surveyor = Surveyor::new(self, model, &base);
        for commit in commits.iter().rev() {
            let head = Tree::of_commit(self.repo, &commit.id)?;
            let (mut change, assessor) = surveyor.change(&base, &head)?;
            let files = match (assessor, &model.kind) {
                (Some(assessor), _) => gate::judge(&assessor, &change),
                (_, Kind::Table(table)) if !change.files.is_empty() => {
                    self.metrics_judge(table, [&base, &head], &mut change)?.judge(&change)
                }
                _ => Vec::new(),
            };
            each(Replayed { commit, files: &files, unreadable: &change.unreadable });
            base = head;
            progress.inc(1);
        }
        surveyor.finish();
        Ok(())
    }
}
