//! Which files there are, their role and their text: from a work tree, a folder or a revision.

mod bundled;
mod role;
mod scope;
mod skip;
mod target;
mod tree;

pub(crate) use bundled::{bundled_folders, is_licence};
pub(crate) use role::Role;
pub(crate) use scope::Scope;
pub(crate) use skip::{MAX_FILE_BYTES, Skip, Skipped, unread_language};
pub(crate) use target::Target;
pub(crate) use tree::{Entry, Tree, decode};

/// The folder of a path from the root, which is "" for the root itself.
pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The rest of a path that lies in `folder`, or "" if it is `folder`.
pub(crate) fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
