//! What one side of a hunk has, and the other lacks, as tokens and sizes.

use foldhash::HashSet;

use super::compare::{Comparison, Run};
use super::moves::{Supplies, references};
use super::outline::Outline;
use super::stock::Stock;
use super::tokens::{Known, Token, Tokeniser, names_in};
use crate::analysis::flow::Defence;
use crate::code::lang::ir::{Op, Term};

/// A helper, a test or a call is described by at most this many terms.
const MAX_TERMS: usize = 200;

#[derive(Default)]
pub(super) struct Part {
    /// Those that the other side of the hunk does not have as often.
    pub(super) tokens: Vec<Token>,
    /// How many terms only this side has. The fields below describe those terms.
    pub(super) size: usize,
    pub(super) statements: usize,
    pub(super) known: Vec<Known>,
    pub(super) defences: HashSet<Defence>,
    /// The variables that they test, or hand to a call whose result is used.
    pub(super) handled: HashSet<String>,
    /// Their variables, and how many of them the other side uses.
    pub(super) variables: usize,
    pub(super) still_used: usize,
    /// The names in the code that they call, as far as the change adds or removes that too.
    pub(super) helpers: Vec<String>,
    /// The line of the first statement here, or else of the next.
    pub(super) line: u32,
}

/// Both sides of each hunk.
pub(super) fn parts<'p>(
    comparison: &Comparison<'p>,
    supplies: &[Supplies<'p>; 2],
) -> Vec<[Part; 2]> {
    let variables = comparison.outlines.each_ref().map(|outline| {
        let names = outline.piece.program.root().subtree().filter(|it| it.is(Op::Name));
        names.filter(|&it| !outline.parent(it).is(Op::Parameter)).map(Term::name).collect()
    });
    let hunk = |runs: &[Run<'p>; 2]| {
        let mut parts = [0, 1].map(|side| {
            Part::of(&comparison.outlines[side], &runs[side], &variables[1 - side], &supplies[side])
        });
        let stocks = parts.each_ref().map(|part| Stock::of(part.texts().map(str::to_owned)));
        for (part, mut others) in parts.iter_mut().zip(stocks.into_iter().rev()) {
            part.tokens.retain(|token| !others.take(&token.text));
        }
        parts
    };
    let differing =
        comparison.hunks.iter().filter(|runs| runs.iter().any(|it| !it.lone.is_empty()));
    differing.map(hunk).collect()
}

impl Part {
    /// `others` are the variables of the other side.
    fn of<'p>(
        outline: &Outline<'p>,
        run: &Run<'p>,
        others: &HashSet<&str>,
        supplies: &Supplies<'p>,
    ) -> Part {
        let lone = || run.lone.iter().copied();
        let mut tokeniser = Tokeniser::new(outline, &run.staying);
        lone().for_each(|term| tokeniser.add(term));
        let Tokeniser { tokens, known, defences, .. } = tokeniser;

        let variables: HashSet<_> =
            lone().filter(|&it| outline.is_variable(it)).map(Term::name).collect();
        let handles =
            |it: &Term| outline.is_callee(*it) && !outline.is_statement(outline.parent(*it));
        let handlers = lone().filter(handles).map(|it| outline.parent(it));
        let tests = lone().filter_map(|it| Some(it.first_branch()?.0));
        let handled = handlers.chain(tests).flat_map(|it| it.subtree().take(MAX_TERMS));
        let called = references(lone().filter(|&it| outline.is_callee(it) || it.is(Op::Name)));
        let called: std::collections::BTreeSet<_> = called.take(MAX_TERMS).collect();
        let helpers = called.into_iter().flat_map(|name| supplies.reached(outline.piece, name));
        let next = outline.statements.get(run.statements.start).or(outline.statements.last());
        Part {
            tokens,
            size: run.lone.len(),
            statements: lone().map(|it| outline.statement_of(it)).collect::<HashSet<_>>().len(),
            known,
            defences,
            handled: handled
                .filter(|&it| outline.is_variable(it))
                .map(|it| it.name().into())
                .collect(),
            still_used: variables.intersection(others).count(),
            variables: variables.len(),
            helpers: names_in(outline.api, helpers.take(MAX_TERMS)),
            line: next.map_or(1, |it| it.terms[0].line()),
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.tokens.iter().map(|token| &*token.text)
    }
}
