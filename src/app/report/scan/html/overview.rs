//! What the page is given for every file and row. Rows are arrays and repeated text is numbered,
//! to keep it small; `model.js` unpacks them.

use foldhash::HashMap;
use serde::Serialize;

use super::places::Places;
use super::texts::Texts;
use super::unplanned::Unplanned;
use crate::app::report::phrases::weaknesses;
use crate::app::report::review::{WireRecord, wire_records};
use crate::app::report::scan::audit::{WireAudit, WireTotal};
use crate::app::report::scan::{Audited, Report, tally};
use crate::audit::plan::{Grouping, Status};
use crate::audit::review::fingerprint::pin;
use crate::scoring::model::{Evidence, Tier};
use crate::scoring::rank::Ranked;
use crate::support::path::{folder_of, name_of};

const MAX_SKIPPED: usize = 2_000;
const FIRST_CAUSE: u8 = Status::Reviewed as u8 + 1;

/// Folder, name, language and owner; then lines, share of risk and highest score.
type File<'r> = (usize, &'r str, usize, usize, u32, f32, f64);
/// Rank, file, name, first and last line, pin, lines, score, tier, share of risk, status, weaknesses
/// and times the average. The status of code that the plan leaves out goes on to number the cause.
type WireRow<'r> = (usize, usize, &'r str, u32, u32, u32, u32, f64, u8, f32, u8, Vec<usize>, f64);

#[derive(Serialize)]
pub(super) struct Overview<'r> {
    project: &'r str,
    noun: &'static str,
    places: &'r Places<'r>,
    /// Places in `rows`, in the order of reading.
    planned: Vec<usize>,
    /// Places in `rows`, each with the path of the finding that moved it up.
    lifted: Vec<(usize, &'r str)>,
    budget_lines: Option<usize>,
    follows_findings: bool,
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
    texts: Texts,
    files: Vec<File<'r>>,
    rows: Vec<WireRow<'r>>,
}

impl<'r> Overview<'r> {
    pub(super) fn of(report: &'r Report, audited: &'r Audited, listed: &'r Places) -> Self {
        let audit = &audited.audit;
        let (mut texts, mut files) = (Texts::default(), Vec::<File>::new());
        let (mut places, mut tiers) = (HashMap::default(), [0; 3]);
        for candidate in report.candidates {
            let place = *places.entry(candidate.file).or_insert_with(|| {
                let path = audit.files[candidate.file].path;
                let language = audit.files[candidate.file]
                    .facts
                    .language()
                    .map_or("", |language| language.name);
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
        let key = |it: &crate::scoring::rank::Candidate| (it.file, it.part);
        let ranks: HashMap<_, _> = report.candidates.iter().map(key).zip(1..).collect();
        let shown: HashMap<_, _> =
            report.results.iter().map(|it| key(&it.candidate)).zip(0..).collect();
        let unplanned = Unplanned::of(audit, report.level);
        let row = |result: &'r Ranked| {
            let (it, name) = (&result.candidate, result.name.as_deref().unwrap_or_default());
            let named = result.weaknesses.iter().map(|&family| weaknesses(&[family]));
            let named = named.map(|weakness| texts.number(&weakness)).collect();
            let (tier, share) = (result.tier() as u8, audit.share(it) as f32);
            let cause = unplanned.as_ref().and_then(|unplanned| unplanned.cause(it));
            let status = cause.map_or(audit.status(it) as u8, |cause| FIRST_CAUSE + cause as u8);
            (
                ranks[&key(it)],
                places[&it.file],
                name,
                it.span.start,
                it.span.end,
                pin(audit.files[it.file].facts, result.part_span()),
                it.lines,
                it.score,
                tier,
                share,
                status,
                named,
                it.times_average,
            )
        };
        let rows = report.results.iter().map(row).collect();
        let mut skipped: Vec<_> = report.skipped.iter().collect();
        skipped.sort_by_key(|skipped| !skipped.reason.is_failure());
        skipped.truncate(MAX_SKIPPED);
        Overview {
            project: &audited.project,
            places: listed,
            planned: audit.planned().into_iter().map(|it| shown[&key(it)]).collect(),
            lifted: (report.results.iter().enumerate())
                .filter_map(|(place, result)| Some((place, lifted_by(result)?)))
                .collect(),
            budget_lines: unplanned.and_then(|it| it.budget_lines),
            follows_findings: audited.tells_of_findings(),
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
                .map(|point| (point.lines, point.risk as f32))
                .collect(),
            by_folder: audited.wire_totals(Grouping::Folder),
            by_owner: audited.wire_totals(Grouping::Owner),
            records: wire_records(&audit.reviews, &audit.files),
            skipped: skipped.into_iter().map(|it| (&*it.path, it.reason.to_string())).collect(),
            skipped_count: report.skipped.len(),
            texts,
            files,
            rows,
        }
    }
}

fn lifted_by<'r>(result: &'r Ranked) -> Option<&'r str> {
    result.reasons.iter().find_map(|reason| match &reason.evidence {
        Evidence::LikeFinding { path, .. }
        | Evidence::PathLikeFinding(path)
        | Evidence::FileLikeFinding(path) => Some(&**path),
        Evidence::HasFinding | Evidence::FileHasFinding => Some(result.path),
        _ => None,
    })
}
