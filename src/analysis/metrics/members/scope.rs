//! Which names are in scope. A binding says where it ends, so leaving a block costs nothing.

use foldhash::HashMap;

use super::outline::{Site, TermId};

/// What a name stands for.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) term: TermId,
    pub(super) site: Site,
    pub(super) is_field: bool,
    /// The index of the first node that does not see it.
    pub(super) until: u32,
}

/// The bindings of each name, innermost last.
#[derive(Default)]
pub(super) struct Scope<'s> {
    latest: HashMap<&'s str, u32>,
    /// Each with the one that it hides.
    bindings: Vec<(Binding, Option<u32>)>,
}

impl<'s> Scope<'s> {
    pub(super) fn bind(&mut self, name: &'s str, binding: Binding) {
        let hidden = self.latest.insert(name, self.bindings.len() as u32);
        self.bindings.push((binding, hidden));
    }

    /// Positions must not go back, since bindings that have ended are dropped on the way.
    pub(super) fn get(&mut self, name: &str, position: u32) -> Option<Binding> {
        let latest = self.latest.get_mut(name)?;
        loop {
            match self.bindings[*latest as usize] {
                (binding, _) if binding.until > position => return Some(binding),
                (_, hidden) => *latest = hidden?,
            }
        }
    }
}
