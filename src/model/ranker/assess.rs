//! Scores files against what is usual in their project.

use std::borrow::Borrow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Judge, Ranker};
use crate::features::{Averages, Encoded, Reading, Signals, project_subjects};
use crate::lang::{Count, FileFacts};
use crate::model::Scale;
use crate::project::File;
use crate::project::history::{FileHistory, History, Subjects};

/// All that scoring needs to know of a project. With it, any version of any file can be scored
/// without reading the others.
pub(super) struct Baseline {
    averages: Averages,
    history: Option<History>,
    pub(super) subjects: Subjects,
    /// Of the product files, to say how one stands among them.
    pub(super) decisions: Scale,
    pub(super) tokens: Scale,
    pub(super) files: u32,
}

/// What one file adds to a [`Baseline`].
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Summary {
    signals: Vec<f32>,
    decisions: u32,
    tokens: u32,
}

impl Summary {
    pub(crate) fn of(facts: &FileFacts, reading: &Reading) -> Summary {
        Summary {
            signals: reading.signals().collect(),
            decisions: facts.counts[Count::Decisions],
            tokens: facts.counts[Count::Tokens],
        }
    }
}

pub(crate) struct Assessor<'m> {
    pub(crate) ranker: &'m Ranker,
    pub(super) baseline: Baseline,
}

/// One file's standing.
pub(crate) struct Assessment<'a> {
    judge: &'a Judge,
    pub(super) reading: Reading,
    /// Relative to the project's averages.
    pub(super) signals: Signals,
}

impl<'m> Assessor<'m> {
    /// `product` has the path and the summary of each product file.
    pub(crate) fn new<'f>(
        ranker: &'m Ranker,
        product: impl Iterator<Item = (&'f str, &'f Summary)> + Clone,
        history: Option<History>,
    ) -> Self {
        let history_of = |path| history.as_ref().map(|history| history.of(path));
        let signals = product.clone().map(|(path, summary)| {
            (path, Signals::of_read(summary.signals.iter().copied(), history_of(path)))
        });
        let scale = |count: fn(&Summary) -> u32| {
            Scale::of(product.clone().map(|(_, summary)| count(summary) as f32).collect())
        };
        let baseline = Baseline {
            averages: Averages::of(signals, &ranker.averages),
            subjects: project_subjects(product.clone().filter_map(|(path, _)| history_of(path))),
            decisions: scale(|summary| summary.decisions),
            tokens: scale(|summary| summary.tokens),
            files: product.count() as u32,
            history,
        };
        Assessor { ranker, baseline }
    }

    /// Surveys a project, and gives each file's reading, which `judge` turns into an assessment.
    pub(crate) fn survey<T: Borrow<FileFacts> + Sync>(
        ranker: &'m Ranker,
        files: &[File<T>],
        history: Option<History>,
    ) -> (Self, Vec<Reading>) {
        let read = |file: &File<T>| {
            let reading = ranker.read(&file.path, file.facts.borrow());
            (Summary::of(file.facts.borrow(), &reading), reading)
        };
        let (summaries, readings): (Vec<_>, Vec<_>) = files.par_iter().map(read).unzip();
        let product = files.iter().zip(&summaries).filter(|(file, _)| file.is_product);
        let product = product.map(|(file, summary)| (&*file.path, summary));
        (Assessor::new(ranker, product, history), readings)
    }

    pub(crate) fn judge_in_use(&self) -> &'m Judge {
        match self.baseline.history {
            Some(_) => &self.ranker.with_history,
            None => &self.ranker.code_only,
        }
    }

    pub(super) fn encode(&self, path: &str, facts: &FileFacts) -> Encoded {
        self.ranker.vocabulary().encode(path, facts)
    }

    /// Scores these facts as if they stood at `path`.
    pub(crate) fn assess(&self, path: &str, facts: &FileFacts) -> Assessment<'m> {
        self.judge(path, self.ranker.read(path, facts))
    }

    pub(crate) fn judge(&self, path: &str, reading: Reading) -> Assessment<'m> {
        let mut signals = Signals::of_file(&reading, self.baseline.history(path));
        self.baseline.averages.centre(path, &mut signals);
        Assessment { judge: self.judge_in_use(), reading, signals }
    }
}

impl Baseline {
    pub(super) fn history(&self, path: &str) -> Option<&FileHistory> {
        Some(self.history.as_ref()?.of(path))
    }
}

impl Assessment<'_> {
    pub(crate) fn risk(&self) -> f32 {
        self.judge.file.dot(&self.signals)
    }

    /// One for each of [`FileFacts::ranked_units`].
    pub(crate) fn unit_risks(&self) -> Vec<f32> {
        self.signals.of_units(&self.reading).map(|signals| self.judge.unit.dot(&signals)).collect()
    }
}
