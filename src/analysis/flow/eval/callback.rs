//! Calls that run a function which they are given, such as `map(escape, names)`.

use super::arguments::Call;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::Effect;
use crate::analysis::flow::key::ANY_PART;
use crate::analysis::flow::link::Type;
use crate::analysis::flow::taint::Taints;
use crate::code::lang::ir::{Op, Param};

impl<'p> Evaluator<'_, 'p> {
    /// What the first two parameters hold of the closure that is a call's next argument.
    pub(super) fn given_to_closure(&mut self, call: &Call<'p>, effect: Effect) -> [Taints; 2] {
        let later = call.term.arguments().nth(1).filter(|_| call.arguments.is_empty());
        match (effect, later, call.arguments.first()) {
            (Effect::Offers, _, Some((_, value))) => [Taints::default(), value.taints.clone()],
            (Effect::Maps, Some(list), _) if call.receiver.is_none() => {
                [self.value(list).taints.read(ANY_PART), Taints::default()]
            }
            (Effect::Visits, ..) => [(); 2].map(|()| call.receiver_taints().read(ANY_PART)),
            (Effect::Applies, Some(first), _) => [self.value(first).taints, Taints::default()],
            _ => [call.receiver_taints().read(ANY_PART), Taints::default()],
        }
    }

    /// Notes a call of one of the function's parameters, whose caller knows what that runs.
    pub(super) fn note_callback(&mut self, call: &Call<'p>) {
        let is_invoked = self.api.is_idiom(|it| &it.invokers, call.callee.name());
        let called = call.callee.object().filter(|_| is_invoked).unwrap_or(call.callee);
        if !called.is(Op::Name) || !self.state.has(called.name_id()) {
            return;
        }
        let is_called = |it: Param| it.target.is_some_and(|it| it.name_id() == called.name_id());
        let own = self.scope.module.function_at(called.index);
        let Some(parameter) = own.parameters().position(is_called) else { return };
        for (place, (_, value)) in (0..4).zip(&call.arguments).filter(|it| it.1.1.taints.is_live())
        {
            let all = &mut self.analysis.summary.callbacks;
            match all.iter_mut().find(|it| (usize::from(it.0), it.1) == (parameter, place)) {
                Some(known) => known.2.add_all(value.taints.clone()),
                None => all.push((parameter as u16, place, value.taints.clone())),
            }
        }
    }

    /// Runs the arguments that the project's function calls with input. Gives what they return.
    pub(super) fn run_callbacks(
        &mut self,
        call: &Call<'p>,
        callbacks: &[(u16, u8, Taints)],
    ) -> Taints {
        let mut returned = Taints::default();
        for (parameter, (argument, value)) in (0..).zip(call.positional()) {
            let mut given = <[Taints; 4]>::default();
            let own = callbacks.iter().filter(|it| it.0 == parameter);
            own.for_each(|(_, place, taints)| given[usize::from(*place)].add_all(taints.clone()));
            if !given.iter().any(Taints::is_live) {
                continue;
            }
            returned.add_all(match value.meaning.of {
                _ if argument.is(Op::Function) => {
                    self.closure(*argument, |it| it.bind_closure_parameters(None, &given)).taints
                }
                Type::Function(at) => {
                    self.apply_summary(at.into(), &given, &Taints::default(), call.term, 0).returns
                }
                _ => Taints::default(),
            });
        }
        returned
    }

    /// Runs the first argument on each element.
    pub(super) fn map(&mut self, mut call: Call<'p>) -> Value {
        if let Some(returned) = call.callbacks.take() {
            return Value::holding(returned);
        }
        let Some((function, _)) = call.arguments.first().cloned() else { return Value::default() };
        let listed = call.arguments.get(1).filter(|_| call.receiver.is_none());
        let list = listed.map_or_else(|| call.receiver_taints(), |(_, it)| it.taints.clone());
        let element = Value::holding(list.read(ANY_PART));
        let term = listed.map_or(function, |(term, _)| *term);
        call.arguments.splice(1.., [(term, element)]);
        Value::holding(self.run_first_argument(call).taints)
    }

    /// Runs the first argument with the others.
    pub(super) fn run_first_argument(&mut self, mut call: Call<'p>) -> Value {
        if call.arguments.is_empty() || !call.has_live_argument() {
            return Value::holding(call.callbacks.unwrap_or_default());
        }
        let (function, value) = call.arguments.remove(0);
        let (receiver, target) = match function.op() {
            Op::Text => (None, self.scope.named(function.name())),
            Op::Name | Op::Field => self.callee(function, call.arguments.len()),
            // `f(...)` stands for the function itself.
            Op::Call
                if function.arguments().all(|it| it.is(Op::Other))
                    && function.first_argument().is_some() =>
            {
                self.callee(function.callee().unwrap_or(function), call.arguments.len())
            }
            _ => (None, value.meaning),
        };
        let target = self.resolve(function, receiver.is_some(), target);
        // Following `a.forEach(b.map)` any further would never end.
        if matches!(target.known.effect, Effect::Maps | Effect::Applies) {
            return Value::default();
        }
        self.complete(Call { callee: function, receiver, ..call }, target).0
    }
}
