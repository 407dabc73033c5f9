//! Goes through one file in order, and keeps track of its routers.

mod declare;

use foldhash::HashMap;

use super::Route;
use super::guards::Guards;
use super::mounts::{FunctionId, Mount, Mounted, joined};
use super::recognise::{Registration, handler_of, is_global, method_in, route_in, spelling};
use crate::analysis::flow::catalogue::entry::{
    Names, {self},
};
use crate::analysis::flow::link::{At, Scope, Type};
use crate::code::lang::ir::{Assign, Op, Term};
use crate::support::path::folder_of;

const MAX_OPTIONS: usize = 60;

/// What a router, or a group in one, gives its routes.
#[derive(Clone, Default)]
struct Group {
    id: u32,
    prefix: String,
    guards: Guards,
    /// Guards that hold only for the routes with a start.
    below: Vec<(String, Guards)>,
}

struct Walker<'p> {
    scope: Scope<'p>,
    /// By the last name of the variable or the field that holds each.
    routers: HashMap<&'p str, Group>,
    /// What each assignment to `routers` replaced, so that a function's own end with it.
    journal: Vec<(&'p str, Option<Group>)>,
    /// The lists that variables hold, which may be of middleware.
    lists: HashMap<&'p str, Term<'p>>,
    /// The outermost function around the term at hand, or the root.
    function: At,
    routes: Vec<Route>,
    mounts: Vec<Mount>,
}

pub(super) fn walk(scope: Scope) -> (Vec<Route>, Vec<Mount>) {
    let mut walker = Walker {
        scope,
        routers: HashMap::default(),
        journal: Vec::new(),
        lists: HashMap::default(),
        function: scope.at(scope.module.program.root()),
        routes: Vec::new(),
        mounts: Vec::new(),
    };
    let root = scope.module.program.root();
    // Middleware that an annotation adds holds wherever in the file it stands.
    for function in root.subtree().filter(|it| it.is_named_function()) {
        walker.add_annotated_middleware(function);
    }
    walker.visit(root, &Group::default(), &[]);
    (walker.routes, walker.mounts)
}

impl<'p> Walker<'p> {
    fn is_listed(&self, list: fn(&entry::Route) -> &Names, name: &str) -> bool {
        self.scope.module.api().routes_list(list, name)
    }

    fn id(&self, function: At) -> FunctionId {
        (crate::code::lang::ir::digest(self.scope.view.path(function.file)), function.index)
    }

    fn set(&mut self, name: &'p str, group: Group) {
        let replaced = self.routers.insert(name, group);
        self.journal.push((name, replaced));
    }

    fn add_annotated_middleware(&mut self, function: Term<'p>) {
        for annotation in function.annotations() {
            let Some(router) = annotation.receiver() else { continue };
            if self.is_listed(|it| &it.middleware, annotation.name()) {
                let mut group = self.group_of(router);
                let mut own = Guards::default();
                own.add_function(self.scope, function);
                if !own.all.is_empty() {
                    group.guards.add(self.scope, function, function.name());
                }
                self.set(router.last_name(), group);
            }
        }
    }

    /// `chained` are the calls that are made on the term's result.
    fn visit(&mut self, term: Term<'p>, around: &Group, chained: &[Term<'p>]) {
        if is_global(self.scope, term) {
            self.add_global(term);
        }
        match term.op() {
            Op::Class => {
                let outer = self.scope;
                self.scope = outer.in_class(outer.module.key(term));
                term.children().for_each(|member| self.visit(member, around, &[]));
                self.scope = outer;
            }
            Op::Function => {
                handler_of(self.scope, term).into_iter().for_each(|it| self.add_handler(term, &it));
                let (mark, outer) = (self.journal.len(), self.function);
                if outer.index == 0 {
                    self.function = self.scope.at(term);
                }
                for parameter in term.parameters().filter_map(|it| it.target) {
                    self.set(parameter.name(), Group { id: parameter.index, ..Group::default() });
                }
                term.body().into_iter().for_each(|body| self.visit(body, around, &[]));
                self.function = outer;
                for (name, replaced) in self.journal.drain(mark..).rev() {
                    _ = match replaced {
                        Some(replaced) => self.routers.insert(name, replaced),
                        None => self.routers.remove(name),
                    };
                }
            }
            Op::Assign => {
                let Some(Assign { target, value, .. }) = term.as_assign() else { return };
                if value.is_call() && self.is_listed(|it| &it.groups, value.last_name()) {
                    let mut group = Group { id: value.index, ..self.group_of(value) };
                    group.guards.add_all(&self.group_of(target).guards);
                    self.set(target.last_name(), group);
                } else if value.is(Op::List) && target.is(Op::Name) {
                    self.lists.insert(target.name(), value);
                }
                self.visit(value, around, &[]);
            }
            Op::Call => self.visit_call(term, around, chained),
            Op::Text if around.id != 0 => self.mount_file(term.name(), around),
            _ => term.children().for_each(|child| self.visit(child, around, &[])),
        }
    }

    fn visit_call(&mut self, call: Term<'p>, around: &Group, chained: &[Term<'p>]) {
        let receiver = call.receiver();
        let later = [&[call], &chained[..chained.len().min(8)]].concat();
        receiver.or(call.callee()).into_iter().for_each(|it| self.visit(it, around, &later));
        let name = call.last_name();
        let mut inner = None;
        // `route("/a", middleware).get(handler)` is declared by what is chained to it.
        let is_builder = self.is_listed(|it| &it.groups, name)
            && chained.first().is_some_and(|it| method_in(it.last_name()).is_some());
        if let Some(registration) = Registration::of(self.scope, call).filter(|_| !is_builder) {
            let group =
                self.within(around, receiver.map(|it| self.group_of(it)).unwrap_or_default());
            if !self.add_mount(call, &group) {
                self.add_registered(&registration, group, chained);
            }
        } else if self.is_listed(|it| &it.groups, name)
            && (call.arguments().any(|it| it.is(Op::Function))
                || self.is_listed(|it| &it.mounts, name))
        {
            let mut group = self.within(around, self.group_of(call));
            group.id = if group.id == 0 { call.index } else { group.id };
            self.add_chained(&mut group.guards, chained);
            // Some frameworks give the closure the group, and others go on with the same router.
            inner = Some(group);
        } else if let Some(router) = receiver.filter(|_| {
            self.is_listed(|it| &it.middleware, name) || self.is_listed(|it| &it.mounts, name)
        }) {
            // What is chained to it has the middleware, and the router itself does not.
            if chained.iter().all(|it| it.last_name() == name) {
                self.add_middleware(call, router, around);
            }
        } else {
            self.mount_function(call, around);
        }
        call.arguments()
            .for_each(|argument| self.visit(argument, inner.as_ref().unwrap_or(around), &[]));
    }

    fn mount(&mut self, of: At, Group { prefix, guards, below, .. }: Group) {
        if of != self.function && self.scope.view.may_have_routes(of.file) {
            self.mounts.push(Mount {
                of: Mounted::Function(self.id(of)),
                by: self.id(self.function),
                prefix,
                guards,
                below,
            });
        }
    }

    /// The application is taken to be the folder of the file that sets it up.
    fn add_global(&mut self, term: Term) {
        let mut guards = Guards::default();
        let is_marker = |it: &Term| {
            it.subtree().take(2).any(|it| self.is_listed(|it| &it.everywhere, it.name()))
        };
        term.children()
            .filter(|it| !is_marker(it))
            .for_each(|it| guards.add_middleware(self.scope, it));
        let (of, by) =
            (Mounted::Folder(folder_of(self.scope.path()).into()), self.id(self.function));
        self.mounts.push(Mount { of, by, prefix: String::new(), guards, below: Vec::new() });
    }

    /// A group may load its routes from a file, which it names from one of the folders above.
    fn mount_file(&mut self, name: &str, group: &Group) {
        let own = self.scope.path();
        if name.ends_with(&own[crate::code::lang::without_extension(own).len()..]) {
            let mut paths =
                crate::support::path::upwards(folder_of(own)).map(|it| joined(it, name));
            if let Some(file) = paths.find_map(|path| self.scope.view.file(&path[1..])) {
                self.mount(At { file, index: 0 }, group.clone());
            }
        }
    }

    /// A function that is handed a router declares its routes on that.
    fn mount_function(&mut self, call: Term<'p>, around: &Group) {
        let is_router = |it: &Term| match it.op() {
            Op::Name => self.routers.contains_key(it.name()) || around.id != 0,
            Op::Call => self.is_listed(|it| &it.groups, it.last_name()),
            _ => false,
        };
        let (Some(callee), Some(router)) = (call.callee(), call.arguments().find(is_router)) else {
            return;
        };
        let group = self.within(around, self.group_of(router));
        if let Type::Function(at) = self.scope.default_export(self.scope.constant(callee)).of {
            self.mount(at, group);
        }
    }

    fn within(&self, around: &Group, mut group: Group) -> Group {
        if around.id != 0 {
            group.id = if group.prefix.is_empty() && group.guards.all.is_empty() {
                around.id
            } else {
                group.id.max(around.id)
            };
            group.prefix = joined(&around.prefix, &group.prefix);
            group.guards.add_all(&around.guards);
        }
        group
    }

    /// The router that an expression gives.
    fn group_of(&self, router: Term<'p>) -> Group {
        if !router.is_call() {
            return self.routers.get(router.last_name()).cloned().unwrap_or_default();
        }
        let receiver = router.receiver();
        let mut group = receiver.map(|receiver| self.group_of(receiver)).unwrap_or_default();
        let name = router.last_name();
        let adds_middleware = self.is_listed(|it| &it.middleware, name);
        if !adds_middleware && !self.is_listed(|it| &it.groups, name) {
            return group;
        }
        let names_prefix =
            |name: &str| self.scope.module.api().is_idiom(|it| &it.prefix_keys, name);
        let is_prefix = |route: &Term| {
            route.subtree().find_map(Term::text).is_some_and(|it| it.starts_with('/'))
                || names_prefix(&name.to_ascii_lowercase())
                || router.subtree().take(12).any(|it| it.is(Op::Keyed) && names_prefix(it.name()))
        };
        let prefix = route_in(self.scope, router).filter(|it| !adds_middleware && is_prefix(it));
        if let Some(prefix) = prefix {
            group.prefix = joined(&group.prefix, &spelling(self.scope, prefix));
        }
        if prefix.is_some() && !self.is_listed(|it| &it.calls, name)
            || router.arguments().any(|it| it.is(Op::Function))
            || receiver.is_none()
        {
            group.id = router.index;
        }
        let may_guard = |it: &Term| !it.is(Op::Function) && (adds_middleware || !it.is(Op::Text));
        for argument in router.arguments().filter(may_guard) {
            self.add_options(&mut group.guards, argument);
        }
        group
    }

    /// An argument that is middleware, or options of which some are.
    fn add_options(&self, guards: &mut Guards, argument: Term) {
        let api = self.scope.module.api();
        let is_label = |it: &Term| {
            let names_middleware = |word: &str| {
                api.idioms(|it| &it.middleware_keys).any(|it| it.eq_ignore_ascii_case(word))
            };
            it.is(Op::Keyed)
                && !api.is_guard(it.name())
                && !crate::code::lang::name_parts(it.name()).any(names_middleware)
        };
        let list_in = |it: Term| {
            let name = if it.is(Op::Spread) { it.operand()? } else { it };
            self.lists.get(name.name()).copied().filter(|_| name.is(Op::Name))
        };
        let argument = list_in(argument).unwrap_or(argument);
        let options = argument.children().filter(|_| argument.is(Op::List)).take(MAX_OPTIONS);
        let single = Some(argument).filter(|it| !it.is(Op::List));
        options
            .chain(single)
            .filter(|it| !is_label(it))
            .for_each(|it| guards.add_middleware(self.scope, list_in(it).unwrap_or(it)));
    }

    fn add_chained(&self, guards: &mut Guards, chained: &[Term]) {
        for call in chained.iter().filter(|it| self.is_listed(|it| &it.middleware, it.last_name()))
        {
            let api = self.scope.module.api();
            if api.is_guard(call.last_name()) {
                guards.add(self.scope, call.callee().unwrap_or(*call), call.last_name());
            }
            call.arguments().for_each(|it| guards.add_middleware(self.scope, it));
        }
    }

    fn add_middleware(&mut self, call: Term<'p>, router: Term<'p>, around: &Group) {
        let mut group = self.group_of(router);
        if self.add_mount(call, &self.within(around, group.clone())) || router.is_call() {
            return;
        }
        let mut guards = Guards::default();
        call.arguments().for_each(|it| self.add_options(&mut guards, it));
        match route_in(self.scope, call)
            .map(|it| spelling(self.scope, it))
            .filter(|it| it.starts_with('/'))
        {
            Some(start) if group.below.len() < 64 => {
                group.below.push((joined(&group.prefix, &start), guards))
            }
            _ => group.guards.add_all(&Guards { openings: Vec::new(), ..guards }),
        }
        self.set(router.last_name(), group);
    }

    /// Says whether the call hands a prefix to another router.
    fn add_mount(&mut self, call: Term<'p>, group: &Group) -> bool {
        let included = call
            .arguments()
            .find(|it| it.is_call() && self.is_listed(|it| &it.mounts, it.last_name()));
        if included.is_none() && !self.is_listed(|it| &it.mounts, call.last_name()) {
            return false;
        }
        let Some(mounted) =
            included.unwrap_or(call).arguments().filter(|it| !it.is(Op::Keyed)).last()
        else {
            return false;
        };
        let own_router = self
            .routers
            .get(mounted.last_name())
            .filter(|it| mounted.is(Op::Name) && it.id != 0)
            .map(|it| it.id);
        let file =
            self.scope.imported_file(mounted).filter(|&file| self.scope.view.may_have_routes(file));
        let prefix =
            route_in(self.scope, call).map(|it| spelling(self.scope, it)).unwrap_or_default();
        let mut mount = Mount {
            of: Mounted::Function(self.id(At { file: file.unwrap_or(self.scope.file), index: 0 })),
            by: self.id(self.function),
            prefix: joined(&group.prefix, &prefix),
            guards: group.guards.clone(),
            below: group.below.clone(),
        };
        for argument in call
            .arguments()
            .filter(|it| it.index != mounted.index && Some(it.index) != included.map(|it| it.index))
        {
            self.add_options(&mut mount.guards, argument);
        }
        match own_router {
            Some(id) => {
                self.routes.iter_mut().filter(|it| it.group == id).for_each(|it| mount.apply(it));
                // The routes that it gets later lie there too.
                let mut router = self.group_of(mounted);
                router.prefix = joined(&mount.prefix, &router.prefix);
                router.guards.add_all(&mount.guards);
                self.set(mounted.last_name(), router);
            }
            None if file.is_some() => self.mounts.push(mount),
            None => return included.is_some(),
        }
        true
    }
}
