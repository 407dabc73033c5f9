//! What a framework gives to the parameters of a handler or a guard.

use super::value::{Value, plain};
use super::{Frame, Role, Surveyor, Takes, model};
use crate::analysis::flow::catalogue::{Sense, Word};
use crate::analysis::flow::link::{Meaning, Placed, Scope, Type};
use crate::analysis::flow::routes::has_free_part;
use crate::code::lang::ir::{Op, Param, Term};

/// The annotations and calls by which a framework provides a parameter or a field, also those that
/// the alias of its type holds.
pub(in crate::analysis::flow::routes) fn providers<'p>(
    scope: Scope<'p>,
    declaration: Term<'p>,
) -> Vec<Placed<'p>> {
    let given = declaration
        .as_param()
        .and_then(|it| it.default)
        .or(declaration.as_assign().map(|it| it.value));
    let own = declaration.annotations().chain(given.filter(|it| it.is_call()));
    let alias =
        declaration.written_type().and_then(|_| scope.declared_type(declaration).definition);
    let aliased = alias.and_then(|at| scope.view.open(at)).into_iter().flat_map(|(scope, term)| {
        term.subtree().take(40).filter(|it| it.is_call()).map(move |it| (scope, it))
    });
    own.map(|it| (scope, it)).chain(aliased).collect()
}

fn binds_itself(scope: Scope, class: Meaning) -> bool {
    let Type::Class(at) = class.of else { return false };
    let is_binder = |it: Term| {
        scope.module.api().idioms(|it| &it.model_binders).any(|end| it.name().ends_with(end))
    };
    scope.view.term(at).is_some_and(|it| it.children_of(Op::Function).any(is_binder))
}

impl<'p> Surveyor<'p> {
    pub(super) fn take_request(&mut self, function: Term<'p>, takes: Takes) {
        for parameter in function.parameters() {
            let meaning = self.frame.scope.declared_type(parameter.term);
            let value = self.given(parameter, takes).meaning(meaning);
            parameter.target.into_iter().for_each(|target| self.bind(target, value));
        }
    }

    fn given(&mut self, parameter: Param<'p>, takes: Takes) -> Value {
        let (scope, Some(target)) = (self.frame.scope, parameter.target) else {
            return Value::default();
        };
        let (module, api) = (scope.module, scope.module.api());
        let (own, written) = (module.sense(target), parameter.term.written_type());
        let of_type = written.map(|it| module.sense(it)).unwrap_or_default();
        let providers = providers(scope, parameter.term);
        let sent =
            providers.iter().find(|it| api.annotated_input(api.key(it.1.last_name())).is_some());
        let name = scope.semantics().bare(target.name());
        let name = sent
            .and_then(|it| it.1.subtree().take(8).find_map(Term::text))
            .filter(|it| !it.is_empty())
            .unwrap_or(name);
        let is_in_route = has_free_part(&self.route, name).is_some();
        let is_about_caller = |sense: Sense| sense.ends(Word::Caller) || sense.ends(Word::Owner);

        if of_type.is(Word::NoCaller) {
            return Value::default();
        }
        if sent.is_none() && !is_in_route {
            let injected =
                providers.iter().find(|it| api.routes_list(|it| &it.injected, it.1.last_name()));
            let provided = injected.and_then(|&(scope, call)| self.provided(scope, call));
            if own.ends(Word::Caller)
                || of_type.ends(Word::Caller)
                || providers.iter().any(|it| is_about_caller(api.sense(it.1.last_name())))
                || injected.is_some() && is_about_caller(own)
            {
                return Value::IDENTITY | provided.unwrap_or_default();
            }
            if injected.is_some() {
                return provided.unwrap_or_default();
            }
            if own.is(Word::Request) && takes != Takes::Input
                || of_type.ends(Word::Request) && !self.is_payload(parameter)
            {
                self.ask_request(parameter);
                return Value::REQUEST;
            }
            if of_type.ends(Word::Layer) || own.is(Word::Continuation) {
                return Value::default();
            }
        }
        let class =
            Some(scope.declared_type(parameter.term)).filter(|it| matches!(it.of, Type::Class(_)));
        let is_named_for_class =
            written.is_some_and(|it| plain(it.last_name()).ends_with(&plain(name)));
        if let (Takes::Rows, Some(written), Some(class)) = (takes, written, class)
            && (is_in_route || is_named_for_class && self.has_part_for(name))
        {
            let id = self.id(name);
            // A model that loads its rows itself may do so for the caller alone.
            let model =
                model::in_name(api, written.last_name()).filter(|_| !binds_itself(scope, class));
            self.select(id.ids, model, parameter.term);
            return Value { rows: id.ids, ..Value::default() };
        }
        match api.sense(name) {
            sense if sense.ends(Word::Caller) => Value::IDENTITY,
            sense if is_in_route || sense.ends(Word::Id) && self.role == Role::Handler => {
                self.id(name)
            }
            _ if takes == Takes::Request && sent.is_none() => Value::REQUEST,
            _ => Value::INPUT,
        }
    }

    /// Whether the address has a part of this name in any spelling, or an id that nothing has taken.
    fn has_part_for(&self, name: &str) -> bool {
        let mut parts = self.route.split('{').skip(1).filter_map(|it| it.split('}').next());
        parts.any(|it| plain(it) == plain(name) || it == "id" && self.ids.is_empty())
    }

    /// A class of the project that is called a request, and extends none, is what the client sent.
    fn is_payload(&self, parameter: Param) -> bool {
        let scope = self.frame.scope;
        let class = scope.declared_type(parameter.term);
        matches!(class.of, Type::Class(_))
            && scope.symbols_of(class).next().is_none()
            && scope.semantics().has_implicit_this
    }

    /// A class of requests may say itself who may send one.
    fn ask_request(&mut self, parameter: Param<'p>) {
        let scope = self.frame.scope;
        let class = scope.declared_type(parameter.term);
        let method = super::guarding_method(scope, class).and_then(|at| scope.view.open(at));
        if let Some((inner, function)) = method.filter(|_| self.callers.is_empty()) {
            self.statement = scope.at(parameter.term);
            let answer = self.enter(
                Frame { this: Value::REQUEST.meaning(class), ..Frame::new(inner, function) },
                |_| (),
            );
            self.note_answer(answer, parameter.term);
        }
    }

    /// What the project's function gives that a provider names.
    fn provided(&mut self, scope: Scope<'p>, provider: Term<'p>) -> Option<Value> {
        let named = provider.first_argument()?;
        let Type::Function(at) = scope.meaning_of(named.callee().unwrap_or(named)).of else {
            return None;
        };
        let (inner, function) = scope.view.open(at).filter(|_| self.may_enter(at))?;
        let checks = self.survey.checks.len();
        let frame = Frame { call: Some((scope, named)), ..Frame::new(inner, function) };
        let value = self.enter(frame, |it| it.take_request(function, Takes::Input));
        let is_guard = self.survey.checks.len() > checks;
        // A handler's providers are listed as its guards by their own names.
        if self.role == Role::Handler && self.callers.is_empty() {
            self.survey.checks.truncate(checks);
        }
        Some(if is_guard && !named.is(Op::Text) && value.rows == 0 {
            Value::IDENTITY
        } else {
            value
        })
    }
}
