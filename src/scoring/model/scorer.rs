//! The one interface to a model of any kind: scores and reasons for the files of one project.

use anyhow::Result;

use super::{Family, Reason};
use crate::analysis::metrics::Level;
use crate::code::lang::{Bytes, Count, FileFacts, Span};
use crate::code::source::Skip;

/// A file that a [`Scorer`] is asked about.
#[derive(Clone, Copy)]
pub(crate) struct FileRef<'f> {
    pub(crate) path: &'f str,
    /// The path whose words and history count. The gate gives a renamed file its old one.
    pub(crate) scored_as: &'f str,
    pub(crate) facts: &'f FileFacts,
}

impl<'f> FileRef<'f> {
    pub(crate) fn new(path: &'f str, facts: &'f FileFacts) -> Self {
        FileRef { path, scored_as: path, facts }
    }

    pub(super) fn whole(self, risk: f32) -> Part {
        let span = Span { start: 1, end: self.facts.lines };
        Part {
            id: 0,

            is_piece: false,
            span,
            bytes: Bytes::ALL,
            lines: self.facts.counts[Count::CodeLines],
            risk,
        }
    }
}

/// A file, a class or a function, with its risk.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    /// Tells it from the file's other parts of its level. A class has its index in the facts.
    pub(crate) id: usize,

    /// A run of code outside functions.
    pub(crate) is_piece: bool,
    pub(crate) span: Span,
    pub(crate) bytes: Bytes,
    /// The lines to read: a file's or a class's lines of code, or all of a function's.
    pub(crate) lines: u32,
    /// The log of how much likelier a fix is here than in an average file.
    pub(crate) risk: f32,
}

/// A risky part of a file or a class: where to start reading.
pub(crate) struct Hotspot {
    pub(crate) name: String,
    pub(crate) part: Part,
    pub(crate) score: f64,
}

pub(crate) struct Explanation<'m> {
    /// Of a class or a function.
    pub(crate) name: Option<String>,
    /// What raises the risk, the most telling first.
    pub(crate) reasons: Vec<Reason>,
    /// The riskiest first.
    pub(crate) hotspots: Vec<Hotspot>,
    pub(crate) weaknesses: Vec<&'m Family>,
}

/// The most that an [`Explanation`] holds.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) reasons: usize,
    pub(crate) hotspots: usize,
}

impl Limits {
    pub(crate) const BRIEF: Limits = Limits { reasons: 4, hotspots: 3 };
    pub(crate) const NONE: Limits = Limits { reasons: usize::MAX, hotspots: usize::MAX };
}

/// A model, with what it has worked out about one project.
pub(crate) trait Scorer: Send + Sync {
    /// The file's parts of one level.
    fn parts(&self, file: FileRef, level: Level) -> Vec<Part>;

    /// One explanation for each [`Part::id`].
    fn explain(
        &self,
        file: FileRef,
        level: Level,
        ids: &[usize],
        limits: Limits,
    ) -> Vec<Explanation<'_>>;

    /// From 0 to 99.9.
    fn score(&self, level: Level, risk: f32) -> f64;

    /// Why the model cannot score a file.
    fn obstacle(&self, _path: &str) -> Option<Skip> {
        None
    }

    /// Refuses a level that the model has no scores for.
    fn require_level(&self, _level: Level) -> Result<()> {
        Ok(())
    }

    fn ranks(&self, level: Level) -> bool {
        self.require_level(level).is_ok()
    }

    /// The level of the smallest parts that it scores.
    fn finest_level(&self) -> Level {
        [Level::Function, Level::Class]
            .into_iter()
            .find(|&it| self.ranks(it))
            .unwrap_or(Level::File)
    }
}
