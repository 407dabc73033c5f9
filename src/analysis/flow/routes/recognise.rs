//! Recognises the ways in which code declares a route: a call, an annotation, or a function's name.

use super::address::{UNKNOWN, spelling, texts};
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::catalogue::entry::{Names, Route};
use crate::analysis::flow::link::{At, Meaning, Module, Scope, Type};
use crate::code::lang::ir::{Call, DEFAULT_EXPORT, Op, Param, Term, last_segment};

/// One declaration gives at most this many routes.
const MAX_ADDRESSES: usize = 8;
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// The method that a name such as `GetMapping`, `doPost` or `add_get` holds.
pub(super) fn method_in(name: &str) -> Option<&'static str> {
    crate::code::lang::name_parts(name)
        .find_map(|word| METHODS.into_iter().find(|it| it.eq_ignore_ascii_case(word)))
}

/// The method that a whole name is, such as `get` or `MethodGet`.
pub(super) fn is_method(name: &str) -> Option<&'static str> {
    METHODS.into_iter().find(|it| it.eq_ignore_ascii_case(name.trim_start_matches("Method")))
}

/// Whether a call, or an object of options, gives guards to every route of an application.
pub(super) fn is_global(scope: Scope, term: Term) -> bool {
    let is_marker = |it: Term| scope.module.api().routes_list(|it| &it.everywhere, it.name());
    match term.op() {
        Op::Call => term.callee().is_some_and(is_marker),
        Op::List => {
            term.children_of(Op::Keyed).take(4).filter_map(Term::keyed_value).any(is_marker)
        }
        _ => false,
    }
}

/// Whether a call declares a route, or gives others a prefix or guards.
pub(crate) fn shapes_routes<'p>(scope: Scope<'p>, call: Term<'p>) -> bool {
    let is_on_router = call.is(Op::Call) && call.receiver().is_some();
    let has_prefix =
        || call.first_argument().and_then(Term::text).is_some_and(|it| it.starts_with('/'));
    let shapes = |entry: &Route| {
        entry.mounts.has(call.last_name()) || entry.groups.has(call.last_name()) && has_prefix()
    };
    Registration::of(scope, call).is_some()
        || is_on_router
            && call.first_argument().is_some()
            && scope.module.api().routes.iter().any(shapes)
}

/// Whether a file sets something for all routes, gives a class an address, has a function that takes a
/// router, or gives an address and code to some call.
pub(crate) fn may_shape_routes(module: &Module) -> bool {
    let hands_over = |call: Term| {
        let is_code = |it: Term| matches!(it.op(), Op::Name | Op::Field | Op::Function | Op::Call);
        let given = || call.arguments().take(8);
        given().any(starts_as_path)
            && given().any(is_code)
            && module.sense(call.callee().unwrap_or(call)).has(Word::Registrar)
    };
    let api = module.api();
    let is_route = |it: Term| {
        api.routes_list(|it| &it.annotations, it.name())
            || api.routes_list(|it| &it.prefixes, it.name())
    };
    let is_router = |it: Param| {
        it.name().len() > 2
            && api
                .routes
                .iter()
                .any(|entry| entry.starts.is_empty() && entry.routers.has(it.name()))
    };
    let takes_router = module
        .functions
        .iter()
        .flat_map(|it| module.program.at(it.index).parameters())
        .any(is_router);
    takes_router
        || module.has_any(|it| api.site_names.contains(it))
        || module.all_classes().flat_map(Term::annotations).any(is_route)
        || module.program.names().any(|it| it.starts_with('/'))
            && module.program.root().subtree().any(|it| it.is(Op::Call) && hands_over(it))
}

pub(super) fn starts_as_path(term: Term) -> bool {
    let start = if term.is(Op::Join) { term.head() } else { Some(term) };
    start.and_then(Term::text).is_some_and(|it| it.starts_with('/'))
}

/// The addresses, or the prefixes, that a call or an annotation gives, with their constants.
pub(super) fn addresses_in<'p>(scope: Scope<'p>, owner: Term<'p>) -> Vec<String> {
    let Some((route, is_keyed)) = route_argument(scope, owner) else { return Vec::new() };
    let found = match route.op() {
        Op::List if !route.is_map() => {
            route.children().take(MAX_ADDRESSES).filter_map(|it| spelling(scope, it)).collect()
        }
        Op::Call
            if !is_keyed
                && (owner.is(Op::Annotation) || method_in(route.last_name()).is_some()) =>
        {
            texts(scope, route).into_iter().take(1).collect()
        }
        _ => Vec::from_iter(spelling(scope, route)),
    };
    let is_prefix = is_keyed && matches!(route.op(), Op::Name | Op::Field | Op::Call | Op::Join);
    if found.is_empty() && is_prefix { vec![UNKNOWN.into()] } else { found }
}

/// The argument that would be the route, and whether a key says so.
fn route_argument<'p>(scope: Scope, owner: Term<'p>) -> Option<(Term<'p>, bool)> {
    let is_route_key = |it: &Term| scope.module.api().is_idiom(|it| &it.route_keys, it.name());
    let options = owner
        .arguments()
        .flat_map(|it| std::iter::once(it).chain(it.children().filter(move |_| it.is(Op::List))));
    let keyed =
        options.filter(|it| it.is(Op::Keyed)).find(is_route_key).and_then(Term::keyed_value);
    let is_methods = |it: &Term| {
        it.is(Op::List)
            && it.head().and_then(Term::text).and_then(method_in).is_some()
            && !it.head().is_some_and(|it| it.name().contains('/'))
    };
    let first = owner.arguments().find(|it| !is_methods(it)).filter(|it| !it.is(Op::Keyed));
    // A router or a method may come before the route.

    let is_lead = |it: &Term| {
        it.is(Op::Name) || is_class_name(*it) || it.text().is_some_and(|it| is_method(it).is_some())
    };
    let later = owner.arguments().take(3).find(|it| !is_lead(it)).filter(|it| starts_as_path(*it));
    Some((keyed.or(later).or(first)?, keyed.is_some()))
}

/// The route among the arguments of a call or an annotation, if it is written there.
fn route_in<'p>(scope: Scope, owner: Term<'p>) -> Option<Term<'p>> {
    let (route, _) = route_argument(scope, owner)?;
    let route = if route.is(Op::List) { route.head()? } else { route };
    route
        .subtree()
        .take(6)
        .find(|part| part.is(Op::Text))
        .filter(|_| !route.is(Op::Function))
        .map(|text| if route.is(Op::Join) { route } else { text })
}

/// Whether a route has a part of this name, and if so whether that may be any text.
pub(crate) fn has_free_part(route: &str, name: &str) -> Option<bool> {
    route.match_indices(name).filter(|_| !name.is_empty()).find_map(|(start, _)| {
        let (before, after) = (&route[..start], &route[start + name.len()..]);
        let is_whole = before.ends_with(['{', '<', ':'])
            && !after.starts_with(|it: char| it.is_alphanumeric() || it == '_');
        let converter = before.strip_suffix(':').and_then(|it| it.rsplit_once('<')).map(|it| it.1);
        let has_pattern = after.starts_with(['<', ':']) || before.ends_with("?P<");
        let is_any = [">.", ">[^", ":path", ":.", "<."].iter().any(|it| after.starts_with(it));
        is_whole.then(|| {
            converter.is_none_or(|it| matches!(it, "str" | "string" | "path"))
                && (!has_pattern || is_any)
        })
    })
}

/// A call that registers a handler.
pub(crate) struct Registration<'p> {
    pub(crate) entry: &'p Route,
    pub(crate) call: Term<'p>,
    pub(crate) route: &'p str,
    pub(crate) handler: Term<'p>,
}

impl<'p> Registration<'p> {
    pub(crate) fn of(scope: Scope<'p>, call: Term<'p>) -> Option<Self> {
        let callee = call.as_plain_call()?.callee;
        scope.module.api().routes_by_call(scope.module.key(callee)).find_map(|entry| {
            let is_chained = callee.object().is_some_and(|it| is_route_builder(entry, it));
            let written =
                route_in(scope, call).filter(|it| !is_chained || it.name().starts_with('/'));
            let named = || constant_route(scope, entry, call).filter(|_| !is_chained);
            let (written, constant) =
                written.map_or_else(|| named().unzip(), |it| (Some(it), None));
            let text = || written?.subtree().find_map(Term::text);
            let route = constant.or_else(text).or(is_chained.then_some(""))?;
            let is_built = written.is_some_and(|it| it.is(Op::Join) && !starts_as_path(it));
            let route = if is_built && route.starts_with(':') { "/" } else { route };
            let is_path = route.is_empty() || route.starts_with(['/', '*']) || route.contains(" /");
            let starts_well =
                entry.starts.iter().any(|start| start == "*" || route.starts_with(start));
            let is_first = || imports_any(scope, &entry.handler_first);
            let handler = handler_in(scope, call, written, is_first)?;
            let is_route = if entry.starts.is_empty() { is_path } else { starts_well };
            (is_route && is_router(scope, entry, callee, handler)).then_some(Registration {
                entry,
                call,
                route,
                handler,
            })
        })
    }

    /// The project's functions that handle the route: one, or the methods of a class.
    pub(crate) fn functions(&self, scope: Scope<'p>) -> Vec<At> {
        let meaning = self.meaning(scope);
        let methods =
            METHODS.iter().map(|it| scope.member(meaning, &it.to_ascii_lowercase(), None));
        let candidates: Vec<_> = match meaning.of {
            Type::Class(_) => {
                let called =
                    scope.semantics().call_method.map(|it| scope.member(meaning, it, None));
                methods.chain(called).collect()
            }
            _ => vec![meaning],
        };
        candidates
            .into_iter()
            .filter_map(|it| if let Type::Function(at) = it.of { Some(at) } else { None })
            .collect()
    }

    /// The function or the class that the handler is.
    pub(super) fn meaning(&self, scope: Scope<'p>) -> Meaning {
        let handler = self.handler;
        let mut parts = handler.children();
        match (handler.op(), parts.next(), parts.next()) {
            (Op::List, Some(class), Some(method)) => {
                scope.member(scope.constant(class), method.name(), Some(0))
            }
            (Op::Text, ..) => match scope.module.api().class_and_method(handler.name()) {
                (Some(class), method) => {
                    scope.member(scope.named(last_segment(class)), method, Some(0))
                }
                (None, function) => scope.named(function),
            },
            // A wrapper takes the handler, and `View.as_view()` is called on it.
            (Op::Call, Some(callee), argument) => {
                let wrapped =
                    argument.filter(|it| matches!(it.op(), Op::Name | Op::Field | Op::Call));
                let inner = wrapped.or_else(|| scope.module.api().adapted(callee));
                inner.map_or(scope.constant(callee), |handler| {
                    Registration { handler, ..*self }.meaning(scope)
                })
            }
            _ => scope.default_export(scope.constant(handler)),
        }
    }
}

/// A constant that stands where a route would, with its text. Only a router's call has one.
fn constant_route<'p>(
    scope: Scope<'p>,
    entry: &Route,
    call: Term<'p>,
) -> Option<(Term<'p>, &'p str)> {
    let first =
        call.first_argument().filter(|it| matches!(it.op(), Op::Name | Op::Field | Op::Join))?;
    let is_routers = entry.routers.is_empty() || is_router_name(entry, call.root().last_name());
    let is_hook = entry.starts.iter().any(|it| it != "*");
    call.arguments().nth(1).filter(|_| is_routers && !is_hook)?;
    let is_included = call.arguments().any(|it| it.is_call() && entry.mounts.has(it.last_name()));
    let text = spelling(scope, first).or(is_included.then(String::new))?;
    Some((
        first,
        if text.is_empty() {
            ""
        } else if text.starts_with('/') || !entry.starts.is_empty() {
            "/"
        } else {
            return None;
        },
    ))
}

fn is_router_name(entry: &Route, name: &str) -> bool {
    let last = crate::code::lang::name_parts(name).last();
    entry.routers.has(name) || last.is_some_and(|it| it.len() > 3 && entry.routers.has(it))
}

fn imports_any(scope: Scope, names: &Names) -> bool {
    /// Imports stand at the top of a file.
    const SEARCHED_TERMS: usize = 600;
    let mut top = scope.module.program.root().subtree().take(SEARCHED_TERMS);
    !names.is_empty() && top.any(|it| it.is(Op::Import) && names.has(last_segment(it.name())))
}

/// `router.route("/a")` and the methods that are chained to it.
fn is_route_builder(entry: &Route, receiver: Term) -> bool {
    let mut calls = receiver.as_plain_call().into_iter().flat_map(Call::chain).take(8);
    calls.any(|call| entry.groups.has(call.name()) && entry.calls.has(call.name()))
}

fn handler_in<'p>(
    scope: Scope,
    call: Term<'p>,
    route: Option<Term<'p>>,
    is_first: impl Fn() -> bool,
) -> Option<Term<'p>> {
    let is_handler_key = |it: &Term| {
        it.is(Op::Keyed) && scope.module.api().is_idiom(|it| &it.handler_keys, it.name())
    };
    let nested = call.arguments().filter(|it| it.is(Op::List)).flat_map(Term::children);
    let keyed = call.arguments().chain(nested).find(is_handler_key).and_then(Term::keyed_value);
    let follows = |it: &Term| route.is_none_or(|route| it.index >= route.after());
    let is_options = |it: &Term| it.is_map() || it.is(Op::List) && it.is_leaf();
    let later = call
        .arguments()
        .filter(follows)
        .filter(|it| !matches!(it.op(), Op::Keyed | Op::Literal) && !is_options(it));
    // A class may come before its addresses.
    let class = call
        .first_argument()
        .filter(|it| !follows(it) && is_class_name(*it) && later.clone().all(starts_as_path));
    class.or(keyed).or_else(|| if is_first() { later.into_iter().next() } else { later.last() })
}

pub(super) fn is_class_name(term: Term) -> bool {
    let name = term.name();
    matches!(term.op(), Op::Name | Op::Field)
        && name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && is_method(name).is_none()
}

fn is_router<'p>(scope: Scope<'p>, entry: &Route, callee: Term<'p>, handler: Term) -> bool {
    if entry.routers.is_empty() {
        // `os.path.join("a", b)` is no route, and neither is `path("a", "b")`.
        let takes_text = entry.starts.iter().any(|start| start != "*");
        return (takes_text || !handler.is(Op::Text))
            && (entry.starts.is_empty() || callee.is(Op::Name));
    }
    let Some(receiver) = callee.object() else { return false };
    let chain = std::iter::successors(Some(receiver), |it| it.as_plain_call()?.callee.object());
    let Some(root) = chain.last() else { return false };

    let is_made_so = || {
        let made = scope.value_of(root).and_then(|it| it.1.as_call());
        let typed = || scope.declaration_of(root)?.1.written_type();
        made.is_some_and(|it| it.chain().any(|it| entry.groups.has(it.name())))
            || typed()
                .is_some_and(|it| it.last_name().len() > 3 && is_router_name(entry, it.last_name()))
    };
    let is_client =
        || scope.constant(root).symbol != Default::default() && !handler.is(Op::Function);
    is_router_name(entry, root.last_name()) && !(entry.starts.is_empty() && is_client())
        || is_made_so()
}

/// A function that its annotation, or its name, makes a handler.
pub(crate) struct Handler<'p> {
    pub(crate) entry: &'p Route,
    pub(crate) route: &'p str,
    pub(super) annotation: Option<Term<'p>>,
}

pub(crate) fn handler_of<'p>(scope: Scope<'p>, function: Term<'p>) -> Option<Handler<'p>> {
    let api = scope.module.api();
    let is_known = |term: &Term| api.input_names.contains(&scope.module.key(*term));
    let annotated = function.annotations().filter(is_known).find_map(|annotation| {
        let entry =
            api.routes.iter().find(|it| it.annotations.iter().any(|it| it == annotation.name()))?;
        let route = route_in(scope, annotation).and_then(|it| it.subtree().find_map(Term::text));
        // A decorator on an object, such as `mock.patch("a.b")`, has many other uses.
        let is_method = annotation.receiver().is_some() || !entry.groups.is_empty();
        let is_route = !is_method || route.is_some_and(|it| it.is_empty() || it.starts_with('/'));
        is_route.then_some(Handler {
            entry,
            route: route.unwrap_or(""),
            annotation: Some(annotation),
        })
    });
    annotated.or_else(|| {
        let is_default = || scope.class == 0 && scope.module.is_default_export(function);
        let names =
            |name: &str| api.routes.iter().find(|it| it.functions.iter().any(|it| it == name));
        let entry = is_known(&function).then(|| names(function.name())).flatten();
        let entry = entry.or_else(|| is_default().then(|| names(DEFAULT_EXPORT))?)?;
        // Without the file's name to go by, such a function must take the framework's parameters.
        let takes_them = |it: Param| it.target.is_some_and(|it| it.is(Op::List));
        let is_by_method = method_in(function.name()).is_some();
        (is_by_method || function.parameters().next().is_some_and(takes_them)).then_some(Handler {
            entry,
            route: "",
            annotation: None,
        })
    })
}
