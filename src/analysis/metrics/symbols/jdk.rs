//! The signatures of the JDK's classes, read one class at a time when code first needs it.
//!
//! `tools/JdkTable.java` writes the table. A class's line is `C` or `I`, its name and variables,
//! then its supertypes. Its members follow, each after a tab: `f name type` is a field, and
//! `m name<variables>(parameters)result` a method (`s` if static, `a` if abstract, `*` after the
//! parameters if variadic). In a type, `[T` is an array and `?`, `+T`, `-T` are wildcards. A name
//! without a package is in the class's own, or in `java.lang`.

use std::sync::Arc;

use super::class::{Body, Header, Method};
use super::table::Table;
use super::ty::{Primitive, Ty, arguments};
use crate::analysis::metrics::members::Variance;

struct Parser<'t, 'p> {
    table: &'t Table<'p>,
    rest: &'static str,
    package: &'static str,
    variables: Vec<Ty<'p>>,
}

pub(super) fn header<'p>(table: &Table<'p>, entry: &'static str) -> Header<'p> {
    let mut parser = Parser::at_supertypes(table, entry);
    let mut supertypes = Vec::new();
    while parser.eat(' ') {
        supertypes.push(parser.ty());
    }
    let is_interface = entry.starts_with('I');
    let parent = (!is_interface && !supertypes.is_empty()).then(|| supertypes.remove(0));
    Header { is_interface, variables: parser.variables, parent, interfaces: supertypes }
}

pub(super) fn body<'p>(table: &Table<'p>, entry: &'static str) -> Body<'p> {
    let mut parser = Parser::at_supertypes(table, entry);
    let mut body = Body::default();
    let of_class = parser.variables.len();
    for line in entry.lines().skip(1).map_while(|line| line.strip_prefix('\t')) {
        parser.rest = &line[2..];
        let name = parser.word();
        if parser.eat(' ') {
            body.fields.insert(name, parser.ty());
            continue;
        }
        parser.declare_variables();
        let parameters = parser.list('(', ')');
        body.methods.push(Method {
            name,
            parameters,
            is_variadic: parser.eat('*'),
            returns: parser.ty(),
            variables: parser.variables.split_off(of_class),
            is_static: line.starts_with('s'),
            is_abstract: line.starts_with('a'),
            ..Method::default()
        });
    }
    body
}

impl<'t, 'p> Parser<'t, 'p> {
    fn at_supertypes(table: &'t Table<'p>, entry: &'static str) -> Self {
        let mut parser = Parser { table, rest: &entry[2..], package: "", variables: Vec::new() };
        parser.package = parser.word().rsplit_once('.').map_or("", |(package, _)| package);
        parser.declare_variables();
        parser
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).inspect(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'static str {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"._$".contains(byte);
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.bytes().take_while(is_part).count());
        word
    }

    fn declare_variables(&mut self) {
        let mut more = self.eat('<');
        while more {
            let name = self.word();
            let bound = if self.eat(':') { self.ty() } else { Ty::Unknown };
            self.variables.push(Ty::Variable(name, Arc::new(bound)));
            more = self.eat(',');
        }
        self.eat('>');
    }

    fn list(&mut self, open: char, close: char) -> Vec<Ty<'p>> {
        let mut types = Vec::new();
        if self.eat(open) && !self.eat(close) {
            types.push(self.ty());
            while self.eat(',') {
                types.push(self.ty());
            }
            self.eat(close);
        }
        types
    }

    fn ty(&mut self) -> Ty<'p> {
        if self.eat('[') {
            return self.ty().array();
        }
        if self.eat('?') {
            return Ty::Wildcard(Variance::Any, Arc::default());
        }
        for (mark, variance) in [('+', Variance::Extends), ('-', Variance::Super)] {
            if self.eat(mark) {
                return Ty::Wildcard(variance, Arc::new(self.ty()));
            }
        }
        let name = self.word();
        if let Some(variable) = self.variables.iter().rfind(|known| known.variable_name() == name) {
            return variable.clone();
        }
        if let Some(primitive) = Primitive::named(name) {
            return Ty::Primitive(primitive);
        }
        let given = arguments(self.list('<', '>').into_iter());
        let class = match name.rsplit_once('.') {
            Some((package, name)) => self.table.jdk_class(package, name),
            None => [self.package, "java.lang"].iter().find_map(|p| self.table.jdk_class(p, name)),
        };
        class.map_or(Ty::Unknown, |class| Ty::Class(class, given))
    }
}
