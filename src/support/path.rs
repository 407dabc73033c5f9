//! Paths from a project's root, with `/` between their parts. The root itself is "".

use std::path::{Component, Path};

pub(crate) fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub(crate) fn folder_of(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or("", |end| &path[..end])
}

pub(crate) fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn extension_of(path: &str) -> Option<&str> {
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
