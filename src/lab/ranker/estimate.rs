//! Means over projects, with intervals from resampling the projects.

use std::collections::BTreeMap;

use super::sample::Sample;
use crate::lab::measures::Measures;

const RESAMPLES: usize = 2000;

/// A mean and its 95% interval, in percentage points.
#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

/// One for each of [`Measures`].
pub(crate) type Estimates = [Option<Estimate>; 4];

/// The measures of each snapshot for one way of ranking, by its main language and its project.
#[derive(Default)]
pub(crate) struct ByProject(BTreeMap<(&'static str, usize), Vec<Measures>>);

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

    /// Each project's mean over its snapshots, as a percentage.
    fn values(&self, languages: &[&str], measure: usize) -> Vec<f64> {
        let projects = self.0.iter().filter(|((language, _), _)| languages.contains(language));
        projects
            .filter_map(|(_, snapshots)| {
                mean(snapshots.iter().filter_map(|it| Some(it[measure]? * 100.0)))
            })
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

    pub(super) fn add(&mut self, sample: &Sample, measures: Measures) {
        let mut files: BTreeMap<_, u32> = BTreeMap::new();
        for place in sample.counted() {
            *files.entry(sample.files[place].language).or_default() += 1;
        }
        let commonest = files.into_iter().max_by_key(|&(_, count)| count);
        let language = commonest.map_or("", |(language, _)| language);
        self.0.entry((language, sample.project)).or_default().push(measures);
    }
}
