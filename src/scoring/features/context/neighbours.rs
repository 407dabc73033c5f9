//! A file's neighbours: the others in its folder, those that use it, and those that it uses.

use std::borrow::Borrow;

use foldhash::HashMap;

use crate::analysis::project::File;
use crate::analysis::project::graph::Graph;
use crate::code::lang::FileFacts;
use crate::support::path::folder_of;

/// A mean of few neighbours says little, so so many ordinary ones are counted with them.
const ORDINARY_IN_FOLDER: f32 = 2.0;
const ORDINARY_LINKED: f32 = 1.0;
const MAX_STEPS: u8 = 3;

/// A value's mean over each kind of neighbour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Around {
    pub(super) folder: f32,
    pub(super) users: f32,
    pub(super) uses: f32,
}

pub(super) struct Neighbours {
    pub(super) graph: Graph,
    /// For each file, its folder's number and whether it is one of the product's.
    members: Vec<(usize, bool)>,
    /// For each folder, its product files.
    sizes: Vec<u32>,
}

impl Neighbours {
    pub(super) fn of<T: Borrow<FileFacts> + Sync>(files: &[File<T>]) -> Neighbours {
        let (mut folders, mut sizes, mut members) = (HashMap::default(), Vec::new(), Vec::new());
        for file in files {
            let folder = *folders.entry(folder_of(&file.path)).or_insert(sizes.len());
            sizes.resize(folders.len(), 0);
            sizes[folder] += u32::from(file.is_product);
            members.push((folder, file.is_product));
        }
        Neighbours { graph: Graph::of(files), members, sizes }
    }

    pub(super) fn is_product(&self, file: usize) -> bool {
        self.members[file].1
    }

    /// The other product files in its folder.
    pub(super) fn folder_size(&self, file: usize) -> u32 {
        let (folder, is_product) = self.members[file];
        self.sizes[folder] - u32::from(is_product)
    }

    /// `values` has one for each file, and 0 is ordinary.
    pub(super) fn means(&self, values: &[f32]) -> Vec<Around> {
        let counted = |file: usize| if self.is_product(file) { values[file] } else { 0.0 };
        let mut sums = vec![0.0; self.sizes.len()];
        (0..values.len()).for_each(|file| sums[self.members[file].0] += counted(file));
        let mean = |files: &[u32]| {
            let sum: f32 = files.iter().map(|&file| values[file as usize]).sum();
            sum / (files.len() as f32 + ORDINARY_LINKED)
        };
        let around = |file: usize| Around {
            folder: (sums[self.members[file].0] - counted(file))
                / (self.folder_size(file) as f32 + ORDINARY_IN_FOLDER),
            users: mean(&self.graph.used_by[file]),
            uses: mean(&self.graph.uses[file]),
        };
        (0..values.len()).map(around).collect()
    }

    /// For each file, the fewest references that lead to it from an entry, if there are few.
    pub(super) fn steps_from(&self, is_entry: impl Fn(usize) -> bool) -> Vec<Option<u8>> {
        let mut steps: Vec<_> =
            (0..self.members.len()).map(|it| is_entry(it).then_some(0)).collect();
        for step in 1..=MAX_STEPS {
            for (file, users) in self.graph.used_by.iter().enumerate() {
                let is_next = users.iter().any(|&user| steps[user as usize] == Some(step - 1));
                steps[file] = steps[file].or(is_next.then_some(step));
            }
        }
        steps
    }
}
