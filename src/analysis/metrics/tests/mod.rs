//! Every value here and in the catalogue's examples was worked out from the definitions.

use super::catalogue::{HEADERS, SECTIONS};
use super::*;
use crate::analysis::project::load::parse;

mod counting;
mod php;
mod resolving;

fn load(files: &[(impl AsRef<str>, &str)]) -> Vec<File<Measured>> {
    let file = |(path, text): &(_, &str)| {
        let path = AsRef::<str>::as_ref(path).to_owned();
        let facts = parse(lang::language_of(&path).unwrap(), text.as_bytes()).unwrap();
        File { path, facts, is_product: true, is_asked: true }
    };
    files.iter().map(file).collect()
}

/// One column of Java or PHP files, which form feeds separate. An empty cell is `-`.
fn cells(level: Level, sources: &str, name: &str) -> Vec<String> {
    let named = ('A'..).zip(sources.split('\x0c')).map(|(letter, text)| {
        (format!("{letter}.{}", if text.contains("<?php") { "php" } else { "java" }), text)
    });
    cells_of(&load(&named.collect::<Vec<_>>()), level, name)
}

fn cells_of(files: &[File<Measured>], level: Level, name: &str) -> Vec<String> {
    let column = Column::named(level, name).unwrap();
    let cell = |row: &Row| column.value(row).map_or("-".into(), |value| value.to_string());
    Metrics::of(files).rows(level).iter().map(cell).collect()
}

fn values(metrics: &Metrics, level: Level, name: &str) -> Option<Vec<Option<f64>>> {
    let column = Column::named(level, name)?;
    Some(metrics.rows(level).iter().map(|row| column.number(row)).collect())
}

/// Each column must hold these cells, separated by spaces.
#[track_caller]
fn check(level: Level, sources: &str, expected: &[(&str, &str)]) {
    for (name, values) in expected {
        assert_eq!(cells(level, sources, name).join(" "), *values, "{name} of {sources}");
    }
}

/// The value of the first method, which has this body.
#[track_caller]
fn check_body(body: &str, name: &str, expected: u32) {
    let source = format!("import java.util.*; class A {{ void f() {{ {body} }} }}");
    assert_eq!(cells(Level::Function, &source, name)[0], expected.to_string(), "{name} of {body}");
}

#[test]
fn every_example_has_its_value() {
    for section in SECTIONS {
        for column in section.columns {
            let (sources, expected) = column.example;
            // A script outside functions has a row only as a file.
            let levels = if sources.starts_with("<?php") { &[Level::File] } else { section.levels };
            for &level in levels {
                let found = cells(level, sources, column.name);
                assert_eq!(found[0], expected, "{} at {level:?}", column.name);
            }
        }
    }
}

#[test]
fn headers_name_each_column_of_their_level_once() {
    for level in [Level::File, Level::Class, Level::Function] {
        let sections = SECTIONS.iter().filter(|section| section.levels.contains(&level));
        let mut defined: Vec<_> = sections.flat_map(|it| it.columns).map(|it| it.name).collect();
        let mut listed: Vec<_> =
            HEADERS[level as usize].iter().flat_map(|names| names.split_whitespace()).collect();
        defined.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, defined);
    }
}

#[test]
fn the_reference_page_is_current() {
    let committed = include_str!("../../../../docs/metrics.md").replace("\r\n", "\n");
    assert!(committed == page(), "run `riskrank metrics --describe --output docs/metrics.md`");
}

#[test]
fn models_get_any_column_by_name() {
    let files = load(&[("A.java", "class A { int a; } class B { B() { if (x) g(); } }")]);
    let metrics = Metrics::of(&files);
    assert_eq!(values(&metrics, Level::Class, "wmc").unwrap(), [Some(0.0), Some(2.0)]);
    assert_eq!(values(&metrics, Level::Class, "lcom*").unwrap(), [None, Some(0.0)]);
    assert_eq!(values(&metrics, Level::Function, "constructor").unwrap(), [Some(1.0)]);
    assert_eq!(values(&metrics, Level::File, "wmc"), None);
}

#[test]
#[cfg(all(feature = "go", feature = "python", feature = "typescript"))]
fn every_language_has_rows_at_every_level() {
    let files = load(&[
        ("a.go", "package a\ntype A struct{}\nfunc (a A) f(x int) { if x > 0 { g() } }\n"),
        ("a.java", "class A { void f(int x) { if (x > 0) g(); } }"),
        ("a.js", "class A { f(x) { if (x > 0) g(); } }"),
        ("a.php", "<?php class A { function f($x) { if ($x > 0) g(); } }"),
        ("a.py", "class A:\n  def f(x):\n    if x > 0: g()\n"),
        ("a.ts", "class A { f(x: number) { if (x > 0) g(); } }"),
    ]);
    for level in [Level::File, Level::Class, Level::Function] {
        assert_eq!(cells_of(&files, level, "complexity"), ["2"; 6]);
        assert_eq!(cells_of(&files, level, "calls"), ["1"; 6]);
    }
    assert_eq!(cells_of(&files, Level::Class, "totalMethodsQty"), ["1"; 6]);
    assert_eq!(cells_of(&files, Level::Function, "parametersQty"), ["1"; 6]);
    assert_eq!(cells_of(&files, Level::Class, "wmc"), ["-", "2", "-", "2", "-", "-"]);
    assert_eq!(cells_of(&files, Level::File, "ccom"), ["-", "-", "-", "2", "-", "-"]);
}

#[test]
fn a_bom_and_windows_line_ends_change_nothing() {
    let java = "package p;\n/** A b. */\nclass A {\n  String s = \"\"\"\n a\n\n \"\"\";\n  void f()\n {}\n}\n";
    let php = "<p>\n<?php\n\nclass A {\n function f() { return 'a\n\nb'; } }\n?>\n\n<p>\n";
    for clean in [java, php] {
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        for level in [Level::File, Level::Class, Level::Function] {
            for name in Column::all(level).iter().map(|column| column.name) {
                assert_eq!(cells(level, &saved, name), cells(level, clean, name), "{name}");
            }
        }
    }
}

#[test]
fn no_column_needs_the_words() {
    let source = "<?php require 'b.php'; class A { function f($a) { if ($a) exec($_GET['c']); } }";
    let files = load(&[("a.php", source)]);
    let facts: Measured<false> =
        parse(files[0].facts.facts.language().unwrap(), source.as_bytes()).unwrap();
    let bare = [File { path: "a.php".into(), facts, is_product: true, is_asked: true }];
    let (full, bare) = (Metrics::of(&files), Metrics::of(&bare));
    for level in [Level::File, Level::Class, Level::Function] {
        for name in Column::all(level).iter().map(|column| column.name) {
            assert_eq!(values(&bare, level, name), values(&full, level, name), "{name}");
        }
    }
}

/// What is left when a run of tokens is cut out still gives a table.
#[test]
fn broken_code_is_measured() {
    let java = "package p ; import a . * ; enum E { X { } ; } class A < T extends A < T > > extends A \
        { int a [ ] ; static { for ( var x : a ) g ( y -> { return new A < > ( ) { } ; } , A :: f ) ; } \
        T f ( T ... t ) { try ( B b = ( B ) t [ 0 ] ) { } catch ( C | D e ) { } \
        return A . this . a instanceof B b ? 1 + 2 : switch ( a ) { case B c -> - 1 ; } ; } }";
    let php = "<?php namespace a ; use b \\ { c , function d as e } ; class A extends A { use T ; \
        const X = 1 ; function __construct ( private ? B $b ) { $this -> b = new class { } ; \
        foreach ( self :: $c as $d ) return fn ( $e ) => $e -> f ( ) :: g ( ) . h ( ) ; } }";
    let mut random = fastrand::Rng::with_seed(1);
    for (path, source) in [("A.java", java), ("a.php", php)] {
        let sources = (0..300).map(|_| {
            let mut tokens: Vec<_> = source.split(' ').collect();
            let start = random.usize(1..tokens.len());
            tokens.drain(start..tokens.len().min(start + random.usize(1..6)));
            tokens.join(" ")
        });
        let sources: Vec<_> = sources.collect();
        let files = load(&sources.iter().map(|text| (path, text.as_str())).collect::<Vec<_>>());
        assert!(cells_of(&files, Level::Function, "wmc").len() > 200);
    }
}

#[test]
fn deep_code_needs_no_deep_stack() {
    let depth = 2000;
    check_body(&format!("new StringBuilder(){};", ".append(1)".repeat(depth)), "rfc", 1);
    check_body(&format!("g({}1{});", "(".repeat(depth), ")".repeat(depth)), "numbersQty", 1);
    check_body(
        &format!("g(a{});", " + a - a".repeat(depth)),
        "mathOperationsQty",
        2 * depth as u32,
    );
    let lambdas = "Optional.of(1).map(x -> ".repeat(500);
    check_body(&format!("{lambdas}x{};", ")".repeat(500)), "lambdasQty", 500);
    let doubling = format!("class A<T> {{ A<A<T>> g() {{ g(){}; }} }}", ".g()".repeat(depth));
    check(Level::Class, &doubling, &[("cbo", "2")]);
}

/// Each of these is copied for every class or call that follows it.
#[test]
fn long_qualified_names_are_clipped() {
    let long = "a".repeat(5000);
    for source in [
        format!("class {long} {{ class B {{}} }}"),
        format!("package {long}; class A {{}} class B {{}}"),
        format!("<?php namespace {long}; class A {{}} class B {{}}"),
    ] {
        assert_eq!(cells(Level::Class, &source, "class"), [&long[..1000]; 2]);
    }
}

/// Spelt out, each mention of `T` would have 25 million parts.
#[test]
fn a_bound_that_repeats_its_variable_stays_small() {
    let bound = format!("B<{}T>", "T, ".repeat(5000));
    let source = format!(
        "class A<T extends {bound}> {{ void f(T t) {{ t.g(); }} }} class B {{ void g() {{}} }}"
    );
    check(Level::Function, &source, &[("fanin", "0 1")]);
}

#[test]
fn only_the_first_hundred_overloads_are_compared() {
    for (name, call) in [("void f", "f"), ("A", "new A")] {
        let overloads: String = (0..150).map(|n| format!("{name}(B{n} b) {{}}")).collect();
        let source =
            format!("class A {{ {overloads} void g(B99 a, B100 b) {{ {call}(a); {call}(b); }} }}");
        assert_eq!(cells(Level::Function, &source, "fanin")[99..=100], ["1", "0"]);
    }
}
