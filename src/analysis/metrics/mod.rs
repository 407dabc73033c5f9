//! The catalogue of metrics, and their values for each file, class and function. No I/O.
//!
//! CK's and Walden's tables need more than a file's facts: `members` is a second pass over each
//! file, and `symbols` resolves what it found across the project. A default scan uses neither.

mod catalogue;
mod column;
mod level;
mod members;
mod page;
mod row;
mod symbols;
#[cfg(test)]
mod tests;

use std::borrow::{Borrow, BorrowMut};

pub(crate) use column::{Column, Value};
pub(crate) use level::Level;
use members::{Members, members};
pub(crate) use page::page;
use rayon::prelude::*;
pub(crate) use row::Row;
use serde::{Deserialize, Serialize};
use symbols::FileLinks;

use crate::analysis::project::File;
use crate::analysis::project::graph::Graph;
use crate::analysis::project::load::Extract;
use crate::code::lang::{
    FileFacts, Syntax, {self},
};

/// What metrics need from each file: load a `Project<Measured>`. Without `WORDS` it is quicker to
/// make, but its facts are not enough for ranking.
#[derive(Deserialize, Serialize)]
pub(crate) struct Measured<const WORDS: bool = true> {
    /// Boxed, so that a list of a project's files is cheap to copy.
    pub(crate) facts: Box<FileFacts>,
    members: Option<Box<Members>>,
}

impl Measured {
    /// For the columns that every language has, which need only the facts.
    pub(crate) fn without_members(facts: FileFacts) -> Measured {
        Measured { facts: Box::new(facts), members: None }
    }
}

impl<const WORDS: bool> Extract for Measured<WORDS> {
    const NAME: &str = if WORDS { "facts and metrics" } else { "metrics" };
    fn extract(syntax: &Syntax) -> Self {
        let facts =
            if WORDS { crate::analysis::flow::facts(syntax) } else { lang::bare_facts(syntax) };
        Measured { facts: Box::new(facts), members: members(syntax).map(Box::new) }
    }
}

impl<const WORDS: bool> Borrow<FileFacts> for Measured<WORDS> {
    fn borrow(&self) -> &FileFacts {
        &self.facts
    }
}

impl<const WORDS: bool> BorrowMut<FileFacts> for Measured<WORDS> {
    fn borrow_mut(&mut self) -> &mut FileFacts {
        &mut self.facts
    }
}

/// A project's files, with the references between them resolved.
pub(crate) struct Metrics<'p> {
    files: Vec<LinkedFile<'p>>,
}

struct LinkedFile<'p> {
    path: &'p str,
    facts: &'p FileFacts,
    members: Option<(&'p Members, FileLinks)>,
    fan_in: u32,
    fan_out: u32,
}

impl<'p> Metrics<'p> {
    pub(crate) fn of<const WORDS: bool>(files: &'p [File<Measured<WORDS>>]) -> Self {
        let with_members =
            files.iter().filter_map(|file| Some((&*file.path, file.facts.members.as_deref()?)));
        let (links, graph) = rayon::join(|| symbols::link(with_members), || Graph::of(files));
        let mut links = links.into_iter();
        let files = files.iter().enumerate().map(|(index, file)| LinkedFile {
            path: &file.path,
            facts: &file.facts.facts,
            members: file
                .facts
                .members
                .as_deref()
                .and_then(|members| Some((members, links.next()?))),
            fan_in: graph.used_by[index].len() as u32,
            fan_out: graph.uses[index].len() as u32,
        });
        Metrics { files: files.collect() }
    }

    /// In the order of the files, and within a file in the order in which they start.
    pub(crate) fn rows(&self, level: Level) -> Vec<Row<'_>> {
        self.files.par_iter().flat_map_iter(|file| Row::of_file(file).split(level)).collect()
    }
}
