//! Makes the routes of a declaration: one, or one for each method of a class.

use super::{Group, Walker};
use crate::analysis::flow::catalogue::entry;
use crate::analysis::flow::link::{At, Meaning, Placed, Scope, Type};
use crate::analysis::flow::routes::Route;
use crate::analysis::flow::routes::address::{joined, texts};
use crate::analysis::flow::routes::guard::{Demand, Guard, Holder};
use crate::analysis::flow::routes::guards::Guards;
use crate::analysis::flow::routes::judge::own_checks;
use crate::analysis::flow::routes::recognise::is_method;
use crate::analysis::flow::routes::survey::{self, Takes};
use crate::code::lang::ir::{Op, Term};

#[derive(Clone)]
pub(super) struct Declared<'p> {
    pub(super) entry: &'p entry::Route,
    /// Where it is declared.
    pub(super) term: Term<'p>,
    pub(super) method: String,
    pub(super) route: String,
    pub(super) name: String,
    pub(super) at: Option<At>,
    /// Those that its declaration gives.
    pub(super) guards: Guards,
    /// The calls and options that may leave out some methods of a resource.
    pub(super) limits: Vec<Term<'p>>,
}

impl<'p> Walker<'p, '_> {
    /// The guards of a function or a class, in whichever file, with those that it inherits. Of a
    /// function's annotations, those before the index `first` do not count.
    pub(super) fn guards_of(&self, at: At, first: u32) -> Guards {
        let Some((scope, declared)) = self.scope.view.open(at) else { return Guards::default() };
        let class = match declared.op() {
            Op::Class => Some(Meaning::of(Type::Class(at))),
            _ => (declared.has_name() && scope.class != 0).then(|| scope.this()),
        };
        self.guards_in(scope, declared, class, first)
    }

    fn guards_in(
        &self,
        scope: Scope<'p>,
        declared: Term<'p>,
        class: Option<Meaning>,
        first: u32,
    ) -> Guards {
        let (mut guards, api) = (Guards::default(), scope.module.api());
        if declared.is(Op::Function) {
            self.judge.add_annotations(&mut guards, scope, declared, first);
            declared
                .parameters()
                .for_each(|it| self.judge.add_providers(&mut guards, scope, it.term));
            guards = guards.held_by(Holder::Handler);
        }
        let (mut hidden, mut marks) =
            (Vec::new(), Vec::from_iter(declared.annotations().map(|it| (scope, it))));
        for ancestor in class.into_iter().flat_map(|it| scope.lineage(it)) {
            let Type::Class(at) = ancestor.of else { continue };
            let Some((scope, class)) = scope.view.open(at) else { continue };
            let mut of_class = Guards::default();
            self.judge.add_class(&mut of_class, scope, class, declared.name(), &mut hidden);
            guards.add_all(&of_class.held_by(Holder::Class));
            marks.extend(class.children().filter(|it| !it.is(Op::Function)).map(|it| (scope, it)));
        }
        let is_own = |it: &Placed| {
            it.1.subtree().take(12).any(|it| api.is_filter(|it| &it.overrides, it.name()))
        };
        let is_defaulted = |it: &&Placed| {
            api.filters(|it| &it.defaulted).any(|end| it.1.last_name().ends_with(end))
        };
        if let Some(&(scope, mark)) =
            marks.iter().find(is_defaulted).filter(|_| !marks.iter().any(is_own))
        {
            let alias = |name| Guard {
                is_alias: true,
                demand: Demand::Unknown,
                holder: Holder::Site,
                ..Guard::new(scope, mark, name)
            };
            api.filters(|it| &it.defaults).for_each(|it| guards.add(alias(it)));
        }
        guards
    }

    /// Each method of a class that serves requests: its method, its address, and its function.
    fn actions(&self, declared: &Declared<'p>, class: At) -> Vec<(String, String, At)> {
        let (scope, api, class) =
            (self.scope, self.scope.module.api(), Meaning::of(Type::Class(class)));
        let find = |name: &str| {
            if let Type::Function(at) = scope.member(class, name, None).of {
                Some(at)
            } else {
                None
            }
        };
        let is_resource = api
            .idioms(|it| &it.resources)
            .any(|it| declared.term.last_name().to_lowercase().ends_with(it));
        if !is_resource || declared.entry.actions.is_empty() {
            let called = scope
                .semantics()
                .call_method
                .and_then(find)
                .map(|at| (declared.method.clone(), at));
            let by_name = ["get", "post", "put", "patch", "delete"]
                .into_iter()
                .filter_map(|it| Some((is_method(it)?.into(), find(it)?)));
            return by_name
                .filter(|_| declared.method == "ANY" || declared.entry.method.is_some())
                .chain(called)
                .map(|(method, at)| (method, declared.route.clone(), at))
                .collect();
        }
        let is_wanted = |name: &str| {
            declared.limits.iter().all(|&limit| {
                let own = if limit.is_call() { limit.last_name() } else { limit.name() };
                let given = limit
                    .children()
                    .skip(usize::from(limit.is_call()))
                    .flat_map(|it| texts(scope, it));
                let lists = || given.into_iter().any(|it| it == name);
                if api.is_idiom(|it| &it.only, own) {
                    lists()
                } else {
                    !(api.is_idiom(|it| &it.except, own) && lists())
                }
            })
        };
        // A dot nests one resource in another.
        let singular = |part: &str| {
            format!(
                "{{{}}}",
                part.rsplit('/').next().unwrap_or(part).trim_end_matches('s').replace('-', "_")
            )
        };
        let parts: Vec<_> = declared.route.split('.').collect();
        let Some((last, parents)) = parts.split_last() else { return Vec::new() };
        let base: String = parents
            .iter()
            .map(|it| format!("{it}/{}/", singular(it)))
            .chain([last.to_string()])
            .collect();
        let action = |action: &String| {
            let (name, (method, rest)) = action
                .split_once('=')
                .map(|it| (it.0, it.1.split_once(' ').unwrap_or((it.1, ""))))?;
            Some((
                method.into(),
                joined(&base, &rest.replace("{}", &singular(last))),
                find(name).filter(|_| is_wanted(name))?,
            ))
        };
        declared.entry.actions.iter().filter_map(action).collect()
    }

    pub(super) fn add(&mut self, declared: Declared<'p>, group: &Group) {
        let view = self.scope.view;
        let Some((class, (scope, term))) =
            declared.at.and_then(|at| Some((at, view.open(at)?))).filter(|it| it.1.1.is(Op::Class))
        else {
            // A decorator above the route's own wraps a function that the router never calls.
            let first = if declared.term.is(Op::Annotation) && declared.term.receiver().is_some() {
                declared.term.index
            } else {
                0
            };
            let own = declared.at.map(|at| self.guards_of(at, first)).unwrap_or_default();
            return self.add_one(declared, own, group);
        };
        let actions = self.actions(&declared, class);
        // What it inherits from a library serves requests too.
        let api = scope.module.api();
        let inherits = || {
            term.children_of(Op::Type)
                .any(|parent| api.filters(|it| &it.defaulted).any(|it| parent.name().ends_with(it)))
        };
        if actions.is_empty() || !declared.entry.actions.is_empty() && inherits() {
            let mut own = self.guards_of(class, 0);
            own.openings.extend(
                term.children_of(Op::Function).flat_map(|it| self.judge.openings_of(scope, it)),
            );
            self.add_one(declared.clone(), own, group);
        }
        for (method, route, at) in actions {
            let Some((scope, function)) = view.open(at) else { continue };
            let own = self.guards_in(scope, function, Some(Meaning::of(Type::Class(class))), 0);
            let name = format!("{}.{}", declared.name, function.name());
            self.add_one(
                Declared { method, route, name, at: Some(at), ..declared.clone() },
                own,
                group,
            );
        }
    }

    fn add_one(&mut self, declared: Declared<'p>, own: Guards, group: &Group) {
        let Declared { entry, term, method, route, name, at, guards: given, .. } = declared;
        let view = self.scope.view;
        let mut guards = group.guards.clone().held_by(Holder::Group);
        guards.add_all(&given);
        guards.add_all(&own);
        guards.add_below(&group.below, &route);
        let function = at
            .and_then(|at| view.open(at))
            .filter(|it| it.1.is(Op::Function) && it.1.body().is_some());
        let takes = match entry.input {
            _ if entry.binds_models => Takes::Rows,
            Some(_) => Takes::Input,
            None if !route.starts_with('/') && !entry.files.is_empty() => Takes::Input,
            None => Takes::Request,
        };
        let survey =
            function.map(|(scope, function)| survey::of_handler(scope, function, &route, takes));
        let is_whole = survey.as_ref().is_some_and(|it| !it.is_cut_short);
        let survey = survey.unwrap_or_default();
        own_checks(view, &survey)
            .into_iter()
            .for_each(|it| guards.add(Guard { holder: Holder::Handler, ..it }));
        self.routes.push(Route {
            place: view.place(self.scope.at(term)),
            handler_place: at.map(|at| view.place(at)),
            method,
            route,
            handler: name,
            login: None,
            guards: Vec::new(),
            checks: guards.all,
            openings: guards.openings,
            lifted: guards.lifted,
            selections: survey.selections,
            concerns: Vec::new(),
            group: group.id,
            mounts: 0,
            is_open: false,
            is_whole,
            filters_by_caller: survey.filters_by_caller,
            reads_data: survey.reads_data,
            changes_data: survey.changes_data,
            is_for_superiors: false,
            is_by_file: !entry.files.is_empty(),
            family: self.scope.module.language.family.into(),
            owners: self.owners(group),
        });
    }
}
