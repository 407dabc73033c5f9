//! Which files there are, their role and their text: from a work tree, a folder or a revision.

mod asked;
mod bundled;
mod disk;
mod language;
mod patterns;
mod role;
mod scope;
mod settings;
mod setup;
mod skip;
mod target;
mod template;
mod tree;

use std::borrow::Cow;

pub(crate) use asked::Asked;
pub(crate) use bundled::{bundled_folders, carried_over, copyright_holder};
pub(crate) use language::{by_content, by_name, language_of_text, may_be_script};
pub(crate) use patterns::{Patterns, with_literal};
pub(crate) use scope::{Scope, TreeScope};
pub(crate) use settings::{Settings, settings_format};
pub(crate) use setup::setup_kind;
pub(crate) use skip::{MAX_FILE_BYTES, Role, Skip, Skipped};
pub(crate) use target::{RECORDS_FOLDER, Target};
pub(crate) use template::{Engine, template_engine};
pub(crate) use tree::{Entry, Tree};

/// Its folder is the root of a project that git does not track.
pub(crate) const CONFIG_FILE: &str = "riskrank.toml";

/// A file's text, with `\n` at the end of each line.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    match (text.contains('\r'), text.contains('\n')) {
        (false, _) => text,
        (true, true) => text.replace("\r\n", "\n").into(),
        (true, false) => text.replace('\r', "\n").into(),
    }
}

pub(crate) fn is_binary(text: &str) -> bool {
    memchr::memchr_iter(0, text.as_bytes()).count() * 16 > text.len()
}

/// Whether a list of words, separated by spaces, has this one in any letter case.
fn is_one_of(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}
