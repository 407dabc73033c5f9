//! What needs every file: the set that is ranked, references between files, and history.

pub(crate) mod graph;
pub(crate) mod history;
mod link;
pub(crate) mod load;
mod select;

pub(crate) use link::{linker, linker_loading};
pub(crate) use select::Marks;
use serde::{Deserialize, Serialize};

use crate::code::lang::FileFacts;
use crate::code::source::Skipped;

#[derive(Deserialize, Serialize)]
pub(crate) struct File<T = FileFacts> {
    pub(crate) path: String,
    pub(crate) facts: T,
    /// Whether the file is in scope when the whole project is. Only these make its statistics,
    /// so that no score depends on which paths were asked for.
    pub(crate) is_product: bool,
    pub(crate) is_asked: bool,
}

impl<T> File<T> {
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> File<U> {
        let File { path, facts, is_product, is_asked } = self;
        File { path, facts: convert(facts), is_product, is_asked }
    }
}

pub(crate) struct Project<T = FileFacts> {
    /// The product files and those that were asked for, sorted by path.
    pub(crate) files: Vec<File<T>>,
    /// The templates of the product, which are linked and not ranked, sorted by path.
    pub(crate) templates: Vec<File<T>>,
    /// What lies under the asked paths and is not ranked, sorted by path.
    pub(crate) skipped: Vec<Skipped>,
    /// The folders of copied libraries that only their licences give away.
    pub(crate) libraries: Vec<String>,
}

impl<T> Project<T> {
    /// The files and the templates, sorted by path.
    pub(crate) fn linked(&self) -> Vec<&File<T>> {
        let mut all: Vec<_> = self.files.iter().chain(&self.templates).collect();
        all.sort_by_key(|file| &file.path);
        all
    }

    pub(crate) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Project<U> {
        let files = self.files.into_iter().map(|file| file.map(&mut convert)).collect();
        let templates = self.templates.into_iter().map(|file| file.map(&mut convert)).collect();
        Project { files, templates, skipped: self.skipped, libraries: self.libraries }
    }
}
