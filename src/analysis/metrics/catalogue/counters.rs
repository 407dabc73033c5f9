//! CK's columns that mean the same for a class and for a method.

use super::{count, java_only, tallied_or_counted};
use crate::analysis::metrics::Level;
use crate::analysis::metrics::column::{Column, Section};
use crate::analysis::metrics::members::{ClassKind, Counter};
use crate::code::lang::Count;

pub(super) static COUPLING: Section = Section {
    title: "CK: coupling and complexity of a class or method",
    introduction: "",
    levels: &[Level::Class, Level::Function],
    columns: &[
        Column {
            name: "cbo",
            definition: "Coupling: distinct types outside `java.` and `javax.` that it depends \
                on. These are the types of fields, locals, parameters, results, `new`, \
                casts, `instanceof`, `.class`, annotations, type arguments, supertypes \
                (also of the classes directly within it), what it returns or throws, and \
                the class that declares each method it calls, itself included. Type \
                variables and arrays of primitives count; imports, `throws` and caught \
                types do not.",
            example: ("class A { void f() { B b = new C(); String s; } }", "2"),
            value: |row| count(row.coupling()?.types),
        },
        Column {
            name: "cboModified",
            definition: "`fanin` plus `fanout`.",
            example: ("class A { void f() { f(); } }", "2"),
            value: |row| count(row.coupling().map(|it| it.fan_in + it.fan_out)?),
        },
        Column {
            name: "wmc",
            definition: "Weighted methods: 1 for each method, initializer, `catch`, `case`, \
                `if`, loop and `?:`, plus each `&&`, `||`, `&` and `|` in the text of a \
                condition, plus each comparison outside any `if`, loop or `?:`. A branch \
                whose condition is itself a `?:` adds nothing of its own.",
            example: ("class A { void f() { if (a > 0 && b) g(a == 1); g(a == 1); } }", "4"),
            value: |row| count(row.tally()?[Counter::Branches]),
        },
        Column {
            name: "rfc",
            definition: "Distinct methods called, without constructors; in PHP functions too. \
                Overloads differ, and so do `List<A>.size` and `List<B>.size`. A call \
                into a library is known by its name alone.",
            example: ("class A { void f() { Math.abs(1); Math.abs(2); Math.abs(3L); } }", "2"),
            value: |row| count(row.coupling()?.invoked),
        },
    ],
};

pub(super) static COUNTERS: Section = Section {
    title: "CK: counts in a class or method",
    introduction: "",
    levels: &[Level::Class, Level::Function],
    columns: &[
        Column {
            name: "loopQty",
            definition: "`for`, for-each, `while` and `do`. In every language.",
            example: ("class A { void f() { for (;;) while (a) g(); } }", "2"),
            value: |row| tallied_or_counted(row, Counter::Loops, Count::Loops),
        },
        Column {
            name: "comparisonsQty",
            definition: "`==` and `!=`; in PHP also `===` and `!==`.",
            example: ("class A { void f() { g(a == b, a != b, a < b); } }", "2"),
            value: |row| count(row.tally()?[Counter::Comparisons]),
        },
        Column {
            name: "tryCatchQty",
            definition: "`try` statements.",
            example: ("class A { void f() { try {} catch (B b) {} catch (C c) {} } }", "1"),
            value: |row| count(row.tally()?[Counter::Tries]),
        },
        Column {
            name: "parenthesizedExpsQty",
            definition: "Parentheses around an expression, other than a statement's own.",
            example: ("class A { void f() { if ((a)) g(); } }", "1"),
            value: |row| count(row.tally()?[Counter::Parentheses]),
        },
        Column {
            name: "stringLiteralsQty",
            definition: "String literals; not characters or Java's text blocks.",
            example: ("class A { void f() { g(\"a\", 'b'); } }", "1"),
            value: |row| count(row.tally()?[Counter::Strings]),
        },
        Column {
            name: "numbersQty",
            definition: "Numeric literals.",
            example: ("class A { void f() { g(1, 2.5); } }", "2"),
            value: |row| count(row.tally()?[Counter::Numbers]),
        },
        Column {
            name: "assignmentsQty",
            definition: "`=`, compound assignments and initializers of variables; not `++`.",
            example: ("class A { void f() { int a = 1; a += 2; a++; } }", "2"),
            value: |row| count(row.tally()?[Counter::Assignments]),
        },
        Column {
            name: "mathOperationsQty",
            definition: "`+ - * / % << >> >>>`, and PHP's `.` and `**`. A chain of one operator \
                counts once, unless another operator breaks it.",
            example: ("class A { void f() { g(a + b + c, a * b - c); } }", "3"),
            value: |row| count(row.tally()?[Counter::Arithmetic]),
        },
        Column {
            name: "variablesQty",
            definition: "Declared fields, locals and resources, and lambda parameters without a \
                type. In PHP, properties and the distinct variables that each method \
                assigns.",
            example: ("class A { void f() { int a, b; g(c -> c); } }", "3"),
            value: |row| count(row.tally()?[Counter::Variables]),
        },
        Column {
            name: "maxNestedBlocksQty",
            definition: "The deepest nesting of blocks within a method's body. A `switch` is a \
                level, as is an `if` or loop without braces; a block directly under a \
                `case` is not.",
            example: ("class A { void f() { if (a) { while (b) g(); } } }", "2"),
            value: |row| count(row.tally()?[Counter::BlockDepth].saturating_sub(1)),
        },
        Column {
            name: "anonymousClassesQty",
            definition: "Anonymous classes directly within it, with the bodies of enum constants.",
            example: ("class A { void f() { new B() {}; } }", "1"),
            value: |row| count(row.tally()?[Counter::AnonymousClasses]),
        },
        Column {
            name: "innerClassesQty",
            definition: "Named classes directly within it.",
            example: ("class A { void f() { class B { class C {} } } }", "1"),
            value: |row| count(row.tally()?[Counter::InnerClasses]),
        },
        Column {
            name: "lambdasQty",
            definition: "Lambdas and closures.",
            example: ("class A { void f() { g(() -> 1, A::f); } }", "1"),
            value: |row| count(row.tally()?[Counter::Lambdas]),
        },
        Column {
            name: "uniqueWordsQty",
            definition: "Distinct words in names, strings and Javadoc, cut at capitals and `_`. \
                Keywords do not count, nor does a name that touches `.`, `,`, `<`, `[` \
                or `@`. Java only.",
            example: ("class A { void getA() { getB(c.d); } }", "3"),
            value: |row| java_only(row, count(row.tally()?[Counter::Words])),
        },
        Column {
            name: "modifiers",
            definition: "A bit mask: public 1, private 2, protected 4, static 8, final 16, \
                synchronized 32, native 256, sealed 512, abstract 1024, strictfp 2048, \
                non-sealed 4096, default 65536. Empty for an anonymous class.",
            example: ("public final class A { public final void f() {} }", "17"),
            value: |row| match row.class.map(|class| class.outline) {
                Some(class) if class.kind == ClassKind::Anonymous => None,
                Some(class) => count(class.modifiers),
                None => count(row.method?.outline.modifiers),
            },
        },
        Column {
            name: "logStatementsQty",
            definition: "Statements that call `.info`, `.warn`, `.debug`, `.error` or `.trace`, \
                or `.atInfo` and so on, and hold no block.",
            example: ("class A { void f() { log.info(a); log.severe(a); } }", "1"),
            value: |row| count(row.tally()?[Counter::LogStatements]),
        },
    ],
};
