//! The metrics of Walden, Stuckman and Scandariato's PHP data set, under its column names.

use super::count;
use crate::analysis::metrics::column::{Column, Section, Value};
use crate::analysis::metrics::members::Script;
use crate::analysis::metrics::symbols::FileCalls;
use crate::analysis::metrics::{Level, Row};
use crate::code::lang::{Count, Counts};

pub(super) static TEXT: Section = Section {
    title: "Walden: the text of a PHP file",
    introduction: "",
    levels: &[Level::File],
    columns: &[
        Column {
            name: "nonecholoc",
            definition: "Lines that hold PHP code or a PHP tag.",
            example: ("<?php f(); ?>\n<p>", "1"),
            value: |row| count(script(row)?.php_lines),
        },
        Column {
            name: "loc",
            definition: "The same, and lines of HTML that are not blank.",
            example: ("<?php f(); ?>\n<p>", "2"),
            value: |row| count(counts(row)?[Count::CodeLines]),
        },
        Column {
            name: "nmethods",
            definition: "Functions and methods declared; not closures.",
            example: ("<?php function f() {} class A { function g() {} }", "2"),
            value: |row| count(script(row).and(row.file)?.outline.methods.len() as u32),
        },
        Column {
            name: "ccom",
            definition: "1, plus each `if`, `elseif`, loop, `case`, arm of `match`, `catch`, \
                `?:`, `??`, `??=`, `&&`, `||`, `and` and `or` in the file.",
            example: ("<?php if ($a) f() or die();", "3"),
            value: |row| count(1 + counts(row)?[Count::Decisions]),
        },
        Column {
            name: "ccomdeep",
            definition: "The same as `ccom`, as it is in the data set.",
            example: ("<?php if ($a) f();", "2"),
            value: |row| count(1 + counts(row)?[Count::Decisions]),
        },
        Column {
            name: "nest",
            definition: "The same as `nesting`.",
            example: ("<?php while ($a) if ($b) f();", "2"),
            value: |row| count(counts(row)?[Count::Nesting]),
        },
        Column {
            name: "hvol",
            definition: "Halstead volume, N ln n, over operators, names of functions and \
                methods, and variables.",
            example: ("<?php $a = f($a);", "4.394449"),
            value: |row| script(row).map(|script| Value::Real(script.volume())),
        },
    ],
};

pub(super) static CALLS: Section = Section {
    title: "Walden: calls between PHP files",
    introduction: "Only calls to what the project declares count, and `new` calls the constructor. \
        The data set does not define these six names, so their meanings are inferred \
        from its figures. The meaning of the last is the least certain.",
    levels: &[Level::File],
    columns: &[
        Column {
            name: "nIncomingCalls",
            definition: "For each function here, the other files that call it, summed.",
            example: ("<?php function f() {} function g() {}\x0c<?php f(); f(); g();", "2"),
            value: |row| count(calls(row)?.incoming),
        },
        Column {
            name: "nIncomingCallsUniq",
            definition: "Fan-in: other files that call into this one.",
            example: ("<?php function f() {} function g() {}\x0c<?php f(); f(); g();", "1"),
            value: |row| count(calls(row)?.calling_files),
        },
        Column {
            name: "nOutgoingInternCalls",
            definition: "Functions of this file that it calls itself.",
            example: ("<?php function f() {} f(); f();", "1"),
            value: |row| count(calls(row)?.own_functions),
        },
        Column {
            name: "nOutgoingExternFlsCalled",
            definition: "Distinct functions in other files that it calls.",
            example: ("<?php f(); f(); g();\x0c<?php function f() {} function g() {}", "2"),
            value: |row| count(calls(row)?.other_functions),
        },
        Column {
            name: "nOutgoingExternFlsCalledUniq",
            definition: "Fan-out: other files that it calls into.",
            example: ("<?php f(); f(); g();\x0c<?php function f() {} function g() {}", "1"),
            value: |row| count(calls(row)?.called_files),
        },
        Column {
            name: "nOutgoingExternCallsUniq",
            definition: "All calls to functions in other files, despite the name.",
            example: ("<?php f(); f(); g();\x0c<?php function f() {} function g() {}", "3"),
            value: |row| count(calls(row)?.outgoing),
        },
    ],
};

/// None unless the file is PHP, here and below.
fn script(row: &Row) -> Option<Script> {
    row.file?.outline.script
}

fn counts<'m>(row: &Row<'m>) -> Option<&'m Counts> {
    script(row).and(row.counts)
}

fn calls<'m>(row: &Row<'m>) -> Option<&'m FileCalls> {
    script(row).and(row.file).map(|file| &file.links.calls)
}
