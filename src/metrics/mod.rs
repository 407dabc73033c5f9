//! The catalogue of metrics, and their values for each file, class and function. No I/O.

mod catalogue;
mod column;
mod page;
mod row;
#[cfg(test)]
mod tests;

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

use crate::lang::members::{Members, members};
use crate::lang::{self, FileFacts, Syntax};
use crate::project::File;
use crate::project::graph::Graph;
use crate::project::load::Extract;
use crate::project::symbols::{self, FileLinks};
pub(crate) use column::{Column, Level, Value};
pub(crate) use page::page;
pub(crate) use row::Row;

/// What metrics need from each file: load a `Project<Measured>`.
#[derive(Deserialize, Serialize)]
pub(crate) struct Measured {
    pub(crate) facts: FileFacts,
    members: Option<Members>,
}

impl Extract for Measured {
    const NAME: &str = "metrics";
    fn extract(syntax: &Syntax) -> Self {
        Measured { facts: lang::facts(syntax), members: members(syntax) }
    }
}

impl Borrow<FileFacts> for Measured {
    fn borrow(&self) -> &FileFacts {
        &self.facts
    }
}

/// A project's files, with the references between them resolved.
pub(crate) struct Metrics<'p> {
    files: &'p [File<Measured>],
    /// For each file that has members.
    links: Vec<Option<FileLinks>>,
    graph: Graph,
}

impl<'p> Metrics<'p> {
    pub(crate) fn of(files: &'p [File<Measured>]) -> Self {
        let with_members =
            files.iter().filter_map(|file| Some((&*file.path, file.facts.members.as_ref()?)));
        let (links, graph) = rayon::join(|| symbols::link(with_members), || Graph::of(files));
        let mut links = links.into_iter();
        let links = files.iter().map(|file| file.facts.members.as_ref().and_then(|_| links.next()));
        Metrics { files, links: links.collect(), graph }
    }

    /// A named column's value in each of [`Metrics::rows`], as a model takes it. None if the
    /// level has no such column.
    pub(crate) fn values(&self, level: Level, name: &str) -> Option<Vec<Option<f64>>> {
        let column = Column::named(level, name)?;
        Some(self.rows(level).iter().map(|row| column.number(row)).collect())
    }

    /// In the order of the files, and within a file in the order in which they start.
    pub(crate) fn rows(&self, level: Level) -> Vec<Row<'_>> {
        (0..self.files.len()).flat_map(|file| Row::of_file(self, file).split(level)).collect()
    }
}
