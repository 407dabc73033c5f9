//! Code that has left a piece for a place from which it still covers that piece: a function or a
//! constant that the piece uses, its class, or all its callers.

use foldhash::{HashMap, HashSet};

use super::Project;
use super::compare::{Comparison, Run};
use super::outline::Outline;
use super::piece::{Kind, Piece};
use super::renames::declared;
use super::stock::Stock;
use crate::code::lang::ir::{CONSTRUCTOR, Op, Term, digest};

/// A hunk has moved if this share of its names turns up in one place.
const MOVED: f32 = 0.6;
/// A name that more pieces have does not say which of them is meant.
const MAX_NAMESAKES: usize = 4;
const MAX_HELPERS: usize = 32;

/// What one side has that the other lacks, in one place.
struct Supply<'p> {
    piece: &'p Piece<'p>,
    terms: Vec<Term<'p>>,
}

/// The supplies of one side.
#[derive(Default)]
pub(super) struct Supplies<'p> {
    /// By the name of the function, the field or the constant.
    named: HashMap<&'p str, Vec<Supply<'p>>>,
    /// The annotations of each class, by its file and name.
    classes: HashMap<(usize, &'p str), Vec<Term<'p>>>,
    /// The edited functions that call each name.
    callers: HashMap<&'p str, Vec<(&'p Piece<'p>, usize)>>,
    /// What each edited piece has gained, by its place among the comparisons.
    gained: Vec<Vec<Term<'p>>>,
}

impl<'p> Supplies<'p> {
    /// `unpaired` are the pieces that only this side has.
    pub(super) fn of(
        side: usize,
        comparisons: &[Comparison<'p>],
        unpaired: &[&'p Piece<'p>],
    ) -> Self {
        let mut supplies = Supplies::default();
        for &piece in unpaired {
            supplies.add(piece, piece.program.root().subtree().collect());
        }
        for (place, comparison) in comparisons.iter().enumerate() {
            let (piece, lone) =
                (comparison.outlines[side].piece, Vec::from_iter(comparison.lone(side)));
            let calls =
                piece.program.root().subtree().filter(|it| it.is_call() && !lone.is_empty());
            for name in calls.map(Term::last_name).collect::<HashSet<_>>() {
                supplies.callers.entry(name).or_default().push((piece, place));
            }
            supplies.gained.push(lone.clone());
            supplies.add(piece, lone);
        }
        supplies
    }

    fn add(&mut self, piece: &'p Piece<'p>, terms: Vec<Term<'p>>) {
        if piece.kind == Kind::Function {
            let name = if piece.name == CONSTRUCTOR { &piece.class } else { &piece.name };
            return self.named.entry(name).or_default().push(Supply { piece, terms });
        }
        let annotations =
            terms.iter().filter(|it| piece.kind == Kind::Class && it.is(Op::Annotation));
        let annotations: Vec<_> = annotations.flat_map(|it| it.subtree()).collect();
        if !annotations.is_empty() {
            self.classes.entry((piece.file, &piece.name)).or_default().extend(&annotations);
        }
        for &term in terms.iter().filter(|_| piece.kind != Kind::Route) {
            if let Some(name) = declared(term) {
                let terms = term.subtree().collect();
                self.named.entry(name).or_default().push(Supply { piece, terms });
            }
        }
    }

    fn meant_by(&self, user: &Piece, name: &str) -> Vec<&Supply<'p>> {
        let all = self.named.get(name).into_iter().flatten();
        let others = all.filter(|it| !std::ptr::eq(it.piece, user));
        let (near, far): (Vec<_>, Vec<_>) = others.partition(|it| it.piece.file == user.file);
        let found = if near.is_empty() { far } else { near };
        if found.len() > MAX_NAMESAKES { Vec::new() } else { found }
    }

    /// The terms that a name leads to, and then those of the names that they use.
    pub(super) fn reached(&self, user: &Piece, name: &'p str) -> Vec<Term<'p>> {
        let (mut names, mut terms, mut next) = (vec![name], Vec::new(), 0);
        while let Some(name) = names.get(next) {
            for supply in self.meant_by(user, name) {
                terms.extend(&supply.terms);
                for name in references(supply.terms.iter().copied()) {
                    if names.len() < MAX_HELPERS
                        && self.named.contains_key(name)
                        && !names.contains(&name)
                    {
                        names.push(name);
                    }
                }
            }
            next += 1;
        }
        terms
    }

    /// Takes what has moved to this side out of the other side's hunks.
    pub(super) fn take_from(
        &self,
        side: usize,
        comparison: &mut Comparison<'p>,
        project: &dyn Project,
    ) {
        if comparison.lone(1 - side).next().is_none() {
            return;
        }
        let (piece, old_outline) =
            (comparison.outlines[side].piece, &comparison.outlines[1 - side]);
        let mut seen = HashSet::default();
        let used = references(piece.program.root().subtree().skip(1));
        let used = used.filter(|name| self.named.contains_key(name) && seen.insert(*name));
        for name in used.take(MAX_HELPERS) {
            // A helper serves once for each call, and the helpers that it calls any number of times.
            let calls = references(comparison.lone(side)).filter(|it| *it == name).count().max(1);
            let own = self.meant_by(piece, name).into_iter().flat_map(|it| &it.terms).count();
            let times = |place| if place < own { calls } else { usize::from(u16::MAX) };
            let reached = self.reached(piece, name).into_iter().enumerate();
            let mut stock = Stock::counted(reached.map(|(place, it)| (key(it), times(place))));
            let mut has_moved = false;
            for hunk in &mut comparison.hunks {
                has_moved |= take(&mut hunk[1 - side], old_outline, &mut stock);
            }
            // The call that stands for the moved code is no change either.
            for hunk in comparison.hunks.iter_mut().filter(|_| has_moved) {
                hunk[side].keep_whole(&comparison.outlines[side], |it| it.last_name() == name);
            }
        }

        let of_class = self.classes.get(&(piece.file, &piece.class));
        let callers = self.callers.get(&*piece.name).filter(|it| it.len() <= MAX_HELPERS);
        for run in comparison.hunks.iter_mut().map(|hunk| &mut hunk[1 - side]) {
            if let Some(annotations) = of_class {
                let hashes: HashSet<_> = annotations.iter().map(|it| it.digest()).collect();
                run.keep_whole(old_outline, |it| {
                    it.is(Op::Annotation) && hashes.contains(&it.digest())
                });
            }
            let has_it = |&&(_, place): &&(_, usize)| {
                is_moved(run, old_outline, stock_of(&self.gained[place]))
            };
            let heirs: Vec<_> = callers.into_iter().flatten().filter(has_it).collect();
            let functions: Vec<_> = heirs.iter().map(|(it, _)| (it.file, &*it.name)).collect();
            if let Some(&&(_, first)) = heirs.first()
                && !project.has_other_callers((piece.file, &piece.name), &functions)
            {
                take(run, old_outline, &mut stock_of(&self.gained[first]));
            }
        }
    }
}

pub(super) fn references<'p>(
    terms: impl Iterator<Item = Term<'p>>,
) -> impl Iterator<Item = &'p str> {
    terms
        .filter(|it| matches!(it.op(), Op::Name | Op::Field | Op::Type | Op::Import))
        .map(Term::last_name)
}

/// A call keeps its name when it is given an object, or loses one.
fn key(term: Term) -> u64 {
    digest((term.is(Op::Text), term.name()))
}

fn stock_of(terms: &[Term]) -> Stock<u64> {
    Stock::of(terms.iter().copied().map(key))
}

/// Variables get other names when their code moves.
fn is_telling(outline: &Outline, term: Term) -> bool {
    !(term.name().is_empty() || term.is(Op::Assign) || outline.is_variable(term))
}

fn is_moved(run: &Run, outline: &Outline, mut stock: Stock<u64>) -> bool {
    let telling = || run.lone.iter().filter(|&&it| is_telling(outline, it));
    let found = telling().filter(|&&it| stock.take(&key(it))).count();
    found > 0 && found as f32 >= MOVED * telling().count() as f32
}

/// If a run has moved, only the statements that lost a name on the way stay in it.
fn take(run: &mut Run, outline: &Outline, stock: &mut Stock<u64>) -> bool {
    if run.lone.is_empty() || !is_moved(run, outline, stock.clone()) {
        return false;
    }
    let telling = run.lone.iter().filter(|&&it| is_telling(outline, it));
    let lost: Vec<_> = telling.filter(|&&it| !stock.take(&key(it))).map(|it| it.index).collect();
    let statements: HashSet<_> =
        lost.iter().map(|&index| outline.statement_of(outline.piece.program.at(index))).collect();
    run.keep(outline, |term| {
        let next = lost.get(lost.partition_point(|&index| index < term.index));
        !(next.is_some_and(|&index| index < term.after())
            && statements.contains(&outline.statement_of(term)))
    });
    true
}
