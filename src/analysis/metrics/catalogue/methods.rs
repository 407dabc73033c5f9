//! CK's columns for methods.

use super::{count, tallied_or_counted};
use crate::analysis::metrics::Level;
use crate::analysis::metrics::column::{Column, Section, Value};
use crate::analysis::metrics::members::{Counter, MethodKind};
use crate::code::lang::Count;

pub(super) static METHODS: Section = Section {
    title: "CK: methods",
    introduction: "Constructors, initializers and PHP's functions have rows too. A lambda \
        belongs to the method around it.",
    levels: &[Level::Function],
    columns: &[
        Column {
            name: "method",
            definition: "In Java `name/arity[types]` or `(initializer N)`; in PHP `name/arity`; \
                elsewhere the name.",
            example: ("class A { void f(String s, int... n) {} }", "f/2[java.lang.String,int[]]"),
            value: |row| row.function_name.map(Value::Text),
        },
        Column {
            name: "constructor",
            definition: "Whether it is a constructor.",
            example: ("class A { A() {} }", "true"),
            value: |row| Some(Value::Flag(row.method?.outline.kind == MethodKind::Constructor)),
        },
        Column {
            name: "line",
            definition: "The line of the body's `{`. Without a body, where the method or its \
                Javadoc starts. Outside Java and PHP, `startLine`.",
            example: ("class A { void f()\n{} }", "2"),
            value: |row| count(row.method.map_or(row.span.start, |method| method.outline.line)),
        },
        Column {
            name: "fanin",
            definition: "Methods that call this one.",
            example: ("class A { void f() {} void g() { f(); f(); } }", "1"),
            value: |row| count(row.coupling()?.fan_in),
        },
        Column {
            name: "fanout",
            definition: "Distinct methods and constructors that it calls, outside `java.` and \
                `javax.`. Calls into libraries and `super.m()` do not count.",
            example: ("class A { void f() { new A().g(); \"\".trim(); } void g() {} }", "2"),
            value: |row| count(row.coupling()?.fan_out),
        },
        Column {
            name: "loc",
            definition: "As for a class.",
            example: ("class A { void f() { g(); } }", "3"),
            value: |row| count(row.tally()?[Counter::PrintedLines]),
        },
        Column {
            name: "returnsQty",
            definition: "`return` statements. In every language.",
            example: ("class A { void f() { if (a) return; return; } }", "2"),
            value: |row| tallied_or_counted(row, Counter::Returns, Count::Returns),
        },
        Column {
            name: "parametersQty",
            definition: "Its own parameters, without those of a closure inside it. In every \
                language. Python's `self` is one; a Go receiver and a typed `this` are not.",
            example: ("class A { void f(int a, int b) {} }", "2"),
            value: |row| match row.method {
                Some(method) => count(method.outline.parameters.len),
                None => count(row.counts?[Count::Parameters]),
            },
        },
        Column {
            name: "methodsInvokedQty",
            definition: "The same as `rfc`.",
            example: ("class A { void f() { g(); g(); h(); } }", "2"),
            value: |row| count(row.coupling()?.invoked),
        },
        Column {
            name: "methodsInvokedLocalQty",
            definition: "Distinct methods of its own class that it calls. In Java, as in CK, a \
                call that involves type arguments is missed: one to a method of a \
                generic class, or one that gives a generic method's parameters other types.",
            example: ("class A { void f() { g(); } void g() { h(); } void h() {} }", "1"),
            value: |row| count(row.method?.links.local_calls),
        },
        Column {
            name: "methodsInvokedIndirectLocalQty",
            definition: "CK follows the calls within the class, starting at this method. It \
                counts each method on the way that calls one which is not counted yet.",
            example: ("class A { void f() { g(); } void g() { h(); } void h() {} }", "2"),
            value: |row| count(row.method?.links.indirect_local_calls),
        },
        Column {
            name: "hasJavaDoc",
            definition: "Whether a `/** */` comment stands before it.",
            example: ("class A { /** Runs. */ void f() {} }", "true"),
            value: |row| Some(Value::Flag(row.method?.outline.is_documented)),
        },
    ],
};
