//! Ranks a project, and turns the ranking into an audit if one is asked for.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::Settings;
use super::review::nested_findings;
use super::scoring::{Scored, Setup};
use super::since::{Changes, earlier_tree};
use crate::config::Threshold;
use crate::error::hinted;
use crate::flow::Place;
use crate::imported::{self, Imported};
use crate::metrics::{Level, Metrics};
use crate::model::{Evidence, Limits, Reason};
use crate::output;
use crate::plan::{Audit, Budget, Grouping, LINES_PER_HOUR, OWNERS_FILES, Owners};
use crate::rank::{self, Candidate, Order, Ranked};
use crate::report::flow;
use crate::report::scan::{Audited, ClassMetrics, Format, Report, alert_sentences};
use crate::review::{Code, Nested, Reviews, Store, code_of};
use crate::source::{Asked, Skipped, Target, Tree};
use crate::wording::counted;

/// The flags of these names say what each means.
pub(crate) struct Request {
    pub(crate) level: Level,
    pub(crate) order: Order,
    pub(crate) top: Option<usize>,
    pub(crate) format: Format,
    pub(crate) budget: Option<Budget>,
    pub(crate) by: Option<Grouping>,
    pub(crate) depth: Option<u8>,
    pub(crate) owner: Option<String>,
    pub(crate) alerts: Vec<PathBuf>,
    pub(crate) since: Option<String>,
    pub(crate) no_source: bool,
}

impl Request {
    pub(crate) fn is_audit(&self) -> bool {
        let asks_for_one = self.budget.is_some() || self.by.is_some() || self.owner.is_some();
        asks_for_one || self.format == Format::Html
    }
}

/// Whether no score is above the config's limit.
pub(crate) fn scan(
    target: &Target,
    settings: &Settings,
    request: &Request,
    emit: impl FnOnce(&Report) -> Result<()>,
) -> Result<bool> {
    let Request { level, order, top, format, .. } = *request;
    let mut setup = Setup::new(target, settings)?;
    setup.wants_members = level == Level::Class;
    setup.wants_routes |= format == Format::Html;
    // A plan compares files by their programs.
    setup.keeps_programs |= request.is_audit();
    let alerts = request.alerts.iter().map(|file| imported::read(file));
    let alerts = alerts.collect::<Result<Vec<_>>>()?;
    let earlier = request.since.as_ref().map(|it| earlier_tree(target, it)).transpose()?;
    // Freeing a whole project piece by piece would only delay the exit.
    let scored = ManuallyDrop::new(setup.score()?);
    let Scored { project, flows, routes, scorer, used_history } = &*scored;
    let metrics = ManuallyDrop::new((level == Level::Class).then(|| Metrics::of(&project.files)));
    let files = code_of(&project.files);
    let changes =
        earlier.as_ref().map(|then| Changes::of(&files, [then, &setup.tree], &setup.cache));
    let mut candidates = rank::rank(&**scorer, &project.files, level, order)?;
    if let Some(changes) = &changes {
        candidates.retain(|it| changes.touch(it.file, (level != Level::File).then_some(it.span)));
    }
    let asked = Asked::new(&target.asked);
    let is_wanted = |path: &str, line: Option<u32>| {
        let line = line.filter(|_| level != Level::File);
        asked.holder(path).is_some() && changes.as_ref().is_none_or(|it| it.touch_line(path, line))
    };
    let imported = (!alerts.is_empty()).then(|| {
        Imported::attach(alerts.concat(), &setup.tree, (&**scorer, &project.files), is_wanted)
    });
    let audited = audit(&setup, settings, request, files.clone(), &candidates)?;
    let listed = format.listed(&candidates, audited.as_ref(), top);
    let limits = match format {
        Format::Html => Limits::NONE,
        // An audit chooses among them all.
        _ if audited.is_some() => Limits { hotspots: usize::MAX, ..Limits::BRIEF },
        _ => Limits::BRIEF,
    };
    let reload = |file: &_| setup.reload(file);
    let mut results = rank::describe(&**scorer, &project.files, reload, &listed, level, limits);
    rank::add_flows(&mut results, &flows.all);
    results.par_iter_mut().for_each(|result| {
        imported.iter().for_each(|imported| add_alerts(result, imported));
        audited.iter().for_each(|audited| add_lesson(result, audited));
        audited.iter().for_each(|audited| start_at_unread(result, &audited.audit, format));
    });

    let is_shown =
        |place: &Place| format == Format::Html && is_wanted(&place.path, Some(place.line));
    let shown_flows =
        flows.all.iter().filter(|flow| flow.steps.iter().any(|it| is_shown(&it.place)));
    let routes =
        routes.iter().filter(|it| it.handler_place.iter().chain([&it.place]).any(is_shown));
    let handlers: Vec<_> = routes.clone().map(|route| route.handler_place.as_ref()).collect();
    let routes = routes.cloned().zip(rank::scores_at(&**scorer, &project.files, &handlers));

    let is_ranked = |file: usize| changes.as_ref().is_none_or(|changes| changes.touch(file, None));
    let asked = || {
        project.files.iter().zip(0..).filter(|it| it.0.is_asked && is_ranked(it.1)).map(|it| it.0)
    };
    let broken = asked().filter_map(|it| Some((&*it.path, it.facts.facts.errors?)));
    emit(&Report {
        model: &setup.model.id,
        used_history: *used_history,
        level,
        order,
        candidates: &candidates,
        results: &results,
        top,
        since: request.since.as_deref(),
        flows: shown_flows.collect(),
        routes: routes.collect(),
        imported: imported.as_ref(),
        unfollowed: &flows.unfollowed,
        metrics: &metrics.as_ref().map(ClassMetrics::of).unwrap_or_default(),
        audited: audited.as_ref(),
        files: asked().count(),
        broken: broken.collect(),
        skipped: &project.skipped,
        tree: &setup.tree,
    })?;

    let mut unread = project.skipped.iter().filter(|skipped| skipped.reason.is_failure());
    // The other formats have a place for these.
    if matches!(format, Format::Csv | Format::Gitlab) {
        for Skipped { path, reason } in unread.clone() {
            output::notice(format!("not ranked: {path} ({reason})"));
        }
    }
    if matches!(format, Format::Csv | Format::Gitlab | Format::Sarif | Format::Html) {
        flow::unfollowed_count(&flows.unfollowed).into_iter().for_each(output::notice);
    }
    if matches!(format, Format::Csv | Format::Gitlab | Format::Sarif) {
        imported.iter().flat_map(alert_sentences).for_each(output::notice);
    }
    let Some(Threshold(limit)) = setup.config.fail_above else {
        return Ok(true);
    };
    let above = candidates.iter().filter(|candidate| candidate.score > limit).count();
    if above > 0 {
        output::notice(format!("{} scored above {limit}", counted(above, level.noun())));
        return Ok(false);
    }
    match unread.next() {
        Some(Skipped { path, reason }) => Err(hinted(
            format!("cannot say that no score is above {limit}: {path} was not ranked ({reason})"),
            "mend the file, or name it under `exclude` in riskrank.toml",
        )),
        None => Ok(true),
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

fn add_lesson(result: &mut Ranked, audited @ Audited { audit, .. }: &Audited) {
    let Some(lessons) = &audit.lessons else { return };
    let why_higher = || lessons.why_higher(&audit.files, &result.candidate);
    match audited.tells_of_findings().then(why_higher).flatten() {
        Some(evidence) => result.put_first(Reason::unweighed(evidence)),
        None => {
            let why_lower = lessons.why_lower(&audit.files, &result.candidate);
            result.reasons.extend(why_lower.map(Reason::unweighed));
        }
    }
}

/// A function with a finding or a review has been read, so it is no place to start.
fn start_at_unread(result: &mut Ranked, audit: &Audit, format: Format) {
    if format != Format::Html {
        let file = result.candidate.file;
        result.hotspots.sort_by_key(|it| audit.reviews.cover(&audit.files, file, it.part.span));
        result.hotspots.truncate(Limits::BRIEF.hotspots);
    }
}

/// None for a plain ranking, which reads neither review records nor owners.
fn audit<'a>(
    setup: &'a Setup,
    settings: &Settings,
    request: &'a Request,
    files: Vec<Code<'a>>,
    candidates: &'a [Candidate],
) -> Result<Option<Audited<'a>>> {
    let Request { budget, by, .. } = *request;
    let (owner, is_page) = (request.owner.as_deref(), request.format == Format::Html);
    if !request.is_audit() {
        return Ok(None);
    }
    // What is made to be published is made as if nothing had been found.
    let is_published =
        matches!(request.format, Format::Sarif | Format::Gitlab) || is_page && request.no_source;
    let store = Store::of(setup.target)?;
    let records = if is_published { store.reviews(&setup.tree) } else { store.all(&setup.tree) };
    let mut reviews = Reviews::trace(records?, &files, &setup.tree);
    if is_page && !is_published {
        let nested = Nested::all(setup.target, &store, &setup.tree);
        reviews = reviews.with_nested(nested_findings(nested, settings)?);
    }
    let mut audit = Audit::new(files, candidates, reviews);
    audit.lines_per_hour = setup.config.lines_per_hour.unwrap_or(LINES_PER_HOUR);
    if by == Some(Grouping::Owner) || owner.is_some() {
        audit.owners = Some(required_owners(&setup.tree, owner)?);
    } else if is_page {
        let go_on = |cause: &anyhow::Error| output::notice(format!("no owners: {cause:#}"));
        audit.owners = Owners::load(&setup.tree).inspect_err(go_on).unwrap_or(None);
    }
    if let Some(budget) = budget {
        audit.plan(budget, request.level);
    }
    let (project, commit) =
        (setup.target.name(), if is_page { setup.target.commit()? } else { None });
    let is_work_tree = setup.target.revision.is_none();
    let (depth, source) =
        (request.depth.map(usize::from), (!request.no_source).then_some(&setup.tree));
    let format = request.format;
    Ok(Some(Audited { audit, format, by, depth, owner, project, commit, is_work_tree, source }))
}

fn required_owners(tree: &Tree, owner: Option<&str>) -> Result<Owners> {
    let owners = Owners::load(tree)?.ok_or_else(|| {
        let hint = format!("add one as {}, or use --by folder", OWNERS_FILES.join(" or "));
        hinted("this project has no CODEOWNERS file", hint)
    })?;
    match owner.filter(|name| !owners.knows(name)) {
        Some(name) => Err(hinted(
            format!("CODEOWNERS does not name '{name}'"),
            "`riskrank scan --by owner` lists the owners",
        )),
        None => Ok(owners),
    }
}
