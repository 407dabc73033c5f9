//! Finds the functions that may call some others, going by names.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::interface::note_uses;
use super::{At, Module, Scope, View, module_stem};
use crate::flow::key::Key;
use crate::lang::ir::Term;
use crate::source::{folder_of, name_of};

/// A name that more classes implement than this is common, as `get` and `execute` are.
pub(super) const COMMON_FROM: usize = 8;

/// The names by which some functions are called.
#[derive(Default)]
pub(crate) struct Callees {
    /// Each with the classes of which a caller's file must mention one. Zero stands for any file.
    names: HashMap<Key, HashSet<Key>>,
    /// The modules that export one of them without a name.
    modules: HashSet<Key>,
    families: HashSet<&'static str>,
}

impl Callees {
    pub(crate) fn add(&mut self, view: View, callee: At) {
        self.add_with(view, callee, |_, _| vec![0]);
    }

    /// The same, but a method with a common name is sought only where its class is mentioned, or a
    /// parent or an heir of it. Else one such method would make a caller of most of a project.
    pub(crate) fn add_nearby(&mut self, view: View, callee: At) {
        self.add_with(view, callee, |scope, name| {
            let class = scope.module.class_at(callee.index);
            let is_common = scope.implementers(name).len() > COMMON_FROM;
            let Some(declared) = scope.module.class_named(class).filter(|_| is_common) else {
                return vec![0];
            };
            let api = scope.module.api();
            let parents = scope.module.parents_of(declared).map(|it| api.key(it.last_name()));
            let heirs = scope.among(scope.heirs(class));
            let heirs = heirs.flat_map(|file| view.source(file).interface.defines.iter());
            parents.chain(heirs).chain([class]).collect()
        });
    }

    fn add_with(&mut self, view: View, callee: At, owners: impl Fn(Scope, Key) -> Vec<Key>) {
        let Some(scope) = view.scope(callee.file) else { return };
        let (module, function) = (scope.module, scope.module.program.at(callee.index));
        let name = match function.name() {
            _ if callee.index == 0 => module.api().key(name_of(scope.path())),
            "<init>" => module.class_at(callee.index),
            _ => module.key(function),
        };
        if name != 0 {
            self.names.entry(name).or_default().extend(owners(scope, name));
        }
        if module.is_default_export(function) {
            let names = [module_stem(scope.path()), name_of(folder_of(scope.path()))];
            self.modules.extend(names.map(|name| module.api().key(name)));
        }
        self.families.insert(module.language.family);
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

impl View<'_> {
    /// The files that may call one of them. They may be the other side's functions.
    pub(crate) fn users_of(self, callees: &Callees) -> Vec<u32> {
        let uses_any = |&file: &u32| {
            let interface = self.source(file).interface;
            let has_owner = |owners: &HashSet<Key>| {
                owners.contains(&0) || interface.mentions.iter().any(|it| owners.contains(&it))
            };
            interface.uses.iter().any(|name| {
                callees.modules.contains(&name) || callees.names.get(&name).is_some_and(has_owner)
            })
        };
        let is_kin = |&file: &u32| callees.families.contains(self.source(file).language.family);
        Vec::from_iter(self.files().filter(is_kin)).into_par_iter().filter(uses_any).collect()
    }

    /// The functions of these files that may call one of them.
    pub(crate) fn callers_in(self, files: &[u32], callees: &Callees) -> Vec<At> {
        self.functions_in(files, |module, function| callees.is_called_by(module, function))
    }
}
