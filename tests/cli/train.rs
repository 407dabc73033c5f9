//! `dataset` and `train`, on projects made here whose fixes all fall in one kind of code.

use std::fs;

use crate::support::{Scratch, column};

/// Nothing in the bundled model or its lexicon favours this code over the rest.
fn teapot(number: usize, steps: &str) -> String {
    format!("<?php\nfunction pour{number}($pot) {{\n {steps}\n return brew($pot);\n}}\n")
}

fn chair(number: usize) -> String {
    format!("<?php\nfunction sit{number}($seat) {{\n wobble($seat);\n return fold($seat);\n}}\n")
}

/// Six owners' projects under `clones`, and `fixes.csv` with two fixes in each.
fn workshop() -> Scratch {
    let workshop = Scratch::with(&[]);
    let mut table = "advisory,repo,commit,cwe\n".to_owned();
    for owner in ["ash", "birch", "cedar", "elm", "fir", "oak"] {
        let project = Scratch::with(&[("owner.txt", owner)]);
        project.git(&["init", "-q"]);
        for number in 0..12 {
            project.write(
                format!("f{number}.php"),
                if number % 6 == 5 { teapot(number, "boil($pot);") } else { chair(number) },
            );
        }
        project.commit_on("2019-03-01", "Start");
        for number in [5, 11] {
            project.write(format!("f{number}.php"), teapot(number, "cool($pot);"));
            let commit = project.commit_on("2020-03-01", "Mend");
            table += &format!("{owner}-{number},{owner}/App,{commit},CWE-20\n");
        }
        fs::create_dir_all(workshop.root().join("clones")).unwrap();
        fs::rename(project.root(), workshop.root().join(format!("clones/{owner}+app"))).unwrap();
    }
    workshop.write("fixes.csv", table + "X-1,absent/app,abcdef1,\n");
    workshop
}

const DATASET: &str = "dataset --repos clones --advisories fixes.csv --output data";

#[test]
fn a_model_learns_what_was_fixed_and_ranks_an_unseen_project() {
    let workshop = workshop();
    assert_eq!(
        workshop.run(DATASET).ok(),
        "repositories: 6 built, 0 kept from an earlier run, 1 without a clone\n"
    );
    workshop.write("families.csv", "family,cwe\nscalding,CWE-20\nspills,CWE-21\n");
    let figures = workshop.run("train data -o own.model --families families.csv --validate").ok();
    // Both fixed files of twelve come first: one lies in the first tenth, and a sixth holds both.
    assert!(figures.contains("| php (6) | code only | 50.0 (50-50) | 16.7 (17-17) |"), "{figures}");

    workshop.write("unseen/a.php", chair(1));
    workshop.write("unseen/b.php", teapot(1, "boil($pot);"));
    let ranking = workshop.json("scan unseen --model own.model");
    assert_eq!(column(&ranking["results"], "path"), ["b.php", "a.php"]);
    // Every fix was for scalding, so the language alone says as much as the code does.
    assert!(figures.contains("| function | 12 | 0.0% | - | - | - |"), "{figures}");
    assert!(column(&ranking["results"][0]["weaknesses"], "name").is_empty());
}

#[test]
fn both_steps_resume_and_repeat_exactly() {
    let workshop = workshop();
    workshop.run(DATASET).ok();
    fs::remove_file(workshop.root().join("data/elm+app.snapshots")).unwrap();
    assert!(workshop.run(DATASET).ok().starts_with("repositories: 1 built, 5 kept"));
    fs::remove_file(workshop.root().join("data/fir+app.changes")).unwrap();
    assert!(workshop.run(DATASET).ok().starts_with("repositories: 1 built, 5 kept"));
    let model = |flags: &str, threads: &str| {
        let mut train = workshop.riskrank(&format!("train data -o own.model {flags}"));
        crate::support::Run::of(train.env("RAYON_NUM_THREADS", threads)).ok();
        fs::read(workshop.root().join("own.model")).unwrap()
    };
    let first = model("", "2");
    assert!(first == model("", "2") && first == model("--no-cache", "1"));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let workshop = workshop();
    workshop
        .run("dataset --repos . --advisories fixes.csv -o data")
        .refused("has no clone of any repository");
    workshop.write("other.csv", "advisory,repo\nA,b/c\n");
    workshop
        .run("dataset --repos clones --advisories other.csv -o data")
        .refused("there is no column 'commit'");
    workshop.run("train clones -o own.model").refused("holds no data set");
    workshop.write("data/a.snapshots", "cut");
    workshop.run("train data -o own.model").refused("is damaged");
}
