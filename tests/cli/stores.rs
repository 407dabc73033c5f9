//! A finding is kept, and is listed, wherever in a project it was recorded.

use std::fs;

use serde_json::Value;

use crate::support::{PLAIN_PHP, Run, Scratch, column};

fn run_in(scratch: &Scratch, folder: &str, args: &str) -> Run {
    Run::of(scratch.riskrank(args).current_dir(scratch.root().join(folder)))
}

#[track_caller]
fn find(scratch: &Scratch, folder: &str, code: &str) -> String {
    let add = format!("review add {code} --by ann -m UNDISCLOSED --finding other");
    run_in(scratch, folder, &add).ok().split(' ').nth(1).unwrap().into()
}

#[track_caller]
fn listed(scratch: &Scratch, folder: &str) -> Vec<String> {
    let status: Value =
        run_in(scratch, folder, "review status --format json").ok().parse().unwrap();
    let row =
        |it: &Value| format!("{}:{} {} {}", it["path"], it["line"], it["status"], it["state"]);
    status["findings"].as_array().unwrap().iter().map(|it| row(it).replace('"', "")).collect()
}

fn submodule(scratch: &Scratch, folder: &str, args: &[&str]) {
    scratch.git(&[&["-C", folder, "-c", "protocol.file.allow=always", "submodule"], args].concat());
}

fn check_out(scratch: &Scratch, folder: &str) {
    submodule(scratch, folder, &["update", "-q", "--init", "--recursive"]);
}

/// It has the submodule `lib/mid`, which has the submodule `deep`, and so has its second work tree.
fn superproject() -> [Scratch; 3] {
    let all = ["a.php", "b.php", "c.php"].map(|file| Scratch::repo(&[(file, PLAIN_PHP)]));
    for (outer, folder) in [(1, "deep"), (0, "lib/mid")] {
        submodule(
            &all[outer],
            ".",
            &["add", "-q", all[outer + 1].root().to_str().unwrap(), folder],
        );
        all[outer].commit("Add a submodule");
    }
    all[0].git(&["worktree", "add", "-q", "../second"]);
    [".", "../second"].iter().for_each(|folder| check_out(&all[0], folder));
    all
}

#[test]
fn a_finding_in_a_submodule_outlives_its_work_tree_and_its_checkout() {
    let [scratch, ..] = &superproject();
    find(scratch, "../second/lib/mid", "b.php:3");
    let id = find(scratch, "../second", "lib/mid/deep/c.php:3");
    scratch.git(&["worktree", "remove", "--force", "../second"]);
    assert_eq!(listed(scratch, "lib/mid"), ["b.php:3 open holds", "deep/c.php:3 open holds"]);

    submodule(scratch, ".", &["deinit", "-f", "--all"]);
    fs::remove_dir_all(scratch.root().join(".git/modules")).unwrap();
    assert_eq!(
        listed(scratch, "."),
        ["lib/mid/b.php:3 open gone", "lib/mid/deep/c.php:3 open gone"]
    );
    scratch.run(&format!("review share {id}")).refused("not checked out");
    scratch.run(&format!("review close {id} --by ann -m Fixed")).ok();
    check_out(scratch, ".");
    assert_eq!(listed(scratch, "lib/mid/deep"), ["c.php:3 closed holds"]);
}

#[test]
fn a_superproject_lists_and_edits_the_findings_of_its_submodules() {
    let [scratch, ..] = &superproject();
    let [own, id] = ["a.php:3", "lib/mid/b.php:3"].map(|code| find(scratch, ".", code));
    scratch.run(&format!("review share {own} {id}")).refused("not in one project");
    scratch.run(&format!("review remove {own}")).ok();
    scratch.write("lib/mid/b.php", PLAIN_PHP.replace("function", "\nfunction"));
    assert_eq!(listed(scratch, "."), ["lib/mid/b.php:4 open holds"]);
    assert_eq!(scratch.json("review status a.php")["findings"], Value::Array(Vec::new()));
    let page = |flag| scratch.run(&format!("scan --format html {flag}")).ok().contains(&id);
    assert_eq!(["", "--no-source"].map(page), [true, false]);

    scratch.git(&["mv", "lib/mid", "moved"]);
    scratch.git(&["rm", "-qf", "a.php"]);
    scratch.run(&format!("review share {id}")).ok();
    assert!(scratch.root().join("moved/.riskrank/findings").is_dir());
    scratch.run(&format!("review close {id} --by ann -m Fixed")).ok();
    assert_eq!(listed(scratch, "."), ["moved/b.php:4 closed holds"]);
}

#[test]
fn a_finding_in_a_submodules_own_git_folder_is_read_and_then_moved_whole() {
    let [scratch, ..] = &superproject();
    let id = find(scratch, "../second", "lib/mid/b.php:3");
    let [new, old] = ["riskrank/modules/lib%2Fmid", "worktrees/second/modules/lib/mid/riskrank"]
        .map(|folder| scratch.root().join(".git").join(folder));
    let file = fs::read_dir(new.join("findings")).unwrap().next().unwrap().unwrap().path();
    let record = format!("later_key = 1\n{}", fs::read_to_string(&file).unwrap());
    fs::write(&file, &record).unwrap();
    fs::rename(new, old).unwrap();

    assert!(run_in(scratch, "../second/lib/mid", "scan --format html").ok().contains(&id));
    assert_eq!(listed(scratch, "../second"), ["lib/mid/b.php:3 open holds"]);
    scratch.git(&["worktree", "remove", "--force", "../second"]);
    assert_eq!(fs::read_to_string(file).unwrap(), record);
}

#[test]
fn outside_git_a_subfolder_uses_the_records_above_it() {
    let scratch = Scratch::with(&[
        ("a.php", PLAIN_PHP),
        ("web/b.php", PLAIN_PHP),
        ("web/c.php", "<?php f();"),
    ]);
    find(&scratch, ".", "a.php:3");
    let id = find(&scratch, "web", "b.php:3");
    run_in(&scratch, "web", &format!("review close {id} --by ann -m Fixed")).ok();
    assert!(!scratch.root().join("web/.riskrank").exists());
    assert_eq!(listed(&scratch, "."), ["a.php:3 open holds", "web/b.php:3 closed holds"]);
    assert_eq!(listed(&scratch, "web"), ["web/b.php:3 closed holds"]);
    let paths = |args| column(&scratch.json(args)["results"], "path");
    assert_eq!(paths("scan web --budget 100%"), ["web/c.php"]);
    assert!(paths("scan web").contains(&"c.php".into()), "a plain scan keeps its root");
}

#[test]
fn outside_git_the_findings_of_a_store_or_a_clone_below_are_listed() {
    let scratch = Scratch::with(&["a.php", "web/b.php", "api/c.php"].map(|it| (it, PLAIN_PHP)));
    scratch.git(&["init", "-q", "api"]);
    let id = find(&scratch, "web", "b.php:3");
    find(&scratch, ".", "api/c.php:3");
    scratch.run("review add a.php --by ann -m read").ok();
    scratch.run(&format!("review close {id} --by ann -m Fixed")).ok();
    assert_eq!(listed(&scratch, "."), ["api/c.php:3 open holds", "web/b.php:3 closed holds"]);
    assert_eq!(listed(&scratch, "web"), ["b.php:3 closed holds"]);
}
