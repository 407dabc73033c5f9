//! Types, as far as telling one call from another needs them.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::analysis::metrics::members::Variance;

pub(super) type ClassId = u32;

/// A type with more parts than this loses its arguments, so that none can grow without end.
const MAX_PARTS: u32 = 40;

/// Each with its box, from narrow to wide.
pub(super) const PRIMITIVES: [(&str, &str); 9] = [
    ("byte", "Byte"),
    ("short", "Short"),
    ("char", "Character"),
    ("int", "Integer"),
    ("long", "Long"),
    ("float", "Float"),
    ("double", "Double"),
    ("boolean", "Boolean"),
    ("void", "Void"),
];

/// An index into [`PRIMITIVES`].
#[derive(Clone, Copy, Debug, Hash, PartialEq, PartialOrd)]
pub(super) struct Primitive(pub(super) usize);

impl Primitive {
    const CHAR: Primitive = Primitive(2);
    pub(super) const INT: Primitive = Primitive(3);
    pub(super) const BOOLEAN: Primitive = Primitive(7);
    pub(super) const VOID: Primitive = Primitive(8);

    pub(super) fn named(name: &str) -> Option<Primitive> {
        PRIMITIVES.iter().position(|&(known, _)| known == name).map(Primitive)
    }

    pub(super) fn name(self) -> &'static str {
        PRIMITIVES[self.0].0
    }

    pub(super) fn widens_to(self, wider: Primitive) -> bool {
        self == wider || self < wider && wider < Primitive::BOOLEAN && wider != Primitive::CHAR
    }
}

#[derive(Clone, Debug, Default)]
pub(super) enum Ty<'p> {
    #[default]
    Unknown,
    Null,
    Primitive(Primitive),
    Class(ClassId, Arguments<'p>),
    /// Named in the code, but in neither the project nor the JDK.
    Missing(&'p str, Arguments<'p>),
    /// With its bound, here and below.
    Variable(&'p str, Arc<Ty<'p>>),
    Wildcard(Variance, Arc<Ty<'p>>),
    /// What a wildcard stands for in one value.
    Captured(Variance, Arc<Ty<'p>>),
    Array(Arc<Ty<'p>>),
    Lambda {
        arity: u32,
        has_result: bool,
    },
    MethodReference,
}

/// None for a raw type, and for one that is not generic.
pub(super) type Arguments<'p> = Option<Arc<[Ty<'p>]>>;

pub(super) fn arguments<'p>(types: impl ExactSizeIterator<Item = Ty<'p>>) -> Arguments<'p> {
    (types.len() > 0).then(|| types.collect())
}

/// What type variables stand for, by name. The first entry for a name holds.
pub(super) type Bindings<'p> = Vec<(&'p str, Ty<'p>)>;

impl<'p> Ty<'p> {
    pub(super) fn raw(class: ClassId) -> Ty<'p> {
        Ty::Class(class, None)
    }

    pub(super) fn array(self) -> Ty<'p> {
        Ty::Array(Arc::new(self))
    }

    pub(super) fn class(&self) -> Option<ClassId> {
        if let Ty::Class(class, _) = self { Some(*class) } else { None }
    }

    pub(super) fn variable_name(&self) -> &'p str {
        if let Ty::Variable(name, _) = self { name } else { "" }
    }

    pub(super) fn is_unknown(&self) -> bool {
        matches!(self, Ty::Unknown)
    }

    pub(super) fn arguments(&self) -> &[Ty<'p>] {
        match self {
            Ty::Class(_, Some(arguments)) | Ty::Missing(_, Some(arguments)) => arguments,
            _ => &[],
        }
    }

    fn map_arguments(&self, change: impl FnMut(&Ty<'p>) -> Ty<'p>) -> Ty<'p> {
        let changed = arguments(self.arguments().iter().map(change));
        match self {
            Ty::Class(class, _) => Ty::Class(*class, changed),
            Ty::Missing(name, _) => Ty::Missing(name, changed),
            _ => self.clone(),
        }
    }

    pub(super) fn without_arguments(&self) -> Ty<'p> {
        match self {
            Ty::Class(class, _) => Ty::raw(*class),
            Ty::Missing(name, _) => Ty::Missing(name, None),
            _ => self.clone(),
        }
    }

    pub(super) fn substitute(&self, bindings: &Bindings<'p>) -> Ty<'p> {
        match self {
            _ if bindings.is_empty() => self.clone(),
            Ty::Variable(name, _) => {
                bindings.iter().find(|(bound, _)| bound == name).map_or(self, |(_, ty)| ty).clone()
            }
            Ty::Array(element) => element.substitute(bindings).array(),
            Ty::Wildcard(variance, bound) => {
                Ty::Wildcard(*variance, Arc::new(bound.substitute(bindings)))
            }
            _ => self.map_arguments(|argument| argument.substitute(bindings)),
        }
    }

    /// The type of a value that is declared with this type.
    pub(super) fn capture(&self) -> Ty<'p> {
        self.map_arguments(|argument| match argument {
            Ty::Wildcard(variance, bound) => Ty::Captured(*variance, bound.clone()),
            _ => argument.clone(),
        })
    }

    /// What a wildcard names, whichever way it bounds.
    pub(super) fn without_wildcard(&self) -> &Ty<'p> {
        if let Ty::Wildcard(_, bound) = self { bound.without_wildcard() } else { self }
    }

    pub(super) fn bounded_in_size(self) -> Ty<'p> {
        fn fits(ty: &Ty, room: &mut u32) -> bool {
            let Some(left) = room.checked_sub(1) else { return false };
            *room = left;
            match ty {
                Ty::Array(inner) | Ty::Wildcard(_, inner) | Ty::Captured(_, inner) => {
                    fits(inner, room)
                }
                _ => ty.arguments().iter().all(|argument| fits(argument, room)),
            }
        }
        match self {
            _ if fits(&self, &mut { MAX_PARTS }) => self,
            Ty::Class(..) | Ty::Missing(..) => self.without_arguments(),
            _ => Ty::Unknown,
        }
    }
}

/// Types hash alike when Eclipse's compiler prints them alike, since CK compares that text.
impl Hash for Ty<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Ty::Primitive(primitive) => primitive.hash(state),
            Ty::Class(class, arguments) => (class, arguments).hash(state),
            Ty::Missing(name, arguments) => (name, arguments).hash(state),
            Ty::Variable(name, _) => name.hash(state),
            Ty::Wildcard(variance, bound) => (variance, bound).hash(state),
            Ty::Array(element) => element.hash(state),
            _ => {}
        }
    }
}

/// A hash that is the same on every run, and long enough to stand for the value.
pub(super) fn identity_of(value: impl Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}
