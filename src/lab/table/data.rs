//! Labelled rows in memory.

use std::hash::Hash;

use foldhash::HashMap;

/// The rows of one or more tables, with the features that all of them have.
pub(crate) struct Table {
    pub(crate) features: Vec<String>,
    /// The first is the neutral class.
    pub(crate) classes: Vec<String>,
    pub(crate) rows: Vec<Instance>,
    /// What was skipped, left out or filled in while reading.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Instance {
    /// One for each feature; NaN where the cell is empty.
    pub(crate) values: Vec<f64>,
    pub(crate) class: usize,
    pub(crate) project: String,
    pub(crate) version: Option<String>,
    pub(crate) path: Option<String>,
    pub(crate) size: Option<f64>,
    /// Rows with the same values share this number.
    pub(crate) twin: usize,
}

impl Instance {
    pub(crate) fn is_vulnerable(&self) -> bool {
        self.class != 0
    }

    pub(crate) fn file_name(&self) -> Option<&str> {
        self.path.as_deref()?.rsplit('/').next()
    }

    /// The values, in a form that can be compared and hashed.
    pub(super) fn bits(&self) -> Vec<u64> {
        self.values.iter().map(|value| value.to_bits()).collect()
    }
}

impl Table {
    /// Each project's name and rows, in the order of first appearance.
    pub(crate) fn projects(&self) -> Vec<(&str, Vec<usize>)> {
        let projects = members(&numbered(self.rows.iter().map(|row| &row.project)));
        projects.into_iter().map(|rows| (self.rows[rows[0]].project.as_str(), rows)).collect()
    }
}

/// Gives equal keys the same number, counting from 0 in the order of first appearance.
pub(super) fn numbered<K: Eq + Hash>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::default();
    numbers.reserve(keys.size_hint().0);
    keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    })
    .collect()
}

/// For each number, the places that hold it.
pub(super) fn members(numbers: &[usize]) -> Vec<Vec<usize>> {
    let mut places = vec![Vec::new(); numbers.iter().max().map_or(0, |last| last + 1)];
    for (place, &number) in numbers.iter().enumerate() {
        places[number].push(place);
    }
    places
}
