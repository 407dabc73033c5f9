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
    /// From 1.
    pub(crate) rank: usize,
    pub(crate) alert: Alert,
    pub(crate) function: Option<String>,
    /// Of its function, or else of its file. None in a file that is not ranked.
    pub(crate) score: Option<f64>,
}

pub(crate) struct Imported {
    /// The riskiest first.
    pub(crate) alerts: Vec<Attached>,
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
        let matched = alerts.len();
        alerts.retain(|alert| is_wanted(&alert.path, alert.line));

        let place = |it: &Alert| Place { path: it.path.clone(), line: it.line.unwrap_or(0) };
        let risks = risks_at(scorer, files, &alerts.iter().map(place).collect::<Vec<_>>());
        let mut ordered: Vec<_> = alerts.into_iter().zip(risks).collect();
        let risk = |it: &Option<(f32, f64)>| it.map_or(f32::NEG_INFINITY, |(risk, _)| risk);
        ordered.sort_by(|a, b| risk(&b.1).total_cmp(&risk(&a.1)));
        let function = |alert: &Alert| {
            let file = files.binary_search_by(|file| file.path.cmp(&alert.path)).ok()?;
            let facts = files[file].facts.borrow();
            Some(facts.unit_name(&facts.units[facts.unit_at(alert.line?)?]))
        };
        let mut by_path = HashMap::<_, Vec<_>>::default();
        let attach = |(place, (alert, risk)): (usize, (Alert, Option<(f32, f64)>))| {
            by_path.entry(alert.path.clone()).or_default().push(place);
            let (function, score) = (function(&alert), risk.map(|(_, score)| score));
            Attached { rank: place + 1, alert, function, score }
        };
        let alerts: Vec<_> = ordered.into_iter().enumerate().map(attach).collect();
        Imported { out_of_scope: matched - alerts.len(), alerts, unmatched, by_path }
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
