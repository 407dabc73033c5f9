//! Notes where a router, a function or a file of routes is served.

use super::{Group, Walker};
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::link::{At, Placed, Scope, Type};
use crate::analysis::flow::routes::address::joined;
use crate::analysis::flow::routes::guard::{Demand, Guard};
use crate::analysis::flow::routes::guards::Guards;
use crate::analysis::flow::routes::mounts::{Mount, Mounted, Node};
use crate::analysis::flow::routes::recognise::{addresses_in, handler_of, shapes_routes};
use crate::code::lang::ir::{Op, Term};
use crate::code::lang::without_extension;
use crate::support::path::{folder_of, name_of, upwards};

/// A function is searched this far for a route, and a router followed through this many names.
const SEARCHED_TERMS: usize = 3000;
const MAX_NAMES: usize = 6;

impl<'p> Walker<'p, '_> {
    pub(super) fn mount(&mut self, of: Node, group: &Group) {
        let (by, Group { prefix, guards, below, .. }) = (self.owners(group), group.clone());
        if group.router != Some(of) && !self.functions.contains(&of) {
            self.mounts.push(Mount { of: Mounted::Node(of), by, prefix, guards, below });
        }
    }

    fn add_unmoved(&mut self, of: Mounted, guards: Guards) {
        let mount = Mount { of, by: Vec::new(), prefix: String::new(), guards, below: Vec::new() };
        self.mounts.extend((!mount.guards.all.is_empty()).then_some(mount));
    }

    /// The application is taken to be the folder of the file that sets it up.
    pub(super) fn add_global(&mut self, term: Term<'p>) {
        let mut guards = Guards::default();
        let is_marker = |it: &Term| {
            it.subtree().take(2).any(|it| self.is_listed(|it| &it.everywhere, it.name()))
        };
        term.children()
            .filter(|it| !is_marker(it))
            .for_each(|it| self.judge.add_middleware(&mut guards, self.scope, it));
        let folder = folder_of(self.scope.path());
        let is_root = |it: &&str| self.scope.module.api().is_filter(|it| &it.roots, name_of(it));
        self.add_unmoved(
            Mounted::Folder(upwards(folder).find(is_root).unwrap_or(folder).into()),
            guards,
        );
    }

    /// Middleware that an annotation adds holds wherever it stands.
    pub(super) fn add_hooks(&mut self, function: Term<'p>) {
        for annotation in function.annotations() {
            let Some(router) = annotation
                .receiver()
                .filter(|_| self.is_listed(|it| &it.middleware, annotation.name()))
            else {
                continue;
            };
            let mut guards = Guards::default();
            self.judge.add_annotations(&mut guards, self.scope, function, annotation.after());
            self.judge.add_declared(&mut guards, self.scope, function);
            let of = self.group_of(router).router.unwrap_or(self.functions[0]);
            self.add_unmoved(Mounted::InPlace(of), guards);
        }
    }

    fn file_named(&self, name: &str) -> Option<Node> {
        let own = self.scope.path();
        let name = Some(name.trim_start_matches(['.', '/']))
            .filter(|it| it.ends_with(&own[without_extension(own).len()..]))?;
        let mut paths = upwards(folder_of(own)).map(|it| joined(it, name));
        let file = paths.find_map(|path| self.scope.view.file(&path[1..]))?;
        Some(self.node(At { file, index: 0 }))
    }

    /// A group may load its routes from a file, which it names from one of the folders above.
    pub(super) fn mount_file(&mut self, name: &str, group: &Group) {
        self.file_named(name).into_iter().for_each(|file| self.mount(file, group));
    }

    /// An option may name a file of routes, which then have the middleware of that name.
    pub(super) fn mount_named_files(&mut self, call: Term<'p>) {
        let api = self.scope.module.api();
        for option in call.arguments().filter(|it| it.is(Op::Keyed)) {
            let mut known = api.idioms(|it| &it.route_files).filter_map(|it| it.split_once('='));
            let Some((name, prefix)) = known.find(|it| it.0 == option.name()) else { continue };
            let alias = Guard {
                is_alias: true,
                demand: Demand::Unknown,
                ..Guard::new(self.scope, option, name)
            };
            let guards = Guards { all: vec![alias], ..Guards::default() };
            let group = Group { prefix: prefix.into(), guards, ..Group::default() };
            option.subtree().filter_map(Term::text).for_each(|it| self.mount_file(it, &group));
        }
    }

    /// A function that is handed a router declares its routes on that.
    pub(super) fn mount_function(&mut self, call: Term<'p>, around: &Group<'p>) {
        let is_router = |it: &Term<'p>| match it.op() {
            Op::Name | Op::Field => self.routers.contains_key(it.name()),
            _ => self.makes_group(self.scope, *it),
        };
        let routers: Vec<_> = call.arguments().enumerate().filter(|it| is_router(&it.1)).collect();
        let Some(callee) = call.callee().filter(|_| !routers.is_empty() || around.is_closure)
        else {
            return;
        };
        let Some((scope, function)) = self.function_named(self.scope, callee) else { return };
        for &(place, router) in &routers {
            let parameter = function.parameters().nth(place).and_then(|it| it.target);
            let group = self.within(around, self.group_of(router));
            parameter.into_iter().for_each(|it| self.mount(self.node(scope.at(it)), &group));
        }
        if routers.is_empty() {
            self.code_with_routes(self.scope, callee)
                .into_iter()
                .for_each(|of| self.mount(of, around));
        }
    }

    /// Middleware may wrap a whole router, in a call whose result is used.
    pub(super) fn wrap_router(&mut self, call: Term<'p>) {
        let last = |it: &Term<'p>| it.arguments().last().filter(|_| it.is(Op::Call));
        let wrapped =
            std::iter::successors(Some(call), last).take(MAX_NAMES).find(|it| it.is(Op::Name));
        let router = wrapped
            .and_then(|it| self.routers.get(it.name()))
            .filter(|it| !it.is_given && call.index != self.statement);
        if let (Some(router), Some(callee)) = (router.and_then(|it| it.router), call.callee()) {
            let mut guards = Guards::default();
            self.judge.add_middleware(&mut guards, self.scope, callee);
            self.add_unmoved(Mounted::InPlace(router), guards);
        }
    }

    /// A group may be given the function that fills it.
    pub(super) fn mount_arguments(&mut self, call: Term<'p>, group: &Group<'p>) {
        let named = call.arguments().filter(|it| matches!(it.op(), Op::Name | Op::Field));
        let given: Vec<_> = named.filter_map(|it| self.mounted(self.scope, it)).collect();
        given.into_iter().for_each(|of| self.mount(of, group));
    }

    /// The function that an expression is, if its file may declare routes.
    fn function_named(&self, scope: Scope<'p>, term: Term<'p>) -> Option<Placed<'p>> {
        let at = match scope.default_export(scope.meaning_of(term)).of {
            Type::Function(at) => at,
            Type::Unknown
                if term.is(Op::Field) && scope.module.sense(term).has(Word::Registrar) =>
            {
                scope.namesakes(term, 1, 1, |it| scope.view.may_have_routes(it)).pop()?
            }
            _ => return None,
        };
        scope.view.may_have_routes(at.file).then(|| scope.view.open(at))?
    }

    /// The same, if it declares routes itself.
    fn code_with_routes(&self, scope: Scope<'p>, term: Term<'p>) -> Option<Node> {
        let (inner, function) = self.function_named(scope, term)?;
        let declares = |it: Term<'p>| match it.op() {
            Op::Call => shapes_routes(inner, it) || self.is_helper_call(inner, it),
            op => op == Op::Function && handler_of(inner, it).is_some(),
        };
        function
            .subtree()
            .skip(1)
            .take(SEARCHED_TERMS)
            .any(declares)
            .then(|| self.node(inner.at(function)))
    }

    /// The router, function or file whose routes an expression gives.
    pub(super) fn mounted(&self, scope: Scope<'p>, term: Term<'p>) -> Option<Node> {
        self.followed(scope, term, MAX_NAMES)
    }

    fn followed(&self, scope: Scope<'p>, term: Term<'p>, names: usize) -> Option<Node> {
        let (api, inner) =
            (scope.module.api(), |scope, term| self.followed(scope, term, names.checked_sub(1)?));
        let whole = |file: u32| {
            (file != self.scope.file && scope.view.may_have_routes(file))
                .then(|| self.node(At { file, index: 0 }))
        };
        let is_part = api.is_idiom(|it| &it.router_parts, term.last_name());
        let of_class = |term| {
            if let Type::Class(at) = scope.meaning_of(term).of { whole(at.file) } else { None }
        };
        match term.op() {
            Op::List if self.lists_routes(term) => Some(self.node(scope.at(term))),
            Op::Function => self.code_with_routes(scope, term),
            Op::Call | Op::New if self.makes_group(scope, term) && !is_part => {
                let first =
                    std::iter::successors(Some(term), |it| it.receiver().filter(|it| it.is_call()))
                        .last()?;
                first
                    .receiver()
                    .and_then(|it| inner(scope, it))
                    .or(Some(self.node(scope.at(first))))
            }
            Op::Call | Op::New => {
                self.code_with_routes(scope, term.callee()?).or_else(|| match is_part {
                    true => {
                        term.arguments().last().or(term.receiver()).and_then(|it| inner(scope, it))
                    }
                    false => inner(scope, term.callee().filter(|it| it.comes_from_import())?),
                })
            }
            Op::Name | Op::Field | Op::Import => {
                let own = self.routers.get(term.last_name()).filter(|_| {
                    scope.file == self.scope.file && (term.is(Op::Name) || term.is_own_field())
                });
                match (own, scope.default_export(scope.meaning_of(term)).of) {
                    (Some(own), _) => own.router.filter(|_| !own.is_given),
                    (_, Type::Function(_)) => self.code_with_routes(scope, term),
                    (_, Type::Module(file)) => scope
                        .value_of(term)
                        .and_then(|it| inner(it.0, it.1))
                        .or_else(|| whole(file)),
                    _ => scope.value_of(term).and_then(|it| inner(it.0, it.1)).or_else(|| {
                        let object = term.object().filter(|_| is_part)?;
                        inner(scope, object).or_else(|| of_class(object))
                    }),
                }
            }
            _ => None,
        }
    }

    /// Says whether the call hands a prefix to another router.
    pub(super) fn add_mount(&mut self, call: Term<'p>, group: &Group<'p>) -> bool {
        let (scope, api) = (self.scope, self.scope.module.api());
        let is_include = |it: &Term| {
            it.is_call()
                && it.receiver().is_none()
                && self.is_listed(|it| &it.mounts, it.last_name())
        };
        let (included, is_mount) =
            (call.arguments().find(is_include), self.is_listed(|it| &it.mounts, call.last_name()));
        let target = |it: Term<'p>| {
            let given = if is_include(&it) { it.first_argument()? } else { it };
            let first = given.head().filter(|it| !it.is_call()).unwrap_or(given);
            let by_path =
                || scope.imported_file(first).filter(|_| first.is(Op::Text) && included.is_some());
            let may_be = is_mount
                || included.is_some()
                || !given.is(Op::Function)
                    && api.is_idiom(|it| &it.router_parts, given.last_name());
            may_be.then(|| {
                self.mounted(scope, first)
                    .or_else(|| Some(self.node(At { file: by_path()?, index: 0 })))
            })?
        };
        let targets: Vec<_> = call
            .arguments()
            .filter(|it| !it.is(Op::Text))
            .filter_map(|it| Some((it.index, target(it.keyed_value().unwrap_or(it))?)))
            .collect();
        let mut group = group.clone();
        let others = call.arguments().filter(|it| {
            !targets.is_empty()
                && !is_include(it)
                && !it.is(Op::Text)
                && targets.iter().all(|own| own.0 != it.index)
        });
        others.for_each(|it| self.add_options(&mut group.guards, scope, it));
        let prefixes =
            addresses_in(scope, call).into_iter().map(|it| it.trim_end_matches("/*").to_string());
        let prefixes: Vec<_> = prefixes.collect();
        for prefix in prefixes.iter().map(String::as_str).chain(prefixes.is_empty().then_some("")) {
            let group = Group { prefix: joined(&group.prefix, prefix), ..group.clone() };
            targets.iter().for_each(|it| self.mount(it.1, &group));
        }
        included.is_some() || !targets.is_empty()
    }
}
