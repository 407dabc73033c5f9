//! An escape protects only where the value lands in the place that it is made for.

use super::check;

#[test]
fn in_php() {
    let code = r#"<?php $a = $_GET['a'];
        $db->query("SELECT * FROM t WHERE a = '" . $db->real_escape_string($a) . "'");
        $db->query("SELECT * FROM t WHERE a = " . $db->real_escape_string($a)); // sql
        $db->query("SELECT * FROM t WHERE a = " . $db->quote($a));
        $db->query("SELECT * FROM t WHERE a = '" . urldecode(addslashes($a)) . "'"); // sql
        echo "<p>" . strip_tags($a) . "</p>";
        echo '<input value="' . strip_tags($a) . '">'; // html
        echo '<input value="' . htmlspecialchars($a) . '">';
        echo '<td width=' . htmlspecialchars($a) . '>'; // html
        echo '<a href="' . htmlspecialchars($a) . '">'; // html?
        echo '<a href="/find?q=' . htmlspecialchars($a) . '">';
        echo '<script>let a = ' . json_encode($a) . '</script>';
        echo json_encode($a);
        echo html_entity_decode(htmlspecialchars($a)); // html
        system('ls ' . escapeshellarg($a));
        system('ls "' . escapeshellarg($a) . '"'); // command"#;
    check(&[("a.php", code)]);
}

#[test]
fn through_the_project_s_own_helpers() {
    let code = r#"<?php
        function text($a) { return htmlspecialchars($a); }
        function cell($a) { echo '<td width=' . $a . '>'; }
        function sanitize_html($a) { return trim($a); }
        echo '<p>' . text($_GET['a']);
        cell(text($_GET['a'])); // html
        echo '<p>' . sanitize_html($_GET['a']); // html"#;
    check(&[("a.php", code)]);
}

#[test]
fn in_typescript_a_type_is_no_cast() {
    let code = r#"
        function find(id: number) { return db.query(`SELECT * FROM t WHERE id = ${id}`); }
        app.post("/a", (req, res) => {
            find(req.body.id); // sql?
            find(Number(req.body.id));
            db.query(`SELECT * FROM t WHERE a = '${encodeURIComponent(req.body.a)}'`); // sql
            res.send(`<script>let a = ${JSON.stringify(req.body.a)}</script>`); // html
        });"#;
    check(&[("a.ts", code)]);
}

#[test]
fn an_option_counts_by_its_value() {
    let code = |value| {
        let mark = if value == "True" { " # xml" } else { "" };
        format!(
            "from lxml import etree\ndef view(request):\n    parser = etree.XMLParser(resolve_entities={value})\n    etree.fromstring(request.GET['a'], parser){mark}"
        )
    };
    ["True", "False"].into_iter().for_each(|value| check(&[("a.py", &code(value))]));
}

#[test]
fn a_check_that_leaves_the_way_open_is_none() {
    let code = r#"const fs = require("fs"), path = require("path"), { exec } = require("child_process");
        app.get("/a", (req, res) => {
            const { a, b, c, d, e, f } = req.query;
            const joined = `${root}/${a}`, resolved = path.join(root, b);
            if (!joined.startsWith(root) || !resolved.startsWith(root)) return;
            fs.readFileSync(joined); // path
            fs.readFileSync(resolved); // path-
            fs.readFileSync(c.replaceAll("../", "")); // path
            if (d.includes("example.com")) fetch(d); // request
            if (/^\d+x\d+/.test(e)) exec("resize " + e); // command
            if (!/require|process/.test(f)) eval(f); // code
        });"#;
    check(&[("a.js", code)]);
}
