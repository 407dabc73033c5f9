//! The rule `risk`, and the places to read first.

use super::*;
use crate::code::lang::Span;

const TOUCHED: Policy = Policy { fail_on: FailOn::Touched, ..POLICY };
const RISKY: &str = "function risky() {\n a();\n b();\n c();\n d();\n e();\n}\n";
const MANY_CALLS: &str = "f(g(h(i(j(k(l(m(n(o(p(q(r(s(t(u(v(w())))))))))))))))));";

fn with_line(added: &str) -> String {
    RISKY.replace(" c();\n", &format!(" c();\n {added}\n"))
}

#[test]
fn added_code_blocks_from_the_threshold() {
    check(POLICY, &[("a.php", "", "a(); b();")], &[]);
    // A new function counts for more.
    let found = ["risk a.php:1 blocks: the added code scores 51.2"];
    check(POLICY, &[("a.php", "", "a(); b(); c();")], &found);
    check(POLICY, &[("a.php", RISKY, &with_line("f();"))], &[]);
    // A file that the base has needs twice as much.
    let found = ["risk a.php:5 blocks: the added code scores 51.1"];
    check(POLICY, &[("a.php", RISKY, &with_line(MANY_CALLS))], &found);
}

#[test]
fn a_factor_that_is_set_spares_a_small_rise_of_the_file() {
    let edits = [("a.php", RISKY, &*with_line(MANY_CALLS))];
    let count = |factor| checked(Policy { factor, ..POLICY }, &edits).findings.len();
    assert_eq!([4.6, 4.7].map(count), [1, 0]);
}

#[test]
fn layout_and_comments_are_no_change_unless_files_are_listed() {
    let edits = [("a.php", RISKY, &*with_line("// and then").replace("\n ", "\n\n\t"))];
    check(Policy { threshold: 0.0, ..TOUCHED }, &edits, &[]);
    let listing = Policy { lists_unchanged: true, ..POLICY };
    check(listing, &edits, &["risk a.php:2 notes: the file's score is 50.0 -> 50.0"]);
}

#[test]
fn a_deletion_touches_code_at_the_line_beside_it() {
    let edits = [("a.php", RISKY, &*RISKY.replace(" c();\n", ""))];
    check(POLICY, &edits, &[]);
    check(TOUCHED, &edits, &["risk a.php:4 blocks: the file's score is 50.0 -> 40.0"]);
}

#[test]
fn moved_code_adds_no_risk_and_a_copy_does() {
    check_rule(RuleName::Risk, &[("a.php", RISKY, ""), ("b.php", "", RISKY)], &[]);
    check_rule(
        RuleName::Risk,
        &[("a.php", RISKY, RISKY), ("b.php", "", RISKY)],
        &["b.php:3 blocks"],
    );
    let lines = " first(second(third(fourth())));\n fifth(sixth(seventh()));\n";
    let [one, two] =
        ["one", "two"].map(|name| format!("function {name}() {{\n {name}Step();\n{lines}}}\n"));
    let lines_of = |emptied: &str| {
        let focus = checked(
            Policy { threshold: 0.0, ..POLICY },
            &[("a.php", &one, emptied), ("b.php", "", &two)],
        )
        .focus;
        focus.iter().find(|it| it.path == "b.php").map(|it| it.span.end)
    };
    assert_eq!([lines_of(&one.replace(lines, "")), lines_of(&one)], [Some(2), Some(4)]);
}

#[test]
fn added_risk_comes_first_and_the_policy_says_what_blocks() {
    let edits = [("a.php", RISKY, &*with_line("f();")), ("b.php", "", "x(y(z(w(v()))));")];
    for (fail_on, expected, verdict) in [
        (FailOn::Added, &[("b.php", true)][..], Verdict::Failed),
        (FailOn::Touched, &[("b.php", true), ("a.php", true)], Verdict::Failed),
        (FailOn::Never, &[("b.php", false)], Verdict::Passed),
    ] {
        let checked = checked(Policy { fail_on, ..POLICY }, &edits);
        let found: Vec<_> = checked.findings.iter().map(|it| (&*it.path, it.blocks)).collect();
        assert_eq!((&*found, checked.verdict(&Acceptance::default())), (expected, verdict));
    }
    let checked = checked(POLICY, &edits);
    let acceptance = Acceptance { whole: Some("read".into()), ..Acceptance::default() };
    assert_eq!(checked.verdict(&acceptance), Verdict::Accepted);
    assert_eq!([63.6, 63.7].map(|threshold| checked.fails_at(threshold)), [true, false]);
}

#[test]
fn a_change_that_only_adds_defences_adds_no_risk() {
    let guard = "if (!current_user_can('edit') || !check_admin_referer(nonce(a(b(c()))))) { wp_die('Forbidden', 403); }";
    check_rule(RuleName::Risk, &[("a.php", RISKY, &with_line(guard))], &[]);
    check_rule(RuleName::Risk, &[("a.php", RISKY, &with_line(MANY_CALLS))], &["a.php:5 blocks"]);
}

#[test]
fn a_long_function_has_one_finding_and_places_that_do_not_overlap() {
    let body: String = (0..100).map(|line| format!(" step{line}(next());\n")).collect();
    let checked = checked(POLICY, &[("a.php", "", &format!("function long() {{\n{body}}}\n"))]);
    let mut spans: Vec<Span> = checked.focus.iter().map(|it| it.span).collect();
    spans.sort();
    assert_eq!((checked.findings.len(), spans.len(), &checked.focus[0].findings), (1, 5, &vec![0]));
    assert!(spans.iter().all(|it| it.lines() <= 15) && spans.is_sorted_by(|a, b| a.end < b.start));
}

#[test]
fn a_place_has_only_the_reasons_of_its_own_lines() {
    let reasons = |old: &str, new: &str| {
        let findings = checked(POLICY, &[("a.php", old, new)]).findings;
        findings[0].risk.as_ref().unwrap().reasons.len()
    };
    // The model's one reason is a function's last line.
    assert_eq!(reasons(RISKY, &with_line(MANY_CALLS)), 0);
    assert_eq!(reasons(QUIET, &format!("{QUIET}function two() {{ {MANY_CALLS} }}\n")), 1);
}
