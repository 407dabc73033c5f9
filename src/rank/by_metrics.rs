//! Ranks a project with a model that was learnt from a table of metrics.

use std::borrow::Borrow;

use anyhow::Result;
use rayon::prelude::*;

use super::{Candidate, Hotspot, Order, Ranked};
use crate::error::hinted;
use crate::lang::{Count, FileFacts, Span};
use crate::metrics::{Column, Level, Measured, Metrics, Row};
use crate::model::ranker::Reason;
use crate::model::table::BoundModel;
use crate::project::{File, Project};
use crate::source::{Skip, Skipped};

/// A row of the metrics table, scored.
pub(crate) struct Part {
    /// Its index in the file's facts; past all of those for what they lack, such as an anonymous class.
    id: usize,
    /// Of a class or a function.
    name: Option<String>,
    pub(crate) span: Span,
    lines: u32,
    pub(crate) risk: f32,
    values: Vec<f64>,
}

pub(crate) struct MetricScores<'m> {
    pub(crate) model: BoundModel<'m>,
    /// For each of the project's files, riskiest first. A file is as risky as its first.
    pub(crate) parts: Vec<Vec<Part>>,
}

impl<'m> MetricScores<'m> {
    /// An asked file that the model cannot score moves to the project's skipped ones.
    pub(crate) fn of(model: BoundModel<'m>, project: &mut Project<Measured>) -> Self {
        // Product files are measured among themselves, so that asking for tests adds no fan-in.
        let extras: Vec<_> = project.files.extract_if(.., |file| !file.is_product).collect();
        let mut results = score_files(&model, &project.files);
        if !extras.is_empty() {
            project.files.extend(extras);
            project.files.sort_by(|a, b| a.path.cmp(&b.path));
            let among_product =
                std::mem::replace(&mut results, score_files(&model, &project.files)).into_iter();
            let product =
                results.iter_mut().zip(&project.files).filter(|(_, file)| file.is_product);
            product.zip(among_product).for_each(|((result, _), own)| *result = own);
        }

        for (file, scored) in project.files.iter_mut().zip(&results) {
            if let (Err(reason), true) = (scored, file.is_asked) {
                project.skipped.push(Skipped { path: file.path.clone(), reason: reason.clone() });
                file.is_asked = false;
            }
        }
        project.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        Self { model, parts: results.into_iter().map(Result::unwrap_or_default).collect() }
    }

    pub(super) fn ranks(&self, level: Level) -> bool {
        level == Level::File || level == self.model.level()
    }

    pub(super) fn rank<T: Borrow<FileFacts> + Sync>(
        &self,
        files: &[File<T>],
        level: Level,
        order: Order,
    ) -> Result<Vec<Candidate>> {
        if !self.ranks(level) {
            let own = self.model.level().noun();
            return Err(hinted(
                format!(
                    "the model has no score for a {}: a row of its table was a {own}",
                    level.noun()
                ),
                format!("use --level {own}"),
            ));
        }
        let mut candidates = Vec::new();
        for (file, File { facts, .. }) in files.iter().enumerate().filter(|(_, file)| file.is_asked)
        {
            let facts = facts.borrow();
            let whole = (Span { start: 1, end: facts.lines }, facts.counts[Count::CodeLines]);
            let taken = if level == Level::File { 1 } else { usize::MAX };
            for own in self.parts[file].iter().take(taken) {
                let (span, lines) =
                    if level == Level::File { whole } else { (own.span, own.lines) };
                let key = match level {
                    Level::Function => order.unit_key(own.risk, lines, true),
                    _ => order.file_key(own.risk, lines),
                };
                let (part, score) = (own.id, self.model.score(own.risk));
                candidates.push(Candidate { file, part, span, lines, risk: own.risk, score, key });
            }
        }
        candidates.sort_by(|a, b| b.key.total_cmp(&a.key));
        Ok(candidates)
    }

    /// None for a whole file.
    pub(crate) fn hotspot(&self, part: &Part) -> Option<Hotspot> {
        Some(Hotspot {
            name: part.name.clone()?,
            span: part.span,
            score: self.model.score(part.risk),
        })
    }

    /// The metrics that raise a part's risk, weightiest first.
    pub(crate) fn reasons(&self, part: &Part) -> Vec<Reason> {
        self.model.reasons(&part.values)
    }

    pub(super) fn describe<'r, T: Borrow<FileFacts> + Sync>(
        &self,
        files: &'r [File<T>],
        candidates: &[Candidate],
        level: Level,
        in_full: bool,
    ) -> Vec<Ranked<'r>> {
        let (most_reasons, most_hotspots) = super::describe::limits(in_full);
        let describe = |(place, candidate): (usize, &Candidate)| {
            let (file, parts) = (&files[candidate.file], &self.parts[candidate.file]);
            let part = parts.iter().find(|part| part.id == candidate.part).unwrap_or(&parts[0]);
            let mut reasons = self.reasons(part);
            reasons.truncate(most_reasons);
            let within = if level == Level::File { parts.as_slice() } else { &[] };
            Ranked {
                rank: place + 1,
                candidate: candidate.clone(),
                path: &file.path,
                language: file.language().map_or("", |language| language.name),
                name: part.name.clone().filter(|_| level != Level::File),
                syntax_error: file.facts.borrow().errors.map(|errors| errors.first_line),
                reasons: if reasons.is_empty() {
                    vec![super::describe::nothing_stands_out()]
                } else {
                    reasons
                },
                hotspots: within
                    .iter()
                    .filter_map(|part| self.hotspot(part))
                    .take(most_hotspots)
                    .collect(),
                weaknesses: Vec::new(),
            }
        };
        candidates.par_iter().enumerate().map(describe).collect()
    }
}

fn score_files(model: &BoundModel, files: &[File<Measured>]) -> Vec<Result<Vec<Part>, Skip>> {
    let metrics = Metrics::of(files);
    let rows = metrics.rows(model.level());
    let score_file = |file: &Row| {
        let start = rows.partition_point(|row| row.path < file.path);
        let own = rows[start..].iter().take_while(|row| row.path == file.path);
        score(model, own)
    };
    metrics.rows(Level::File).par_iter().map(score_file).collect()
}

/// One file's rows, riskiest first, or why none can be scored.
fn score<'r>(
    model: &BoundModel,
    rows: impl Iterator<Item = &'r Row<'r>>,
) -> Result<Vec<Part>, Skip> {
    let level = model.level();
    let (mut parts, mut problem) = (Vec::new(), format!("a {}", level.noun()));
    for row in rows {
        let values = match model.values(row) {
            Ok(values) => values,
            Err(lacking) => {
                problem = format!("the metric '{lacking}'");
                continue;
            }
        };
        let text = |name| Some(Column::named(level, name)?.value(row)?.to_string());
        let name = ["class", "method"]
            .into_iter()
            .filter_map(text)
            .reduce(|class, own| format!("{class}.{own}"));
        let code_lines = Column::named(level, "codeLines").and_then(|column| column.number(row));
        let lines = code_lines
            .filter(|_| level != Level::Function)
            .map_or(row.span.lines(), |lines| lines as u32);
        let id = row.part.map_or(usize::MAX - parts.len(), |part| part as usize);
        parts.push(Part { id, name, span: row.span, lines, risk: model.risk(&values), values });
    }
    parts.sort_by(|a, b| b.risk.total_cmp(&a.risk));
    if parts.is_empty() { Err(Skip::Unscored(problem)) } else { Ok(parts) }
}
