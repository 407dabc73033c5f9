//! The prefix and the middleware that a router gives its routes.

use super::Walker;
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::link::{Scope, Type};
use crate::analysis::flow::routes::address::{joined, texts};
use crate::analysis::flow::routes::guard::Guard;
use crate::analysis::flow::routes::guards::Guards;
use crate::analysis::flow::routes::mounts::Node;
use crate::analysis::flow::routes::recognise::addresses_in;
use crate::code::lang::ir::{CONSTRUCTOR, Op, Term};
use crate::code::lang::name_parts;

pub(super) const MAX_OPTIONS: usize = 60;
/// A router is followed through this many variables of other files.
const MAX_IMPORTS: usize = 4;

/// What a router, or a group in one, gives its routes.
#[derive(Clone, Default)]
pub(super) struct Group<'p> {
    pub(super) id: u32,
    /// The router that it is, or is a part of.
    pub(super) router: Option<Node>,
    pub(super) prefix: String,
    pub(super) guards: Guards,
    /// Guards that hold only for the routes with a start.
    pub(super) below: Vec<(String, Guards)>,
    /// The class whose methods its routes name.
    pub(super) controller: Option<Term<'p>>,
    /// Its routes are those of the closure at hand.
    pub(super) is_closure: bool,
    /// Its router is a parameter, and so may be anything.
    pub(super) is_given: bool,
    /// Where the classes are that its routes name by strings.
    pub(super) namespace: &'p str,
}

impl<'p> Walker<'p, '_> {
    pub(super) fn within(&self, around: &Group<'p>, mut group: Group<'p>) -> Group<'p> {
        if around.id != 0 {
            let is_bare = group.prefix.is_empty() && group.guards.all.is_empty();
            group.id = if is_bare { around.id } else { group.id.max(around.id) };
            group.prefix = joined(&around.prefix, &group.prefix);
            group.guards.add_all(&around.guards);
            group.namespace =
                if group.namespace.is_empty() { around.namespace } else { group.namespace };
            group.below.extend(
                around.below.iter().take(MAX_OPTIONS.saturating_sub(group.below.len())).cloned(),
            );
            (group.router, group.controller) =
                (around.router.or(group.router), group.controller.or(around.controller));
        }
        group
    }

    /// The constructor of the project's class that a call makes, if that extends a router.
    fn own_router(&self, scope: Scope<'p>, call: Term<'p>) -> Option<Vec<(Scope<'p>, Term<'p>)>> {
        let callee = call.callee().filter(|it| scope.module.sense(*it).ends(Word::Registrar))?;
        let classes = scope
            .lineage(scope.constant(callee))
            .filter_map(|it| if let Type::Class(at) = it.of { scope.view.open(at) } else { None });
        let classes: Vec<_> = classes.collect();
        let extends = classes
            .iter()
            .flat_map(|it| it.1.children_of(Op::Type))
            .any(|it| self.is_listed(|it| &it.groups, it.last_name()));
        let calls = classes.iter().flat_map(|&(scope, class)| {
            class
                .subtree()
                .filter(|it| it.is_call() && it.last_name() == CONSTRUCTOR)
                .map(move |it| (scope, it))
        });
        extends.then(|| calls.collect())
    }

    pub(super) fn makes_group(&self, scope: Scope<'p>, value: Term<'p>) -> bool {
        let mut chain = value.as_call().into_iter().flat_map(|it| it.chain());
        let made = std::iter::successors(Some(value), |it| it.receiver()).find(|it| it.is(Op::New));
        chain.any(|it| self.is_listed(|it| &it.groups, it.name()))
            || made.is_some_and(|it| self.is_listed(|it| &it.groups, it.last_name()))
            || value.is_call() && self.own_router(scope, value).is_some()
    }

    /// The router that an expression gives.
    pub(super) fn group_of(&self, router: Term<'p>) -> Group<'p> {
        self.group_in(self.scope, router, MAX_IMPORTS)
    }

    fn group_in(&self, scope: Scope<'p>, router: Term<'p>, imports: usize) -> Group<'p> {
        if !router.is_call() {
            let known = self
                .routers
                .get(router.last_name())
                .filter(|_| scope.file == self.scope.file)
                .cloned();
            let made = || {
                let (scope, value) = scope.value_of(router).filter(|it| {
                    imports > 0 && (!it.1.is_call() || self.makes_group(it.0, it.1))
                })?;
                Some(self.group_in(scope, value, imports - 1))
            };
            return known.or_else(made).unwrap_or_default();
        }
        let (receiver, name) = (router.receiver(), router.last_name());
        let mut group = receiver.map(|it| self.group_in(scope, it, imports)).unwrap_or_default();
        let api = scope.module.api();
        if api.is_idiom(|it| &it.lifts, name) {
            group.guards.lifted.extend(lifted(scope, router));
        }
        if self.is_listed(|it| &it.middleware, name) {
            self.add_used(&mut group, scope, router);
            return group;
        }
        let constructors = self.own_router(scope, router);
        if !self.is_listed(|it| &it.groups, name) && constructors.is_none() {
            return group;
        }
        // It is made by a class or a package, or it serves on the router that it is given.
        if group.router.is_none()
            && group.id == 0
            && !receiver.is_some_and(|it| {
                it.root().name().starts_with(char::is_uppercase)
                    && self.is_listed(|it| &it.routers, it.root().name())
            })
        {
            let given = router
                .first_argument()
                .filter(|it| it.is(Op::Name))
                .map(|it| self.group_in(scope, it, imports));
            group = given
                .filter(|it| it.router.is_some() && !it.is_given)
                .unwrap_or(Group { router: Some(self.node(scope.at(router))), ..group });
        }
        let names_prefix = |name: &str| api.is_idiom(|it| &it.prefix_keys, name);
        let is_keyed =
            router.subtree().take(40).any(|it| it.is(Op::Keyed) && names_prefix(it.name()));
        let is_prefix = |it: &String| {
            it.starts_with('/')
                || is_keyed
                || names_prefix(&name.to_ascii_lowercase())
                || receiver.is_some() && names_prefix(name)
        };
        let prefix = addresses_in(scope, router).into_iter().next().filter(is_prefix);
        if let Some(prefix) = &prefix {
            group.prefix = joined(&group.prefix, prefix);
        }
        if prefix.is_some() && !self.is_listed(|it| &it.calls, name)
            || router.arguments().any(|it| it.is(Op::Function))
            || receiver.is_none()
        {
            group.id = router.index;
        }
        let names_space = |it: &Term| {
            api.is_idiom(
                |it| &it.namespace_keys,
                if it.is_call() { it.last_name() } else { it.name() },
            )
        };
        let namespace = [router]
            .into_iter()
            .chain(router.arguments().flat_map(Term::children))
            .find(names_space);
        group.namespace =
            namespace.and_then(|it| it.children().last()?.text()).unwrap_or(group.namespace);
        if api.is_idiom(|it| &it.handler_keys, name) {
            group.controller = router.first_argument().filter(|_| scope.file == self.scope.file);
        }
        for (scope, call) in constructors
            .into_iter()
            .flatten()
            .chain([(scope, router)])
            .filter(|_| !api.is_idiom(|it| &it.handler_keys, name))
        {
            let may_guard = |it: &Term<'p>| {
                !matches!(it.op(), Op::Function | Op::Text | Op::Join)
                    && self.mounted(scope, *it).is_none()
            };
            call.arguments()
                .filter(may_guard)
                .for_each(|it| self.add_options(&mut group.guards, scope, it));
        }
        group
    }

    /// A call gives a router middleware, for all its later routes or for those below an address.
    pub(super) fn add_used(&self, group: &mut Group<'p>, scope: Scope<'p>, call: Term<'p>) {
        let (mut guards, api) = (Guards::default(), scope.module.api());
        let starts: Vec<_> =
            addresses_in(scope, call).into_iter().filter(|it| it.starts_with(['/', '*'])).collect();
        match api.is_guard(call.last_name()) {
            true => guards.add(Guard::chained(scope, call)),
            false => {
                let given = call
                    .arguments()
                    .skip(usize::from(!starts.is_empty()))
                    .filter(|it| self.mounted(scope, *it).is_none());
                given.for_each(|it| self.add_options(&mut guards, scope, it));
            }
        }
        guards.openings.clear();
        if starts.is_empty() {
            group.guards.add_all(&guards);
        }
        let room =
            if guards.all.is_empty() { 0 } else { MAX_OPTIONS.saturating_sub(group.below.len()) };
        group
            .below
            .extend(starts.iter().take(room).map(|it| (joined(&group.prefix, it), guards.clone())));
    }

    /// An argument that is middleware, or options of which some are.
    pub(super) fn add_options(&self, guards: &mut Guards, scope: Scope<'p>, argument: Term<'p>) {
        let api = scope.module.api();
        let is_label = |it: &Term| {
            let names_middleware = |word: &str| {
                api.idioms(|it| &it.middleware_keys).any(|it| it.eq_ignore_ascii_case(word))
            };
            it.is(Op::Keyed)
                && !api.is_guard(it.name())
                && !name_parts(it.name()).any(names_middleware)
        };
        let (scope, argument) =
            scope.value_of(argument).filter(|it| it.1.is(Op::List)).unwrap_or((scope, argument));
        let options = argument.children().filter(|_| argument.is(Op::List)).take(MAX_OPTIONS);
        let single = Some(argument).filter(|it| !it.is(Op::List));
        options
            .chain(single)
            .filter(|it| !is_label(it))
            .for_each(|it| self.judge.add_middleware(guards, scope, it));
    }

    pub(super) fn add_chained(&self, guards: &mut Guards, chained: &[Term<'p>]) {
        let (scope, api) = (self.scope, self.scope.module.api());
        for &call in chained {
            if api.is_idiom(|it| &it.lifts, call.last_name()) {
                guards.lifted.extend(lifted(scope, call));
            } else if self.is_listed(|it| &it.middleware, call.last_name()) {
                match api.is_guard(call.last_name()) {
                    true => guards.add(Guard::chained(scope, call)),
                    false => {
                        call.arguments().for_each(|it| self.judge.add_middleware(guards, scope, it))
                    }
                }
            }
        }
    }
}

/// The names of the middleware that a call takes away.
fn lifted<'p>(scope: Scope<'p>, call: Term<'p>) -> Vec<String> {
    let classes = call
        .arguments()
        .flat_map(Term::subtree)
        .filter(|it| it.is(Op::Name))
        .map(|it| it.name().into());
    call.arguments().flat_map(|it| texts(scope, it)).chain(classes).collect()
}
