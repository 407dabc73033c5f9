//! Records of what was reviewed and what was found, and where that code is now.

mod dismissed;
mod finding;
pub(crate) mod fingerprint;
mod index;
mod ledger;
mod nested;
mod record;
mod shelf;
mod store;
mod subject;

use std::borrow::{Borrow, Cow};

pub(crate) use dismissed::Dismissed;
pub(crate) use finding::{Finding, Severity, Signature, Weakness};
use foldhash::HashSet;
use index::Index;
pub(crate) use ledger::{Ledger, Named};
pub(crate) use nested::Nested;
pub(crate) use record::Record;
pub(crate) use shelf::Shelf;
pub(crate) use store::{Store, dismissals_in, reviews_in};
pub(crate) use subject::Subject;

use crate::analysis::project::File;
use crate::code::lang::{FileFacts, Span, UnitKind};
use crate::code::source::{Asked, Tree};

const WHOLE_FILE: Span = Span { start: 1, end: u32::MAX };

/// As much of a file as reviews and plans need.
#[derive(Clone, Copy)]
pub(crate) struct Code<'c> {
    pub(crate) path: &'c str,
    pub(crate) facts: &'c FileFacts,
    /// Gives a file's facts with its words and its program, unless `facts` has those.
    reload: Reload<'c>,
}

type Reload<'r> = &'r (dyn Fn(&str) -> Option<FileFacts> + Sync);

impl<'c> Code<'c> {
    pub(crate) fn new(path: &'c str, facts: &'c FileFacts) -> Self {
        Code { path, facts, reload: &|_| None }
    }

    pub(crate) fn whole(self) -> Cow<'c, FileFacts> {
        (self.reload)(self.path).map_or(Cow::Borrowed(self.facts), Cow::Owned)
    }
}

pub(crate) fn code_of<T: Borrow<FileFacts>>(files: &[File<T>]) -> Vec<Code<'_>> {
    reloaded_code_of(files, &|_| None)
}

pub(crate) fn reloaded_code_of<'c, T: Borrow<FileFacts>>(
    files: &'c [File<T>],
    reload: Reload<'c>,
) -> Vec<Code<'c>> {
    files.iter().map(|file| Code { path: &file.path, facts: file.facts.borrow(), reload }).collect()
}

/// A file, or one of its units, by their indexes.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Place {
    pub(crate) file: usize,
    pub(crate) unit: Option<usize>,
}

impl Place {
    /// Its name in a record.
    pub(crate) fn function(self, files: &[Code]) -> Option<String> {
        let facts = files[self.file].facts;
        self.unit.map(|unit| facts.unit_name(&facts.units[unit]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    /// The code is as it was, and is now here.
    Holds(Place),
    /// The same, in a file that is not ranked, such as a template.
    HoldsUnranked,
    /// There is other code under its path and name.
    Changed,
    /// Deleted, or moved and also changed.
    Gone,
    /// It lapsed, and a later record took its place.
    Renewed,
    /// Its file exists, but is not among those that were read.
    Unranked,
}

impl State {
    pub(crate) fn holds(self) -> bool {
        matches!(self, State::Holds(_) | State::HoldsUnranked)
    }

    /// The line that a finding names: where it is now, or else where it was.
    pub(crate) fn line(self, record: &Record, files: &[Code]) -> Option<u32> {
        let finding = record.finding.as_ref()?;
        let now = || {
            let Place { file, unit } = self.place()?;
            let span = files[file].facts.units[unit?].span;
            Some(span.start.saturating_add(finding.line_offset?).min(span.end))
        };
        finding.line_now.or_else(now).or(finding.line)
    }

    /// The line with the text of the one that a finding names.
    fn line_by_text(self, record: &Record, files: &[Code], tree: &Tree) -> Option<u32> {
        let finding = record.finding.as_ref()?;
        let hash = finding.line_hash.filter(|_| self != State::Gone)?;
        let (near, text) = (self.line(record, files)?, tree.text(self.path(record, files))?);
        let unit = self.place().and_then(|it| Some(files[it.file].facts.units[it.unit?].span));
        let same = || fingerprint::lines_with(hash, &text, unit.unwrap_or(WHOLE_FILE));
        let counted = unit.and_then(|_| same().nth(finding.equal_lines_above.unwrap_or(0)));
        // Lines are more often added above a finding than taken away.
        counted.or_else(|| same().min_by_key(|&line| (line.abs_diff(near), line < near)))
    }

    pub(crate) fn has_lapsed(self) -> bool {
        matches!(self, State::Changed | State::Gone)
    }

    /// Whether it lapsed, renewed since or not.
    pub(crate) fn is_spent(self) -> bool {
        self.has_lapsed() || self == State::Renewed
    }

    pub(crate) fn place(self) -> Option<Place> {
        if let State::Holds(place) = self { Some(place) } else { None }
    }

    /// Where the record's code is now, or else where it was.
    pub(crate) fn path<'p>(self, record: &'p Record, files: &[Code<'p>]) -> &'p str {
        self.place().map_or(&record.path, |place| files[place.file].path)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            State::Holds(_) | State::HoldsUnranked => "holds",
            State::Changed => "changed",
            State::Gone => "gone",
            State::Renewed => "renewed",
            State::Unranked => "unranked",
        }
    }
}

/// Records, each traced to one version of the code.
#[derive(Clone, Default)]
pub(crate) struct Reviews {
    /// The reviews that found nothing.
    pub(crate) records: Vec<(Record, State)>,
    /// The places of the findings: the open ones first, and then by severity.
    pub(crate) findings: Vec<(Record, State)>,
    /// Also the records that those stand for, such as the open one of a finding that was closed.
    stored_findings: Vec<Record>,
    reviewed: HashSet<Place>,
    /// The files of those places.
    touched: HashSet<usize>,
}

impl Reviews {
    /// `files` are some or all of the source files of `tree`.
    pub(crate) fn trace(records: Vec<Record>, files: &[Code], tree: &Tree) -> Reviews {
        if records.is_empty() {
            return Reviews::default();
        }
        let (stored_findings, records): (Vec<_>, Vec<_>) =
            records.into_iter().partition(|record| record.finding.is_some());
        let index = Index::of(records.iter().chain(&stored_findings), files);
        let traced = |record: &Record| {
            let (mut record, state) = (record.clone(), index.find(record, tree));
            let line = state.line_by_text(&record, files, tree);
            record.finding.iter_mut().for_each(|finding| finding.line_now = line);
            (record, state)
        };
        let findings: Vec<_> = latest(&stored_findings).map(traced).collect();
        let renewed: HashSet<_> = records.iter().flat_map(|record| &record.renews).collect();
        let state = |record: &Record| match index.find(record, tree) {
            state if state.has_lapsed() && renewed.contains(&record.id) => State::Renewed,
            state => state,
        };
        let states: Vec<_> = records.iter().map(state).collect();
        let records: Vec<_> = records.into_iter().zip(states).collect();
        let held = records.iter().chain(&findings);
        let held = held.filter_map(|(it, state)| Some((it, state.place()?)));
        let reviewed: HashSet<_> =
            held.flat_map(|(record, place)| index.namesakes(record, place)).collect();
        let touched = reviewed.iter().map(|place| place.file).collect();
        Reviews { records, findings, stored_findings, reviewed, touched }
    }

    /// Findings whose code was not looked for.
    pub(crate) fn untraced(stored_findings: Vec<Record>) -> Reviews {
        Reviews { stored_findings, ..Reviews::default() }
    }

    /// Its findings as they show in a project that has this one in `folder`, and does not rank it.
    pub(crate) fn findings_below(&self, folder: &str, files: &[Code]) -> Vec<(Record, State)> {
        let from_above = |(record, state): &(Record, State)| {
            let (path, line) = (state.path(record, files), state.line(record, files));
            let mut record = Record { path: format!("{folder}/{path}"), ..record.clone() };
            record.finding.iter_mut().for_each(|finding| finding.line_now = line);
            (record, if state.holds() { State::HoldsUnranked } else { *state })
        };
        self.findings.iter().map(from_above).collect()
    }

    /// Also lists the findings of nested projects.
    pub(crate) fn with_nested(mut self, findings: Vec<(Record, State)>) -> Reviews {
        self.findings.extend(findings);
        self.findings.sort_by(|a, b| urgency(&a.0).cmp(&urgency(&b.0)));
        self
    }

    /// Lists only the records of code that is, or was, under these paths.
    pub(crate) fn under(mut self, asked: &Asked, files: &[Code]) -> Reviews {
        for list in [&mut self.records, &mut self.findings] {
            list.retain(|(record, state)| asked.holder(state.path(record, files)).is_some());
        }
        self
    }

    /// The share of a file's functions that records hold for.
    pub(crate) fn share_read(&self, files: &[Code], file: usize) -> f32 {
        let holds = |unit| self.reviewed.contains(&Place { file, unit });
        if !self.touched.contains(&file) || holds(None) {
            return f32::from(u8::from(holds(None)));
        }
        let units = || files[file].facts.ranked_units();
        units().filter(|&(unit, _)| holds(Some(unit))).count() as f32
            / units().count().max(1) as f32
    }

    /// Whether records hold for the whole file, or for every ranked unit within these lines of it.
    pub(crate) fn cover(&self, files: &[Code], file: usize, span: Span) -> bool {
        let holds = |unit| self.reviewed.contains(&Place { file, unit });
        let by_units = || {
            let mut units = units_within(files[file].facts, span).peekable();
            units.peek().is_some() && units.all(|unit| holds(Some(unit)))
        };
        self.touched.contains(&file) && (holds(None) || by_units())
    }
}

/// The records whose fingerprints some code in these files has.
pub(crate) fn matching(mut records: Vec<Record>, files: &[Code]) -> Vec<Record> {
    let index = Index::of(records.iter(), files);
    records.retain(|record| index.has_code_of(record));
    records
}

/// One record for each place of each finding: the closed one if there is one, and the shared one.
fn latest(findings: &[Record]) -> impl Iterator<Item = &Record> {
    let mut findings: Vec<_> = findings.iter().collect();
    findings.sort_by_key(|it| (ledger::identity(it), it.is_open_finding(), it.shelf));
    findings.dedup_by_key(|it| ledger::identity(it));
    findings.sort_by_key(|&record| urgency(record));
    findings.into_iter()
}

fn urgency(record: &Record) -> impl Ord + '_ {
    let severity = record.finding.as_ref().and_then(|finding| finding.severity);
    (!record.is_open_finding(), std::cmp::Reverse(severity), &record.date)
}

/// The ranked units that lie wholly within these lines.
pub(crate) fn units_within(facts: &FileFacts, span: Span) -> impl Iterator<Item = usize> {
    let first = facts.units.partition_point(|unit| unit.span.start < span.start);
    let started = facts.units[first..].iter().take_while(move |unit| unit.span.start <= span.end);
    let is_within = move |unit: &crate::code::lang::Unit| {
        unit.kind != UnitKind::Frame && unit.span.end <= span.end
    };
    started.zip(first..).filter(move |(unit, _)| is_within(unit)).map(|(_, place)| place)
}
