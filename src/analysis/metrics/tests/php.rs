//! PHP's classes, and calls between its files.

use super::Level::{Class, File, Function};
use super::check;

#[test]
fn classes_get_cks_metrics() {
    let source = "<?php namespace App; abstract class A extends \\Exception implements I { use T;
        const X = 1; private static $a, $b = 2;
        function __construct(protected B $c) { $d = $e = self::$a . 'x'; $d = 1; }
        private function g(?C $c): int { if ($c === null or self::$a) { return 1; } elseif ($c) {}
            return match ($c) { 1 => 2, default => fn() => new class {} }; } } trait T {}";
    let expected = [
        ("class", "App\\A App\\A$Anonymous1 App\\T"),
        ("type", "class anonymous trait"),
        ("cbo", "5 0 0"),
        ("fanin", "0 0 1"),
        ("dit", "2 1 1"),
        ("wmc", "6 0 0"),
        ("publicMethodsQty", "1 0 0"),
        ("totalFieldsQty", "3 0 0"),
        ("staticFieldsQty", "2 0 0"),
        ("variablesQty", "6 0 0"),
        ("assignmentsQty", "5 0 0"),
        ("lambdasQty", "1 0 0"),
        ("lcom*", "0.75 0 0"),
        ("modifiers", "1024 - 0"),
        ("defaultMethodsQty", "- - -"),
    ];
    check(Class, source, &expected);
}

#[test]
fn functions_and_routes_have_rows() {
    let source = "<?php function f($a, ...$b) {}\n$app->get('/x', function () { g(); });";
    check(Function, source, &[("method", "f/2 get(\"/x\")"), ("class", "- -"), ("wmc", "1 -")]);
}

#[test]
fn names_resolve_by_namespace_in_any_case() {
    let user = "<?php namespace a; use b\\{C as D, function g}; use function b\\h as i;
        D::M(); G(); i(); j(); \\b\\k(); k();";
    let library = "<?php namespace B; class C { static function m() {} }
        function g() {} function h() {} function k() {}";
    let sources = format!("{user}\x0c{library}\x0c<?php function j() {{}} function g() {{}}");
    check(File, &sources, &[("nOutgoingExternCallsUniq", "5 0 0"), ("nIncomingCalls", "0 4 1")]);
}

#[test]
fn receivers_are_typed_by_what_is_declared() {
    let calls = |body: &str| {
        let source = format!(
            "<?php class B {{ function run() {{}} function next(): self {{}} }}
            class C {{ function run() {{}} }} function make(): B {{}}
            class A extends B {{ private B $typed; private $plain;
                function f(B $b) {{ {body} }} function __construct(B $b) {{ $this->plain = $b; }} }}"
        );
        super::cells(Function, &source, "fanin").swap_remove(0)
    };
    for receiver in ["$b", "$this", "$this->typed", "$this->plain", "make()?->next()", "(new B)"] {
        assert_eq!(calls(&format!("{receiver}->run();")), "1", "{receiver}");
    }
    assert_eq!(calls("$x = new B; $x->run();"), "1");
    assert_eq!(calls("$unknown->run();"), "0");
}

#[test]
fn an_untyped_receiver_has_a_method_that_only_one_class_declares() {
    let library = "<?php class B { function __construct() {} function only() {} }";
    let sources = format!("<?php $x->only(); new B; $d = new DateTime; $d->only();\x0c{library}");
    check(File, &sources, &[("nOutgoingExternCallsUniq", "2 0")]);
}

#[test]
fn lines_of_html_and_comments_are_not_php() {
    let source = "<h1>\n<?php\n// note\n$a = 'x\n\ny'; ?> <b>\n\n<i><?= $a ?></i>\n</h1>";
    check(File, source, &[("nonecholoc", "4"), ("loc", "6")]);
}
