//! Finds the functions that may call some others, going by names.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::interface::note_uses;
use super::{At, Module, View, module_stem};
use crate::analysis::flow::key::Key;
use crate::code::lang::ir::{CONSTRUCTOR, Term, digest};
use crate::support::path::{folder_of, name_of};

/// A name that more classes implement than this is common, as `get` and `execute` are.
pub(super) const COMMON_FROM: usize = 8;

/// The names by which one function is called.
#[derive(Deserialize, Serialize)]
pub(crate) struct Callee {
    name: Key,
    /// The classes of which a caller's file must mention one. Zero stands for any file.
    owners: Vec<Key>,
    /// Those of its module, if that exports it without a name.
    modules: Vec<Key>,
}

impl Callee {
    /// A method with a common name is sought only where its class is mentioned, or a parent or an
    /// heir of it. Else one such method would make a caller of most of a project.
    pub(crate) fn nearby(view: View, callee: At) -> Option<Callee> {
        let scope = view.scope(callee.file)?;
        let (module, function) = (scope.module, scope.module.program.at(callee.index));
        let (api, class) = (module.api(), module.class_at(callee.index));
        let name = match function.name() {
            _ if callee.index == 0 => api.key(name_of(scope.path())),
            CONSTRUCTOR => class,
            _ => module.key(function),
        };
        let is_common = scope.implementers(name).len() > COMMON_FROM;
        let owners = module.class_named(class).filter(|_| is_common).map_or(vec![0], |declared| {
            let parents = module.parents_of(declared).map(|it| api.key(it.last_name()));
            let heirs = scope.among(scope.heirs(class));
            let heirs = heirs.flat_map(|file| view.interface(file).defines.iter());
            parents.chain(heirs).chain([class]).collect()
        });
        let modules = [module_stem(scope.path()), name_of(folder_of(scope.path()))];
        let modules = modules.into_iter().filter(|_| module.is_default_export(function));
        Some(Callee { name, owners, modules: modules.map(|name| api.key(name)).collect() })
    }
}

/// The same, of several functions.
#[derive(Default)]
pub(crate) struct Callees {
    /// Each with its owners.
    names: HashMap<Key, HashSet<Key>>,
    modules: HashSet<Key>,
    families: HashSet<&'static str>,
}

impl Callees {
    /// `file` has the function.
    pub(crate) fn add(&mut self, view: View, file: u32, callee: Callee) {
        if callee.name != 0 {
            self.names.entry(callee.name).or_default().extend(callee.owners);
        }
        self.modules.extend(callee.modules);
        self.families.insert(view.family(file));
    }

    /// A digest of all that decides which of a file's functions call one of them.
    pub(crate) fn used_by(&self, view: View, file: u32) -> u64 {
        let uses = view.interface(file).uses.iter();
        let uses = uses.map(|it| (it, self.names.contains_key(&it), self.modules.contains(&it)));
        uses.filter(|it| it.1 || it.2).fold(0, |all, it| digest((all, it)))
    }

    fn is_called_by(&self, module: &Module, function: Term) -> bool {
        let (mut uses, mut imports) = (Vec::new(), Vec::new());
        function.own_subtree().for_each(|term| note_uses(module, term, &mut uses));
        // An import may give it another name, under which any function may call it.
        for &alias in &module.aliases {
            note_uses(module, module.program.at(alias), &mut imports);
        }
        uses.iter().chain(&imports).any(|it| self.names.contains_key(it))
            || imports.iter().any(|it| self.modules.contains(it))
    }
}

impl<'p> View<'p> {
    /// The files that may call one of them.
    pub(crate) fn users_of(self, callees: &Callees) -> Vec<u32> {
        let uses_any = |&file: &u32| {
            let interface = self.interface(file);
            let has_owner = |owners: &HashSet<Key>| {
                owners.contains(&0) || interface.mentions.iter().any(|it| owners.contains(&it))
            };
            interface.uses.iter().any(|name| {
                callees.modules.contains(&name) || callees.names.get(&name).is_some_and(has_owner)
            })
        };
        let is_kin = |&file: &u32| callees.families.contains(self.family(file));
        Vec::from_iter(self.files().filter(is_kin)).into_par_iter().filter(uses_any).collect()
    }

    /// The functions of a file that may call one of them.
    pub(crate) fn callers_in(self, file: u32, callees: &Callees) -> Vec<At> {
        self.functions_in(file, |module, function| callees.is_called_by(module, function))
    }

    /// The path and the name of each function that may call the one of this name in a file.
    pub(crate) fn callers_of(self, path: &str, name: &str) -> Vec<(&'p str, &'p str)> {
        let (mut callees, mut callers) = (Callees::default(), Vec::new());
        let Some(file) = self.file(path) else { return callers };
        for function in self.functions_in(file, |_, function| function.name() == name) {
            Callee::nearby(self, function).into_iter().for_each(|it| callees.add(self, file, it));
        }
        for file in self.users_of(&callees) {
            let functions =
                self.callers_in(file, &callees).into_iter().filter_map(|at| self.term(at));
            callers.extend(functions.map(|function| (self.path(file), function.name())));
        }
        callers
    }
}
