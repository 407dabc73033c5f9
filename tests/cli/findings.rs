//! Findings: how they are kept, that an open one never leaks, and what the plan learns from them.

use serde_json::Value;

use crate::support::{PLAIN_PHP, RISKY_PHP, Scratch, column};

const UPLOAD: &str = "<?php\nconst LIMIT = 9;\nfunction store($crate) {\n    return stowCargo($crate->manifest, harbourOf($crate));\n}\n";
const FILES: [(&str, &str); 5] = [
    ("a/upload.php", UPLOAD),
    (
        "b/twin.php",
        "<?php\nfunction keep($crate) {\n    return stowCargo($crate->manifest, harbourOf($crate));\n}\n",
    ),
    (
        "c/other.php",
        "<?php\nfunction load($item) {\n    return fetchRecord($item->address, ownerOf($item), 1);\n}\n",
    ),
    ("d/box.php", PLAIN_PHP),
    ("e/import.php", RISKY_PHP),
];

#[track_caller]
fn find(scratch: &Scratch, code: &str) -> String {
    let add =
        format!("review add {code} --by ann -m UNDISCLOSED --finding cwe-1321 --severity high");
    scratch.run(&add).ok().split(' ').nth(1).unwrap().into()
}

fn findings(scratch: &Scratch, fields: &[&str]) -> Vec<String> {
    let all = scratch.json("review status")["findings"].take();
    let columns: Vec<_> = fields.iter().map(|field| column(&all, field)).collect();
    let row = |place: usize| Vec::from_iter(columns.iter().map(|it| &*it[place])).join(" ");
    (0..columns[0].len()).map(row).collect()
}

fn plan(scratch: &Scratch, flags: &str) -> Value {
    scratch.json(&format!("scan --budget 100% {flags}"))["results"].take()
}

fn place(results: &Value, path: &str) -> usize {
    column(results, "path").iter().position(|it| it == path).unwrap()
}

#[test]
fn reading_does_not_start_at_a_finding() {
    let code =
        "<?php\nfunction run() {\n system($_GET['a']);\n}\nfunction one() {\n return 1;\n}\n";
    let scratch = Scratch::repo(&[("a.php", code)]);
    let start = || column(&plan(&scratch, "")[0]["functions"], "name");
    assert_eq!(start(), ["run", "one"]);
    find(&scratch, "a.php:3");
    assert_eq!(start(), ["one", "run"]);
    assert!(scratch.run("scan --budget 100%").ok().contains("That is 2 minutes at 300 lines"));
}

#[test]
fn a_finding_follows_its_code_until_it_is_closed() {
    let scratch = Scratch::repo(&FILES);
    let id = find(&scratch, "a/upload.php:4");
    assert!(!column(&plan(&scratch, "--level function"), "name").contains(&"store".into()));
    let fields = ["cwe", "severity", "status", "function", "line", "changed"];
    scratch.write("a/upload.php", UPLOAD.replace("function", "\n\nfunction"));
    assert_eq!(findings(&scratch, &fields), ["CWE-1321 high open store 6 false"]);
    assert_eq!(scratch.json("review status")["records"], Value::Array(Vec::new()));

    scratch.write("a/upload.php", UPLOAD.replace("stowCargo", "stowSafely"));
    for harmless in
        ["review add a/upload.php --by bob -m read", "review prune", "review remove a/upload.php"]
    {
        scratch.run(harmless).ok();
    }
    assert_eq!(findings(&scratch, &fields), ["CWE-1321 high open store 4 true"]);
    assert!(scratch.run("review status").ok().contains("a/upload.php:4 store (changed since)"));

    scratch.run("review close a/upload.php --by bob -m Fixed").ok();
    scratch.run(&format!("review close {id} --by bob -m Again")).refused("closed already");
    let report = scratch.run("review status --format markdown").ok();
    for part in ["# Security audit", "0 open, 1 closed", &format!("### {id}"), "Closed by bob"] {
        assert!(report.contains(part), "{report}");
    }
    scratch.run(&format!("review remove {id}")).ok();
    scratch.run(&format!("review share {id}")).refused("there is no finding");
}

#[test]
fn a_finding_keeps_to_its_line_when_lines_are_added_within_its_function() {
    let scratch = Scratch::repo(&[FILES[0], ("page.twig", "a\n{{ b|raw }}\n")]);
    find(&scratch, "a/upload.php:4 page.twig:2");
    scratch.write("page.twig", "top\na\n  {{ b|raw }}\n");
    for (added, expected) in [("// Why\n\n", "6 holds"), ("log();\n", "5 changed")] {
        scratch.write("a/upload.php", UPLOAD.replace("    return", &format!("{added}return")));
        assert_eq!(findings(&scratch, &["line", "state"]), [expected, "3 changed"]);
    }
}

#[test]
fn a_finding_keeps_to_its_own_of_two_equal_lines() {
    let code = |comments: usize| {
        format!("def run(x):\n{}    q(x)\n    b = 2\n    q(x)\n", "    # Why\n".repeat(comments))
    };
    let scratch = Scratch::repo(&[("a.py", &code(2))]);
    find(&scratch, "a.py:4 a.py:6");
    for (comments, lines) in [(0, ["2", "4"]), (4, ["6", "8"]), (10, ["12", "14"])] {
        scratch.write("a.py", code(comments));
        assert_eq!(findings(&scratch, &["line"]), lines);
    }
}

#[test]
fn a_repeated_finding_is_new_only_after_it_was_closed() {
    let scratch = Scratch::repo(&FILES);
    let [id, other] = ["a/upload.php:4", "c/other.php"].map(|code| find(&scratch, code));
    scratch.run(&format!("review close {other} --by ann -m Fixed")).ok();
    scratch.run(&format!("review share {id}")).ok();
    assert_eq!(find(&scratch, "a/upload.php:4"), id);
    assert_ne!(find(&scratch, "c/other.php"), other);
}

#[test]
fn a_finding_follows_a_move_but_does_not_jump_to_an_older_copy() {
    let scratch = Scratch::repo(&[FILES[0], ("b/copy.php", UPLOAD)]);
    find(&scratch, "a/upload.php:4");
    scratch.git(&["mv", "a", "c"]);
    assert_eq!(findings(&scratch, &["path", "state"]), ["c/upload.php holds"]);
    scratch.git(&["rm", "-qf", "c/upload.php"]);
    assert_eq!(findings(&scratch, &["path", "state"]), ["a/upload.php gone"]);
    assert!(column(&plan(&scratch, "--level function"), "name").contains(&"store".into()));
}

#[test]
fn a_line_between_two_findings_names_neither() {
    let scratch = Scratch::repo(&[FILES[0]]);
    let id = find(&scratch, "a/upload.php:3");
    find(&scratch, "a/upload.php:5");
    scratch.run("review share a/upload.php:4").refused("its function has several");
    scratch.run(&format!("review remove {id}")).ok();
    scratch.run("review share a/upload.php:4").ok();
}

#[test]
fn no_string_is_quoted_as_what_code_shares() {
    let bodies = [
        (
            "js",
            "function f() { const { 'HIDDEN': a } = { 'HIDDENa': 1, 'HIDDENb'() {} }; stow(a); }",
        ),
        ("ts", "function f(a: 'HIDDEN') { enum E { 'HIDDENa' } stow(require('HIDDENb')); }"),
        ("py", "def f(a):\n    stow({'HIDDEN': a}, a['HIDDENa'](), getattr(a, 'HIDDENb'))\n"),
        ("php", "<?php function f($a) { stow(['HIDDEN' => $a->{'HIDDENa'}], 'HIDDENb'()); }"),
        ("go", "package p\nfunc f() { stow(map[string]int{\"HIDDEN\": 1}) }\n"),
        ("java", "class A { @B(\"HIDDEN\") void f() { stow(Class.forName(\"HIDDENa\")); } }"),
    ];
    for (extension, code) in bodies {
        let [first, second] = ["a", "b"].map(|stem| format!("{stem}.{extension}"));
        let scratch = Scratch::repo(&[(&first, code), (&second, code), FILES[3]]);
        find(&scratch, &first);
        let similar = scratch.json(&format!("similar {first}"))["results"].take();
        let planned = plan(&scratch, "")[0]["reasons"][0].to_string();
        for shown in [column(&similar, "reasons").concat(), planned] {
            assert!(shown.contains("stow") && !shown.contains("HIDDEN"), "{shown}");
        }
    }
}

#[test]
fn a_finding_can_lie_in_any_text() {
    let scratch =
        Scratch::repo(&[FILES[0], ("page.twig", "a\n{{ b|raw }}\n"), ("tests/t.php", PLAIN_PHP)]);
    find(&scratch, "a/upload.php:2 page.twig:2 tests/t.php:3");
    assert!(scratch.run("review status").ok().contains("Findings: 1 open"));
    assert_eq!(findings(&scratch, &["line", "state"]), ["2 holds", "2 holds", "3 holds"]);
    scratch.write("a/upload.php", UPLOAD.replace('9', "8"));
    scratch.write("page.twig", "a\n");
    scratch.write("tests/t.php", "<?php\n");
    assert_eq!(findings(&scratch, &["state"]), ["changed"; 3]);
    scratch
        .run("review add page.twig:7 --by a -m b --finding other")
        .refused("cannot find that part");
    scratch.run("review add page.twig --by a -m b --finding sql").refused("like CWE-89");
    scratch.run("review add page.twig --by a -m b --severity low").refused("--finding");
}

#[test]
fn an_open_finding_is_not_committed_or_cleaned_until_it_is_shared() {
    let scratch = Scratch::repo(&FILES);
    let id = find(&scratch, "a/upload.php");
    assert_eq!(scratch.git(&["status", "--porcelain", "--ignored"]), "");
    scratch.git(&["clean", "-ffdxq"]);
    scratch.git(&["worktree", "add", "-q", "../second"]);
    assert!(scratch.run("review status ../second").ok().contains(&id));

    scratch.run(&format!("review share {id}")).ok();
    scratch.git(&["clean", "-ffdxq"]);
    assert_eq!(findings(&scratch, &["id", "shared"]), [format!("{id} false")]);
    scratch.run(&format!("review share {id}")).ok();
    assert_eq!(scratch.git(&["status", "--porcelain"]), "?? .riskrank/");
    scratch.commit("Share");
    scratch.git(&["clone", "-q", ".", "../clone"]);
    assert!(scratch.run("review status ../clone").ok().contains("open, shared"));
    assert_eq!(findings(&scratch, &["id", "shared"]), [format!("{id} true")]);
    assert!(scratch.run(&format!("review remove {id}")).ok().contains("Deleted 1 record."));
    assert_eq!(findings(&scratch, &["id"]), [""; 0]);
}

#[test]
fn a_finding_stays_private_when_its_folder_becomes_a_repository() {
    for next in ["review add d/box.php --by ann -m read", "review status"] {
        let scratch = Scratch::with(&FILES);
        let id = find(&scratch, "a/upload.php");
        scratch.git(&["init", "-q"]);
        scratch.commit("Start");
        assert!(!scratch.git(&["ls-files"]).contains(".riskrank"));
        scratch.run(next).ok();
        scratch.git(&["clean", "-ffdxq"]);
        assert_eq!(findings(&scratch, &["id"]), [id]);
    }
}

#[test]
fn what_is_published_says_nothing_of_a_finding() {
    let scratch = Scratch::repo(&FILES);
    let published = || {
        let scans = ["sarif", "gitlab", "html --no-source"]
            .map(|it| format!("scan --budget 100% --format {it}"));
        let checks = ["sarif", "github", "markdown", "json"]
            .map(|it| format!("check --base HEAD --format {it}"));
        let plain = ["scan --format markdown".to_owned(), "scan --format json".to_owned()];
        let runs = scans.iter().chain(&checks).chain(&plain).map(|args| scratch.run(args));
        runs.map(|run| (run.code, run.stdout, run.stderr)).collect::<Vec<_>>()
    };
    scratch.write("a/upload.php", format!("{UPLOAD}more();"));
    let before = published();
    assert!(before.iter().all(|(code, ..)| *code == 0));
    let id = find(&scratch, "a/upload.php:4");
    for _ in ["private", "shared"] {
        assert!(published() == before);
        let summary = scratch.run("scan --budget 100% --format markdown").ok();
        assert!(
            ["finding", "UNDISCLOSED", "1321"].iter().all(|it| !summary.contains(it)),
            "{summary}"
        );
        scratch.run(&format!("review share {id}")).ok();
    }
    scratch.write("a/upload.php", UPLOAD);
    scratch.commit("Share");
    scratch.write("a/upload.php", UPLOAD.replace("stowCargo", "stowSafely"));
    assert!(!scratch.run("check --base HEAD --format markdown").ok().contains("UNDISCLOSED"));
}

#[test]
fn each_file_that_tells_of_an_open_finding_comes_with_a_warning() {
    let scratch = Scratch::repo(&FILES);
    let id = find(&scratch, "a/upload.php:4");
    let telling = [
        "review status -o ../r.md",
        "review status -o ../r.json",
        "review status -o ../r.txt",
        "review status --format markdown",
        "scan -o ../r.html",
        "scan --budget 100% -o ../r.csv",
    ];
    let silent =
        ["review status", "scan --no-source -o ../r.html", "scan --budget 100% -o ../r.md"];
    let warns = |args| scratch.run(args).stderr.contains("open findings, so do not commit it");
    assert_eq!((telling.map(warns), silent.map(warns)), ([true; 6], [false; 3]));
    scratch.run(&format!("review close {id} --by ann -m Fixed")).ok();
    assert_eq!(telling.map(warns), [false; 6]);
}

#[test]
fn the_plan_learns_and_no_score_changes() {
    for level in ["--level file", "--level function"] {
        let scratch = Scratch::repo(&FILES);
        let ranking = scratch.json(&format!("scan {level}"));
        find(&scratch, "a/upload.php:4");
        let results = plan(&scratch, level);
        let twin = place(&results, "b/twin.php");
        assert!(twin < place(&results, "c/other.php") && twin < place(&results, "d/box.php"));
        let both = if level == "--level file" { "both files" } else { "both" };
        assert_eq!(
            results[twin]["reasons"][0],
            format!("like the finding in a/upload.php: {both} use $crate, harbourOf, manifest")
        );
        assert_eq!(
            results[twin]["score"],
            ranking["results"][place(&ranking["results"], "b/twin.php")]["score"]
        );
        assert_eq!(scratch.json(&format!("scan {level}")), ranking);
    }
}

/// The first file has the finding. Of the other two, which rank alike, the later must move ahead.
#[track_caller]
fn check_moves_ahead(files: [(&str, &str); 3]) {
    let scratch = Scratch::repo(&files);
    let is_ahead = || {
        let results = plan(&scratch, "--no-history");
        place(&results, files[2].0) < place(&results, files[1].0)
    };
    assert!(!is_ahead());
    find(&scratch, files[0].0);
    assert!(is_ahead());
}

#[test]
fn a_file_is_like_a_finding_by_the_words_of_its_names_or_of_its_path_or_by_its_folder() {
    let calling = |name: &str| format!("<?php function f() {{ return {name}(); }}");
    let [found, other, alike] = ["quuxZork", "blargFlump", "flump_zork"].map(calling);
    check_moves_ahead([("a.php", &found), ("b.php", &other), ("c.php", &alike)]);
    check_moves_ahead([("x/zork.php", &found), ("y/quux.php", &other), ("z/Zorks.php", &other)]);
    check_moves_ahead([("2/a.php", &found), ("1/b.php", &other), ("2/c.php", &other)]);
}

#[test]
fn a_reason_says_how_code_is_like_a_finding() {
    let with_class = format!("{}class Gull {{ function fly() {{ return wings(); }} }}", FILES[1].1);
    let found = format!("{UPLOAD}function other() {{ return 1; }}");
    let scratch = Scratch::repo(&FILES[2..]);
    scratch.write("quay/dock/upload.php", found);
    scratch.write("quay/dock/upload_form.php", "<?php function form() { return field(); }");
    scratch.write("b/twin.php", with_class);
    scratch.write("f/lamp.php", "<?php class Lamp { function glow() { return light(); } }");
    find(&scratch, "quay/dock/upload.php:4");
    let reason = |level: &str, field: &str, value: &str| {
        let results = plan(&scratch, &format!("--level {level}"));
        let place = column(&results, field).iter().position(|it| it == value).unwrap();
        results[place]["reasons"][0].as_str().unwrap().replace("quay/dock/upload.php", "X")
    };
    assert_eq!(
        [
            reason("file", "path", "quay/dock/upload.php"),
            reason("file", "path", "quay/dock/upload_form.php"),
            reason("class", "name", "Gull"),
            reason("function", "name", "other"),
        ],
        [
            "a finding was recorded in it, and some of it is unread or has changed",
            "like the finding in X, mainly by its path",
            "its file is like the finding in X",
            "a finding was recorded in its file",
        ]
    );
    assert!(
        scratch.run("scan --budget 50%").ok().contains("favours code that is like the findings")
    );
}

#[test]
fn a_finding_is_listed_at_its_line_and_not_at_each_function_within_its_own() {
    let code = "ready(() => 1, function setup(page) {\n  page.html(title);\n  \
        page.on('save', () => {\n    store(page);\n  });\n});\n";
    let scratch = Scratch::repo(&[("a.js", code)]);
    find(&scratch, "a.js:2");
    assert_eq!(findings(&scratch, &["function", "line", "changed"]), ["setup 2 false"]);
    assert!(scratch.run("similar a.js:2").ok().starts_with("Most like a.js:1-6 setup, with the"));
    scratch.write("a.js", code.replace("store", "keep"));
    assert!(findings(&scratch, &["changed"]).contains(&"true".into()));
}

#[test]
fn most_of_a_small_project_can_be_like_a_finding() {
    let page = |noun: &str| {
        format!(
            "<?php function {noun}Page() {{ stowCargo($_FILES['{noun}'], harbourOf(${noun})); }}"
        )
    };
    let [logo, photo, song] = ["logo", "photo", "song"].map(page);
    let scratch = Scratch::repo(&[
        ("a.php", &logo),
        ("b.php", &photo),
        ("c.php", &song),
        ("d.php", PLAIN_PHP),
    ]);
    find(&scratch, "a.php");
    let results = plan(&scratch, "");
    let says_so = |path| results[place(&results, path)]["reasons"].to_string().contains("finding");
    assert_eq!(["b.php", "c.php", "d.php"].map(says_so), [true, true, false]);
}

#[test]
fn a_file_that_is_only_slightly_like_a_finding_is_not_said_to_be() {
    let scratch = Scratch::repo(&FILES);
    find(&scratch, "a/upload.php");
    let results = plan(&scratch, "");
    let says_so = |path| results[place(&results, path)]["reasons"].to_string().contains("finding");
    assert_eq!(["b/twin.php", "c/other.php", "d/box.php"].map(says_so), [true, false, false]);
}

#[test]
fn of_two_equal_files_the_one_like_a_clean_file_comes_later() {
    let (first, second) = (
        FILES[1].1,
        FILES[1]
            .1
            .replace("crate", "crates")
            .replace("stowCargo", "stow_cargo")
            .replace("harbourOf", "harbour_of"),
    );
    let scratch =
        Scratch::repo(&[("a/x.php", first), ("b/x.php", &second), ("c/x.php", first), FILES[3]]);
    let is_a_first = || {
        let results = plan(&scratch, "");
        place(&results, "a/x.php") < place(&results, "b/x.php")
    };
    assert!(is_a_first());
    scratch.run("review add c/x.php --by ann -m read").ok();
    assert!(!is_a_first());
    assert!(
        scratch
            .run("scan --budget 100%")
            .ok()
            .contains("like code in c/x.php that was read without")
    );
}
