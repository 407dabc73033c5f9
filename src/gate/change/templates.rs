//! Reads the templates, and the files of settings, that differ between two trees.

use super::ChangeLoader;
use crate::analysis::project::load::load_one;
use crate::code::lang::{self, FileFacts};
use crate::code::source::{self, Entry, Skip, Skipped, Tree, TreeScope};
use crate::gate::verdict::{Change, ChangedFile, Version};

impl ChangeLoader<'_> {
    /// Those that are changed and in scope are among the skipped files so far. One stays there
    /// unless input is followed through it. Of settings, only a part is understood, so they stay.
    pub(super) fn read_templates(
        &self,
        scope: &TreeScope,
        deleted: &[&Entry],
        settings: &[&Entry],
        trees: [&Tree; 2],
        change: &mut Change,
    ) {
        let is_template = |path: &&String| {
            source::template_engine(path).is_some() && lang::language_of(path).is_none()
        };
        let in_scope = |it: &&Skipped| matches!(it.reason, Skip::Template(_) | Skip::Language(_));
        let changed = change.skipped.iter().filter(in_scope).map(|it| &it.path);
        let deleted = deleted.iter().filter(|it| self.skip_by_path(scope, it).is_none());
        let templates = changed.chain(deleted.map(|it| &it.path)).filter(is_template);
        for path in templates.chain(settings.iter().map(|it| &it.path)) {
            let [before, after] = trees.map(|tree| self.template(tree, path));
            match before.and_then(|before| Ok((before, after?))) {
                Ok((Some(before), Some(after))) if before.text == after.text => {}
                Ok((before, after)) => {
                    let (facts, text) = after.map(|it| (it.facts, it.text)).unwrap_or_default();
                    let hunks = lang::hunks(before.as_ref().map_or("", |it| &it.text), &text);
                    let (path, is_asked) = (path.clone(), self.is_asked(path));
                    change.templates.push(ChangedFile {
                        path,
                        facts,
                        text,
                        before,
                        hunks,
                        leaves_scope: None,
                        is_asked,
                    });
                }
                Err(reason) => change.unreadable.push(Skipped { path: path.clone(), reason }),
            }
        }
        change.templates.sort_by(|a, b| a.path.cmp(&b.path));
        let followed = change.templates.iter().filter(|it| it.facts.language().is_some());
        let followed: foldhash::HashSet<_> =
            followed.map(|it| &it.path).filter(is_template).collect();
        change.skipped.retain(|it| !followed.contains(&it.path));
    }

    fn template(&self, tree: &Tree, path: &str) -> Result<Option<Version>, Skip> {
        let Some(entry) = tree.entry(path) else { return Ok(None) };
        let facts =
            match tree.linked_language(entry).map(|host| load_one(tree, entry, host, self.cache)) {
                Some(Err(reason @ (Skip::Unreadable(_) | Skip::NotInClone))) => return Err(reason),
                Some(Ok(facts)) => facts,
                _ => FileFacts::default(),
            };
        Ok(tree.text(path).map(|text| Version { path: path.into(), facts, text }))
    }
}
