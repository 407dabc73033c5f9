//! Repositories and files made to hurt. Each run has a cap on its memory and its processor time.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::Value;

use crate::support::{PLAIN_PHP, RISKY_PHP, Run, Scratch, column};

/// `limits` are further `ulimit` commands.
fn capped_by(scratch: &Scratch, limits: &str, args: &str) -> Run {
    let script = format!("ulimit -t 120; ulimit -d 3000000; {limits} exec \"$0\" {args}");
    let mut shell = scratch.command("sh");
    Run::of(shell.env("RAYON_NUM_THREADS", "2").args([
        "-c",
        &script,
        env!("CARGO_BIN_EXE_riskrank"),
    ]))
}

fn capped(scratch: &Scratch, args: &str) -> Value {
    serde_json::from_str(&capped_by(scratch, "", &format!("{args} --format json")).ok()).unwrap()
}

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
        sorted(&capped(&scratch, "scan")["results"], "path"),
        ["A.java", "a.js", "a.php", "a.py"]
    );
    assert!(capped_by(&scratch, "", "metrics --level class").ok().contains("A.java,A,class"));
}

#[test]
fn a_class_with_twenty_thousand_methods_and_a_cycle_of_parents() {
    let methods: String =
        (0..20_000).map(|n| format!("int f{n}() {{ return x + f{}(); }}\n", n / 2)).collect();
    let scratch = Scratch::with(&[
        ("A.java", &format!("class A extends B {{ int x;\n{methods}}}")),
        ("B.java", "class B extends A { void g() { missing(); } }"),
    ]);
    assert_eq!(column(&capped(&scratch, "scan --level function")["results"], "rank").len(), 20_001);
    assert_eq!(capped_by(&scratch, "", "metrics --level class").ok().lines().count(), 3);
}

#[test]
fn links_pipes_and_huge_lines_are_named_not_read() {
    let scratch = Scratch::with(&[("ok.php", PLAIN_PHP), ("../secret/key.php", RISKY_PHP)]);
    scratch.write("line.js", "a".repeat(50 << 20));
    symlink(".", scratch.root().join("loop")).unwrap();
    symlink("../secret", scratch.root().join("out")).unwrap();
    symlink("../secret/key.php", scratch.root().join("key.php")).unwrap();
    Run::of(scratch.command("mkfifo").arg("A.java")).ok();
    let ranking = capped(&scratch, "scan");
    assert_eq!(column(&ranking["results"], "path"), ["ok.php"]);
    let reasons = ["not a regular file", "symlink", "too large: over 4 MiB", "symlink", "symlink"];
    assert_eq!(column(&ranking["skipped"], "reason"), reasons);
}

#[test]
fn a_tracked_folder_that_became_a_link_is_not_followed() {
    let scratch = Scratch::repo(&[("ok.php", PLAIN_PHP), ("lib/key.php", PLAIN_PHP)]);
    fs::rename(scratch.root().join("lib"), scratch.outside("secret")).unwrap();
    symlink("../secret", scratch.root().join("lib")).unwrap();
    assert_eq!(column(&capped(&scratch, "scan")["results"], "path"), ["ok.php"]);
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
        let paths = sorted(&capped(&scratch, &format!("scan {source}"))["results"], "path");
        assert_eq!(paths, ["-rf.php", ":(top)*.php", "a\nb.php", "caf\u{fffd}.php"]);
    }
}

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
        capped_by(&scratch, "", args).ok();
    }
    // An object that is missing is what makes git ask a promisor remote.
    capped_by(&scratch, "", &format!("scan --rev {}", "1".repeat(40))).refused("unknown revision");
    assert!(!marker.exists());
    scratch.command("git").arg("diff").output().unwrap();
    assert!(marker.exists(), "the trap must work when git is used without care");
}

#[test]
fn every_kind_of_clone_gives_the_same_ranking() {
    let files = [("web/a.php", RISKY_PHP), ("lib/b.php", PLAIN_PHP)];
    let scratch = Scratch::repo(&files);
    let expected = capped(&scratch, "scan");
    scratch.git(&["worktree", "add", "-q", "../linked"]);
    scratch.git(&["clone", "-q", "--sparse", ".", "../sparse"]);
    for clone in ["../linked", "../sparse"] {
        assert_eq!(capped(&scratch, &format!("scan {clone}")), expected, "{clone}");
    }
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let other = Scratch::with(&files);
        // Reftable needs git 2.45.
        if Run::of(other.command("git").args(["init", "-q", format])).code == 0 {
            other.commit("Start");
            assert_eq!(capped(&other, "scan --rev HEAD"), expected, "{format}");
        }
    }
}

#[test]
fn a_partial_clone_is_not_made_to_fetch() {
    let scratch = Scratch::repo(&[("a.php", PLAIN_PHP), ("b.php", RISKY_PHP)]);
    scratch.write("b.php", "<?php");
    scratch.commit("Change");
    scratch.git(&["config", "uploadpack.allowFilter", "true"]);
    scratch.git(&["clone", "-q", "--no-local", "--filter=blob:none", ".", "../partial"]);
    assert_eq!(capped(&scratch, "scan ../partial --no-cache"), capped(&scratch, "scan --no-cache"));
    let older = capped(&scratch, "scan ../partial --rev HEAD~1 --no-cache");
    assert_eq!(
        column(&older["skipped"], "reason"),
        ["unreadable: its content is not in this clone"]
    );
}

#[test]
fn repositories_in_odd_states() {
    let scratch = Scratch::with(&[("a.php", PLAIN_PHP)]);
    scratch.git(&["init", "-q", "-b", "main"]);
    assert!(capped_by(&scratch, "", "scan").stderr.contains("no commits yet"));
    let first = scratch.commit("Start");
    for (branch, text) in [("left", "<?php one();"), ("right", "<?php two();")] {
        scratch.git(&["checkout", "-q", "-b", branch, &first]);
        scratch.write("a.php", text);
        scratch.commit(branch);
    }
    assert_eq!(Run::of(scratch.command("git").args(["merge", "left"])).code, 1);
    scratch.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{first},module")]);
    let ranking = capped(&scratch, "scan");
    assert_eq!(column(&ranking["results"], "path"), ["a.php"]);
    assert_eq!(column(&ranking["skipped"], "reason"), ["submodule"]);
    Run::of(scratch.riskrank("scan").env("PATH", ""))
        .refused("git is not installed\nhint: install git");
}

#[test]
fn a_full_disk_or_a_kill_loses_nothing() {
    let scratch = Scratch::repo(&[("a.php", RISKY_PHP), ("out.json", "earlier")]);
    let expected = capped(&scratch, "scan --no-cache");
    // Past the limit on a file's size a write fails, or, without the trap, kills the writer.
    let full = "trap '' XFSZ; ulimit -f 1;";
    capped_by(&scratch, full, "scan --format json -o out.json").refused("cannot write 'out.json'");
    assert_eq!(capped_by(&scratch, "ulimit -f 1;", "scan --format json -o out.json").code, -1);
    assert_eq!(scratch.read("out.json"), "earlier");
    assert_eq!(capped(&scratch, "scan"), expected);
    capped_by(&scratch, "", "scan > /dev/full").refused("cannot write to standard output");
}

#[test]
fn a_cache_that_cannot_be_used_changes_nothing() {
    let scratch = Scratch::repo(&[("a.php", RISKY_PHP)]);
    let expected = scratch.run("scan --no-cache").ok();
    for folder in
        [scratch.root().join("a.php/cache"), "/proc/cache".into(), scratch.root().join("inside")]
    {
        assert_eq!(
            Run::of(scratch.riskrank("scan").env("RISKRANK_CACHE_DIR", folder)).ok(),
            expected
        );
    }
    assert!(!scratch.root().join("inside").exists());
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let scratch = Scratch::with(&[("a.php", RISKY_PHP)]);
    for (args, code) in [("scan", 0), ("scan --fail-above 1", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(scratch.riskrank(args).stdout(writer)).code, code);
    }
}
