//! Rankings as data. The model scores 10 for each call.

use super::*;
use crate::scoring::model::fake::{CallCounter, php};

fn project(sources: &[(&str, &str)]) -> Vec<File> {
    let file = |&(path, code): &(&str, &str)| File {
        path: path.into(),
        facts: php(code),
        is_product: true,
        is_asked: path != "unasked.php",
    };
    sources.iter().map(file).collect()
}

/// Each result is `rank path name score`.
#[track_caller]
fn check(sources: &[(&str, &str)], level: Level, order: Order, expected: &[&str]) {
    let files = project(sources);
    let candidates = rank(&CallCounter, &files, level, order).unwrap();
    let line = |Ranked { rank, path, name, candidate, .. }| {
        format!("{rank} {path} {} {}", name.as_deref().unwrap_or("-"), candidate.score)
    };
    let ranked = describe(&CallCounter, &files, |_| None, &candidates, level, Limits::BRIEF);
    assert_eq!(ranked.into_iter().map(line).collect::<Vec<_>>(), expected);
}

#[test]
fn the_riskiest_asked_file_comes_first_and_equals_keep_their_order() {
    let sources =
        [("a.php", "a();"), ("b.php", "a(b());"), ("c.php", "c();"), ("unasked.php", "a(b(c()));")];
    check(&sources, Level::File, Order::Risk, &["1 b.php - 20", "2 a.php - 10", "3 c.php - 10"]);
}

#[test]
fn effort_divides_by_the_lines_and_the_cost_of_opening_a_file() {
    let with_lines = |lines: usize| "$x = 1;\n".repeat(lines - 1) + "a(b());";
    // Twice the risk is worth up to twice the 1 + 20 lines of the other.
    let (short, long) = (with_lines(21), with_lines(23));
    let sources = [("long.php", &*long), ("one.php", "a();"), ("short.php", &*short)];
    check(
        &sources,
        Level::File,
        Order::Effort,
        &["1 short.php - 20", "2 one.php - 10", "3 long.php - 20"],
    );
}

#[test]
fn functions_of_several_files_interleave_and_loose_code_costs_more_to_read() {
    let sources =
        [("a.php", "function f() { a(); }\nx(a(b(c())));"), ("b.php", "function g() { a(b()); }")];
    let by_risk = ["1 a.php (top level) 40", "2 b.php g 20", "3 a.php f 10"];
    check(&sources, Level::Function, Order::Risk, &by_risk);
    let by_effort = ["1 b.php g 20", "2 a.php f 10", "3 a.php (top level) 40"];
    check(&sources, Level::Function, Order::Effort, &by_effort);
}

#[test]
fn a_result_always_has_a_reason_and_keeps_to_the_limits() {
    let code: String = (0..5).map(|n| format!("function f{n}() {{ a(); }}\n")).collect();
    let files = project(&[("a.php", &code)]);
    let candidates = rank(&CallCounter, &files, Level::File, Order::Risk).unwrap();
    for (limits, hotspots) in [(Limits::BRIEF, 3), (Limits::NONE, 5)] {
        let ranked =
            describe(&CallCounter, &files, |_| None, &candidates, Level::File, limits).remove(0);
        assert_eq!(ranked.reasons, [Reason::unweighed(Evidence::Nothing)]);
        assert_eq!(ranked.hotspots.len(), hotspots);
    }
}
