//! Repositories of every kind and in every state, and git config made to hurt.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{PLAIN_PHP, RISKY_PHP, Run, Scratch, column};

#[test]
fn no_program_that_git_config_names_ever_runs() {
    let scratch =
        Scratch::repo(&[("a.php", PLAIN_PHP), (".gitattributes", "*.php filter=x diff=x\n")]);
    scratch.write("a.php", RISKY_PHP);
    scratch.commit("Change");
    let signed = scratch.git(&["cat-file", "commit", "HEAD"]).replacen(
        "\n\n",
        "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n",
        1,
    );
    scratch.write("../signed", signed);
    let head = scratch.git(&["hash-object", "-t", "commit", "-w", "../signed"]);
    scratch.git(&["update-ref", "HEAD", &head]);
    scratch.write("a.php", format!("{RISKY_PHP} "));
    let (program, marker) = (scratch.outside("program"), scratch.outside("marker"));
    fs::write(&program, format!("#!/bin/sh\ntouch {}\n", marker.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let keys = "core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand pager.log diff.external
        diff.x.textconv diff.x.command filter.x.clean filter.x.smudge gpg.program remote.origin.uploadpack";
    keys.split_whitespace()
        .for_each(|key| _ = scratch.git(&["config", key, program.to_str().unwrap()]));
    for (key, value) in [
        ("log.showSignature", "true"),
        ("remote.origin.promisor", "true"),
        ("remote.origin.url", "."),
    ] {
        scratch.git(&["config", key, value]);
    }

    let commands = [
        "scan",
        "scan --rev HEAD",
        "explain a.php",
        "metrics",
        "check --base HEAD~1 --fail-on never",
    ];
    for args in commands.iter().chain(&["check --staged", "check --replay 1"]) {
        scratch.run(args).ok();
    }
    // An object that is missing is what makes git ask a promisor remote.
    scratch.run(&format!("scan --rev {}", "1".repeat(40))).refused("unknown revision");
    assert!(!marker.exists());
    scratch.command("git").arg("diff").output().unwrap();
    assert!(marker.exists(), "the trap must work when git is used without care");
}

#[test]
fn every_kind_of_clone_gives_the_same_ranking() {
    let files = [("web/a.php", RISKY_PHP), ("lib/b.php", PLAIN_PHP)];
    let scratch = Scratch::repo(&files);
    let expected = scratch.json("scan");
    scratch.git(&["worktree", "add", "-q", "../linked"]);
    scratch.git(&["clone", "-q", "--sparse", ".", "../sparse"]);
    for clone in ["../linked", "../sparse"] {
        assert_eq!(scratch.json(&format!("scan {clone}")), expected, "{clone}");
    }
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let other = Scratch::with(&files);
        // Reftable needs git 2.45.
        if Run::of(other.command("git").args(["init", "-q", format])).code == 0 {
            other.commit("Start");
            assert_eq!(other.json("scan --rev HEAD"), expected, "{format}");
        }
    }
}

#[test]
fn the_gate_judges_a_change_in_every_kind_of_clone() {
    let scratch = Scratch::repo(&[("lib/b.php", PLAIN_PHP)]);
    scratch.git(&["config", "uploadpack.allowFilter", "true"]);
    scratch.git(&["worktree", "add", "-q", "../linked"]);
    let kinds =
        [("sparse", "--sparse"), ("shallow", "--depth=1"), ("partial", "--filter=blob:none")];
    for (name, flag) in kinds {
        scratch.git(&["clone", "-q", "--no-local", flag, ".", &format!("../{name}")]);
    }
    scratch.write("../sha256/lib/b.php", PLAIN_PHP);
    for args in ["init -q --object-format=sha256", "add -A", "commit -qm Start"] {
        scratch.git(&format!("-C ../sha256 {args}").split(' ').collect::<Vec<_>>());
    }
    let verdict = |clone: &str| {
        scratch.write(format!("../{clone}/a.php"), RISKY_PHP);
        scratch.git(&["-C", &format!("../{clone}"), "add", "a.php"]);
        let check = scratch.run(&format!("check ../{clone} --staged --threshold 80 --no-cache"));
        assert_eq!(check.code, 1, "{clone}: {}", check.stderr);
        check.stdout.lines().take(3).collect::<String>()
    };
    let expected = verdict("project");
    for clone in ["linked", "sparse", "shallow", "partial", "sha256"] {
        assert_eq!(verdict(clone), expected, "{clone}");
    }
}

#[test]
fn a_partial_clone_is_not_made_to_fetch() {
    let scratch = Scratch::repo(&[("a.php", PLAIN_PHP), ("b.php", RISKY_PHP)]);
    scratch.write("b.php", "<?php");
    scratch.commit("Change");
    scratch.git(&["config", "uploadpack.allowFilter", "true"]);
    scratch.git(&["clone", "-q", "--no-local", "--filter=blob:none", ".", "../partial"]);
    assert_eq!(scratch.json("scan ../partial --no-cache"), scratch.json("scan --no-cache"));
    let older = scratch.json("scan ../partial --rev HEAD~1 --no-cache");
    assert_eq!(
        column(&older["skipped"], "reason"),
        ["unreadable: its content is not in this clone"]
    );
}

#[test]
fn repositories_in_odd_states() {
    let scratch = Scratch::with(&[("a.php", PLAIN_PHP)]);
    scratch.git(&["init", "-q", "-b", "main"]);
    assert!(scratch.run("scan").stderr.contains("no commits yet"));
    let first = scratch.commit("Start");
    for (branch, text) in [("left", "<?php one();"), ("right", "<?php two();")] {
        scratch.git(&["checkout", "-q", "-b", branch, &first]);
        scratch.write("a.php", text);
        scratch.commit(branch);
    }
    assert_eq!(Run::of(scratch.command("git").args(["merge", "left"])).code, 1);
    scratch.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{first},module")]);
    let ranking = scratch.json("scan");
    assert_eq!(column(&ranking["results"], "path"), ["a.php"]);
    assert_eq!(column(&ranking["skipped"], "reason"), ["submodule"]);
    Run::of(&mut scratch.riskrank_after("PATH=/nowhere", "scan"))
        .refused("git is not installed\nhint: install git");
}

#[test]
fn a_repository_that_another_user_owns_is_read() {
    let scratch = Scratch::repo(&[("a.php", RISKY_PHP)]);
    // Git's own switch for this case, since only root can give a folder away.
    let foreign = [("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")];
    assert!(
        Run::of(scratch.command("git").arg("log").envs(foreign)).stderr.contains("safe.directory")
    );
    for args in ["scan --no-cache", "scan --rev HEAD --no-cache", "check --base HEAD --no-cache"] {
        assert_eq!(Run::of(scratch.riskrank(args).envs(foreign)).ok(), scratch.run(args).ok());
    }
}

#[test]
fn a_submodule_is_listed_whether_filled_or_empty_and_is_scanned_on_its_own() {
    let library = Scratch::repo(&[("b.php", RISKY_PHP)]);
    let scratch = Scratch::repo(&[("a.php", PLAIN_PHP)]);
    let url = library.root().display().to_string();
    scratch.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "module"]);
    scratch.commit("Add a submodule");
    scratch.git(&["clone", "-q", ".", "../empty"]);
    for source in ["", "--rev HEAD", "../empty"] {
        let ranking = scratch.json(&format!("scan {source}"));
        assert_eq!(column(&ranking["results"], "path"), ["a.php"]);
        assert_eq!(column(&ranking["skipped"], "reason"), ["submodule"]);
    }
    scratch.run("check --base HEAD~1").ok();
    assert_eq!(scratch.json("scan module"), library.json("scan"));
    scratch.run("scan ../empty/module").refused("submodule");
}

#[test]
fn a_commit_may_claim_any_time() {
    let scratch = Scratch::repo(&[("a.php", PLAIN_PHP)]);
    let first = scratch.git(&["rev-parse", "HEAD"]);
    for time in ["0", "-1", "9223372036854775807", "99999999999999999999", "soon"] {
        scratch.write("a.php", format!("{RISKY_PHP}f('{time}');"));
        scratch.commit("Fix an SQL injection");
        let object = scratch.git(&["cat-file", "commit", "HEAD"]).replace("1577880000", time);
        scratch.write("../commit", object);
        let id = scratch.git(&["hash-object", "--literally", "-t", "commit", "-w", "../commit"]);
        scratch.git(&["update-ref", "HEAD", &id]);
        assert_eq!(scratch.json("scan")["model"]["history"], true, "{time}");
        scratch.run("check --replay 9").ok();
        for start in [&format!("--rev {first}"), "--rev HEAD~1", "--rev HEAD", ""] {
            let backtest = scratch.run(&format!("backtest {start}"));
            let is_refused = backtest.code == 2 && backtest.stderr.contains("fix");
            assert!(backtest.code == 0 || is_refused, "{time} {start}: {}", backtest.stderr);
        }
    }
}

#[test]
fn a_gate_does_not_pass_what_a_damaged_repository_hides() {
    let scratch = Scratch::repo(&[("a.php", PLAIN_PHP)]);
    scratch.write("a.php", RISKY_PHP);
    scratch.commit("Change");
    let id = scratch.git(&["rev-parse", "HEAD:a.php"]);
    let object = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
    let whole = fs::read(scratch.root().join(&object)).unwrap();
    for length in [0, whole.len() / 2] {
        fs::remove_file(scratch.root().join(&object)).unwrap();
        scratch.write(&object, &whole[..length]);
        scratch.run("check --base HEAD~1 --head HEAD").refused("a.php");
    }
}
