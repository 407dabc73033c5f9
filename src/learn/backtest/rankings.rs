//! The rankings that a backtest compares.

use anyhow::Result;

use crate::lang::{Count, Counts, Span, UnitKind};
use crate::learn::truth::Truth;
use crate::metrics::Level;
use crate::project::File;
use crate::project::history::History;
use crate::rank::{Order, Scorer};

/// A commit in three of the orders of `scan`.
pub(super) struct Rankings {
    pub(super) name: &'static str,
    pub(super) by_risk: Vec<String>,
    pub(super) by_effort: Vec<String>,
    /// By effort. Empty if the model ranks none.
    pub(super) functions: Vec<(String, Span)>,
}

impl Rankings {
    pub(super) fn of_model(scorer: &Scorer, files: &[File]) -> Result<Rankings> {
        let ranked = |level, order| -> Result<Vec<_>> {
            let candidates = scorer.rank(files, level, order)?;
            Ok(candidates.iter().map(|it| (files[it.file].path.clone(), it.span)).collect())
        };
        let paths = |order| {
            anyhow::Ok(ranked(Level::File, order)?.into_iter().map(|(path, _)| path).collect())
        };
        Ok(Rankings {
            name: "model",
            by_risk: paths(Order::Risk)?,
            by_effort: paths(Order::Effort)?,
            functions: match scorer.ranks(Level::Function) {
                true => ranked(Level::Function, Order::Effort)?,
                false => Vec::new(),
            },
        })
    }

    /// Largest first; by lines, the smallest files first.
    pub(super) fn by_size(truth: &Truth, files: &[File]) -> Rankings {
        let lines = truth.files.iter().map(|(path, file)| (path.clone(), f64::from(file.lines)));
        Rankings {
            name: "size",
            by_risk: best_first(lines.clone()),
            by_effort: best_first(lines.map(|(path, lines)| (path, -lines))),
            functions: functions(files, |_, _, span| span.lines().into()),
        }
    }

    /// Commits times complexity, and that per line.
    pub(super) fn by_churn(history: &History, files: &[File]) -> Rankings {
        let churn = |path: &str, counts: &Counts| {
            f64::from(history.of(path).commits.count) * f64::from(1 + counts[Count::Decisions])
        };
        let scored = files.iter().map(|file| {
            (
                &file.path,
                churn(&file.path, &file.facts.counts),
                file.facts.counts[Count::CodeLines].max(1),
            )
        });
        Rankings {
            name: "churn",
            by_risk: best_first(scored.clone().map(|(path, churn, _)| (path.clone(), churn))),
            by_effort: best_first(
                scored.map(|(path, churn, lines)| (path.clone(), churn / f64::from(lines))),
            ),
            functions: functions(files, |path, counts, span| {
                churn(path, counts) / f64::from(span.lines())
            }),
        }
    }
}

fn functions(files: &[File], merit: impl Fn(&str, &Counts, Span) -> f64) -> Vec<(String, Span)> {
    let units =
        files.iter().flat_map(|file| file.facts.units.iter().map(|unit| (&file.path, unit)));
    let functions = units.filter(|(_, unit)| unit.kind == UnitKind::Function);
    best_first(
        functions
            .map(|(path, unit)| ((path.clone(), unit.span), merit(path, &unit.counts, unit.span))),
    )
}

fn best_first<T>(items: impl Iterator<Item = (T, f64)>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_by(|a, b| b.1.total_cmp(&a.1));
    items.into_iter().map(|(item, _)| item).collect()
}
