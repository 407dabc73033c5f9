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
use crate::project::load::{Wanted, load_and};
use crate::project::{Marks, Project};
use crate::source::{self, Asked, Entry, Role, Skip, Skipped, Tree};

#[derive(Clone, Deserialize, Serialize)]
struct Known {
    summary: Summary,
    marks: Marks,
}

pub(crate) struct Surveyor<'s> {
    reader: &'s Reader<'s>,
    ranker: &'s Ranker,
    cache_key: [String; 2],
    /// The files of the last survey, by [`identity`].
    known: HashMap<u64, Known>,
    has_news: bool,
}

impl<'s> Surveyor<'s> {
    pub(crate) fn new(reader: &'s Reader, ranker: &'s Ranker, model_id: &str, base: &Tree) -> Self {
        // The project is in the key because a repository can claim any id for its content.
        let cache_key = [base.cache_key(), model_id.to_owned()];
        let known = reader.cache.get(&["survey", &cache_key[0], &cache_key[1]]);
        Surveyor { reader, ranker, cache_key, known: known.unwrap_or_default(), has_news: false }
    }

    /// Scores without history, so that every clone gives one verdict. The files of the base's
    /// libraries leave the change.
    pub(crate) fn assessor(&mut self, base: &Tree, change: &mut Change) -> Result<Assessor<'s>> {
        let (reader, ranker) = (self.reader, self.ranker);
        let project = Project::select(base, &reader.scope, &Asked::all(), |files| {
            self.summarise(base, files)
        });
        require_read(&project.skipped)?;
        reader.set_aside(&project.libraries, change);
        let product = project.files.iter().filter(|file| file.is_product);
        Ok(Assessor::new(ranker, product.map(|file| (&*file.path, file.facts)), None))
    }

    /// Keeps the summaries for the next run.
    pub(crate) fn finish(self) {
        if self.has_news {
            self.reader.cache.put(&["survey", &self.cache_key[0], &self.cache_key[1]], &self.known);
        }
    }

    fn summarise(&mut self, tree: &Tree, files: &[Wanted]) -> Vec<Result<(&Summary, Marks), Skip>> {
        let identities: Vec<_> = files.par_iter().map(|(entry, _)| identity(entry)).collect();
        let is_unknown = |(_, identity): &(_, &u64)| !self.known.contains_key(*identity);
        let (unknown, unknown_identities): (Vec<Wanted>, Vec<u64>) =
            files.iter().copied().zip(&identities).filter(is_unknown).unzip();
        let read = load_and(tree, &unknown, self.reader.cache, |path, facts: FileFacts| Known {
            summary: Summary::of(&facts, &self.ranker.read(path, &facts)),
            marks: Marks::of(path, &facts),
        });

        let mut failures = HashMap::default();
        for (identity, known) in unknown_identities.into_iter().zip(read) {
            match known {
                Ok(known) => self.has_news |= self.known.insert(identity, known).is_none(),
                Err(reason) => drop(failures.insert(identity, reason)),
            }
        }
        if self.known.len() + failures.len() > files.len() {
            let current: foldhash::HashSet<_> = identities.iter().collect();
            self.known.retain(|identity, _| current.contains(identity));
        }
        let recall = |identity| match self.known.get(identity) {
            Some(known) => Ok((&known.summary, known.marks.clone())),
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
        let load = |tree, paths: Vec<&str>| {
            let asked = Asked::new(paths.into_iter().chain([""]).map(String::from));
            Project::<Measured>::load(tree, &self.scope, &asked, self.cache)
        };
        let base = load(base, change.files.iter().map(|file| file.scored_path()).collect());
        let head = load(head, change.files.iter().map(|file| &*file.path).collect());
        require_read(&base.skipped)?;
        self.set_aside(&base.libraries, change);
        Ok(MetricsJudge::new(model.bind()?, [base, head], change))
    }

    /// As with other roles, a new file is listed, and one that moves into a library is judged.
    fn set_aside(&self, libraries: &[String], change: &mut Change) {
        for file in change.files.iter_mut().filter(|file| file.is_asked) {
            let holds = |library: &&String| source::below(library, &file.path).is_some();
            let Some(library) = libraries.iter().find(holds) else { continue };
            let is_pointed_at = source::below(library, self.role_root(&file.path)).is_some();
            let reason = self.scope.skip_for(&file.path, Some(Role::Vendored));
            let Some(reason) = reason.filter(|_| !is_pointed_at) else { continue };
            if source::below(library, file.scored_path()).is_none() {
                file.leaves_scope = Some(reason);
                continue;
            }
            file.is_asked = false;
            let listed = Skipped { path: file.path.clone(), reason };
            change.skipped.extend(file.before.is_none().then_some(listed));
        }
        change.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    }
}
