//! What the gate did not read, it says.

use serde_json::json;

use crate::check::{check, shop};
use crate::support::{PLAIN_PHP, RISKY_PHP, Scratch, column};

/// In the order of their paths.
const OUT_OF_SCOPE: [(&str, &str, &str); 8] = [
    ("a.lua", "print(a)\n", "unsupported language: Lua"),
    ("a.pl", "print $a;\n", "unsupported language: Perl"),
    ("a.vm", "$a\n", "template: Velocity"),
    ("bin/deploy", "#!/bin/sh\n", "unsupported language: Shell"),
    ("made.php", "<?php\n// @generated\n", "generated"),
    ("old/a.php", PLAIN_PHP, "excluded"),
    ("tests/a.php", PLAIN_PHP, "test"),
    ("vendor/a.php", PLAIN_PHP, "vendored"),
];

fn project() -> Scratch {
    let repo = Scratch::repo(&[("riskrank.toml", "exclude = ['old']"), ("box.php", PLAIN_PHP)]);
    OUT_OF_SCOPE.iter().for_each(|(path, text, _)| repo.write(path, text));
    repo.write("README.md", "Shop");
    repo.commit("Fill");
    repo
}

#[test]
fn every_edit_that_is_not_judged_is_named_and_counted() {
    let repo = project();
    for path in OUT_OF_SCOPE.map(|(path, ..)| path).into_iter().chain(["README.md"]) {
        repo.write(path, repo.read(path) + "eval($a);\n");
    }
    let expect = |args| {
        let (code, report) = check(&repo, args);
        assert_eq!(column(&report["skipped"], "path"), OUT_OF_SCOPE.map(|it| it.0), "{args}");
        assert_eq!(column(&report["skipped"], "reason"), OUT_OF_SCOPE.map(|it| it.2), "{args}");
        let summary = json!("Passed: 7 changed files were not judged");
        assert_eq!((code, &report["summary"]), (0, &summary));
    };
    expect("");
    repo.git(&["add", "."]);
    expect("--staged");
    repo.write("box.php", PLAIN_PHP.replace("width", "height"));
    let said = repo.run("check box.php a.lua").ok();
    assert!(said.contains("relaxed setting; 1 changed file was not judged."), "{said}");
    assert!(said.contains("Not judged (unsupported language: Lua): a.lua"), "{said}");
    repo.write("box.php", PLAIN_PHP);
    repo.commit("Edit");
    expect("--head HEAD");
}

#[test]
fn a_file_that_has_not_changed_is_not_named() {
    let repo = project();
    repo.write("vendor/large.php", " ".repeat(5 << 20));
    repo.write("large.php", " ".repeat(5 << 20));
    repo.commit("Grow");
    // As git checks files out on Windows.
    OUT_OF_SCOPE.iter().for_each(|(path, text, _)| repo.write(path, text.replace('\n', "\r\n")));
    assert_eq!(check(&repo, "").1["skipped"], json!([]));
}

#[test]
fn a_moved_submodule_and_a_script_without_its_first_line_are_named() {
    let repo = Scratch::repo(&[("bin/import", &format!("#!/usr/bin/php\n{PLAIN_PHP}"))]);
    let point_at = |digit: &str| {
        let entry = format!("160000,{},module", digit.repeat(40));
        repo.git(&["update-index", "--add", "--cacheinfo", &entry]);
    };
    point_at("1");
    repo.git(&["commit", "-qm", "Add a submodule"]);
    assert_eq!(check(&repo, "").1["skipped"], json!([]));
    point_at("2");
    repo.write("bin/import", RISKY_PHP);
    repo.git(&["add", "bin"]);
    assert_eq!(column(&check(&repo, "--staged").1["skipped"], "path"), ["bin/import", "module"]);
}

#[test]
fn a_partial_clone_needs_only_the_files_that_changed() {
    let origin = shop();
    origin.write("far/away.php", PLAIN_PHP.replace("width", "depth"));
    origin.commit("Add a folder");
    origin.write("box.php", PLAIN_PHP.replace("width", "height"));
    origin.commit("Edit");
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = Scratch::with(&[]);
    let source = origin.root().display().to_string();
    clone.git(&["clone", "-q", "--no-local", "--filter=blob:none", "--sparse", &source, "."]);

    clone.write("upload.php", RISKY_PHP);
    let (code, report) = check(&clone, "--no-cache");
    assert_eq!((code, column(&report["results"], "path")), (1, vec!["upload.php".into()]));
    assert_eq!(report["lacking_in_base"], 2);
    assert!(clone.run("check").stdout.contains("2 other source files is not in this clone"));
    clone
        .run("check --head HEAD")
        .refused("box.php (unreadable: its content is not in this clone)");
}
