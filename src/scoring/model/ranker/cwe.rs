//! Predicts which families of weakness a fix in a file or a function would be for.

use serde::{Deserialize, Serialize};

use crate::scoring::features::{FeatureVector, is_of_project, prior_features};
use crate::scoring::model::Family;
use crate::scoring::model::table::classifier::softmax;

pub(super) const MAX_GUESSES: usize = 3;
/// A guess has at least this chance, and this many times the odds that its language alone gives it.
const MIN_CHANCE: f64 = 0.15;
const MIN_ODDS_RATIO: f64 = 2.0;

/// A multinomial logistic model. Without families it predicts nothing.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct CweClassifier {
    pub(crate) families: Vec<Family>,
    /// The names of the other features that have weights, in order.
    pub(crate) features: Vec<String>,
    /// The vocabulary ids that have weights, in order.
    pub(crate) words: Vec<u32>,
    /// A run with one weight for each family: for each word, then each other feature.
    pub(crate) weights: Vec<f32>,
}

impl CweClassifier {
    pub(crate) fn input_count(&self) -> usize {
        self.words.len() + self.features.len()
    }

    /// The inputs that are not zero, by the place of their run of weights.
    pub(crate) fn inputs(
        &self,
        row: Option<FeatureVector>,
        features: &[(String, f32)],
    ) -> Vec<(u32, f32)> {
        let word = |&(id, value): &(u32, f32)| Some((self.words.binary_search(&id).ok()?, value));
        let feature = |(name, value): &(String, f32)| {
            Some((self.words.len() + self.features.binary_search(name).ok()?, *value))
        };
        let words = row.iter().flat_map(|row| row.words.iter().chain(row.path)).filter_map(word);
        words
            .chain(features.iter().filter_map(feature))
            .map(|(place, value)| (place as u32, value))
            .collect()
    }

    pub(crate) fn chances(weights: &[f32], families: usize, inputs: &[(u32, f32)]) -> Vec<f64> {
        let mut logits = vec![0.0; families];
        for &(place, value) in inputs {
            let run = &weights[place as usize * families..][..families];
            logits.iter_mut().zip(run).for_each(|(logit, weight)| *logit += weight * value);
        }
        softmax(logits.into_iter().map(f64::from).collect())
    }

    fn chances_of(&self, row: Option<FeatureVector>, features: &[(String, f32)]) -> Vec<f64> {
        CweClassifier::chances(&self.weights, self.families.len(), &self.inputs(row, features))
    }

    /// Every family's place, the likeliest first.
    pub(crate) fn predict(
        &self,
        row: Option<FeatureVector>,
        features: &[(String, f32)],
    ) -> Vec<usize> {
        likeliest_first(&self.chances_of(row, features))
    }

    /// The places of the families that are clearly likelier here than in any code of the language,
    /// the likeliest first. Often there is none.
    pub(crate) fn guess(
        &self,
        language: &str,
        row: FeatureVector,
        features: &[(String, f32)],
    ) -> Vec<usize> {
        let prior = self.chances_of(None, &prior_features(language));
        // A project's past must not give all its files the same guess.
        let own: Vec<_> = features.iter().filter(|it| !is_of_project(&it.0)).cloned().collect();
        let [all, own] = [features, &own].map(|features| self.chances_of(Some(row), features));
        let beats_prior = |chance: f64, prior: f64| {
            chance * (1.0 - prior) >= MIN_ODDS_RATIO * prior * (1.0 - chance)
        };
        let mut places = likeliest_first(&all);
        places.retain(|&it| all[it] >= MIN_CHANCE && beats_prior(all[it].min(own[it]), prior[it]));
        places.truncate(MAX_GUESSES);
        places
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.weights.len() == self.input_count() * self.families.len()
            && self.families.iter().all(|family| !family.cwes.is_empty())
    }
}

fn likeliest_first(chances: &[f64]) -> Vec<usize> {
    let mut places: Vec<_> = (0..chances.len()).collect();
    places.sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
    places
}

#[test]
fn only_what_beats_the_prior_is_guessed() {
    let family = |cwe| Family { name: String::new(), cwes: vec![cwe] };
    // The language favours the first family. A word, and the project's past, favour the second.
    let classifier = CweClassifier {
        families: vec![family(79), family(89)],
        features: vec!["language_php".into(), "project_sql".into()],
        words: vec![7],
        weights: vec![0.0, 2.0, 1.0, 0.0, 0.0, 2.0],
    };
    let guess = |words: &[(u32, f32)], project: f32| {
        let features = [("language_php".into(), 1.0), ("project_sql".into(), project)];
        let row = FeatureVector { code: &[0.0; _], words, path: &[] };
        classifier.guess("php", row, &features)
    };
    assert_eq!([guess(&[], 0.0), guess(&[], 1.0), guess(&[(7, 0.1)], 0.0)], [[0; 0]; 3]);
    assert_eq!(guess(&[(7, 1.0)], 0.0), [1]);
}

#[test]
fn the_classifier_of_the_first_format_is_read_whole() {
    use crate::scoring::model::{Kind, Model};
    let model = Model::decode(include_bytes!("../../../../tests/cli/frozen/models/ranking.model"));
    let Kind::Ranker(ranker) = model.unwrap().kind else { panic!("it is a ranking model") };
    let classifier = &ranker.cwe_classifier;
    let places = classifier.predict(None, &prior_features("php"));
    let names: Vec<_> = places.iter().map(|&place| &classifier.families[place].name).collect();
    assert_eq!(names, ["scalding", "spills"]);
}
