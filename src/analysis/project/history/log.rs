//! A repository's log in compact form, with renames found.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::message::{Classifier, Purpose, SubjectSet};
use super::renames;
use crate::code::git::{Change, Commit, Repo};
use crate::code::lang;
use crate::code::source::may_be_script;
use crate::support::output;

const MAX_HEADLINE_CHARS: usize = 120;

pub(super) type PathId = u32;

#[derive(Deserialize, Eq, Hash, PartialEq, Serialize)]
pub(super) struct Author {
    pub(super) name: String,
    pub(super) email: String,
}

/// What one commit did to one file that it left in place.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Touch {
    pub(super) path: PathId,
    pub(super) renamed_from: Option<PathId>,
    pub(super) is_new: bool,
    /// False if only its name or its mode changed.
    pub(super) is_edit: bool,
}

impl Touch {
    pub(super) fn paths(&self) -> impl Iterator<Item = PathId> + use<> {
        self.renamed_from.into_iter().chain([self.path])
    }
}

#[derive(Deserialize, Serialize)]
pub(crate) struct LogEntry {
    pub(crate) id: String,
    pub(crate) parents: Vec<String>,
    pub(crate) time: i64,
    /// The same for a commit and its copies on other branches.
    pub(super) work: u64,
    pub(crate) purpose: Purpose,
    /// The first line of its message, if that is about security.
    pub(super) headline: Option<Box<str>>,
    /// Files of any kind that it changed.
    pub(crate) size: u32,
    pub(super) subjects: SubjectSet,
    /// A place in [`Log::authors`].
    pub(super) author: u32,
    /// The files that it left in place whose names say that they are source code.
    pub(super) sources: u32,
    /// Only source files, and what may be scripts.
    pub(super) touches: Vec<Touch>,
}

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Log {
    /// Newest first, until it is moved.
    pub(crate) entries: Vec<LogEntry>,
    pub(super) paths: HashMap<String, PathId>,
    /// Numbered from 0.
    pub(super) authors: HashMap<Author, u32>,
}

impl Log {
    pub(crate) fn read(repo: &Repo, tips: &[&str]) -> Result<Log> {
        let _busy = output::busy("reading git's log");
        let classifier = Classifier::new()?;
        let mut log = Log::default();
        repo.log(tips, |commit| log.add(commit, &classifier))?;
        Ok(log)
    }

    /// Makes it hold the newest commits up to `tip`, and reads only those that it lacks.
    pub(super) fn move_to(&mut self, repo: &Repo, tip: &str, count: usize) -> Result<()> {
        let (_busy, classifier) = (output::busy("reading git's log"), Classifier::new()?);
        if self.entries.is_empty() {
            return repo.recent_log(tip, count, |commit| self.add(commit, &classifier));
        }
        let recent = repo.recent_commits(tip, count)?;
        let mut lacking: HashSet<_> = recent.iter().map(String::as_str).collect();
        self.entries.retain(|entry| lacking.remove(&*entry.id));
        // In git's order, which needs fewer trees unpacked.
        let lacking: Vec<_> =
            recent.iter().map(String::as_str).filter(|id| lacking.contains(id)).collect();
        match lacking.is_empty() {
            true => Ok(()),
            false => repo.log_of(&lacking, |commit| self.add(commit, &classifier)),
        }
    }

    fn add(&mut self, mut commit: Commit, classifier: &Classifier) {
        let size = commit.changes.len() as u32;
        let is_source = |change: &&Change| lang::language_of(&change.path).is_some();
        commit.changes.retain(|change| is_source(&change) || may_be_script(&change.path));
        let sources =
            commit.changes.iter().filter(is_source).filter(|it| it.new.is_some()).count() as u32;
        let left = commit.changes.iter().zip(renames::sources(&commit.changes));
        let touches: Vec<_> = (left.filter(|(change, _)| change.new.is_some()))
            .map(|(change, source)| Touch {
                path: path_id(&mut self.paths, &change.path),
                renamed_from: source.map(|source| path_id(&mut self.paths, &source.path)),
                is_new: change.old.is_none() && source.is_none(),
                is_edit: source.unwrap_or(change).old != change.new,
            })
            .collect();
        let (purpose, subjects) = if touches.is_empty() {
            (Purpose::Other, SubjectSet::default())
        } else {
            classifier.classify(&commit.message)
        };
        let first_line = commit.message.trim_start().lines().next().unwrap_or_default().trim_end();
        let headline = matches!(purpose, Purpose::Security | Purpose::Hardening)
            .then(|| first_line.chars().take(MAX_HEADLINE_CHARS).collect::<String>().into());
        let Commit { id, parents, time, written, author: name, email, .. } = commit;
        let work = xxh3_64_with_seed(first_line.as_bytes(), written as u64);
        let unused = self.authors.len() as u32;
        let author = *self.authors.entry(Author { name, email }).or_insert(unused);
        self.entries.push(LogEntry {
            id,
            parents,
            time,
            work,
            purpose,
            headline,
            size,
            subjects,
            author,
            sources,
            touches,
        });
    }

    /// A commit and its ancestors, newest first, in an order that nothing later can change.
    pub(crate) fn ancestry(&self, commit: &str) -> Vec<&LogEntry> {
        let mut unvisited: HashMap<&str, &LogEntry> =
            self.entries.iter().map(|entry| (entry.id.as_str(), entry)).collect();
        let mut children: HashMap<&str, u32> = HashMap::default();
        let mut reachable = HashMap::default();
        let mut stack = vec![commit];
        while let Some(id) = stack.pop() {
            let Some(entry) = unvisited.remove(id) else { continue };
            reachable.insert(id, entry);
            for parent in &entry.parents {
                *children.entry(parent).or_default() += 1;
                stack.push(parent);
            }
        }
        // A commit follows all its children, whatever their clocks said.
        let mut ready = std::collections::BinaryHeap::from([(0, commit)]);
        let mut ordered = Vec::with_capacity(reachable.len());
        while let Some(&entry) = ready.pop().and_then(|(_, id)| reachable.get(id)) {
            ordered.push(entry);
            for parent in entry.parents.iter().filter_map(|id| reachable.get(id.as_str())) {
                let waiting = children.entry(&parent.id).or_insert(1);
                *waiting -= 1;
                ready.extend((*waiting == 0).then_some((parent.time, parent.id.as_str())));
            }
        }
        ordered
    }
}

/// For each commit of an ancestry, whether it is a fix that was copied from another branch.
pub(super) fn copied_fixes(ancestry: &[&LogEntry]) -> Vec<bool> {
    let branches = branches(ancestry);
    let all = || ancestry.iter().zip(branches.iter().copied());
    let fixes = all().filter(|(entry, _)| entry.purpose != Purpose::Other);
    // The oldest comes last, and so is kept.
    let originals: HashMap<_, _> = fixes.map(|(entry, branch)| (entry.work, branch)).collect();
    all()
        .map(|(entry, branch)| originals.get(&entry.work).is_some_and(|&it| it != branch))
        .collect()
}

/// For each commit of an ancestry, a number that it shares with a line of first parents.
fn branches(ancestry: &[&LogEntry]) -> Vec<usize> {
    let mut inherited = HashMap::<&str, usize>::default();
    let mut branches = Vec::with_capacity(ancestry.len());
    for (place, entry) in ancestry.iter().enumerate() {
        let branch = inherited.remove(&*entry.id).unwrap_or(place);
        if let Some(parent) = entry.parents.first() {
            inherited.entry(parent).and_modify(|it| *it = branch.min(*it)).or_insert(branch);
        }
        branches.push(branch);
    }
    branches
}

pub(super) fn path_id(paths: &mut HashMap<String, PathId>, path: &str) -> PathId {
    if let Some(&known) = paths.get(path) {
        return known;
    }
    let id = paths.len() as PathId;
    paths.insert(path.into(), id);
    id
}
