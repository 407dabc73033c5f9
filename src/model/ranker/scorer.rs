//! Scores files against their project's baseline: what is usual there.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::reasons::{Explainer, Source};
use super::{Combiner, Ranker};
use crate::features::{
    Averages, Context, Linked, Signals, Surroundings, WordScores, project_subjects,
};
use crate::lang::{Count, FileFacts};
use crate::metrics::{Level, Measured};
use crate::model::{Explanation, FileRef, Limits, Part, Scale, Scorer};
use crate::project::File;
use crate::project::history::{FileHistory, History, Subjects};

/// What one file adds to the baseline.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Summary {
    family: String,
    signals: Vec<f32>,
    decisions: u32,
    tokens: u32,
}

impl Summary {
    fn of(facts: &FileFacts, scores: &WordScores) -> Summary {
        Summary {
            family: facts.family().into(),
            signals: scores.signals().collect(),
            decisions: facts.counts[Count::Decisions],
            tokens: facts.counts[Count::Tokens],
        }
    }
}

/// A model that needs only a [`Summary`] of each other file to score any version of a file.
#[derive(Clone, Copy)]
pub(crate) struct Summariser<'m>(pub(in crate::model) &'m Ranker);

impl<'m> Summariser<'m> {
    pub(crate) fn summarise(self, path: &str, facts: &FileFacts) -> Summary {
        Summary::of(facts, &self.0.score(path, facts))
    }

    /// `product` has the path and the summary of each product file. History is not used.
    pub(crate) fn scorer(self, product: &[(&str, &Summary)]) -> impl Scorer + use<'m> {
        RankingScorer::new(self.0, product, None, HashMap::default())
    }
}

pub(in crate::model) struct RankingScorer<'m> {
    pub(super) ranker: &'m Ranker,
    averages: Averages,
    pub(super) history: Option<History>,
    /// By path. Without history there are none.
    contexts: HashMap<String, Context>,
    pub(super) subjects: Subjects,
    /// Of the product files, to say how one stands among them.
    pub(super) decisions: Scale,
    pub(super) tokens: Scale,
    pub(super) files: usize,
    /// By path, where making the baseline has already worked them out.
    word_scores: HashMap<String, WordScores>,
}

impl<'m> RankingScorer<'m> {
    fn new(
        ranker: &'m Ranker,
        product: &[(&str, &Summary)],
        history: Option<History>,
        contexts: HashMap<String, Context>,
    ) -> Self {
        let history_of = |path| history.as_ref().map(|history| history.of(path));
        let signals = product.iter().map(|&(path, summary)| {
            let around = history_of(path).zip(contexts.get(path));
            (&*summary.family, Signals::of_code(summary.signals.iter().copied(), around))
        });
        let scale = |count: fn(&Summary) -> u32| {
            Scale::of(product.iter().map(|(_, summary)| count(summary) as f32).collect())
        };
        RankingScorer {
            ranker,
            averages: Averages::of(signals, &ranker.averages),
            subjects: project_subjects(product.iter().filter_map(|(path, _)| history_of(path))),
            decisions: scale(|summary| summary.decisions),
            tokens: scale(|summary| summary.tokens),
            files: product.len(),
            history,
            contexts,
            word_scores: HashMap::default(),
        }
    }

    pub(in crate::model) fn of_project(
        ranker: &'m Ranker,
        files: &[File<Measured>],
        history: Option<History>,
        linked: Linked,
    ) -> Self {
        let score = |File { path, facts, .. }: &File<Measured>| {
            let scores = ranker.score(path, &facts.facts);
            (Summary::of(&facts.facts, &scores), (path.clone(), scores))
        };
        let surroundings = |history: &History| {
            let histories: Vec<_> = files.iter().map(|file| history.of(&file.path)).collect();
            Surroundings::of(files, &histories, linked)
        };
        let (surroundings, (summaries, word_scores)): (_, (Vec<_>, HashMap<_, WordScores>)) =
            rayon::join(
                || history.as_ref().map(surroundings),
                || files.par_iter().map(score).unzip(),
            );
        let readings = || files.iter().map(|file| word_scores[&file.path].file).collect();
        let contexts = surroundings.map_or(Vec::new(), |it| it.contexts(readings()));
        let contexts = contexts.into_iter().zip(files).map(|(it, file)| (file.path.clone(), it));
        let product = files.iter().zip(&summaries).filter(|(file, _)| file.is_product);
        let product: Vec<_> = product.map(|(file, summary)| (&*file.path, summary)).collect();
        RankingScorer {
            word_scores,
            ..RankingScorer::new(ranker, &product, history, contexts.collect())
        }
    }

    pub(super) fn combiner(&self) -> &'m Combiner {
        if self.history.is_some() { &self.ranker.with_history } else { &self.ranker.code_only }
    }

    pub(super) fn history(&self, path: &str) -> Option<&FileHistory> {
        Some(self.history.as_ref()?.of(path))
    }

    pub(super) fn context(&self, path: &str) -> Option<&Context> {
        self.contexts.get(path)
    }

    /// A file's signals, relative to the project's averages.
    pub(super) fn signals(&self, file: FileRef, scores: &WordScores) -> Signals {
        let around = self.history(file.scored_as).zip(self.context(file.scored_as));
        let mut signals = Signals::of_file(scores, around);
        self.averages.centre(file.facts.family(), &mut signals);
        signals
    }

    fn file_risk(&self, file: FileRef, scores: &WordScores) -> f32 {
        self.combiner().file_risk(&self.signals(file, scores))
    }

    /// One for each of [`FileFacts::ranked_units`].
    pub(super) fn units(&self, file: FileRef, scores: &WordScores) -> Vec<Part> {
        let (signals, context) = (self.signals(file, scores), self.context(file.scored_as));
        let parts = file.facts.ranked_units().enumerate().map(|(id, (place, unit))| {
            let risk = self.combiner().unit.dot(&signals.of_unit(scores, id, unit.span, context));
            Part {
                id,
                unit: Some(place),
                span: unit.span,
                bytes: unit.bytes,
                lines: unit.span.lines(),
                risk,
            }
        });
        parts.collect()
    }
}

impl Scorer for RankingScorer<'_> {
    fn parts(&self, file: FileRef, level: Level) -> Vec<Part> {
        let (path, facts) = (file.scored_as, file.facts);
        let scores = || {
            self.word_scores.get(path).cloned().unwrap_or_else(|| self.ranker.score(path, facts))
        };
        let class = |(id, own): (usize, FileFacts)| {
            let risk = self.file_risk(file, &self.ranker.score(path, &own));
            let class = &facts.classes[id];
            Part {
                id,
                unit: None,
                span: class.span,
                bytes: class.bytes,
                lines: class.counts[Count::CodeLines],
                risk,
            }
        };
        match level {
            Level::File => vec![file.whole(self.file_risk(file, &scores()))],
            Level::Class => facts.of_classes().into_iter().enumerate().map(class).collect(),
            Level::Function => self.units(file, &scores()),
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

    fn draft_risk(&self, path: &str, facts: &FileFacts) -> Option<f32> {
        Some(self.file_risk(FileRef::new(path, facts), &self.ranker.score(path, facts)))
    }
}
