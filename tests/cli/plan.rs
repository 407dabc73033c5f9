//! `scan --budget`, totals, and the HTML report's data.

use serde_json::Value;

use crate::support::{PLAIN_PHP, RISKY_PHP, Scratch, column};

/// Two files of 40 lines of code, and two of 4.
const PROJECT: [(&str, &str); 5] = [
    ("web/admin/import.php", RISKY_PHP),
    ("web/upload.php", RISKY_PHP),
    ("lib/box.php", PLAIN_PHP),
    ("index.php", PLAIN_PHP),
    (".github/CODEOWNERS", "\u{feff}/web/ @web\r\n/web/admin/ @web @admins\r\nlib/ @core\r\n"),
];

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn sorted(list: &Value, field: &str) -> Vec<String> {
    let mut values = column(list, field);
    values.sort();
    values
}

#[test]
fn a_plan_fits_its_budget_in_every_unit() {
    let scratch = Scratch::with(&PROJECT);
    let in_lines = scratch.json("scan --budget 44lines");
    let lines = number(&in_lines["plan"]["lines"]);
    assert!(lines == 40.0 || lines == 44.0, "{in_lines}");
    assert_eq!(in_lines["results"][0]["lines"], 40);
    for same in ["50%", "2h --lines-per-hour 22", "44"] {
        assert_eq!(scratch.json(&format!("scan --budget {same}"))["results"], in_lines["results"]);
    }
    scratch.write("riskrank.toml", "lines_per_hour = 10");
    assert_eq!(scratch.json("scan --budget 4h")["plan"]["hours"], 4.0);
    assert!(scratch.run("scan --budget 4h").ok().contains("4.0 hours at 10 lines an hour"));

    assert_eq!(
        scratch.json("scan --budget 2files")["results"],
        scratch.json("scan --top 2")["results"]
    );
    let mut paths =
        column(&scratch.json("scan --budget 1file --level function")["results"], "path");
    paths.dedup();
    assert_eq!(paths.len(), 1);
}

#[test]
fn a_larger_budget_covers_more_of_the_risk() {
    let scratch = Scratch::with(&PROJECT);
    let share =
        |budget| number(&scratch.json(&format!("scan --budget {budget}"))["plan"]["risk_share"]);
    let shares = ["3", "8", "44", "100%"].map(share);
    assert!(
        shares.is_sorted_by(|a, b| a < b) && shares[0] == 0.0 && shares[3] == 1.0,
        "{shares:?}"
    );
    assert!(scratch.run("scan --budget 3").ok().contains("Nothing that is left fits in 3 lines"));
    scratch.run("scan --budget 3days").refused("like 5000lines, 40files, 10% or 16h");
}

#[test]
fn a_plan_is_not_padded_and_names_the_high_tier_files_that_it_leaves_out() {
    let scratch = Scratch::with(&[("a.php", RISKY_PHP), ("b.php", &RISKY_PHP.replace("-4", "-5"))]);
    (0..9).for_each(|name| scratch.write(format!("c{name}.php"), "<?php return 1;"));
    let scan = scratch.json("scan --budget 45");
    assert_eq!(
        [&scan["results"], &scan["plan"]["left_out"]].map(|it| column(it, "path").len()),
        [1, 1]
    );
    assert!(scratch.run("scan --budget 45").ok().contains("leaves out 1 file of the high tier: "));
}

#[test]
fn totals_count_each_file_once() {
    let scratch = Scratch::with(&PROJECT);
    let cases: [(&str, &[&str]); 3] = [
        ("folder --depth 1", &["./*", "lib/", "web/"]),
        ("folder --depth 2", &["./*", "lib/", "web/*", "web/admin/"]),
        ("owner", &["(no owner)", "@admins @web", "@core", "@web"]),
    ];
    for (by, names) in cases {
        let totals = &scratch.json(&format!("scan --budget 40 --by {by}"))["totals"];
        assert_eq!(sorted(totals, "name"), names);
        let sum = |field| {
            totals
                .as_array()
                .unwrap()
                .iter()
                .map(|it| number(it.pointer(field).unwrap()))
                .sum::<f64>()
        };
        assert_eq!(["/count", "/lines", "/planned/lines"].map(sum), [4.0, 88.0, 40.0]);
        assert!((sum("/risk_share") - 1.0).abs() < 1e-5);
        let table = scratch.run(&format!("scan --by {by} --format csv")).ok();
        assert_eq!(table.lines().count(), names.len() + 1);
    }
    scratch.run("scan --by owner --format sarif").refused("no place for totals");
    Scratch::with(&PROJECT[..4]).run("scan --by owner").refused("no CODEOWNERS file");
}

#[test]
fn an_owner_gets_their_part_of_the_plan() {
    let scratch = Scratch::with(&PROJECT);
    let listed = |args| sorted(&scratch.json(&format!("scan {args}"))["results"], "path");
    assert_eq!(listed("--owner @WEB"), ["web/admin/import.php", "web/upload.php"]);
    assert_eq!(listed("--owner admins --budget 100%"), ["web/admin/import.php"]);
    assert!(listed("--owner @web --budget 8").is_empty());
    scratch.run("scan --owner @wbe").refused("CODEOWNERS does not name '@wbe'");
}

#[test]
fn a_page_can_leave_the_source_out() {
    let scratch = Scratch::repo(&[("a.php", &format!("{PLAIN_PHP}// hunter2\n"))]);
    for view in ["", "--rev HEAD", "--level function --budget 100%"] {
        assert!(scratch.run(&format!("scan --format html {view}")).ok().contains("hunter2"));
        let page = scratch.run(&format!("scan --format html --no-source {view}")).ok();
        assert!(page.contains("a.php") && !page.contains("hunter2") && !page.contains("$box"));
    }
}
