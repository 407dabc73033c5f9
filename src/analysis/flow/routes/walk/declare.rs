//! Makes a route of each registration and annotated handler that the walk meets.

use super::{Group, MAX_OPTIONS, Walker};
use crate::analysis::flow::catalogue::entry::{
    Names, {self},
};
use crate::analysis::flow::link::{At, Scope, Type};
use crate::analysis::flow::routes::guard::{Guard, Holder, names};
use crate::analysis::flow::routes::guards::Guards;
use crate::analysis::flow::routes::mounts::joined;
use crate::analysis::flow::routes::recognise::{
    Handler, Registration, is_method, method_in, route_in, spelling,
};
use crate::analysis::flow::routes::{ANONYMOUS, Route};
use crate::code::lang::ir::{Op, Term};
use crate::support::path::{folder_of, name_of};

impl<'p> Walker<'p> {
    pub(super) fn add_registered(
        &mut self,
        registration: &Registration<'p>,
        group: Group,
        chained: &[Term<'p>],
    ) {
        let (scope, call, handler) = (self.scope, registration.call, registration.handler);
        let (api, mut guards) = (scope.module.api(), Guards::default());
        for argument in call
            .arguments()
            .filter(|it| it.index != handler.index && !it.is(Op::Text) && !it.is(Op::Join))
        {
            self.add_options(&mut guards, argument);
        }
        self.add_chained(&mut guards, chained);
        // What wraps a handler is middleware too.
        let mut wrapped = handler;
        while let Some(inner) = wrapped.arguments().last().filter(|it| {
            wrapped.is_call() && !matches!(it.op(), Op::Text | Op::Keyed | Op::Literal)
        }) {
            wrapped.callee().into_iter().for_each(|it| guards.add_middleware(scope, it));
            wrapped = inner;
        }
        let declared = match registration.meaning(scope).of {
            _ if wrapped.is(Op::Function) => Some(scope.at(wrapped)),
            Type::Function(at) | Type::Class(at) => Some(at),
            // The only method of that name, where the code does not show the receiver's type.
            _ if wrapped.is(Op::Field) => scope
                .namesakes(wrapped, 1, 1, |_| true)
                .pop()
                .filter(|_| wrapped.object().is_some_and(|it| !scope.constant(it).is_known())),
            _ => None,
        };

        let written = route_in(scope, call)
            .filter(|_| !registration.route.is_empty())
            .map(|it| spelling(scope, it))
            .unwrap_or_default();
        let (pattern_method, written) = written
            .split_once(" /")
            .map_or((None, &*written), |it| (method_in(it.0), &written[it.0.len() + 1..]));
        let is_hook = registration.entry.starts.iter().any(|start| start != "*");
        let route = if is_hook { written.into() } else { joined(&group.prefix, written) };
        let says_method = chained
            .iter()
            .copied()
            .filter(|it| it.last_name().eq_ignore_ascii_case("methods"))
            .chain([call]);
        let method = method_in(call.last_name())
            .or(pattern_method)
            .map_or_else(|| methods_in(registration.entry, says_method), String::from);
        let name = match wrapped.op() {
            Op::Function => ANONYMOUS.into(),
            Op::Text => wrapped.name().into(),
            Op::Field => match wrapped.object().map_or("", Term::last_name) {
                "" => wrapped.name().into(),
                owner => format!("{owner}.{}", wrapped.name()),
            },
            Op::List => wrapped
                .children()
                .map(|it| it.text().unwrap_or(it.last_name()))
                .collect::<Vec<_>>()
                .join("."),
            _ => wrapped
                .callee()
                .and_then(|it| api.adapted(it))
                .unwrap_or(wrapped)
                .last_name()
                .into(),
        };
        self.add(
            call.callee().unwrap_or(call),
            Declared {
                method,
                route,
                name,
                at: declared,
                is_many: api
                    .idioms(|it| &it.resources)
                    .any(|it| call.last_name().to_lowercase().ends_with(it)),
            },
            guards,
            &group,
        );
    }

    /// The guards of a function or a class, in whichever file, with those that it inherits.
    fn guards_of(&self, at: At) -> Option<Guards> {
        let (scope, mut guards) = (self.scope.view.scope(at.file)?, Guards::default());
        let (declared, mut class) = (scope.module.program.at(at.index), None);
        if declared.is(Op::Class) {
            class = Some(declared);
        } else {
            guards.add_function(scope, declared);
            guards = guards.held_by(Holder::Handler);
            if declared.is_named_function() {
                class = scope.module.class_named(scope.module.class_at(at.index));
            }
        }
        let mut hidden = Vec::new();
        for ancestor in class.into_iter().flat_map(|it| scope.lineage(scope.constant(it))) {
            let Type::Class(at) = ancestor.of else { continue };
            let scope = scope.view.scope(at.file)?;
            let mut of_class = Guards::default();
            of_class.add_class(
                scope,
                scope.module.program.at(at.index),
                declared.name(),
                &mut hidden,
            );
            guards.add_all(&of_class.held_by(Holder::Class));
        }
        Some(guards)
    }

    pub(super) fn add_handler(&mut self, function: Term<'p>, handler: &Handler<'p>) {
        let (scope, entry) = (self.scope, handler.entry);
        let class = scope.module.class_named(scope.class);
        let prefix_of = |owner: Term<'p>| {
            let mut prefixes = owner.annotations().filter(|it| entry.prefixes.has(it.name()));
            prefixes.find_map(|it| annotated_route(scope, it)).unwrap_or_default()
        };
        let router = handler.annotation.and_then(Term::receiver);
        let mut group = router.map(|router| self.group_of(router)).unwrap_or_default();
        group.id = class.map_or(group.id, |class| class.index);
        let prefix = joined(&group.prefix, &class.map(prefix_of).unwrap_or_default());

        let name = class.map_or(function.name().into(), |class| {
            format!("{}.{}", class.name(), function.name())
        });
        let declared = |method, route| Declared {
            method,
            route,
            name: name.clone(),
            at: Some(scope.at(function)),
            is_many: false,
        };
        if handler.annotation.is_none() {
            let route = if entry.files.is_empty() {
                // Configuration that is not code may give the route.
                Some(if prefix == "/" { "*".into() } else { prefix.clone() })
            } else {
                route_of_file(scope, &entry.files)
            };
            let method = method_in(function.name()).unwrap_or("ANY");
            route.into_iter().for_each(|route| {
                self.add(function, declared(method.into(), route), Guards::default(), &group)
            });
        }
        for annotation in function.annotations().filter(|it| entry.annotations.has(it.name())) {
            let own = annotated_route(scope, annotation).unwrap_or_else(|| prefix_of(function));
            let method = method_in(annotation.name())
                .map_or_else(|| methods_in(entry, [annotation].into_iter()), String::from);
            self.add(
                annotation,
                declared(method, joined(&prefix, &own)),
                Guards::default(),
                &group,
            );
        }
    }

    /// What the methods of a class that is itself a handler say is for anyone.
    fn opened_methods(&self, class: At) -> Option<Vec<Guard>> {
        let scope = self.scope.view.scope(class.file)?;
        let methods = scope.module.program.at(class.index).children_of(Op::Function);
        Some(methods.flat_map(|it| Guards::openings_of(scope, it)).collect())
    }

    /// `given` are the guards of the call that declares the route.
    fn add(&mut self, term: Term, declared: Declared, given: Guards, group: &Group) {
        let Declared { method, route, name, at, is_many } = declared;
        let own = at.and_then(|at| self.guards_of(at)).unwrap_or_default();
        let mut guards = group.guards.clone().held_by(Holder::Group);
        guards.add_all(&given);
        guards.add_all(&own);
        let (view, api) = (self.scope.view, self.scope.module.api());
        guards.add_below(&group.below, &route);
        self.routes.push(Route {
            place: view.place(self.scope.at(term)),
            handler_place: at.map(|at| view.place(at)),
            // A browser sends OPTIONS without credentials.
            is_open: !guards.openings.is_empty()
                || method == "OPTIONS"
                || api.open_words.matches(&route)
                || api.open_route_words.matches(&route),
            method,
            route,
            handler: name,
            guards: names(&guards.all),
            checks: guards.all,
            openings: [
                guards.openings,
                at.and_then(|at| self.opened_methods(at)).unwrap_or_default(),
            ]
            .concat(),
            missing_guard: None,
            concern: None,
            mounts: 0,
            group: group.id,
            function: self.id(self.function),
            code: at.filter(|_| !is_many),
            own_guards: names(&own.all),
        });
    }
}

struct Declared {
    method: String,
    route: String,
    name: String,
    at: Option<At>,
    /// It stands for a route to each of a class's methods.
    is_many: bool,
}

/// An annotation may name a constant.
fn annotated_route<'p>(scope: Scope<'p>, annotation: Term<'p>) -> Option<String> {
    let first = annotation
        .arguments()
        .next()
        .map(|it| it.keyed_value().filter(|_| it.name() == "value").unwrap_or(it));
    let constant = first.filter(|it| matches!(it.op(), Op::Name | Op::Field | Op::Join));
    Some(spelling(scope, constant.or_else(|| route_in(scope, annotation))?))
}

/// The methods that the arguments of these calls name.
fn methods_in<'p>(entry: &entry::Route, calls: impl Iterator<Item = Term<'p>>) -> String {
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

/// The route of a file that a framework serves by its place.
fn route_of_file(scope: Scope, files: &Names) -> Option<String> {
    let (api, path) = (scope.module.api(), scope.path());
    let stem = crate::code::lang::without_extension(path);
    let is_index = scope.module.language.folder_module == Some(name_of(stem));
    let served = files.iter().find_map(|file| match file.strip_suffix('/') {
        Some(folder) => stem
            .contains(&format!("{folder}/"))
            .then(|| if is_index { folder_of(stem) } else { stem }),
        None => (name_of(stem) == file).then(|| folder_of(path)),
    })?;
    let parts: Vec<_> = served.split('/').collect();
    let root = parts.iter().position(|part| api.is_idiom(|it| &it.roots, part))?;
    let is_hidden = |part: &str| api.idioms(|it| &it.hidden_folders).any(|it| part.starts_with(it));
    let shown: Vec<_> = parts[root + 1..].iter().copied().filter(|part| !is_hidden(part)).collect();
    Some(format!("/{}", shown.join("/")))
}
