//! The forms that each language has for one thing, and syntax that its grammar finds hard.

use super::tests::read;
use super::tree::Tree;
use super::{Count, UnitKind};

/// Each function as `name/parameters`.
fn functions(path: &str, text: &str) -> String {
    let facts = read(path, text);
    let functions = facts.units.iter().filter(|unit| unit.kind == UnitKind::Function);
    let named =
        functions.map(|it| format!("{}/{}", facts.unit_name(it), it.counts[Count::Parameters]));
    named.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(path: &str, text: &str, expected: &str) {
    assert_eq!((&*functions(path, text), read(path, text).errors), (expected, None), "{text}");
}

#[test]
fn parameters_are_counted_in_every_form() {
    check(
        "a.js",
        "const f = x => x, g = (x) => x, h = async x => x, i = () => 1;",
        "f/1 g/1 h/1 i/0",
    );
    check("a.js", "function f({a, b}, [c], d = 1, /* e, */ ...g) {}", "f/4");
    check("a.js", "function f(a) { a.map((b, c) => b); try {} catch (e) {} }", "f/1");
    check("a.js", "app.get('/a', (req, res) => {});", "get(\"/a\")/2");
    check("a.ts", "function f<T>(this: A, b?: (c: C, d: D) => E, ...g: G[]) {}", "f/2");
    check("a.ts", "class A { @B() f(@C() c: C, private d: D) {} g = x => x }", "A.f/2 A.g/1");
    check("a.py", "def f(a, /, b, *, c=lambda d, e: 1): pass\n", "f/3");
    check("a.py", "class A:\n @b\n def f(self, *a: int, **b): pass\n", "A.f/3");
    check("a.go", "package a\nfunc (t T) f(a, b int, c ...string) (d, e int) {}\n", "T.f/3");
    check("a.go", "package a\nfunc f[T any](int, func(a, b T)) { g(func(c int) {}) }\n", "f/2");
    check("a.php", "<?php function f(&$a, $b = [1, 2], ...$c,) { g(fn($d) => 1); }", "f/3");
    check("a.php", "<?php $f = function ($a) use ($b, $c) {};", "$f/1");
    check("A.java", "class A { void f(A this, int a, int... b) { g((int c) -> c); } }", "A.f/2");
    check(
        "A.java",
        "class A { F f = x -> x; F g = (x, y) -> x; F h = (X x) -> x; }",
        "A.f/1 A.g/2 A.h/1",
    );
}

#[test]
fn an_assignment_that_may_be_skipped_is_a_branch() {
    let decisions = |path, text| read(path, text).counts[Count::Decisions];
    assert_eq!(decisions("a.php", "<?php $a ??= 1; $a |= 1; $a &= 1;"), 1);
    for path in ["a.js", "a.ts", "a.tsx"] {
        assert_eq!(decisions(path, "a ??= 1; a ||= 1; a &&= 1; a |= 1;"), 3, "{path}");
    }
}

#[test]
fn a_dedent_inside_brackets_ends_no_block() {
    let class = |statement: &str| {
        format!(
            "class A:\n    def f(self):\n        if a:\n            {statement}\n    def g(self):\n        pass\n"
        )
    };
    for statement in [
        "return max(a +\n1)",
        "x = [a.\n  b, # it's )\nc]",
        "x = {'(': a and\n\"#\", '''\n)''': \\\nb if\nc else d}",
        "x = (a +\n# why\n    b)",
    ] {
        check("a.py", &class(statement), "A.f/1 A.g/1");
    }
    let after_an_error = format!("class B[T = str]: pass\n{}", class("return max(a +\n1)"));
    assert_eq!(functions("a.py", &after_an_error), "A.f/1 A.g/1");
    assert_eq!(functions("a.py", "def f(): pass\ndef g(): pass\nx = (\n"), "f/0 g/0");
}

#[test]
fn newer_syntax_is_no_error() {
    for statement in [
        "interface A<in out T, out U> { <B>(b: B): B\n <B, C>(b: B, c: C): C }",
        "const rows = await sql<{ id: number }[]>`select ${a}`;",
        "const m = await load<typeof import('./m')>();",
        "type A = { export?: B; abstract: C };",
    ] {
        check("a.ts", &format!("function f() {{ {statement} }}\nfunction g(a) {{}}"), "f/0 g/1");
    }
    for path in ["a.tsx", "a.jsx"] {
        check(path, "function f() { return <a href=\"/?b=1&c=2\">d&e</a>; }", "f/0");
    }
    let types = "new([]int), new(map[string]interface{}), new(chan T), new(struct{}), new(*b.T)";
    for value in ["\"a\"", "f(1) + 2", "T{A: new(1)}", "[]int{1}"] {
        check(
            "a.go",
            &format!("package a\nfunc f() {{ g(new({value}), {types}) }}\nfunc g() {{}}\n"),
            "f/0 g/0",
        );
    }
}

#[test]
fn syntax_that_a_grammar_lacks_loses_no_function() {
    let php = "<?php class A { function f($a) { (void) $a->b(); } function g() {} }";
    assert_eq!(functions("a.php", php), "A.f/1 A.g/0");
    for list in ["T = str", "T: int = int, *U = *tuple[int]", "\n T = int,\n U = str,\n"] {
        let python =
            format!("class A[{list}]:\n  def f[{list}](self, a):\n    pass\n  def g(self): pass\n");
        assert_eq!(functions("a.py", &python), "A.f/2 A.g/1", "{list}");
    }
}

#[test]
fn an_abridged_text_gives_the_whole_one_s_tree_or_none() {
    let nodes = |tree: Tree| {
        Vec::from_iter(
            tree.root().subtree().map(|it| (it.kind_id(), it.start(), it.end(), it.after())),
        )
    };
    let check = |path: &str, text: &str, is_abridged: bool| {
        let grammar = super::language_of(path).unwrap().grammar();
        let whole = nodes(Tree::parse(grammar, text, text.as_bytes()).unwrap());
        let short = Tree::parse_abridged(grammar, text, text.as_bytes()).map(nodes);
        assert_eq!(short, is_abridged.then_some(whole), "{text}");
    };
    check("A.java", "/**\r\n * é\r\n */\r\nclass A {\r\n\t\t/*\n*/ /* b */ int a;\r\n    }", true);
    check("a.js", "function f() {\n    return\n    /* a\n */ `\n      ${b}\n   `\n}", true);
    check(
        "a.php",
        "<p>\n    <?php\n    /* ?>\n */ $a = <<<A\n      $b\n    A;\n    ?>\n    </p>",
        true,
    );
    check("a.js", "a = `\n  /* ${b}\n */`", false);
    check("a.js", "a = `\n/*`; run(b); c = `\n*/`", false);
    check("a.php", "<style>\n/* <?php run($a) ?>\n*/</style>", false);
    check("A.java", "class A {\n    /* a\n int b; }", false);
}
