use fastrand::Rng;

use super::*;
use crate::scoring::model::table::classifier::{Node, likeliest};

fn sample(rows: &[(Vec<f64>, usize)], classes: usize) -> Sample {
    Sample {
        columns: transposed(rows.iter().map(|(row, _)| row.as_slice()), rows[0].0.len()),
        labels: rows.iter().map(|(_, class)| *class).collect(),
        weights: vec![1.0; rows.len()],
        groups: (0..rows.len()).collect(),
        classes,
    }
}

fn random(count: usize, seed: u64, classes: usize, rule: fn(&[f64]) -> usize) -> Sample {
    let mut rng = Rng::with_seed(seed);
    let rows = (0..count).map(|_| vec![rng.f64(), rng.f64(), 0.0]);
    sample(&rows.map(|row| (row.clone(), rule(&row))).collect::<Vec<_>>(), classes)
}

fn fit(learner: Learner, sample: &Sample, set: &[&str]) -> Classifier {
    let quick =
        ["boosted.trees=40", "forest.trees=15", "mlp.epochs=50", "mlp.width=12", "mlp.rate=0.03"];
    let set: Vec<_> = quick.iter().chain(set).map(ToString::to_string).collect();
    let stack = Stack { bases: vec![Learner::Tree, Learner::Svm], top: Learner::Logistic };
    learner.fit(sample, &Grid::new(&set, false).unwrap().candidates(learner)[0], &stack, 0).unwrap()
}

fn accuracy(classifier: &Classifier, test: &Sample) -> f64 {
    let verdict = |row| likeliest(&classifier.predict(&test.row(row), test.classes));
    (0..test.len()).filter(|&row| verdict(row) == test.labels[row]).count() as f64
        / test.len() as f64
}

#[test]
fn every_learner_finds_three_classes_when_a_fourth_is_absent() {
    let rule = |row: &[f64]| if row[0] < 0.4 { 0 } else { 2 + usize::from(row[1] > 0.5) };
    let (train, test) = (random(300, 1, 4, rule), random(200, 2, 4, rule));
    for &learner in Learner::value_variants() {
        let classifier = fit(learner, &train, &[]);
        assert!(accuracy(&classifier, &test) > 0.87, "{}", learner.name());
        let chances = classifier.predict(&test.row(0), 4);
        assert!((chances.iter().sum::<f64>() - 1.0).abs() < 1e-6 && chances[1] < 0.05);
        let saved = postcard::to_stdvec(&classifier).unwrap();
        assert_eq!(postcard::from_bytes::<Classifier>(&saved).unwrap(), classifier);
    }
}

#[test]
fn only_the_linear_learner_misses_a_ring() {
    let rule = |row: &[f64]| usize::from((row[0] - 0.5).hypot(row[1] - 0.5) < 0.4);
    let (train, test) = (random(500, 1, 2, rule), random(200, 2, 2, rule));
    for &learner in Learner::value_variants() {
        let found = accuracy(&fit(learner, &train, &["tree.alpha=0.002"]), &test);
        assert_eq!(found > 0.85, learner != Learner::Logistic, "{} {found}", learner.name());
    }
}

#[test]
fn every_learner_copes_with_one_row() {
    let train = sample(&[(vec![1.0], 0)], 2);
    for &learner in Learner::value_variants() {
        assert!(fit(learner, &train, &[]).predict(&[1.0], 2)[0] > 0.9, "{}", learner.name());
    }
}

#[test]
fn a_weight_counts_as_that_many_rows() {
    let mut weighted =
        random(60, 3, 2, |row| usize::from(row[0] + (row[1] * 50.0).sin() / 3.0 > 0.5));
    let copied = weighted.subset(&(0..60).chain(0..20).chain(0..20).collect::<Vec<_>>());
    weighted.weights[..20].fill(3.0);
    for learner in
        [Learner::NaiveBayes, Learner::Logistic, Learner::Tree, Learner::Svm, Learner::Boosted]
    {
        let [one, other] =
            [&weighted, &copied].map(|train| fit(learner, train, &[]).predict(&train.row(7), 2)[1]);
        assert!((one - other).abs() < 0.01, "{}: {one} and {other}", learner.name());
    }
}

#[test]
fn pruning_keeps_a_useless_split_that_leads_to_useful_ones() {
    let corners = [(0, 0), (0, 1), (1, 0), (1, 1)];
    let exclusive_or = sample(&corners.map(|(a, b)| (vec![a as f64, b as f64], a ^ b)), 2);
    // Three more leaves remove an impurity of 0.5, so they pay while alpha is below a sixth.
    for (alpha, leaves) in [("tree.alpha=0.16", 4), ("tree.alpha=0.17", 1)] {
        let Classifier::Forest(trees) = fit(Learner::Tree, &exclusive_or, &[alpha]) else {
            panic!()
        };
        assert_eq!(
            trees[0].nodes.iter().filter(|node| matches!(node, Node::Leaf(_))).count(),
            leaves
        );
    }
}

#[test]
fn a_boosted_leaf_takes_one_penalised_newton_step() {
    let mut train = sample(&[(vec![0.0], 0), (vec![1.0], 1)], 2);
    train.weights = vec![8.0, 12.0];
    let Classifier::Binary(scorer) = fit(Learner::Boosted, &train, &["boosted.trees=1"]) else {
        panic!()
    };
    assert!((scorer.log_odds(&[0.4]) - 0.1 * -4.0 / (2.0 + 1.0)).abs() < 1e-6);
    assert!((scorer.log_odds(&[0.6]) - 0.1 * 6.0 / (3.0 + 1.0)).abs() < 1e-6);
}

#[test]
fn a_tree_of_three_classes_is_pruned_by_their_gini_impurity() {
    let mut train = sample(&[(vec![0.0], 0), (vec![1.0], 2), (vec![2.0], 1)], 3);
    train.weights = vec![4.0, 1.0, 3.0];
    // Setting the first row apart removes an impurity of 13/32, and the second split 3/16.
    for (alpha, expected) in [
        ("tree.alpha=0.18", [0.0, 0.0, 1.0]),
        ("tree.alpha=0.19", [0.0, 0.75, 0.25]),
        ("tree.alpha=0.41", [0.5, 0.375, 0.125]),
    ] {
        assert_eq!(fit(Learner::Tree, &train, &[alpha]).predict(&[1.0], 3), expected, "{alpha}");
    }
}
