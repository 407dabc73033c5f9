//! `scan`: what is ranked, in what order, and what never changes a score.

use serde_json::Value;

use crate::support::{PLAIN_PHP, RISKY_PHP, Run, Scratch, column};

const SHOP: [(&str, &str); 3] = [
    ("web/import.php", RISKY_PHP),
    ("lib/box.php", PLAIN_PHP),
    ("lib/A.java", "class A {\n int f() { return 1; }\n}\n"),
];

fn score_of(ranking: &Value, path: &str) -> Value {
    let results = ranking["results"].as_array().unwrap();
    results.iter().find(|result| result["path"] == path).unwrap()["score"].clone()
}

#[test]
fn risky_code_comes_first_with_its_reasons() {
    let ranking = Scratch::with(&SHOP).json("scan");
    let first = &ranking["results"][0];
    assert_eq!(
        (&first["rank"], &first["path"], &first["language"]),
        (&1.into(), &"web/import.php".into(), &"php".into())
    );
    assert_eq!(
        (&first["start_line"], &first["end_line"], &first["lines"]),
        (&1.into(), &42.into(), &40.into())
    );
    assert_eq!(first["reasons"][0], "request input reaches the text of a database query (line 33)");
    assert_eq!(column(&first["weaknesses"], "cwe")[..2], ["CWE-89", "CWE-78"]);
    assert_eq!(column(&ranking["results"], "tier")[1..], ["low", "low"]);
}

#[test]
fn the_example_shop_starts_high_and_has_a_flow_across_files() {
    let scratch = Scratch::with(&[]);
    let mut scan = scratch.riskrank("scan --no-history --format json");
    let ranking = Run::of(scan.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop"))).ok();
    let results = serde_json::from_str::<Value>(&ranking).unwrap()["results"].take();
    assert_eq!(results[0]["tier"], "high");
    let mut flows =
        results.as_array().unwrap().iter().flat_map(|it| it["flows"].as_array().unwrap());
    assert!(flows.any(|it| it["sure"] == true && it["source"]["path"] != it["sink"]["path"]));
}

#[test]
fn a_function_in_a_low_tier_file_is_not_said_to_lie_in_a_risky_one() {
    let sum = "function total(prices) {\n  let all = 0;\n  for (const it of prices) { if (it) all += it; }\n  \
        return all;\n}\nmodule.exports = { total };\n";
    let [a, b] = ["a", "b"].map(|name| format!("function {name}() {{ return 1; }}\n"));
    let scratch = Scratch::repo(&[("sum.js", sum), ("a.js", &a), ("b.js", &b)]);
    assert_eq!(scratch.json("scan sum.js")["results"][0]["tier"], "low");
    assert!(!scratch.run("scan sum.js --level function").ok().contains("risky file"));
}

#[test]
fn three_files_of_getters_have_no_high_file() {
    let getters = |name| {
        format!(
            "class {name} {{ int a, b; int getA() {{ return a; }} int getB() {{ return b; }} }}"
        )
    };
    let scratch = Scratch::repo(&[
        ("A.java", &getters("A")),
        ("B.java", &getters("B")),
        ("C.java", &getters("C")),
    ]);
    for level in ["file", "class", "function"] {
        let tiers = column(&scratch.json(&format!("scan --level {level}"))["results"], "tier");
        assert!(tiers.len() >= 3 && tiers.iter().all(|tier| tier == "low"), "{level}: {tiers:?}");
    }
}

#[test]
fn classes_and_functions_are_named() {
    let scratch = Scratch::with(&SHOP);
    assert_eq!(column(&scratch.json("scan --level class")["results"], "name"), ["A"]);
    let mut names = column(&scratch.json("scan --level function")["results"], "name");
    assert_eq!(names[0], "(top level)");
    names.sort();
    names.dedup();
    assert_eq!(names, ["(top level)", "A.f", "width"]);
}

#[test]
fn effort_order_puts_dense_risk_before_long_code() {
    let padding: String =
        (0..900).map(|n| format!("function f{n}($a) {{\n return $a + 1;\n}}\n")).collect();
    let long = format!("{RISKY_PHP}<?php\n{padding}");
    let scratch = Scratch::with(&[("a/import.php", &long), ("b/import.php", RISKY_PHP)]);
    assert_eq!(
        column(&scratch.json("scan --order effort")["results"], "path"),
        ["b/import.php", "a/import.php"]
    );
}

#[test]
fn output_is_the_same_for_any_threads_cache_and_source() {
    let scratch = Scratch::repo(&SHOP);
    scratch.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    for view in ["--format json", "--level function --format sarif", "--level class"] {
        let expected = Run::of(
            scratch.riskrank(&format!("scan --no-cache {view}")).env("RAYON_NUM_THREADS", "1"),
        )
        .ok();
        for source in ["", "", "--rev HEAD", "../bare.git", "../bare.git --rev main"] {
            let mut command = scratch.riskrank(&format!("scan {source} {view}"));
            assert_eq!(
                Run::of(command.env("RAYON_NUM_THREADS", "2")).ok(),
                expected,
                "{source} {view}"
            );
        }
    }
}

#[test]
fn times_the_average_is_over_the_whole_product() {
    let scratch = Scratch::repo(&[SHOP[0], SHOP[1], SHOP[2], ("tests/t.php", RISKY_PHP)]);
    for level in ["file", "function"] {
        let times = |paths: &str| {
            let results = scratch.json(&format!("scan {paths} --level {level}"))["results"].take();
            let all = column(&results, "times_average").into_iter();
            all.map(|it| it.parse().unwrap()).collect::<Vec<f64>>()
        };
        let whole = times("");
        assert!((whole.iter().sum::<f64>() / whole.len() as f64 - 1.0).abs() < 0.001, "{whole:?}");
        assert!(whole[0] > 1.0 && times("web")[0] == whole[0]);
        assert!(times("lib tests").contains(whole.last().unwrap()));
    }
}

#[test]
fn each_function_has_its_own_weaknesses() {
    let code =
        "<?php\nfunction find($id) { return mysql_query('SELECT a FROM b WHERE c = ' . $id); }
        function show() { readfile($_GET['name']); }
        function add($a, $b) { return $a + $b; }";
    let results = Scratch::with(&[("a.php", code)]).json("scan --level function")["results"].take();
    let cwes = |name: &str| {
        let result = results.as_array().unwrap().iter().find(|it| it["name"] == name);
        column(&result.unwrap()["weaknesses"], "cwe")
    };
    assert_eq!([&cwes("find")[0], &cwes("show")[0]], ["CWE-89", "CWE-22"]);
    assert!(!cwes("add").iter().any(|cwe| ["CWE-79", "CWE-89", "CWE-22"].contains(&&**cwe)));
}

#[test]
fn an_alert_lies_where_reading_starts_and_keeps_its_fingerprint() {
    let scratch = Scratch::with(&[]);
    let alert = |body: &str| {
        let code =
            format!("<?php\nfunction one() {{ return 1; }}\nfunction run($a) {{\n{body}\n}}\n");
        scratch.write("a.php", code);
        let report = scratch.run("scan --format gitlab").ok();
        let alert = serde_json::from_str::<Value>(&report).unwrap()[0].take();
        let lines = &alert["location"]["lines"];
        (format!("{}-{}", lines["begin"], lines["end"]), alert["fingerprint"].clone())
    };
    let (plain, flow) = (alert("system($a);"), alert("\nsystem($_GET['a']);"));
    assert_eq!([plain.0, flow.0], ["3-5", "5-5"]);
    assert_eq!(plain.1, flow.1);
}

#[test]
fn a_score_does_not_depend_on_the_paths_asked_for() {
    let scratch = Scratch::repo(&[SHOP[0], SHOP[1], ("tests/t.php", RISKY_PHP)]);
    let whole = score_of(&scratch.json("scan"), "lib/box.php");
    for paths in ["lib", "lib/box.php", "lib tests"] {
        assert_eq!(
            score_of(&scratch.json(&format!("scan {paths}")), "lib/box.php"),
            whole,
            "{paths}"
        );
    }
    let from_below =
        Run::of(scratch.riskrank("scan --format csv").current_dir(scratch.root().join("lib"))).ok();
    assert!(from_below.lines().nth(1).unwrap().starts_with("1,lib/box.php,"));
}

#[test]
fn saved_forms_of_a_file_score_alike() {
    let expected = Scratch::with(&SHOP).json("scan --level function");
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |it| it.replace('\n', "\r\n").into(),
        |it| it.replace('\n', "\r").into(),
        |it| format!("\u{feff}{it}").into(),
        utf16,
    ];
    for form in forms {
        let scratch = Scratch::with(&[]);
        SHOP.iter().for_each(|(path, text)| scratch.write(path, form(text)));
        assert_eq!(scratch.json("scan --level function"), expected);
    }
}

#[test]
fn fail_above_sets_the_exit_status_in_every_format() {
    let scratch = Scratch::with(&SHOP);
    for format in ["text", "json", "csv", "markdown", "sarif", "gitlab"] {
        assert_eq!(scratch.run(&format!("scan --fail-above 50 --top 0 --format {format}")).code, 1);
        assert_eq!(scratch.run(&format!("scan lib --fail-above 90 --format {format}")).code, 0);
    }
    scratch.write("riskrank.toml", "fail_above = 50");
    assert_eq!(scratch.run("scan").code, 1);
}

#[test]
fn a_limit_is_not_passed_with_a_file_unread() {
    let scratch = Scratch::with(&[SHOP[1], ("data.php", "\0\0\0")]);
    let run = scratch.run("scan --fail-above 99");
    assert!(
        run.code == 2 && run.stderr.contains("data.php was not ranked (not text)"),
        "{}",
        run.stderr
    );
}

#[test]
fn explain_shows_the_lines_behind_a_reason() {
    let scratch = Scratch::with(&SHOP);
    let text = scratch.run("explain web/import.php").ok();
    assert!(
        text.contains("rank 1 of 3") && text.contains("9 | $action = $_REQUEST['action'];"),
        "{text}"
    );
    let explained = scratch.json("explain web/import.php");
    assert_eq!(explained["file"]["score"], score_of(&scratch.json("scan"), "web/import.php"));
    assert!(
        explained["flows"]
            .to_string()
            .contains("request input reaches the text of a database query (line 33)")
    );
    assert_eq!(explained["metrics"]["code_lines"], 40);
    scratch.run("explain web").refused("'web' is not a file");
}
