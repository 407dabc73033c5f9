//! Which flows and settings are new, and which code was not fully checked.

use super::project::check_all;

#[track_caller]
fn php(marked: &str, expected: &[&str]) {
    check_all(&[("a.php", &format!("<?php\n{marked}"))], expected);
}

#[test]
fn a_mended_flow_hides_no_new_one() {
    let query =
        |verb: &str, value: &str| format!("$db->query('{verb} FROM t WHERE a = ' . {value});");
    let (old, new) = (query("SELECT a", "$_GET['a']"), query("DELETE", "$_GET['a']"));
    let mended = query("SELECT a", "(int) $_GET['a']");
    php(&format!("function f($db) {{\n-{old}\n+{mended}\n+{new}\n}}"), &["flow a.php:4 blocks"]);
    php(
        &format!("function f($db) {{\n-{old}\n+{mended}\n}}\nfunction g($db) {{\n+{old}\n}}"),
        &["flow a.php:6 blocks"],
    );
    php(
        &format!(
            "function f($db) {{\n-$a = $_GET['a'];\n+$a = (int) $_GET['a'];\n{}\n+{new}\n}}",
            query("SELECT a", "$a")
        ),
        &["flow a.php:5 blocks"],
    );
}

#[test]
fn a_flow_that_is_edited_or_moved_is_not_new() {
    php("function f() {\n-system('ls ' . $_GET['a']);\n+system('ls -l ' . $_GET['a']);\n}", &[]);
    php(
        "function f() {\n$a = $_GET['a'];\n-system(\"ls $a\");\n+list_it($a);\n}\n+function list_it($b) { system(\"ls $b\"); }",
        &[],
    );
    php(
        "function run($c) { system($c); }\nfunction f() {\n-run($_GET['a']);\n+g();\n}\n+function g() { run($_GET['a']); }",
        &[],
    );
}

#[test]
fn a_declaration_can_bring_a_flow_to_unchanged_code() {
    let user = "class Api { @PostMapping(\"/a\") void a(@RequestBody Form f) throws Exception {\nRuntime.getRuntime().exec(\"ls \" + f.dir); } }";
    check_all(
        &[("Api.java", user), ("Form.java", "class Form {\n-int dir;\n+String dir;\n}")],
        &["flow Api.java:2 blocks"],
    );
}

#[test]
fn a_bound_on_one_kind_hides_no_other() {
    let echoes = "echo \"<p>$x</p>\";\n".repeat(1030);
    let marked = format!("function f($x) {{\n{echoes}+system($x);\n}}\nf($_GET['a']);");
    php(&marked, &["flow a.php:1033 blocks", "flow a.php:1033 blocks"]);
    php(&format!("function f($x) {{\n{echoes}}}\nf($_GET['a']);\n+function g() {{}}"), &[]);
}

#[test]
fn changed_code_that_does_not_parse_does_not_pass() {
    let rest = "function g() { one(); two(); three(); four(); five(); six(); }\n";
    php(&format!("{rest}function f() {{\n+$a = ) 1;\nb();\n}}"), &["flow a.php:4 blocks"]);
    php(&format!("{rest}function f() {{\n$a = ) 1;\nb();\n}}\nfunction h() {{\n+c();\n}}"), &[]);
    php("(void) g();\n+system($_GET['a']);", &["flow a.php:3 blocks"]);
}

#[test]
fn a_setting_is_about_one_place() {
    let python = |marked: &str, expected: &[&str]| check_all(&[("a.py", marked)], expected);
    let off = "    get(url, verify=False)";
    python(
        &format!("def a(url):\n-{off}\n    one()\ndef b(url):\n+{off}\n    two()"),
        &["setting a.py:4 blocks"],
    );
    python(
        &format!("def a(url):\n-{off}\n+    load(url)\n    one()\n+def load(url):\n+{off}"),
        &[],
    );
    python(
        &format!("def a(url):\n-{off}\n+    session.verify = False\n+    session.get(url)"),
        &[],
    );
    python(
        "def a(c):\n    one()\n+    if c.verify_mode in (ssl.CERT_NONE, None):\n+        two()",
        &[],
    );
    python("def a(c):\n    one()\n+    c.verify_mode = ssl.CERT_NONE", &["setting a.py:3 blocks"]);
    let java = |marked: &str, expected: &[&str]| {
        check_all(&[("A.java", &format!("class A {{ void a() {{\n{marked}\n}} }}"))], expected);
    };
    java("-http.csrf().disable();\n+http.csrf(it -> it.disable());", &[]);
    java("-http.csrf().disable();\n+http.csrf(csrf ->\n+csrf.disable());", &[]);
    let rewritten = "class A {\n-void configure(Http http) {\n-http.csrf().disable();\n+Chain chain(Http http) {\n+http.csrf(it -> it.disable());\n+return http.headers(defaults()).build();\n}}";
    check_all(&[("A.java", rewritten)], &[]);
    java("+stream.denyPermission(AnyTypePermission.ANY);", &[]);
    java("+stream.addPermission(AnyTypePermission.ANY);", &["setting A.java:2 blocks"]);
}
