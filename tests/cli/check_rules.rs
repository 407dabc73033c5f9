//! The rules that judge what a change does, through the real program.

use serde_json::Value;

use crate::check::check;
use crate::support::{PLAIN_PHP, Run, Scratch, column};

const PAGE: &str = "<?php\n$name = $_GET['name'];\nshow($name);\n";
const ESCAPING: &str = "<?php\nfunction show($text) {\n    log_it($text);\n}\n";
const PRINTING: &str = "<?php\nfunction show($text) {\n    echo \"<p>$text</p>\";\n}\n";

fn findings(report: &Value) -> Vec<String> {
    let of_result = |result: &Value| {
        let line = |it: &Value| {
            format!("{} {}:{} {}", it["rule"], result["path"], it["line"], it["blocking"])
        };
        result["findings"].as_array().unwrap().iter().map(line).collect::<Vec<_>>()
    };
    let all = report["results"].as_array().unwrap().iter().flat_map(of_result);
    all.map(|line| line.replace('"', "")).collect()
}

#[test]
fn a_flow_through_an_unchanged_file_fails_in_every_clone_and_format() {
    let repo = Scratch::repo(&[("page.php", PAGE), ("lib/show.php", ESCAPING)]);
    repo.write("lib/show.php", PRINTING);
    repo.commit("Print");
    let range = "--base HEAD~ --head HEAD";
    let (code, report) = check(&repo, range);
    assert_eq!((code, findings(&report)), (1, vec!["flow lib/show.php:3 true".into()]));
    let flow = &report["results"][0]["findings"][0]["flow"];
    assert_eq!(column(&flow["steps"], "path"), ["page.php", "page.php", "lib/show.php"]);
    assert_eq!(check(&repo, range).1, check(&repo, &format!("{range} --no-cache")).1);

    let (shallow, url) = (repo.outside("shallow"), format!("file://{}", repo.root().display()));
    repo.git(&["clone", "-q", "--depth=1", &url, shallow.to_str().unwrap()]);
    let base = repo.git(&["rev-parse", "HEAD~"]);
    repo.git(&["-C", shallow.to_str().unwrap(), "fetch", "-q", "--depth=1", "origin", base.trim()]);
    let mut in_shallow =
        repo.riskrank(&format!("check --base {} --head HEAD --format json", base.trim()));
    let seen: Value =
        serde_json::from_str(&Run::of(in_shallow.current_dir(shallow)).stdout).unwrap();
    assert_eq!(seen["results"], report["results"]);

    for format in ["text", "markdown", "sarif", "gitlab", "github"] {
        let shown = repo.run(&format!("check {range} --format {format}")).stdout;
        assert!(shown.contains("escape the value for HTML"), "{shown}");
    }
    assert!(repo.run(&format!("check {range}")).stdout.contains("$name = $_GET['name'];"));
    let sarif: Value =
        serde_json::from_str(&repo.run(&format!("check {range} --format sarif")).stdout).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "riskrank/flow/html");
    assert_eq!(result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().len(), 3);
    assert!(repo.run("check --replay 5").ok().contains("flow fails 1 and lists 0"));
}

#[test]
fn the_base_sets_the_rules_and_the_catalogue() {
    let own = "[[framework]]\nsinks = [{ kind = \"sql\", calls = [\"show\"] }]\n";
    for (config, relaxations, expected) in [
        (own.to_owned(), 2, vec!["flow page.php:3 true"]),
        (format!("rules.flow = \"list\"\n{own}"), 2, vec!["flow page.php:3 false"]),
        (format!("rules.flow = \"off\"\n{own}"), 1, vec![]),
    ] {
        let repo = Scratch::repo(&[("riskrank.toml", &config), ("box.php", PLAIN_PHP)]);
        repo.write("page.php", PAGE);
        repo.write("riskrank.toml", "rules.flow = \"off\"");
        let (status, report) = check(&repo, "");
        let mut found = findings(&report);
        let relaxed = found.extract_if(.., |it| it.starts_with("config riskrank.toml")).count();
        assert_eq!((status, relaxed), (1, relaxations));
        assert_eq!(found, expected);
    }
    let repo = Scratch::repo(&[("riskrank.toml", "rules.flows = \"off\""), ("box.php", PLAIN_PHP)]);
    repo.run("check").refused("flows");
}

#[test]
fn a_template_alone_is_searched_for_settings() {
    let repo = Scratch::repo(&[
        ("views/a.volt", "{{ a|raw }}\n{{ b }}\n"),
        ("views/b.volt", "{{ c|raw }}\n"),
    ]);
    repo.git(&["mv", "views/b.volt", "views/moved.volt"]);
    repo.write("views/a.volt", "{{ a|raw }}\r\n{{ b | raw }}\r\n{% autoescape false %}\r\n");
    let (code, report) = check(&repo, "");
    assert_eq!(
        (code, findings(&report)),
        (1, vec!["setting views/a.volt:3 true".into(), "setting views/a.volt:2 false".into()])
    );
}

#[test]
fn a_template_alone_can_bring_a_flow() {
    let page = "<?php class Shop { function find($request) {\n return $this->render('find.html.twig', ['q' => $request->get('q'), 'tip' => 'Try <b>tea</b>']); } }";
    let repo =
        Scratch::repo(&[("Shop.php", page), ("templates/find.html.twig", "{{ q }}\n{{ tip }}\n")]);
    repo.write("templates/find.html.twig", "{{ q }}\r\n{{ tip|raw }}\r\n");
    let (code, report) = check(&repo, "");
    assert_eq!((code, findings(&report).len(), &report["skipped"]), (0, 0, &serde_json::json!([])));
    repo.write("templates/find.html.twig", "<h1>Found</h1>\n{{ q|raw }}\n");
    assert!(repo.run("check").stdout.contains("1 file judged"));
    let (code, report) = check(&repo, "");
    assert_eq!((code, findings(&report)), (1, vec!["flow templates/find.html.twig:2 true".into()]));
    repo.commit("Show it raw");
    repo.write("templates/find.html.twig", "{{ q|raw }}\n<p>More\n");
    assert_eq!(check(&repo, "--base HEAD").0, 0);
}

#[test]
fn so_can_a_component() {
    let server = "app.post('/notes', (req, res) => Note.create({ text: req.body.text }));";
    let repo = Scratch::repo(&[("server.js", server), ("Note.vue", "<p>{{ note.text }}</p>")]);
    repo.write("Note.vue", "<p v-html=\"note.text\"></p>");
    assert_eq!(findings(&check(&repo, "").1), ["flow Note.vue:1 true"]);
}

#[test]
fn the_example_pull_request_fails() {
    let orders = "examples/shop/api/src/main/java/com/example/shop/Orders.java";
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let repo = Scratch::repo(&[(orders, &std::fs::read_to_string(root.join(orders)).unwrap())]);
    repo.git(&["apply", root.join("examples/pull-request.patch").to_str().unwrap()]);
    let run = repo.run("check examples/shop --base HEAD");
    assert_eq!(run.code, 1);
    assert!(run.stdout.contains("Failed: 1 new flow of request input"), "{}", run.stdout);
}

#[test]
fn an_escape_that_a_helper_takes_over_does_not_fail() {
    let page = |call: &str| format!("<?php\n$q = $_GET['q'];\necho '<p>' . {call} . '</p>';\n");
    let helpers =
        "<?php\nfunction h($s) { return htmlspecialchars($s); }\nfunction t($s) { return $s; }\n";
    let repo = Scratch::repo(&[("page.php", &page("htmlspecialchars($q)")), ("lib.php", helpers)]);
    for (call, code) in [("h($q)", 0), ("t($q)", 1)] {
        repo.write("page.php", page(call));
        assert_eq!(check(&repo, "--base HEAD").0, code, "{call}");
    }
}

#[test]
fn a_view_that_loses_its_mixin_fails() {
    let view = |parents: &str| {
        format!(
            "class Bill({parents}):\n    def get(self, request):\n        return show(request)\n"
        )
    };
    let repo = Scratch::repo(&[("views.py", &view("LoginRequiredMixin, View"))]);
    repo.write("views.py", view("View"));
    let (code, report) = check(&repo, "--base HEAD");
    assert_eq!((code, findings(&report)), (1, vec!["defence views.py:1 true".into()]));
}

#[test]
fn an_import_that_gives_a_name_another_meaning_brings_a_flow() {
    let java = |import: &str| {
        format!(
            "import {import};\nimport javax.servlet.http.*;\nclass Page {{\n  \
             Object get(HttpServletRequest r) {{ return new FileReader(r.getParameter(\"f\")); }}\n}}\n"
        )
    };
    let python = |module: &str| {
        format!(
            "from flask import request\nfrom {module} import loads\n\
             def get():\n    return loads(request.args['a'])\n"
        )
    };
    let repo = Scratch::repo(&[("Page.java", &java("shop.FileReader")), ("a.py", &python("json"))]);
    repo.write("Page.java", java("java.io.FileReader"));
    repo.write("a.py", python("pickle"));
    let found = findings(&check(&repo, "--base HEAD").1);
    assert_eq!(found, ["flow Page.java:4 true", "flow a.py:4 true"]);
}

#[cfg(feature = "javascript")]
#[test]
fn a_check_against_forgery_replaces_no_access_check() {
    let routes = |last: &str| {
        let guarded = ["a", "b", "c"].map(|it| format!("router.post('/{it}', restrict, {it});\n"));
        format!("const router = express.Router();\n{}{last}", guarded.concat())
    };
    let weak = routes("router.post('/z', csrfProtection, z);\n");
    for before in ["", "router.post('/z', restrict, z);\n"] {
        let repo = Scratch::repo(&[("routes.js", &routes(before))]);
        repo.write("routes.js", &weak);
        let (code, report) = check(&repo, "--base HEAD");
        let is_found = findings(&report).contains(&"unguarded routes.js:5 true".into());
        assert!(code == 1 && is_found, "{report}");
    }
}

#[test]
fn a_change_that_only_deletes_a_file_can_bring_a_flow() {
    let repo = Scratch::repo(&[
        ("web/page.php", "<?php\nrun($_GET['a']);\n"),
        ("web/run.php", "<?php\nfunction run($it) {}\n"),
        ("lib/run.php", "<?php\nfunction run($it) { system($it); }\n"),
    ]);
    repo.git(&["rm", "-q", "web/run.php"]);
    let (code, report) = check(&repo, "--base HEAD");
    assert_eq!((code, findings(&report)), (1, vec!["flow web/page.php:2 true".into()]));
    assert!(repo.run("check --base HEAD").stdout.contains("Failed: 1 new flow of request input"));
}

#[test]
fn a_warm_check_sees_what_changed_since_the_last_one() {
    let repo =
        Scratch::repo(&[("page.php", PAGE), ("lib/show.php", ESCAPING), ("box.php", PLAIN_PHP)]);
    for (text, code) in [(PRINTING, 1), (ESCAPING, 0), (PRINTING, 1)] {
        repo.write("lib/show.php", text);
        repo.write("box.php", format!("{PLAIN_PHP}// {code}\n"));
        repo.commit("Edit");
        let warm = check(&repo, "--base HEAD~ --head HEAD");
        assert_eq!(warm, (code, check(&repo, "--base HEAD~ --head HEAD --no-cache").1));
    }
}

#[test]
fn a_dismissed_result_covers_the_sources_that_it_stood_for() {
    let code = "<?php function run($a) { system($a); }\nfunction a() { run($_GET['a']); }\nfunction b() { run($_GET['b']); }\n";
    let repo = Scratch::repo(&[("a.php", code)]);
    let flows = || {
        serde_json::from_str::<serde_json::Value>(&repo.run("flows --format json").ok()).unwrap()["results"].clone()
    };
    let first = flows();
    assert_eq!((first.as_array().unwrap().len(), first[0]["other_sources"].as_u64()), (1, Some(1)));
    let id = first[0]["id"].as_str().unwrap();
    repo.run(&format!("review dismiss {id} --by Reviewer --note harmless")).ok();
    assert!(!repo.run("review prune").ok().contains("removed"));
    assert_eq!(flows(), serde_json::json!([]));
    repo.commit("Dismiss");

    repo.write("a.php", format!("{code}function c() {{ run($_GET['c']); }}\n"));
    assert_eq!(flows()[0]["via"]["line"], 4);
    // A record that is deleted and not yet staged is no damaged one.
    repo.run(&format!("review remove {id}")).ok();
    assert!(!repo.run("check --base HEAD").stderr.contains("damaged"));
}

#[test]
fn a_review_of_a_component_lapses_with_its_markup() {
    let component = |markup: &str| {
        format!("<template>{markup}</template>\n<script>function f() {{ g(); }}</script>\n")
    };
    let repo = Scratch::repo(&[("A.vue", &component("<p>a</p>"))]);
    repo.run("review add A.vue --by Reviewer --note read").ok();
    assert!(repo.run("review status").ok().contains("0 lapsed"));
    repo.write("A.vue", component("<p @click=\"eval(a)\">a</p>"));
    assert!(repo.run("review status").ok().contains("1 lapsed"));
}
