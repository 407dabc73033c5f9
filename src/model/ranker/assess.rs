//! Scores files against what is usual in their project.

use std::borrow::Borrow;

use foldhash::HashMap;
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
#[derive(Deserialize, Serialize)]
pub(crate) struct Baseline {
    averages: Averages,
    /// None without history.
    histories: Option<HashMap<String, FileHistory>>,
    pub(super) subjects: Subjects,
    /// Of the product files, to say how one stands among them.
    pub(super) decisions: Scale,
    pub(super) tokens: Scale,
    pub(super) files: u32,
}

pub(crate) struct Assessor<'m> {
    pub(crate) ranker: &'m Ranker,
    pub(crate) baseline: Baseline,
}

/// One file's standing.
pub(crate) struct Assessment<'a> {
    judge: &'a Judge,
    pub(super) reading: Reading,
    /// Relative to the project's averages.
    pub(super) signals: Signals,
}

impl<'m> Assessor<'m> {
    /// Surveys a project, and gives each file's reading, which `judge` turns into an assessment.
    pub(crate) fn survey<T: Borrow<FileFacts> + Sync>(
        ranker: &'m Ranker,
        files: &[File<T>],
        history: Option<&History>,
    ) -> (Self, Vec<Reading>) {
        let read = |file: &File<T>| {
            ranker.readers.read(&ranker.vocabulary().encode(&file.path, file.facts.borrow()))
        };
        let readings: Vec<_> = files.par_iter().map(read).collect();
        let of_files = |history: &History| {
            files.iter().map(|file| (file.path.clone(), history.of(&file.path))).collect()
        };
        let product = || files.iter().zip(&readings).filter(|(file, _)| file.is_product);
        let scale = |count| {
            Scale::of(product().map(|(file, _)| file.facts.borrow().counts[count] as f32).collect())
        };
        let mut baseline = Baseline {
            averages: Averages::default(),
            histories: history.map(of_files),
            subjects: Subjects::default(),
            decisions: scale(Count::Decisions),
            tokens: scale(Count::Tokens),
            files: product().count() as u32,
        };
        let signals = product().map(|(file, reading)| {
            (&*file.path, Signals::of_file(reading, baseline.history(&file.path)))
        });
        baseline.averages = Averages::of(signals, &ranker.averages);
        baseline.subjects =
            project_subjects(product().filter_map(|(file, _)| baseline.history(&file.path)));
        (Assessor { ranker, baseline }, readings)
    }

    pub(crate) fn judge_in_use(&self) -> &'m Judge {
        match self.baseline.histories {
            Some(_) => &self.ranker.with_history,
            None => &self.ranker.code_only,
        }
    }

    pub(super) fn encode(&self, path: &str, facts: &FileFacts) -> Encoded {
        self.ranker.vocabulary().encode(path, facts)
    }

    /// Scores these facts as if they stood at `path`.
    pub(crate) fn assess(&self, path: &str, facts: &FileFacts) -> Assessment<'m> {
        self.judge(path, self.ranker.readers.read(&self.encode(path, facts)))
    }

    pub(crate) fn judge(&self, path: &str, reading: Reading) -> Assessment<'m> {
        let mut signals = Signals::of_file(&reading, self.baseline.history(path));
        self.baseline.averages.centre(path, &mut signals);
        Assessment { judge: self.judge_in_use(), reading, signals }
    }
}

impl Baseline {
    pub(super) fn history(&self, path: &str) -> Option<&FileHistory> {
        self.histories.as_ref()?.get(path)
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
