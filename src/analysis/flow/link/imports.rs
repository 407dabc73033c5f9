//! What the path of an import refers to.

use super::{Meaning, Scope, Type};
use crate::analysis::flow::catalogue::SymbolId;
use crate::code::lang::imports::{
    Files, Imported, qualified, {self},
};
use crate::code::lang::ir::{Op, Term, last_segment};
use crate::code::lang::without_extension;
use crate::support::path::{folder_of, name_of};

/// The name by which a module's file is imported.
pub(super) fn module_stem(path: &str) -> &str {
    name_of(without_extension(path)).rsplit('.').next().unwrap_or("")
}

pub(super) fn included_path(call: Term<'_>) -> Option<&str> {
    let path = call.first_argument()?;
    path.text().or_else(|| path.children().last().filter(|_| path.is(Op::Join))?.text())
}

impl<'p> Scope<'p> {
    pub(super) fn import(self, path: &str) -> Meaning {
        let (language, name) = (self.module.language, last_segment(path));
        let symbol = self.module.api().imported(language, path);
        let declared = match (language.imports.resolve)(path, symbol != SymbolId::NONE, &self) {
            Some(Imported::Module(file)) => return Meaning::of(Type::Module(file)),
            Some(Imported::Package(file)) => return Meaning::of(Type::Package(file)),
            Some(Imported::Declaration(file)) => {
                self.enter(file).and_then(|it| it.declared(name, None))
            }
            None if (language.imports.library_name)(path).is_none() => return Meaning::UNKNOWN,
            None => None,
        };
        let member =
            || self.member(self.import((language.imports.owner)(path)?), name, None).known();
        let found = declared.or_else(member).unwrap_or(Meaning::of(Type::Library));
        Meaning { symbol: symbol.or(|| found.symbol), ..found }
    }

    fn module_file(self, path: &str) -> Option<u32> {
        let language = self.module.language;
        match language.imports_modules().then(|| (language.imports.resolve)(path, false, &self))? {
            Some(Imported::Module(file)) => Some(file),
            _ => None,
        }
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
        imports::script(included_path(call)?, &self)
    }

    /// `member` of the module at `path`, or else the module below it.
    pub(super) fn import_member(self, path: &str, member: &str) -> Meaning {
        if !self.module.language.imports_modules() {
            return self.import(&qualified(path, member));
        }
        let owner = self.import(path);
        let found = self.member(owner, member, None);
        let below = || self.module_file(&qualified(path, member));
        match (found.known(), owner.of) {
            (Some(found), _) => found,
            (None, _) if owner.symbol != SymbolId::NONE => Meaning::of(Type::Library),
            (None, Type::Library) => Meaning::of(below().map_or(Type::Library, Type::Module)),
            (None, _) => Meaning::of(below().map_or(Type::Unknown, Type::Module)),
        }
    }

    /// The first few files of this language whose path has this start.
    fn files_from(self, start: &str) -> impl Iterator<Item = u32> {
        let found = self.view.files_from(start).take(super::MAX_CANDIDATES);
        found.filter(move |&file| self.view.family(file) == self.module.language.family)
    }
}

impl Files for Scope<'_> {
    fn own_path(&self) -> &str {
        self.path()
    }

    fn folder_module(&self) -> Option<&'static str> {
        self.module.language.folder_module
    }

    fn stem_of(&self, file: u32) -> &str {
        without_extension(self.view.path(file))
    }

    fn file_at(&self, path: &str) -> Option<u32> {
        self.view.file(path)
    }

    fn file_with_stem(&self, stem: &str) -> Option<u32> {
        let is_it = |&file: &u32| self.stem_of(file).len() == stem.len();
        self.files_from(&format!("{stem}.")).find(is_it)
    }

    fn file_in(&self, folder: &str) -> Option<u32> {
        self.files_from(&format!("{folder}/"))
            .find(|&file| folder_of(self.view.path(file)) == folder)
    }

    fn definers_of(&self, name: &str) -> Vec<u32> {
        self.among(self.definers(self.module.api().key(name))).collect()
    }
}
