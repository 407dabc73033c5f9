//! Other tools' alerts, attached to the project's code and ordered by its risk.

mod paths;
mod sarif;

use std::borrow::Borrow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use paths::Paths;
pub(crate) use sarif::read;

use crate::analysis::flow::Place;
use crate::analysis::project::File;
use crate::analysis::settle::{Anchors, Dismissal, Dismissals, Files, Id, Ids, Sort};
use crate::code::lang::{FileFacts, Span};
use crate::code::source::Tree;
use crate::scoring::model::Scorer;
use crate::scoring::rank::risks_at;

#[derive(Clone, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Alert {
    /// As the tool wrote it, until the alert is attached. Empty if it names no file.
    pub(crate) path: String,
    pub(crate) line: Option<u32>,
    pub(crate) tool: String,
    pub(crate) rule: String,
    /// SARIF's `error`, `warning`, `note` or `none`.
    pub(crate) level: String,
    pub(crate) message: String,
    /// Tells apart two alerts on one line.
    column: Option<u32>,
}

pub(crate) struct Attached {
    /// From 1. The dismissed ones are numbered after the others.
    pub(crate) rank: usize,
    pub(crate) id: Id,
    pub(crate) dismissed: Option<Dismissal>,
    pub(crate) alert: Alert,
    pub(crate) function: Option<String>,
    /// Of its function, or else of its file. None in a file that is not ranked.
    pub(crate) score: Option<f64>,
}

pub(crate) struct Imported {
    /// The riskiest first.
    pub(crate) alerts: Vec<Attached>,
    pub(crate) dismissed: Vec<Attached>,
    /// Each path that matches no file, with the number of its alerts.
    pub(crate) unmatched: BTreeMap<String, usize>,
    /// The alerts in code that the scan was not asked about.
    pub(crate) out_of_scope: usize,
    /// Places in `alerts`.
    by_path: HashMap<String, Vec<usize>>,
}

impl Imported {
    /// `files` are sorted by path. `is_wanted` says whether the scan is about a line of a file.
    pub(crate) fn attach<T: Borrow<FileFacts> + Sync>(
        runs: Vec<Vec<Alert>>,
        tree: &Tree,
        (scorer, files): (&dyn Scorer, &[File<T>]),
        (anchors_of, recorded): (impl Fn(&str) -> Option<Anchors> + Sync, &Dismissals),
        is_wanted: impl Fn(&str, Option<u32>) -> bool,
    ) -> Imported {
        let (mut alerts, mut unmatched) = (Vec::new(), BTreeMap::new());
        for run in runs {
            let paths = Paths::of(tree, run.iter().map(|alert| &*alert.path));
            for alert in run {
                match paths.find(&alert.path) {
                    Some(path) => alerts.push(Alert { path: path.into(), ..alert }),
                    None => *unmatched.entry(alert.path).or_default() += 1,
                }
            }
        }
        // Two files may hold the same run.
        alerts.sort();
        alerts.dedup();
        let anchors = Files::read(alerts.iter().map(|it| &*it.path), anchors_of);
        let (matched, mut ids) = (alerts.len(), Ids::default());
        let settled = alerts.into_iter().map(|it| (settle(&it, &anchors, &mut ids, recorded), it));
        let alerts: Vec<_> = settled.filter(|(_, it)| is_wanted(&it.path, it.line)).collect();

        let place =
            |(_, it): &(_, Alert)| Place { path: it.path.clone(), line: it.line.unwrap_or(0) };
        let risks = risks_at(scorer, files, &alerts.iter().map(place).collect::<Vec<_>>());
        let mut ordered: Vec<_> = alerts.into_iter().zip(risks).collect();
        let risk = |it: &Option<(f32, f64)>| it.map_or(f32::NEG_INFINITY, |(risk, _)| risk);
        ordered.sort_by(|a, b| risk(&b.1).total_cmp(&risk(&a.1)));
        ordered.sort_by_key(|(((_, dismissed), _), _)| dismissed.is_some());
        let function = |alert: &Alert| {
            let file = files.binary_search_by(|file| file.path.cmp(&alert.path)).ok()?;
            let facts = files[file].facts.borrow();
            Some(facts.unit_name(&facts.units[facts.unit_at(alert.line?)?]))
        };
        let mut alerts = Vec::new();
        for (rank, (((id, dismissed), alert), risk)) in (1..).zip(ordered) {
            let (function, score) = (function(&alert), risk.map(|(_, score)| score));
            alerts.push(Attached { rank, id, dismissed, alert, function, score });
        }
        let out_of_scope = matched - alerts.len();
        let dismissed = alerts.split_off(alerts.partition_point(|it| it.dismissed.is_none()));
        let mut by_path = HashMap::<_, Vec<_>>::default();
        for (place, it) in alerts.iter().enumerate() {
            by_path.entry(it.alert.path.clone()).or_default().push(place);
        }
        Imported { out_of_scope, alerts, dismissed, unmatched, by_path }
    }

    /// Those within some lines of a file, or with None in all of it.
    pub(crate) fn within(&self, path: &str, span: Option<Span>) -> impl Iterator<Item = &Attached> {
        let own = self.by_path.get(path).into_iter().flatten().map(|&place| &self.alerts[place]);
        own.filter(move |it| {
            span.is_none_or(|span| {
                it.alert.line.is_some_and(|at| (span.start..=span.end).contains(&at))
            })
        })
    }
}

/// A comment names an alert by its rule, or by the last part of that, or as `alert`.
fn settle(
    alert: &Alert,
    files: &Files,
    ids: &mut Ids,
    recorded: &Dismissals,
) -> (Id, Option<Dismissal>) {
    let Alert { path, line, tool, rule, .. } = alert;
    let anchor = line.map(|line| files.anchor(path, line, None));
    let id = ids.next(
        Sort::Alert,
        &[tool, rule, if line.is_some() { "" } else { path }],
        anchor.as_slice(),
    );
    let names = ["alert", rule, rule.rsplit(['.', '/']).next().unwrap_or(rule)];
    let is_kind = |word: &str| names.iter().any(|it| it.eq_ignore_ascii_case(word));
    let mut comments = files.comments(path, line.unwrap_or(0));
    let by_comment = comments.find_map(|it| Dismissal::by_comment(it, is_kind));
    (id, by_comment.or_else(|| recorded.get(&id).cloned()))
}
