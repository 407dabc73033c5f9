//! One file's part in a change, in the form that both a data set and a check give.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::code::lang::ir::{Op, PackedProgram, Program, Term, digest};
use crate::code::lang::{
    Language, {self},
};

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Edit {
    /// The usual extension of its language.
    extension: String,
    /// Before, then after, without the functions that both have. None where there is no file.
    pub(super) sides: [Option<PackedProgram>; 2],
}

impl Edit {
    pub(crate) fn new(language: Option<&Language>, programs: [Option<Program>; 2]) -> Edit {
        let functions = programs.each_ref().map(|it| it.as_ref().map_or(Vec::new(), functions_of));
        let excerpt = |side: usize| {
            let others: HashSet<_> = functions[1 - side].iter().map(|it| it.1).collect();
            let kept = functions[side].iter().filter(|it| others.contains(&it.1));
            let kept: HashSet<_> = kept.map(|it| it.0).collect();
            let root = programs[side].as_ref()?.root();
            Some(root.excerpt(|it| kept.contains(&it.index), Term::name).pack())
        };
        Edit {
            extension: language.map_or("", |it| it.extensions[0]).into(),
            sides: [0, 1].map(excerpt),
        }
    }

    pub(crate) fn language(&self) -> Option<&'static Language> {
        lang::language_by_extension(&self.extension)
    }
}

/// The index of each named function, with a digest of its class's name and its code.
fn functions_of(program: &Program) -> Vec<(u32, u64)> {
    let (mut classes, mut functions) = (Vec::<Term>::new(), Vec::new());
    for term in program.root().subtree() {
        while classes.pop_if(|class| class.after() <= term.index).is_some() {}
        if term.is(Op::Class) {
            classes.push(term);
        } else if term.is_named_function() {
            let class = classes.last().map(|class| class.name());
            functions.push((term.index, digest((class, term.digest()))));
        }
    }
    functions
}
