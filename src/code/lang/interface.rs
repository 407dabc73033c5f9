//! What other files need to know of a file before they load its program. `flow` fills it in.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Interface {
    /// Classes, and functions outside classes.
    pub(crate) defines: KeyList,
    /// Functions with a body, once for each class that has one of that name.
    pub(crate) implements: KeyList,
    pub(crate) extends: KeyList,
    /// What it calls, imports, or registers as a handler.
    pub(crate) uses: KeyList,
    /// The capitalised names that it has, by which it may come to a class.
    pub(crate) mentions: KeyList,
    /// The indexes of the functions that read input, or may once other files are known.
    pub(crate) readers: KeyList,
    /// The names of those that may return it, themselves or through others in this file.
    pub(crate) givers: KeyList,
    /// In pairs: a function, and a callee whose result it may return.
    pub(crate) relays: KeyList,
    /// The indexes of the functions that may show a template, or text that is not escaped.
    pub(crate) views: KeyList,
    pub(crate) has_routes: bool,
    pub(crate) imports_framework: bool,
    /// Whether the names that its code does not set are parts of what it is rendered with.
    pub(crate) is_template: bool,
    /// A digest of its program and its language.
    #[serde(with = "postcard::fixint::le")]
    pub(crate) code: u64,
}

/// Hashes of names, as bytes, since a check reads those of every file and looks at few.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct KeyList(#[serde(with = "serde_bytes")] Box<[u8]>);

impl FromIterator<u32> for KeyList {
    fn from_iter<I: IntoIterator<Item = u32>>(keys: I) -> KeyList {
        KeyList(keys.into_iter().flat_map(u32::to_le_bytes).collect())
    }
}

impl KeyList {
    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes))
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        self.0.as_chunks().0.as_chunks().0.iter().map(|pair| pair.map(u32::from_le_bytes))
    }
}
