//! `review`: what a record survives, what makes it lapse, and that none is ever lost.

use std::fs;
use std::path::PathBuf;

use crate::support::{PLAIN_PHP, RISKY_PHP, Run, Scratch, column};

const PAY: &str = "function pay($a) {\n    return send($a, 'eur');\n}\n";
const REFUND: &str = "function refund($a) {\n    return send(-$a);\n}\n";

fn till() -> Scratch {
    let till = format!("<?php\n{PAY}{REFUND}");
    Scratch::repo(&[("till.php", &till), ("import.php", RISKY_PHP), ("box.php", PLAIN_PHP)])
}

#[track_caller]
fn add(scratch: &Scratch, code: &str) -> String {
    scratch.run(&format!("review add {code} --by ann --note read")).ok()
}

/// `state path` for each record.
fn states(scratch: &Scratch) -> Vec<String> {
    let records = &scratch.json("review status")["records"];
    let pairs = column(records, "state").into_iter().zip(column(records, "path"));
    let mut states: Vec<_> = pairs.map(|(state, path)| format!("{state} {path}")).collect();
    states.sort();
    states
}

fn planned(scratch: &Scratch, level: &str, field: &str) -> Vec<String> {
    column(&scratch.json(&format!("scan --budget 100% --level {level}"))["results"], field)
}

fn record_files(scratch: &Scratch) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch.root().join(".riskrank/reviews")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn reviewed_code_leaves_the_plan_and_covers_what_the_plan_said() {
    let scratch = till();
    let (ranking, plan) = (scratch.json("scan"), scratch.json("scan --budget 1file"));
    let first = column(&plan["results"], "path").remove(0);
    add(&scratch, &first);
    assert!(!planned(&scratch, "file", "path").contains(&first));
    assert!(!planned(&scratch, "function", "path").contains(&first));
    let covered = &scratch.json("review status")["coverage"][0]["reviewed"];
    assert_eq!(
        (&covered["risk_share"], &covered["count"]),
        (&plan["plan"]["risk_share"], &1.into())
    );
    assert_eq!(scratch.json("scan"), ranking);
}

#[test]
fn a_file_is_reviewed_once_all_its_functions_are() {
    let scratch = till();
    assert!(add(&scratch, "till.php:3").starts_with("reviewed till.php pay\nCommit"));
    let names = planned(&scratch, "function", "name");
    assert!(names.contains(&"refund".into()) && !names.contains(&"pay".into()));
    assert_eq!(planned(&scratch, "file", "path").len(), 3);
    add(&scratch, "till.php:5-7");
    assert_eq!(planned(&scratch, "file", "path").len(), 2);
}

#[test]
fn a_record_survives_moves_and_reformatting() {
    let scratch = till();
    add(&scratch, "box.php");
    add(&scratch, "till.php --function pay");
    fs::remove_file(scratch.root().join("box.php")).unwrap();
    scratch.write(
        "lib/shape.php",
        format!("\u{feff}{}// Note.", PLAIN_PHP.replace('\n', "\r\n\r\n\t")),
    );
    scratch.write("till.php", format!("<?php\n{REFUND}"));
    scratch
        .write("pay.php", "<?php /** Pays. */ function pay( $a ){return send($a,'eur');} more();");
    assert_eq!(states(&scratch), ["holds lib/shape.php", "holds pay.php"]);
}

#[test]
fn a_record_lapses_when_its_code_changes_until_it_is_renewed() {
    let scratch = till();
    add(&scratch, "till.php box.php");
    add(&scratch, "till.php:2 till.php:5");
    scratch.write("till.php", scratch.read("till.php").replace("eur", "e ur"));
    fs::remove_file(scratch.root().join("box.php")).unwrap();
    assert_eq!(
        states(&scratch),
        ["changed till.php", "changed till.php", "gone box.php", "holds till.php"]
    );
    assert!(planned(&scratch, "function", "name").contains(&"pay".into()));
    let text = scratch.run("review status").ok();
    assert!(
        text.contains("1 in force, 3 lapsed") && text.contains("changed  till.php pay"),
        "{text}"
    );
    assert_eq!(column(&scratch.json("review status --rev HEAD")["records"], "state").len(), 0);

    add(&scratch, "till.php");
    assert!(scratch.run("review status").ok().contains("2 in force, 1 lapsed"));
    scratch.run("review prune").ok();
    assert_eq!(states(&scratch), ["holds till.php", "holds till.php"]);
    scratch.run("review remove till.php --function refund").ok();
    assert_eq!(record_files(&scratch).len(), 1);
    scratch.run("review remove import.php").refused("no review record");
}

#[test]
fn the_records_of_deleted_code_can_be_removed() {
    let till = format!("<?php\n{PAY}{REFUND}");
    let files = [("lib/till.php", &*till), ("lib/box.php", PLAIN_PHP)];
    for scratch in [Scratch::repo(&files), Scratch::with(&files)] {
        add(&scratch, "lib/till.php lib/till.php:2-7 lib/box.php");
        scratch.write("lib/till.php", format!("<?php\n{PAY}"));
        let removed = scratch.run("review remove lib/till.php --function refund").ok();
        assert_eq!(removed, "removed lib/till.php refund\nDeleted 1 record.\n");

        fs::remove_dir_all(scratch.root().join("lib")).unwrap();
        scratch.write("pay.php", format!("<?php\n{PAY}"));
        scratch.run("review remove lib/till.php lib/typo.php").refused("'lib/typo.php'");
        scratch.run("review remove lib/till.php").ok();
        assert_eq!(states(&scratch), ["gone lib/box.php", "holds pay.php"]);

        fs::remove_file(scratch.root().join("pay.php")).unwrap();
        assert!(scratch.run("review prune lib").ok().ends_with("Deleted 2 records.\n"));
    }
}

#[test]
fn a_copy_is_not_reviewed_and_does_not_keep_a_record_alive() {
    let scratch = till();
    add(&scratch, "box.php");
    scratch.write("a/box.php", PLAIN_PHP);
    assert!(planned(&scratch, "file", "path").contains(&"a/box.php".into()));
    scratch.write("box.php", PLAIN_PHP.replace("width;", "height;"));
    assert_eq!(states(&scratch), ["changed box.php"]);
}

#[test]
fn a_record_for_an_unranked_file_is_kept() {
    let scratch =
        Scratch::repo(&[("a.php", RISKY_PHP), ("tests/t.php", PLAIN_PHP), (".gitignore", ".*")]);
    add(&scratch, "tests/t.php");
    scratch.run("review prune").ok();
    assert_eq!(states(&scratch), ["unranked tests/t.php"]);
}

#[test]
fn any_text_file_can_be_reviewed() {
    let scratch = till();
    scratch.write("conf/nginx.conf", "deny all;\nroot /srv;\n");
    scratch.write("page.twig", "{{ name }}\n");
    scratch.commit("Configure");
    add(&scratch, "conf/nginx.conf page.twig");
    scratch.write("conf/nginx.conf", "\u{feff}deny all;\r\nroot /srv;");
    assert_eq!(states(&scratch), ["holds conf/nginx.conf", "holds page.twig"]);
    let text = scratch.run("review status").ok();
    assert!(text.contains("2 in force") && text.contains("holds    page.twig"), "{text}");

    scratch.write("page.twig", "{{ name|raw }}\n");
    fs::remove_file(scratch.root().join("conf/nginx.conf")).unwrap();
    assert_eq!(states(&scratch), ["changed page.twig", "gone conf/nginx.conf"]);
    add(&scratch, "page.twig");
    scratch.run("review remove conf/nginx.conf").ok();
    assert_eq!(states(&scratch), ["holds page.twig", "renewed page.twig"]);
}

#[test]
fn branches_that_renew_the_same_review_merge_cleanly() {
    let scratch = till();
    add(&scratch, "till.php");
    scratch.write("till.php", format!("<?php\n{PAY}"));
    scratch.commit("Lapse");
    for name in ["ann", "bob"] {
        scratch.git(&["checkout", "-q", "-b", name, "main"]);
        scratch.git(&["config", "user.name", name]);
        scratch.run("review add till.php box.php -m read").ok();
        scratch.commit("Review");
    }
    scratch.git(&["merge", "-q", "--no-edit", "ann"]);
    let mut reviewers = column(&scratch.json("review status --rev HEAD")["records"], "by");
    reviewers.sort();
    assert_eq!(reviewers, ["ann", "ann", "ann", "bob", "bob"]);
    assert!(scratch.run("review status").ok().contains("4 in force, 0 lapsed"));
}

#[test]
fn runs_at_the_same_time_lose_nothing() {
    let scratch = till();
    std::thread::scope(|threads| {
        for number in 0..6 {
            let mut command =
                scratch.riskrank(&format!("review add box.php --by p{number} -m read"));
            threads.spawn(move || Run::of(&mut command).ok());
        }
    });
    assert_eq!(states(&scratch).len(), 6);
}

#[test]
fn a_damaged_or_later_record_stops_every_write() {
    let scratch = till();
    add(&scratch, "box.php");
    let file = record_files(&scratch).remove(0);
    let good = fs::read_to_string(&file).unwrap();
    let cases = [
        (String::new(), "is damaged"),
        (good[..good.len() - 4].into(), "is damaged"),
        (format!("<<<<<<< HEAD\n{good}"), "is damaged"),
        (good.replace("format = 1", "format = 2"), "use a later release"),
        (good.replace("tokens-1", "tokens-2"), "use a later release"),
    ];
    for (text, message) in cases {
        fs::write(&file, &text).unwrap();
        for args in [
            "review add box.php --by ann --note read",
            "review prune",
            "review status",
            "scan --budget 9",
        ] {
            scratch.run(args).refused(message);
        }
        assert_eq!((fs::read_to_string(&file).unwrap(), record_files(&scratch).len()), (text, 1));
    }
    fs::write(&file, format!("\u{feff}{}", good.replace('\n', "\r\n"))).unwrap();
    assert_eq!(states(&scratch), ["holds box.php"]);
}

#[test]
fn a_record_in_the_first_format_still_holds() {
    let record = "format = 1\nscheme = \"tokens-1\"\npath = \"till.php\"\nfunction = \"pay\"\n\
        fingerprint = \"c882285447c2a9b2\"\nby = \"ann\"\ndate = \"2026-01-05\"\nnote = \"read\"\n";
    let scratch = till();
    scratch.write(".riskrank/reviews/any-name.toml", record);
    assert_eq!(states(&scratch), ["holds till.php"]);
}

#[test]
fn layout_and_comments_count_where_they_change_what_code_does() {
    let js = "function denied(u) {\n  u.tries++\n  if (u) return !u.admin\n}\n";
    let php = "<?php class A {\n/**\n * Lists.\n * @IsGranted(\n *   \"ADMIN\"\n * )\n * @param int $a\n */\n\
        function denied($a) { return f($a); } }";
    let cases = [
        ("a.js", js, ("return ", "return\n"), "changed"),
        ("a.js", js, ("(u) return", "(u)\n\n return"), "holds"),
        ("a.js", js, ("++\n", "++ // Why\n\n"), "holds"),
        ("a.php", php, ("ADMIN", "USER"), "changed"),
        ("a.php", php, ("@IsGranted", "Was"), "changed"),
        ("a.php", php, ("/**", "/*"), "changed"),
        ("a.php", php, ("(\n *   \"ADMIN\"\n * )", "(\"ADMIN\")"), "holds"),
        ("a.php", php, ("Lists.", "Lists (all)."), "holds"),
        ("a.php", php, ("@param int", "@param string"), "holds"),
    ];
    for (path, code, (old, new), state) in cases {
        let scratch = Scratch::repo(&[(path, code)]);
        add(&scratch, path);
        add(&scratch, &format!("{path} --function denied"));
        scratch.write(path, code.replace(old, new));
        assert_eq!(states(&scratch), [0; 2].map(|_| format!("{state} {path}")), "{new}");
        let since = column(&scratch.json("scan --since HEAD --level function")["results"], "name");
        assert_eq!(since.len(), usize::from(state == "changed"), "{new}");
    }
}

#[test]
fn a_record_without_a_subtext_compares_only_tokens() {
    let scratch = Scratch::repo(&[("till.php", &format!("<?php /** @Open */ {PAY}"))]);
    add(&scratch, "till.php");
    let file = record_files(&scratch).remove(0);
    let text = fs::read_to_string(&file).unwrap();
    let earlier = Vec::from_iter(text.lines().filter(|line| !line.starts_with("subtext")));
    assert_eq!(earlier.len() + 1, text.lines().count());
    fs::write(&file, earlier.join("\n")).unwrap();
    assert_eq!(states(&scratch), ["holds till.php"]);
}

#[test]
fn unclear_code_is_refused_before_anything_is_written() {
    let overloads = "class A {\n void f() {}\n void f(int a) {}\n}\n";
    let scratch = Scratch::repo(&[
        ("src/A.java", overloads),
        ("notes.txt", ""),
        ("a.rb", "run"),
        ("data.php", "\0\0"),
    ]);
    let cases = [
        ("src/A.java --function A::f", "more than one 'A::f', at lines 2, 3"),
        ("src/A.java --function g", "no function 'g'"),
        ("src/A.java:2 src/A.java:9", "no function that fits line 9"),
        ("src/A.java notes.txt:1", "'notes.txt': riskrank cannot find that part"),
        ("a.rb --function run", "'a.rb': riskrank cannot find that part"),
        ("src/A.java@0123abcd", "has changed since the report was made"),
        ("data.php", "'data.php': not text"),
        ("src", "'src': it is a folder"),
        ("B.java", "cannot read 'B.java'"),
    ];
    for (code, message) in cases {
        scratch.run(&format!("review add {code} --by ann -m read")).refused(message);
    }
    scratch.run("review add src/A.java -m read").refused("give --by NAME");
    assert!(record_files(&scratch).is_empty());
}

#[cfg(unix)]
#[test]
fn records_are_not_written_through_a_symlink() {
    let scratch = till();
    fs::create_dir(scratch.outside("elsewhere")).unwrap();
    std::os::unix::fs::symlink("../elsewhere", scratch.root().join(".riskrank")).unwrap();
    scratch.run("review add box.php --by ann -m read").refused("symlink");
    assert_eq!(fs::read_dir(scratch.outside("elsewhere")).unwrap().count(), 0);
}

/// The functions whose reviews the work tree's change makes lapse.
fn lapsing(scratch: &Scratch) -> Vec<String> {
    column(&scratch.json("check --base HEAD --fail-on never")["lapsed_reviews"], "function")
}

#[test]
fn check_mentions_the_reviews_that_a_change_makes_lapse() {
    let scratch = till();
    add(&scratch, "till.php:2-7");
    scratch.commit("Review");
    scratch.write("till.php", format!("<?php\n{REFUND}"));
    scratch.write("pay.php", format!("<?php\n{PAY}"));
    scratch.write("copy.php", format!("<?php\n{REFUND}"));
    assert!(lapsing(&scratch).is_empty());
    scratch.commit("Move one function, and copy the other");

    scratch.write("copy.php", "<?php\n");
    scratch.write("pay.php", scratch.read("pay.php").replace("eur", "usd"));
    scratch.run("review prune").ok();
    assert_eq!(lapsing(&scratch), ["pay"]);
    let text = scratch.run("check --base HEAD").ok();
    assert!(text.contains("The review by ann") && text.contains("lapses: till.php pay"), "{text}");
    scratch.commit("Edit");
    fs::remove_file(scratch.root().join("till.php")).unwrap();
    assert_eq!(lapsing(&scratch), ["refund"]);
}

#[test]
fn no_record_alters_the_verdict_of_check() {
    let scratch = till();
    add(&scratch, "import.php");
    scratch.commit("Review");
    scratch.write("import.php", format!("{RISKY_PHP}<?php more();"));
    add(&scratch, "import.php");
    let check = || scratch.run("check --base HEAD --fail-on touched --threshold 1");
    assert_eq!(check().code, 1);

    scratch.write(".riskrank/reviews/torn.toml", "format =");
    scratch.commit("Damage");
    scratch.write("box.php", format!("{PLAIN_PHP}// Note."));
    let run = check();
    assert!(run.code == 0 && run.stderr.contains("torn.toml is damaged"), "{}", run.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn many_places_in_one_file_take_the_memory_of_one() {
    let function = |it| format!("function f{it}($a) {{ return g{it}($a, 'x{it}') + {it}; }}\n");
    let code = format!("<?php\n{}", String::from_iter((0..8000).map(function)));
    let scratch = Scratch::repo(&[("big.php", &code)]);
    let places: String = (2..502).map(|line| format!(" big.php:{line}")).collect();
    let add = format!("review add --by ann -m read{places}");
    let done = crate::support::Run::of(&mut scratch.riskrank_after("ulimit -d 500000", &add)).ok();
    assert_eq!(done.matches("reviewed big.php f").count(), 500);
}

#[test]
fn the_status_says_what_was_never_in_scope() {
    let scratch = Scratch::with(&[
        ("a.php", "<?php f();"),
        ("a.rb", "f"),
        ("b.rb", "g"),
        ("tests/a.php", "<?php"),
    ]);
    scratch.run("review add a.php --note read --by Ada").ok();
    for format in ["text", "markdown"] {
        let status = scratch.run(&format!("review status --format {format}")).ok();
        let parts = [
            "100.0% of the ranked lines",
            "Never in scope, and in none of these shares: 3 files",
            "2 Ruby",
        ];
        assert!(parts.iter().all(|it| status.contains(it)), "{status}");
    }
}
