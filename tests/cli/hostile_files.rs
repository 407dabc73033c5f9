//! Source files and paths made to hurt.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::{PLAIN_PHP, RISKY_PHP, Run, Scratch, column};

fn sorted(list: &Value, field: &str) -> Vec<String> {
    let mut values = column(list, field);
    values.sort();
    values
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let nest = |open: &str, middle: &str, close: &str| {
        open.repeat(100_000) + middle + &close.repeat(100_000)
    };
    let scratch = Scratch::with(&[
        (
            "A.java",
            &format!(
                "class A {{ void f() {} int x = {}; }}",
                nest("{\n", "", "}"),
                nest("(", "1", ")\n")
            ),
        ),
        ("a.php", &format!("<?php {};", nest("f(\n", "$_GET", ")"))),
        ("a.js", &nest("function f(){\n", "", "}")),
        ("a.py", &format!("x = a{}\n", ".b(\n)".repeat(100_000))),
    ]);
    assert_eq!(
        sorted(&scratch.json("scan")["results"], "path"),
        ["A.java", "a.js", "a.php", "a.py"]
    );
    assert!(scratch.run("metrics --level class").ok().contains("A.java,A,class"));
}

#[test]
fn a_class_with_twenty_thousand_methods_and_a_cycle_of_parents() {
    let methods: String =
        (0..20_000).map(|n| format!("int f{n}() {{ return x + f{}(); }}\n", n / 2)).collect();
    let scratch = Scratch::with(&[
        ("A.java", &format!("class A extends B {{ int x;\n{methods}}}")),
        ("B.java", "class B extends A { void g() { missing(); } }"),
    ]);
    assert_eq!(column(&scratch.json("scan --level function")["results"], "rank").len(), 20_001);
    assert_eq!(scratch.run("metrics --level class").ok().lines().count(), 3);
}

#[test]
fn links_pipes_and_huge_lines_are_named_not_read() {
    let scratch = Scratch::with(&[("ok.php", PLAIN_PHP), ("../secret/key.php", RISKY_PHP)]);
    scratch.write("line.js", "a".repeat(50 << 20));
    symlink(".", scratch.root().join("loop")).unwrap();
    symlink("../secret", scratch.root().join("out")).unwrap();
    symlink("../secret/key.php", scratch.root().join("key.php")).unwrap();
    Run::of(scratch.command("mkfifo").arg("A.java")).ok();
    let ranking = scratch.json("scan");
    assert_eq!(column(&ranking["results"], "path"), ["ok.php"]);
    let reasons = ["not a regular file", "symlink", "too large: over 4 MiB", "symlink", "symlink"];
    assert_eq!(column(&ranking["skipped"], "reason"), reasons);
}

#[test]
fn a_tracked_folder_that_became_a_link_is_not_followed() {
    let scratch = Scratch::repo(&[("ok.php", PLAIN_PHP), ("lib/key.php", PLAIN_PHP)]);
    fs::rename(scratch.root().join("lib"), scratch.outside("secret")).unwrap();
    symlink("../secret", scratch.root().join("lib")).unwrap();
    assert_eq!(column(&scratch.json("scan")["results"], "path"), ["ok.php"]);
}

#[test]
fn odd_paths_are_ranked_from_every_source() {
    let scratch = Scratch::repo(&[
        ("-rf.php", PLAIN_PHP),
        ("a\nb.php", PLAIN_PHP),
        (":(top)*.php", PLAIN_PHP),
    ]);
    scratch.write(OsStr::from_bytes(b"caf\xe9.php"), PLAIN_PHP);
    scratch.commit("Add a name that is not UTF-8");
    for source in ["", "--rev HEAD"] {
        let paths = sorted(&scratch.json(&format!("scan {source}"))["results"], "path");
        assert_eq!(paths, ["-rf.php", ":(top)*.php", "a\nb.php", "caf\u{fffd}.php"]);
    }
}

#[test]
fn a_megabyte_of_data_named_as_source_does_not_stall_the_rest() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<_> = (0..1 << 20).map(|_| random.u8(1..)).collect();
    let scratch = Scratch::with(&[("ok.php", PLAIN_PHP)]);
    scratch.write("Noise.java", noise);
    scratch.write("Zeros.java", vec![0; 1 << 20]);
    let ranking = scratch.json("scan");
    assert_eq!(column(&ranking["results"], "path"), ["ok.php"]);
    assert_eq!(column(&ranking["skipped"], "reason"), ["too costly to parse", "not text"]);
}

#[test]
fn a_file_that_does_not_parse_is_still_judged() {
    let scratch = Scratch::repo(&[("ok.php", PLAIN_PHP)]);
    scratch.write("broken.php", RISKY_PHP.replacen("<?php", "<?php ) class {", 1));
    scratch.git(&["add", "-A"]);
    let check = scratch.run("check --staged --threshold 80");
    assert_eq!(check.code, 1, "{}{}", check.stdout, check.stderr);
    assert!(check.stdout.contains("broken.php"));
}

#[test]
fn a_class_without_methods_has_no_negative_metric() {
    let scratch = Scratch::with(&[("A.java", "class A {}"), ("b.php", "<?php class B {}")]);
    let table = scratch.run("metrics --level class").ok();
    assert_eq!(table.lines().count(), 3);
    assert!(!table.contains('-') && !table.contains("NaN"), "{table}");
}

#[test]
fn the_projects_own_settings_are_not_read_through_a_link_or_a_pipe() {
    for (name, args) in [("riskrank.toml", "scan"), ("CODEOWNERS", "scan --by owner")] {
        let scratch = Scratch::repo(&[("a.php", PLAIN_PHP), (name, ""), ("../key", "* @secret")]);
        let path = scratch.root().join(name);
        fs::remove_file(&path).unwrap();
        symlink("../key", &path).unwrap();
        scratch.run(args).refused("symlink");
        fs::remove_file(&path).unwrap();
        Run::of(scratch.command("mkfifo").arg(name)).ok();
        scratch.run(args).refused("not a regular file");
    }
}

#[test]
fn sarif_has_encoded_paths_from_the_root_even_for_a_subfolder() {
    let scratch = Scratch::repo(&[("web/a b#1%.php", RISKY_PHP), ("b.php", PLAIN_PHP)]);
    let mut inside = scratch.riskrank("scan --format sarif");
    inside.current_dir(scratch.root().join("web"));
    for mut command in [inside, scratch.riskrank("scan web --format sarif")] {
        let sarif: Value = Run::of(&mut command).ok().parse().unwrap();
        let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "web/a%20b%231%25.php");
    }
}
