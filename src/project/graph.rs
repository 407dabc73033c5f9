//! Which files refer to which, by imports and by names, with no compiler.

use std::borrow::Borrow;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::File;
use crate::lang::{FileFacts, Language, NameScope, without_extension};
use crate::source::{endings, folder_of, name_of, shared_start};

/// A name that more files define than this says too little about which one is meant.
const MAX_CANDIDATES: usize = 8;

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
                let mut uses = file
                    .facts
                    .borrow()
                    .language()
                    .map_or(Vec::new(), |language| index.uses(file, language));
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

#[derive(Default)]
struct Index<'f> {
    paths: Vec<&'f str>,
    /// Files by each ending of their path, without the extension.
    modules: HashMap<&'f str, Vec<u32>>,
    /// The same by their whole path.
    whole_modules: HashMap<&'f str, u32>,
    /// Folders by each ending of their path.
    folders: HashMap<&'f str, Vec<&'f str>>,
    whole_folders: HashSet<&'f str>,
    /// Files by the hash of each name that they define.
    definers: HashMap<u32, Vec<u32>>,
    definer_in_folder: HashMap<(&'f str, u32), u32>,
}

impl<'f> Index<'f> {
    fn of<T: Borrow<FileFacts>>(files: &'f [File<T>]) -> Self {
        let paths = files.iter().map(|file| file.path.as_str()).collect();
        let mut index = Index { paths, ..Index::default() };
        for (place, file) in (0..).zip(files).filter(|(_, file)| file.is_product) {
            let (folder, mut module) = (folder_of(&file.path), without_extension(&file.path));
            if file.facts.borrow().language().and_then(|language| language.folder_module)
                == Some(name_of(module))
            {
                module = folder;
            }
            index.whole_modules.entry(module).or_insert(place);
            endings(module).for_each(|ending| index.modules.entry(ending).or_default().push(place));
            if index.whole_folders.insert(folder) {
                endings(folder)
                    .for_each(|ending| index.folders.entry(ending).or_default().push(folder));
            }
            for &name in &file.facts.borrow().defines {
                index.definers.entry(name).or_default().push(place);
                index.definer_in_folder.entry((folder, name)).or_insert(place);
            }
        }
        index
    }

    fn uses<T: Borrow<FileFacts>>(&self, file: &File<T>, language: &Language) -> Vec<u32> {
        let (facts, path) = (file.facts.borrow(), file.path.as_str());
        let mut uses = Vec::new();
        let mut folders = vec![folder_of(path)];
        for import in facts.imports.iter().map(|import| without_extension(import)) {
            match self.imported_file(path, import) {
                Some(imported) => uses.push(imported),
                None if language.name_scope == NameScope::Folder => {
                    folders.extend(self.imported_folder(import))
                }
                None => {}
            }
        }
        if language.name_scope == NameScope::File {
            return uses;
        }
        for name in facts.mentions.iter().filter(|name| facts.defines.binary_search(name).is_err())
        {
            let Some(definers) = self.definers.get(name) else { continue };
            let near =
                folders.iter().find_map(|&folder| self.definer_in_folder.get(&(folder, *name)));
            match near {
                Some(&near) => uses.push(near),
                None if language.name_scope == NameScope::Project => {
                    uses.extend(self.nearest(path, definers));
                }
                None => {}
            }
        }
        uses
    }

    fn imported_file(&self, from: &str, import: &str) -> Option<u32> {
        if !import.starts_with('.') {
            return self.nearest(from, self.modules.get(import)?);
        }
        let mut parts: Vec<_> =
            folder_of(from).split('/').filter(|part| !part.is_empty()).collect();
        for part in import.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." { _ = parts.pop() } else { parts.push(part) }
        }
        self.whole_modules.get(parts.join("/").as_str()).copied()
    }

    /// A Java package is the end of a folder's path; a folder's path is the end of a Go import.
    fn imported_folder(&self, import: &str) -> Vec<&'f str> {
        let packages = self.folders.get(import).filter(|found| found.len() <= MAX_CANDIDATES);
        let whole = |ending| self.whole_folders.get(ending).copied();
        packages.cloned().unwrap_or_else(|| endings(import).find_map(whole).into_iter().collect())
    }

    /// The candidate whose path shares the longest start with the referring file's.
    fn nearest(&self, from: &str, candidates: &[u32]) -> Option<u32> {
        if candidates.len() > MAX_CANDIDATES {
            return None;
        }
        candidates.iter().copied().max_by_key(|&file| shared_start(from, self.paths[file as usize]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang;

    /// The first file must use exactly the files at these places.
    #[track_caller]
    fn check(sources: &[(&str, &str)], expected: &[u32]) {
        let file = |&(path, text): &(&str, &str)| File::<FileFacts> {
            path: path.into(),
            facts: crate::project::load::parse(lang::language_of(path).unwrap(), text.as_bytes())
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
