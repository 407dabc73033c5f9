//! Goes once through a handler or a guard, and through what it calls. It notes where the caller is
//! tested, which rows the request's ids select, and which of those ids are tied to the caller.

mod call;
mod check;
mod expression;
mod model;
mod parameters;
mod value;

pub(super) use check::{Certainty, Check};
use check::{Condition, Passes};
pub(super) use parameters::providers;
pub(super) use value::plain;
use value::{Ids, Value};

use super::Selection;
use crate::analysis::flow::catalogue::Word;
use crate::analysis::flow::link::{At, Meaning, Scope, Type};
use crate::code::lang::ir::{Op, Term};

/// A survey gives up after this many terms, and follows calls this deep.
const MAX_STEPS: usize = 8000;
const MAX_DEPTH: usize = 5;

#[derive(Default)]
pub(super) struct Survey {
    pub(super) checks: Vec<Check>,
    pub(super) selections: Vec<Selection>,
    /// The names of the ids that are tied to the caller.
    pub(super) ties: Vec<String>,
    /// Whether rows are looked up by who calls.
    pub(super) filters_by_caller: bool,
    /// Whether it makes a query, and whether it changes something.
    pub(super) reads_data: bool,
    pub(super) changes_data: bool,
    /// Whether it lets a request go on that has no caller.
    pub(super) is_optional: bool,
    /// Whether it lets a request go on under no condition.
    pub(super) passes_freely: bool,
    /// The starts of the only addresses that it checks, and of those that it lets pass.
    pub(super) only: Vec<String>,
    pub(super) except: Vec<String>,
    pub(super) is_cut_short: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Handler,
    /// Middleware, which refuses by not going on.
    Guard,
    /// A guard that answers yes or no.
    Predicate,
}

/// An id of the request.
struct Id {
    name: String,
    /// The model that it first selects a row of, and where.
    selects: Option<(String, At)>,
}

/// One call of a function.
struct Frame<'p> {
    scope: Scope<'p>,
    function: Term<'p>,
    /// The call that led here, with its scope.
    call: Option<(Scope<'p>, Term<'p>)>,
    locals: Vec<(u32, Value)>,
    this: Value,
    returned: Value,
    /// All that has been tested of the caller so far.
    tested: Value,
    /// How many conditions were open when it began.
    outer_conditions: usize,
    /// It has returned for a request without a caller, so what follows holds only for the others.
    has_let_pass: bool,
}

struct Surveyor<'p> {
    role: Role,
    /// The address of the route.
    route: String,
    /// The parts of the literals that have been met.
    literals: Vec<Vec<(&'p str, Value)>>,
    frame: Frame<'p>,
    callers: Vec<Frame<'p>>,
    conditions: Vec<Condition<'p>>,
    /// The statement of the first function that is being gone through.
    statement: At,
    ids: Vec<Id>,
    /// Ids that are compared with each other or looked up together, and whether with the caller.
    meetings: Vec<(Ids, bool, At)>,
    /// The models that a policy is asked about as a whole.
    open_models: Vec<String>,
    passes: Passes,
    /// How often the caller has been read, and a refusal met.
    caller_reads: usize,
    refusals: usize,
    /// A status that is only compared with is no refusal.
    is_comparing: bool,
    steps: usize,
    survey: Survey,
}

impl<'p> Frame<'p> {
    fn new(scope: Scope<'p>, function: Term<'p>) -> Self {
        Frame {
            scope,
            function,
            call: None,
            locals: Vec::new(),
            this: Value::of(scope.this()),
            returned: Value::default(),
            tested: Value::default(),
            outer_conditions: 0,
            has_let_pass: false,
        }
    }
}

/// `route` is its address.
pub(super) fn of_handler<'p>(
    scope: Scope<'p>,
    function: Term<'p>,
    route: &str,
    takes: Takes,
) -> Survey {
    let mut surveyor = Surveyor::new(scope, function, Role::Handler);
    surveyor.route = route.replace("[...", "{").replace('[', "{");
    surveyor.take_request(function, takes);
    surveyor.run(function);
    surveyor.finish()
}

/// What a handler's parameters are, where nothing else shows it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Takes {
    /// The request, the response and their like.
    Request,
    /// What the client has sent.
    Input,
    /// The same, or the row that a part of the address names.
    Rows,
}

/// None unless the project has its code.
pub(super) fn of_guard(scope: Scope, guard: Meaning) -> Option<Survey> {
    let at = match guard.of {
        Type::Function(at) => at,
        Type::Class(_) => guarding_method(scope, guard)?,
        _ => return None,
    };
    let (scope, function) = scope.view.open(at).filter(|it| it.1.body().is_some())?;
    let gives_truth = |it: Term| it.is(Op::Return) && it.operand().is_some_and(check::is_false);
    let is_predicate = matches!(guard.of, Type::Class(_)) || function.subtree().any(gives_truth);
    let mut surveyor =
        Surveyor::new(scope, function, if is_predicate { Role::Predicate } else { Role::Guard });
    surveyor.take_request(function, Takes::Request);
    surveyor.run(function);
    surveyor.note_gated_pass();
    Some(surveyor.finish())
}

pub(super) fn guarding_method(scope: Scope, class: Meaning) -> Option<At> {
    scope.lineage(class).find_map(|ancestor| {
        let Type::Class(at) = ancestor.of else { return None };
        let (scope, class) = scope.view.open(at)?;
        let mut methods = class.children_of(Op::Function).filter(|it| it.body().is_some());
        methods.find(|it| scope.module.sense(*it).is(Word::Method)).map(|it| scope.at(it))
    })
}

impl<'p> Surveyor<'p> {
    fn new(scope: Scope<'p>, function: Term<'p>, role: Role) -> Self {
        Surveyor {
            role,
            route: String::new(),
            literals: Vec::new(),
            frame: Frame::new(scope, function),
            callers: Vec::new(),
            conditions: Vec::new(),
            statement: scope.at(function),
            ids: Vec::new(),
            meetings: Vec::new(),
            open_models: Vec::new(),
            passes: Passes::default(),
            caller_reads: 0,
            refusals: 0,
            is_comparing: false,
            steps: 0,
            survey: Survey::default(),
        }
    }

    fn run(&mut self, function: Term<'p>) {
        function.body().into_iter().for_each(|body| _ = self.value(body));
    }

    /// The value that stands for the request's id of this name.
    fn id(&mut self, name: &str) -> Value {
        let place =
            self.ids.iter().position(|it| plain(&it.name) == plain(name)).unwrap_or_else(|| {
                self.ids.push(Id { name: name.trim_start_matches('$').into(), selects: None });
                self.ids.len() - 1
            });
        Value {
            ids: Ids::checked_shl(1, place as u32).unwrap_or(0) & !value::OTHER_ROW,
            ..Value::INPUT
        }
    }

    fn meet(&mut self, ids: Ids, is_with_caller: bool, term: Term) {
        let ids = ids & !value::OTHER_ROW;
        if ids != 0 && (is_with_caller || ids.count_ones() > 1) {
            self.meetings.push((ids, is_with_caller, self.frame.scope.at(term)));
        }
    }

    /// Where each id is tied to the caller, itself or through another that is.
    fn ties(&self) -> Vec<Option<At>> {
        let (mut places, mut tied) = (vec![None; self.ids.len()], 0);
        let next = |tied: Ids| {
            self.meetings.iter().find(|it| it.0 & !tied != 0 && (it.1 || it.0 & tied != 0))
        };
        while let Some(&(ids, _, at)) = next(tied) {
            value::places(ids & !tied).for_each(|it| places[it] = Some(at));
            tied |= ids;
        }
        places
    }

    fn finish(mut self) -> Survey {
        let (view, api, ties) = (self.frame.scope.view, self.frame.scope.module.api(), self.ties());
        for (Id { name, selects }, tie) in self.ids.into_iter().zip(ties) {
            self.survey.ties.extend(tie.map(|_| plain(&name)));
            // A part of an address may also choose a page, a language or a format.
            let sense = api.sense(&name);
            let names_row = |it: &(String, At)| {
                sense.ends(Word::Id)
                    || sense.ends(Word::Key)
                    || plain(&it.0).ends_with(plain(&name).trim_end_matches('s'))
            };
            let Some((model, at)) =
                selects.filter(|it| names_row(it) && !self.open_models.contains(&it.0))
            else {
                continue;
            };
            self.survey.selections.push(Selection {
                id: name,
                model,
                place: view.place(at),
                tie: tie.map(|it| view.place(it)),
            });
        }
        Survey { is_cut_short: self.steps >= MAX_STEPS, ..self.survey }
    }
}
