//! Puts results away by their ids, and takes that back.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Settings;
use super::scoring::{Needs, Scored, Setup};
use crate::analysis::flow::Flow;
use crate::analysis::settle::{Id, Sort};
use crate::app::report::dismissals::subject_of_route;
use crate::app::report::flow::headline;
use crate::audit::review::{Dismissed, Shelf, Signature, Store};
use crate::code::source::{Asked, Target};
use crate::support::error::hinted;

/// What a scan must have worked out for [`Results::of`].
pub(super) const NEEDS: Needs = Needs { routes: true, ..Needs::LEAST };

#[derive(Default)]
pub(super) struct Results {
    /// The path and the subject of each flow and concern that the project has now.
    subjects: BTreeMap<Id, (String, String)>,
    /// For each open result of `flows`, the other flows that it stands for.
    others: BTreeMap<Id, Vec<Id>>,
}

impl Results {
    pub(super) fn of(Scored { flows, routes, .. }: &Scored) -> Results {
        let sink = |it: &Flow| (it.kind, it.is_weak, it.sink().place.clone());
        let open = || flows.all.iter().chain(&flows.weak);
        let shown: BTreeMap<_, _> =
            open().filter(|it| it.other_sources.is_some()).map(|it| (sink(it), it.id)).collect();
        let mut others = BTreeMap::<_, Vec<_>>::new();
        for flow in open().filter(|it| it.other_sources.is_none()) {
            shown
                .get(&sink(flow))
                .into_iter()
                .for_each(|&id| others.entry(id).or_default().push(flow.id));
        }
        let flows = open().chain(&flows.dismissed);
        let flows = flows.map(|it| (it.id, (it.via.path.clone(), headline(it))));
        let concerns = routes.iter().flat_map(|route| {
            route
                .concerns
                .iter()
                .map(|it| (it.id, (route.place.path.clone(), subject_of_route(route, it))))
        });
        Results { subjects: flows.chain(concerns).collect(), others }
    }

    fn for_ids(
        target: &Target,
        settings: &Settings,
        mut ids: impl Iterator<Item = Id>,
    ) -> Result<Results> {
        if !ids.any(|id| Results::default().has(id).is_some()) {
            return Ok(Results::default());
        }
        let setup = Setup::new(target, settings)?;
        Ok(setup.score_if_any(NEEDS)?.map_or_else(|_| Results::default(), |it| Results::of(&it)))
    }

    /// None for a result of `check` or of another tool, which the project alone does not show.
    pub(super) fn has(&self, id: Id) -> Option<bool> {
        matches!(id.sort, Sort::Flow | Sort::Route).then(|| self.subjects.contains_key(&id))
    }
}

fn store_of(target: &Target) -> Result<Store> {
    match target.revision {
        Some(_) => Err(hinted("a bare repository has no place for records", "use a clone of it")),
        None => Ok(Store::shared(target)),
    }
}

fn recorded(target: &Target, settings: &Settings, store: &Store) -> Result<Vec<Dismissed>> {
    store.dismissals(&target.tree(&settings.cache(&target.root))?)
}

pub(crate) fn dismiss(
    target: &Target,
    settings: &Settings,
    ids: &[Id],
    signature: &Signature,
) -> Result<Vec<String>> {
    let (store, results) =
        (store_of(target)?, Results::for_ids(target, settings, ids.iter().copied())?);
    if let Some(id) = ids.iter().find(|&&id| results.has(id) == Some(false)) {
        let hint =
            "an id changes with its code; `riskrank flows` and `riskrank routes` give today's";
        return Err(hinted(format!("the project has no result {id}"), hint));
    }
    let mut done = Vec::new();
    let others = ids.iter().filter_map(|id| results.others.get(id)).flatten();
    for &id in ids.iter().chain(others.filter(|id| !ids.contains(id))) {
        let result = results.subjects.get(&id).cloned();
        let what = result.as_ref().map(|(path, subject)| format!(" in {path}: {subject}"));
        done.push(format!("dismissed {id}{}", what.unwrap_or_default()));
        store.save_dismissal(&Dismissed::new(id, result, signature))?;
    }
    done.push(format!("Commit {} to keep and share this.", Shelf::Dismissals.folder()));
    Ok(done)
}

pub(crate) fn restore(target: &Target, settings: &Settings, ids: &[Id]) -> Result<Vec<String>> {
    let store = store_of(target)?;
    let records = recorded(target, settings, &store)?;
    if let Some(id) = ids.iter().find(|&&id| !records.iter().any(|it| it.id == id)) {
        return Err(hinted(
            format!("no record dismisses {id}"),
            "`riskrank review status` lists them",
        ));
    }
    delete(&store, records.iter().filter(|it| ids.contains(&it.id)))
}

/// Deletes those under the asked paths whose code has changed or is gone.
pub(crate) fn prune(target: &Target, settings: &Settings) -> Result<Vec<String>> {
    let (store, asked) = (store_of(target)?, Asked::new(&target.asked));
    let mut records = recorded(target, settings, &store)?;
    records.retain(|it| it.path.as_ref().is_some_and(|path| asked.holder(path).is_some()));
    let whole = Target::find(std::slice::from_ref(&target.root), None)?.with_records();
    let results = Results::for_ids(&whole, settings, records.iter().map(|it| it.id))?;
    delete(&store, records.iter().filter(|it| results.has(it.id) == Some(false)))
}

fn delete<'r>(store: &Store, records: impl Iterator<Item = &'r Dismissed>) -> Result<Vec<String>> {
    let delete = |it: &Dismissed| {
        store.delete_dismissal(it).map(|()| format!("removed the dismissal of {}", it.id))
    };
    records.map(delete).collect()
}
