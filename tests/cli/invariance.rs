//! What changes no metric and no score: how a file is saved, its comments, the order of files.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{Scratch, column};

/// A comment may stand at any space, and before and after any line that starts with no `<`.
const SOURCES: [(&str, &str); 8] = [
    ("Shop.java", include_str!("samples/java.txt")),
    (
        "Store.java",
        "package app ;\nclass Store {\nint size ;\nint count ( ) { return size ; }\n}\n",
    ),
    ("page.php", include_str!("samples/php.txt")),
    ("price.php", "<?php\nfunction price ( $a ) {\nreturn $a ? render ( $a ) : 0 ;\n}\n"),
    ("view.py", include_str!("samples/python.txt")),
    ("route.js", include_str!("samples/javascript.txt")),
    ("panel.ts", include_str!("samples/typescript.txt")),
    ("serve.go", include_str!("samples/go.txt")),
];
const REMARKS: [&str; 4] =
    ["", "if (a && b || size) exec($_GET['q']);", "\"password' { é 😀", "class B { void f() {} }"];
/// Where code is, and the length of a function as a reader scrolls through it.
const PLACES: [&str; 6] = ["line", "startLine", "endLine", "start_line", "end_line", "lines"];

static PLAIN: LazyLock<Vec<Value>> = LazyLock::new(|| rows(&Scratch::with(&SOURCES)));

/// Every metric and every score, at every level.
fn rows(scratch: &Scratch) -> Vec<Value> {
    let levels = ["file", "class", "function"];
    let runs =
        ["metrics", "scan"].map(|command| levels.map(|it| format!("{command} --level {it}")));
    let results = |args: &String| scratch.json(args)["results"].as_array().unwrap().clone();
    runs.iter().flatten().flat_map(results).collect()
}

fn without(rows: &[Value], fields: &[&str]) -> Vec<Value> {
    let mut rows = rows.to_vec();
    for row in &mut rows {
        row.as_object_mut().unwrap().retain(|field, _| !fields.contains(&field.as_str()));
        // A flow's places name paths and lines.
        for flow in row.get_mut("flows").and_then(Value::as_array_mut).into_iter().flatten() {
            *flow = json!([flow["kind"], flow["sure"]]);
        }
    }
    rows
}

/// Row by row, so that a failure shows one.
fn same(found: &[Value], expected: &[Value]) -> Result<(), TestCaseError> {
    for (found, expected) in found.iter().zip(expected) {
        prop_assert_eq!(found.to_string(), expected.to_string());
    }
    prop_assert_eq!(found.len(), expected.len());
    Ok(())
}

fn saved(text: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    let ends = [["\n"; 2], ["\r\n"; 2], ["\r"; 2], ["\n", "\r\n"]][random.usize(..4)];
    let text: String = text.lines().flat_map(|line| [line, ends[random.usize(..2)]]).collect();
    let marked = format!("\u{feff}{text}");
    match random.u8(..4) {
        0 => text.into(),
        1 => marked.into(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

fn commented(path: &str, text: &str, random: &mut fastrand::Rng) -> String {
    let is_python = path.ends_with(".py");
    let mark = if is_python { "#" } else { "//" };
    let mut sometimes = |open: &str, close: &str| match REMARKS.get(random.usize(..12)) {
        Some(remark) => format!("{open} {remark} {close}"),
        None => String::new(),
    };
    let mut commented = String::new();
    for line in text.lines() {
        if !line.starts_with('<') {
            commented += &sometimes(mark, "\n");
        }
        if !line.starts_with('<') && !is_python {
            commented += &sometimes("/*\n", "\n*/\n");
            commented
                .extend(line.split(' ').map(|word| format!("{word} {}", sometimes("/*", "*/ "))));
        } else {
            commented += line;
        }
        if !line.starts_with('<') {
            commented += &sometimes(mark, "");
        }
        commented.push('\n');
    }
    commented
}

#[test]
fn the_sources_parse_and_give_rows_in_every_language() {
    let ranking = Scratch::with(&SOURCES).json("scan");
    let read = SOURCES.len() - column(&ranking["skipped"], "path").len();
    assert_eq!(column(&ranking["results"], "syntax_error"), vec!["null"; read]);
    assert!(column(&ranking["skipped"], "reason").iter().all(|it| it.contains("unsupported")));
}

#[cfg(feature = "python")]
#[test]
fn an_unindented_comment_ends_no_python_block() {
    let text = "class A:\n  @b\n#  @c\n  def f(a):\n    return (a +\n#\n\n# d\n      g(a))\n";
    let rows = |text: &str| rows(&Scratch::with(&[("a.py", text)]));
    assert_eq!(rows(text), rows(&text.replace("\n#", "\n      #")));
}

#[test]
fn a_function_is_not_lifted_by_a_flow_on_its_line() {
    let (calm, risky) = ("function calm() { rest(); }", "function risky() { system($_GET['a']); }");
    let ranking = |gap: &str| {
        let scratch = Scratch::with(&[("a.php", &format!("<?php {calm}{gap}{risky}"))]);
        let results = &scratch.json("scan --level function")["results"];
        ["name", "score", "tier"].map(|field| column(results, field))
    };
    assert_eq!(ranking(" "), ranking("\n"));
    assert_eq!(ranking(" ")[2], ["high", "low"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        max_shrink_iters: 0,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn line_ends_and_a_bom_change_nothing(seed: u64) {
        let (scratch, mut random) = (Scratch::with(&[]), fastrand::Rng::with_seed(seed));
        SOURCES.iter().for_each(|(path, text)| scratch.write(path, saved(text, &mut random)));
        same(&rows(&scratch), &PLAIN)?;
    }

    #[test]
    fn a_lone_cr_among_other_line_ends_changes_no_score(seed: u64) {
        let (scratch, mut random) = (Scratch::with(&[]), fastrand::Rng::with_seed(seed));
        for (path, text) in SOURCES {
            let text = commented(path, text, &mut random);
            let lines = text.lines().flat_map(|line| [line, ["\n", "\r"][random.usize(..2)]]);
            scratch.write(path, lines.collect::<String>());
        }
        // Lines are numbered as git does, so functions may now share one.
        let scores = |rows: &[Value]| {
            let ranked = rows.iter().filter(|row| row.get("score").is_some());
            ranked.map(|row| json!([row["path"], row["name"], row["score"]])).collect::<Vec<_>>()
        };
        same(&scores(&rows(&scratch)), &scores(&PLAIN))?;
    }

    #[test]
    fn comments_change_only_where_code_is(seed: u64) {
        let (scratch, mut random) = (Scratch::with(&[]), fastrand::Rng::with_seed(seed));
        for (path, text) in SOURCES {
            scratch.write(path, commented(path, text, &mut random));
        }
        // Reasons and a file's list of functions name lines.
        let moved = [&PLACES[..], &["reasons", "evidence", "functions"]].concat();
        same(&without(&rows(&scratch), &moved), &without(&PLAIN, &moved))?;
    }

    #[test]
    fn the_order_in_which_files_are_made_changes_nothing(files in Just(SOURCES).prop_shuffle()) {
        same(&rows(&Scratch::with(&files)), &PLAIN)?;
    }

    #[test]
    fn the_order_in_which_files_sort_changes_no_number(files in Just(SOURCES).prop_shuffle()) {
        // A digit is no word, so the model sees the same paths.
        let scratch = Scratch::with(&[]);
        (0..).zip(files).for_each(|(at, (path, text))| scratch.write(format!("{at}{path}"), text));
        let sorted = |rows: &[Value]| {
            let mut rows = without(rows, &["file", "path", "rank"]);
            rows.sort_by_cached_key(Value::to_string);
            rows
        };
        same(&sorted(&rows(&scratch)), &sorted(&PLAIN))?;
    }
}
