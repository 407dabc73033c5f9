//! The projects within a project that keep records of their own, such as submodules.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Store;
use crate::code::git::Repo;
use crate::code::source::{RECORDS_FOLDER, Skip, Target, Tree};
use crate::support::cache::Cache;
use crate::support::output;
use crate::support::path::{folder_of, upwards};

pub(crate) struct Nested {
    /// From the root of the outermost project.
    pub(crate) folder: String,
    pub(crate) target: Target,
    pub(crate) store: Store,
}

impl Nested {
    /// At any depth. One that git cannot open is named, and hides no other.
    pub(crate) fn all(target: &Target, store: &Store, tree: &Tree) -> Vec<Nested> {
        let tell = |folder: &str, cause: &anyhow::Error| {
            output::notice(format!("cannot look for findings in {folder}: {cause:#}"));
        };
        let mut direct = Vec::new();
        for folder in folders(target, tree) {
            let root = target.root.join(folder);
            let inner = Target::whole(root.clone(), Repo::at(&root).filter(|it| !it.is_bare()));
            let store = Store::of(&inner).inspect_err(|cause| tell(folder, cause));
            direct.extend(store.map(|store| Nested {
                folder: folder.into(),
                target: inner,
                store,
            }));
        }
        let mut absent = store.of_submodules();
        absent.retain(|(_, store)| !direct.iter().any(|it| it.store.shares_findings_with(store)));
        direct.extend(absent.into_iter().map(|(folder, store)| Nested {
            target: Target::whole(target.root.join(&folder), None),
            folder,
            store,
        }));
        let with_deeper = |nested: Nested| {
            let deeper = nested.deeper().inspect_err(|cause| tell(&nested.folder, cause));
            [nested].into_iter().chain(deeper.unwrap_or_default())
        };
        direct.into_iter().flat_map(with_deeper).collect()
    }

    fn deeper(&self) -> Result<Vec<Nested>> {
        let tree = self.target.tree(&Cache::default())?;
        let from_above =
            |it: Nested| Nested { folder: format!("{}/{}", self.folder, it.folder), ..it };
        Ok(Nested::all(&self.target, &self.store, &tree).into_iter().map(from_above).collect())
    }
}

/// The outermost ones that are on disk. Git lists those of a repository.
fn folders<'t>(target: &Target, tree: &'t Tree) -> Vec<&'t str> {
    let (entries, is_plain) = (tree.entries.iter(), target.repo.is_none());
    let mut folders: BTreeSet<&str> = match is_plain {
        true => entries.flat_map(|it| upwards(folder_of(&it.path))).collect(),
        false => entries
            .filter(|it| it.obstacle() == Some(&Skip::Submodule))
            .map(|it| &*it.path)
            .collect(),
    };
    folders.retain(|folder| {
        let root = target.root.join(folder);
        let keeps_records =
            Repo::at(&root).is_some() || is_plain && root.join(RECORDS_FOLDER).is_dir();
        // A symlink could lead out of the project, or round in a circle.
        !folder.is_empty() && keeps_records && dunce::canonicalize(&root).is_ok_and(|it| it == root)
    });
    let is_outermost = |folder: &&str| !upwards(folder_of(folder)).any(|it| folders.contains(it));
    folders.iter().copied().filter(is_outermost).collect()
}
