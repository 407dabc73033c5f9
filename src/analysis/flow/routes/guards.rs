//! The guards that a route, or a part of the way to it, has gathered.

use serde::{Deserialize, Serialize};

use super::guard::{Guard, Holder};

const MAX_GUARDS: usize = 64;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Guards {
    pub(super) all: Vec<Guard>,
    /// What says that anyone may come.
    pub(super) openings: Vec<Guard>,
    /// The names of middleware that is taken away again.
    pub(super) lifted: Vec<String>,
}

pub(super) fn push(guards: &mut Vec<Guard>, new: Guard) {
    if guards.len() < MAX_GUARDS
        && !guards.iter().any(|it| it.is_like(&new) && it.place == new.place)
    {
        guards.push(new);
    }
}

impl Guards {
    pub(super) fn add(&mut self, guard: Guard) {
        push(&mut self.all, guard);
    }

    pub(super) fn add_all(&mut self, other: &Guards) {
        other.all.iter().for_each(|it| self.add(it.clone()));
        other.openings.iter().for_each(|it| push(&mut self.openings, it.clone()));
        self.lifted.extend(other.lifted.iter().take(MAX_GUARDS - self.lifted.len()).cloned());
    }

    /// Each of `below` holds for the addresses with its start.
    pub(super) fn add_below(&mut self, below: &[(String, Guards)], address: &str) {
        let applying = below.iter().filter(|(start, _)| super::address::lies_below(address, start));
        applying.for_each(|(_, guards)| self.add_all(&guards.clone().held_by(Holder::Group)));
    }

    pub(super) fn held_by(mut self, holder: Holder) -> Guards {
        self.all.iter_mut().chain(&mut self.openings).for_each(|it| it.holder = holder);
        self
    }
}
