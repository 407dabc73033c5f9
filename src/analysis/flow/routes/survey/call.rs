//! What a call does with the caller and with the request's ids.

use super::value::{Ids, OTHER_ROW, Value, mark, places};
use super::{Frame, MAX_DEPTH, Role, Surveyor, model};
use crate::analysis::flow::catalogue::{Effect, Sense, Word};
use crate::analysis::flow::link::{At, Meaning, Type};
use crate::code::lang::ir::{Call, Op, Term};
use crate::code::lang::name_parts;

/// A call, with the values that it is given.
struct Site<'p> {
    call: Call<'p>,
    sense: Sense,
    meaning: Meaning,
    receiver: Value,
    arguments: Vec<(Term<'p>, Value)>,
    /// All its arguments.
    given: Value,
    /// It calls a method that a model gives its queries.
    is_scope: bool,
}

impl Site<'_> {
    fn all(&self) -> Value {
        self.receiver | self.given
    }

    /// Whether its name says that it asks who calls, or what they may do.
    fn is_policy(&self) -> bool {
        let (sense, asks) =
            (self.sense, self.sense.starts(Word::Demand) || self.sense.starts(Word::Question));
        let is_about_access =
            sense.is_guard() || sense.has(Word::Right) && !sense.has(Word::NoGuard);
        asks && is_about_access && !sense.has(Word::Forgery) && self.call.term.is(Op::Call)
    }
}

impl<'p> Surveyor<'p> {
    pub(super) fn call(&mut self, term: Term<'p>) -> Value {
        let Some(site) = term.as_call().map(|it| self.site(it)) else { return Value::default() };
        let (scope, sense, all) = (self.frame.scope, site.sense, site.all());
        let symbol = scope.module.api().get(site.meaning.symbol);
        let result = scope.result(site.meaning);
        if sense.is(Word::Continuation) {
            self.note_pass(term);
        }
        if symbol.effect == Effect::Neutral && site.is_policy() {
            return Value::of(result);
        }
        let read = self.read(&site);
        if let Some(id) = read.filter(|it| it.ids != 0) {
            return id;
        }
        let (reads, checks) = (self.caller_reads, self.survey.checks.len());
        self.survey.filters_by_caller |= self.callers.is_empty()
            && site.given.has(mark::IDENTITY)
            && !site.is_policy()
            && site
                .call
                .callee
                .subtree()
                .take(4)
                .any(|it| scope.module.sense(it).ends(Word::Layer));
        let followed = self.follow(&site);
        // Where the code was read, a name counts only if that code looks at the caller.
        let is_policy = site.is_policy()
            && (followed.is_none() || self.caller_reads > reads || all.has(mark::CALLER))
            && (sense.has(Word::Right) || all.has(mark::CALLER) || !site.given.is_from_client());
        let mut value = followed.unwrap_or_else(|| self.unfollowed(&site));
        if site.is_scope {
            value = all.derived()
                | Value::marked(if self.caller_reads > reads { mark::CALLER } else { 0 });
            self.meet(all.subjects(), value.has(mark::CALLER), term);
        }
        if is_policy {
            self.meet(all.subjects(), true, term);
            let classes = site.arguments.iter().map(|it| it.0).filter(|it| {
                matches!(it.op(), Op::Name | Op::Import)
                    && matches!(scope.constant(*it).of, Type::Class(_))
            });
            self.open_models.extend(
                classes.filter_map(|it| model::in_name(scope.module.api(), it.last_name())),
            );
            let marks = if sense.has(Word::Right) { mark::RIGHTS } else { mark::IDENTITY };
            value =
                (value | all.derived()).without(mark::INPUT) | Value::marked(mark::CALLER | marks);
        }
        let verifies_caller =
            followed.is_none() && site.given.has(mark::IDENTITY) && self.role != Role::Handler;
        if (is_policy || verifies_caller)
            && sense.starts(Word::Demand)
            && self.survey.checks.len() == checks
        {
            self.note_demand(value, term);
        }
        let names_caller = (sense.ends(Word::Caller) || sense.ends(Word::Owner))
            && term.is(Op::Call)
            && !(sense.starts(Word::Setter)
                || sense.has(Word::NoGuard)
                || sense.is(Word::NoCaller));
        match read {
            Some(read) if followed.is_none() || read.has(mark::CALLER) && value.ids == 0 => read,
            _ if names_caller && !all.is_from_client() && value.subjects() == 0 => {
                value.without(mark::INPUT) | Value::IDENTITY
            }
            _ => value,
        }
        .meaning(result.or(value.meaning))
    }

    fn site(&mut self, call: Call<'p>) -> Site<'p> {
        let (scope, callee, count) = (self.frame.scope, call.callee, call.term.arguments().count());
        let was_comparing = std::mem::take(&mut self.is_comparing);
        let mut is_scope = false;
        let (receiver, meaning) = match callee.object().filter(|_| callee.as_import().is_none()) {
            Some(object) => {
                let receiver = self.value(object);
                let owner = if object.is_super() {
                    scope.parent_of(receiver.meaning)
                } else {
                    receiver.meaning
                };
                let by_prefix = || {
                    let class = Some(callee.root())
                        .filter(|it| it.name().starts_with(char::is_uppercase))
                        .map(|it| scope.constant(it))?;
                    let mut names = scope
                        .module
                        .api()
                        .idioms(|it| &it.scope_prefixes)
                        .map(|it| format!("{it}{}", callee.name()));
                    names.find_map(|it| scope.member(class, &it, None).known())
                };
                let meaning = scope
                    .member(owner, callee.name(), Some(count))
                    .known()
                    .or_else(|| by_prefix().inspect(|_| is_scope = true))
                    .unwrap_or_default();
                let symbol =
                    meaning.symbol.or(|| scope.module.api().on_any(scope.module.key(callee)));
                (receiver, Meaning { symbol, ..meaning })
            }
            None if callee.is(Op::Name) => {
                (Value::default(), self.name(callee, Some(count)).meaning)
            }
            None => {
                let value = self.value(callee);
                (value, value.meaning)
            }
        };
        let (mut arguments, mut given) = (Vec::with_capacity(count), Value::default());
        self.note_tested(receiver);
        for argument in call.term.arguments() {
            let value = match argument.op() {
                Op::Function => self.closure(argument, receiver.derived()),
                _ => self.value(argument),
            };
            self.note_tested(value);
            given = given | value;
            arguments.push((argument, value));
        }
        if matches!(callee.op(), Op::Name | Op::Field) {
            self.note_refusal(callee);
        }
        self.is_comparing = was_comparing;
        Site {
            call,
            sense: self.sense(callee),
            meaning: scope.default_export(meaning),
            receiver,
            arguments,
            given,
            is_scope,
        }
    }

    /// The part of the request, or of the caller, that a getter gives.
    fn read(&mut self, site: &Site<'p>) -> Option<Value> {
        let holds = |it: &Value| {
            it.has(mark::REQUEST | mark::IDENTITY) || it.has(mark::INPUT) && it.subjects() == 0
        };
        let handed = site.arguments.first().map(|it| it.1).filter(|it| it.has(mark::REQUEST));
        let whole = Some(site.receiver).filter(holds).or(handed)?;
        let reads = self.frame.scope.module.api().get(site.meaning.symbol).reads.is_some();
        let is_input = whole.has(mark::REQUEST)
            && !site.sense.ends(Word::Request)
            && (reads || site.sense.has(Word::Input));
        let whole = if is_input { Value::INPUT } else { whole };
        let others = site.arguments.iter().skip(usize::from(!holds(&site.receiver)));
        match others.clone().next() {
            _ if site.is_policy() || others.clone().any(|it| !it.1.is_plain()) => None,
            Some(&(key, _))
                if matches!(key.op(), Op::Text | Op::Name | Op::Field | Op::List)
                    && !site.sense.ends(Word::Path) =>
            {
                let is_path = whole.has(mark::PATH) || site.sense.starts(Word::Question);
                (!is_path).then(|| self.part(whole, key))
            }
            _ => Some(self.part(whole, site.call.callee)),
        }
    }

    pub(super) fn may_enter(&self, function: At) -> bool {
        let is_open = |it: &Frame| it.scope.at(it.function) == function;
        self.callers.len() < MAX_DEPTH && !self.callers.iter().chain([&self.frame]).any(is_open)
    }

    /// Gives what the function returns. `take` binds its parameters.
    pub(super) fn enter(&mut self, frame: Frame<'p>, take: impl FnOnce(&mut Self)) -> Value {
        let function = frame.function;
        let outer = std::mem::replace(
            &mut self.frame,
            Frame { outer_conditions: self.conditions.len(), ..frame },
        );
        self.callers.push(outer);
        take(self);
        self.run(function);
        let Some(outer) = self.callers.pop() else { return Value::default() };
        std::mem::replace(&mut self.frame, outer).returned
    }

    fn target(&self, site: &Site<'p>) -> Option<At> {
        let (scope, callee, count) = (self.frame.scope, site.call.callee, site.arguments.len());
        let has_body = |at: &At| scope.view.term(*at).is_some_and(|it| it.body().is_some());
        let is_of_project = matches!(site.receiver.meaning.of, Type::Class(_));
        match site.meaning.of {
            Type::Function(at) if has_body(&at) => Some(at),
            Type::Function(_) => {
                scope.overrides(site.receiver.meaning, callee, count, |_| true).into_iter().next()
            }
            Type::Class(_)
                if site.call.term.is(Op::Call) && callee.name().starts_with(char::is_lowercase) =>
            {
                super::guarding_method(scope, site.meaning)
            }
            Type::Unknown | Type::Class(_)
                if callee.is(Op::Field)
                    && site.call.term.is(Op::Call)
                    && site.receiver.meaning.of != Type::Library =>
            {
                let is_telling = name_parts(callee.name()).count() > 2
                    || !site.sense.starts(Word::Query) && name_parts(callee.name()).count() > 1;
                let is_implied = is_of_project && scope.semantics().declares_methods_apart;
                let found = (is_telling || is_implied)
                    .then(|| scope.namesakes(callee, count, 2, |_| true))?;
                let mut others = found.into_iter().filter(|&it| self.may_enter(it));
                others.next().filter(|_| others.next().is_none())
            }
            _ => None,
        }
    }

    /// None if the call's code is not known, or not worth reading.
    fn follow(&mut self, site: &Site<'p>) -> Option<Value> {
        let (all, sense) = (site.all(), site.sense);
        let is_named = sense.is_guard()
            || sense.starts(Word::Demand)
            || sense.has(Word::Right)
            || sense.has(Word::Caller)
            || sense.ends(Word::Owner);
        let is_worth = self.callers.len() < 2
            || is_named
            || all.subjects() != 0
            || all.has(mark::REQUEST | mark::IDENTITY | mark::INPUT);
        let at = is_worth.then(|| self.target(site))?.filter(|&it| self.may_enter(it))?;
        let (scope, function) = self.frame.scope.view.open(at)?;
        let this = if site.call.callee.is(Op::Field) { site.receiver } else { self.frame.this };
        let this = this.meaning(
            if matches!(site.receiver.meaning.of, Type::Class(_))
                && site.meaning.of == Type::Function(at)
            {
                this.meaning
            } else {
                scope.this()
            },
        );
        let checks = self.survey.checks.len();
        let frame = Frame {
            this,
            call: Some((self.frame.scope, site.call.term)),
            ..Frame::new(scope, function)
        };
        let returned = self.enter(frame, |it| {
            let mut positional = site.arguments.iter().filter(|it| !it.0.is(Op::Keyed));
            for parameter in function.parameters().skip(usize::from(site.is_scope)) {
                let keyed = site
                    .arguments
                    .iter()
                    .find(|it| it.0.is(Op::Keyed) && it.0.name() == parameter.name());
                let value = keyed.or_else(|| positional.next()).map(|it| it.1).unwrap_or_default();
                let meaning = scope.declared_type(parameter.term).with_value(value.meaning);
                parameter
                    .target
                    .into_iter()
                    .for_each(|target| it.bind(target, value.meaning(meaning)));
            }
        });
        let mut options = site.call.term.subtree().take(30).filter(|it| it.is(Op::Keyed));
        if options.any(|it| {
            self.sense(it).has(Word::Open)
                && it.keyed_value().is_some_and(|it| it.name().eq_ignore_ascii_case("true"))
        }) {
            self.survey.checks.truncate(checks);
        }
        Some(returned)
    }

    fn unfollowed(&mut self, site: &Site<'p>) -> Value {
        let (scope, term, sense, all) = (self.frame.scope, site.call.term, site.sense, site.all());
        let (api, with_caller) = (scope.module.api(), all.has(mark::CALLER));
        let symbol = api.get(site.meaning.symbol);
        if symbol.fills.is_some() || symbol.effect == Effect::Decodes {
            let filled = site.arguments.last().filter(|it| it.0.is(Op::Name) && it.1.is_plain());
            filled.into_iter().for_each(|it| self.bind(it.0, Value::INPUT.meaning(it.1.meaning)));
        }
        let root = term.root();
        let is_bystander = sense.starts(Word::Bystander)
            || self.sense(root).ends(Word::Bystander)
            || term.receiver().is_some_and(|it| self.sense(it).ends(Word::Bystander));
        let is_on_input = site.receiver.has(mark::INPUT)
            && site.receiver.rows == 0
            && !sense.starts(Word::Question);
        if term.is(Op::New) || is_bystander || is_on_input {
            return all.derived();
        }
        self.survey.changes_data |= sense.starts(Word::Setter);
        if sense.starts(Word::Query) {
            self.survey.reads_data |=
                !site.receiver.has(mark::REQUEST) && !sense.starts(Word::Question);
            self.survey.filters_by_caller |= site.given.has(mark::CALLER);
            let model = (site.given.ids != 0)
                .then(|| model::of_query(scope, site.call, site.receiver.meaning));
            self.select(site.given.ids, model.flatten(), term);
            self.meet(all.subjects(), with_caller, term);
            let rows = all.subjects() | if all.has(mark::INPUT) { OTHER_ROW } else { 0 };
            let result = Value { ids: 0, rows, ..all.derived().without(mark::INPUT | mark::PATH) };
            // A builder keeps what it is given.
            let builder = Some(root)
                .filter(|it| it.is(Op::Name))
                .and_then(|it| self.frame.locals.iter_mut().find(|own| own.0 == it.name_id()));
            builder
                .into_iter()
                .filter(|it| {
                    !it.1.has(mark::REQUEST | mark::IDENTITY)
                        && !matches!(it.1.meaning.of, Type::Class(_))
                        && sense.has(Word::Filter)
                })
                .for_each(|it| it.1 = it.1 | result);
            return result;
        }
        // What is not known may check an id against the caller that it is given with.
        let may_check = site.meaning.of != Type::Library && !sense.starts(Word::Setter);
        match sense.starts(Word::Question) {
            true => self.meet(all.subjects(), with_caller, term),
            false if may_check && with_caller => self.meet(all.ids, true, term),
            false => {}
        }
        // A conversion keeps what its one argument is.
        if site.arguments.len() == 1 && site.receiver.is_plain() {
            all.without(mark::REQUEST).meaning(Meaning::UNKNOWN)
        } else {
            all.derived()
        }
    }

    pub(super) fn select(&mut self, ids: Ids, model: Option<String>, term: Term) {
        let Some(model) = model else { return };
        for place in places(ids) {
            self.ids[place]
                .selects
                .get_or_insert_with(|| (model.clone(), self.frame.scope.at(term)));
        }
    }
}
