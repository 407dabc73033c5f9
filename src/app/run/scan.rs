//! The three reports of a scan: a plain list, an audit's list, and a page. Each says whether no
//! score is above the config's limit.

use anyhow::Result;
use rayon::prelude::*;

use super::Settings;
pub(crate) use super::audit::Terms;
use super::audit::add_lesson;
use super::memory::Held;
pub(crate) use super::ranking::Request;
use super::ranking::{Ranking, with_ranking};
use super::review::nested_findings;
use super::scoring::{Needs, Scored};
use crate::analysis::flow::Place;
use crate::app::report::scan::{Audience, Format, Report};
use crate::audit::plan::{Audit, Owners};
use crate::audit::review::{Nested, Store};
use crate::code::source::Target;
use crate::scoring::model::Limits;
use crate::scoring::rank::{
    Ranked, {self},
};
use crate::support::output;

const FOR_AUDIT: Needs = Needs { held: Held::Units, ..Needs::LEAST };

pub(crate) struct Scan<'s, E> {
    pub(crate) target: &'s Target,
    pub(crate) settings: &'s Settings,
    pub(crate) request: &'s Request,
    /// It chooses which results are listed.
    pub(crate) format: Format,
    pub(crate) emit: E,
}

impl<E: Fn(&Report) -> Result<()>> Scan<'_, E> {
    fn run(&self, needs: Needs, report: impl FnOnce(&Ranking) -> Result<()>) -> Result<bool> {
        with_ranking(self.target, self.settings, self.request, needs, report)
    }

    pub(crate) fn list(&self) -> Result<bool> {
        self.run(Needs::LEAST, |ranking| {
            let listed = self.format.listed(&ranking.candidates, None, self.request.top);
            (self.emit)(&ranking.report(&ranking.describe(&listed, Limits::BRIEF)))
        })
    }

    pub(crate) fn audit(&self, terms: &Terms) -> Result<bool> {
        self.run(FOR_AUDIT, |ranking| {
            let reviews = terms.reviews(ranking, &Store::of(self.target)?)?;
            let audited = &terms.audit(ranking, reviews, terms.owners(&ranking.setup.tree)?);
            let listed = self.format.listed(&ranking.candidates, Some(audited), self.request.top);
            let mut results =
                ranking.describe(&listed, Limits { hotspots: usize::MAX, ..Limits::BRIEF });
            results.par_iter_mut().for_each(|result| {
                add_lesson(result, audited);
                start_at_unread(result, &audited.audit);
            });
            (self.emit)(&Report { audited: Some(audited), ..ranking.report(&results) })
        })
    }

    pub(crate) fn page(&self, terms: &Terms) -> Result<bool> {
        self.run(Needs { routes: true, ..FOR_AUDIT }, |ranking| {
            let (tree, store) = (&ranking.setup.tree, Store::of(self.target)?);
            let mut reviews = terms.reviews(ranking, &store)?;
            if terms.audience != Audience::Public {
                let nested = Nested::all(self.target, &store, tree);
                reviews = reviews.with_nested(nested_findings(nested, self.settings)?);
            }
            let go_on = |cause: &anyhow::Error| output::notice(format!("no owners: {cause:#}"));
            let owners =
                terms.owners(tree)?.or_else(|| Owners::load(tree).inspect_err(go_on).ok()?);
            let mut audited = terms.audit(ranking, reviews, owners);
            audited.commit = self.target.commit()?;

            let listed = self.format.listed(&ranking.candidates, Some(&audited), self.request.top);
            let mut results = ranking.describe(&listed, Limits::NONE);
            results.par_iter_mut().for_each(|result| add_lesson(result, &audited));
            let report = Report { audited: Some(&audited), ..ranking.report(&results) };
            (self.emit)(&with_flows_and_routes(report, ranking))
        })
    }
}

/// A function with a finding or a review has been read, so it is no place to start.
fn start_at_unread(result: &mut Ranked, audit: &Audit) {
    let file = result.candidate.file;
    result.hotspots.sort_by_key(|it| audit.reviews.cover(&audit.files, file, it.part.span));
    result.hotspots.truncate(Limits::BRIEF.hotspots);
}

fn with_flows_and_routes<'r>(report: Report<'r>, ranking: &'r Ranking) -> Report<'r> {
    let Scored { project, flows, routes, scorer, .. } = ranking.scored;
    let is_shown = |place: &Place| ranking.covers(&place.path, Some(place.line));
    let flows = flows
        .results()
        .chain(flows.dismissed.iter().filter(|it| it.other_sources.is_some()))
        .filter(|flow| flow.steps.iter().any(|it| is_shown(&it.place)));
    let routes =
        routes.iter().filter(|it| it.handler_place.iter().chain([&it.place]).any(is_shown));
    let handlers: Vec<_> = routes.clone().map(|route| route.handler_place.as_ref()).collect();
    let routes = routes.cloned().zip(rank::scores_at(&**scorer, &project.files, &handlers));
    Report { flows: flows.collect(), routes: routes.collect(), ..report }
}
