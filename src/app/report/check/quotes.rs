//! The code that a verdict quotes, from either side of the change.

use super::Report;
use crate::app::report::flow::SourceLines;
use crate::app::report::quote::{MASK, Quoting};
use crate::gate::verdict::{Change, Finding};

pub(super) struct Quotes {
    /// A renamed file is under its old path.
    base: SourceLines,
    pub(super) head: SourceLines,
    quoting: Quoting,
}

impl Quotes {
    pub(super) fn of(report: &Report, quoting: Quoting) -> Quotes {
        let Change { files, deleted, templates, .. } = &report.checked.change;
        let (mut base, mut head) = (SourceLines::default(), report.lines.clone().quoting(quoting));
        for version in files.iter().flat_map(|file| &file.before).chain(deleted) {
            base.add(&version.path, version.text.clone());
        }
        files.iter().for_each(|file| head.add(&file.path, file.text.clone()));
        templates.iter().for_each(|file| head.add(&file.path, file.text.clone()));
        Quotes { base, head, quoting }
    }

    /// The lines that came or went, each after its sign.
    pub(super) fn excerpt(&self, finding: &Finding) -> Vec<String> {
        let masked = |line: &String| {
            let (sign, code) = line.split_once(' ').unwrap_or(("", line));
            let side = if sign == "-" { &self.base } else { &self.head };
            let code = side.starting_with(&finding.path).find_map(|source| source.mask(code));
            format!("{sign} {}", code.as_deref().unwrap_or(MASK))
        };
        match self.quoting {
            Quoting::AsWritten => finding.excerpt.clone(),
            Quoting::Masked => finding.excerpt.iter().map(masked).collect(),
        }
    }
}
