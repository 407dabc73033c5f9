//! What is usual in a project, for each of its languages. A small project has too few files to
//! say, so its averages lean on the training set's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::group::Group;
use super::signals::{Signals, catalogue};
use crate::code::lang::languages;

/// The training set's averages weigh as much as this many of the project's files.
const PRIOR_FILES: f32 = 20.0;
/// A young project has little history in every file, which says nothing of any of them.
const PRIOR_FILES_FOR_HISTORY: f32 = 1.0;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Averages(BTreeMap<String, Average>);

#[derive(Clone, Default, Deserialize, Serialize)]
struct Average {
    files: u32,
    signals: Signals,
}

impl Average {
    fn add(&mut self, signals: &Signals) {
        self.files += 1;
        self.signals.0.iter_mut().zip(&signals.0).for_each(|(sum, value)| *sum += value);
    }

    /// Turns sums into means.
    fn finish(&mut self, prior: Option<&Average>) {
        for (place, (_, group)) in catalogue().iter().enumerate() {
            let weight = if group.needs_history() { PRIOR_FILES_FOR_HISTORY } else { PRIOR_FILES };
            let (weight, usual) =
                prior.map_or((0.0, 0.0), |prior| (weight, prior.signals.0[place]));
            let sum = &mut self.signals.0[place];
            *sum = (*sum + weight * usual) / (self.files as f32 + weight);
        }
    }
}

impl Averages {
    /// Each file comes with its language's family.
    pub(crate) fn of<'f>(
        files: impl Iterator<Item = (&'f str, Signals)>,
        prior: &Averages,
    ) -> Averages {
        let known = prior.0.keys().map(|language| (language.as_str(), Average::default()));
        let mut sums: BTreeMap<_, _> = known.collect();
        files.for_each(|(family, signals)| sums.entry(family).or_default().add(&signals));
        Averages::from_sums(sums, prior)
    }

    /// The mean of projects' averages, each taken only in the language that it is mostly in.
    pub(crate) fn across<'a>(projects: impl Iterator<Item = &'a Averages>) -> Averages {
        let mut sums: BTreeMap<&str, Average> = BTreeMap::new();
        for (language, average) in
            projects.filter_map(|it| it.0.iter().max_by_key(|(_, it)| it.files))
        {
            sums.entry(language).or_default().add(&average.signals);
        }
        Averages::from_sums(sums, &Averages::default())
    }

    fn from_sums(mut sums: BTreeMap<&str, Average>, prior: &Averages) -> Averages {
        sums.iter_mut().for_each(|(&language, sum)| sum.finish(prior.0.get(language)));
        Averages(sums.into_iter().map(|(language, mean)| (language.to_owned(), mean)).collect())
    }

    pub(crate) fn signals(&self) -> impl Iterator<Item = &Signals> {
        self.0.values().map(|average| &average.signals)
    }

    /// Makes a file's signals relative to the average of its language, and adds how that language
    /// stands in the project: fixes mostly miss the scripts that come with a server's code.
    pub(crate) fn centre(&self, family: &str, signals: &mut Signals) {
        let own = self.0.get(family);
        if let Some(own) = own {
            signals.0.iter_mut().zip(&own.signals.0).for_each(|(value, mean)| *value -= mean);
        }
        let most = self.0.values().map(|average| average.files).max().unwrap_or(0) as f32;
        let aside = (most - own.map_or(0, |own| own.files) as f32) / (most + PRIOR_FILES);
        let is_script = languages::ALL.iter().any(|it| it.family == family && it.runs_in_browsers);
        signals.set_group(Group::Language, [aside, if is_script { aside } else { 0.0 }]);
    }
}
