//! The project-wide symbol table: which class a name means and which method a call runs, in Java
//! and PHP, without a compiler or libraries. What leaves it is counts.

mod class;
mod declared;
mod generics;
mod jdk;
mod local_calls;
mod overload;
mod references;
mod signature;
mod subtype;
mod table;
mod ty;
mod typer;

use class::{MethodId, Origin};
use rayon::prelude::*;
use references::Outgoing;
use table::{Source, Table};

use crate::analysis::metrics::members::Members;

/// The catalogue defines these figures and those below.
#[derive(Default)]
pub(crate) struct Coupling {
    pub(crate) types: u32,
    pub(crate) fan_in: u32,
    pub(crate) fan_out: u32,
    pub(crate) invoked: u32,
}

#[derive(Default)]
pub(crate) struct ClassLinks {
    pub(crate) coupling: Coupling,
    pub(crate) depth: u32,
    pub(crate) children: u32,
    pub(crate) static_calls: u32,
}

pub(crate) struct MethodLinks {
    pub(crate) signature: String,
    pub(crate) coupling: Coupling,
    pub(crate) local_calls: u32,
    pub(crate) indirect_local_calls: u32,
}

/// Calls to the functions and methods that the project declares.
#[derive(Default)]
pub(crate) struct FileCalls {
    pub(crate) calling_files: u32,
    /// For each function here, the other files that call it, summed.
    pub(crate) incoming: u32,
    pub(crate) own_functions: u32,
    pub(crate) called_files: u32,
    pub(crate) other_functions: u32,
    pub(crate) outgoing: u32,
}

/// Classes and methods are in the order of the file's [`Members`].
#[derive(Default)]
pub(crate) struct FileLinks {
    pub(crate) classes: Vec<ClassLinks>,
    pub(crate) methods: Vec<MethodLinks>,
    pub(crate) calls: FileCalls,
}

/// The links of each file. The files are given with their paths, and in the order of those.
pub(crate) fn link<'p>(files: impl Iterator<Item = (&'p str, &'p Members)>) -> Vec<FileLinks> {
    let table = Table::new(files.map(|(path, members)| Source { path, members }).collect());
    let resolved = (0..table.files.len() as u32).into_par_iter();
    let (mut links, outgoing): (Vec<_>, Vec<_>) =
        resolved.map(|file| references::resolve(&table, file)).unzip();
    for (file, outgoing) in outgoing.into_iter().enumerate() {
        count_incoming(&table, &outgoing, &mut links);
        count_calls(file, outgoing, &mut links);
    }
    links
}

fn count_incoming(table: &Table, outgoing: &Outgoing, links: &mut [FileLinks]) {
    let declared = |class: &ty::ClassId| match table.class(*class).origin {
        Origin::Project { file, index } => Some((file as usize, index as usize)),
        Origin::Jdk(_) => None,
    };
    for (file, class) in outgoing.classes.iter().filter_map(declared) {
        links[file].classes[class].coupling.fan_in += 1;
    }
    for (file, class) in outgoing.parents.iter().filter_map(declared) {
        links[file].classes[class].children += 1;
    }
    for &MethodId { file, index } in &outgoing.methods {
        links[file as usize].methods[index as usize].coupling.fan_in += 1;
    }
}

fn count_calls(caller: usize, mut outgoing: Outgoing, links: &mut [FileLinks]) {
    outgoing.calls.sort_unstable();
    for calls in outgoing.calls.chunk_by(|a, b| a.file == b.file) {
        let called = calls[0].file as usize;
        let functions = calls.chunk_by(PartialEq::eq).count() as u32;
        let from = &mut links[caller].calls;
        if called == caller {
            from.own_functions = functions;
            continue;
        }
        from.called_files += 1;
        from.other_functions += functions;
        from.outgoing += calls.len() as u32;
        links[called].calls.calling_files += 1;
        links[called].calls.incoming += functions;
    }
}
