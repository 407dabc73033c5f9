//! `backtest`, and tables from `dataset`, on a repository whose past is made here.

use serde_json::{Value, json};

use crate::support::Scratch;

/// File `n` has `n + 3` lines, so the last is the largest.
fn script(number: usize, call: &str) -> String {
    format!(
        "<?php\nfunction f{number}($x) {{\n{}}}\n",
        format!("  if ($x) {call}($x);\n").repeat(number)
    )
}

/// Twenty files in 2019. A fix changes file 2 in that year, files 20 and 15 in 2020, and file 3 in 2024.
fn shop() -> Scratch {
    let scratch = Scratch::with(&[]);
    scratch.git(&["init", "-q"]);
    (1..=20).for_each(|number| scratch.write(format!("lib/f{number}.php"), script(number, "show")));
    scratch.commit_on("2019-01-10", "Start");
    let mut table = "advisory,repo,commit\n".to_owned();
    for (advisory, number, day) in [
        ("A", 2, "2019-03-01"),
        ("B", 20, "2020-03-01"),
        ("C", 15, "2020-04-01"),
        ("A", 4, "2020-05-01"),
        ("D", 3, "2024-01-01"),
    ] {
        scratch.write(
            format!("lib/f{number}.php"),
            script(number, "show").replacen("show", "safe", 1),
        );
        let message = if number == 20 { "Fix XSS" } else { "Tidy" };
        table += &format!("{advisory},acme/project,{}\n", scratch.commit_on(day, message));
    }
    scratch.write(
        "../fixes.csv",
        table + "E,acme/project,0123456789abcdef\nF,other/thing,fedcba9876543210\n",
    );
    scratch
}

fn fixed_ranks(report: &Value, ranking: &str) -> Vec<(String, u64)> {
    let rank = |file: &Value| {
        (file["path"].as_str().unwrap().into(), file["ranks"][ranking].as_u64().unwrap())
    };
    let mut ranks: Vec<_> = report["fixed"].as_array().unwrap().iter().map(rank).collect();
    ranks.sort();
    ranks
}

#[test]
fn only_flaws_first_fixed_soon_after_the_commit_count() {
    let report = shop().json("backtest --advisories ../fixes.csv --rev HEAD~4");
    assert_eq!(
        fixed_ranks(&report, "size"),
        [("lib/f15.php".into(), 6), ("lib/f20.php".into(), 1)]
    );
    assert_eq!(report["left_out"], json!({"unusable": 1, "other_time": 2, "other_code": 0}));
    assert_eq!(
        report["measures"]["size"],
        json!({"files@10": 0.5, "inspect@80": 0.3, "lines@20": 0.0, "reach@10": null})
    );
    assert_eq!(
        (&report["too_few_fixes"], &report["in_training_set"]),
        (&json!(true), &json!(false))
    );
}

#[test]
fn advisories_that_share_a_commit_are_one_fix_and_each_count_for_reach() {
    let scratch = shop();
    let [large, smaller] = ["HEAD~3", "HEAD~2"].map(|fix| scratch.git(&["rev-parse", fix]));
    let rows = format!("advisory,repo,commit\nB,a/b,{large}\nB2,a/b,{large}\nC,a/b,{smaller}\n");
    scratch.write("../fixes.csv", &rows);
    let backtest = "backtest --advisories ../fixes.csv --rev HEAD~4";
    let report = scratch.json(backtest);
    assert_eq!([&report["fixes"], &report["advisories"]], [2, 3]);
    // A tenth of the lines holds the largest function alone, which two of the three name.
    assert_eq!(report["measures"]["size"]["reach@10"], 2.0 / 3.0);
    assert!(scratch.run(backtest).ok().contains("730 days: 2, for 3 advisories."));

    scratch.write("../fixes.csv", format!("{rows}D,a/b,{large}\nD,a/b,{smaller}\n"));
    assert_eq!(scratch.json(backtest)["fixes"], 1);
}

#[test]
fn the_models_ranks_are_those_of_a_scan_of_that_commit() {
    let scratch = shop();
    let scan = scratch.json("scan --rev HEAD~4");
    for (path, rank) in
        fixed_ranks(&scratch.json("backtest --fix HEAD~3,HEAD~2 --rev HEAD~4"), "model")
    {
        assert_eq!(scan["results"][rank as usize - 1]["path"], path);
    }
}

#[test]
fn without_advisories_the_log_gives_weak_labels() {
    let text = shop().run("backtest").ok();
    assert!(
        text.contains("of 2019-03-01") && text.contains("weak labels") && text.contains("too few"),
        "{text}"
    );
    assert!(text.contains("lib/f20.php") && !text.contains("lib/f15.php"), "{text}");
}

#[test]
fn a_data_set_trains_a_table_model_which_knows_its_repository() {
    let scratch = shop();
    scratch.run("dataset --repos .. --advisories ../fixes.csv -o data").ok();
    let data = &scratch.json("evaluate data --learner nb --folds 2")["data"];
    assert!(data["rows"].as_u64() >= Some(20) && data["vulnerable"].as_u64() >= Some(3), "{data}");
    assert_eq!(data["notes"], json!([]), "every feature has a value");
    scratch.run("train data --learner lr --folds 2 -o m.model").ok();
    assert!(scratch.run("backtest --model m.model").ok().contains("in the model's training set"));
}

#[test]
fn no_fix_to_test_against_is_an_error() {
    let scratch = shop();
    scratch.run("backtest --rev HEAD").refused("too few fixes to tell");
    scratch
        .run("backtest --advisories ../fixes.csv --repo other/thing")
        .refused("no advisory names");
    scratch.run("backtest ..").refused("not in a git repository");
}
