//! The names that a file declares and uses.

use super::module::Module;
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::key::Key;
use crate::code::lang::ir::{Op, Term, last_segment, segments};
use crate::code::lang::{Interface, KeyList};
use crate::support::path::name_of;

fn distinct(mut keys: Vec<Key>) -> KeyList {
    keys.sort_unstable();
    keys.dedup();
    keys.into_iter().filter(|&key| key != 0).collect()
}

/// Without what only a run of its functions shows.
pub(crate) fn interface_of(module: &Module) -> Interface {
    let (mut defines, mut extends, mut uses) = (Vec::new(), Vec::new(), Vec::new());
    let mut implements = Vec::new();
    for function in &module.functions[1..] {
        let term = module.program.at(function.index);
        defines.extend((function.class == 0).then(|| module.key(term)));
        implements.extend(term.body().map(|_| (module.key(term), function.class)));
    }
    implements.sort_unstable();
    implements.dedup();
    let semantics = &module.language.semantics;
    for (&name, &index) in &module.classes {
        let class = module.program.at(index);
        if !semantics.declares_methods_apart || class.children_of(Op::Function).next().is_none() {
            defines.push(name);
        }
        extends.extend(class.children_of(Op::Type).map(|it| module.api().key(it.last_name())));
    }
    for (&(_, name), &index) in
        module.bindings.iter().filter(|(it, _)| semantics.shares_variables && it.0 == 0)
    {
        let is_import =
            module.program.at(index).as_assign().is_some_and(|it| it.import().is_some());
        defines.extend((!is_import).then_some(name));
    }
    let (api, mut imports_framework) = (module.api(), false);
    let helpers: Vec<_> = api.idioms(|it| &it.helpers).map(|it| api.key(it)).collect();
    let has_helpers = module.has_any(|it| helpers.contains(it))
        || module
            .program
            .names()
            .any(|it| it.contains('.') && api.is_idiom(|it| &it.helpers, last_segment(it)));
    for term in module.program.root().subtree() {
        note_uses(module, term, &mut uses);
        if has_helpers {
            defines.extend(super::helpers_in(api, term).into_iter().map(|it| it.0));
        }
        imports_framework = imports_framework
            || term.is(Op::Import)
                && segments(term.name()).any(|it| api.imports.contains(&api.key(it)));
    }
    let is_name = |name: &&str| !name.contains(' ');
    let names = module.program.names().filter(|it| it.contains(|it: char| it.is_ascii_uppercase()));
    let classes =
        names.filter(is_name).map(last_segment).filter(|it| it.starts_with(char::is_uppercase));
    Interface {
        mentions: distinct(classes.map(|name| module.api().key(name)).collect()),
        defines: distinct(defines),
        implements: implements.into_iter().map(|(name, _)| name).collect(),
        extends: distinct(extends),
        uses: distinct(uses),
        imports_framework,
        ..Interface::default()
    }
}

/// Adds the names by which a term may refer to a function of another file.
pub(super) fn note_uses(module: &Module, term: Term, uses: &mut Vec<Key>) {
    match (term.as_call().map(|it| it.callee).or(term.component()), term.as_import()) {
        (Some(callee), _) if callee.is(Op::Import) => {
            uses.push(module.api().key(callee.last_name()))
        }
        (Some(callee), _) => {
            uses.push(module.key(callee));
            let api = module.api();
            if callee.is(Op::Name)
                && api.get(api.member(SymbolId::ROOT, module.key(callee))).effect
                    == Effect::Includes
            {
                uses.extend(super::imports::included_path(term).map(|path| api.key(name_of(path))));
            }
            if module.api().routes_by_call(module.key(callee)).next().is_some() {
                let handlers = term.arguments().skip(1).filter(|it| !it.is(Op::Function));
                let parts = handlers.flat_map(|handler| handler.subtree().take(8));
                uses.extend(parts.map(|it| api.key(api.class_and_method(it.name()).1)));
            }
        }
        // An import may give the function another name.
        (_, Some(import)) if import.member.is_some() => uses.push(module.key(term)),
        (_, Some(import)) if module.language.imports_modules() => {
            uses.push(module.api().key(crate::analysis::flow::link::module_stem(import.path)));
        }
        _ => {}
    }
}
