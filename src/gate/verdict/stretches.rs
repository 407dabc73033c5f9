//! The riskiest stretches of the code that a change adds to a file.
//!
//! Each added line is worth the risk for each line of its function. A stretch is the 15 lines with
//! the highest sum.

use super::origins::Origin;
use super::{ChangedFile, Scorers};
use crate::code::lang::Span;
use crate::scoring::model::{Density, Part};

/// How many lines to each side of its centre a stretch reaches, and how many are its alone.
const REACH: u32 = 7;
const CORE: u32 = 4;
/// A line of a new function counts for more, since none of the code around it has been reviewed.
const NEW_FUNCTION: f64 = 1.4;
/// A stretch with this many times the average risk scores 50, so six times scores 95.
pub(super) const MIDDLE_TIMES: f64 = 6.0 / 19.0;
/// In a file that the base has, it takes this much more. Such code is mostly upkeep, and fixes.
pub(super) const OLD_FILE: f64 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub(crate) span: Span,
    /// The function, or else the smallest scored part, at its centre.
    pub(crate) part: Part,
    /// How many times the risk of as many average lines it holds.
    pub(crate) times: f64,
    pub(super) is_in_new_file: bool,
}

impl Stretch {
    /// From 0 to 99.9, for the threshold. It is rounded, so that what is shown is what decides.
    pub(crate) fn score(&self) -> f64 {
        let middle = MIDDLE_TIMES * if self.is_in_new_file { 1.0 } else { OLD_FILE };
        (1000.0 * self.times / (self.times + middle)).floor().min(999.0) / 10.0
    }

    pub(crate) fn centre(&self) -> u32 {
        self.span.start.midpoint(self.span.end)
    }
}

/// A line, with the added ones near it.
pub(super) fn around(added: &[u32], line: u32) -> Span {
    let near = &added[added.partition_point(|&it| it + REACH < line)
        ..added.partition_point(|&it| it <= line + REACH)];
    let ends = near.first().into_iter().chain(near.last());
    ends.fold(Span { start: line, end: line }, |span, &it| span.join(Span { start: it, end: it }))
}

/// The riskiest first. No two overlap.
pub(super) fn stretches(
    scorers: &Scorers,
    file: &ChangedFile,
    origins: &[Origin],
    added: &[u32],
) -> Vec<Stretch> {
    let Some(&last) = added.last() else { return Vec::new() };
    let mut parts = scorers.head.parts(file.after(), scorers.head.finest_level());
    // Inner parts come later, and take their lines from those around them.
    parts.sort_by_key(|it| std::cmp::Reverse(it.span.lines()));
    let mut holders: Vec<Option<&Part>> = vec![None; added.len()];
    for part in &parts {
        let [start, end] =
            [part.span.start, part.span.end + 1].map(|line| added.partition_point(|&it| it < line));
        holders[start..end].fill(Some(part));
    }
    let mut worth = vec![0.0; (last + REACH) as usize + 1];
    let usual = scorers.usual.per_line() * f64::from(2 * REACH + 1);
    for (&line, part) in added.iter().zip(&holders) {
        let is_new =
            file.facts.unit_at(line).is_some_and(|unit| matches!(origins[unit], Origin::New));
        let weight = if is_new { NEW_FUNCTION } else { 1.0 };
        worth[line as usize] = part.map_or(0.0, |it| weight * Density::of(it).per_line() / usual);
    }
    let sum = |line: u32| {
        worth[line.saturating_sub(REACH) as usize..=(line + REACH) as usize].iter().sum::<f64>()
    };
    let mut centres: Vec<_> = added
        .iter()
        .zip(holders)
        .filter_map(|(&line, part)| Some((line, *part?, sum(line))))
        .collect();
    centres.sort_by(|a, b| b.2.total_cmp(&a.2));

    let mut is_taken = vec![false; last as usize + 1];
    let mut stretches = Vec::new();
    for (line, part, times) in centres {
        let core = line.saturating_sub(CORE) as usize..=(line + CORE).min(last) as usize;
        if is_taken[core].contains(&true) {
            continue;
        }
        let Span { start, end } = around(added, line);
        let free = |it: &u32| !is_taken[*it as usize];
        let (start, end) =
            ((start..=line).find(free).unwrap_or(line), (line..=end).rfind(free).unwrap_or(line));
        is_taken[start as usize..=end as usize].fill(true);
        stretches.push(Stretch {
            span: Span { start, end },
            part,
            times,
            is_in_new_file: file.before.is_none(),
        });
    }
    stretches
}
