//! A call whose receiver and arguments have their values.

use super::Value;
use crate::analysis::flow::key::part_named;
use crate::analysis::flow::taint::Taints;
use crate::code::lang::ir::{Op, Term};

pub(super) struct Call<'p> {
    pub(super) term: Term<'p>,
    pub(super) callee: Term<'p>,
    pub(super) receiver: Option<Value>,
    pub(super) arguments: Vec<(Term<'p>, Value)>,
    /// What the closures among the arguments return.
    pub(super) callbacks: Option<Taints>,
}

impl<'p> Call<'p> {
    pub(super) fn positional(&self) -> impl DoubleEndedIterator<Item = &(Term<'p>, Value)> + Clone {
        self.arguments.iter().filter(|(term, _)| !term.is(Op::Keyed))
    }

    pub(super) fn argument_taints(&self) -> Taints {
        let mut all = Taints::default();
        self.arguments.iter().for_each(|(_, value)| all.add_all(value.taints.clone()));
        all
    }

    pub(super) fn receiver_taints(&self) -> Taints {
        self.receiver.as_ref().map(|receiver| receiver.taints.clone()).unwrap_or_default()
    }

    pub(super) fn all_taints(&self) -> Taints {
        let mut all = self.receiver_taints();
        all.add_all(self.argument_taints());
        all
    }

    pub(super) fn has_live_argument(&self) -> bool {
        self.arguments.iter().any(|(_, value)| value.taints.is_live())
    }

    pub(super) fn first_argument(&self) -> Value {
        self.arguments.first().map(|(_, value)| value.clone()).unwrap_or_default()
    }

    /// The part of the request that `getParameter("id")` and the like ask for, or zero.
    pub(super) fn key(&self) -> u32 {
        let key = self.arguments.iter().take(2).find_map(|(term, _)| term.text());
        key.map_or(0, part_named)
    }
}
