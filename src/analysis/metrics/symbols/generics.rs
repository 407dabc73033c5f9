//! What a generic method's variables stand for in one call, and so what a lambda is given.

use super::overload::Callee;
use super::ty::{Bindings, Ty};
use super::typer::{Typer, arguments_of};
use crate::analysis::metrics::members::{Target, Term, TermId};

impl<'t, 'p> Typer<'t, 'p> {
    /// The declared parameter that takes an argument.
    fn parameter(
        &mut self,
        call: TermId,
        callee: &Callee<'t, 'p>,
        position: usize,
    ) -> Option<&'t Ty<'p>> {
        let (given, method) = (arguments_of(self.members, call), callee.method);
        let is_array_given = method.is_variadic
            && given.len() == method.parameters.len()
            && position + 1 == given.len()
            && matches!(self.ty(given[position]), Ty::Array(_));
        method.parameter(position, method.is_variadic && !is_array_given)
    }

    /// From the receiver, and from the arguments that are not lambdas.
    fn plain_bindings(&mut self, call: TermId, callee: &Callee<'t, 'p>) -> Bindings<'p> {
        let mut bindings = self.table.owner_bindings(callee);
        let variables = &callee.method.variables;
        let given = if variables.is_empty() { &[] } else { arguments_of(self.members, call) };
        for (position, &argument) in given.iter().enumerate() {
            if let Some(parameter) = self.parameter(call, callee, position) {
                self.table.infer(variables, parameter, &self.ty(argument).capture(), &mut bindings);
            }
        }
        bindings
    }

    /// Also from what lambdas return. A variable that nothing decides is its bound.
    pub(super) fn all_bindings(&mut self, call: TermId, callee: &Callee<'t, 'p>) -> Bindings<'p> {
        let mut bindings = self.plain_bindings(call, callee);
        let variables = &callee.method.variables;
        let given = if variables.is_empty() { &[] } else { arguments_of(self.members, call) };
        for (position, &argument) in given.iter().enumerate() {
            if let Some(result) = self.function_result(argument)
                && let Some(parameter) = self.parameter(call, callee, position)
                && let Some((owner, function)) = self.table.function_of(parameter)
            {
                let wanted = function.returns.substitute(&self.table.bindings(&owner));
                self.table.infer(variables, &wanted, &result, &mut bindings);
            }
        }
        bindings
            .extend(variables.iter().map(|open| (open.variable_name(), self.table.erase(open))));
        bindings
    }

    /// What a lambda or a method reference returns.
    fn function_result(&mut self, function: TermId) -> Option<Ty<'p>> {
        match self.members.term(function) {
            Term::Lambda { result, .. } => Some(self.ty(result?)),
            Term::MethodReference { receiver, name } => {
                let (receiver, name) = (self.receiver(receiver), self.members.name(name));
                if name == "new" {
                    return Some(receiver);
                }
                let callee = self.table.candidates(&receiver, name).into_iter().next()?;
                Some(callee.method.returns.substitute(&self.table.owner_bindings(&callee)))
            }
            _ => None,
        }
    }

    /// The type that is wanted at a place. Variables that nothing decides are unknown in it.
    /// What stands at the place is a lambda, or else a call.
    fn wanted(&mut self, target: Target, for_lambda: bool) -> Option<Ty<'p>> {
        let (call, position) = match target {
            Target::Typed(term) => return Some(self.ty(term)),
            Target::Argument { call, position } => (call, position as usize),
        };
        let callee = self.callee(call)?;
        let (table, method) = (self.table, callee.method);
        // A call that is an argument would need its own type for the plain bindings.
        let mut bindings = if for_lambda {
            self.plain_bindings(call, &callee)
        } else {
            table.owner_bindings(&callee)
        };
        // As in `sort(comparing(x -> ..))`, where only the outer call knows what `x` is.
        if !method.variables.is_empty()
            && let Some(&outer) = self.targets.get(&call)
            && let Some(result) = self.nested(|typer| typer.wanted(outer, false))
        {
            table.infer(&method.variables, &method.returns, &result, &mut bindings);
        }
        bindings.extend(method.variables.iter().map(|open| (open.variable_name(), Ty::Unknown)));
        Some(
            method.parameter(position, method.is_variadic)?.substitute(&bindings).bounded_in_size(),
        )
    }

    /// Whether this lambda, or one around it, is handed to a method or a type that is not known.
    pub(super) fn is_handed_to_library(&mut self, lambda: TermId) -> bool {
        let Term::Lambda { outer, target, .. } = self.members.term(lambda) else { return false };
        let is_handed = match target {
            Target::Typed(wanted) => matches!(self.ty(wanted), Ty::Missing(..)),
            Target::Argument { call, position } => match self.callee(call) {
                Some(callee) => {
                    let wanted =
                        callee.method.parameter(position as usize, callee.method.is_variadic);
                    matches!(wanted, Some(Ty::Missing(..)))
                }
                // The JDK's constructors are not listed.
                None => self.ty(call).class().is_none(),
            },
        };
        is_handed || self.nested(|typer| typer.is_handed_to_library(outer))
    }

    pub(super) fn lambda_parameter(&mut self, lambda: TermId, position: u32) -> Option<Ty<'p>> {
        let Term::Lambda { target, .. } = self.members.term(lambda) else { return None };
        let (owner, function) = self.table.function_of(&self.wanted(target, true)?)?;
        let declared = function.parameters.get(position as usize)?;
        Some(declared.substitute(&self.table.bindings(&owner)).without_wildcard().clone())
    }
}
