//! What a function does with the input that a caller gives it, and how a call uses that.

use std::sync::Arc;

use foldhash::HashMap;

use super::arguments::Call;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::entry::Sink;
use crate::analysis::flow::key::{ANY_PART, SOME_PART, is_named, part_named};
use crate::analysis::flow::kind::{Kind, Kinds};
use crate::analysis::flow::link::{At, Meaning, Type};
use crate::analysis::flow::taint::{Access, Action, Origin, Taint, Taints, mark};
use crate::code::lang::Semantics;
use crate::code::lang::ir::{Op, Param, Takes, Term};

/// A summary takes no more sinks of one kind for one parameter, unless they are sure.
const MAX_HITS: usize = 64;
/// It keeps this many before a sure one is lost.
const MAX_SURE_HITS: usize = 1024;

/// The parameters that hold input. Following the others would lead through most of a project.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Given {
    None,
    One(u16),
    All,
}

impl Given {
    pub(super) fn of(parameters: &[Taints]) -> Given {
        let mut live = (0..=u16::MAX).zip(parameters).filter(|(_, taints)| taints.is_live());
        match (live.next(), live.next()) {
            (None, _) => Given::None,
            (Some((place, _)), None) => Given::One(place),
            _ => Given::All,
        }
    }

    pub(super) fn has(self, place: u16) -> bool {
        self == Given::All || self == Given::One(place)
    }
}

/// A function to summarise.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Target {
    pub(crate) function: At,
    pub(crate) given: Given,
    /// Few objects hold input, so a method's own is followed only for the callers whose does.
    pub(crate) has_tainted_object: bool,
    /// For how many calls down the result of an unknown call is taken for stored data.
    pub(crate) row_depth: u8,
}

impl From<At> for Target {
    fn from(function: At) -> Target {
        Target { function, given: Given::All, has_tainted_object: false, row_depth: 0 }
    }
}

/// A parameter reaches a sink.
#[derive(Clone)]
pub(crate) struct Hit {
    pub(in crate::analysis::flow) taint: Taint,
    pub(crate) sink: At,
    pub(crate) entry: Arc<Sink>,
}

impl Hit {
    /// Those that share it compete for room.
    fn class(&self) -> (Origin, Kind, bool) {
        (self.taint.access.origin, self.entry.kind, self.entry.stores)
    }

    fn rank(&self) -> impl Ord + use<> {
        (self.class(), self.sink, self.taint.access.parts, self.taint.held)
    }

    fn is_same(&self, other: &Hit) -> bool {
        self.sink == other.sink
            && Arc::ptr_eq(&self.entry, &other.entry)
            && self.taint.is_same(&other.taint)
    }
}

impl PartialEq for Hit {
    fn eq(&self, other: &Hit) -> bool {
        self.is_same(other) && self.taint == other.taint
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Summary {
    pub(in crate::analysis::flow) returns: Taints,
    /// Sorted by rank.
    pub(crate) hits: Vec<Hit>,
    /// What it tests, if it can throw.
    pub(in crate::analysis::flow) checks: Vec<Access>,
    /// For each call of a parameter: its place, the place of an argument, and what that holds.
    pub(in crate::analysis::flow) callbacks: Vec<(u16, u8, Taints)>,
}

pub(crate) type Summaries = HashMap<Target, Summary>;

impl Summary {
    pub(in crate::analysis::flow) fn widened(mut self, later: Summary) -> Summary {
        self.returns.add_all(later.returns);
        later.hits.into_iter().for_each(|hit| _ = self.add(hit));
        let new: Vec<_> = later.checks.into_iter().filter(|it| !self.checks.contains(it)).collect();
        self.checks.extend(new);
        self.callbacks = later.callbacks;
        self
    }

    /// False if there was no room.
    pub(super) fn add(&mut self, hit: Hit) -> bool {
        let ((_, kind, stores), rank) = (hit.class(), hit.rank());
        let place = self.hits.partition_point(|it| it.rank() < rank);
        let mut alike = self.hits[place..].iter_mut().take_while(|it| it.rank() == rank);
        if let Some(known) = alike.find(|it| it.is_same(&hit)) {
            let (marks, lands) =
                (known.taint.marks | hit.taint.marks, known.taint.lands | hit.taint.lands);
            if hit.taint.is_sure(kind) && !known.taint.is_sure(kind) {
                *known = hit;
            }
            (known.taint.marks, known.taint.lands) = (marks, lands);
            return true;
        }
        let start = self.hits.partition_point(|it| it.class() < hit.class());
        let rivals = self.hits[start..].partition_point(|it| it.class() == hit.class());
        let matters = hit.taint.is_sure(kind) && !stores;
        let has_room = rivals < if matters { MAX_SURE_HITS } else { MAX_HITS };
        if has_room {
            self.hits.insert(place, hit);
        }
        has_room || !matters
    }
}

/// What a call of the project's own function came to.
#[derive(Default)]
pub(super) struct Summarised {
    pub(super) returns: Taints,
    /// The kinds of sink that its arguments reached.
    pub(super) reached: Kinds,
    /// As in the summary, with the caller's input.
    pub(super) callbacks: Vec<(u16, u8, Taints)>,
}

/// The input of the caller's that a taint of the callee's stands for.
fn substitute(inner: &Taint, given: &Taints, call: At) -> Taints {
    let read = inner.access.parts().fold(given.clone(), Taints::read);
    read.map(|mut taint| {
        if inner.has(mark::DERIVED) {
            taint.flatten(0);
        }
        inner.held.into_iter().rev().filter(|&part| part != 0).for_each(|part| taint.hold(part));
        taint.follow(inner);
        if taint.is_live() {
            taint.trail.push(call, Action::Passed);
            taint.trail.append(&inner.trail);
        }
        Some(taint)
    })
}

impl<'p> Call<'p> {
    /// What the call gives for each of a function's parameters.
    pub(super) fn given_to(&self, function: Term, semantics: &Semantics) -> Vec<Taints> {
        let mut positional = self.positional();
        let keyed = || self.arguments.iter().filter(|(term, _)| term.is(Op::Keyed));
        let gather = |arguments: &mut dyn Iterator<Item = &(Term, Value)>| {
            let mut all = Taints::default();
            for (term, value) in arguments {
                let part = if term.is(Op::Keyed) { part_named(term.name()) } else { ANY_PART };
                all.add_all(value.taints.clone().with(|it| {
                    if !term.is(Op::Spread) {
                        it.hold(part)
                    }
                }));
            }
            all
        };
        let spread = gather(&mut self.arguments.iter().filter(|(term, _)| term.is(Op::Spread)));
        let given = |parameter: Param| {
            let name = semantics.bare(parameter.name());
            match parameter.takes() {
                Takes::Rest => gather(&mut positional),
                Takes::Keywords => gather(&mut keyed()),
                Takes::One
                    if spread.iter().any(|it| is_named(it.held[0]))
                        && !keyed().any(|it| it.0.name() == name)
                        && positional.clone().next().is_none_or(|it| it.0.is(Op::Spread)) =>
                {
                    spread.clone().read(part_named(name))
                }
                Takes::One => match keyed()
                    .find(|(term, _)| term.name() == name)
                    .or_else(|| positional.next())
                {
                    Some((term, value)) if term.is(Op::Spread) => {
                        value.taints.clone().read(ANY_PART)
                    }
                    Some((_, value)) => value.taints.clone(),
                    None => Taints::default(),
                },
            }
        };
        function.parameters().map(given).collect()
    }
}

impl<'p> Evaluator<'_, 'p> {
    /// None unless the call runs code of the project. `may_guess` allows finding it by its name.
    pub(super) fn call_own(
        &mut self,
        call: &Call<'p>,
        target: Meaning,
        may_guess: bool,
    ) -> Option<Summarised> {
        let (functions, is_certain) = self.functions_called(call, target, may_guess);
        if functions.is_empty() {
            let Type::Class(class) = target.of else { return self.run_query(call, target) };
            return Some(Summarised {
                returns: self.fields_given(call, class),
                ..Summarised::default()
            });
        }
        let mut all = Summarised::default();
        for function in functions {
            let one = self.call_function(call, function, is_certain)?;
            all.returns.alternate(one.returns);
            all.reached = all.reached | one.reached;
            all.callbacks.extend(one.callbacks);
        }
        Some(all)
    }

    /// Whether a call of a function of this name in a file can matter.
    pub(super) fn is_worth_following(&self, call: &Call<'p>, file: u32, name: &str) -> bool {
        call.has_live_argument()
            || self.row_depth > 1
            || self.scope.view.may_give_input(file, self.api.key(name))
    }

    fn call_function(
        &mut self,
        call: &Call<'p>,
        function: At,
        is_certain: bool,
    ) -> Option<Summarised> {
        let declaration = self.scope.view.term(function)?;
        let implicit = call.receiver.is_none() && self.scope.semantics().has_implicit_this;
        let mut object = match call.term.is(Op::New) {
            false if implicit => self.state.get(super::state::THIS).unwrap_or_default().taints,
            _ => call.receiver_taints(),
        };
        // An object that is a plain parameter would have every one of its methods summarised.
        let has_tainted_object = object
            .live()
            .any(|it| it.is_held() || !matches!(it.access.origin, Origin::Parameter(_)));
        let mut result = Summarised::default();
        let may_hand_over = || {
            call.callbacks.is_some()
                && self.scope.view.readers_in(function.file).contains(&function)
        };
        if has_tainted_object
            || self.is_worth_following(call, function.file, declaration.name())
            || may_hand_over()
        {
            let mut given = call.given_to(declaration, self.scope.semantics());
            if !is_certain {
                object.change(|it| it.doubt(Kinds::ALL));
                given.iter_mut().for_each(|taints| taints.change(|it| it.doubt(Kinds::ALL)));
            }
            let row_depth = self.row_depth.saturating_sub(1);
            let target =
                Target { function, given: Given::of(&given), has_tainted_object, row_depth };
            result = self.apply_summary(target, &given, &object, call.term, call.key());
            if !is_certain {
                result.returns.change(|it| it.doubt(Kinds::ALL));
            }
            if declaration.is_constructor() {
                let names = declaration.parameters().map(Param::name);
                for (name, taints) in names.zip(given) {
                    result.returns.add_all(taints.with(|it| it.hold(self.part_for(name))));
                }
            }
        }
        if !has_tainted_object && call.arguments.is_empty() {
            result.returns.add_all(self.result_of_receiver(call, call.callee.name()));
        }
        Some(result)
    }

    /// A class without a constructor takes its fields by name or in order.
    fn fields_given(&self, call: &Call<'p>, class: At) -> Taints {
        let mut fields =
            self.scope.view.term(class).into_iter().flat_map(|it| it.children_of(Op::Assign));
        let mut all = Taints::default();
        for (term, value) in call.arguments.iter().filter(|_| call.has_live_argument()) {
            let field =
                if term.is(Op::Keyed) { Some(*term) } else { fields.next().and_then(Term::target) };
            all.add_all(value.taints.clone().with(|taint| match field {
                // A map that is spread keeps its keys, and so does a request that a form is given.
                _ if term.is(Op::Spread)
                    || term.is_map()
                    || taint.is_whole_request() && !taint.is_held() => {}
                Some(field) => taint.hold(part_named(field.name())),
                None => taint.doubt(Kinds::ALL),
            }));
        }
        all
    }

    /// `key` is the part of the request that the call asks for, if the function reads one.
    pub(super) fn apply_summary(
        &mut self,
        target: Target,
        given: &[Taints],
        object: &Taints,
        call: Term<'p>,
        key: u32,
    ) -> Summarised {
        let mut result = Summarised::default();
        self.analysis.needs.push(target);
        let Some(summary) = self.summaries.get(&target) else {
            // Until the summary is there the input may pass, so that later calls ask for theirs at once.
            given.iter().for_each(|taints| {
                result.returns.add_all(taints.clone().with(|it| it.doubt(Kinds::ALL)))
            });
            return result;
        };
        let (none, at) = (Taints::default(), self.scope.at(call.callee().unwrap_or(call)));
        let given_for = |origin| match origin {
            Origin::Parameter(place) => given.get(usize::from(place)).unwrap_or(&none),
            _ => object,
        };
        self.spend(summary.hits.len() / 4);
        for hit in &summary.hits {
            let taints = substitute(&hit.taint, given_for(hit.taint.access.origin), at);
            for taint in taints.live() {
                result.reached = result.reached | hit.entry.kind.into();
                self.reach(&hit.entry, taint.clone(), hit.sink, at);
            }
        }
        if summary.hits.iter().any(|it| it.entry.raw) {
            self.analysis.shows = true;
            self.analysis.shown.extend(
                given.iter().chain([object]).any(|it| !it.is_empty()).then_some(target.function),
            );
        }
        for (parameter, place, held) in &summary.callbacks {
            let mut all = Taints::default();
            for inner in held.iter() {
                all.add_all(match inner.is_input() {
                    true => inner.clone().into(),
                    false => substitute(inner, given_for(inner.access.origin), at),
                });
            }
            result.callbacks.push((*parameter, *place, all));
        }
        for inner in summary.returns.iter() {
            if inner.is_input() {
                let mut taint = inner.clone();
                taint.access.parts =
                    taint.access.parts.map(|part| if part <= SOME_PART { 0 } else { part });
                taint.access.extend(key);
                taint.trail.push(at, Action::Returned);
                result.returns.alternate(self.state.checked(taint.into()));
            } else {
                result.returns.alternate(substitute(inner, given_for(inner.access.origin), at));
            }
        }
        for access in summary.checks.iter().filter(|it| it.origin != Origin::This) {
            self.suspect(
                access.parts().fold(given_for(access.origin).clone(), Taints::read).live(),
            );
        }
        result
    }
}
