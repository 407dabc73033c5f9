//! CK's columns for classes.

use super::{count, java_only, tallied_or_counted};
use crate::analysis::metrics::column::{Column, Section, Value};
use crate::analysis::metrics::members::modifier::*;
use crate::analysis::metrics::members::{ClassKind, Counter, MethodOutline};
use crate::analysis::metrics::{Level, Row};
use crate::code::lang::Count;

pub(super) static NAME: Section = Section {
    title: "Class names",
    introduction: "",
    levels: &[Level::Class, Level::Function],
    columns: &[Column {
        name: "class",
        definition: "In Java the binary name: `pkg.Outer$Inner`, `Outer$1Local`, and \
                `Outer$Anonymous1`, numbered through the file. In PHP the name with its \
                namespace. Empty for a function outside classes.",
        example: ("package p; class A { void f() {  } }", "p.A"),
        value: |row| row.class_name.map(Value::Text),
    }],
};

pub(super) static DESIGN: Section = Section {
    title: "CK: classes",
    introduction: "A piece of code counts for its innermost class only; a lambda belongs to the \
        class around it. An `@interface` has no row.",
    levels: &[Level::Class],
    columns: &[
        Column {
            name: "type",
            definition: "`class`, `innerclass` (any class within another), `interface`, `enum`, \
                `record`, `trait` or `anonymous`.",
            example: ("interface A {}", "interface"),
            value: |row| kind(row).map(Value::Text),
        },
        Column {
            name: "fanin",
            definition: "Classes whose `cbo` counts this one, itself included.",
            example: ("class A {} class B { A a; }", "1"),
            value: |row| count(row.coupling()?.fan_in),
        },
        Column {
            name: "fanout",
            definition: "The same as `cbo`.",
            example: ("class A { B b; }", "1"),
            value: |row| count(row.coupling()?.fan_out),
        },
        Column {
            name: "dit",
            definition: "Depth of inheritance: 1, plus each superclass below `Object`, the JDK's \
                included. A parent from a library counts 1.",
            example: ("class A extends RuntimeException {}", "4"),
            value: |row| count(row.class?.links.depth),
        },
        Column {
            name: "noc",
            definition: "Named classes that extend this one directly.",
            example: ("class A<T> {} class B extends A<B> {}", "1"),
            value: |row| count(row.class?.links.children),
        },
        Column {
            name: "lcom",
            definition: "Lack of cohesion: pairs of methods that share no field of the class, \
                less pairs that share one; at least 0.",
            example: ("class A { int a; void f() { a++; } void g() { a--; } void h() {} }", "1"),
            value: |row| Some(Value::Count(row.class?.outline.cohesion.lcom)),
        },
        Column {
            name: "lcom*",
            definition: "The share of methods that do not use a field, averaged over the fields. \
                0 without fields; empty with fields and no methods.",
            example: ("class A { int a; void f() { a++; } void g() {} }", "0.5"),
            value: |row| row.class?.outline.cohesion.lcom_star.map(Value::Real),
        },
        Column {
            name: "tcc",
            definition: "Tight cohesion: the share of pairs of visible methods that use a field \
                in common. Empty with fewer than two.",
            example: (
                "class A { int a, b; void f() { a++; } void g() { a = b; } void h() { b++; } }",
                "0.6666667",
            ),
            value: |row| row.class?.outline.cohesion.tight.map(Value::Real),
        },
        Column {
            name: "lcc",
            definition: "Loose cohesion: the same, with pairs that are linked through other \
                visible methods.",
            example: (
                "class A { int a, b; void f() { a++; } void g() { a = b; } void h() { b++; } }",
                "1",
            ),
            value: |row| row.class?.outline.cohesion.loose.map(Value::Real),
        },
        Column {
            name: "nosi",
            definition: "Calls of static methods of the project or the JDK, each call counted.",
            example: ("class A { void f() { Math.abs(1); Math.abs(2); } }", "2"),
            value: |row| count(row.class?.links.static_calls),
        },
        Column {
            name: "loc",
            definition: "Lines once the code is laid out in a standard way: 2 for each block, \
                class body or switch, 1 for each statement or member that ends in `;`, 1 \
                for an enum. Nested classes are included.",
            example: ("class A { void f() { g(); } }", "5"),
            value: |row| count(row.tally()?[Counter::PrintedLines]),
        },
        Column {
            name: "returnQty",
            definition: "`return` statements. In every language.",
            example: ("class A { void f() { if (a) return; return; } }", "2"),
            value: |row| tallied_or_counted(row, Counter::Returns, Count::Returns),
        },
    ],
};

pub(super) static MEMBERS: Section = Section {
    title: "CK: methods and fields of a class",
    introduction: "Constructors are methods. Only modifiers that are written count, except that \
        in PHP a member is public unless it says otherwise, and a constant is a static \
        final field.",
    levels: &[Level::Class],
    columns: &[
        Column {
            name: "totalMethodsQty",
            definition: "Methods, without initializers. In every language.",
            example: ("class A { A() {} void f() {} static {} }", "2"),
            value: |row| methods(row, |_| true).or_else(|| count(row.functions?)),
        },
        Column {
            name: "visibleMethodsQty",
            definition: "Methods that are not private, and initializers.",
            example: ("class A { void f() {} private void g() {} static {} }", "2"),
            value: |row| visible_methods(row),
        },
        Column {
            name: "staticMethodsQty",
            definition: "Methods marked `static`.",
            example: ("class A { static void f() {} void g() {} }", "1"),
            value: |row| methods(row, |bits| bits & STATIC != 0),
        },
        Column {
            name: "publicMethodsQty",
            definition: "Methods marked `public`.",
            example: ("class A { public void f() {} void g() {} }", "1"),
            value: |row| methods(row, |bits| bits & PUBLIC != 0),
        },
        Column {
            name: "privateMethodsQty",
            definition: "Methods marked `private`.",
            example: ("class A { private void f() {} void g() {} }", "1"),
            value: |row| methods(row, |bits| bits & PRIVATE != 0),
        },
        Column {
            name: "protectedMethodsQty",
            definition: "Methods marked `protected`.",
            example: ("class A { protected void f() {} void g() {} }", "1"),
            value: |row| methods(row, |bits| bits & PROTECTED != 0),
        },
        Column {
            name: "defaultMethodsQty",
            definition: "Methods with no visibility written, in an interface too. Java only.",
            example: ("class A { void f() {} public void g() {} }", "1"),
            value: |row| java_only(row, methods(row, |bits| bits & VISIBILITY == 0)),
        },
        Column {
            name: "abstractMethodsQty",
            definition: "Methods marked `abstract`.",
            example: ("class A { abstract void f(); void g() {} }", "1"),
            value: |row| methods(row, |bits| bits & ABSTRACT != 0),
        },
        Column {
            name: "finalMethodsQty",
            definition: "Methods marked `final`.",
            example: ("class A { final void f() {} void g() {} }", "1"),
            value: |row| methods(row, |bits| bits & FINAL != 0),
        },
        Column {
            name: "synchronizedMethodsQty",
            definition: "Methods marked `synchronized`. Java only.",
            example: ("class A { synchronized void f() {} void g() {} }", "1"),
            value: |row| java_only(row, methods(row, |bits| bits & SYNCHRONIZED != 0)),
        },
        Column {
            name: "totalFieldsQty",
            definition: "Declarations of fields. Enum constants and record components are not \
                fields.",
            example: ("class A { int a, b; int c; }", "2"),
            value: |row| fields(row, |_| true),
        },
        Column {
            name: "staticFieldsQty",
            definition: "Fields marked `static`.",
            example: ("class A { static int a; int b; }", "1"),
            value: |row| fields(row, |bits| bits & STATIC != 0),
        },
        Column {
            name: "publicFieldsQty",
            definition: "Fields marked `public`.",
            example: ("class A { public int a; int b; }", "1"),
            value: |row| fields(row, |bits| bits & PUBLIC != 0),
        },
        Column {
            name: "privateFieldsQty",
            definition: "Fields marked `private`.",
            example: ("class A { private int a; int b; }", "1"),
            value: |row| fields(row, |bits| bits & PRIVATE != 0),
        },
        Column {
            name: "protectedFieldsQty",
            definition: "Fields marked `protected`.",
            example: ("class A { protected int a; int b; }", "1"),
            value: |row| fields(row, |bits| bits & PROTECTED != 0),
        },
        Column {
            name: "defaultFieldsQty",
            definition: "Fields with no visibility written, in an interface too. Java only.",
            example: ("class A { int a; public int b; }", "1"),
            value: |row| java_only(row, fields(row, |bits| bits & VISIBILITY == 0)),
        },
        Column {
            name: "finalFieldsQty",
            definition: "Fields marked `final`.",
            example: ("class A { final int a; int b; }", "1"),
            value: |row| fields(row, |bits| bits & FINAL != 0),
        },
        Column {
            name: "synchronizedFieldsQty",
            definition: "Always 0 in code that compiles. Java only.",
            example: ("class A { int a; }", "0"),
            value: |row| java_only(row, fields(row, |bits| bits & SYNCHRONIZED != 0)),
        },
    ],
};

fn kind(row: &Row) -> Option<&'static str> {
    let (class, members) = (row.class?.outline, row.file?.outline);
    Some(match class.kind {
        ClassKind::Class if members.row_of(class.outer).is_some() => "innerclass",
        ClassKind::Class => "class",
        ClassKind::Interface | ClassKind::Annotation => "interface",
        ClassKind::Enum => "enum",
        ClassKind::Record => "record",
        ClassKind::Trait => "trait",
        ClassKind::Anonymous => "anonymous",
    })
}

fn own_methods<'m>(row: &Row<'m>) -> Option<impl Iterator<Item = &'m MethodOutline> + use<'m>> {
    let (class, members) = (row.class?.outline, row.file?.outline);
    Some(class.methods.iter().map(|&method| &members.methods[method as usize]))
}

fn methods<'m>(row: &Row, counts: fn(u32) -> bool) -> Option<Value<'m>> {
    let methods = own_methods(row)?.filter(|method| !method.is_initializer());
    count(methods.filter(|method| counts(method.modifiers)).count() as u32)
}

fn visible_methods<'m>(row: &Row) -> Option<Value<'m>> {
    count(own_methods(row)?.filter(|method| method.is_visible()).count() as u32)
}

fn fields<'m>(row: &Row, counts: fn(u32) -> bool) -> Option<Value<'m>> {
    count(row.class?.outline.field_declarations.iter().filter(|&&bits| counts(bits)).count() as u32)
}
