//! What a function's parameters hold: input from a framework, or whatever a caller gives.

use super::rule::{Rule, is_wide};
use super::{Evaluator, Given, Target, Value};
use crate::analysis::flow::catalogue::api::Input;
use crate::analysis::flow::catalogue::entry::{
    Route, {self},
};
use crate::analysis::flow::catalogue::{Effect, SymbolId};
use crate::analysis::flow::key::part_named;
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{Meaning, Scope, Type};
use crate::analysis::flow::routes::{Registration, handler_of, has_free_part};
use crate::analysis::flow::taint::{Origin, Taint, Taints, mark};
use crate::code::lang::ir::{CONSTRUCTOR, Op, Param, Term};

/// Providers may name each other in a circle, which this many steps for each soon end.
const PROVIDER_STEPS: usize = 200;

/// The catalogue's entry for a handler, and its route.
type Handled<'p> = Option<(&'p Route, &'p str)>;

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn bind_own_parameters(&mut self, given: Given) {
        let handler = handler_of(self.scope, self.function);
        self.is_handler = handler.is_some();
        let handler = handler.map(|it| (it.entry, it.route));
        self.has_wide_route = handler.is_some_and(|it| is_wide(it.1));
        self.bind(handler, |place| match given.has(place as u16) {
            true => Taint::new(Origin::Parameter(place as u16)).into(),
            false => Taints::default(),
        });
    }

    pub(super) fn bind_closure_parameters(
        &mut self,
        route: Option<&Registration<'p>>,
        given: &[Taints],
    ) {
        self.is_handler = route.is_some();
        let handler = route.map(|it| (it.entry, it.route));
        self.bind(handler, |place| given.get(place).cloned().unwrap_or_default());
    }

    fn bind(&mut self, handler: Handled<'p>, given: impl Fn(usize) -> Taints) {
        for (place, parameter) in self.function.parameters().enumerate() {
            let Some(target) = parameter.target else { continue };
            let declared = self.scope.declared_type(parameter.term);
            let mut meaning = self.scope.by_convention(declared, target);
            if let Some(usual) = handler.and_then(|(entry, _)| entry.parameters.get(place)) {
                meaning.symbol = meaning.symbol.or(|| self.api.at_path([usual.as_str()]));
            }
            if matches!(declared.of, Type::Class(_)) && meaning.symbol != SymbolId::NONE {
                self.note_rules_of_class(declared);
            }
            let filled = self.filled(self.scope, self.function, parameter, handler, target);
            let taints = match filled {
                _ if declared.of == Type::Scalar => Taints::default(),
                Some(taints) => taints,
                None => given(place),
            };
            self.assign_to(target, Value { meaning, taints, shape: None }, Some(declared));
        }
    }

    /// What a framework puts into a parameter of a function, which may lie in another file. `read`
    /// is where the function at hand comes by it.
    fn filled(
        &mut self,
        scope: Scope<'p>,
        function: Term<'p>,
        parameter: Param<'p>,
        handler: Handled<'p>,
        read: Term<'p>,
    ) -> Option<Taints> {
        let declared = scope.declared_type(parameter.term);
        if let Some(provider) =
            handler.and_then(|(entry, _)| provider_of(scope, parameter, declared, entry))
        {
            return self.provided(provider, declared, handler, read);
        }
        let mut input = annotated(scope, parameter.term)
            .or_else(|| routed(scope, parameter, declared, handler?))
            .or_else(|| inherited(scope, function, parameter))
            .or_else(|| scope.module.directed_input(function))?;
        // A class takes only the fields that it declares, and a string has none.
        let class = if let Type::Class(at) = declared.of { scope.view.term(at) } else { None };
        input.kinds = match class {
            Some(class) if self.is_open_schema(class) => input.kinds | Kind::Assignment.into(),
            None if parameter
                .term
                .written_type()
                .is_none_or(|it| !(scope.semantics().enforces_type)(it.name())) =>
            {
                input.kinds
            }
            _ => input.kinds & !Kinds::STRUCTURES,
        };
        let key = parameter.term.annotations().flat_map(Term::arguments).find_map(Term::text);
        let is_one_field = input.kinds.has(Kind::Nosql) && key.is_some();
        let taints = self.input(input, read, key.filter(|_| is_one_field).map_or(0, part_named));
        let taints = taints.with(|it| it.marks |= if class.is_some() { mark::RECORD } else { 0 });
        self.fill_class(declared, &taints, read);
        let limit = self.apply_rule(&taints, (scope, parameter.term), read);
        Some(taints.with(|it| limit.suggest(it)))
    }

    /// A parameter that a function or a class provides, whose own parameters the framework fills.
    fn provided(
        &mut self,
        (scope, call): Rule<'p>,
        declared: Meaning,
        handler: Handled<'p>,
        read: Term<'p>,
    ) -> Option<Taints> {
        let provider = call.first_argument().map_or(declared, |it| scope.constant(it));
        let function = match (provider.of, scope.member(provider, CONSTRUCTOR, Some(0)).of) {
            (Type::Function(at), _) | (Type::Class(_), Type::Function(at)) => at,
            (Type::Class(_), _) => return Some(self.input(Input::text(), read, 0)),
            _ => return None,
        };
        let (scope, declaration) =
            scope.view.open(function).filter(|_| self.spend(PROVIDER_STEPS))?;
        let of = |it: Param<'p>| {
            self.filled(scope, declaration, it, handler, read)
                .unwrap_or_default()
                .with(|taint| taint.access.extend(part_named(it.name())))
        };
        let given: Vec<_> = declaration.parameters().map(of).collect();
        if declaration.is_constructor() {
            let mut fields = Taints::default();
            for (parameter, taints) in declaration.parameters().zip(given) {
                fields.add_all(taints.with(|it| it.hold(part_named(parameter.name()))));
            }
            return Some(fields);
        }
        let target = Target { given: Given::of(&given), ..function.into() };
        Some(self.apply_summary(target, &given, &Taints::default(), read, 0).returns)
    }

    /// A handler that an interface declares runs as each of its implementations.
    pub(super) fn pass_to_heirs(&mut self) {
        let (function, scope) = (self.function, self.scope);
        let value_of = |it: Param| it.target.and_then(|it| self.state.get(it.name_id()));
        let given: Vec<_> =
            function.parameters().map(|it| value_of(it).unwrap_or_default().taints).collect();
        if self.is_handler && scope.class != 0 && given.iter().any(Taints::is_live) {
            for heir in scope.overrides(scope.this(), function, given.len(), |_| true) {
                self.apply_summary(heir.into(), &given, &Taints::default(), function, 0);
            }
        }
    }

    /// A route that names a function elsewhere calls it with the parts of its path.
    pub(super) fn call_handler(&mut self, registration: &Registration<'p>) {
        if registration.entry.input.is_none() || registration.handler.is(Op::Function) {
            return;
        }
        self.analysis.reads_input = true;
        for function in registration.functions(self.scope) {
            let Some(declaration) = self.scope.view.term(function) else { continue };
            let mut given = Vec::new();
            for parameter in declaration.parameters() {
                let name = self.scope.semantics().bare(parameter.name());
                let is_text = parameter
                    .term
                    .written_type()
                    .is_none_or(|it| self.api.text_types.contains(&self.api.key(it.last_name())));
                given.push(
                    match is_text && has_free_part(registration.route, name) == Some(true) {
                        true => self.input(
                            Input { is_segment: true, ..Input::text() },
                            registration.call,
                            part_named(name),
                        ),
                        false => Taints::default(),
                    },
                );
            }
            if given.iter().any(Taints::is_live) {
                self.apply_summary(
                    function.into(),
                    &given,
                    &Taints::default(),
                    registration.call,
                    0,
                );
            }
        }
    }
}

fn annotated(scope: Scope, parameter: Term) -> Option<Input> {
    let (api, annotations) = (scope.module.api(), parameter.annotations());
    let input = annotations.clone().find_map(|it| api.annotated_input(scope.module.key(it)))?;
    let pipes = annotations.flat_map(Term::arguments).filter(|it| !it.is(Op::Keyed));
    let cleared =
        pipes.fold(Kinds::NONE, |all, pipe| match api.get(scope.constant(pipe).symbol).effect {
            Effect::Clears(kinds) => all | kinds,
            _ => all,
        });
    Some(Input { kinds: input.kinds & !cleared, ..input })
}

/// The annotation or the default which says that the request does not fill a parameter. An alias of its type may have it.
fn provider_of<'p>(
    scope: Scope<'p>,
    parameter: Param<'p>,
    declared: Meaning,
    entry: &Route,
) -> Option<Rule<'p>> {
    let is_provider = |it: &Term| entry.injected.has(it.last_name());
    let aliased = || {
        let (scope, alias) = scope.view.open(declared.definition?)?;
        Some((scope, alias.children().find(is_provider)?))
    };
    parameter.providers().find(is_provider).map(|it| (scope, it)).or_else(aliased)
}

/// Whether the framework fills a handler's parameter from the request.
fn routed(
    scope: Scope,
    parameter: Param,
    declared: Meaning,
    (entry, route): (&Route, &str),
) -> Option<Input> {
    let (api, Param { term, target, default }) = (scope.module.api(), parameter);
    let written = term.written_type();
    let is_text = written.is_none_or(|it| api.text_types.contains(&api.key(it.last_name())));
    let is_named = has_free_part(route, scope.semantics().bare(target?.name()));
    let is_other = scope.by_convention(Meaning::UNKNOWN, target?).symbol != SymbolId::NONE;
    match entry.input? {
        _ if is_named == Some(false) => None,
        _ if is_text && is_named == Some(true) => Some(Input { is_segment: true, ..Input::text() }),
        entry::Input::All if is_text && !is_other => {
            Some(Input { is_sure: written.is_some() || default.is_some(), ..Input::text() })
        }
        entry::Input::All if matches!(declared.of, Type::Class(_)) => Some(Input::text()),
        _ => None,
    }
}

/// A method of one of a framework's classes gets input in the parameters that follow the request.
fn inherited(scope: Scope, function: Term, parameter: Param) -> Option<Input> {
    let api = scope.module.api();
    let request =
        function.parameters().next()?.target.filter(|it| it.index < parameter.term.index)?;
    if scope.class == 0 || api.convention(scope.module.key(request)) == SymbolId::NONE {
        return None;
    }
    scope.symbols_of(scope.this()).find_map(|it| api.input_of_methods(it))
}
