//! Measures the guesses at weakness and severity on the folds that they did not see.

use anyhow::Result;
use rayon::prelude::*;

use super::folds::{FOLDS, Folds};
use super::guesser::{self, Basis, Case, Fixes};
use super::{Trainer, families};
use crate::learn::advisories::{Advisory, SEVERITIES};
use crate::model::ranker::{Family, Guesser};

/// How many advisories there were, and how many of them were guessed right on each basis. An
/// advisory counts by the share of its files that were.
pub(crate) struct Guesses {
    pub(crate) advisories: f64,
    pub(crate) by_language: f64,
    pub(crate) by_code: f64,
    pub(crate) with_history: f64,
}

impl Trainer<'_> {
    /// How often the family of weakness is among three guesses.
    pub(crate) fn validate_weaknesses(&self) -> Result<Guesses> {
        let family_of = |advisory: &_| families::family_of(&self.families, advisory);
        self.validate_guesses(&self.families, &family_of, 3)
    }

    /// How often the one guess at the severity is right.
    pub(crate) fn validate_severity(&self) -> Result<Guesses> {
        let classes = SEVERITIES.map(|name| Family { name: name.into(), cwes: Vec::new() });
        let class_of =
            |advisory: &Advisory| SEVERITIES.iter().position(|&name| name == advisory.severity);
        self.validate_guesses(&classes, &class_of, 1)
    }

    fn validate_guesses(
        &self,
        classes: &[Family],
        class_of: &(impl Fn(&Advisory) -> Option<usize> + Sync),
        tries: usize,
    ) -> Result<Guesses> {
        let corpus = &self.corpus;
        let of_fold = |fold: u8| {
            let unseen = Folds::default().and(fold);
            let seen =
                guesser::cases(corpus, corpus.samples_without(unseen), class_of, Fixes::Near);
            let tests = guesser::cases(corpus, self.held_out(fold), class_of, Fixes::Measured);
            let fit = |bases: &[Basis]| guesser::fit(corpus, unseen, classes, &seen, bases);
            let weight = |case: &Case| f64::from(case.weight);
            let right = |guesser: &Guesser, basis| {
                let is_right = |case: &&Case| {
                    let guessed = guesser.guess(case.row(), &case.clues(basis));
                    guessed.iter().take(tries).any(|&guess| *guess == classes[case.class])
                };
                tests.iter().filter(is_right).map(weight).sum()
            };
            let trained = fit(&[Basis::Code, Basis::History])?;
            Ok(Guesses {
                advisories: tests.iter().map(weight).sum(),
                by_language: right(&fit(&[Basis::Language])?, Basis::Language),
                by_code: right(&trained, Basis::Code),
                with_history: right(&trained, Basis::History),
            })
        };
        let folds: Vec<_> = (0..FOLDS).into_par_iter().map(of_fold).collect::<Result<_>>()?;
        let total = |count: fn(&Guesses) -> f64| folds.iter().map(count).sum();
        Ok(Guesses {
            advisories: total(|fold| fold.advisories),
            by_language: total(|fold| fold.by_language),
            by_code: total(|fold| fold.by_code),
            with_history: total(|fold| fold.with_history),
        })
    }
}
