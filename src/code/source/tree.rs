//! The files of a project at one moment, and their content.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::disk::{
    DiskFile, Found, {self},
};
use super::{
    CONFIG_FILE, MAX_FILE_BYTES, Skip, by_name, decode, language, may_be_script, template_engine,
};
use crate::code::git::{
    Blob, Listed, Mode, Repo, {self},
};
use crate::code::lang::Language;
use crate::support::cache::Cache;
use crate::support::path::slashed;

/// Room for any `#!` line.
const START_BYTES: u64 = 256;

#[derive(Clone, Debug, PartialEq)]
enum Content {
    Disk(DiskFile),
    Blob(String),
    None(Skip),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    /// From the root, with `/`.
    pub(crate) path: String,
    /// Git ignores it, and it is here only because the user asked for it.
    pub(crate) is_ignored: bool,
    /// None in the work tree.
    pub(crate) submodule_commit: Option<String>,
    content: Content,
}

impl Entry {
    /// The id of the content, where it is known without reading.
    pub(crate) fn blob(&self) -> Option<&str> {
        match &self.content {
            Content::Blob(id) => Some(id),
            Content::Disk(file) => file.id.get().map(String::as_str),
            Content::None(_) => None,
        }
    }

    /// Works out the id of what was read from this entry. A file on disk keeps it.
    pub(crate) fn identify(&self, content: &[u8]) -> String {
        let id = git::blob_id(content);
        if let Some(file) = self.on_disk() {
            file.id.get_or_init(|| id.clone());
        }
        id
    }

    /// Why there is no content, as for a submodule or a folder that could not be listed.
    pub(crate) fn obstacle(&self) -> Option<&Skip> {
        if let Content::None(skip) = &self.content { Some(skip) } else { None }
    }

    fn on_disk(&self) -> Option<&DiskFile> {
        if let Content::Disk(file) = &self.content { Some(file) } else { None }
    }

    fn found((path, obstacle): (PathBuf, Option<Skip>)) -> Entry {
        Entry {
            path: slashed(&path),
            is_ignored: false,
            submodule_commit: None,
            content: obstacle.map_or_else(|| Content::Disk(DiskFile::at(path)), Content::None),
        }
    }
}

impl From<Listed> for Entry {
    fn from(listed: Listed) -> Entry {
        let path = String::from_utf8_lossy(&listed.path).into_owned();
        let submodule_commit =
            listed.blob.as_ref().filter(|_| listed.mode == Mode::Submodule).cloned();
        let content = match (listed.mode, listed.blob) {
            (Mode::Symlink, _) => Content::None(Skip::Symlink),
            (Mode::Submodule, _) => Content::None(Skip::Submodule),
            (Mode::File, Some(id)) => Content::Blob(id),
            #[cfg(unix)]
            (Mode::File, None) => {
                let name: std::ffi::OsString =
                    std::os::unix::ffi::OsStringExt::from_vec(listed.path);
                Content::Disk(DiskFile::at(name.into()))
            }
            #[cfg(not(unix))]
            (Mode::File, None) => Content::Disk(DiskFile::at(path.clone().into())),
        };
        Entry { path, is_ignored: false, submodule_commit, content }
    }
}

pub(crate) struct Tree<'r> {
    root: &'r Path,
    repo: Option<&'r Repo>,
    /// Sorted by path.
    pub(crate) entries: Vec<Entry>,
    /// Keeps the ids of the files on disk, by their stamps.
    cache: Cache,
    recalled_ids: usize,
}

impl<'r> Tree<'r> {
    fn new(root: &'r Path, repo: Option<&'r Repo>, entries: Vec<Entry>) -> Self {
        let mut tree = Tree { root, repo, entries, cache: Cache::default(), recalled_ids: 0 };
        tree.sort();
        tree
    }

    fn sort(&mut self) {
        self.entries.sort_by(|a, b| a.path.cmp(&b.path));
        // A file in a merge conflict is listed once for each side.
        self.entries.dedup();
    }

    fn listed(repo: &'r Repo, files: Vec<Listed>) -> Self {
        Tree::new(&repo.root, Some(repo), files.into_iter().map(Entry::from).collect())
    }

    pub(crate) fn of_commit(repo: &'r Repo, commit: &str) -> Result<Self> {
        Ok(Tree::listed(repo, repo.commit_files(commit)?))
    }

    pub(crate) fn of_index(repo: &'r Repo) -> Result<Self> {
        Ok(Tree::listed(repo, repo.index_files()?))
    }

    /// What a first commit is compared with.
    pub(crate) fn empty(repo: &'r Repo) -> Self {
        Tree::listed(repo, Vec::new())
    }

    /// The work tree as git sees it. The config file, and a path that was asked for, are in it
    /// even if git ignores them.
    pub(crate) fn of_work_tree(repo: &'r Repo, asked: &[String], cache: &Cache) -> Result<Self> {
        let mut tree = Tree::listed(repo, repo.work_tree_files(CONFIG_FILE)?);
        // A tracked folder may have become a symlink, which is not followed.
        let links = disk::linked_folders(tree.root, tree.entries.iter().filter_map(Entry::on_disk));
        let is_behind_link = |file: &DiskFile| links.iter().any(|it| file.path.starts_with(it));
        tree.entries.retain(|entry| !entry.on_disk().is_some_and(is_behind_link));
        tree.look_at_disk(cache);

        let ignored = asked.iter().filter(|path| !tree.holds(path));
        let found = ignored.flat_map(|path| disk::walk(&repo.root, &repo.root.join(path)));
        let found: Vec<_> =
            found.map(|it| Entry { is_ignored: true, ..Entry::found(it) }).collect();
        if !found.is_empty() {
            tree.entries.extend(found);
            tree.sort();
        }
        Ok(tree)
    }

    pub(crate) fn of_folder(root: &'r Path, cache: &Cache) -> Self {
        let mut tree = Tree::new(root, None, disk::walk(root, root).map(Entry::found).collect());
        tree.look_at_disk(cache);
        tree
    }

    /// Drops the source files that were deleted, and recalls the ids of those that are unchanged.
    fn look_at_disk(&mut self, cache: &Cache) {
        let ids: HashMap<u64, String> = cache.get(&["ids", &self.cache_key()]).unwrap_or_default();
        let is_there = |entry: &mut Entry| match &mut entry.content {
            Content::Disk(file) if by_name(&entry.path).is_some() || may_be_script(&entry.path) => {
                let found = file.look(self.root);
                if let Some(id) = file.stamp.and_then(|stamp| ids.get(&stamp)) {
                    file.id = id.clone().into();
                }
                if found == Found::Symlink {
                    entry.content = Content::None(Skip::Symlink);
                }
                found != Found::Nothing
            }
            _ => true,
        };
        let there: Vec<_> = self.entries.par_iter_mut().map(is_there).collect();
        let mut there = there.into_iter();
        self.entries.retain(|_| there.next() == Some(true));
        self.cache = cache.clone();
        self.recalled_ids = self.stamped_ids().count();
    }

    fn stamped_ids(&self) -> impl Iterator<Item = (u64, &String)> {
        let files = self.entries.iter().filter_map(Entry::on_disk);
        files.filter_map(|file| file.stamp.zip(file.id.get()))
    }

    /// Tells this project's cache entries from another's.
    pub(crate) fn cache_key(&self) -> String {
        format!("{:?}", self.root)
    }

    pub(crate) fn entry(&self, path: &str) -> Option<&Entry> {
        let place = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path));
        place.ok().map(|place| &self.entries[place])
    }

    /// A work tree lists a tracked file that is not code even after it was deleted.
    pub(crate) fn exists(&self, entry: &Entry) -> bool {
        entry.on_disk().is_none_or(|file| self.root.join(&file.path).exists())
    }

    /// Whether the folder on disk has this file, even if git ignores it.
    pub(crate) fn is_on_disk(&self, path: &str) -> bool {
        crate::support::path::stays_inside(path) && self.root.join(path).is_file()
    }

    /// Whether it has a file at this path, or below it. Even an empty tree holds its root.
    pub(crate) fn holds(&self, path: &str) -> bool {
        path.is_empty() || self.entry(path).is_some() || !self.entries_below(path).is_empty()
    }

    /// Those in a folder other than the root, at any depth.
    pub(super) fn entries_below(&self, folder: &str) -> &[Entry] {
        let folder = format!("{folder}/");
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path < folder)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&folder))]
    }

    pub(crate) fn language_of(&self, entry: &Entry) -> language::Found {
        let text = || self.read(entry).ok().map(|bytes| decode(&bytes).into_owned());
        language::find(&entry.path, text, || self.start_of(entry))
    }

    /// The language of a file of code, or that into which a template is translated.
    pub(crate) fn linked_language(&self, entry: &Entry) -> Option<&'static Language> {
        match super::settings_format(&entry.path).filter(|_| entry.obstacle().is_none()) {
            Some(format) => format.host(),
            None => self.language_of(entry)?.ok().or_else(|| template_engine(&entry.path)?.host()),
        }
    }

    /// Its first bytes. A file on disk may be huge, and is read no further.
    fn start_of(&self, entry: &Entry) -> Option<Vec<u8>> {
        let mut start = match entry.on_disk() {
            Some(file) => file.start(self.root, START_BYTES),
            None => self.read(entry).ok(),
        }?;
        start.truncate(START_BYTES as usize);
        Some(start)
    }

    pub(crate) fn read(&self, entry: &Entry) -> Result<Vec<u8>, Skip> {
        self.read_up_to(entry, MAX_FILE_BYTES)
    }

    /// None if there is no such file, or it cannot be read.
    pub(crate) fn text(&self, path: &str) -> Option<String> {
        Some(decode(&self.read(self.entry(path)?).ok()?).into_owned())
    }

    pub(crate) fn read_up_to(&self, entry: &Entry, limit: u64) -> Result<Vec<u8>, Skip> {
        match (&entry.content, self.repo) {
            (Content::None(skip), _) => Err(skip.clone()),
            (Content::Disk(file), _) => file.read(self.root, limit),
            (Content::Blob(id), repo) => match repo.map(|repo| repo.blob(id, limit)) {
                Some(Ok(Blob::Found(content))) => Ok(content),
                Some(Ok(Blob::TooLarge)) => Err(Skip::TooLarge),
                Some(Err(error)) => Err(Skip::Unreadable(error.to_string())),
                _ => Err(Skip::NotInClone),
            },
        }
    }
}

impl Drop for Tree<'_> {
    /// Only now is it known which files the command has read.
    fn drop(&mut self) {
        if self.cache.is_on() && self.stamped_ids().count() > self.recalled_ids {
            let ids: HashMap<_, _> = self.stamped_ids().collect();
            self.cache.put(&["ids", &self.cache_key()], &ids);
        }
    }
}
