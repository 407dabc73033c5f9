//! Cuts a file into the pieces that are judged apart: functions, routes, classes and the script.

use crate::analysis::flow::catalogue::{Api, Catalogue};
use crate::code::lang::Language;
use crate::code::lang::ir::{Op, Program, Term};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) enum Kind {
    /// The code outside all the others.
    Script,
    /// Its annotations, parents and fields.
    Class,
    Function,
    /// A statement that declares one.
    Route,
}

impl Kind {
    /// Its name in the tokens that models store.
    pub(super) fn token(self) -> &'static str {
        match self {
            Kind::Script => "Script",
            Kind::Class => "Class",
            Kind::Function => "Function",
            Kind::Route => "Route",
        }
    }
}

pub(crate) struct Piece<'c> {
    pub(crate) api: &'c Api,
    /// The place of its edit.
    pub(crate) file: usize,
    pub(super) family: &'static str,
    pub(super) kind: Kind,
    /// The class that holds it, if any.
    pub(super) class: String,
    pub(crate) name: String,
    /// Without the pieces that are nested in it.
    pub(crate) program: Program,
}

impl Piece<'_> {
    /// The statements of a script or a class have as little to do with each other as two functions.
    pub(crate) fn is_one_place(&self) -> bool {
        matches!(self.kind, Kind::Function | Kind::Route)
    }
}

/// In source order.
pub(super) fn pieces<'c>(
    file: usize,
    program: &Program,
    language: &Language,
    catalogue: &'c Catalogue,
) -> Vec<Piece<'c>> {
    let (api, family) = (&**catalogue.api(language), language.family);
    let mut starts = vec![(program.root(), Kind::Script, String::new())];
    for term in program.root().subtree() {
        let route = |child| term.is(Op::Block).then(|| route_of(api, child))?;
        starts.extend(term.children().filter_map(|child| match child.op() {
            Op::Class | Op::Function if child.name().is_empty() => None,
            Op::Class => Some((child, Kind::Class, child.name().into())),
            Op::Function => Some((child, Kind::Function, child.name().into())),
            _ => Some((child, Kind::Route, route(child)?)),
        }));
    }
    starts.sort_by_key(|(term, ..)| term.index);
    let is_start = |it: Term| starts.binary_search_by_key(&it.index, |it| it.0.index).is_ok();
    let mut classes = Vec::<Term>::new();
    let piece = |&(term, kind, ref name): &(_, Kind, String)| {
        let term: Term = term;
        while classes.pop_if(|class| class.after() <= term.index).is_some() {}
        let class = classes.last().map_or("", |class| class.name()).into();
        classes.extend((kind == Kind::Class).then_some(term));
        let program = term.excerpt(is_start, Term::name);
        Piece { api, file, family, kind, class, name: name.clone(), program }
    };
    starts.iter().map(piece).collect()
}

/// The call and the address with which a statement declares a route.
fn route_of(api: &Api, statement: Term) -> Option<String> {
    // A route may have further calls chained to it.
    let call = statement.as_plain_call()?.chain().last()?;
    let mut arguments = call.term.arguments();
    let (address, _handler) = (arguments.next()?.text()?, arguments.next()?);
    api.declares_route(call.name()).then(|| format!("{} {address}", call.name()))
}
