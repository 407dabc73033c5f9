//! Resolves one file's references, and counts those that leave each class and method.

use super::class::{MethodId, Origin};
use super::local_calls::count_local_calls;
use super::signature::signature;
use super::table::{MAX_ANCESTORS, Table};
use super::ty::{ClassId, Ty, identity_of};
use super::typer::Typer;
use super::{ClassLinks, Coupling, FileLinks, MethodLinks};
use crate::analysis::metrics::members::{ClassKind, Members, Site, Term, TermId};

/// What a file refers to in the project. Counting these gives the figures that point inwards.
#[derive(Default)]
pub(super) struct Outgoing {
    /// A class once for each of the file's classes that depends on it.
    pub(super) classes: Vec<ClassId>,
    pub(super) parents: Vec<ClassId>,
    /// A method once for each of the file's methods that calls it.
    pub(super) methods: Vec<MethodId>,
    /// A method or function once for each call.
    pub(super) calls: Vec<MethodId>,
}

/// A type that counts for coupling.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Coupled<'p> {
    Class(ClassId),
    Named(&'p str),
}

/// What the code at each site refers to, with repeats.
#[derive(Default)]
struct Found<'p> {
    types: Vec<(Site, Coupled<'p>)>,
    /// Each method by a hash that tells it from others, here and below.
    invoked: Vec<(Site, u64)>,
    /// Methods and constructors outside `java.` and `javax.`.
    coupled_methods: Vec<(Site, u64)>,
    /// Those of them that the project declares.
    declared_methods: Vec<(Site, MethodId)>,
    /// Methods of the caller's own class, by their index in the file.
    local_methods: Vec<(Site, u32)>,
    static_calls: Vec<(Site, TermId)>,
    calls: Vec<MethodId>,
}

pub(super) fn resolve(table: &Table, file: u32) -> (FileLinks, Outgoing) {
    let mut typer = Typer::new(table, file);
    let members = typer.members;
    let mut found = Found::default();
    for term in 0..members.terms.len() as TermId {
        found.note_call(&mut typer, term);
    }
    for &(site, term) in &members.uses {
        found.types.extend(coupled(table, &typer.ty(term)).map(|coupled| (site, coupled)));
    }

    let mut outgoing = Outgoing { calls: found.calls, ..Outgoing::default() };
    let mut classes = Vec::new();
    for index in 0..members.classes.len() as u32 {
        let class = table.class_id(file, index);
        classes.push(ClassLinks { depth: depth(table, class), ..ClassLinks::default() });
        outgoing.parents.extend(named_parent(table, class).and_then(Ty::class));
    }
    for (class, coupled) in by_class(members, &found.types) {
        classes[class].coupling.types += 1;
        classes[class].coupling.fan_out += 1;
        outgoing.classes.extend(if let Coupled::Class(used) = coupled { Some(used) } else { None });
    }
    by_class(members, &found.invoked).for_each(|(class, _)| classes[class].coupling.invoked += 1);
    by_class(members, &found.static_calls).for_each(|(class, _)| classes[class].static_calls += 1);

    let new_links = |method| MethodLinks {
        signature: signature(&mut typer, method),
        coupling: Coupling::default(),
        local_calls: 0,
        indirect_local_calls: 0,
    };
    let mut methods: Vec<_> = members.methods.iter().map(new_links).collect();
    by_method(&found.types).for_each(|(method, _)| methods[method].coupling.types += 1);
    by_method(&found.invoked).for_each(|(method, _)| methods[method].coupling.invoked += 1);
    by_method(&found.coupled_methods).for_each(|(method, _)| methods[method].coupling.fan_out += 1);
    outgoing.methods.extend(by_method(&found.declared_methods).map(|(_, called)| called));
    count_local_calls(members, by_method(&found.local_methods), &mut methods);
    (FileLinks { classes, methods, calls: Default::default() }, outgoing)
}

impl<'p> Found<'p> {
    fn note_call(&mut self, typer: &mut Typer<'_, 'p>, call: TermId) {
        let (table, members) = (typer.table, typer.members);
        match members.term(call) {
            Term::Call { site, lambda, receiver, name, .. } => {
                let name = members.name(name);
                let Some(callee) = typer.callee(call) else {
                    return self.invoked.push((site, identity_of(name)));
                };
                // Worked out in order, so that a long chain of calls never recurses.
                typer.ty(call);
                let (method, bindings) = (callee.method, typer.all_bindings(call, &callee));
                let spell = |owner: &Ty, bindings| {
                    let parameters = method.parameters.iter().map(|ty| ty.substitute(bindings));
                    parameters.fold(identity_of((owner, name)), |all, ty| identity_of((all, ty)))
                };
                let identity = spell(&callee.owner, &bindings);
                // Eclipse resolves nothing in such a lambda, so CK has only the name.
                let is_seen = !typer.is_handed_to_library(lambda);
                self.invoked.push((site, if is_seen { identity } else { identity_of(name) }));
                self.calls.extend(method.id);
                // CK counts `super.m()` as invoked, and for nothing else.
                if receiver.is_some_and(|of| matches!(members.term(of), Term::Parent(_))) {
                    return;
                }
                self.static_calls.extend(method.is_static.then_some((site, call)));
                self.types.extend(coupled(table, &callee.owner).map(|owner| (site, owner)));
                self.couple_method(table, site, &callee.owner, identity, method.id);
                let caller = site.class.map(|class| table.class_id(typer.file, class));
                // CK knows a local call by its spelling, which type arguments change.
                if let Some((local, caller)) = method.id.zip(caller)
                    && is_seen
                    && callee.owner.class() == Some(caller)
                    && (method.is_static && receiver.is_some() || !table.has_type_variables(caller))
                    && identity == spell(&Ty::raw(caller), &Vec::new())
                {
                    self.local_methods.push((site, local.index));
                }
            }
            Term::New { site, class, .. } => {
                let (owner, id) = (typer.ty(class), typer.callee(call).and_then(|c| c.method.id));
                self.calls.extend(id);
                self.couple_method(table, site, &owner, identity_of((&owner, id)), id);
            }
            Term::FunctionCall { site, name, global } => {
                let id = typer.function(name, global);
                let identity = id.map_or(identity_of(global), identity_of);
                self.invoked.push((site, identity));
                self.calls.extend(id);
                self.coupled_methods.extend(id.map(|_| (site, identity)));
                self.declared_methods.extend(id.map(|id| (site, id)));
            }
            _ => {}
        }
    }

    fn couple_method(
        &mut self,
        table: &Table,
        site: Site,
        owner: &Ty,
        identity: u64,
        id: Option<MethodId>,
    ) {
        if owner.class().is_some_and(|class| !is_platform(table.class(class).name)) {
            self.coupled_methods.push((site, identity));
            self.declared_methods.extend(id.map(|id| (site, id)));
        }
    }
}

/// CK leaves these classes out of coupling, by their name alone.
fn is_platform(name: &str) -> bool {
    name.starts_with("java.") || name.starts_with("javax.")
}

/// Types that have no name outside their method all count as one.
fn coupled<'p>(table: &Table<'p>, ty: &Ty<'p>) -> Option<Coupled<'p>> {
    match ty {
        Ty::Class(class, _) if is_platform(table.class(*class).name) => None,
        Ty::Class(class, _) if table.is_local(*class) => Some(Coupled::Named("")),
        Ty::Class(class, _) => Some(Coupled::Class(*class)),
        Ty::Missing(name, _) if is_platform(name) => None,
        Ty::Missing(name, _) | Ty::Variable(name, _) => Some(Coupled::Named(name)),
        Ty::Captured(..) => Some(Coupled::Named("")),
        Ty::Array(element) => match **element {
            Ty::Primitive(primitive) => Some(Coupled::Named(primitive.name())),
            _ => coupled(table, element),
        },
        _ => None,
    }
}

/// The class after `extends`.
fn named_parent<'t, 'p>(table: &'t Table<'p>, class: ClassId) -> Option<&'t Ty<'p>> {
    let is_plain = match table.class(class).origin {
        Origin::Project { .. } => table.outline(class)?.kind == ClassKind::Class,
        Origin::Jdk(_) => true,
    };
    let parent = table.header(class).parent.as_ref().filter(|_| is_plain)?;
    (parent.class().is_none() || parent.class() != table.object).then_some(parent)
}

fn depth(table: &Table, class: ClassId) -> u32 {
    let (mut chain, mut depth) = (vec![class], 1);
    while let Some(parent) = named_parent(table, chain[chain.len() - 1]) {
        depth += 1;
        match parent.class() {
            Some(next) if chain.len() < MAX_ANCESTORS && !chain.contains(&next) => chain.push(next),
            _ => break,
        }
    }
    depth
}

fn distinct<T: Ord>(pairs: impl Iterator<Item = (u32, T)>) -> impl Iterator<Item = (usize, T)> {
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs.into_iter().map(|(index, item)| (index as usize, item))
}

/// The distinct items of each class, with the index of that class.
fn by_class<T: Copy + Ord>(
    members: &Members,
    found: &[(Site, T)],
) -> impl Iterator<Item = (usize, T)> {
    distinct(found.iter().filter_map(|&(site, item)| Some((members.row_of(site.class)?, item))))
}

fn by_method<T: Copy + Ord>(found: &[(Site, T)]) -> impl Iterator<Item = (usize, T)> {
    distinct(found.iter().filter_map(|&(site, item)| Some((site.method?, item))))
}
