//! The files of a project at one moment, and their content.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;

use super::{MAX_FILE_BYTES, Skip, folder_of};
use crate::git::{Blob, Listed, Mode, Repo};

#[derive(Clone, Debug, PartialEq)]
enum Content {
    /// A path from the root, which need not be UTF-8.
    Disk(PathBuf),
    Blob(String),
    None(Skip),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    /// From the root, with `/`.
    pub(crate) path: String,
    /// Git ignores it, and it is here only because the user asked for it.
    pub(crate) is_ignored: bool,
    content: Content,
}

impl Entry {
    /// The id of the content, where it is known without reading.
    pub(crate) fn blob(&self) -> Option<&str> {
        if let Content::Blob(id) = &self.content { Some(id) } else { None }
    }

    /// Why there is no content, as for a submodule or a folder that could not be listed.
    pub(crate) fn obstacle(&self) -> Option<&Skip> {
        if let Content::None(skip) = &self.content { Some(skip) } else { None }
    }
}

impl From<Listed> for Entry {
    fn from(listed: Listed) -> Entry {
        let path = String::from_utf8_lossy(&listed.path).into_owned();
        let content = match (listed.mode, listed.blob) {
            (Mode::Symlink, _) => Content::None(Skip::Symlink),
            (Mode::Submodule, _) => Content::None(Skip::Submodule),
            (Mode::File, Some(id)) => Content::Blob(id),
            #[cfg(unix)]
            (Mode::File, None) => {
                let name: std::ffi::OsString =
                    std::os::unix::ffi::OsStringExt::from_vec(listed.path);
                Content::Disk(name.into())
            }
            #[cfg(not(unix))]
            (Mode::File, None) => Content::Disk(path.clone().into()),
        };
        Entry { path, is_ignored: false, content }
    }
}

pub(crate) struct Tree<'r> {
    root: &'r Path,
    repo: Option<&'r Repo>,
    /// Sorted by path.
    pub(crate) entries: Vec<Entry>,
}

impl<'r> Tree<'r> {
    fn new(root: &'r Path, repo: Option<&'r Repo>, mut entries: Vec<Entry>) -> Self {
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        // A file in a merge conflict is listed once for each side.
        entries.dedup();
        Tree { root, repo, entries }
    }

    pub(crate) fn of_commit(repo: &'r Repo, commit: &str) -> Result<Self> {
        let entries = repo.commit_files(commit)?.into_iter().map(Entry::from).collect();
        Ok(Tree::new(&repo.root, Some(repo), entries))
    }

    pub(crate) fn of_index(repo: &'r Repo) -> Result<Self> {
        let entries = repo.index_files()?.into_iter().map(Entry::from).collect();
        Ok(Tree::new(&repo.root, Some(repo), entries))
    }

    /// What a first commit is compared with.
    pub(crate) fn empty(repo: &'r Repo) -> Self {
        Tree::new(&repo.root, Some(repo), Vec::new())
    }

    /// The work tree as git sees it. A path that was asked for is in it even if git ignores it.
    pub(crate) fn of_work_tree(repo: &'r Repo, asked: &[String]) -> Result<Self> {
        let mut entries: Vec<_> = repo.work_tree_files()?.into_iter().map(Entry::from).collect();
        drop_vanished(&repo.root, &mut entries);
        for path in asked.iter().filter(|path| !path.is_empty()) {
            if !entries.iter().any(|entry| super::below(path, &entry.path).is_some()) {
                let found = walk(&repo.root, &repo.root.join(path));
                entries.extend(found.map(|entry| Entry { is_ignored: true, ..entry }));
            }
        }
        Ok(Tree::new(&repo.root, Some(repo), entries))
    }

    pub(crate) fn of_folder(root: &'r Path) -> Self {
        Tree::new(root, None, walk(root, root).collect())
    }

    pub(crate) fn entry(&self, path: &str) -> Option<&Entry> {
        let place = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path));
        place.ok().map(|place| &self.entries[place])
    }

    pub(crate) fn read(&self, entry: &Entry) -> Result<Vec<u8>, Skip> {
        self.read_up_to(entry, MAX_FILE_BYTES)
    }

    pub(crate) fn read_up_to(&self, entry: &Entry, limit: u64) -> Result<Vec<u8>, Skip> {
        match (&entry.content, self.repo) {
            (Content::None(skip), _) => Err(skip.clone()),
            (Content::Disk(path), _) => read_file(&self.root.join(path), limit),
            (Content::Blob(id), repo) => match repo.map(|repo| repo.blob(id, limit)) {
                Some(Ok(Blob::Found(content))) => Ok(content),
                Some(Ok(Blob::TooLarge)) => Err(Skip::TooLarge),
                Some(Err(error)) => Err(Skip::Unreadable(error.to_string())),
                _ => Err(Skip::Unreadable("its content is not in this clone".into())),
            },
        }
    }
}

/// Drops tracked files that were deleted, or whose folder has become a symlink.
fn drop_vanished(root: &Path, entries: &mut Vec<Entry>) {
    let mut is_real: HashMap<String, bool> = HashMap::default();
    entries.retain(|entry| {
        let Content::Disk(path) = &entry.content else { return true };
        if crate::lang::language_of(&entry.path).is_none() {
            return true;
        }
        let path = root.join(path);
        let is_link = |folder: &Path| folder.is_symlink();
        let folders = || path.ancestors().skip(1).take_while(|folder| *folder != root);
        *is_real.entry(folder_of(&entry.path).into()).or_insert_with(|| !folders().any(is_link))
            && !fs::symlink_metadata(&path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    });
}

fn walk<'p>(root: &'p Path, start: &Path) -> impl Iterator<Item = Entry> + use<'p> {
    let found = walkdir::WalkDir::new(start).into_iter();
    found.filter_entry(|entry| entry.file_name() != ".git").filter_map(move |found| {
        let (path, obstacle) = match &found {
            Ok(entry) if entry.file_type().is_dir() => return None,
            Ok(entry) => (entry.path(), entry.file_type().is_symlink().then_some(Skip::Symlink)),
            Err(error) => (error.path()?, error.io_error().map(unreadable)),
        };
        let path = path.strip_prefix(root).ok()?;
        let content = obstacle.map_or_else(|| Content::Disk(path.into()), Content::None);
        Some(Entry { path: slashed(path), is_ignored: false, content })
    })
}

pub(super) fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn unreadable(error: &io::Error) -> Skip {
    Skip::Unreadable(error.kind().to_string())
}

fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Skip> {
    // Asked before opening, since opening a pipe would wait for ever.
    let metadata = fs::symlink_metadata(path).map_err(|error| unreadable(&error))?;
    if !metadata.is_file() {
        return Err(if metadata.is_symlink() { Skip::Symlink } else { Skip::Special });
    }
    if metadata.len() > limit {
        return Err(Skip::TooLarge);
    }
    let mut content = Vec::with_capacity(metadata.len() as usize);
    let read = fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut content));
    read.map(|_| content).map_err(|error| unreadable(&error))
}

/// A file's text, with `\n` at the end of each line.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    match (text.contains('\r'), text.contains('\n')) {
        (false, _) => text,
        (true, true) => text.replace("\r\n", "\n").into(),
        (true, false) => text.replace('\r', "\n").into(),
    }
}
