//! From the code that a user names to the records for it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Code, Place, units_within};
use crate::error::hinted;
use crate::lang::{FileFacts, Span, Unit};

/// A file, or the functions at some of its lines, or its functions of one name.
pub(crate) struct Subject {
    lines: Option<Span>,
    function: Option<String>,
}

impl Subject {
    /// `FILE`, `FILE:LINE`, or `FILE:START-END` as a ranking of functions prints it.
    pub(crate) fn parse(text: &Path, function: Option<&str>) -> (PathBuf, Subject) {
        let with_lines = || {
            let (path, lines) = text.to_str()?.rsplit_once(':')?;
            let (start, end) = lines.split_once('-').unwrap_or((lines, lines));
            let span = Span { start: start.parse().ok()?, end: end.parse().ok()? };
            (span.start <= span.end).then(|| (path.into(), Some(span)))
        };
        let (path, lines) = with_lines().unwrap_or((text.into(), None));
        (path, Subject { lines, function: function.map(String::from) })
    }

    /// Its places in one of the files. A function brings those nested in it, which its reader read.
    pub(super) fn places(&self, files: &[Code], file: usize) -> Result<Vec<Place>> {
        if self.lines.is_none() && self.function.is_none() {
            return Ok(vec![Place { file, unit: None }]);
        }
        let (path, facts) = files[file];
        let refuse = |problem: String| {
            let hint =
                format!("`riskrank scan --level function {path}` gives each as FILE:START-END");
            hinted(format!("{path} has {problem}"), hint)
        };
        let named = facts.ranked_units().map(|(_, unit)| unit).filter(|it| self.names(facts, it));
        let mut spans: Vec<_> = named.map(|unit| unit.span).collect();
        match (self.lines, &self.function) {
            (Some(line), _) if line.lines() == 1 => {
                let around = spans.into_iter().filter(|span| span.overlaps(line));
                spans = around.min_by_key(|span| span.lines()).into_iter().collect();
            }
            (Some(lines), _) => spans.retain(|&span| lines.join(span) == lines),
            (None, Some(name)) if spans.len() > 1 => {
                let starts: Vec<_> = spans.iter().map(|span| span.start.to_string()).collect();
                return Err(refuse(format!(
                    "more than one '{name}', at lines {}",
                    starts.join(", ")
                )));
            }
            (None, _) => {}
        }
        let mut units: Vec<_> = spans.iter().flat_map(|&span| units_within(facts, span)).collect();
        units.sort_unstable();
        units.dedup();
        if units.is_empty() {
            let name = self.function.as_ref().map(|name| format!(" '{name}'")).unwrap_or_default();
            let lines = self.lines.map(|lines| format!(" that fits {lines}")).unwrap_or_default();
            return Err(refuse(format!("no function{name}{lines}")));
        }
        Ok(units.into_iter().map(|unit| Place { file, unit: Some(unit) }).collect())
    }

    fn names(&self, facts: &FileFacts, unit: &Unit) -> bool {
        let is =
            |name: &String| *name == unit.name || name.replace("::", ".") == facts.unit_name(unit);
        self.function.as_ref().is_none_or(is)
    }
}
