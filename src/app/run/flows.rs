//! Lists where a project's request input goes, and the routes by which it comes.

use std::mem::ManuallyDrop;

use anyhow::Result;
use foldhash::HashSet;

use super::Settings;
use super::scoring::{Needs, Scored, Setup};
use crate::analysis::flow::{Flow, Kind, Place};
use crate::app::report::coverage::Coverage;
use crate::app::report::{flows, routes};
use crate::code::source::{Asked, Target};
use crate::scoring::rank::scores_at;

/// Those of these kinds, or of any if there is none, that have a step under the asked paths.
pub(crate) fn flows(
    target: &Target,
    settings: &Settings,
    (kinds, with_weak): (&[Kind], bool),
    emit: impl FnOnce(&flows::Report) -> Result<()>,
) -> Result<()> {
    let setup = Setup::new(target, settings)?;
    let (mut scored, is_asked) = (ManuallyDrop::new(setup.score(Needs::LEAST)?), is_under(target));
    let mut found = std::mem::take(&mut scored.flows);
    if with_weak {
        found.all.append(&mut found.weak);
    }
    let is_wanted = |flow: &Flow| flow.steps.iter().any(|step| is_asked(&step.place));
    // Another source of a sink may be the one that lies under the asked paths.
    let sinks: HashSet<_> = found
        .all
        .iter()
        .filter(|it| is_wanted(it))
        .map(|it| (it.kind, it.sink().place.clone()))
        .collect();
    for flows in [&mut found.all, &mut found.weak, &mut found.dismissed] {
        flows.retain(|flow| {
            (kinds.is_empty() || kinds.contains(&flow.kind))
                && flow.other_sources.is_some()
                && (is_wanted(flow) || sinks.contains(&(flow.kind, flow.sink().place.clone())))
        });
    }
    found.idle_comments.retain(&is_asked);
    let places: Vec<_> = found.all.iter().map(|flow| Some(&flow.via)).collect();
    let scores = scores_at(&*scored.scorer, &scored.project.files, &places);
    let mut results: Vec<(&Flow, _)> = found.all.iter().zip(scores).collect();
    let score = |it: &(_, Option<f64>)| it.1.unwrap_or(-1.0);
    results.sort_by(|a, b| {
        (a.0.is_weak, a.0.certainty())
            .cmp(&(b.0.is_weak, b.0.certainty()))
            .then(score(b).total_cmp(&score(a)))
    });
    emit(&flows::Report {
        coverage: coverage(&setup, &scored),
        results,
        dismissed: &found.dismissed,
        idle_comments: &found.idle_comments,
        // One outside the asked paths can hide a flow that enters them.
        unfollowed: &found.unfollowed,
        has_input: found.has_input,
        lacks_input: found.lacks_input(),
        weak: found.weak.len(),
        tree: &setup.tree,
    })
}

/// Those that are declared or handled under the asked paths.
pub(crate) fn routes(
    target: &Target,
    settings: &Settings,
    emit: impl FnOnce(&routes::Report) -> Result<()>,
) -> Result<()> {
    let (setup, needs) = (Setup::new(target, settings)?, Needs { routes: true, ..Needs::LEAST });
    let (mut scored, is_asked) = (ManuallyDrop::new(setup.score(needs)?), is_under(target));
    let mut found = std::mem::take(&mut scored.routes);
    let all_routes = found.len();
    let web_files = scored.flows.web_files;
    found.retain(|it| is_asked(&it.place) || it.handler_place.as_ref().is_some_and(&is_asked));
    let places: Vec<_> = found.iter().map(|route| route.handler_place.as_ref()).collect();
    let scores = scores_at(&*scored.scorer, &scored.project.files, &places);
    let results = found.into_iter().zip(scores).collect();
    emit(&routes::Report { coverage: coverage(&setup, &scored), results, web_files, all_routes })
}

fn is_under(target: &Target) -> impl Fn(&Place) -> bool {
    let asked = Asked::new(&target.asked);
    move |place| asked.holder(&place.path).is_some()
}

fn coverage<'r>(setup: &'r Setup, scored: &'r Scored) -> Coverage<'r> {
    Coverage {
        model: &setup.model.id,
        used_history: scored.used_history,
        files: scored.project.files.iter().filter(|file| file.is_asked).count(),
        skipped: &scored.project.skipped,
    }
}
