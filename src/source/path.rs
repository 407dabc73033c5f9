//! Paths from a project's root, with `/` between their parts. The root itself is "".

use std::path::{Component, Path};

pub(super) fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub(crate) fn folder_of(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or("", |end| &path[..end])
}

pub(crate) fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(super) fn extension_of(path: &str) -> Option<&str> {
    name_of(path).rsplit_once('.').map(|(_, extension)| extension)
}

/// The rest of a path that lies in `folder`, or "" if it is `folder`.
pub(crate) fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    // Comparing with an empty string is slow on some processors, and this is the usual case.
    if folder.is_empty() {
        return Some(path);
    }
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The path, then each folder above it, ending with the root.
pub(crate) fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| folder_of(path)))
}

/// The path that lies at a relative one from a folder.
pub(crate) fn joined(folder: &str, relative: &str) -> String {
    let mut path = String::with_capacity(folder.len() + relative.len() + 1);
    path.push_str(folder);
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => path.truncate(folder_of(&path).len()),
            _ => path.extend([if path.is_empty() { "" } else { "/" }, part]),
        }
    }
    path
}

/// `a/b/c`, `b/c`, `c`.
pub(crate) fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.split_once('/').map(|(_, rest)| rest))
}

/// Whether a path from outside has only plain parts, and so cannot leave the root.
pub(crate) fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// How many bytes two paths have in common before they differ.
pub(crate) fn shared_start(first: &str, second: &str) -> usize {
    first.bytes().zip(second.bytes()).take_while(|(first, second)| first == second).count()
}

/// The files and folders that a command is about. A hook can name thousands.
pub(crate) struct Asked(Vec<String>);

impl Asked {
    pub(crate) fn new(paths: impl IntoIterator<Item = impl Into<String>>) -> Asked {
        let mut paths: Vec<_> = paths.into_iter().map(Into::into).collect();
        paths.sort_unstable();
        paths.dedup();
        Asked(paths)
    }

    pub(crate) fn all() -> Asked {
        Asked::new([""])
    }

    /// These, and the rest of the project.
    pub(crate) fn with_all(&self) -> Asked {
        Asked::new(self.0.iter().map(String::as_str).chain([""]))
    }

    pub(crate) fn names(&self, path: &str) -> bool {
        self.0.binary_search_by(|named| named.as_str().cmp(path)).is_ok()
    }

    /// The nearest of them that holds this path.
    pub(crate) fn holder<'p>(&self, path: &'p str) -> Option<&'p str> {
        match &self.0[..] {
            [only] => below(only, path).map(|_| &path[..only.len()]),
            _ => upwards(path).find(|part| self.names(part)),
        }
    }
}

#[test]
fn the_nearest_asked_path_holds_a_file() {
    let paths = ["web/admin/a.php", "web/a.php", "website/a.php"];
    let holders = |asked: &[&str]| paths.map(|path| Asked::new(asked.to_vec()).holder(path));
    assert_eq!(holders(&["web"]), [Some("web"), Some("web"), None]);
    assert_eq!(holders(&["web/admin", ""]), [Some("web/admin"), Some(""), Some("")]);
}
