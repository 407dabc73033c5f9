//! What later fixes changed in a snapshot.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::code::lang::Span;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Truth {
    /// Each file that counts.
    pub(crate) files: BTreeMap<String, CountedFile>,
    pub(crate) fixed_functions: Vec<FixedFunction>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct CountedFile {
    pub(crate) lines: u32,
    /// Those whose fixes changed it.
    pub(crate) advisories: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct FixedFunction {
    pub(crate) path: String,
    pub(crate) span: Span,
    pub(crate) advisories: Vec<String>,
}

impl CountedFile {
    pub(super) fn is_fixed(&self) -> bool {
        !self.advisories.is_empty()
    }
}

impl Truth {
    /// Those that changed a file which counts.
    pub(super) fn advisories(&self) -> BTreeSet<&String> {
        self.files.values().flat_map(|file| &file.advisories).collect()
    }
}
