//! Java's rows, and the counts that need no other file.

use super::Level::{Class, Function};
use super::{check, check_body};

#[test]
fn rows_are_named_as_in_ck() {
    let source = "package p; class A { enum E { X {} } interface I {} record R(int a) {}
        @interface N { class M {} } void f() { class L {} new A() { Object o = new A() {}; }; }
        void g() { class L {} } }";
    let names = "p.A p.A$E p.A$E$Anonymous1 p.A$I p.A$R p.A$N$M p.A$1L p.A$Anonymous2 \
        p.A$Anonymous2$Anonymous3 p.A$2L";
    let types = "class enum anonymous interface record innerclass innerclass anonymous anonymous \
        innerclass";
    check(
        Class,
        source,
        &[("class", names), ("type", types), ("modifiers", "0 0 - 0 0 0 0 - - 0")],
    );
}

#[test]
fn methods_are_named_as_in_ck() {
    let source = "package p; import java.util.*; import lib.L; class A<T> { static {} {} class I {}
        void f(Map.Entry<T, ?> e, int a[][]) {} void g(L l, I i) {} record R(long x) { R {} } }";
    let names = "(initializer 1) (initializer 2) f/2[java.util.Map.Entry<T,?>,int[][]] \
        g/2[p.L,p.A<T>.I] R/1[long]";
    check(Function, source, &[("method", names), ("constructor", "false false false false true")]);
    check(Function, "interface A {\n/** F.\n*/\nvoid f(); }", &[("line", "2"), ("startLine", "4")]);
}

#[test]
fn code_counts_for_its_innermost_class() {
    let source = "class A { void f() { new B(1) { int g() { return 2 + 3; } }; } }";
    check(Class, source, &[("numbersQty", "1 2"), ("wmc", "1 1"), ("loc", "10 5")]);
    let source = "class A { @interface N { int X = 1; int v(); } }";
    check(Class, source, &[("totalFieldsQty", "1"), ("numbersQty", "1"), ("loc", "5")]);
}

#[test]
fn wmc_counts_as_ck_does() {
    check_body("if (a & b || g(\"&&|\")) {}", "wmc", 6);
    check_body("for (;;) {}", "wmc", 2);
    check_body("for (boolean b = x && y; b; ) {}", "wmc", 2);
    check_body("if ((a ? b : c) == d) {}", "wmc", 2);
    check_body("boolean b = x < 1 && y > 1;", "wmc", 3);
    check_body("switch (a) { case 1, 2: g(b == c); case '&': default: }", "wmc", 4);
    check_body("try {} catch (B | C e) {} finally {}", "wmc", 2);
}

#[test]
fn loc_counts_printed_lines() {
    check_body("for (int i = 0; ; ) ;", "loc", 3);
    check_body("try (B b = g(); C c = h()) { do g(); while (a); }", "loc", 6);
    check_body("switch (a) { case 1 -> g(); default -> {} }", "loc", 7);
    check_body("g(\"\"\"\n a\n\n // b\n \"\"\");", "loc", 5);
    check(Class, "enum A { /** X. */ X, Y; /** B. */ int b; };", &[("loc", "4")]);
    check(Class, "record A(int a) {}", &[("loc", "1"), ("totalFieldsQty", "0")]);
}

#[test]
fn chains_of_one_operator_count_once() {
    check_body("g(a + b + c * d);", "mathOperationsQty", 2);
    check_body("g(a + b * c + d);", "mathOperationsQty", 3);
    check_body("g(a - b + c + d);", "mathOperationsQty", 3);
    check_body("g(\"a\" + \"b\" + c, \"a\" + \"b\" + \"c\");", "mathOperationsQty", 3);
}

#[test]
fn parameters_are_not_variables() {
    check_body(
        "for (B b : c) try (D d = e; g) {} catch (E e) {} g((int x) -> x);",
        "variablesQty",
        1,
    );
    check(Class, "class A { void f(int... a) {} }", &[("variablesQty", "0")]);
}

#[test]
fn a_case_adds_no_level_of_its_own() {
    check_body("switch (a) { case 1: { g(); } }", "maxNestedBlocksQty", 1);
    check_body("if (a) {} else if (b) {} else {}", "maxNestedBlocksQty", 1);
    check_body("g(switch (a) { default -> 1; });", "maxNestedBlocksQty", 0);
}

#[test]
fn log_statements_hold_no_block() {
    check_body("log.atWarn().log(a); g(log.info());", "logStatementsQty", 2);
    check_body(
        "info(a); super.info(a); log.info(() -> {}); a = log.info();",
        "logStatementsQty",
        0,
    );
}

#[test]
fn words_come_from_javadoc_and_not_from_nested_classes() {
    let source = "/** One two. */ class A { /* no */ int MAX_N; class B { int c; } }";
    // One, A, M, X, N, and the empty piece between `_` and `N`.
    check(Class, source, &[("uniqueWordsQty", "6 2")]);
}

#[test]
fn a_field_is_used_by_meaning_and_not_by_spelling() {
    let hidden = "class A { int a; void f(int a) { a++; } void g(B b) { b.a = a(); } }";
    check(Class, hidden, &[("lcom", "1"), ("lcom*", "1"), ("tcc", "0")]);
    let used = "class A { void f(int a) { this.a = null; } int g() { return a.length; } int[] a; }";
    check(Class, used, &[("lcom", "0"), ("lcom*", "0"), ("tcc", "1")]);
    check(Class, "class A { int a; } class B { void f() {} }", &[("lcom*", "- 0"), ("tcc", "- -")]);
}

#[test]
fn cohesion_counts_past_64_methods() {
    let method = |number| format!("void m{number}() {{ f{}++; }}", number % 10);
    let fields: String = (0..10).map(|number| format!("int f{number};")).collect();
    let source = format!("class A {{ {fields} {} }}", (0..100).map(method).collect::<String>());
    // 450 of the 4,950 pairs share a field.
    check(Class, &source, &[("lcom", "4050"), ("tcc", "0.09090909"), ("lcc", "0.09090909")]);
}
