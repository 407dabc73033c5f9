//! The guards that a function or a class declares: annotations, parents, lists and dependencies.

use super::{Judge, is_switched_off, own_checks};
use crate::analysis::flow::catalogue::{Api, Word};
use crate::analysis::flow::link::{Scope, Type};
use crate::analysis::flow::routes::guard::{Guard, Holder, SEARCHED_TERMS, named};
use crate::analysis::flow::routes::guards::{Guards, push};
use crate::analysis::flow::routes::survey::{Takes, of_handler, providers};
use crate::code::lang::ir::{Assign, Op, Term, digest};

impl Judge {
    /// Also those that stand on the declaration of one of them. Those before the index `first` do not count.
    pub(in crate::analysis::flow::routes) fn add_annotations<'p>(
        &self,
        guards: &mut Guards,
        scope: Scope<'p>,
        owner: Term<'p>,
        first: u32,
    ) {
        for annotation in owner.annotations().filter(|it| it.index >= first) {
            let known = guards.all.len();
            if let Some(Type::Class(at)) = annotation.callee().map(|it| scope.constant(it).of)
                && let Some((scope, declaration)) = scope.view.open(at)
            {
                declaration.annotations().for_each(|it| self.add_annotation(guards, scope, it));
            }
            if guards.all.len() == known || !scope.module.sense(annotation).is_guard() {
                self.add_annotation(guards, scope, annotation);
            }
        }
    }

    fn add_annotation<'p>(&self, guards: &mut Guards, scope: Scope<'p>, annotation: Term<'p>) {
        let (api, name, sense) =
            (scope.module.api(), annotation.name(), scope.module.sense(annotation));
        let is_route =
            api.routes_list(|it| &it.annotations, name) || api.routes_list(|it| &it.prefixes, name);
        let rule = annotation
            .arguments()
            .find_map(|it| it.keyed_value().unwrap_or(it).text())
            .filter(|_| sense.is_guard());
        let is_carrier = api.idioms(|it| &it.carriers).any(|it| name.contains(it));
        let opening =
            |name| Guard { is_named_by_value: false, ..Guard::new(scope, annotation, name) };
        let is_off = (sense.is_guard() || sense.is_guard_as_middleware())
            && annotation.arguments().any(|it| is_switched_off(scope, it));
        if sense.has(Word::Open) || is_off {
            push(&mut guards.openings, opening(name));
        } else if let Some(rule) = rule.filter(|it| api.only_opens(it)) {
            push(&mut guards.openings, opening(rule));
        } else if is_route {
            let may_guard = |it: &Term| {
                it.keyed_value().is_some_and(|value| {
                    value.is(Op::List) && !value.head().is_some_and(|it| it.is(Op::Text))
                        || api.is_guard(it.name())
                })
            };
            annotation
                .arguments()
                .filter(may_guard)
                .for_each(|it| self.add_middleware(guards, scope, it));
        } else if is_carrier
            || sense.is_guard()
                && annotation
                    .arguments()
                    .any(|it| matches!(it.op(), Op::Name | Op::List) || it.is_call())
                && !is_rule(annotation)
        {
            let known = guards.all.len() + guards.openings.len();
            let lists = annotation.arguments().filter(|it| {
                !it.is(Op::Text)
                    && (!it.is(Op::Keyed) || it.keyed_value().is_some_and(|it| !it.is(Op::Text)))
            });
            lists.for_each(|it| self.add_middleware(guards, scope, it));
            let is_read = annotation.arguments().any(|it| {
                matches!(Judge::code_of(scope, it).of, Type::Class(_))
                    || it.is(Op::List) && it.is_leaf()
                    || scope.module.sense(it).has(Word::NoGuard)
            });
            if guards.all.len() + guards.openings.len() == known && sense.is_guard() && !is_read {
                guards.add(Guard::new(scope, annotation, name));
            }
        } else if !sense.has(Word::NoGuard) {
            let names_guard =
                || named(annotation).any(|it| it.is(Op::Text) && scope.module.sense(it).is_guard());
            let hint =
                (sense.is_guard() || sense.is(Word::Demand) && names_guard()).then_some(name);
            self.judged(scope, annotation, hint, true).into_iter().for_each(|it| guards.add(it));
        }
    }

    /// What the annotations of a function say is for anyone, also among their options.
    pub(in crate::analysis::flow::routes) fn openings_of<'p>(
        &self,
        scope: Scope<'p>,
        function: Term<'p>,
    ) -> Vec<Guard> {
        let mut guards = Guards::default();
        self.add_annotations(&mut guards, scope, function, 0);
        let options = function.annotations().flat_map(Term::arguments);
        let options = options.filter(|it| it.is(Op::Keyed) && scope.module.sense(*it).is_guard());
        options.for_each(|it| self.add_middleware(&mut guards, scope, it));
        // Two methods may be opened in the same words.
        let of_function =
            |it: Guard| Guard { wording: digest(function.name()), is_sure: false, ..it };
        guards.held_by(Holder::Method).openings.into_iter().map(of_function).collect()
    }

    /// What a framework runs to provide a parameter or a field.
    pub(in crate::analysis::flow::routes) fn add_providers<'p>(
        &self,
        guards: &mut Guards,
        scope: Scope<'p>,
        declaration: Term<'p>,
    ) {
        for (scope, provider) in providers(scope, declaration) {
            if scope.module.api().routes_list(|it| &it.injected, provider.last_name()) {
                provider
                    .arguments()
                    .filter(|it| {
                        !it.is(Op::Keyed) && !it.is(Op::Text) && !provider.is(Op::Annotation)
                            || it.is_call()
                            || it.is(Op::Name)
                    })
                    .for_each(|it| self.add_middleware(guards, scope, it));
            }
        }
    }

    /// What a class gives all its handlers: annotations, parents, lists of guards, and middleware
    /// that its constructor adds. `method` is the handler's name, and `hidden` gathers the
    /// members that a class overrides, so that those of its ancestors do not count.
    pub(in crate::analysis::flow::routes) fn add_class<'p>(
        &self,
        guards: &mut Guards,
        scope: Scope<'p>,
        class: Term<'p>,
        method: &str,
        hidden: &mut Vec<&'p str>,
    ) {
        let api = scope.module.api();
        self.add_annotations(guards, scope, class, 0);
        let (inherited, chains) = (hidden.len(), scope.semantics().chains_constructors);
        for member in class.children() {
            let name = member.target().unwrap_or(member).name();
            let lists_guards = || {
                api.is_guard(name) && !api.sense(name).has(Word::Caller)
                    || api.is_idiom(|it| &it.guard_lists, name)
            };
            let is_hook = member.is(Op::Function) && api.is_idiom(|it| &it.hooks, name);
            if member.is(Op::Assign) || is_hook || member.is_constructor() && !chains {
                if hidden[..inherited].contains(&name) {
                    continue;
                }
                hidden.extend((!extends_parent(member)).then_some(name));
            }
            match (member.op(), member.as_assign()) {
                (Op::Type, ..)
                    if api.is_guard(member.last_name())
                        && api
                            .idioms(|it| &it.guard_parents)
                            .any(|it| member.name().ends_with(it)) =>
                {
                    guards.add(Guard::new(scope, member, member.last_name()))
                }
                (_, Some(Assign { value: list, .. })) if list.is(Op::List) && lists_guards() => {
                    self.add_middleware(guards, scope, list)
                }
                (_, Some(Assign { value, .. })) if value.is_call() => {
                    self.add_providers(guards, scope, member)
                }
                _ if member.is_constructor() || is_hook => {
                    self.add_annotations(guards, scope, member, 0);
                    self.add_set_up(guards, scope, member, method)
                }
                _ => {}
            }
        }
    }

    /// The middleware that a constructor adds for a method, and the checks that it makes.
    fn add_set_up<'p>(
        &self,
        guards: &mut Guards,
        scope: Scope<'p>,
        function: Term<'p>,
        method: &str,
    ) {
        let api = scope.module.api();
        let adds = |it: &Term| it.is_call() && api.routes_list(|it| &it.middleware, it.last_name());
        let statements = function.body().into_iter().flat_map(Term::children);
        let statements = statements.flat_map(|it| {
            let list = it.operand().filter(|it| it.is(Op::List));
            list.into_iter()
                .flat_map(Term::children)
                .map(|it| (it, true))
                .chain(list.is_none().then_some((it, false)))
        });
        for (statement, is_listed) in statements.filter(|it| applies_to(api, it.0, method)) {
            let made =
                statement.first_argument().filter(|_| statement.is(Op::New)).unwrap_or(statement);
            let added =
                statement.subtree().filter(adds).flat_map(Term::arguments).filter(|_| !is_listed);
            let added = added.filter(|it| !it.subtree().take(2).any(|it| limit(api, it).is_some()));
            added
                .chain(is_listed.then_some(made))
                .for_each(|it| self.add_middleware(guards, scope, it));
        }
        let mut checks = self.set_ups.borrow_mut();
        let checks = checks.entry(scope.at(function)).or_insert_with(|| {
            let mut survey = of_handler(
                scope.in_class(scope.module.class_at(function.index)),
                function,
                "",
                Takes::Request,
            );
            // Middleware that it adds is judged above, with the methods that it is for.
            let added: Vec<_> =
                function.subtree().filter(adds).map(|it| it.index..it.after()).collect();
            survey.checks.retain(|check| {
                check.statement.file != scope.file
                    || !added.iter().any(|it| it.contains(&check.statement.index))
            });
            own_checks(scope.view, &survey)
        });
        checks.iter().for_each(|it| guards.add(it.clone()));
    }
}

/// Whether its arguments are roles, as constants are, and no further guards.
fn is_rule(annotation: Term) -> bool {
    let is_constant = |it: Term| {
        it.is(Op::Text)
            || !it.last_name().is_empty() && !it.last_name().contains(char::is_lowercase)
    };
    annotation.arguments().all(|it| {
        is_constant(it)
            || it.head().is_some_and(is_constant)
            || it.is(Op::New) && it.first_argument().is_some_and(is_constant)
    })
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
