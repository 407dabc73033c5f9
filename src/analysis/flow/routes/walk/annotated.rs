//! The routes that an annotation, a function's name or a file's directive declares.

use super::declare::Declared;
use super::registered::methods_in;
use super::{Group, Walker};
use crate::analysis::flow::catalogue::entry;
use crate::analysis::flow::link::{At, Scope, Type};
use crate::analysis::flow::routes::address::joined;
use crate::analysis::flow::routes::files::route_of_file;
use crate::analysis::flow::routes::guards::Guards;
use crate::analysis::flow::routes::recognise::{Handler, addresses_in, handler_of, method_in};
use crate::code::lang::ir::Term;

fn prefixes_of<'p>(scope: Scope<'p>, entry: &entry::Route, owner: Term<'p>) -> Vec<String> {
    // The project's own annotation may stand for one.
    let stands_for = |annotation: Term<'p>| {
        let Some(Type::Class(at)) = annotation.callee().map(|it| scope.constant(it).of) else {
            return false;
        };
        scope
            .view
            .term(at)
            .is_some_and(|it| it.annotations().any(|it| entry.prefixes.has(it.name())))
    };
    owner
        .annotations()
        .filter(|it| {
            entry.prefixes.has(it.name()) || it.first_argument().is_some() && stands_for(*it)
        })
        .flat_map(|it| addresses_in(scope, it))
        .collect()
}

fn or_empty(addresses: Vec<String>) -> Vec<String> {
    if addresses.is_empty() { vec![String::new()] } else { addresses }
}

impl<'p> Walker<'p, '_> {
    pub(super) fn add_annotated(&mut self, function: Term<'p>) {
        let (scope, api) = (self.scope, self.scope.module.api());
        let class = scope.module.class_named(scope.class);
        match handler_of(scope, function) {
            Some(Handler { entry, .. })
                if class
                    .is_some_and(|it| it.annotations().any(|it| entry.clients.has(it.name()))) => {}
            Some(handler) => self.add_handler(function, &handler),
            None if function.has_name()
                && scope.module.directed_input(function).is_some()
                && self.functions.len() == 1 =>
            {
                let Some(entry) = api.routes.iter().find(|it| !it.files.is_empty()) else { return };
                let (name, at) = (function.name().to_string(), Some(scope.at(function)));
                let declared = Declared {
                    entry,
                    term: function,
                    method: "POST".into(),
                    route: name.clone(),
                    name,
                    at,
                    guards: Guards::default(),
                    limits: Vec::new(),
                };
                self.add(declared, &Group::default());
            }
            None => {}
        }
    }

    /// A class may be a handler itself, by an annotation that a router gives.
    pub(super) fn add_annotated_class(&mut self, class: Term<'p>) {
        let (scope, api) = (self.scope, self.scope.module.api());
        for annotation in class.annotations() {
            let entry = api.routes.iter().find(|it| it.annotations.has(annotation.name()));
            let (Some(entry), Some(router)) = (entry, annotation.receiver()) else { continue };
            let group = self.group_of(router);
            for own in addresses_in(scope, annotation) {
                let (route, name, at) =
                    (joined(&group.prefix, &own), class.name().into(), Some(scope.at(class)));
                self.add(
                    Declared {
                        entry,
                        term: annotation,
                        method: "ANY".into(),
                        route,
                        name,
                        at,
                        guards: Guards::default(),
                        limits: Vec::new(),
                    },
                    &group,
                );
            }
        }
    }

    /// The method that does the work of one which an interface declares.
    fn implementation(&self, function: Term<'p>) -> Option<At> {
        let scope = self.scope;
        let is_abstract =
            function.body().is_none_or(|it| it.children().count() <= 2) && scope.class != 0;
        let found = is_abstract.then(|| {
            scope.overrides(scope.this(), function, function.parameters().count(), |_| true)
        })?;
        let is_served = |at: &At| {
            scope.view.open(*at).is_some_and(|(scope, own)| handler_of(scope, own).is_none())
        };
        found.into_iter().find(is_served)
    }

    fn add_handler(&mut self, function: Term<'p>, handler: &Handler<'p>) {
        let (scope, entry, api) = (self.scope, handler.entry, self.scope.module.api());
        let mut guards = Guards::default();
        let at = self
            .implementation(function)
            .inspect(|_| guards = self.guards_of(scope.at(function), 0))
            .unwrap_or(scope.at(function));
        let Some((inner, own)) = scope.view.open(at) else { return };
        let class = inner.module.class_named(inner.class);
        let ancestors = class.into_iter().flat_map(|_| inner.lineage(inner.this()));
        let ancestors = ancestors
            .filter_map(|it| if let Type::Class(at) = it.of { scope.view.open(at) } else { None });
        let prefixes = ancestors
            .map(|(scope, class)| prefixes_of(scope, entry, class))
            .find(|it| !it.is_empty());
        let name =
            class.map_or(own.name().into(), |class| format!("{}.{}", class.name(), own.name()));
        let declared = Declared {
            entry,
            term: function,
            method: String::new(),
            route: String::new(),
            name,
            at: Some(at),
            guards,
            limits: Vec::new(),
        };
        let id = scope.module.class_named(scope.class).map(|it| it.index);

        for prefix in or_empty(prefixes.unwrap_or_default()) {
            if handler.annotation.is_none() {
                // Configuration that is not code may give the route.
                let by_class = || if prefix.is_empty() { "*".into() } else { joined(&prefix, "") };
                let route = entry.files.is_empty().then(by_class).or_else(|| {
                    route_of_file(api, scope.module.language, scope.path(), &entry.files)
                });
                let (method, group) = (
                    method_in(function.name()).unwrap_or("ANY").to_string(),
                    Group { id: id.unwrap_or(0), ..Group::default() },
                );
                route.into_iter().for_each(|route| {
                    self.add(Declared { method: method.clone(), route, ..declared.clone() }, &group)
                });
            }
            let is_route = |it: &Term| {
                api.routes.iter().any(|own| own.annotations.iter().any(|name| name == it.name()))
            };
            for annotation in
                function.annotations().filter(|it| handler.annotation.is_some() && is_route(it))
            {
                let mut group =
                    annotation.receiver().map(|router| self.group_of(router)).unwrap_or_default();
                group.id = id.unwrap_or(group.id);
                let method = method_in(annotation.name())
                    .map_or_else(|| methods_in(entry, [annotation].into_iter()), String::from);
                let own = Some(addresses_in(scope, annotation)).filter(|it| !it.is_empty());
                let is_prefix =
                    annotation.first_argument().is_none() && !entry.prefixes.has(annotation.name());
                for own in or_empty(
                    own.or(is_prefix.then(|| prefixes_of(scope, entry, function)))
                        .unwrap_or_default(),
                ) {
                    let route = joined(&joined(&group.prefix, &prefix), &own);
                    self.add(
                        Declared {
                            term: annotation,
                            method: method.clone(),
                            route,
                            ..declared.clone()
                        },
                        &group,
                    );
                }
            }
        }
    }
}
