//! A class's supertypes, fields and methods, each worked out when it is first asked for.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::ty::Ty;

/// The name under which Java's constructors are listed.
pub(super) const CONSTRUCTOR: &str = "<init>";

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Project {
        file: u32,
        index: u32,
    },
    /// With the JDK's table from the class's line on.
    Jdk(&'static str),
}

pub(super) struct Class<'p> {
    /// With its package, and `$` before a nested name.
    pub(super) name: &'p str,
    pub(super) origin: Origin,
    pub(super) header: OnceLock<Header<'p>>,
    pub(super) ancestors: OnceLock<Vec<Ty<'p>>>,
    pub(super) body: OnceLock<Body<'p>>,
}

impl<'p> Class<'p> {
    pub(super) fn new(name: &'p str, origin: Origin) -> Class<'p> {
        let (header, ancestors, body) = Default::default();
        Class { name, origin, header, ancestors, body }
    }
}

pub(super) struct Header<'p> {
    pub(super) is_interface: bool,
    pub(super) variables: Vec<Ty<'p>>,
    pub(super) parent: Option<Ty<'p>>,
    pub(super) interfaces: Vec<Ty<'p>>,
}

impl<'p> Header<'p> {
    pub(super) fn supertypes(&self) -> impl Iterator<Item = &Ty<'p>> {
        self.parent.iter().chain(&self.interfaces)
    }
}

#[derive(Default)]
pub(super) struct Body<'p> {
    pub(super) fields: HashMap<&'p str, Ty<'p>>,
    /// In the order of their names.
    pub(super) methods: Vec<Method<'p>>,
    pub(super) by_name: HashMap<&'p str, Range<usize>>,
}

#[derive(Default)]
pub(super) struct Method<'p> {
    pub(super) name: &'p str,
    /// None in the JDK, and for what the compiler adds.
    pub(super) id: Option<MethodId>,
    pub(super) variables: Vec<Ty<'p>>,
    pub(super) parameters: Vec<Ty<'p>>,
    pub(super) returns: Ty<'p>,
    pub(super) is_variadic: bool,
    pub(super) is_static: bool,
    pub(super) is_abstract: bool,
    pub(super) is_private: bool,
}

/// A method, or a PHP function.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(super) struct MethodId {
    pub(super) file: u32,
    /// Among the file's methods.
    pub(super) index: u32,
}
