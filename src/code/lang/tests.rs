//! Cases for the walker, in every language.

use proptest::prelude::*;

use super::Count::*;
use super::*;

pub(super) fn read(path: &str, text: &str) -> FileFacts {
    facts(&Syntax::parse(language_of(path).unwrap(), text).unwrap())
}

#[track_caller]
fn check(path: &str, text: &str, expected: &[(Count, u32)]) {
    let facts = read(path, text);
    assert_eq!(facts.errors, None);
    let found: Vec<_> = expected.iter().map(|&(count, _)| (count, facts.counts[count])).collect();
    assert_eq!(found, expected);
}

#[track_caller]
fn check_units(path: &str, text: &str, expected: &[&str]) {
    let facts = read(path, text);
    let found: Vec<_> = (facts.units.iter().filter(|unit| unit.kind != UnitKind::Frame))
        .map(|unit| format!("{} {}-{}", facts.unit_name(unit), unit.span.start, unit.span.end))
        .collect();
    assert_eq!(found, expected);
}

#[test]
fn every_listed_kind_is_in_a_grammar_that_uses_the_table() {
    for language in languages::built() {
        let sharers = languages::built().filter(|other| other.roles == language.roles);
        let known: Vec<_> = sharers.flat_map(|other| &other.grammar().kinds).collect();
        for name in language.roles.iter().flat_map(|(_, names)| names.split_whitespace()) {
            assert!(known.iter().any(|kind| kind.name == name), "{}: {name}", language.name);
        }
    }
}

#[test]
fn every_mend_compiles_and_leaves_plain_code_alone() {
    for language in languages::built() {
        assert_eq!(mend::Mender::new(language.mends).mend("f(a, b);"), b"f(a, b);");
    }
}

#[test]
fn decisions_and_nesting() {
    let expected = [(Decisions, 4), (Loops, 1), (Nesting, 2), (Calls, 2), (Parameters, 1)];
    let c_like = "while (x > 0) { if (x < 9 && y) g(); else if (y) h(); }";
    check("A.java", &format!("class A {{ void f(int x) {{ {c_like} }} }}"), &expected);
    check("a.js", &format!("function f(x) {{ {c_like} }}"), &expected);
    check("a.ts", &format!("function f(x: Map<A, B>) {{ {c_like} }}"), &expected);
    check("a.php", &format!("<?php function f($x) {{ {} }}", c_like.replace('x', "$x")), &expected);
    let python = "def f(x):\n while x > 0:\n  if x < 9 and y: g()\n  elif y: h()\n";
    check("a.py", python, &expected);
    let go = "package a\nfunc f(x int) (int, error) { for x > 0 { if x < 9 && y { g() } else if y { h() } } }\n";
    check("a.go", go, &expected);
}

#[test]
fn tokens_and_lines() {
    let text = "class A { // one\n\n /* two */\n List<A> a = \"x\" + 1 < 2;\n}";
    let expected =
        [(CodeLines, 3), (Tokens, 16), (DistinctTokens, 14), (Joins, 1), (Comparisons, 1)];
    check("A.java", text, &expected);
    check(
        "a.php",
        "<p>\n\n<?php echo \"a $b\"; ?>\n</p>\n",
        &[(CodeLines, 3), (Markup, 2), (Joins, 1)],
    );
    check("a.py", "def f():\n \"\"\"Says\n why.\"\"\"\n pass\n", &[(CodeLines, 2), (Strings, 0)]);
}

#[test]
fn functions_are_named_in_every_language() {
    let java = "class A {\n String s = \"x\";\n @B\n void f() {\n  run(() -> g());\n }\n class C { C() {} }\n}";
    check_units("A.java", java, &["A (fields) 1-2", "A.f 3-6", "C.C 7-7"]);
    let php = "<?php\necho 1;\nfunction f() {}\nRoute::get('/a', function () {\n});";
    check_units("a.php", php, &["(top level) 1-2", "f 3-3", "get(\"/a\") 4-5"]);
    check_units("a.py", "class A:\n @b\n @c.d(1)\n def f(self):\n  pass\n", &["A.f 2-5"]);
    let script = "const f = () => {\n const o = { g() {}, h: x => 1 };\n};\napp.get('/a', auth, (q) => {\n});";
    check_units("a.js", script, &["f 1-3", "g 2-2", "h 2-2", "get(\"/a\") 4-5"]);
    check_units("a.tsx", "class A {\n @Get()\n f() { return <b>x</b>; }\n}", &["A.f 2-3"]);
    check_units(
        "a.go",
        "package a\nfunc (t *T) f() {}\ntype T int\nfunc g() {}\n",
        &["T.f 2-2", "g 4-4"],
    );
}

#[test]
fn imports_and_types_are_not_ranked() {
    check_units("a.py", "import a\nif b:\n from c import d\ne = f()\n", &["(top level) 4-4"]);
    check_units("a.ts", "import a from 'a';\ninterface B { c: 'd' | 'e' }\n", &[]);
}

#[test]
fn indentation_is_part_of_a_fingerprint_where_it_is_syntax() {
    let print = |text: &str| read("a.py", text).units[0].fingerprint;
    let inside = print("def f():\n with a:\n  b()\n  c()\n");
    assert_ne!(inside, print("def f():\n with a:\n  b()\n c()\n"));
    assert_eq!(inside, print("def f():\n    'Why.'\n    with a:\n        b()\n\n        c()\n"));
}

#[test]
fn long_scripts_are_cut_into_readable_pieces() {
    let facts = read("a.php", &format!("<?php if ($a) {{\n{}}}", "echo f($a, 1);\n".repeat(200)));
    assert!(facts.units.iter().all(|unit| unit.span.lines() <= 30));
    assert_eq!(facts.units.iter().map(|unit| unit.span.lines()).sum::<u32>(), 202);
}

fn imports(path: &str, text: &str) -> String {
    format!("{:?}", read(path, text).imports).replace('"', "")
}

#[test]
fn imports_are_listed_as_written() {
    assert_eq!(imports("A.java", "import static a.b.C.d; import e.*;"), "[Named(a.b.C), Whole(e)]");
    assert_eq!(imports("a.php", "<?php require_once(__DIR__ . '/a/b.php');"), "[Script(a/b.php)]");
    assert_eq!(
        imports("a.py", "import a.b\nfrom ..c import d as e\n"),
        "[Named(..c), Named(..c.d), Named(a.b)]"
    );
    assert_eq!(imports("a.js", "import a from '@/a'; require('./b');"), "[Named(./b), Named(@/a)]");
    assert_eq!(imports("a.go", "package a\nimport (\"x.org/b/v2\")\n"), "[Named(x.org/b)]");
}

#[test]
fn a_long_path_is_not_copied_whole_for_each_import() {
    let long = "é".repeat(5000);
    let python = read("a.py", &format!("from {long} import a, b\n"));
    let php = read("a.php", &format!("<?php include include '{long}';"));
    let lengths =
        |facts: FileFacts| facts.imports.iter().map(|it| it.path().len()).collect::<Vec<_>>();
    assert_eq!((lengths(python), lengths(php)), (vec![1000, 1002, 1002], vec![998]));
}

#[test]
fn broken_source_keeps_what_parsed() {
    let facts = read("A.java", "class A {\n void f() { g(); }\n void h() { int = ; }\n}");
    assert_eq!(facts.errors.unwrap().first_line, 3);
    assert!(facts.units.iter().any(|unit| unit.name == "f"));
}

#[test]
fn old_and_extended_syntax_is_mended() {
    check(
        "a.php",
        "<?php class A extends Object { function f($s) { return $s{0} . $s{$i - 1}; } }",
        &[(Indexes, 2)],
    );
    check("a.jsx", "const a = <B.default>cats & dogs</B.default>;", &[(Markup, 1)]);
    check(
        "a.ts",
        "export type * from 'b'\nlet as: A\ninterface A {\n b: C\n in_use: C\n}",
        &[(Calls, 0)],
    );
    let flow =
        "type A = {| +b: ?string, c: { [string]: D => void } |};\nfunction f(a: A): void { g(); }";
    check("a.js", flow, &[(Calls, 1)]);
}

#[test]
fn a_cancelled_parse_does_not_spoil_the_next() {
    let java = language_of("A.java").unwrap();
    assert!(Syntax::parse(java, &") ] } class ( [ ".repeat(100_000)).is_err());
    check("A.java", "class A { void f() { g(); } }", &[(Calls, 1)]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn layout_and_comments_change_only_lines(gaps in prop::collection::vec(0..5usize, 40)) {
        let tokens = "class A { int f ( R r ) { if ( r . a ( ) > 1 ) exec ( \"x\" + r ) ; return 2 ; } }";
        let fillers = [" ", "\n", "\t\n\n", " /* exec(y) */ ", " // if\n"];
        let spaced: String =
            tokens.split(' ').zip(gaps).map(|(token, gap)| format!("{token}{}", fillers[gap])).collect();
        let (plain, mut spaced) = (read("A.java", tokens), read("A.java", &spaced));
        spaced.counts[CodeLines] = 1;
        prop_assert_eq!((&spaced.counts, &spaced.words), (&plain.counts, &plain.words));
        let prints = |facts: &FileFacts| facts.units.iter().map(|unit| unit.fingerprint).collect::<Vec<_>>();
        prop_assert_eq!(prints(&spaced), prints(&plain));
    }
}
