//! What later fixes changed in a snapshot, and the measures of a ranking against that.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::lang::Span;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Truth {
    /// Each file that counts.
    pub(crate) files: BTreeMap<String, CountedFile>,
    pub(crate) fixed_functions: Vec<FixedFunction>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct CountedFile {
    pub(crate) lines: u32,
    /// Those whose fixes changed it.
    pub(crate) advisories: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct FixedFunction {
    pub(crate) path: String,
    pub(crate) span: Span,
    pub(crate) advisories: Vec<String>,
}

/// With fewer advisories than this, a share of them is mostly chance.
const MIN_ADVISORIES: usize = 3;

impl Truth {
    fn total_lines(&self) -> f64 {
        self.files.values().map(|file| f64::from(file.lines)).sum()
    }

    /// The files that count, in ranked order. Those left unranked follow, in an arbitrary order.
    fn complete<'p>(&self, ranked: impl IntoIterator<Item = &'p str>) -> Vec<&CountedFile> {
        let mut seen = HashSet::default();
        let mut order: Vec<_> = ranked
            .into_iter()
            .filter(|path| seen.insert(*path))
            .filter_map(|path| self.files.get(path))
            .collect();
        let mut rest: Vec<_> =
            self.files.iter().filter(|(path, _)| !seen.contains(path.as_str())).collect();
        rest.sort_by_cached_key(|(path, _)| {
            let mut checksum = flate2::Crc::new();
            checksum.update(path.as_bytes());
            checksum.sum()
        });
        order.extend(rest.into_iter().map(|(_, file)| file));
        order
    }

    /// `files@10`, the share of fixed files in the first tenth of the files, and `inspect@80`, the
    /// share of files read to find four in five of them.
    pub(crate) fn by_files<'p>(
        &self,
        ranked: impl IntoIterator<Item = &'p str>,
    ) -> Option<(f64, f64)> {
        by_files(self.complete(ranked).iter().map(|file| !file.advisories.is_empty()))
    }

    /// `lines@20`: the share of fixed files found within a fifth of the lines.
    pub(crate) fn by_lines<'p>(&self, ranked: impl IntoIterator<Item = &'p str>) -> Option<f64> {
        let order = self.complete(ranked);
        by_lines(order.iter().map(|file| (file.lines.into(), !file.advisories.is_empty())))
    }

    /// `reach@10`: the share of advisories with a fixed function read whole within a tenth of the
    /// lines.
    pub(crate) fn by_functions<'p>(
        &self,
        ranked: impl IntoIterator<Item = (&'p str, Span)>,
    ) -> Option<f64> {
        let mut left = self.total_lines() * 0.1;
        let mut read: HashMap<&str, HashSet<u32>> = HashMap::default();
        for (path, span) in ranked.into_iter().filter(|(path, _)| self.files.contains_key(*path)) {
            let lines = read.entry(path).or_default();
            left -= (span.start..=span.end).filter(|line| !lines.contains(line)).count() as f64;
            if left < 0.0 {
                break;
            }
            lines.extend(span.start..=span.end);
        }
        let is_read = |function: &&FixedFunction| {
            let lines = read.get(function.path.as_str());
            lines.is_some_and(|lines| {
                (function.span.start..=function.span.end).all(|line| lines.contains(&line))
            })
        };
        let functions = self.fixed_functions.iter();
        let all: BTreeSet<_> =
            functions.clone().flat_map(|function| &function.advisories).collect();
        let reached: BTreeSet<_> =
            functions.filter(is_read).flat_map(|function| &function.advisories).collect();
        (all.len() >= MIN_ADVISORIES).then(|| reached.len() as f64 / all.len() as f64)
    }
}

/// `files@10` and `inspect@80`, from whether each file of a ranking was fixed.
pub(super) fn by_files(fixed: impl ExactSizeIterator<Item = bool>) -> Option<(f64, f64)> {
    let files = fixed.len();
    let places: Vec<usize> =
        (1..).zip(fixed).filter_map(|(place, is)| is.then_some(place)).collect();
    let early = places.iter().filter(|&&place| place * 10 <= files).count();
    let needed = places.get((places.len() * 8).div_ceil(10).checked_sub(1)?)?;
    Some((early as f64 / places.len() as f64, *needed as f64 / files as f64))
}

/// `lines@20`, from the lines of each file of a ranking and whether it was fixed.
pub(super) fn by_lines(files: impl Iterator<Item = (f64, bool)> + Clone) -> Option<f64> {
    let mut left = files.clone().map(|(lines, _)| lines).sum::<f64>() * 0.2;
    let fixed = files.clone().filter(|&(_, is_fixed)| is_fixed).count();
    let read = files.take_while(|(lines, _)| {
        left -= lines;
        left >= 0.0
    });
    (fixed > 0).then(|| read.filter(|&(_, is_fixed)| is_fixed).count() as f64 / fixed as f64)
}

#[test]
fn measures_of_a_small_ranking() {
    // Ten files of ten lines; b and e were fixed.
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
    let advisories = |name: &str| Vec::from_iter("be".contains(name).then(|| name.to_owned()));
    let function = |path: &str, start| FixedFunction {
        path: path.into(),
        span: Span { start, end: start + 3 },
        advisories: vec![format!("{path}{start}")],
    };
    let truth = Truth {
        files: names
            .map(|name| (name.into(), CountedFile { lines: 10, advisories: advisories(name) }))
            .into(),
        fixed_functions: vec![
            function("b", 1),
            function("b", 5),
            function("e", 1),
            function("e", 5),
        ],
    };
    assert_eq!(truth.by_files(names), Some((0.0, 0.5)));
    assert_eq!(truth.by_files(["e", "unknown", "b"]), Some((0.5, 0.2)));
    assert_eq!(truth.by_lines(names), Some(0.5));
    let ranked = [
        ("b", Span { start: 1, end: 6 }),
        ("e", Span { start: 1, end: 4 }),
        ("b", Span { start: 7, end: 8 }),
    ];
    assert_eq!(truth.by_functions(ranked), Some(0.5));
}
