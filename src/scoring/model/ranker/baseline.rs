//! What is usual in a project, against which its files are scored.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::reading::{RankedUnit, Reading};
use super::{Combiner, Ranker};
use crate::analysis::metrics::Measured;
use crate::analysis::project::File;
use crate::analysis::project::history::{FileHistory, History, Subjects};
use crate::code::lang::{Count, FileFacts};
use crate::scoring::features::{
    Averages, Context, Linked, Signals, Surroundings, WordScores, project_subjects,
};
use crate::scoring::model::{FileRef, Part, Scale, Scorer};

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
pub(crate) struct Summariser<'m>(pub(in crate::scoring::model) &'m Ranker);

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

pub(in crate::scoring::model) struct RankingScorer<'m> {
    pub(super) ranker: &'m Ranker,
    averages: Averages,
    pub(super) history: Option<History>,
    /// Each file of the project, by its place in the next two. The gate's scorers know none.
    pub(super) places: HashMap<String, usize>,
    pub(super) readings: Vec<Reading>,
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
    pub(in crate::scoring::model) fn of_project(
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

    pub(super) fn file_risk(&self, file: FileRef, scores: &WordScores) -> f32 {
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
