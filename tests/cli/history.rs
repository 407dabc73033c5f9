//! History: when it is used, and what it may know.

use serde_json::Value;

use crate::support::{PLAIN_PHP, RISKY_PHP, Run, Scratch, column};

/// How many commits a scan reads.
const NEWEST: usize = 10_000;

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
fn a_fix_that_was_copied_to_a_merged_branch_counts_once() {
    let scratch = twins();
    let fix = scratch.git(&["rev-parse", "HEAD"]);
    scratch.git(&["checkout", "-qb", "stable", "HEAD~"]);
    scratch.commit_on("2021-06-02", "Open the branch");
    scratch.git(&["cherry-pick", "-x", &fix]);
    scratch.git(&["merge", "-q", "-m", "Merge", &fix]);
    check_evidence(&scratch, "b/page.php", "2 security fixes since 2021");
    let commits = column(&scratch.json("explain b/page.php")["commits"], "id");
    assert_eq!((commits.len(), &commits[0]), (2, &fix));
}

#[test]
fn the_fixes_that_a_reason_counts_are_named() {
    let scratch = twins();
    scratch.write("b/page.php", format!("{RISKY_PHP} "));
    scratch.commit_on("2021-09-01", "Fix XSS \x1b[31min red\n\nThe body.");
    let ids = scratch.git(&["log", "-3", "--format=%H"]);
    let ids: Vec<_> = ids.lines().collect();
    let text = scratch.run("explain b/page.php").ok();
    assert!(
        text.contains(&format!("{} 2021-06-01 Fix XSS in the form\n", &ids[1][..10])),
        "{text}"
    );
    assert!(text.contains("in red\n") && !text.contains('\x1b'), "{text}");
    assert_eq!(column(&scratch.json("explain b/page.php")["commits"], "id"), ids);

    let evidence = scratch.json("scan b")["results"][0]["evidence"].take();
    let fixes = evidence.as_array().unwrap().iter().find(|it| it["kind"] == "security_fixes");
    assert_eq!(fixes.unwrap()["commits"], serde_json::json!(ids));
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

/// Adds a line to a file, in a commit by this author.
fn edit(scratch: &Scratch, path: &str, author: &str, message: &str) -> String {
    scratch.write(path, format!("{}// {message}\n", scratch.read(path)));
    scratch.git(&["commit", "-qam", message, "--author", author]);
    scratch.git(&["rev-parse", "HEAD"])
}

#[track_caller]
fn check_evidence(scratch: &Scratch, path: &str, expected: &str) {
    let evidence = scratch.json(&format!("explain {path}"))["evidence"].to_string();
    assert!(evidence.contains(expected), "{evidence}");
}

#[test]
fn a_subtree_keeps_its_history_and_lends_it_to_no_namesake() {
    let library = Scratch::repo(&[("old.php", RISKY_PHP)]);
    edit(&library, "old.php", "Ann <a@x>", "Fix XSS");
    library.git(&["mv", "old.php", "page.php"]);
    library.commit("Rename");
    let scratch = Scratch::repo(&[("page.php", RISKY_PHP), ("plain.php", PLAIN_PHP)]);
    for (options, fixes) in [("--allow-unrelated-histories", 2), ("--no-ff", 3)] {
        edit(&library, "page.php", "Ann <a@x>", "Fix SQL injection");
        scratch.git(&["fetch", "-q", library.root().to_str().unwrap(), "main"]);
        scratch.git(&["merge", "-q", "-s", "ours", "--no-commit", options, "FETCH_HEAD"]);
        scratch.write("parts/lib/page.php", library.read("page.php"));
        scratch.commit("Bring the library in");
        check_evidence(&scratch, "parts/lib/page.php", &format!("{fixes} security fixes"));
    }
    assert!(!scratch.run("explain page.php").ok().contains("security fix"));
}

#[cfg(feature = "typescript")]
#[test]
fn history_follows_an_edited_file_to_a_new_extension() {
    let code = "export function run(request) { exec(request.query.name); }\n";
    let scratch = Scratch::repo(&[("m.js", code), ("n.js", "export const n = 1;")]);
    edit(&scratch, "m.js", "Ann <a@x>", "Fix command injection");
    scratch.git(&["mv", "m.js", "m.ts"]);
    scratch.write("m.ts", code.replace("(request)", "(request: Request)"));
    scratch.commit("Add types");
    check_evidence(&scratch, "m.ts", "1 security fix");
}

#[test]
fn only_people_and_their_real_edits_are_churn() {
    let scratch = Scratch::repo(&[("page.php", RISKY_PHP), ("plain.php", PLAIN_PHP)]);
    for author in ["Ann <a@x>", "A. Lee <A@x>", "ann-lee <old@x>", "Ann <a@x>", "tidy[bot] <t@x>"] {
        edit(&scratch, "page.php", author, "Tweak");
    }
    let reformat = edit(&scratch, "page.php", "Bo <b@x>", "Reformat");
    scratch.write(".mailmap", "\u{feff}Ann <a@x>\r\nAnn <a@x> <old@x>\r\n");
    scratch.write(".git-blame-ignore-revs", format!("# Layout\r\n{reformat} # all of it\r\n"));
    check_evidence(&scratch, "page.php", "6 commits by 5 authors");
    scratch.commit("Say who is who");
    check_evidence(&scratch, "page.php", "5 commits by 2 authors");
}

#[test]
fn a_subtree_may_share_its_first_commits_and_have_merges_of_its_own() {
    let scratch = Scratch::repo(&[("plain.php", PLAIN_PHP)]);
    scratch.git(&["switch", "-qc", "library"]);
    scratch.git(&["switch", "-qc", "topic"]);
    scratch.write("page.php", RISKY_PHP);
    scratch.commit("Add a page");
    edit(&scratch, "page.php", "Ann <a@x>", "Fix XSS");
    scratch.git(&["switch", "-q", "library"]);
    scratch.git(&["merge", "-q", "--no-ff", "-m", "Merge", "topic"]);
    scratch.git(&["switch", "-q", "main"]);
    scratch.git(&["merge", "-q", "-s", "ours", "--no-commit", "--no-ff", "library"]);
    scratch.git(&["read-tree", "--prefix=lib/", "-u", "library"]);
    scratch.commit("Bring the library in");
    check_evidence(&scratch, "lib/page.php", "1 security fix");
    scratch.git(&["mv", "lib", "parts"]);
    scratch.commit("Move it");
    check_evidence(&scratch, "parts/page.php", "1 security fix");
}

#[test]
fn a_log_that_was_appended_to_gives_what_a_fresh_one_does() {
    let scratch = twins();
    let agrees = |flags: &str| {
        let scan = format!("scan --format json {flags}");
        assert_eq!(scratch.run(&scan).ok(), scratch.run(&format!("{scan} --no-cache")).ok());
    };
    let (author, path) = ("Ann <ann@example.com>", &*paths(&scratch.json("scan"))[1]);
    edit(&scratch, path, author, "Fix SQL injection");
    agrees("");
    scratch.git(&["mv", path, "moved.php"]);
    scratch.commit("Move");
    agrees("");
    agrees("--rev HEAD~3");
    scratch.git(&["reset", "-q", "--hard", "HEAD~2"]);
    edit(&scratch, path, author, "Tidy");
    agrees("");
}

#[test]
fn only_the_newest_commits_are_read() {
    let scratch = Scratch::repo(&[("old.php", RISKY_PHP), ("new.php", RISKY_PHP)]);
    edit(&scratch, "old.php", "Ann <ann@example.com>", "Fix XSS");
    let time: u64 = scratch.git(&["log", "-1", "--format=%ct"]).trim().parse().unwrap();
    let grow = |count: usize| {
        let tip = scratch.git(&["rev-parse", "HEAD"]);
        let branch = scratch.git(&["symbolic-ref", "HEAD"]);
        let commit = format!(
            "commit {}\ncommitter Bo <bo@example.com> {time} +0000\ndata 0\n",
            branch.trim()
        );
        let stream = scratch.outside("commits");
        std::fs::write(
            &stream,
            format!("{commit}from {}\n{}", tip.trim(), commit.repeat(count - 1)),
        )
        .unwrap();
        let mut import = scratch.command("git");
        Run::of(
            import.args(["fast-import", "--quiet"]).stdin(std::fs::File::open(stream).unwrap()),
        )
        .ok();
        scratch.run("explain old.php").ok().contains("Fix XSS")
    };
    assert_eq!([grow(NEWEST - 1), grow(1)], [true, false]);
}
