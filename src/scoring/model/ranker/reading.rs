//! What the word models make of one file. With it, the file's words need not stay in memory.

use super::Ranker;
use crate::code::lang::{Bytes, FileFacts, Span};
use crate::scoring::features::{UnitScore, WordScores, word_keys};
use crate::scoring::model::Part;

pub(crate) struct Reading {
    pub(super) scores: Box<WordScores>,
    pub(super) units: Box<[RankedUnit]>,
    /// Empty unless they were asked for, here and below.
    pub(super) classes: Box<[WordScores]>,
    pub(super) words: Box<[u32]>,
}

/// What a [`Reading`] is to serve, beside the scores of the file and its units.
#[derive(Clone, Copy, Default)]
pub(crate) struct Purpose {
    pub(crate) classes: bool,
    pub(crate) context: bool,
}

impl Ranker {
    pub(in crate::scoring::model) fn read(
        &self,
        path: &str,
        facts: &FileFacts,
        purpose: Purpose,
    ) -> Reading {
        let classes = if purpose.classes { facts.of_classes() } else { Vec::new() };
        Reading {
            scores: Box::new(self.score(path, facts)),
            units: RankedUnit::all(facts),
            classes: classes.iter().map(|class| self.score(path, class)).collect(),
            words: if purpose.context { word_keys(facts) } else { Box::default() },
        }
    }
}

/// Where one of [`FileFacts::ranked_units`] is.
#[derive(Clone, Copy)]
pub(super) struct RankedUnit {
    span: Span,
    bytes: Bytes,
}

impl RankedUnit {
    pub(super) fn all(facts: &FileFacts) -> Box<[RankedUnit]> {
        let mut all = Vec::with_capacity(facts.ranked_units().count());
        all.extend(
            facts.ranked_units().map(|(_, unit)| RankedUnit { span: unit.span, bytes: unit.bytes }),
        );
        all.into()
    }

    pub(super) fn part(&self, id: usize, score: UnitScore, risk: impl FnOnce(Span) -> f32) -> Part {
        let (RankedUnit { span, bytes }, is_piece) = (*self, score.is_function == 0.0);
        Part { id, is_piece, span, bytes, lines: span.lines(), risk: risk(span) }
    }
}
