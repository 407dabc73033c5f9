//! What users stored with release 0.1.0 must open whole. That release made the models and the
//! review records in `frozen/`, and gave the figures here. Add to them, but never make them again.

use std::path::Path;

use crate::support::{Scratch, column};

pub(crate) fn project() -> Scratch {
    let scratch = Scratch::with(&[]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/frozen");
    for file in walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap) {
        if file.file_type().is_file() {
            let content = std::fs::read(file.path()).unwrap();
            scratch.write(file.path().strip_prefix(&folder).unwrap(), content);
        }
    }
    scratch
}

#[test]
fn a_ranking_model_gives_its_scores_and_words() {
    let scan = project().json("scan --level function");
    let results = &scan["results"];
    assert_eq!(scan["model"]["id"], "b31f83944bc648df");
    assert_eq!(column(results, "name"), ["pour1", "rock", "sit4", "sit2", "sit5"]);
    assert_eq!(column(results, "score"), ["99.9", "83.3", "58.3", "54.1", "41.6"]);
    assert!(results[0]["reasons"].to_string().contains("pot, boil, brew, pour"), "{scan}");
    // It names the same weaknesses for any code. A test beside the classifier reads them.
    assert!(column(&results[0]["weaknesses"], "name").is_empty());
}

#[test]
fn a_table_model_of_each_learner_gives_its_scores_and_factors() {
    let scratch = project();
    scratch.write("riskrank.toml", "");
    // The scores of the three classes, then the factor of each reason for the first.
    for (learner, expected) in [
        ("naive-bayes", "79.9 46.6 4.9 992.27 7.87"),
        ("logistic", "86.6 38.3 0.0 3.53 1.3"),
        ("tree", "59.9 59.9 59.9 561.0"),
        ("forest", "71.6 0.0 0.0 992.27 992.27"),
        ("svm", "83.3 43.3 16.6 15.89 2.26"),
        ("boosted", "99.9 51.6 0.0 2.58 2.3"),
        ("mlp", "61.6 19.9 0.0 1.0"),
        ("stack", "99.9 0.0 0.0 5.19 2.22"),
        ("one-vs-rest", "94.9 48.3 4.9 4.54 1.36"),
    ] {
        let run = |command| scratch.json(&format!("{command} --model models/{learner}.model"));
        let scores = column(&run("scan java")["results"], "score");
        let factors = column(&run("explain java/Tangled.java")["evidence"], "factor");
        assert_eq!([scores, factors].concat().join(" "), expected, "{learner}");
    }
}

#[test]
fn review_records_hold_until_their_code_changes() {
    let scratch = project();
    let status = scratch.run("review status").ok();
    assert!(status.contains("1 of 4 files") && status.contains("2 of 5 functions"), "{status}");
    assert!(status.contains("2 in force, 0 lapsed"), "{status}");
    scratch.write("php/chair.php", scratch.read("php/chair.php").replace("return wobble", "tip"));
    let status = scratch.run("review status").ok();
    assert!(status.contains("1 in force, 1 lapsed") && status.contains("Grace"), "{status}");
}

#[test]
fn each_setting_of_a_config_takes_effect() {
    let scratch = project();
    let scan = scratch.json("scan --budget 1h");
    assert_eq!(scan["plan"]["lines_per_hour"], 120);
    let planned = ["php/chair.php", "php/examples/sofa.php", "php/vendor/ours/bench.php"];
    // Their order is what the plan has learnt from the records.
    let mut paths = column(&scan["results"], "path");
    paths.sort();
    assert_eq!(paths, planned);
    assert_eq!(column(&scan["skipped"], "reason"), ["excluded"; 4]);

    scratch.git(&["init", "-q"]);
    scratch.commit("Start");
    let check = scratch.json("check --base HEAD");
    let settings = ["fail_on", "threshold", "factor"].map(|name| check[name].to_string());
    assert_eq!(settings, ["\"touched\"", "80.0", "1.5"]);

    scratch.write("riskrank.toml", scratch.read("riskrank.toml").replace("99.95", "99"));
    assert_eq!(scratch.run("scan --no-history").code, 1);
}
