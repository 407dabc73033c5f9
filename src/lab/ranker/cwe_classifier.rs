//! Fits a classifier of what a fix would be for: its family of weakness, or its severity.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::corpus::Corpus;
use super::sample::{Sample, SampleFile};
use crate::lab::advisories::Advisory;
use crate::lab::folds::Folds;
use crate::lab::minimise::minimise;
use crate::scoring::features::{
    FeatureVector, Past, {self},
};
use crate::scoring::model::Family;
use crate::scoring::model::ranker::CweClassifier;

const WORD_PENALTY: f32 = 2.0;
const FEATURE_PENALTY: f32 = 0.5;
/// A word has weights only if the fixed files of this many projects have it.
const MIN_PROJECTS: usize = 8;

/// A fixed file or function. An advisory's files weigh 1 in all, and so do its functions.
pub(super) struct Case<'c> {
    file: usize,
    /// A place among the file's ranked units.
    pub(super) unit: Option<usize>,
    sample: &'c Sample,
    pub(super) class: usize,
    pub(super) weight: f32,
}

/// What a prediction may go by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    /// The prior, which is the baseline.
    Language,
    Code,
    History,
}

impl Basis {
    pub(super) const ALL: [Basis; 3] = [Basis::Language, Basis::Code, Basis::History];
}

impl Case<'_> {
    pub(super) fn language(&self) -> &'static str {
        self.sample.files[self.file].language
    }

    /// A function goes by its own code alone.
    pub(super) fn row(&self) -> FeatureVector<'_> {
        let encoded = &self.sample.files[self.file].encoded;
        self.unit.map_or(encoded.file(), |unit| FeatureVector { path: &[], ..encoded.unit(unit) })
    }

    pub(super) fn words(&self, basis: Basis) -> Option<FeatureVector<'_>> {
        (basis != Basis::Language).then(|| self.row())
    }

    pub(super) fn features(&self, basis: Basis) -> Vec<(String, f32)> {
        if basis == Basis::Language {
            return features::prior_features(self.language());
        }
        let past = Past {
            file: &self.sample.histories[self.file].subjects,
            project: &self.sample.subjects,
        };
        let has_past = basis == Basis::History && self.unit.is_none();
        features::cwe_features(self.language(), self.row(), has_past.then_some(past))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fixes {
    /// Only those that a snapshot's ranking is measured on.
    Measured,
    /// Also the others within some years of it, before or after.
    Near,
}

pub(super) fn cases<'c>(
    corpus: &'c Corpus,
    samples: impl Iterator<Item = &'c Sample>,
    class_of: &impl Fn(&Advisory) -> Option<usize>,
    fixes: Fixes,
) -> Vec<Case<'c>> {
    // By project, advisory, and whether they are functions.
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for sample in samples {
        let advisories = &corpus.projects[sample.project].advisories;
        for (advisory, file, unit) in fixed_code(sample, advisories, fixes) {
            let key = (sample.project, advisory, unit.is_some());
            groups.entry(key).or_default().push((sample, file, unit));
        }
    }
    let mut cases = Vec::new();
    for ((project, advisory, _), fixed) in groups {
        let Some(class) = class_of(&corpus.projects[project].advisories[advisory]) else {
            continue;
        };
        let weight = 1.0 / fixed.len() as f32;
        let case = |(sample, file, unit)| Case { file, unit, sample, class, weight };
        cases.extend(fixed.into_iter().map(case));
    }
    cases
}

/// The place of an advisory, with that of a file and perhaps of a unit that its fixes changed.
fn fixed_code(
    sample: &Sample,
    advisories: &[Advisory],
    fixes: Fixes,
) -> BTreeSet<(usize, usize, Option<usize>)> {
    let mut fixed = BTreeSet::new();
    let mut add = |ids: &[String], file, unit| {
        let named = ids.iter().filter_map(|id| advisories.iter().position(|it| it.id == *id));
        fixed.extend(named.map(|advisory| (advisory, file, unit)));
    };
    for file in sample.counted() {
        let SampleFile { path, spans, .. } = &sample.files[file];
        add(&sample.truth.files[path].advisories, file, None);
        for function in sample.truth.fixed_functions.iter().filter(|it| it.path == *path) {
            if let Some(unit) = spans.iter().position(|span| span.end == function.span.end) {
                add(&function.advisories, file, Some(unit));
            }
        }
    }
    for fix in sample.fixes.iter().filter(|_| fixes == Fixes::Near) {
        let Some(advisory) = fix.advisory else { continue };
        for changed in &fix.files {
            let units = changed.units.iter().map(|&unit| Some(unit as usize)).chain([None]);
            fixed.extend(units.map(|unit| (advisory as usize, changed.file as usize, unit)));
        }
    }
    fixed
}

/// Each case is learnt once on each basis, so that one classifier serves them all.
pub(super) fn fit(
    corpus: &Corpus,
    unseen: Folds,
    families: &[Family],
    cases: &[Case],
    bases: &[Basis],
) -> Result<CweClassifier> {
    if cases.is_empty() {
        return Ok(CweClassifier::default());
    }
    let mut users = vec![BTreeSet::new(); corpus.words.len()];
    let mut totals = vec![0.0_f32; corpus.projects.len()];
    for case in cases {
        let row = case.row();
        row.words
            .iter()
            .chain(row.path)
            .for_each(|&(id, _)| _ = users[id as usize].insert(case.sample.project));
        totals[case.sample.project] += if case.unit.is_none() { case.weight } else { 0.0 };
    }
    let is_used = |(id, is_known): &(u32, bool)| {
        bases != [Basis::Language] && *is_known && users[*id as usize].len() >= MIN_PROJECTS
    };
    let versions = || cases.iter().flat_map(|case| bases.iter().map(move |&basis| (case, basis)));
    let features: BTreeSet<_> =
        versions().flat_map(|(case, basis)| case.features(basis)).map(|(name, _)| name).collect();
    let cwe_classifier = CweClassifier {
        families: families.to_vec(),
        features: features.into_iter().collect(),
        words: (0..).zip(corpus.known_words(unseen)).filter(is_used).map(|(id, _)| id).collect(),
        weights: Vec::new(),
    };

    let classes = families.len();
    // A project with hundreds of advisories of one kind must not drown the others.
    let weight = |case: &Case| case.weight * (10.0 / totals[case.sample.project]).sqrt().min(1.0);
    let example = |(case, basis): (&Case, Basis)| {
        (
            cwe_classifier.inputs(case.words(basis), &case.features(basis)),
            case.class,
            weight(case) / bases.len() as f32,
        )
    };
    let examples: Vec<_> = versions().map(example).collect();
    let mut curvatures = vec![0.0; cwe_classifier.input_count() * classes];
    for (inputs, _, weight) in &examples {
        for &(place, value) in inputs {
            let run = &mut curvatures[place as usize * classes..][..classes];
            run.iter_mut()
                .for_each(|curvature| *curvature += weight * value * value / classes as f32);
        }
    }
    let mut penalties = vec![FEATURE_PENALTY; curvatures.len()];
    penalties[..cwe_classifier.words.len() * classes].fill(WORD_PENALTY);
    let weights = minimise(&penalties, &curvatures, |weights, gradient| {
        let mut loss = 0.0;
        for (inputs, class, weight) in &examples {
            let mut misses = CweClassifier::chances(weights, classes, inputs);
            loss -= f64::from(*weight) * libm::log(misses[*class].max(f64::MIN_POSITIVE));
            misses[*class] -= 1.0;
            for &(place, value) in inputs {
                let run = &mut gradient[place as usize * classes..][..classes];
                run.iter_mut()
                    .zip(&misses)
                    .for_each(|(slope, &miss)| *slope += weight * value * miss as f32);
            }
        }
        loss
    })?;
    Ok(CweClassifier { weights, ..cwe_classifier })
}
