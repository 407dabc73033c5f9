//! What a field, a method and the result of a call mean.

use super::{At, Meaning, Scope, Type};
use crate::analysis::flow::catalogue::SymbolId;
use crate::code::lang::ir::{DEFAULT_EXPORT, Op, Term};
use crate::support::path::folder_of;

/// A look-up visits at most this many of a class's ancestors.
const MAX_ANCESTORS: usize = 12;

impl<'p> Scope<'p> {
    /// `arguments` is for a call.
    pub(crate) fn member(self, owner: Meaning, name: &str, arguments: Option<usize>) -> Meaning {
        let api = self.module.api();
        let own = match owner.of {
            Type::Class(_) => self.member_of_class(owner, name, arguments),
            Type::Module(file) => self.member_of_module(file, name, arguments),
            Type::Package(file) => self.in_package(folder_of(self.view.path(file)), name),
            Type::Object(at) => self.member_of_object(at, name),
            _ => None,
        };
        let symbol = match owner.symbol {
            SymbolId::NONE => SymbolId::NONE,
            symbol => api.member(symbol, api.key(name)),
        };
        match own {
            Some(own) => Meaning { symbol: symbol.or(|| own.symbol), ..own },
            None => Meaning::library(symbol),
        }
    }

    /// The class and its ancestors, the nearest first. Those of a library have only a symbol.
    pub(crate) fn lineage(self, class: Meaning) -> impl Iterator<Item = Meaning> {
        let (mut found, mut next, mut expanded) = (vec![class], 0, 0);
        std::iter::from_fn(move || {
            while next == found.len() && expanded < found.len().min(MAX_ANCESTORS) {
                if let Some((scope, class)) = self.open_class(found[expanded]) {
                    let parents = scope.module.parents_of(class).take(MAX_ANCESTORS);
                    found.extend(parents.map(|parent| scope.type_named(parent)));
                }
                expanded += 1;
            }
            next += 1;
            found.get(next - 1).copied()
        })
    }

    pub(super) fn open_class(self, class: Meaning) -> Option<(Scope<'p>, Term<'p>)> {
        let Type::Class(at) = class.of else { return None };
        let scope = self.enter(at.file)?;
        let class = scope.module.program.at(at.index);
        Some((scope.in_class(scope.module.key(class)), class))
    }

    /// The declaration of a field of a class or of its ancestors.
    pub(crate) fn field_in(self, class: Meaning, name: &str) -> Option<(Scope<'p>, Term<'p>)> {
        let key = self.module.api().key(name);
        self.lineage(class).filter_map(|it| self.open_class(it)).find_map(|(scope, _)| {
            Some((scope, scope.module.program.at(*scope.module.bindings.get(&(scope.class, key))?)))
        })
    }

    pub(crate) fn parent_of(self, class: Meaning) -> Meaning {
        self.lineage(class).nth(1).unwrap_or_default()
    }

    pub(super) fn is_scalar(self, class: Meaning) -> bool {
        self.lineage(class).take(3).any(|it| it.of == Type::Scalar)
    }

    /// The symbols of a class and of its ancestors.
    pub(crate) fn symbols_of(self, class: Meaning) -> impl Iterator<Item = SymbolId> {
        self.lineage(class).map(|it| it.symbol).filter(|&symbol| symbol != SymbolId::NONE)
    }

    pub(super) fn member_of_class(
        self,
        class: Meaning,
        name: &str,
        arguments: Option<usize>,
    ) -> Option<Meaning> {
        let (api, key) = (self.module.api(), self.module.api().key(name));
        let mut found = self.lineage(class).find_map(|ancestor| {
            let symbol = api.member(ancestor.symbol, key);
            let own = self.open_class(ancestor).and_then(|(scope, _)| {
                scope.declared(name, arguments).or_else(|| scope.method_in_package(key, arguments))
            });
            own.or_else(|| Meaning::library(symbol).known())
        })?;
        // The project may implement a library's interface.
        if matches!(found.of, Type::Function(_))
            && (api.input_names.contains(&key) || api.sink_names.contains(&key))
        {
            let mut inherited = self.symbols_of(class).map(|symbol| api.member(symbol, key));
            found.symbol = inherited.find(|&it| it != SymbolId::NONE).unwrap_or_default();
        }
        Some(found)
    }

    fn method_in_package(self, name: u32, arguments: Option<usize>) -> Option<Meaning> {
        if !self.semantics().declares_methods_apart {
            return None;
        }
        self.in_folder(self.implementers(name), folder_of(self.path())).find_map(|file| {
            let scope = self.view.scope(file)?;
            scope.best_overload(scope.module.functions_named(self.class, name), arguments)
        })
    }

    fn member_of_module(self, file: u32, name: &str, arguments: Option<usize>) -> Option<Meaning> {
        let scope = self.enter(file)?;
        let of_default = || {
            let exported =
                scope.declared(DEFAULT_EXPORT, None).filter(|_| name != DEFAULT_EXPORT)?;
            scope.member(exported, name, arguments).known()
        };
        let passed_on = || {
            let mut paths = scope.module.whole_imports.iter().take(super::MAX_CANDIDATES);
            paths.find_map(|&path| {
                let module = scope.import(scope.module.program.at(path).name());
                let Type::Module(file) = module.of else { return None };
                let source = scope.view.interface(file);
                let is_barrel = scope.module.language.folder_module
                    == Some(super::module_stem(scope.view.path(file)));
                let may_have =
                    is_barrel || source.defines.iter().any(|it| it == scope.module.api().key(name));
                may_have.then(|| scope.member_of_module(file, name, arguments))?
            })
        };
        let declared = scope.declared(name, arguments);
        declared.filter(|it| it.is_known()).or_else(of_default).or_else(passed_on).or(declared)
    }

    fn member_of_object(self, at: At, name: &str) -> Option<Meaning> {
        let scope = self.enter(at.file)?;
        let mut parts = scope.module.program.at(at.index).children().take(super::MAX_CANDIDATES);
        let part = parts.find(|part| part.name() == name)?;
        Some(scope.constant(if part.is(Op::Keyed) { part.keyed_value()? } else { part }))
    }

    /// What a module stands for when it is used whole.
    pub(crate) fn default_export(self, module: Meaning) -> Meaning {
        let Type::Module(file) = module.of else { return module };
        let exported = self.enter(file).and_then(|scope| scope.declared(DEFAULT_EXPORT, None));
        exported.map_or(module, |exported| exported.or(module))
    }

    /// What a call of this gives.
    pub(crate) fn result(self, callee: Meaning) -> Meaning {
        let api = self.module.api();
        let callee = self.default_export(callee);
        match callee.of {
            Type::Function(at) => {
                let Some(scope) = self.view.scope(at.file) else { return Meaning::UNKNOWN };
                let scope =
                    Scope { depth: self.depth, is_remembering: self.is_remembering, ..scope };
                let declared = scope.declared_type(scope.module.program.at(at.index));
                let is_other = declared.of == Type::Library || declared.symbol != SymbolId::NONE;
                if is_other { declared } else { Meaning { symbol: callee.symbol, ..declared } }
            }
            Type::Class(_) | Type::Scalar => Meaning { definition: None, ..callee },
            _ if api.get(callee.symbol).is_scalar => Meaning::of(Type::Scalar),
            _ if callee.symbol != SymbolId::NONE => {
                Meaning { symbol: callee.symbol, ..Meaning::UNKNOWN }
            }
            _ => Meaning::UNKNOWN,
        }
    }
}
