//! What the rest of a project says of a file: the flows and routes in it, its neighbours, and its
//! likeness to the files that were fixed. Only product files speak of others.

mod exposure;
mod likeness;
mod neighbours;
#[cfg(test)]
mod tests;

use std::borrow::Borrow;

pub(crate) use exposure::{Exposure, Linked, Mark};
use foldhash::HashMap;
use likeness::Likeness;
pub(crate) use likeness::word_keys;
use neighbours::{Around, Neighbours};

use super::group::{Group, Table};
use super::magnitude;
use crate::analysis::flow::Kind;
use crate::analysis::project::File;
use crate::analysis::project::history::FileHistory;
use crate::code::lang::{Count, FileFacts};

/// All but the neighbours' word scores, which training needs for several models.
pub(crate) struct Surroundings {
    neighbours: Neighbours,
    families: Vec<&'static str>,
    contexts: Vec<Context>,
}

#[derive(Clone, Default)]
pub(crate) struct Context {
    pub(crate) exposure: Exposure,
    reading: Around,
    security_fixes: Around,
    hardening: Around,
    commits: Around,
    tokens: Around,
    likeness: Likeness,
    folder_size: u32,
    depth: u32,
    users: u32,
    uses: u32,
    /// Functions that read input.
    readers: u32,
    /// References from the nearest file that reads input or has a route, if there are few.
    steps_from_input: Option<u8>,
}

impl Surroundings {
    /// The files are sorted by path, and each has its [`word_keys`] and a history.
    pub(crate) fn of<T: Borrow<FileFacts> + Sync>(
        files: &[File<T>],
        words: Vec<Box<[u32]>>,
        histories: &[&FileHistory],
        linked: Linked,
    ) -> Surroundings {
        let facts = || files.iter().map(|file| file.facts.borrow());
        let mut all = Surroundings {
            neighbours: Neighbours::of(files),
            families: facts().map(FileFacts::family).collect(),
            contexts: Vec::new(),
        };
        let past = |value: fn(&FileHistory) -> f32| {
            all.centred(histories.iter().map(|it| magnitude(value(it))).collect())
        };
        let fixes = past(|it| it.security_fixes.lasting * 5.0);
        let hardening = past(|it| it.hardening.lasting * 3.0);
        let commits = past(|it| it.commits.lasting);
        let tokens = all.centred(facts().map(|it| magnitude(it.counts[Count::Tokens])).collect());
        let likeness = likeness::of(files, words, [&fixes, &hardening, &commits]);
        let [fixes, hardening, commits, tokens] =
            [fixes, hardening, commits, tokens].map(|values| all.neighbours.means(&values));

        let exposures = Exposure::of_files(files, linked);
        let readers: Vec<_> =
            facts().map(|it| it.interface.readers.iter().count() as u32).collect();
        let is_entry = |file: usize| readers[file] > 0 || exposures[file].count(Mark::Route) > 0;
        let steps = all.neighbours.steps_from(is_entry);
        let context = |(file, exposure): (usize, Exposure)| Context {
            exposure,
            reading: Around::default(),
            security_fixes: fixes[file],
            hardening: hardening[file],
            commits: commits[file],
            tokens: tokens[file],
            likeness: likeness[file],
            folder_size: all.neighbours.folder_size(file),
            depth: files[file].path.matches('/').count() as u32,
            users: all.neighbours.graph.used_by[file].len() as u32,
            uses: all.neighbours.graph.uses[file].len() as u32,
            readers: readers[file],
            steps_from_input: steps[file],
        };
        all.contexts = exposures.into_iter().enumerate().map(context).collect();
        all
    }

    /// Each file's, given what the word model made of each.
    pub(crate) fn contexts(&self, readings: Vec<f32>) -> Vec<Context> {
        let readings = self.neighbours.means(&self.centred(readings));
        let complete = |(known, reading): (&Context, _)| Context { reading, ..known.clone() };
        self.contexts.iter().zip(readings).map(complete).collect()
    }

    /// Less the mean of the product's files in the same language.
    fn centred(&self, mut values: Vec<f32>) -> Vec<f32> {
        let mut sums = HashMap::<&str, (f64, f64)>::default();
        for file in (0..values.len()).filter(|&file| self.neighbours.is_product(file)) {
            let (sum, count) = sums.entry(self.families[file]).or_default();
            (*sum, *count) = (*sum + f64::from(values[file]), *count + 1.0);
        }
        for (value, family) in values.iter_mut().zip(&self.families) {
            *value -= sums.get(family).map_or(*value, |(sum, count)| (sum / count) as f32);
        }
        values
    }
}

impl Context {
    /// Whether the word model finds the files of a group riskier than most.
    pub(crate) fn has_risky(&self, neighbours: Group) -> bool {
        const NOTABLY: f32 = 0.3;
        match neighbours {
            Group::Folder => self.reading.folder > NOTABLY,
            Group::Users => self.reading.users > NOTABLY,
            _ => self.reading.uses > NOTABLY,
        }
    }

    pub(crate) fn is_like_defended_code(&self) -> bool {
        self.likeness.standing.iter().any(|&standing| standing > 0.5)
    }

    fn marks(&self, mark: Mark) -> f32 {
        magnitude(self.exposure.count(mark))
    }

    fn has(&self, kind: Kind) -> f32 {
        f32::from(self.exposure.count(Mark::Kind(kind)) > 0)
    }

    fn is_at(&self, steps: u8) -> f32 {
        f32::from(self.steps_from_input == Some(steps))
    }
}

pub(super) const SIGNALS: Table<Context> = &[
    ("folder_reading", Group::Folder, |it| it.reading.folder),
    ("folder_security_fixes", Group::Folder, |it| it.security_fixes.folder),
    ("folder_hardening", Group::Folder, |it| it.hardening.folder),
    ("folder_commits", Group::Folder, |it| it.commits.folder),
    ("folder_tokens", Group::Folder, |it| it.tokens.folder),
    ("folder_size", Group::Folder, |it| magnitude(it.folder_size)),
    ("folder_depth", Group::Folder, |it| it.depth.min(12) as f32),
    ("users_reading", Group::Users, |it| it.reading.users),
    ("users_security_fixes", Group::Users, |it| it.security_fixes.users),
    ("users_hardening", Group::Users, |it| it.hardening.users),
    ("users_commits", Group::Users, |it| it.commits.users),
    ("users_tokens", Group::Users, |it| it.tokens.users),
    ("users", Group::Users, |it| magnitude(it.users)),
    ("uses_reading", Group::Uses, |it| it.reading.uses),
    ("uses_security_fixes", Group::Uses, |it| it.security_fixes.uses),
    ("uses_hardening", Group::Uses, |it| it.hardening.uses),
    ("uses_commits", Group::Uses, |it| it.commits.uses),
    ("uses_tokens", Group::Uses, |it| it.tokens.uses),
    ("uses", Group::Uses, |it| magnitude(it.uses)),
    ("alike_security_fixes", Group::Likeness, |it| it.likeness.means[0]),
    ("alike_hardening", Group::Likeness, |it| it.likeness.means[1]),
    ("alike_commits", Group::Likeness, |it| it.likeness.means[2]),
    ("alike_files", Group::Likeness, |it| magnitude(it.likeness.mass)),
    ("words_of_security_fixes", Group::Likeness, |it| it.likeness.standing[0]),
    ("words_of_hardening", Group::Likeness, |it| it.likeness.standing[1]),
    ("sure_flows", Group::Exposure, |it| it.marks(Mark::SureFlow)),
    ("possible_flows", Group::Exposure, |it| it.marks(Mark::PossibleFlow)),
    ("stored_flows", Group::Exposure, |it| it.marks(Mark::StoredFlow)),
    ("flow_sources", Group::Exposure, |it| it.marks(Mark::Source)),
    ("flow_sinks", Group::Exposure, |it| it.marks(Mark::Sink)),
    ("flows_across_files", Group::Exposure, |it| it.marks(Mark::Crossing)),
    ("flow_sql", Group::Exposure, |it| it.has(Kind::Sql)),
    ("flow_command", Group::Exposure, |it| it.has(Kind::Command)),
    ("flow_code", Group::Exposure, |it| it.has(Kind::Code)),
    ("flow_deserialisation", Group::Exposure, |it| it.has(Kind::Deserialisation)),
    ("flow_path", Group::Exposure, |it| it.has(Kind::Path)),
    ("flow_request", Group::Exposure, |it| it.has(Kind::Request)),
    ("flow_xml", Group::Exposure, |it| it.has(Kind::Xml)),
    ("flow_html", Group::Exposure, |it| it.has(Kind::Html)),
    ("flow_redirect", Group::Exposure, |it| it.has(Kind::Redirect)),
    ("input_readers", Group::Exposure, |it| magnitude(it.readers)),
    ("routes", Group::Routes, |it| it.marks(Mark::Route)),
    ("routes_without_guard", Group::Routes, |it| it.marks(Mark::Unguarded)),
    ("routes_missing_guard", Group::Routes, |it| it.marks(Mark::MissingGuard)),
    ("one_step_from_input", Group::Reach, |it| it.is_at(1)),
    ("two_steps_from_input", Group::Reach, |it| it.is_at(2)),
    ("three_steps_from_input", Group::Reach, |it| it.is_at(3)),
];
