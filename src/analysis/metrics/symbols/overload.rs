//! Which method a call means.

use super::class::{CONSTRUCTOR, Method};
use super::table::Table;
use super::ty::{Bindings, Primitive, Ty, identity_of};

/// Methods of one name, or constructors, that are compared with each other.
const MAX_CANDIDATES: usize = 100;

#[derive(Clone)]
pub(super) struct Callee<'t, 'p> {
    /// The class that declares the method, with the arguments that the receiver gives it.
    pub(super) owner: Ty<'p>,
    pub(super) method: &'t Method<'p>,
}

impl<'p> Method<'p> {
    pub(super) fn takes(&self, count: usize) -> bool {
        count == self.parameters.len() || self.is_variadic && count + 1 >= self.parameters.len()
    }

    pub(super) fn is_void(&self) -> bool {
        matches!(self.returns, Ty::Primitive(Primitive::VOID))
    }

    /// The type wanted at a position, if arguments are spread over a variadic parameter or not.
    pub(super) fn parameter(&self, position: usize, spread: bool) -> Option<&Ty<'p>> {
        match self.parameters.last() {
            Some(Ty::Array(element)) if spread && position + 1 >= self.parameters.len() => {
                Some(element)
            }
            _ => self.parameters.get(position),
        }
    }
}

/// Java tries these in turn, and stops at the first in which a method applies.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Plain,
    Boxing,
    Spreading,
}

impl<'p> Table<'p> {
    /// The methods of a name that a type has, nearest first, without those that are overridden.
    pub(super) fn candidates<'t>(&'t self, receiver: &Ty<'p>, name: &str) -> Vec<Callee<'t, 'p>> {
        let mut found: Vec<Callee> = Vec::new();
        for (distance, ancestor) in self.ancestors_of(receiver).iter().enumerate() {
            let nearer = found.len();
            let methods = ancestor.class().map_or(&[][..], |class| self.methods_named(class, name));
            for method in methods.iter().filter(|method| distance == 0 || !method.is_private) {
                let owner = match method.is_static {
                    true => ancestor.without_arguments(),
                    false => self.inherited(receiver, ancestor),
                };
                let callee = Callee { owner, method };
                if !found[..nearer].iter().any(|known| self.overrides(known, &callee)) {
                    found.push(callee);
                }
                if found.len() == MAX_CANDIDATES {
                    return found;
                }
            }
        }
        found
    }

    pub(super) fn constructors<'t>(&'t self, owner: &Ty<'p>) -> Vec<Callee<'t, 'p>> {
        let all = owner.class().map_or(&[][..], |class| self.methods_named(class, CONSTRUCTOR));
        let callee = |method| Callee { owner: owner.clone(), method };
        all.iter().take(MAX_CANDIDATES).map(callee).collect()
    }

    fn overrides(&self, nearer: &Callee<'_, 'p>, further: &Callee<'_, 'p>) -> bool {
        let erased = |callee: &Callee<'_, 'p>| {
            let bindings = self.owner_bindings(callee);
            let parameters = callee.method.parameters.iter();
            parameters.fold(0, |all, ty| identity_of((all, self.erase(&ty.substitute(&bindings)))))
        };
        nearer.method.parameters.len() == further.method.parameters.len()
            && erased(nearer) == erased(further)
    }

    /// What the variables of the callee's class stand for, where the method does not hide them.
    pub(super) fn owner_bindings(&self, callee: &Callee<'_, 'p>) -> Bindings<'p> {
        let mut bindings = self.bindings(&callee.owner);
        let hiding = &callee.method.variables;
        bindings.retain(|(name, _)| hiding.iter().all(|own| own.variable_name() != *name));
        bindings
    }

    /// The index of the most specific candidate that applies, or else of the closest.
    pub(super) fn choose(&self, candidates: &[Callee<'_, 'p>], values: &[Ty<'p>]) -> usize {
        let wanted = |callee: &Callee<'_, 'p>, phase, count| -> Vec<Ty<'p>> {
            let bindings = self.owner_bindings(callee);
            let at = |position| callee.method.parameter(position, phase == Phase::Spreading);
            (0..count).filter_map(at).map(|ty| ty.substitute(&bindings)).collect()
        };
        for phase in [Phase::Plain, Phase::Boxing, Phase::Spreading] {
            let mut applicable = Vec::new();
            for (index, callee) in candidates.iter().enumerate() {
                let (method, count) = (callee.method, values.len());
                let (in_phase, count) = match phase {
                    Phase::Spreading => (method.is_variadic, count.max(method.parameters.len())),
                    _ => (method.parameters.len() == count, count),
                };
                let parameters = if in_phase { wanted(callee, phase, count) } else { continue };
                let applies =
                    values.iter().zip(&parameters).all(|(value, parameter)| match phase {
                        Phase::Plain => self.is_subtype(value, parameter),
                        _ => self.fits_with_boxing(value, parameter),
                    });
                applicable.extend(applies.then_some((index, parameters)));
            }
            let is_best = |(_, ours): &&(usize, Vec<Ty<'p>>)| {
                applicable.iter().all(|(_, theirs)| self.is_as_specific(ours, theirs, values))
            };
            // An argument of unknown type can leave no best one. Eclipse then takes the first.
            if let Some((index, _)) = applicable.iter().find(is_best).or(applicable.first()) {
                return *index;
            }
        }
        let matches = |&index: &usize| {
            let pairs = values.iter().zip(&candidates[index].method.parameters);
            pairs.filter(|(value, parameter)| self.fits_with_boxing(value, parameter)).count()
        };
        (0..candidates.len()).rev().max_by_key(matches).unwrap_or(0)
    }

    fn is_as_specific(&self, ours: &[Ty<'p>], theirs: &[Ty<'p>], values: &[Ty<'p>]) -> bool {
        let is_void = |ty| self.function_of(ty).is_some_and(|(_, method)| method.is_void());
        ours.iter().zip(theirs).enumerate().all(|(position, (ours, theirs))| {
            let is_lambda = matches!(values.get(position), Some(Ty::Lambda { .. }));
            self.is_subtype(ours, theirs) || is_lambda && is_void(theirs) && !is_void(ours)
        })
    }
}
