//! The score of the code at a place.

use std::borrow::Borrow;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::analysis::flow::Place;
use crate::analysis::metrics::Level;
use crate::analysis::project::File;
use crate::code::lang::FileFacts;
use crate::scoring::model::{FileRef, Scorer};

/// For each place, the score of the function that holds it, or of its file if the model scores no
/// functions. The files are sorted by path.
pub(crate) fn scores_at<T: Borrow<FileFacts> + Sync>(
    scorer: &dyn Scorer,
    files: &[File<T>],
    places: &[Option<&Place>],
) -> Vec<Option<f64>> {
    let Risks { level, by_line } = Risks::of(scorer, files, places.iter().flatten().copied());
    let risk = |place: &Place| *by_line.get(&*place.path)?.get(place.line as usize)?;
    places.iter().map(|&place| Some(scorer.score(level, risk(place?)?))).collect()
}

/// The same with each risk, and for every place in a ranked file. Line 0, and one past the end, is
/// the whole file, which is as risky as its riskiest function. A line outside all of them, such as
/// an import, has the least.
pub(crate) fn risks_at<T: Borrow<FileFacts> + Sync>(
    scorer: &dyn Scorer,
    files: &[File<T>],
    places: &[Place],
) -> Vec<Option<(f32, f64)>> {
    let Risks { level, by_line } = Risks::of(scorer, files, places.iter());
    let risk = |place: &Place| {
        let risks = by_line.get(&*place.path)?;
        let outside =
            if place.line == 0 || place.line as usize >= risks.len() { f32::max } else { f32::min };
        let own = risks.get(place.line as usize).copied().flatten();
        own.or_else(|| risks.iter().flatten().copied().reduce(outside))
    };
    places.iter().map(|place| risk(place).map(|risk| (risk, scorer.score(level, risk)))).collect()
}

struct Risks<'f> {
    level: Level,
    by_line: HashMap<&'f str, Vec<Option<f32>>>,
}

impl<'f> Risks<'f> {
    /// Of the files that these places lie in.
    fn of<'p, T: Borrow<FileFacts> + Sync>(
        scorer: &dyn Scorer,
        files: &'f [File<T>],
        places: impl Iterator<Item = &'p Place>,
    ) -> Self {
        let levels = [Level::Function, Level::File, Level::Class];
        let level = levels.into_iter().find(|&level| scorer.ranks(level)).unwrap_or(Level::File);
        let paths: HashSet<_> = places.map(|place| &*place.path).collect();
        let wanted = files
            .par_iter()
            .filter(|file| paths.contains(&*file.path) && scorer.obstacle(&file.path).is_none());
        let by_line: HashMap<&str, Vec<Option<f32>>> = wanted
            .map(|file| {
                let facts = file.facts.borrow();
                let mut parts = scorer.parts(FileRef::new(&file.path, facts), level);
                // The innermost part is written last.
                parts.sort_by_key(|part| std::cmp::Reverse(part.span.lines()));
                let mut risks = vec![None; facts.lines as usize + 2];
                for part in parts {
                    let lines = risks.iter_mut().skip(part.span.start as usize);
                    lines.take(part.span.lines() as usize).for_each(|it| *it = Some(part.risk));
                }
                (&*file.path, risks)
            })
            .collect();
        Risks { level, by_line }
    }
}
