//! The rankings that a backtest compares.

use anyhow::Result;

use crate::analysis::metrics::Level;
use crate::analysis::project::File;
use crate::analysis::project::history::History;
use crate::code::lang::{Count, Counts, Unit, UnitKind};
use crate::lab::measures::{Ranking, best_first};
use crate::lab::truth::Truth;
use crate::scoring::model::Scorer;
use crate::scoring::rank::{
    Order, {self},
};

pub(super) fn by_model<'p>(scorer: &dyn Scorer, files: &'p [File]) -> Result<Ranking<'p>> {
    let ranked = |level, order| -> Result<Vec<_>> {
        let candidates = rank::rank(scorer, files, level, order)?;
        Ok(candidates.iter().map(|it| (files[it.file].path.as_str(), it.span)).collect())
    };
    let paths =
        |order| anyhow::Ok(ranked(Level::File, order)?.into_iter().map(|(path, _)| path).collect());
    Ok(Ranking {
        by_risk: paths(Order::Risk)?,
        by_effort: paths(Order::Effort)?,
        functions: match scorer.ranks(Level::Function) {
            true => ranked(Level::Function, Order::Effort)?,
            false => Vec::new(),
        },
    })
}

pub(super) fn by_size<'p>(truth: &'p Truth, files: &'p [File]) -> Ranking<'p> {
    let lines = truth.files.iter().map(|(path, file)| (path.as_str(), file.lines));
    Ranking::by_size(lines, functions(files).map(|(path, unit)| (path, unit.span)))
}

/// Commits times complexity, and that per line.
pub(super) fn by_churn<'p>(history: &History, files: &'p [File]) -> Ranking<'p> {
    let churn = |path: &str, counts: &Counts| {
        f64::from(history.of(path).commits.count) * f64::from(1 + counts[Count::Decisions])
    };
    let of_file = |file: &File| churn(&file.path, &file.facts.counts);
    let lines = |file: &File| f64::from(file.facts.counts[Count::CodeLines].max(1));
    let per_line = |(path, unit): (&'p str, &Unit)| {
        ((path, unit.span), churn(path, &unit.counts) / f64::from(unit.span.lines()))
    };
    Ranking {
        by_risk: best_first(files.iter().map(|file| (&*file.path, of_file(file)))),
        by_effort: best_first(files.iter().map(|file| (&*file.path, of_file(file) / lines(file)))),
        functions: best_first(functions(files).map(per_line)),
    }
}

fn functions(files: &[File]) -> impl Iterator<Item = (&str, &Unit)> {
    let units =
        files.iter().flat_map(|file| file.facts.units.iter().map(|unit| (&*file.path, unit)));
    units.filter(|(_, unit)| unit.kind == UnitKind::Function)
}
