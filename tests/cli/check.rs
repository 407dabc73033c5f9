//! What the gate says of each kind of change.

use serde_json::Value;

use crate::support::{PLAIN_PHP, RISKY_PHP, Run, Scratch, column};

/// The functions of `RISKY_PHP`'s kind, which can be moved.
pub(crate) const HANDLERS: &str = r#"
function upload($db) {
    $path = '../uploads/' . $_POST['folder'] . '/' . $_FILES['file']['name'];
    if (move_uploaded_file($_FILES['file']['tmp_name'], $path)) {
        shell_exec("unzip -o $path -d ../uploads");
        echo '<a href="' . $path . '">' . $_POST['title'] . '</a>';
    }
    mysqli_query($db, 'DELETE FROM imports WHERE id = ' . $_GET['id']);
}
function download() {
    if ($_GET['token'] != $_COOKIE['admin_token']) {
        header('Location: ' . $_GET['return_url']);
    }
    $settings = unserialize($_COOKIE['settings']);
    readfile('../uploads/' . $_GET['file']);
    echo '<p>' . $_REQUEST['message'] . '</p>';
}
"#;

pub(crate) fn getters(count: usize) -> String {
    let getter =
        |n| format!("function side{n}($box) {{\n    return $box->side{n} + $box->margin;\n}}\n");
    (0..count).map(getter).collect()
}

/// These tests are about the rule `risk`, and must not turn on a model's last few points.
const SETTINGS: (&str, &str) =
    ("riskrank.toml", "rules = { flow = 'off', defence = 'off' }\nthreshold = 88");

pub(crate) fn shop() -> Scratch {
    Scratch::repo(&[SETTINGS, ("box.php", PLAIN_PHP), ("admin/import.php", RISKY_PHP)])
}

/// The exit status and the JSON report.
pub(crate) fn check(repo: &Scratch, args: &str) -> (i32, Value) {
    let run = repo.run(&format!("check {args} --format json"));
    (run.code, serde_json::from_str(&run.stdout).expect(&run.stderr))
}

#[track_caller]
fn expect(repo: &Scratch, args: &str, code: i32, concerns: &[(&str, &str)]) -> Value {
    let (status, report) = check(repo, args);
    let results = report["results"].as_array().unwrap().iter();
    let found: Vec<_> =
        results.map(|it| (it["path"].as_str().unwrap(), it["concern"].as_str().unwrap())).collect();
    assert_eq!((status, &found[..]), (code, concerns), "{:#}", report["files"]);
    report
}

#[test]
fn a_new_risky_file_fails_until_it_is_accepted() {
    let repo = shop();
    repo.write("upload.php", RISKY_PHP);
    let added = [("upload.php", "added")];
    let report = expect(&repo, "", 1, &added);
    assert_eq!(report["results"][0]["score_before"], Value::Null);
    assert_eq!(expect(&repo, "--accept reviewed", 0, &added)["verdict"], "accepted");
    assert_eq!(expect(&repo, "--fail-on never", 0, &added)["verdict"], "passed");
    expect(&repo, "--threshold 100", 0, &[]);
    expect(&repo, "admin", 0, &[]);
    Run::of(repo.riskrank("check --accept").arg(" ")).refused("needs a reason");
    let code = |reason| Run::of(repo.riskrank("check").env("RISKRANK_ACCEPT", reason)).code;
    assert_eq!(["", "reviewed"].map(code), [1, 0]);
    repo.write("Shape.java", "class Shape { int sides() { return 3; } }");
    expect(&repo, "Shape.java --threshold 0", 1, &[("Shape.java", "added")]);
}

#[test]
fn a_finding_says_what_changed_and_what_to_do() {
    let repo = shop();
    repo.write("box.php", format!("{PLAIN_PHP}{HANDLERS}"));
    let result = &expect(&repo, "", 1, &[("box.php", "added")])["results"][0];
    assert!(result["score_before"].as_f64().unwrap() < 70.0);
    assert_eq!(result["changed_lines"].to_string(), "[[5,21]]");
    let mut functions = column(&result["functions"], "name");
    functions.sort();
    assert_eq!(functions, ["download", "upload"]);
    assert!(result["reasons"][0].as_str().unwrap().contains("(line"));
    assert!(result["next"].as_str().unwrap().starts_with("have lines "));
}

#[test]
fn a_small_edit_to_risky_code_is_listed_only_if_every_edit_fails() {
    let repo = shop();
    repo.write("admin/import.php", RISKY_PHP.replace("-4", "-5"));
    expect(&repo, "", 0, &[]);
    expect(&repo, "--fail-on touched", 1, &[("admin/import.php", "touched")]);
}

#[test]
fn names_layout_and_comments_are_no_change() {
    let repo = shop();
    repo.git(&["mv", "admin/import.php", "upload_exec.php"]);
    let text = RISKY_PHP.replace("    ", "\t").replace(") {", ") // eval($_GET)\n{");
    repo.write("upload_exec.php", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let file = &expect(&repo, "--fail-on touched", 0, &[])["files"][0];
    assert_eq!(file["previous_path"], "admin/import.php");
    assert_eq!(file["score"], file["score_before"]);
}

#[test]
fn deletions_and_moves_add_no_risk() {
    let whole = format!("<?php\n{HANDLERS}{}", getters(40));
    let repo = Scratch::repo(&[SETTINGS, ("all.php", &whole), ("box.php", PLAIN_PHP)]);
    let passes = || {
        let (code, report) = check(&repo, "--threshold 0");
        assert_eq!(code, 0, "{:#}", report["files"]);
    };
    repo.write("all.php", format!("<?php\n{HANDLERS}"));
    passes();
    repo.write("all.php", format!("<?php\n{}", getters(40)));
    repo.write("box.php", format!("{PLAIN_PHP}{HANDLERS}"));
    passes();
    repo.write("box.php", PLAIN_PHP);
    repo.write("handlers.php", format!("<?php\nclass Handlers {{{HANDLERS}}}"));
    passes();
    repo.write(
        "handlers.php",
        format!("<?php\nclass Handlers {{{}}}", HANDLERS.replace("function", "static function")),
    );
    // Only the two edited lines count.
    expect(&repo, "", 0, &[]);
    // A copy is not a move.
    repo.write("all.php", &whole);
    expect(&repo, "", 1, &[("handlers.php", "added")]);
}

#[test]
fn padding_hides_nothing() {
    let repo = shop();
    // The same lines score lower in a file that the base has.
    for (path, start, threshold) in [("new.php", "<?php\n", 88), ("box.php", PLAIN_PHP, 75)] {
        let found = |padding| {
            repo.write(path, format!("{start}{HANDLERS}{}", getters(padding)));
            let args = format!("{path} --threshold {threshold}");
            column(&expect(&repo, &args, 1, &[(path, "added")])["results"][0]["findings"], "id")
        };
        assert_eq!(found(300), found(0));
    }
}

#[test]
fn other_changes_alter_no_score() {
    let repo = shop();
    repo.write("upload.php", RISKY_PHP);
    let alone = check(&repo, "upload.php").1["results"].clone();
    (0..30).for_each(|n| repo.write(format!("other/{n}.php"), RISKY_PHP));
    assert_eq!(check(&repo, "upload.php").1["results"], alone);
}

#[test]
fn a_change_cannot_relax_its_own_gate() {
    let repo = shop();
    repo.write("upload.php", RISKY_PHP);
    repo.write("riskrank.toml", "exclude = ['upload.php']\nfail_on = 'never'\nmodel = 'none'");
    let both = [("upload.php", "added"), ("riskrank.toml", "added")];
    assert_eq!(expect(&repo, "", 1, &both)["changes_config"], true);
    repo.write("riskrank.toml", "fail_on = 'never'");
    repo.git(&["add", "riskrank.toml"]);
    repo.git(&["commit", "-qm", "Only report"]);
    expect(&repo, "", 0, &[("upload.php", "added")]);
}

#[test]
fn a_file_that_leaves_the_scope_is_judged_as_before() {
    let old = format!("<?php\n{HANDLERS}");
    for (path, mark, reason) in [
        ("vendor/a.php", "", "vendored"),
        ("a.php", "// @generated\n", "generated"),
        ("a.txt", "", "unsupported language: unknown"),
    ] {
        let repo = Scratch::repo(&[SETTINGS, ("a.php", &old)]);
        repo.git(&["rm", "-q", "a.php"]);
        repo.write(path, format!("<?php\n{mark}{HANDLERS}eval($_GET['code']);"));
        repo.write("tests/b.php", RISKY_PHP);
        repo.write("c.rb", "eval(params[:code])");
        let (code, report) = check(&repo, "--fail-on touched");
        assert_eq!((code, column(&report["results"], "leaves_scope")), (1, vec![reason.into()]));
        assert_eq!(column(&report["skipped"], "reason"), ["unsupported language: Ruby", "test"]);
    }
}

/// A shop with a library in `mail`, which only its licence gives away.
fn shop_with_library() -> Scratch {
    let repo = shop();
    repo.write("mail/LICENSE", "Copyright 2019 Mailworks");
    repo.write("mail/send.php", format!("<?php\n// Copyright 2019 Mailworks\n{HANDLERS}"));
    repo.commit("Copy");
    repo
}

fn append_call(repo: &Scratch, path: &str) {
    repo.write(path, repo.read(path) + "eval($_GET['code']);");
}

#[test]
fn a_library_is_out_of_scope_wherever_it_moves() {
    let repo = shop_with_library();
    append_call(&repo, "mail/send.php");
    repo.write("mail/new.php", RISKY_PHP);
    assert_eq!(column(&expect(&repo, "", 0, &[])["skipped"], "reason"), ["vendored"; 2]);
    expect(&repo, "mail/new.php", 1, &[("mail/new.php", "added")]);
    repo.git(&["mv", "mail", "post"]);
    assert_eq!(column(&expect(&repo, "", 0, &[])["skipped"], "reason"), ["vendored"; 2]);
    repo.git(&["mv", "admin/import.php", "post/import.php"]);
    assert_eq!(column(&expect(&repo, "", 0, &[])["files"], "leaves_scope"), ["vendored"]);
}

#[test]
fn a_licence_that_moves_into_the_product_makes_no_library() {
    let repo = shop_with_library();
    repo.git(&["mv", "mail/LICENSE", "admin/LICENSE"]);
    repo.write("admin/new.php", RISKY_PHP);
    expect(&repo, "", 1, &[("admin/new.php", "added")]);
}

#[test]
fn code_that_enters_the_scope_is_new() {
    let repo = Scratch::repo(&[("tests/upload.php", RISKY_PHP)]);
    repo.git(&["mv", "tests/upload.php", "upload.php"]);
    expect(&repo, "", 1, &[("upload.php", "added")]);

    let repo = Scratch::repo(&[SETTINGS, ("a.php", &format!("<?php\n// @generated\n{HANDLERS}"))]);
    repo.write("a.php", format!("<?php\n{HANDLERS}"));
    expect(&repo, "", 1, &[("a.php", "added")]);

    let repo = shop_with_library();
    repo.git(&["mv", "mail/send.php", "send.php"]);
    expect(&repo, "", 1, &[("send.php", "added")]);

    let repo = shop_with_library();
    repo.git(&["rm", "-q", "mail/LICENSE"]);
    append_call(&repo, "mail/send.php");
    expect(&repo, "", 1, &[("mail/send.php", "added")]);
}

#[cfg(unix)]
#[test]
fn a_rename_that_leaves_a_symlink_is_a_rename() {
    let repo = shop();
    std::fs::rename(repo.root().join("admin/import.php"), repo.root().join("load.php")).unwrap();
    std::os::unix::fs::symlink("../load.php", repo.root().join("admin/import.php")).unwrap();
    assert_eq!(expect(&repo, "", 0, &[])["files"][0]["previous_path"], "admin/import.php");
    repo.git(&["add", "-A"]);
    expect(&repo, "--cached", 0, &[]);
}

#[test]
fn a_deleted_path_can_be_named() {
    let repo = shop();
    repo.git(&["rm", "-qr", "admin"]);
    expect(&repo, "admin", 0, &[]);
    repo.run("check admni").refused("neither side of the change has 'admni'");
}

#[test]
fn no_output_overwrites_another() {
    let repo = shop();
    repo.run("check -o a.json --also sarif=./a.json").refused("two formats");
    let both = repo.run("check --also json=- -o -").ok();
    assert!(both.starts_with('{') && both.contains("}\nPassed"), "{both}");
}

#[test]
fn what_cannot_be_read_does_not_pass() {
    let repo = shop();
    repo.write("box.php", format!("{PLAIN_PHP}{HANDLERS}\nfunction broken( {{"));
    assert!(expect(&repo, "", 1, &[("box.php", "added")])["results"][0]["syntax_error"].is_u64());
    let noise = format!("<?php {}", ") ] => , } :: ".repeat(50));
    for (content, cause) in [
        (&noise, "does not parse"),
        (&"\0".repeat(99), "not text"),
        (&" ".repeat(5 << 20), "too large"),
    ] {
        repo.write("box.php", content);
        repo.run("check --accept reviewed").refused(cause);
    }
    // It was so before, and this change is not to blame.
    repo.commit("Grow");
    repo.write("box.php", " ".repeat(6 << 20));
    assert_eq!(column(&expect(&repo, "", 0, &[])["skipped"], "path"), ["box.php"]);
    repo.git(&["checkout", "box.php"]);
    repo.git(&["mv", "box.php", "crate.php"]);
    assert_eq!(column(&expect(&repo, "--staged", 0, &[])["skipped"], "path"), ["crate.php"]);
}

#[test]
fn a_change_without_source_files_says_so() {
    let repo = shop();
    repo.write("README.md", "Shop");
    assert!(repo.run("check").ok().starts_with("Passed: the change has no source files"));
}

#[test]
fn one_run_writes_each_format_and_names_stay_text() {
    let repo = shop();
    let path = "a,b #[c]%_##[error].php";
    repo.write(path, PLAIN_PHP);
    repo.commit("Add");
    repo.write(path, format!("{PLAIN_PHP}{HANDLERS}"));
    let run = repo.run("check --format github --also sarif=s --also markdown=m --also gitlab=g");
    assert_eq!(run.code, 1);
    assert!(run.stdout.starts_with("::error file=a%2Cb #[c]%25_"), "{}", run.stdout);
    assert!(!run.stdout.contains("##["));
    assert!(repo.read("m").contains(r"a,b \#\[c\]%\_"));
    let json = |file| serde_json::from_str::<Value>(&repo.read(file)).unwrap();
    let result = &json("s")["runs"][0]["results"][0];
    let region = &result["locations"][0]["physicalLocation"]["region"];
    assert_eq!((&result["level"], &region["endLine"]), (&"warning".into(), &region["startLine"]));
    assert!(region["startLine"].as_u64().unwrap() > 4);
    assert_eq!(json("g")[0]["location"]["path"], path);
}

#[test]
fn a_replay_agrees_with_the_gate() {
    let repo = Scratch::repo(&[("box.php", PLAIN_PHP)]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("upload.php", RISKY_PHP);
    repo.commit("Add uploads");
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "topic"]);
    repo.write("upload.php", RISKY_PHP.replace("-4", "-5"));
    repo.commit("Edit");
    let changes = &repo.json("check --replay 9")["changes"];
    assert_eq!(column(changes, "verdict"), ["passed", "failed", "passed"]);
    for change in changes.as_array().unwrap() {
        let (_, report) = check(&repo, &format!("--head {}", change["commit"].as_str().unwrap()));
        assert_eq!(report["files"], change["files"]);
    }
    assert!(
        repo.run("check --replay 2")
            .ok()
            .contains("1 (50.0%) would fail, 0 (0.0%) would be listed")
    );
}

#[test]
fn input_that_reaches_a_dangerous_call_fails_in_a_small_file_too() {
    let scratch = Scratch::repo(&[("box.php", PLAIN_PHP), ("lib/keep.txt", "")]);
    scratch.write("run.php", "<?php\nsystem($_GET['c']);\n");
    // From another folder, which narrows nothing.
    let mut check = scratch.riskrank("check --base HEAD --format json");
    let report = Run::of(check.current_dir(scratch.root().join("lib"))).stdout;
    let results = &serde_json::from_str::<Value>(&report).unwrap()["results"];
    assert_eq!(column(results, "concern"), ["added"]);
    assert_eq!(
        results[0]["reasons"][0],
        "request input now reaches a command at run.php:2 (command injection, CWE-78)"
    );
    scratch.commit("Add");
    scratch.write("run.php", "<?php\nsystem($_GET['d']);\n");
    assert_eq!(scratch.json("check --base HEAD")["results"], serde_json::json!([]));
}

#[test]
fn a_broken_config_is_refused_and_can_be_mended() {
    let scratch = Scratch::repo(&[("box.php", PLAIN_PHP)]);
    scratch.write("riskrank.toml", "treshold = 97");
    scratch.run("check --base HEAD").refused("the change breaks the config");
    scratch.commit("Break");
    scratch.write("riskrank.toml", "threshold = 97");
    scratch.run("check --base HEAD").refused("the base's config is broken");
    assert_eq!(scratch.json("check --base HEAD --accept mended")["threshold"], 97.0);
}
