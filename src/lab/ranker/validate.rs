//! Measures rankings on the folds that their models did not see, beside sorting by size.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use super::combiners::Viewed;
use super::estimate::ByProject;
use super::feature::Feature;
use super::sample::Sample;
use super::{Trainer, each_fold};
use crate::analysis::metrics::Level;
use crate::code::lang::{Bytes, Span};
use crate::lab::folds::{FOLDS, Folds};
use crate::lab::measures::{Measures, Ranking, best_first};
use crate::scoring::model::ranker::Combiner;
use crate::scoring::model::{Lift, Tier};
use crate::scoring::rank::Order;

/// A snapshot with fewer files or advisories says too little to be measured beside given ones.
const MIN_FILES: usize = 40;
const MIN_ADVISORIES: usize = 2;

#[derive(Default)]
pub(crate) struct Rankings {
    pub(crate) size: ByProject,
    pub(crate) code_only: ByProject,
    pub(crate) with_history: ByProject,
}

#[derive(Default)]
pub(crate) struct Validation {
    pub(crate) held_out: Rankings,
    /// Of the snapshots that were not given, if some were. Features are chosen on these.
    pub(crate) others: Rankings,
    /// With history, in the order of [`Tier::ALL`].
    pub(crate) file_tiers: [TierShare; 3],
    pub(crate) function_tiers: [TierShare; 3],
}

/// What a tier holds, as counts.
#[derive(Default)]
pub(crate) struct TierShare {
    pub(crate) units: u64,
    pub(crate) lines: u64,
    pub(crate) fixed: u64,
}

impl Trainer<'_> {
    /// The given snapshots of a fold, or all of its snapshots if the data set has no given ones.
    pub(super) fn held_out(&self, fold: u8) -> impl Iterator<Item = &Sample> {
        let has_given = self.corpus.samples.iter().any(|sample| sample.is_given);
        self.corpus
            .samples
            .iter()
            .filter(move |sample| sample.fold == fold && (sample.is_given || !has_given))
    }

    fn others(&self, fold: u8) -> impl Iterator<Item = &Sample> {
        let has_given = self.corpus.samples.iter().any(|sample| sample.is_given);
        let is_telling = |sample: &&Sample| {
            let advisories = sample.truth.files.values().flat_map(|file| &file.advisories);
            sample.files.len() >= MIN_FILES
                && BTreeSet::from_iter(advisories).len() >= MIN_ADVISORIES
        };
        let samples = self.corpus.samples.iter();
        samples.filter(move |it| has_given && it.fold == fold && !it.is_given).filter(is_telling)
    }

    pub(crate) fn validate(&self) -> Result<Validation> {
        self.validate_without(&[])
    }

    /// For each group of features, the same models without it.
    pub(crate) fn ablations(&self) -> Result<Vec<(&'static str, Validation)>> {
        Feature::ALL
            .iter()
            .map(|&(feature, name)| Ok((name, self.validate_without(&[feature])?)))
            .collect()
    }

    fn validate_without(&self, without: &[Feature]) -> Result<Validation> {
        let fitted = self.fitted(&each_fold(), without)?;
        let mut validation = Validation::default();
        for fold in 0..FOLDS {
            let unseen = Folds::default().and(fold);
            let combiners = self.combiners(unseen, &fitted, without)?;
            let mut samples: Vec<_> = self.held_out(fold).collect();
            let held_out = samples.len();
            samples.extend(self.others(fold).filter(|_| without.is_empty()));
            let view = |sample| Viewed::new(sample, &fitted[&unseen], &combiners.usual);
            let viewed: Vec<_> = samples.into_par_iter().map(view).collect();
            let measure = |viewed| {
                let [code_only, with_history] = [&combiners.code_only, &combiners.with_history]
                    .map(|combiner| Risks::of(viewed, combiner, without));
                let sample = viewed.sample;
                let rankings = [by_size(sample), code_only.ranking(), with_history.ranking()];
                (rankings.map(|ranking| ranking.measure(&sample.truth)), with_history)
            };
            let measured: Vec<_> = viewed.par_iter().map(measure).collect();
            for (place, (measures, risks)) in measured.into_iter().enumerate() {
                if place < held_out {
                    validation.held_out.add(risks.viewed.sample, measures);
                    validation.count_tiers(&risks);
                } else {
                    validation.others.add(risks.viewed.sample, measures);
                }
            }
        }
        Ok(validation)
    }
}

fn by_size(sample: &Sample) -> Ranking<'_> {
    let files = sample.counted().map(|place| &sample.files[place]);
    let units = files.clone().flat_map(|file| file.spans.iter().map(|&span| (&*file.path, span)));
    Ranking::by_size(files.map(|file| (&*file.path, file.lines)), units)
}

/// A sample's risks, as a scan would give them.
struct Risks<'v, 'c> {
    viewed: &'v Viewed<'c>,
    combiner: &'v Combiner,
    /// For each counted file: its place, its own risk, and those of its units.
    files: Vec<(usize, f32, Vec<f32>)>,
}

impl<'v, 'c> Risks<'v, 'c> {
    fn of(viewed: &'v Viewed<'c>, combiner: &'v Combiner, without: &[Feature]) -> Self {
        let lift = Lift::of(|level, risk| combiner.score(level, risk));
        let lifts = !without.contains(&Feature::SureFlowsAreHigh);
        let of_file = |place: usize| {
            let mut risk = combiner.file_risk(&viewed.signals(place));
            let mut units = viewed.unit_risks(place, combiner);
            let exposure = &viewed.contexts[place].exposure;
            if lifts {
                let file = &viewed.sample.files[place];
                risk = lift.risk(Level::File, risk, exposure, (Span::ALL, Bytes::ALL));
                for (risk, (&span, &bytes)) in
                    units.iter_mut().zip(file.spans.iter().zip(&file.bytes))
                {
                    *risk = lift.risk(Level::Function, *risk, exposure, (span, bytes));
                }
            }
            (place, risk, units)
        };
        Risks { viewed, combiner, files: viewed.sample.counted().map(of_file).collect() }
    }

    fn ranking(&self) -> Ranking<'c> {
        let sample = self.viewed.sample;
        let files = |order: Order| {
            best_first(self.files.iter().map(|&(place, risk, _)| {
                let file = &sample.files[place];
                (&*file.path, order.file_key(risk, file.lines))
            }))
        };
        let units = self.files.iter().flat_map(|(place, _, risks)| {
            let file = &sample.files[*place];
            let units = file.spans.iter().zip(risks).zip(&self.viewed.word_scores[*place].units);
            units.map(|((&span, &risk), unit)| {
                let key = Order::Effort.unit_key(risk, span.lines(), unit.is_function > 0.0);
                ((&*file.path, span), key)
            })
        });
        Ranking {
            by_risk: files(Order::Risk),
            by_effort: files(Order::Effort),
            functions: best_first(units),
        }
    }
}

impl Rankings {
    fn add(&mut self, sample: &Sample, [size, code_only, with_history]: [Measures; 3]) {
        self.size.add(sample, size);
        self.code_only.add(sample, code_only);
        self.with_history.add(sample, with_history);
    }
}

impl Validation {
    fn count_tiers(&mut self, risks: &Risks) {
        let sample = risks.viewed.sample;
        let tier = |level, risk| Tier::of(risks.combiner.score(level, risk)) as usize;
        for &(place, risk, ref units) in &risks.files {
            let file = &sample.files[place];
            self.file_tiers[tier(Level::File, risk)].add(file.lines, sample.is_fixed(place));

            // Given labels may start a function elsewhere, as at its annotations; the ends agree.
            let fixed = sample.truth.fixed_functions.iter().filter(|it| it.path == file.path);
            let fixed_ends: Vec<_> = fixed.map(|function| function.span.end).collect();
            for (&risk, span) in units.iter().zip(&file.spans) {
                let is_fixed = fixed_ends.contains(&span.end);
                self.function_tiers[tier(Level::Function, risk)].add(span.lines(), is_fixed);
            }
        }
    }
}

impl TierShare {
    fn add(&mut self, lines: u32, is_fixed: bool) {
        self.units += 1;
        self.lines += u64::from(lines);
        self.fixed += u64::from(is_fixed);
    }
}
