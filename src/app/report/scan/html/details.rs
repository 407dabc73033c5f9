//! The reasons and the source code that the page shows for a row, as far as there is room.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::embed;
use super::highlight::Source;
use super::places::Places;
use crate::analysis::metrics::Level;
use crate::app::report::phrases;
use crate::app::report::scan::{Audited, Report};
use crate::app::report::wire::WireSyntaxError;
use crate::audit::plan::{Audit, Status};
use crate::audit::review::fingerprint::pin;
use crate::audit::review::units_within;
use crate::code::lang::{FileFacts, Span};
use crate::scoring::model::Tier;
use crate::scoring::rank::Ranked;

/// Reasons, and then source, are added until the page has this size.
const PAGE_BYTES: usize = 12_000_000;
/// The rows that get their reasons, and the first of those that get their source, beside the plan.
const EXPLAINED_ROWS: usize = 3_000;
const ROWS_WITH_SOURCE: usize = 200;
/// The further files that get their source for a finding, a flow, an alert or a route.
const PLACES_WITH_SOURCE: usize = 600;
const MAX_FUNCTIONS: usize = 12;

#[derive(Serialize)]
struct Detail<'r> {
    /// Each with the lines that show it.
    reasons: Vec<(String, &'r [u32])>,
    /// Name, first and last line, pin, score, tier, and whether it is reviewed.
    functions: Vec<(&'r str, u32, u32, u32, f64, Tier, bool)>,
    #[serde(flatten)]
    syntax_error: Option<WireSyntaxError>,
    #[serde(skip_serializing_if = "String::is_empty")]
    metrics: String,
}

/// JSON, ready to embed: `rows` has details and `names` has the names of functions, both by the
/// row's place, and `sources` has code by path.
/// The plan and the leading rows take turns at the room that the overview has left.
pub(super) fn embedded(
    report: &Report,
    audited: &Audited,
    places: &Places,
    used: usize,
) -> Result<String> {
    let is_planned = |result: &Ranked| audited.audit.status(&result.candidate) == Status::Planned;
    let leading = |count: usize| {
        let planned = report.results.iter().filter(|result| is_planned(result));
        let others = report.results.iter().take(count).filter(|result| !is_planned(result));
        let mut turns: Vec<_> = planned.enumerate().chain(others.enumerate()).collect();
        turns.sort_by_key(|&(turn, _)| turn);
        turns.into_iter().map(|(_, result)| result)
    };
    let room = PAGE_BYTES.saturating_sub(used).max(PAGE_BYTES / 10);

    let later = report.results.iter().skip(EXPLAINED_ROWS);
    let with_flows = later.filter(|result| !result.flows.is_empty() && !is_planned(result));
    let explained: Vec<_> = leading(EXPLAINED_ROWS).chain(with_flows).collect();
    let Audit { files, reviews, .. } = &audited.audit;
    let facts = |result: &Ranked| files[result.candidate.file].facts;
    let rows = object_within(room / 2, &explained, |&result| {
        let hotspots = result.hotspots.iter().take(MAX_FUNCTIONS);
        let detail = Detail {
            reasons: result.reasons.iter().map(|it| (phrases::reason(it), &*it.lines)).collect(),
            functions: hotspots
                .map(|it| {
                    let (span, pin) = (it.part.span, pin(facts(result), Some(it.part.span)));
                    let is_read = reviews.cover(files, result.candidate.file, span);
                    (&*it.name, span.start, span.end, pin, it.score, Tier::of(it.score), is_read)
                })
                .collect(),
            syntax_error: result.syntax_error.map(Into::into),
            metrics: report.metrics.summary(result),
        };
        Some(((result.rank - 1).to_string(), detail))
    })?;

    let holders = if report.level == Level::Function { &[] } else { report.results };
    let names = object_within(room / 4, holders, |result| {
        Some(((result.rank - 1).to_string(), names_within(facts(result), result.candidate.span)))
    })?;

    let mut seen = HashSet::default();
    let paths = leading(ROWS_WITH_SOURCE).map(|result| result.path);
    let mut paths: Vec<_> = paths.filter(|&path| seen.insert(path)).collect();
    paths.extend(
        places.paths.iter().copied().filter(|&path| seen.insert(path)).take(PLACES_WITH_SOURCE),
    );
    let languages: HashMap<_, _> =
        audited.audit.files.iter().map(|file| (file.path, file.facts.language())).collect();
    let sources = object_within(room - rows.len() - names.len(), &paths, |&path| {
        Some((
            path.into(),
            Source::of(languages.get(path).copied().flatten(), audited.source?.text(path)?),
        ))
    })?;
    Ok(format!(r#"{{"rows":{rows},"names":{names},"sources":{sources}}}"#))
}

/// The names and lines of functions, each run of them under the name of its class.
fn names_within(facts: &FileFacts, span: Span) -> Vec<(&str, Vec<(&str, u32)>)> {
    let units = units_within(facts, span).map(|it| &facts.units[it]);
    let units: Vec<_> = units.filter(|unit| !unit.name.is_empty()).collect();
    let runs = units.chunk_by(|a, b| a.class == b.class).map(|run| {
        let class = run[0].class.map_or("", |class| &facts.classes[class as usize].name);
        (class, run.iter().map(|unit| (&*unit.name, unit.span.start)).collect())
    });
    runs.collect()
}

/// A JSON object with the members that fit, earlier ones first. It stops making them once a whole
/// batch was too large.
fn object_within<T: Sync, V: Serialize + Send>(
    room: usize,
    items: &[T],
    member: impl Fn(&T) -> Option<(String, V)> + Sync,
) -> Result<String> {
    let mut members = String::new();
    for batch in items.chunks(64) {
        let made = batch.par_iter().filter_map(&member);
        let made = made.map(|(key, value)| Ok(format!("{}:{},", embed(&key)?, embed(&value)?)));
        let before = members.len();
        for member in made.collect::<Result<Vec<_>>>()? {
            members.extend((members.len() + member.len() < room).then_some(member));
        }
        if members.len() == before {
            break;
        }
    }
    Ok(format!("{{{}}}", members.trim_end_matches(',')))
}
