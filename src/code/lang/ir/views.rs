//! Typed views of terms. Broken code may lack any part, so a view that needs one is optional.

use std::iter::successors;

use super::{Op, Term, last_segment};

/// The name of every constructor.
pub(crate) const CONSTRUCTOR: &str = "<init>";
/// The name that is bound to what a module stands for when it is used whole.
pub(crate) const DEFAULT_EXPORT: &str = "default";

/// Names that tell the forms of one [`Op`] apart. Stored models have them in their tokens.
pub(in crate::code::lang) mod mark {
    pub(crate) const SETS: &str = "=";
    pub(crate) const DECLARES: &str = ":=";
    /// The target of an import that brings every name of a module.
    pub(crate) const EVERY_NAME: &str = "*";
    pub(crate) const REST: &str = "...";
    pub(crate) const KEYWORDS: &str = "**";
    pub(crate) const KEYS: &str = "key";
    pub(crate) const PARENT: &str = "super";
    pub(crate) const BREAK: &str = "break";
    pub(crate) const ELEMENT: &str = "<>";
}

#[derive(Clone, Copy)]
pub(crate) struct Assign<'p> {
    pub(crate) term: Term<'p>,
    pub(crate) target: Term<'p>,
    pub(crate) value: Term<'p>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AssignKind {
    Declares,
    Sets,
    Appends,
    /// It sets the target only if that is not set.
    Defaults,
    Computes,
}

impl<'p> Assign<'p> {
    pub(crate) fn kind(self) -> AssignKind {
        match self.term.name() {
            mark::DECLARES => AssignKind::Declares,
            mark::SETS => AssignKind::Sets,
            "+=" | ".=" => AssignKind::Appends,
            "??=" | "||=" => AssignKind::Defaults,
            _ => AssignKind::Computes,
        }
    }

    pub(crate) fn declares(self) -> bool {
        self.kind() == AssignKind::Declares
    }

    /// What it imports, if it is an import statement.
    pub(crate) fn import(self) -> Option<Import<'p>> {
        self.value.as_import().filter(|_| self.declares())
    }

    /// The same, of one that brings every name of a module.
    pub(crate) fn whole_import(self) -> Option<Import<'p>> {
        self.import().filter(|_| self.target.name() == mark::EVERY_NAME)
    }
}

/// A module, a package or a qualified class, or a member of one.
#[derive(Clone, Copy)]
pub(crate) struct Import<'p> {
    pub(crate) path: &'p str,
    pub(crate) member: Option<&'p str>,
}

/// A call, or the making of an object.
#[derive(Clone, Copy)]
pub(crate) struct Call<'p> {
    pub(crate) term: Term<'p>,
    pub(crate) callee: Term<'p>,
}

impl<'p> Call<'p> {
    pub(crate) fn name(self) -> &'p str {
        self.callee.last_name()
    }

    /// This call, then each on whose result the one before is made: `c`, then `b`, in `a.b().c()`.
    pub(crate) fn chain(self) -> impl Iterator<Item = Call<'p>> {
        successors(Some(self), |it| it.callee.object()?.as_plain_call())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Param<'p> {
    pub(crate) term: Term<'p>,
    /// A name, or a pattern.
    pub(crate) target: Option<Term<'p>>,
    pub(crate) default: Option<Term<'p>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Takes {
    One,
    /// The arguments that are left.
    Rest,
    /// The named arguments that are left.
    Keywords,
}

impl<'p> Param<'p> {
    pub(crate) fn name(self) -> &'p str {
        self.target.map_or("", Term::name)
    }

    pub(crate) fn takes(self) -> Takes {
        match self.term.name() {
            mark::REST => Takes::Rest,
            mark::KEYWORDS => Takes::Keywords,
            _ => Takes::One,
        }
    }

    pub(crate) fn is_optional(self) -> bool {
        self.takes() != Takes::One || self.default.is_some()
    }

    /// Its annotations, and a call that gives its default. A framework may read either.
    pub(crate) fn providers(self) -> impl Iterator<Item = Term<'p>> {
        self.term.annotations().chain(self.default.filter(|it| it.is_call()))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Index<'p> {
    pub(crate) object: Term<'p>,
    /// None where an element is appended.
    pub(crate) key: Option<Term<'p>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Each<'p> {
    pub(crate) target: Term<'p>,
    pub(crate) collection: Term<'p>,
    pub(crate) takes_keys: bool,
}

/// One way through an `if`, or through a choice of values.
#[derive(Clone, Copy)]
pub(crate) struct Branch<'p> {
    /// None for `else`.
    pub(crate) condition: Option<Term<'p>>,
    pub(crate) body: Term<'p>,
}

impl<'p> Term<'p> {
    fn first_if(self, is_wanted: bool) -> Option<Term<'p>> {
        is_wanted.then(|| self.first())?
    }

    fn pair(self, op: Op) -> Option<(Term<'p>, Term<'p>)> {
        self.first_if(self.is(op)).and_then(|first| Some((first, self.nth(1)?)))
    }

    pub(crate) fn as_assign(self) -> Option<Assign<'p>> {
        self.pair(Op::Assign).map(|(target, value)| Assign { term: self, target, value })
    }

    pub(crate) fn as_import(self) -> Option<Import<'p>> {
        let (path, member) = self.object().map_or((self, None), |it| (it, Some(self.name())));
        path.is(Op::Import).then(|| Import { path: path.name(), member })
    }

    pub(crate) fn as_call(self) -> Option<Call<'p>> {
        self.first_if(self.is_call()).map(|callee| Call { term: self, callee })
    }

    /// Not the making of an object.
    pub(crate) fn as_plain_call(self) -> Option<Call<'p>> {
        self.as_call().filter(|_| self.is(Op::Call))
    }

    pub(crate) fn as_param(self) -> Option<Param<'p>> {
        let mut rest = self.children().filter(|it| !matches!(it.op(), Op::Annotation | Op::Type));
        self.is(Op::Parameter).then(|| Param {
            term: self,
            target: rest.next(),
            default: rest.next(),
        })
    }

    pub(crate) fn as_index(self) -> Option<Index<'p>> {
        self.first_if(self.is(Op::Index)).map(|object| Index { object, key: self.nth(1) })
    }

    pub(crate) fn as_each(self) -> Option<Each<'p>> {
        let (target, collection) = self.pair(Op::Each)?;
        Some(Each { target, collection, takes_keys: self.name() == mark::KEYS })
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self.op(), Op::Call | Op::New)
    }

    pub(crate) fn is_named_function(self) -> bool {
        self.is(Op::Function) && self.has_name()
    }

    pub(crate) fn is_constructor(self) -> bool {
        self.is(Op::Function) && self.name() == CONSTRUCTOR
    }

    /// The object, seen as its parent class.
    pub(crate) fn is_super(self) -> bool {
        self.is(Op::This) && self.name() == mark::PARENT
    }

    pub(crate) fn is_break(self) -> bool {
        self.is(Op::Jump) && self.name() == mark::BREAK
    }

    /// Of a call, or what an annotation refers to.
    pub(crate) fn callee(self) -> Option<Term<'p>> {
        self.first_if(self.is_call() || self.is(Op::Annotation))
    }

    /// The function that an element of markup stands for, which is given its attributes.
    pub(crate) fn component(self) -> Option<Term<'p>> {
        let tag =
            self.first_if(self.is(Op::Other) && self.has_name() && self.name() == mark::ELEMENT)?;
        tag.name().starts_with(char::is_uppercase).then_some(tag)
    }

    /// The object of its callee.
    pub(crate) fn receiver(self) -> Option<Term<'p>> {
        self.callee()?.object()
    }

    /// Of a call or an annotation.
    pub(crate) fn arguments(self) -> impl Iterator<Item = Term<'p>> + Clone {
        self.children().skip(1)
    }

    pub(crate) fn first_argument(self) -> Option<Term<'p>> {
        self.callee().and(self.nth(1))
    }

    /// Of a field.
    pub(crate) fn object(self) -> Option<Term<'p>> {
        self.first_if(self.is(Op::Field))
    }

    pub(crate) fn is_own_field(self) -> bool {
        self.object().is_some_and(|it| it.is(Op::This))
    }

    /// Where a chain of fields and calls starts: `a` in `a.b().c`.
    pub(crate) fn root(self) -> Term<'p> {
        let inner = |it: &Term<'p>| it.first_if(matches!(it.op(), Op::Field | Op::Call));
        successors(Some(self), inner).last().unwrap_or(self)
    }

    pub(crate) fn keyed_value(self) -> Option<Term<'p>> {
        self.first_if(self.is(Op::Keyed))
    }

    /// What is negated, spread, returned, thrown or cast.
    pub(crate) fn operand(self) -> Option<Term<'p>> {
        match self.op() {
            Op::Cast => self.children().last(),
            op => self.first_if(matches!(op, Op::Not | Op::Spread | Op::Return | Op::Throw)),
        }
    }

    /// The first two of an operator's.
    pub(crate) fn operands(self) -> Option<(Term<'p>, Term<'p>)> {
        self.pair(Op::Operator)
    }

    /// The first part of a list, a joined string, a block or a run of alternatives.
    pub(crate) fn head(self) -> Option<Term<'p>> {
        self.first_if(matches!(self.op(), Op::List | Op::Join | Op::Block | Op::Or))
    }

    /// A list whose parts have names.
    pub(crate) fn is_map(self) -> bool {
        self.is(Op::List) && self.first().is_some_and(|it| it.is(Op::Keyed))
    }

    /// Of an `if`, or of a choice of values.
    pub(crate) fn branches(self) -> impl Iterator<Item = Branch<'p>> {
        let mut parts = self.children();
        std::iter::from_fn(move || {
            let first = parts.next()?;
            Some(match parts.next() {
                Some(body) => Branch { condition: Some(first), body },
                None => Branch { condition: None, body: first },
            })
        })
    }

    /// The first condition of an `if`, and its body.
    pub(crate) fn first_branch(self) -> Option<(Term<'p>, Term<'p>)> {
        self.pair(Op::If)
    }

    /// Of a switch.
    pub(crate) fn subject(self) -> Option<Term<'p>> {
        self.first_if(self.is(Op::Switch))
    }

    /// Of a case. The default one has none.
    pub(crate) fn labels(self) -> impl Iterator<Item = Term<'p>> {
        self.children().filter(move |it| it.after() < self.after())
    }

    /// Of a function, a case or a `try`.
    pub(crate) fn body(self) -> Option<Term<'p>> {
        match self.op() {
            Op::Case => self.children().last(),
            Op::Try => self.first(),
            _ => self.children_of(Op::Block).next(),
        }
    }

    /// Of a function.
    pub(crate) fn parameters(self) -> impl Iterator<Item = Param<'p>> + Clone {
        self.children().filter_map(Term::as_param)
    }

    pub(crate) fn annotations(self) -> impl Iterator<Item = Term<'p>> + Clone {
        self.children_of(Op::Annotation)
    }

    /// Of a declaration, a parameter, a cast or a function's result. A type has its elements'.
    pub(crate) fn written_type(self) -> Option<Term<'p>> {
        self.children_of(Op::Type).next()
    }

    /// What an assignment, a parameter or a loop binds.
    pub(crate) fn target(self) -> Option<Term<'p>> {
        match self.op() {
            Op::Parameter => self.as_param()?.target,
            op => self.first_if(matches!(op, Op::Assign | Op::Each)),
        }
    }

    pub(crate) fn text(self) -> Option<&'p str> {
        self.is(Op::Text).then(|| self.name())
    }

    /// The last name of a reference, or of what a call calls: `c` for `a.b.c` and `a.b.c(x)`.
    pub(crate) fn last_name(self) -> &'p str {
        match self.op() {
            Op::Call | Op::New => self.first().map_or("", Term::last_name),
            Op::Import | Op::Type => last_segment(self.name()),
            Op::Name | Op::Field | Op::Annotation | Op::Function => self.name(),
            _ => "",
        }
    }

    /// An import, or what is reached or made from one, as in `require("a").b()`.
    pub(crate) fn comes_from_import(self) -> bool {
        let root = self.root();
        root.callee().map_or(root, Term::root).is(Op::Import)
    }
}
