//! Which files are ranked: roles, config, and input that cannot be used.

use crate::support::{PLAIN_PHP, Scratch, column};

fn project() -> Scratch {
    let paths =
        ["app.php", "legacy/old.php", "tests/app.php", "vendor/x/x.php", "examples/demo/a.php"];
    Scratch::repo(&paths.map(|path| (path, PLAIN_PHP)))
}

#[track_caller]
fn check(scratch: &Scratch, args: &str, expected: &[&str]) {
    let mut ranked = column(&scratch.json(&format!("scan {args}"))["results"], "path");
    ranked.sort();
    assert_eq!(ranked, expected);
}

#[test]
fn roles_are_skipped_listed_and_can_be_brought_back() {
    let scratch = project();
    scratch.write("tool.rb", "");
    scratch.write("vi.ts", "<?xml version='1.0'?><TS></TS>");
    let reasons = column(&scratch.json("scan")["skipped"], "reason");
    assert_eq!(
        reasons,
        ["example", "test", "unsupported language: Ruby", "vendored", "unsupported language: XML"]
    );
    let text = scratch.run("scan").ok();
    assert!(text.contains(
        "Skipped: 1 example, 1 test, 1 vendored.\nIn languages that riskrank does not read: 1 Ruby, 1 XML."
    ));
    check(&scratch, "--include-roles test", &["app.php", "legacy/old.php", "tests/app.php"]);
    check(&scratch, "--include vendor/x --exclude legacy", &["app.php", "vendor/x/x.php"]);
    check(&scratch, "examples/demo tests/app.php", &["examples/demo/a.php", "tests/app.php"]);
}

#[test]
fn a_repository_refines_its_organisations_config() {
    let scratch = project();
    scratch.write("../org.toml", "exclude = ['legacy/']\nfail_above = 0");
    scratch.write("riskrank.toml", "\u{feff}include = ['tests/**']\r\nfail_above = 100\r\n");
    check(&scratch, "--config ../org.toml", &["app.php", "tests/app.php"]);
    check(&scratch, "--rev HEAD", &["app.php", "legacy/old.php"]);
}

#[test]
fn bad_config_is_named() {
    let scratch = project();
    for (config, expected) in [
        ("exlude = []", "unknown field `exlude`"),
        (
            "[rules]\nflow = false",
            r#"hint: a rule is "fail", "list" or "off", as in `flow = "off"`"#,
        ),
        ("[framework]\nname = 'a'", "hint: there may be several, so write `[[framework]]`"),
        (
            "[[framework]]\nname = 'a'\n[framework.sinks]\nkind = 'sql'",
            "write `[[framework.sinks]]`",
        ),
        ("threshold = 950", "a score lies between 0 and 100"),
        ("exclude = ['a[']", "in `exclude`: 'a['"),
        ("exclude = ['{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}']", "over 1000 patterns"),
        ("exclude = ['!a']", "a pattern cannot be negated"),
        ("include = ['a\\b']", "folders are separated by /"),
        ("model = '../m'", "must be a path inside the project"),
        ("model = 'app.php'", "it is not a riskrank model\nhint: "),
    ] {
        scratch.write("riskrank.toml", config);
        scratch.run("scan").refused(expected);
    }
}

#[test]
fn ignore_rules_hide_only_untracked_files() {
    let scratch = project();
    scratch.write(".gitignore", "legacy/\nbuild/\n");
    scratch.write("build/out.php", PLAIN_PHP);
    scratch.write("new.php", PLAIN_PHP);
    std::fs::remove_file(scratch.root().join("app.php")).unwrap();
    check(&scratch, "", &["legacy/old.php", "new.php"]);
    check(&scratch, "build", &["build/out.php"]);
}

#[test]
fn files_that_cannot_be_used_are_named_and_the_rest_ranked() {
    let scratch = Scratch::with(&[
        ("Broken.java", "class A {\n void f() { g(); }\n int = ;\n}"),
        ("Costly.java", &") ] } class ( [ ".repeat(100_000)),
        ("large.php", &" ".repeat((4 << 20) + 1)),
    ]);
    scratch.write("LATIN.PHP", b"<?php echo 'caf\xe9';");
    let ranking = scratch.json("scan");
    assert_eq!(
        column(&ranking["skipped"], "reason"),
        ["too costly to parse", "too large: over 4 MiB"]
    );
    let mut errors = column(&ranking["results"], "syntax_error");
    errors.sort();
    assert_eq!(errors, ["3", "null"]);
    assert!(scratch.run("scan").ok().contains("Not ranked: large.php (too large: over 4 MiB)."));
}

#[test]
fn a_job_that_cannot_be_done_gets_a_hint() {
    let scratch = project();
    scratch.run("scan nowhere").refused("cannot read 'nowhere': entity not found\nhint: ");
    scratch
        .run("scan --rev v9")
        .refused("unknown revision 'v9': this clone does not have that commit\nhint: ");
    scratch.run("scan nowhere --rev HEAD").refused("has no 'nowhere'\nhint: ");
    scratch.run("scan --exclude *.php").refused("nothing to scan");
    Scratch::with(&[("notes.txt", "")])
        .run("scan")
        .refused("found no source files\nhint: riskrank reads java, php");
}

#[test]
fn a_failed_run_leaves_the_output_file_alone() {
    let scratch = project();
    scratch.write("out.json", "earlier");
    assert_eq!(scratch.run("scan --rev v9 --output out.json").code, 2);
    assert_eq!(scratch.read("out.json"), "earlier");
    assert_eq!(scratch.run("scan --format json --output out.json").ok(), "");
    assert_eq!(scratch.read("out.json"), scratch.run("scan --format json").ok());
}

#[test]
fn a_folder_with_its_own_licence_and_holder_is_a_library() {
    let by = |holder: &str| format!("<?php /* Copyright (c) 2020 {holder} */ f();");
    let scratch = Scratch::with(&[
        ("LICENSE", "Copyright 2020 The Shop"),
        ("index.php", PLAIN_PHP),
        ("lib/mail/LICENSE.txt", ""),
        ("lib/mail/src/send.php", &by("Postal Ltd")),
        ("lib/cart/LICENSE.txt", ""),
        ("lib/cart/cart.php", &by("Shop")),
        ("lib/tax/tax.php", &by("Revenue Ltd")),
    ]);
    check(&scratch, "", &["index.php", "lib/cart/cart.php", "lib/tax/tax.php"]);
    check(&scratch, "lib/mail/src/send.php", &["lib/mail/src/send.php"]);
    assert_eq!(column(&scratch.json("scan")["skipped"], "reason"), ["vendored"]);
}
