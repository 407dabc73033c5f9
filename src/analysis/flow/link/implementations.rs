//! The functions that a call of a method may run, where its receiver's class does not settle that.

use super::{At, Meaning, Scope, Type};
use crate::analysis::flow::key::Key;
use crate::code::lang::ir::Term;

/// A call that may run more functions than this is taken for an unknown one.
const MAX_IMPLEMENTATIONS: usize = 8;
/// How many generations of heirs are searched.
const GENERATIONS: usize = 3;

impl<'p> Scope<'p> {
    /// The methods of this name in the classes that extend `owner`, in the files that are wanted.
    pub(crate) fn overrides(
        self,
        owner: Meaning,
        name: Term,
        arguments: usize,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Vec<At> {
        let key = self.module.key(name);
        let (implementers, Some((scope, _))) = (self.implementers(key), self.open_class(owner))
        else {
            return Vec::new();
        };
        let (mut classes, mut files) = (vec![scope.class], Vec::new());
        for _ in 0..GENERATIONS {
            let heirs = classes.drain(..).flat_map(|class| self.among(self.heirs(class)));
            let heirs: Vec<_> = heirs.take(super::MAX_CANDIDATES).collect();
            files
                .extend(heirs.iter().filter(|&&it| implementers.binary_search(&(key, it)).is_ok()));
            classes.extend(
                heirs.iter().flat_map(|&it| self.view.interface(it).defines.iter().take(4)),
            );
        }
        files.sort_unstable();
        files.dedup();
        let inherits = |at: &At| {
            let heir = self.view.open(*at).map(|(scope, _)| scope.this());
            heir.is_some_and(|heir| self.lineage(heir).skip(1).any(|it| it.of == owner.of))
        };
        let few = files.len() <= MAX_IMPLEMENTATIONS;
        let wanted = files.into_iter().filter(|&it| few && is_wanted(it));
        let methods = wanted.flat_map(|file| self.methods_in(file, key, name, arguments));
        methods.filter(inherits).take(MAX_IMPLEMENTATIONS).collect()
    }

    /// The classes of other files that extend one with the name of this scope's.
    pub(crate) fn heirs_elsewhere(self) -> impl Iterator<Item = Term<'p>> {
        let files = self.among(self.heirs(self.class)).filter(move |&it| it != self.file);
        files
            .take(MAX_IMPLEMENTATIONS)
            .filter_map(move |it| self.view.scope(it))
            .flat_map(|it| it.module.all_classes())
    }

    /// The project's functions of this name, if at most `limit` files have one.
    pub(crate) fn namesakes(
        self,
        name: Term,
        arguments: usize,
        limit: usize,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Vec<At> {
        let key = self.module.key(name);
        let files: Vec<_> = self.among(self.implementers(key)).take(limit + 1).collect();
        let wanted = files.iter().filter(|&&it| files.len() <= limit && is_wanted(it));
        let mut found: Vec<_> =
            wanted.flat_map(|&it| self.methods_in(it, key, name, arguments)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The best overload in each of a file's classes.
    fn methods_in(self, file: u32, key: Key, name: Term, arguments: usize) -> Vec<At> {
        let Some(scope) = self.view.scope(file) else { return Vec::new() };
        let is_same =
            |it: &Term| it.body().is_some() && it.name().eq_ignore_ascii_case(name.name());
        let best = |class| {
            let overloads = scope.module.functions_named(class, key).filter(is_same);
            match scope.best_overload(overloads, Some(arguments))?.of {
                Type::Function(at) => Some(at),
                _ => None,
            }
        };
        scope.module.owners().filter_map(best).take(MAX_IMPLEMENTATIONS).collect()
    }
}
