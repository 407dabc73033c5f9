//! `riskrank metrics`, and the metrics that `scan` shows.

use serde_json::json;

use crate::support::{PLAIN_PHP, Run, Scratch, column};

const PROJECT: [(&str, &str); 4] = [
    ("lib/box.php", PLAIN_PHP),
    ("src/A.java", "package p; class A { int a; void f(B b, int c) { if (c > 0) b.g(); } }"),
    ("src/B.java", "package p; class B { void g() {} } @interface N {}"),
    ("tests/BTest.java", "package p; class BTest { B b; }"),
];

#[test]
fn the_default_is_a_csv_row_for_every_file() {
    let table = Scratch::with(&PROJECT).run("metrics").ok();
    let lines: Vec<_> = table.lines().collect();
    assert!(lines[0].starts_with("file,nonecholoc,loc,nmethods,ccomdeep,ccom,nest,hvol,"));
    assert!(lines[1].starts_with("lib/box.php,4,4,1,1,1,0,"), "{table}");
    assert!(lines[4].starts_with("tests/BTest.java,,,"), "{table}");
}

#[test]
fn class_and_method_tables_start_as_cks_do() {
    let scratch = Scratch::repo(&PROJECT);
    let classes = scratch.run("metrics src --level class").ok();
    assert!(classes.starts_with("file,class,type,cbo,cboModified,fanin,fanout,wmc,dit,noc,rfc,"));
    assert!(classes.contains("\nsrc/A.java,p.A,class,1,1,0,1,2,1,0,1,0,1,,,1,"), "{classes}");
    let methods = scratch.run("metrics src --level function").ok();
    assert!(methods.contains("\nsrc/A.java,p.A,\"f/2[p.B,int]\",false,1,1,1,0,1,2,"), "{methods}");
}

#[test]
fn references_are_resolved_under_the_path() {
    let scratch = Scratch::repo(&PROJECT);
    let fan_in =
        |path| column(&scratch.json(&format!("metrics {path} --level class"))["results"], "fanin");
    assert_eq!(fan_in("."), ["0", "2", "0"]);
    assert_eq!(fan_in("src"), ["0", "1"]);
    assert_eq!(fan_in("src/B.java"), ["0"]);
}

#[test]
fn json_has_null_for_what_is_undefined_and_names_what_was_skipped() {
    let scratch = Scratch::with(&PROJECT);
    scratch.write("src/C.java", [0; 64]);
    scratch.write("riskrank.toml", "exclude = ['tests']");
    let table = scratch.json("metrics --level class");
    assert_eq!((&table["schema"], &table["level"]), (&json!(1), &json!("class")));
    assert_eq!(column(&table["results"], "tcc"), ["null", "null"]);
    assert_eq!(column(&table["skipped"], "reason"), ["not text", "excluded"]);
    assert!(scratch.run("metrics").stderr.contains("left out src/C.java: not text"));
}

#[test]
fn output_is_the_same_for_any_threads_cache_and_source() {
    let scratch = Scratch::repo(&PROJECT);
    let mut plain = scratch.riskrank("metrics --level function --no-cache");
    let expected = Run::of(plain.env("RAYON_NUM_THREADS", "1")).ok();
    for _ in 0..2 {
        assert_eq!(scratch.run("metrics --level function").ok(), expected);
    }
    scratch.write("src/A.java", "class Changed {}");
    assert_eq!(scratch.run("metrics --level function --rev HEAD --output table.csv").ok(), "");
    assert_eq!(scratch.read("table.csv"), expected);
}

#[test]
fn a_path_is_never_a_formula() {
    let table = Scratch::with(&[("=1+1.php", PLAIN_PHP)]).run("metrics").ok();
    assert!(table.contains("\n'=1+1.php,"), "{table}");
}

#[test]
fn nothing_to_measure_is_an_error() {
    let scratch = Scratch::with(&[("notes.txt", "")]);
    scratch.run("metrics").refused("found no source file to measure");
    scratch.run("metrics missing").refused("cannot read 'missing'");
}

#[test]
fn a_ranking_of_classes_shows_their_metrics() {
    let scratch = Scratch::with(&PROJECT);
    let ranking = scratch.json("scan --level class");
    let results = ranking["results"].as_array().unwrap();
    let metrics = |name| &results.iter().find(|result| result["name"] == name).unwrap()["metrics"];
    assert_eq!((&metrics("A")["wmc"], &metrics("B")["fanin"]), (&json!(2), &json!(1)));
    assert!(metrics("N").is_null());

    let text = scratch.run("scan --level class").ok();
    assert!(text.contains("methods 1, complexity 2, wmc 2, cbo 1, rfc 1, lcom 0, dit 1"), "{text}");
    let table = scratch.run("scan --level class --format csv").ok();
    assert!(table.contains(",syntax_error,class,type,cbo,") && table.contains(",p.A,class,1,"));
    assert!(!scratch.run("scan --format csv").ok().contains("cbo"));
}
