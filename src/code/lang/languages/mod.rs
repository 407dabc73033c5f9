//! The languages. Each is a folder here, a file in `catalogue/`, and an entry in [`ALL`].

mod go;
mod java;
mod javascript;
mod php;
mod python;
#[cfg(test)]
mod tests;

use super::Language;

/// Also those whose grammar this build lacks. Dialects follow each other.
pub(crate) static ALL: &[&Language] = &[
    &java::JAVA,
    &php::PHP,
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &javascript::COMPONENT,
    &go::GO,
];

/// Those that this build reads.
pub(super) fn built() -> impl Iterator<Item = &'static Language> + Clone {
    ALL.iter().copied().filter(|language| language.is_built())
}

/// The dialects of each language.
pub(crate) fn families() -> impl Iterator<Item = &'static [&'static Language]> {
    ALL.chunk_by(|a, b| a.family == b.family)
}

/// The language that a file's extension names, in any letter case.
pub(crate) fn language_of(path: &str) -> Option<&'static Language> {
    language_by_extension(path.rsplit_once('.')?.1)
}

pub(crate) fn language_by_extension(extension: &str) -> Option<&'static Language> {
    built().find(|language| language.has_extension(extension))
}

/// A path without the extension of a language.
pub(crate) fn without_extension(path: &str) -> &str {
    language_of(path).and_then(|_| path.rsplit_once('.')).map_or(path, |(stem, _)| stem)
}

/// The names of the languages in this build.
pub(crate) fn language_names() -> Vec<&'static str> {
    let mut names: Vec<_> = built().map(|language| language.name).collect();
    names.dedup();
    names
}
