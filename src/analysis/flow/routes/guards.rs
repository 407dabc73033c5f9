//! Finds what decides who may reach a handler: annotations, middleware, and checks at its top.

use serde::{Deserialize, Serialize};

use super::guard::{CHECK, Guard, Holder, SEARCHED_TERMS, named};
use crate::analysis::flow::catalogue::Api;
use crate::analysis::flow::link::{Scope, Type};
use crate::code::lang::ir::{Assign, Op, Param, Term};

/// A check counts as a guard among this many of a handler's first statements.
const TOP_STATEMENTS: usize = 6;
const MAX_GUARDS: usize = 64;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Guards {
    pub(super) all: Vec<Guard>,
    /// What says that anyone may come.
    pub(super) openings: Vec<Guard>,
}

fn push(guards: &mut Vec<Guard>, new: Guard) {
    if guards.len() < MAX_GUARDS
        && !guards.iter().any(|it| it.is_like(&new) && it.place == new.place)
    {
        guards.push(new);
    }
}

impl Guards {
    pub(super) fn add(&mut self, scope: Scope, term: Term, name: &str) {
        push(&mut self.all, Guard::new(scope, term, name));
    }

    fn open(&mut self, scope: Scope, term: Term, name: &str) {
        push(&mut self.openings, Guard::new(scope, term, name));
    }

    pub(super) fn add_all(&mut self, other: &Guards) {
        other.all.iter().for_each(|it| push(&mut self.all, it.clone()));
        other.openings.iter().for_each(|it| push(&mut self.openings, it.clone()));
    }

    /// Each of `below` holds for the addresses with its start.
    pub(super) fn add_below(&mut self, below: &[(String, Guards)], address: &str) {
        let applying =
            below.iter().filter(|(start, _)| address.starts_with(start.trim_end_matches('*')));
        applying.for_each(|(_, guards)| self.add_all(&guards.clone().held_by(Holder::Group)));
    }

    pub(super) fn held_by(mut self, holder: Holder) -> Guards {
        self.all.iter_mut().chain(&mut self.openings).for_each(|it| it.holder = holder);
        self
    }

    /// Middleware, or a list of it. Its place says much, so fewer words are needed in its name.
    pub(super) fn add_middleware(&mut self, scope: Scope, middleware: Term) {
        let api = scope.module.api();
        if matches!(middleware.op(), Op::List | Op::Keyed | Op::Spread) {
            return middleware
                .children()
                .take(SEARCHED_TERMS)
                .for_each(|it| self.add_middleware(scope, it));
        }
        if middleware.is(Op::Function) {
            return self.add_checks(scope, middleware);
        }
        let is_route = |it: &Term| it.is(Op::Text) && it.name().contains('/');
        // The options that middleware is made with do not say what it is.
        let options = middleware.subtree().take(SEARCHED_TERMS).find(|it| it.is(Op::Keyed));
        let is_outside = |it: &Term| options.is_none_or(|options| it.index < options.index);
        let names =
            || named(middleware).filter(|it| !is_route(it) && is_outside(it)).map(Term::name);
        let opening = names().find(|name| api.open_words.matches(name));
        opening.into_iter().for_each(|name| self.open(scope, middleware, name));
        let guard = names().find(|name| api.is_guard(name) || api.is_guard_as_middleware(name));
        let guard = guard.filter(|it| !api.open_words.matches(it));
        guard.into_iter().for_each(|name| self.add(scope, middleware, name));
    }

    /// Also those that stand on the declaration of one of them.
    pub(super) fn add_annotations<'p>(&mut self, scope: Scope<'p>, owner: Term<'p>) {
        self.add_own_annotations(scope, owner);
        for name in owner.annotations().filter_map(Term::callee) {
            if let Type::Class(at) = scope.constant(name).of
                && let Some(scope) = scope.view.scope(at.file)
            {
                self.add_own_annotations(scope, scope.module.program.at(at.index));
            }
        }
    }

    fn add_own_annotations(&mut self, scope: Scope, owner: Term) {
        let api = scope.module.api();
        for annotation in owner.annotations() {
            let name = annotation.name();
            let is_route = api.routes_list(|it| &it.annotations, name)
                || api.routes_list(|it| &it.prefixes, name);
            let rule = annotation.arguments().find_map(Term::text).filter(|_| api.is_guard(name));
            if api.open_words.matches(name) {
                self.open(scope, annotation, name);
            } else if let Some(rule) = rule.filter(|it| api.only_opens(it)) {
                push(
                    &mut self.openings,
                    Guard { is_named_by_value: false, ..Guard::new(scope, annotation, rule) },
                );
            } else if api.is_guard(name)
                && annotation.arguments().all(|it| !matches!(it.op(), Op::Name | Op::List))
            {
                self.add(scope, annotation, name);
            } else if api.is_guard(name)
                || is_route
                || api.idioms(|it| &it.carriers).any(|it| name.contains(it))
            {
                let known = self.all.len();
                let holds_guards =
                    |it: &Term| !is_route || it.keyed_value().is_some_and(|it| it.is(Op::List));
                annotation
                    .arguments()
                    .filter(holds_guards)
                    .for_each(|it| self.add_middleware(scope, it));
                if self.all.len() == known && api.is_guard(name) && self.openings.is_empty() {
                    self.add(scope, annotation, name);
                }
            }
        }
    }

    /// What the annotations of a function say is for anyone, also among their options.
    pub(super) fn openings_of(scope: Scope, function: Term) -> Vec<Guard> {
        let (api, mut guards) = (scope.module.api(), Guards::default());
        guards.add_annotations(scope, function);
        let options = function.annotations().flat_map(Term::arguments);
        let options = options.filter(|it| it.is(Op::Keyed) && api.is_guard(it.name()));
        options.for_each(|it| guards.add_middleware(scope, it));
        // Two methods may be opened in the same words.
        let of_function =
            |it: Guard| Guard { wording: crate::code::lang::ir::digest(function.name()), ..it };
        guards.held_by(Holder::Method).openings.into_iter().map(of_function).collect()
    }

    /// A handler's own: its annotations, what its parameters are given, and its first statements.
    pub(super) fn add_function(&mut self, scope: Scope, function: Term) {
        let api = scope.module.api();
        self.add_annotations(scope, function);
        for provider in function.parameters().flat_map(Param::providers) {
            if api.routes_list(|it| &it.injected, provider.last_name()) {
                provider.arguments().for_each(|it| self.add_middleware(scope, it));
            }
        }
        self.add_checks(scope, function);
    }

    pub(super) fn add_checks(&mut self, scope: Scope, function: Term) {
        let api = scope.module.api();
        let statements = function.body().into_iter().flat_map(Term::children).take(TOP_STATEMENTS);
        // The whole of a handler is often inside one `try`.
        let tried =
            function.body().and_then(Term::head).and_then(Term::head).filter(|it| it.is(Op::Try));
        let tried =
            tried.and_then(Term::body).into_iter().flat_map(Term::children).take(TOP_STATEMENTS);
        for statement in statements.chain(tried) {
            let found = guard_among(api, statement, |term| !is_handed_on(statement, term));
            let Some(name) = found else { continue };
            let is_refusal = name.contains(' ') || api.refusal_words.matches(name);
            let guard = Guard::new(scope, statement, if is_refusal { CHECK } else { name });
            push(&mut self.all, Guard { is_statement: true, ..guard });
        }
    }

    /// What a class gives all its handlers: annotations, parents, lists of guards, and middleware
    /// that its constructor adds. `method` is the handler's name, and `hidden` gathers the
    /// members that a class overrides, so that those of its ancestors do not count.
    pub(super) fn add_class<'p>(
        &mut self,
        scope: Scope<'p>,
        class: Term<'p>,
        method: &str,
        hidden: &mut Vec<&'p str>,
    ) {
        let api = scope.module.api();
        self.add_annotations(scope, class);
        let (inherited, chains) = (hidden.len(), scope.semantics().chains_constructors);
        for member in class.children() {
            let name = member.target().unwrap_or(member).name();
            if member.is(Op::Assign) || member.is_constructor() && !chains {
                if hidden[..inherited].contains(&name) {
                    continue;
                }
                hidden.extend((!extends_parent(member)).then_some(name));
            }
            match (member.op(), member.as_assign()) {
                (Op::Type, ..) if api.is_guard(member.last_name()) => {
                    self.add(scope, member, member.last_name())
                }
                (_, Some(Assign { value: list, .. }))
                    if list.is(Op::List)
                        && (api.is_guard(name) || api.is_idiom(|it| &it.guard_lists, name)) =>
                {
                    self.add_middleware(scope, list);
                }
                _ if member.is_constructor() => {
                    let adds = |it: &Term| {
                        it.is_call() && api.routes_list(|it| &it.middleware, it.last_name())
                    };
                    let statements = member.body().into_iter().flat_map(Term::children);
                    for statement in statements.filter(|it| applies_to(api, *it, method)) {
                        let added = statement.subtree().filter(adds).flat_map(Term::arguments);
                        let added = added
                            .filter(|it| !it.subtree().take(2).any(|it| limit(api, it).is_some()));
                        added.for_each(|it| self.add_middleware(scope, it));
                    }
                    self.add_checks(scope, member);
                }
                _ => {}
            }
        }
    }
}

/// Whether a constructor runs its parent's, or a list is made from another class's.
fn extends_parent(member: Term) -> bool {
    let own = member.target().map_or("", Term::name);
    let is_parents = |it: Term| {
        it.is_super() || it.is(Op::Field) && (it.name() == own || it.name().contains("init"))
    };
    member.subtree().skip(2).any(is_parents)
}

/// Whether an option or a call lists the only methods that middleware is for, or those it is not.
fn limit(api: &Api, term: Term) -> Option<bool> {
    let name = if term.is(Op::Call) { term.last_name() } else { term.name() };
    let is_only = || api.is_idiom(|it| &it.only, name);
    let limits = || is_only() || api.is_idiom(|it| &it.except, name);
    (matches!(term.op(), Op::Keyed | Op::Call) && limits()).then(is_only)
}

fn applies_to(api: &Api, statement: Term, method: &str) -> bool {
    statement.subtree().take(SEARCHED_TERMS).all(|it| {
        let lists = || it.subtree().take(SEARCHED_TERMS).any(|it| it.text() == Some(method));
        limit(api, it).is_none_or(|is_only| is_only == lists())
    })
}

/// The name by which a statement is a guard: a call of one, or a test of one that ends the
/// function, or any test that ends it by refusing.
pub(crate) fn guard_in<'p>(api: &Api, statement: Term<'p>) -> Option<&'p str> {
    guard_among(api, statement, |_| true)
}

/// Whether a term is a variable that a call is given, as in `if save(item, auth) != nil`.
fn is_handed_on(statement: Term, term: &Term) -> bool {
    let calls = statement.subtree().take(SEARCHED_TERMS).filter(|it| it.is_call());
    term.is(Op::Name)
        && term.name().starts_with(char::is_lowercase)
        && calls.flat_map(Term::arguments).take(SEARCHED_TERMS).any(|it| it.index == term.index)
}

fn guard_among<'p>(
    api: &Api,
    statement: Term<'p>,
    counts: impl Fn(&Term) -> bool,
) -> Option<&'p str> {
    let is_guard =
        |term: &Term| term.name().len() < 60 && api.is_guard(term.name()) && counts(term);
    match statement.op() {
        Op::Call => {
            let is_status = |it: &Term| it.is(Op::Literal) && is_guard(it);
            let refuses = statement.arguments().skip(1).any(|it| is_status(&it));
            (api.is_guarding_call(statement.last_name()) || refuses).then(|| statement.last_name())
        }
        Op::If => {
            let (condition, body) = statement.first_branch()?;
            let last = if body.is(Op::Block) { body.children().last()? } else { body };
            let ends = matches!(last.op(), Op::Return | Op::Throw | Op::Call);
            let tested = named(condition).filter(|it| !it.is(Op::Literal)).find(is_guard);
            let refusal =
                || named(body).find(|it| is_guard(it) && api.refusal_words.matches(it.name()));
            tested
                .or_else(refusal)
                .filter(|_| ends)
                .map(|it| if it.is(Op::Literal) { CHECK } else { it.name() })
        }
        _ => None,
    }
}
