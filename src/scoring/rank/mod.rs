//! Orders a project's files, classes or functions, and describes those that are shown. No I/O.

mod average;
mod flows;
mod scores;
#[cfg(test)]
mod tests;

use std::borrow::Borrow;

use anyhow::Result;
pub(crate) use flows::add_flows;
use rayon::prelude::*;
pub(crate) use scores::{risks_at, scores_at};
use serde::Serialize;

use crate::analysis::flow::Flow;
use crate::analysis::metrics::Level;
use crate::analysis::project::File;
use crate::code::lang::{Bytes, FileFacts, Span, SyntaxErrors};
use crate::scoring::model::FUNCTION_OVERHEAD;
use crate::scoring::model::{
    Evidence, Explanation, Family, FileRef, Hotspot, Limits, Part, Reason, Scorer, Tier,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Order {
    /// The riskiest first: finds the most in the fewest files
    Risk,
    /// The most risk per line first: finds the most in the fewest lines
    Effort,
}

/// What opening something costs, however short it is, in lines' worth of time.
pub(crate) const FILE_OVERHEAD: f32 = 20.0;

/// A piece is not whole: a reviewer must find out what the code around it has set up.
const PIECE_OVERHEAD: f32 = 100.0;

impl Order {
    fn key(self, risk: f32, lines: u32, overhead: f32) -> f32 {
        match self {
            Order::Risk => risk,
            Order::Effort => risk - libm::logf(lines as f32 + overhead),
        }
    }

    /// The sort key of a file or a class. Higher comes first.
    pub(crate) fn file_key(self, risk: f32, lines: u32) -> f32 {
        self.key(risk, lines, FILE_OVERHEAD)
    }

    pub(crate) fn unit_key(self, risk: f32, lines: u32, is_function: bool) -> f32 {
        self.key(risk, lines, if is_function { FUNCTION_OVERHEAD } else { PIECE_OVERHEAD })
    }
}

/// A file, a class or a function, scored but not yet described.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    /// An index into the project's files.
    pub(crate) file: usize,
    /// This is a [`Part`]'s id, and the next four are that part's too.
    pub(crate) part: usize,
    pub(crate) span: Span,
    pub(crate) bytes: Bytes,
    pub(crate) lines: u32,
    pub(crate) risk: f32,
    pub(crate) score: f64,
    /// Its chance of a fix over the mean chance in the whole product, at its level.
    pub(crate) times_average: f64,
    /// What it is sorted by.
    pub(crate) key: f32,
}

/// A candidate that is shown, with what the model says of it.
pub(crate) struct Ranked<'r> {
    /// From 1.
    pub(crate) rank: usize,
    pub(crate) candidate: Candidate,
    pub(crate) path: &'r str,
    pub(crate) language: &'static str,
    /// Of a class or a function.
    pub(crate) name: Option<String>,
    pub(crate) syntax_error: Option<SyntaxErrors>,
    /// Never empty.
    pub(crate) reasons: Vec<Reason>,
    /// The riskiest functions of a file or a class.
    pub(crate) hotspots: Vec<Hotspot>,
    pub(crate) weaknesses: Vec<&'r Family>,
    /// Each that has a step in it, once [`add_flows`] has run.
    pub(crate) flows: Vec<&'r Flow>,
}

impl Ranked<'_> {
    /// None for a whole file.
    pub(crate) fn part_span(&self) -> Option<Span> {
        self.name.as_ref().map(|_| self.candidate.span)
    }

    pub(crate) fn put_first(&mut self, reason: Reason) {
        self.reasons.retain(|reason| reason.evidence != Evidence::Nothing);
        self.reasons.insert(0, reason);
    }

    pub(crate) fn tier(&self) -> Tier {
        Tier::of(self.candidate.score)
    }
}

/// Everything under the asked paths, in order. Equals keep the order of their paths and lines.
pub(crate) fn rank<T: Borrow<FileFacts> + Sync>(
    scorer: &dyn Scorer,
    files: &[File<T>],
    level: Level,
    order: Order,
) -> Result<Vec<Candidate>> {
    scorer.require_level(level)?;
    let of_file = |file: usize| {
        let facts = files[file].facts.borrow();
        let candidate = move |Part { id, is_piece, span, bytes, lines, risk, .. }| {
            let key = match level {
                Level::Function => order.unit_key(risk, lines, !is_piece),
                _ => order.file_key(risk, lines),
            };
            let score = scorer.score(level, risk);
            Candidate { file, part: id, span, bytes, lines, risk, score, times_average: 1.0, key }
        };
        scorer.parts(FileRef::new(&files[file].path, facts), level).into_iter().map(candidate)
    };
    let counts = |&file: &usize| files[file].is_asked || files[file].is_product;
    let counted = (0..files.len()).into_par_iter().filter(counts);
    let mut candidates: Vec<_> = counted.flat_map_iter(of_file).collect();
    average::compare(&mut candidates, |it| files[it.file].is_product);
    candidates.retain(|it| files[it.file].is_asked);
    candidates.par_sort_by(|a, b| b.key.total_cmp(&a.key));
    Ok(candidates)
}

/// Describes candidates, which are ranked in the order given. `reload` gives the whole facts of a
/// file that holds only some.
pub(crate) fn describe<'r, T: Borrow<FileFacts> + Sync>(
    scorer: &'r dyn Scorer,
    files: &'r [File<T>],
    reload: impl Fn(&File<T>) -> Option<FileFacts> + Sync,
    candidates: &[Candidate],
    level: Level,
    limits: Limits,
) -> Vec<Ranked<'r>> {
    let mut by_file: Vec<_> = (1..).zip(candidates).collect();
    by_file.sort_by_key(|(_, candidate)| candidate.file);
    // A file is explained once for all its parts.
    let describe_file = |same_file: &[(usize, &Candidate)]| {
        let file = &files[same_file[0].1.file];
        let reloaded = reload(file);
        let (path, facts) = (file.path.as_str(), reloaded.as_ref().unwrap_or(file.facts.borrow()));
        let ids: Vec<_> = same_file.iter().map(|(_, candidate)| candidate.part).collect();
        let explanations = scorer.explain(FileRef::new(path, facts), level, &ids, limits);
        let described = same_file.iter().zip(explanations).map(|(&(rank, candidate), it)| {
            let Explanation { name, mut reasons, hotspots, weaknesses } = it;
            reasons.extend(reasons.is_empty().then(|| Reason::unweighed(Evidence::Nothing)));
            let language = facts.language().map_or("", |language| language.name);
            let (candidate, syntax_error) = (candidate.clone(), facts.errors);
            Ranked {
                rank,
                candidate,
                path,
                language,
                name,
                syntax_error,
                reasons,
                hotspots,
                weaknesses,
                flows: Vec::new(),
            }
        });
        described.collect::<Vec<_>>()
    };
    let groups: Vec<_> = by_file.chunk_by(|a, b| a.1.file == b.1.file).collect();
    let mut ranked: Vec<_> = groups.into_par_iter().flat_map_iter(describe_file).collect();
    ranked.sort_unstable_by_key(|ranked| ranked.rank);
    ranked
}
