//! Gives scored code its name, its reasons and what to look for.

use std::borrow::Borrow;

use rayon::prelude::*;

use super::Candidate;
use crate::lang::{FileFacts, Span};
use crate::metrics::Level;
use crate::model::Tier;
use crate::model::ranker::{Assessor, Explainer, Family, Reason};
use crate::project::File;

/// How much is said of each result in a ranking.
const REASONS: usize = 4;
const HOTSPOTS: usize = 3;

pub(crate) struct Ranked<'r> {
    /// From 1.
    pub(crate) rank: usize,
    pub(crate) candidate: Candidate,
    pub(crate) path: &'r str,
    pub(crate) language: &'static str,
    /// Of a class or a function.
    pub(crate) name: Option<String>,
    /// The line of the file's first syntax error.
    pub(crate) syntax_error: Option<u32>,
    /// Never empty.
    pub(crate) reasons: Vec<Reason>,
    /// The riskiest functions of a file or a class.
    pub(crate) hotspots: Vec<Hotspot>,
    pub(crate) weaknesses: Vec<&'r Family>,
}

#[derive(Clone)]
pub(crate) struct Hotspot {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) score: f64,
}

impl Ranked<'_> {
    pub(crate) fn tier(&self) -> Tier {
        Tier::of(self.candidate.score)
    }
}

/// Describes candidates, which are ranked in the order given. With `in_full`, no reason and no
/// function is left out.
pub(crate) fn describe<'r, T: Borrow<FileFacts> + Sync>(
    assessor: &'r Assessor,
    files: &'r [File<T>],
    candidates: &[Candidate],
    level: Level,
    in_full: bool,
) -> Vec<Ranked<'r>> {
    let (reasons, hotspots) = limits(in_full);
    let mut by_file: Vec<_> = (1..).zip(candidates).collect();
    by_file.sort_by_key(|(_, candidate)| candidate.file);
    // A file is encoded once for all its parts.
    let describe_file = |same_file: &[(usize, &Candidate)]| {
        let file = &files[same_file[0].1.file];
        let (path, facts) = (file.path.as_str(), file.facts.borrow());
        let classes = if level == Level::Class { facts.of_classes() } else { Vec::new() };
        let whole = Explainer::new(assessor, path, facts);
        let weaknesses = whole.weaknesses();
        let of_part = |&(rank, candidate): &(usize, &Candidate)| {
            let of_whole = |explainer: &Explainer, facts| {
                (
                    explainer.file_reasons(reasons),
                    leading_units(assessor, explainer, facts, hotspots),
                )
            };
            let (name, (reasons, hotspots)) = match level {
                Level::File => (None, of_whole(&whole, facts)),
                Level::Class => {
                    let own = &classes[candidate.part];
                    let name = facts.classes[candidate.part].name.clone();
                    (Some(name), of_whole(&Explainer::new(assessor, path, own), own))
                }
                Level::Function => {
                    let name = facts.unit_name(whole.units[candidate.part].0);
                    (Some(name), (whole.unit_reasons(candidate.part, reasons), Vec::new()))
                }
            };
            Ranked {
                rank,
                candidate: candidate.clone(),
                path,
                language: file.language().map_or("", |language| language.name),
                name,
                syntax_error: facts.errors.map(|errors| errors.first_line),
                reasons: if reasons.is_empty() { vec![nothing_stands_out()] } else { reasons },
                hotspots,
                weaknesses: weaknesses.clone(),
            }
        };
        same_file.iter().map(of_part).collect::<Vec<_>>()
    };
    let groups: Vec<_> = by_file.chunk_by(|a, b| a.1.file == b.1.file).collect();
    let mut ranked: Vec<_> = groups.into_par_iter().flat_map_iter(describe_file).collect();
    ranked.sort_unstable_by_key(|ranked| ranked.rank);
    ranked
}

/// How many reasons and hotspots a result has at most.
pub(super) fn limits(in_full: bool) -> (usize, usize) {
    if in_full { (usize::MAX, usize::MAX) } else { (REASONS, HOTSPOTS) }
}

pub(super) fn nothing_stands_out() -> Reason {
    Reason { text: "nothing stands out".into(), weight: 0.0, lines: Vec::new() }
}

fn leading_units(
    assessor: &Assessor,
    explainer: &Explainer,
    facts: &FileFacts,
    limit: usize,
) -> Vec<Hotspot> {
    let mut units = explainer.units.clone();
    units.sort_by(|a, b| b.1.total_cmp(&a.1));
    let hotspot = |(unit, risk): (&crate::lang::Unit, f32)| Hotspot {
        name: facts.unit_name(unit),
        span: unit.span,
        score: assessor.judge_in_use().score(Level::Function, risk),
    };
    units.into_iter().take(limit).map(hotspot).collect()
}
