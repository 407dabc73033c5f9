//! The routes that an annotation, a function's name or a file's directive declares.

use super::declare::Declared;
use super::registered::methods_in;
use super::{Group, Walker};
use crate::analysis::flow::catalogue::entry;
use crate::analysis::flow::link::{At, Placed, Scope, Type};
use crate::analysis::flow::routes::address::joined;
use crate::analysis::flow::routes::files::route_of_file;
use crate::analysis::flow::routes::guards::Guards;
use crate::analysis::flow::routes::recognise::{Handler, addresses_in, handler_of, method_in};
use crate::code::lang::ir::{Op, Term};

/// The entry of the annotation for routes that stands on the declaration of the project's own.
fn composed_entry<'p>(scope: Scope<'p>, annotation: Term<'p>) -> Option<&'p entry::Route> {
    let Type::Class(at) = scope.constant(annotation.callee()?).of else { return None };
    let declaration = scope.view.term(at)?;
    scope.module.api().routes.iter().find(|entry| {
        declaration
            .annotations()
            .any(|it| entry.annotations.has(it.name()) && entry.prefixes.has(it.name()))
    })
}

fn prefixes_of<'p>(scope: Scope<'p>, entry: &entry::Route, owner: Term<'p>) -> Vec<String> {
    owner
        .annotations()
        .filter(|it| {
            entry.prefixes.has(it.name())
                || it.first_argument().is_some() && composed_entry(scope, *it).is_some()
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
        let composed = || {
            let (annotation, entry) =
                function.annotations().find_map(|it| Some((it, composed_entry(scope, it)?)))?;
            Some(Handler { entry, route: "", annotation: Some(annotation) })
        };
        match handler_of(scope, function).or_else(composed) {
            Some(Handler { entry, .. })
                if class
                    .is_some_and(|it| it.annotations().any(|it| entry.clients.has(it.name()))) => {}
            Some(handler) => match self.implementation(function) {
                Some(at) => self.add_handler((scope, function), &handler, at, None),
                // Each class that inherits it serves it, below its own prefix.
                None if class.is_some_and(|it| {
                    handler.annotation.is_some()
                        && it.annotations().next().is_none()
                        && scope
                            .heirs_elsewhere()
                            .flat_map(Term::annotations)
                            .any(|it| handler.entry.prefixes.has(it.name()))
                }) => {}
                None => self.add_handler((scope, function), &handler, scope.at(function), None),
            },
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
        self.add_inherited(class);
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

    /// The handlers that a class with a prefix has from an ancestor without annotations.
    fn add_inherited(&mut self, class: Term<'p>) {
        let scope = self.scope;
        let Some(prefix) =
            class.annotations().find(|it| self.is_listed(|it| &it.prefixes, it.name()))
        else {
            return;
        };
        let ancestors = scope
            .lineage(scope.this())
            .skip(1)
            .filter_map(|it| if let Type::Class(at) = it.of { scope.view.open(at) } else { None });
        for (inner, ancestor) in
            ancestors.filter(|it| it.0.file != scope.file && it.1.annotations().next().is_none())
        {
            let inner = inner.in_class(inner.module.key(ancestor));
            for function in ancestor.children_of(Op::Function).filter(|it| it.body().is_some()) {
                let Type::Function(at) = scope
                    .member(scope.this(), function.name(), Some(function.parameters().count()))
                    .of
                else {
                    continue;
                };
                let handler = handler_of(inner, function)
                    .filter(|it| it.annotation.is_some() && at == inner.at(function));
                handler
                    .into_iter()
                    .for_each(|it| self.add_handler((inner, function), &it, at, Some(prefix)));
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

    /// `at` does the work. `heir` is the annotation of the class at hand, if that inherits the function.
    fn add_handler(
        &mut self,
        (scope, function): Placed<'p>,
        handler: &Handler<'p>,
        at: At,
        heir: Option<Term<'p>>,
    ) {
        let (entry, api) = (handler.entry, scope.module.api());
        let Some((inner, own)) = scope.view.open(at) else { return };
        let inner = if heir.is_some() { self.scope } else { inner };
        let class = inner.module.class_named(inner.class);
        let mut guards = if at == scope.at(function) {
            Guards::default()
        } else {
            self.guards_of(scope.at(function), 0)
        };
        class
            .filter(|_| heir.is_some())
            .into_iter()
            .for_each(|it| guards.add_all(&self.guards_of(inner.at(it), 0)));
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
        let id = self.scope.module.class_named(self.scope.class).map(|it| it.index);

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
                    || handler.annotation.is_some_and(|own| own.index == it.index)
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
                            term: heir.unwrap_or(annotation),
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
