//! Which of a tree's files make the project, and why each of the others is left out.

use std::borrow::BorrowMut;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::load::{Extract, Wanted, load_and};
use super::{File, Project};
use crate::code::lang::{FileFacts, Language};
use crate::code::source::{
    Asked, Entry, Role, Scope, Skip, Skipped, Tree, TreeScope, {self},
};
use crate::support::cache::Cache;

/// What a file's content says of its place in a project.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Marks {
    role: Option<Role>,
    copyright_holder: Option<String>,
}

impl Marks {
    pub(crate) fn of(path: &str, facts: &FileFacts) -> Marks {
        Marks {
            role: Role::of_content(path, facts),
            copyright_holder: source::copyright_holder(&facts.header),
        }
    }
}

/// How a file stands, going by its path alone.
struct Standing {
    is_product: bool,
    /// None if no asked path holds it.
    asked: Option<Result<(), Skip>>,
}

impl Standing {
    fn of(entry: &Entry, scope: &TreeScope, asked: &Asked) -> Standing {
        let in_whole = scope.skip_by_path(&entry.path, "");
        let is_product = in_whole.is_none() && !entry.is_ignored;
        let asked = asked.holder(&entry.path).map(|nearest| {
            let skip = match in_whole {
                Some(_) if !nearest.is_empty() => scope.skip_by_path(&entry.path, nearest),
                _ => in_whole,
            };
            skip.map_or(Ok(()), Err)
        });
        Standing { is_product, asked }
    }

    fn is_asked(&self) -> bool {
        self.asked == Some(Ok(()))
    }

    fn is_wanted(&self) -> bool {
        self.is_product || self.is_asked()
    }
}

/// The language of a file of code, or why it is only listed. Other files are not worth a mention.
fn stand(
    tree: &Tree,
    entry: &Entry,
    scope: &TreeScope,
    asked: &Asked,
) -> Option<(Result<&'static Language, Skip>, Standing)> {
    let may_be_folder = |skip: &&Skip| {
        **skip != Skip::Symlink || !crate::support::path::name_of(&entry.path).contains('.')
    };
    let obstacle = entry.obstacle().filter(may_be_folder).cloned().map(Err);
    let named = source::by_name(&entry.path);
    if named.is_none() && obstacle.is_none() && !source::may_be_script(&entry.path) {
        return None;
    }
    let standing = Standing::of(entry, scope, asked);
    // What is left out anyway is not opened.
    let language = if standing.is_wanted() { tree.language_of(entry) } else { named };
    Some((language.or(obstacle)?, standing))
}

impl<T: Extract + BorrowMut<FileFacts>> Project<T> {
    pub(crate) fn load(tree: &Tree, scope: &Scope, asked: &Asked, cache: &Cache) -> Self {
        Project::load_as(tree, scope, asked, cache, |_, facts| facts)
    }
}

impl<T> Project<T> {
    /// Holds what `keep` makes of each file's extract.
    pub(crate) fn load_as<E: Extract + BorrowMut<FileFacts>>(
        tree: &Tree,
        scope: &Scope,
        asked: &Asked,
        cache: &Cache,
        keep: impl Fn(&str, E) -> T + Sync,
    ) -> Self
    where
        T: Send,
    {
        let with_marks = |path: &str, mut extract: E| {
            let facts: &mut FileFacts = extract.borrow_mut();
            let marks = Marks::of(path, facts);
            facts.header = String::new();
            (keep(path, extract), marks)
        };
        Project::select(tree, scope, asked, |files| load_and(tree, files, cache, with_marks))
    }

    /// `read` gives one result for each file whose path does not rule it out.
    pub(crate) fn select(
        tree: &Tree,
        scope: &Scope,
        asked: &Asked,
        read: impl FnOnce(&[Wanted]) -> Vec<Result<(T, Marks), Skip>>,
    ) -> Self {
        let mut project = Project {
            files: Vec::new(),
            templates: Vec::new(),
            skipped: Vec::new(),
            libraries: Vec::new(),
        };
        let scope = &scope.within(&[tree]);
        let by_path: Vec<_> =
            tree.entries.par_iter().map(|entry| stand(tree, entry, scope, asked)).collect();
        let (mut wanted, mut standings) = (Vec::new(), Vec::new());
        for (entry, by_path) in tree.entries.iter().zip(by_path) {
            let Some((language, standing)) = by_path else {
                if source::settings_format(&entry.path).is_some()
                    && Standing::of(entry, scope, asked).is_wanted()
                    && let Some(host) = tree.linked_language(entry)
                {
                    wanted.push((entry, host));
                    standings.push(None);
                }
                continue;
            };
            if let (Some(Err(reason)), _) | (Some(Ok(())), Err(reason)) =
                (&standing.asked, &language)
            {
                project.skip(entry, reason.clone());
            }
            if let Ok(language) = language
                && standing.is_wanted()
            {
                wanted.push((entry, language));
                standings.push(Some(standing));
            } else if let Err(Skip::Template(_)) = language
                && standing.is_wanted()
                && let Some(host) = tree.linked_language(entry)
            {
                wanted.push((entry, host));
                standings.push(None);
            }
        }

        let mut holders = Vec::new();
        project.files.reserve(wanted.len());
        for (((entry, _), standing), read) in wanted.iter().zip(standings).zip(read(&wanted)) {
            let Some(standing) = standing else {
                let template = |(facts, _)| File {
                    path: entry.path.clone(),
                    facts,
                    is_product: false,
                    is_asked: false,
                };
                project.templates.extend(read.map(template));
                continue;
            };
            let (path, is_asked) = (&entry.path, standing.is_asked());
            // A file that was named is ranked whatever its content says.
            let kept = read.and_then(|(facts, marks)| match scope.skip_for(path, marks.role) {
                Some(reason) if !asked.names(path) => Err(reason),
                skip => Ok((facts, marks, standing.is_product && skip.is_none())),
            });
            match kept {
                Ok((facts, marks, is_product)) => {
                    holders.extend(is_product.then_some((path.as_str(), marks.copyright_holder)));
                    project.files.push(File { path: path.clone(), facts, is_product, is_asked });
                }
                Err(reason) if is_asked => project.skip(entry, reason),
                Err(_) => {}
            }
        }
        project.libraries = source::bundled_folders(tree, &holders);
        project.set_aside_libraries(scope, asked);
        project.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        project
    }

    fn set_aside_libraries(&mut self, scope: &TreeScope, asked: &Asked) {
        self.templates.retain(|it| scope.skip_in(&self.libraries, &it.path, "").is_none());
        self.files.retain_mut(|file| {
            let skip = |root| scope.skip_in(&self.libraries, &file.path, root);
            file.is_product &= skip("").is_none();
            let Some(reason) = skip(asked.holder(&file.path).unwrap_or("")) else { return true };
            self.skipped.extend(file.is_asked.then(|| Skipped { path: file.path.clone(), reason }));
            false
        });
    }

    fn skip(&mut self, entry: &Entry, reason: Skip) {
        self.skipped.push(Skipped { path: entry.path.clone(), reason });
    }
}
