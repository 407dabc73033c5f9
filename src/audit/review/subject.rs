//! From the code that a user names to the records for it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Code, Place, Record, fingerprint, units_within};
use crate::code::lang::{FileFacts, Span};
use crate::support::error::hinted;

/// A file, or the functions at some of its lines, or its functions of one name.
pub(crate) struct Subject {
    /// From the project's root.
    pub(crate) path: String,
    pub(crate) lines: Option<Span>,
    pub(crate) function: Option<String>,
    /// The [`fingerprint::pin`] of the code as a report showed it.
    pub(crate) pin: Option<u32>,
}

impl Subject {
    /// Reads `FILE`, `FILE:LINE`, or `FILE:START-END` as a ranking of functions prints it.
    pub(crate) fn split_lines(text: &Path) -> (PathBuf, Option<Span>) {
        let with_lines = || {
            let (path, lines) = text.to_str()?.rsplit_once(':')?;
            let (start, end) = lines.split_once('-').unwrap_or((lines, lines));
            let span = Span { start: start.parse().ok()?, end: end.parse().ok()? };
            (1..=span.end).contains(&span.start).then(|| (path.into(), Some(span)))
        };
        with_lines().unwrap_or((text.into(), None))
    }

    /// Reads `CODE@PIN`.
    pub(crate) fn split_pin(text: &Path) -> (&Path, Option<u32>) {
        let with_pin = || {
            let (code, pin) = text.to_str()?.rsplit_once('@').filter(|(_, pin)| pin.len() == 8)?;
            Some((Path::new(code), Some(u32::from_str_radix(pin, 16).ok()?)))
        };
        with_pin().unwrap_or((text, None))
    }

    /// The unit at its one line, even if that is not worth reading, as imports and constants are.
    pub(super) fn frame(&self, facts: &FileFacts) -> Option<usize> {
        let is_plain = self.function.is_none() && self.pin.is_none();
        let line = self.lines.filter(|lines| is_plain && lines.lines() == 1)?;
        facts.units.iter().rposition(|unit| unit.span.overlaps(line))
    }

    /// The pinned code, wherever in its file it is now.
    fn pinned(&self, pin: u32, Code { path, facts, .. }: Code, file: usize) -> Result<Vec<Place>> {
        let found = match self.lines {
            None => (fingerprint::pin(facts, None) == pin).then(|| vec![None]),
            Some(lines) => {
                let units = facts.ranked_units().map(|(_, unit)| unit.span);
                let spans = units.chain(facts.classes.iter().map(|class| class.span));
                let same = spans.filter(|&span| fingerprint::pin(facts, Some(span)) == pin);
                let nearest = same.min_by_key(|span| span.start.abs_diff(lines.start));
                nearest.map(|span| units_within(facts, span).map(Some).collect())
            }
        };
        let units = found.filter(|units| !units.is_empty()).ok_or_else(|| {
            hinted(
                format!("that code in {path} has changed since the report was made"),
                "make the report again, and read what has changed",
            )
        })?;
        Ok(units.into_iter().map(|unit| Place { file, unit }).collect())
    }

    pub(crate) fn is_whole_file(&self) -> bool {
        self.lines.is_none() && self.function.is_none()
    }

    /// Whether it names a record by what the record says, which is all that is left of code that
    /// is gone. A record holds no lines.
    pub(super) fn names(&self, record: &Record) -> bool {
        let is_named = |function: &str| self.lines.is_none() && self.is_called(function);
        record.path == self.path
            && (self.is_whole_file() || record.function.as_deref().is_some_and(is_named))
    }

    /// Its places in one of the files. A function brings those nested in it, which its reader read.
    pub(crate) fn places(&self, files: &[Code], file: usize) -> Result<Vec<Place>> {
        if let Some(pin) = self.pin {
            return self.pinned(pin, files[file], file);
        }
        if self.is_whole_file() {
            return Ok(vec![Place { file, unit: None }]);
        }
        let Code { path, facts, .. } = files[file];
        let refuse = |problem: String| {
            let hint =
                format!("`riskrank scan --level function {path}` gives each as FILE:START-END");
            hinted(format!("{path} has {problem}"), hint)
        };
        let units = facts.ranked_units().map(|(_, unit)| unit);
        let named = units.filter(|unit| self.is_called(&facts.unit_name(unit)));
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

    /// `full_name` is `name` or `Class.name`; the user may leave the class out, or write `::`.
    fn is_called(&self, full_name: &str) -> bool {
        self.function.as_ref().is_none_or(|name| {
            let class = full_name.strip_suffix(&name.replace("::", "."));
            class.is_some_and(|class| class.is_empty() || class.ends_with('.'))
        })
    }
}
