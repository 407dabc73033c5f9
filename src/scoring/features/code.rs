//! The counts of a file or a unit, as signals.

use super::group::Group;
use super::magnitude;
use crate::code::lang::{Count, Counts, Topic};

const COUNTS: [(&str, Group, Count); 20] = [
    ("tokens", Group::Size, Count::Tokens),
    ("statements", Group::Size, Count::Statements),
    ("decisions", Group::Size, Count::Decisions),
    ("loops", Group::Size, Count::Loops),
    ("nesting", Group::Size, Count::Nesting),
    ("calls", Group::Size, Count::Calls),
    ("parameters", Group::Size, Count::Parameters),
    ("returns", Group::Size, Count::Returns),
    ("throws", Group::Size, Count::Throws),
    ("catches", Group::Size, Count::Catches),
    ("assignments", Group::Size, Count::Assignments),
    ("comparisons", Group::Size, Count::Comparisons),
    ("indexes", Group::Size, Count::Indexes),
    ("casts", Group::Size, Count::Casts),
    ("numbers", Group::Size, Count::Numbers),
    ("strings", Group::Size, Count::Strings),
    ("joins", Group::Size, Count::Joins),
    ("markup", Group::Size, Count::Markup),
    ("input_flows", Group::Flows, Count::InputFlows),
    ("parameter_flows", Group::Flows, Count::ParameterFlows),
];

pub(crate) const CODE_SIGNALS: usize = COUNTS.len() + Topic::COUNT + 2;

pub(super) struct Code<'c> {
    pub(super) counts: &'c Counts,
    /// Uses of each topic's words.
    pub(super) topics: [u32; Topic::COUNT],
    pub(super) distinct_words: u32,
    pub(super) functions: u32,
}

pub(super) fn names() -> impl Iterator<Item = (String, Group)> {
    let counts = COUNTS.iter().map(|&(name, group, _)| (name.to_owned(), group));
    let topics = Topic::all().map(|topic| (format!("topic_{}", topic.key()), Group::Topic(topic)));
    let rest = [("distinct_words", Group::Size), ("functions", Group::Size)];
    counts.chain(topics).chain(rest.map(|(name, group)| (name.to_owned(), group)))
}

pub(super) fn topic_signals(code: &[f32; CODE_SIGNALS]) -> &[f32] {
    &code[COUNTS.len()..][..Topic::COUNT]
}

impl Code<'_> {
    pub(super) fn signals(&self) -> [f32; CODE_SIGNALS] {
        let counts = COUNTS.iter().map(|&(_, _, count)| self.counts[count]);
        let all = counts.chain(self.topics).chain([self.distinct_words, self.functions]);
        let mut signals = [0.0; CODE_SIGNALS];
        // Most are zero, and need no logarithm.
        for (signal, count) in signals.iter_mut().zip(all).filter(|(_, count)| *count > 0) {
            *signal = magnitude(count);
        }
        signals
    }
}
