//! The routes that a call declares, itself or through the project's own helper, and those that a
//! file lists or exports.

use super::declare::Declared;
use super::group::MAX_OPTIONS;
use super::{Group, Walker};
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::catalogue::entry;
use crate::analysis::flow::link::{Placed, Scope, Type};
use crate::analysis::flow::routes::address::{joined, spelling};
use crate::analysis::flow::routes::files::route_of_file;
use crate::analysis::flow::routes::guards::Guards;
use crate::analysis::flow::routes::recognise::{
    Registration, addresses_in, is_class_name, is_method, method_in, starts_as_path,
};
use crate::analysis::flow::routes::site::entries;
use crate::code::lang::ir::{DEFAULT_EXPORT, Op, Term};

/// A helper is searched this far for the route that it declares.
const SEARCHED_TERMS: usize = 400;

impl<'p> Walker<'p, '_> {
    pub(super) fn add_registered(
        &mut self,
        registration: &Registration<'p>,
        group: Group<'p>,
        chained: &[Term<'p>],
    ) {
        let (scope, &Registration { entry, call, handler, .. }) = (self.scope, registration);
        let mut guards = Guards::default();
        let addresses =
            if registration.route.is_empty() { Vec::new() } else { addresses_in(scope, call) };
        let others = call.arguments().filter(|it| {
            it.index != handler.index && !it.is(Op::Function) || it.index < handler.index
        });
        others
            .filter(|it| {
                spelling(scope, *it).is_none() && !it.head().is_some_and(|it| it.is(Op::Text))
            })
            .for_each(|it| self.add_options(&mut guards, scope, it));
        self.add_chained(&mut guards, chained);
        let (name, at) = self.handler(handler, &group, &mut guards);
        let says_method = chained
            .iter()
            .copied()
            .filter(|it| it.last_name().eq_ignore_ascii_case("methods"))
            .chain([call]);
        let by_predicate = call
            .first_argument()
            .filter(|it| it.is_call())
            .and_then(|it| method_in(it.root().last_name()));
        let limits =
            chained.iter().copied().chain(call.arguments().flat_map(Term::children)).collect();
        let is_hook = entry.starts.iter().any(|start| start != "*");
        let declared = Declared {
            entry,
            term: call.callee().unwrap_or(call),
            method: String::new(),
            route: String::new(),
            name,
            at,
            guards,
            limits,
        };
        for written in
            addresses.iter().map(String::as_str).chain(addresses.is_empty().then_some(""))
        {
            let (pattern_method, written) = written
                .split_once(" /")
                .map_or((None, written), |it| (method_in(it.0), &written[it.0.len() + 1..]));
            let method = method_in(call.last_name()).or(pattern_method).or(by_predicate);
            let method =
                method.map_or_else(|| methods_in(entry, says_method.clone()), String::from);
            let route = if is_hook { written.into() } else { joined(&group.prefix, written) };
            self.add(Declared { method, route, ..declared.clone() }, &group);
        }
    }

    /// The call by which the project's function declares the route that it is given, and its entry.
    fn helper_of(
        &self,
        scope: Scope<'p>,
        call: Term<'p>,
    ) -> Option<(Placed<'p>, &'p entry::Route)> {
        let callee = call.callee().filter(|it| scope.module.sense(*it).has(Word::Registrar))?;
        call.arguments().nth(1).and(call.arguments().take(8).find(|it| starts_as_path(*it)))?;
        let at = match scope.meaning_of(callee).of {
            Type::Function(at) => at,
            _ => scope.namesakes(callee, call.arguments().count(), 1, |_| true).pop()?,
        };
        let (inner, function) = scope.view.open(at)?;
        let api = inner.module.api();
        function
            .subtree()
            .take(SEARCHED_TERMS)
            .filter(|it| it.is(Op::Call) && it.arguments().nth(1).is_some())
            .find_map(|own| {
                let is_given = own
                    .arguments()
                    .take(2)
                    .flat_map(|it| it.subtree().take(6))
                    .any(|it| it.is(Op::Name));
                let callee = own.callee().filter(|_| is_given)?;
                let router = callee.as_index().map(|it| it.object).or(callee.object())?.root();
                let is_its = |it: &&entry::Route| {
                    (callee.is(Op::Index) || it.calls.has(callee.name()))
                        && (it.routers.has(router.last_name())
                            || it.routers.is_empty() && it.calls.has(callee.name()))
                };
                Some(((inner, own), api.routes.iter().find(is_its)?))
            })
    }

    pub(super) fn is_helper_call(&self, scope: Scope<'p>, call: Term<'p>) -> bool {
        self.helper_of(scope, call).is_some()
    }

    /// Says whether the call is one of a helper that declares a route.
    pub(super) fn add_by_helper(&mut self, call: Term<'p>, around: &Group<'p>) -> bool {
        let (scope, mut guards) = (self.scope, Guards::default());
        let Some(((inner, own), entry)) = self.helper_of(scope, call) else { return false };
        let mut later: Vec<_> = call
            .arguments()
            .skip_while(|it| !starts_as_path(*it))
            .filter(|it| !it.is(Op::Keyed))
            .collect();
        let class = call
            .first_argument()
            .filter(|it| is_class_name(*it) && later.iter().all(|it| starts_as_path(*it)));
        later.extend(class);
        let [route, middleware @ .., handler] = &later[..] else { return false };
        let router = call
            .first_argument()
            .filter(|it| it.index != route.index && !it.is(Op::Text) && class.is_none())
            .or(own.receiver().filter(|_| inner.file == scope.file));
        let group = self.within(around, router.map(|it| self.group_of(it)).unwrap_or_default());
        middleware.iter().for_each(|&it| self.add_options(&mut guards, scope, it));
        let is_parameter =
            |it: Term<'p>| inner.declaration_of(it).is_some_and(|it| it.1.is(Op::Parameter));
        let added: Vec<_> = own
            .arguments()
            .skip(1)
            .filter(|it| !is_parameter(*it) && !it.is(Op::Function))
            .collect();
        added.into_iter().for_each(|it| self.add_options(&mut guards, inner, it));
        let (name, at) = self.handler(*handler, &group, &mut guards);
        let method = method_in(own.last_name())
            .map_or_else(|| methods_in(entry, [call].into_iter()), String::from);
        let before = own.first_argument().and_then(Term::head).and_then(Term::text).unwrap_or("");
        let route =
            joined(&joined(&group.prefix, before), &spelling(scope, *route).unwrap_or_default());
        self.add(
            Declared { entry, term: call, method, route, name, at, guards, limits: Vec::new() },
            &group,
        );
        true
    }

    /// The handlers of a file that a framework serves by its place, where they are made by a call.
    pub(super) fn add_exported(&mut self) {
        let (scope, api) = (self.scope, self.scope.module.api());
        let statements = scope.module.program.root().body().into_iter().flat_map(Term::children);
        for assign in statements.filter_map(Term::as_assign).filter(|it| it.target.is(Op::Name)) {
            let is_its =
                |it: &&entry::Route| it.functions.iter().any(|it| it == assign.target.name());
            let Some(entry) = api.routes.iter().find(is_its) else { continue };
            let Some(route) = route_of_file(api, scope.module.language, scope.path(), &entry.files)
            else {
                continue;
            };
            let (mut guards, group) = (Guards::default(), Group::default());
            let (name, at) = self.handler(assign.value, &group, &mut guards);
            let is_page = assign.target.name() == DEFAULT_EXPORT
                && !entry.files.iter().any(|it| it.ends_with('/') && scope.path().contains(it));
            let method = method_in(assign.target.name()).unwrap_or("ANY").to_string();
            if !is_page {
                self.routes.retain(|it| it.method != method || it.route != route);
                self.add(
                    Declared {
                        entry,
                        term: assign.term,
                        method,
                        route,
                        name,
                        at,
                        guards,
                        limits: Vec::new(),
                    },
                    &group,
                );
            }
        }
    }

    /// The routes that a file of settings lists, each with its address and its handler.
    pub(super) fn add_listed(&mut self) {
        let (scope, api) = (self.scope, self.scope.module.api());
        self.functions.push(self.node(scope.at(scope.module.program.root())));
        let Some(entry) = api.routes.iter().find(|it| !it.annotations.is_empty()) else { return };
        for (_, listed) in entries(scope) {
            let Some(options) = listed.keyed_value().filter(|it| it.is_map()) else { continue };
            let route = options
                .children()
                .find(|it| api.is_idiom(|it| &it.route_keys, it.name()))
                .and_then(Term::keyed_value)
                .and_then(Term::text);
            let handler = options
                .subtree()
                .find(|it| it.is(Op::Keyed) && api.is_idiom(|it| &it.handler_keys, it.name()))
                .and_then(Term::keyed_value);
            let (Some(route), Some(handler)) = (route, handler.filter(|it| it.is(Op::Text))) else {
                continue;
            };
            let (mut guards, group) = (Guards::default(), Group::default());
            let demands = options
                .subtree()
                .filter(|it| it.is(Op::Keyed) && scope.module.sense(*it).is_guard());
            demands.for_each(|it| self.judge.add_middleware(&mut guards, scope, it));
            let (name, at) = self.handler(handler, &group, &mut guards);
            let methods = options
                .children()
                .filter(|it| it.name().starts_with("method"))
                .flat_map(Term::subtree)
                .filter_map(Term::text);
            let methods: Vec<_> =
                methods.flat_map(|it| it.split('|')).filter_map(is_method).collect();
            let method = if methods.is_empty() { "ANY".into() } else { methods.join("|") };
            self.add(
                Declared {
                    entry,
                    term: listed,
                    method,
                    route: joined("", route),
                    name,
                    at,
                    guards,
                    limits: Vec::new(),
                },
                &group,
            );
        }
    }
}

/// The methods that the arguments of these calls name.
pub(super) fn methods_in<'p>(
    entry: &entry::Route,
    calls: impl Iterator<Item = Term<'p>>,
) -> String {
    let lists = calls.flat_map(Term::arguments).filter(|it| {
        matches!(it.op(), Op::Text | Op::Keyed | Op::List) || it.name().starts_with("Method")
    });
    let is_other_option =
        |it: &Term| it.is(Op::Keyed) && !it.name().to_lowercase().starts_with("method");
    let parts = lists.flat_map(|list| {
        let members = list.children().filter(move |_| list.is(Op::List)).take(MAX_OPTIONS);
        members.chain(Some(list).filter(|it| !it.is(Op::List)))
    });
    let names = parts.filter(|it| !is_other_option(it)).flat_map(|it| it.subtree().take(16));
    // A constant may be a method, but middleware that is called `post` is none.
    let is_constant = |it: &Term| {
        matches!(it.op(), Op::Field | Op::Name) && it.name().starts_with(char::is_uppercase)
    };
    let names = names.filter(|it| it.is(Op::Text) || is_constant(it));
    let mut methods: Vec<_> = names.filter_map(|it| is_method(it.name())).collect();
    methods.dedup();
    if methods.is_empty() {
        entry.method.as_deref().unwrap_or("ANY").to_uppercase()
    } else {
        methods.join("|")
    }
}
