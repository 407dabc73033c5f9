//! Every class of the project and the JDK, and which of them a name in some file means.

use std::cell::Cell;
use std::sync::Arc;

use foldhash::HashMap;

use super::class::{Class, MethodId, Origin};
use super::ty::{ClassId, PRIMITIVES, Primitive, Ty, arguments};
use crate::analysis::metrics::members::{ClassKind, Dialect, List, Members, Name, Term, TermId};
use crate::support::path::shared_start;

/// `jdk.rs` describes its lines.
static JDK: &str = include_str!("jdk.txt");
/// The package of all PHP classes, whose keys are full names. No Java package is spelt so.
const PHP: &str = "\\";
/// A bound may name its own variable, as in `T extends Comparable<T>`.
const MAX_BOUNDS: u32 = 2;
/// Type arguments in one type, with those in its bounds, each of which may repeat all the others.
const MAX_ARGUMENTS: u32 = 1000;
/// Supertypes that are searched for a member. It also ends cycles, which broken code can have.
pub(super) const MAX_ANCESTORS: usize = 200;

/// A file that has members.
#[derive(Clone, Copy)]
pub(super) struct Source<'p> {
    pub(super) path: &'p str,
    pub(super) members: &'p Members,
}

/// What is declared under one name, in the order of its files. Modules may repeat a name.
type Namesakes<T> = Vec<(u32, T)>;

#[derive(Default)]
pub(super) struct Table<'p> {
    /// In the order of their paths.
    pub(super) files: Vec<Source<'p>>,
    /// For each file, the id of its first class.
    first_classes: Vec<ClassId>,
    /// For each file, where each name that it imports singly comes from.
    imported: Vec<HashMap<&'p str, Name>>,
    pub(super) classes: Vec<Class<'p>>,
    /// By package and name.
    top_level: HashMap<(&'p str, &'p str), Namesakes<ClassId>>,
    /// By package and binary name.
    jdk: HashMap<(&'p str, &'p str), ClassId>,
    /// By the class around them, and name.
    nested: HashMap<(ClassId, &'p str), ClassId>,
    /// PHP's, by their full name.
    functions: HashMap<&'p str, Namesakes<MethodId>>,
    /// The PHP classes that declare a method of each name.
    pub(super) php_methods: HashMap<&'p str, Vec<ClassId>>,
    /// None without Java.
    pub(super) object: Option<ClassId>,
    pub(super) string: Option<ClassId>,
    /// In the order of [`PRIMITIVES`].
    pub(super) boxes: Vec<ClassId>,
}

impl<'p> Table<'p> {
    pub(super) fn new(files: Vec<Source<'p>>) -> Table<'p> {
        let mut table = Table::default();
        for (file, source) in (0..).zip(&files) {
            table.add_file(file, source.members);
        }
        table.files = files;
        let declared = table.classes.len() as ClassId;
        if table.files.iter().any(|source| source.members.dialect == Dialect::Java) {
            table.add_jdk();
        }
        // A nested class's parent may be a member that its outer class inherits: outer ones first.
        let (outermost, nested): (Vec<_>, Vec<_>) = (0..declared)
            .partition(|&class| table.outline(class).is_some_and(|class| class.outer.is_none()));
        for class in outermost.into_iter().chain(nested) {
            table.header(class);
        }
        table
    }

    fn add_file(&mut self, file: u32, members: &'p Members) {
        let first = self.classes.len() as ClassId;
        self.first_classes.push(first);
        let imports = members.imports.iter();
        self.imported
            .push(imports.filter_map(|it| Some((members.name(it.name?), it.from))).collect());
        let is_php = members.dialect == Dialect::Php;
        for (index, class) in (0..).zip(&members.classes) {
            self.classes.push(Class::new(&class.title, Origin::Project { file, index }));
            let (id, key) = (first + index, members.name(class.key));
            match class.outer.filter(|_| !is_php) {
                _ if class.is_local || class.kind == ClassKind::Anonymous => {}
                Some(outer) => _ = self.nested.insert((first + outer, key), id),
                None => {
                    let package = if is_php { PHP } else { &members.package };
                    self.top_level.entry((package, key)).or_default().push((file, id));
                }
            }
        }
        for (index, method) in (0..).zip(&members.methods).filter(|_| is_php) {
            let key = members.name(method.key);
            match method.class {
                Some(class) => self.php_methods.entry(key).or_default().push(first + class),
                None => {
                    let id = MethodId { file, index };
                    self.functions.entry(key).or_default().push((file, id));
                }
            }
        }
    }

    fn add_jdk(&mut self) {
        for (binary_name, entry) in jdk_classes() {
            let id = self.classes.len() as ClassId;
            self.classes.push(Class::new(binary_name, Origin::Jdk(entry)));
            let (package, name) = binary_name.rsplit_once('.').unwrap_or_default();
            self.jdk.insert((package, name), id);
            if let Some((outer, name)) = name.rsplit_once('$') {
                self.nested.extend(self.jdk_class(package, outer).map(|outer| ((outer, name), id)));
            }
        }
        self.object = self.jdk_class("java.lang", "Object");
        self.string = self.jdk_class("java.lang", "String");
        let boxes = PRIMITIVES.iter().filter_map(|(_, name)| self.jdk_class("java.lang", name));
        self.boxes = boxes.collect();
    }

    pub(super) fn jdk_class(&self, package: &str, name: &str) -> Option<ClassId> {
        self.jdk.get(&(package, name)).copied()
    }

    pub(super) fn members(&self, file: u32) -> &'p Members {
        self.files[file as usize].members
    }

    pub(super) fn class_id(&self, file: u32, index: u32) -> ClassId {
        self.first_classes[file as usize] + index
    }

    /// The one whose path is most like a file's. Paths are sorted, so it lies next to the file.
    fn nearest<T: Copy>(&self, file: u32, declared: &Namesakes<T>) -> Option<T> {
        if let [(_, only)] = declared[..] {
            return Some(only);
        }
        let next = declared.partition_point(|&(other, _)| other < file);
        let neighbours = declared[next.saturating_sub(1)..].iter().take(2);
        let path = |file: u32| self.files[file as usize].path;
        let nearest = neighbours.max_by_key(|&&(other, _)| shared_start(path(file), path(other)));
        nearest.map(|&(_, nearest)| nearest)
    }

    pub(super) fn function(&self, file: u32, name: &str) -> Option<MethodId> {
        self.nearest(file, self.functions.get(name)?)
    }

    fn in_package(&self, file: u32, package: &str, name: &str) -> Option<ClassId> {
        match self.top_level.get(&(package, name)) {
            Some(declared) => self.nearest(file, declared),
            None => self.jdk_class(package, name),
        }
    }

    /// A nested class, which may be inherited. Headers that are still being read are passed over.
    pub(super) fn member_class(&self, class: ClassId, name: &str) -> Option<ClassId> {
        let (mut next, mut waiting) = (class, Vec::new());
        for _ in 0..MAX_ANCESTORS {
            if let Some(&found) = self.nested.get(&(next, name)) {
                return Some(found);
            }
            let supertypes = self.known_header(next).into_iter().flat_map(|h| h.supertypes());
            waiting.extend(supertypes.filter_map(Ty::class).filter(|&c| Some(c) != self.object));
            next = waiting.pop()?;
        }
        None
    }

    /// A name that starts with its package.
    pub(super) fn qualified(&self, file: u32, path: &str) -> Option<ClassId> {
        path.match_indices('.').find_map(|(dot, _)| {
            let mut names = path[dot + 1..].split('.');
            let outermost = self.in_package(file, &path[..dot], names.next()?)?;
            names.try_fold(outermost, |outer, name| self.member_class(outer, name))
        })
    }

    /// The classes around some code, innermost first.
    pub(super) fn scopes(&self, file: u32, scope: Option<u32>) -> impl Iterator<Item = ClassId> {
        let classes = &self.members(file).classes;
        let around = std::iter::successors(scope, |&class| classes[class as usize].outer);
        around.take(MAX_ANCESTORS).map(move |class| self.class_id(file, class))
    }

    /// A Java name without dots, looked up in the language's order.
    pub(super) fn simple(&self, file: u32, scope: Option<u32>, name: &str) -> Option<ClassId> {
        if let Some(found) = self.scopes(file, scope).find_map(|c| self.member_class(c, name)) {
            return Some(found);
        }
        let members = self.members(file);
        let within = |from| {
            let from = members.name(from);
            (self.in_package(file, from, name))
                .or_else(|| self.member_class(self.qualified(file, from)?, name))
        };
        if let Some(&from) = self.imported[file as usize].get(name) {
            return within(from);
        }
        let mut on_demand = members.imports.iter().filter(|import| import.name.is_none());
        (self.in_package(file, &members.package, name))
            .or_else(|| self.jdk_class("java.lang", name))
            .or_else(|| on_demand.find_map(|import| within(import.from)))
    }

    fn class_named(&self, file: u32, scope: Option<u32>, path: &str) -> Option<ClassId> {
        if self.members(file).dialect == Dialect::Php {
            return self.in_package(file, PHP, path);
        }
        let mut names = path.split('.');
        match self.simple(file, scope, names.next()?) {
            Some(outermost) => {
                names.try_fold(outermost, |outer, name| self.member_class(outer, name))
            }
            None => self.qualified(file, path),
        }
    }

    /// The type that a term spells. Unknown if it is an expression.
    pub(super) fn written(&self, file: u32, term: TermId) -> Ty<'p> {
        self.written_within(file, term, 0, &Cell::new(MAX_ARGUMENTS)).bounded_in_size()
    }

    /// `bounds` counts those that the term lies in. Past `room`, types lose their arguments.
    fn written_within(&self, file: u32, term: TermId, bounds: u32, room: &Cell<u32>) -> Ty<'p> {
        let members = self.members(file);
        let part = |term| self.written_within(file, term, bounds, room);
        let parts = |list: List| {
            room.set(room.get().checked_sub(list.len)?);
            arguments(members.list(list).iter().map(|&term| part(term)))
        };
        match members.term(term) {
            Term::Type { scope, path, arguments } => {
                let path = members.name(path);
                if let Some(primitive) = Primitive::named(path) {
                    return Ty::Primitive(primitive);
                }
                match self.class_named(file, scope, path) {
                    Some(class) => Ty::Class(class, parts(arguments)),
                    None => Ty::Missing(path, parts(arguments)),
                }
            }
            Term::Class(class) => {
                let variables = members.classes[class as usize].type_variables;
                Ty::Class(self.class_id(file, class), parts(variables))
            }
            Term::TypeVariable { name, bound } => {
                let known = (bounds < MAX_BOUNDS)
                    .then(|| self.written_within(file, bound, bounds + 1, room));
                Ty::Variable(members.name(name), Arc::new(known.unwrap_or_default()))
            }
            Term::Array(element) => part(element).array(),
            Term::Wildcard(variance, bound) => Ty::Wildcard(variance, Arc::new(part(bound))),
            _ => Ty::Unknown,
        }
    }
}

/// Each class's binary name, and the table from its line on. Outer classes come first.
fn jdk_classes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let starts = memchr::memchr_iter(b'\n', JDK.as_bytes()).map(|end| end + 1);
    let entries = std::iter::once(0).chain(starts).map(|start| &JDK[start..]);
    (entries.filter(|entry| entry.starts_with(['C', 'I'])))
        .map(|entry| (entry[2..].split([' ', '<', '\r', '\n']).next().unwrap_or(""), entry))
}
