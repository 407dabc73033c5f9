//! The gate is complete, and it is local. Both are tried on changes that a seeded generator makes.

use std::collections::BTreeSet;

use super::project::{Files, facts, findings, sides};
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{
    Flow, Memo, {self},
};
use crate::analysis::project::{File, linker};
use crate::config::RuleName;

/// Each file with its versions. Whether a flow exists mostly depends on files that it does not pass.
const VERSIONS: &[(&str, &[&str])] = &[
    (
        "go/api/a.go",
        &[
            "package api\nimport (\"net/http\"; \"example.org/app/tool\")\nfunc A(w http.ResponseWriter, r *http.Request) { tool.Run(r.FormValue(\"a\")) }",
        ],
    ),
    (
        "go/tool/t.go",
        &[
            "",
            "package tool\nfunc Run(s string) {}",
            "package tool\nimport \"os\"\nfunc Run(s string) { os.Remove(s) }",
        ],
    ),
    (
        "java/Api.java",
        &[
            "class Api { Job job;\n@PostMapping(\"/a\") void a(@RequestBody Form f) { job.run(f.dir); }\n@PostMapping(\"/b\") void b(@RequestParam String s) { new Child().go(s); } }",
        ],
    ),
    (
        "java/Child.java",
        &[
            "class Child extends Parent {}",
            "class Child extends Parent { void go(String s) {} }",
            "class Child {}",
        ],
    ),
    (
        "java/Form.java",
        &["class Form { int dir; }", "class Form { String dir; }", "class Form extends Old {}"],
    ),
    ("java/Job.java", &["interface Job { void run(String s); }"]),
    ("java/Old.java", &["", "class Old { long dir; }", "class Old { String dir; }"]),
    ("java/Parent.java", &["class Parent { void go(String s) { new java.io.FileReader(s); } }"]),
    ("java/Quiet.java", &["", "class Quiet implements Job { public void run(String s) {} }"]),
    (
        "java/Shell.java",
        &[
            "",
            "class Shell implements Job { public void run(String s) { Runtime.getRuntime().exec(s); } }",
        ],
    ),
    (
        "js/app.js",
        &["const { run } = require('./lib');\napp.get('/a', (req, res) => run(req.query.a));"],
    ),
    ("js/calm.js", &["exports.run = function run(s) {};"]),
    ("js/lib.js", &["", "exports.run = function run(s) {};"]),
    ("js/lib/index.js", &["export { run } from '../calm';", "export { run } from '../wild';"]),
    ("js/wild.js", &["exports.run = function run(s) { eval(s); };"]),
    (
        "php/given.php",
        &["<?php function given() { return 1; }", "<?php function given() { return raw(); }"],
    ),
    ("php/page.php", &["<?php system(given());\n$q = $_GET['q'];\ninclude 'part.php';"]),
    ("php/part.php", &["", "<?php tidy($q);", "<?php unserialize($q);"]),
    (
        "php/raw.php",
        &["", "<?php function raw() { return 2; }", "<?php function raw() { return $_GET['a']; }"],
    ),
    ("py/hosts.py", &["BASE = 'https://example.org/a/'", "BASE = ''"]),
    ("py/tools/__init__.py", &["from json import loads", "from pickle import loads"]),
    (
        "py/views.py",
        &[
            "import requests\nfrom flask import request\nfrom tools import loads\nfrom hosts import BASE\ndef a():\n    loads(request.args['a'])\ndef b():\n    requests.get(BASE + request.args['b'])",
        ],
    ),
];

fn identity(flow: &Flow) -> String {
    format!("{} {} {} {:?}", flow.kind.name(), flow.via, flow.sink().place, flow.certainty())
}

/// Without a memo, and without the gate.
fn all_flows(files: &Files) -> BTreeSet<String> {
    let file = |(path, text): &(String, String)| File {
        path: path.clone(),
        facts: facts(path, text),
        is_product: true,
        is_asked: true,
    };
    let files: Vec<File> = files.iter().filter(|it| !it.1.is_empty()).map(file).collect();
    flow::flows(&mut linker(&files, Catalogue::bundled()), &mut Memo::default())
        .all
        .iter()
        .map(identity)
        .collect()
}

#[test]
fn the_new_flows_are_the_difference_of_two_full_analyses() {
    let (mut random, mut memo) = (fastrand::Rng::with_seed(23), Memo::default());
    let mut base: Files =
        VERSIONS.iter().map(|(path, all)| (path.to_string(), all[0].to_owned())).collect();
    let (mut old, mut ever_new) = (all_flows(&base), BTreeSet::new());
    for _ in 0..150 {
        let mut head = base.clone();
        for _ in 0..random.usize(1..6) {
            let file = random.usize(..VERSIONS.len());
            head[file].1 = random.choice(VERSIONS[file].1).unwrap().to_string();
        }
        let found = findings([&base, &head], &mut memo);
        let found: BTreeSet<_> =
            found.iter().filter_map(|it| it.flow.as_ref()).map(identity).collect();
        let new = all_flows(&head);
        assert_eq!(found, &new - &old, "from {base:#?} to {head:#?}");
        ever_new.extend(found);
        memo.prune();
        (base, old) = (head, new);
    }
    assert!(ever_new.len() >= 8, "{ever_new:#?}");
}

/// Edits to one route's function. `#` stands for what makes its names its own.
const EDITS: &[&str] = &[
    "-@login_required\ndef view#(item#):\n    return shelf#.wipe(item#)",
    "+@login_required\ndef view#(item#):\n    return shelf#.wipe(item#)",
    "def view#(item#):\n-    if not current_user.is_admin:\n-        abort(403)\n    return shelf#.wipe(item#)",
    "def view#(item#):\n+    if not current_user.is_admin:\n+        abort(403)\n    return shelf#.wipe(item#)",
    "def view#(item#):\n-    if '..' in item#:\n-        raise ValueError('invalid path')\n    return shelf#.read(item#)",
    "def view#(item#):\n+    if '..' in item#:\n+        raise ValueError('invalid path')\n    return shelf#.read(item#)",
    "def view#():\n-    return '<b>' + escape(request.args['a'])\n+    return '<b>' + request.args['a']",
    "def view#():\n-    return '<b>' + request.args['a']\n+    return '<b>' + escape(request.args['a'])",
    "def view#():\n-    os.system(request.args['a'])\n+    os.system(shlex.quote(request.args['a']))\n    return 'done'",
    "def view#():\n+    os.system(request.args['a'])\n    return 'done'",
    "def view#():\n-    return requests.get(URL#, verify=False)\n+    return requests.get(URL#)",
    "def view#():\n-    return requests.get(URL#)\n+    return requests.get(URL#, verify=False)",
    "def view#():\n+    log.info('seen')\n    return shelf#.count()",
    "def view#():\n-    log.info('seen')\n    return shelf#.count()",
    "+@login_required\n+def other#():\n+    check_permission('other')\n+    return escape(shelf#.name)\ndef view#():\n    return 'done'",
];

/// The findings of the rules that judge an edit, each with the line that it is about.
fn judged(files: &[Vec<(usize, usize)>; 2], wanted: usize) -> Vec<String> {
    let view = |&(name, edit): &(usize, usize)| {
        format!("@app.post('/#')\n{}\n", EDITS[edit]).replace('#', &format!("_{name}"))
    };
    let start =
        "import os, shlex, requests\nfrom flask import Flask, request\napp = Flask(__name__)\n";
    let texts = files
        .each_ref()
        .map(|views| views.iter().map(view).fold(start.to_owned(), |all, it| all + &it));
    let [base, head] = sides(&[("a.py", &texts[0]), ("b.py", &texts[1])]);
    let lines: Vec<_> = head[0].1.lines().collect();
    let first = lines.iter().position(|it| it.contains(&format!("'/_{wanted}'"))).unwrap();
    let length = lines[first + 1..].iter().take_while(|it| !it.starts_with("@app")).count() + 1;
    let found = findings([&base, &head], &mut Memo::default()).into_iter();
    let own = found.filter(|it| {
        it.path == "a.py" && (first + 1..=first + length).contains(&(it.line as usize))
    });
    // The rule `unguarded` is about siblings.
    let own = own.filter(|it| it.rule != RuleName::Unguarded);
    own.map(|it| format!("{} {} {} {}", it.rule, it.title, it.blocks, it.line as usize - first))
        .collect()
}

#[test]
fn unrelated_work_neither_adds_a_finding_to_a_function_nor_takes_one_away() {
    let (mut random, mut with_findings) = (fastrand::Rng::with_seed(23), 0);
    for edit in 0..EDITS.len() {
        let alone = judged(&[vec![(0, edit)], Vec::new()], 0);
        with_findings += usize::from(!alone.is_empty());
        for _ in 0..12 {
            let mut files = [vec![(0, edit)], Vec::new()];
            for name in 1..random.usize(2..9) {
                files[random.usize(..2)].push((name, random.usize(..EDITS.len())));
            }
            random.shuffle(&mut files[0]);
            assert_eq!(judged(&files, 0), alone, "edit {edit} among {files:?}");
        }
    }
    assert!(with_findings >= 6);
}
