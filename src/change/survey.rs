//! What is usual in the base. Each commit is a new base, so a summary of every file is kept, and
//! a survey reads only the files that differ from the last one's.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Reader;
use super::files::require_readable;
use crate::gate::{Change, MetricsJudge};
use crate::lang::FileFacts;
use crate::metrics::Measured;
use crate::model::ranker::{Assessor, Ranker, Summary};
use crate::model::table::MetricsModel;
use crate::model::{Kind, Model};
use crate::project::load::{Wanted, load_and};
use crate::project::{Marks, Project};
use crate::source::{self, Asked, Entry, Skip, Skipped, Tree};

#[derive(Clone, Deserialize, Serialize)]
struct Known {
    summary: Summary,
    marks: Marks,
}

/// Reads changes, each with what the model needs to know of its base.
pub(crate) struct Surveyor<'s> {
    reader: &'s Reader<'s>,
    model: &'s Model,
    cache_key: String,
    /// The files of the last survey, by [`identity`]. None until one is needed.
    known: Option<HashMap<u64, Known>>,
    has_news: bool,
}

impl<'s> Surveyor<'s> {
    pub(crate) fn new(reader: &'s Reader, model: &'s Model, base: &Tree) -> Self {
        // The project is in the key because a repository can claim any id for its content.
        let cache_key = format!("{} {}", base.cache_key(), model.id);
        Surveyor { reader, model, cache_key, known: None, has_news: false }
    }

    /// There is an assessor if the model is a ranking one and there may be something to judge. It
    /// scores without history, so that every clone gives one verdict.
    pub(crate) fn change(
        &mut self,
        base: &Tree,
        head: &Tree,
    ) -> Result<(Change, Option<Assessor<'s>>)> {
        let (reader, model, mut assessor) = (self.reader, self.model, None);
        let libraries = || match &model.kind {
            Kind::Ranker(ranker) => {
                let project = Project::select(base, &reader.scope, &Asked::all(), |files| {
                    self.summarise(ranker, base, files)
                });
                require_read(&project.skipped)?;
                let product = project.files.iter().filter(|file| file.is_product);
                let product = product.map(|file| (&*file.path, file.facts));
                assessor = Some(Assessor::new(ranker, product, None));
                Ok(project.libraries)
            }
            Kind::Table(_) if !source::may_bundle(base) => Ok(Vec::new()),
            Kind::Table(_) => Ok(reader.measure(base, []).libraries),
        };
        Ok((reader.change(base, head, libraries)?, assessor))
    }

    /// Keeps the summaries for the next run.
    pub(crate) fn finish(self) {
        if let Some(known) = self.known.filter(|_| self.has_news) {
            self.reader.cache.put(&["survey", &self.cache_key], &known);
        }
    }

    fn summarise(
        &mut self,
        ranker: &Ranker,
        tree: &Tree,
        files: &[Wanted],
    ) -> Vec<Result<(&Summary, Marks), Skip>> {
        let kept = || self.reader.cache.get(&["survey", &self.cache_key]).unwrap_or_default();
        let known = self.known.get_or_insert_with(kept);
        let identities: Vec<_> = files.par_iter().map(|(entry, _)| identity(entry)).collect();
        let is_unknown = |(_, identity): &(_, &u64)| !known.contains_key(*identity);
        let (unknown, unknown_identities): (Vec<Wanted>, Vec<u64>) =
            files.iter().copied().zip(&identities).filter(is_unknown).unzip();
        let read = load_and(tree, &unknown, self.reader.cache, |path, facts: FileFacts| Known {
            summary: Summary::of(&facts, &ranker.read(path, &facts)),
            marks: Marks::of(path, &facts),
        });

        let mut failures = HashMap::default();
        for (identity, read) in unknown_identities.into_iter().zip(read) {
            match read {
                Ok(file) => self.has_news |= known.insert(identity, file).is_none(),
                Err(reason) => drop(failures.insert(identity, reason)),
            }
        }
        if known.len() + failures.len() > files.len() {
            let current: foldhash::HashSet<_> = identities.iter().collect();
            known.retain(|identity, _| current.contains(identity));
        }
        let known = &*known;
        let recall = |identity| match known.get(identity) {
            Some(file) => Ok((&file.summary, file.marks.clone())),
            None => Err(failures[identity].clone()),
        };
        identities.par_iter().map(recall).collect()
    }
}

/// A summary depends on a file's path and its content.
fn identity(entry: &Entry) -> u64 {
    xxh3_64_with_seed(entry.path.as_bytes(), xxh3_64(entry.blob().unwrap_or("").as_bytes()))
}

/// A file that this clone lacks would make its statistics differ from another clone's.
fn require_read(skipped: &[Skipped]) -> Result<()> {
    let unreadable = skipped.iter().filter(|it| matches!(it.reason, Skip::Unreadable(_)));
    require_readable(&unreadable.cloned().collect::<Vec<_>>())
}

impl Reader<'_> {
    /// Measures both trees, for a model that was learnt from a table.
    pub(crate) fn metrics_judge<'m>(
        &self,
        model: &'m MetricsModel,
        [base, head]: [&Tree; 2],
        change: &mut Change,
    ) -> Result<MetricsJudge<'m>> {
        let base = self.measure(base, change.files.iter().map(|file| file.scored_path()));
        let head = self.measure(head, change.files.iter().map(|file| &*file.path));
        require_read(&base.skipped)?;
        Ok(MetricsJudge::new(model.bind()?, [base, head], change))
    }

    /// The product, and these files whatever their role.
    fn measure<'p>(
        &self,
        tree: &Tree,
        paths: impl IntoIterator<Item = &'p str>,
    ) -> Project<Measured> {
        Project::load(tree, &self.scope, &Asked::new(paths.into_iter().chain([""])), self.cache)
    }
}
