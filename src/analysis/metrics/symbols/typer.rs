//! The type of each expression in one file, and the method that each call means.

use std::rc::Rc;

use super::class::MethodId;
use super::overload::Callee;
use super::table::Table;
use super::ty::{ClassId, Primitive, Ty, arguments};
use crate::analysis::metrics::members::{
    Dialect, List, Members, Name, Target, Term, TermId, Variance,
};

/// Terms mostly refer to earlier ones, which are known. This bounds the look-ahead from lambdas.
const MAX_DEPTH: u32 = 64;
const MAX_PACKAGE_PARTS: usize = 16;

type Overloads<'t, 'p> = Rc<[Callee<'t, 'p>]>;

pub(super) struct Typer<'t, 'p> {
    pub(super) table: &'t Table<'p>,
    pub(super) file: u32,
    pub(super) members: &'p Members,
    /// By term. An entry is made before it is worked out, which ends cycles.
    types: Vec<Option<Ty<'p>>>,
    callees: Vec<Option<Option<Callee<'t, 'p>>>>,
    /// For each call that is an argument, where.
    pub(super) targets: foldhash::HashMap<TermId, Target>,
    /// By a receiver that has no type arguments, a name, and the number of arguments.
    overloads: foldhash::HashMap<(ClassId, Name, usize), Overloads<'t, 'p>>,
    depth: u32,
}

impl<'t, 'p> Typer<'t, 'p> {
    pub(super) fn new(table: &'t Table<'p>, file: u32) -> Self {
        let members = table.members(file);
        let mut targets = foldhash::HashMap::default();
        if members.terms.iter().any(|term| matches!(term, Term::Lambda { .. })) {
            for call in 0..members.terms.len() as TermId {
                for (position, &argument) in (0..).zip(arguments_of(members, call)) {
                    targets.insert(argument, Target::Argument { call, position });
                }
            }
        }
        let (types, callees) = (vec![None; members.terms.len()], vec![None; members.terms.len()]);
        Typer {
            table,
            file,
            members,
            types,
            callees,
            targets,
            overloads: Default::default(),
            depth: 0,
        }
    }

    /// Runs a step that may recurse, unless too many are under way.
    pub(super) fn nested<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            return T::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    pub(super) fn ty(&mut self, term: TermId) -> Ty<'p> {
        if let Some(known) = &self.types[term as usize] {
            return known.clone();
        }
        self.nested(|typer| {
            typer.types[term as usize] = Some(Ty::Unknown);
            let ty = typer.work_out(term).bounded_in_size();
            typer.types[term as usize] = Some(ty.clone());
            ty
        })
    }

    /// The type whose members a term has.
    pub(super) fn receiver(&mut self, term: TermId) -> Ty<'p> {
        self.table.upper(&self.ty(term)).capture()
    }

    fn work_out(&mut self, term: TermId) -> Ty<'p> {
        let (table, file) = (self.table, self.file);
        match self.members.term(term) {
            Term::Null => Ty::Null,
            Term::Array(element) => self.ty(element).array(),
            Term::Parent(class) => {
                let parent = table.header(table.class_id(file, class)).parent.clone();
                parent.or(table.object.map(Ty::raw)).unwrap_or_default()
            }
            Term::ClassLiteral(of) => {
                let of = table.boxed(&self.ty(of));
                let class = table.jdk_class("java.lang", "Class");
                class.map_or(Ty::Unknown, |class| Ty::Class(class, arguments([of].into_iter())))
            }
            Term::Name { scope, name } => self.named(scope, name).unwrap_or_default(),
            Term::Field { object, name } => self.field(term, object, name).unwrap_or_default(),
            Term::Element(items) => match self.receiver(items) {
                Ty::Array(element) => (*element).clone(),
                items => (table.jdk_class("java.lang", "Iterable"))
                    .and_then(|iterable| table.as_supertype(&items, iterable))
                    .and_then(|iterable| iterable.arguments().first().map(|item| table.upper(item)))
                    .unwrap_or_default(),
            },
            Term::Arithmetic(left, right) => table.arithmetic(&self.ty(left), &self.ty(right)),
            Term::Either(first, second) => table.either(self.ty(first), self.ty(second)),
            Term::Call { receiver, name, .. } => self.result(term, receiver, name),
            Term::FunctionCall { name, global, .. } => {
                self.function(name, global).map_or(Ty::Unknown, |MethodId { file, index }| {
                    table.written(file, table.members(file).methods[index as usize].returns)
                })
            }
            Term::New { class, .. } => self.ty(class),
            Term::Lambda { arity, result, .. } => {
                Ty::Lambda { arity, has_result: result.is_some() }
            }
            Term::LambdaParameter { lambda, position } => {
                self.lambda_parameter(lambda, position).unwrap_or_default()
            }
            Term::MethodReference { .. } => Ty::MethodReference,
            _ => table.written(file, term),
        }
    }

    pub(super) fn function(&self, name: Name, global: Name) -> Option<MethodId> {
        let find = |name| self.table.function(self.file, self.members.name(name));
        find(name).or_else(|| find(global))
    }

    /// Where a name without a receiver may be a member: the classes around it, then static imports.
    fn owners(&self, scope: Option<u32>, name: Name) -> impl Iterator<Item = Ty<'p>> + use<'t, 'p> {
        let (table, file, members) = (self.table, self.file, self.members);
        let around = table.scopes(file, scope).map(|class| table.ancestors(class)[0].clone());
        let imports = [Some(name), None].into_iter().flat_map(move |wanted| {
            members.imports.iter().filter(move |import| import.is_static && import.name == wanted)
        });
        let imported =
            imports.filter_map(move |import| table.qualified(file, members.name(import.from)));
        around.chain(imported.map(Ty::raw))
    }

    fn named(&self, scope: Option<u32>, name: Name) -> Option<Ty<'p>> {
        let text = self.members.name(name);
        (self.owners(scope, name).find_map(|owner| self.table.field(&owner, text)))
            .or_else(|| self.table.simple(self.file, scope, text).map(Ty::raw))
    }

    fn field(&mut self, term: TermId, object: TermId, name: Name) -> Option<Ty<'p>> {
        let name = self.members.name(name);
        match self.receiver(object) {
            // An array's only field is `length`.
            Ty::Array(_) => Some(Ty::Primitive(Primitive::INT)),
            Ty::Unknown => self.class_in_package(term).map(Ty::raw),
            owner => (self.table.field(&owner, name))
                .or_else(|| self.table.member_class(owner.class()?, name).map(Ty::raw)),
        }
    }

    /// Reads `a.b.C` as a package and a class.
    fn class_in_package(&self, mut term: TermId) -> Option<ClassId> {
        let mut parts = Vec::new();
        while let Term::Field { object, name } = self.members.term(term)
            && parts.len() < MAX_PACKAGE_PARTS
        {
            parts.push(self.members.name(name));
            term = object;
        }
        let Term::Name { name, .. } = self.members.term(term) else { return None };
        parts.push(self.members.name(name));
        parts.reverse();
        self.table.qualified(self.file, &parts.join("."))
    }

    fn result(&mut self, call: TermId, receiver: Option<TermId>, name: Name) -> Ty<'p> {
        let Some(callee) = self.callee(call) else { return Ty::Unknown };
        let returns = &callee.method.returns;
        // An argument of unknown type leaves the choice of method in doubt.
        if arguments_of(self.members, call).iter().any(|&given| self.ty(given).is_unknown()) {
            return Ty::Unknown;
        }
        // The compiler gives these two more exact types than `Object` declares.
        match (self.members.name(name), receiver.map(|receiver| self.ty(receiver))) {
            ("clone", Some(array @ Ty::Array(_))) => array,
            ("getClass", of) if callee.owner.class() == self.table.object => {
                let of = self.table.erase(&of.unwrap_or_default());
                let some = [Ty::Wildcard(Variance::Extends, of.into())];
                returns.class().map_or(Ty::Unknown, |c| Ty::Class(c, arguments(some.into_iter())))
            }
            _ if !callee.method.is_static && self.table.is_raw(&callee.owner) => {
                self.table.erase(returns)
            }
            _ => returns.substitute(&self.all_bindings(call, &callee)),
        }
    }

    /// What a call or a `new` runs.
    pub(super) fn callee(&mut self, call: TermId) -> Option<Callee<'t, 'p>> {
        if let Some(known) = &self.callees[call as usize] {
            return known.clone();
        }
        self.nested(|typer| {
            typer.callees[call as usize] = Some(None);
            let callee = match typer.members.dialect {
                Dialect::Java => typer.java_callee(call),
                Dialect::Php => typer.php_callee(call),
            };
            typer.callees[call as usize].insert(callee).clone()
        })
    }

    fn java_callee(&mut self, call: TermId) -> Option<Callee<'t, 'p>> {
        let table = self.table;
        let given = arguments_of(self.members, call);
        let candidates = match self.members.term(call) {
            Term::Call { receiver: Some(receiver), name, .. } => {
                let receiver = match self.receiver(receiver) {
                    Ty::Array(_) => Ty::raw(table.object?),
                    other => other,
                };
                self.overloads(&receiver, name, given.len())
            }
            Term::Call { site, name, .. } => (self.owners(site.class, name))
                .map(|owner| self.overloads(&owner, name, given.len()))
                .find(|found| !found.is_empty())?,
            Term::New { class, .. } => taking(table.constructors(&self.ty(class)), given.len()),
            _ => return None,
        };
        if candidates.len() <= 1 {
            return candidates.first().cloned();
        }
        let values: Vec<_> = given.iter().map(|&argument| self.ty(argument)).collect();
        Some(candidates[table.choose(&candidates, &values)].clone())
    }

    fn overloads(&mut self, receiver: &Ty<'p>, name: Name, count: usize) -> Overloads<'t, 'p> {
        let find = || taking(self.table.candidates(receiver, self.members.name(name)), count);
        match receiver {
            Ty::Class(class, None) => {
                self.overloads.entry((*class, name, count)).or_insert_with(find).clone()
            }
            _ => find(),
        }
    }

    /// PHP has no overloads. An untyped receiver has the method if only one class declares it.
    fn php_callee(&mut self, call: TermId) -> Option<Callee<'t, 'p>> {
        let table = self.table;
        let (owner, name) = match self.members.term(call) {
            Term::Call { receiver, name, .. } => (self.ty(receiver?), self.members.name(name)),
            Term::New { class, .. } => (Ty::raw(self.ty(class).class()?), "__construct"),
            _ => return None,
        };
        let owner = match (&owner, table.php_methods.get(name).map(Vec::as_slice)) {
            (Ty::Unknown, Some(&[only])) => Ty::raw(only),
            _ => owner,
        };
        let ancestors = table.ancestors_of(&owner).iter();
        ancestors.filter(|ancestor| ancestor.class() != table.object).find_map(|owner| {
            let method = table.methods_named(owner.class()?, name).first()?;
            Some(Callee { owner: owner.clone(), method })
        })
    }
}

/// Those that take so many arguments. If none does, all stay, as the closest there are.
fn taking<'t, 'p>(mut candidates: Vec<Callee<'t, 'p>>, count: usize) -> Overloads<'t, 'p> {
    if candidates.iter().any(|callee| callee.method.takes(count)) {
        candidates.retain(|callee| callee.method.takes(count));
    }
    candidates.into()
}

pub(super) fn arguments_of(members: &Members, call: TermId) -> &[TermId] {
    members.list(match members.term(call) {
        Term::Call { arguments, .. } | Term::New { arguments, .. } => arguments,
        _ => List::default(),
    })
}
