//! Scores a project with a table model. A file is as risky as its riskiest row of metrics.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;

use super::saved::BoundModel;
use crate::analysis::metrics::{Column, Level, Measured, Metrics, Row};
use crate::analysis::project::File;

use crate::code::source::Skip;
use crate::scoring::model::{Explanation, FileRef, Hotspot, Limits, Part, Scorer};
use crate::support::error::hinted;

struct ScoredRow {
    part: Part,
    /// Of a class or a function.
    name: Option<String>,
    values: Vec<f64>,
}

/// By path: the file's rows, riskiest first, or why none can be scored.
type Files = HashMap<String, Result<Vec<ScoredRow>, Skip>>;

pub(in crate::scoring::model) struct TableScorer<'m> {
    model: BoundModel<'m>,
    files: Files,
}

impl<'m> TableScorer<'m> {
    /// Leaves `files` as they were.
    pub(in crate::scoring::model) fn new(
        model: BoundModel<'m>,
        files: &mut Vec<File<Measured>>,
    ) -> Self {
        // Product files are measured among themselves, so that asking for tests adds no fan-in.
        let extras: Vec<_> = files.extract_if(.., |file| !file.is_product).collect();
        let mut scored = score_files(&model, files);
        if !extras.is_empty() {
            files.extend(extras);
            files.sort_by(|a, b| a.path.cmp(&b.path));
            scored = score_files(&model, files).into_iter().chain(scored).collect();
        }
        TableScorer { model, files: scored }
    }

    fn rows(&self, path: &str) -> &[ScoredRow] {
        self.files.get(path).and_then(|rows| rows.as_deref().ok()).unwrap_or_default()
    }
}

impl Scorer for TableScorer<'_> {
    fn parts(&self, file: FileRef, level: Level) -> Vec<Part> {
        let parts = self.rows(file.path).iter().map(|row| row.part);
        match level {
            Level::File => parts.take(1).map(|part| file.whole(part.risk)).collect(),
            _ => parts.collect(),
        }
    }

    fn explain(
        &self,
        file: FileRef,
        level: Level,
        ids: &[usize],
        limits: Limits,
    ) -> Vec<Explanation<'_>> {
        let (rows, is_file) = (self.rows(file.path), level == Level::File);
        let hotspot = |ScoredRow { part, name, .. }: &ScoredRow| {
            let name = name.clone().filter(|_| is_file)?;
            Some(Hotspot { name, part: *part, score: self.model.score(part.risk) })
        };
        let explain = |&id: &usize| {
            let row = rows.iter().find(|row| is_file || row.part.id == id)?;
            Some(Explanation {
                name: row.name.clone().filter(|_| !is_file),
                reasons: self.model.reasons(&row.values, limits.reasons),
                hotspots: rows.iter().filter_map(hotspot).take(limits.hotspots).collect(),
                weaknesses: Vec::new(),
            })
        };
        ids.iter().filter_map(explain).collect()
    }

    fn score(&self, _: Level, risk: f32) -> f64 {
        self.model.score(risk)
    }

    fn obstacle(&self, path: &str) -> Option<Skip> {
        let unmeasured = || Some(Skip::Unreadable("its metrics cannot be measured".into()));
        self.files.get(path).map_or_else(unmeasured, |rows| rows.as_ref().err().cloned())
    }

    fn require_level(&self, level: Level) -> Result<()> {
        let (asked, own) = (level.noun(), self.model.level().noun());
        ensure!(
            level == Level::File || level == self.model.level(),
            hinted(
                format!("the model has no score for a {asked}: a row of its table was a {own}"),
                format!("use --level {own}"),
            )
        );
        Ok(())
    }
}

fn score_files(model: &BoundModel, files: &[File<Measured>]) -> Files {
    let metrics = Metrics::of(files);
    let rows = metrics.rows(model.level());
    let score_file = |File { path, .. }: &File<Measured>| {
        let start = rows.partition_point(|row| row.path < path.as_str());
        (path.clone(), score(model, rows[start..].iter().take_while(|row| row.path == path)))
    };
    files.par_iter().map(score_file).collect()
}

fn score<'r>(
    model: &BoundModel,
    rows: impl Iterator<Item = &'r Row<'r>>,
) -> Result<Vec<ScoredRow>, Skip> {
    let level = model.level();
    let (mut scored, mut problem) = (Vec::new(), format!("a {}", level.noun()));
    for row in rows {
        let values = match model.values(row) {
            Ok(values) => values,
            Err(lacking) => {
                problem = format!("the metric '{lacking}'");
                continue;
            }
        };
        let text = |name| Some(Column::named(level, name)?.value(row)?.to_string());
        let names = ["class", "method"].into_iter().filter_map(text);
        let name = names.reduce(|class, own| format!("{class}.{own}"));
        let code_lines = Column::named(level, "codeLines").and_then(|column| column.number(row));
        let code_lines = code_lines.filter(|_| level != Level::Function);
        let lines = code_lines.map_or(row.span.lines(), |lines| lines as u32);
        // The facts lack some rows, such as an anonymous class's.
        let id = row.part.map_or(usize::MAX - scored.len(), |part| part as usize);
        let part = Part {
            id,

            is_piece: false,
            span: row.span,
            bytes: row.bytes(),
            lines,
            risk: model.risk(&values),
        };
        scored.push(ScoredRow { part, name, values });
    }
    scored.sort_by(|a, b| b.part.risk.total_cmp(&a.part.risk));
    if scored.is_empty() { Err(Skip::Unscored(problem)) } else { Ok(scored) }
}
