//! What is usual in the base, kept so that a later check reads only the changed files.

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3;

use super::Reader;
use super::files::require_readable;
use crate::gate::{Change, MetricsJudge};
use crate::lang::{self, FileFacts};
use crate::metrics::Measured;
use crate::model::ranker::{Assessor, Ranker};
use crate::model::table::MetricsModel;
use crate::project::Project;
use crate::source::{Skip, Tree, is_licence};

impl Reader<'_> {
    /// Measures both trees, for a model that was learnt from a table.
    pub(crate) fn metrics_judge<'m>(
        &self,
        model: &'m MetricsModel,
        [base, head]: [&Tree; 2],
        change: &mut Change,
    ) -> Result<MetricsJudge<'m>> {
        let paths = change.files.iter().flat_map(|file| [file.scored_path(), &file.path]);
        let asked: Vec<_> = paths.chain([""]).map(String::from).collect();
        let load = |tree| Project::<Measured>::load(tree, &self.scope, &asked, self.cache);
        let (base, head) = (load(base), load(head));
        let unreadable = base.skipped.iter().filter(|it| matches!(it.reason, Skip::Unreadable(_)));
        require_readable(&unreadable.cloned().collect::<Vec<_>>())?;
        Ok(MetricsJudge::new(model.bind()?, [base, head], change))
    }

    /// Scores without history, so that every clone gives one verdict.
    pub(crate) fn assessor<'m>(
        &self,
        ranker: &'m Ranker,
        model_id: &str,
        base: &Tree,
    ) -> Result<Assessor<'m>> {
        let mut sources = Xxh3::new();
        // Licence files decide which folders are libraries, and so which files count.
        let matters = |path: &str| lang::language_of(path).is_some() || is_licence(path);
        for entry in base.entries.iter().filter(|entry| matters(&entry.path)) {
            for part in [&entry.path, "\0", entry.blob().unwrap_or(""), "\0"] {
                sources.update(part.as_bytes());
            }
        }
        let config = self.config;
        // The root is in the key because a repository can claim any id for its content.
        let key = (&self.repo.root, &config.include, &config.exclude, &config.include_roles);
        let key = format!("{key:?} {:x}", sources.digest128());
        let survey = || {
            let mut project =
                Project::<FileFacts>::load(base, &self.scope, &[String::new()], self.cache);
            project.skipped.retain(|skipped| matches!(skipped.reason, Skip::Unreadable(_)));
            require_readable(&project.skipped)?;
            anyhow::Ok(Assessor::survey(ranker, &project.files, None).0.baseline)
        };
        Ok(Assessor { ranker, baseline: self.cache.memo(&["baseline", model_id, &key], survey)? })
    }
}
