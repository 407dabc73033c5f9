//! Models that `train` learns from tables, in the commands that rank code.

use crate::support::{Scratch, column};

/// Classes by CK's names, in other letter case. Those with many branches are vulnerable.
fn class_table(extra: &str) -> String {
    let row = |at: u32| {
        let (wmc, cbo) = (at % 20, at * 7 % 3);
        format!("old/C{at}.java,{wmc},{cbo},0.5,{},{}\n", at % 2, u8::from(wmc > 15))
    };
    format!("file,WMC,CBO,tcc,{extra},vulnerable\n{}", (0..120).map(row).collect::<String>())
}

fn class(name: &str, branches: usize) -> String {
    format!(
        "class {name} {{\n void f(int x) {{\n{} }}\n}}\n",
        "  if (x > 1) x--;\n".repeat(branches)
    )
}

fn project(extra: &str) -> Scratch {
    let scratch = Scratch::with(&[]);
    scratch.write("table.csv", class_table(extra));
    scratch.write("app/Plain.java", class("Plain", 1));
    scratch.write("app/Tangled.java", class("Tangled", 0) + &class("Helper", 18));
    scratch.write("app/script.php", "<?php echo 1;\n");
    scratch
}

#[test]
fn every_learners_model_ranks_by_the_metrics_of_the_same_names() {
    let scratch = project("nosi");
    for learner in ["nb", "lr", "dt", "rf", "svm", "xgb", "mlp", "stack"] {
        let quick = "--set boosted.trees=20 --set forest.trees=10 --set mlp.width=8 --set mlp.rate=0.05 --folds 2";
        scratch.run(&format!("train table.csv --learner {learner} {quick} -o m.model")).ok();
        let scan = scratch.json("scan app --model m.model");
        let [first, second] = [0, 1].map(|at| &scan["results"][at]);
        assert_eq!([&first["path"], &second["path"]], ["Tangled.java", "Plain.java"], "{learner}");
        assert!(first["score"].as_f64() > second["score"].as_f64(), "{learner}");
        assert!(first["reasons"][0].to_string().contains("wmc is 19"), "{learner}: {first}");
        assert_eq!(scan["skipped"][0]["reason"], "without a class, which the model needs");
    }
}

#[test]
fn a_class_model_ranks_classes_and_no_functions() {
    let scratch = project("nosi");
    scratch.run("train table.csv --learner lr -o m.model").ok();
    let first = &scratch.json("scan app --model m.model --level class")["results"][0];
    assert_eq!((&first["name"], &first["start_line"]), (&"Helper".into(), &5.into()));
    assert_eq!(first["metrics"]["wmc"], 19);
    scratch.run("scan app --model m.model --level function").refused("use --level class");
    assert!(scratch.run("explain app/Tangled.java --model m.model").ok().contains("wmc is 19"));
}

#[test]
fn a_column_that_riskrank_cannot_compute_is_refused_by_name() {
    let scratch = project("moonPhase");
    scratch.run("train table.csv --learner lr -o m.model").ok();
    scratch.run("scan app --model m.model").refused("needs 'moonPhase'");
}

#[test]
fn a_model_of_php_metrics_scores_no_java() {
    let scratch = project("nosi");
    scratch.write("php.csv", class_table("nest").replacen("WMC,CBO,tcc", "hvol,loc,ccom", 1));
    scratch.run("train php.csv --learner lr -o m.model").ok();
    let scan = scratch.json("scan app --model m.model");
    assert_eq!(scan["results"].as_array().unwrap().len(), 1);
    assert_eq!(scan["skipped"][0]["reason"], "without the metric 'hvol', which the model needs");
    scratch.run("scan app/Plain.java --model m.model").refused("'hvol'");
}

#[test]
fn tables_and_their_flags_need_a_learner() {
    let scratch = project("nosi");
    scratch.run("train table.csv -o m.model").refused("add --learner");
    scratch.run("train app --features wmc -o m.model").refused("--learner");
    scratch.run("train table.csv --learner lr -o table.csv").refused("would replace the table");
}

#[test]
fn asking_for_tests_changes_no_other_score() {
    let table = class_table("nosi").replacen("WMC", "fanin", 1);
    let scratch = Scratch::repo(&[("table.csv", &table), ("app/Plain.java", &class("Plain", 1))]);
    for user in 0..9 {
        scratch
            .write(format!("test/User{user}.java"), format!("class User{user} {{ Plain plain; }}"));
    }
    scratch.run("train table.csv --learner lr -o m.model").ok();
    let score = |paths: &str| {
        let scan = scratch.json(&format!("scan {paths} --model m.model"));
        let at = column(&scan["results"], "path").iter().position(|path| path == "app/Plain.java");
        (scan["results"][at.unwrap()]["score"].clone(), scan["results"].as_array().unwrap().len())
    };
    assert_eq!(score("app test"), (score("app").0, 10));
}

#[test]
fn the_gate_judges_a_change_by_its_metrics() {
    let scratch = project("nosi");
    scratch.run("train table.csv --learner lr -o m.model").ok();
    scratch.git(&["init", "-q"]);
    scratch.commit("Start");
    let check = |flags: &str| scratch.run(&format!("check --model m.model --threshold 80 {flags}"));

    scratch.write("app/Tangled.java", scratch.read("app/Tangled.java").replace(" x--", "\n x--"));
    scratch.write("app/script.php", "<?php echo 2;\n");
    assert!(check("--base HEAD").ok().contains("without a class, which the model needs"));
    scratch.commit("Change the layout");

    scratch.write("app/Plain.java", class("Plain", 25));
    let failed = check("--base HEAD");
    assert_eq!(failed.code, 1, "{}{}", failed.stdout, failed.stderr);
    assert!(failed.stdout.contains("app/Plain.java") && failed.stdout.contains("wmc is 26"));
    scratch.commit("Add branches");
    let replay = check("--replay 2").ok();
    assert!(replay.contains("app/Plain.java") && !replay.contains("Tangled"), "{replay}");

    scratch.git(&["mv", "app/Plain.java", "app/Plain.txt"]);
    check("--staged").refused("its metrics cannot be measured");
}
