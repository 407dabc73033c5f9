//! Opens and closes classes and methods, in either language, and keeps track of their fields.

use super::cohesion::cohesion;
use super::outline::{
    ClassKind, ClassOutline, Counter, Dialect, Field, FieldKind, MethodOutline, Site, TermId,
};
use super::state::Open;
use super::walk::{Leave, Walker};
use crate::code::lang::{Node, Span, clip};

impl<'s> Walker<'s> {
    pub(super) fn add_field(&mut self, name: &'s str, kind: FieldKind, of_type: TermId) {
        let Some(class) = self.open.site.class else { return };
        let field = Field { name: self.name(name), kind, of_type };
        let fields = &mut self.out.classes[class as usize].fields;
        self.declarations.field_ids.insert((class, name), fields.len() as u32);
        fields.push(field);
    }

    /// The field of that name in the open class.
    pub(super) fn own_field(&self, name: &'s str) -> Option<u32> {
        self.declarations.field_ids.get(&(self.open.site.class?, name)).copied()
    }

    pub(super) fn use_field(&mut self, name: &'s str) {
        if let (Some(method), Some(field)) = (self.open.site.method, self.own_field(name)) {
            self.declarations.used_fields[method as usize].push(field);
        }
    }

    pub(super) fn count_fields(&mut self, modifiers: u32) {
        if let Some(row) = self.out.row_of(self.open.site.class) {
            self.out.classes[row as usize].field_declarations.push(modifiers);
        }
    }

    fn span(&self, node: Node) -> Span {
        let last = node.end().saturating_sub(1).max(node.start());
        Span { start: self.syntax.line_at(node.start()), end: self.syntax.line_at(last) }
    }

    /// The name of a class's row, numbered as CK does it.
    fn title(&mut self, prefix: &str, class: &ClassOutline) -> String {
        let name = self.out.name(class.name);
        let outer = self.open.site.class;
        let around = outer.map_or(prefix, |outer| &self.out.classes[outer as usize].title);
        let mut title = match (class.kind, outer) {
            (ClassKind::Anonymous, _) => {
                self.declarations.anonymous_classes += 1;
                format!("{around}$Anonymous{}", self.declarations.anonymous_classes)
            }
            (_, Some(outer)) if class.is_local => {
                let namesakes =
                    self.declarations.local_classes.entry((outer, class.name)).or_default();
                *namesakes += 1;
                format!("{around}${namesakes}{name}")
            }
            (_, Some(_)) => format!("{around}${name}"),
            (_, None) => format!("{prefix}{name}"),
        };
        title.truncate(clip(&title).len());
        title
    }

    /// Opens a class, given all but its place. `prefix` is its package with a separator.
    pub(super) fn open_class(&mut self, node: Node, prefix: &str, class: ClassOutline) -> u32 {
        let (title, outer) = (self.title(prefix, &class), self.open.site.class);
        match class.kind {
            ClassKind::Anonymous => self.count(Counter::AnonymousClasses),
            ClassKind::Annotation => {}
            _ => self.count(Counter::InnerClasses),
        }
        let id = self.out.classes.len() as u32;
        self.out.classes.push(ClassOutline { title, outer, span: self.span(node), ..class });
        self.open_declaration(node, Site { class: Some(id), method: None });
        id
    }

    /// Opens a method, given all but its place.
    pub(super) fn open_method(&mut self, node: Node, body: Option<Node>, method: MethodOutline) {
        let id = self.out.methods.len() as u32;
        let site = Site { class: method.class, method: Some(id) };
        if let Some(class) = method.class {
            self.out.classes[class as usize].methods.push(id);
        }
        self.out.methods.push(MethodOutline {
            span: self.span(node),
            line: self.syntax.line_at(body.or(self.doc).unwrap_or(node).start()),
            has_body: body.is_some(),
            is_documented: self.doc.is_some() && !method.is_initializer(),
            ..method
        });
        self.declarations.used_fields.push(Vec::new());
        self.open_declaration(node, site);
        self.count(Counter::Branches);
    }

    fn open_declaration(&mut self, node: Node, site: Site) {
        let (lines_before, words_before) = (self.printed_lines, self.words.len());
        let until = Some(node.after());
        let open = Open { site, until, lines_before, words_before, ..Open::default() };
        self.declarations.around.push(std::mem::replace(&mut self.open, open));
        self.on_leaving(node, Leave::Declaration);
        self.read_doc();
    }

    pub(super) fn read_doc(&mut self) {
        if let Some(doc) = self.doc.take().filter(|_| self.out.dialect == Dialect::Java) {
            self.words.prose(doc.text());
        }
    }

    pub(super) fn close_declaration(&mut self) {
        let around = self.declarations.around.pop().unwrap_or_default();
        let Open { site, mut tally, lines_before, words_before, .. } =
            std::mem::replace(&mut self.open, around);
        tally[Counter::PrintedLines] = self.printed_lines - lines_before;
        tally[Counter::Words] = self.words.distinct_since(words_before);
        if let Some(method) = site.method {
            self.open.tally.absorb(&tally);
            self.out.methods[method as usize].tally = tally;
            self.declarations.used_fields[method as usize].sort_unstable();
            self.declarations.used_fields[method as usize].dedup();
        } else if let Some(class) = site.class {
            let class = &mut self.out.classes[class as usize];
            match class.kind {
                ClassKind::Annotation => self.open.tally.absorb(&tally),
                _ => self.words.forget_since(words_before),
            }
            class.cohesion = cohesion(class, &self.out.methods, &self.declarations.used_fields);
            class.tally = tally;
        }
    }
}
