//! What is published quotes no string and no comment.

use crate::support::{Run, Scratch};

const GUARDED: &str = "<?php\nfunction drop($id) {\n    check_permission('SECRET'); // SECRET\n    \
    delete_order($id);\n    log_it($id);\n}\n";

fn without_guard(text: &str) -> String {
    text.lines().filter(|it| !it.contains("check_permission")).map(|it| format!("{it}\n")).collect()
}

#[track_caller]
fn check_published(repo: &Scratch, command: &str, formats: &[&str], expected: &str) {
    for format in formats {
        let mut command = repo.riskrank(&format!("{command} --format {format}"));
        let shown = Run::of(command.envs((*format == "text").then_some(("CI", "true")))).stdout;
        let shown = shown.replace('\\', "");
        assert!(shown.contains(expected) && !shown.contains("SECRET"), "{format}: {shown}");
    }
}

const FORMATS: [&str; 5] = ["text", "markdown", "github", "sarif", "gitlab"];

#[test]
fn a_removed_line_is_masked_except_in_a_terminal_and_in_json() {
    let repo = Scratch::repo(&[("a.php", GUARDED)]);
    repo.write("a.php", without_guard(GUARDED));
    check_published(&repo, "check --base HEAD", &FORMATS, "- check_permission('***'); // ***");
    for format in ["text", "json"] {
        let shown = repo.run(&format!("check --base HEAD --format {format}")).stdout;
        assert!(shown.contains("- check_permission('SECRET'); // SECRET"), "{shown}");
    }
}

#[test]
fn a_clipped_string_of_a_renamed_file_is_masked() {
    let padding: String =
        (0..60).map(|it| format!("function f{it}() {{ return {it}; }}\n")).collect();
    let text = GUARDED.replace("'SECRET'", &format!("'{}'", "SECRET".repeat(30))) + &padding;
    let repo = Scratch::repo(&[("a.php", &text)]);
    repo.git(&["mv", "a.php", "b.php"]);
    repo.write("b.php", without_guard(&text));
    check_published(&repo, "check --base HEAD", &FORMATS, "- check_permission('***");
}

#[test]
fn no_fingerprint_confirms_a_guess_at_a_secret() {
    let report = |secret: &str| {
        let repo = Scratch::repo(&[("a.php", &GUARDED.replace("SECRET", secret))]);
        repo.write("a.php", without_guard(GUARDED));
        repo.run("check --base HEAD --format gitlab").stdout
    };
    assert_eq!(report("1234"), report("5678"));
}

#[test]
fn a_step_of_a_flow_is_masked_even_where_a_string_began_above_it() {
    let repo = Scratch::repo(&[("a.php", "<?php\n")]);
    repo.write("a.php", "<?php\nsystem('login\n  -p SECRET ' . $_GET['host']);\n");
    for command in ["check --base HEAD", "flows"] {
        check_published(&repo, command, &["text", "markdown"], "***' . $_GET['***']);");
        check_published(&repo, command, &["sarif"], "codeFlows");
        assert!(repo.run(command).stdout.contains("-p SECRET ' . $_GET['host']);"));
    }
}
