//! Rules on the fields of a request: schemas, annotations and regular expressions. A rule clears a
//! field only if it bounds the text.

use super::arguments::Call;
use super::state::Check;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::api::Limit;
use crate::analysis::flow::key::{Key, part_named};
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{Meaning, Scope, Type};
use crate::analysis::flow::pattern::Pattern;
use crate::analysis::flow::routes::Registration;
use crate::analysis::flow::settings::mentions;
use crate::analysis::flow::taint::{Taint, Taints};
use crate::code::lang::ir::{Op, Term};

/// A rule is read up to this many terms, and a schema up to this many fields.
const MAX_TERMS: usize = 96;
/// How far one schema is followed into those that it names.
const MAX_DEPTH: u8 = 3;

/// A guess at a secret fits any rule that the secret does.
const BOUNDED: Kinds = Kinds::ALL.without(Kind::Timing);

/// A term, with the scope that it stands in.
pub(super) type Rule<'p> = (Scope<'p>, Term<'p>);

impl Limit {
    /// For a rule that is sure to run.
    pub(super) fn enforce(self, taint: &mut Taint) {
        taint.clear(if self == Limit::Bounded { BOUNDED } else { Kinds::STRUCTURES });
        self.suggest(taint);
    }

    /// For one that runs only if the application has asked for that.
    pub(super) fn suggest(self, taint: &mut Taint) {
        match self {
            Limit::Free => {}
            Limit::Bounded => taint.hint(BOUNDED),
            Limit::Pattern | Limit::Unknown => taint.doubt(Kinds::ALL),
        }
    }
}

/// What a constant stands for.
fn resolved<'p>((scope, term): Rule<'p>) -> Rule<'p> {
    match term.op() {
        Op::Name | Op::Field => scope.defined(term, scope.constant(term)),
        _ => (scope, term),
    }
}

/// The first regular expression in a term, such as `Pattern.compile(NAME).matcher(text)`.
fn pattern_in(rule: Rule, depth: u8) -> Option<Pattern> {
    let (scope, term) = rule;
    term.subtree().take(12).find_map(|part| match part.op() {
        Op::Text => Some(Pattern::parse(part.name().trim_start_matches("regex:"))),
        Op::Literal if part.name().starts_with('/') => Some(Pattern::parse(part.name())),
        Op::Join => Some(None),
        Op::Name | Op::Field if depth < MAX_DEPTH => {
            let inner = resolved((scope, part));
            (inner.0.at(inner.1) != scope.at(part))
                .then(|| pattern_in(inner, depth + 1).map(Some))?
        }
        _ => None,
    })?
}

/// The calls, annotations, options and strings of a rule, each with its name. Nested fields are left out.
fn clauses<'p>(rule: Term<'p>) -> impl Iterator<Item = (&'p str, Term<'p>)> {
    let is_listed = matches!(rule.op(), Op::Text | Op::List);
    let of_term = move |term: Term<'p>| {
        let written = term.text().filter(|_| is_listed).into_iter().flat_map(|it| it.split('|'));
        let named = (term.is_call() || matches!(term.op(), Op::Annotation | Op::Type))
            .then(|| term.last_name());
        let option = term.is(Op::Keyed).then(|| term.name());
        written
            .filter_map(|it| it.split(':').next())
            .chain(named)
            .chain(option)
            .map(move |name| (name, term))
    };
    rule.subtree().take(MAX_TERMS).flat_map(of_term)
}

/// The strongest limit in a rule, and its pattern if that can stall.
fn limit_of(rule: Rule) -> (Limit, bool) {
    let (scope, rule) = resolved(rule);
    let (mut strongest, mut stalls) = (Limit::Free, false);
    let is_enforced =
        |it: &(_, Term)| !it.1.is(Op::Type) || (scope.semantics().converts_to_type)(rule);
    for (name, clause) in clauses(rule).filter(is_enforced) {
        let limit = match scope.module.api().limit(name) {
            Limit::Pattern => {
                let given = clause.keyed_value().or(clause.first_argument()).unwrap_or(clause);
                let is_whole = clause.is(Op::Annotation) && scope.semantics().has_implicit_this;
                let pattern = pattern_in((scope, given), 0);
                stalls |= pattern.as_ref().is_some_and(|it| it.backtracks(is_whole));
                pattern.map_or(Limit::Unknown, |it| {
                    if it.is_tight(is_whole) { Limit::Bounded } else { Limit::Free }
                })
            }
            Limit::Free if clause.is(Op::New) => Limit::Unknown,
            limit => limit,
        };
        strongest = strongest.max(limit);
    }
    let has_code = rule.subtree().take(MAX_TERMS).any(|it| it.is(Op::Function));
    (strongest.max(if has_code { Limit::Unknown } else { Limit::Free }), stalls)
}

/// The fields of a schema, and of those that it extends.
fn fields_of<'p>(schema: Rule<'p>, depth: u8) -> Vec<(Key, Rule<'p>)> {
    let (scope, schema) = resolved(schema);
    let links = std::iter::successors(Some(schema), |it| it.callee().or(it.object()));
    let is_field = |it: &Term| {
        it.keyed_value().is_some_and(|it| schema.is(Op::List) || it.is_call() || it.is(Op::Name))
    };
    let maps = links.flat_map(|it| it.first_argument().or(Some(it))).filter(|it| it.is_map());
    let own = maps.flat_map(Term::children).filter(is_field).take(MAX_TERMS);
    let mut fields: Vec<_> =
        own.filter_map(|it| Some((part_named(it.name()), (scope, it.keyed_value()?)))).collect();
    if depth < MAX_DEPTH && schema.is_call() && schema.root().is(Op::Name) {
        fields.extend(
            fields_of((scope, schema.root()), depth + 1)
                .into_iter()
                .filter(|_| !resolved((scope, schema.root())).1.is(Op::Name)),
        );
    }
    fields
}

impl<'p> Evaluator<'_, 'p> {
    /// What a schema lets through of its call's first argument.
    pub(super) fn validate(&mut self, call: &Call<'p>, is_outcome: bool) -> Value {
        let given =
            call.arguments.iter().find(|it| it.1.taints.is_live()).map(|it| it.1.taints.clone());
        let Some(given) = given else { return Value::default() };
        let receiver = call.callee.object().zip(call.receiver.clone());
        let others = receiver.iter().chain(&call.arguments).filter(|it| !it.1.taints.is_live());
        let mut schemas = others.map(|(term, value)| self.scope.defined(*term, value.meaning));
        let mut valid = match schemas.find(|(_, it)| it.is_call() || it.is_map()) {
            Some(schema) => self.fit(given, schema, call.callee, 0),
            None => given.with(|it| it.doubt(Kinds::ALL)),
        };
        if is_outcome {
            let value = std::mem::take(&mut valid);
            for part in self.api.idioms(|it| &it.outcomes) {
                valid.add_all(value.clone().with(|it| it.hold(part_named(part))));
            }
        }
        Value::holding(valid)
    }

    fn fit(&mut self, given: Taints, schema: Rule<'p>, call: Term<'p>, depth: u8) -> Taints {
        let fields = if depth < MAX_DEPTH { fields_of(schema, 0) } else { Vec::new() };
        if fields.is_empty() {
            let limit = self.apply_rule(&given, schema, call);
            return given.with(|it| limit.enforce(it));
        }
        let mut valid = Taints::default();
        if self.is_open_schema(resolved(schema).1) {
            valid = given.clone();
        }
        for (part, rule) in fields {
            let field = self.fit(given.clone().read(part), rule, call, depth + 1);
            valid.add_all(field.with(|it| it.hold(part)));
        }
        valid
    }

    pub(super) fn is_open_schema(&self, schema: Term) -> bool {
        self.api
            .idiom_lists(|it| &it.open_schemas)
            .any(|it| mentions(schema.subtree().take(8 * MAX_TERMS), it))
    }

    /// A rule whose pattern can stall is itself a sink.
    pub(super) fn apply_rule(&mut self, given: &Taints, rule: Rule<'p>, via: Term<'p>) -> Limit {
        let (limit, stalls) = limit_of(rule);
        for sink in self.api.sinks_at(["<rule>", "pattern"]).filter(|_| stalls) {
            let (at, via) = (rule.0.at(rule.1), self.scope.at(via));
            given.live().for_each(|it| self.reach(sink, it.clone(), at, via));
        }
        limit
    }

    /// Runs the rules of a class's fields on the input that a framework fills it with.
    pub(super) fn fill_class(&mut self, class: Meaning, input: &Taints, via: Term<'p>) {
        let Type::Class(at) = class.of else { return };
        let Some((scope, declaration)) = self.scope.view.open(at) else { return };
        for field in declaration.children_of(Op::Assign).take(MAX_TERMS) {
            let part = field.target().map_or(0, |it| part_named(it.name()));
            self.apply_rule(&input.clone().read(part), (scope, field), via);
        }
    }

    /// What the declaration of a field says, or a method of its class that is about it.
    pub(super) fn limit_of_field(&self, class: Meaning, name: &str) -> Limit {
        let Some((scope, field)) = self.scope.field_in(class, name) else { return Limit::Free };
        let is_about = |method: Term| {
            let is_named = method
                .name()
                .split_once('_')
                .is_some_and(|it| it.1 == name && self.api.check_words.matches(it.0));
            is_named
                || method.annotations().flat_map(Term::arguments).any(|it| it.text() == Some(name))
        };
        let mut methods = scope
            .module
            .class_named(scope.class)
            .into_iter()
            .flat_map(|it| it.children_of(Op::Function));
        limit_of((scope, field)).0.max(if methods.any(is_about) {
            Limit::Unknown
        } else {
            Limit::Free
        })
    }

    /// A form's input is sure in the fields that the form declares as free text.
    pub(super) fn declared_fields(
        &mut self,
        class: Meaning,
        mut input: Taints,
        via: Term<'p>,
    ) -> Taints {
        let Type::Class(at) = class.of else { return input };
        let fields = self.scope.view.term(at).into_iter().flat_map(|it| it.children_of(Op::Assign));
        let whole = input.clone();
        self.fill_class(class, &whole.clone().with(|it| it.doubted = Kinds::NONE), via);
        for name in fields.filter_map(Term::target).take(MAX_TERMS).map(Term::name) {
            let (part, limit) = (part_named(name), self.limit_of_field(class, name));
            self.limited_parts.push((part, limit));
            input.add_all(whole.clone().read(part).with(|it| {
                it.doubted = Kinds::NONE;
                it.hold(part);
            }));
        }
        input
    }

    /// From here on, these rules hold for the request's fields.
    pub(super) fn note_rules(&mut self, rules: Rule<'p>) {
        let limits = fields_of(rules, 0).into_iter().map(|(part, rule)| (part, limit_of(rule).0));
        self.limited_parts.extend(limits);
    }

    /// A class of requests may have a method that gives its rules.
    pub(super) fn note_rules_of_class(&mut self, class: Meaning) {
        for name in self.api.idioms(|it| &it.rule_methods) {
            let Type::Function(at) = self.scope.member(class, name, Some(0)).of else { continue };
            let Some((scope, method)) = self.scope.view.open(at) else { continue };
            method
                .subtree()
                .filter(|it| it.is_map())
                .take(4)
                .for_each(|it| self.note_rules((scope, it)));
        }
    }

    /// A route's options may hold a schema, and its middleware a schema or the rule for one field.
    pub(super) fn note_schema(&mut self, route: &Registration<'p>) {
        self.has_wide_route = is_wide(route.route);
        let others = route.call.arguments().filter(|it| it.index != route.handler.index);
        for part in others.flat_map(Term::own_subtree).take(8 * MAX_TERMS) {
            self.has_schema |= !part.is(Op::Text) && self.api.check_words.matches(part.name());
            let field =
                part.as_call().and_then(|it| it.chain().last()?.term.first_argument()?.text());
            match (part.keyed_value(), field) {
                (Some(rule), _)
                    if rule.is_map()
                        && rule
                            .children()
                            .all(|it| !it.keyed_value().is_some_and(Term::is_map))
                        || rule.is_call() =>
                {
                    self.limited_parts
                        .push((part_named(part.name()), limit_of((self.scope, rule)).0));
                }
                (_, Some(field)) => {
                    self.limited_parts.push((part_named(field), limit_of((self.scope, part)).0))
                }
                _ if part.is(Op::Name) || part.is(Op::Field) => self.note_rules((self.scope, part)),
                _ => {}
            }
        }
    }

    /// A test against a regular expression. Gives the checks that hold if it matches.
    pub(super) fn match_pattern(&mut self, call: &Call<'p>, is_whole: bool) -> Vec<Check> {
        let receiver = call.callee.object().zip(call.receiver.clone());
        let operands = || receiver.iter().chain(&call.arguments);
        let Some((subject, text)) = operands().find(|it| it.1.taints.is_live()) else {
            return Vec::new();
        };
        let mut others = operands().filter(|it| !it.1.taints.is_live());
        let pattern = others
            .find_map(|(term, value)| pattern_in(self.scope.defined(*term, value.meaning), 0));
        if pattern.as_ref().is_some_and(|it| it.backtracks(is_whole)) {
            let (sinks, at) =
                (self.api.sinks_at(["<rule>", "pattern"]), self.scope.at(call.callee));
            for sink in sinks {
                text.taints.live().for_each(|it| self.reach(sink, it.clone(), at, at));
            }
        }
        match pattern {
            Some(pattern) if pattern.is_tight(is_whole) => {
                self.suspect(text.taints.live());
                return self.allow(*subject, text, BOUNDED);
            }
            Some(pattern) if !is_whole && pattern.only_finds_words() => {}
            Some(pattern) if !is_whole && pattern.is_open_ended() => {
                self.suspect_for(text.taints.live(), Kinds::ADDRESSES)
            }
            _ => self.doubt(text.taints.live()),
        }
        Vec::new()
    }
}

/// Whether one of a route's parts may hold slashes.
pub(super) fn is_wide(route: &str) -> bool {
    route.contains(['*', '+']) || ["path:", ":path}", "..."].iter().any(|it| route.contains(it))
}
