//! Changes as data. The model scores 10 for each call. Added lines are high-risk if the calls for
//! each line of their function, with three lines more, add up to 1. Those of a new function count 1.4 times.

#[cfg(all(feature = "go", feature = "python", feature = "typescript"))]
mod defences;
#[cfg(feature = "python")]
mod flows;
mod project;
#[cfg(all(feature = "go", feature = "python", feature = "typescript"))]
mod properties;
mod risk;

use super::*;
use crate::code::lang::hunks;

use crate::scoring::model::fake::{CallCounter, php};

const POLICY: Policy = Policy {
    threshold: 50.0,
    factor: 1.0,
    fail_on: FailOn::Added,
    lists_unchanged: false,
    actions: [Action::Fail; _],
};

const QUIET: &str = "function quiet() { return 1; }\n";

/// A path, with its code before and after. "" stands for no file.
type Edit<'e> = (&'e str, &'e str, &'e str);

fn unsettled() -> Settling<'static> {
    Settling { anchors_of: &|_| None, recorded: Default::default(), trusts_head: false }
}

fn checked(policy: Policy, edits: &[Edit]) -> Checked {
    let mut change = Change::default();
    for &(path, old, new) in edits {
        let before = (!old.is_empty()).then(|| Version {
            path: path.into(),
            facts: php(old),
            text: old.into(),
        });
        if new.is_empty() {
            change.deleted.extend(before);
            continue;
        }
        let (path, facts, hunks) = (path.into(), php(new), hunks(old, new));
        change.files.push(ChangedFile {
            path,
            facts,
            text: new.into(),
            before,
            hunks,
            leaves_scope: None,
            is_asked: true,
        });
    }
    let usual = Density::usual(1.0 / 15.0 / stretches::MIDDLE_TIMES);
    let scorers = Scorers { base: Arc::new(CallCounter), head: Arc::new(CallCounter), usual };
    super::check(
        change,
        Some(&scorers),
        (&Surroundings::default(), &mut Memo::default()),
        (Catalogue::bundled(), &ChangeModel::default()),
        &unsettled(),
        policy,
    )
}

/// Each finding is `rule path:line blocks|notes: message`.
#[track_caller]
fn check(policy: Policy, edits: &[Edit], expected: &[&str]) {
    let line = |Finding { rule, path, line, blocks, message, .. }: &Finding| {
        format!("{rule} {path}:{line} {}: {message}", if *blocks { "blocks" } else { "notes" })
    };
    assert_eq!(checked(policy, edits).findings.iter().map(line).collect::<Vec<_>>(), expected);
}

/// Each finding of one rule is `path:line blocks|notes`.
#[track_caller]
fn check_rule(rule: RuleName, edits: &[Edit], expected: &[&str]) {
    let findings = checked(POLICY, edits).findings;
    let line = |it: &Finding| {
        format!("{}:{} {}", it.path, it.line, if it.blocks { "blocks" } else { "notes" })
    };
    assert_eq!(
        findings.iter().filter(|it| it.rule == rule).map(line).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn flows_are_matched_by_what_they_are() {
    let flow = |edits: &[Edit], expected: &[&str]| check_rule(RuleName::Flow, edits, expected);
    let bound =
        "function f() { $db->prepare('SELECT a FROM b WHERE c = ?')->execute([$_GET['c']]); }\n";
    let joined = "function f() { $db->query('SELECT a FROM b WHERE c = ' . $_GET['c']); }\n";
    flow(&[("a.php", bound, joined)], &["a.php:1 blocks"]);
    flow(&[("a.php", joined, bound)], &[]);
    // Moved, renamed, and read under another key.
    flow(&[("a.php", joined, QUIET), ("b.php", "", &joined.replace("f()", "g()"))], &[]);
    flow(&[("a.php", joined, &joined.replace("['c']", "['d']"))], &[]);
    // A copy is new, and so is another kind in its place.
    flow(
        &[("a.php", joined, &format!("{joined}{}", joined.replace("f()", "g()")))],
        &["a.php:2 blocks"],
    );
    flow(&[("a.php", joined, "function f() { system($_GET['c']); }")], &["a.php:1 blocks"]);
    let checked = joined.replace("$_GET['c']", "tidy($_GET['c'])");
    flow(&[("a.php", bound, &checked)], &["a.php:1 notes"]);
    flow(&[("a.php", &checked, joined)], &["a.php:1 blocks"]);
    flow(&[("a.php", joined, &checked)], &[]);
}

#[test]
fn code_that_could_not_be_followed_does_not_pass() {
    let deep = format!("{}$x{};", "f(".repeat(400), ")".repeat(400));
    check_rule(RuleName::Flow, &[("a.php", QUIET, &deep)], &["a.php:1 blocks"]);
    check_rule(RuleName::Flow, &[("a.php", &deep, &format!("{deep} g();"))], &["a.php:1 blocks"]);
    check_rule(RuleName::Flow, &[("a.php", &deep, &format!("{deep}\n{QUIET}"))], &[]);
}

#[test]
fn a_setting_counts_once_in_its_place() {
    let setting =
        |edits: &[Edit], expected: &[&str]| check_rule(RuleName::Setting, edits, expected);
    let off = "curl_setopt($c, CURLOPT_SSL_VERIFYPEER, false);\n";
    setting(&[("a.php", &off.replace("false", "true"), off)], &["a.php:1 blocks"]);
    setting(&[("a.php", QUIET, &off.replace("false", "$verifies ? 2 : 0"))], &[]);
    let function = format!("function f($c) {{ {off} }}");
    setting(&[("a.php", &function, QUIET), ("b.php", "", &function)], &[]);
    setting(
        &[("a.php", off, &format!("{off}f();\n{}", off.replace("$c", "$d")))],
        &["a.php:3 blocks"],
    );
    setting(
        &[("a.blade.php", "?><p x-text=\"a\">", "?><p x-html=\"a\">")],
        &["a.blade.php:1 notes"],
    );
}

#[test]
fn a_new_route_needs_the_guard_of_its_siblings() {
    let route = |method: &str, path: &str, guard: &str| {
        format!("Route::{method}('/{path}', 'C@{path}'){guard};\n")
    };
    let guard = "->middleware('auth')";
    let old = route("get", "a", guard) + &route("post", "b", guard) + &route("put", "c", guard);
    let with = |old: &str, added: String, expected: &[&str]| {
        check_rule(RuleName::Unguarded, &[("web.php", old, &(old.to_owned() + &added))], expected);
    };
    with(&old, route("post", "d", ""), &["web.php:4 blocks"]);
    with(
        &old,
        route("post", "d", "") + &route("post", "e", ""),
        &["web.php:4 blocks", "web.php:5 blocks"],
    );
    with(&old, route("post", "d", guard), &[]);
    with(&old, route("post", "d", "->middleware('can:edit')"), &[]);
    with(&old, route("post", "login", ""), &[]);
    with(&old.replace("auth", "csrf"), route("get", "d", ""), &[]);
    with(&(old.clone() + &route("get", "e", "")), route("get", "d", ""), &["web.php:5 notes"]);
}

#[test]
fn a_lost_guard_is_shown_where_it_stood() {
    let old = "function drop($id) {\n check_permission('drop');\n remove($id);\n}\n";
    let edits = [("a.php", old, &*old.replace(" check_permission('drop');\n", ""))];
    let message = "`drop` loses the guard `check_permission`, and nothing takes its place";
    check(POLICY, &edits, &[&format!("defence a.php:2 blocks: {message}")]);
    assert_eq!(checked(POLICY, &edits).findings[0].excerpt, ["- check_permission('drop');"]);
    check_rule(RuleName::Defence, &[("a.php", old, "")], &[]);
}

#[test]
fn a_rule_can_list_or_be_off() {
    let edits = [("a.php", "", "system($_GET['c']);")];
    let found = |action| {
        let config = Config { rules: [(RuleName::Flow, action)].into(), ..Config::default() };
        checked(Policy::of(&config), &edits).findings.iter().map(|it| it.blocks).collect::<Vec<_>>()
    };
    assert_eq!(
        [Action::Fail, Action::List, Action::Off].map(found),
        [vec![true], vec![false], vec![]]
    );
}
