//! The places to read first, and what the gate names without judging it.

use crate::check::{HANDLERS, check};
use crate::support::{PLAIN_PHP, Scratch, column};

#[test]
fn a_large_change_gets_five_short_places_with_findings_first() {
    let repo = Scratch::repo(&[("plain.php", PLAIN_PHP)]);
    let parsing = |name: usize| {
        let line = |it| {
            format!(
                "    $out .= file_get_contents($url . '{name}-{it}') . unserialize(base64_decode($token));\n"
            )
        };
        format!(
            "<?php\nfunction load{name}($url, $token) {{\n{}    return $out;\n}}\n",
            String::from_iter((0..40).map(line))
        )
    };
    (0..8).for_each(|name| repo.write(format!("load{name}.php"), parsing(name)));
    repo.write("z.php", "<?php\nheader('Location: ' . $_GET['to']);\n");
    let (_, report) = check(&repo, "--base HEAD --threshold 100");
    let focus = report["focus"].as_array().unwrap();
    assert_eq!(
        (focus.len(), &focus[0]["path"], &focus[0]["start_line"]),
        (5, &"z.php".into(), &2.into())
    );
    for place in focus {
        assert!(
            place["end_line"].as_u64().unwrap() - place["start_line"].as_u64().unwrap() < 15,
            "{place}"
        );
    }
    assert!(focus[1]["reasons"].to_string().contains("new code in `load"), "{report}");
    assert!(repo.run("check --base HEAD").stdout.contains("\nRead first:\n  1. z.php:2\n"));
    let summary = repo.run("check --base HEAD --format markdown").stdout;
    assert!(summary.find("### Read first").unwrap() < summary.find("### New flow").unwrap());
}

#[test]
fn plain_code_and_moved_code_get_no_place() {
    let repo = Scratch::repo(&[("a.php", &format!("<?php{HANDLERS}")), ("b.php", PLAIN_PHP)]);
    repo.write("a.php", PLAIN_PHP.replace("width", "height"));
    repo.write("b.php", format!("{PLAIN_PHP}{HANDLERS}"));
    let (code, report) = check(&repo, "--base HEAD");
    assert_eq!((code, &report["focus"]), (0, &serde_json::json!([])));
}

#[test]
fn files_that_set_the_project_up_are_named_and_tests_are_not() {
    let repo = Scratch::repo(&[
        ("a.php", PLAIN_PHP),
        ("composer.json", "{}"),
        ("web/.htaccess", "Deny"),
        ("pom.xml", ""),
    ]);
    for path in [
        ".github/workflows/ci.yml",
        "Dockerfile",
        "composer.json",
        "tests/ATest.php",
        "tests/composer.json",
    ] {
        repo.write(path, PLAIN_PHP);
    }
    repo.git(&["rm", "-q", "web/.htaccess"]);
    let reasons = column(&check(&repo, "--base HEAD").1["skipped"], "reason");
    assert_eq!(
        reasons,
        ["workflow", "container file", "dependency manifest", "test", "security configuration"]
    );
    let text = repo.run("check --base HEAD").ok();
    assert!(text.contains("4 changed files were not judged") && !text.contains("tests/"), "{text}");
}
