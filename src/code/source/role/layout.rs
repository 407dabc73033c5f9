//! The role that a file has by where it lies and what it is called.

use std::sync::{PoisonError, RwLock};

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::attributes::Attributes;
use super::folder::Folder;
use super::{Role, matches_any};
use crate::code::lang;
use crate::code::source::Tree;
use crate::support::path::{folder_of, name_of};

/// Without a tree, names alone decide.
#[derive(Default)]
pub(in crate::code::source) struct Layout<'t> {
    /// A folder is judged in the first of these that has it.
    trees: Vec<&'t Tree<'t>>,
    attributes: Attributes,
    /// The folders of the packages that Composer installed.
    installed: HashSet<String>,
    folder_roles: RwLock<HashMap<String, Option<Role>>>,
}

impl<'t> Layout<'t> {
    /// Only the first tree's `.gitattributes` count.
    pub(in crate::code::source) fn of(trees: &[&'t Tree]) -> Self {
        Layout {
            trees: trees.to_vec(),
            attributes: trees.first().map(|tree| Attributes::of(tree)).unwrap_or_default(),
            installed: trees.iter().flat_map(|tree| installed_packages(tree)).collect(),
            folder_roles: RwLock::default(),
        }
    }

    /// A file's role, judged below `asked`, which is product code whatever its name.
    pub(in crate::code::source) fn role(&self, path: &str, asked: &str) -> Option<Role> {
        if path == asked {
            return None;
        }
        let mut names: Vec<&str> = folder_of(path).split_terminator('/').collect();
        if let Some(language) = lang::language_of(path) {
            names.truncate((language.files.package_start)(&names));
        }
        let folders = path.match_indices('/').take(names.len()).map(|(end, _)| &path[..end]);
        let by_folder =
            folders.filter(|it| it.len() > asked.len()).find_map(|it| self.of_folder(it));
        let by_place = by_folder.or_else(|| of_name(path));
        by_place.filter(|&role| !self.disowns(role, path)).or_else(|| self.declared(path, asked))
    }

    /// Whether the project says that the file does not have this role.
    pub(in crate::code::source) fn disowns(&self, role: Role, path: &str) -> bool {
        self.attributes.say(role, path) == Some(false)
    }

    fn declared(&self, path: &str, asked: &str) -> Option<Role> {
        let is_marked = |role, path: &str| self.attributes.say(role, path) == Some(true);
        // A mark on any file beside this one is a mark on the folder that was asked for.
        let is_on_asked = |role| !asked.is_empty() && is_marked(role, &format!("{asked}/\0"));
        let applies = |&role: &Role| is_marked(role, path) && !is_on_asked(role);
        [Role::Vendored, Role::Generated].into_iter().find(applies)
    }

    fn of_folder(&self, path: &str) -> Option<Role> {
        let known =
            self.folder_roles.read().unwrap_or_else(PoisonError::into_inner).get(path).copied();
        known.unwrap_or_else(|| {
            let tree = self.trees.iter().copied().find(|tree| tree.holds(path));
            let installed = self.installed.contains(path).then_some(Role::Vendored);
            let role = installed.or_else(|| Folder::new(path, tree).role());
            self.folder_roles
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(path.into(), role);
            role
        })
    }
}

/// Composer can be told to install into any folder, and lists there what it has put in it.
fn installed_packages(tree: &Tree) -> Vec<String> {
    let mut folders = Vec::new();
    for path in tree.entries.iter().map(|entry| &entry.path) {
        let Some(home) = path.strip_suffix("/composer/installed.json") else { continue };
        // All of the usual folder has the role already.
        let text = (name_of(home) != "vendor").then(|| tree.text(path)).flatten();
        let Some(list) = text.and_then(|it| it.parse::<Value>().ok()) else { continue };
        let packages = list["packages"].as_array().or(list.as_array()).into_iter().flatten();
        let names = packages.filter_map(|package| package["name"].as_str()).chain(["composer"]);
        folders.extend(names.map(|name| format!("{home}/{name}")));
    }
    folders
}

fn of_name(path: &str) -> Option<Role> {
    let (name, files) = (name_of(path), &lang::language_of(path)?.files);
    // A name that product code may have too, such as `LabTest.php`, is judged by the content.
    let test =
        (is_named_as_test(path) && matches_any(files.sure_tests, name)).then_some(Role::Test);
    test.or_else(|| matches_any(files.generated, name).then_some(Role::Generated))
}

pub(super) fn is_named_as_test(path: &str) -> bool {
    lang::language_of(path).is_some_and(|it| {
        matches_any(it.files.tests, name_of(path)) && !(it.files.is_shipped)(path)
    })
}
