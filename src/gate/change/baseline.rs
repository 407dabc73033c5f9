//! What the gate needs to know of the rest of the project to judge a change. Each commit is a new
//! base, so a summary of every file is kept, and only files that differ from the last base are read.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::ChangeLoader;
use super::files::require_readable;
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{Memo, Source};
use crate::analysis::metrics::Measured;
use crate::analysis::project::File;
use crate::analysis::project::load::{Wanted, load_and, load_program};
use crate::analysis::project::{Marks, Project};
use crate::code::lang::{
    FileFacts, Interface, {self},
};
use crate::code::source::{Asked, Entry, Skip, Skipped, Tree};
use crate::gate::verdict::{Change, Scorers, Surroundings};
use crate::scoring::model::{Density, FileRef, Scorer};
use crate::scoring::model::{Model, Summary};

#[derive(Clone, Deserialize, Serialize)]
struct Known {
    /// None for a model that cannot score a file apart from its project.
    summary: Option<Summary>,
    extension: String,
    interface: Interface,
    marks: Marks,
}

pub(crate) struct Baseline<'s> {
    loader: &'s ChangeLoader<'s>,
    pub(crate) model: &'s Model,
    cache_key: String,
    memo_key: String,
    /// The files of the last base, by [`identity`]. None until they are needed.
    known: Option<HashMap<u64, Known>>,
    has_news: bool,
}

impl<'s> Baseline<'s> {
    pub(crate) fn new(loader: &'s ChangeLoader, model: &'s Model, base: &Tree) -> Self {
        // The project is in the key because a repository can claim any id for its content.
        let cache_key = format!("{} {}", base.cache_key(), model.id);
        let memo_key = format!("{} {}", base.cache_key(), loader.catalogue.identity());
        Baseline { loader, model, cache_key, memo_key, known: None, has_news: false }
    }

    pub(crate) fn catalogue(&self) -> Arc<Catalogue> {
        Arc::clone(&self.loader.catalogue)
    }

    /// The change, with scorers and the files around it if it may have something to score. The
    /// scorers use no history, so that every clone gives one verdict. A file around the change that
    /// turns out unreadable is added to `lost`.
    pub(crate) fn read<'t>(
        &'t mut self,
        base: &'t Tree,
        head: &Tree,
        lost: &'t Mutex<Vec<Skipped>>,
    ) -> Result<(Change, Option<Scorers<'s>>, Surroundings<'t>)> {
        let (loader, model) = (self.loader, self.model);
        let (mut scorers, mut lacking, mut files) = (None, 0, Vec::new());
        let (found_scorers, found_lacking, found_files) = (&mut scorers, &mut lacking, &mut files);
        let libraries = move || {
            let baseline = self;
            // A folder that is named is linked too, whatever its role.
            let named = &loader.selection;
            let asked = if named.overrides_roles { named.paths.with_all() } else { Asked::all() };
            let project = Project::select(base, &loader.scope, &asked, move |files| {
                let baseline = baseline;
                baseline.summarise(base, files)
            });
            *found_lacking = count_lacking(&project.skipped)?;
            let product = || project.files.iter().filter(|file| file.is_product);
            if let Some(summariser) = model.summariser() {
                let summaries = product().filter_map(|file| file.facts.summary.as_ref());
                let (scorer, usual) =
                    (Arc::new(summariser.scorer(&summaries.collect::<Vec<_>>())), Density::USUAL);
                *found_scorers = Some(Scorers { base: scorer.clone(), head: scorer, usual });
            }
            // Both lists are sorted by path.
            let mut entries = base.entries.iter();
            found_files.extend(project.linked().into_iter().filter_map(|file| {
                let entry = entries.find(|entry| entry.path == file.path)?;
                Some((
                    entry,
                    lang::language_by_extension(&file.facts.extension)?,
                    &file.facts.interface,
                ))
            }));
            Ok(project.libraries)
        };
        let change = loader.change(base, head, libraries)?;
        if scorers.is_none() && change.files.iter().any(|file| file.is_asked) {
            let mut base = loader.measure(base, change.files.iter().map(|file| file.scored_path()));
            let mut head = loader.measure(head, change.files.iter().map(|file| &*file.path));
            let scorer =
                |files| model.scorer(files, Vec::new(), None, Default::default()).map(Arc::from);
            let [old, new]: [Arc<dyn Scorer>; 2] =
                [scorer(&mut base.files)?, scorer(&mut head.files)?];
            let parts = |it: &File<Measured>| {
                old.parts(FileRef::new(&it.path, &it.facts.facts), old.finest_level())
            };
            let product = base.files.iter().filter(|it| it.is_product);
            let usual = product.flat_map(parts).map(|it| Density::of(&it)).sum();
            scorers = Some(Scorers { base: old, head: new, usual });
        }

        let source = |&(entry, language, interface): &(&'t Entry, _, _)| Source {
            path: &entry.path,
            language,
            interface,
        };
        let sources = files.iter().map(source).collect();
        let load = move |place: usize| {
            let (entry, language, _) = files[place];
            let program = load_program::<FileFacts>(base, entry, language, loader.cache);
            if let (Err(reason @ Skip::Unreadable(_)), Ok(mut lost)) = (&program, lost.lock()) {
                lost.push(Skipped { path: entry.path.clone(), reason: reason.clone() });
            }
            program.ok()?.unpack()
        };
        let around = Surroundings { files: sources, load: Box::new(load) };
        Ok((Change { lacking_in_base: lacking, ..change }, scorers, around))
    }

    /// What the analyses of the last check found.
    pub(crate) fn memo(&self) -> Memo {
        self.loader.cache.get(&["memo", &self.memo_key]).unwrap_or_default()
    }

    /// Keeps the summaries and the memo for the next run.
    pub(crate) fn finish(self, mut memo: Memo) {
        if memo.prune() {
            self.loader.cache.put(&["memo", &self.memo_key], &memo);
        }
        if let Some(known) = self.known.filter(|_| self.has_news) {
            self.loader.cache.put(&["baseline", &self.cache_key], &known);
        }
    }

    fn summarise(&mut self, tree: &Tree, files: &[Wanted]) -> Vec<Result<(&Known, Marks), Skip>> {
        let kept = || self.loader.cache.get(&["baseline", &self.cache_key]).unwrap_or_default();
        let summariser = self.model.summariser();
        let known = self.known.get_or_insert_with(kept);
        let identities: Vec<_> = files.par_iter().map(|(entry, _)| identity(entry)).collect();
        let is_unknown = |(_, identity): &(_, &u64)| !known.contains_key(*identity);
        let (unknown, unknown_identities): (Vec<Wanted>, Vec<u64>) =
            files.iter().copied().zip(&identities).filter(is_unknown).unzip();
        let read = load_and(tree, &unknown, self.loader.cache, |path, facts: FileFacts| Known {
            summary: summariser.map(|it| it.summarise(path, &facts)),
            marks: Marks::of(path, &facts),
            extension: facts.extension,
            interface: facts.interface,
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
            Some(file) => Ok((file, file.marks.clone())),
            None => Err(failures[identity].clone()),
        };
        identities.par_iter().map(recall).collect()
    }
}

/// A summary depends on a file's path and its content.
fn identity(entry: &Entry) -> u64 {
    xxh3_64_with_seed(entry.path.as_bytes(), xxh3_64(entry.blob().unwrap_or("").as_bytes()))
}

/// What a partial clone lacks is only left out of the averages. Any other failure to read is a fault.
fn count_lacking(skipped: &[Skipped]) -> Result<usize> {
    let unreadable = skipped.iter().filter(|it| matches!(it.reason, Skip::Unreadable(_)));
    require_readable(&unreadable.cloned().collect::<Vec<_>>())?;
    Ok(skipped.iter().filter(|it| it.reason == Skip::NotInClone).count())
}

impl ChangeLoader<'_> {
    /// The product, and these files whatever their role.
    fn measure<'p>(
        &self,
        tree: &Tree,
        paths: impl IntoIterator<Item = &'p str>,
    ) -> Project<Measured> {
        Project::load(tree, &self.scope, &Asked::new(paths.into_iter().chain([""])), self.cache)
    }
}
