//! Which file an import means. A language says how, and the project answers through [`Files`].

use serde::{Deserialize, Serialize};

use super::Node;
use super::ir::{last_segment, segments};
use crate::support::path::{folder_of, joined, upwards};

/// What a file imports or includes, as it writes it.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) enum Dependency {
    Named(String),
    /// Every class of a package.
    Whole(String),
    /// The end of the path of a script that it runs.
    Script(String),
}

impl Dependency {
    pub(crate) fn path(&self) -> &str {
        let (Dependency::Named(path) | Dependency::Whole(path) | Dependency::Script(path)) = self;
        path
    }
}

/// A project, as one of its files sees it. Files are known by numbers.
pub(crate) trait Files {
    fn own_path(&self) -> &str;
    /// A file's path without its extension.
    fn stem_of(&self, file: u32) -> &str;
    /// The file that an import of its folder means, if the language has one.
    fn folder_module(&self) -> Option<&'static str>;
    fn file_at(&self, path: &str) -> Option<u32>;
    /// The file of this language that has this path, without its extension.
    fn file_with_stem(&self, stem: &str) -> Option<u32>;
    /// A file of this language that lies directly in a folder.
    fn file_in(&self, folder: &str) -> Option<u32>;
    /// The files of this language that define a name, unless there are too many.
    fn definers_of(&self, name: &str) -> Vec<u32>;
}

#[derive(Clone, Copy)]
pub(crate) enum Imported {
    Module(u32),
    /// The folder that holds this file.
    Package(u32),
    /// What this file declares under the path's last name.
    Declaration(u32),
}

/// A language's rules for imports.
pub(crate) struct Imports {
    /// Adds what an `Import` or a `Call` node imports.
    pub(super) list: fn(Node, &mut Vec<Dependency>),
    /// The name by which the catalogue may know a path. None if it can only be the project's own.
    pub(crate) library_name: fn(&str) -> Option<&str>,
    /// It is also told whether the catalogue knows the path.
    pub(crate) resolve: fn(&str, bool, &dyn Files) -> Option<Imported>,
    /// The path of the class that holds what a path names, if it may be a member.
    pub(crate) owner: fn(&str) -> Option<&str>,
}

/// The path of a member, or of a module below another.
pub(crate) fn qualified(path: &str, member: &str) -> String {
    [path, if path.ends_with('.') { "" } else { "." }, member].concat()
}

/// The path has no extension. One that starts with `.` counts from the file's folder. Any other counts from one of the
/// folders above, or from its `src`.
pub(super) fn module(path: &str, files: &dyn Files) -> Option<Imported> {
    let file_at = |stem: &str| {
        let of_folder = || files.file_with_stem(&joined(stem, files.folder_module()?));
        files.file_with_stem(stem).or_else(of_folder)
    };
    let folder = folder_of(files.own_path());
    if path.starts_with('.') {
        return file_at(&joined(folder, path)).map(Imported::Module);
    }
    let in_sources = format!("src/{path}");
    let mut paths =
        upwards(folder).flat_map(|root| [joined(root, path), joined(root, &in_sources)]);
    paths.find_map(|path| file_at(&path)).map(Imported::Module)
}

/// Of the files that define a qualified name, the one whose path agrees with most of it, and with
/// at least `least` parts.
pub(super) fn declaration(path: &str, least: usize, files: &dyn Files) -> Option<Imported> {
    let agreement = |&file: &u32| {
        let parts = segments(files.stem_of(file)).rev().zip(segments(path).rev());
        parts.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
    };
    let least = segments(path).take(least).count();
    let definers = files.definers_of(last_segment(path)).into_iter();
    definers.filter(|it| agreement(it) >= least).max_by_key(agreement).map(Imported::Declaration)
}

/// `a.B` for `a.B.c`, where the names of classes start with a capital.
pub(super) fn capitalised_owner(path: &str) -> Option<&str> {
    let owner = path[..path.len() - last_segment(path).len()].strip_suffix('.')?;
    last_segment(owner).starts_with(char::is_uppercase).then_some(owner)
}

/// The script whose path, from one of the folders above, has this end.
pub(crate) fn script(end: &str, files: &dyn Files) -> Option<u32> {
    upwards(folder_of(files.own_path())).find_map(|folder| files.file_at(&joined(folder, end)))
}
