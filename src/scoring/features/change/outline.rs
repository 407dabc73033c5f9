//! One piece as a list of statements, with what each of its terms stands in.

use super::piece::Piece;
use crate::analysis::flow::catalogue::Api;
use crate::code::lang::ir::{Op, Term, digest};

/// A statement, a member, an annotation, a parameter, or the condition of an `else if`.
pub(super) struct Statement<'p> {
    /// Without the statements that are nested in it. The first holds the others.
    pub(super) terms: Vec<Term<'p>>,
    pub(super) is_changed: bool,
}

pub(super) struct Outline<'p> {
    pub(super) api: &'p Api,
    pub(super) piece: &'p Piece<'p>,
    pub(super) statements: Vec<Statement<'p>>,
    places: Vec<Place>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    parent: u32,
    statement: usize,
    /// Equal for terms that are written alike.
    hash: u64,
    starts_statement: bool,
    is_statement: bool,
    is_in_condition: bool,
}

impl<'p> Outline<'p> {
    pub(super) fn new(piece: &'p Piece<'p>) -> Self {
        let root = piece.program.root();
        let mut places = vec![Place::default(); root.after() as usize];
        for term in root.subtree().rev() {
            let add = |hash, child: Term| digest((hash, places[child.index as usize].hash));
            let own = digest((term.op(), term.name()));
            places[term.index as usize].hash = term.children().fold(own, add);
        }
        places[0] = Place { starts_statement: true, is_statement: true, ..places[0] };
        let mut statements: Vec<Statement> = Vec::new();
        for term in root.subtree() {
            let place = &mut places[term.index as usize];
            if place.starts_statement {
                place.statement = statements.len();
                statements.push(Statement { terms: Vec::new(), is_changed: false });
            }
            let place = *place;
            if !term.is(Op::Block) {
                statements[place.statement].terms.push(term);
            }
            for (position, child) in term.children().enumerate() {
                let is_test = term.is(Op::If) && position % 2 == 0 && child.after() < term.after();
                let is_statement = match term.op() {
                    Op::Block => !place.is_in_condition,
                    Op::If => !is_test,
                    _ => false,
                };
                let is_part = term.is(Op::Class) || term.is(Op::Function) && term.index == 0;
                places[child.index as usize] = Place {
                    parent: term.index,
                    statement: place.statement,
                    hash: places[child.index as usize].hash,
                    starts_statement: !child.is(Op::Block)
                        && (is_statement
                            || is_part
                            || child.is(Op::Case)
                            || is_test && position > 0),
                    is_statement,
                    is_in_condition: place.is_in_condition && !term.is(Op::Function)
                        || is_test
                        || term.is(Op::Choice) && position == 0,
                };
            }
        }
        Outline { api: piece.api, piece, statements, places }
    }

    fn place(&self, term: Term) -> &Place {
        &self.places[term.index as usize]
    }

    pub(super) fn parent(&self, term: Term) -> Term<'p> {
        self.piece.program.at(self.place(term).parent)
    }

    pub(super) fn hash(&self, term: Term) -> u64 {
        self.place(term).hash
    }

    /// The place in the list of the statement that has a term.
    pub(super) fn statement_of(&self, term: Term) -> usize {
        self.place(term).statement
    }

    pub(super) fn is_in_condition(&self, term: Term) -> bool {
        self.place(term).is_in_condition
    }

    pub(super) fn is_callee(&self, term: Term) -> bool {
        let parent = self.parent(term);
        parent.callee().is_some_and(|it| it.index == term.index)
    }

    pub(super) fn is_variable(&self, term: Term) -> bool {
        term.is(Op::Name) && !self.is_callee(term)
    }

    pub(super) fn is_statement(&self, term: Term) -> bool {
        self.place(term).is_statement
    }

    pub(super) fn is_changed(&self, term: Term) -> bool {
        self.statements[self.statement_of(term)].is_changed
    }
}

impl Statement<'_> {
    pub(super) fn hash(&self) -> u64 {
        self.terms.iter().fold(0, |all, it| digest((all, it.op(), it.name())))
    }

    pub(super) fn is_import(&self) -> bool {
        self.terms[0].as_assign().is_some_and(|it| it.import().is_some())
    }
}
