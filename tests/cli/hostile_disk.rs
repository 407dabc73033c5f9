//! Disks, caches and pipes that fail.
#![cfg(target_os = "linux")]

use crate::support::{RISKY_PHP, Run, Scratch, column};

/// Root may read and write anything, unless it gives that up.
const OBEY_PERMISSIONS: &str =
    r#"[ "$(id -u)" != 0 ] || set -- setpriv --bounding-set=-all --inh-caps=-all "$@""#;

#[test]
fn a_full_disk_or_a_kill_loses_nothing() {
    let scratch = Scratch::repo(&[("a.php", RISKY_PHP), ("out.json", "earlier")]);
    let expected = scratch.json("scan --no-cache");
    // Past the limit on a file's size a write fails, or, without the trap, kills the writer.
    let full = "trap '' XFSZ; ulimit -f 1";
    Run::of(&mut scratch.riskrank_after(full, "scan --format json -o out.json"))
        .refused("cannot write 'out.json'");
    assert_eq!(
        Run::of(&mut scratch.riskrank_after("ulimit -f 1", "scan --format json -o out.json")).code,
        -1
    );
    assert_eq!(scratch.read("out.json"), "earlier");
    assert_eq!(scratch.git(&["status", "--porcelain"]), "");
    assert_eq!(scratch.json("scan"), expected);
    Run::of(&mut scratch.riskrank_after("exec > /dev/full", "scan"))
        .refused("cannot write to standard output");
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

#[test]
fn a_read_only_cache_changes_nothing() {
    let scratch = Scratch::repo(&[("a.php", RISKY_PHP)]);
    let chmod = |mode| Run::of(scratch.command("chmod").args(["-R", mode, "../cache"])).ok();
    let entries = || walkdir::WalkDir::new(scratch.outside("cache")).into_iter().count();
    scratch.run("scan").ok();
    scratch.write("b.php", "<?php f();");
    chmod("a-w");
    let (before, scan) =
        (entries(), Run::of(&mut scratch.riskrank_after(OBEY_PERMISSIONS, "scan")));
    chmod("u+w");
    assert_eq!((entries(), scan.stderr.as_str()), (before, ""));
    assert_eq!(scan.ok(), scratch.run("scan").ok());
    assert!(entries() > before, "a cache that can be written must grow");
}

#[test]
fn what_may_not_be_read_is_named_and_passes_no_limit() {
    for locked in ["web/b.php", "web"] {
        for scratch in [Scratch::with, Scratch::repo] {
            let scratch = scratch(&[("a.php", "<?php f();"), ("web/b.php", RISKY_PHP)]);
            let chmod = |mode| Run::of(scratch.command("chmod").args([mode, locked])).ok();
            chmod("0");
            let [scan, limited] = ["scan --format json", "scan --fail-above 99"]
                .map(|args| Run::of(&mut scratch.riskrank_after(OBEY_PERMISSIONS, args)));
            chmod("700");
            let ranking: serde_json::Value = scan.ok().parse().unwrap();
            assert_eq!(column(&ranking["skipped"], "reason"), ["unreadable: permission denied"]);
            assert_eq!(limited.code, 2, "{locked}: {}", limited.stderr);
        }
    }
}
