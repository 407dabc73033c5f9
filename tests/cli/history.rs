//! History: when it is used, and what it may know.

use serde_json::Value;

use crate::support::{RISKY_PHP, Scratch, column};

/// Two files that differ only in their past, in which `b` had two security fixes.
fn twins() -> Scratch {
    let scratch =
        Scratch::repo(&[("a/page.php", RISKY_PHP), ("b/page.php", &format!("{RISKY_PHP}\n\n"))]);
    for (date, text) in [("2021-03-01", format!("{RISKY_PHP}\n")), ("2021-06-01", RISKY_PHP.into())]
    {
        scratch.write("b/page.php", text);
        scratch.commit_on(date, "Fix XSS in the form");
    }
    scratch
}

fn paths(ranking: &Value) -> Vec<String> {
    column(&ranking["results"], "path")
}

#[test]
fn earlier_fixes_raise_a_file_and_follow_it_through_renames() {
    let scratch = twins();
    assert_eq!(paths(&scratch.json("scan --no-history")), ["a/page.php", "b/page.php"]);
    scratch.git(&["mv", "b/page.php", "b/x.php"]);
    scratch.commit_on("2021-07-01", "Rename");
    scratch.write("c/x.php", format!("{RISKY_PHP}\n"));
    scratch.git(&["rm", "-q", "b/x.php"]);
    scratch.commit_on("2021-08-01", "Move and edit");
    let evidence = scratch.json("explain c/x.php")["evidence"].to_string();
    assert!(evidence.contains("2 security fixes since 2021"), "{evidence}");
}

#[test]
fn nothing_after_the_scanned_commit_changes_a_score() {
    let scratch = twins();
    let commit = scratch.git(&["rev-parse", "HEAD"]);
    let scan = || scratch.json(&format!("scan --no-cache --level function --rev {commit}"));
    let before = scan();
    assert_eq!(
        (&before["model"]["history"], paths(&before)[0].as_str()),
        (&true.into(), "b/page.php")
    );
    // Later commits, even ones that claim an earlier date, and a changed work tree.
    for date in ["2020-06-01", "2030-01-01"] {
        scratch.write("a/page.php", format!("{RISKY_PHP}{date}"));
        scratch.write("riskrank.toml", "exclude = ['b']");
        scratch.commit_on(date, "Fix CVE-2030-0001");
    }
    scratch.write("a/more.php", RISKY_PHP);
    assert_eq!(scan(), before);
}

#[test]
fn a_shallow_clone_is_scored_by_its_code_and_says_so() {
    let scratch = twins();
    scratch.git(&["clone", "-q", "--depth=1", "--no-local", ".", "../shallow"]);
    let run = scratch.run("scan ../shallow --format json");
    assert!(
        run.stderr.contains("scored by the code alone: this clone is shallow"),
        "{}",
        run.stderr
    );
    assert_eq!(run.ok(), scratch.run("scan --no-history --format json").ok());
}
