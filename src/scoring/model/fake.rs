//! A scorer for tests, whose figures can be worked out by eye and outlast any training.

use super::{Evidence, Explanation, FileRef, Hotspot, Limits, Part, Reason, Scorer};
use crate::analysis::metrics::Level;
use crate::analysis::project::load::parse;
use crate::code::lang::{
    Count, Counts, FileFacts, Topic, {self},
};

/// The facts of PHP code, which is given without its opening tag.
pub(crate) fn php(code: &str) -> FileFacts {
    parse(lang::language_of("a.php").unwrap(), format!("<?php {code}").as_bytes()).unwrap()
}

/// Risk is in proportion to the number of calls, and each call scores 10.
pub(crate) struct CallCounter;

fn risk(counts: &Counts) -> f32 {
    (counts[Count::Calls] as f32).max(0.01).ln()
}

impl Scorer for CallCounter {
    fn parts(&self, file: FileRef, level: Level) -> Vec<Part> {
        let units = file.facts.ranked_units().map(|(id, unit)| {
            let (span, risk) = (unit.span, risk(&unit.counts));
            Part {
                id,

                is_piece: unit.kind == lang::UnitKind::Piece,
                span,
                bytes: unit.bytes,
                lines: span.lines(),
                risk,
            }
        });
        match level {
            Level::Function => units.collect(),
            _ => vec![file.whole(risk(&file.facts.counts))],
        }
    }

    /// A function's reason is its last line, and a file has none.
    fn explain(
        &self,
        file: FileRef,
        level: Level,
        ids: &[usize],
        limits: Limits,
    ) -> Vec<Explanation<'_>> {
        let name = |id: usize| file.facts.unit_name(&file.facts.units[id]);
        let mut parts = self.parts(file, Level::Function);
        parts.sort_by(|a, b| b.risk.total_cmp(&a.risk));
        let hotspot = |&part: &Part| Hotspot {
            name: name(part.id),
            part,
            score: self.score(level, part.risk),
        };
        let reason = |id: usize| {
            let span = file.facts.units[id].span;
            let evidence = Evidence::Topic(Topic::Input);
            Reason { evidence, weight: 1.0, lines: vec![span.end] }
        };
        let explain = |&id: &usize| Explanation {
            name: (level == Level::Function).then(|| name(id)),
            reasons: (level == Level::Function).then(|| reason(id)).into_iter().collect(),
            hotspots: parts.iter().take(limits.hotspots).map(hotspot).collect(),
            weaknesses: Vec::new(),
        };
        ids.iter().map(explain).collect()
    }

    fn score(&self, _: Level, risk: f32) -> f64 {
        f64::from(risk.exp().round() * 10.0).min(99.9)
    }
}
