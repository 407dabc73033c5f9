//! Compares both sides of one piece, statement by statement and then term by term.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::outline::{Outline, Statement};
use super::piece::Piece;
use super::stock::Stock;
use crate::code::lang::hunks_of;
use crate::code::lang::ir::{Op, Term};

/// Smaller code is the same in two places by chance.
const MIN_MOVED_TERMS: u32 = 3;

/// Each array has the old side, then the new.
pub(super) struct Comparison<'p> {
    pub(super) outlines: [Outline<'p>; 2],
    pub(super) hunks: Vec<[Run<'p>; 2]>,
}

/// One side of a hunk: statements that follow each other, and differ from the other side's.
pub(super) struct Run<'p> {
    pub(super) statements: Range<usize>,
    /// The terms that the other side lacks, in source order.
    pub(super) lone: Vec<Term<'p>>,
    /// The hashes of the terms that the other side has.
    pub(super) staying: HashSet<u64>,
}

impl<'p> Run<'p> {
    pub(super) fn terms<'o>(
        &self,
        outline: &'o Outline<'p>,
    ) -> impl Iterator<Item = Term<'p>> + use<'o, 'p> {
        let statements = outline.statements[self.statements.clone()].iter();
        statements.filter(|it| it.is_changed).flat_map(|it| it.terms.iter().copied())
    }

    /// Takes these terms to be on the other side after all.
    pub(super) fn keep(&mut self, outline: &Outline, mut is_kept: impl FnMut(Term<'p>) -> bool) {
        let kept = self.lone.extract_if(.., |term| is_kept(*term));
        self.staying.extend(kept.map(|term| outline.hash(term)));
    }

    /// The same, for all that lies below such a term too.
    pub(super) fn keep_whole(
        &mut self,
        outline: &Outline,
        mut is_kept: impl FnMut(Term<'p>) -> bool,
    ) {
        let mut end = 0;
        self.keep(outline, |term| {
            if term.index >= end && is_kept(term) {
                end = term.after();
            }
            term.index < end
        });
    }
}

impl<'p> Comparison<'p> {
    pub(super) fn of(pieces: [&'p Piece<'p>; 2]) -> Self {
        let mut outlines = pieces.map(Outline::new);
        let hunks =
            hunks_of(outlines.each_ref().map(|it| it.statements.iter().map(Statement::hash)));
        let places = |from_one: Range<u32>| from_one.start as usize - 1..from_one.end as usize - 1;
        let ranges: Vec<_> =
            hunks.into_iter().map(|it| [it.before, it.after].map(places)).collect();
        for (range, side) in ranges.iter().flat_map(|it| it.iter().zip(0..)) {
            let statements = outlines[side].statements[range.clone()].iter_mut();
            statements.for_each(|it| it.is_changed = !it.is_import());
        }
        ranges.iter().for_each(|it| pass_over_logs(&mut outlines, it));
        keep_moved_statements(&mut outlines);

        let runs = |ranges: [Range<usize>; 2]| {
            let runs = ranges.map(|statements| Run {
                statements,
                lone: Vec::new(),
                staying: HashSet::default(),
            });
            [0, 1].map(|side| {
                let hashes = || {
                    runs[1 - side].terms(&outlines[1 - side]).map(|it| outlines[1 - side].hash(it))
                };
                let mut others = Stock::of(hashes());
                let terms = runs[side].terms(&outlines[side]);
                Run {
                    statements: runs[side].statements.clone(),
                    lone: terms.filter(|&it| !others.take(&outlines[side].hash(it))).collect(),
                    staying: hashes().collect(),
                }
            })
        };
        let hunks = ranges.into_iter().map(runs).collect();
        let mut comparison = Comparison { outlines, hunks };
        comparison.keep_moved_expressions();
        comparison.keep_restructured();
        comparison.lose_overtaken_guards();
        comparison
    }

    pub(super) fn lone(&self, side: usize) -> impl Iterator<Item = Term<'p>> + Clone {
        self.hunks.iter().flat_map(move |hunk| hunk[side].lone.iter().copied())
    }

    /// A call or a test that another hunk has in the same words.
    fn keep_moved_expressions(&mut self) {
        let can_move = |it: &Term| {
            (it.is_call() || it.is(Op::Operator)) && it.after() - it.index >= MIN_MOVED_TERMS
        };
        let mut others = [1, 0].map(|side| {
            Stock::of(self.lone(side).filter(can_move).map(|it| self.outlines[side].hash(it)))
        });
        for (run, side) in self.hunks.iter_mut().flat_map(|it| it.iter_mut().zip(0..)) {
            let outline = &self.outlines[side];
            run.keep_whole(outline, |it| can_move(&it) && others[side].take(&outline.hash(it)));
        }
    }

    /// Such a guard is as good as deleted.
    fn lose_overtaken_guards(&mut self) {
        for guard in super::order::overtaken(&self.outlines) {
            let old = &mut self.outlines[0];
            let last = guard.subtree().map(|it| old.statement_of(it)).max().unwrap_or(0);
            let statements = old.statement_of(guard)..last + 1;
            old.statements[statements.clone()].iter_mut().for_each(|it| it.is_changed = true);
            let run = |statements, lone| Run { statements, lone, staying: HashSet::default() };
            self.hunks.push([run(statements, guard.subtree().collect()), run(0..0, Vec::new())]);
        }
    }

    /// An `if` that has become a choice of values, or the reverse, with the same tests and values.
    fn keep_restructured(&mut self) {
        let is_frame = |it: &Term| {
            matches!(it.op(), Op::If | Op::Choice | Op::Return | Op::Assign | Op::Not | Op::Other)
        };
        for hunk in &mut self.hunks {
            let has = |side: usize, op| hunk[side].lone.iter().any(|it| it.is(op));
            let is_swap = [0, 1].into_iter().any(|it| has(it, Op::If) && has(1 - it, Op::Choice));
            let keeps_parts = |side: usize| {
                let (run, outline) = (&hunk[side], &self.outlines[side]);
                let holds_choice = |it: &Term| it.subtree().any(|it| it.is(Op::Choice));
                let mut parts = run.lone.iter().filter(|it| !is_frame(it) && !holds_choice(it));
                parts.all(|&it| {
                    outline.is_variable(it)
                        || it.is(Op::Type)
                        || run.staying.contains(&outline.hash(it))
                        || it
                            .as_call()
                            .is_some_and(|it| run.staying.contains(&outline.hash(it.callee)))
                })
            };
            if is_swap && keeps_parts(0) && keeps_parts(1) {
                hunk.iter_mut().for_each(|run| run.lone.clear());
            }
        }
    }
}

/// A line of logging that comes or goes by itself neither defends nor stands in for what does.
fn pass_over_logs(outlines: &mut [Outline; 2], hunk: &[Range<usize>; 2]) {
    let logs = [0, 1].map(|side| {
        let outline = &outlines[side];
        let is_log = |&place: &usize| {
            let term = outline.statements[place].terms[0];
            outline.is_statement(term)
                && outline.api.logs(term)
                && !outline.is_changed(outline.parent(term))
        };
        hunk[side].clone().filter(is_log).collect::<Vec<_>>()
    });
    for side in [0, 1].into_iter().filter(|side| logs[1 - side].is_empty()) {
        logs[side].iter().for_each(|&place| outlines[side].statements[place].is_changed = false);
    }
}

/// A statement that another hunk has whole is no change, unless both are parts of changed ones.
fn keep_moved_statements(outlines: &mut [Outline; 2]) {
    let [olds, news] = outlines.each_ref().map(|outline| {
        let changed = outline.statements.iter().filter(|it| it.is_changed).map(|it| it.terms[0]);
        let large = changed.filter(|it| it.index > 0 && it.after() - it.index >= MIN_MOVED_TERMS);
        let stands_alone = |it| !outline.is_changed(outline.parent(it));
        large
            .map(|it| (outline.hash(it), outline.statement_of(it), stands_alone(it)))
            .collect::<Vec<_>>()
    });
    let mut spare: HashMap<u64, Vec<(usize, bool)>> = HashMap::default();
    news.into_iter().rev().for_each(|it| spare.entry(it.0).or_default().push((it.1, it.2)));
    for (hash, old, stands_alone) in olds {
        let Some(twins) = spare.get_mut(&hash).filter(|_| outlines[0].statements[old].is_changed)
        else {
            continue;
        };
        while twins.pop_if(|it| !outlines[1].statements[it.0].is_changed).is_some() {}
        let Some((new, _)) = twins.pop_if(|it| it.1 || stands_alone) else { continue };
        for (outline, first) in outlines.iter_mut().zip([old, new]) {
            let end = outline.statements[first].terms[0].after();
            let within =
                outline.statements[first..].iter_mut().take_while(|it| it.terms[0].index < end);
            within.for_each(|it| it.is_changed = false);
        }
    }
}
