//! Java's names and calls, across files.

use super::Level::{Class, Function};
use super::{cells_of, check, check_body, load};

#[test]
fn names_resolve_by_nesting_import_and_package() {
    let user = "package p; import q.B; import r.*; class A extends D { B b; C c; I i; }";
    let others = ["package q; class B {}", "package p; class B {}", "package r; class C {}"];
    let sources =
        format!("{user}\x0c{}\x0cpackage p; class D {{ class I {{}} }}", others.join("\x0c"));
    check(Class, &sources, &[("cbo", "4 0 0 0 0 0"), ("fanin", "0 1 0 1 1 1")]);
}

#[test]
fn a_repeated_class_name_means_the_nearest() {
    let (user, used) = ("class A { B b; }", "class B {}");
    let files = load(&[("x/B.java", used), ("y/A.java", user), ("y/B.java", used)]);
    assert_eq!(cells_of(&files, Class, "fanin"), ["0", "0", "1"]);
}

#[test]
fn inheritance_has_none_of_cks_faults() {
    let source = "class A { static class N<T> extends Exception {} class M extends N<A> {} }
        class MyObject {} class B extends MyObject {} class C extends Library {}";
    check(Class, source, &[("dit", "1 3 4 1 2 2"), ("noc", "0 1 0 1 0 0")]);
    check(Class, "class A extends B {} class B extends A { { f(); } }", &[("dit", "3 3")]);
}

#[test]
fn coupling_counts_what_ck_counts() {
    check_body("Map<B, ? extends C> m; int[] a; int b;", "cbo", 2);
    check_body("try { for (B b : c) D.X.g(E::h); } catch (F f) {}", "cbo", 0);
    check_body("@B Object o = (C) D.class; g(o instanceof E, new F[1]);", "cbo", 5);
    let chain = "class A { void f(B b) { b.next().run(); } } class B { C next() {} }
        class C extends D {} class D { void run() {} }";
    check(Function, chain, &[("cbo", "2 1 0"), ("fanin", "0 1 1"), ("fanout", "2 0 0")]);
}

#[test]
fn overloads_are_told_apart() {
    check_body(
        "var s = new StringBuilder(); s.append(1).append(2).append('c').append(s + \"\");",
        "rfc",
        3,
    );
    check_body("List<Integer> l; l.remove(1); l.remove(Integer.valueOf(1));", "rfc", 3);
    let source = "class A { void f() { g(1); g(1, 2); g(\"\"); h(() -> {}); h(x -> x); }
        void g(long a) {} void g(Integer a) {} void g(int... a) {} void g(Object a) {}
        void h(Runnable r) {} void h(java.util.function.IntUnaryOperator u) {} }";
    check(Function, source, &[("fanin", "0 1 0 1 1 1 1")]);
}

#[test]
fn type_arguments_tell_calls_apart() {
    check_body("List<B> a, b; List<C> c; a.size(); b.size(); c.size();", "rfc", 2);
    check_body("Library a; a.g(); a.g(1); other.g();", "rfc", 1);
}

#[test]
fn types_flow_through_generics_and_lambdas() {
    let calls = |body: &str| {
        let source = format!(
            "import java.util.*; import java.util.stream.*; class B {{ B next() {{}} void run() {{}} }}
            class A {{ void f(Map<String, List<B>> m, List<? extends B> l, Object o) {{ {body} }} }}"
        );
        assert_eq!(super::cells(Function, &source, "fanin")[1], "1", "{body}");
    };
    calls("m.get(o).get(0).run();");
    calls("for (var e : m.entrySet()) e.getValue().iterator().next().run();");
    calls("l.forEach(b -> b.run());");
    calls("l.stream().map(b -> b.next()).map(B::next).findFirst().get().run();");
    calls("l.stream().collect(Collectors.groupingBy(b -> { b.run(); return 1; }));");
    calls("java.util.function.Consumer<B> c = b -> b.run();");
    calls("if (o instanceof B b) Objects.requireNonNull(b).run();");
    calls("(o == null ? null : new B[1][1])[0][0].run();");
}

#[test]
fn static_calls_are_found_through_imports_and_instances() {
    let source = "import static java.lang.Math.max; import static java.util.Objects.*;
        enum A { X; static void g() {} void f(A a) { max(1, 2); isNull(a); a.g(); values(); f(a);
        java.lang.Math.abs(1); Library.h(); } }";
    check(Class, source, &[("nosi", "5")]);
}

#[test]
fn local_calls_count_as_in_ck() {
    let source =
        "class A { void f() { f(); g(); } void g() { f(); h(); } void h() { super.f(); } }";
    let expected =
        [("methodsInvokedLocalQty", "2 2 0"), ("methodsInvokedIndirectLocalQty", "2 1 0")];
    check(Function, source, &expected);
    let generic = "class A<T> { void f() { g(); A.h(); } void g() {} static void h() {} }";
    check(Function, generic, &[("methodsInvokedLocalQty", "1 0 0"), ("fanin", "0 1 1")]);
}

#[test]
fn libraries_hide_what_they_hide_from_ck() {
    check_body("new StringBuilder().append(library.g()).append(1).append('c');", "rfc", 3);
    let source =
        "class A { void f() { Library.run(() -> { g(1); g(); }); } void g() {} void g(int a) {} }";
    check(
        Function,
        source,
        &[("rfc", "2 0 0"), ("methodsInvokedLocalQty", "0 0 0"), ("fanin", "0 1 1")],
    );
}
