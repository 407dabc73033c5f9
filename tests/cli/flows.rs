//! `flows` and `routes`, and the flows that `scan` and `explain` show.

use serde_json::{Value, json};

use crate::support::{PLAIN_PHP, Scratch, column};

const PAGE: &str = "<?php
require __DIR__ . '/../lib/orders.php';
$id = $_GET['id'];
drop_order($id);
system(tidy($_POST['tool']));
";
const ORDERS: &str = r#"<?php
function drop_order($id) {
    $query = "DELETE FROM orders WHERE id = $id";
    mysqli_query(database(), $query);
}
function width($box) {
    return $box->width;
}
"#;
pub(crate) const CONTROLLER: &str = r#"@RequestMapping("/orders")
class Orders {
    @GetMapping @PreAuthorize("hasRole('CLERK')")
    void list() {}
    @PostMapping @PreAuthorize("hasRole('CLERK')")
    void add() {}
    @DeleteMapping("/{id}")
    void drop(@PathVariable long id) {}
}
"#;
pub(crate) const SHOP: [(&str, &str); 3] =
    [("web/page.php", PAGE), ("lib/orders.php", ORDERS), ("util/box.php", PLAIN_PHP)];

fn place(path: &str, line: u32) -> Value {
    json!({"path": path, "line": line})
}

fn result<'r>(ranking: &'r Value, field: &str, value: &str) -> &'r Value {
    ranking["results"].as_array().unwrap().iter().find(|it| it[field] == value).unwrap()
}

#[test]
fn a_flow_is_followed_across_files_and_sure_ones_come_first() {
    let found = Scratch::with(&SHOP).json("flows");
    assert_eq!(column(&found["results"], "kind"), ["sql", "command"]);
    assert_eq!(column(&found["results"], "sure"), ["true", "false"]);
    let flow = &found["results"][0];
    assert_eq!(flow["cwe"], "CWE-89");
    assert_eq!(
        [&flow["source"], &flow["via"], &flow["sink"]],
        [&place("web/page.php", 3), &place("web/page.php", 4), &place("lib/orders.php", 4)]
    );
    assert_eq!(column(&flow["steps"], "action"), ["read", "passed", "assigned", "used"]);
    assert_eq!(flow["steps"][3]["name"], "mysqli_query");
}

#[test]
fn a_path_and_a_kind_choose_among_the_whole_projects_flows() {
    let scratch = Scratch::repo(&SHOP);
    let kinds = |args| column(&scratch.json(args)["results"], "kind");
    assert_eq!(kinds("flows lib"), ["sql"]);
    assert_eq!(kinds("flows --kind command,path"), ["command"]);
    assert_eq!(kinds("flows --exclude lib"), ["command"]);
    assert!(kinds("flows util").is_empty());
    // The cache must not keep a flow that an edit has ended.
    scratch.write("lib/orders.php", ORDERS.replace("= $id\"", "= \" . (int) $id"));
    assert_eq!(kinds("flows"), ["command"]);
    assert_eq!(kinds("flows --rev HEAD"), ["sql", "command"]);
}

#[test]
fn sarif_has_a_rule_for_each_kind_and_the_steps() {
    let sarif = Scratch::with(&SHOP).run("flows --format sarif").ok();
    let run = &serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0];
    assert_eq!(column(&run["tool"]["driver"]["rules"], "id").len(), 17);
    assert_eq!(column(&run["results"], "ruleId"), ["riskrank/flow/sql", "riskrank/flow/command"]);
    assert_eq!(column(&run["results"], "level"), ["warning", "note"]);
    let sink = &run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"][3]["location"];
    assert_eq!(sink["physicalLocation"]["artifactLocation"]["uri"], "lib/orders.php");
    assert_eq!(sink["message"]["text"], "The input is used by mysqli_query.");
}

#[test]
fn every_format_says_why_flows_may_be_missing() {
    let deep = format!("<?php echo {}$_GET['a']{};", "f(\n".repeat(500), ")\n".repeat(500));
    for (code, expected) in [(PLAIN_PHP, "No request input"), (&deep, "nested too deeply")] {
        let scratch = Scratch::with(&[("a.php", code)]);
        for format in ["text", "markdown", "sarif"] {
            let report = scratch.run(&format!("flows --format {format}")).ok();
            assert!(report.contains(expected), "{report}");
        }
        assert!(scratch.run("flows --format csv").stderr.contains(expected));
    }
    assert_eq!(Scratch::with(&[("a.php", PLAIN_PHP)]).json("flows")["has_input"], false);
    let scratch = Scratch::with(&[("a.php", &deep)]);
    for command in ["flows", "scan", "explain a.php"] {
        assert_eq!(scratch.json(command)["unfollowed"][0]["path"], "a.php");
        assert!(scratch.run(command).ok().contains("Flows may be missing"));
    }
}

#[test]
fn source_lines_stay_short_and_stay_text() {
    let line = format!("<?php /* {} */ system($_GET['\x1b[2J<b>']); a<b or c>d;", "x".repeat(9000));
    let scratch = Scratch::with(&[("=a.php", &line)]);
    let text = scratch.run("flows").ok();
    assert!(text.contains(r"system($_GET['\u{1b}[2J<b>']);") && text.len() < 600, "{text}");
    let markdown = scratch.run("flows --format markdown").ok();
    assert!(markdown.contains(r"\['\*\*\*'\]); a&lt;b or c&gt;d;</code>"), "{markdown}");
    assert!(scratch.run("flows --format csv").ok().contains(",'=a.php,1,"));
}

#[test]
fn a_scan_shows_a_flow_in_everything_that_it_passes_through() {
    let scratch = Scratch::repo(&SHOP);
    let sql = json!("request input reaches the text of a database query (line 4)");
    let files = scratch.json("scan");
    let page = result(&files, "path", "web/page.php");
    assert_eq!(column(&page["flows"], "kind"), ["sql", "command"]);
    let handed = "request input reaches the text of a database query by way of this code (line 4)";
    assert_eq!(page["reasons"][0], handed);
    assert_eq!(page["reasons"][1], "request input may reach a command (line 5)");
    assert_eq!(column(&page["evidence"], "kind")[..2], ["flow", "flow"]);
    assert_eq!(column(&page["weaknesses"], "cwe")[..2], ["CWE-89", "CWE-78"]);

    let functions = scratch.json("scan lib --level function");
    let helper = result(&functions, "name", "drop_order");
    assert_eq!((&helper["reasons"][0], &helper["flows"][0]), (&sql, &page["flows"][0]));
    assert_eq!(result(&functions, "name", "width")["flows"], json!([]));

    let explained = scratch.json("explain lib/orders.php");
    assert_eq!(explained["flows"], json!([sql]));
    assert_eq!(explained["file"]["flows"], helper["flows"]);
    assert!(scratch.run("explain lib/orders.php").ok().contains("3 | $id = $_GET['id'];"));
}

#[test]
fn the_limit_on_reasons_cuts_no_flow() {
    let calls = ["system", "eval", "unserialize", "unlink", "curl_init", "mysql_query"];
    let code: String = calls.iter().map(|call| format!("{call}($_GET['a']);\n")).collect();
    let text = Scratch::with(&[("a.php", &format!("<?php\n{code}"))]).run("scan").ok();
    assert_eq!(text.matches("request input reaches").count(), calls.len(), "{text}");
}

#[test]
fn a_project_adds_its_own_entries() {
    let scratch = Scratch::with(&[("a.php", "<?php\nrun_report(form_value('a'));\n")]);
    assert_eq!(scratch.json("flows")["results"], json!([]));
    let entries = r#"[[framework]]
        language = "PHP"
        sources = [{ reads = ["form_value"] }]
        sinks = [{ kind = "sql", calls = ["run_{report,query}"] }]"#;
    scratch.write("riskrank.toml", entries);
    assert_eq!(column(&scratch.json("flows")["results"], "kind"), ["sql"]);
}

#[test]
fn routes_have_their_guards_and_their_handlers_scores() {
    let lost = "<?php\nRoute::get('/a', [Elsewhere::class, 'show']);\n";
    let scratch = Scratch::with(&[("api/Orders.java", CONTROLLER), ("web/routes.php", lost)]);
    let (routes, functions) = (scratch.json("routes"), scratch.json("scan --level function"));
    assert_eq!(column(&routes["results"], "method"), ["GET", "POST", "DELETE", "GET"]);
    assert_eq!(routes["results"][0]["guards"], json!(["PreAuthorize"]));
    let drop = json!({
        "method": "DELETE", "route": "/orders/{id}", "path": "api/Orders.java", "line": 7,
        "handler": "Orders.drop", "handler_place": place("api/Orders.java", 8),
        "login": false, "guards": [], "checks": [], "selections": [], "missing_guard": "PreAuthorize",
        "concerns": [{
            "id": "route-8f07982ce", "kind": "login", "strong": true,
            "message": "DELETE /orders/{id} lacks `PreAuthorize`; 2 of 2 routes beside it need a login, as at api/Orders.java:5",
        }],
        "score": result(&functions, "name", "Orders.drop")["score"],
    });
    assert_eq!(routes["results"][2], drop);
    assert_eq!(routes["results"][3]["score"], Value::Null);
    assert_eq!(column(&scratch.json("routes web")["results"], "route"), ["/a"]);
    assert!(Scratch::with(&SHOP).run("routes").ok().starts_with("No route was recognised."));
}

#[test]
fn a_bad_entry_is_refused_with_its_cause() {
    let scratch = Scratch::with(&SHOP);
    for (entry, cause) in [
        ("language = 'cobol'", "'cobol' is not one of"),
        ("sink = []", "unknown field `sink`"),
        ("sinks = [{ kind = 'xss', calls = ['a'] }]", "unknown variant `xss`"),
        ("sinks = [{ calls = ['a'] }]", "missing field `kind`"),
        ("sinks = [{ kind = 'sql', calls = ['a'], argument = -1 }]", "a position from 0"),
        ("sinks = [{ kind = 'sql', calls = ['a'], argument = 'keyed' }]", "needs `keys`"),
        ("sinks = [{ kind = 'sql', calls = ['a{b'] }]", "nested or not closed"),
        ("sinks = [{ kind = 'sql', calls = ['Db::run'] }]", "'Db::run' holds '::'"),
        ("sanitisers = [{ calls = ['clean_*'] }]", "a whole receiver"),
        ("sources = [{ reads = ['<reqest>.a'] }]", "`types` has no '<reqest>'"),
        ("name = 'Ours'\nsources = [{}]", "'Ours': a source needs `reads`"),
    ] {
        scratch.write("riskrank.toml", format!("[[framework]]\n{entry}"));
        scratch.run("flows").refused(cause);
    }
}

#[test]
fn code_on_a_sure_flow_is_high_however_short() {
    let job =
        "<?php\nclass Job {\nfunction run($c) { system($c); }\nfunction size() { return 1; }\n}\n";
    let files = [("job.php", job), ("page.php", "<?php\n(new Job)->run($_GET['c']);\n")];
    let repo = Scratch::repo(&[&files[..], &[("other.php", "<?php echo 1;")]].concat());
    for flags in ["", "--no-history"] {
        let high = |level: &str, field: &str| {
            let results = repo.json(&format!("scan --level {level} {flags}"))["results"].clone();
            let high = results.as_array().unwrap().iter().filter(|it| it["tier"] == "high");
            let mut names: Vec<_> = high.map(|it| it[field].as_str().unwrap().to_owned()).collect();
            names.sort();
            names
        };
        assert_eq!(high("file", "path"), ["job.php", "page.php"]);
        assert_eq!(high("class", "name"), ["Job"]);
        assert_eq!(high("function", "name"), ["(top level)", "Job.run"]);
    }
    let first = &repo.json("explain job.php")["file"]["functions"][0];
    assert!(first["name"] == "Job.run" && first["score"].as_f64() >= Some(95.0), "{first}");
}
