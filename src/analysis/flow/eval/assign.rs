//! Assignments: to a variable, to a part of one, and to a pattern.

use super::state::{Check, Subject, THIS, VariableId};
use super::text::Joiner;
use super::{Evaluator, Value};
use crate::analysis::flow::key::{Key, SOME_PART, part_named, position};
use crate::analysis::flow::kind::Kinds;
use crate::analysis::flow::link::{Meaning, Type};
use crate::analysis::flow::taint::{Action, Taints, mark};
use crate::code::lang::ir::{Assign, AssignKind, Op, Term};

impl<'p> Evaluator<'_, 'p> {
    pub(super) fn assignment(&mut self, assignment: Assign<'p>) -> Value {
        let Assign { term, target, value: assigned } = assignment;
        // An import is found where its name is used, which spares loading the files of the others.
        let is_variable = !target.is(Op::Name) || self.scope.semantics().has_sigil(target.name());
        let binds_import = assigned.as_import().is_some_and(|import| {
            if import.member.is_some() { assignment.declares() } else { !is_variable }
        });
        if binds_import && self.function.index == 0 {
            return Value::default();
        }
        let (mut value, kind) = (self.value(assigned), assignment.kind());
        match kind {
            AssignKind::Sets | AssignKind::Declares => {}
            AssignKind::Appends => {
                let mut joiner = Joiner::default();
                for part in [self.value(target), value] {
                    joiner.push(self.text_of(&part), part);
                }
                value = joiner.finish();
            }
            AssignKind::Defaults => value.alternate(self.value(target)),
            AssignKind::Computes => value = Value::of(Meaning::of(Type::Scalar)),
        }
        let at = self.scope.at(term);
        if !assigned.is(Op::Name) {
            value.meaning.definition = Some(self.scope.at(assigned));
        }
        if !value.taints.is_empty() {
            self.note_field(
                target.as_index().and_then(|it| it.key).unwrap_or(target),
                &mut value.taints,
            );
        }
        if matches!(kind, AssignKind::Sets | AssignKind::Declares) || assigned.is(Op::Join) {
            value.taints.change(|taint| {
                if taint.is_live() {
                    taint.trail.push(at, Action::Assigned)
                }
            });
        }
        let is_declaration = assignment.declares() || term.written_type().is_some();
        let declared =
            is_declaration.then(|| self.scope.declared_type(term).made_by(assigned, value.meaning));
        self.assign_to(target, value.clone(), declared);
        value
    }

    /// `declared` is the type that a declaration gives.
    pub(super) fn assign_to(
        &mut self,
        target: Term<'p>,
        mut value: Value,
        declared: Option<Meaning>,
    ) {
        match target.op() {
            Op::Name
                if declared.is_none()
                    && !self.state.has(target.name_id())
                    && self.is_own_field(target) =>
            {
                self.store(target, value.taints, true);
            }
            Op::Name => {
                let declared = declared.unwrap_or_else(|| self.state.declared(target.name_id()));
                value.meaning =
                    self.scope.by_convention(declared.with_value(value.meaning), target);
                self.state.set(target.name_id(), value, declared);
            }
            Op::List => self.destructure(target, value, declared.map(|_| Meaning::UNKNOWN)),
            Op::Or | Op::Spread => target
                .head()
                .or(target.operand())
                .into_iter()
                .for_each(|it| self.assign_to(it, value.clone(), declared)),
            Op::Field | Op::Index => self.assign_to_part(target, value),
            _ => {}
        }
    }

    fn destructure(&mut self, pattern: Term<'p>, whole: Value, declared: Option<Meaning>) {
        for (place, part) in pattern.children().enumerate() {
            let (target, value) = match part.keyed_value() {
                Some(target) => (target, self.part(whole.clone(), part)),
                None => {
                    // Of several results, a library's type is that of the first.
                    let meaning = if place == 0 { whole.meaning } else { Meaning::UNKNOWN };
                    let taints = whole.taints.clone().read(position(place));
                    let chosen = whole.taints.clone().map(|it| it.has(mark::KEY).then_some(it));
                    (
                        part,
                        Value {
                            taints: if taints.is_empty() { chosen } else { taints },
                            ..Value::of(meaning)
                        },
                    )
                }
            };
            self.assign_to(target, value, declared);
        }
    }

    fn assign_to_part(&mut self, target: Term<'p>, value: Value) {
        let object = self.value_of(Self::whole_of(target));
        self.note_raw_name(target);
        let name = target.as_index().map_or(Some(target), |it| it.key.filter(|it| it.is(Op::Text)));
        if let Some(name) = name.filter(|_| value.taints.is_live()) {
            self.reach_assigned_field(name, object.meaning, &value);
        }
        if let Some(element) = target.as_index() {
            self.reach_prototype(target, element, object.meaning);
        }
        // `$_GET["id"] = intval($_GET["id"])` cleans what is read there later.
        let part = Self::part_of(target);
        if part > SOME_PART {
            let cleared = value.taints.iter().fold(Kinds::ALL, |all, taint| all & taint.cleared);
            let doubted =
                value.taints.iter().fold(Kinds::ALL, |all, it| all & (it.cleared | it.doubted));
            let hinted = value.taints.iter().fold(Kinds::ALL, |all, it| all & it.hinted);
            let replaced = object
                .taints
                .map(|it| (!it.is_held() && !it.has(mark::DERIVED)).then(|| it.read(part))?);
            let checks = replaced.iter().map(|it| Check {
                subject: Subject::Access(it.access),
                cleared,
                doubted,
                hinted,
            });
            self.state.add_checks(checks);
        }
        self.store(target, value.taints, true);
    }

    /// What a field or an element is a part of.
    fn whole_of(access: Term<'p>) -> Option<Term<'p>> {
        access.object().or_else(|| Some(access.as_index()?.object))
    }

    fn part_of(access: Term) -> Key {
        access.as_index().map_or_else(|| part_named(access.name()), |it| Self::part_at(it.key))
    }

    /// The variable that an expression is, or is a part of, and that part from the inside out.
    fn root_of(&self, mut place: Term<'p>) -> Option<(Term<'p>, VariableId, Vec<Key>)> {
        let mut parts = Vec::new();
        loop {
            let is_call = place.is(Op::Call);
            match place.op() {
                Op::This => return Some((place, THIS, parts)),
                Op::Name if !self.state.has(place.name_id()) && self.is_own_field(place) => {
                    parts.push(part_named(place.name()));
                    return Some((place, THIS, parts));
                }
                Op::Name => return Some((place, place.name_id(), parts)),
                Op::Field | Op::Index => parts.push(Self::part_of(place)),
                // A chain of calls on one builder.
                Op::Call => place = place.callee()?,
                _ => return None,
            }
            place = if is_call { place.object() } else { Self::whole_of(place) }?;
        }
    }

    /// Adds input to what an expression names. With `replaces`, what a field held before goes.
    pub(super) fn store(&mut self, place: Term<'p>, taints: Taints, replaces: bool) {
        self.update(place, taints, replaces, None);
    }

    /// The same, and notes what the text that a builder holds is like now.
    pub(super) fn update(
        &mut self,
        place: Term<'p>,
        taints: Taints,
        replaces: bool,
        like: Option<&Value>,
    ) {
        let Some((root, id, parts)) = self.root_of(place) else { return };
        let like = like.filter(|_| parts.is_empty());
        let mut whole = match self.state.get(id) {
            Some(whole) if whole.taints.is_empty() && taints.is_empty() && like.is_none() => return,
            Some(whole) => whole,
            None if !taints.is_live() => return,
            None if id == THIS => self.object(root),
            None => self.value(root),
        };
        if let ([part], true) = (&parts[..], replaces) {
            whole.taints =
                whole.taints.map(|it| (*part <= SOME_PART || it.held[0] != *part).then_some(it));
        }
        whole.taints.add_all(taints.with(|taint| parts.iter().for_each(|&part| taint.hold(part))));
        if let Some(like) = like {
            (whole.shape, whole.meaning.text) = (like.shape, like.meaning.text);
        }
        self.state.set(id, whole, self.state.declared(id));
    }
}
