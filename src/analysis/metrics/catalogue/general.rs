//! The columns that every language has.

use super::count;
use crate::analysis::metrics::Level;
use crate::analysis::metrics::column::{Column, Section, Value};
use crate::code::lang::Count;

pub(super) static PLACE: Section = Section {
    title: "Place",
    introduction: "",
    levels: &[Level::File, Level::Class, Level::Function],
    columns: &[
        Column {
            name: "file",
            definition: "The path from the root of the repository.",
            example: ("class A { void f() {  } }", "A.java"),
            value: |row| Some(Value::Text(row.path)),
        },
        Column {
            name: "language",
            definition: "`java`, `php`, `python`, `javascript`, `typescript` or `go`.",
            example: ("class A { void f() {  } }", "java"),
            value: |row| Some(Value::Text(row.facts.language()?.name)),
        },
        Column {
            name: "startLine",
            definition: "The first line, counted from 1. Annotations are part of a declaration; \
                its comment is not.",
            example: ("class A { void f() {  } }", "1"),
            value: |row| count(row.span.start),
        },
        Column {
            name: "endLine",
            definition: "The last line.",
            example: ("class A { void f() {\n} }", "2"),
            value: |row| count(row.span.end),
        },
    ],
};

pub(super) static SIZE: Section = Section {
    title: "Size and complexity, in every language",
    introduction: "These are the counts that `scan` uses. A class's or function's figures leave \
        out the named classes or functions nested in it. Anonymous and local classes \
        and instance initializers count as part of the code around them, and have none \
        of their own.",
    levels: &[Level::File, Level::Class, Level::Function],
    columns: &[
        Column {
            name: "codeLines",
            definition: "Lines that hold code: not blank, and not only a comment. A line that two \
                declarations share counts for the first.",
            example: ("<?php\n// note\nf();", "2"),
            value: |row| count(row.counts?[Count::CodeLines]),
        },
        Column {
            name: "statements",
            definition: "Statements and declarations, the class's or function's own included.",
            example: ("<?php f(); g();", "2"),
            value: |row| count(row.counts?[Count::Statements]),
        },
        Column {
            name: "functionCount",
            definition: "Functions and methods in a file or class, with the closures that `scan` \
                ranks apart. Empty for a function.",
            example: ("<?php function f() {} $g = fn() => 1;", "2"),
            value: |row| count(row.functions?),
        },
        Column {
            name: "complexity",
            definition: "1, plus each `if`, loop, `case`, `catch`, `?:`, `??`, `&&` and `||`. \
                `??=`, `&&=` and `||=` count too.",
            example: ("class A { void f() { if (a && b) g(); } }", "3"),
            value: |row| count(1 + row.counts?[Count::Decisions]),
        },
        Column {
            name: "nesting",
            definition: "The deepest nesting of ifs, loops, switches and catches. `else if` adds \
                nothing.",
            example: ("class A { void f() { while (a) if (b) g(); } }", "2"),
            value: |row| count(row.counts?[Count::Nesting]),
        },
        Column {
            name: "halsteadVolume",
            definition: "N ln n, for N tokens of which n are distinct.",
            example: ("<?php f(f());", "12.875504"),
            value: |row| Some(Value::Real(row.counts?.halstead_volume())),
        },
        Column {
            name: "calls",
            definition: "Calls, with `new`.",
            example: ("class A { void f() { g(new B()); } }", "2"),
            value: |row| count(row.counts?[Count::Calls]),
        },
        Column {
            name: "fileFanIn",
            definition: "Other files that refer to this row's file, going by imports and names.",
            example: ("class A { void f() {  } }\x0cclass B { A a; }", "1"),
            value: |row| count(row.file_fan_in),
        },
        Column {
            name: "fileFanOut",
            definition: "Other files that this row's file refers to.",
            example: ("class A { void f() { B b; } }\x0cclass B {}", "1"),
            value: |row| count(row.file_fan_out),
        },
    ],
};
