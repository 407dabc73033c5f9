//! Orders a project's files, classes or functions, and describes those that are shown. No I/O.

mod by_metrics;
mod describe;
mod scorer;

use std::borrow::Borrow;

use rayon::prelude::*;
use serde::Serialize;

use crate::features::Reading;
use crate::lang::{Count, Counts, FileFacts, Span, UnitKind};
use crate::metrics::Level;
use crate::model::ranker::Assessor;
use crate::project::File;
pub(crate) use by_metrics::{MetricScores, Part};
pub(crate) use describe::{Hotspot, Ranked, describe};
pub(crate) use scorer::Scorer;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Order {
    /// The riskiest first: finds the most in the fewest files
    Risk,
    /// The most risk per line first: finds the most in the fewest lines
    Effort,
}

/// What opening something costs, however short it is, in lines' worth of time.
pub(crate) const FILE_OVERHEAD: f32 = 20.0;
pub(crate) const FUNCTION_OVERHEAD: f32 = 3.0;
/// A piece is not whole: its reader must find out what the code around it has set up.
const PIECE_OVERHEAD: f32 = 100.0;

impl Order {
    fn key(self, risk: f32, lines: u32, overhead: f32) -> f32 {
        match self {
            Order::Risk => risk,
            Order::Effort => risk - libm::logf(lines as f32 + overhead),
        }
    }

    /// The sort key of a file or a class. Higher comes first.
    pub(crate) fn file_key(self, risk: f32, lines: u32) -> f32 {
        self.key(risk, lines, FILE_OVERHEAD)
    }

    pub(crate) fn unit_key(self, risk: f32, lines: u32, is_function: bool) -> f32 {
        self.key(risk, lines, if is_function { FUNCTION_OVERHEAD } else { PIECE_OVERHEAD })
    }
}

/// A file, a class or a function, scored but not yet described.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    /// An index into the project's files.
    pub(crate) file: usize,
    /// An index into the file's classes, or into its ranked units.
    pub(crate) part: usize,
    pub(crate) span: Span,
    /// The lines to read: a file's or a class's lines of code, or all of a function's.
    pub(crate) lines: u32,
    /// The log of how much likelier a fix is here than in an average file.
    pub(crate) risk: f32,
    pub(crate) score: f64,
    /// What it is sorted by.
    pub(crate) key: f32,
}

/// Everything under the asked paths, in order. Equals keep the order of their paths and lines.
pub(crate) fn rank<T: Borrow<FileFacts> + Sync>(
    assessor: &Assessor,
    files: &[File<T>],
    readings: &[Reading],
    level: Level,
    order: Order,
) -> Vec<Candidate> {
    let judge = assessor.judge_in_use();
    let of_file = |(place, (file, reading)): (usize, (&File<T>, &Reading))| {
        let (path, facts) = (&file.path, file.facts.borrow());
        let whole = |span, counts: &Counts, risk| {
            let lines = counts[Count::CodeLines];
            (span, lines, risk, order.file_key(risk, lines))
        };
        let parts: Vec<_> = match level {
            _ if !file.is_asked => Vec::new(),
            Level::File => vec![whole(
                Span { start: 1, end: facts.lines },
                &facts.counts,
                assessor.judge(path, reading.clone()).risk(),
            )],
            Level::Class => (facts.classes.iter().zip(facts.of_classes()))
                .map(|(class, own)| {
                    whole(class.span, &class.counts, assessor.assess(path, &own).risk())
                })
                .collect(),
            Level::Function => (facts
                .ranked_units()
                .zip(assessor.judge(path, reading.clone()).unit_risks()))
            .map(|((_, unit), risk)| {
                let (lines, is_function) = (unit.span.lines(), unit.kind == UnitKind::Function);
                (unit.span, lines, risk, order.unit_key(risk, lines, is_function))
            })
            .collect(),
        };
        parts.into_iter().enumerate().map(move |(part, (span, lines, risk, key))| Candidate {
            file: place,
            part,
            span,
            lines,
            risk,
            score: judge.score(level, risk),
            key,
        })
    };
    let mut candidates: Vec<_> =
        files.par_iter().zip(readings).enumerate().flat_map_iter(of_file).collect();
    candidates.par_sort_by(|a, b| b.key.total_cmp(&a.key));
    candidates
}
