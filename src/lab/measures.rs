//! How soon a ranking reaches the code that was later fixed. Each measure is a share from 0 to 1,
//! and is absent where there are too few fixes.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::truth::{CountedFile, FixedFunction, Truth};
use crate::code::lang::Span;

pub(crate) const MEASURES: [&str; 4] = ["files@10", "inspect@80", "lines@20", "reach@10"];
/// With fewer advisories than this, a share of them is mostly chance.
const MIN_ADVISORIES: usize = 3;

/// In the order of [`MEASURES`].
pub(crate) type Measures = [Option<f64>; 4];

/// A snapshot's paths in three of the orders of `scan`.
pub(super) struct Ranking<'p> {
    pub(super) by_risk: Vec<&'p str>,
    pub(super) by_effort: Vec<&'p str>,
    /// By effort. Empty if the model ranks none.
    pub(super) functions: Vec<(&'p str, Span)>,
}

impl<'p> Ranking<'p> {
    /// The baseline, from each file's lines: the largest first. By effort the smallest files come
    /// first, which does better.
    pub(super) fn by_size(
        files: impl Iterator<Item = (&'p str, u32)> + Clone,
        functions: impl Iterator<Item = (&'p str, Span)>,
    ) -> Self {
        Ranking {
            by_risk: best_first(files.clone().map(|(path, lines)| (path, f64::from(lines)))),
            by_effort: best_first(files.map(|(path, lines)| (path, -f64::from(lines)))),
            functions: best_first(functions.map(|(path, span)| ((path, span), span.lines()))),
        }
    }

    pub(super) fn measure(&self, truth: &Truth) -> Measures {
        let by_risk: Vec<_> = complete(truth, &self.by_risk).map(CountedFile::is_fixed).collect();
        let by_effort: Vec<_> = complete(truth, &self.by_effort)
            .map(|file| (file.lines.into(), file.is_fixed()))
            .collect();
        [
            files_at_10(&by_risk),
            inspect_at_80(&by_risk),
            lines_at_20(&by_effort),
            reach_at_10(truth, &self.functions),
        ]
    }
}

/// The items in the order of their keys, the highest first. Equals keep their order.
pub(super) fn best_first<T>(keyed: impl Iterator<Item = (T, impl Into<f64>)>) -> Vec<T> {
    let mut keyed: Vec<(T, f64)> = keyed.map(|(item, key)| (item, key.into())).collect();
    keyed.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    keyed.into_iter().map(|(item, _)| item).collect()
}

/// The files that count, in ranked order. Those left unranked follow, shuffled by a checksum.
fn complete<'t>(truth: &'t Truth, ranked: &[&str]) -> impl Iterator<Item = &'t CountedFile> {
    let mut seen = HashSet::default();
    let distinct = ranked.iter().filter(|&&path| seen.insert(path));
    let order: Vec<_> = distinct.filter_map(|&path| truth.files.get(path)).collect();
    let mut rest: Vec<_> =
        truth.files.iter().filter(|(path, _)| !seen.contains(path.as_str())).collect();
    rest.sort_by_cached_key(|(path, _)| {
        let mut checksum = flate2::Crc::new();
        checksum.update(path.as_bytes());
        checksum.sum()
    });
    order.into_iter().chain(rest.into_iter().map(|(_, file)| file))
}

/// The fixed files that lie in the first tenth of the files, from whether each was fixed.
pub(super) fn files_at_10(is_fixed: &[bool]) -> Option<f64> {
    let fixed = |files: &[bool]| files.iter().filter(|&&is_fixed| is_fixed).count();
    share(fixed(&is_fixed[..is_fixed.len() / 10]), fixed(is_fixed))
}

/// The files that are read to find four in five of the fixed ones.
pub(super) fn inspect_at_80(is_fixed: &[bool]) -> Option<f64> {
    let places: Vec<_> = (1..=is_fixed.len()).filter(|place| is_fixed[place - 1]).collect();
    let needed = (places.len() * 8).div_ceil(10);
    share(places[needed.checked_sub(1)?], is_fixed.len())
}

/// The fixed files within a fifth of the lines, from each file's lines and whether it was fixed.
pub(super) fn lines_at_20(files: &[(f64, bool)]) -> Option<f64> {
    let fixed = |files: &[(f64, bool)]| files.iter().filter(|&&(_, is_fixed)| is_fixed).count();
    let mut left = files.iter().map(|(lines, _)| lines).sum::<f64>() * 0.2;
    let read = files.iter().take_while(|(lines, _)| {
        left -= lines;
        left >= 0.0
    });
    share(fixed(&files[..read.count()]), fixed(files))
}

/// The advisories with a fixed function that is read whole within a tenth of the lines.
fn reach_at_10(truth: &Truth, ranked: &[(&str, Span)]) -> Option<f64> {
    let mut left = truth.files.values().map(|file| f64::from(file.lines)).sum::<f64>() * 0.1;
    let mut read: HashMap<&str, HashSet<u32>> = HashMap::default();
    for &(path, span) in ranked.iter().filter(|(path, _)| truth.files.contains_key(*path)) {
        let lines = read.entry(path).or_default();
        left -= (span.start..=span.end).filter(|line| !lines.contains(line)).count() as f64;
        if left < 0.0 {
            break;
        }
        lines.extend(span.start..=span.end);
    }
    let is_read = |FixedFunction { path, span, .. }: &&FixedFunction| {
        let lines = read.get(path.as_str());
        lines.is_some_and(|lines| (span.start..=span.end).all(|line| lines.contains(&line)))
    };
    let functions = truth.fixed_functions.iter();
    let all: BTreeSet<_> = functions.clone().flat_map(|it| &it.advisories).collect();
    let reached: BTreeSet<_> = functions.filter(is_read).flat_map(|it| &it.advisories).collect();
    share(reached.len(), all.len()).filter(|_| all.len() >= MIN_ADVISORIES && !ranked.is_empty())
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[test]
fn measures_of_a_small_ranking() {
    // Ten files of ten lines; b and e were fixed.
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
    let advisories = |name: &str| Vec::from_iter("be".contains(name).then(|| name.to_owned()));
    let lines = |start, end| Span { start, end };
    let function = |(path, start): (&str, u32)| FixedFunction {
        path: path.into(),
        span: lines(start, start + 3),
        advisories: vec![format!("{path}{start}")],
    };
    let truth = Truth {
        files: names
            .map(|name| (name.into(), CountedFile { lines: 10, advisories: advisories(name) }))
            .into(),
        fixed_functions: [("b", 1), ("b", 5), ("e", 1), ("e", 5)].map(function).into(),
    };
    let mut ranking =
        Ranking { by_risk: names.into(), by_effort: names.into(), functions: Vec::new() };
    assert_eq!(ranking.measure(&truth), [Some(0.0), Some(0.5), Some(0.5), None]);
    ranking.by_risk = vec!["e", "unknown", "b"];
    ranking.functions = vec![("b", lines(1, 6)), ("e", lines(1, 4)), ("b", lines(7, 8))];
    assert_eq!(ranking.measure(&truth), [Some(0.5), Some(0.2), Some(0.5), Some(0.5)]);
}
