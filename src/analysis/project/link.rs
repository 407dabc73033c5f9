//! Hands a project's files to the analysis of flows.

use std::borrow::Borrow;

use super::File;
use crate::analysis::flow::catalogue::Catalogue;
use crate::analysis::flow::{Linker, Source};
use crate::code::lang::FileFacts;
use crate::code::lang::ir::Program;

/// The files are sorted by path.
pub(crate) fn linker<'p, T: Borrow<FileFacts> + Sync + 'p>(
    files: impl IntoIterator<Item = &'p File<T>>,
    catalogue: &'p Catalogue,
) -> Linker<'p> {
    linker_loading(files, catalogue, |file| file.facts.borrow().program.unpack())
}

/// The same, for files that may not hold their programs.
pub(crate) fn linker_loading<'p, T: Borrow<FileFacts> + Sync + 'p>(
    files: impl IntoIterator<Item = &'p File<T>>,
    catalogue: &'p Catalogue,
    load: impl Fn(&File<T>) -> Option<Program> + Send + Sync + 'p,
) -> Linker<'p> {
    let source = |file: &'p File<T>| {
        let (path, facts) = (file.path.as_str(), file.facts.borrow());
        let (language, interface) = (facts.language()?, &facts.interface);
        Some((Source { path, language, interface }, file))
    };
    let (sources, files): (Vec<_>, Vec<_>) = files.into_iter().filter_map(source).unzip();
    Linker::new(sources, catalogue, move |place| load(files[place]))
}
