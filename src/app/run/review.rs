//! Edits a project's review records, and measures the risk that they cover.

use anyhow::Result;

use super::Settings;
use super::dismiss::{self, Results};
use super::memory::Held;
use super::scoring::{Needs, Setup};
use crate::analysis::metrics::Level;
use crate::analysis::project::Project;
use crate::analysis::project::load::load;
use crate::app::report::review::Progress;
use crate::audit::plan::Audit;
use crate::audit::review::{Code, Ledger, Nested, Record, Reviews, State, Store, code_of};
use crate::code::lang::FileFacts;
use crate::code::source::{Asked, Target};
use crate::scoring::rank::{Order, rank};
use crate::support::cache::Cache;
use crate::support::error::hinted;
use crate::support::output;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edit {
    AddsReviews,
    AddsFinding,
    Changes,
}

pub(crate) fn edit(
    target: Target,
    settings: &Settings,
    kind: Edit,
    ids: &[String],
    change: impl FnOnce(&Ledger) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    if target.revision.is_some() {
        return Err(hinted("a bare repository has no place for records", "use a clone of it"));
    }
    let (target, store) = holder(target, ids)?;
    store.shelter_findings()?;
    with_ledger(target, &store, settings, kind, change)
}

/// The project that has the findings with these ids: the target, or else one within it.
fn holder(target: Target, ids: &[String]) -> Result<(Target, Store)> {
    let store = Store::of(&target)?;
    let held_by = |store: &Store| -> Result<usize> {
        let findings = store.findings_on_disk()?;
        Ok(ids.iter().filter(|id| findings.iter().any(|it| it.is_finding(id))).count())
    };
    if ids.is_empty() || held_by(&store)? == ids.len() {
        return Ok((target, store));
    }
    let mut holders = usize::from(held_by(&store)? > 0);
    let all = Nested::all(&target, &store, &target.tree(&Cache::default())?);
    for nested in all {
        match held_by(&nested.store)? {
            count if count == ids.len() => return Ok((nested.target, nested.store)),
            count => holders += usize::from(count > 0),
        }
    }
    if holders > 1 {
        return Err(hinted("those findings are not in one project", "run riskrank once for each"));
    }
    Ok((target, store))
}

/// The findings of the projects within this one, each traced in its own.
pub(super) fn nested_findings(
    nested: Vec<Nested>,
    settings: &Settings,
) -> Result<Vec<(Record, State)>> {
    let mut findings = Vec::new();
    for Nested { folder, target, store } in nested {
        if !store.findings_on_disk()?.is_empty() {
            let listed = |it: &Ledger| Ok(it.reviews.findings_below(&folder, &it.files));
            findings.extend(with_ledger(target, &store, settings, Edit::Changes, listed)?);
        }
    }
    Ok(findings)
}

fn with_ledger<T>(
    mut target: Target,
    store: &Store,
    settings: &Settings,
    kind: Edit,
    change: impl FnOnce(&Ledger) -> Result<T>,
) -> Result<T> {
    // A deleted path would be listed as unreadable, and its records could not be traced.
    target.asked.retain(|path| target.root.join(path).exists());
    // Many places can lie in one file, which is to be loaded once.
    target.asked.sort_unstable();
    target.asked.dedup();
    let (cache, asked) = (settings.cache(&target.root), Asked::new(&target.asked));
    let tree = target.tree(&cache)?;
    let scope = settings.config(&tree)?.scope()?;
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
    files.extend(
        named
            .iter()
            .zip(&facts)
            .filter_map(|((entry, _), facts)| Some(Code::new(&entry.path, facts.as_ref().ok()?))),
    );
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
    let nested = Nested::all(target, &store, &setup.tree);
    nested.iter().map(|it| &it.store).chain([&store]).try_for_each(Store::shelter_findings)?;
    let (records, nested) = (store.all(&setup.tree)?, nested_findings(nested, settings)?);
    let needs = if setup.dismissals.is_empty() { Needs::LEAST } else { dismiss::NEEDS };
    let scored = match setup.score_if_any(Needs { held: Held::Units, ..needs })? {
        // A superproject may have no code of its own.
        Err(nothing) if !nested.is_empty() => {
            output::notice(nothing);
            None
        }
        scored => Some(scored?),
    };
    let files = scored.as_ref().map_or(Vec::new(), |it| code_of(&it.project.files));
    let reviews = Reviews::trace(records, &files, &setup.tree).with_nested(nested);
    let reviews = reviews.under(&Asked::new(&target.asked), &files);

    let mut coverage = Vec::new();
    for level in [Level::File, Level::Function] {
        let Some(scored) = scored.as_ref().filter(|it| it.scorer.ranks(level)) else { continue };
        let candidates = rank(&*scored.scorer, &scored.project.files, level, Order::Risk)?;
        coverage.push((level, Audit::new(files.clone(), &candidates, reviews.clone()).total()));
    }
    let (project, commit) = (target.name(), target.commit()?);
    let results = scored
        .as_ref()
        .filter(|_| !setup.dismissals.is_empty())
        .map(Results::of)
        .unwrap_or_default();
    let dismissals = setup.dismissals.iter().map(|it| (it, results.has(it.id))).collect();
    let skipped = scored.as_ref().map_or(&[][..], |it| &it.project.skipped);
    emit(&Progress {
        project: &project,
        commit,
        coverage,
        skipped,
        reviews: &reviews,
        dismissals,
        files: &files,
    })
}
