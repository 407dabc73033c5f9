//! Goes through one file in order, and keeps track of its routers.

mod annotated;
mod declare;
mod group;
mod handler;
mod mount;
mod registered;

use foldhash::HashMap;
use group::Group;

use super::Route;
use super::judge::Judge;
use super::mounts::{Mount, Node};
use super::recognise::{Registration, is_global, method_in};
use crate::analysis::flow::catalogue::entry::{self, Names};
use crate::analysis::flow::link::{At, Scope};
use crate::code::lang::ir::{Assign, Op, Term, digest};
use crate::code::source::settings_format;

struct Walker<'p, 'j> {
    scope: Scope<'p>,
    judge: &'j Judge,
    /// By the last name of the variable or the field that holds each.
    routers: HashMap<&'p str, Group<'p>>,
    /// What each assignment to a variable replaced, so that a function's own end with it.
    journal: Vec<(&'p str, Option<Group<'p>>)>,
    /// The file, and the functions around the term at hand.
    functions: Vec<Node>,
    /// The index of the statement at hand.
    statement: u32,
    routes: Vec<Route>,
    mounts: Vec<Mount>,
}

pub(super) fn walk(scope: Scope, judge: &Judge) -> (Vec<Route>, Vec<Mount>) {
    let root = scope.module.program.root();
    let mut walker = Walker {
        scope,
        judge,
        routers: HashMap::default(),
        journal: Vec::new(),
        functions: Vec::new(),
        statement: 0,
        routes: Vec::new(),
        mounts: Vec::new(),
    };
    if settings_format(scope.path()).is_some() {
        walker.add_listed();
    } else {
        walker.visit(root, &Group::default(), &[]);
        walker.add_exported();
    }
    (walker.routes, walker.mounts)
}

impl<'p> Walker<'p, '_> {
    fn is_listed(&self, list: fn(&entry::Route) -> &Names, name: &str) -> bool {
        self.scope.module.api().routes_list(list, name)
    }

    fn node(&self, at: At) -> Node {
        (digest(self.scope.view.path(at.file)), at.index)
    }

    /// The router of a group, and the code around the term at hand, the nearest first.
    fn owners(&self, group: &Group) -> Vec<Node> {
        let own = self.functions.iter().rev().copied();
        // A router that another file makes is served where that file is.
        let home = group.router.map(|it| (it.0, 0)).filter(|it| self.functions.first() != Some(it));
        group.router.into_iter().chain(own).chain(home).collect()
    }

    fn set(&mut self, holder: Term<'p>, group: Group<'p>) {
        let replaced = self.routers.insert(holder.last_name(), group);
        self.journal.extend(holder.is(Op::Name).then_some((holder.name(), replaced)));
    }

    /// `chained` are the calls that are made on the term's result.
    fn visit(&mut self, term: Term<'p>, around: &Group<'p>, chained: &[Term<'p>]) {
        if is_global(self.scope, term) {
            self.add_global(term);
        }
        match term.op() {
            Op::Class => {
                let outer = self.scope;
                self.scope = outer.in_class(outer.module.key(term));
                self.add_annotated_class(term);
                term.children().for_each(|member| self.visit(member, around, &[]));
                self.scope = outer;
            }
            Op::Function => self.visit_function(term, around),
            Op::Assign => {
                let Some(Assign { target, value, .. }) = term.as_assign() else { return };
                if self.makes_group(self.scope, value) {
                    self.set(target, Group { id: value.index, ..self.group_of(value) });
                }
                self.visit(value, around, &[]);
            }
            Op::Call => self.visit_call(term, around, chained),
            Op::Text if around.is_closure => self.mount_file(term.name(), around),
            Op::List if self.lists_routes(term) => {
                let own = Group {
                    id: term.index,
                    router: Some(self.node(self.scope.at(term))),
                    ..around.clone()
                };
                let spread = term
                    .children_of(Op::Spread)
                    .filter_map(|it| self.mounted(self.scope, it.operand()?));
                Vec::from_iter(spread).into_iter().for_each(|it| self.mount(it, &own));
                term.children().for_each(|child| self.visit(child, &own, &[]));
            }
            Op::Block => {
                for statement in term.children() {
                    self.statement = statement.index;
                    self.visit(statement, around, &[]);
                }
            }
            _ => term.children().for_each(|child| self.visit(child, around, &[])),
        }
    }

    fn lists_routes(&self, list: Term) -> bool {
        list.is(Op::List)
            && list.children().take(8).any(|it| {
                it.is(Op::Call)
                    && it.receiver().is_none()
                    && self.is_listed(|it| &it.calls, it.last_name())
            })
    }

    fn visit_function(&mut self, function: Term<'p>, around: &Group<'p>) {
        self.add_annotated(function);
        self.add_hooks(function);
        let mark = self.journal.len();
        self.functions.push(self.node(self.scope.at(function)));
        for parameter in
            function.parameters().filter_map(|it| it.target).filter(|it| it.is(Op::Name))
        {
            let router = Some(self.node(self.scope.at(parameter)));
            self.set(
                parameter,
                Group { id: parameter.index, router, is_given: true, ..Group::default() },
            );
        }
        function.body().into_iter().for_each(|body| self.visit(body, around, &[]));
        if function.index != 0 {
            self.functions.pop();
            for (name, replaced) in self.journal.drain(mark..).rev() {
                _ = match replaced {
                    Some(replaced) => self.routers.insert(name, replaced),
                    None => self.routers.remove(name),
                };
            }
        }
    }

    fn visit_call(&mut self, call: Term<'p>, around: &Group<'p>, chained: &[Term<'p>]) {
        let (receiver, name) = (call.receiver(), call.last_name());
        let later = [&[call], &chained[..chained.len().min(8)]].concat();
        receiver.or(call.callee()).into_iter().for_each(|it| self.visit(it, around, &later));
        let mut inner = None;
        let is_group = self.is_listed(|it| &it.groups, name);
        // `route("/a", middleware).get(handler)` is declared by what is chained to it.
        let is_builder =
            is_group && chained.first().is_some_and(|it| method_in(it.last_name()).is_some());
        let of_receiver = |it: &Self| {
            it.within(around, receiver.map(|router| it.group_of(router)).unwrap_or_default())
        };
        if let Some(registration) = Registration::of(self.scope, call).filter(|_| !is_builder) {
            let handed = call.first_argument().filter(|it| {
                it.is(Op::Name)
                    && self.routers.contains_key(it.name())
                    && call.arguments().count() > 2
            });
            let handed = handed
                .filter(|_| receiver.is_none_or(|it| !self.routers.contains_key(it.root().name())));
            let group = handed
                .map_or_else(|| of_receiver(self), |it| self.within(around, self.group_of(it)));
            if !self.add_mount(call, &group) {
                self.add_registered(&registration, group, chained);
            }
        } else if is_group
            && (call.arguments().any(|it| it.is(Op::Function))
                || self.is_listed(|it| &it.mounts, name)
                    && !self.is_listed(|it| &it.middleware, name))
        {
            let mut group = self.within(around, self.group_of(call));
            group.id = if group.id == 0 { call.index } else { group.id };
            self.add_chained(&mut group.guards, chained);
            // Some frameworks give the closure the group, and others go on with the same router.
            inner = Some(Group { is_closure: true, ..group });
        } else if is_group && receiver.is_some() {
            self.mount_arguments(call, &self.within(around, self.group_of(call)));
        } else if let Some(router) = receiver.filter(|_| {
            self.is_listed(|it| &it.middleware, name) || self.is_listed(|it| &it.mounts, name)
        }) {
            let is_mount = self.add_mount(call, &of_receiver(self));
            // What is chained to it has the middleware, and the router itself does not.
            if !router.is_call()
                && chained.iter().all(|it| it.last_name() == name)
                && (!is_mount || self.is_listed(|it| &it.middleware, name))
            {
                let mut group = self.group_of(router);
                [call]
                    .iter()
                    .chain(chained)
                    .for_each(|&it| self.add_used(&mut group, self.scope, it));
                self.set(router, group);
            }
        } else if !self.add_by_helper(call, around) {
            self.mount_function(call, around);
            self.wrap_router(call);
            self.mount_named_files(call);
        }
        call.arguments()
            .for_each(|argument| self.visit(argument, inner.as_ref().unwrap_or(around), &[]));
    }
}
