//! A file, class or function, with all that both passes know about it.

use foldhash::HashMap;

use super::{Level, LinkedFile};
use crate::analysis::metrics::members::{
    ClassKind, ClassOutline, Dialect, Members, MethodOutline, Tally,
};
use crate::analysis::metrics::symbols::{ClassLinks, Coupling, FileLinks, MethodLinks};
use crate::code::lang::{Bytes, Counts, FileFacts, Span, UnitKind};

/// Names are compared up to this length, since the facts keep only the start of a long one.
const MATCHED_NAME_BYTES: usize = 64;

/// What its own file says about something in Java or PHP, and what the symbol table adds.
pub(super) struct Linked<'m, Outline, Links> {
    pub(super) outline: &'m Outline,
    pub(super) links: &'m Links,
}

// Deriving these would demand them of `Outline` and `Links` too.
impl<Outline, Links> Copy for Linked<'_, Outline, Links> {}
impl<Outline, Links> Clone for Linked<'_, Outline, Links> {
    fn clone(&self) -> Self {
        *self
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'m> {
    pub(crate) path: &'m str,
    pub(super) facts: &'m FileFacts,
    /// An index into the `classes` or `units` of the file's facts. None for a file, and for what
    /// the facts keep as part of something else, such as an anonymous class.
    pub(crate) part: Option<u32>,
    pub(crate) span: Span,
    pub(super) class_name: Option<&'m str>,
    pub(super) function_name: Option<&'m str>,
    pub(super) counts: Option<&'m Counts>,
    /// The functions that the facts have in a file or class.
    pub(super) functions: Option<u32>,
    pub(super) class: Option<Linked<'m, ClassOutline, ClassLinks>>,
    pub(super) method: Option<Linked<'m, MethodOutline, MethodLinks>>,
    pub(super) file: Option<Linked<'m, Members, FileLinks>>,
    pub(super) file_fan_in: u32,
    pub(super) file_fan_out: u32,
}

impl<'m> Row<'m> {
    pub(super) fn of_file(file: &'m LinkedFile) -> Row<'m> {
        let facts = file.facts;
        let functions = facts.units.iter().filter(|unit| unit.kind == UnitKind::Function);
        Row {
            path: file.path,
            facts,
            part: None,
            span: Span { start: 1, end: facts.lines },
            class_name: None,
            function_name: None,
            counts: Some(&facts.counts),
            functions: Some(functions.count() as u32),
            class: None,
            method: None,
            file: file.members.as_ref().map(|(outline, links)| Linked { outline: *outline, links }),
            file_fan_in: file.fan_in,
            file_fan_out: file.fan_out,
        }
    }

    /// All of the text, if the facts do not keep it apart.
    pub(crate) fn bytes(&self) -> Bytes {
        match self.part.map(|it| it as usize) {
            Some(unit) if self.function_name.is_some() => self.facts.units[unit].bytes,
            Some(class) => self.facts.classes[class].bytes,
            None => Bytes::ALL,
        }
    }

    pub(super) fn is_java(&self) -> bool {
        self.file.is_some_and(|file| file.outline.dialect == Dialect::Java)
    }

    pub(super) fn tally(&self) -> Option<&'m Tally> {
        let of_method = self.method.map(|method| &method.outline.tally);
        self.class.map(|class| &class.outline.tally).or(of_method)
    }

    pub(super) fn coupling(&self) -> Option<&'m Coupling> {
        let of_method = self.method.map(|method| &method.links.coupling);
        self.class.map(|class| &class.links.coupling).or(of_method)
    }

    /// The rows within a file's row.
    pub(super) fn split(self, level: Level) -> Vec<Row<'m>> {
        let bare = Row { counts: None, functions: None, ..self };
        let (parts, members) = match level {
            Level::File => return vec![self],
            Level::Class => (bare.fact_classes(), bare.member_classes()),
            Level::Function => (bare.fact_functions(), bare.member_functions()),
        };
        // The passes agree on where a declaration starts and what it is called.
        let mut unmatched: HashMap<_, Vec<Row>> = HashMap::default();
        for &part in parts.iter().rev() {
            let name = part.function_name.or(part.class_name).unwrap_or_default();
            unmatched.entry(identity(name, part.span)).or_default().push(part);
        }
        let join = |(name, row): (&'m str, Row<'m>)| {
            let same = unmatched.get_mut(&identity(name, row.span)).and_then(Vec::pop);
            same.map_or(row, |Row { part, counts, functions, .. }| Row {
                part,
                counts,
                functions,
                ..row
            })
        };
        let mut rows: Vec<_> = members.into_iter().map(join).collect();
        // Java has exactly CK's rows.
        if !self.is_java() {
            let mut rest: Vec<_> = unmatched.into_values().flatten().collect();
            rest.sort_by_key(|row| row.part);
            rows.extend(rest);
            rows.sort_by_key(|row| row.span.start);
        }
        rows
    }

    fn fact_classes(self) -> Vec<Row<'m>> {
        let classes = (0..).zip(&self.facts.classes);
        let rows = classes.map(|(index, class)| Row {
            part: Some(index),
            span: class.span,
            class_name: Some(&class.name),
            counts: Some(&class.counts),
            functions: Some(class.functions),
            ..self
        });
        rows.collect()
    }

    fn fact_functions(self) -> Vec<Row<'m>> {
        let facts = self.facts;
        let units = (0..).zip(&facts.units).filter(|(_, unit)| unit.kind == UnitKind::Function);
        let rows = units.map(|(index, unit)| Row {
            part: Some(index),
            span: unit.span,
            class_name: unit.class.map(|class| facts.classes[class as usize].name.as_str()),
            function_name: Some(&unit.name),
            counts: Some(&unit.counts),
            ..self
        });
        rows.collect()
    }

    /// Each with its name as written, here and below.
    fn member_classes(self) -> Vec<(&'m str, Row<'m>)> {
        let Some(Linked { outline: members, links }) = self.file else { return Vec::new() };
        let classes = members.classes.iter().zip(&links.classes);
        let classes = classes.filter(|(outline, _)| outline.kind != ClassKind::Annotation);
        let rows = classes.map(|(outline, links)| {
            let row = Row {
                span: outline.span,
                class_name: Some(&outline.title),
                class: Some(Linked { outline, links }),
                ..self
            };
            (members.name(outline.name), row)
        });
        rows.collect()
    }

    fn member_functions(self) -> Vec<(&'m str, Row<'m>)> {
        let Some(Linked { outline: members, links }) = self.file else { return Vec::new() };
        let rows = members.methods.iter().zip(&links.methods).map(|(method, links)| {
            let row = Row {
                span: method.span,
                class_name: method.class.map(|class| &*members.classes[class as usize].title),
                function_name: Some(&links.signature),
                method: Some(Linked { outline: method, links }),
                ..self
            };
            (members.name(method.name), row)
        });
        rows.collect()
    }
}

fn identity(name: &str, span: Span) -> (u32, &[u8]) {
    (span.start, &name.as_bytes()[..name.len().min(MATCHED_NAME_BYTES)])
}
