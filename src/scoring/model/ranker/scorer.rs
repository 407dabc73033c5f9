//! The bundled kind of model as a [`Scorer`].

use std::cell::OnceCell;

use super::reasons::{Explainer, Source};
use super::{Purpose, RankingScorer};
use crate::analysis::metrics::Level;
use crate::code::lang::{Class, Count};
use crate::scoring::model::{Explanation, FileRef, Limits, Part, Scorer};

impl Scorer for RankingScorer<'_> {
    fn parts(&self, file: FileRef, level: Level) -> Vec<Part> {
        let (path, facts, own) = (file.scored_as, file.facts, OnceCell::new());
        let purpose = Purpose { classes: level == Level::Class, context: false };
        let known = self.places.get(path).map(|&place| &self.readings[place]);
        let known = known.filter(|it| !purpose.classes || it.classes.len() == facts.classes.len());
        let reading =
            known.unwrap_or_else(|| own.get_or_init(|| self.ranker.read(path, facts, purpose)));
        let class = |(id, (class, scores)): (usize, (&Class, _))| Part {
            id,

            is_piece: false,
            span: class.span,
            bytes: class.bytes,
            lines: class.counts[Count::CodeLines],
            risk: self.file_risk(file, scores),
        };
        match level {
            Level::File => vec![file.whole(self.file_risk(file, &reading.scores))],
            Level::Class => {
                facts.classes.iter().zip(&reading.classes).enumerate().map(class).collect()
            }
            Level::Function => self.units(file, &reading.scores, &reading.units),
        }
    }

    fn explain(
        &self,
        file: FileRef,
        level: Level,
        ids: &[usize],
        limits: Limits,
    ) -> Vec<Explanation<'_>> {
        let classes = if level == Level::Class { file.facts.of_classes() } else { Vec::new() };
        let source = Source::new(file.facts);
        let whole = Explainer::new(self, file, &source);
        let explain = |&id: &usize| {
            let (name, (reasons, hotspots), weaknesses) = match level {
                Level::File => (None, whole.of_file(limits), whole.weaknesses()),
                Level::Class => {
                    let own =
                        Explainer::new(self, FileRef { facts: &classes[id], ..file }, &source);
                    (
                        Some(file.facts.classes[id].name.clone()),
                        own.of_file(limits),
                        own.weaknesses(),
                    )
                }
                Level::Function => {
                    let reasons = whole.of_unit(id, limits.reasons);
                    (Some(whole.unit_name(id)), (reasons, Vec::new()), whole.unit_weaknesses(id))
                }
            };
            Explanation { name, reasons, hotspots, weaknesses }
        };
        ids.iter().map(explain).collect()
    }

    fn score(&self, level: Level, risk: f32) -> f64 {
        self.combiner().score(level, risk)
    }
}
