//! What needs every file: the set that is ranked, references between files, and history.

pub(crate) mod graph;
pub(crate) mod history;
pub(crate) mod load;
pub(crate) mod symbols;

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::lang::{self, FileFacts, Language};
use crate::source::{self, Entry, Role, Scope, Skip, Skipped, Tree};
use load::Extract;

#[derive(Deserialize, Serialize)]
pub(crate) struct File<T = FileFacts> {
    pub(crate) path: String,
    pub(crate) facts: T,
    /// Whether the file is in scope when the whole project is. Only these make its statistics,
    /// so that no score depends on which paths were asked for.
    pub(crate) is_product: bool,
    pub(crate) is_asked: bool,
}

impl<T> File<T> {
    pub(crate) fn language(&self) -> Option<&'static Language> {
        lang::language_of(&self.path)
    }
}

pub(crate) struct Project<T = FileFacts> {
    /// The product files and those that were asked for, sorted by path.
    pub(crate) files: Vec<File<T>>,
    /// What lies under the asked paths and is not ranked, sorted by path.
    pub(crate) skipped: Vec<Skipped>,
}

/// How a file stands, going by its path alone.
struct Standing {
    is_product: bool,
    /// None if no asked path holds it.
    asked: Option<Result<(), Skip>>,
}

impl Standing {
    fn of(entry: &Entry, scope: &Scope, asked: &[String]) -> Standing {
        let in_whole = scope.skip_by_path(&entry.path, "");
        let holders = asked.iter().filter(|asked| source::below(asked, &entry.path).is_some());
        let asked = holders.max_by_key(|asked| asked.len()).map(|nearest| {
            let skip = in_whole.as_ref().and_then(|_| scope.skip_by_path(&entry.path, nearest));
            skip.map_or(Ok(()), Err)
        });
        Standing { is_product: in_whole.is_none() && !entry.is_ignored, asked }
    }
}

impl<T: Extract + Borrow<FileFacts>> Project<T> {
    pub(crate) fn load(tree: &Tree, scope: &Scope, asked: &[String], cache: &Cache) -> Self {
        let mut project = Project { files: Vec::new(), skipped: Vec::new() };
        let (mut wanted, mut standings) = (Vec::new(), Vec::new());
        for entry in &tree.entries {
            let language = lang::language_of(&entry.path);
            let Some(language) = language else {
                project.note_other(entry, scope, asked);
                continue;
            };
            let standing = Standing::of(entry, scope, asked);
            if let Some(Err(reason)) = &standing.asked {
                project.skip(entry, reason.clone());
            }
            if standing.is_product || standing.asked == Some(Ok(())) {
                wanted.push((entry, language));
                standings.push(standing);
            }
        }
        let loaded = load::load::<T>(tree, &wanted, cache);
        for (((entry, _), standing), facts) in wanted.into_iter().zip(standings).zip(loaded) {
            let is_asked = standing.asked == Some(Ok(()));
            let path = entry.path.clone();
            let by_content =
                facts.as_ref().ok().and_then(|facts| scope.skip_by_content(&path, facts.borrow()));
            match (facts, by_content) {
                (Ok(facts), None) => {
                    project.files.push(File {
                        path,
                        facts,
                        is_product: standing.is_product,
                        is_asked,
                    });
                }
                (Ok(facts), Some(_)) if asked.contains(&path) => {
                    project.files.push(File { path, facts, is_product: false, is_asked });
                }
                (Err(reason), _) | (_, Some(reason)) if is_asked => project.skip(entry, reason),
                _ => {}
            }
        }
        project.set_aside_libraries(tree, scope, asked);
        project.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        project
    }

    /// Libraries that only their licences give away. One that was pointed into is still ranked.
    fn set_aside_libraries(&mut self, tree: &Tree, scope: &Scope, asked: &[String]) {
        let product = self.files.iter().filter(|file| file.is_product);
        let libraries = source::bundled_folders(
            tree,
            product.map(|file| (&*file.path, &*file.facts.borrow().header)),
        );
        self.files.retain_mut(|file| {
            let library =
                libraries.iter().find(|library| source::below(library, &file.path).is_some());
            let Some((library, reason)) =
                library.zip(scope.skip_for(&file.path, Some(Role::Vendored)))
            else {
                return true;
            };
            file.is_product = false;
            let is_pointed_at = |asked: &String| {
                source::below(library, asked).and(source::below(asked, &file.path)).is_some()
            };
            let stays = asked.iter().any(is_pointed_at);
            self.skipped.extend(
                (file.is_asked && !stays).then(|| Skipped { path: file.path.clone(), reason }),
            );
            stays
        });
    }

    /// Names what may hold code that is not ranked. Other files are not worth a mention.
    fn note_other(&mut self, entry: &Entry, scope: &Scope, asked: &[String]) {
        let may_be_folder =
            |skip: &&Skip| **skip != Skip::Symlink || !source::name_of(&entry.path).contains('.');
        let language = source::unread_language(&entry.path).map(|name| Skip::Language(name.into()));
        if let Some(reason) = language.or_else(|| entry.obstacle().filter(may_be_folder).cloned())
            && let Some(by_path) = Standing::of(entry, scope, asked).asked
        {
            self.skip(entry, by_path.err().unwrap_or(reason));
        }
    }

    fn skip(&mut self, entry: &Entry, reason: Skip) {
        self.skipped.push(Skipped { path: entry.path.clone(), reason });
    }
}
