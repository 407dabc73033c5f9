//! What a project's `.gitattributes` files say is generated or vendored, in Linguist's terms.
//!
//! `git check-attr` is not asked: it would also read the work tree's and the user's own files.

use super::Role;
use crate::code::source::{Patterns, Tree, with_literal};
use crate::support::path::{folder_of, name_of};

#[derive(Default)]
pub(super) struct Attributes(Patterns<(Role, Option<bool>)>);

impl Attributes {
    pub(super) fn of(tree: &Tree) -> Attributes {
        let paths = tree.entries.iter().map(|entry| entry.path.as_str());
        let mut files: Vec<_> = paths.filter(|path| name_of(path) == ".gitattributes").collect();
        // An inner file overrides an outer one.
        files.sort_by_key(|path| path.len());
        let mut attributes = Attributes::default();
        for path in files {
            let text = tree.text(path).unwrap_or_default();
            text.lines().for_each(|line| attributes.add(folder_of(path), line.trim()));
        }
        attributes
    }

    fn add(&mut self, folder: &str, line: &str) {
        let split = match line.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"'),
            None => line.split_once([' ', '\t']),
        };
        let Some((pattern, settings)) = split.filter(|_| !line.starts_with(['#', '!'])) else {
            return;
        };
        // Projects mark a whole language, as in `*.js`, only to change their language statistics.
        if folder.is_empty() && is_whole_language(pattern) {
            return;
        }
        for setting in settings.split_whitespace().filter_map(setting) {
            let above = with_literal(folder, "*?[]{}") + if folder.is_empty() { "" } else { "/" };
            let depth = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
            let own = with_literal(pattern.trim_start_matches('/'), "{}");
            // Git, too, matches nothing with a broken pattern.
            let _ = self.0.add(format!("{above}{depth}{own}"), setting);
        }
    }

    /// Whether the file has the role, if the project says.
    pub(super) fn say(&self, role: Role, path: &str) -> Option<bool> {
        self.0.matching(path).find(|(about, _)| *about == role)?.1
    }
}

fn is_whole_language(pattern: &str) -> bool {
    let name = pattern.trim_start_matches('/').trim_start_matches("**/").trim_start_matches('*');
    let is_extension = name.strip_prefix('.').is_some_and(|it| !it.contains(['.', '/']));
    name.is_empty() || pattern.starts_with('*') && is_extension
}

/// `name` or `name=true` sets it, `-name` or `name=false` clears it, and `!name` takes it back.
fn setting(word: &str) -> Option<(Role, Option<bool>)> {
    let (name, value) = word.split_once('=').unwrap_or((word, "true"));
    let role = match name.trim_start_matches(['-', '!']) {
        "linguist-generated" => Role::Generated,
        "linguist-vendored" => Role::Vendored,
        _ => return None,
    };
    Some((role, (!name.starts_with('!')).then(|| !name.starts_with('-') && value != "false")))
}
