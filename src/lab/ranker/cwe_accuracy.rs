//! Measures the predictions of weakness and severity on the folds that they did not see.

use anyhow::Result;
use rayon::prelude::*;

use super::cwe_classifier::{
    Basis, Case, Fixes, {self},
};
use super::{Trainer, families};
use crate::lab::advisories::{Advisory, SEVERITIES};
use crate::lab::folds::{FOLDS, Folds};
use crate::scoring::model::Family;
use crate::scoring::model::ranker::CweClassifier;

/// How many advisories there were, and how many of them were predicted right on each basis. An
/// advisory counts by the share of its files that were.
pub(crate) struct Accuracy {
    pub(crate) advisories: f64,
    pub(crate) by_language: f64,
    pub(crate) by_code: f64,
    pub(crate) with_history: f64,
}

/// The guesses that results show, for fixed code. An advisory counts by the share of its code.
#[derive(Clone, Copy, Default)]
pub(crate) struct Guesses {
    pub(crate) advisories: f64,
    /// Those that got a guess, and the families that were named for them.
    pub(crate) given: f64,
    pub(crate) named: f64,
    /// Those whose family was named, and those where it is among as many of the prior's likeliest.
    pub(crate) right: f64,
    pub(crate) right_by_language: f64,
}

/// Classifiers, and the cases of the fold that they did not see.
struct Trial<'c> {
    trained: CweClassifier,
    prior: CweClassifier,
    tests: Vec<Case<'c>>,
}

impl Trainer<'_> {
    /// How often the family of weakness is among three predictions. Then the guesses that are
    /// shown: for files by their code, for files with history, and for functions.
    pub(crate) fn validate_weaknesses(&self) -> Result<(Accuracy, [Guesses; 3])> {
        let family_of = |advisory: &_| families::family_of(&self.families, advisory);
        let trials = self.trials(&self.families, &family_of)?;
        let shown = [(false, Basis::Code), (false, Basis::History), (true, Basis::Code)];
        let shown = shown.map(|(of_functions, basis)| guesses(&trials, of_functions, basis));
        Ok((accuracy(&trials, 3), shown))
    }

    /// How often the one prediction of the severity is right.
    pub(crate) fn validate_severity(&self) -> Result<Accuracy> {
        let classes = SEVERITIES.map(|name| Family { name: name.into(), cwes: Vec::new() });
        let class_of =
            |advisory: &Advisory| SEVERITIES.iter().position(|&name| name == advisory.severity);
        Ok(accuracy(&self.trials(&classes, &class_of)?, 1))
    }

    fn trials(
        &self,
        classes: &[Family],
        class_of: &(impl Fn(&Advisory) -> Option<usize> + Sync),
    ) -> Result<Vec<Trial<'_>>> {
        let corpus = &self.corpus;
        let of_fold = |fold: u8| {
            let unseen = Folds::default().and(fold);
            let seen = corpus.samples_without(unseen);
            let seen = cwe_classifier::cases(corpus, seen, class_of, Fixes::Near);
            let fit = |bases: &[Basis]| cwe_classifier::fit(corpus, unseen, classes, &seen, bases);
            let tests =
                cwe_classifier::cases(corpus, self.held_out(fold), class_of, Fixes::Measured);
            Ok(Trial { trained: fit(&Basis::ALL)?, prior: fit(&[Basis::Language])?, tests })
        };
        (0..FOLDS).into_par_iter().map(of_fold).collect()
    }
}

impl Trial<'_> {
    /// The case's weight if its class is among the first predictions, or else nothing.
    fn credit(&self, case: &Case, basis: Basis, tries: usize) -> f64 {
        let classifier = if basis == Basis::Language { &self.prior } else { &self.trained };
        let predicted = classifier.predict(case.words(basis), &case.features(basis));
        let is_right = predicted.iter().take(tries).any(|&class| class == case.class);
        if is_right { case.weight.into() } else { 0.0 }
    }
}

fn tests<'t>(
    trials: &'t [Trial],
    of_functions: bool,
) -> impl Iterator<Item = (&'t Trial<'t>, &'t Case<'t>)> {
    let all = trials.iter().flat_map(|trial| trial.tests.iter().map(move |case| (trial, case)));
    all.filter(move |(_, case)| case.unit.is_some() == of_functions)
}

fn accuracy(trials: &[Trial], tries: usize) -> Accuracy {
    let right = |basis| tests(trials, false).map(|(it, case)| it.credit(case, basis, tries)).sum();
    Accuracy {
        advisories: tests(trials, false).map(|(_, case)| f64::from(case.weight)).sum(),
        by_language: right(Basis::Language),
        by_code: right(Basis::Code),
        with_history: right(Basis::History),
    }
}

fn guesses(trials: &[Trial], of_functions: bool, basis: Basis) -> Guesses {
    let mut total = Guesses::default();
    for (trial, case) in tests(trials, of_functions) {
        let named = trial.trained.guess(case.language(), case.row(), &case.features(basis));
        let weight = f64::from(case.weight);
        total.advisories += weight;
        total.given += if named.is_empty() { 0.0 } else { weight };
        total.named += weight * named.len() as f64;
        total.right += if named.contains(&case.class) { weight } else { 0.0 };
        total.right_by_language += trial.credit(case, Basis::Language, named.len());
    }
    total
}
