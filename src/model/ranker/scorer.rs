//! Scores files against their project's baseline: what is usual there.

use std::cell::OnceCell;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::reading::{Purpose, RankedUnit, Reading};
use super::reasons::{Explainer, Source};
use super::{Combiner, Ranker};
use crate::features::{
    Averages, Context, Linked, Signals, Surroundings, WordScores, project_subjects,
};
use crate::lang::{Class, Count, FileFacts};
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

    /// `product` has the summary of each product file. History is not used.
    pub(crate) fn scorer(self, product: &[&Summary]) -> impl Scorer + use<'m> {
        let signals = product
            .iter()
            .map(|it| (&*it.family, Signals::of_code(it.signals.iter().copied(), None)));
        let sizes = Vec::from_iter(product.iter().map(|it| [it.decisions, it.tokens]));
        RankingScorer::new(self.0, signals, &sizes)
    }
}

pub(in crate::model) struct RankingScorer<'m> {
    pub(super) ranker: &'m Ranker,
    averages: Averages,
    pub(super) history: Option<History>,
    /// Each file of the project, by its place in the next two. The gate's scorers know none.
    places: HashMap<String, usize>,
    readings: Vec<Reading>,
    /// Without history there are none.
    contexts: Vec<Context>,
    pub(super) subjects: Subjects,
    /// Of the product files, to say how one stands among them.
    pub(super) decisions: Scale,
    pub(super) tokens: Scale,
    pub(super) files: usize,
}

impl<'m> RankingScorer<'m> {
    /// Without history. `signals` has the family of each product file, and `sizes` its decisions and tokens.
    fn new<'f>(
        ranker: &'m Ranker,
        signals: impl Iterator<Item = (&'f str, Signals)>,
        sizes: &[[u32; 2]],
    ) -> Self {
        let [decisions, tokens] =
            [0, 1].map(|count| Scale::of(sizes.iter().map(|it| it[count] as f32).collect()));
        RankingScorer {
            ranker,
            averages: Averages::of(signals, &ranker.averages),
            subjects: project_subjects([].into_iter()),
            decisions,
            tokens,
            files: sizes.len(),
            history: None,
            places: HashMap::default(),
            readings: Vec::new(),
            contexts: Vec::new(),
        }
    }

    /// Each file has a reading.
    pub(in crate::model) fn of_project(
        ranker: &'m Ranker,
        files: &[File<Measured>],
        mut readings: Vec<Reading>,
        history: Option<History>,
        linked: Linked,
    ) -> Self {
        let histories = Vec::from_iter(
            history.iter().flat_map(|it| files.iter().map(|file| it.of(&file.path))),
        );
        let words = Vec::from_iter(readings.iter_mut().map(|it| std::mem::take(&mut it.words)));
        let contexts = history.as_ref().map_or(Vec::new(), |_| {
            let scores = readings.iter().map(|it| it.scores.file).collect();
            Surroundings::of(files, words, &histories, linked).contexts(scores)
        });
        let product = || (0..files.len()).filter(|&file| files[file].is_product);
        let facts = |file: usize| &files[file].facts.facts;
        let signals = product().map(|file| {
            let around = histories.get(file).copied().zip(contexts.get(file));
            (facts(file).family(), Signals::of_file(&readings[file].scores, around))
        });
        let sizes = product()
            .map(|file| [Count::Decisions, Count::Tokens].map(|it| facts(file).counts[it]));
        let subjects = project_subjects(product().filter_map(|file| histories.get(file).copied()));
        let plain = RankingScorer::new(ranker, signals, &Vec::from_iter(sizes));
        let places = files.iter().map(|file| file.path.clone()).zip(0..).collect();
        RankingScorer { subjects, history, places, readings, contexts, ..plain }
    }

    pub(super) fn combiner(&self) -> &'m Combiner {
        if self.history.is_some() { &self.ranker.with_history } else { &self.ranker.code_only }
    }

    pub(super) fn history(&self, path: &str) -> Option<&FileHistory> {
        Some(self.history.as_ref()?.of(path))
    }

    pub(super) fn context(&self, path: &str) -> Option<&Context> {
        self.contexts.get(*self.places.get(path)?)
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

    pub(super) fn units(
        &self,
        file: FileRef,
        scores: &WordScores,
        units: &[RankedUnit],
    ) -> Vec<Part> {
        let (signals, context) = (self.signals(file, scores), self.context(file.scored_as));
        let part = |(id, unit): (usize, &RankedUnit)| {
            let risk = |span| self.combiner().unit.dot(&signals.of_unit(scores, id, span, context));
            unit.part(id, scores.units[id], risk)
        };
        units.iter().enumerate().map(part).collect()
    }
}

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
            unit: None,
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

    fn draft_risk(&self, path: &str, facts: &FileFacts) -> Option<f32> {
        Some(self.file_risk(FileRef::new(path, facts), &self.ranker.score(path, facts)))
    }
}
