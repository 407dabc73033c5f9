//! Measures models on the folds that they did not see, beside what needs no model.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::feature::Feature;
use super::folds::{FOLDS, Folds};
use super::guesser::Basis;
use super::judges::Viewed;
use super::sample::Sample;
use super::{Trainer, each_fold, guesser};
use crate::learn::advisories::Advisory;
use crate::metrics::Level;
use crate::model::Tier;
use crate::model::ranker::{Family, Guesser, Judge};
use crate::rank::Order;

pub(crate) const MEASURES: [&str; 4] = ["files@10", "inspect@80", "lines@20", "reach@10"];
const RESAMPLES: usize = 2000;

/// In the order of [`MEASURES`], as percentages. One is absent where there are too few fixes.
type Measured = [Option<f64>; 4];

/// A mean over projects, with the 95% interval from resampling the projects.
#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

pub(crate) type Estimates = [Option<Estimate>; 4];

/// Each project's measures for one way of ranking, by its language and name.
#[derive(Default)]
pub(crate) struct ByProject(BTreeMap<(&'static str, usize), Vec<Measured>>);

pub(crate) struct Validation {
    pub(crate) size: ByProject,
    pub(crate) code_only: ByProject,
    pub(crate) with_history: ByProject,
    /// For files and for functions, with history; then for each tier.
    pub(crate) tiers: [[TierShare; 3]; 2],
}

/// What a tier holds, as counts.
#[derive(Clone, Copy, Default)]
pub(crate) struct TierShare {
    pub(crate) units: u64,
    pub(crate) lines: u64,
    pub(crate) fixed: u64,
}

/// How many advisories were guessed right.
pub(crate) struct Guesses {
    pub(crate) advisories: f64,
    /// Percentages: by the language alone, by the code, and with history too.
    pub(crate) right: [f64; 3],
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

fn estimate(values: &[f64]) -> Option<Estimate> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut resample =
        || mean(values.iter().map(|_| values[random.u32(..values.len() as u32) as usize]));
    let mut means: Vec<_> = (0..RESAMPLES).map(|_| resample()).collect::<Option<_>>()?;
    means.sort_by(f64::total_cmp);
    let tail = RESAMPLES / 40;
    Some(Estimate {
        mean: mean(values.iter().copied())?,
        low: means[tail],
        high: means[RESAMPLES - 1 - tail],
    })
}

impl ByProject {
    pub(crate) fn languages(&self) -> Vec<&'static str> {
        let mut languages: Vec<_> = self.0.keys().map(|&(language, _)| language).collect();
        languages.dedup();
        languages
    }

    fn values(&self, languages: &[&str], measure: usize) -> Vec<f64> {
        let projects = self.0.iter().filter(|((language, _), _)| languages.contains(language));
        projects
            .filter_map(|(_, snapshots)| mean(snapshots.iter().filter_map(|it| it[measure])))
            .collect()
    }

    pub(crate) fn count(&self, languages: &[&str]) -> usize {
        self.values(languages, 0).len()
    }

    pub(crate) fn estimates(&self, languages: &[&str]) -> Estimates {
        std::array::from_fn(|measure| estimate(&self.values(languages, measure)))
    }

    /// This ranking's measures less another's, paired by project.
    pub(crate) fn gain_over(&self, other: &ByProject) -> Estimates {
        let languages = self.languages();
        std::array::from_fn(|measure| {
            let pairs =
                self.values(&languages, measure).into_iter().zip(other.values(&languages, measure));
            estimate(&pairs.map(|(own, other)| own - other).collect::<Vec<_>>())
        })
    }

    fn add(&mut self, sample: &Sample, measured: Measured) {
        let mut fixed: BTreeMap<_, u32> = BTreeMap::new();
        sample
            .counted()
            .for_each(|place| *fixed.entry(sample.files[place].language).or_default() += 1);
        let language =
            fixed.into_iter().max_by_key(|&(_, files)| files).map_or("", |(language, _)| language);
        self.0.entry((language, sample.project)).or_default().push(measured);
    }
}

/// `file_key` and `unit_keys` give the sort keys of a file and of its units; higher comes first.
fn measure(
    sample: &Sample,
    file_key: impl Fn(usize, Order) -> f32,
    unit_keys: impl Fn(usize) -> Vec<f32>,
) -> Measured {
    fn in_order<T>(mut keyed: Vec<(f32, T)>) -> impl Iterator<Item = T> {
        keyed.sort_by(|a, b| b.0.total_cmp(&a.0));
        keyed.into_iter().map(|(_, item)| item)
    }
    let path = |place: usize| sample.files[place].path.as_str();
    let files = |order| {
        in_order(sample.counted().map(|place| (file_key(place, order), path(place))).collect())
    };
    let units_of = |place| {
        unit_keys(place)
            .into_iter()
            .zip(sample.files[place].spans.iter().map(move |&span| (path(place), span)))
    };
    let (early, needed) = sample.truth.by_files(files(Order::Risk)).unzip();
    let reach = sample.truth.by_functions(in_order(sample.counted().flat_map(units_of).collect()));
    [early, needed, sample.truth.by_lines(files(Order::Effort)), reach]
        .map(|share| Some(share? * 100.0))
}

/// The largest first; but for the share of lines, the smallest files first, which does better.
fn by_size(sample: &Sample) -> Measured {
    let lines = |place: usize, order| {
        sample.files[place].lines as f32 * if order == Order::Risk { 1.0 } else { -1.0 }
    };
    measure(sample, lines, |place| {
        sample.files[place].spans.iter().map(|span| span.lines() as f32).collect()
    })
}

fn by_judge(viewed: &Viewed, judge: &Judge) -> Measured {
    let files = &viewed.sample.files;
    let file_key = |place: usize, order: Order| {
        order.file_key(judge.file.dot(&viewed.signals(place)), files[place].lines)
    };
    let unit_keys = |place: usize| {
        let units = viewed
            .unit_risks(place, judge)
            .into_iter()
            .zip(&files[place].spans)
            .zip(&viewed.readings[place].units);
        units
            .map(|((risk, span), unit)| {
                Order::Effort.unit_key(risk, span.lines(), unit.is_function > 0.0)
            })
            .collect()
    };
    measure(viewed.sample, file_key, unit_keys)
}

fn count_tiers(tiers: &mut [[TierShare; 3]; 2], viewed: &Viewed, judge: &Judge) {
    let mut count = |kind: usize, score: f64, lines: u32, is_fixed: bool| {
        let share = &mut tiers[kind][Tier::of(score) as usize];
        *share = TierShare {
            units: share.units + 1,
            lines: share.lines + u64::from(lines),
            fixed: share.fixed + u64::from(is_fixed),
        };
    };
    let sample = viewed.sample;
    for place in sample.counted() {
        let file = &sample.files[place];
        count(
            0,
            judge.score(Level::File, judge.file.dot(&viewed.signals(place))),
            file.lines,
            sample.is_fixed(place),
        );
        let fixed =
            sample.truth.fixed_functions.iter().filter(|function| function.path == file.path);
        let fixed_ends: Vec<_> = fixed.map(|function| function.span.end).collect();
        for (risk, span) in viewed.unit_risks(place, judge).into_iter().zip(&file.spans) {
            count(
                1,
                judge.score(Level::Function, risk),
                span.lines(),
                fixed_ends.contains(&span.end),
            );
        }
    }
}

impl Trainer<'_> {
    /// The given snapshots of a fold, or all of its snapshots if the data set has no given ones.
    fn held_out(&self, fold: u8) -> impl Iterator<Item = &Sample> {
        let has_given = self.corpus.samples.iter().any(|sample| sample.is_given);
        self.corpus
            .samples
            .iter()
            .filter(move |sample| sample.fold == fold && (sample.is_given || !has_given))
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
        let shelf = self.shelf(&each_fold(), without)?;
        let [size, code_only, with_history] = Default::default();
        let mut validation =
            Validation { size, code_only, with_history, tiers: Default::default() };
        for fold in 0..FOLDS {
            let unseen = Folds::default().and(fold);
            let judges = self.judges(unseen, &shelf, without)?;
            let measure_all = |sample| {
                let viewed = Viewed::new(sample, &shelf[&unseen], &judges.usual);
                (
                    [
                        by_size(sample),
                        by_judge(&viewed, &judges.code_only),
                        by_judge(&viewed, &judges.with_history),
                    ],
                    viewed,
                )
            };
            let measured: Vec<_> =
                self.held_out(fold).collect::<Vec<_>>().into_par_iter().map(measure_all).collect();
            for ([size, code_only, with_history], viewed) in measured {
                validation.size.add(viewed.sample, size);
                validation.code_only.add(viewed.sample, code_only);
                validation.with_history.add(viewed.sample, with_history);
                count_tiers(&mut validation.tiers, &viewed, &judges.with_history);
            }
        }
        Ok(validation)
    }

    /// How often the family of weakness is among three guesses.
    pub(crate) fn validate_weaknesses(&self) -> Result<Option<Guesses>> {
        self.validate_guesses(
            &self.families,
            &|advisory| guesser::family_of(&self.families, advisory),
            3,
        )
    }

    /// How often the one guess at the severity is right.
    pub(crate) fn validate_severity(&self) -> Result<Option<Guesses>> {
        let levels = ["low", "medium", "high", "critical"];
        let classes = levels.map(|name| Family { name: name.into(), cwes: Vec::new() });
        self.validate_guesses(
            &classes,
            &|advisory| levels.iter().position(|&level| level == advisory.severity),
            1,
        )
    }

    fn validate_guesses(
        &self,
        classes: &[Family],
        class_of: &(impl Fn(&Advisory) -> Option<usize> + Sync),
        guesses: usize,
    ) -> Result<Option<Guesses>> {
        let corpus = &self.corpus;
        let of_fold = |fold: u8| {
            let unseen = Folds::default().and(fold);
            let seen = guesser::cases(corpus, corpus.samples_without(unseen), class_of, false);
            let tests = guesser::cases(corpus, self.held_out(fold), class_of, true);
            let by_language = guesser::fit(corpus, unseen, classes, &seen, &[Basis::Language])?;
            let trained =
                guesser::fit(corpus, unseen, classes, &seen, &[Basis::Code, Basis::History])?;
            let weight = |case: &guesser::Case| f64::from(case.weight);
            let right = |guesser: &Guesser, basis| {
                let is_right = |case: &&guesser::Case| {
                    let guessed = guesser.guess(case.row(), &case.clues(basis));
                    guessed.iter().take(guesses).any(|&guess| *guess == classes[case.class])
                };
                tests.iter().filter(is_right).map(weight).sum()
            };
            let all = tests.iter().map(weight).sum();
            Ok([
                all,
                right(&by_language, Basis::Language),
                right(&trained, Basis::Code),
                right(&trained, Basis::History),
            ])
        };
        let folds: Vec<[f64; 4]> =
            (0..FOLDS).into_par_iter().map(of_fold).collect::<Result<_>>()?;
        let total = |column: usize| folds.iter().map(|fold| fold[column]).sum::<f64>();
        let right = [1, 2, 3].map(|column| 100.0 * total(column) / total(0));
        Ok((total(0) > 0.0).then(|| Guesses { advisories: total(0), right }))
    }
}
