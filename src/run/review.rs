//! Edits a project's review records, and measures the risk that they cover.

use anyhow::Result;

use super::Settings;
use super::scoring::{Scored, Setup};
use crate::error::hinted;
use crate::lang::FileFacts;
use crate::metrics::Level;
use crate::plan::Audit;
use crate::project::Project;
use crate::project::load::load;
use crate::rank::{Order, rank};
use crate::report::review::Progress;
use crate::review::{Code, Ledger, Reviews, Store, code_of};
use crate::source::{Asked, Target};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edit {
    AddsReviews,
    AddsFinding,
    Changes,
}

pub(crate) fn edit(
    mut target: Target,
    settings: &Settings,
    kind: Edit,
    change: impl FnOnce(&Ledger) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    if target.revision.is_some() {
        return Err(hinted("a bare repository has no place for records", "use a clone of it"));
    }
    // A deleted path would be listed as unreadable, and its records could not be traced.
    target.asked.retain(|path| target.root.join(path).exists());
    // Many places can lie in one file, which is to be loaded once.
    target.asked.sort_unstable();
    target.asked.dedup();
    let (cache, asked) = (settings.cache(&target.root), Asked::new(&target.asked));
    let tree = target.tree(&cache)?;
    let scope = settings.config(&tree)?.scope()?;
    let store = Store::of(&target)?;
    store.shelter_findings(&tree)?;
    let mut records = store.all(&tree)?;
    if kind != Edit::Changes {
        records.retain(|record| record.finding.is_some() || asked.names(&record.path));
    }

    // Only the whole project can tell where an earlier review's code is now, or a finding's copies.
    let traces = kind != Edit::AddsReviews || records.iter().any(|record| record.finding.is_none());
    let project: Option<Project> = traces.then(|| Project::load(&tree, &scope, &asked, &cache));
    // A named file counts as code even if a scan leaves it out.
    let named = target.asked.iter().filter_map(|path| tree.entry(path));
    let named: Vec<_> = named.filter_map(|it| Some((it, tree.language_of(it)?.ok()?))).collect();
    let facts = load::<FileFacts>(&tree, &named, &cache);
    let mut files = project.as_ref().map_or(Vec::new(), |project| code_of(&project.files));
    files.extend(named.iter().zip(&facts).filter_map(|((entry, _), facts)| {
        Some(Code { path: &entry.path, facts: facts.as_ref().ok()? })
    }));
    files.sort_by_key(|file| file.path);
    files.dedup_by_key(|file| file.path);
    let reviews = match traces {
        true => Reviews::trace(records, &files, &tree),
        false => Reviews::untraced(records),
    };
    change(&Ledger { store, tree: &tree, files, reviews })
}

pub(crate) fn status(
    target: &Target,
    settings: &Settings,
    emit: impl FnOnce(&Progress) -> Result<()>,
) -> Result<()> {
    let setup = Setup::new(target, settings)?;
    let store = Store::of(target)?;
    store.shelter_findings(&setup.tree)?;
    let records = store.all(&setup.tree)?;
    let Scored { project, scorer, .. } = setup.score()?;
    let files = code_of(&project.files);
    let reviews =
        Reviews::trace(records, &files, &setup.tree).under(&Asked::new(&target.asked), &files);

    let mut coverage = Vec::new();
    for level in [Level::File, Level::Function].into_iter().filter(|&level| scorer.ranks(level)) {
        let candidates = rank(&*scorer, &project.files, level, Order::Risk)?;
        coverage.push((level, Audit::new(files.clone(), &candidates, reviews.clone()).total()));
    }
    let (project, commit) = (target.name(), target.commit()?);
    emit(&Progress { project: &project, commit, coverage, reviews: &reviews, files: &files })
}
