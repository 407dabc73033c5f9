//! Calls that run a function which they are given, such as `map(escape, names)`.

use super::arguments::Call;
use super::{Evaluator, Value};
use crate::analysis::flow::catalogue::Effect;
use crate::analysis::flow::key::ANY_PART;
use crate::analysis::flow::taint::Taints;
use crate::code::lang::ir::Op;

impl<'p> Evaluator<'_, 'p> {
    /// What the first two parameters hold of the closure that is a call's next argument.
    pub(super) fn given_to_closure(&mut self, call: &Call<'p>, effect: Effect) -> [Taints; 2] {
        let later = call.term.arguments().nth(1).filter(|_| call.arguments.is_empty());
        match (effect, later, call.arguments.first()) {
            (Effect::Offers, _, Some((_, value))) => [Taints::default(), value.taints.clone()],
            (Effect::Maps, Some(list), _) if call.receiver.is_none() => {
                [self.value(list).taints.read(ANY_PART), Taints::default()]
            }
            (Effect::Applies, Some(first), _) => [self.value(first).taints, Taints::default()],
            _ => [call.receiver_taints().read(ANY_PART), Taints::default()],
        }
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
