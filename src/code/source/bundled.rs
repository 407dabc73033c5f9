//! Finds libraries that were copied into a project, whatever their folder is called.
//!
//! Leaving out product code costs more than ranking a library, so a folder must show two signs:
//! a licence file of its own, and a copyright holder who is not the project's. The code must name
//! that holder: a licence alone may be of code that the project has taken over and now maintains.

use foldhash::HashMap;

use super::{Tree, is_one_of};
use crate::support::path::{folder_of, name_of, upwards};

/// The folders of bundled libraries. `files` has the path and the copyright holder of each file.
pub(crate) fn bundled_folders(tree: &Tree, files: &[(&str, Option<String>)]) -> Vec<String> {
    let (at_root, inner): (Vec<_>, Vec<_>) =
        licences(tree).partition(|licence| folder_of(licence).is_empty());
    if inner.is_empty() {
        return Vec::new();
    }
    let mut folders: HashMap<&str, Holders> =
        inner.iter().map(|licence| (folder_of(licence), Holders::default())).collect();
    let mut outside = Holders::default();
    for (path, holder) in files {
        let above = upwards(folder_of(path));
        let outermost = above.filter(|it| folders.contains_key(it)).last();
        outermost
            .and_then(|folder| folders.get_mut(folder))
            .unwrap_or(&mut outside)
            .add(holder.as_deref());
    }
    let notices: Vec<_> =
        at_root.iter().filter_map(|licence| Some(tree.text(licence)?.to_lowercase())).collect();
    let all_files = outside.files + folders.values().map(|holders| holders.files).sum::<usize>();
    let own_names = own_names(tree);
    let is_own = |holder: &str| {
        let is_named = |line: &str| holder_in(line).is_some_and(|named| named == holder);
        notices.iter().flat_map(|notice| notice.lines()).any(is_named)
            || own_names.split(|it: char| !it.is_alphabetic()).any(|word| word == holder)
            || outside.named(holder) * 10 > outside.files
    };
    // Where the parts have licences and the whole has next to no code, the parts are the product.
    let has_own_code = outside.files * 10 >= all_files;
    let is_foreign = |licence: &&str| {
        let holder = folders[folder_of(licence)].main();
        has_own_code && holder.is_some_and(|holder| !is_own(holder)) && !is_edition(tree, licence)
    };
    let mut foreign: Vec<_> =
        inner.iter().copied().filter(is_foreign).map(|it| folder_of(it).to_owned()).collect();
    foreign.sort();
    foreign.dedup();
    foreign
}

/// Where the base's libraries are in the head: in their folders while those have a licence, or in
/// the new folders that their licences have moved to.
pub(crate) fn carried_over(libraries: &[String], base: &Tree, head: &Tree) -> Vec<String> {
    if libraries.is_empty() {
        return Vec::new();
    }
    let is_library = |folder: &str| libraries.iter().any(|library| library == folder);
    let left = licences(base).filter(|it| is_library(folder_of(it)) && head.entry(it).is_none());
    let left: Vec<_> = left.filter_map(|licence| base.text(licence)).collect();
    let has_moved = |licence| {
        !base.holds(folder_of(licence)) && head.text(licence).is_some_and(|it| left.contains(&it))
    };
    let carried = licences(head).filter(|&it| is_library(folder_of(it)) || has_moved(it));
    carried.map(|licence| folder_of(licence).to_owned()).collect()
}

/// The paths of its licence files.
fn licences<'t>(tree: &'t Tree) -> impl Iterator<Item = &'t str> {
    tree.entries.iter().map(|entry| entry.path.as_str()).filter(|path| is_licence(path))
}

pub(super) fn is_licence(path: &str) -> bool {
    let name = name_of(path);
    let (stem, extension) = name.split_once('.').unwrap_or((name, "txt"));
    is_one_of("license licence copying mit-license license-mit", stem)
        && is_one_of("txt md rst lib lesser mit", extension)
}

/// A paid edition has its own licence, and often names the company where the rest names nobody.
fn is_edition(tree: &Tree, licence: &str) -> bool {
    let is_sold = |text: String| {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        says(&["enterprise license", "enterprise edition", "subscription"])
            && !says(&["free of charge", "redistribution and use", "free software"])
    };
    let editions = "ee enterprise premium commercial pro";
    folder_of(licence).split('/').any(|folder| is_one_of(editions, folder))
        || tree.text(licence).map(|text| text.to_lowercase()).is_some_and(is_sold)
}

/// What the project's manifests call it and its authors, in lower case.
fn own_names(tree: &Tree) -> String {
    let manifests = ["package.json", "composer.json"].into_iter().filter_map(|it| tree.text(it));
    let manifests = manifests.filter_map(|text| text.parse::<serde_json::Value>().ok());
    let names = manifests.flat_map(|it| ["name", "author"].map(|key| it[key].to_string()));
    names.collect::<String>().to_lowercase()
}

#[derive(Default)]
struct Holders<'f> {
    files: usize,
    by_name: HashMap<&'f str, usize>,
}

impl<'f> Holders<'f> {
    fn add(&mut self, holder: Option<&'f str>) {
        self.files += 1;
        if let Some(holder) = holder {
            *self.by_name.entry(holder).or_default() += 1;
        }
    }

    fn named(&self, holder: &str) -> usize {
        self.by_name.get(holder).copied().unwrap_or(0)
    }

    /// The one whom most files name.
    fn main(&self) -> Option<&str> {
        self.by_name.keys().copied().find(|holder| self.named(holder) * 2 > self.files)
    }
}

/// Whom the comments that open a file name.
pub(crate) fn copyright_holder(header: &str) -> Option<String> {
    header.to_lowercase().lines().find_map(holder_in).map(str::to_owned)
}

/// The first word of the name after "copyright", in a line of lower case.
fn holder_in(line: &str) -> Option<&str> {
    let (_, rest) = ["copyright", "(c) ", "©"].iter().find_map(|mark| line.split_once(mark))?;
    let mut words =
        rest.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 2);
    let holder = words.find(|word| {
        !matches!(*word, "the" | "copyright" | "present" | "since" | "http" | "https" | "www")
    })?;
    // Licences speak of "copyright notices" and "copyright holders" too.
    (!matches!(
        holder,
        "and" | "notice" | "holder" | "holders" | "owner" | "ownership" | "law" | "information"
    ))
    .then_some(holder)
}
