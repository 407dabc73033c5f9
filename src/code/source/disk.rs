//! Files on disk: finding and reading them, and knowing an unchanged one without reading it.

use std::fs::{
    Metadata, {self},
};
use std::io::{
    ErrorKind, Read, {self},
};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Skip;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct DiskFile {
    /// From the root. It need not be UTF-8.
    pub(super) path: PathBuf,
    /// A number that changes whenever the content does, where the file system can give one.
    pub(super) stamp: Option<u64>,
    /// The content's id, once it has been read or its stamp was recognised.
    pub(super) id: OnceLock<String>,
}

#[derive(PartialEq)]
pub(super) enum Found {
    /// Or something that reading will find fault with.
    File,
    Symlink,
    Nothing,
}

impl DiskFile {
    pub(super) fn at(path: PathBuf) -> DiskFile {
        DiskFile { path, stamp: None, id: OnceLock::new() }
    }

    /// Takes its stamp, and says what is there now.
    pub(super) fn look(&mut self, root: &Path) -> Found {
        let metadata = fs::symlink_metadata(root.join(&self.path));
        self.stamp = metadata.as_ref().ok().and_then(stamp);
        match metadata {
            Ok(metadata) if metadata.is_symlink() => Found::Symlink,
            Err(error) if error.kind() == ErrorKind::NotFound => Found::Nothing,
            _ => Found::File,
        }
    }

    pub(super) fn read(&self, root: &Path, limit: u64) -> Result<Vec<u8>, Skip> {
        match self.size(root)? {
            size if size > limit => Err(Skip::TooLarge),
            size => self.take(root, size, limit),
        }
    }

    pub(super) fn start(&self, root: &Path, bytes: u64) -> Option<Vec<u8>> {
        self.size(root).and_then(|_| self.take(root, bytes, bytes)).ok()
    }

    /// Asked before opening, since opening a pipe would wait for ever.
    fn size(&self, root: &Path) -> Result<u64, Skip> {
        let metadata =
            fs::symlink_metadata(root.join(&self.path)).map_err(|error| unreadable(&error))?;
        if !metadata.is_file() {
            return Err(if metadata.is_symlink() { Skip::Symlink } else { Skip::Special });
        }
        Ok(metadata.len())
    }

    fn take(&self, root: &Path, expected: u64, limit: u64) -> Result<Vec<u8>, Skip> {
        let mut content = Vec::with_capacity(expected as usize);
        let file = fs::File::open(root.join(&self.path));
        let read = file.and_then(|file| file.take(limit).read_to_end(&mut content));
        read.map(|_| content).map_err(|error| unreadable(&error))
    }
}

/// Every write sets a file's change time, which no program can set back. A file that changed just
/// now gets no stamp, since a coarse clock could give its next change the same time.
#[cfg(unix)]
fn stamp(metadata: &Metadata) -> Option<u64> {
    use std::hash::{Hash, Hasher};
    use std::os::unix::fs::MetadataExt;
    const SETTLING_SECONDS: i64 = 2;

    let now = std::time::UNIX_EPOCH.elapsed().ok()?.as_secs() as i64;
    let changed = (metadata.ctime(), metadata.ctime_nsec());
    let modified = (metadata.mtime(), metadata.mtime_nsec());
    let mut hasher = std::hash::DefaultHasher::new();
    (metadata.dev(), metadata.ino(), metadata.len(), changed, modified).hash(&mut hasher);
    (changed.0.max(modified.0) < now - SETTLING_SECONDS).then(|| hasher.finish())
}

/// Programs can set every time that the standard library gives here.
#[cfg(not(unix))]
fn stamp(_: &Metadata) -> Option<u64> {
    None
}

/// Those folders above these files that are symlinks.
pub(super) fn linked_folders<'f>(
    root: &Path,
    files: impl Iterator<Item = &'f DiskFile>,
) -> Vec<PathBuf> {
    let mut folders = HashSet::default();
    for file in files {
        let above = file.path.ancestors().skip(1).map(Path::as_os_str);
        // Whatever lies above a known folder is known too.
        above.take_while(|folder| !folder.is_empty() && folders.insert(*folder)).for_each(drop);
    }
    let folders: Vec<_> = folders.into_iter().collect();
    folders.par_iter().filter(|it| root.join(it).is_symlink()).map(PathBuf::from).collect()
}

/// Each path from `root` that lies below `start`, and why it cannot be read, if that shows.
pub(super) fn walk<'p>(
    root: &'p Path,
    start: &Path,
) -> impl Iterator<Item = (PathBuf, Option<Skip>)> + use<'p> {
    let found = walkdir::WalkDir::new(start).into_iter();
    found.filter_entry(|entry| entry.file_name() != ".git").filter_map(move |found| {
        let (path, obstacle) = match &found {
            Ok(entry) if entry.file_type().is_dir() => return None,
            Ok(entry) => (entry.path(), entry.file_type().is_symlink().then_some(Skip::Symlink)),
            Err(error) => (error.path()?, error.io_error().map(unreadable)),
        };
        Some((path.strip_prefix(root).ok()?.into(), obstacle))
    })
}

fn unreadable(error: &io::Error) -> Skip {
    Skip::Unreadable(error.kind().to_string())
}
