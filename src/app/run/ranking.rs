//! A project's ranking, from which each report of a scan is made.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;

use super::Settings;
use super::memory::Held;
use super::scoring::{Needs, Scored, Setup};
use super::since::{Changes, earlier_tree};
use crate::analysis::metrics::{Level, Metrics};
use crate::app::report::scan::{ClassMetrics, Report};
use crate::audit::imported::{
    Imported, {self},
};
use crate::audit::review::{Code, Dismissed, reloaded_code_of};
use crate::code::source::{Asked, Skipped, Target};
use crate::config::Threshold;
use crate::scoring::model::{Evidence, Limits, Reason};
use crate::scoring::rank::{
    Candidate, Order, Ranked, {self},
};
use crate::support::error::hinted;
use crate::support::output;
use crate::support::wording::counted;

/// The flags of these names say what each means.
pub(crate) struct Request {
    pub(crate) level: Level,
    pub(crate) order: Order,
    pub(crate) top: Option<usize>,
    pub(crate) alerts: Vec<PathBuf>,
    pub(crate) since: Option<String>,
}

pub(super) struct Ranking<'r> {
    pub(super) setup: &'r Setup<'r>,
    pub(super) scored: &'r Scored<'r>,
    pub(super) request: &'r Request,
    pub(super) files: &'r [Code<'r>],
    pub(super) candidates: Vec<Candidate>,
    asked: Asked,
    changes: Option<Changes<'r>>,
    imported: Option<Imported>,
    metrics: ClassMetrics<'r>,
}

/// Hands the ranking to `report`, and says whether no score is above the config's limit.
pub(super) fn with_ranking(
    target: &Target,
    settings: &Settings,
    request: &Request,
    needs: Needs,
    report: impl FnOnce(&Ranking) -> Result<()>,
) -> Result<bool> {
    let (setup, level) = (Setup::new(target, settings)?, request.level);
    let alerts = request.alerts.iter().map(|file| imported::read(file));
    let alerts = alerts.collect::<Result<Vec<_>>>()?;
    let earlier = request.since.as_ref().map(|it| earlier_tree(target, it)).transpose()?;
    let least = if earlier.is_none() && alerts.is_empty() { Held::Totals } else { Held::Units };
    let needs = Needs { held: needs.held.max(least), classes: level == Level::Class, ..needs };

    // Freeing a whole project piece by piece would only delay the exit.
    let scored = ManuallyDrop::new(setup.score(needs)?);
    let (scorer, project) = (&*scored.scorer, &scored.project);
    let metrics = ManuallyDrop::new(needs.classes.then(|| Metrics::of(&project.files)));
    let (memory, loaded) = (scored.memory, &project.files);
    let reload = |path: &str| memory.facts_at(loaded, path);
    let files = reloaded_code_of(loaded, &reload);
    let changes =
        earlier.as_ref().map(|then| Changes::of(&files, [then, &setup.tree], &setup.cache));
    let mut candidates = rank::rank(scorer, &project.files, level, request.order)?;
    if let Some(changes) = &changes {
        candidates.retain(|it| changes.touch(it.file, (level != Level::File).then_some(it.span)));
    }
    let mut ranking = Ranking {
        setup: &setup,
        scored: &scored,
        request,
        files: &files,
        candidates,
        asked: Asked::new(&target.asked),
        changes,
        imported: None,
        metrics: metrics.as_ref().map(ClassMetrics::of).unwrap_or_default(),
    };
    ranking.imported = (!alerts.is_empty()).then(|| {
        let is_wanted = |path: &str, line| ranking.covers(path, line);
        let anchors = |path: &str| memory.anchors(loaded, path);
        let settling = (anchors, &Dismissed::by_id(&setup.dismissals));
        Imported::attach(
            alerts.concat(),
            &setup.tree,
            (scorer, &project.files),
            settling,
            is_wanted,
        )
    });
    report(&ranking)?;
    ranking.passes()
}

impl Ranking<'_> {
    /// Whether the code at a place was asked for.
    pub(super) fn covers(&self, path: &str, line: Option<u32>) -> bool {
        let line = line.filter(|_| self.request.level != Level::File);
        self.asked.holder(path).is_some()
            && self.changes.as_ref().is_none_or(|it| it.touch_line(path, line))
    }

    pub(super) fn describe(&self, listed: &[Candidate], limits: Limits) -> Vec<Ranked<'_>> {
        let Scored { project, flows, scorer, memory, .. } = self.scored;
        let reload = |file: &_| memory.facts(file);
        let mut results =
            rank::describe(&**scorer, &project.files, reload, listed, self.request.level, limits);
        rank::add_flows(&mut results, &flows.all);
        if let Some(imported) = &self.imported {
            results.iter_mut().for_each(|result| add_alerts(result, imported));
        }
        results
    }

    /// Without an audit, and without lists of flows and routes.
    pub(super) fn report<'a>(&'a self, results: &'a [Ranked]) -> Report<'a> {
        let Scored { project, flows, used_history, .. } = self.scored;
        let is_ranked = |file: usize| self.changes.as_ref().is_none_or(|it| it.touch(file, None));
        let asked = project.files.iter().zip(0..).filter(|it| it.0.is_asked && is_ranked(it.1));
        let broken = asked.clone().filter_map(|(it, _)| Some((&*it.path, it.facts.facts.errors?)));
        Report {
            model: &self.setup.model.id,
            used_history: *used_history,
            level: self.request.level,
            order: self.request.order,
            candidates: &self.candidates,
            results,
            top: self.request.top,
            since: self.request.since.as_deref(),
            flows: Vec::new(),
            routes: Vec::new(),
            imported: self.imported.as_ref(),
            unfollowed: &flows.unfollowed,
            dismissed_flows: flows.dismissed.iter().filter(|it| it.other_sources.is_some()).count(),
            metrics: &self.metrics,
            audited: None,
            files: asked.count(),
            broken: broken.collect(),
            skipped: &project.skipped,
            tree: &self.setup.tree,
        }
    }

    fn passes(&self) -> Result<bool> {
        let Some(Threshold(limit)) = self.setup.config.fail_above else { return Ok(true) };
        let above = self.candidates.iter().filter(|candidate| candidate.score > limit).count();
        if above > 0 {
            output::notice(format!(
                "{} scored above {limit}",
                counted(above, self.request.level.noun())
            ));
            return Ok(false);
        }
        match self.scored.project.skipped.iter().find(|skipped| skipped.reason.is_failure()) {
            Some(Skipped { path, reason }) => Err(hinted(
                format!(
                    "cannot say that no score is above {limit}: {path} was not ranked ({reason})"
                ),
                "mend the file, or name it under `exclude` in riskrank.toml",
            )),
            None => Ok(true),
        }
    }
}

fn add_alerts(result: &mut Ranked, imported: &Imported) {
    let alerts: Vec<_> =
        imported.within(result.path, result.part_span()).map(|it| &it.alert).collect();
    let Some(first) = alerts.first() else { return };
    let reason =
        Reason::unweighed(Evidence::Alerts { count: alerts.len(), rule: first.rule.clone() });
    let lines = std::collections::BTreeSet::from_iter(alerts.iter().filter_map(|alert| alert.line));
    result.put_first(Reason { lines: Vec::from_iter(lines), ..reason });
}
