//! `init`, `completions` and `man`, and the commands in the audit's manual.

use std::path::Path;

use crate::support::{RISKY_PHP, Run, Scratch};

const HOOKS: &str = ".pre-commit-config.yaml";

#[test]
fn init_writes_at_the_root_and_changes_no_result() {
    let scratch = Scratch::repo(&[("web/a.php", RISKY_PHP)]);
    let before = scratch.json("scan");
    scratch.run("init web").ok();
    assert_eq!(scratch.git(&["status", "--short"]), "?? riskrank.toml");
    assert_eq!(scratch.json("scan"), before);

    scratch.run("init --workflow --hook").ok();
    let examples = [
        (".github/workflows/riskrank.yml", include_str!("../../examples/ci/github.yml")),
        (HOOKS, include_str!("../../examples/ci/pre-commit.yaml")),
    ];
    for (path, example) in examples {
        assert_eq!(scratch.read(path), example.split_once('\n').unwrap().1);
    }
    assert_eq!(scratch.run("init --workflow --hook").ok().lines().count(), 3);
}

#[test]
fn the_workflow_names_the_default_branch() {
    let names = |scratch: &Scratch, branch: &str, is_known: bool| {
        let said = scratch.run("init --workflow").ok();
        let workflow = scratch.read(".github/workflows/riskrank.yml");
        assert!(workflow.contains(&format!("branches: [\"{branch}\"]")), "{workflow}");
        assert_eq!(said.contains("your default branch"), !is_known, "{said}");
        std::fs::remove_dir_all(scratch.root().join(".github")).unwrap();
    };
    let scratch = Scratch::with(&[("a.php", RISKY_PHP)]);
    names(&scratch, "main", false);
    scratch.git(&["init", "-q", "-b", "master"]);
    names(&scratch, "master", true);
    scratch.commit("Start");
    scratch.git(&["switch", "-qc", "topic"]);
    names(&scratch, "master", true);

    // A fetch can leave the remote's HEAD as a bare commit.
    scratch.git(&["update-ref", "refs/remotes/origin/HEAD", "HEAD"]);
    names(&scratch, "main", false);
    scratch.git(&["update-ref", "refs/remotes/origin/stable/c++", "HEAD"]);
    scratch.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable/c++"]);
    names(&scratch, r"stable/c\\+\\+", true);
}

#[test]
fn init_keeps_what_exists_and_says_what_to_add() {
    let files = [("riskrank.toml", "not toml"), (HOOKS, "repos: []\n")];
    let scratch = Scratch::repo(&files);
    let said = scratch.run("init --hook").ok();
    assert!(said.contains("kept riskrank.toml") && said.contains("- id: riskrank"), "{said}");
    files.iter().for_each(|(path, text)| assert_eq!(scratch.read(path), *text));
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let scratch = Scratch::with(&[]);
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(scratch.run(&format!("completions {shell}")).ok().contains("lines-per-hour"));
    }
    assert!(scratch.run("man").ok().contains(".TH riskrank 1"));
    scratch.run("man man1").ok();
    assert!(scratch.read("man1/riskrank-scan.1").contains(r"\-\-budget"));
    assert!(scratch.read("man1/riskrank-review-add.1").contains(r"\-\-note"));
}

#[cfg(unix)]
#[test]
fn the_commands_in_the_manual_run_an_audit() {
    let scratch = Scratch::with(&[]);
    let shop = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop/.");
    Run::of(scratch.command("cp").args(["-R", shop, "."])).ok();
    scratch.git(&["init", "-q"]);
    scratch.git(&["config", "user.name", "ann"]);
    scratch.commit("Start");

    let blocks = include_str!("../../docs/audit.md").split("```sh\n").skip(1);
    let script: String = blocks.map(|block| block.split("```").next().unwrap()).collect();
    let programs = Path::new(env!("CARGO_BIN_EXE_riskrank")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let said = Run::of(scratch.command("sh").env("PATH", path).args(["-ec", &script])).ok();

    for expected in [
        "The plan for 0.5 hours",
        "@shop/back-office",
        "Already reviewed",
        "changed  CODEOWNERS",
        "like the finding in web/admin/import.php",
        "Deleted 1 record.",
    ] {
        assert!(said.contains(expected), "no '{expected}' in {said}");
    }
    assert!(scratch.read("audit.md").contains("4 in force, 0 lapsed"));
    assert!(
        scratch.read("web.md").contains("login.php") && !scratch.read("web.md").contains(".java")
    );
    let has_source = |page| scratch.read(page).contains("SELECT id, password");
    assert_eq!(["report.html", "summary.html"].map(has_source), [true, false]);
}
