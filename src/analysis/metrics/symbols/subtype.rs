//! Which types fit which, by Java's rules, with type arguments left aside.

use super::class::Method;
use super::table::Table;
use super::ty::{Bindings, ClassId, Primitive, Ty, identity_of};
use crate::analysis::metrics::members::Variance;

impl<'p> Table<'p> {
    /// `java.lang.Object`.
    fn root(&self) -> Ty<'p> {
        self.object.map_or(Ty::Unknown, Ty::raw)
    }

    /// The type whose members a value has.
    pub(super) fn upper(&self, ty: &Ty<'p>) -> Ty<'p> {
        match ty {
            Ty::Wildcard(Variance::Super, _) | Ty::Captured(Variance::Super, _) => self.root(),
            Ty::Variable(_, bound) | Ty::Wildcard(_, bound) | Ty::Captured(_, bound) => {
                if bound.is_unknown() { self.root() } else { self.upper(bound) }
            }
            _ => ty.clone(),
        }
    }

    pub(super) fn erase(&self, ty: &Ty<'p>) -> Ty<'p> {
        match self.upper(ty) {
            Ty::Array(element) => self.erase(&element).array(),
            upper => upper.without_arguments(),
        }
    }

    pub(super) fn boxed(&self, ty: &Ty<'p>) -> Ty<'p> {
        let Ty::Primitive(primitive) = ty else { return ty.clone() };
        self.boxes.get(primitive.0).copied().map_or(Ty::Unknown, Ty::raw)
    }

    pub(super) fn unboxed(&self, ty: &Ty<'p>) -> Option<Primitive> {
        match self.upper(ty) {
            Ty::Primitive(primitive) => Some(primitive),
            Ty::Class(class, _) => self.boxes.iter().position(|&b| b == class).map(Primitive),
            _ => None,
        }
    }

    /// A type seen as one of its supertypes: `List<A>` as `Iterable<A>`.
    pub(super) fn as_supertype(&self, ty: &Ty<'p>, wanted: ClassId) -> Option<Ty<'p>> {
        let ty = self.upper(ty);
        let declared = self.ancestors_of(&ty).iter().find(|a| a.class() == Some(wanted))?;
        Some(self.inherited(&ty, declared))
    }

    /// Whether a value may be passed for a parameter without boxing.
    pub(super) fn is_subtype(&self, value: &Ty<'p>, parameter: &Ty<'p>) -> bool {
        let parameter = match parameter {
            Ty::Captured(Variance::Super, lower) => self.upper(lower),
            _ => self.upper(parameter),
        };
        match (self.upper(value), &parameter) {
            (Ty::Primitive(value), Ty::Primitive(parameter)) => value.widens_to(*parameter),
            (Ty::Primitive(_), _) | (_, Ty::Primitive(_)) => false,
            (Ty::Unknown | Ty::Null, _) | (_, Ty::Unknown) => true,
            (Ty::Lambda { arity, has_result }, _) => self.function_of(&parameter).map_or(
                matches!(parameter, Ty::Missing(..)),
                |(_, method)| {
                    method.parameters.len() == arity as usize && (has_result || method.is_void())
                },
            ),
            (Ty::MethodReference, _) => {
                matches!(parameter, Ty::Missing(..)) || self.function_of(&parameter).is_some()
            }
            (_, Ty::Class(class, _)) if Some(*class) == self.object => true,
            (Ty::Array(value), Ty::Array(parameter)) => match (&*value, &**parameter) {
                (Ty::Primitive(value), Ty::Primitive(parameter)) => value == parameter,
                (value, parameter) => self.is_subtype(value, parameter),
            },
            (Ty::Array(_), Ty::Class(class, _)) => {
                matches!(self.class(*class).name, "java.io.Serializable" | "java.lang.Cloneable")
            }
            (Ty::Class(value, _), Ty::Class(class, _)) => {
                self.ancestors(value).iter().any(|ancestor| ancestor.class() == Some(*class))
            }
            (Ty::Missing(value, _), Ty::Missing(parameter, _)) => value == *parameter,
            (Ty::Class(value, _), Ty::Missing(name, _)) => {
                let classes = self.ancestors(value).iter().filter_map(Ty::class);
                let mut supertypes = classes.flat_map(|class| self.header(class).supertypes());
                supertypes
                    .any(|supertype| matches!(supertype, Ty::Missing(same, _) if same == name))
            }
            _ => false,
        }
    }

    pub(super) fn fits_with_boxing(&self, value: &Ty<'p>, parameter: &Ty<'p>) -> bool {
        match parameter {
            Ty::Primitive(wanted) => {
                value.is_unknown() || self.unboxed(value).is_some_and(|v| v.widens_to(*wanted))
            }
            _ => self.is_subtype(&self.boxed(value), parameter),
        }
    }

    /// The abstract method of an interface that a lambda may implement, with the type declaring it.
    pub(super) fn function_of(&self, ty: &Ty<'p>) -> Option<(Ty<'p>, &Method<'p>)> {
        let class = ty.class().filter(|&class| self.header(class).is_interface)?;
        self.ancestors(class).iter().find_map(|ancestor| {
            let mut methods = self.body(ancestor.class()?).methods.iter();
            let method = methods.find(|method| method.is_abstract && method.name != "equals")?;
            Some((self.inherited(ty, ancestor), method))
        })
    }

    /// The type of `a ? b : c`.
    pub(super) fn either(&self, first: Ty<'p>, second: Ty<'p>) -> Ty<'p> {
        match (&first, &second) {
            (Ty::Unknown, _) | (_, Ty::Unknown) => Ty::Unknown,
            (Ty::Null, other) | (other, Ty::Null) => self.boxed(other),
            _ if identity_of(&first) == identity_of(&second) => first,
            _ if self.is_subtype(&first, &second) => second,
            _ if self.is_subtype(&second, &first) => first,
            (Ty::Primitive(_), _) | (_, Ty::Primitive(_)) => {
                match self.unboxed(&first).zip(self.unboxed(&second)) {
                    Some((a, b)) => Ty::Primitive(if a.widens_to(b) { b } else { a }),
                    None => self.root(),
                }
            }
            _ => {
                let ancestors = self.ancestors_of(&first).iter();
                let mut ancestors = ancestors.filter(|ancestor| ancestor.class() != self.object);
                let shared = ancestors.find(|ancestor| self.is_subtype(&second, ancestor));
                shared.map_or(self.root(), |shared| self.inherited(&first, shared))
            }
        }
    }

    /// The type of `a + b` and its like.
    pub(super) fn arithmetic(&self, left: &Ty<'p>, right: &Ty<'p>) -> Ty<'p> {
        if let Some(text) =
            [left, right].into_iter().find(|ty| ty.class().is_some() && ty.class() == self.string)
        {
            return text.clone();
        }
        let Some((left, right)) = self.unboxed(left).zip(self.unboxed(right)) else {
            return Ty::Unknown;
        };
        Ty::Primitive(Primitive(left.0.max(right.0).max(Primitive::INT.0)))
    }

    /// Binds those of `variables` that a parameter's type shows to be part of a value's type.
    pub(super) fn infer(
        &self,
        variables: &[Ty<'p>],
        parameter: &Ty<'p>,
        value: &Ty<'p>,
        found: &mut Bindings<'p>,
    ) {
        match (parameter, value) {
            (_, Ty::Unknown | Ty::Null | Ty::Lambda { .. } | Ty::MethodReference) => {}
            (Ty::Variable(name, _), _) => {
                let is_open = variables.iter().any(|variable| variable.variable_name() == *name);
                if is_open && found.iter().all(|(bound, _)| bound != name) {
                    found.push((name, self.boxed(value.without_wildcard())));
                }
            }
            (Ty::Wildcard(_, bound), _) => self.infer(variables, bound, value, found),
            (Ty::Array(parameter), Ty::Array(value)) => {
                self.infer(variables, parameter, value, found)
            }
            (Ty::Class(class, Some(parameters)), _) => {
                let seen = self.as_supertype(value, *class).unwrap_or_default();
                for (parameter, value) in parameters.iter().zip(seen.arguments()) {
                    self.infer(variables, parameter, value, found);
                }
            }
            _ => {}
        }
    }
}
