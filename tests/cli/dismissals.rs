//! Ids, and the ways to settle a result: a record, a comment and an acceptance.

use serde_json::{Value, json};

use crate::support::{PLAIN_PHP, Run, Scratch, column};

const TWO_FLOWS: &str =
    "<?php\nfunction run() {\n    system($_GET['a']);\n    unlink($_GET['b']);\n}\n";
const SCRIPT: &str = "<?php\nsystem($_GET['a']);\n";
const ROUTES: &str = "<?php\nRoute::post('/a', 'C@a')->middleware('auth');\n\
    Route::post('/b', 'C@b')->middleware('auth');\nRoute::post('/c', 'C@c');\n";

fn ids(project: &Scratch) -> Vec<String> {
    column(&project.json("flows")["results"], "id")
}

fn dismiss(project: &Scratch, id: &str) -> String {
    project.run(&format!("review dismiss {id} --note harmless --by Ada")).ok()
}

fn checked(repo: &Scratch, flags: &str, variables: &[(&str, &str)]) -> (i32, Value) {
    let mut command = repo.riskrank(&format!("check {flags} --format json"));
    let run = Run::of(command.envs(variables.iter().copied()));
    (run.code, serde_json::from_str(&run.stdout).expect(&run.stderr))
}

/// The rule `risk` is off, so that the findings are the flows alone.
fn gated() -> Scratch {
    Scratch::repo(&[("plain.php", PLAIN_PHP), ("riskrank.toml", "rules.risk = 'off'")])
}

/// Records hold these, so they must stay as they are in every release.
#[test]
fn ids_have_the_values_that_stored_dismissals_hold() {
    let project = Scratch::with(&[("a.php", TWO_FLOWS), ("b.php", SCRIPT), ("web.php", ROUTES)]);
    let mut all = ids(&project);
    all.sort();
    all.extend(column(&project.json("routes")["results"][2]["concerns"], "id"));
    assert_eq!(all.join(" "), "flow-0779367e6 flow-10927b2de flow-8415e32b1 route-f8087113c");
}

#[test]
fn an_id_follows_its_code_and_changes_with_it() {
    let project = Scratch::with(&[("a.php", TWO_FLOWS), ("b.php", SCRIPT)]);
    let sorted = |project| std::collections::BTreeSet::from_iter(ids(project));
    let first = sorted(&project);
    let laid_out = TWO_FLOWS
        .replace("system(", "// system is next\r\n\tsystem(\n")
        .replace("<?php", "<?php f();");
    let moved = Scratch::with(&[
        ("z/y.php", &laid_out),
        ("c.php", &SCRIPT.replace("\ns", "\n$b = g();\ns")),
    ]);
    assert_eq!((first.len(), &sorted(&moved)), (3, &first));
    project.write("a.php", TWO_FLOWS.replace("{\n", "{\n    log_it();\n"));
    assert_eq!(sorted(&project).intersection(&first).count(), 1);
}

#[test]
fn a_record_puts_a_flow_away_everywhere_until_its_code_changes() {
    let project =
        Scratch::repo(&[("a.php", "<?php\nfunction f() { header('Location: ' . $_GET['a']); }\n")]);
    let score = || project.json("scan --no-history")["results"][0]["score"].as_f64().unwrap();
    let (id, lifted) = (ids(&project).remove(0), score());
    assert!(dismiss(&project, &id).contains("in a.php: request input reaches"));
    assert!(lifted >= 95.0 && score() < 95.0, "{}", score());
    let flows = project.json("flows");
    assert_eq!(
        (&flows["results"], &flows["dismissed"][0]["dismissal"]["note"]),
        (&json!([]), &json!("harmless"))
    );
    assert!(project.run("flows").ok().contains("Dismissed flows: 1"));
    let sarif: Value = serde_json::from_str(&project.run("flows --format sarif").ok()).unwrap();
    let suppression =
        json!([{ "kind": "external", "status": "accepted", "justification": "harmless" }]);
    assert_eq!(sarif["runs"][0]["results"][0]["suppressions"], suppression);
    assert_eq!(column(&project.json("review status")["dismissals"], "state"), ["holds"]);

    project.write("a.php", project.read("a.php").replace("Location", "location"));
    assert_eq!(ids(&project).len(), 1);
    assert_eq!(column(&project.json("review status")["dismissals"], "state"), ["lapsed"]);
    project.run(&format!("review dismiss {id} --note again --by Ada")).refused("has no result");
    assert!(project.run("review prune").ok().contains(&format!("removed the dismissal of {id}")));
}

#[test]
fn a_dismissal_needs_a_true_id_and_a_reason_and_can_be_taken_back() {
    let project = Scratch::with(&[("a.php", SCRIPT)]);
    let id = ids(&project).remove(0);
    project.run(&format!("review dismiss {id} --by Ada")).refused("--note");
    project.run("review dismiss alert-000000000 --note x --by Ada").refused("is not the id");
    dismiss(&project, &id.to_uppercase());
    assert!(ids(&project).is_empty());
    project.run(&format!("review remove {id}")).ok();
    assert_eq!(ids(&project), [id]);
}

#[test]
fn a_comment_counts_with_the_kind_and_a_reason() {
    for (comment, open, remark) in [
        ("// riskrank: ignore[command] only we call it", 1, "Dismissed flows: 1"),
        ("// riskrank: ignore[command]", 2, "a.php:3 does not count"),
        ("// riskrank: ignore[sql] only we call it", 2, "a.php:3 does not count"),
        ("$a = 'riskrank: ignore[command] only we call it';", 2, "Found 2 flows"),
    ] {
        let project =
            Scratch::with(&[("a.php", &TWO_FLOWS.replace("{\n", &format!("{{\n{comment}\n")))]);
        assert_eq!(ids(&project).len(), open, "{comment}");
        assert!(project.run("flows").ok().contains(remark), "{comment}");
    }
}

#[test]
fn a_concern_and_an_alert_can_be_put_away() {
    let alert = |path, line| {
        let place = json!({ "artifactLocation": { "uri": path }, "region": { "startLine": line } });
        json!({ "ruleId": "lint.eval", "message": { "text": "Look" }, "locations": [{ "physicalLocation": place }] })
    };
    let results = [alert("web.php", 2), alert("a.rb", 2), alert("a.rb", 3)];
    let log = json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": { "name": "lint" } }, "results": results }] });
    let ruby = "# riskrank: ignore[eval] a constant\neval(A)\neval(b)\n";
    let project =
        Scratch::with(&[("web.php", ROUTES), ("a.rb", ruby), ("log.sarif", &log.to_string())]);
    let concern = &project.json("routes")["results"][2]["concerns"][0];
    assert_eq!(concern["kind"], "login");
    dismiss(&project, concern["id"].as_str().unwrap());
    let route = &project.json("routes")["results"][2];
    assert_eq!((&route["concerns"], &route["missing_guard"]), (&json!([]), &Value::Null));
    assert!(project.run("routes").ok().contains("Dismissed concerns: 1"));

    dismiss(&project, &column(&project.json("scan --alerts log.sarif")["alerts"], "id")[0]);
    let scan = project.json("scan --alerts log.sarif");
    assert_eq!(column(&scan["alerts"], "line"), ["3"]);
    assert_eq!(column(&scan["dismissed_alerts"], "path"), ["web.php", "a.rb"]);
}

#[test]
fn findings_are_accepted_one_by_one_and_a_new_one_fails_again() {
    let repo = gated();
    repo.write("a.php", TWO_FLOWS);
    let found = column(&checked(&repo, "--base HEAD", &[]).1["results"][0]["findings"], "id");
    assert!(found.iter().all(|id| ids(&repo).contains(id)));
    let accept = |count: usize| {
        let flags: String =
            found[..count].iter().map(|id| format!(" --accept-finding {id}=read")).collect();
        let (code, report) = checked(&repo, &format!("--base HEAD{flags}"), &[]);
        format!("{code} {}", report["verdict"].as_str().unwrap())
    };
    assert_eq!([accept(1), accept(2)], ["1 failed", "0 accepted"]);
    repo.write("a.php", TWO_FLOWS.replace("<?php\n", "<?php\nfunction other() {}\n"));
    assert_eq!(accept(2), "0 accepted");
    repo.write("0.php", TWO_FLOWS);
    assert_eq!(accept(2), "1 failed");
    repo.run(&format!("check --base HEAD --accept-finding {}=", found[0])).refused("a reason");
}

#[test]
fn a_change_excuses_itself_only_in_the_hook() {
    for by_comment in [true, false] {
        let repo = gated();
        repo.write("a.php", SCRIPT);
        match by_comment {
            true => {
                repo.write("a.php", SCRIPT.replace(";", "; // riskrank: ignore[command] harmless"))
            }
            false => drop(dismiss(&repo, &ids(&repo)[0])),
        }
        repo.git(&["add", "-A"]);
        let (code, report) = checked(&repo, "--staged", &[]);
        assert_eq!((code, column(&report["dismissed"], "path")), (0, vec!["a.php".into()]));
        assert_eq!(checked(&repo, "--staged", &[("CI", "true")]).0, 1);
        let (code, report) = checked(&repo, "--base HEAD", &[]);
        assert_eq!(
            (code, &report["results"][0]["findings"][0]["dismissal"]["note"]),
            (1, &json!("harmless"))
        );
        assert!(repo.run("check --base HEAD").stdout.contains("the change dismisses it"));
    }
}

#[test]
fn the_base_s_dismissal_holds_for_its_own_code_and_not_for_an_edit_or_a_copy() {
    let repo = gated();
    let helper = "<?php\nfunction run($it) {\n    // riskrank: ignore[command] an admin's console\n    system($it);\n}\n";
    repo.write("run.php", helper);
    repo.write("z.php", SCRIPT);
    dismiss(&repo, &ids(&repo)[0]);
    repo.commit("Dismiss");
    let code_with = |path, text: &str| {
        repo.git(&["stash", "-qu"]);
        repo.write(path, text);
        checked(&repo, "--base HEAD", &[("CI", "true")]).0
    };
    assert_eq!(code_with("page.php", "<?php\nrun($_GET['c']);\n"), 0);
    assert_eq!(code_with("run.php", &helper.replace("{\n", "{\n    $it = $_GET['c'];\n")), 1);
    assert_eq!(code_with("a.php", SCRIPT), 1);
}
