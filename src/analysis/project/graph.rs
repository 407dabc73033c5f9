//! Which files refer to which, by imports and by names, with no compiler.

use std::borrow::Borrow;

use foldhash::HashMap;
use rayon::prelude::*;

use super::File;
use crate::analysis::flow::catalogue::{Catalogue, SymbolId};
use crate::code::lang::imports::{
    Dependency, Files, Imported, {self},
};
use crate::code::lang::{FileFacts, Language, NameScope, name_hash, without_extension};
use crate::support::path::{folder_of, shared_start};

/// A name that more files define than this says too little about which one is meant.
const MAX_CANDIDATES: usize = 8;
/// An import is sought among this many files, and a name in as many packages.
const MAX_DEFINERS: usize = 64;

/// Files are named by their place in the list that the graph was built from. Only product files
/// are referred to, and only their references count as fan-in.
pub(crate) struct Graph {
    /// For each file, the others that it refers to, in order.
    pub(crate) uses: Vec<Vec<u32>>,
    /// For each file, the others that refer to it, in order.
    pub(crate) used_by: Vec<Vec<u32>>,
}

impl Graph {
    pub(crate) fn of<T: Borrow<FileFacts> + Sync>(files: &[File<T>]) -> Graph {
        let index = Index::of(files);
        let uses: Vec<_> = (files.par_iter().enumerate())
            .map(|(place, file)| {
                let (path, facts) = (&*file.path, file.facts.borrow());
                let user =
                    facts.language().map(|language| User { index: &index, path, facts, language });
                let mut uses = user.map_or(Vec::new(), |it| it.uses());
                uses.retain(|&used| used as usize != place);
                uses.sort_unstable();
                uses.dedup();
                uses
            })
            .collect();
        let mut used_by = vec![Vec::new(); files.len()];
        for (user, used) in uses.iter().enumerate().filter(|(user, _)| files[*user].is_product) {
            used.iter().for_each(|&used| used_by[used as usize].push(user as u32));
        }
        Graph { uses, used_by }
    }
}

/// The product's files. Tables by path also have the language's family in their key.
#[derive(Default)]
struct Index<'f> {
    files: Vec<(&'f str, &'f FileFacts)>,
    by_path: HashMap<&'f str, u32>,
    by_stem: HashMap<(&'f str, &'static str), u32>,
    by_folder: HashMap<(&'f str, &'static str), u32>,
    /// By the hash of each name that they define.
    definers: HashMap<u32, Vec<u32>>,
    definer_in_folder: HashMap<(&'f str, u32), u32>,
}

impl<'f> Index<'f> {
    fn of<T: Borrow<FileFacts>>(files: &'f [File<T>]) -> Self {
        let all = files.iter().map(|file| (&*file.path, file.facts.borrow())).collect();
        let mut index = Index { files: all, ..Index::default() };
        for (place, file) in (0..).zip(files).filter(|(_, file)| file.is_product) {
            let (path, facts) = (&*file.path, file.facts.borrow());
            let (folder, family) = (folder_of(path), facts.family());
            index.by_path.insert(path, place);
            index.by_stem.entry((without_extension(path), family)).or_insert(place);
            index.by_folder.entry((folder, family)).or_insert(place);
            for &name in &facts.defines {
                index.definers.entry(name).or_default().push(place);
                index.definer_in_folder.entry((folder, name)).or_insert(place);
            }
        }
        index
    }
}

/// One file, and the project as it sees it.
struct User<'i> {
    index: &'i Index<'i>,
    path: &'i str,
    facts: &'i FileFacts,
    language: &'static Language,
}

impl User<'_> {
    fn path_of(&self, file: u32) -> &str {
        self.index.files[file as usize].0
    }

    fn resolve(&self, path: &str) -> Option<Imported> {
        let symbol = Catalogue::bundled().api(self.language).imported(self.language, path);
        (self.language.imports.resolve)(path, symbol != SymbolId::NONE, self)
    }

    fn uses(&self) -> Vec<u32> {
        let (mut uses, mut folders, mut packages) =
            (Vec::new(), vec![folder_of(self.path)], Vec::new());
        for dependency in &self.facts.imports {
            match dependency {
                Dependency::Script(end) => uses.extend(imports::script(end, self)),
                Dependency::Whole(path) => packages.push(&**path),
                Dependency::Named(path) => match self.resolve(path) {
                    Some(Imported::Module(file) | Imported::Declaration(file)) => uses.push(file),
                    Some(Imported::Package(file)) => folders.push(folder_of(self.path_of(file))),
                    None => {}
                },
            }
        }
        let is_foreign = |name: &&u32| self.facts.defines.binary_search(name).is_err();
        let mentions = self.facts.mentions.iter().filter(|_| !self.language.imports_modules());
        uses.extend(
            mentions.filter(is_foreign).filter_map(|&it| self.definer(it, &folders, &packages)),
        );
        uses
    }

    /// The file that a name means, by its hash. The user sees all in these folders and packages.
    fn definer(&self, name: u32, folders: &[&str], packages: &[&str]) -> Option<u32> {
        let definers = self.index.definers.get(&name)?;
        let near = folders.iter().find_map(|&it| self.index.definer_in_folder.get(&(it, name)));
        let imported = |package: &&str| {
            let classes = &self.index.files[definers[0] as usize].1.classes;
            let class = classes.iter().find(|class| name_hash(&class.name) == name)?;
            match self.resolve(&imports::qualified(package, &class.name))? {
                Imported::Declaration(file) => Some(file),
                _ => None,
            }
        };
        let nearest = || {
            let is_seen =
                self.language.name_scope == NameScope::Project && definers.len() <= MAX_CANDIDATES;
            let seen = definers.iter().copied().filter(|_| is_seen);
            seen.max_by_key(|&file| shared_start(self.path, self.path_of(file)))
        };
        near.copied()
            .or_else(|| packages.iter().take(MAX_DEFINERS).find_map(imported))
            .or_else(nearest)
    }
}

impl Files for User<'_> {
    fn own_path(&self) -> &str {
        self.path
    }

    fn folder_module(&self) -> Option<&'static str> {
        self.language.folder_module
    }

    fn stem_of(&self, file: u32) -> &str {
        without_extension(self.path_of(file))
    }

    fn file_at(&self, path: &str) -> Option<u32> {
        self.index.by_path.get(path).copied()
    }

    fn file_with_stem(&self, stem: &str) -> Option<u32> {
        self.index.by_stem.get(&(stem, self.language.family)).copied()
    }

    fn file_in(&self, folder: &str) -> Option<u32> {
        self.index.by_folder.get(&(folder, self.language.family)).copied()
    }

    fn definers_of(&self, name: &str) -> Vec<u32> {
        let all = self.index.definers.get(&name_hash(name)).filter(|it| it.len() <= MAX_DEFINERS);
        let is_kin =
            |&file: &u32| self.index.files[file as usize].1.family() == self.language.family;
        all.into_iter().flatten().copied().filter(is_kin).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::lang;

    /// The first file must use exactly the files at these places.
    #[track_caller]
    fn check(sources: &[(&str, &str)], expected: &[u32]) {
        let file = |&(path, text): &(&str, &str)| File::<FileFacts> {
            path: path.into(),
            facts: crate::analysis::project::load::parse(
                lang::language_of(path).unwrap(),
                text.as_bytes(),
            )
            .unwrap(),
            is_product: true,
            is_asked: true,
        };
        let graph = Graph::of(&sources.iter().map(file).collect::<Vec<_>>());
        assert_eq!(graph.uses[0], expected);
        assert!(expected.iter().all(|&used| graph.used_by[used as usize] == [0]));
    }

    #[test]
    fn java_names_resolve_by_package_and_import() {
        let user = "import b.B; import c.*; class A { B b; C c; D d; List e; }";
        let others = [
            ("s/b/B.java", "class B {}"),
            ("s/c/C.java", "class C {}"),
            ("s/a/D.java", "class D {}"),
        ];
        check(
            &[&[("s/a/A.java", user)], &others[..], &[("s/e/List.java", "class List {}")]].concat(),
            &[1, 2, 3],
        );
    }

    #[test]
    fn php_names_are_global() {
        let user = "<?php require 'inc/c.php'; f(new B); $x->g();";
        let others = [
            ("x/b.php", "<?php class B {}"),
            ("y/f.php", "<?php function f() {}"),
            ("inc/c.php", ""),
        ];
        check(
            &[&[("a.php", user)], &others[..], &[("g.php", "<?php function g() {}")]].concat(),
            &[1, 2, 3],
        );
    }

    #[test]
    fn modules_resolve_by_path() {
        check(
            &[
                ("p/a.py", "from . import b\nimport q"),
                ("p/b.py", ""),
                ("q/__init__.py", ""),
                ("b.py", ""),
            ],
            &[1, 2],
        );
        check(
            &[
                ("s/a.ts", "import b from '../b.js'; require('./c')"),
                ("b.ts", ""),
                ("s/c/index.js", ""),
            ],
            &[1, 2],
        );
        let user = "package a\nimport \"x.org/m/p/b\"\nfunc f() { b.G() }\n";
        check(
            &[
                ("a.go", user),
                ("p/b/g.go", "package b\nfunc G() {}\n"),
                ("p/b/h.go", "package b\n"),
            ],
            &[1],
        );
    }
}
