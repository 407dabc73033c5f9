//! Scores files against what is usual in their project.

use std::borrow::Borrow;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Judge, Ranker};
use crate::features::{
    Averages, Encoded, Encoder, Frequencies, Neighbourhood, Reading, Signals, Surroundings,
};
use crate::lang::{Count, FileFacts};
use crate::model::Scale;
use crate::project::File;
use crate::project::history::{FileHistory, History};

/// All that scoring needs to know of a project. With it, any version of any file can be scored
/// without reading the others.
#[derive(Deserialize, Serialize)]
pub(crate) struct Baseline {
    frequencies: Frequencies,
    averages: Averages,
    places: HashMap<String, Place>,
    has_history: bool,
    /// Of the product files, to say how one stands among them.
    pub(super) decisions: Scale,
    pub(super) tokens: Scale,
    pub(super) files: u32,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Place {
    pub(super) surroundings: Surroundings,
    pub(super) history: Option<FileHistory>,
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
        let product = || {
            files
                .iter()
                .filter(|file| file.is_product)
                .map(|file| (&*file.path, file.facts.borrow()))
        };
        let read = || {
            let frequencies = Frequencies::of(product(), ranker.vocabulary(), &ranker.commonness);
            let encoder = Encoder { vocabulary: ranker.vocabulary(), frequencies: &frequencies };
            let read = |file: &File<T>| {
                ranker.readers.read(&encoder.encode(&file.path, file.facts.borrow()))
            };
            let readings: Vec<_> = files.par_iter().map(read).collect();
            (frequencies, readings)
        };
        let ((frequencies, readings), neighbourhood): ((_, Vec<_>), _) =
            rayon::join(read, || Neighbourhood::of(files));
        let histories: Vec<_> = history
            .iter()
            .flat_map(|history| files.iter().map(|file| history.of(&file.path)))
            .collect();
        let surroundings = neighbourhood.surroundings(&readings, &histories);
        let places = (0..files.len()).filter(|&place| files[place].is_product);
        let signals = |place: usize| {
            Signals::of_file(&readings[place], &surroundings[place], histories.get(place))
        };
        let averages = Averages::of(
            places.map(|place| (&*files[place].path, signals(place))),
            &ranker.averages,
        );

        let mut histories = histories.into_iter();
        let place = |(file, surroundings): (&File<T>, _)| {
            (file.path.clone(), Place { surroundings, history: histories.next() })
        };
        let scale = |count: Count| {
            Scale::of(product().map(|(_, facts)| facts.counts[count] as f32).collect())
        };
        let baseline = Baseline {
            frequencies,
            averages,
            places: files.iter().zip(surroundings).map(place).collect(),
            has_history: history.is_some(),
            decisions: scale(Count::Decisions),
            tokens: scale(Count::Tokens),
            files: product().count() as u32,
        };
        (Assessor { ranker, baseline }, readings)
    }

    pub(crate) fn judge_in_use(&self) -> &'m Judge {
        if self.baseline.has_history { &self.ranker.with_history } else { &self.ranker.code_only }
    }

    pub(super) fn encode(&self, path: &str, facts: &FileFacts) -> Encoded {
        Encoder { vocabulary: self.ranker.vocabulary(), frequencies: &self.baseline.frequencies }
            .encode(path, facts)
    }

    pub(super) fn place(&self, path: &str) -> Option<&Place> {
        self.baseline.places.get(path)
    }

    /// A file's fan-in and fan-out.
    pub(crate) fn references(&self, path: &str) -> (u32, u32) {
        self.place(path)
            .map_or((0, 0), |place| (place.surroundings.fan_in, place.surroundings.fan_out))
    }

    /// Scores these facts as if they stood at `path`. A path that the project does not have is
    /// taken to have ordinary surroundings.
    pub(crate) fn assess(&self, path: &str, facts: &FileFacts) -> Assessment<'m> {
        self.judge(path, self.ranker.readers.read(&self.encode(path, facts)))
    }

    pub(crate) fn judge(&self, path: &str, reading: Reading) -> Assessment<'m> {
        let (place, nowhere) = (self.place(path), Surroundings::default());
        let surroundings = place.map_or(&nowhere, |place| &place.surroundings);
        let mut signals = Signals::of_file(
            &reading,
            surroundings,
            place.and_then(|place| place.history.as_ref()),
        );
        self.baseline.averages.centre(path, &mut signals);
        if place.is_none() {
            signals.forget_surroundings();
        }
        Assessment { judge: self.judge_in_use(), reading, signals }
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
