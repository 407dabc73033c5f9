//! What the path of an import refers to.

use super::{Meaning, Scope, Type};
use crate::flow::catalogue::SymbolId;
use crate::lang::NameScope;
use crate::lang::ir::{Op, Term, last_segment, segments};
use crate::source::{endings, folder_of, name_of, upwards};

/// The name by which a module's file is imported.
pub(super) fn module_stem(path: &str) -> &str {
    name_of(crate::lang::without_extension(path)).rsplit('.').next().unwrap_or("")
}

pub(super) fn included_path(call: Term<'_>) -> Option<&str> {
    let path = call.first_argument()?;
    path.text().or_else(|| path.children().last().filter(|_| path.is(Op::Join))?.text())
}

fn joined(folder: &str, relative: &str) -> String {
    let mut parts: Vec<_> = folder.split('/').filter(|part| !part.is_empty()).collect();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/")
}

impl<'p> Scope<'p> {
    pub(super) fn import(self, path: &str) -> Meaning {
        let language = self.module.language;
        match language.name_scope {
            NameScope::File => self.import_module(path),
            _ if language.semantics.has_packages => self.import_package(path),
            _ => self.import_class(path),
        }
    }

    /// Whether a member of an import may be a module of its own.
    pub(crate) fn imports_modules(self) -> bool {
        self.module.language.name_scope == NameScope::File
    }

    /// The project's file that an expression comes from, by an import or by its dotted path.
    pub(crate) fn imported_file(self, term: Term<'p>) -> Option<u32> {
        let root = term.root();
        let imported = self.initialiser(root).unwrap_or(root);
        match (self.constant(imported).of, imported.object().or(imported.callee())) {
            (Type::Module(file), _) => Some(file),
            _ if imported.is(Op::Text) => self.module_file(imported.name()),
            (_, Some(path)) if path.is(Op::Import) => self.module_file(path.name()),
            _ => None,
        }
    }

    /// The script that a call includes, if the end of its path is constant.
    pub(crate) fn included_file(self, call: Term) -> Option<u32> {
        let path = included_path(call)?.trim_start_matches('/');
        upwards(folder_of(self.path())).find_map(|folder| self.view.file(&joined(folder, path)))
    }

    /// `member` of the module at `path`, or else the module below it.
    pub(super) fn import_member(self, path: &str, member: &str) -> Meaning {
        let language = self.module.language;
        if language.name_scope != NameScope::File {
            return self.import(&format!("{path}.{member}"));
        }
        let owner = self.import_module(path);
        let found = self.member(owner, member, None);
        let separator = if path.ends_with('.') { "" } else { "." };
        let below = || self.module_file(&format!("{path}{separator}{member}"));
        match (found.known(), owner.of) {
            (Some(found), _) => found,
            (None, _) if owner.symbol != SymbolId::NONE => Meaning::of(Type::Library),
            (None, Type::Library) => Meaning::of(below().map_or(Type::Library, Type::Module)),
            (None, _) => Meaning::of(below().map_or(Type::Unknown, Type::Module)),
        }
    }

    fn import_module(self, path: &str) -> Meaning {
        let is_own = path.starts_with(['.', '~', '$', '#']) || path.starts_with("@/");
        let library = segments(path.strip_prefix("node:").unwrap_or(path));
        let symbol = if is_own { SymbolId::NONE } else { self.module.api().at_path(library) };
        match (symbol == SymbolId::NONE).then(|| self.module_file(path)).flatten() {
            Some(file) => Meaning::of(Type::Module(file)),
            None if is_own => Meaning::UNKNOWN,
            None => Meaning { symbol, ..Meaning::of(Type::Library) },
        }
    }

    fn module_file(self, path: &str) -> Option<u32> {
        let path = (self.module.language.semantics.module_path)(path)?;
        let folder = folder_of(self.path());
        if path.starts_with('.') {
            return self.file_at(&joined(folder, &path));
        }
        // The root from which such a path counts is one of the folders above, or its `src`.
        let below = |root| [path.to_string(), format!("src/{path}")].map(|it| joined(root, &it));
        upwards(folder).flat_map(below).find_map(|path| self.file_at(&path))
    }

    /// The file at a path that may lack its extension, or the one that stands for that folder.
    fn file_at(self, path: &str) -> Option<u32> {
        let stem = crate::lang::without_extension(path);
        let with_any_extension = |stem: &str| {
            let start = format!("{stem}.");
            self.files_from(&start).find(|&file| {
                crate::lang::without_extension(self.view.path(file)).len() == stem.len()
            })
        };
        let of_folder = || Some(joined(stem, self.module.language.folder_module?));
        with_any_extension(stem).or_else(|| with_any_extension(&of_folder()?))
    }

    /// The first few files of this language whose path has this start.
    fn files_from(self, start: &str) -> impl Iterator<Item = u32> {
        let found = self.view.files_from(start).take(super::MAX_CANDIDATES);
        found.filter(move |&file| self.view.family(file) == self.module.language.family)
    }

    /// The end of the path is a folder, counted from some folder above this file.
    fn import_package(self, path: &str) -> Meaning {
        let symbol = self.module.api().at_end_of(path);
        let is_standard = !path.split('/').next().is_some_and(|host| host.contains('.'));
        let ends = endings(path).skip(1);
        let mut folders =
            ends.flat_map(|end| upwards(folder_of(self.path())).map(|it| joined(it, end)));
        let file_in = |folder: String| {
            let start = format!("{folder}/");
            self.files_from(&start).find(|&file| folder_of(self.view.path(file)) == folder)
        };
        let is_library = symbol != SymbolId::NONE && (is_standard || path.matches('/').count() < 3);
        match (!is_library).then(|| folders.find_map(file_in)).flatten() {
            Some(file) => Meaning::of(Type::Package(file)),
            None => Meaning { symbol, ..Meaning::of(Type::Library) },
        }
    }

    /// A qualified class, or a member of one.
    fn import_class(self, path: &str) -> Meaning {
        let symbol = self.module.api().at_end_of(path);
        let name = last_segment(path);
        let agreement = |file: u32| {
            let file = crate::lang::without_extension(self.view.path(file));
            let parts = segments(file).rev().zip(segments(path).rev());
            parts.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
        };
        // A PHP namespace need not be the folder's path, but a library's class has another name.
        let is_global = self.module.language.name_scope == NameScope::Project;
        let least =
            segments(path).count().min(if is_global && symbol == SymbolId::NONE { 1 } else { 2 });
        let definers = self.among(self.definers(self.module.api().key(name)));
        let file =
            definers.filter(|&file| agreement(file) >= least).max_by_key(|&file| agreement(file));
        let own = file.and_then(|file| self.enter(file)).and_then(|it| it.declared(name, None));
        let of_class = || {
            let owner = path[..path.len() - name.len()].strip_suffix('.')?;
            let is_class = last_segment(owner).starts_with(char::is_uppercase);
            is_class.then(|| self.member(self.import_class(owner), name, None))?.known()
        };
        let found = own.or_else(of_class).unwrap_or(Meaning::of(Type::Library));
        Meaning { symbol: symbol.or(|| found.symbol), ..found }
    }
}
