//! What the page is given. Rows are arrays and repeated text is numbered, to keep it small.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::embed;
use super::highlight::Source;
use crate::model::Tier;
use crate::plan::{Grouping, Status};
use crate::rank::Ranked;
use crate::report::review::{WireRecord, wire_records};
use crate::report::scan::audit::{WireAudit, WireTotal};
use crate::report::scan::{Audited, Report, tally, weaknesses};
use crate::source::{decode, folder_of, name_of};

/// Reasons, and then source, are added until the page has this size.
const PAGE_BYTES: usize = 12_000_000;
/// The rows that get their reasons, and the first of those that get their source, beside the plan.
const EXPLAINED_ROWS: usize = 3_000;
const ROWS_WITH_SOURCE: usize = 200;
const MAX_FUNCTIONS: usize = 12;
const MAX_SKIPPED: usize = 2_000;

/// Folder, name, language and owner; then lines, share of risk and highest score.
type File<'r> = (usize, &'r str, usize, usize, u32, f32, f64);
/// File, name, first and last line, lines, score, tier, share of risk, status and weaknesses.
type Row<'r> = (usize, &'r str, u32, u32, u32, f64, u8, f32, u8, Vec<usize>);

#[derive(Serialize)]
pub(super) struct Overview<'r> {
    noun: &'static str,
    model: &'r str,
    version: &'static str,
    notes: Vec<String>,
    has_source: bool,
    #[serde(flatten)]
    audit: WireAudit,
    lines_per_hour: u32,
    tiers: [usize; 3],
    curve: Vec<(usize, f32)>,
    by_folder: Vec<WireTotal>,
    by_owner: Vec<WireTotal>,
    records: Vec<WireRecord<'r>>,
    skipped: Vec<(&'r str, String)>,
    skipped_count: usize,
    /// Folders, languages, owners and weaknesses, which files and rows point into.
    texts: Vec<String>,
    files: Vec<File<'r>>,
    rows: Vec<Row<'r>>,
}

#[derive(Default)]
struct Texts(HashMap<String, usize>);

impl Texts {
    fn number(&mut self, text: &str) -> usize {
        let next = self.0.len();
        *self.0.entry(text.into()).or_insert(next)
    }

    fn in_order(self) -> Vec<String> {
        let mut texts: Vec<_> = self.0.into_iter().collect();
        texts.sort_unstable_by_key(|&(_, number)| number);
        texts.into_iter().map(|(text, _)| text).collect()
    }
}

impl<'r> Overview<'r> {
    pub(super) fn of(report: &'r Report, audited: &'r Audited) -> Self {
        let audit = &audited.audit;
        let (mut texts, mut files) = (Texts::default(), Vec::<File>::new());
        let (mut places, mut tiers) = (HashMap::default(), [0; 3]);
        for candidate in report.candidates {
            let place = *places.entry(candidate.file).or_insert_with(|| {
                let path = audit.files[candidate.file].0;
                let language = crate::lang::language_of(path).map_or("", |language| language.name);
                let owner = audit.owners.as_ref().map(|owners| owners.of(path)).unwrap_or_default();
                let [folder, language, owner] =
                    [folder_of(path), language, &owner].map(|text| texts.number(text));
                files.push((folder, name_of(path), language, owner, 0, 0.0, 0.0));
                files.len() - 1
            });
            let (.., lines, share, score) = &mut files[place];
            *lines += candidate.lines;
            *share += audit.share(candidate) as f32;
            *score = score.max(candidate.score);
            tiers[Tier::of(candidate.score) as usize] += 1;
        }
        let row = |result: &'r Ranked| {
            let (it, name) = (&result.candidate, result.name.as_deref().unwrap_or_default());
            let named = result.weaknesses.iter().map(|&family| weaknesses(&[family]));
            let named = named.map(|weakness| texts.number(&weakness)).collect();
            let (tier, share, status) =
                (result.tier() as u8, audit.share(it) as f32, audit.status(it) as u8);
            (
                places[&it.file],
                name,
                it.span.start,
                it.span.end,
                it.lines,
                it.score,
                tier,
                share,
                status,
                named,
            )
        };
        let rows = report.results.iter().map(row).collect();
        let mut skipped: Vec<_> = report.skipped.iter().collect();
        skipped.sort_by_key(|skipped| !skipped.reason.is_failure());
        skipped.truncate(MAX_SKIPPED);
        Overview {
            noun: report.level.noun(),
            model: report.model,
            version: env!("CARGO_PKG_VERSION"),
            notes: tally::lines(report),
            has_source: audited.source.is_some(),
            audit: audited.wire(),
            lines_per_hour: audit.lines_per_hour.get(),
            tiers,
            curve: audit
                .effort_curve()
                .into_iter()
                .map(|(lines, risk)| (lines, risk as f32))
                .collect(),
            by_folder: audited.wire_totals(Grouping::Folder),
            by_owner: audited.wire_totals(Grouping::Owner),
            records: wire_records(&audit.reviews, &audit.files),
            skipped: skipped.into_iter().map(|it| (&*it.path, it.reason.to_string())).collect(),
            skipped_count: report.skipped.len(),
            texts: texts.in_order(),
            files,
            rows,
        }
    }
}

#[derive(Serialize)]
struct Detail<'r> {
    /// Each with the lines that show it.
    reasons: Vec<(&'r str, &'r [u32])>,
    /// Name, first and last line, score and tier.
    functions: Vec<(&'r str, u32, u32, f64, Tier)>,
    syntax_error: Option<u32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    metrics: String,
}

/// JSON, ready to embed: `rows` has details by the row's place, and `sources` has code by path.
/// The plan and the leading rows take turns at the room that the overview has left.
pub(super) fn details(report: &Report, audited: &Audited, used: usize) -> Result<String> {
    let is_planned = |result: &Ranked| audited.audit.status(&result.candidate) == Status::Planned;
    let leading = |count: usize| {
        let planned = report.results.iter().filter(|result| is_planned(result));
        let others = report.results.iter().take(count).filter(|result| !is_planned(result));
        let mut turns: Vec<_> = planned.enumerate().chain(others.enumerate()).collect();
        turns.sort_by_key(|&(turn, _)| turn);
        turns.into_iter().map(|(_, result)| result)
    };
    let room = PAGE_BYTES.saturating_sub(used).max(PAGE_BYTES / 10);

    let explained: Vec<_> = leading(EXPLAINED_ROWS).collect();
    let rows = object_within(room / 2, &explained, |&result| {
        let hotspots = result.hotspots.iter().take(MAX_FUNCTIONS);
        let detail = Detail {
            reasons: result.reasons.iter().map(|it| (&*it.text, &*it.lines)).collect(),
            functions: hotspots
                .map(|it| (&*it.name, it.span.start, it.span.end, it.score, Tier::of(it.score)))
                .collect(),
            syntax_error: result.syntax_error,
            metrics: report.metrics.summary(result),
        };
        Some(((result.rank - 1).to_string(), detail))
    })?;

    let mut seen = HashSet::default();
    let paths = leading(ROWS_WITH_SOURCE).map(|result| result.path);
    let paths: Vec<_> = paths.filter(|&path| seen.insert(path)).collect();
    let sources = object_within(room - rows.len(), &paths, |&path| {
        let tree = audited.source?;
        let content = tree.read(tree.entry(path)?).ok()?;
        Some((path.into(), Source::of(path, decode(&content).into_owned())))
    })?;
    Ok(format!(r#"{{"rows":{rows},"sources":{sources}}}"#))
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
