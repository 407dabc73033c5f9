//! A repository's log in compact form, with renames found.

use anyhow::Result;
use foldhash::HashMap;

use super::message::{Classifier, Purpose, SubjectSet};
use crate::git::{Change, Commit, Repo};
use crate::source::name_of;
use crate::{lang, output};

pub(super) type PathId = u32;

/// What one commit did to one file that it left in place.
pub(super) struct Touch {
    pub(super) path: PathId,
    pub(super) renamed_from: Option<PathId>,
    pub(super) is_new: bool,
    /// False if only its name or its mode changed.
    pub(super) is_edit: bool,
}

pub(crate) struct LogEntry {
    pub(crate) id: String,
    pub(crate) parents: Vec<String>,
    pub(crate) time: i64,
    pub(crate) purpose: Purpose,
    /// Files of any kind that it changed.
    pub(crate) size: u32,
    pub(super) subjects: SubjectSet,
    /// A hash, which only tells authors apart.
    pub(super) author: u32,
    /// Only source files.
    pub(super) touches: Vec<Touch>,
}

#[derive(Default)]
pub(crate) struct Log {
    /// Newest first.
    pub(crate) entries: Vec<LogEntry>,
    pub(super) paths: HashMap<String, PathId>,
}

impl Log {
    pub(crate) fn read(repo: &Repo, tips: &[&str]) -> Result<Log> {
        let _busy = output::busy("reading git's log");
        let classifier = Classifier::new()?;
        let mut log = Log::default();
        repo.log(tips, |commit| log.add(commit, &classifier))?;
        Ok(log)
    }

    fn add(&mut self, mut commit: Commit, classifier: &Classifier) {
        let size = commit.changes.len() as u32;
        commit.changes.retain(|change| lang::language_of(&change.path).is_some());
        let mut deleted = Deleted::of(&commit.changes);
        let touches: Vec<_> = (commit.changes.iter().filter(|change| change.new.is_some()))
            .map(|change| {
                let source = change.old.is_none().then(|| deleted.source_of(change)).flatten();
                Touch {
                    path: self.path_id(&change.path),
                    renamed_from: source.map(|source| self.path_id(&source.path)),
                    is_new: change.old.is_none() && source.is_none(),
                    is_edit: source.unwrap_or(change).old != change.new,
                }
            })
            .collect();
        let (purpose, subjects) = if touches.is_empty() {
            (Purpose::Other, SubjectSet::default())
        } else {
            classifier.classify(&commit.message)
        };
        let author = lang::name_hash(&commit.author.to_lowercase());
        let Commit { id, parents, time, .. } = commit;
        self.entries.push(LogEntry { id, parents, time, purpose, size, subjects, author, touches });
    }

    fn path_id(&mut self, path: &str) -> PathId {
        if let Some(&known) = self.paths.get(path) {
            return known;
        }
        let id = self.paths.len() as PathId;
        self.paths.insert(path.into(), id);
        id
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

/// The files that a commit deletes. One of them is the source of a new file with the same content
/// or the same name. Git's own search by similarity would read every blob.
#[derive(Default)]
struct Deleted<'c> {
    by_content: HashMap<&'c str, Vec<&'c Change>>,
    by_name: HashMap<&'c str, Vec<&'c Change>>,
}

impl<'c> Deleted<'c> {
    fn of(changes: &'c [Change]) -> Self {
        let mut deleted = Deleted::default();
        // Reversed, so that files of one name pair up in the order of their paths.
        for change in changes.iter().rev().filter(|change| change.new.is_none()) {
            deleted.by_content.entry(change.old.as_deref().unwrap_or("")).or_default().push(change);
            deleted.by_name.entry(name_of(&change.path)).or_default().push(change);
        }
        deleted
    }

    fn source_of(&mut self, added: &Change) -> Option<&'c Change> {
        let namesake = self.by_name.get_mut(name_of(&added.path)).and_then(Vec::pop);
        self.by_content.get_mut(added.new.as_deref()?).and_then(Vec::pop).or(namesake)
    }
}
