//! Variables that pass from one script to another, or that are made from the parts of a value.

use super::arguments::Call;
use super::state::{OUTER, THIS, VIEW};
use super::{Evaluator, Target, Value};
use crate::analysis::flow::key::{Key, part_named};
use crate::analysis::flow::link::{At, Meaning};
use crate::analysis::flow::taint::Taints;
use crate::code::lang::ir::Term;

impl<'p> Evaluator<'_, 'p> {
    /// The part of an object, or of a script's variables, that a variable stands for.
    pub(super) fn part_for(&self, variable: &str) -> Key {
        part_named(self.scope.semantics().bare(variable))
    }

    /// An included script is called with the caller's variables as the parts of its object.
    pub(super) fn include(&mut self, call: &Call<'p>) {
        let variables = self.variables_as_parts();
        let file = (!variables.is_empty()).then(|| self.scope.included_file(call.term)).flatten();
        file.into_iter()
            .for_each(|file| self.run_script(At { file, index: 0 }, &variables, call.term));
    }

    pub(super) fn run_script(&mut self, script: At, variables: &Taints, call: Term<'p>) {
        let target = Target { has_tainted_object: true, ..script.into() };
        self.apply_summary(target, &[], variables, call, 0);
    }

    pub(super) fn variables_as_parts(&mut self) -> Taints {
        let has_steps = self.spend(self.state.len() / 8);
        let ids = if has_steps { self.state.tainted_variables() } else { Vec::new() };
        let mut variables = Taints::default();
        for id in ids.into_iter().filter(|&id| id != THIS && id != VIEW) {
            let taints = self.state.get(id).unwrap_or_default().taints;
            let name = (id != OUTER).then(|| self.part_for(self.scope.module.program.name(id)));
            variables
                .add_all(taints.with(|taint| name.into_iter().for_each(|name| taint.hold(name))));
        }
        variables
    }

    /// A map of the variables that the arguments name.
    pub(super) fn compact(&mut self, call: &Call<'p>) -> Value {
        let names = call.term.subtree().filter_map(Term::text);
        let wanted: Vec<_> = names.map(part_named).collect();
        Value::holding(self.variables_as_parts().only(|it| wanted.contains(&it.held[0])))
    }

    pub(super) fn extract(&mut self, parts: Taints) {
        let mut outer = self.state.get(OUTER).unwrap_or_default();
        outer.taints.add_all(parts);
        self.state.set(OUTER, outer, Meaning::UNKNOWN);
    }

    /// The input in a variable that the function has not set.
    pub(super) fn outer_variable(&self, name: Term) -> Taints {
        let may_be_outer = self.scope.semantics().has_sigil(name.name()) || self.is_in_template();
        let outer: Option<Value> = may_be_outer.then(|| self.state.get(OUTER)).flatten();
        let read = outer.unwrap_or_default().taints.read(self.part_for(name.name()));
        // Another script may have set the variable instead.
        self.state.checked(read.with(|taint| {
            if taint.is_input() {
                taint.doubt(crate::analysis::flow::kind::Kinds::ALL)
            }
        }))
    }
}
